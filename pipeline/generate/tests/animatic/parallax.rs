use image::{RgbImage, imageops};
use shotlock_media::still::DepthImage;
use shotlock_model::{
    camera::Move::*,
    media::{Near, Region, Size},
    recipe::Recipe,
};

use crate::set::*;

fn changed(depth: &DepthImage, mut change: impl FnMut(u16) -> u16) -> DepthImage {
    DepthImage::from_fn(depth.width(), depth.height(), |x, y| [change(depth.get_pixel(x, y)[0])].into())
}

#[test]
fn near_things_move_more_in_any_kind_of_map() {
    let (exact, mut random) = (marks_depth(), fastrand::Rng::with_seed(5));
    let maps = [
        ("inverted", changed(&exact, |level| !level)),
        ("faint", changed(&exact, |level| 30_000 + level / 400)),
        ("noisy 8-bit", changed(&exact, |level| (100 + level / 1200 + random.u16(..8)) * 257)),
        ("small", imageops::thumbnail(&exact, 100, 100)),
        ("exact", exact),
    ];
    for (kind, map) in maps {
        let set = Set::marked(Some(&map));
        for (camera_move, axis) in [(TruckLeft, 0), (CraneUp, 1)] {
            let [subject, near, far] = set.drift(camera_move).map(|drift| drift[axis]);
            assert!(near > subject + 2.0 && subject > far + 2.0, "{kind}, {camera_move}: {near} {subject} {far}");
        }
    }
}

#[test]
fn a_push_has_parallax_and_a_zoom_or_a_turn_has_none() {
    let (deep, flat) = (Set::marked(Some(&marks_depth())), Set::marked(None));
    for camera_move in [ZoomIn, PanLeft, TiltUp] {
        assert_eq!(deep.frames(&deep.recipe(camera_move), 2), flat.frames(&flat.recipe(camera_move), 2));
    }
    // The two marks are equally far from the middle.
    let ([_, near, far], [_, flat_near, flat_far]) = (deep.drift(PushIn), flat.drift(PushIn));
    assert!(near[0] > flat_near[0] + 0.7 && far[0] > flat_far[0] + 0.7, "{near:?} {far:?} {flat_near:?} {flat_far:?}");
}

#[test]
fn a_stated_near_end_wins() {
    let ground = DepthImage::from_fn(64, 64, |_, y| [y as u16 * 1000].into());
    let set = Set::marked(Some(&ground));
    let mut recipe = set.recipe(TruckLeft);
    start(&mut recipe).still.near = Some(Near::Black);
    let ends = set.frames(&recipe, 2);
    let drift = |colour| Mark::find(&ends[1], colour).centre[0] - Mark::find(&ends[0], colour).centre[0];
    assert!(drift(BLUE) > drift(GREEN) + 4.0);
}

#[test]
fn the_near_end_is_found_in_common_scenes() {
    type Nearness = fn(f32, f32) -> f32;
    let scenes: [(&str, Nearness); 5] = [
        ("landscape", |_, y| (2.0 * y - 1.0).max(0.0)),
        ("corridor", |x, y| (2.0 * (x - 0.5).abs()).max((y - 0.4).abs() / 0.6)),
        ("portrait", |x, y| f32::from((x - 0.5).abs() < 0.25 && y > 0.2)),
        ("floating thing", |x, y| f32::from((x - 0.3).hypot(y - 0.4) < 0.15)),
        ("branch over a field", |x, y| if y < 0.2 && x < 0.4 { 1.0 } else { (1.4 * y - 0.6).max(0.0) }),
    ];
    for (name, nearness) in scenes {
        let white =
            DepthImage::from_fn(96, 64, |x, y| [(nearness(x as f32 / 96.0, y as f32 / 64.0) * 65_535.0) as u16].into());
        for (map, near) in [(changed(&white, |level| !level), Near::Black), (white, Near::White)] {
            let set = Set::new(&picture(Size::new(96, 64), &[]), Some(&map), None);
            assert_eq!(set.scene(&set.recipe(PushIn)).near(), Some(near), "{name}");
        }
    }
}

#[test]
fn a_flat_map_or_mere_noise_is_no_depth() {
    let (flat, mut random) = (Set::marked(None), fastrand::Rng::with_seed(5));
    let maps = [changed(&marks_depth(), |_| 9000), changed(&marks_depth(), |_| random.u16(..)), DepthImage::new(1, 1)];
    for map in maps {
        let set = Set::marked(Some(&map));
        assert_eq!(set.frames(&set.recipe(TruckLeft), 2), flat.frames(&flat.recipe(TruckLeft), 2));
    }
}

#[test]
fn a_near_thing_keeps_its_shape_and_leaves_no_hole_or_smear() {
    const STRIPE_PIXELS: u32 = 4;
    let (size, thing) = (Size::new(640, 360), Region { x: 0.4, y: 0.3, width: 0.2, height: 0.4 });
    let picture = RgbImage::from_fn(size.width, size.height, |x, y| {
        let stripe = if (x / STRIPE_PIXELS).is_multiple_of(2) { 90 } else { 170 };
        if covers(thing, size, x, y) { [230, 30, 30] } else { [stripe; 3] }.into()
    });
    let exact =
        DepthImage::from_fn(size.width, size.height, |x, y| [u16::from(covers(thing, size, x, y)) * 60_000].into());
    // As a model would give it: coarse, and a little out of place.
    let shifted = DepthImage::from_fn(size.width, size.height, |x, y| *exact.get_pixel(x.saturating_sub(3), y));
    for map in [imageops::thumbnail(&shifted, 128, 72), exact] {
        let set = Set::new(&picture, Some(&map), Some(thing));
        let recipe = Recipe { size, ..set.recipe(OrbitLeft) };
        let frames = set.frames(&recipe, 5);
        let rest = Mark::find(&frames[2], RED);
        for frame in &frames {
            let mark = Mark::find(frame, RED);
            assert!((mark.area / rest.area - 1.0).abs() < 0.01, "{} for {}", mark.area, rest.area);
            assert!((mark.centre[0] - rest.centre[0]).abs() < 0.5, "{:?} for {:?}", mark.centre, rest.centre);
            assert!(luma(frame).iter().all(|&level| level > 50), "a hole");
            let picture = frame.to_rgb();
            let row: Vec<_> = (0..size.width).map(|x| picture.get_pixel(x, size.height / 2).0).collect();
            let shades: Vec<_> =
                row.iter().map(|&[red, green, _]| (red < green.saturating_add(60)).then_some(green > 130)).collect();
            let runs: Vec<_> = shades.chunk_by(|a, b| a == b).collect();
            assert_eq!(runs.iter().filter(|run| run[0].is_none()).count(), 1, "the thing is torn");
            let longest = runs.iter().filter(|run| run[0].is_some()).map(|run| run.len() as u32).max().unwrap();
            assert!(longest <= 2 * STRIPE_PIXELS + 1, "a stripe is smeared over {longest} pixels");
        }
    }
}

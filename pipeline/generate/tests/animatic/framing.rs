use image::RgbImage;
use shotlock_media::still::DepthImage;
use shotlock_model::{
    camera::{Angle, Move, ShotSize, Speed},
    media::{Region, Size},
    recipe::{Recipe, StartKind},
};

use crate::set::*;

fn with_subject(size: Size, subject: Region, focus: Option<Region>) -> Set {
    let depth = DepthImage::from_fn(size.width, size.height, |x, y| {
        [if covers(subject, size, x, y) { 40_000 } else { (y * 65_535 / size.height) as u16 }].into()
    });
    Set::new(&picture(size, &[(RED, subject)]), Some(&depth), focus)
}

#[test]
fn every_move_keeps_the_subject_in_and_stays_on_the_still() {
    let corner = Region { x: 0.8, y: 0.12, width: 0.1, height: 0.15 };
    let large = Region { x: 0.25, y: 0.12, width: 0.45, height: 0.72 };
    let cases = [
        (PLATE, corner, Size::new(160, 90), None),
        (PLATE, large, Size::new(160, 90), Some(ShotSize::CloseUp)),
        (Size::new(270, 480), corner, Size::new(160, 90), Some(ShotSize::Medium)),
        (PLATE, corner, Size::new(90, 160), Some(ShotSize::Wide)),
    ];
    for (plate, subject, film, shot_size) in cases {
        let set = with_subject(plate, subject, Some(subject));
        for (&camera_move, variation) in Move::ALL.iter().zip(0..) {
            let mut recipe = Recipe { size: film, variation, ..set.recipe(camera_move) };
            (recipe.camera.size, recipe.camera.speed) = (shot_size, Some(Speed::Fast));
            for frame in set.frames(&recipe, 5) {
                assert!(!Mark::find(&frame, RED).touches_edge, "{camera_move} cuts {subject:?} in {film}");
                // Past the still, its last row or column would be repeated, and the grain would stop changing.
                let (width, grain) = (film.width as usize, luma(&frame));
                let column = |x: usize| grain[x..].iter().step_by(width);
                let row = |y: usize| &grain[y * width..][..width];
                let last = film.height as usize - 1;
                let edges = [
                    difference(column(0), column(1)),
                    difference(column(width - 1), column(width - 2)),
                    difference(row(0), row(1)),
                    difference(row(last), row(last - 1)),
                ];
                assert!(edges.iter().all(|&change| change > 2.0), "{camera_move} in {film}: {edges:.1?}");
            }
        }
    }
}

#[test]
fn any_still_and_film_give_frames_inside_the_still() {
    let mut random = fastrand::Rng::with_seed(11);
    let stills = [(1, 1), (2, 3), (1, 900), (3000, 2), (64, 48), (201, 333)];
    let films = [(16, 16), (16, 512), (1024, 16), (96, 54)];
    for (width, height) in stills {
        let depth = DepthImage::from_fn(9, 7, |x, y| [(x / 4 * y * 5000) as u16].into());
        let set = Set::new(&RgbImage::from_pixel(width, height, [200; 3].into()), Some(&depth), None);
        for &camera_move in Move::ALL {
            let (film_width, film_height) = random.choice(films).unwrap();
            let mut recipe = Recipe {
                size: Size::new(film_width, film_height),
                frames: random.choice([1, 2, 50, 5000]).unwrap(),
                seed: random.u64(..),
                variation: random.u32(..),
                ..set.recipe(camera_move)
            };
            (recipe.camera.size, recipe.camera.angle) =
                (random.choice(ShotSize::ALL).copied(), random.bool().then_some(Angle::Dutch));
            let [x, y, focus_width, focus_height] =
                [(); 4].map(|()| random.choice([0.0, 0.3, 1.0, -2.0, f32::NAN]).unwrap());
            start(&mut recipe).still.focus =
                random.bool().then_some(Region { x, y, width: focus_width, height: focus_height });
            start(&mut recipe).from = *random.choice(StartKind::ALL).unwrap();

            let track = set.track(&recipe);
            assert_eq!(track.len(), recipe.frames as usize);
            for pose in track {
                let (sin, cos) = pose.roll_radians.abs().sin_cos();
                let (across, down) = (pose.width, pose.width / recipe.size.aspect());
                let right = 2.0 * pose.aim[0].abs() + across * cos + down * sin;
                let bottom =
                    (2.0 * pose.aim[1].abs() + down * cos + across * sin) * f64::from(width) / f64::from(height);
                assert!(
                    pose.width > 0.0 && right < 1.000_001 && bottom < 1.000_001,
                    "{width}x{height}: {pose:?} of {recipe:?}"
                );
            }
            for frame in set.frames(&recipe, 2) {
                assert!(luma(&frame).iter().all(|&level| level == 188), "{width}x{height}: {recipe:?}");
            }
        }
    }
}

fn subject_side(set: &Set, from: StartKind, size: Option<ShotSize>) -> f64 {
    let mut recipe = Recipe { size: Size::new(160, 90), ..set.recipe(Move::Static) };
    (recipe.camera.size, start(&mut recipe).from) = (size, from);
    Mark::find(&set.frames(&recipe, 2)[0], RED).area.sqrt()
}

#[test]
fn closer_shot_sizes_show_the_subject_larger() {
    let set = Set::marked(None);
    let sides: Vec<f64> =
        ShotSize::ALL.iter().map(|&size| subject_side(&set, StartKind::Reference, Some(size))).collect();
    assert!(sides.is_sorted_by(|a, b| a * 1.04 < *b), "{sides:.1?}");
    // The subject is 48 pixels wide in the still.
    assert!(sides[6] < 48.0 * 2.1, "{sides:.1?}");
}

#[test]
fn a_plate_is_cropped_only_where_it_is_wider_than_asked() {
    let large = Region { x: 0.35, y: 0.2, width: 0.3, height: 0.6 };
    let growth =
        |set: &Set, size| subject_side(set, StartKind::Plate, Some(size)) / subject_side(set, StartKind::Plate, None);
    assert_eq!(growth(&with_subject(PLATE, large, Some(large)), ShotSize::CloseUp), 1.0);
    assert_eq!(growth(&Set::marked(None), ShotSize::Wide), 1.0);
    assert!(growth(&Set::marked(None), ShotSize::CloseUp) > 2.0);
}

#[test]
fn a_subject_with_no_box_is_found_and_kept() {
    for (x, y) in [(0.15, 0.1), (0.6, 0.75), (0.4, 0.4)] {
        let subject = Region { x, y, width: 0.2, height: 0.12 };
        let set = Set::new(&picture(Size::new(270, 480), &[(RED, subject)]), None, None);
        let mut recipe = set.recipe(Move::PushIn);
        recipe.camera.size = Some(ShotSize::CloseUp);
        let found = set.scene(&recipe).focus();
        assert!((found.x - x).abs() < 0.04 && (found.y - y).abs() < 0.04 && found.width < 0.28, "{found:?}");
        assert!(set.frames(&recipe, 3).iter().all(|frame| !Mark::find(frame, RED).touches_edge));
    }
}

use image::RgbImage;
use shotlock_generate::animatic::Pose;
use shotlock_media::Frame;
use shotlock_model::{
    camera::{
        Angle,
        Move::{self, *},
        Speed,
    },
    media::{Region, Size},
    recipe::{Recipe, StartKind},
};

use crate::set::*;

#[test]
fn the_picture_goes_against_the_camera() {
    let (right, left, down, up) = ((0, 1.0), (0, -1.0), (1, 1.0), (1, -1.0));
    let turns = [(PanLeft, right), (PanRight, left), (TiltUp, down), (TiltDown, up)];
    let tracks = [(TruckLeft, right), (TruckRight, left), (CraneUp, down), (CraneDown, up)];
    for set in [Set::marked(None), Set::marked(Some(&marks_depth()))] {
        for (camera_move, (axis, way)) in turns.into_iter().chain(tracks) {
            for drift in set.drift(camera_move) {
                assert!(drift[axis] * way > 15.0 && drift[1 - axis].abs() < 1.0, "{camera_move}: {drift:?}");
            }
        }
    }
}

#[test]
fn the_subject_grows_going_in_and_shrinks_going_out() {
    let set = Set::marked(Some(&marks_depth()));
    for (camera_move, way) in [(PushIn, 1.0), (ZoomIn, 1.0), (PullOut, -1.0), (ZoomOut, -1.0)] {
        let frames = set.frames(&set.recipe(camera_move), 2);
        let growth = (Mark::find(&frames[1], RED).area / Mark::find(&frames[0], RED).area).ln() / 2.0;
        assert!((0.1..0.2).contains(&(growth * way)), "{camera_move}: {growth}");
    }
}

#[test]
fn an_orbit_holds_the_subject_with_or_without_depth() {
    for (set, has_depth) in [(Set::marked(None), false), (Set::marked(Some(&marks_depth())), true)] {
        for (camera_move, way) in [(OrbitLeft, 1.0), (OrbitRight, -1.0)] {
            let [subject, near, far] = set.drift(camera_move).map(|drift| drift[0] * way);
            assert!(subject.abs() < 1.0 && far < -3.0, "{camera_move}: {subject} {far}");
            assert!(!has_depth || near > 3.0, "{camera_move}: {near}");
        }
    }
}

#[test]
fn an_orbit_moves_where_the_subject_fills_the_frame() {
    let whole = Region { x: 0.0, y: 0.0, width: 1.0, height: 1.0 };
    let set = Set::new(&picture(PLATE, &[]), None, Some(whole));
    for size in [FILM, Size::new(180, 320)] {
        let ends = set.frames(&Recipe { size, ..set.recipe(OrbitLeft) }, 2);
        assert!(difference(luma(&ends[0]), luma(&ends[1])) > 8.0, "{size}");
    }
}

#[test]
fn only_static_is_ever_still() {
    let set = Set::marked(Some(&marks_depth()));
    for camera_move in Move::ALL.iter().copied().map(Some).chain([None]) {
        let mut recipe = set.recipe(Static);
        (recipe.camera.camera_move, recipe.camera.speed) = (camera_move, Some(Speed::Slow));
        for half_second in set.frames(&recipe, 9).windows(2) {
            let change = difference(luma(&half_second[0]), luma(&half_second[1]));
            assert!(
                if camera_move == Some(Static) { change == 0.0 } else { change > 1.5 },
                "{camera_move:?}: {change}"
            );
        }
    }
}

#[test]
fn a_slow_move_glides_between_pixels() {
    let spot = RgbImage::from_fn(PLATE.width, PLATE.height, |x, y| {
        [(255.0 * (-((x as f32 - 240.0).hypot(y as f32 - 135.0) / 6.0).powi(2)).exp()) as u8; 3].into()
    });
    let centre = |frame: &Frame| {
        let light = luma(frame).iter().map(|&level| f64::from(level) - 16.0);
        let moment: f64 = light.clone().zip((0..FILM.width).cycle()).map(|(light, x)| light * f64::from(x)).sum();
        moment / light.sum::<f64>()
    };
    let set = Set::new(&spot, Some(&marks_depth()), Some(SUBJECT));
    for camera_move in [PanRight, TruckRight] {
        let mut recipe = set.recipe(camera_move);
        recipe.camera.speed = Some(Speed::Slow);
        let places: Vec<f64> = set.frames(&recipe, 96).iter().map(centre).collect();
        let steps: Vec<f64> = places.windows(2).map(|pair| pair[0] - pair[1]).collect();
        assert!(steps.iter().all(|step| (0.1..0.5).contains(step)), "{camera_move}: {steps:.2?}");
        assert!(steps.windows(2).all(|pair| (pair[0] - pair[1]).abs() < 0.04), "{camera_move}: {steps:.2?}");
        assert!(steps[47] > 1.3 * steps[0].max(steps[94]), "{camera_move} is not eased: {steps:.2?}");
    }
}

#[test]
fn sharpness_does_not_pulse() {
    for size in [PLATE, FILM] {
        let set = Set::new(&picture(size, &[]), None, None);
        let frames = set.frames(&Recipe { frames: 24, ..set.recipe(PanRight) }, 24);
        let detail: Vec<f64> = frames.iter().map(|frame| difference(luma(frame), &luma(frame)[1..])).collect();
        assert!(detail.windows(2).all(|pair| (pair[0] / pair[1] - 1.0).abs() < 0.015), "{size}: {detail:.2?}");
    }
}

#[test]
fn fine_stripes_in_a_large_still_turn_grey() {
    let stripes = RgbImage::from_fn(1500, 850, |x, _| [(x % 2 * 255) as u8; 3].into());
    let set = Set::new(&stripes, None, None);
    for frame in set.frames(&set.recipe(ZoomIn), 3) {
        // The still's own first and last stripes have no partner.
        let mut inner = luma(&frame).chunks(FILM.width as usize).flat_map(|row| &row[2..row.len() - 2]);
        assert!(inner.all(|level| level.abs_diff(126) < 4));
    }
}

#[test]
fn faster_and_longer_shots_go_farther() {
    let set = Set::marked(None);
    let distance = |speed, frames| {
        let mut recipe = Recipe { frames, ..set.recipe(PanLeft) };
        recipe.camera.speed = speed;
        let ends = set.frames(&recipe, 2);
        Mark::find(&ends[1], RED).centre[0] - Mark::find(&ends[0], RED).centre[0]
    };
    let distances = [
        distance(Some(Speed::Slow), 24),
        distance(Some(Speed::Slow), 96),
        distance(None, 96),
        distance(Some(Speed::Fast), 96),
    ];
    assert!(distances.is_sorted_by(|a, b| a * 1.3 < *b), "{distances:?}");
}

#[test]
fn a_dutch_angle_cants_a_reference_but_not_a_plate() {
    let set = Set::marked(None);
    let degrees = |from| {
        let mut recipe = set.recipe(Static);
        (recipe.camera.angle, start(&mut recipe).from) = (Some(Angle::Dutch), from);
        let frame = &set.frames(&recipe, 2)[0];
        let [from, to] = [BLUE, GREEN].map(|colour| Mark::find(frame, colour).centre);
        (to[1] - from[1]).atan2(to[0] - from[0]).to_degrees()
    };
    assert!((degrees(StartKind::Plate) - 30.0).abs() < 1.0);
    assert!(((degrees(StartKind::Reference) - 30.0).abs() - 8.0).abs() < 1.0);
}

#[test]
fn takes_differ_even_with_one_seed() {
    let set = Set::marked(None);
    for camera_move in [Some(PushIn), Some(PanLeft), Some(Static), None] {
        let takes = (0..7).map(|variation| {
            let mut recipe = Recipe { variation, ..set.recipe(Static) };
            recipe.camera.camera_move = camera_move;
            set.frames(&recipe, 2).iter().map(|frame| Mark::find(frame, RED).area.sqrt()).collect()
        });
        let sizes: Vec<Vec<f64>> = takes.collect();
        let differ = |pair: &[Vec<f64>]| pair[0].iter().zip(&pair[1]).any(|(a, b)| (a / b).ln().abs() > 0.04);
        assert!(sizes.windows(2).all(differ), "{camera_move:?}: {sizes:.1?}");
    }
    let [first, second, third] = [0, 1, 2].map(|variation| {
        let ends = set.frames(&Recipe { variation, ..set.recipe(PanLeft) }, 2);
        Mark::find(&ends[1], RED).centre[0] - Mark::find(&ends[0], RED).centre[0]
    });
    assert!(third * 1.15 < first && first * 1.15 < second, "{first} {second} {third}");
    assert_ne!(set.frames(&set.recipe(PushIn), 2), set.frames(&Recipe { seed: 2, ..set.recipe(PushIn) }, 2));
}

#[test]
fn threads_do_not_change_the_frames() {
    let set = Set::marked(Some(&marks_depth()));
    for camera_move in [PushIn, PanLeft, Handheld] {
        let mut recipe = Recipe { size: Size::new(322, 182), ..set.recipe(camera_move) };
        start(&mut recipe).still.focus = None;
        let [one, five] = [1, 5].map(|threads| {
            rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| set.frames(&recipe, 4))
        });
        assert_eq!(one, five);
    }
}

#[test]
fn a_track_survives_json() {
    let set = Set::marked(Some(&marks_depth()));
    let track = set.track(&set.recipe(PushIn));
    assert_eq!(serde_json::from_str::<Vec<Pose>>(&serde_json::to_string(&track).unwrap()).unwrap(), track);
}

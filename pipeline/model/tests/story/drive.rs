//! A driven camera, and its track.

use proptest::{collection::vec, prelude::*, sample::select};
use shotlock_model::{
    drive::{CameraAction, CameraPose, Recording, Sightline, Track},
    time::Rate,
};

use crate::seeded;

/// Poses are rounded to six places.
const ROUNDING: f64 = 1e-5;

fn rates() -> impl Strategy<Value = Rate> {
    select(&["1", "8", "24", "30000/1001", "60"][..]).prop_map(|rate| rate.parse().expect("a rate"))
}

/// How far the frame's edge is inside the plate's, at the nearest. Worked out from the lens, as a dataset's user would.
fn margin(pose: CameraPose, aspect: f64) -> f64 {
    let distance = 1.0 - pose.position[2];
    let half = distance * (Sightline::from(pose).field_of_view / 2.0).to_radians().tan();
    let middle = |axis: usize, degrees: f64| (pose.position[axis] + distance * degrees.to_radians().tan()).abs();
    assert!(distance > 0.5, "{pose:?}");
    (0.5 - half - middle(0, pose.yaw)).min((0.5 - half) / aspect - middle(1, pose.pitch))
}

fn poses() -> impl Strategy<Value = CameraPose> {
    let number = || prop_oneof![4 => -1.0..1.0, 1 => prop::num::f64::ANY, 1 => Just(f64::NAN)];
    ([number(), number(), number()], number(), number()).prop_map(|(position, yaw, pitch)| CameraPose {
        position,
        yaw: yaw * 100.0,
        pitch: pitch * 100.0,
    })
}

fn recordings() -> impl Strategy<Value = Recording> {
    let turn = || prop_oneof![3 => Just(0.0), 3 => -2.0..2.0, 1 => -360.0..360.0];
    let stretch = ("[wasdqex]{0,3}", [turn(), turn()], 1..30usize)
        .prop_map(|(keys, look, frames)| vec![CameraAction { controls: Default::default(), keys, look }; frames]);
    (poses(), vec(stretch, 1..5)).prop_map(|(start, stretches)| Recording { start, actions: stretches.concat() })
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn no_frame_sees_past_the_plate_and_the_track_reads_back(recording in recordings(), rate in rates(), aspect in 0.4..3.0) {
        let track = recording.track(rate, aspect).unwrap();
        prop_assert_eq!(track.frames.len(), recording.actions.len());
        for frame in &track.frames {
            prop_assert!(margin(frame.pose, aspect) > -ROUNDING, "{frame:?}");
        }
        prop_assert_eq!(&track.fitted(rate, track.frames.len() as u32), &track);
        prop_assert_eq!(Track::read(&serde_json::to_string(&track).unwrap()), Ok(track));
    }

    #[test]
    fn a_script_lasts_as_long_as_its_stretches(stretches in vec(("[wasdqeijklW+-]{1,4}", 1..30usize), 1..5), rate in rates()) {
        let script = Vec::from_iter(stretches.iter().map(|(keys, frames)| format!("{keys} {frames}f"))).join(", ");
        let track = Recording::scripted(&script, rate).unwrap().track(rate, 1.5).unwrap();
        let held = stretches.iter().flat_map(|(keys, frames)| {
            vec![String::from_iter("wasdqe".chars().filter(|&key| keys.to_lowercase().contains(key))); *frames]
        });
        prop_assert!(track.frames.into_iter().map(|frame| frame.action.keys).eq(held));
    }

    #[test]
    fn any_script_is_refused_or_within_the_limit(script in "([wdlİ-]{0,2}[ \u{a0}][0-9.:e-]{0,4}(s|f|h|min)?[,;\n]?){0,3}", rate in rates()) {
        let track = Recording::scripted(&script, rate).and_then(|it| it.track(rate, 1.5));
        prop_assert!(track.ok().is_none_or(|track| (1..=rate.frames(120.0) as usize).contains(&track.frames.len())));
    }

    #[test]
    fn a_damaged_track_is_refused_or_can_be_followed(edits in vec((any::<prop::sample::Index>(), select(&b"09e-.,\"[]{}/ "[..])), 0..3)) {
        let mut json = *br#"{"format":1,"rate":"24000/1001","frames":[{"keys":"w","look":[100,0],"position":[111,0,1e30],"yaw":900},{}]}"#;
        for &(at, byte) in &edits {
            *at.get_mut(&mut json) = byte;
        }
        let track = Track::read(&String::from_utf8_lossy(&json));
        prop_assert!(track.is_ok() || !edits.is_empty());
        for frame in track.iter().flat_map(|track| track.fitted(Rate::FILM, 3).frames) {
            prop_assert!(margin(frame.pose.confined(1.5), 1.5) > -ROUNDING);
        }
    }
}

#[test]
fn each_key_goes_its_own_way_until_the_plates_edge() {
    let last = |script: &str| {
        let track = Recording::scripted(script, Rate::FILM).unwrap().track(Rate::FILM, 1.5).unwrap();
        track.frames[track.frames.len() - 1].pose
    };
    for (axis, keys) in ["da", "qe", "ws", "lj", "ki"].into_iter().enumerate() {
        for (key, sign) in keys.chars().zip([1.0, -1.0]) {
            let pose @ CameraPose { position: [x, y, z], yaw, pitch } = last(&format!("{key} 10s"));
            let moved = [x, y, z, yaw, pitch];
            assert!(moved[axis] * sign > 0.05 && moved.iter().filter(|it| **it != 0.0).count() == 1, "{key}: {pose:?}");
            assert!(axis == 2 || margin(pose, 1.5).abs() < ROUNDING, "{key}: {pose:?}");
        }
    }
}

#[test]
fn a_tracks_keys_are_read_in_either_case_and_a_wrong_frame_is_named() {
    let read = |frame: &str| Track::read(&format!(r#"{{"format":1,"rate":"24","frames":[{{}},{frame}]}}"#));
    assert_eq!(read(r#"{"keys":"W D"}"#).unwrap().frames[1].action.keys, "wd");
    for (frame, cause) in
        [(r#"{"keys":"wx"}"#, "Frame 1 holds the key 'x'"), (r#"{"look":[0,400]}"#, "Frame 1 has a look")]
    {
        assert!(read(frame).unwrap_err().to_string().starts_with(cause), "{frame}");
    }
}

#[test]
fn a_drive_at_another_rate_keeps_its_taps_and_its_whole_look() {
    let recording = Recording::scripted("- 1f, l 2f, - 4f, d 2f, - 15f", Rate::FILM).unwrap();
    let track = recording.track(Rate::FILM, 1.5).unwrap();
    for fps in [4, 10, 60] {
        let frames = track.fitted(Rate::from_fps(fps.into()).unwrap(), fps).frames;
        let yaw: f64 = frames.iter().map(|frame| frame.action.look[0]).sum();
        assert!((yaw - 1.0 / 3.0).abs() < 1e-4 && frames.iter().any(|frame| frame.action.holds('d')), "{fps}: {yaw}");
    }
}

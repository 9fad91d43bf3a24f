//! Camera moves and pacing.

use shotlock_media::Frame;
use shotlock_model::{
    camera::Move::{self, *},
    finding::{Code, Pass, Severity},
    shot::Shot,
};

use crate::fixture::*;

const CLARITY: Film =
    Film { preset: "master", passes: &[Pass::Clarity], references: &[], first_frame: 0, is_animatic: false };
const LENIENT: [Move; 4] = [OrbitLeft, OrbitRight, Follow, Handheld];

/// The moves that a take can be asked for without a finding.
fn accepted(take: &Measured, seconds: f64) -> Vec<Move> {
    let passes = |&asked: &Move| CLARITY.takes(&[(moving(asked, seconds), take)]).findings[0].is_empty();
    Move::ALL.iter().copied().filter(passes).collect()
}

fn view(right: f32, down: f32, scale: f32) -> Frame {
    paint(|x, y| scenery(x / scale + right, y / scale + down))
}

/// A subject that fills a third of the picture, before scenery that is seen from `background` pixels to the right.
fn with_subject(subject: f32, background: f32) -> Frame {
    paint(
        |x, y| if (x - subject).hypot(y) < 62.0 { scenery(x - subject, y + 900.0) } else { scenery(x + background, y) },
    )
}

#[test]
fn each_family_is_told_from_the_others() {
    // In pixels and in scale for each frame: well under a pixel.
    let cases = [
        ([0.0, 0.0, 0.005], [PushIn, ZoomIn]),
        ([0.0, 0.0, -0.005], [PullOut, ZoomOut]),
        ([-0.5, 0.0, 0.0], [PanLeft, TruckLeft]),
        ([0.5, 0.0, 0.0], [PanRight, TruckRight]),
        ([0.0, -0.3, 0.0], [TiltUp, CraneUp]),
        ([0.0, 0.3, 0.0], [TiltDown, CraneDown]),
    ];
    for ([right, down, zoom], family) in cases {
        let take = Measured::clip(24, |n| view(right * n as f32, down * n as f32, 1.0 + zoom * n as f32));
        assert_eq!(take.measures.headline().camera_move, Some(family[0]));
        let mut wanted = [&family[..], &LENIENT].concat();
        wanted.sort();
        assert_eq!(accepted(&take, 1.0), wanted);
    }
}

#[test]
fn the_distance_is_measured_to_a_fraction_of_a_pixel() {
    let take = Measured::clip(49, |n| view(0.3 * n as f32, 0.0, 1.0));
    let found = CLARITY.takes(&[(moving(Static, 49.0 / 24.0), &take)]).findings.concat();
    let pixels = found[0].measured.unwrap() / 100.0 * f64::from(SIZE.width);
    assert!((pixels - 0.3 * 48.0).abs() < 0.3, "{pixels}");
    assert_eq!(found[0].message, "Shot 010 asks for the camera move \"static\", but the camera moves right.");
}

#[test]
fn a_moving_subject_is_not_a_moving_camera() {
    let take = Measured::clip(24, |n| with_subject(2.0 * n as f32 - 24.0, 0.0));
    assert_eq!(
        (take.measures.headline().camera_move, accepted(&take, 1.0)),
        (Some(Static), vec![Static, OrbitLeft, OrbitRight])
    );
}

#[test]
fn orbits_shakes_and_fast_pans_are_named() {
    let named = |frame: &dyn Fn(f32) -> Frame| Measured::clip(48, |n| frame(n as f32)).measures.headline().camera_move;
    assert_eq!(named(&|n| with_subject(0.0, n)), Some(OrbitLeft));
    assert_eq!(named(&|n| with_subject(0.0, -n)), Some(OrbitRight));
    assert_eq!(named(&|n| view(2.0 * (n * 0.4).sin(), 1.5 * (n * 0.27).cos(), 1.0)), Some(Handheld));
    assert_eq!(named(&|n| view(6.0 * n, 0.0, 1.0)), Some(PanRight));
}

#[test]
fn only_the_frames_that_are_used_count() {
    let take = Measured::clip(48, |n| pan(n.saturating_sub(24)));
    assert_eq!(accepted(&take, 1.0), [Static]);
    assert!(accepted(&take, 2.0).contains(&PanRight));
    let trimmed = Film { first_frame: 24, ..CLARITY };
    assert_eq!(
        blamed(&trimmed.takes(&[(moving(Static, 1.0), &take), (moving(PanRight, 1.0), &take)]), Code::Camera),
        [0]
    );
}

#[test]
fn nothing_to_track_is_skipped_and_a_still_does_not_move() {
    let flat = Measured::clip(24, |_| paint(|_, _| 0.5));
    let inspection = CLARITY.takes(&[(moving(PushIn, 1.0), &flat)]);
    assert_eq!((inspection.findings.concat(), skipped(&inspection)), (vec![], vec!["unclear", "camera", "pacing"]));
    assert_eq!(accepted(&Measured::still(0.0, [1.0; 3]), 2.0), [Static]);
}

fn pacing(shots: impl IntoIterator<Item = Shot>) -> Vec<(usize, Severity)> {
    let still = Measured::still(0.0, [1.0; 3]);
    let findings = CLARITY.takes(&shots.into_iter().map(|shot| (shot, &still)).collect::<Vec<_>>()).findings;
    assert!(findings.concat().iter().all(|finding| finding.code == Code::Pacing));
    findings
        .iter()
        .enumerate()
        .flat_map(|(at, found)| found.iter().map(move |finding| (at, finding.severity)))
        .collect()
}

#[test]
fn a_shot_needs_time_for_its_action() {
    let mut busy = shot("A fox", 1.0);
    busy.parts.action = Some("leaps the fence, steals a hen and runs off".into());
    assert_eq!(
        pacing([shot("A fox", 1.0), busy, shot("A fox", 0.2)]),
        [(1, Severity::Warning), (2, Severity::Warning)]
    );
}

#[test]
fn a_shot_drags_only_against_the_rest() {
    let of_lengths = |lengths: &[f64]| pacing(lengths.iter().map(|&seconds| shot("A fox", seconds)));
    assert_eq!(of_lengths(&[3.0, 2.0, 14.0, 4.0]), [(2, Severity::Warning)]);
    assert_eq!(of_lengths(&[12.0, 10.0, 14.0, 9.0]), []);
    assert_eq!(of_lengths(&[3.0, 4.0, 4.0, 4.0, 4.0, 4.0, 4.0, 4.0]), [(1, Severity::Note)]);
    let speech = Shot { line: Some("word ".repeat(30)), ..shot("A fox", 14.0) };
    assert_eq!(pacing([shot("A fox", 3.0), speech, shot("A fox", 2.0)]), []);
}

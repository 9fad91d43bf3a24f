//! Black, frozen and damaged pictures.

use shotlock_model::{
    camera::Move,
    finding::{Code::*, Severity::*},
    shot::Shot,
    time::Rate,
};

use crate::fixture::*;

fn freezing(frozen: std::ops::Range<u32>) -> impl Fn(u32) -> shotlock_media::Frame {
    move |n| pan(if frozen.contains(&n) { frozen.start } else { n })
}

fn assert_clean(name: &str, clip: &Measured) {
    assert_eq!(clip.as_file("master").findings[0], [], "{name}");
    assert_eq!(clip.as_take(moving(Move::PushIn, clip.info.seconds)), [], "{name}");
}

#[test]
fn black_and_frozen_frames_are_found_exactly_after_lossy_encoding() {
    for crf in [16, 30] {
        let frame = |n| if n == 5 || (50..56).contains(&n) { dimmed_pan(n, 0.0) } else { freezing(20..34)(n) };
        let found = Measured::encoded(Rate::FILM, crf, 64, frame).as_file("master").findings.remove(0);
        assert_eq!(outline(&found), [(Black, Error, [5, 6]), (Black, Error, [50, 56]), (Freeze, Error, [20, 34])]);
        assert_eq!(found[2].message, "clip.mp4 is frozen for 14 frames (0.58 s) from frame 20.");
    }
}

#[test]
fn a_take_may_freeze_at_either_end_or_throughout() {
    for frozen in [0..16, 32..48, 0..48] {
        let found = Measured::clip(48, freezing(frozen.clone())).as_take(moving(Move::PanRight, 2.0));
        assert_eq!(outline(&found), [(Freeze, Error, [frozen.start, frozen.end])]);
    }
}

#[test]
fn a_still_saved_as_a_clip_is_only_a_warning() {
    let clip = Measured::clip(24, |_| pan(0));
    assert_eq!(outline(&clip.as_take(shot("Colour bars", 1.0))), [(Freeze, Warning, [0, 24])]);
    assert_eq!(outline(&clip.as_file("master").findings[0]), [(Freeze, Warning, [0, 24])]);
}

#[test]
fn a_freeze_is_found_among_the_repeats_of_a_low_frame_rate() {
    let found = Measured::clip(60, |n| freezing(21..42)(n / 3 * 3)).as_file("master").findings.remove(0);
    assert_eq!(outline(&only(Freeze, found)), [(Freeze, Error, [21, 42])]);
}

#[test]
fn a_fault_in_the_unused_tail_is_no_finding() {
    let take = Measured::clip(72, |n| if n >= 66 { dimmed_pan(n, 0.0) } else { freezing(36..56)(n) });
    assert_eq!(take.as_take(shot("A valley", 1.5)), []);
    assert_eq!(outline(&take.as_take(shot("A valley", 2.0))), [(Freeze, Error, [36, 48])]);
}

#[test]
fn a_trimmed_take_is_judged_from_its_first_frame() {
    let take = Measured::clip(72, |n| if n < 6 { dimmed_pan(n, 0.0) } else { freezing(40..56)(n) });
    let from = |first_frame, seconds| {
        Film { first_frame, ..Film::default() }.takes(&[(shot("A valley", seconds), &take)]).findings.concat()
    };
    assert_eq!(outline(&from(4, 1.0)), [(Black, Error, [4, 6])]);
    assert_eq!(from(6, 1.0), []);
    assert_eq!(outline(&from(30, 2.0)), [(Freeze, Error, [40, 56]), (Duration, Warning, [71, 72])]);
    assert_eq!(from(30, 1.5)[0].message, "Shot 010 is frozen for 16 frames (0.67 s) from frame 40.");
    assert_eq!(outline(&from(500, 1.0)), [(Duration, Warning, [71, 72])]);
}

#[test]
fn what_is_asked_for_is_no_fault() {
    let frozen = Measured::clip(48, freezing(12..48));
    assert_eq!(frozen.as_take(moving(Move::Static, 2.0)), []);
    assert_eq!(frozen.as_take(shot("She leaps, freeze frame", 2.0)), []);
    assert_eq!(frozen.as_take(Shot { footage: true, ..shot("Gameplay", 2.0) }), []);

    let black = Measured::clip(24, |n| dimmed_pan(n, 0.0));
    assert_eq!(black.as_take(shot("Cut to black", 1.0)), []);
    assert_eq!(outline(&black.as_take(shot("A black cat", 1.0))), [(Black, Error, [0, 24])]);
}

#[test]
fn fades_and_night_are_not_black() {
    let fade = |n: u32| ((n as f32 - 4.0) / 10.0).min((42.0 - n as f32) / 4.0).clamp(0.0, 1.0);
    assert_clean("fades", &Measured::clip(48, |n| dimmed_pan(n, fade(n))));
    assert_clean("fades on a still", &Measured::clip(48, |n| dimmed_pan(0, fade(n))));
    assert_clean("night", &Measured::clip(24, |n| dimmed_pan(n, 0.07)));
    let lamp = |n: u32| paint(|x, y| if (x - n as f32).hypot(y) < 3.0 { 0.8 } else { 0.0 });
    assert_clean("one lamp", &Measured::clip(24, lamp));
}

#[test]
fn a_fade_that_stays_black_is_a_warning() {
    let found =
        Measured::clip(72, |n| dimmed_pan(n, (2.0 - n as f32 / 6.0).clamp(0.0, 1.0))).as_take(shot("Dusk", 3.0));
    assert_eq!(outline(&found), [(Black, Warning, [12, 72])]);
}

#[test]
fn slow_and_small_movement_is_not_frozen() {
    for (crf, zoom) in [(16, 0.02), (23, 0.05), (28, 0.3)] {
        let eased = |n: u32| {
            let time = n as f32 / 71.0;
            let scale = 1.0 - zoom * time.powi(3) * (10.0 - 15.0 * time + 6.0 * time * time);
            paint(|x, y| scenery(x * scale, y * scale))
        };
        assert_clean("an eased push", &Measured::encoded(Rate::FILM, crf, 72, eased));
    }
    let bird = |n: u32| paint(|x, y| if (x - n.clamp(12, 30) as f32).hypot(y) < 3.0 { 1.0 } else { scenery(x, y) });
    assert_clean("a bird that hops and rests", &Measured::clip(48, bird));
    let two_a_second = Measured::clip(48, |n| pan(n / 12 * 12));
    assert_eq!(two_a_second.as_file("master").findings[0], []);
    assert_eq!(only(Freeze, two_a_second.as_take(moving(Move::PushIn, 2.0))), []);
    assert_clean("one flat colour", &Measured::clip(24, |_| paint(|_, _| 0.5)));
    let slow = Measured::encoded("1".parse().unwrap(), 23, 5, pan);
    assert_eq!(slow.as_file("master").findings[0], []);
    assert_eq!(Measured::still(0.0, [1.0; 3]).as_take(shot("A valley", 4.0)), []);
}

#[test]
fn a_still_between_cuts_is_a_shot_of_the_film() {
    let film = Measured::clip(72, |n| match n / 18 {
        0 => pan(500),
        2 => pan(900),
        _ => pan(n),
    });
    assert_eq!(film.as_file("master").findings[0], []);
}

#[test]
fn damage_is_an_error_unless_it_lies_in_the_unused_tail() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("clip.mp4");
    write_clip(&path, Rate::FILM, 23, 96, |n| pan(n * 300));
    let mut bytes = std::fs::read(&path).unwrap();
    let spoilt = bytes.len() * 8 / 10..bytes.len() * 9 / 10;
    bytes[spoilt].fill(0xA5);
    std::fs::write(&path, bytes).unwrap();

    let clip = Measured::file(&path);
    let found = only(Damaged, clip.as_file("master").findings.remove(0));
    assert_eq!(codes(&found), [(Damaged, Error)]);
    assert!((48..80).contains(&found[0].frames[0]), "{found:?}");
    assert_eq!(only(Damaged, clip.as_take(shot("A valley", 1.0))), []);
}

#[test]
fn frames_that_do_not_decode_are_damage() {
    let mut clip = Measured::clip(12, pan);
    clip.info.frames = 24;
    let found = clip.as_file("master").findings.remove(0);
    assert_eq!((codes(&found), found[0].measured, found[0].limit), (vec![(Damaged, Error)], Some(12.0), Some(24.0)));
}

#[test]
fn the_smallest_pictures_are_measured() {
    let folder = tempfile::tempdir().unwrap();
    for size in ["2x2", "2x400", "400x2", "14x14"] {
        ffmpeg(folder.path(), &format!("-f lavfi -i testsrc=s=64x64:r=24:d=0.5 -s {size} -c:v ffv1 clip.mkv"));
        let clip = Measured::file(&folder.path().join("clip.mkv"));
        assert_eq!(clip.measures.headline().camera_move, None, "{size}");
    }
}

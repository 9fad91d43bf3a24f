//! Flashes and flicker.

use shotlock_media::Frame;
use shotlock_model::{
    finding::{Code::*, Finding, Severity::*},
    shot::Shot,
    time::Rate,
};

use crate::fixture::*;

/// Turns on or off every `frames`, from frame 12 to frame 48.
fn is_on(n: u32, frames: u32) -> bool {
    (12..48).contains(&n) && ((n - 12) / frames).is_multiple_of(2)
}

/// A flashing band, over a share of the picture's width.
fn band(share: f32, [off, on]: [f32; 2]) -> Measured {
    let within = move |x: f32| x.abs() < share * SIZE.width as f32 / 2.0;
    Measured::clip(60, |n| paint(|x, _| if within(x) && is_on(n, 3) { on } else { off }))
}

fn flashes(clip: &Measured) -> Vec<Finding> {
    only(Flash, clip.as_file("master").findings.remove(0))
}

fn coloured(levels: [u8; 3]) -> Frame {
    let mut frame = Frame::black(SIZE);
    frame.planes_mut().into_iter().zip(levels).for_each(|(plane, level)| plane.fill(level));
    frame
}

#[test]
fn the_area_decides_between_the_two_standards() {
    let found = flashes(&band(0.28, [0.2, 0.8]));
    assert_eq!(outline(&found), [(Flash, Error, [12, 46])]);
    assert!(found[0].message.ends_with("from frame 12, which fails ITU-R BT.1702."), "{found:?}");
    assert!((found[0].measured.unwrap() - 28.0).abs() < 1.0, "{found:?}");
    assert_eq!(outline(&flashes(&band(0.22, [0.2, 0.8]))), [(Flash, Warning, [12, 46])]);
    assert_eq!(flashes(&band(0.06, [0.2, 0.8])), []);
}

#[test]
fn a_small_change_or_a_bright_one_is_no_flash() {
    // As linear light, these differ by 0.12, by 0.08, and by 0.17 above 0.8.
    assert_eq!(codes(&flashes(&band(1.0, [0.2, 0.43]))), [(Flash, Error)]);
    assert_eq!(flashes(&band(1.0, [0.2, 0.37])), []);
    assert_eq!(flashes(&band(1.0, [0.92, 1.0])), []);
}

#[test]
fn three_flashes_a_second_pass_unless_they_are_kept_up() {
    let lasting = |frames| Measured::clip(frames, |n| paint(|_, _| if n / 4 % 2 == 1 { 0.8 } else { 0.2 }));
    assert_eq!(flashes(&lasting(72)), []);
    assert_eq!(outline(&flashes(&lasting(144))), [(Flash, Warning, [4, 141])]);
}

#[test]
fn saturated_red_flashes_with_no_change_of_luminance() {
    let against_grey = |colour| Measured::clip(60, |n| coloured(if is_on(n, 2) { colour } else { [125, 128, 128] }));
    let found = flashes(&against_grey([63, 102, 240]));
    assert_eq!(outline(&found), [(Flash, Error, [12, 47])]);
    assert!(found[0].message.contains("flashes red"), "{found:?}");
    assert_eq!(flashes(&against_grey([120, 120, 160])), []);
}

#[test]
fn gradual_flashes_and_halves_that_cancel_are_found() {
    let wave = |n: u32| 0.6 + 0.4 * (n as f32 * std::f32::consts::TAU * 4.0 / 60.0).sin();
    let gradual = Measured::encoded(Rate::new(60, 1).unwrap(), 23, 90, |n| dimmed_pan(0, wave(n)));
    assert_eq!(codes(&flashes(&gradual)), [(Flash, Error)]);
    let halves = Measured::clip(60, |n| paint(|x, _| if (x < 0.0) == is_on(n, 3) { 0.8 } else { 0.2 }));
    assert_eq!(outline(&flashes(&halves)), [(Flash, Error, [12, 46])]);
}

#[test]
fn a_fast_pan_is_no_flash() {
    assert_eq!(flashes(&Measured::clip(48, |n| pan(n * 6))), []);
    // A whip pan does flash within a field of view, but not on a quarter of the screen at once.
    assert!(flashes(&Measured::clip(48, |n| pan(n * 40))).iter().all(|finding| finding.severity == Warning));
}

#[test]
fn no_words_excuse_a_flash_but_a_trim_does() {
    let take = band(1.0, [0.2, 0.8]);
    let asked = Shot { footage: true, ..shot("A strobe flashes", 2.5) };
    assert_eq!(outline(&take.as_take(asked)), [(Flash, Error, [12, 46])]);
    assert_eq!(only(Flash, take.as_take(shot("A strobe", 1.0))), []);
    let from = |first_frame| Film { first_frame, ..Film::default() }.takes(&[(shot("A strobe", 1.0), &take)]);
    assert_eq!(outline(&only(Flash, from(23).findings.concat())), [(Flash, Error, [24, 46])]);
    assert_eq!(only(Flash, from(30).findings.concat()), []);
}

#[test]
fn flicker_is_a_warning_unless_it_is_asked_for() {
    let take = Measured::clip(60, |n| dimmed_pan(n, if is_on(n, 2) { 0.9 } else { 1.0 }));
    assert_eq!(outline(&take.as_take(shot("A valley", 2.5))), [(Flicker, Warning, [12, 46])]);
    assert_eq!(take.as_take(shot("A lamp flickers", 2.5)), []);

    let pop = Measured::clip(24, |n| dimmed_pan(n, if n == 9 { 1.0 } else { 0.7 }));
    assert_eq!(outline(&pop.as_take(shot("A valley", 1.0))), [(Flicker, Warning, [9, 10])]);
}

#[test]
fn a_light_that_comes_on_or_swells_is_no_flicker() {
    let switched = Measured::clip(24, |n| dimmed_pan(n, if n < 9 { 0.5 } else { 1.0 }));
    assert_eq!(switched.as_take(shot("A valley", 1.0)), []);
    let swelling = Measured::clip(72, |n| dimmed_pan(n, 0.8 + 0.2 * (n as f32 / 5.0).sin()));
    assert_eq!(swelling.as_take(shot("A valley", 3.0)), []);
}

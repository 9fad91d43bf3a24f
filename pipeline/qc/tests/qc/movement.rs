//! Repeated frames and jump cuts.

use shotlock_model::{
    finding::{Code::*, Severity::*},
    shot::Shot,
};

use crate::fixture::*;

#[test]
fn repeats_in_movement_are_a_stutter() {
    let halved = Measured::clip(60, |n| pan(if (12..36).contains(&n) { n / 2 * 2 } else { n }));
    let found = halved.as_take(shot("A valley", 2.5));
    assert_eq!((outline(&found), found[0].measured), (vec![(RepeatedFrames, Warning, [12, 36])], Some(12.0)));
    assert_eq!(halved.as_take(shot("A clay fox, stop motion", 2.5)), []);
    assert_eq!(halved.as_take(Shot { footage: true, ..shot("Gameplay", 2.5) }), []);

    let hitch = Measured::clip(36, |n| pan(if (12..17).contains(&n) { 12 } else { n }));
    assert_eq!(outline(&hitch.as_file("master").findings[0]), [(RepeatedFrames, Warning, [12, 17])]);
}

#[test]
fn one_repeat_a_second_and_typing_are_no_stutter() {
    assert_eq!(Measured::clip(72, |n| pan(n - n / 24)).as_file("master").findings[0], []);
    let is_typed = |n: u32, x: f32, y: f32| y.abs() < 3.0 && (0.0..(n / 3 * 5) as f32).contains(&x) && x % 5.0 < 3.0;
    let typing = Measured::clip(48, |n| paint(|x, y| if is_typed(n, x, y) { 0.1 } else { 0.9 }));
    assert_eq!(typing.as_file("master").findings[0], []);
}

#[test]
fn a_jump_and_a_cut_inside_a_take_are_warnings() {
    for (lost, message) in [(4, "Shot 010 jumps at frame 20."), (900, "Shot 010 cuts to another picture at frame 20.")]
    {
        let take = Measured::clip(48, |n| pan(if n < 20 { n } else { n + lost }));
        let found = take.as_take(shot("A valley", 2.0));
        assert_eq!((outline(&found), &*found[0].message), (vec![(JumpCut, Warning, [20, 21])], message));
        assert_eq!(outline(&take.as_file("master").findings[0]), outline(&found));
        let trimmed = |first_frame| Film { first_frame, ..Film::default() }.takes(&[(shot("A valley", 1.0), &take)]);
        assert_eq!(outline(&trimmed(10).findings[0]), outline(&found));
        assert_eq!(trimmed(20).findings[0], []);
        assert_eq!(take.as_take(shot("A valley, cut to the sea", 2.0)), []);
        assert_eq!(take.as_take(Shot { footage: true, ..shot("Gameplay", 2.0) }), []);
    }
}

#[test]
fn a_whip_pan_and_the_cuts_of_a_film_are_no_jumps() {
    let whip = Measured::clip(48, |n| pan(n + (60.0 / (1.0 + ((24.0 - n as f32) / 2.0).exp())) as u32));
    assert_eq!(whip.as_take(shot("A valley", 2.0)), []);

    let film = Measured::clip(64, |n| pan(n + n / 16 * 900));
    let inspection = film.as_file("master");
    assert_eq!((inspection.findings.concat(), skipped(&inspection)), (vec![], vec!["jump-cut"]));
    assert_eq!(codes(&film.as_take(shot("A valley", 2.5))), [(JumpCut, Warning); 3]);
}

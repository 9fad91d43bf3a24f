//! Black bars and softness.

use shotlock_model::{
    finding::{Code::*, Severity::*},
    shot::Shot,
    time::Rate,
};

use crate::fixture::*;

fn masked(is_black: impl Fn(u32, f32, f32) -> bool) -> Measured {
    Measured::clip(48, |n| paint(|x, y| if is_black(n, x, y) { 0.0 } else { scenery(x + n as f32, y) }))
}

/// A second of the pan, through a filter.
fn filtered(filter: &str) -> Measured {
    let folder = tempfile::tempdir().expect("a folder");
    write_clip(&folder.path().join("pan.mp4"), Rate::FILM, 16, 24, pan);
    ffmpeg(folder.path(), &format!("-i pan.mp4 -vf {filter} -preset veryfast -crf 18 clip.mp4"));
    Measured::file(&folder.path().join("clip.mp4"))
}

#[test]
fn bars_are_a_warning_unless_they_are_meant() {
    let letterbox = masked(|_, _, y| y.abs() > 54.0);
    let found = letterbox.as_take(shot("A valley", 2.0));
    assert_eq!(outline(&found), [(Bars, Warning, [0, 48])]);
    assert_eq!(found[0].message, "Shot 010 has black bars above and below, each 12% of its height, throughout.");
    assert_eq!(letterbox.as_take(shot("A valley, letterboxed", 2.0)), []);
    assert_eq!(letterbox.as_take(Shot { footage: true, ..shot("Gameplay", 2.0) }), []);

    let for_a_while = masked(|n, x, _| (10..30).contains(&n) && x.abs() > 96.0);
    assert_eq!(outline(&for_a_while.as_file("master").findings[0]), [(Bars, Warning, [10, 30])]);
}

#[test]
fn a_black_sky_a_pool_of_light_a_title_and_an_opening_shutter_are_no_bars() {
    let pool = |n: u32| paint(|x, y| scenery(x + n as f32, y) * (1.0 - x.hypot(y) / 90.0).max(0.0).powi(2));
    let clips = [
        masked(|_, _, y| y < 0.0),
        Measured::clip(48, pool),
        masked(|_, x, y| x.abs() > 80.0 || y.abs() > 10.0),
        masked(|n, _, y| y.abs() > 20.0 + n as f32),
    ];
    for (at, clip) in clips.iter().enumerate() {
        assert_eq!(only(Bars, clip.as_file("master").findings.remove(0)), [], "{at}");
    }
}

#[test]
fn an_enlarged_picture_is_soft_unless_it_is_an_animatic() {
    let enlarged = filtered("scale=iw*4:ih*4");
    assert_eq!(outline(&enlarged.as_file("master").findings[0]), [(Soft, Warning, [0, 24])]);
    let as_take = |is_animatic, sentence| {
        only(Soft, Film { is_animatic, ..Film::default() }.takes(&[(shot(sentence, 1.0), &enlarged)]).findings.concat())
    };
    assert_eq!(codes(&as_take(false, "A valley")), [(Soft, Warning)]);
    assert_eq!((as_take(true, "A valley"), as_take(false, "A valley, out of focus")), (vec![], vec![]));
}

#[test]
fn a_blurred_stretch_is_soft_but_a_blurred_background_is_not() {
    let stretch = filtered("gblur=sigma=3:enable='between(n,6,17)'");
    assert_eq!(outline(&stretch.as_file("master").findings[0]), [(Soft, Warning, [6, 18])]);
    let portrait = filtered("split[a][b];[a]scale=iw*4:ih*4[far];[far][b]overlay=700:200");
    assert_eq!(portrait.as_file("master").findings[0], []);
}

//! Grades, matching, and the depth of the picture.

use std::collections::HashSet;

use serde_json::json;

use crate::{
    film::assert_colour,
    fixture::{Fixture, items},
};

const SKIN: [u8; 3] = [150, 105, 80];

/// A wall of grey blocks through `filter`, with a lamp at the top left and a patch of skin in the middle.
fn room(fixture: &Fixture, name: &str, filter: &str) -> String {
    let things = "drawbox=0:0:40:40:white:fill,drawbox=140:70:40:40:0x966950:fill";
    fixture.ffmpeg(
        &format!("-i {} -vf hue=s=0.2,format=rgb24,{filter},format=yuv444p,{things}", fixture.still("wall.png", 4)),
        name,
    )
}

#[test]
fn each_field_of_a_grade_does_what_it_says_to_its_own_clip() {
    let fixture = Fixture::with_greys(&["One, 2f", "Two, 2f", "Three, 2f", "Four, 2f", "Five, 2f"]);
    for edit in
        ["set 020,030 exposure=1", "set 030 temperature=40", "set 040 tint=40 saturation=0", "set 050 contrast=2"]
    {
        fixture.cut(edit);
    }
    let pictures = fixture.export("film.mov", &["--preset", "prores"]).pictures_at(&[0, 2, 4, 6, 8]);
    for (picture, wanted) in pictures.iter().zip([[80; 3], [110; 3], [122, 107, 95], [80; 3], [55; 3]]) {
        assert_colour(picture.rgb(80, 45), wanted, 2, "the grade");
    }
    fixture.run(&["cut", "set", "010", "temperature=5600"]).refused(2, "bad-input", "not in kelvin");
}

#[test]
fn matching_the_film_halves_its_steps_keeps_skin_and_whites_and_belongs_to_the_take() {
    let fixture = Fixture::with_shots(&["One, 2f", "Two, 2f", "Three, 2f", "Four, 2f"]);
    let casts = ["rr=0.6:gg=0.75", "rr=0.9:gg=1.1:bb=0.8", "rr=0.5:gg=0.5:bb=0.5", "rr=1.1:gg=0.85:bb=1.1"];
    for (cast, nth) in casts.into_iter().zip(1..) {
        fixture.pick_file(
            &format!("0{nth}0"),
            &room(&fixture, &format!("{nth}.png"), &format!("colorchannelmixer={cast}")),
        );
    }
    let seen = || fixture.export("film.mov", &["--preset", "prores", "--draft"]).pictures_at(&[0, 2, 4, 6]);
    let steps = |pictures: &[crate::film::Picture]| {
        let wall = Vec::from_iter(pictures.iter().map(|picture| picture.rgb(132, 72)));
        wall.windows(2).flat_map(|pair| (0..3).map(|it| u32::from(pair[0][it].abs_diff(pair[1][it])))).sum::<u32>()
    };
    let (before, history) = (steps(&seen()), fixture.fingerprint());
    let proposed = fixture.cut("match --dry-run");
    assert_eq!((items(&proposed["grades"]).len(), fixture.fingerprint()), (4, history));
    assert_eq!(fixture.cut("match"), proposed);

    let after = seen();
    assert!(steps(&after) < before / 2, "{before} became {}", steps(&after));
    let hue = |[r, g, b]: [u8; 3]| (f64::from(g) - f64::from(b)) / (f64::from(r) - f64::from(b));
    for picture in &after {
        let (lamp, skin) = (picture.rgb(8, 8), picture.rgb(80, 45));
        assert_colour(lamp, [lamp[1]; 3], 3, "the lamp");
        assert!((hue(skin) - hue(SKIN)).abs() < 0.06, "{skin:?}");
    }

    let exposure = || fixture.cut("show 030")["fields"]["exposure"].clone();
    assert_ne!(exposure(), json!("0"));
    fixture.pick_file("030", &room(&fixture, "new.png", "null"));
    assert_eq!(exposure(), json!("0"), "another take is not graded for the faults of the last");
}

#[test]
fn ten_bits_reach_prores_and_a_graded_gradient_does_not_band() {
    let fixture = Fixture::bare().creating(&["--size", "640x90"], &["One, 2f"]);
    let gradient = "color=s=640x90:r=24:d=0.2,format=yuv422p10le,geq=200+X/4:512:512,setparams=colorspace=bt709";
    fixture.pick_file("010", &fixture.ffmpeg(&format!("-f lavfi -i {gradient} -c:v ffv1"), "deep.mkv"));
    let row = || {
        fixture.export("film.mov", &["--preset", "prores", "--draft"]);
        let raw =
            fixture.read(&fixture.ffmpeg("-i film.mov -frames:v 1 -pix_fmt yuv422p10le -f rawvideo", "frame.raw"));
        Vec::from_iter(raw.as_chunks().0[640 * 80..][..640].iter().map(|&bytes| u16::from_le_bytes(bytes)))
    };
    assert!(row().iter().zip(0..).all(|(level, x)| level.abs_diff(200 + x / 4) <= 1));
    fixture.cut("set 010 exposure=1.5 temperature=10");
    let graded = row();
    // With 8 bits anywhere on the way, there would be 40 levels, each 6 from the next.
    assert!(
        HashSet::<_>::from_iter(&graded).len() > 140 && graded.windows(2).all(|it| it[0].abs_diff(it[1]) <= 3),
        "{graded:?}"
    );
}

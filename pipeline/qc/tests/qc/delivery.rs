//! Size, shape, rate and length, in takes and in delivered files.

use shotlock_model::{
    finding::{Code::*, Severity::*},
    media::{MediaInfo, Size},
};

use crate::fixture::*;

/// These checks read only what the probe tells.
fn probed_as(clip: &Measured, size: Size, rate: &str, seconds: f64) -> Measured {
    let info = MediaInfo { size, rate: rate.parse().expect("a rate"), seconds, ..clip.info.clone() };
    Measured { info, ..clip.clone() }
}

#[test]
fn what_export_conforms_is_a_note_on_a_take() {
    let clip = Measured::clip(24, pan);
    let larger = probed_as(&clip, Size::new(1908, 1080), "30", 1.0);
    assert_eq!(codes(&larger.as_take(shot("A valley", 1.0))), [(Size, Note), (FrameRate, Note)]);

    let found = probed_as(&clip, Size::new(720, 480), "24", 1.0).as_take(shot("A valley", 1.0));
    assert_eq!(codes(&found), [(Aspect, Warning), (Size, Note)]);
    assert_eq!(found[0].message, "Shot 010 is 3:2, where the film is 16:9, so it gets black bars at the sides.");
}

#[test]
fn a_delivered_file_is_held_to_its_platform() {
    let clip = Measured::clip(24, pan);
    let (wide, tall) = (Size::new(1920, 1080), Size::new(1080, 1920));
    let cases = [
        ("master", tall, "8", 1.0, vec![]),
        ("youtube", wide, "24", 1.0, vec![]),
        ("youtube-4k", wide, "24", 1.0, vec![Size]),
        ("square", wide, "24", 1.0, vec![Size, Aspect]),
        ("steam", wide, "29.97", 1.0, vec![]),
        ("steam", wide, "24", 1.0, vec![FrameRate]),
        ("shorts", tall, "24", 180.0, vec![]),
        ("shorts", tall, "24", 180.5, vec![Duration]),
        ("reels", tall, "16", 2.0, vec![FrameRate, Duration]),
        ("tiktok", tall, "120", 5.0, vec![FrameRate]),
    ];
    for (platform, size, rate, seconds, wanted) in cases {
        let found = probed_as(&clip, size, rate, seconds).as_file(platform).findings.remove(0);
        assert_eq!(codes(&found), wanted.into_iter().map(|code| (code, Error)).collect::<Vec<_>>(), "{platform}");
    }
}

#[test]
fn a_take_shorter_than_its_shot_is_a_warning() {
    let take = Measured::clip(121, pan);
    let found = take.as_take(shot("A valley", 5.8));
    assert_eq!(outline(&found), [(Duration, Warning, [120, 121])]);
    assert_eq!((found[0].measured, found[0].limit), (Some(5.042), Some(5.792)));
    assert_eq!(take.as_take(shot("A valley", 5.04)), []);
}

#[test]
fn a_film_past_the_cap_is_told_at_the_shot_that_crosses_it() {
    let still = Measured::still(0.0, [1.0; 3]);
    let takes = [90.0, 90.0, 4.0, 4.0].map(|seconds| (shot("A valley", seconds), &still));
    let shorts = Film { preset: "shorts", ..Film::default() };
    assert_eq!(blamed(&shorts.takes(&takes), Duration), [2]);
    assert!(blamed(&shorts.takes(&takes[..2]), Duration).is_empty());
}

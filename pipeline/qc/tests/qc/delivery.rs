//! Size, shape, rate, length and encoding, in takes and in delivered files.

use shotlock_model::{
    finding::{Code, Code::*, Severity, Severity::*},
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
    assert_eq!(codes(&found), [(Size, Note), (Aspect, Note)]);

    let found = probed_as(&clip, Size::new(720, 720), "24", 1.0).as_take(shot("A valley", 1.0));
    assert_eq!(codes(&found), [(Aspect, Warning), (Size, Note)]);
    assert_eq!(
        found[0].message,
        "Shot 010 is 1:1, where the film is 16:9, and filling the frame would lose 44% of it."
    );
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

/// Half a second of a test card, with these options for its encoder.
fn stored(options: &str, name: &str) -> Measured {
    let folder = tempfile::tempdir().expect("a folder");
    ffmpeg(folder.path(), &format!("-f lavfi -i testsrc2=s={SIZE}:r=24:d=0.5 -f lavfi -i sine=d=0.5 {options} {name}"));
    Measured::file(&folder.path().join(name))
}

fn on_youtube(code: Code, clip: &Measured) -> [Vec<Severity>; 2] {
    let take = Film { preset: "youtube", ..Film::default() }.takes(&[(shot("A valley", 0.5), clip)]);
    [clip.as_file("youtube"), take]
        .map(|found| only(code, found.findings.concat()).iter().map(|found| found.severity).collect())
}

#[test]
fn codecs_are_held_to_a_platform_alone() {
    let editing = stored("-c:v ffv1 -pix_fmt yuv444p -c:a flac", "clip.mkv");
    assert_eq!(on_youtube(Codec, &editing), [[Error], [Note]]);
    assert_eq!(
        only(Codec, editing.as_file("youtube").findings.concat())[0].message,
        "clip.mp4 has the container matroska, the codec ffv1, the pixel format yuv444p, the sound codec flac, where \
         YouTube asks for mp4, h264, yuv420p or yuvj420p, aac."
    );
    assert_eq!(editing.as_file("master").findings[0], []);

    let low = stored("-ar 32000", "clip.mp4");
    assert_eq!(on_youtube(Codec, &low), [[], []]);
    assert_eq!(codes(&only(Codec, low.as_file("steam").findings.concat())), [(Codec, Error)]);
}

#[test]
fn wrong_colour_tags_are_an_error_and_missing_ones_a_warning() {
    assert_eq!(on_youtube(Colour, &stored("-colorspace bt709", "clip.mp4")), [[], []]);
    let hdr = "-colorspace bt2020nc -color_primaries bt2020 -color_trc smpte2084";
    for (options, severity) in
        [("-an", Warning), ("-colorspace bt470bg", Error), ("-pix_fmt yuvj420p", Error), (hdr, Error)]
    {
        let clip = stored(options, "clip.mp4");
        assert_eq!(on_youtube(Colour, &clip), [[severity], [Note]], "{options}");
        assert_eq!(only(Colour, clip.as_file("master").findings.concat()), [], "{options}");
    }
}

#[test]
fn uneven_times_are_a_variable_rate_but_rounded_ones_are_not() {
    let gap = "-an -vf select='not(between(n,4,6))' -fps_mode vfr";
    let uneven = stored(gap, "clip.mp4");
    assert_eq!(on_youtube(VariableRate, &uneven), [[Error], [Note]]);
    let on_master = |clip: &Measured| codes(&only(VariableRate, clip.as_file("master").findings.concat()));
    assert_eq!(on_master(&uneven), [(VariableRate, Warning)]);
    assert_eq!(on_master(&stored(gap, "clip.gif")), [(VariableRate, Note)]);
    assert_eq!(on_master(&stored("-an -vf fps=30000/1001", "clip.mkv")), []);
}

#[test]
fn a_delivered_file_has_a_cap_on_its_size() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("clip.mp4");
    write_clip(&path, "24".parse().unwrap(), 23, 24, pan);
    assert_eq!(Measured::file(&path).as_file("paper-short").findings[0], []);

    // MP4 skips a box that is named `free`.
    let padding = [&10_000_008_u32.to_be_bytes()[..], b"free", &vec![0; 10_000_000]].concat();
    std::fs::write(&path, [std::fs::read(&path).unwrap(), padding].concat()).unwrap();
    let large = Measured::file(&path);
    assert_eq!(codes(&large.as_file("paper-short").findings[0]), [(FileSize, Error)]);
    assert_eq!(large.as_file("paper").findings[0], []);
    assert_eq!(
        Film { preset: "paper-short", ..Film::default() }.takes(&[(shot("A valley", 1.0), &large)]).findings[0],
        []
    );
}

//! A hand-over, rendered by a real editor's engine.

use std::env;

use crate::{
    film::{Film, Picture},
    fixture::{Fixture, skipped},
};

/// The mean difference of luma between two frames, below the mark of a draft.
fn difference(one: &Picture, other: &Picture) -> f64 {
    let sum: f64 = one.luma().iter().zip(other.luma()).skip(160 * 24).map(|(a, b)| f64::from(a.abs_diff(*b))).sum();
    sum / (160.0 * 66.0)
}

#[test]
fn mlt_renders_the_frames_and_the_sound_of_our_film_from_either_kind_of_media() {
    let fixture = Fixture::with_shots(&["One, 1s", "Two, 1s", "Three, 1s", "Four, 1s", "Five, 1s"]);
    let (Some(python), Ok(_)) =
        (env::var_os("SHOTLOCK_TEST_CLIENTS"), fixture.program("melt").arg("-version").output())
    else {
        return skipped("MLT's render of a hand-over", "it needs melt and SHOTLOCK_TEST_CLIENTS");
    };
    // Each frame is 3 levels lighter than the last, so that one frame's error shows. A click comes at 1 s.
    for (nth, rate) in [24, 24, 60, 24, 24].into_iter().enumerate() {
        let picture = format!("color=s=160x90:r={rate}:d=2,geq=20+mod({nth}*35+3*N\\,180)+X/8:128:128");
        let sources = format!("-f lavfi -i {picture} -f lavfi -i aevalsrc=0.5*sin(6000*t)*between(t\\,1\\,1.02):d=2");
        let flags = format!("-vf setparams=colorspace=bt709 -pix_fmt yuv420p -qp 0 -timecode 0{nth}:10:00:00");
        fixture.pick_file(
            &format!("0{}0", nth + 1),
            &fixture.ffmpeg(&format!("{sources} {flags}"), &format!("A00{nth}.mov")),
        );
    }
    for edit in [
        "set 010 in=6f",
        "set 020 in=27f length=18f sound_lead=6f transition=dissolve transition_length=8f",
        "set 030 speed=0.4 length=20f mute=yes transition=cut",
        "set 040 in=4f length=16f reverse=yes mute=yes transition=flash",
        "set 050 length=26f speed=2 hold=6f mute=yes",
        "add cover shot=010 in=30f at=4f length=6f",
        "add cover shot=040 at=46f length=5f scale=50%",
        "add title text=Hi at=90f length=10f motion=none",
    ] {
        fixture.cut(edit);
    }
    let ours = fixture.export("ours.mov", &["--preset", "prores", "--draft"]);
    let (pictures, clicks) = (ours.pictures(), ours.clicks());
    assert_eq!((pictures.len(), clicks.len()), (104, 1));

    for media in ["originals", "rendered"] {
        fixture.ok(&["export", "--preset", "otio", "--draft", "--media", media, "-o", &format!("{media}.otio")]);
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/melt.py");
        let laid_out = fixture.program(&python).args([script, &format!("{media}.otio"), "160", "90"]).output().unwrap();
        assert!(laid_out.status.success(), "{}", String::from_utf8_lossy(&laid_out.stderr));
        let mut melt = fixture.program("melt");
        melt.env("QT_QPA_PLATFORM", "offscreen").arg(fixture.write("film.mlt", laid_out.stdout));
        let rendered =
            melt.args(["-consumer", "avformat:theirs.mov", "vcodec=libx264", "qp=0", "acodec=pcm_s16le"]).output();
        assert!(rendered.unwrap().status.success());

        let theirs = Film(fixture.path("theirs.mov"));
        let differences: Vec<_> = pictures.iter().zip(theirs.pictures()).map(|(a, b)| difference(a, &b)).collect();
        // MLT starts a dissolve at none of the new picture, and we start it one step in.
        let agrees =
            |(frame, &difference): (usize, &f64)| difference < if (18..26).contains(&frame) { 7.0 } else { 1.0 };
        assert!(differences.len() == 104 && differences.iter().enumerate().all(agrees), "{media}: {differences:.1?}");
        assert!(
            matches!(theirs.clicks()[..], [click] if (click - clicks[0]).abs() < 0.005),
            "{media}: {:?}",
            theirs.clicks()
        );
    }
}

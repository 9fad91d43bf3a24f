//! Loudness, true peak, clipping, silence and length.

use std::path::Path;

use shotlock_model::finding::{Code, Finding, Severity, Severity::*};

use crate::fixture::*;

/// Three seconds of a flat picture, with the sound of a filter graph.
fn with_sound(folder: &Path, graph: &str) -> Measured {
    let picture = format!("-f lavfi -i color=gray:s={SIZE}:r=24");
    ffmpeg(folder, &format!("{picture} -f lavfi -i {graph} -t 3 -c:v ffv1 -c:a pcm_f32le clip.mov"));
    Measured::file(&folder.join("clip.mov"))
}

fn tone(folder: &Path, amplitude: &str) -> Measured {
    with_sound(folder, &format!("aevalsrc='{amplitude}*sin(2*PI*997*t)':c=stereo:s=48000"))
}

fn of_sound(findings: &[Finding]) -> Vec<(Code, Severity)> {
    codes(findings).into_iter().filter(|(code, _)| [Code::Loudness, Code::TruePeak].contains(code)).collect()
}

#[test]
fn the_meter_agrees_with_ffmpeg() {
    let folder = tempfile::tempdir().unwrap();
    let graphs = [
        "anoisesrc=c=pink:r=44100:seed=1",
        "aevalsrc='if(lt(t,1.5),0.4,0.01)*sin(2*PI*200*t)':c=stereo:s=48000",
        // Every sample misses this tone's crest by 3 dB.
        "aevalsrc='min(t,0.5)*sin(2*PI*12000*t+PI/4)':c=stereo:s=48000",
        "aevalsrc='0.1*sin(2*PI*440*t)':c=5.1:s=48000",
        "aevalsrc='0.1*sin(2*PI*440*t)':c=7.1:s=96000",
    ];
    for graph in graphs {
        let ours = with_sound(folder.path(), graph).measures.headline();
        let log = ffmpeg(folder.path(), "-i clip.mov -vn -af ebur128=peak=true -f null -");
        let summary = |label: &str| log.rsplit(label).next().unwrap().split_whitespace().next().unwrap().parse::<f64>();
        assert!((ours.lufs.unwrap() - summary(" I:").unwrap()).abs() <= 0.1, "{graph}: {ours:?}\n{log}");
        assert!((ours.true_peak_db.unwrap() - summary(" Peak:").unwrap()).abs() <= 0.3, "{graph}: {ours:?}\n{log}");
    }
}

#[test]
fn a_platform_has_a_target_and_master_only_extremes() {
    let folder = tempfile::tempdir().unwrap();
    let on = |clip: &Measured, platform| of_sound(&clip.as_file(platform).findings[0]);
    assert_eq!(on(&tone(folder.path(), "0.2"), "youtube"), []);

    let quiet = tone(folder.path(), "0.05");
    assert_eq!((on(&quiet, "youtube"), on(&quiet, "master")), (vec![(Code::Loudness, Error)], vec![]));
    let youtube = Film { preset: "youtube", ..Film::default() };
    assert_eq!(of_sound(&youtube.takes(&[(shot("A bell", 3.0), &quiet)]).findings[0]), [(Code::Loudness, Note)]);

    let loud = tone(folder.path(), "1.1");
    assert_eq!(on(&loud, "youtube"), [(Code::Loudness, Error), (Code::TruePeak, Error)]);
    assert_eq!(on(&loud, "master"), [(Code::Loudness, Warning), (Code::TruePeak, Warning)]);
}

#[test]
fn a_peak_has_its_frames_and_does_not_count_in_the_unused_tail() {
    let folder = tempfile::tempdir().unwrap();
    let take = tone(folder.path(), "if(between(t,2.52,2.53),1.2,0.1)");
    let peak = [(Code::TruePeak, Warning, [60, 63]), (Code::Clipping, Warning, [60, 61])];
    assert_eq!(outline(&take.as_take(shot("A bell", 3.0))), peak);
    assert_eq!(take.as_take(shot("A bell", 2.0)), []);
    let trimmed = Film { first_frame: 24, ..Film::default() }.takes(&[(shot("A bell", 2.0), &take)]);
    assert_eq!(outline(&trimmed.findings[0]), peak);
}

#[test]
fn silence_and_no_sound_are_skipped() {
    let folder = tempfile::tempdir().unwrap();
    let silent = tone(folder.path(), "0");
    assert_eq!((silent.measures.headline().lufs, silent.measures.headline().true_peak_db), (None, None));
    assert_eq!(skipped(&silent.as_file("youtube")), ["loudness"]);

    let mute = Measured::clip(12, pan);
    assert_eq!(skipped(&mute.as_file("youtube")), ["loudness", "true-peak"]);
    assert_eq!(mute.as_file("master").skipped, []);
}

#[test]
fn clipping_is_told_from_a_loud_sound() {
    let folder = tempfile::tempdir().unwrap();
    let driven = "aevalsrc='clip(if(between(t,1,1.49),3,0.3)*sin(2*PI*220*t),-1,1)':s=48000";
    let take = with_sound(folder.path(), driven);
    assert_eq!(
        outline(&only(Code::Clipping, take.as_take(shot("A bell", 3.0)))),
        [(Code::Clipping, Warning, [24, 36])]
    );
    assert_eq!(take.as_take(shot("A bell", 0.9)), []);
    assert_eq!(only(Code::Clipping, tone(folder.path(), "0.98").as_take(shot("A bell", 3.0))), []);
}

#[test]
fn a_gap_is_silence_but_a_pause_or_a_late_start_is_not() {
    let folder = tempfile::tempdir().unwrap();
    let gap = tone(folder.path(), "if(between(t,1.01,1.74),0,0.1)");
    assert_eq!(outline(&gap.as_file("master").findings[0]), [(Code::Silence, Warning, [24, 42])]);
    assert_eq!(gap.as_take(shot("A bell, then silence", 3.0)), []);
    let trimmed = Film { first_frame: 12, ..Film::default() }.takes(&[(shot("A bell", 2.0), &gap)]);
    assert_eq!(outline(&trimmed.findings[0]), [(Code::Silence, Warning, [24, 42])]);
    for innocent in ["if(between(t,1,2),0.001,0.1)", "if(lt(t,0.8),0,0.1)"] {
        assert_eq!(tone(folder.path(), innocent).as_file("master").findings[0], [], "{innocent}");
    }

    let silent = tone(folder.path(), "0");
    assert_eq!(outline(&silent.as_file("master").findings[0]), [(Code::Silence, Warning, [0, 72])]);
    assert_eq!(codes(&silent.as_take(shot("A bell", 3.0))), [(Code::Silence, Note)]);
}

#[test]
fn sound_and_picture_end_together() {
    let folder = tempfile::tempdir().unwrap();
    let lasting = |seconds: f64| {
        let sources = format!("-f lavfi -i color=gray:s={SIZE}:r=24:d=2 -f lavfi -i sine=d={seconds}");
        ffmpeg(folder.path(), &format!("{sources} clip.mp4"));
        Measured::file(&folder.path().join("clip.mp4"))
    };
    assert_eq!(lasting(2.0).as_file("master").findings[0], []);
    let short = lasting(1.0);
    assert_eq!(outline(&short.as_file("master").findings[0]), [(Code::SoundLength, Warning, [24, 48])]);
    assert_eq!(short.as_take(shot("A bell", 1.0)), []);
    let long = lasting(3.0);
    assert_eq!(outline(&long.as_file("master").findings[0]), [(Code::SoundLength, Warning, [47, 48])]);
    assert_eq!(codes(&long.as_take(shot("A bell", 2.0))), [(Code::SoundLength, Note)]);
}

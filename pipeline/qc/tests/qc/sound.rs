//! Loudness and true peak.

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
    assert_eq!(outline(&take.as_take(shot("A bell", 3.0))), [(Code::TruePeak, Warning, [60, 63])]);
    assert_eq!(take.as_take(shot("A bell", 2.0)), []);
    let trimmed = Film { first_frame: 24, ..Film::default() }.takes(&[(shot("A bell", 2.0), &take)]);
    assert_eq!(outline(&trimmed.findings[0]), [(Code::TruePeak, Warning, [60, 63])]);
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

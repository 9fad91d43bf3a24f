//! Speech, music and the takes' own sound.

use std::ops::Range;

use serde_json::json;

use super::spans;
use crate::{
    fixture::{Fixture, Run, items},
    models::test_models,
};

/// In dB.
pub(super) fn level(samples: &[f32], seconds: Range<f64>) -> f64 {
    let part = &samples[(seconds.start * 48_000.0) as usize..(seconds.end * 48_000.0) as usize];
    10.0 * (part.iter().map(|&sample| f64::from(sample).powi(2)).sum::<f64>() / part.len() as f64 + 1e-12).log10()
}

#[test]
fn music_has_gain_and_fades_ducks_under_speech_and_has_no_seam() {
    let fixture = Fixture::with_greys(&["One, 3s", "Two, 1s", "Three, 4s"]);
    fixture.ffmpeg("-f lavfi -i sine=200:d=9", "song.flac");
    fixture.ffmpeg("-f lavfi -i sine=5000:d=1.5", "line.wav");
    fixture.cut("add music file=song.flac gain=0 duck=12 fade_in=1s fade_out=1s");
    let cut = fixture.cut("set 020 recording=line.wav stretch=yes");
    assert_eq!([&spans(&cut, "shot")[1], &spans(&cut, "voice")[0]], ["020 72-122", "020 78-114"]);
    let music = || fixture.export("film.mp4", &[]).samples("lowpass=400,lowpass=400");
    let (full, wanted) = (music(), [(0.45..0.55, -6.0), (3.6..4.4, -12.0), (6.0..7.0, 0.0)]);
    for (seconds, db) in wanted {
        assert!((level(&full, seconds.clone()) - level(&full, 1.5..2.5) - db).abs() < 0.5, "at {seconds:?}");
    }
    assert!(level(&full, 8.95..9.0) < level(&full, 1.5..2.5) - 15.0);
    let clicks = fixture.export("film.mp4", &[]).samples("highpass=1500,highpass=1500");
    assert!(
        level(&clicks, 2.95..3.05).max(level(&clicks, 5.05..5.12)) < -75.0,
        "the cuts cannot be heard in the music"
    );
    fixture.cut("set music1 gain=-9");
    assert!((level(&music(), 1.5..2.5) - level(&full, 1.5..2.5) + 9.0).abs() < 0.2);
}

#[test]
fn each_take_has_gain_and_mute_and_all_can_be_muted() {
    let fixture = Fixture::with_shots(&["One, 1s", "Two, 1s", "Three, 1s"]);
    let clip =
        fixture.ffmpeg("-f lavfi -i testsrc2=s=160x90:r=24:d=1 -f lavfi -i sine=d=1 -pix_fmt yuv420p", "clip.mp4");
    ["010", "020", "030"].iter().for_each(|shot| drop(fixture.pick_file(shot, &clip)));
    fixture.cut("set 020 gain=-6");
    fixture.cut("set 030 mute=yes");
    let samples = fixture.export("film.mp4", &[]).samples("anull");
    let [own, quieter, muted] = [0.2, 1.2, 2.2].map(|from| level(&samples, from..from + 0.6));
    assert!((own - quieter - 6.0).abs() < 0.2 && muted < -90.0, "{own}, {quieter}, {muted}");
    fixture.cut("set mute_takes=yes");
    fixture.export("film.mp4", &[]);
    assert!(fixture.ok(&["check", "film.mp4"])["files"][0]["measures"]["lufs"].is_null());
}

#[test]
fn beats_are_found_and_cuts_snap_to_them() {
    let fixture = Fixture::with_greys(&["One, 2s", "Two, 2.2s", "Three, 3s"]);
    // 96 a minute is one every 15 frames.
    fixture.ffmpeg("-f lavfi -i aevalsrc='0.6*sin(600*t)*exp(-25*mod(t,0.625))+0.1*sin(2000*t)':d=12", "song.mp3");
    let beats = items(&fixture.cut("add music file=song.mp3")["beats"]);
    assert!(beats.len() >= 11 && beats.iter().all(|beat| beat.as_u64().unwrap().is_multiple_of(15)), "{beats:?}");
    assert_eq!(spans(&fixture.cut("snap"), "shot")[..2], ["010 0-45", "020 45-105"]);
    fixture.ffmpeg("-f lavfi -i sine=d=12", "drone.wav");
    assert_eq!(fixture.cut("set music1 file=drone.wav")["beats"], json!([]));
}

/// The usual lag at which a voiced stretch repeats, as hertz.
fn pitch(samples: &[f32]) -> usize {
    let alike = |part: &[f32], lag: usize| part.iter().zip(&part[lag..]).map(|(a, b)| a * b).sum::<f32>();
    let best = |part: &[f32]| {
        (130..700)
            .step_by(2)
            .max_by(|&a, &b| alike(part, a).total_cmp(&alike(part, b)))
            .filter(|&lag| alike(part, lag) > 0.5 * alike(part, 0) + 0.5)
    };
    let mut lags: Vec<_> = samples.chunks_exact(2400).filter_map(best).collect();
    lags.sort_unstable();
    48_000 / lags[lags.len() / 2]
}

#[test]
fn the_narrator_and_the_cast_speak_in_their_own_voices() {
    let fixture = Fixture::with_greys(&["One, 0.5s", "Two, 0.5s"]);
    fixture.ok(&["cast", "add", "Keeper", "--voice", "john"]);
    fixture.ok(&["shots", "set", "010", "line=The lamp had gone out long ago."]);
    fixture.ok(&["shots", "set", "020", "line=Keeper: Who is there, at this hour?"]);
    assert!(fixture.cut("set voice=ljspeech")["warnings"][0].to_string().contains("models pull voice-ljspeech"));
    let Some(models) = test_models("the voices") else { return };
    let run = |words: &str| {
        let mut command = fixture.command(&words.split(' ').collect::<Vec<_>>());
        Run::of(&command.env("SHOTLOCK_MODELS_DIR", &models).output().unwrap()).succeeded()
    };
    run("cut set 010 stretch=yes");
    let parts = items(&run("cut set 020 stretch=yes")["parts"]);
    run("export -o film.mp4");
    let samples = crate::film::Film(fixture.path("film.mp4")).samples("lowpass=500");
    let heard = parts.iter().filter(|part| part["kind"] == "voice").map(|part| {
        let [start, end] = [0, 1].map(|side| part["frames"][side].as_u64().unwrap() as usize * 2000);
        assert!((48_000..4 * 48_000).contains(&(end - start)), "{part}");
        pitch(&samples[start..end])
    });
    assert!(matches!(heard.collect::<Vec<_>>()[..], [170..=280, 70..=150]));
    assert!(String::from_utf8(fixture.read("film.captions.srt")).unwrap().contains("\nWho is there, at this hour?\n"));
    assert!(
        String::from_utf8(fixture.read("film.manifest.json"))
            .unwrap()
            .contains("Synthetic speech: Piper, as john, ljspeech.")
    );
}

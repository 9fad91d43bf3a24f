//! One recording for the whole film.

use crate::{
    fixture::{Fixture, items, text},
    opinions::with_models,
};

const LINES: [&str; 3] = [
    "Our robot learns to balance a ball.",
    "We vary the delay of its motors.",
    "It still fails when the ball is fast.",
];
const STARTS: [f64; 3] = [1.0, 6.5, 11.25];

#[test]
fn a_recording_is_aligned_to_the_lines_and_the_shots_take_its_timing() {
    let Some(fixture) = with_models(Fixture::bare(), "narration") else { return };
    fixture.ok(&["new", "project", "--size", "320x180", "--fps", "12"]);
    let (mut inputs, mut graph) = (String::new(), String::new());
    for (nth, (line, start)) in LINES.iter().zip(STARTS).enumerate() {
        fixture.ok(&["slides", "add", "points", "points=One", &format!("line={line}"), "length=2s"]);
        fixture.ok(&["say", line, "--voice", "john", "-o", &format!("{nth}.wav")]);
        inputs += &format!("-i {nth}.wav ");
        graph += &format!("[{nth}]silenceremove=1:0:-45dB,adelay={}[l{nth}];", start * 1000.0);
    }
    let whole = fixture
        .ffmpeg(&format!("{inputs}-filter_complex {graph}[l0][l1][l2]amix=3:normalize=0,apad -t 15"), "whole.mp3");
    fixture.ok(&["slides", "add", "points", "points=Two", "line=Thank you for watching this video.", "length=2s"]);

    let narrated = fixture.ok(&["narrate", &whole]);
    let lines = items(&narrated["lines"]);
    assert!(lines.len() == 3 && text(&narrated["warnings"][0]).contains("040 is not in the recording"), "{narrated}");
    for (line, start) in lines.iter().zip(STARTS) {
        assert!((line["seconds"][0].as_f64().unwrap() - start).abs() < 0.2, "{line}");
    }
    let cut = fixture.ok(&["cut", "show"]);
    let starts: Vec<_> = items(&cut["parts"])
        .iter()
        .filter(|part| part["kind"] == "shot")
        .map(|shot| shot["frames"][0].as_f64().unwrap() / 12.0)
        .collect();
    assert!((1..3).all(|nth| (starts[nth] - (STARTS[nth] - STARTS[0])).abs() < 0.2), "{starts:?}");

    let found = fixture.run(&["qc", "--pass", "technical"]).json["findings"].clone();
    assert!(items(&found).iter().all(|it| it["code"] != "duration"), "a slide may be held: {found}");

    let shortened = fixture.ok(&["cut", "set", "020", "length=1s", "stretch=no"])["warnings"].to_string();
    assert!(shortened.contains("The recording of 020 runs"), "{shortened}");
    let silence = fixture.ffmpeg("-f lavfi -i anullsrc -t 2", "silence.wav");
    fixture.run(&["narrate", &silence]).refused(2, "bad-media", "nobody is heard");
}

//! `speech`, `transcribe` and captions from a cut, with one real model speaking and another listening.

use serde_json::{Value, json};

use crate::{
    fixture::{Fixture, column, items, text},
    opinions::{found, with_models},
};

const LINE: &str = "We must turn left at the old bridge.";

/// Five seconds, in which the words start after one. The voice draws fresh noise each time and now and then slurs a word,
/// so it is asked again until it has spoken clearly.
fn speaking(fixture: &Fixture, words: &str, name: &str) -> String {
    let clear_take = |nth: u32| {
        fixture.ok(&["say", words, "--voice", "john", "-o", "words.wav", "--force"]);
        let inputs = "-f lavfi -i testsrc2=s=160x90:r=24 -i words.wav -af adelay=1000,apad -t 5 -pix_fmt yuv420p";
        let take = fixture.ffmpeg(inputs, &format!("{nth}-{name}"));
        let heard = fixture.ok(&["transcribe", &take, "-o", &format!("{nth}-{name}.vtt")]);
        text(&heard["captions"][0]["text"]).eq_ignore_ascii_case(words).then_some(take)
    };
    (0..6).find_map(clear_take).expect("a clear reading")
}

fn seconds(cue: &Value) -> [f64; 2] {
    [0, 1].map(|end| cue["seconds"][end].as_f64().unwrap())
}

/// The cold viewer is slow and has nothing to do with these, so it is pointed at nothing.
fn listening(sentences: &[&str], test: &str) -> Option<Fixture> {
    let fixture = with_models(Fixture::with_shots(sentences), test)?;
    let server = crate::server::Server::start(|_| (400, Vec::new()));
    fixture.ok(&["settings", "set", &format!("viewer_url={}", server.url), "viewer_model=none"]);
    Some(fixture)
}

#[test]
fn a_take_is_held_to_its_line() {
    let sentences = [5, 5, 5, 2].map(|seconds| format!("A guide says \"{LINE}\", {seconds}s"));
    let narrated = "A bridge at dawn, 5s";
    let Some(fixture) = listening(&[&sentences.each_ref().map(String::as_str)[..], &[narrated]].concat(), "speech")
    else {
        return;
    };
    fixture.ok(&["shots", "set", "050", "line=Nobody crosses twice."]);
    let (right, wrong) =
        (speaking(&fixture, LINE, "right.mp4"), speaking(&fixture, &LINE.replace("left", "right"), "wrong.mp4"));
    let wind = fixture
        .ffmpeg("-f lavfi -i testsrc2=s=160x90:r=24 -f lavfi -i anoisesrc=c=brown:a=0.2:seed=1 -t 5", "wind.mp4");
    for (shot, file) in [("010", &right), ("020", &wrong), ("030", &wind), ("040", &right), ("050", &wind)] {
        fixture.pick_file(shot, file);
    }
    let report = fixture.ok(&["qc", "--pass", "clarity"]);
    let findings = found(&report["findings"], "speech");
    assert_eq!(column(&findings, "shot"), json!(["020", "030", "040"]), "{report}");
    for (finding, words) in
        findings.iter().zip(["says “right” for “left”", "no speech is heard", "before its line does"])
    {
        assert!(text(&finding["message"]).contains(words), "{finding}");
    }
    assert_eq!(text(&report["summaries"][0]["heard"]).to_lowercase(), LINE.to_lowercase());

    // Once the cut speaks the lines, a take need not, whether it is picked or only ranked.
    let is_silent = |report: Value| report.to_string().contains("no speech is heard");
    assert!(is_silent(fixture.ok(&["rank", "030"])));
    fixture.ok(&["cut", "set", "voice=john"]);
    assert!(!is_silent(fixture.ok(&["rank", "030"])));
}

#[test]
fn a_recording_of_any_length_gives_timed_captions() {
    let Some(fixture) = with_models(Fixture::bare(), "transcribe") else { return };
    fixture.ok(&["say", LINE, "--voice", "john", "-o", "first.wav"]);
    fixture.ok(&["say", "The storm will be here before midnight.", "-o", "second.wav"]);
    let graph = "[0]adelay=2000[a];[1]adelay=40000[b];[a][b]amix=normalize=0,apad";
    let long = fixture.ffmpeg(&format!("-i first.wav -i second.wav -filter_complex {graph} -t 45"), "long.mp3");
    let cues = items(&fixture.ok(&["transcribe", &long, "-o", "long.vtt"])["captions"]);
    let [first, second] = &cues[..] else { panic!("{cues:?}") };
    assert!(text(&first["text"]).contains("bridge") && text(&second["text"]).contains("midnight"), "{cues:?}");
    for (cue, start) in [(first, 2.0), (second, 40.0)] {
        let [from, to] = seconds(cue);
        assert!((from - start).abs() < 0.4 && (1.0..4.0).contains(&(to - from)), "{cue}");
    }
    // FFmpeg's own reader takes the file.
    let read_back = String::from_utf8(fixture.read(&fixture.ffmpeg("-i long.vtt", "long.srt"))).unwrap();
    assert!(read_back.contains("00:00:4") && read_back.contains("midnight"), "{read_back}");

    let covered = fixture.ffmpeg("-i 020.jpg -i first.wav -vf scale=160:90 -pix_fmt yuv420p", "covered.mp4");
    assert!(text(&fixture.ok(&["transcribe", &covered])["captions"][0]["text"]).contains("bridge"));

    fixture.run(&["transcribe", &long, "-o", "long.txt"]).refused(2, "bad-input", ".srt or .vtt");
    fixture.run(&["transcribe", &long, "-o", "long.srt"]).refused(2, "would-overwrite", "long.srt");
    fixture.run(&["transcribe", "020.jpg"]).refused(2, "bad-media", "no sound");
}

#[test]
fn a_cut_gets_captions_at_the_times_at_which_it_plays_the_words() {
    let Some(fixture) = with_models(Fixture::with_shots(&["A bridge, 3s", "A guide points, 5s"]), "captions") else {
        return;
    };
    fixture.pick_file("010", "020.jpg");
    fixture.pick_file("020", "080.jpg");
    fixture.run(&["cut", "captions", "--from-speech"]).refused(2, "not-found", "No speech");
    fixture.pick_file("020", &speaking(&fixture, LINE, "guide.mp4"));
    assert_eq!(items(&fixture.ok(&["transcribe", "t3"])["captions"]).len(), 1);
    fixture.ok(&["cut", "captions", "--from-speech"]);
    fixture.ok(&["export", "--preset", "srt", "-o", "film.srt"]);
    let written = String::from_utf8(fixture.read("film.srt")).unwrap();
    assert!(
        (written.starts_with("1\n00:00:04,") || written.starts_with("1\n00:00:03,9")) && written.contains("bridge"),
        "{written}"
    );
}

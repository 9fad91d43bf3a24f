//! Closing the loop: remedies, ranks, suggested picks, re-runs until they pass, and the report.

use std::fs;

use serde_json::{Value, json};

use crate::fixture::{Fixture, column, items, text};

/// A pan over a still of the fixture's, through `filter`.
fn pan(fixture: &Fixture, name: &str, seconds: u32, filter: &str) -> String {
    let still = fixture.still("ground.png", 7);
    let moving = format!("scale=480:180,crop=160:90:2*n:40,{filter}");
    fixture.ffmpeg(
        &format!("-loop 1 -r 24 -i {still} -f lavfi -i sine=440 -vf {moving} -t {seconds} -pix_fmt yuv420p"),
        name,
    )
}

fn open(fixture: &Fixture, code: &str) -> Vec<Value> {
    items(&fixture.run(&["qc"]).json["findings"]).into_iter().filter(|finding| finding["code"] == code).collect()
}

#[test]
fn a_trim_keeps_the_longer_side_and_the_length_where_there_are_spare_frames() {
    let fixture = Fixture::with_shots(&["One, 2s", "Two, 2s"]);
    fixture.pick_file("010", &pan(&fixture, "early.mp4", 3, "drawbox=c=black:t=fill:enable='between(n,4,9)'"));
    fixture.pick_file("020", &pan(&fixture, "late.mp4", 4, "drawbox=c=black:t=fill:enable='between(n,36,60)'"));
    let found = open(&fixture, "black");
    fixture.run(&["remedy", text(&found[0]["id"]), "match-colour"]).refused(2, "bad-input", "trim, rerun");
    for finding in &found {
        assert_eq!(fixture.ok(&["remedy", text(&finding["id"])])["remedy"], "trim");
    }
    assert_eq!(column(&fixture.takes(), "first_frame"), json!([10, 0]));
    assert_eq!(fixture.ok(&["export", "-o", "film.mp4"])["frames"], 48 + 36);
    fixture.run(&["remedy", text(&found[0]["id"])]).refused(2, "not-found", "Run QC");
}

#[test]
fn matching_the_colour_gives_a_grade_that_qc_judges_and_makes_no_take() {
    let fixture = Fixture::with_shots(&["One, 1s", "Two, 1s", "Three, 1s"]);
    for (shot, filter) in [("010", "null"), ("020", "colorchannelmixer=rr=0.45:gg=0.6:bb=0.85"), ("030", "null")] {
        fixture.pick_file(shot, &pan(&fixture, &format!("{shot}.mp4"), 1, filter));
    }
    let [finding] = &open(&fixture, "lighting")[..] else { panic!("one shot is lit differently") };
    fixture.ok(&["remedy", text(&finding["id"]), "match-colour"]);
    assert_eq!(column(&fixture.takes(), "verdict"), json!(["picked", "picked", "picked"]));
    assert_ne!(fixture.ok(&["cut", "show", "020"])["fields"]["temperature"], "0");
    assert_eq!([open(&fixture, "lighting"), open(&fixture, "look")].concat(), Vec::<Value>::new());
    fixture.ok(&["undo"]);
    assert_eq!(column(&open(&fixture, "lighting"), "shot"), json!(["020"]));
}

#[test]
fn a_re_run_asks_for_the_fault_to_be_put_right_and_goes_on_until_a_take_passes() {
    let fixture = Fixture::locked(&["A hill, push in, 1s"]);
    fixture.pick_file("010", &pan(&fixture, "black.mp4", 1, "drawbox=c=black:t=fill:enable='between(n,8,13)'"));
    fixture.run(&["qc", "--flag"]);
    let mended = fixture.ok(&["rerun", "--flagged", "--until-pass", "--takes", "1"]);
    assert_eq!(
        json!([mended["rounds"], mended["shots"][0]["take"], mended["shots"][0]["passes"]]),
        json!([1, "t2", true]),
        "{mended}"
    );
    let takes = fixture.takes();
    assert_eq!(column(&takes, "verdict"), json!(["picked", null]), "a person picks");
    assert!(
        text(&takes[1]["recipe"]["prompt"]).contains("stays visible") && takes[1]["stale"] == false,
        "{}",
        takes[1]
    );
}

#[test]
fn re_runs_that_cannot_pass_stop_at_the_cap_and_leave_the_shot_flagged() {
    let fixture = Fixture::locked(&["A hill, push in, 1s"]);
    let red =
        fixture.ffmpeg(&format!("-i {} -vf colorchannelmixer=gg=0.1:bb=0.1", fixture.still("plate.png", 3)), "red.png");
    fixture.ok(&["shots", "set", "010", &format!("plate={red}")]);
    fixture.ok(&["lock"]);
    fixture.ok(&["flag", "010", "--note", "Too red"]);
    let run = fixture.run(&["rerun", "--flagged", "--until-pass", "--takes", "1", "--max-rounds", "2"]);
    assert_eq!((run.status, &run.json["rounds"], &run.json["shots"][0]["passes"]), (Some(1), &json!(2), &json!(false)));
    assert_eq!(column(&fixture.takes(), "parent"), json!([null, "t1"]));
    assert_eq!(fixture.takes()[1]["recipe"]["corrections"], json!(["lighting"]));
    assert_eq!(fixture.ok(&["status"])["shots"][0]["flagged"], true);
}

#[test]
fn suggestions_fit_together_and_never_favour_a_frozen_take() {
    let fixture = Fixture::with_shots(&["One, static, 1s", "Two, 1s", "Three, 1s"]);
    let [plain, cool] = [("plain.mp4", "null"), ("cool.mp4", "colorchannelmixer=rr=0.6")]
        .map(|(name, filter)| pan(&fixture, name, 1, filter));
    let frozen = pan(&fixture, "frozen.mp4", 1, "colorchannelmixer=rr=0.6,loop=24:1:0");
    for (shot, files) in [("010", vec![&frozen, &plain, &cool]), ("020", vec![&cool]), ("030", vec![&plain, &cool])] {
        files.into_iter().for_each(|file| drop(fixture.ok(&["takes", "add", shot, file])));
    }
    let ranked = items(&fixture.ok(&["rank", "010"])["takes"]);
    assert!(
        ranked[2]["take"] == "t1" && ranked[2]["reasons"].to_string().contains("Nothing in it moves"),
        "{ranked:?}"
    );
    assert_eq!(column(&items(&fixture.ok(&["rank", "030"])["takes"]), "take"), json!(["t5", "t6"]));

    assert_eq!(column(&items(&fixture.ok(&["suggest"])["picks"]), "take"), json!(["t3", "t4", "t6"]));
    assert!(fixture.takes().iter().all(|take| take["verdict"].is_null()));
    fixture.ok(&["suggest", "--accept"]);
    assert_eq!(column(&fixture.takes(), "verdict"), json!([null, null, "picked", "picked", null, "picked"]));
    fixture.ok(&["undo"]);
    assert!(fixture.takes().iter().all(|take| take["verdict"].is_null()));
}

#[test]
fn a_waived_fault_does_not_count_against_its_take() {
    let fixture = Fixture::with_shots(&["One, 1s"]);
    fixture.pick_file("010", &pan(&fixture, "black.mp4", 1, "drawbox=c=black:t=fill:enable='between(n,8,13)'"));
    fixture.ok(&["takes", "add", "010", &pan(&fixture, "plain.mp4", 1, "null")]);
    assert_eq!(fixture.ok(&["suggest"])["picks"][0]["take"], "t2");
    fixture.ok(&["waive", text(&open(&fixture, "black")[0]["id"]), "--reason", "Meant"]);
    assert_eq!(fixture.ok(&["suggest"])["picks"][0]["take"], "t1", "{}", fixture.ok(&["rank", "010"]));
}

#[test]
fn a_subject_that_crosses_back_at_a_cut_is_found_unless_the_words_turn_it() {
    let fixture = Fixture::with_shots(&[
        "A fox runs to the right, 2s",
        "The fox leaps to the right, 2s",
        "The fox turns back, 2s",
    ]);
    let inputs = format!("-loop 1 -r 24 -i {} -i {}", fixture.still("ground.png", 7), fixture.still("fox.png", 8));
    let graph = "[0]scale=320:180[a];[1]scale=320:180,crop=80:80[b];[a][b]overlay=40+2*n:50";
    let right = fixture.ffmpeg(&format!("{inputs} -filter_complex {graph} -t 2 -pix_fmt yuv420p"), "right.mp4");
    let left = fixture.ffmpeg("-i right.mp4 -vf hflip", "left.mp4");
    for (shot, file) in [("010", &right), ("020", &left), ("030", &right)] {
        fixture.pick_file(shot, file);
    }
    let [finding] = &open(&fixture, "direction")[..] else { panic!("one cut flips") };
    assert!(text(&finding["message"]).starts_with("Shot 020 moves to the left"), "{finding}");
}

#[test]
fn the_report_stands_alone_and_keeps_markup_as_text() {
    let fixture = Fixture::with_shots(&["A <script>alert(1)</script> fox, 1s", "No pick, 1s"]);
    fixture.pick_file("010", &pan(&fixture, "black.mp4", 1, "drawbox=c=black:t=fill:enable='between(n,8,13)'"));
    assert_eq!(fixture.run(&["qc", "--report", "qc.html"]).status, Some(1));
    let page = fs::read_to_string(fixture.path("qc.html")).unwrap();
    for wanted in
        ["&lt;script&gt;", "from frame 8", "data:image/jpeg;base64,/9j/", "Loudness", "Not checked", "Skipped"]
    {
        assert!(page.contains(wanted), "{wanted}");
    }
    assert!(!page.contains("<script") && !page.contains("://"));
}

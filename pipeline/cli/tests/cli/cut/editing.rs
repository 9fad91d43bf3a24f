//! A cut follows the list and the picks, keeps its edits, and can be undone and dumped.

use std::fs;

use serde_json::json;

use super::spans;
use crate::fixture::{Fixture, column, items, names_in};

#[test]
fn edits_outlast_new_picks_and_shots_and_are_undone_one_by_one() {
    let fixture = Fixture::with_greys(&["One, 1s", "Two, 2s", "Three, 1s"]);
    fixture.cut("set 020 in=6f length=1s");
    fixture.cut("add lower-third text=Two at=30f length=12f");
    fixture.pick_file("020", &fixture.clip("other.mp4", 2.0));
    fixture.ok(&["shots", "add", "Four, 0.5s"]);
    fixture.ok(&["shots", "move", "020", "--first"]);
    let cut = fixture.cut("show");
    assert_eq!(spans(&cut, "shot"), ["020 0-24", "010 24-48", "030 48-72", "040 72-84"]);
    assert_eq!((spans(&cut, "lower-third"), &cut["parts"][0]["what"]), (vec!["title1 6-18".into()], &json!("t4")));
    assert_eq!(fixture.cut("show 20")["fields"]["in"], "0.25s");

    fixture.cut("move 040 --first");
    fixture.cut("remove 020");
    let last = fixture.cut("add end-card text=End length=1s");
    assert_eq!(
        [spans(&last, "shot"), spans(&last, "card")].concat(),
        ["040 0-12", "010 12-36", "030 36-60", "card1 60-84"]
    );
    assert_eq!(spans(&last, "lower-third"), [""; 0]);
    (0..3).for_each(|_| drop(fixture.ok(&["undo"])));
    assert_eq!(fixture.cut("show"), cut);
}

#[test]
fn a_second_cut_has_its_own_shots_and_shape_and_needs_only_their_picks() {
    let fixture = Fixture::with_greys(&["One, 1s", "Two, 1s"]);
    fixture.ok(&["shots", "add", "Three, 1s"]);
    fixture.cut("new clip --shots 020,010 aspect=9:16");
    fixture.cut("--cut clip set 020 length=0.5s");
    fixture.ok(&["shots", "add", "Four, 1s"]);
    let cuts = items(&fixture.cut("list")["cuts"]);
    assert_eq!([column(&cuts, "size"), column(&cuts, "frames")], [json!(["160x90", "90x160"]), json!([96, 36])]);
    fixture.run(&["export", "-o", "main.mp4"]).refused(1, "no-pick", "030");
    let film = fixture.export("clip.mp4", &["--cut", "clip"]);
    assert_eq!((film.frames(), &film.video()["width"]), (36, &json!(90)));
    fixture.run(&["cut", "new", "Clip"]).refused(2, "bad-input", "already");
    fixture.cut("delete clip");
    fixture.run(&["export", "--cut", "clip", "-o", "clip.mp4"]).refused(2, "not-found", "main");
}

#[test]
fn bad_values_and_files_are_named_and_change_nothing() {
    let fixture = Fixture::with_greys(&["One, 1s"]);
    let before = fixture.fingerprint();
    for name in ["song.mp3", "font.ttf", "look.cube", "logo.png"] {
        fixture.write(name, "not what its name says");
    }
    fixture.write("broken.srt", "1\n00:00:01,000 --> 00:00:02,000\nFine\n\n2\n00:00:0x,000 --> 00:00:04,000\nBroken\n");
    let refusals = [
        ("set 010 speed=0", "0.1 to 16"),
        ("set 010 length=0", "at least one frame"),
        ("set 010 lenght=1s", "length"),
        ("set 099 hold=1s", "099"),
        ("set aspect=wide", "9:16"),
        ("set voice=nobody", "ljspeech"),
        ("set font=NoSuchFace", "NoSuchFace"),
        ("set font=font.ttf", "font.ttf"),
        ("set lut=look.cube", "look.cube"),
        ("add title", "needs a text"),
        ("add logo image=logo.png", "logo.png"),
        ("add music file=song.mp3", "song.mp3"),
        ("add music file=grey.png", "no sound"),
        ("captions broken.srt", "broken.srt: line 6"),
        ("snap", "no music"),
        ("new ../up", "name"),
    ];
    for (words, mentioning) in refusals {
        let run = fixture.run(&["cut"].into_iter().chain(words.split(' ')).collect::<Vec<_>>());
        assert!(run.status == Some(2) && run.stderr.contains(mentioning), "{words}: {}", run.stderr);
    }
    assert_eq!(fixture.fingerprint(), before);
}

#[test]
fn a_dump_carries_the_cuts_and_a_lost_file_is_told_on_its_part() {
    let fixture = Fixture::with_greys(&["One, 1s"]);
    fixture.ffmpeg("-f lavfi -i sine=d=1", "song.wav");
    fixture.cut("add music file=song.wav gain=-3");
    fixture.cut("add card text=Hello colour=#ffcc88 position=0.3,0.4");
    let cut = fixture.cut("show");
    fixture.ok(&["dump", "dump"]);
    assert_eq!(fixture.ok(&["apply", "dump"])["changes"], 0);
    fixture.cut("delete main");
    fixture.ok(&["apply", "dump", "--force"]);
    assert_eq!(fixture.cut("show"), cut);

    fs::remove_file(fixture.project.join("media").join(&names_in(&fixture.path("dump/files"))[0])).unwrap();
    fixture.run(&["export", "-o", "film.mp4"]).refused(2, "bad-input", "music1: song.wav is missing");
    assert!(fixture.run(&["verify"]).json.to_string().contains("song.wav in the cut main"));
}

#[test]
fn edits_from_several_programs_at_once_are_all_kept() {
    let fixture = Fixture::with_greys(&["One, 4s"]);
    let adding: Vec<_> =
        (0..6).map(|nth| fixture.start(&["cut", "add", "caption", "text=Hi", &format!("at={}f", nth * 12)])).collect();
    adding.into_iter().for_each(|running| drop(running.finish().succeeded()));
    assert_eq!(spans(&fixture.cut("show"), "caption").len(), 6);
}

#[test]
fn the_sample_has_titles_narration_and_a_score_at_any_rate() {
    let fixture = Fixture::bare().creating(&["--sample", "trailer", "--size", "320x180", "--fps", "30"], &[]);
    let cut = fixture.cut("show");
    assert_eq!(
        ["cover", "card", "music"].map(|kind| spans(&cut, kind)).concat(),
        ["cover1 405-450", "card1 750-900", "music1 0-900"]
    );
    assert_eq!((spans(&cut, "voice").len(), &cut["warnings"]), (6, &json!([])));
    assert_eq!(column(&items(&fixture.cut("list")["cuts"]), "seconds"), json!([30.0, 15.0]));
}

#[test]
fn what_is_pinned_stays_on_its_frame_through_a_trim_and_a_split() {
    let fixture = Fixture::with_shots(&["One, 2s"]);
    fixture.pick_file("010", &fixture.counting("count.mp4", "24", 30));
    fixture.cut("add caption text=Now at=30f length=6f");
    fixture.cut("add end-card text=End length=1s");
    let trimmed = fixture.cut("set 010 out=44f in=12f");
    assert_eq!([spans(&trimmed, "shot"), spans(&trimmed, "caption")].concat(), ["010 0-32", "caption1 18-24"]);
    let whole = fixture.export("whole.mp4", &[]).pictures_at(&[9, 10, 31]);
    assert_eq!(spans(&fixture.cut("split 10f"), "caption"), ["caption1 18-24"]);
    let split = fixture.export("split.mp4", &[]).pictures_at(&[9, 10, 31]);
    assert!(whole.iter().zip(split).all(|(a, b)| (a.mean_luma() - b.mean_luma()).abs() < 0.6));
    assert_eq!(spans(&fixture.cut("add shot shot=010"), "card"), ["card1 80-104"]);
}

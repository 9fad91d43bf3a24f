//! Trims in the cut and in Review, and what is pinned to the frames that they take away.

use serde_json::json;

use super::spans;
use crate::desk::{Desk, column};

impl Desk {
    /// Two shots of 3 s. The first has two takes of that length, of which t1 is picked.
    fn with_two_takes() -> Self {
        let desk = Self::with_shots(&["One, 3s", "Two, 3s"]);
        desk.pick_file("010", &desk.counting("first.mp4", "24", 30));
        desk.ok(&["takes", "add", "010", &desk.counting("second.mp4", "24", 120)]);
        desk
    }

    /// Runs `shotlock takes trim` with words that hold no space.
    #[track_caller]
    fn trim(&self, words: &str) {
        self.ok(&["takes", "trim"].into_iter().chain(words.split(' ')).collect::<Vec<_>>());
    }

    fn captions_and_effects(&self) -> Vec<String> {
        let cut = self.cut("show");
        [spans(&cut, "caption"), spans(&cut, "effects")].concat()
    }
}

#[test]
fn captions_and_sounds_keep_their_frame_through_trims_in_either_room() {
    let desk = Desk::with_two_takes();
    desk.ffmpeg("-f lavfi -i sine=d=0.25", "knock.wav");
    desk.cut("add caption text=First at=0f length=6f");
    desk.cut("add caption text=Last at=48f length=18f");
    desk.cut("add effect file=knock.wav at=12f");
    let whole = ["caption1 0-6", "caption2 48-66", "effect1 12-18"];
    let trims: [(&str, &str, &[&str]); 4] = [
        ("in=12f", "--in 12", &["caption2 36-54", "effect1 0-6"]),
        ("in=13f", "--in 13", &["caption2 35-53"]),
        ("out=54f", "--out 54", &["caption1 0-6", "caption2 48-54", "effect1 12-18"]),
        ("out=12f", "--out 12", &["caption1 0-6"]),
    ];
    for (in_the_cut, in_review, wanted) in trims {
        desk.cut(&format!("set 010 {in_the_cut}"));
        assert_eq!(desk.captions_and_effects(), wanted, "{in_the_cut}");
        desk.cut("set 010 in=0 length=");
        desk.trim(&format!("t1 {in_review}"));
        assert_eq!(desk.captions_and_effects(), wanted, "{in_review}");
        desk.trim(if in_review.starts_with("--in") { "t1 --in 0" } else { "t1 --clear" });
        assert_eq!(desk.captions_and_effects(), whole, "after {in_review}");
    }
    let hidden = desk.cut("set 010 in=7f speed=3 length=6f hold=3s");
    assert_eq!(hidden["warnings"], json!(["Hidden while its frame is trimmed away: caption1, caption2."]));
    desk.cut("set 010 in=0 speed= length= hold=0");
    assert_eq!(desk.captions_and_effects(), whole);
}

#[test]
fn a_trim_in_review_moves_the_frames_of_a_split_shot_as_one() {
    let desk = Desk::with_two_takes();
    desk.cut("add caption text=Now at=30f length=6f");
    desk.cut("split 24f");
    desk.trim("t1 --in 12");
    let cut = desk.cut("show");
    assert_eq!(spans(&cut, "shot"), ["010 0-24", "010+1 24-60", "020 60-132"]);
    assert_eq!(spans(&cut, "caption"), ["caption1 18-24"]);
    desk.trim("t1 --out 33");
    let cut = desk.cut("show");
    assert_eq!([spans(&cut, "shot"), spans(&cut, "caption")].concat(), ["010 0-21", "020 21-93", "caption1 18-21"]);
    desk.trim("t1 --clear");
    assert_eq!(spans(&desk.cut("show"), "shot"), ["010 0-24", "010+1 24-72", "020 72-144"]);
}

#[test]
fn trimming_a_take_changes_that_take_alone() {
    let desk = Desk::with_two_takes();
    desk.cut("add caption text=Now at=12f length=6f");
    let before = (desk.shots(), desk.cut("show"));
    desk.trim("t2 --out 40");
    desk.trim("t2 --in 10");
    assert_eq!((desk.shots(), desk.cut("show")), before);
    assert_eq!(column(&desk.takes(), "end_frame"), json!([null, 40]));

    desk.ok(&["pick", "t2"]);
    let shot = &desk.shots()[0];
    assert_eq!(json!([shot["seconds"], shot["frames"]]), json!([3.0, 30]));
    assert_eq!(desk.captions_and_effects(), ["caption1 12-18"]);
    desk.trim("t2 --in 14");
    assert_eq!(desk.captions_and_effects(), ["caption1 8-14"]);
    desk.ok(&["pick", "t1"]);
    assert_eq!(desk.cut("show"), before.1);

    desk.ok(&["dump", "dump"]);
    let dumped = String::from_utf8(desk.read("dump/review.toml")).unwrap();
    desk.write("dump/review.toml", dumped.replace("end_frame = 40", "end_frame = 73"));
    desk.run(&["apply", "dump"]).refused(2, "bad-input", "t2 cannot run from frame 14 to 73");
    desk.write("dump/review.toml", dumped.replace("end_frame = 40", "end_frame = 20"));
    assert_eq!(desk.ok(&["apply", "dump"])["changes"], 1);
    assert_eq!(column(&desk.takes(), "end_frame"), json!([null, 20]));
}

#[test]
fn a_sound_that_runs_on_past_a_removed_shot_is_still_heard_in_step() {
    let desk = Desk::with_greys(&["One, 1s", "Two, 1s", "Three, 1s"]);
    desk.ffmpeg("-f lavfi -i aevalsrc='0.8*between(t,1,1.01)':d=1.25", "late.wav");
    desk.cut("add effect file=late.wav at=36f");
    desk.cut("add effect file=late.wav at=26f length=6f");
    desk.cut("add caption text=Gone at=36f length=1s");
    let before = desk.captions_and_effects();
    for removal in [["cut", "remove", "020"], ["shots", "remove", "020"]] {
        desk.ok(&removal);
        assert_eq!(desk.captions_and_effects(), ["effect1 24-42"], "{removal:?}");
        let clicks = desk.export(&format!("{}.mp4", removal[0]), &["--draft"]).clicks();
        assert!(matches!(clicks[..], [click] if (click - 1.5).abs() < 0.01), "{removal:?}: {clicks:?}");
        desk.ok(&["undo"]);
        assert_eq!(desk.captions_and_effects(), before);
    }
    assert_eq!(spans(&desk.cut("new short --from main --shots 030"), "effects"), ["effect1 0-18"]);
    desk.ok(&["shots", "move", "020", "--first"]);
    desk.ok(&["shots", "remove", "020"]);
    assert_eq!(desk.captions_and_effects(), ["effect1 0-18"]);

    desk.typed("shots set 010 'choices=On -> 030'");
    let clicks = desk.export("path.mp4", &["--draft", "--path", "On"]).clicks();
    assert!(matches!(clicks[..], [click] if (click - 0.5).abs() < 0.01), "{clicks:?}");
}

#[test]
fn a_freeze_and_what_lies_on_it_keep_their_frame_through_trims_in_either_room() {
    let desk = Desk::with_two_takes();
    desk.cut("set 010 hold=6f hold_at=20f");
    desk.cut("add caption text=Look at=22f length=4f");
    let standing = || [spans(&desk.cut("show"), "shot")[..1].to_vec(), desk.captions_and_effects()].concat();
    let whole = standing();
    for (start, wanted) in [(10, &["010 0-68", "caption1 12-16"][..]), (30, &["010 0-42"])] {
        desk.cut(&format!("set 010 in={start}f"));
        assert_eq!(standing(), wanted);
        desk.cut("set 010 in=0");
        assert_eq!(standing(), whole);
        desk.trim(&format!("t1 --in {start} --out 72"));
        assert_eq!(standing(), wanted);
        desk.trim("t1 --clear");
        assert_eq!(standing(), whole);
    }
    desk.trim("t1 --in 10 --out 72");
    let pictures = desk.export("film.mp4", &["--draft"]).pictures();
    let steps = [9, 10, 15, 16].map(|frame| pictures[frame + 1].mean_luma() - pictures[frame].mean_luma() > 0.5);
    assert_eq!(steps, [true, false, false, true]);
    desk.ok(&["pick", "t2"]);
    assert_eq!(standing(), whole, "the other take is as it was");
}

#[test]
fn a_trim_hides_no_caption_that_was_put_past_its_item() {
    let desk = Desk::with_two_takes();
    desk.cut("remove 020");
    desk.cut("add caption text=Later at=84f length=12f");
    desk.cut("add shot shot=020");
    desk.trim("t1 --out 70");
    desk.trim("t1 --clear");
    assert_eq!(desk.captions_and_effects(), ["caption1 84-96"]);
}

#[test]
fn a_hidden_caption_and_a_part_past_the_end_keep_to_their_frames_when_a_part_is_removed() {
    let desk = Desk::with_two_takes();
    desk.cut("add caption text=Hello at=36f length=6f");
    desk.cut("set 010 out=30f");
    desk.cut("split 12f");
    desk.cut("remove 010");
    desk.cut("set 010+1 length=");
    assert_eq!(desk.captions_and_effects(), ["caption1 24-30"]);
    desk.trim("t1 --out 10");
    assert_eq!(spans(&desk.cut("show"), "shot"), ["020 0-72"]);
    desk.trim("t1 --clear");
    assert_eq!(spans(&desk.cut("add shot shot=010"), "shot"), ["010 0-12", "010+1 12-72", "020 72-144"]);
}

#[test]
fn the_rest_of_a_removed_shots_sound_stays_with_the_item_that_it_ran_into() {
    let desk = Desk::with_greys(&["One, 1s", "Two, 1s", "Three, 1s"]);
    desk.ffmpeg("-f lavfi -i sine=d=2", "long.wav");
    desk.cut("add effect file=long.wav at=12f");
    desk.ok(&["name", "whole"]);
    for (edits, wanted) in [
        ("shots remove 010 020", "effect1 0-12"),
        ("shots remove 010\nshots remove 020", "effect1 0-12"),
        ("shots remove 020\nshots remove 010", "effect1 0-24"),
        ("shots remove 010\ncut remove 020", "effect1 0-12"),
        ("shots remove 010\nshots move 030 --first", "effect1 24-48"),
    ] {
        desk.typed(edits);
        assert_eq!(desk.captions_and_effects(), [wanted], "{edits}");
        desk.ok(&["restore", "whole"]);
    }
}

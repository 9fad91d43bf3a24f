//! Verdicts, flags, re-runs and notes.

use serde_json::json;

use crate::desk::{Desk, column, items, text};

#[test]
fn a_pick_replaces_the_one_in_its_slot() {
    let desk = Desk::locked(&["A fox runs, 2f"]);
    desk.ok(&["generate"]);
    [["pick", "t1"], ["reject", "t3"], ["pick", "t2"]].iter().for_each(|verdict| drop(desk.ok(verdict)));
    assert_eq!(column(&desk.takes(), "verdict"), json!([null, "picked", "rejected"]));
    desk.ok(&["undo"]);
    assert_eq!(column(&desk.takes(), "verdict"), json!(["picked", null, "rejected"]));
    desk.run(&["pick", "t9"]).refused(2, "not-found", "t9");
    desk.run(&["pick", "010"]).refused(2, "usage", "not a take id");
}

#[test]
fn flagged_shots_are_run_again_in_one_batch_linked_to_their_parents() {
    let desk = Desk::locked(&["A fox runs, 4f", "An owl watches, 4f", "Snow falls, 4f"]);
    desk.ok(&["generate", "--takes", "2"]);
    desk.ok(&["pick", "t1"]);
    desk.ok(&["flag", "010", "--note", "- too fast"]);
    desk.ok(&["flag", "030"]);
    let shots = desk.shots();
    assert_eq!(
        (column(&shots, "flagged"), &shots[0]["flag"]["note"]),
        (json!([true, false, true]), &json!("- too fast"))
    );

    let again = desk.ok(&["rerun", "--flagged", "--takes", "2"]);
    let takes = items(&again["takes"]);
    assert_eq!(
        (column(&takes, "shot"), column(&takes, "parent")),
        (json!(["010", "010", "030", "030"]), json!(["t1", "t1", "t6", "t6"]))
    );
    assert_eq!(column(&items(&again["jobs"]), "batch"), json!([2, 2, 2, 2]));
    assert_eq!(column(&desk.shots(), "flagged"), json!([false, false, false]));
    let files: std::collections::HashSet<_> = desk.takes().iter().map(|take| text(&take["media"]).to_owned()).collect();
    assert_eq!(files.len(), 10, "no take repeats another");
    assert_eq!(desk.ok(&["rerun", "--flagged"])["jobs"], json!([]));
}

#[test]
fn a_note_is_pinned_to_a_frame_and_undone() {
    let desk = Desk::with_shots(&["A fox runs"]);
    desk.pick_file("010", &desk.clip("clip.mp4", 1.0));
    desk.ok(&["notes", "add", "t1", "12", "'); DROP TABLE notes; --"]);
    let notes = items(&desk.ok(&["notes", "list", "010"])["notes"]);
    assert_eq!((column(&notes, "frame"), column(&notes, "text")), (json!([12]), json!(["'); DROP TABLE notes; --"])));
    desk.ok(&["undo"]);
    assert_eq!(desk.ok(&["notes", "list"])["notes"], json!([]));
}

#[test]
fn a_frame_becomes_a_reference_with_its_colour_in_the_palette() {
    let desk = Desk::with_shots(&["A fox runs"]);
    desk.pick_file(
        "010",
        &desk.ffmpeg(
            "-f lavfi -i color=red:s=160x90:r=24:d=1,drawbox=c=blue:t=fill:enable='eq(n,7)' -pix_fmt yuv420p",
            "clip.mp4",
        ),
    );
    desk.ok(&["takes", "frame", "t1", "7"]);
    let colour = serde_json::from_value(desk.ok(&["look", "show"])["palette"][0]["rgb"].clone()).unwrap();
    crate::film::assert_colour(colour, [0, 0, 255], 6, "frame 7");
    desk.run(&["takes", "frame", "t1", "24"]).refused(2, "bad-input", "Its last is 23");
}

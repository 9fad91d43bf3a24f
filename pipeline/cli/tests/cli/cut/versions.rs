//! What a cut keeps of its past, and how it stands to the main cut and to the Board.

use serde_json::json;

use super::spans;
use crate::fixture::{Fixture, items};

#[test]
fn a_version_follows_the_main_cut_where_it_has_not_been_changed_itself() {
    let fixture = Fixture::with_greys(&["One, 2s", "Two, 2s", "Three, 2s"]);
    fixture.cut("new upright --from main aspect=9:16 follow_main=yes");
    fixture.cut("new apart --from main");
    fixture.cut("set --cut upright 020 length=10f");
    for edit in ["set 010,020 length=1s", "move 030 --first", "add title text=Hi on=010 length=1s"] {
        fixture.cut(edit);
    }
    let upright = fixture.cut("show --cut upright");
    assert_eq!(
        [spans(&upright, "shot"), spans(&upright, "title")].concat(),
        ["030 0-48", "010 48-72", "020 72-82", "title1 48-72"]
    );
    assert_eq!(spans(&fixture.cut("show --cut apart"), "shot")[0], "010 0-48");
    (0..2).for_each(|_| drop(fixture.ok(&["undo"])));
    assert_eq!(spans(&fixture.cut("show --cut upright"), "shot"), ["010 0-24", "020 24-34", "030 34-82"]);
}

#[test]
fn a_cut_says_where_it_has_left_the_board_and_can_go_back() {
    let fixture = Fixture::with_greys(&["One, 1s", "Two, 1s", "Three, 1s"]);
    fixture.cut("move 020 030 --first");
    fixture.cut("set 010 length=5f");
    let departure = json!({ "has_own_order": true, "left_out": ["030"], "own_lengths": ["010"] });
    assert_eq!(fixture.cut("remove 030")["departure"], departure);
    assert_eq!(spans(&fixture.cut("follow-board"), "shot"), ["010 0-5", "020 5-29", "030 29-53"]);
}

#[test]
fn the_history_holds_the_clip_that_changed_and_leads_back_to_every_state() {
    let fixture = Fixture::with_shots(&["A fox, 1s"; 30]);
    let mut states = vec![fixture.cut("show")];
    for edit in
        ["set 020 length=9f", "move 050 --first", "add marker text=Here at=2s", "remove 070", "set 030 exposure=1"]
    {
        fixture.cut(edit);
        states.push(fixture.cut("show"));
    }
    let entries = items(&fixture.ok(&["history"])["history"]);
    let graded = entries.iter().map(ToString::to_string).find(|entry| entry.contains("exposure")).unwrap();
    assert!(graded.contains("030") && !graded.contains("\"040\""), "{graded}");
    for (command, wanted) in
        [("undo", Vec::from_iter(states[..5].iter().rev())), ("redo", Vec::from_iter(&states[1..]))]
    {
        for state in wanted {
            fixture.ok(&[command]);
            assert_eq!(&fixture.cut("show"), state);
        }
    }
    fixture.ok(&["verify"]);
}

#[test]
fn a_split_or_a_grade_in_the_main_cut_takes_nothing_from_a_version() {
    let fixture = Fixture::with_greys(&["One, 2s", "Two, 2s"]);
    fixture.cut("add title text=Hi at=80f length=9f");
    fixture.cut("new up --from main follow_main=yes");
    for edit in [
        "set --cut up 010 exposure=1 scale=120%",
        "set --cut up 020 in=6f",
        "set 010 saturation=0 flip=yes",
        "split 1s",
        "split 3s",
    ] {
        fixture.cut(edit);
    }
    let up = fixture.cut("show --cut up");
    assert_eq!(
        [spans(&up, "shot"), spans(&up, "title")].concat(),
        ["010 0-24", "010+1 24-48", "020 48-90", "title1 74-83"]
    );
    let fields = &fixture.cut("show --cut up 010+1")["fields"];
    assert_eq!(["exposure", "scale", "saturation", "flip"].map(|name| &fields[name]), ["1", "120%", "0%", "yes"]);
}

#[test]
fn a_short_version_keeps_its_own_order_when_the_main_cut_goes_back_to_the_board() {
    let fixture = Fixture::with_greys(&["One, 1s", "Two, 1s", "Three, 1s"]);
    for edit in ["move 020 --first", "new short --from main --shots 030,010 follow_main=yes", "follow-board"] {
        fixture.cut(edit);
    }
    assert_eq!(spans(&fixture.cut("show --cut short"), "shot"), ["030 0-24", "010 24-48"]);
}

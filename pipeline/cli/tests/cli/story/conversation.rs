//! Conversations, counters, and Ink.

use serde_json::json;

use super::*;
use crate::fixture::column;

impl Fixture {
    /// A stall to come back to, with a counter, a library, and a choice of every kind. Each variant has a take.
    pub(crate) fn market() -> Self {
        let fixture = Self::locked(&["Ada at a stall, pan left, 1s", "A boat, 1s", "Dusk, 1s"]);
        fixture.typed(
            "cast add Ada
             story variable Ada 'gold: 0..500 = 90'
             story value gold 100..500 --describe 'in a fine coat'
             lines add Ada Morning. --about greeting
             lines add Ada 'Back so soon?' --about greeting
             lines add Ada 'Nice coat.' --about greeting --if 'gold >= 100'
             lines add Ada 'Mind the step.' --about parting
             lines add Ada 'Never picked.' --about greeting
             lines pick l1 l2 l3 l4
             shots set 020 ending=Afloat
             shots set 030 ending=Ashore",
        );
        let conversation =
            "conversation=Ada: {library: greeting}\n[if gold = 150..500] Ada (aside): You look <b>rich</b>.";
        let choices = "choices=[shown] Buy the boat -> 020 if gold >= 100\nWork -> 010 if gold < 150 then gold + 40\n[default] -> 030";
        fixture.ok(&["shots", "set", "010", conversation, choices, "question=What now?", "timer=600s", "idle=12f"]);
        fixture.typed("lock\ngenerate --takes 1");
        fixture
    }

    fn captions_along(&self, path: &str) -> Vec<String> {
        self.ok(&["export", "--preset", "srt", "--path", path, "-o", "way.srt", "--force"]);
        let text = String::from_utf8(self.read("way.srt")).unwrap();
        text.split_terminator("\n\n").map(|cue| Vec::from_iter(cue.lines().skip(2)).join(" ")).collect()
    }
}

#[test]
fn a_film_of_one_way_says_what_the_state_asks_for_and_repeats_no_line() {
    let fixture = Fixture::market();
    let said = ["Ada: Morning.", "Ada: Nice coat.", "Ada: Back so soon?", "Ada (aside): You look <b>rich</b>."];
    assert_eq!(fixture.captions_along("Work,Work,Buy the boat"), said);
    assert_eq!(fixture.captions_along("Ashore"), said[..1]);
    // The shot grows to hold what is said in it, unless its length has been set.
    let frames = || fixture.ok(&["export", "--draft", "--path", "Ashore", "-o", "way.mp4", "--force"]);
    assert_eq!(frames()["frames"], 6 + 36 + 7 + 8 + 24);
    fixture.typed("cut set 010 length=1s");
    let cut_short = frames();
    assert_eq!(cut_short["frames"], 48);
    assert!(cut_short["warnings"].to_string().contains("The conversation of 010 runs over"), "{cut_short}");

    fixture.typed("cast rename Ada Bea");
    assert_eq!(fixture.captions_along("Ashore"), ["Bea: Morning."]);
}

#[test]
fn only_a_counters_visible_ranges_make_variants() {
    let fixture = Fixture::market();
    assert_eq!(fixture.slots_where(|take| take["shot"] == "010").len(), 2);
    let variants = || column(&items(&fixture.shots()[0]["variants"]), "name");
    assert_eq!(variants(), json!(["gold=90", "gold=100..500"]));
    fixture.typed("story value gold 160..500 --describe 'in furs'");
    assert_eq!(variants(), json!(["gold=90", "gold=100..159", "gold=160..500"]));
    fixture.typed("story variable Ada 'gold: 0..2000 = 90'");
    assert_eq!(items(&variants()).len(), 3);
}

#[test]
fn a_conversation_goes_through_a_dump_a_list_and_ink_unchanged() {
    let fixture = Fixture::market();
    let before = fixture.shots();
    fixture.typed("dump text\napply text\nshots export list.csv");
    let exported = fixture.typed("export --preset ink -o story.ink");
    for lost in ["Ink has no timers", "A line from a library", "Ink hides a choice"] {
        let is_told = |it: &Value| text(it).starts_with("Line ") && text(it).contains(lost);
        assert!(items(&exported["warnings"]).iter().any(is_told), "{exported}");
    }
    let script = String::from_utf8(fixture.read("story.ink")).unwrap();
    assert!(!script.contains("pan left"), "sentences are private: {script}");
    for file in ["list.csv", "story.ink"] {
        let report = fixture.ok(&["shots", "import", file]);
        assert_eq!((&report["updated"], &report["added"]), (&json!([]), &json!([])), "{file}");
    }
    assert_eq!(fixture.shots(), before);

    fixture.write("story.ink", script.replace("You look", "You seem"));
    assert_eq!(fixture.ok(&["shots", "import", "story.ink"])["updated"], json!(["010"]));
    assert_eq!(fixture.captions_along("Work,Work,Buy the boat")[3], "Ada (aside): You seem <b>rich</b>.");
    fixture.typed("undo");
    assert_eq!(fixture.shots(), before);
}

#[test]
fn an_ink_script_becomes_shots_in_one_edit_and_a_broken_one_changes_nothing() {
    let fixture = Fixture::with_shots(&[]);
    fixture.write("parts/hall.ink", "== hall\n<- echo\nAda: Come in.\n-> END\n== echo\n-> DONE\n");
    fixture.write("story.ink", "INCLUDE parts/hall.ink\nVAR knocks = 0\n-> door\n== door\n{knocks > 0: Ada: Again?}\n* [Knock]\n~ knocks++\n-> door\n+ [Enter] -> hall\n");
    let report = fixture.ok(&["shots", "import", "story.ink"]);
    assert_eq!(report["added"], json!(["door", "hall"]));
    assert!(report["warnings"].to_string().contains("(in parts/hall.ink) The thread echo"), "{report}");
    assert_eq!(fixture.captions_along("Knock,Enter"), ["Ada: Again?", "Ada: Come in."]);

    let before = fixture.fingerprint();
    fixture.write("story.ink", "Hello.\n-> cellar\n");
    fixture.run(&["shots", "import", "story.ink"]).refused(2, "bad-input", "line 2");
    fixture.run(&["shots", "set", "door", "conversation=[if nails > 1] Ada: Hm."]).refused(2, "bad-input", "nails");
    fixture.run(&["shots", "set", "door", "conversation=Ada (voice nobody): Hm."]).refused(2, "not-found", "nobody");
    assert_eq!(fixture.fingerprint(), before);
    fixture.typed("undo");
    assert_eq!((fixture.shots(), items(&fixture.ok(&["cast", "list"])["cast"])), (vec![], vec![]));
}

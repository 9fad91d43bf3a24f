//! What an import makes of a script, and what it says of the rest.

use proptest::prelude::*;
use shotlock_model::{
    lock::Draft,
    shot::Shot,
    story::{Rules, Value, Variable},
    time::Rate,
};

use super::{import, import_over};

fn warnings(script: &str) -> Vec<String> {
    import(script).expect("a script that imports").1.warnings.iter().map(ToString::to_string).collect()
}

#[test]
fn knots_become_shots_and_speakers_become_sheets() {
    let (draft, _) = import(include_str!("scripts/ferry.ink")).unwrap();
    let sheets = Vec::from_iter(draft.cast.iter().map(|sheet| sheet.name.as_str()));
    assert_eq!(sheets, ["Ferryman", "Wren", "Story state"]);
    let declared = Vec::from_iter(draft.cast[2].variables.iter().map(|it| it.declaration()));
    assert_eq!(declared[..2], ["coins: 0..500 = 12", "was_rude: false | true"]);
    let jetty = &draft.shots[0];
    assert_eq!(
        (jetty.id.as_str(), jetty.sentence.as_str()),
        ("jetty", "A ferryman waits on a jetty, wide shot, fog, 4s")
    );
    assert_eq!((jetty.rules.question.as_deref(), jetty.rules.timer), (Some("What do you say?"), Some(8.0)));
    assert!(
        jetty.rules.text("conversation").contains("[if was_rude = true] Ferryman: You again."),
        "{:?}",
        jetty.rules
    );
}

#[test]
fn what_cannot_be_carried_is_named_with_its_line() {
    let script = "LIST colours = red, blue\nEXTERNAL roll()\nVAR weight = 1.5\n-> start\n== start\nHello.\n-> aside ->\n\
        <- others\n{~One|Two}\n{RANDOM(1, 6) > 3: Lucky.}\n+ [Go] -> END\n== aside\nPsst.\n->->\n== others\n+ [Stay] -> END\n";
    let said = warnings(script);
    for (line, what) in [(1, "list"), (2, "roll"), (3, "weight"), (8, "thread"), (9, "shuffle"), (10, "random")] {
        let is_it = |it: &String| it.starts_with(&format!("Line {line}: ")) && it.to_lowercase().contains(what);
        assert!(said.iter().any(is_it), "line {line}, {what}: {said:#?}");
    }
}

#[test]
fn a_broken_script_is_refused_with_its_line() {
    for (script, line, cause) in [
        ("Hello.\n-> nowhere\n", 2, "nowhere"),
        ("One.\nTwo {x: open\n", 2, "}"),
        ("INCLUDE gone.ink\n", 1, "gone.ink"),
    ] {
        let message = import(script).unwrap_err().message;
        assert!(message.to_lowercase().contains(&format!("line {line}")) && message.contains(cause), "{message}");
    }
}

#[test]
fn importing_again_keeps_what_was_added_here() {
    let script = "-> door\n== door\nAda: Who is it?\n+ [Knock] -> hall\n== hall\nAda: Come in.\n-> END\n";
    let mut draft = import(script).unwrap().0;
    for (field, text) in [("sentence", "A red door, 2s"), ("idle", "1s"), ("line", "It was late.")] {
        draft.shots[0].set(field, text, Rate::FILM).unwrap();
    }
    let (again, report) = import_over(&script.replace("Who is it", "Who goes there"), &draft).unwrap();
    let door = &again.shots[0];
    assert_eq!((report.updated.len(), report.unchanged.len()), (1, 1));
    assert_eq!(
        (door.sentence.as_str(), door.rules.idle, door.line.as_deref()),
        ("A red door, 2s", Some(1.0), Some("It was late."))
    );
    assert_eq!(door.rules.text("conversation"), "Ada: Who goes there?");
}

const GATE: &str = "VAR gold = 0\n-> gate\n== gate\nOwl: Who goes there?\n* [Pay]\n~ gold += 5\nOwl: Thanks.\n\
    * [Run]\nYou run.\n- The gate shuts.\n-> END\n";

#[test]
fn rewording_keeps_the_shots_with_their_marks_voices_and_ranges() {
    let mut draft = import(GATE).unwrap().0;
    let choices = draft.shots[0].rules.text("choices").replace("Run", "[default] Run");
    draft.shots[0].set("choices", &choices, Rate::FILM).unwrap();
    draft.shots[0].set("conversation", "Owl (voice john): Who goes there?\nOwl: {library}", Rate::FILM).unwrap();
    let gold = &mut draft.cast[1].variables[0];
    *gold = Variable::declared("gold: 0..500").unwrap();
    gold.describe(Value { name: "100..500".into(), words: "a fine coat".into(), ..Value::default() }).unwrap();
    assert_eq!(import_over(GATE, &draft).unwrap().0, draft);

    let (again, report) =
        import_over(&GATE.replace("Pay", "Pay up").replace("The gate", "The old gate"), &draft).unwrap();
    assert_eq!((report.added.len(), report.missing.len(), report.updated.len()), (0, 0, 2));
    assert_eq!(again.shots[0].rules.text("choices"), choices.replace("Pay", "Pay up"));
    let narrowed = import_over(&GATE.replace("gold = 0", "gold = 0 // 0..9"), &draft).unwrap().1;
    assert!(narrowed.warnings[0].message.contains("no gold = 100..500"), "{:?}", narrowed.warnings);
}

#[test]
fn a_plain_list_that_is_edited_in_ink_stays_a_plain_list() {
    let shot =
        |id: &str| Shot { line: Some(format!("Old {id}.")), ..Shot::new(id.parse().unwrap(), "A path", Rate::FILM) };
    let draft = Draft { shots: ["010", "020", "030"].map(shot).into(), ..Draft::default() };
    let script = shotlock_ink::write(&draft, false).unwrap().script.replace("Old", "New");
    let (again, report) = import_over(&script, &draft).unwrap();
    assert_eq!(report.updated.len(), 3);
    assert!(again.shots.iter().all(|shot| shot.rules == Rules::default()), "{:?}", again.shots);
}

#[test]
fn a_value_that_a_counter_or_a_list_cannot_hold_is_named() {
    for (declaration, change, warning) in [
        ("gold = 50000", "gold += 100000", "Line 1: gold spans more than"),
        ("gold = 20 // 0..500", "gold = 900", "Line 3: gold cannot be 900"),
        ("lamp = \"lit\" // lit | out", "lamp = \"stolen\"", "Line 3: lamp cannot be stolen"),
    ] {
        let said = warnings(&format!("VAR {declaration}\nOne.\n~ {change}\n+ [Go] Two.\n-> END\n"));
        assert!(matches!(&said[..], [only] if only.starts_with(warning)), "{said:?}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: prop::test_runner::RngSeed::Fixed(21), ..ProptestConfig::default() })]

    #[test]
    fn no_jumble_of_inks_marks_panics(pieces in prop::collection::vec(prop::sample::select(vec![
        "\n", "\n", "\n", "* ", "+ ", "- ", "== a\n", "= b\n", "-> a", "-> b", "-> END", "->", "<>", "{", "}", "|", ":", "[", "]", "(c)", "(", ")",
        "VAR x = 1\n", "~ x++\n", "~ x = x * 2\n", "~ temp t = ", "x", "a", "c", " > 2", "not ", "\"", "\\", "#", "//", "/*", "狐", "&", "!", "else",
        "== function f(y)\n", "~ return y\n", "f(x)", "2147483647", " / 0", " % ", "# id: ", "# timer: ",
    ]), 0..30)) {
        if let Ok((draft, _)) = import(&pieces.concat()) {
            let _ = shotlock_ink::write(&draft, true);
        }
    }
}

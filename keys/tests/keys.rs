//! The table of actions, and the manual's page of it.

use std::{env, fmt::Write, fs};

use shotlock_keys::{Action, Group, Keymap, find_actions, key_caps};

const TABLES_START: &str = "<!-- The tables below are made from keys/src/lib.rs. -->\n";

#[test]
fn no_two_actions_of_one_room_share_a_key() {
    for &action in Action::ALL {
        let mut keymap = Keymap::default();
        assert_eq!(keymap.bind(action, action.default_keys()), [], "{action}");
        assert_eq!(keymap, Keymap::default());
    }
}

#[test]
fn a_rebound_key_is_taken_from_its_own_room_alone() {
    let mut keymap = Keymap::default();
    assert_eq!(keymap.bind(Action::Pick, &["W"]), [Action::Wipe]);
    assert_eq!(keymap.actions("W"), [Action::Drive, Action::Pick, Action::Waive, Action::BeforeAfter]);
    assert_eq!(keymap.actions("P"), [Action::SetPlate]);
    assert_eq!(keymap.bind(Action::Wipe, Action::Wipe.default_keys()), [Action::Pick]);
    assert_eq!(keymap.0.keys().collect::<Vec<_>>(), ["pick"]);
}

#[test]
fn a_stored_key_wins_over_a_default_of_the_same_room() {
    let keymap = Keymap([(Action::ShowPrompt.name().into(), vec!["W".into()])].into());
    assert_eq!(keymap.actions("W"), [Action::ShowPrompt, Action::Wipe, Action::Waive, Action::BeforeAfter]);
}

#[test]
fn a_text_field_keeps_every_key_that_types_or_edits() {
    assert!(Action::Palette.works_in_text("Ctrl+K"));
    for (action, chord) in
        [(Action::Queue, "Q"), (Action::Undo, "Ctrl+Z"), (Action::Queue, "Ctrl+V"), (Action::Pick, "Ctrl+P")]
    {
        assert!(!action.works_in_text(chord), "{chord}");
    }
}

#[test]
fn a_chord_is_split_into_the_caps_of_its_keyboard() {
    assert_eq!(key_caps("Ctrl+Shift+Z", true), ["⌘", "⇧", "Z"]);
    assert_eq!(key_caps("Ctrl++", false), ["Ctrl", "+"]);
    assert_eq!(key_caps("+", false), ["+"]);
}

#[test]
fn an_action_is_found_by_the_name_that_other_editors_give_it() {
    for (search, first) in [
        ("add clip", Action::AddTakes),
        ("split clips", Action::Split),
        ("audio", Action::AddMusic),
        ("import audio", Action::AddMusic),
        ("grade", Action::ResetGrade),
        ("colour grade", Action::MatchFilm),
        (" Color ", Action::MatchFilm),
        ("shar", Action::Export),
        ("import", Action::ImportShots),
        ("import video", Action::AddTakes),
        ("subtitles", Action::ImportCaptions),
    ] {
        assert_eq!(find_actions(search, Action::ALL).first(), Some(&first), "{search}");
    }
    // A title that holds the word comes first.
    assert_eq!(
        find_actions("clip", &[Action::Split, Action::AddTakes, Action::SwitchRole]),
        [Action::SwitchRole, Action::AddTakes, Action::Split]
    );
    assert_eq!(find_actions("share", &[Action::Undo, Action::Pack]), [Action::Pack]);
    assert_eq!(find_actions("share audio", Action::ALL), []);
    assert_eq!(find_actions("", Action::ALL), Action::ALL);
}

#[test]
fn an_action_s_own_title_finds_it_first() {
    for &action in Action::ALL {
        let found = find_actions(action.title(), Action::ALL);
        assert!(found[0].title().starts_with(action.title()) && found.contains(&action), "{action}");
    }
}

#[test]
fn the_manual_lists_every_action() {
    let mut tables = String::new();
    for group in Group::ALL {
        writeln!(tables, "\n## {group}\n\n| Action | Keys | Name |\n|---|---|---|").unwrap();
        for action in group.actions() {
            let keys: Vec<_> = action.default_keys().iter().map(|chord| format!("`{chord}`")).collect();
            writeln!(tables, "| {} | {} | `{action}` |", action.title().trim_end_matches('…'), keys.join(" or "))
                .unwrap();
        }
    }
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/keys.md");
    let page = fs::read_to_string(path).unwrap();
    let (opening, listed) = page.split_once(TABLES_START).unwrap();
    if env::var_os("SHOTLOCK_UPDATE_DOCS").is_some() {
        fs::write(path, format!("{opening}{TABLES_START}{tables}")).unwrap();
    } else {
        assert!(listed == tables, "docs/keys.md is out of date. Run this test with SHOTLOCK_UPDATE_DOCS=1.");
    }
}

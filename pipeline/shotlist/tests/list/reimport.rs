use shotlock_model::{camera::Move, shot::Shot, time::Rate};
use shotlock_shotlist::{merge, read, to_csv};

use crate::{import, summary, warns};

const LIST: &str =
    "A fox runs home, pan left, misty wood, tense, 2s\nAn owl lands, static, old barn, 3s\nCubs sleep, 412f\n";

/// Shots with every kind of edit that a person can make.
fn project() -> Vec<Shot> {
    let mut shots = import("a.txt", LIST, &[]).shots;
    let edits = [
        (0, "mood", "calm"),
        (1, "move", "zoom-in"),
        (1, "environment", ""),
        (2, "notes", "=1+1\n\"two\""),
        (2, "line", "'Tis"),
        (2, "footage", "yes"),
    ];
    for (shot, field, text) in edits {
        shots[shot].set(field, text, Rate::FILM).expect("the field is set");
    }
    shots
}

fn exported() -> String {
    String::from_utf8(to_csv(&project(), Rate::FILM)).expect("it is UTF-8")
}

fn ids(shots: &[Shot]) -> Vec<&str> {
    shots.iter().map(|shot| shot.id.as_str()).collect()
}

#[test]
fn an_export_comes_back_the_same_also_from_a_spreadsheet() {
    let resaved = exported().replace("\n0", "\n");
    assert!(resaved.contains("\n10,") && resaved.starts_with('\u{feff}') && resaved.contains("\"'=1+1"));
    for csv in [exported(), resaved.clone()] {
        assert_eq!(import("a.csv", &csv, &[]).shots, project());
        assert_eq!(import("a.csv", &csv, &project()).report.unchanged.len(), 3);
    }
    assert_eq!(import("a.csv", resaved.replace("17.166666666666668", "17.16666667"), &project()).shots, project());
}

#[test]
fn ids_stripped_of_zeros_update_their_shots() {
    let merged = import("a.csv", "id,description\n10,A fox walks\n20,An owl sleeps\n30,Cubs play\n", &project());
    assert_eq!(summary(&merged.shots), ["010|A fox walks|", "020|An owl sleeps|", "030|Cubs play|"]);
    assert_eq!((merged.report.updated.len(), merged.report.added.len()), (3, 0));
}

#[test]
fn an_edit_of_an_export_wins_over_the_cells_that_were_left() {
    let csv = exported()
        .replace("home, pan left, misty wood, tense, 2s", "home, tilt up, misty wood, tense, 5s")
        .replace(",An owl,", ",A hawk,");
    for existing in [project(), Vec::new()] {
        let shots = import("a.csv", &csv, &existing).shots;
        assert_eq!((shots[0].camera_move, shots[0].parts.seconds), (Some(Move::TiltUp), Some(5.0)));
        assert_eq!((shots[0].parts.mood.as_deref(), shots[1].parts.subject.as_deref()), (Some("calm"), Some("A hawk")));
        assert_eq!(import("a.csv", &csv, &shots).shots, shots);
    }
}

#[test]
fn corrections_outlive_a_list_that_did_not_change_them() {
    let mut corrected = project();
    corrected[0].set("seconds", "9", Rate::FILM).unwrap();
    assert_eq!(import("a.txt", LIST, &corrected).shots, corrected);
    assert_eq!(import("a.csv", exported(), &corrected).shots, corrected);
    assert_eq!(import("a.txt", LIST.replace("2s", "6s"), &corrected).shots[0].parts.seconds, Some(6.0));
    let merged = import("a.csv", "id,duration\n010,7\n020,7\n", &corrected);
    assert_eq!([merged.shots[0].parts.seconds, merged.shots[1].parts.seconds], [Some(9.0), Some(7.0)]);
    assert!(warns(&merged, 2, "keeps its corrected seconds"));
}

#[test]
fn rows_without_ids_are_matched_by_their_words() {
    let merged = import(
        "a.txt",
        "Cubs sleep, 1s\nRain falls\nA fox sprints home, pan left, misty wood, tense, 2s\n",
        &project(),
    );
    assert_eq!(ids(&merged.shots), ["030", "040", "010", "020"]);
    assert_eq!(merged.report.missing, ["020".parse().unwrap()]);
    assert!(warns(&merged, 3, "010 reworded"));
}

#[test]
fn another_list_in_the_same_setting_adds_shots_past_the_retired_ids() {
    let list =
        read(b"A hare hides, pan left, misty wood, tense, 2s\nAn owl hoots, static, old barn\n", "b.txt", Rate::FILM)
            .unwrap();
    let merged = merge(&list, &project(), &["040".parse().unwrap()], Rate::FILM).unwrap();
    assert_eq!(ids(&merged.shots), ["010", "020", "030", "050", "060"]);
}

#[test]
fn a_thousand_reworded_rows_in_reverse_find_their_shots() {
    let lines = |verb| (0..1000).map(move |n| format!("Robot r{n} {verb} the red gate, pan left\n"));
    let shots = import("a.txt", lines("opens").collect::<String>(), &[]).shots;
    let merged = import("a.txt", lines("shuts").rev().collect::<String>(), &shots);
    assert!(ids(&merged.shots).iter().rev().eq(&ids(&shots)));
}

#[test]
fn rules_are_exported_only_by_a_story_and_can_be_edited_and_cleared() {
    assert!(!exported().contains("choices"));
    let mut story = project();
    let rules = [
        (0, "choices", "-> 030 if health = 0\nRun; now -> 020 then health - 1, lamp = lit"),
        (1, "requires", "lamp != broken | lost"),
        (1, "changes", "lamp = broken"),
        (2, "ending", "=Home"),
    ];
    for (shot, field, text) in rules {
        story[shot].set(field, text, Rate::FILM).expect("the rule reads");
    }
    let csv = String::from_utf8(to_csv(&story, Rate::FILM)).expect("it is UTF-8");
    assert!(csv.contains("\"'-> 030") && csv.contains(",'=Home,"), "{csv}");
    assert_eq!(import("a.csv", &csv, &[]).shots, story);
    assert_eq!(import("a.csv", exported(), &story).shots, story, "a list without the columns leaves them");

    let edited = csv.replace("'=Home", "").replace("lamp = broken", "lamp = lost").replace("lamp != ", "lamp ");
    let merged = import("a.csv", edited, &story);
    let texts =
        [(2, "ending"), (1, "changes"), (1, "requires")].map(|(shot, field)| merged.shots[shot].rules.text(field));
    assert_eq!(texts, ["", "lamp = lost", "lamp != broken | lost"]);
    assert!(warns(&merged, 4, "is not a condition"), "{:?}", merged.report.warnings);
}

#[test]
fn a_persons_own_columns_are_rules_only_where_they_read_as_rules() {
    let list = "Shot,Description,Choices,Changes,Ending\n\
                010,A road forks,Left -> 020; Right -> 030,,\n020,A stone falls,,lamp = broken,Dark\n030,A lamp glows,-,,Light\n";
    let merged = import("a.csv", list, &[]);
    let texts =
        [(0, "choices"), (1, "changes"), (2, "ending")].map(|(shot, field)| merged.shots[shot].rules.text(field));
    assert_eq!(texts, ["Left -> 020\nRight -> 030", "lamp = broken", "Light"]);
    assert_eq!(merged.report.warnings, []);

    let notes = "Shot,Description,Choices,Changes,Ending\n010,A road forks,take 2 or 3,make it warmer,fade out\n";
    let merged = import("a.csv", notes, &[]);
    assert!(merged.shots[0].rules.is_empty() && warns(&merged, 1, "were not read"));
}

use shotlock_model::camera::Move;

use crate::{import, summary, warns};

#[test]
fn a_line_is_a_shot_and_titles_scenes_and_totals_are_not() {
    let text = "Fox film shot list\n\nScene 1: Wood\nA fox runs, 2s\n3 owls land\n\nINT. DEN - NIGHT\nCubs sleep, 3s\nTotal: 9s\n";
    let merged = import("a.txt", text, &[]);
    assert_eq!(summary(&merged.shots), ["010|A fox runs, 2s|2", "020|3 owls land|", "030|Cubs sleep, 3s|3"]);
    assert_eq!(merged.shots[2].scene.as_deref(), Some("INT. DEN - NIGHT"));
    assert!(warns(&merged, 1, "skipped") && warns(&merged, 9, "skipped"));
}

#[test]
fn ids_are_told_from_list_numbers() {
    for file_name in ["a.txt", "a.md"] {
        let shots = |text| summary(&import(file_name, text, &[]).shots);
        assert_eq!(shots("1. Fox runs\n2. Owl lands, 2s\n"), ["010|Fox runs|", "020|Owl lands, 2s|2"]);
        assert_eq!(shots("015. Fox runs\n025. Owl lands\n"), ["015|Fox runs|", "025|Owl lands|"]);
        assert_eq!(shots("Shot 1A: Fox runs\nShot 2 - Owl lands\n"), ["1A|Fox runs|", "2|Owl lands|"]);
        assert_eq!(shots("4s. Fox runs\n2.5s: Owl lands\n"), ["010|4s. Fox runs|4", "020|2.5s: Owl lands|2.5"]);
    }
}

#[test]
fn a_markdown_table_is_read_and_its_surroundings_are_not() {
    let text = "# Plan (5s)\n\n| Prop | Owner |\n|-|-|\n| Hat | Me |\n\n| Time | Shot |\n|--|--|\n| 0:00–0:02 | **Fox** runs |\n\n\
                | 0:02–0:05 | Owl lands |\n\n## Checklist\n- Charge batteries\n";
    let merged = import("a.md", text, &[]);
    assert_eq!(summary(&merged.shots), ["010|Fox runs|2", "020|Owl lands|3"]);
    assert!(warns(&merged, 14, "skipped"));
}

#[test]
fn nested_items_are_details_of_a_timed_shot() {
    let text = "# Intro\n## Scene 1\n* 2s hold\n  * a fox sleeps\n* a twig snaps\n* 1s zoom in\n  * its eye opens\n## Notes\n* ask for music\n";
    let merged = import("a.md", text, &[]);
    assert_eq!(
        summary(&merged.shots),
        ["010|2s hold; a fox sleeps; a twig snaps|2", "020|1s zoom in; its eye opens|1"]
    );
    assert!(warns(&merged, 5, "joined") && warns(&merged, 9, "skipped"));
}

#[test]
fn headings_with_labels_are_shots() {
    for word in ["Shot", "Scene"] {
        let text = format!(
            "# Film\n**Length:** 8s\n## {word} 1: Hook (0-3s)\n**Visual:** A fox runs\n**Camera:** pan left\n**VO:** Run!\n\
             ## {word} 2: End (3-8s)\n- Visual: An owl lands\n"
        );
        let shots = import("a.md", text, &[]).shots;
        let read: Vec<_> = shots.iter().map(|shot| (shot.sentence.as_str(), shot.parts.seconds)).collect();
        assert_eq!(read, [("A fox runs", Some(3.0)), ("An owl lands", Some(5.0))]);
        assert_eq!((shots[0].camera_move, shots[0].line.as_deref()), (Some(Move::PanLeft), Some("Run!")));
    }
}

#[test]
fn blocks_of_labels_are_shots() {
    let text = "Subject: A fox\nAction: runs\nDuration: 2s\n\nSubject: An owl\nAction: lands\nDuration: 3s\n";
    assert_eq!(summary(&import("a.txt", text, &[]).shots), ["010|A fox runs|2", "020|An owl lands|3"]);
}

#[test]
fn an_impossible_duration_in_a_sentence_is_warned_of() {
    let merged = import("a.txt", "Fox runs, 0s\nOwl lands, 5000s\nA street, 1980s\n", &[]);
    assert!(warns(&merged, 1, "above zero") && warns(&merged, 2, "over an hour"));
    assert_eq!(merged.report.warnings.len(), 2);
}

#[test]
fn credits_stand_above_the_shots_and_a_title_card_among_them() {
    let merged = import("a.txt", "TRAILER v2\nby the crew\n\nFox runs, 2s\nTitle: The End\nOwl lands, 3s\n", &[]);
    assert_eq!(summary(&merged.shots), ["010|Fox runs, 2s|2", "020|Title: The End|", "030|Owl lands, 3s|3"]);
}

#[test]
fn a_timed_line_between_numbered_shots_is_a_shot() {
    let merged = import("a.txt", "Shot 1: Fox runs, 2s\nHare hides, 1s\nShot 2: Owl lands\n", &[]);
    assert_eq!(summary(&merged.shots), ["1|Fox runs, 2s|2", "010|Hare hides, 1s|1", "2|Owl lands|"]);
}

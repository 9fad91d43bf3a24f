//! Storyboards and scripts as people write them.

use shotlock_model::{shot::Shot, time::Rate};

use crate::{import, summary, warns};

fn shots(file_name: &str, text: &str) -> Vec<Shot> {
    import(file_name, text, &[]).shots
}

fn lines(shots: &[Shot]) -> Vec<&str> {
    shots.iter().map(|shot| shot.line.as_deref().unwrap_or_default()).collect()
}

fn scenes(shots: &[Shot]) -> Vec<&str> {
    shots.iter().map(|shot| shot.scene.as_deref().unwrap_or_default()).collect()
}

fn seconds(shots: &[Shot]) -> Vec<f64> {
    shots.iter().map(|shot| shot.parts.seconds.unwrap_or_default()).collect()
}

#[test]
fn a_time_range_on_its_own_line_times_the_paragraph_under_it() {
    let text =
        "This is the plan for our 9 s teaser.\n\n0:00–0:04\n\nA fox runs.\n\nIt stops.\n\n0:04 - 0:09\nAn owl lands.\n";
    for file_name in ["a.txt", "a.md"] {
        let merged = import(file_name, text, &[]);
        assert_eq!(summary(&merged.shots), ["010|A fox runs. It stops.|4", "020|An owl lands.|5"]);
        assert!(warns(&merged, 1, "skipped"));
    }
}

#[test]
fn a_scene_with_its_own_time_holds_its_shots_however_they_are_nested() {
    let layouts = [
        "## Wood (0:00-0:05)\n- 0:00-0:02 A fox\n- 0:02-0:05 An owl\n## Den (0:05-0:09)\n- 0:05-0:06 Cubs\n- 0:06-0:09 Dusk\n",
        "Wood (0:00-0:05)\n0:00-0:02 A fox\n0:02-0:05 An owl\n\nDen (0:05-0:09)\n0:05-0:06 Cubs\n0:06-0:09 Dusk\n",
        "1) Wood (5s)\n- 0:00-0:02 A fox\n- 0:02-0:05 An owl\n\n2) Den (4s)\n- 0:00-0:01 Cubs; 0:01-0:04 Dusk\n",
    ];
    for text in layouts {
        let shots = shots("a.md", text);
        assert_eq!(seconds(&shots), [2.0, 3.0, 1.0, 3.0], "{text}");
        assert!(scenes(&shots)[1].starts_with("Wood") && scenes(&shots)[2].starts_with("Den"), "{text}");
    }
    assert_eq!(seconds(&shots("a.txt", "Logo, 4s\n0:04-0:06 A fox\n0:06-0:08 An owl\n")), [4.0, 2.0, 2.0]);
}

#[test]
fn a_picture_above_under_or_beside_each_shot_is_its_plate() {
    let layouts = [
        "## Shot 1\n![](a%20b.png)\nA fox runs\n\n## Shot 2\n<img src=\"c.png\" width=200>\n\nAn owl lands\n",
        "![](<a b.png>)\n\nShot 1: A fox runs\n\n![](c.png)\n\nShot 2: An owl lands\n",
        "| Frame | Action |\n|-|-|\n| ![](a%20b.png) | A fox runs |\n| ![owl](c.png) | An owl lands |\n",
    ];
    for text in layouts {
        let merged = import("a.md", text, &[]);
        assert_eq!(summary(&merged.shots).len(), 2, "{text}");
        assert_eq!(merged.plates.iter().map(|(_, file)| file.as_str()).collect::<Vec<_>>(), ["a b.png", "c.png"]);
    }
}

#[test]
fn quoted_words_are_said_and_a_bracketed_direction_is_seen() {
    let text = "**0:00–0:05**\n*\"It began here.\"*\n\n> [Visual: a ridge at dawn]\n\n**0:05–0:07**\n*\"And ended.\"*\n\n\
                > [A valley]\n\n> [!TIP]\n> Record in a quiet room.\n";
    let shots = shots("a.md", text);
    assert_eq!(summary(&shots), ["010|a ridge at dawn|5", "020|A valley|2"]);
    assert_eq!(lines(&shots), ["It began here.", "And ended."]);
}

#[test]
fn a_table_that_sums_up_a_timeline_is_not_the_shots() {
    let text = "- [0:00-0:30] A fox\n- [0:30-0:52] An owl\n- [0:52-0:60] Dusk\n\n## Moods\n\
                | Time | Fear |\n|-|-|\n| 0:00-0:30 | Low |\n| 0:30-0:60 | High |\n";
    assert_eq!(seconds(&shots("a.md", text)), [30.0, 22.0, 8.0]);
}

#[test]
fn clock_times_are_read_under_a_name_in_any_language() {
    let text = "The film has 9 s.\n\nIts end holds for 1 s.\n\n| # | Momento | O que acontece |\n|-|-|-|\n\
                | 1 | 0:00 | Uma raposa corre |\n| 2 | 0:02 | Uma coruja pousa |\n| 3 | 0:07 | Fim |\n";
    assert_eq!(summary(&shots("a.md", text)), ["1|Uma raposa corre|2", "2|Uma coruja pousa|5", "3|Fim|"]);
}

#[test]
fn scenes_that_fill_in_one_form_are_shots_whatever_its_labels_are() {
    let scene =
        |nth, words| format!("## Scene {nth}\n- Kesto: {nth}s\n- Kuva: {words}\n- Valo: ilta\n- Työkalu: kynä\n");
    let text = format!("## 1. Tausta\n- Kohde: lapset\n{}{}", scene(1, "kettu"), scene(2, "pöllö"));
    let shots = shots("a.md", &text);
    assert_eq!(seconds(&shots), [1.0, 2.0]);
    assert!(shots[1].sentence.contains("pöllö"));
}

#[test]
fn headings_inside_a_shot_label_its_parts_and_a_later_section_adds_no_shots() {
    let shot = |nth, times, words| {
        format!(
            "### Shot {nth}: Title ({times})\n#### Visual\n{words}\n#### Grade\n- Warm\n#### Audio\n- VO:\n  \
             - Timing: from 0:01\n  - Text: \"Line {nth}.\"\n"
        )
    };
    let (first, second) = (shot(1, "0:00-0:05", "A fox runs."), shot(2, "0:05-0:12", "An owl lands."));
    let shots =
        shots("a.md", &format!("## Breakdown\n{first}{second}## Mix\n### Shot 1\n- Wind\n### Shot 2\n- Wings\n"));
    assert_eq!(summary(&shots), ["1|A fox runs.|5", "2|An owl lands.|7"]);
    assert_eq!(lines(&shots), ["Line 1.", "Line 2."]);
    assert!(shots[0].notes.as_deref().is_some_and(|notes| notes.contains("Warm")));
}

#[test]
fn an_audio_column_gives_lines_where_it_holds_speech() {
    let spoken = shots(
        "a.csv",
        "Video,Audio\nA fox,You know this wood.\nAn owl,Music swells\nDusk,We live here.\n,Come and see.\n",
    );
    assert_eq!(lines(&spoken), ["You know this wood.", "", "We live here.\nCome and see."]);
    assert_eq!(lines(&shots("a.csv", "Video,Audio\nA fox,Wind in the pines\nAn owl,A soft piano\n")), ["", ""]);
}

#[test]
fn a_table_may_give_each_shot_two_rows_or_call_its_shots_scenes() {
    let two_rows = shots("a.csv", "No,Description\n1,\"Wood, night\"\n,A fox runs\n2,Den\n,Cubs sleep\n");
    assert_eq!(summary(&two_rows), ["1|Wood, night\nA fox runs|", "2|Den\nCubs sleep|"]);
    let scenes = shots("a.csv", "Scene,Beat\nA fox runs home,Hook\nAn owl lands nearby,Turn\nThe sun goes down,End\n");
    assert_eq!(scenes[1].sentence, "An owl lands nearby");
}

#[test]
fn final_draft_reads_as_the_same_screenplay_in_fountain_does() {
    let paragraph = |kind: &str, runs: &str| {
        let runs: String = runs.split('|').map(|run| format!("<Text>{run}</Text>")).collect();
        format!("<Paragraph Type=\"{kind}\">{runs}</Paragraph>\n")
    };
    let paragraphs = [
        ("General", "A note on the theme."),
        ("Action", "Fade in:"),
        ("Scene Heading", "Ext. Wood - nIGHT"),
        ("Action", "A fox |runs| &amp; hides."),
        ("Character", "Pip"),
        ("Parenthetical", "(softly)"),
        ("Dialogue", "Hello."),
        ("Transition", "CUT TO:"),
    ];
    let content: String = paragraphs.iter().map(|(kind, runs)| paragraph(kind, runs)).collect();
    let title = paragraph("General", "By someone");
    let file = format!(
        "<?xml version=\"1.0\"?>\n<FinalDraft><Content>{content}</Content><TitlePage><Content>{title}</Content></TitlePage></FinalDraft>"
    );
    let fountain =
        shots("a.fountain", "EXT. WOOD - NIGHT\n\nA fox runs & hides.\n\nPIP\n(softly)\nHello.\n\nCUT TO:\n");
    assert_eq!((shots("a.fdx", &file), fountain.len()), (fountain, 2));
    let cut_short = shotlock_shotlist::read(&file.as_bytes()[..200], "a.fdx", Rate::FILM);
    assert!(cut_short.is_err_and(|error| error.message.contains("its XML cannot be read")));
}

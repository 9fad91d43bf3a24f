//! The history drawer, undo and versions.

use shotlock_e2e::{Fixture, Window};

fn mood_and_style(fixture: &Fixture) -> String {
    let status = fixture.cli(&["status"]);
    format!("{} / {}", status["shots"][0]["mood"], status["look"]["style"]).replace('"', "")
}

fn press_in_drawer(window: &Window, selector: &str, text: &str) {
    window.tab_to(&format!(".drawer {selector}"), text);
    window.press("Enter");
}

#[test]
fn an_edit_shows_its_before_and_after_and_is_undone_after_a_restart() {
    let fixture = Fixture::with_shots(&["A fox runs, pan left, tense, 1s"]);
    let window = fixture.open();
    window.press("H");
    fixture.cli(&["shots", "set", "010", "mood=calm"]);
    window.wait_for_text(".history-entry:first-child", "010");
    press_in_drawer(&window, ".history-entry:first-child > button", "");
    window.wait_for_text(".history-details dt", "Shot 010, mood");
    assert_eq!(window.texts(".history-details dd div"), ["tense", "calm"]);
    drop(window);

    let window = fixture.open();
    window.press("H Ctrl+Z");
    window.wait_for_text(".history-entry.undone", "010");
    assert_eq!(mood_and_style(&fixture), "tense / gouache, dusk");
    window.press("Ctrl+Shift+Z");
    window.wait_for_toast("Redone");
    assert_eq!(mood_and_style(&fixture), "calm / gouache, dusk");
}

#[test]
fn a_named_version_restores_the_look_a_shot_or_the_project_by_keyboard() {
    let fixture = Fixture::with_shots(&["A fox runs, pan left, tense, 1s"]);
    let window = fixture.open();
    window.press("Ctrl+3 Ctrl+S");
    window.wait_for("dialog input:focus");
    window.type_text("First pass");
    window.press("Enter");
    window.wait_for_none("dialog");
    window.press("H");
    press_in_drawer(&window, ".segmented button", "Versions");
    window.wait_for_count(".history-entry", 1);
    press_in_drawer(&window, ".history-entry > button", "First pass");

    window.keep_toasts();
    for (scope, said, then) in [
        ("Look", "Restored the look", "calm / gouache, dusk"),
        ("Shot 010", "Restored shot 010", "tense / ink"),
        ("Project", "Restored the project", "tense / gouache, dusk"),
    ] {
        fixture.cli(&["shots", "set", "010", "mood=calm"]);
        fixture.cli(&["look", "set", "--style", "ink"]);
        press_in_drawer(&window, ".history-restore button", scope);
        window.wait_for_toast(said);
        assert_eq!(mood_and_style(&fixture), then);
    }
    window.click_text(".toast button", "Undo");
    window.wait_for_toast("Undone");
    assert_eq!(mood_and_style(&fixture), "calm / ink");

    press_in_drawer(&window, ".segmented button", "This shot");
    window.wait_for_text(".history-entry", "Restored shot 010");
    assert!(window.texts(".history-summary").iter().all(|summary| !summary.contains("the look")));
}

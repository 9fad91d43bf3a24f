//! The frame around the rooms: keys, the palette, and staying in step with the project.

use std::fs;

use shotlock_e2e::{Fixture, Window};

#[test]
fn keys_and_the_palette_change_room() {
    let fixture = Fixture::with_shots(&["A fox runs, pan left, 1s"]);
    let window = fixture.open();
    for (chord, room) in
        [("Ctrl+2", "look"), ("Ctrl+3", "review"), ("Ctrl+4", "check"), ("Ctrl+5", "cut"), ("Ctrl+1", "board")]
    {
        window.press(chord);
        window.wait_for(&format!("main[data-room={room}]"));
    }
    window.command("Go to Check");
    window.wait_for("main[data-room=check]");
    window.press("?");
    window.wait_for_text(".key-list", "Re-run all flagged shots");
    window.press("Escape");
    window.wait_for_none("dialog");
}

#[test]
fn keys_do_nothing_while_typing() {
    let fixture = Fixture::with_shots(&["A fox runs, pan left, 1s"]);
    let window = fixture.open();
    window.press("Ctrl+1 N");
    window.wait_for("main :is(input, textarea):focus");
    window.type_text("hq?");
    window.wait_until("document.activeElement.value === 'hq?'");
    window.press("Ctrl+Z Ctrl+3");
    window.wait_for("main[data-room=review]");
    window.wait_for_none(".drawer, dialog");
    assert_eq!(fixture.cli(&["status"])["lock"], 1, "Ctrl+Z in a field undid the lock");
}

#[test]
fn the_native_menus_and_their_keys_reach_the_page() {
    let fixture = Fixture::with_shots(&["A fox runs, pan left, 1s"]);
    let window = fixture.open();
    window.native().xdotool(&["key", "ctrl+4"]);
    window.wait_for("main[data-room=check]");
    // Nothing shows when GTK's menu has opened, so the keys are sent again if they came too early.
    shotlock_e2e::eventually("the menu to open the Look room", || {
        window.native().xdotool(&["key", "--delay", "500", "Escape", "alt+v", "Down", "Return", "Escape"]);
        (!window.texts("main[data-room=look]").is_empty()).then_some(())
    });
}

#[test]
fn the_window_and_the_command_line_see_each_other_s_changes() {
    let fixture = Fixture::with_shots(&["A fox runs, pan left, 1s"]);
    let window = fixture.open();
    window.wait_for_text(".lock-state", "Lock 1");
    fixture.cli(&["shots", "set", "010", "sentence=A heron lands, tilt up, 1s"]);
    window.wait_for_text(".lock-state", "1 change since lock 1");
    window.wait_for_text("[data-action=next-step]", "Lock");

    retitle(&window, "Heron");
    window.wait_for_text(".top-bar", "Heron");
    assert_eq!(fixture.cli(&["status"])["project"]["title"], "Heron");
    fixture.cli(&["undo"]);
    window.wait_for_text("[data-action=edit-project]", "film");
}

#[test]
fn a_take_arrives_after_a_change_of_room_and_a_reload() {
    let fixture = Fixture::with_shots(&["A fox runs, pan left, 6s"]);
    let window = fixture.open();
    window.press("Ctrl+G");
    window.wait_for_toast("Queued 3 takes");
    window.press("Ctrl+4");
    window.wait_for("main[data-room=check]");
    window.reload();
    window.wait_for("main[data-room=check]");
    window.wait_for_text("[data-action=next-step]", "Review takes");
    assert_eq!(fixture.cli(&["takes", "list"])["takes"].as_array().map(Vec::len), Some(3));
}

#[test]
fn an_edit_after_the_folder_is_renamed_is_refused_in_plain_sight() {
    let fixture = Fixture::with_shots(&["A fox runs, pan left, 1s"]);
    let window = fixture.open();
    let moved = fixture.path("moved");
    fs::rename(fixture.project(), &moved).unwrap();
    window.press("Ctrl+1 N");
    window.wait_for("main :is(input, textarea):focus");
    window.type_text("A heron lands");
    window.press("Enter");
    window.wait_for_text(".toast[role=alert]", "moved");
    assert!(!fixture.project().exists(), "the old folder was made again");

    fs::rename(&moved, fixture.project()).unwrap();
    assert_eq!(fixture.cli(&["shots", "list"])["shots"].as_array().map(Vec::len), Some(1));
    retitle(&window, "Back again");
    window.wait_for_text(".top-bar", "Back again");
}

#[test]
fn footage_is_added_through_the_native_dialog() {
    let fixture = Fixture::with_shots(&["A fox runs, pan left, 1s"]);
    let clip = fixture.clip("from elsewhere.mp4", "testsrc2=s=320x180:r=24:d=1");
    let window = fixture.open();
    window.press("Ctrl+K");
    window.wait_for(".palette input:focus");
    window.type_text("fox");
    window.wait_for_text(".palette [aria-selected=true]", "Shot 010");
    window.press("Enter");
    window.wait_for("main[data-room=review]");
    window.command("Add footage");
    window.choose_file("Add footage to shot 010", &clip);
    window.wait_for_toast("Added 1 take");
    assert_eq!(fixture.cli(&["takes", "list"])["takes"][0]["source"], "from elsewhere.mp4");
}

#[test]
fn the_palette_adds_music_from_another_room_when_it_is_asked_for_audio() {
    let fixture = Fixture::with_shots(&["A fox runs, pan left, 1s"]);
    let song = fixture.clip("song.mp4", "color=s=16x16:d=2[out0];sine=d=2[out1]");
    fixture.cli(&["takes", "add", "010", &fixture.still("fox.png", [220, 50, 50])]);
    let window = fixture.open();
    window.press("Ctrl+K");
    window.wait_for(".palette input:focus");
    window.type_text("import audio");
    window.wait_for_text(".palette [aria-selected=true]", "Add music");
    window.press("Enter");
    window.choose_file("Add music", &song);
    window.wait_for("main[data-room=cut] [data-part=music1]");
}

#[test]
fn an_action_that_an_empty_cut_cannot_do_says_so_and_does_not_run_later() {
    let fixture = Fixture::with_shots(&["A fox runs, pan left, 1s"]);
    let window = fixture.open();
    window.command("Add music");
    window.wait_for_toast("“Add music” needs a cut");
    fixture.cli(&["takes", "add", "010", &fixture.still("fox.png", [220, 50, 50])]);
    window.wait_for(".cut-workplace");
    // A file dialog would hold the keyboard.
    window.press("Ctrl+K");
    window.wait_for(".palette input:focus");
}

pub fn retitle(window: &Window, title: &str) {
    window.command("Title, budget and notes");
    crate::board::retype(window, "dialog [name=title]", title);
    window.wait_for_none("dialog");
}

#[test]
fn a_palette_that_is_opened_before_its_room_is_ready_gains_the_rooms_commands() {
    let fixture = crate::check::fixture_with_a_fault();
    let window = fixture.open();
    window.press("Ctrl+1");
    window.holding_replies("follow_cut", || {
        window.press("Ctrl+5");
        window.wait_for("main[data-room=cut]");
        window.press("Ctrl+K");
    });
    window.wait_for(".palette input:focus");
    window.type_text("Zoom to fit");
    window.wait_for_text(".palette [aria-selected=true]", "Zoom to fit");
}

#[test]
fn a_tests_click_follows_a_button_that_moves_as_the_pointer_comes() {
    let fixture = Fixture::with_shots(&["A fox runs, 1s"]);
    let window = fixture.open();
    let push_down = "addEventListener('pointermove', () => (document.body.style.paddingTop = '80px'), { once: true })";
    window.script(push_down, &[]);
    window.click("[data-action=go-look]");
    window.wait_for("main[data-room=look]");
}

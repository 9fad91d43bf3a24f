//! The Start room.

use std::fs;

use shotlock_e2e::{Fixture, Window, eventually};

#[test]
fn a_project_is_made_closed_and_opened_again_by_keyboard() {
    let fixture = Fixture::empty();
    let window = Window::launch(&fixture, None, &[]);
    window.tab_to(".start-template", "Social clip");
    window.press("Enter");
    window.wait_until("document.querySelector('dialog [aria-label=\"In the folder\"]')?.value");
    window.press("Ctrl+A Backspace Enter");
    window.wait_for_text("dialog .banner", "Give the project a name");
    window.type_text("Act 1/2");
    window.press("Enter");
    window.wait_for_text(".top-bar", "Act 1/2");
    let made = Fixture::at(fixture.path("Shotlock/Act 1-2").as_ref()).cli(&["status"]);
    assert_eq!(made["project"]["size"], "1080x1920");

    window.press("Ctrl+W");
    window.tab_to(".start-recent .card", "Act 1/2");
    window.press("Enter");
    window.wait_for_text(".top-bar", "Act 1/2");
}

#[test]
fn a_project_is_opened_by_dialog_or_drop_and_marked_once_it_has_gone() {
    let fixture = Fixture::with_shots(&["A fox runs, pan left, 1s"]);
    let folder = fixture.path("film");
    let window = Window::launch(&fixture, Some(fixture.path("nowhere").as_ref()), &[]);
    window.wait_for_text(".banner[role=alert]", "nowhere is not a Shotlock project");
    window.press("Ctrl+O");
    window.choose_file("Open a project", &folder);
    window.wait_for("main[data-room]");
    window.wait_for_none("body > .banner");

    window.press("Ctrl+W");
    let [red, _, blue] = window.pixels(".start-recent img").get_pixel(10, 10).0;
    assert!(red > blue + 40, "the thumbnail is not one of the orange references");
    window.drop_files(".start header", &[&folder]);
    window.wait_for("main[data-room]");

    window.press("Ctrl+W");
    window.wait_for(".start-recent");
    fs::rename(&folder, fixture.path("elsewhere")).unwrap();
    window.reload();
    window.wait_for_text(".start-recent", "Moved or deleted");
    window.tab_to(".start-recent > .square", "");
    window.press("Enter");
    window.wait_for_none(".start-recent");
}

#[test]
fn the_window_comes_back_at_the_size_that_it_had() {
    let fixture = Fixture::empty();
    let window = Window::launch(&fixture, None, &[]);
    window.resize(1111, 700);
    window.native().xdotool(&["key", "ctrl+q"]);
    let saved = fixture.path(".config/studio.shotlock.window/.window-state.json");
    eventually("the window's state to be saved", || {
        fs::read_to_string(&saved).ok().filter(|state| state.contains("1111"))
    });
    drop(window);
    Window::launch(&fixture, None, &[]).wait_until("innerWidth === 1111");
}

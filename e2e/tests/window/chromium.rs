//! The rooms in Chromium, which is the engine of the window on Windows. `./dev cross page` runs every test there.

use std::process::Command;

use shotlock_e2e::{eventually, json};

#[test]
fn each_room_opens_and_fits_and_the_cut_plays() {
    if Command::new("chromedriver").arg("--version").output().is_err() {
        return shotlock_stand_ins::skipped("the rooms in Chromium", "chromedriver is not installed");
    }
    let fixture = crate::check::fixture_with_a_fault();
    let window = fixture.open().in_chromium(&fixture);
    window.crash_on_exceptions();
    window.wait_until("navigator.userAgent.includes('Chrome/')");
    window.resize(1280, 720);
    for (keys, awaited) in [
        ("Ctrl+1", ".board-shot"),
        ("Ctrl+2", ".look-overview"),
        ("Ctrl+3", ".review-stage canvas[aria-busy=false]"),
        ("Ctrl+4", "[data-gate=unchecked]"),
        ("Ctrl+5", ".cut-item"),
    ] {
        window.press(keys);
        window.wait_for(awaited);
        assert_eq!(window.script(include_str!("layout.js"), &[]), json!([]), "in the room of {keys}");
    }

    // The test card's left edge is red.
    window.press("Home Space");
    window.wait_for_text(".cut-timecode", "00:00:03:23");
    eventually("the last frame", || {
        let picture = window.pixels(crate::cut::SCREEN);
        (picture.get_pixel(4, picture.height() / 2)[0] > 200).then_some(())
    });
}

//! The Cut room and the export.

use std::fs;

use shotlock_e2e::{Desk, Window, eventually};

const SCREEN: &str = ".cut-stage canvas";

/// A red second that is picked, then a blue one that is not.
fn red_then_blue() -> Desk {
    let desk = Desk::with_shots(&["A red card, static, 1s", "A blue card, static, 1s"]);
    for (shot, colour) in [("010", "red"), ("020", "blue")] {
        let clip = desk.clip(&format!("{colour}.mp4"), &format!("color={colour}:s=320x180:r=24:d=1"));
        desk.cli(&["takes", "add", shot, &clip]);
    }
    desk.cli(&["pick", "t1"]);
    desk
}

fn wait_for_channel(window: &Window, channel: usize) {
    eventually(&format!("channel {channel} to fill the picture"), || {
        let picture = window.pixels(SCREEN);
        (picture.get_pixel(picture.width() / 2, picture.height() / 2)[channel] > 200).then_some(())
    });
}

#[test]
fn the_cut_steps_and_plays_across_its_shots_by_keyboard() {
    let desk = red_then_blue();
    let window = desk.open();
    window.press("Ctrl+5");
    window.wait_for(".cut-item[data-shot='020'] [data-mark=Stand-in]");
    window.press("Home Down");
    wait_for_channel(&window, 2);
    window.press("Left");
    wait_for_channel(&window, 0);
    window.wait_for_text(".cut-timecode", "0:00:23");
    window.press("Home Space");
    window.wait_for_text(".cut-timecode", "0:01:23");
    window.wait_for(".cut-transport [aria-label=Play]");
    wait_for_channel(&window, 2);
    window.press("Enter");
    window.wait_for(".review-tile[data-take=t2]");
    window.wait_for_text(".review-time", "frame 23");
}

#[test]
fn the_gate_refuses_a_final_export_and_lets_a_draft_through() {
    let desk = red_then_blue();
    let window = desk.open();
    window.press("Ctrl+E");
    window.wait_for_text("dialog [data-gate=closed]", "No pick in 1 shot");
    window.tab_to("dialog .segmented button", "Final");
    window.press("Enter");
    window.tab_to("dialog [type=submit]", "Export");
    window.press("Enter");
    window.wait_for_text(".cut-refusal", "020");
    assert_eq!(fs::read_dir(desk.project().join("exports")).unwrap().count(), 0);

    window.press("Ctrl+E");
    window.wait_for_text("dialog [type=submit]:focus", "Export a draft");
    window.press("Enter");
    window.wait_for_text(".cut-result", "film-draft.mp4");
    assert_eq!(desk.probe(&desk.path("film/exports/film-draft.mp4"))["nb_read_frames"], "48");
}

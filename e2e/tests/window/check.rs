//! The Check room.

use shotlock_e2e::{Desk, Window};

/// Two picked shots of footage. The second goes black from frame 24 to 36.
pub fn desk_with_a_fault() -> Desk {
    let desk = Desk::with_shots(&["A test card, 2s", "A test card with a dropout, 2s"]);
    let card = "testsrc2=s=320x180:r=24:d=2";
    let dropout = format!("{card},drawbox=t=fill:c=black:enable='between(n,24,35)'");
    for (shot, take, graph) in [("010", "t1", card), ("020", "t2", &dropout)] {
        desk.cli(&["takes", "add", shot, &desk.clip(&format!("{shot}.mp4"), graph)]);
        desk.cli(&["pick", take]);
    }
    desk
}

fn run_qc(window: &Window) {
    window.press("Ctrl+4");
    window.wait_for("[data-gate=unchecked]");
    window.wait_for_count("[data-mark=not-checked]", 6);
    window.command("Run QC");
    window.wait_for("[data-gate=closed]");
    window.wait_for(".check-finding[data-code=black][aria-current=true]");
}

#[test]
fn a_finding_is_followed_to_its_frame_and_waived_by_keyboard() {
    let desk = desk_with_a_fault();
    let window = desk.open();
    run_qc(&window);
    window.wait_for_text("[data-pass=technical][data-mark=error]", "1 error");
    window.wait_for_text(".check-finding[data-code=black] .check-facts", "24 to 35");
    assert!(window.pixels(".check-finding[data-code=black] img").pixels().all(|pixel| pixel.0 < [16; 3]));

    window.press("Enter");
    window.wait_for(".review-tile[data-take=t2]");
    window.wait_for_text(".review-time", "frame 24");

    window.press("Ctrl+4");
    window.wait_for(".check-finding[data-code=black][aria-current=true]");
    window.press("W");
    window.wait_for("dialog [name=reason]:focus");
    window.type_text("The lights go out");
    window.press("Enter");
    window.wait_for("[data-gate=open]");
    window.wait_for_text(".check-waiver", "The lights go out");
    assert_eq!(desk.cli(&["export", "-o", "film.mp4"])["frames"], 96);

    window.press("Shift+W");
    window.wait_for("[data-gate=closed]");
}

#[test]
fn a_failing_shot_is_flagged_with_what_was_found_and_re_run() {
    let desk = desk_with_a_fault();
    let window = desk.open();
    run_qc(&window);
    window.press("F");
    window.wait_until("document.querySelector('dialog [name=note]:focus')?.value.includes('black')");
    window.press("Enter");
    window.wait_for_text(".check-findings .banner", "Flagged: Shot 020");
    window.press("Shift+R");
    window.wait_for_text(".toast", "The batch is done: 3 takes");
    assert_eq!(desk.cli(&["takes", "list", "020"])["takes"][3]["parent"], "t2");

    desk.cli(&["pick", "t3"]);
    window.wait_for_none(".check-finding[data-code=black]");
    window.wait_for_text(".check-clear", "has not been checked");
}

//! Dialogs, and what lies over them and comes after them.

use shotlock_e2e::{Fixture, Window, json};

use crate::check::fixture_with_a_fault;

/// Whether an element that matches `first` overlaps one that matches `second`. Both must be on show.
fn overlap(window: &Window, first: &str, second: &str) -> bool {
    let body = "const [first, second] = [...arguments].map((selector) =>
            [...document.querySelectorAll(selector)].map((e) => e.getBoundingClientRect()).filter((box) => box.width));
        if (!first.length || !second.length) return null;
        const meet = (a, b) => a.left < b.right && b.left < a.right && a.top + 1 < b.bottom && b.top + 1 < a.bottom;
        return first.some((a) => second.some((b) => meet(a, b)));";
    window.script(body, &[json!(first), json!(second)]).as_bool().expect("both are on show")
}

#[test]
fn space_plays_after_a_control_was_used_with_the_pointer() {
    let fixture = fixture_with_a_fault();
    let window = fixture.open();
    let space_plays = || {
        window.wait_for(".cut-transport [aria-label=Play]");
        window.press("Home");
        window.wait_for_text(".cut-timecode", "00:00:00:00");
        window.press("Space");
        window.wait_until("document.querySelector('.cut-timecode').textContent !== '00:00:00:00'");
        window.press("K");
        assert_eq!(window.texts("dialog"), [""; 0]);
    };
    window.press("Ctrl+5");
    for opener in ["[data-action=export]", "[data-action=edit-project]"] {
        window.click(opener);
        window.click_text("dialog button", "Cancel");
        window.wait_for_none("dialog");
        space_plays();
    }
    window.click_text(".cut-pages button", "Sound");
    window.click("[data-field=mute] input");
    space_plays();

    window.click("[data-action=generators]");
    window.wait_for("tr[data-generator]");
    window.click("dialog [name=add]");
    window.wait_for(".generator-form");
    window.press("Escape");
    window.wait_for("tr[data-generator]");
    window.press("Escape");
    window.wait_for_none("dialog");
    space_plays();

    // Whoever came by Tab gets their place back.
    window.tab_to("[data-action=export]", "");
    window.press("Enter");
    window.wait_for("dialog[open]");
    window.press("Escape");
    window.wait_for("[data-action=export]:focus");
}

#[test]
fn a_late_reply_to_a_waiver_or_a_drive_leaves_the_next_opening_alone() {
    let fixture = fixture_with_a_fault();
    fixture.cli(&["shots", "set", "020", &format!("plate={}", fixture.still("plate.png", [220, 50, 50]))]);
    fixture.shotlock().arg("-C").arg(fixture.project()).arg("qc").output().unwrap();
    let window = fixture.open();
    window.keep_toasts();
    window.press("Ctrl+4");
    window.wait_for(".check-finding[aria-current=true]");
    let open_again = |field: &str| {
        window.press("Escape");
        window.wait_for_none("dialog");
        window.press("W");
        window.wait_for(field);
    };
    let reason = "dialog [name=reason]:focus";
    window.holding_replies("waive", || {
        window.press("W");
        window.wait_for(reason);
        window.type_text("Meant");
        window.press("Enter");
        open_again(reason);
    });
    window.wait_for_text("dialog .toast", "Waived");
    window.wait_for(reason);

    window.press("Escape Ctrl+1");
    window.click("[data-shot='020']");
    window.holding_replies("record_drive", || {
        window.press("W");
        window.wait_for(".story-drive:focus");
        window.press("Space");
        window.wait_for("dialog [type=submit]:enabled");
        window.press("Enter");
        open_again(".story-drive:focus");
    });
    window.wait_for_text("dialog .toast", "follows your drive");
    window.wait_for(".story-drive:focus");
}

#[test]
fn news_from_the_background_leaves_an_offer_to_undo_on_show() {
    let fixture = fixture_with_a_fault();
    fixture.shotlock().arg("-C").arg(fixture.project()).arg("qc").output().unwrap();
    let window = fixture.open();
    window.keep_toasts();
    window.press("Ctrl+4");
    window.wait_for(".check-finding[aria-current=true]");
    window.press("W");
    window.wait_for("dialog [name=reason]:focus");
    window.type_text("Meant");
    window.press("Enter");
    // The waiver starts another QC run.
    window.wait_for_toast("QC found");
    window.wait_for_text(".toast", "Waived");
}

#[test]
fn a_toast_covers_no_dialog_and_can_be_closed_from_one() {
    let fixture = Fixture::with_shots(&["A fox runs, pan left, 1s"]);
    let window = fixture.open();
    window.resize(1024, 600);
    window.click("[data-action=edit-project]");
    let refuse_a_budget = || {
        window.fill("dialog [name=budget]", "plenty");
        window.press("Enter");
        window.wait_for_text(".toast[role=alert]", "plenty");
    };
    refuse_a_budget();
    assert!(!overlap(&window, ".toast", "dialog form"));
    window.click(".toast [aria-label=Dismiss]");
    window.wait_for_none(".toast");

    // It outlasts its dialog, and gives way to the next.
    refuse_a_budget();
    window.press("Escape");
    window.point(".toasts .toast", [0.5; 2]);
    window.press("Ctrl+K");
    window.wait_for(".toasts[hidden]");
    window.press("Escape");
    window.point(".toasts .toast", [0.5; 2]);
}

#[test]
fn a_tooltip_keeps_off_an_error() {
    let fixture = fixture_with_a_fault();
    fixture.shotlock().arg("-C").arg(fixture.project()).arg("qc").output().unwrap();
    let window = fixture.open();
    window.press("Ctrl+4");
    window.wait_for(".banner[data-tone=bad]");
    let button = ".toolbar [data-action=run-qc]";
    window.hover(window.point(button, [0.5; 2]));
    window.wait_for_text(".tooltip:popover-open:not(.crowded)", "Run QC (Ctrl Shift C)");
    assert!(!overlap(&window, ".tooltip", ".banner[data-tone=bad]"));
    // With a title, the system would show a tooltip of its own.
    window.wait_for(&format!("{button}[title='']"));

    window.hover(window.point(".check-findings h2", [0.5; 2]));
    window.wait_for_none(".tooltip:popover-open");
    window.wait_for(&format!("{button}[title^='Run QC']"));
}

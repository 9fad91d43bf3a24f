//! Keys that come faster than the takes do.

use shotlock_e2e::{Fixture, Value, Window, eventually, json};

use super::wait_for_shot;

/// Notes each verdict as it is sent, with the shot on the canvas and whether the focused tile has a picture.
const WATCH_VERDICTS: &str = "const tauri = __TAURI__;
    window.verdicts = [];
    const invoke = (command, message) => {
        if (message.name === 'judge_take') {
            const canvas = document.querySelector('.review-stage canvas');
            const [x, y] = [canvas.width / 2, canvas.height / 2];
            const [red] = canvas.getContext('2d').getImageData(x, y, 1, 1).data;
            verdicts.push([JSON.parse(message.arguments).take, canvas.dataset.shot, red > 50]);
        }
        return tauri.core.invoke(command, message);
    };
    window.__TAURI__ = { ...tauri, core: { ...tauri.core, invoke } };";

/// A Review room on the first of so many shots, each with one red take.
fn review_of(shots: usize) -> (Fixture, Window) {
    let fixture = Fixture::with_shots(&vec!["A red card, static, 6f"; shots]);
    let clip = fixture.clip("red.mp4", "color=red:s=320x180:r=24:d=0.25");
    for shot in 1..=shots {
        fixture.cli(&["takes", "add", &format!("0{shot}0"), &clip]);
    }
    let window = fixture.open();
    wait_for_shot(&window, "010");
    (fixture, window)
}

fn verdicts(fixture: &Fixture) -> Value {
    fixture.cli(&["takes", "list"])["takes"].as_array().unwrap().iter().map(|take| take["verdict"].clone()).collect()
}

#[test]
fn nine_quick_picks_each_land_on_a_take_that_is_on_show() {
    let (fixture, window) = review_of(9);
    window.script(WATCH_VERDICTS, &[]);
    window.holding_replies("list_takes", || {
        window.press_quickly("P P P P P P P P");
        window.wait_for(".waiting-keys");
        window.click("[data-action=pick]");
    });
    window.wait_for_text(".review-strip", "9 of 9 picked");
    let expected: Vec<_> = (1..=9).map(|nth| json!([format!("t{nth}"), format!("0{nth}0"), true])).collect();
    assert_eq!(window.script("return verdicts", &[]), json!(expected));
    assert_eq!(verdicts(&fixture), json!(vec!["picked"; 9]));
}

#[test]
fn verdicts_a_typed_flag_and_undo_keep_their_order_behind_a_slow_reply() {
    let (fixture, window) = review_of(4);
    window.holding_replies("judge_take", || {
        window.press_quickly("X U P F");
        window.type_text("px, or so");
        window.press_quickly("Enter P Ctrl+Z X");
    });
    let expected = json!(["picked", null, "rejected", null]);
    eventually("every key to have landed", || (verdicts(&fixture) == expected).then_some(()));
    window.press("Up");
    window.wait_for_text(".review-flag", "px, or so");
}

#[test]
fn keys_that_are_waiting_never_land_on_a_shot_that_was_clicked_later() {
    let (fixture, window) = review_of(4);
    window.holding_replies("judge_take", || {
        window.press_quickly("P P");
        window.click(".review-shot[data-shot='040']");
    });
    wait_for_shot(&window, "040");
    window.wait_for_count(".review-shot[data-standing=picked]", 2);

    window.holding_replies("judge_take", || {
        window.press_quickly("X Up P");
        window.wait_for_text(".waiting-keys", "1 key");
        window.press("Escape");
        window.wait_for_toast("Dropped 1 key");
    });
    window.wait_for_none(".waiting-keys");
    assert_eq!(verdicts(&fixture), json!(["picked", "picked", null, "rejected"]));
}

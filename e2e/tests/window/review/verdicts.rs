//! A whole review from the keyboard, and notes drawn on a frame.

use shotlock_e2e::{Fixture, Value, Window, eventually, json};

use super::{TILE, add_numbered, pictures, wait_for_frames, wait_for_shot};

const SENTENCES: [&str; 3] = ["A fox runs, pan left, 1s", "A heron lands, push in, 1s", "An owl waits, tilt up, 1s"];

fn take(fixture: &Fixture, number: usize) -> Value {
    fixture.cli(&["takes", "list"])["takes"][number - 1].take()
}

fn wait_for_verdict(window: &Window, fixture: &Fixture, number: usize, verdict: Option<&str>) {
    eventually(&format!("t{number} to be {verdict:?}"), || {
        (take(fixture, number)["verdict"] == json!(verdict)).then_some(())
    });
    // Undo is of the last edit that the page has heard of.
    window.wait_for_count(&format!("[data-take=t{number}][data-verdict]"), usize::from(verdict == Some("rejected")));
}

fn write(window: &Window, key: &str, text: &str) {
    window.press(key);
    window.wait_for(".review-writing input:focus");
    window.type_text(text);
}

#[test]
fn a_review_needs_no_mouse() {
    let fixture = Fixture::with_shots(&SENTENCES);
    fixture.cli(&["generate", "--takes", "2"]);
    let ids: Vec<_> = (1..=6).map(|number| take(&fixture, number)).map(|take| take["shot"].clone()).collect();
    assert_eq!(ids, ["010", "010", "020", "020", "030", "030"]);
    fixture.cli(&["pick", "t1"]);
    let window = fixture.open();
    window.resize(1280, 720);
    wait_for_shot(&window, "020");

    window.press("X");
    window.wait_for_text("[data-take=t3] .badge", "Rejected");
    wait_for_verdict(&window, &fixture, 3, Some("rejected"));
    window.press("U");
    wait_for_verdict(&window, &fixture, 3, None);
    window.press("2 P");
    wait_for_shot(&window, "030");
    window.wait_for_text(".review-shot[data-shot='020']", "Picked");
    window.press("Ctrl+Z");
    wait_for_shot(&window, "020");
    wait_for_verdict(&window, &fixture, 4, None);
    window.press("Ctrl+Shift+Z");
    window.wait_for_text("[data-take=t4] .badge", "Picked");

    window.press("Shift+Down");
    wait_for_shot(&window, "030");
    write(&window, "2 F", "px: lower, <b>warmer</b>");
    window.press("Enter");
    window.wait_for_text(".review-flag", "px: lower, <b>warmer</b>");
    assert_eq!(take(&fixture, 6)["verdict"], Value::Null, "keys fired while typing");
    window.press("Shift+R");
    window.wait_for("[data-take=t7]");
    assert_eq!(take(&fixture, 7)["parent"], "t6");

    window.press("3 E");
    window.wait_for_text(".review-lineage [aria-current]", "Take 3");
    assert_eq!(window.texts(".review-lineage li")[0].trim(), "Take 2t6");
    window.wait_for_text(".review-difference", "How it differs from take 2");
    let differing = window.texts(".review-difference dt");
    assert!(differing.contains(&"Seed".into()) && !differing.contains(&"Generator".into()), "{differing:?}");
    window.wait_for_text(".review-panel", "gouache");

    window.press("Escape Up");
    wait_for_shot(&window, "020");
    window.command("Advance after a pick");
    window.press("R");
    eventually("a re-run of 020", || fixture.cli(&["takes", "list", "020"])["takes"].get(2).map(drop));
    window.press("1 P");
    window.wait_for_text("[data-take=t3] .badge", "Picked");
    wait_for_shot(&window, "020");
}

#[test]
fn a_frame_is_trimmed_to_noted_and_reused() {
    let fixture = Fixture::with_shots(&SENTENCES[..1]);
    (1..=2).for_each(|take| add_numbered(&fixture, "010", take, "24", 24, ""));
    let window = fixture.open();
    window.resize(1280, 720);
    window.press("Ctrl+3");
    wait_for_frames(&window, &[(1, 0), (2, 0)]);
    notes_stay_on_their_frame(&window);

    window.command("Use this frame as a reference");
    window.wait_for_toast("is now a reference");
    window.press("Home B B B B");
    window.wait_for_text(TILE, "Reference 4 of 4");
    wait_for_frames(&window, &[(1, 0), (2, 0), (2, 3)]);
    window.command("Use this frame as the plate");
    window.wait_for_toast("plate");
    assert!(fixture.cli(&["shots", "list"])["shots"][0]["plate"].is_object());

    window.press("B Right Right Right Right I");
    // Trimmed takes line up by the frames that the cut would start on.
    wait_for_frames(&window, &[(1, 0), (2, 4)]);
    window.press("Right Right Right Right Right O");
    window.wait_for_toast("Frame 9 now ends this take");
    assert_eq!(take(&fixture, 2)["first_frame"], 4);
    assert_eq!(take(&fixture, 2)["end_frame"], 10);
    assert!(take(&fixture, 1)["end_frame"].is_null());
    window.press("Ctrl+Z");
    window.wait_for_toast("Undone");
    window.press("Ctrl+Z");
    eventually("the trim to be undone", || (take(&fixture, 2)["first_frame"] == 0).then_some(()));
}

/// Whether each tile has ink at these fractions of it. Nothing else in a numbered take has that colour.
fn wait_for_ink(window: &Window, places: &[[f64; 2]], expected: [bool; 2]) {
    let has_ink = |tile: &image::RgbImage, [across, down]: [f64; 2]| {
        let (x, y) = ((f64::from(tile.width()) * across) as u32, (f64::from(tile.height()) * down) as u32);
        (y - 2..y + 3).any(|y| tile.get_pixel(x, y).0 == [0xf7, 0xae, 0x45])
    };
    eventually(&format!("ink on {expected:?}"), || {
        let tiles = pictures(window);
        places.iter().all(|&place| tiles.iter().map(|tile| has_ink(tile, place)).eq(expected)).then_some(())
    });
}

fn notes_stay_on_their_frame(window: &Window) {
    write(window, "2 Right Right Right C", "The <i>ear</i> clips");
    let corner = "const box = document.querySelector('[data-take=t2]').getBoundingClientRect(); return [box.x, box.y, box.width, box.height]";
    let [x, y, width, height]: [f64; 4] = serde_json::from_value(window.script(corner, &[])).unwrap();
    let point = |[across, down]: [f64; 2]| [x + width * across, y + height * down];
    for (tool, from, to) in
        [("Pen", [0.2, 0.1], [0.4, 0.1]), ("Arrow", [0.6, 0.1], [0.8, 0.3]), ("Box", [0.2, 0.4], [0.6, 0.7])]
    {
        window.click(&format!(".review-writing [aria-label={tool}]"));
        window.drag(point(from), point(to));
    }
    let inked = [[0.3, 0.1], [0.7, 0.2], [0.55, 0.4], [0.25, 0.7]];
    window.press("Enter");
    window.wait_for_text(".review-said", "The <i>ear</i> clips");
    wait_for_ink(window, &inked, [false, true]);
    window.press("1 Right");
    wait_for_ink(window, &inked, [false, false]);

    window.reload();
    wait_for_frames(window, &[(1, 0), (2, 0)]);
    window.wait_for(".review-pin");
    // QC works in the background, and its findings on the first frame may or may not have come yet.
    window.press("Right T Shift+C");
    wait_for_frames(window, &[(1, 3), (2, 3)]);
    window.wait_for_text(".review-entry[aria-current]", "The <i>ear</i> clips");
    wait_for_ink(window, &inked, [false, true]);
    window.tab_to("[aria-label='Remove the note']", "");
    window.press("Enter");
    wait_for_ink(window, &inked, [false, false]);
    window.press("Escape");
}

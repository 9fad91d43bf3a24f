//! State, choices, a driven camera and a character's lines.

use std::fs;

use shotlock_e2e::{Fixture, Value, Window, eventually, json};

const RED: [u8; 3] = [220, 50, 50];
const BLUE: [u8; 3] = [50, 50, 220];

fn set(window: &Window, shot: &str, field: &str, text: &str) {
    window.click(&format!("[data-shot='{shot}']"));
    window.wait_for_text(".board-details h2", shot);
    window.press("C");
    window.wait_for(".board-story .input:focus");
    window.fill(&format!(".board-story [aria-label={field}]"), text);
    window.press("Enter");
}

fn is_mostly(window: &Window, selector: &str, channel: usize) -> Option<()> {
    let picture = window.pixels(selector);
    let middle = picture.get_pixel(picture.width() / 2, picture.height() / 3).0;
    (i32::from(middle[channel]) - i32::from(middle[2 - channel]) > 60).then_some(())
}

#[test]
fn a_story_is_written_reviewed_by_variant_played_and_exported_along_a_path() {
    let fixture = Fixture::with_shots(&["A road forks, 12f", "A stone falls, 12f", "The lamp hangs, 12f"]);
    fixture.cli(&["cast", "add", "Lamp", "--kind", "prop"]);
    fixture.cli(&["shots", "set", "030", &format!("plate={}", fixture.still("lit.png", RED))]);
    let window = fixture.open();
    window.click("[data-shot='010']");
    window.wait_for(".board-story [aria-expanded=false]");
    assert_eq!(window.texts("[aria-label=View] button"), ["Cards", "Table"], "a linear film never meets the story");

    window.press("Ctrl+2 V");
    window.click_text(".look-sheet button", "Add a variable");
    window.wait_for("[aria-label='A new variable']:focus");
    window.type_text("lamp: lit | broken");
    window.press("Enter");
    window.fill("[aria-label='Words for broken']", "in shards");
    window.press("Enter Ctrl+1");
    set(&window, "020", "Changes", "lamp = smashed");
    window.wait_for_toast("Use one of: lit, broken");
    window.wait_until("document.querySelector('.board-story [aria-invalid]')?.value === 'lamp = smashed'");
    window.press("Escape");
    set(&window, "020", "Changes", "lamp = broken");
    window.wait_for_text("[data-shot='030'] .board-remark", "lamp broken");
    set(&window, "010", "Choices", "Throw it -> 020; Walk on -> 030");
    window.click_text("[aria-label=View] button", "Story");
    window.wait_for_text(".board-node[data-shot='030']", "2 variants");
    assert_eq!(window.texts(".board-choice"), ["Throw it", "Walk on"]);

    fixture.cli(&["story", "plate", "030", "lamp=broken", &fixture.still("broken.png", BLUE)]);
    fixture.cli(&["lock"]);
    fixture.cli(&["generate", "--takes", "1"]);
    window.click(".board-node[data-shot='030']");
    window.press("Enter");
    let takes = fixture.cli(&["takes", "list", "030"])["takes"].as_array().unwrap().clone();
    for variant in ["lamp=lit", "lamp=broken"] {
        let take = takes.iter().find(|take| take["variant"] == variant).unwrap()["id"].as_str().unwrap();
        window.wait_for(&format!(".review-tile[data-take={take}]"));
        window.wait_for_count(".review-tile[data-take]", 1);
        window.press("P");
    }
    eventually("both variants to be picked", || {
        (fixture.cli(&["shots", "list"])["shots"][2]["standing"] == "picked").then_some(())
    });

    window.command("Play the story");
    for (key, state, channel) in [("1", "lamp: broken", 2), ("2", "lamp: lit", 0)] {
        window.wait_for_count(".story-choices button", 2);
        window.press(key);
        window.wait_for(".story-choices h3");
        window.wait_for_text(".story-state", state);
        eventually("the variant's own picture", || is_mostly(&window, ".story-picture canvas", channel));
        window.press("R");
    }
    window.press("Escape Ctrl+E");
    window.fill("dialog [name=path]", "Throw it");
    window.press("Enter");
    window.wait_for_text(".cut-result", "36 frames");
}

#[test]
fn the_export_dialog_counts_only_what_is_on_the_path() {
    let fixture = Fixture::with_shots(&["A road forks, 12f", "The lamp hangs, 12f", "No one comes here, 12f"]);
    fixture.cli(&["cast", "add", "Lamp", "--kind", "prop"]);
    fixture.cli(&["story", "variable", "Lamp", "lamp: lit | broken"]);
    fixture.cli(&["story", "value", "lamp", "broken", "--describe", "in shards"]);
    fixture.cli(&["shots", "set", "010", "choices=Walk on -> 020; Throw it -> 020 then lamp = broken"]);
    fixture.cli(&["shots", "set", "020", "ending=Home"]);
    let still = fixture.still("road.png", RED);
    let pick = |slot: &[&str]| {
        let added = fixture.cli(&[&["takes", "add"], slot, &[&still]].concat());
        fixture.cli(&["pick", added["takes"][0]["id"].as_str().unwrap()]);
    };
    pick(&["010"]);
    pick(&["020", "--variant", "lamp=lit"]);
    let window = fixture.open();
    window.press("Ctrl+E");
    for (path, unpicked, button) in
        [("Throw it", "1 shot", "Export a draft"), ("Walk on", "", "Export"), (" ", "2 shots", "Export a draft")]
    {
        window.fill("dialog [name=path]", path);
        window.wait_for(if unpicked.is_empty() { "dialog [data-gate=unchecked]" } else { "dialog [data-gate=closed]" });
        window.wait_for_text("dialog .gate", unpicked);
        eventually(button, || (window.texts("dialog [type=submit]") == [button]).then_some(()));
    }
    window.fill("dialog [name=path]", "Swim");
    window.wait_for_text("dialog [name=path] ~ .field-help", "Walk on");

    window.click("dialog [data-preset=web]");
    window.click("dialog [data-preset=master]");
    window.wait_for_text("dialog .gate", "No pick in 1 shot");
    pick(&["020", "--variant", "lamp=broken"]);
    window.wait_for("dialog [data-gate=unchecked]");
}

#[test]
fn a_drive_is_seen_over_any_states_plate() {
    let fixture = Fixture::with_shots(&["The lamp hangs, 12f"]);
    fixture.cli(&["cast", "add", "Lamp", "--kind", "prop"]);
    fixture.cli(&["story", "variable", "Lamp", "lamp: lit | broken"]);
    fixture.cli(&["story", "plate", "010", "lamp=lit", &fixture.still("lit.png", RED)]);
    fixture.cli(&["story", "plate", "010", "lamp=broken", &fixture.still("broken.png", BLUE)]);
    let window = fixture.open();
    window.click("[data-shot='010']");
    window.press("W");
    window.wait_for(".story-drive:focus");
    eventually("the first plate", || is_mostly(&window, ".story-drive canvas", 0));
    assert_eq!(window.texts("[aria-label='The plate to drive over'] option"), ["lamp = lit", "lamp = broken"]);
    window.choose("[aria-label='The plate to drive over']", "1");
    eventually("the second plate", || is_mostly(&window, ".story-drive canvas", 2));
    window.wait_for(".story-drive:focus");
}

#[test]
fn a_drive_with_keys_and_the_pointer_becomes_the_shots_move() {
    let fixture = Fixture::with_shots(&["A road forks, 12f"]);
    fixture.cli(&["shots", "set", "010", &format!("plate={}", fixture.still("plate.png", RED))]);
    let window = fixture.open();
    window.click("[data-shot='010']");
    window.press("W");
    window.wait_until("document.querySelector('.story-drive:focus canvas')?.height === 360");
    let picture = || window.pixels(".story-drive canvas");
    let before = picture();
    window.press("Space");
    window.holding("w", || eventually("the picture to move", || (picture() != before).then_some(())));
    window.drag(window.point(".story-drive", [0.5, 0.5]), window.point(".story-drive", [0.6, 0.5]));
    let dragged = window.texts(".story-recording");
    eventually("more to be recorded", || (window.texts(".story-recording") != dragged).then_some(()));
    window.press("Space Enter");
    window.wait_for_text(".board-details", "Drive it again");

    let shot = fixture.cli(&["shots", "list"])["shots"][0].clone();
    let track = fs::read(fixture.project().join("media").join(shot["drive"].as_str().unwrap())).unwrap();
    let frames = serde_json::from_slice::<Value>(&track).unwrap()["frames"].as_array().unwrap().clone();
    let last = frames.last().unwrap();
    assert_eq!((&shot["frames"], &frames[0]["position"]), (&json!(frames.len()), &json!([0.0, 0.0, 0.0])));
    assert!(frames.iter().any(|frame| frame["keys"] == "w") && last["position"][2].as_f64() > Some(0.0));
    // A frame's input turns the next frame, and on a busy machine the drag may fall into the last one.
    let turned = last["yaw"].as_f64().unwrap() + last["look"][0].as_f64().unwrap_or_default();
    assert!((turned - 3.0).abs() < 0.2, "a tenth of the picture is 3 degrees: {last}");
}

#[test]
fn a_conversation_is_written_and_played_with_its_question_its_closed_choice_and_its_timer() {
    let fixture = Fixture::with_shots(&["A stall, 12f", "A boat, 12f", "Dusk, 12f"]);
    fixture.cli(&["cast", "add", "Ada"]);
    fixture.cli(&["story", "variable", "Ada", "gold: 0..500 = 90"]);
    fixture.cli(&[
        "shots",
        "set",
        "010",
        "choices=[shown] Buy -> 020 if gold > 100; Work -> 010 if gold < 100 then gold + 40; [default] -> 030",
    ]);
    fixture.cli(&["shots", "set", "030", "ending=Ashore"]);
    fixture.cli(&["takes", "add", "010", &fixture.clip("stall.mp4", "testsrc2=s=320x180:r=24:d=1")]);
    let window = fixture.open();
    window.press("Ctrl+2 V");
    window.click_text(".look-variable button", "Words and stills");
    window.fill("[aria-label='A range to describe']", "400..500");
    window.press("Enter");
    window.fill("[aria-label='Words for 400..500']", "in furs");
    window.press("Enter Ctrl+1");
    eventually("the range", || fixture.cli(&["cast", "list"]).to_string().contains("in furs").then_some(()));
    set(&window, "010", "Conversation", "[if gold > 100] Ada: You have been busy.");
    set(&window, "010", "'Idle loop'", "6f");
    eventually("the idle loop", || fixture.cli(&["shots", "list"]).to_string().contains("idle").then_some(()));

    window.command("Play the story");
    window.wait_for_text(".story-choices button:disabled", "Buy");
    window.press("1");
    window.wait_for_text(".story-choices p", "Ada: You have been busy.");
    let picture = window.pixels(".story-picture canvas");
    eventually("the idle loop to move", || (window.pixels(".story-picture canvas") != picture).then_some(()));
    fixture.cli(&["shots", "set", "010", "timer=0.5s"]);
    window.press("R");
    window.wait_for_text(".story-choices h3", "Ashore");
}

#[test]
fn lines_are_marked_and_judged_from_the_keyboard() {
    let fixture = Fixture::with_shots(&["Pip waits, 1s"]);
    fixture.cli(&["cast", "add", "Pip", "--off-limits", "the treasure"]);
    for words in ["It is getting dark.", "It is getting dark!"] {
        fixture.cli(&["lines", "add", "Pip", words]);
    }
    let window = fixture.open();
    window.press("Ctrl+2 V");
    window.click_text(".look-sheet button", "Lines");
    window.wait_for_text("[data-line=l2]", "Repeat");
    window.press("P X");
    window.wait_for("[data-line=l1][data-verdict=picked] + [data-line=l2][data-verdict=rejected]");
    window.fill("[aria-label='A line of your own']", "I hid the treasure.");
    window.press("Enter");
    window.wait_for_text("[data-line=l3]", "Outside the sheet");
    window.wait_for_text("dialog footer", "Export 1 voiced");
}

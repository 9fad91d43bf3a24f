//! Playing a world model live, and keeping what was played.

use std::{fs, time::Duration};

use shotlock_e2e::{Fixture, Value, Window, eventually, json};

/// A project whose shot has a plate. Gives `None` where no model can run.
fn with_a_plate(test: &str) -> Option<Fixture> {
    let Ok(models) = std::env::var("SHOTLOCK_TEST_MODELS") else {
        shotlock_stand_ins::skipped(test, "SHOTLOCK_TEST_MODELS names no folder with ONNX Runtime");
        return None;
    };
    let fixture = Fixture::with_shots(&["A path, 12f"]);
    fixture.cli(&["settings", "set", &format!("models={models}")]);
    let plate = concat!(env!("CARGO_MANIFEST_DIR"), "/../assets/samples/trailer/plates/020.jpg");
    fixture.cli(&["shots", "set", "010", &format!("plate={plate}")]);
    fixture.cli(&["lock"]);
    Some(fixture)
}

fn open_model(fixture: &Fixture, choice: &str) -> Window {
    let window = fixture.open();
    // A project that has a take to review opens in Review.
    window.press("Ctrl+1");
    window.click("main[data-room=board] [data-shot='010']");
    window.press("W");
    window.wait_for(&format!("option[value='{choice}']"));
    window.choose("[aria-label='World model']", choice);
    window.wait_for_text(".story-world output", " ms");
    window.wait_until("document.querySelector('.story-drive:focus canvas')?.height === 180");
    window
}

/// Drives to the right for a second, and leaves the recording running.
fn record(window: &Window) {
    window.press("Space");
    window.holding("d", || {
        window.wait_until("parseFloat(document.querySelector('.story-recording').textContent) >= 1");
    });
}

fn takes(fixture: &Fixture) -> Vec<Value> {
    fixture.cli(&["takes", "list"])["takes"].as_array().unwrap().clone()
}

fn frames_of(fixture: &Fixture, track: &Value) -> Vec<Value> {
    let track = fs::read(fixture.project().join("media").join(track.as_str().unwrap())).unwrap();
    serde_json::from_slice::<Value>(&track).unwrap()["frames"].as_array().unwrap().clone()
}

#[track_caller]
fn assert_replays_alike(fixture: &Fixture) {
    fixture.cli(&["generate", "--with", "sample-world"]);
    let [live, replay] = <[Value; 2]>::try_from(takes(fixture)).unwrap();
    assert_eq!((&live["stale"], &live["recipe"]["drive"]), (&json!(false), &replay["recipe"]["drive"]));
    assert_eq!(live["path"], replay["path"], "the same actions give the same file");
}

#[test]
fn the_sample_world_model_is_driven_live_and_its_recording_is_a_take_that_replays_alike() {
    let Some(fixture) = with_a_plate("the live world model") else { return };
    let window = open_model(&fixture, "+");
    assert_eq!(window.texts(".story-world label .clip"), ["speed", "parallax"]);
    window.script("const it = document.querySelector('.story-world input'); it.value = 2; it.dispatchEvent(new Event('input', { bubbles: true }))", &[]);
    record(&window);
    window.press("Space Enter");
    window.wait_for_toast("Kept as a new take");

    assert_replays_alike(&fixture);
    let frames = frames_of(&fixture, &takes(&fixture)[0]["recipe"]["drive"]);
    assert!(frames.iter().any(|frame| frame["keys"] == "d" && frame["controls"]["speed"] == 2.0), "{frames:?}");
}

#[test]
fn a_recording_that_could_not_be_stored_is_kept_at_the_next_try() {
    let Some(fixture) = with_a_plate("a fault while a recording is kept") else { return };
    let window = open_model(&fixture, "+");
    record(&window);
    // A file in the folder's place refuses every write, even root's.
    let (media, aside) = (fixture.project().join("media"), fixture.path("media"));
    fs::rename(&media, &aside).and_then(|()| fs::write(&media, "")).unwrap();
    window.press("Space Enter");
    window.wait_for_toast("media");
    fs::remove_file(&media).and_then(|()| fs::rename(&aside, &media)).unwrap();

    // The error shows a moment before the first try has ended, and until then Enter does nothing.
    eventually("the second try", || {
        window.press("Enter");
        window.texts("dialog.story-stage").is_empty().then_some(())
    });
    window.wait_for_toast("Kept as a new take");
    assert_replays_alike(&fixture);
}

#[test]
fn a_kill_while_a_recording_is_made_or_kept_leaves_a_whole_take_or_none() {
    let Some(fixture) = with_a_plate("a kill during a recording") else { return };
    fixture.cli(&["generators", "add", "sample-world", "--kind", "world"]);
    // The first kill comes in mid-drive, the second while the take is stored, and the last once that has been said.
    for (key, milliseconds, is_kept) in [("d", 0, false), ("Return", 40, false), ("d", 0, true)] {
        let (before, window) = (takes(&fixture).len(), open_model(&fixture, "sample-world"));
        record(&window);
        if is_kept {
            window.press("Space Enter");
            window.wait_for_toast("Kept as a new take");
        }
        window.kill_after(key, Duration::from_millis(milliseconds));

        fixture.cli(&["verify"]);
        let takes = takes(&fixture);
        assert!(key == "Return" || takes.len() == before + usize::from(is_kept));
        for take in &takes {
            let frames = frames_of(&fixture, &take["recipe"]["drive"]).len();
            assert_eq!(fixture.probe(take["path"].as_str().unwrap())["nb_read_frames"], frames.to_string());
        }
        let shot = fixture.cli(&["shots", "list"])["shots"][0].take();
        assert!(shot["drive"].is_null() || shot["frames"] == frames_of(&fixture, &shot["drive"]).len());
    }
}

#[test]
fn a_world_model_that_fails_says_why_and_the_plate_can_be_driven_again() {
    let fixture = Fixture::with_shots(&["A path, 12f"]);
    fixture.cli(&["shots", "set", "010", &format!("plate={}", fixture.still("plate.png", [220, 50, 50]))]);
    fixture.cli(&["generators", "add", "broken", "--kind", "world", "--run", "sh -c 'echo No GPU was found >&2'"]);
    let window = fixture.open();
    window.click("[data-shot='010']");
    window.press("W");
    window.wait_for("option[value=broken]");
    window.choose("[aria-label='World model']", "broken");
    window.wait_for_text("dialog .banner", "No GPU was found");
    window.choose("[aria-label='World model']", "");
    window.wait_for(".story-drive:focus");
    window.press("Space");
    window.wait_for_text("dialog [type=submit]:enabled", "Use this move");
}

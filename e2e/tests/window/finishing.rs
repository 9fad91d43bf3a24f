//! Finishing a trailer in the Cut room: several clips at once, grades, and what is moved on the picture itself.

use serde_json::json;
use shotlock_e2e::{Fixture, Window, eventually};

const SCREEN: &str = ".cut-stage canvas";

/// A dark, a light and a middling grey, of two seconds each.
fn greys() -> Fixture {
    let fixture = Fixture::with_shots(&["One, static, 2s", "Two, static, 2s", "Three, static, 2s"]);
    for (grey, nth) in ["303030", "909090", "606060"].into_iter().zip(1..) {
        let clip = fixture.clip(&format!("{nth}.mp4"), &format!("color=0x{grey}:s=320x180:r=24:d=2"));
        fixture.cli(&["takes", "add", &format!("{nth}0"), &clip]);
        fixture.cli(&["pick", &format!("t{nth}")]);
    }
    fixture
}

fn item(shot: &str) -> String {
    format!(".cut-item[data-shot='{shot}']")
}

#[track_caller]
fn wait_for_field(fixture: &Fixture, id: &str, field: &str, holds: impl Fn(&str) -> bool) {
    eventually(&format!("{field} of {id} to change"), || {
        holds(fixture.cli(&["cut", "show", id])["fields"][field].as_str()?).then_some(())
    });
}

fn wait_for_grey(window: &Window, across: f64, holds: impl Fn(u8) -> bool) {
    eventually("the picture to change", || {
        let picture = window.pixels(SCREEN);
        holds(picture.get_pixel((f64::from(picture.width()) * across) as u32, picture.height() / 4)[1]).then_some(())
    });
}

#[test]
fn the_menu_acts_on_all_that_is_selected_and_the_scale_holds_still() {
    let fixture = greys();
    let window = fixture.open();
    window.press("Ctrl+5");
    window.click(&item("010"));
    window.press("Ctrl+A");
    window.wait_for_text(".cut-inspector header", "3 selected");
    window.right_click(&item("020"));
    window.click(".cut-menu [data-action=reverse]");
    for shot in ["010", "020", "030"] {
        wait_for_field(&fixture, shot, "reverse", |value| value == "yes");
    }
    window.press("Ctrl+Z");
    wait_for_field(&fixture, "010", "reverse", |value| value == "no");

    let first_ends = || window.wait_until("document.querySelector('.cut-item').getBoundingClientRect().right");
    let before = first_ends();
    window.press("Escape End");
    window.wait_for_text(".cut-inspector header", "030");
    window.right_click(&item("030"));
    window.wait_for(".cut-menu:focus");
    window.press("Up Enter");
    window.wait_for_count(".cut-item", 2);
    assert_eq!(first_ends(), before);
    window.wait_for_text(".cut-departure", "leaves out 030");
    window.press("Ctrl+1");
    window.click_text(".board .cut-departure button", "Follow the Board");
    eventually("the shot to be back", || (fixture.cli(&["cut", "show"])["frames"] == 144).then_some(()));
    window.wait_for_none(".cut-departure");
}

#[test]
fn a_match_is_seen_before_it_is_applied_and_a_grade_has_a_waveform_and_a_before() {
    let fixture = greys();
    let window = fixture.open();
    window.press("Ctrl+5");
    window.click(&item("010"));
    window.command("Match the film");
    window.wait_for_count(".cut-matches img", 6);
    assert_eq!(fixture.cli(&["cut", "show", "010"])["fields"]["exposure"], "0");
    window.click(".cut-matches [data-part='020'] label");
    window.click_text("dialog [type=submit]", "Grade 2 clips");
    wait_for_grey(&window, 0.5, |grey| grey > 70);
    assert_eq!(fixture.cli(&["cut", "show", "020"])["fields"]["exposure"], "0");

    window.click_text(".cut-pages button", "Colour");
    window.wait_until("document.querySelector('.cut-scope img')?.naturalWidth > 0");
    window.press("W");
    window.wait_until("document.querySelector('.cut-before img')?.naturalWidth === 320");
    window.command("Reset the grade");
    wait_for_grey(&window, 0.9, |grey| grey < 55);
}

#[test]
fn an_inset_a_title_and_a_crop_are_moved_on_the_picture() {
    let fixture = greys();
    let window = fixture.open();
    let (handles, frame) = (".cut-handles:not([hidden])", ".cut-frame");
    window.press("Ctrl+5");
    window.wait_for(".cut-item");
    window.press("Home V");
    window.click_text("dialog label", "As a small inset");
    window.click("dialog [type=submit]");
    wait_for_grey(&window, 0.77, |grey| grey > 130);
    window.drag(window.point(handles, [0.5; 2]), window.point(frame, [0.25, 0.25]));
    wait_for_grey(&window, 0.25, |grey| grey > 130);

    fixture.cli(&["cut", "add", "title", "text=Hello", "at=3s", "length=2s", "position=0.5,0.5"]);
    window.click("[data-part=title1]");
    window.wait_for(&format!("{handles} input:not([hidden])"));
    let [corner, middle] = [window.point("[data-corner=se]", [0.5; 2]), window.point(frame, [0.5; 2])];
    window.drag(corner, [0, 1].map(|axis| 2.0 * corner[axis] - middle[axis]));
    wait_for_field(&fixture, "title1", "scale", |value| {
        value.trim_end_matches('%').parse().is_ok_and(|percent: f64| (percent - 200.0).abs() < 15.0)
    });

    fixture.cli(&["cut", "set", "aspect=9:16"]);
    window.click(&item("030"));
    window.wait_for(".cut-handles.crop:not([hidden])");
    window.drag(window.point(frame, [0.8, 0.2]), window.point(frame, [0.2, 0.2]));
    wait_for_field(&fixture, "030", "framing", |value| {
        value.trim_end_matches('%').parse().is_ok_and(|percent: f64| percent > 60.0)
    });
}

#[test]
fn a_clients_file_that_is_dropped_on_the_cut_flags_its_shot() {
    let fixture = greys();
    let path = fixture.cli(&["takes", "list", "020"])["takes"][0]["path"].clone();
    let hash = &path.as_str().unwrap().rsplit('/').next().unwrap()[..16];
    let take = json!({ "id": "t2", "hash": hash, "seconds": 1 });
    let note = json!({ "id": "a", "text": "<b>Darker</b>", "wants_change": true, "frame": 72, "clip": "020", "offset": 24, "take": take });
    let notes = json!({ "shotlock_notes": 1, "cut": "main", "name": "The agency", "notes": [note] });
    let window = fixture.open();
    window.press("Ctrl+5");
    window.wait_for(".cut-item");
    window.drop_files(".cut-stage", &[&fixture.write("notes.json", &notes.to_string())]);
    window.wait_for_toast("The agency left 1 new note, which flagged 020");
    assert_eq!(fixture.cli(&["notes", "list"])["notes"][0]["text"], "<b>Darker</b>");
}

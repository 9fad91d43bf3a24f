//! The Board room.

use std::fs;

use shotlock_e2e::{Fixture, Value, Window, eventually, json};

const MARKUP: &str = "<b class=planted>";

/// One field of every shot, in order, as the command line lists it.
fn column(fixture: &Fixture, field: &str) -> Value {
    fixture.cli(&["shots", "list"])["shots"].as_array().expect("shots").iter().map(|shot| shot[field].clone()).collect()
}

#[track_caller]
fn expect(fixture: &Fixture, field: &str, values: Value) {
    eventually(&format!("each shot's {field} to be {values}"), || (column(fixture, field) == values).then_some(()));
}

/// Waits until the page lists just these shots, in this order.
#[track_caller]
fn expect_listed(window: &Window, ids: &str) {
    window.wait_until(&format!(
        "[...document.querySelectorAll('.board-shot')].map((shot) => shot.dataset.shot).join(' ') === '{ids}'"
    ));
}

#[track_caller]
fn expect_in_hand(window: &Window, id: &str) {
    window.wait_for(&format!(".board-shot.current[data-shot='{id}']"));
}

/// Types over what a field holds, once it has the focus, and commits.
#[track_caller]
pub fn retype(window: &Window, field: &str, text: &str) {
    window.wait_for(&format!("{field}:focus"));
    window.press("Ctrl+A");
    window.type_text(text);
    window.press("Enter");
}

/// Undoes once, and waits until the page says that it was `what`.
#[track_caller]
pub fn undo(window: &Window, what: &str) {
    window.press("Ctrl+Z");
    window.wait_for_toast(&format!("Undone: {what}"));
}

fn open_board(fixture: &Fixture) -> Window {
    let window = fixture.open();
    window.resize(1440, 900);
    window.press("Ctrl+1");
    window.wait_for(".board");
    window
}

#[test]
fn shots_are_written_edited_and_corrected_by_keyboard() {
    let fixture = Fixture::with_shots(&[]);
    let window = open_board(&fixture);
    type_a_sentence(&fixture, &window);
    paste_a_list(&fixture, &window);
    edit_in_place(&fixture, &window);
    correct_parts(&fixture, &window);

    window.command("Set the target length");
    retype(&window, ".board-length input", "10s");
    window.wait_for_text(".board-verdict", "1.5 s short");
    assert_eq!(window.texts(".board-length strong"), ["8.5 s"]);
    assert_eq!(fixture.cli(&["status"])["project"]["target_seconds"], 10.0);
    window.press("N");
    retype(&window, ".board-composer textarea", "Snow falls");
    window.wait_for_text(".board-verdict", "2.5 s over");
}

fn type_a_sentence(fixture: &Fixture, window: &Window) {
    window.wait_for_text(".empty-state", "Every shot starts as a sentence");
    window.press("N");
    window.wait_for(".board-composer textarea:focus");
    window.type_text("A fox runs, pan left");
    window.wait_for_text(".board-legend [data-part=camera]", "pan left");
    assert_eq!(window.texts(".board-legend .missing strong"), ["Environment", "Mood", "Duration"]);
    window.type_text(", forest at dawn, tense, 2s");
    window.wait_for_none(".board-legend .missing");
    let marks = "return [...document.querySelectorAll('.board-marked [data-part]')].map((e) => `${e.dataset.part}: ${e.textContent}`)";
    assert_eq!(
        window.script(marks, &[]),
        json!([
            "subject: A fox",
            "action: runs",
            "camera: pan left",
            "environment: forest at dawn",
            "mood: tense",
            "seconds: 2s"
        ])
    );
    window.press("Enter");
    expect_listed(window, "010");
    expect(fixture, "sentence", json!(["A fox runs, pan left, forest at dawn, tense, 2s"]));
}

fn paste_a_list(fixture: &Fixture, window: &Window) {
    window.type_text("- An owl waits, 3s");
    window.press("Shift+Enter");
    window.type_text("- Rain falls, 1s");
    window.press("Ctrl+A Ctrl+X Escape");
    window.wait_for(".board-scroller:focus");
    window.press("Ctrl+V");
    window.wait_for_text(".board-composer button", "Add 2 shots");
    window.press("Enter");
    expect_listed(window, "010 020 030");
    expect(fixture, "subject", json!(["A fox", "An owl", "Rain"]));

    undo(window, "Added shots 020, 030");
    expect_listed(window, "010");
    window.press("Ctrl+Shift+Z");
    expect_listed(window, "010 020 030");
    window.press("Escape");
}

fn edit_in_place(fixture: &Fixture, window: &Window) {
    window.press("End E");
    window.wait_for("[data-shot='030'] .board-editor textarea:focus");
    window.type_text(", never mind");
    window.press("Escape");
    window.wait_for_none(".board-editor");
    window.press("Left E");
    retype(window, "[data-shot='020'] .board-editor textarea", &format!("An owl dives at {MARKUP}, 4s"));
    window.wait_for_text("[data-shot='020'] .board-words", MARKUP);
    assert_eq!(window.texts(".planted"), [""; 0]);
    assert_eq!(column(fixture, "sentence")[2], "Rain falls, 1s");
    expect(fixture, "seconds", json!([2.0, 4.0, 1.0]));
}

fn correct_parts(fixture: &Fixture, window: &Window) {
    window.press("D");
    window.wait_for(".board-details textarea:focus");
    window.tab_to(".board-details input[aria-label=Camera]", "");
    retype(window, ".board-details input", "slow crane up");
    window.wait_for(".board-details [data-part=camera] .board-corrected");
    expect(fixture, "move", json!(["pan-left", "crane-up", null]));
    window.press("Shift+P");
    let prompt = fixture.cli(&["shots", "prompt", "020"])["recipe"]["prompt"].take();
    window.wait_for_text(".board-prompt p", prompt.as_str().unwrap());

    window.press("V Shift+D");
    window.wait_for(".board-list.table.parts");
    window.press("Down Right Right Right Right Right Right E");
    retype(window, "[data-shot='030'] [data-field=seconds] input", "a while");
    window.wait_for_text(".toast[role=alert]", "a while");
    window.press("E");
    retype(window, "[data-shot='030'] [data-field=seconds] input", "60f");
    window.wait_for_text("[data-shot='030'] [data-field=seconds]", "2.5 s");
    expect(fixture, "corrected", json!([[], ["camera"], ["seconds"]]));
}

#[test]
fn shots_are_arranged_selected_and_found_and_each_action_is_one_undo() {
    let fixture = Fixture::with_shots(&["A fox runs", "An owl waits", "A fox sleeps", "Rain falls"]);
    let window = open_board(&fixture);
    expect_listed(&window, "010 020 030 040");
    window.press("Home Alt+Right Alt+Right");
    expect_listed(&window, "020 030 010 040");
    expect(&fixture, "id", json!(["020", "030", "010", "040"]));
    window.drag(window.point("[data-shot='010']", [0.5, 0.3]), window.point("[data-shot='020']", [0.1, 0.3]));
    expect_listed(&window, "010 020 030 040");

    window.press("Home X Right Right X S");
    retype(&window, "dialog input", "Foxes");
    expect_listed(&window, "010 030 020 040");
    window.wait_for_text(".board-band", "Foxes2 shots · 8 s");
    expect(&fixture, "scene", json!(["Foxes", "Foxes", null, null]));
    window.press("V");
    window.wait_for_none(".board-band");
    window.press("V");
    window.wait_for(".board-band");
    window.press("Escape End Alt+Left Alt+Left");
    expect(&fixture, "scene", json!(["Foxes", "Foxes", "Foxes", null]));
    expect_listed(&window, "010 040 030 020");
    undo(&window, "Moved shot 040");
    expect(&fixture, "scene", json!(["Foxes", "Foxes", null, null]));

    window.press("Home Shift+Right Shift+Right");
    window.wait_for_text(".board-selection", "3 selected");
    window.press("F");
    retype(&window, "dialog input", "Too dark");
    window.wait_for_count("[data-standing=flagged]", 3);
    expect(&fixture, "flagged", json!([true, true, true, false]));
    undo(&window, "Flagged shots");
    expect(&fixture, "flagged", json!([false, false, false, false]));
    window.press("Delete");
    expect_listed(&window, "020");
    expect_in_hand(&window, "020");
    undo(&window, "Removed shots");
    expect(&fixture, "id", json!(["010", "030", "040", "020"]));

    window.press("/");
    retype(&window, ".board-search input", "FOX sle");
    expect_listed(&window, "030");
    window.wait_for_text(".board-count", "1 of 4 shots");
    window.press("Ctrl+A G");
    eventually("takes of the one shot found", || (column(&fixture, "takes") == json!([0, 3, 0, 0])).then_some(()));
    window.press("/");
    retype(&window, ".board-search input", "badger");
    window.wait_for_text(".empty-state", "No shot matches");
    window.press("Escape");
    expect_listed(&window, "010 030 040 020");
}

/// Seven shots, each with another standing. The pick of 040 is red for a second and then blue.
fn fixture_with_every_standing() -> Fixture {
    let fixture = Fixture::with_shots(&[
        "A runs, 2f",
        "B runs, 2f",
        "C runs, 2f",
        "D runs, 2s",
        "E runs, 2f",
        "F runs, 2f",
        "G runs, 1s",
    ]);
    let two_colours = "color=red:s=320x180:r=24:d=2,drawbox=c=blue:t=fill:enable='gte(t,1)'";
    fixture.cli(&["takes", "add", "070", &fixture.clip("black.mp4", "color=black:s=320x180:r=24:d=1")]);
    fixture.cli(&["pick", "t1"]);
    let qc = fixture.shotlock().arg("-C").arg(fixture.project()).args(["qc", "--pass", "technical"]).output().unwrap();
    assert_eq!(qc.status.code(), Some(1), "a black take fails QC");
    fixture.cli(&["takes", "add", "040", &fixture.clip("two.mp4", two_colours)]);
    fixture.cli(&["pick", "t2"]);
    fixture.cli(&["generate", "--shots", "030,060", "--takes", "1"]);
    fixture.cli(&["flag", "050", "--note", MARKUP]);
    fixture.cli(&["shots", "set", "060", "mood=grim"]);
    fixture.cli(&["lock"]);
    fixture.cli(&["generate", "--shots", "020", "--takes", "1", "--no-wait"]);
    fixture.cli(&["queue", "pause", "j3"]);
    fixture
}

#[test]
fn cards_show_where_they_stand_scrub_and_take_files() {
    let fixture = fixture_with_every_standing();
    fs::remove_file(fixture.cli(&["takes", "list", "030"])["takes"][0]["path"].as_str().unwrap()).unwrap();
    let window = open_board(&fixture);
    window.wait_for_count(".board-shot .badge", 7);
    let standings = ["No takes", "Queued", "To review", "Picked", "Flagged", "Stale", "Failing QC"];
    assert_eq!(window.texts(".board-shot .badge").iter().map(|badge| badge.trim()).collect::<Vec<_>>(), standings);
    window.wait_for("[role=row][aria-label='Shot 060, Stale: F runs, 2f']");
    window.wait_for_text("[data-shot='050'] .board-remark", MARKUP);
    window.wait_for_text("[data-shot='030'] .picture", "Cannot be shown");
    window.wait_until(
        "[...document.querySelectorAll('.board-poster img')].filter((image) => image.naturalWidth).length === 3",
    );

    for id in ["010", "020", "030"] {
        window.press("T");
        expect_listed(&window, id);
    }
    window.press("Escape");
    window.wait_for_count(".board-shot", 7);
    scrub(&window);
    set_plates(&fixture, &window);
    export_and_import(&fixture, &window);
}

fn scrub(window: &Window) {
    let expect_colour = |channel: usize| {
        let shows_it = || window.pixels("[data-shot='040'] canvas").get_pixel(100, 60)[channel] > 200;
        eventually("the take's colour at that point", || shows_it().then_some(()));
    };
    let (red, blue) = (0, 2);
    for (across, colour) in [(0.8, blue), (0.2, red)] {
        window.hover(window.point("[data-shot='040'] .board-poster", [across, 0.5]));
        expect_colour(colour);
    }
    window.hover(window.point(".board-composer", [0.5; 2]));
    window.wait_for_none(".board-poster canvas");
    window.press("Home Right Right Right Space");
    expect_colour(blue);
    window.press("Space");
    window.wait_for_none(".board-poster canvas");
}

fn set_plates(fixture: &Fixture, window: &Window) {
    let (plate, depth) = (fixture.still("plate.png", [40, 90, 200]), fixture.still("depth map.png", [200; 3]));
    window.drop_files("[data-shot='010'] .board-poster", &[&plate, &depth]);
    window.wait_for_count(".board-still-picture img", 2);
    assert!(column(fixture, "plate")[0]["depth"].is_string());
    let [red, _, blue] = window.pixels("[data-shot='010'] img").get_pixel(100, 60).0;
    assert!(blue > 2 * red, "the card does not show its plate");

    window.press("Right P");
    window.choose_file("Choose a plate for shot 020", &plate);
    window.wait_for("[data-shot='020'] img[src]");
    assert_eq!(column(fixture, "plate")[1]["image"], column(fixture, "plate")[0]["image"]);
    let before = column(fixture, "plate");
    window.drop_files("[data-shot='020'] .board-poster", &[&fixture.write(&format!("{MARKUP}.png"), "no picture")]);
    window.wait_for_text(".toast[role=alert]", MARKUP);
    assert_eq!((column(fixture, "plate"), window.texts(".planted").len()), (before, 0));
}

fn export_and_import(fixture: &Fixture, window: &Window) {
    let file = fixture.path("list.csv");
    window.command("Export the shot list");
    window.choose_file("Export the shot list", &file);
    window.wait_for_toast("Exported the shot list to list.csv");
    let exported = fs::read_to_string(&file).unwrap();
    let kept: Vec<_> = exported.lines().filter(|line| !line.contains("G runs")).collect();
    fs::write(&file, kept.join("\n").replace("A runs", "A hides")).unwrap();

    window.press("Ctrl+I");
    window.choose_file("Import a shot list", &file);
    window.wait_for_text(".board-report", "Not in the file, and kept: 070.");
    assert_eq!(window.texts(".board-report dd"), ["0", "1", "5", "1"]);
    window.press("Enter");
    window.wait_for_none("dialog");
    assert_eq!(column(fixture, "sentence")[0], "A hides, 2f");

    window.drop_files(".board-composer", &[&fixture.write("more.txt", "A comet passes\nA bell rings")]);
    window.wait_for_text(".board-report", "Imported more.txt");
    assert_eq!(column(fixture, "subject")[8], "A bell");
    window.press("Escape");
    window.wait_for_none("dialog");
    undo(window, "Imported more.txt");
    assert_eq!(column(fixture, "id").as_array().unwrap().len(), 7);
}

#[test]
fn a_click_on_an_icon_or_a_file_dialog_over_an_editor_throws_nothing() {
    let fixture = Fixture::with_shots(&["A fox runs, pan left, 1s", "A heron lands, push in, 1s"]);
    let clip = fixture.clip("fox.mp4", "testsrc2=s=320x180:r=24:d=1");
    let window = fixture.open();
    window.crash_on_exceptions();
    window.click("[data-shot='010'] .picture .icon");
    expect_in_hand(&window, "010");
    window.press("E");
    window.wait_for(".board-editor textarea:focus");
    window.press("Ctrl+Shift+I");
    window.choose_file("Add footage to shot 010", &clip);
    window.click("[data-shot='020'] .picture .icon");
    window.press("Ctrl+Shift+I");
    window.choose_file("Add footage to shot 020", &clip);
    window.wait_for_count(".board-shot[data-standing=to-review]", 2);

    window.press("Ctrl+2");
    for left in [1, 0] {
        window.click(".look-chips .chip .icon");
        window.wait_for_count(".look-chips .chip", left);
    }
}

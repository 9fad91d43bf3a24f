//! From no project to an exported film, with nothing done outside the window.

use shotlock_e2e::{Fixture, Value, Window, eventually, json};

const SENTENCES: [&str; 2] = [
    "A fox crosses a field, pan left, meadow at dusk, calm, 2s",
    "A heron lands, slow push in, lake at dusk, serene, 1.5s",
];
const FRAMES: &str = "84";

#[test]
fn a_shot_list_becomes_a_film() {
    let fixture = Fixture::empty();
    let window = Window::launch(&fixture, None, &[]);
    make_the_project(&fixture, &window);
    write_the_shots(&window);
    set_the_look(&fixture, &window);
    lock_and_generate(&window);
    watch_the_takes(&window);
    pick_flag_and_rerun(&fixture, &window);
    check_and_export(&window);
    stall_the_film(&window);

    let film = fixture.probe(&fixture.path("film/exports/film.mp4"));
    let facts = ["codec_name", "width", "height", "r_frame_rate", "nb_read_frames", "color_space"];
    let facts = facts.map(|fact| film[fact].to_string().replace('"', ""));
    assert_eq!(facts, ["h264", "320", "180", "24/1", FRAMES, "bt709"]);
}

fn wait_for_step(window: &Window, step: &str) {
    window.wait_for_text(".top-bar [data-action=next-step]", step);
}

fn make_the_project(fixture: &Fixture, window: &Window) {
    window.click("[data-action=new-project]");
    window.fill("dialog [name=title]", "film");
    window.fill("dialog input[aria-label='In the folder']", &fixture.path(""));
    window.tab_to("dialog select[aria-label=Size]", "");
    window.press("End");
    window.fill("dialog [name=size]", "320x180");
    window.press("Enter");
    window.wait_for("main[data-room=board]");
    window.wait_for_none("dialog");
}

fn write_the_shots(window: &Window) {
    wait_for_step(window, "Write shots");
    window.press("Ctrl+.");
    window.wait_for(".board-composer textarea:focus");
    for sentence in SENTENCES {
        window.type_text(sentence);
        window.press("Enter");
        window.wait_for_text(".board-shots", sentence);
    }
}

fn set_the_look(fixture: &Fixture, window: &Window) {
    wait_for_step(window, "Set the look");
    window.press("Ctrl+.");
    let [first, second, third] = fixture.references();
    window.click(".look .toolbar [data-action=add-references]");
    window.choose_file("references", &first);
    window.wait_for_count(".look-wall .look-still", 1);
    window.drop_files(".look-board", &[&second, &third]);
    window.wait_for_count(".look-wall .look-still", 3);
    window.fill(".look-descriptors input", "gouache");
    window.press("Enter");
    window.wait_for_text(".look-descriptors .chip", "gouache");
}

fn lock_and_generate(window: &Window) {
    wait_for_step(window, "Lock");
    window.press("Ctrl+.");
    window.wait_for("dialog [data-stage=draft]");
    window.press("Enter");
    window.wait_for_text("dialog [type=submit]", "Generate 6 takes");
    window.press("Enter");
    wait_for_step(window, "Review takes");
    window.press("Ctrl+.");
    window.wait_for_count(".review-tile[data-take]", 3);
}

/// The screen itself must show the references' orange in a take's tile, and then other pictures of it.
fn watch_the_takes(window: &Window) {
    let middle = "const box = document.querySelector('.review-tile[data-take=t1]').getBoundingClientRect();
        return [box.x + box.width / 2, box.y + box.height / 3].map(Math.round)";
    let [x, y] = [0, 1].map(|axis| window.script(middle, &[])[axis].as_u64().expect("a point") as u32);
    let line_on_screen = || {
        let screen = window.screenshot();
        (x - 40..x + 40).map(|x| screen.get_pixel(x, y).0).collect::<Vec<_>>()
    };
    let mut seen =
        vec![eventually("a take on the screen", || Some(line_on_screen()).filter(|line| is_orange(line[0])))];
    if !window.texts(".review-transport [aria-label=Play]").is_empty() {
        window.press("Space");
    }
    eventually("the take to move", || {
        let line = line_on_screen();
        if is_orange(line[0]) && !seen.contains(&line) {
            seen.push(line);
        }
        (seen.len() > 3).then_some(())
    });
}

fn takes_of(fixture: &Fixture, shot: &str) -> Vec<Value> {
    fixture.cli(&["takes", "list", shot])["takes"].as_array().cloned().unwrap_or_default()
}

fn pick_flag_and_rerun(fixture: &Fixture, window: &Window) {
    window.press("2 P");
    window.wait_for(".review-tile[data-take=t4]");
    window.press("F");
    window.wait_for(".review-writing input:focus");
    window.type_text("Closer to the water");
    window.press("Enter");
    wait_for_step(window, "Re-run flagged");
    window.press("Shift+R");
    wait_for_step(window, "Review takes");
    assert_eq!(takes_of(fixture, "010")[1]["verdict"], "picked");
    let rerun = takes_of(fixture, "020").pop().expect("takes of shot 020");
    assert_eq!(rerun["parent"], "t4");

    let tile = format!(".review-tile[data-take={}]", rerun["id"]);
    window.click(&format!("{tile} .review-caption"));
    window.wait_for(&format!("{tile}[aria-current]"));
    window.press("P");
}

fn check_and_export(window: &Window) {
    wait_for_step(window, "Run QC");
    window.press("Ctrl+.");
    window.wait_for("main[data-room=check]");
    wait_for_step(window, "Export");
    window.press("Ctrl+.");
    window.wait_for("dialog.cut-export [type=submit]:focus");
    window.press("Enter");
    window.wait_for_text(".cut-result", &format!("{FRAMES} frames"));
    window.wait_until("document.querySelector('.cut-film video').currentTime > 0.2");
    let shown = window.pixels(".cut-film video");
    assert!(is_orange(shown.get_pixel(160, 90).0), "the exported film does not show the references");
}

/// A real stall comes once in hundreds of plays, so this sends the event that tells of one.
fn stall_the_film(window: &Window) {
    let stall = "const video = document.querySelector('.cut-film video'), calls = [];
        video.pause();
        if (arguments[0]) video.play();
        for (const name of ['pause', 'play']) video[name] = async () => calls.push(name);
        video.dispatchEvent(new Event('stalled'));
        delete video.pause, delete video.play;
        return calls";
    assert_eq!(window.script(stall, &[json!(true)]), json!(["pause", "play"]));
    assert_eq!(window.script(stall, &[json!(false)]), json!([]), "a film that a person paused stays paused");
}

fn is_orange([red, _, blue]: [u8; 3]) -> bool {
    red > blue.saturating_add(40)
}

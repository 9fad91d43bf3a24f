//! From a training run to an exported explainer.

use std::fs;

use shotlock_e2e::{Fixture, Window, eventually};

#[test]
fn a_run_is_opened_and_a_failure_is_marked_annotated_and_exported() {
    let fixture = Fixture::empty();
    fixture.new_project(&["--size", "320x180"]);
    fs::create_dir(fixture.path("run")).unwrap();
    fixture.write("run/monitor.csv", "#{\"t_start\": 0}\nr,l,t\n1,10,1\n4,10,2\n9,10,3\n");
    let square =
        "color=0x202020:s=320x180:r=24:d=2[a];color=red:s=20x20:r=24[b];[a][b]overlay=x=40+96*t:y=100:shortest=1";
    fixture.clip("run/rl-video-episode-0.mp4", square);
    let window = fixture.open();
    window.press("Ctrl+Shift+E");
    window.fill("[aria-label=Run]", &fixture.path("run"));
    window.press("Enter");
    window.wait_for(".cut-item[data-shot='040']");
    fixture.cli(&["cut", "set", "voice="]);

    window.click(".cut-item[data-shot='030']");
    window.press("Enter");
    window.wait_for(".review-tile[data-take=t3]");
    window.press("Shift+Y");
    window.wait_for("[aria-label='The type of failure']:focus");
    window.type_text("slides away");
    window.press("Enter");
    window.wait_for_text(".review-tile[data-take=t3]", "slides away");

    window.press("Ctrl+Shift+E");
    window.fill("dialog.explain [name=task]", "stop the square");
    window.press("Enter");
    window.wait_for(".cut-item[data-shot='050']");
    window.command("Zoom to fit");
    annotate(&window, &fixture);

    window.press("Ctrl+E");
    window.wait_for_text("dialog [type=submit]:focus", "Export");
    window.press("Enter");
    // The film has no title yet.
    window.wait_for_text(".cut-refusal", "placeholder");
    window.press("Ctrl+E");
    window.wait_for_text("dialog [type=submit]:focus", "Export a draft");
    window.press("Enter");
    window.wait_for_text(".cut-result", ".mp4");
    let frames = fixture.probe(&fixture.path("film/exports/film-draft.mp4"))["nb_read_frames"].clone();
    assert_eq!(frames, fixture.cli(&["cut", "show"])["frames"].to_string());
    window.press("Ctrl+Shift+E");
    window.wait_for_text(".explain-facts", "monitor.csv");
}

/// Draws a box around the square, which must be around it still a second later.
fn annotate(window: &Window, fixture: &Fixture) {
    let middle = |has_colour: fn([u8; 3]) -> bool| {
        let picture = window.pixels(".cut-stage canvas");
        let row = picture.height() * 110 / 180;
        let found: Vec<_> = (0..picture.width()).filter(|&x| has_colour(picture.get_pixel(x, row).0)).collect();
        Some(f64::from(found.first()? + found.last()?) / 2.0 / f64::from(picture.width()))
    };
    let square = || middle(|[r, g, _]| r > 180 && g < 70);
    window.click(".cut-item[data-shot='050']");
    window.press("Down Down");
    let start = eventually("the square to be at its start", || square().filter(|&at| at < 0.17));
    window.press("Shift+B");
    window.drag(window.point(".cut-drawing", [start - 0.05, 0.52]), window.point(".cut-drawing", [start + 0.05, 0.7]));
    window.wait_for("[data-part=box1]");
    window.wait_until("document.activeElement.matches('input, textarea')");
    window.type_text("Too fast");
    window.press("Enter");
    eventually("the box to have its words", || {
        (fixture.cli(&["cut", "show", "box1"])["fields"]["text"] == "Too fast").then_some(())
    });
    window.press("PageDown");
    eventually("the box to follow the square", || {
        let (square, marked) = (square()?, middle(|[_, _, b]| b > 150)?);
        (square > start + 0.1 && (square - marked).abs() < 0.02).then_some(())
    });
}

#[test]
fn a_mistyped_run_comes_back_with_its_reason_and_a_slip_loses_nothing() {
    let fixture = Fixture::empty();
    let window = Window::launch(&fixture, None, &[]);
    window.click_text("button", "Explain a run");
    window.fill("[aria-label=Run]", "~/rnus");
    window.drag([5.0, 5.0], [5.0, 5.0]);
    window.click_text("dialog [type=submit]", "Draft the film");
    let comes_back = |run: &str| {
        window
            .wait_for_text("dialog.explain .banner", &format!("{}: there is nothing of that name", fixture.path(run)));
        window.wait_until(&format!("document.querySelector('[aria-label=Run]').value.endsWith('{run}')"));
    };
    comes_back("rnus");
    window.wait_for("main[data-room=cut]");

    // The failure may be back before the page hears that the work began.
    window.fill("[aria-label=Run]", "~/rusn");
    window.holding_replies("start_task", || {
        window.click_text("dialog [type=submit]", "Draft the film");
        comes_back("rusn");
    });
    comes_back("rusn");
}

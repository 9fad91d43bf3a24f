//! A paper's video, made in the window: one's own slides, and one's own voice.

use std::fs;

use shotlock_e2e::{Fixture, Window, eventually};

const FIGURE: &str = r##"<svg xmlns="http://www.w3.org/2000/svg" width="300" height="100"><rect x="10" y="20" width="100" height="60" fill="#39c"/><text x="140" y="55">Policy</text></svg>"##;

/// Waits for the slide's picture, and adds the slide as the `nth` of one's own.
fn add(window: &Window, fixture: &Fixture, heading: &str, nth: usize) {
    window.fill("dialog.slide [name=heading]", heading);
    window.wait_for(".slide-preview:not([data-outdated]) img");
    window.click("dialog.slide [type=submit]");
    window.wait_for_none("dialog.slide");
    let slides = || fixture.cli(&["slides", "list"])["slides"].as_array().cloned();
    let all = eventually("the slide to be drawn", || slides().filter(|all| all.len() == nth));
    let own = all.iter().find(|slide| slide["fields"]["heading"] == heading).unwrap();
    window.wait_for(&format!(".cut-item[data-shot='{}']", own["shot"].as_str().unwrap()));
    window.wait_for_none(".toolbar [role=progressbar]");
}

#[test]
fn a_paper_video_gets_a_figure_an_equation_a_table_a_grid_and_a_recorded_line() {
    let fixture = Fixture::empty();
    fs::create_dir(fixture.path("run")).unwrap();
    fixture.write("run/progress.csv", "step,reward\n0,1\n10,4\n20,9\n");
    let card = [
        "title=Reaching",
        "authors=The lab",
        "task=reach a target",
        "success=within 1 cm",
        "environment=Reach-v1",
        "reward=nearness",
        "failures=it misses",
        "checkpoint=the last",
        "footage=simulated",
        "audience=reviewers",
        "method=we vary the target",
    ];
    fixture.new_project(&["--size", "320x180", "--fps", "24"]);
    let run = fixture.path("run");
    fixture.cli(&[&["explain", &run][..], &card.map(|field| ["--set", field]).concat()].concat());
    fixture.cli(&["cut", "set", "voice="]);

    // ALSA's own file plugin plays this to the recorder, in place of a microphone. PulseAudio is given no server.
    let tone = |nth: usize| {
        let (seconds, is_loud) = (nth as f32 / 48_000.0, (24_000..96_000).contains(&nth));
        [((seconds * 1400.0).sin() * if is_loud { 9000.0 } else { 0.0 }) as i16; 2].map(i16::to_le_bytes).concat()
    };
    let voice = fixture.path("voice.raw");
    fs::write(&voice, Vec::from_iter((0..144_000).flat_map(tone))).unwrap();
    let alsa = format!(
        "pcm.!default {{ type file slave.pcm {{ type null }} file \"/dev/null\" infile \"{voice}\" format raw }}"
    );
    let (alsa, no_server) = (fixture.write("alsa.conf", &alsa), format!("unix:{}", fixture.path("no-server")));
    let window =
        Window::launch(&fixture, Some(fixture.project()), &[("ALSA_CONFIG_PATH", &alsa), ("PULSE_SERVER", &no_server)]);
    window.command("Add a slide");
    window.click_text("dialog.slide button", "Equation");
    window.fill("dialog.slide [name=latex]", r"\frac{a}{");
    window.wait_for_text("dialog.slide .banner", "LaTeX");
    window.fill("dialog.slide [name=latex]", r"J = \sum_t \gamma^t r_t");
    window.fill("dialog.slide [name=line]", "We raise the return.");
    add(&window, &fixture, "Objective", 1);

    window.drop_files(".cut-workplace", &[&fixture.write("method.svg", FIGURE)]);
    add(&window, &fixture, "Method", 2);
    window.drop_files(
        ".cut-workplace",
        &[&fixture.write("results.md", "| Method | Success |\n|-|-|\n| Ours | 9/10 |\n| SAC | 4/10 |\n")],
    );
    add(&window, &fixture, "Results", 3);
    let clips = ["red", "green", "blue", "gray"]
        .map(|colour| fixture.clip(&format!("{colour}.mp4"), &format!("color={colour}:s=160x90:r=12:d=1")));
    window.drop_files(".cut-workplace", &clips.each_ref().map(String::as_str));
    window.fill("dialog.slide [name=columns]", "Ours; SAC");
    add(&window, &fixture, "Side by side", 4);

    let slides = fixture.cli(&["slides", "list"])["slides"].clone();
    let kinds: Vec<_> = slides.as_array().unwrap().iter().map(|slide| slide["kind"].as_str().unwrap()).collect();
    assert_eq!(kinds, ["equation", "figure", "table", "grid"]);
    let equation = slides[0]["shot"].as_str().unwrap();
    window.command("Zoom to fit");
    window.click(&format!(".cut-item[data-shot='{equation}']"));
    window.command("Change the slide");
    window.wait_until("document.querySelector('dialog.slide [name=line]')?.value == 'We raise the return.'");
    window.click_text("dialog.slide button", "Cancel");

    window.command("Record your voice");
    window.wait_for_text(".record-script", "We raise the return.");
    window.click("dialog.record [type=submit]");
    window.wait_until(
        "document.querySelector('.record-level .figures')?.textContent.match(/^(0:(0[3-9]|[1-5])|[1-9])/) != null",
    );
    window.click_text("dialog.record [type=submit]", "Stop");
    window.wait_for_toast("Your voice speaks 1 line");
    let recording = fixture.cli(&["cut", "show", equation])["fields"]["recording"].clone();
    assert!(recording.as_str().unwrap().contains("recording-"), "{recording}");

    window.press("Ctrl+E");
    window.wait_for_text("dialog [type=submit]:focus", "Export");
    window.click_text("dialog label", "Master");
    window.click_text("dialog label", "Paper video");
    window.click("dialog [type=submit]");
    window.wait_for_text(".cut-result", ".mp4");
    let frames = fixture.probe(&fixture.path("film/exports/reaching-paper.mp4"))["nb_read_frames"].clone();
    assert_eq!(frames, fixture.cli(&["cut", "show"])["frames"].to_string());
}

//! Pictures each room on the sample project, into `docs/images`.
//!
//! `screenshots [PROJECT]`: given a sample project whose takes are made and unjudged, it works on a copy of that one.

#[cfg(not(target_os = "linux"))]
fn main() {
    eprintln!("The screenshots are taken on Linux.");
}

#[cfg(target_os = "linux")]
fn main() {
    linux::picture_the_rooms();
}

#[cfg(target_os = "linux")]
mod linux {
    use std::{fs, path::Path, process::Command};

    use image::codecs::jpeg::JpegEncoder;
    use shotlock_e2e::{Fixture, Window};

    const WINDOW: (u32, u32) = (1440, 810);
    const JPEG_QUALITY: u8 = 80;

    pub fn picture_the_rooms() {
        let fixture = sample();
        pick_second_takes(&fixture, &["010", "020"]);
        use_the_tests_models(&fixture);
        let window = open(&fixture);
        window.wait_for_count(".review-tile[data-take]", 3);
        window.wait_for(".review-rank");
        window.press("2 PageDown");
        save(&window, "review");
        window.press("Ctrl+1");
        save(&window, "board");
        window.press("Ctrl+2");
        window.wait_for(".look-palette li");
        save(&window, "look");

        picture_the_generators(&fixture, &window);

        pick_second_takes(&fixture, &["030", "040", "050", "060", "070", "080"]);
        fixture.cli(&["qc"]);
        window.command("Run QC");
        window.wait_for_text(".toast", "QC found");
        window.click(".toast [aria-label=Dismiss]");
        save(&window, "check");
        fixture.cli(&["rerun", "--shots", "050", "--takes", "1"]);
        fixture.cli(&["pick", "t25"]);
        fixture.cli(&["qc"]);
        window.command("Run QC");
        window.wait_for_text(".toast", "QC found");
        window.click(".toast [aria-label=Dismiss]");
        window.press("Ctrl+5");
        window.wait_for(".cut-item");
        window.press("Home Down Down PageDown");
        window.wait_for(".cut-stage[aria-busy=false] .cut-caption");
        save(&window, "cut");
        window.command("Match the film");
        window.wait_for(".cut-matches img");
        save(&window, "match");
        window.press("Escape");
        window.wait_for_none("dialog");
        window.press("Ctrl+E");
        window.wait_for("dialog [data-preset=master]");
        save(&window, "export");
        window.press("Escape");
        window.press("Ctrl+W");
        window.wait_for(".start-recent img:not([hidden])");
        save(&window, "start");
        drop(window);
        picture_the_explainer();
        picture_the_story();
        picture_the_director();
        picture_the_first_start();
    }

    /// Programs that fail hide the real ones. Nothing is installed.
    fn picture_the_first_start() {
        let fixture = Fixture::empty();
        fs::create_dir(fixture.path("bin")).expect("a folder in the home folder");
        for name in ["ffmpeg", "ffprobe", "espeak-ng", "apt-get", "pkexec"] {
            std::os::unix::fs::symlink("/bin/false", fixture.path(&format!("bin/{name}"))).expect("a link");
        }
        let path = format!("{}:{}", fixture.path("bin"), std::env::var("PATH").unwrap_or_default());
        let window = Window::launch(&fixture, None, &[("PATH", &path)]);
        window.resize(WINDOW.0, WINDOW.1);
        window.wait_for_count("dialog .settings-programs li", 2);
        // The banner names the made-up FFmpeg by its path.
        window.script("document.querySelector('.banner').style.display = 'none'", &[]);
        save(&window, "first-start");
    }

    fn picture_the_story() {
        let fixture = Fixture::empty();
        fixture.new_project(&["--sample", "branching", "--size", "640x360"]);
        fixture.cli(&["queue", "run"]);
        let window = open(&fixture);
        window.press("Ctrl+1");
        window.click("[data-shot='050']");
        window.press("V V");
        save(&window, "story");
        use_the_tests_models(&fixture);
        window.press("W");
        window.choose("[aria-label='World model']", "+");
        window.wait_for_text(".story-world output", " ms");
        save(&window, "world");
    }

    fn picture_the_explainer() {
        let fixture = Fixture::empty();
        use_the_tests_models(&fixture);
        fixture.new_project(&["--sample", "explainer", "--size", "1280x720"]);
        let window = open(&fixture);
        window.press("Ctrl+5");
        window.click(".cut-item[data-shot='080']");
        window.wait_for(".cut-stage[aria-busy=false]");
        save(&window, "explainer");
    }

    fn open(fixture: &Fixture) -> Window {
        let window = fixture.open();
        window.resize(WINDOW.0, WINDOW.1);
        window
    }

    fn use_the_tests_models(fixture: &Fixture) {
        if let Ok(models) = std::env::var("SHOTLOCK_TEST_MODELS") {
            fixture.cli(&["settings", "set", &format!("models={models}")]);
        }
    }

    /// Nothing is sent: the plan is only looked at.
    fn picture_the_generators(fixture: &Fixture, window: &Window) {
        for (name, kind, model) in [
            ("kling", "fal", "fal-kling-3-pro"),
            ("painter", "gemini", "gemini-nano-banana-2.1"),
            ("veo", "runway", "runway-veo-3.1"),
            ("wan", "comfyui", "comfyui-wan-2.2"),
        ] {
            fixture.cli(&["generators", "add", name, "--kind", kind, "--model", model, "--url", "http://127.0.0.1:9"]);
        }
        window.command("Generators");
        window.wait_for("tr[data-generator=wan]");
        save(window, "generators");
        window.press("Escape Ctrl+Shift+K");
        window.wait_for(".plan-shots img");
        save(window, "plan");
        window.press("Escape");
    }

    /// Nothing is sent: the price is only looked at.
    fn picture_the_director() {
        let fixture = Fixture::empty();
        fixture.new_project(&["--template", "concept-trailer", "--size", "1280x720"]);
        use_the_tests_models(&fixture);
        fixture.cli(&["look", "set", "--preset", "golden-hour"]);
        fixture.cli(&["generators", "add", "fal", "--kind", "fal", "--url", "http://127.0.0.1:9"]);
        let window = Window::launch(&fixture, Some(fixture.project()), &[("FAL_KEY", "unused")]);
        window.wait_for("main[data-room]");
        window.resize(WINDOW.0, WINDOW.1);
        window.press("Ctrl+Shift+D");
        window.wait_for(".director-stages");
        save(&window, "director");
    }

    fn sample() -> Fixture {
        let fixture = Fixture::empty();
        if let Some(made) = std::env::args_os().nth(1) {
            let copied = Command::new("cp").args(["-R", "--"]).arg(made).arg(fixture.project()).status();
            assert!(copied.is_ok_and(|status| status.success()), "the project could not be copied");
        } else {
            fixture.new_project(&["--sample", "trailer", "--size", "1280x720"]);
            fixture.cli(&["queue", "run"]);
        }
        fixture
    }

    fn pick_second_takes(fixture: &Fixture, shots: &[&str]) {
        for shot in shots {
            let takes = fixture.cli(&["takes", "list", shot]);
            fixture.cli(&["pick", takes["takes"][1]["id"].as_str().expect("three takes a shot")]);
        }
    }

    /// Saves the page once it has stopped changing.
    fn save(window: &Window, room: &str) {
        window.hover([0.0, 0.0]);
        window.wait_for_none(".spinner, .toast");
        let mut picture = window.screenshot();
        shotlock_e2e::eventually("the room to hold still", || {
            let before = std::mem::replace(&mut picture, window.screenshot());
            (before == picture).then_some(())
        });
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/images");
        let mut jpeg = Vec::new();
        picture.write_with_encoder(JpegEncoder::new_with_quality(&mut jpeg, JPEG_QUALITY)).expect("a JPEG");
        fs::create_dir_all(&folder)
            .and_then(|()| fs::write(folder.join(format!("{room}.jpg")), jpeg))
            .expect("a file in docs/images");
        println!("docs/images/{room}.jpg");
    }
}

//! From an idea to a film, the painting of stills, and the bin.

use std::{cell::Cell, env, fs};

use shotlock_e2e::{Fixture, Window, eventually};
use shotlock_stand_ins::{KEY, Maker, Product, Service};

const NEXT: &str = ".top-bar [data-action=next-step]";

fn paste_the_key(window: &Window) {
    window.fill("dialog [name=service-key]", KEY);
    window.wait_until("document.querySelector('dialog [aria-label=Service]').value === 'fal'");
}

fn assert_one_dialog(window: &Window) {
    assert_eq!(window.texts("dialog[open] > form > h2").len(), 1);
}

#[test]
fn a_key_and_a_paragraph_become_a_film_in_eight_clicks_or_fewer() {
    let Ok(models) = env::var("SHOTLOCK_TEST_MODELS") else {
        return shotlock_stand_ins::skipped(
            "the film from a paragraph",
            "SHOTLOCK_TEST_MODELS does not name the models that the director checks with",
        );
    };
    let (fixture, service) = (Fixture::empty(), Service::start(Maker::Fal));
    service.shop().clip_size = Some((640, 360));
    // QC's real models look for the cast, so every picture is of someone.
    let robot = fs::read(concat!(env!("CARGO_MANIFEST_DIR"), "/../assets/samples/trailer/cast/pip-1.jpg")).unwrap();
    service.shop().painter = Some(Box::new(move |_| robot.clone()));
    let window =
        Window::launch(&fixture, None, &[("FAL_QUEUE_RUN_HOST", &service.url), ("SHOTLOCK_MODELS_DIR", &models)]);
    let clicks = Cell::new(0);
    let click = |selector: &str, text: &str| {
        window.click_text(selector, text);
        clicks.set(clicks.get() + 1);
    };

    click("[data-action=start-from-idea]", "Start from an idea");
    window.fill("dialog [name=idea]", "Lamp");
    paste_the_key(&window);
    click("dialog [type=submit]", "Draft the film");
    window.wait_for_text(".top-bar", "The Last Lamp");
    click(NEXT, "Make the film");
    window.wait_for_count(".director-stages tbody tr", 5);
    assert_one_dialog(&window);
    assert!(service.shop().purchases.iter().all(|purchase| purchase.product == Product::Words));
    click("dialog [type=submit]", "Lock and make it for up to $");

    // Each wait has its own patience, and the run is longer than one.
    for product in [Product::Still, Product::Clip, Product::Sound] {
        eventually("the next stage", || service.shop().purchases.iter().any(|it| it.product == product).then_some(()));
    }
    click(NEXT, "See the picks");
    window.wait_for_count(".director-report [data-outcome=passes]", 3);
    window.click_text("dialog [type=submit]", "Accept 3 picks");
    click(NEXT, "Run QC");
    click(NEXT, "Export");
    click("dialog.cut-export [type=submit]", "Export");
    window.wait_for_text(".cut-result", "720 frames");
    assert!(clicks.get() <= 8, "{} clicks", clicks.get());

    let project = fs::read_dir(fixture.path("Shotlock")).unwrap().next().unwrap().unwrap().path();
    let films = fs::read_dir(project.join("exports")).unwrap().flatten().map(|file| file.path());
    let film = films.filter(|file| file.extension().is_some_and(|ending| ending == "mp4")).last().unwrap();
    assert_eq!(fixture.probe(film.to_str().unwrap())["nb_read_frames"], "720");
    let takes = Fixture::at(&project).cli(&["takes", "list"]);
    let picked =
        takes["takes"].as_array().unwrap().iter().filter(|take| take["verdict"] == "picked" && take["role"] == "clip");
    assert_eq!(Vec::from_iter(picked.map(|take| take["generator"].to_string())), ["\"fal\""; 3]);
}

#[test]
fn a_generator_is_set_up_inside_the_dialog_that_needs_it_and_stills_are_painted_and_picked() {
    let (fixture, service) = (Fixture::with_shots(&["Mara lifts a lamp, 3s"]), Service::start(Maker::Fal));
    fixture.cli(&["cast", "add", "Mara", "--describe", "a yellow coat"]);
    let window = Window::launch(&fixture, Some(fixture.project()), &[("FAL_QUEUE_RUN_HOST", &service.url)]);
    window.wait_for("main[data-room]");
    window.press("Ctrl+Shift+K");
    window.fill("dialog [name=service-key]", &KEY.replace('a', "b"));
    window.click("dialog [name=connect]");
    window.wait_for_text("dialog .connect .banner", "401");
    paste_the_key(&window);
    window.click("dialog [name=connect]");
    window.wait_for("dialog.plan [data-generator=fal][aria-pressed=true]");
    assert_one_dialog(&window);
    window.click_text("dialog footer button", "Cancel");
    window.wait_for_none("dialog[open]");

    window.press("Ctrl+2");
    window.click_text(".look .toolbar .segmented button", "Cast");
    window.click(".look-sheet [name=paint]");
    window.click_text("dialog [type=submit]", "Paint for $0.18");
    window.wait_for_count(".look-candidates li", 4);
    window.click(".look-candidates [data-take=t1] > button");
    window.wait_for_count(".look-candidates li", 3);
    window.click_text(".look-candidates button", "Use the newest of each");
    window.wait_for_none(".look-candidates");
    assert_eq!(fixture.cli(&["cast", "list"])["cast"][0]["stills"].as_array().unwrap().len(), 4);

    fixture.cli(&["cast", "add", "Mara", "--describe", "a red coat"]);
    window.wait_for_text(".look-repaint", "4 views, 1 keyframe, 1 clip again costs $0.56");
    window.click_text(".look-repaint button", "Repaint");
    window.wait_for_count(".director-stages tbody tr", 3);
    assert_eq!(service.shop().purchases.len(), 4);

    // With no keychain, the key went with the window.
    drop(window);
    let window = Window::launch(&fixture, Some(fixture.project()), &[("FAL_QUEUE_RUN_HOST", &service.url)]);
    window.wait_for("main[data-room]");
    window.press("Ctrl+Shift+K");
    window.click_text("dialog [type=submit]", "Generate");
    window.press("Q");
    window.wait_for_text(".queue-failure", "401");
}

#[test]
fn a_dropped_folder_stands_in_the_bin_and_a_clip_is_dragged_to_its_shot() {
    let fixture = Fixture::with_shots(&["A fox runs, 1s", "An owl lands, 1s"]);
    fs::create_dir(fixture.path("downloads")).unwrap();
    fixture.clip("downloads/a.mp4", "testsrc2=s=320x180:d=1");
    fixture.clip("downloads/b.mp4", "smptebars=s=320x180:d=1");
    let window = fixture.open();
    window.drop_files(".board .toolbar", &[&fixture.path("downloads")]);
    window
        .wait_until("[...document.querySelectorAll('.board-bin img')].filter(it => it.naturalWidth > 0).length === 2");

    let [from, to] =
        ["[data-item=b2] .board-bin-picture", ".board-shots [data-shot='020']"].map(|it| window.point(it, [0.5; 2]));
    window.drag(from, to);
    window.wait_for_count(".board-bin li", 1);
    window.click("[data-item=b1] .board-bin-picture");
    window.wait_for("[data-item=b1] option[value='010']");
    window.choose("[data-item=b1] select", "010");
    window.click("[data-item=b1] [aria-label^=Add]");
    window.wait_for_none(".board-bin");
    let takes = fixture.cli(&["takes", "list"]);
    assert_eq!(
        [&takes["takes"][0]["source"], &takes["takes"][0]["shot"], &takes["takes"][1]["shot"]],
        ["b.mp4", "020", "010"]
    );
}

#[test]
fn a_sound_is_made_from_words_in_the_cut() {
    let (fixture, service) = (Fixture::with_shots(&["A fox runs, 3s"]), Service::start(Maker::Fal));
    fixture.cli(&["generators", "add", "fal", "--kind", "fal", "--url", &service.url]);
    let window = Window::launch(&fixture, Some(fixture.project()), &[("FAL_KEY", KEY)]);
    window.wait_for("main[data-room]");
    window.press("Ctrl+5");
    window.wait_for("main[data-room=cut]");
    window.command("Generate music or a sound effect");
    window.fill("dialog [name=words]", "slow bells");
    window.click_text("dialog [type=submit]", "for $0.04");
    window.wait_for_toast("The sound is in the cut");
    assert!(fixture.cli(&["cut", "show"])["parts"].to_string().contains("slow bells"));
}

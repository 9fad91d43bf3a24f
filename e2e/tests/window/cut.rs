//! The Cut room and the export.

use std::fs;

use image::RgbImage;
use serde_json::json;
use shotlock_e2e::{Fixture, Window, eventually};

const READY_TO_TYPE: &str = "document.activeElement.selectionEnd > document.activeElement.selectionStart";
pub const SCREEN: &str = ".cut-stage canvas";

/// A red second that is picked, then a blue one that is not.
fn red_then_blue() -> Fixture {
    let fixture = Fixture::with_shots(&["A red card, static, 1s", "A blue card, static, 1s"]);
    for (shot, colour) in [("010", "red"), ("020", "blue")] {
        let clip = fixture.clip(&format!("{colour}.mp4"), &format!("color={colour}:s=320x180:r=24:d=1"));
        fixture.cli(&["takes", "add", shot, &clip]);
    }
    fixture.cli(&["pick", "t1"]);
    fixture
}

fn wait_for_channel(window: &Window, channel: usize) {
    eventually(&format!("channel {channel} to fill the picture"), || {
        let picture = window.pixels(SCREEN);
        (picture.get_pixel(picture.width() / 2, picture.height() / 2)[channel] > 200).then_some(())
    });
}

#[test]
fn the_cut_steps_and_plays_across_its_shots_by_keyboard() {
    let fixture = red_then_blue();
    let window = fixture.open();
    window.press("Ctrl+5");
    window.wait_for(".cut-item[data-shot='020'] [data-mark=Stand-in]");
    window.press("Home Down");
    wait_for_channel(&window, 2);
    window.press("Left");
    wait_for_channel(&window, 0);
    window.wait_for_text(".cut-timecode", "00:00:00:23");
    window.press("Home Space");
    window.wait_for_text(".cut-timecode", "00:00:01:23");
    window.wait_for(".cut-transport [aria-label=Play]");
    wait_for_channel(&window, 2);
    window.press("Enter");
    window.wait_for(".review-tile[data-take=t2]");
    window.wait_for_text(".review-time", "frame 23");
}

#[test]
fn the_gate_refuses_a_final_export_and_lets_a_draft_through() {
    let fixture = red_then_blue();
    let window = fixture.open();
    window.press("Ctrl+E");
    window.wait_for_text("dialog [data-gate=closed]", "No pick in 1 shot");
    window.tab_to("dialog .segmented button", "Final");
    window.press("Enter");
    window.tab_to("dialog [type=submit]", "Export");
    window.press("Enter");
    window.wait_for_text(".cut-refusal", "020");
    assert_eq!(fs::read_dir(fixture.project().join("exports")).unwrap().count(), 0);

    window.press("Ctrl+E");
    window.wait_for_text("dialog [type=submit]:focus", "Export a draft");
    window.press("Enter");
    window.wait_for_text(".cut-result", "film-draft.mp4");
    assert_eq!(fixture.probe(&fixture.path("film/exports/film-draft.mp4"))["nb_read_frames"], "48");
}

/// The frames of a part, as the command line gives them.
fn wait_for_span(fixture: &Fixture, cut: &str, id: &str, frames: [u32; 2]) {
    eventually(&format!("{id} to be on {frames:?}"), || {
        let shown = fixture.cli(&["cut", "show", "--cut", cut]);
        shown["parts"].as_array()?.iter().any(|part| part["id"] == id && part["frames"] == json!(frames)).then_some(())
    });
}

fn white_pixels(picture: &RgbImage) -> usize {
    picture.pixels().filter(|pixel| pixel.0.iter().all(|&level| level > 180)).count()
}

#[test]
fn a_trailer_is_trimmed_titled_and_captioned_and_exported_with_its_vertical_cut() {
    let fixture = Fixture::with_shots(&["A red card, static, 3s", "A blue card, static, 3s"]);
    for (shot, colour, take) in [("010", "red", "t1"), ("020", "blue", "t2")] {
        fixture.cli(&[
            "takes",
            "add",
            shot,
            &fixture.clip(&format!("{colour}.mp4"), &format!("color={colour}:s=320x180:r=24:d=3")),
        ]);
        fixture.cli(&["pick", take]);
    }
    let window = fixture.open();
    window.press("Ctrl+5");
    wait_for_channel(&window, 0);
    window.press("PageDown I");
    window.wait_for_text(".cut-item[data-shot='010']", "2 s");
    let second = ".cut-item[data-shot='020']";
    window.drag(window.point(&format!("{second} [data-grip=end]"), [0.5; 2]), window.point(second, [0.66, 0.5]));
    wait_for_span(&fixture, "main", "020", [48, 96]);
    window.wait_for_text(second, "2 s");

    window.press("Home T");
    window.wait_until(READY_TO_TYPE);
    window.type_text("100%: <Red>");
    window.press("Enter");
    window.wait_for_text("[data-lane=titles]", "100%: <Red>");
    eventually("the title to show", || (white_pixels(&window.pixels(SCREEN)) > 100).then_some(()));
    // It is let go a little past the cut, and snaps to it.
    window.drag(window.point("[data-part=title1] [data-grip=end]", [0.5; 2]), window.point(second, [0.005, 0.5]));
    wait_for_span(&fixture, "main", "title1", [0, 48]);
    window.press("Down C");
    window.wait_until(READY_TO_TYPE);
    window.type_text("Then blue");
    window.press("Enter");
    window.wait_for_text(".cut-caption", "Then blue");
    window.press("Delete");
    window.wait_for_none("[data-part=caption1]");
    window.press("Ctrl+Z");
    window.wait_for("[data-part=caption1]");

    let export = |name: &str| {
        window.press("Ctrl+E");
        window.wait_for_text("dialog [type=submit]:focus", "Export");
        window.press("Enter");
        window.wait_for_text(".cut-result", name);
        window.click_text(".cut-result button", "Back to the cut");
        let facts = fixture.probe(&fixture.path(&format!("film/exports/{name}")));
        json!([facts["width"], facts["height"], facts["nb_read_frames"]])
    };
    assert_eq!(export("film.mp4"), json!([320, 180, "96"]));
    let captions = fs::read_to_string(fixture.path("film/exports/film.captions.srt")).unwrap();
    assert_eq!(captions, "1\n00:00:02,000 --> 00:00:03,500\nThen blue\n\n");

    window.command("Make another cut");
    window.fill("dialog [name=name]", "vertical");
    window.choose("dialog select", "9:16");
    window.press("Enter");
    window.wait_for_text(".cut-summary", "180x320");
    window.press("Ctrl+E");
    window.wait_for_text("[aria-label=Masters] [data-preset=master]", "180x320, 9:16");
    window.wait_for_text("[aria-label=Platforms] [data-preset=youtube]", "1920x1080, 16:9");
    window.press("Escape");
    window.wait_for_none("dialog");
    window.drag(window.point(second, [0.5; 2]), window.point(".cut-item[data-shot='010']", [0.2, 0.5]));
    wait_for_span(&fixture, "vertical", "020", [0, 48]);
    window.click_text(".cut-inspector button", "Whole cut");
    window.choose("[data-field=captions] select", "burned");
    window.wait_for_none(".cut-caption");
    eventually("an upright blue picture with its caption", || {
        let picture = window.pixels(SCREEN);
        (picture.height() > picture.width() && picture.get_pixel(9, 9)[2] > 200 && white_pixels(&picture) > 10)
            .then_some(())
    });
    assert_eq!(export("film-vertical.mp4"), json!([180, 320, "96"]));
    wait_for_span(&fixture, "main", "020", [48, 96]);
}

#[test]
fn dropped_music_has_a_waveform_and_is_heard_and_a_broken_file_is_named() {
    let fixture = red_then_blue();
    let window = fixture.open();
    window.press("Ctrl+5");
    window.wait_for(".cut-item");
    window.drop_files(".cut-stage", &[&fixture.write("song.mp3", "no song")]);
    window.wait_for_toast("song.mp3");
    window.drop_files(".cut-stage", &[&fixture.clip("song.mp4", "color=s=16x16:d=5[out0];sine=d=5[out1]")]);
    window.wait_for("[data-part=music1] .cut-wave path[d]");
    let mix = window.wait_until("document.querySelector('#speaker').src");
    // A player that the page made for itself could crash WebKitGTK, as `players.rs` tells.
    window.wait_for_count("audio, video", 2);
    let bytes = window.fetch(mix.as_str().unwrap(), &[]).into_body().read_to_vec().unwrap();
    assert!(
        bytes.starts_with(b"RIFF") && bytes.len() / 4000 == 96 && bytes[50_000..60_000].iter().any(|&byte| byte > 0)
    );
}

fn part_ids(fixture: &Fixture) -> Vec<String> {
    let shown = fixture.cli(&["cut", "show"]);
    shown["parts"].as_array().unwrap().iter().map(|part| part["id"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn the_keys_for_a_shot_leave_the_picture_alone_while_the_music_is_selected() {
    let fixture = red_then_blue();
    let song = fixture.clip("song.mp4", "color=s=16x16:d=2[out0];sine=d=2[out1]");
    fixture.cli(&["cut", "add", "music", &format!("file={song}")]);
    let before = fixture.cli(&["cut", "show"]);
    let window = fixture.open();
    window.press("Ctrl+5 Home Right Right Right");
    window.wait_for_text(".cut-timecode", "00:00:00:03");
    window.click("[data-part=music1]");
    window.wait_for("[data-part=music1][aria-current=true]");
    window.keep_toasts();
    for key in ["Shift+H", "D", "[", "]", "Alt+Right"] {
        window.press(key);
        window.wait_for_text(".toast", "Music 1 is selected");
        window.click(".toast [aria-label=Dismiss]");
        window.wait_for_none(".toast");
    }
    assert_eq!(fixture.cli(&["cut", "show"]), before);

    window.press("Escape X");
    window.wait_for_text("[data-part='010+1']", "010 part 2");
    window.wait_for_count(".cut-item", 3);
}

#[test]
fn quick_keys_each_work_from_the_cut_that_the_last_one_left() {
    let fixture = red_then_blue();
    let window = fixture.open();
    window.holding_replies("follow_cut", || {
        window.press_quickly("Ctrl+5 Home Down D D T");
        window.type_text("x marks it");
        window.press("Enter");
    });
    window.wait_for_text("[data-lane=titles]", "x marks it");
    assert_eq!(fixture.cli(&["cut", "show", "020"])["fields"]["transition"], "fade");
    assert_eq!(fixture.cli(&["cut", "show", "title1"])["fields"]["text"], "x marks it");
    assert_eq!(part_ids(&fixture), ["010", "020", "title1"]);
}

#[test]
fn an_h264_film_that_is_slow_to_show_or_fails_to_load_is_not_blamed_on_av1() {
    let fixture = red_then_blue();
    let window = fixture.open();
    window.press("Ctrl+E");
    window.wait_for_text("dialog [type=submit]:focus", "Export a draft");
    window.press("Enter");
    let is_showing = "document.querySelector('.cut-film video:not([hidden])')?.videoWidth === 320";
    window.wait_until(is_showing);

    // A busy machine may have the first frame before it has the picture's size.
    let report_no_size = "const video = document.querySelector('.cut-film video');
        Object.defineProperty(video, 'videoWidth', { value: 0, configurable: true });
        video.dispatchEvent(new Event('loadeddata'));
        delete video.videoWidth;";
    window.script(report_no_size, &[]);
    assert_eq!(window.texts(".cut-film .empty-state"), [""; 0]);

    window.script("document.querySelector('.cut-film video').src += '0'", &[]);
    window.wait_for_text(".cut-film .empty-state", "could not play this file");
    assert!(!window.texts(".cut-film")[0].contains("AV1"));
    window.click_text(".cut-film .empty-state button", "Try again");
    window.wait_until(is_showing);
}

#[test]
fn the_export_dialog_shows_what_has_not_passed_and_keeps_a_persons_file() {
    let fixture = Fixture::with_shots(&["A fox runs far, far away, 12f"]);
    fixture.cli(&["takes", "add", "010", &fixture.clip("fox.mp4", "testsrc2=s=180x180:r=24:d=1")]);
    fixture.cli(&["pick", "t1"]);
    fixture.write("film/exports/film.mp4", "An interview");
    let window = fixture.open();
    window.press("Ctrl+E");
    window.wait_for("dialog [data-gate=unchecked]");
    window.wait_for_text("dialog .banner[data-tone=warning]", "film-v2.mp4");
    window.press("Enter");
    window.wait_for_text(".cut-refusal", "would lose 44%");

    window.press("Ctrl+4");
    window.wait_for(".check-finding[data-code=aspect][aria-current=true]");
    window.press("A");
    window.wait_for("[data-gate=doubtful]");
    window.press("Ctrl+E");
    window.wait_for_text("dialog [data-gate=doubtful]", "too short for a viewer");
    window.wait_for_text("dialog .gate-skipped", "Unclear");
    assert!(window.texts("dialog .gate").iter().all(|text| !text.contains("Ready")));
    window.wait_for_text("dialog [type=submit]:focus", "Export");
    window.press("Enter");
    window.wait_for_text(".cut-result", "film-v2.mp4");
    window.wait_for_text(".cut-result", "Skipped: drift, morph, style, unclear");
    assert_eq!(fs::read(fixture.path("film/exports/film.mp4")).unwrap(), b"An interview");
}

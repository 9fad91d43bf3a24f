//! Driving the camera, and the exports for browsers, game engines and world models.

mod browser;
mod dataset;
mod drive;
mod godot;
mod review;
mod web;
mod world;

use std::{collections::BTreeMap, ffi::OsString, fs, path::Path, process::Command};

use image::{GrayImage, RgbImage};
use serde_json::{Value, json};

use crate::{
    film::{Film, Picture},
    fixture::{Fixture, items, skipped, text},
};

const HERE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/engines");
/// Where the marker is on [`marked_plate`], in widths of the plate from its middle.
const MARKER: [f64; 2] = [0.1, -0.05];

/// The sample, with one take for each variant and no pick.
fn sample(name: &str) -> Fixture {
    let fixture = Fixture::bare().creating(&["--sample", name, "--size", "160x90"], &[]);
    fixture.ok(&["queue", "cancel", "--all"]);
    fixture.ok(&["generate", "--takes", "1"]);
    fixture
}

fn pick_all(fixture: &Fixture) {
    fixture.takes().iter().for_each(|take| drop(fixture.ok(&["pick", text(&take["id"])])));
}

/// Into the folder of the preset's name.
fn deliver(fixture: &Fixture, preset: &str) -> Value {
    fixture.ok(&["export", "--preset", preset, "-o", preset])
}

/// Exports the market as a draft, then translates some of it as a French Excel would save that, and exports it again.
fn deliver_in_french(fixture: &Fixture, preset: &str) {
    let export = || fixture.ok(&["export", "--preset", preset, "-o", preset, "--draft"]);
    export();
    let list = String::from_utf8(fixture.read(&format!("{preset}/languages/words.csv"))).unwrap();
    assert!(list.contains("Nice coat.,,Library of Ada") && !list.contains("Never picked"), "{list}");
    let french = "\u{feff}text;translation;where\r\nNice coat.;Joli manteau.;\r\nWhat now?;\"Alors ; quoi ?\";\r\nWork;Travailler;\r\nAda;;\r\n";
    fixture.write(&format!("{preset}/languages/fr.csv"), french);
    let warnings = export()["warnings"].to_string();
    assert!(warnings.contains("languages/fr.csv lacks"), "{warnings}");
}

fn python_for(test: &str) -> Option<OsString> {
    let python = std::env::var_os("SHOTLOCK_TEST_CLIENTS");
    if python.is_none() {
        skipped(test, "SHOTLOCK_TEST_CLIENTS is not set");
    }
    python
}

/// All that it printed, on either stream.
#[track_caller]
fn printed_by(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success(), "{printed}");
    printed
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is not a number"))
}

/// Each file's bytes, by its path from `folder`.
fn contents(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let of = |entry: fs::DirEntry| {
        let (path, name) = (entry.path(), entry.file_name().into_string().unwrap());
        match path.is_dir() {
            true => contents(&path).into_iter().map(|(inner, bytes)| (format!("{name}/{inner}"), bytes)).collect(),
            false => vec![(name, fs::read(path).unwrap())],
        }
    };
    fs::read_dir(folder).unwrap().flatten().flat_map(of).collect()
}

/// The field for a dark plate with one bright spot. Its depth map has the spot near, and the subject far.
fn marked_plate(fixture: &Fixture) -> [&'static str; 4] {
    let from_marker = |x: u32, y: u32| {
        (f64::from(x) + 0.5 - 640.0 * (0.5 + MARKER[0])).hypot(f64::from(y) + 0.5 - 180.0 - 640.0 * MARKER[1])
    };
    let level = |x, y| 20 + (220.0 * (-(from_marker(x, y) / 12.0).powi(2)).exp()) as u8;
    RgbImage::from_fn(640, 360, |x, y| [level(x, y); 3].into()).save(fixture.path("plate.png")).unwrap();
    let nearness = |x, y| [if from_marker(x, y) < 36.0 { 255 } else { 0 }].into();
    GrayImage::from_fn(640, 360, nearness).save(fixture.path("nearness.png")).unwrap();
    ["plate=plate.png", "depth=nearness.png", "near=white", "focus=0.1,0.6,0.2,0.3"]
}

/// The middle of what is bright, in pixels from the middle of a 160x90 picture.
fn bright_spot(picture: &Picture) -> [f64; 2] {
    let weights = || picture.luma().iter().map(|level| f64::from(level.saturating_sub(70)));
    let mean = |place: fn(usize) -> usize| {
        weights().enumerate().map(|(at, weight)| weight * place(at) as f64).sum::<f64>() / weights().sum::<f64>()
    };
    [mean(|at| at % 160) - 79.5, mean(|at| at / 160) - 44.5]
}

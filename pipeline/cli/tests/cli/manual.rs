//! Runs the `shotlock` commands in the manual. Each page starts in a copy of one small project.

#![cfg(unix)]

use std::{fs, path::Path, process::Command};

use shotlock_stand_ins::{Comfy, KEY, Maker, Service};

use crate::{
    explain::DECK,
    fixture::{Fixture, items, names_in, skipped, text},
};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
const WORKFLOW: &str = include_str!("../../../../presets/generators/comfyui-wan-2.2.json");
/// These need a cluster, a download or a language model, so only their words and flags are checked.
const NOT_RUN: [&str; 12] = [
    "shotlock narrate",
    "--from-speech",
    "shotlock transcribe",
    "--slurm",
    "--with local",
    "--with world",
    "--kind onnx",
    "--model step-9000.onnx",
    "models pull",
    "shots draft",
    "lines draft",
    "lines export",
];

/// The lines of each `sh` block that calls the program.
fn commands(page: &str) -> Vec<&str> {
    let blocks = page.split("```sh\n").skip(1).filter_map(|rest| rest.split("```").next());
    let own = blocks.filter(|block| block.lines().any(|line| line.starts_with("shotlock ")));
    own.flat_map(str::lines).filter_map(|line| line.split(" #").next()).collect()
}

/// With the files that the pages name, and the id of a finding.
fn prepared() -> (Fixture, String) {
    let fixture =
        Fixture::locked(&["A fox runs, pan left, 1s", "An owl watches, push in, 3s", "Snow falls, tilt up, 1s"]);
    fixture.ok(&["generate", "--takes", "1"]);
    ["t1", "t2"].iter().for_each(|take| drop(fixture.ok(&["pick", take])));
    fixture.pick_file("030", "ref1.png");
    fixture.ok(&["cut", "new", "vertical", "--shots", "020", "aspect=9:16"]);
    for (name, seed) in ["a.jpg", "b.jpg", "c.jpg", "look.jpg", "pip.png"].into_iter().zip(1..) {
        fixture.still(&format!("project/{name}"), seed);
    }
    for name in ["a", "b", "c", "d"] {
        fixture.clip(&format!("project/{name}.mp4"), 1.0);
    }
    fixture.write("project/paper.pdf", DECK);
    fixture.write("project/results.csv", "Method,Success\nOurs,92%\nSAC,71%\n");
    fs::create_dir(fixture.path("project/downloads")).unwrap();
    for (name, seconds) in [("project/downloads/1.mp4", 0.5), ("project/downloads/2.mp4", 0.75)] {
        fixture.clip(name, seconds);
    }
    fixture.ffmpeg("-f lavfi -i sine=d=3", "project/score.flac");
    fixture.write("project/shots.csv", "description\n\"A fox runs, pan left, 6f\"\n");
    fixture.write("project/mine.json", WORKFLOW);
    let finding = text(&items(&fixture.ok(&["qc"])["findings"])[0]["id"]).into();
    (fixture, finding)
}

#[test]
fn the_commands_in_the_manual_work() {
    let ((original, finding), fal, comfy) = (prepared(), Service::start(Maker::Fal), Comfy::start(WORKFLOW));
    let stood_in = [
        ("127.0.0.1:8188", comfy.url.clone()),
        ("--kind fal", format!("--kind fal --url {}", fal.url)),
        ("FAL_KEY=...", format!("FAL_KEY={KEY}")),
        ("3deb6018", finding),
        // A terminal would ask.
        ("shotlock generate ", "shotlock generate --yes ".into()),
    ];
    let pages = names_in(&Path::new(ROOT).join("docs")).into_iter().filter(|name| name.ends_with(".md"));
    let (mut failures, mut count) = (Vec::new(), 0);
    for name in pages.map(|name| format!("docs/{name}")).chain(["README.md".into()]) {
        let (page, mut script) = (fs::read_to_string(Path::new(ROOT).join(&name)).unwrap(), String::new());
        for line in commands(&page) {
            let is_run = !NOT_RUN.iter().any(|words| line.contains(words));
            if !is_run {
                skipped(line, "it needs a cluster or a model, and is only parsed");
            }
            script += &stood_in.iter().fold(line.to_owned(), |line, (written, used)| line.replace(written, used));
            (script, count) = (script + if is_run { "\n" } else { " --help\n" }, count + 1);
        }
        if script.is_empty() {
            continue;
        }
        let fixture = Fixture::bare();
        assert!(Command::new("cp").arg("-R").args([&original.project, &fixture.project]).status().unwrap().success());
        let mut shell = fixture.program("bash");
        shell.args(["-exc", &format!("shotlock() {{ \"$0\" \"$@\"; }}\n{script}"), env!("CARGO_BIN_EXE_shotlock")]);
        let output = shell.current_dir(&fixture.project).output().unwrap();
        failures
            .extend((!output.status.success()).then(|| format!("{name}\n{}", String::from_utf8_lossy(&output.stderr))));
    }
    assert!(failures.is_empty() && count > 50, "{}", failures.join("\n"));
}

#[test]
fn every_command_is_in_the_manual_and_every_link_leads_somewhere() {
    let (fixture, docs) = (Fixture::bare(), Path::new(ROOT).join("docs"));
    fixture.ok(&["man", "man"]);
    let table = fs::read_to_string(docs.join("cli.md")).unwrap();
    let pages = names_in(&fixture.path("man"));
    let names: Vec<_> =
        pages.iter().filter_map(|name| name.strip_prefix("shotlock-")?.strip_suffix(".1")?.split('-').next()).collect();
    assert!(names.contains(&"pack") && text(&fixture.ok(&["completions", "bash"])["script"]).contains("--draft"));
    names.iter().for_each(|name| assert!(table.contains(&format!("`{name}")), "{name} is not in cli.md"));

    let pages = names_in(&docs).into_iter().filter(|name| name.ends_with(".md")).map(|name| docs.join(name));
    for page in pages.chain([docs.join("../README.md")]) {
        // What looks like a link inside an example is none.
        let words: String = fs::read_to_string(&page).unwrap().split("```").step_by(2).collect();
        for link in
            words.split("](").skip(1).filter_map(|rest| rest.split(')').next()).filter(|link| !link.starts_with("http"))
        {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let end = fs::read(if file.is_empty() { page.clone() } else { page.with_file_name(file) });
            let end =
                String::from_utf8_lossy(&end.unwrap_or_else(|_| panic!("{link} in {}", page.display()))).to_lowercase();
            let slug = |line: &str| {
                line.trim_start_matches(['#', ' '])
                    .replace(|c: char| !c.is_alphanumeric() && !" -_".contains(c), "")
                    .replace(' ', "-")
            };
            assert!(
                anchor.is_empty() || end.lines().any(|line| line.starts_with('#') && slug(line) == anchor),
                "{link} in {}",
                page.display()
            );
        }
    }
}

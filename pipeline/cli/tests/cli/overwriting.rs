//! No command replaces a person's file unasked, and each replaces its own.

use std::{
    fs::{self, File},
    io::Write,
    path::Path,
    time::{Duration, SystemTime},
};

use serde_json::Value;

use crate::{
    fixture::{Fixture, items, names_in, text},
    models::test_models,
};

const MINE: &[u8] = b"a person's own";

fn words(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

/// One picked shot with a caption, and a reference.
fn ready() -> Fixture {
    let fixture = Fixture::with_shots(&["A fox runs, 1s"]);
    fixture.ok(&["shots", "set", "010", "line=Go."]);
    fixture.ok(&["look", "set", "--style", "ink", "--ref", &fixture.still("ref.png", 1)]);
    fixture.pick_file("010", &fixture.clip("clip.mp4", 2.0));
    fixture
}

/// Every file below a folder, with its bytes.
fn tree(folder: &Path) -> Vec<(String, Vec<u8>)> {
    let mut all = Vec::new();
    for name in names_in(folder) {
        match fs::read(folder.join(&name)) {
            Ok(bytes) => all.push((name, bytes)),
            Err(_) => all.extend(tree(&folder.join(&name)).into_iter().map(|(own, it)| (format!("{name}/{own}"), it))),
        }
    }
    all
}

/// `file` lies in `out/`. The command is refused over a person's file and over its own once that is edited.
#[track_caller]
fn assert_guarded(fixture: &Fixture, command: &str, file: &str) {
    let (path, command) = (fixture.path(&format!("out/{file}")), words(command));
    let _ = fs::remove_dir_all(fixture.path("out"));
    let assert_refused = || {
        let before = tree(&fixture.path("out"));
        let run = fixture.run(&command);
        run.refused(2, "would-overwrite", file);
        run.refused(2, "would-overwrite", "--force");
        assert!(tree(&fixture.path("out")) == before, "{command:?} wrote something");
    };
    fixture.write(&format!("out/{file}"), MINE);
    assert_refused();
    fixture.ok(&[&command[..], &["--force"]].concat());
    assert_ne!(fs::read(&path).unwrap(), MINE, "{command:?}");
    fixture.ok(&command);
    File::options().append(true).open(&path).unwrap().write_all(b"# edited\n").unwrap();
    assert_refused();
}

/// As if an earlier version had written it all.
fn forget_records(fixture: &Fixture) {
    for record in ["settings/shotlock-outputs.txt", "project/shotlock-outputs.txt", "project/shotlock-dumps.json"] {
        let _ = fs::remove_file(fixture.path(record));
    }
}

fn set_modified(fixture: &Fixture, name: &str, time: SystemTime) {
    File::options().write(true).open(fixture.path(name)).and_then(|file| file.set_modified(time)).unwrap();
}

fn modified(fixture: &Fixture, name: &str) -> SystemTime {
    fs::metadata(fixture.path(name)).and_then(|file| file.modified()).unwrap()
}

#[test]
fn a_film_and_what_lies_beside_it_are_guarded() {
    let fixture = ready();
    for file in ["film.mp4", "film.poster.jpg", "film.manifest.json", "film.captions.srt"] {
        assert_guarded(&fixture, "export --draft -o out/film.mp4", file);
    }
    assert_guarded(&fixture, "export --draft --preset srt,vtt -o out/film", "film-vtt.vtt");

    // Edited captions also stay when the film no longer has any.
    fixture.ok(&words("export --draft -o kept/film.mp4"));
    fixture.write("kept/film.captions.srt", MINE);
    fixture.ok(&words("shots set 010 line="));
    fixture.ok(&words("export --draft -o kept/film.mp4"));
    assert_eq!(fixture.read("kept/film.captions.srt"), MINE);
}

#[test]
fn documents_and_editors_files_are_guarded() {
    let fixture = ready();
    for (preset, file) in [("srt", "a.srt"), ("storyboard", "a.pdf"), ("moodboard", "a.png"), ("edl", "a.edl")] {
        assert_guarded(&fixture, &format!("export --draft --preset {preset} -o out/{file}"), file);
    }
    for file in ["a-media/reference.mp4", "a-media/captions.srt"] {
        assert_guarded(&fixture, "export --draft --preset otio -o out/a.otio", file);
    }
}

#[test]
fn lists_reports_dumps_packs_and_manuals_are_guarded() {
    let fixture = ready();
    assert_guarded(&fixture, "shots export out/shots.csv", "shots.csv");
    assert_guarded(&fixture, "qc --pass technical --report out/qc.html", "qc.html");
    assert_guarded(&fixture, "dump out", "shots.toml");
    assert_guarded(&fixture, "man out", "shotlock-export.1");
    assert_guarded(&fixture, "pack -o out/film.zip", "film.zip");

    fixture.ok(&words("pack -o film.zip"));
    fixture.run(&words("unpack film.zip out")).refused(2, "would-overwrite", "--force");
    fixture.ok(&words("unpack film.zip out --force"));
    fixture.run(&words("unpack film.zip out --force")).refused(2, "bad-input", "holds a project");
}

#[test]
fn make_explain_and_render_refuse_before_they_work() {
    let fixture = Fixture::locked(&["A fox runs, pan left, 6f"]);
    fixture.write("list.txt", "A fox runs, 6f");
    fixture.write("run/progress.csv", "step,reward\n1,1\n2,3\n");
    fixture.write("film.mp4", MINE);
    let make = "make list.txt --style ink --ref ref1.png --size 160x90 -o film.mp4";
    for (command, project) in [(make, "film.shotlock"), ("explain run -o talk --film film.mp4", "talk")] {
        fixture.run(&words(command)).refused(2, "would-overwrite", "film.mp4");
        assert!(!fixture.path(project).exists() && fixture.read("film.mp4") == MINE);
    }
    fixture.ok(&words(&format!("{make} --force")));

    let plan = fixture.ok(&words("generate --takes 1 --dry-run"));
    fixture.write("project/media/recipe.json", plan["jobs"][0]["recipe"].to_string());
    assert_guarded(&fixture, "render project/media/recipe.json out/take.mp4", "take.mp4");
}

#[test]
fn a_spoken_line_is_guarded() {
    let Some(models) = test_models("saying a line over a file") else { return };
    let fixture = Fixture::bare();
    fixture.ok(&["settings", "set", &format!("models={}", models.display())]);
    assert_guarded(&fixture, "say Go -o out/line.wav", "line.wav");
}

#[test]
fn a_folder_keeps_a_persons_files_until_it_is_forced() {
    let fixture = ready();
    fixture.write("web/index.html", MINE);
    let report = fixture.ok(&words("export --draft --preset web -o web"));
    assert!(report["warnings"].to_string().contains("--force") && fixture.read("web/index.html") == MINE, "{report}");
    fixture.ok(&words("export --draft --preset web -o web --force"));
    assert!(fixture.read("web/index.html").starts_with(b"<!"));
}

#[test]
fn own_files_are_known_after_a_restore_and_on_another_machine_but_a_copy_is_not() {
    let fixture = ready();
    fixture.ok(&words("backups make"));
    fixture.ok(&words("export --draft -o project/exports/film.mp4"));
    fixture.ok(&words("backups restore"));
    let other = Fixture::bare();
    fs::rename(&fixture.project, &other.project).unwrap();
    other.ok(&words("shots set 010 seconds=0.5"));
    other.ok(&words("export --draft -o project/exports/film.mp4"));
    fs::copy(other.project.join("exports/film.mp4"), other.path("keep.mp4")).unwrap();
    other.run(&words("export --draft -o keep.mp4")).refused(2, "would-overwrite", "keep.mp4");
}

#[test]
fn a_film_from_before_the_records_is_replaced_unless_it_was_edited() {
    let (fixture, export) = (ready(), words("export --draft -o out/film.mp4"));
    fixture.ok(&export);
    forget_records(&fixture);
    let (name, written) = ("out/film.manifest.json", modified(&fixture, "out/film.mp4"));
    let mut manifest: Value = serde_json::from_slice(&fixture.read(name)).unwrap();
    manifest.as_object_mut().unwrap().remove("with_recipes");
    fixture.write(name, format!("{manifest:#}\n"));
    set_modified(&fixture, name, written);
    fixture.ok(&words("shots set 010 line=Stay."));

    set_modified(&fixture, "out/film.captions.srt", written + Duration::from_secs(3600));
    fixture.run(&export).refused(2, "would-overwrite", "film.captions.srt");
    set_modified(&fixture, "out/film.captions.srt", written);
    let film = fixture.read("out/film.mp4");
    fixture.clip("out/film.mp4", 1.0);
    set_modified(&fixture, "out/film.mp4", written);
    fixture.run(&export).refused(2, "would-overwrite", "film.mp4");
    fixture.write("out/film.mp4", film);
    set_modified(&fixture, "out/film.mp4", written);

    // Another project's history knows nothing of it, so the film's time is held to that of the files beside it.
    let other = ready();
    other.ok(&words("shots set 010 line="));
    let from_the_other =
        ["export", "--draft", "-o", &fixture.path("out/film.mp4").display().to_string()].map(String::from);
    let from_the_other = from_the_other.each_ref().map(String::as_str);
    set_modified(&fixture, "out/film.mp4", written + Duration::from_secs(3600));
    other.run(&from_the_other).refused(2, "would-overwrite", "film.mp4");
    set_modified(&fixture, "out/film.mp4", written);
    fixture.ok(&export);
}

#[test]
fn a_report_and_manuals_from_before_the_records_are_replaced_unless_they_were_edited() {
    let (fixture, report) = (ready(), words("qc --pass technical --report qc.html"));
    fixture.ok(&report);
    fixture.ok(&words("man man"));
    forget_records(&fixture);
    let rewrite = |name: &str, from: &str, to: &str| {
        let text = String::from_utf8(fixture.read(name)).unwrap();
        assert!(text.contains(from));
        fixture.write(name, text.replace(from, to));
    };
    rewrite("qc.html", "<meta name=\"generator\" content=\"Shotlock\">\n", "");
    rewrite("qc.html", "</body>", "Approved</body>");
    fixture.run(&report).refused(2, "would-overwrite", "qc.html");
    rewrite("qc.html", "Approved</body>", "</body>");
    fixture.ok(&words("qc --pass continuity --report qc.html"));

    let (page, written) = ("man/shotlock-export.1", modified(&fixture, "man/shotlock-export.1"));
    rewrite(page, "preset", "platform");
    set_modified(&fixture, page, written + Duration::from_secs(3600));
    fixture.run(&words("man man")).refused(2, "would-overwrite", "shotlock-export.1");
    set_modified(&fixture, page, modified(&fixture, "man/shotlock.1"));
    fixture.ok(&words("man man"));
}

#[test]
fn a_list_and_a_dump_from_before_the_records_are_replaced_unless_they_were_edited() {
    let fixture = ready();
    for (command, file) in [("shots export shots.csv", "shots.csv"), ("dump dump", "dump/shots.toml")] {
        fixture.ok(&words(command));
        forget_records(&fixture);
        fixture.ok(&["shots", "add", "An owl flies, 1s"]);
        let written = String::from_utf8(fixture.read(file)).unwrap();
        fixture.write(file, written.replace("Go.", "Run."));
        fixture.run(&words(command)).refused(2, "would-overwrite", file);
        fixture.write(file, written);
        fixture.ok(&words(command));
    }
}

#[test]
fn exporting_again_for_an_editor_leaves_the_earlier_timelines_media_as_they_were() {
    let (fixture, export) = (ready(), words("export --draft --preset otio --media rendered -o out/cut.otio"));
    fixture.ok(&words("shots set 010 line="));
    fixture.ok(&words("cut add title text=Hello at=0s length=12f"));
    fixture.ok(&["cut", "add", "music", &format!("file={}", fixture.ffmpeg("-f lavfi -i sine=d=2", "song.wav"))]);
    fixture.ok(&export);
    let first = tree(&fixture.path("out/cut-media"));
    fixture.ok(&export);
    assert!(tree(&fixture.path("out/cut-media")) == first, "the same cut adds nothing");

    fixture.ok(&words("cut set 010 speed=2"));
    fixture.ok(&words("cut set title1 colour=#ff0000"));
    fixture.ok(&words("cut set music1 gain=-12"));
    fixture.ok(&export);
    let timeline: Value = serde_json::from_slice(&fixture.read("out/cut.otio")).unwrap();
    let clips: Vec<_> = items(&timeline["tracks"]["children"]).iter().map(|it| it["children"][0].clone()).collect();
    assert!(clips.len() == 3 && clips.iter().all(|clip| text(&clip["name"]).contains("-v2.")), "{clips:?}");
    fixture.ok(&words("cut add card text=Before"));
    fixture.ok(&words("cut remove title1"));
    fixture.ok(&export);
    let now = tree(&fixture.path("out/cut-media"));
    assert!(first.len() == 5 && first.iter().all(|file| now.contains(file)));
}

#[cfg(unix)]
#[test]
fn the_part_file_of_a_killed_export_is_cleared_by_the_next() {
    let (fixture, export) =
        (Fixture::with_shots(&["An hour of stillness, 3600s"]), words("export --draft -o out/film.mp4"));
    fixture.pick_file("010", &fixture.still("still.png", 1));
    let running = fixture.start(&export);
    crate::fixture::eventually("the film is under way", || {
        !names_in(&fixture.project.join("cache/segments")).is_empty()
    });
    drop(running);
    assert!(names_in(&fixture.path("out")).iter().any(|name| name.ends_with(".part")));
    fixture.ok(&words("shots set 010 seconds=1"));
    fixture.ok(&export);
    assert_eq!(names_in(&fixture.path("out")), ["film.manifest.json", "film.mp4", "film.poster.jpg"]);
}

#[test]
fn nothing_is_put_where_a_clean_up_would_delete_it() {
    let fixture = ready();
    fixture.ok(&words("pack -o film.zip"));
    fixture.write("other/cache/notes.txt", MINE);
    for command in [
        "unpack film.zip other --force",
        "unpack film.zip project/cache/copy",
        "new project/cache/inner",
        "man project/cache/man",
    ] {
        fixture.run(&words(command)).refused(2, "bad-input", "cache");
    }
}

#[test]
fn removing_the_models_leaves_a_persons_own() {
    let fixture = Fixture::bare();
    fixture.ok(&["settings", "set", &format!("models={}", fixture.path("models").display())]);
    fixture.write("models/painters/mine/unet/model.onnx", MINE);
    fixture.write("models/painters/owner--name/unet/model.onnx.partial", "half");
    fixture.ok(&words("models remove"));
    assert_eq!(names_in(&fixture.path("models/painters")), ["mine"]);
}

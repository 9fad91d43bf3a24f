//! No command replaces a person's file unasked, and each replaces its own.

use std::{
    fs::{self, File},
    io::Write,
    path::Path,
    time::{Duration, SystemTime},
};

use serde_json::Value;

use crate::{
    desk::{Desk, eventually, items, names_in, text},
    models::test_models,
};

const MINE: &[u8] = b"a person's own";

fn words(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

/// One picked shot with a caption, and a reference.
fn ready() -> Desk {
    let desk = Desk::with_shots(&["A fox runs, 1s"]);
    desk.ok(&["shots", "set", "010", "line=Go."]);
    desk.ok(&["look", "set", "--style", "ink", "--ref", &desk.still("ref.png", 1)]);
    desk.pick_file("010", &desk.clip("clip.mp4", 2.0));
    desk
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
fn assert_guarded(desk: &Desk, command: &str, file: &str) {
    let (path, command) = (desk.path(&format!("out/{file}")), words(command));
    let _ = fs::remove_dir_all(desk.path("out"));
    let assert_refused = || {
        let before = tree(&desk.path("out"));
        let run = desk.run(&command);
        run.refused(2, "would-overwrite", file);
        run.refused(2, "would-overwrite", "--force");
        assert!(tree(&desk.path("out")) == before, "{command:?} wrote something");
    };
    desk.write(&format!("out/{file}"), MINE);
    assert_refused();
    desk.ok(&[&command[..], &["--force"]].concat());
    assert_ne!(fs::read(&path).unwrap(), MINE, "{command:?}");
    desk.ok(&command);
    File::options().append(true).open(&path).unwrap().write_all(b"# edited\n").unwrap();
    assert_refused();
}

/// As if an earlier version had written it all.
fn forget_records(desk: &Desk) {
    for record in ["settings/shotlock-outputs.txt", "project/shotlock-outputs.txt", "project/shotlock-dumps.json"] {
        let _ = fs::remove_file(desk.path(record));
    }
}

fn set_modified(desk: &Desk, name: &str, time: SystemTime) {
    File::options().write(true).open(desk.path(name)).and_then(|file| file.set_modified(time)).unwrap();
}

fn modified(desk: &Desk, name: &str) -> SystemTime {
    fs::metadata(desk.path(name)).and_then(|file| file.modified()).unwrap()
}

#[test]
fn a_film_and_what_lies_beside_it_are_guarded() {
    let desk = ready();
    for file in ["film.mp4", "film.poster.jpg", "film.manifest.json", "film.captions.srt"] {
        assert_guarded(&desk, "export --draft -o out/film.mp4", file);
    }
    assert_guarded(&desk, "export --draft --preset srt,vtt -o out/film", "film-vtt.vtt");

    // Edited captions also stay when the film no longer has any.
    desk.ok(&words("export --draft -o kept/film.mp4"));
    desk.write("kept/film.captions.srt", MINE);
    desk.ok(&words("shots set 010 line="));
    desk.ok(&words("export --draft -o kept/film.mp4"));
    assert_eq!(desk.read("kept/film.captions.srt"), MINE);
}

#[test]
fn documents_and_editors_files_are_guarded() {
    let desk = ready();
    for (preset, file) in [("srt", "a.srt"), ("storyboard", "a.pdf"), ("moodboard", "a.png"), ("edl", "a.edl")] {
        assert_guarded(&desk, &format!("export --draft --preset {preset} -o out/{file}"), file);
    }
    for file in ["a-media/001_010_a-fox-runs-1s_t1.mp4", "a-media/captions.srt"] {
        assert_guarded(&desk, "export --draft --preset otio -o out/a.otio", file);
    }
}

#[test]
fn lists_reports_dumps_packs_and_manuals_are_guarded() {
    let desk = ready();
    assert_guarded(&desk, "shots export out/shots.csv", "shots.csv");
    assert_guarded(&desk, "qc --pass technical --report out/qc.html", "qc.html");
    assert_guarded(&desk, "dump out", "shots.toml");
    assert_guarded(&desk, "man out", "shotlock-export.1");
    assert_guarded(&desk, "pack -o out/film.zip", "film.zip");

    desk.ok(&words("pack -o film.zip"));
    desk.run(&words("unpack film.zip out")).refused(2, "would-overwrite", "--force");
    desk.ok(&words("unpack film.zip out --force"));
    desk.run(&words("unpack film.zip out --force")).refused(2, "bad-input", "holds a project");
}

#[test]
fn make_explain_and_render_refuse_before_they_work() {
    let desk = Desk::locked(&["A fox runs, pan left, 6f"]);
    desk.write("list.txt", "A fox runs, 6f");
    desk.write("run/progress.csv", "step,reward\n1,1\n2,3\n");
    desk.write("film.mp4", MINE);
    let make = "make list.txt --style ink --ref ref1.png --size 160x90 -o film.mp4";
    for (command, project) in [(make, "film.shotlock"), ("explain run -o talk --film film.mp4", "talk")] {
        desk.run(&words(command)).refused(2, "would-overwrite", "film.mp4");
        assert!(!desk.path(project).exists() && desk.read("film.mp4") == MINE);
    }
    desk.ok(&words(&format!("{make} --force")));

    let plan = desk.ok(&words("generate --takes 1 --dry-run"));
    desk.write("project/media/recipe.json", plan["jobs"][0]["recipe"].to_string());
    assert_guarded(&desk, "render project/media/recipe.json out/take.mp4", "take.mp4");
}

#[test]
fn a_spoken_line_is_guarded() {
    let Some(models) = test_models("saying a line over a file") else { return };
    let desk = Desk::bare();
    desk.ok(&["settings", "set", &format!("models={}", models.display())]);
    assert_guarded(&desk, "say Go -o out/line.wav", "line.wav");
}

#[test]
fn a_folder_keeps_a_persons_files_until_it_is_forced() {
    let desk = ready();
    desk.write("web/index.html", MINE);
    let report = desk.ok(&words("export --draft --preset web -o web"));
    assert!(report["warnings"].to_string().contains("--force") && desk.read("web/index.html") == MINE, "{report}");
    desk.ok(&words("export --draft --preset web -o web --force"));
    assert!(desk.read("web/index.html").starts_with(b"<!"));
}

#[test]
fn own_files_are_known_after_a_restore_and_on_another_machine_but_a_copy_is_not() {
    let desk = ready();
    desk.ok(&words("backups make"));
    desk.ok(&words("export --draft -o project/exports/film.mp4"));
    desk.ok(&words("backups restore"));
    let other = Desk::bare();
    fs::rename(&desk.project, &other.project).unwrap();
    other.ok(&words("shots set 010 seconds=0.5"));
    other.ok(&words("export --draft -o project/exports/film.mp4"));
    fs::copy(other.project.join("exports/film.mp4"), other.path("keep.mp4")).unwrap();
    other.run(&words("export --draft -o keep.mp4")).refused(2, "would-overwrite", "keep.mp4");
}

#[test]
fn a_film_from_before_the_records_is_replaced_unless_it_was_edited() {
    let (desk, export) = (ready(), words("export --draft -o out/film.mp4"));
    desk.ok(&export);
    forget_records(&desk);
    let (name, written) = ("out/film.manifest.json", modified(&desk, "out/film.mp4"));
    let mut manifest: Value = serde_json::from_slice(&desk.read(name)).unwrap();
    manifest.as_object_mut().unwrap().remove("with_recipes");
    desk.write(name, format!("{manifest:#}\n"));
    set_modified(&desk, name, written);
    desk.ok(&words("shots set 010 line=Stay."));

    set_modified(&desk, "out/film.captions.srt", written + Duration::from_secs(3600));
    desk.run(&export).refused(2, "would-overwrite", "film.captions.srt");
    set_modified(&desk, "out/film.captions.srt", written);
    let film = desk.read("out/film.mp4");
    desk.clip("out/film.mp4", 1.0);
    set_modified(&desk, "out/film.mp4", written);
    desk.run(&export).refused(2, "would-overwrite", "film.mp4");
    desk.write("out/film.mp4", film);
    set_modified(&desk, "out/film.mp4", written);

    // Another project's history knows nothing of it, so the film's time is held to that of the files beside it.
    let other = ready();
    other.ok(&words("shots set 010 line="));
    let from_the_other =
        ["export", "--draft", "-o", &desk.path("out/film.mp4").display().to_string()].map(String::from);
    let from_the_other = from_the_other.each_ref().map(String::as_str);
    set_modified(&desk, "out/film.mp4", written + Duration::from_secs(3600));
    other.run(&from_the_other).refused(2, "would-overwrite", "film.mp4");
    set_modified(&desk, "out/film.mp4", written);
    desk.ok(&export);
}

#[test]
fn a_report_and_manuals_from_before_the_records_are_replaced_unless_they_were_edited() {
    let (desk, report) = (ready(), words("qc --pass technical --report qc.html"));
    desk.ok(&report);
    desk.ok(&words("man man"));
    forget_records(&desk);
    let rewrite = |name: &str, from: &str, to: &str| {
        let text = String::from_utf8(desk.read(name)).unwrap();
        assert!(text.contains(from));
        desk.write(name, text.replace(from, to));
    };
    rewrite("qc.html", "<meta name=\"generator\" content=\"Shotlock\">\n", "");
    rewrite("qc.html", "</body>", "Approved</body>");
    desk.run(&report).refused(2, "would-overwrite", "qc.html");
    rewrite("qc.html", "Approved</body>", "</body>");
    desk.ok(&words("qc --pass continuity --report qc.html"));

    let (page, written) = ("man/shotlock-export.1", modified(&desk, "man/shotlock-export.1"));
    rewrite(page, "preset", "platform");
    set_modified(&desk, page, written + Duration::from_secs(3600));
    desk.run(&words("man man")).refused(2, "would-overwrite", "shotlock-export.1");
    set_modified(&desk, page, modified(&desk, "man/shotlock.1"));
    desk.ok(&words("man man"));
}

#[test]
fn a_list_and_a_dump_from_before_the_records_are_replaced_unless_they_were_edited() {
    let desk = ready();
    for (command, file) in [("shots export shots.csv", "shots.csv"), ("dump dump", "dump/shots.toml")] {
        desk.ok(&words(command));
        forget_records(&desk);
        desk.ok(&["shots", "add", "An owl flies, 1s"]);
        let written = String::from_utf8(desk.read(file)).unwrap();
        desk.write(file, written.replace("Go.", "Run."));
        desk.run(&words(command)).refused(2, "would-overwrite", file);
        desk.write(file, written);
        desk.ok(&words(command));
    }
}

#[test]
fn exporting_again_for_an_editor_leaves_the_earlier_timelines_media_as_they_were() {
    let (desk, export) = (ready(), words("export --draft --preset otio -o out/cut.otio"));
    desk.ok(&words("shots set 010 line="));
    desk.ok(&words("cut add title text=Hello at=0s length=12f"));
    desk.ok(&["cut", "add", "music", &format!("file={}", desk.ffmpeg("-f lavfi -i sine=d=2", "song.wav"))]);
    desk.ok(&export);
    let first = tree(&desk.path("out/cut-media"));
    desk.ok(&export);
    assert!(tree(&desk.path("out/cut-media")) == first, "the same cut adds nothing");

    desk.ok(&words("cut set 010 speed=2"));
    desk.ok(&words("cut set title1 colour=#ff0000"));
    desk.ok(&words("cut set music1 gain=-12"));
    desk.ok(&export);
    let timeline: Value = serde_json::from_slice(&desk.read("out/cut.otio")).unwrap();
    let clips: Vec<_> = items(&timeline["tracks"]["children"]).iter().map(|it| it["children"][0].clone()).collect();
    assert!(clips.len() == 3 && clips.iter().all(|clip| text(&clip["name"]).contains("-v2.")), "{clips:?}");
    desk.ok(&words("cut add card text=Before"));
    desk.ok(&words("cut remove title1"));
    desk.ok(&export);
    let now = tree(&desk.path("out/cut-media"));
    assert!(first.len() == 3 && first.iter().all(|file| now.contains(file)));
}

#[cfg(unix)]
#[test]
fn the_part_file_of_a_killed_export_is_cleared_by_the_next() {
    let (desk, export) = (Desk::with_shots(&["An hour of stillness, 3600s"]), words("export --draft -o out/film.mp4"));
    desk.pick_file("010", &desk.still("still.png", 1));
    let running = desk.start(&export);
    eventually("the film is under way", || !names_in(&desk.project.join("cache/segments")).is_empty());
    drop(running);
    assert!(names_in(&desk.path("out")).iter().any(|name| name.ends_with(".part")));
    desk.ok(&words("shots set 010 seconds=1"));
    desk.ok(&export);
    assert_eq!(names_in(&desk.path("out")), ["film.manifest.json", "film.mp4", "film.poster.jpg"]);
}

#[test]
fn nothing_is_put_where_a_clean_up_would_delete_it() {
    let desk = ready();
    desk.ok(&words("pack -o film.zip"));
    desk.write("other/cache/notes.txt", MINE);
    for command in [
        "unpack film.zip other --force",
        "unpack film.zip project/cache/copy",
        "new project/cache/inner",
        "man project/cache/man",
    ] {
        desk.run(&words(command)).refused(2, "bad-input", "cache");
    }
}

#[test]
fn removing_the_models_leaves_a_persons_own() {
    let desk = Desk::bare();
    desk.ok(&["settings", "set", &format!("models={}", desk.path("models").display())]);
    desk.write("models/painters/mine/unet/model.onnx", MINE);
    desk.write("models/painters/owner--name/unet/model.onnx.partial", "half");
    desk.ok(&words("models remove"));
    assert_eq!(names_in(&desk.path("models/painters")), ["mine"]);
}

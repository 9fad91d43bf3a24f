//! Backups, clean-up, archives, and projects that come from someone else.

mod caches;

use std::{fs, io::Write};

use serde_json::{Value, json};

use crate::fixture::{Fixture, column, eventually, items, names_in, text};

fn backups(fixture: &Fixture) -> Vec<String> {
    items(&fixture.ok(&["backups", "list"])["backups"]).iter().map(|it| text(&it["name"]).into()).collect()
}

#[test]
fn a_damaged_database_is_restored_in_one_step_with_its_jobs_paused() {
    let fixture = Fixture::locked(&["A fox runs, 6f"]);
    assert_eq!(backups(&fixture).len(), 1, "the first change of a day makes one");
    fixture.ok(&["generate", "--takes", "1", "--no-wait"]);
    fixture.ok(&["backups", "make"]);
    let before = fixture.shots();
    fixture.ok(&["shots", "add", "Later"]);
    fixture.ok(&["backups", "restore"]);
    assert_eq!(
        (column(&fixture.shots(), "id"), column(&fixture.jobs(), "state")),
        (column(&before, "id"), json!(["paused"]))
    );
    let replaced = backups(&fixture).into_iter().find(|name| name.starts_with("replaced-")).unwrap();
    fixture.ok(&["backups", "restore", &replaced]);
    assert_eq!(fixture.shots().len(), 2);

    for damage in [Some(vec![7; 9000]), None] {
        fs::remove_file(fixture.project.join("project.db")).unwrap();
        damage.into_iter().for_each(|bytes| drop(fixture.write("project/project.db", bytes)));
        assert!(fixture.run(&["status"]).stderr.contains("Restore"));
        fixture.ok(&["backups", "restore"]);
        assert_eq!(fixture.shots().len(), 1);
    }
    fixture.write("project/backups/broken.db", vec![7; 9000]);
    fixture.run(&["backups", "restore", "broken"]).refused(2, "bad-input", "cannot be restored");
    fixture.run(&["backups", "restore", "../project"]).refused(2, "not-found", "Use one of");
    fixture.ok(&["verify"]);
}

#[test]
fn an_upgrade_is_backed_up_first_and_two_weeks_are_kept() {
    let fixture = crate::upgrade::fixture_of_format(1);
    (1..=20).for_each(|day| drop(fixture.write(&format!("project/backups/2020-01-{day:02}.db"), "")));
    let shots = fixture.shots();
    fixture.ok(&["shots", "add", "Later"]);
    let names = backups(&fixture);
    assert!(names.len() == 14 + 1 && !names.contains(&"2020-01-07".into()), "{names:?}");
    fixture.ok(&["backups", "restore", "format-1"]);
    assert_eq!(fixture.shots(), shots);
}

#[test]
fn a_backup_that_fails_is_told_by_every_command_until_one_is_made() {
    let fixture = Fixture::with_shots(&["One, 6f"]);
    fixture.pick_file("010", &fixture.clip("clip.mp4", 0.25));
    let folder = fixture.project.join("backups");
    let is_told = |command: &[&str]| {
        let run = fixture.run(command);
        assert_eq!(run.status, Some(0), "{}", run.stderr);
        run.stderr.contains("The last backup of the project failed")
    };
    for command in [&["shots", "set", "010", "notes=Dark"][..], &["export", "--draft", "-o", "film.mp4"]] {
        assert!(!is_told(&["status"]));
        fs::remove_dir_all(&folder).and_then(|()| fs::write(&folder, "in the way")).unwrap();
        assert!(is_told(command) && is_told(&["status"]) && is_told(&["backups", "list"]), "{command:?}");
        assert!(text(&fixture.ok(&["status"])["backup_failure"]).contains("a file stands where a folder is needed"));
        fs::remove_file(&folder).unwrap();
        assert!(!is_told(&["backups", "make"]));
    }
    assert_eq!(fixture.ok(&["status"])["backup_failure"], Value::Null);
}

#[test]
fn a_clean_up_shows_what_it_would_free_and_keeps_what_undo_needs() {
    let fixture = Fixture::locked(&["A fox runs, pan left, 6f"]);
    fixture.ok(&["generate", "--takes", "4"]);
    fixture.ok(&["notes", "add", "t3", "0", "Too dark"]);
    ["pick t1", "reject t2", "reject t3", "reject t4", "more t4 --takes 1", "look set --ref ref1.png", "qc"]
        .iter()
        .for_each(|words| drop(fixture.run(&Vec::from_iter(words.split(' ')))));
    let orphan = format!("{}.mp4", "a".repeat(64));
    fixture.write(&format!("project/media/{orphan}"), [0; 1000]);
    fixture.write("project/media/mine.txt", "A person's own");
    let (before, shown) = (fixture.fingerprint(), fixture.ok(&["clean"]));
    assert_eq!(
        [&shown["files"], &shown["media_bytes"], &shown["deleted"]],
        [&json!([orphan]), &json!(1000), &json!(false)]
    );
    let shown = fixture.ok(&["clean", "--rejected"]);
    assert!(
        shown["takes"] == json!(["t2"]) && shown["cache_bytes"].as_u64() > Some(0) && fixture.fingerprint() == before,
        "{shown}"
    );

    let done = fixture.ok(&["clean", "--rejected", "--yes"]);
    assert_eq!((&done["files"], names_in(&fixture.project.join("media")).len()), (&shown["files"], before.1.len() - 2));
    assert_eq!(column(&fixture.takes(), "id"), json!(["t1", "t3", "t4", "t5"]));
    (0..5).for_each(|_| drop(fixture.ok(&["undo"])));
    assert_eq!(items(&fixture.ok(&["look", "show"])["look"]["references"]).len(), 3);
    fixture.ok(&["verify"]);
}

#[test]
fn a_clean_up_and_a_restore_need_the_project_alone() {
    let fixture = Fixture::locked(&["A fox runs, pan left, 600s"]);
    let _worker = fixture.start(&["generate", "--takes", "1"]);
    eventually("the job runs", || fixture.jobs().iter().any(|job| job["state"] == "running"));
    for command in [["clean", "--yes"], ["backups", "restore"]] {
        fixture.run(&command).refused(3, "failed", "another program");
    }
}

#[test]
fn a_packed_project_opens_elsewhere_and_a_broken_archive_leaves_nothing() {
    let (fixture, other) = (Fixture::locked(&["A fox runs, pan left, 6f"]), Fixture::bare());
    fixture.ok(&["generate", "--takes", "1"]);
    fixture.ok(&["pick", "t1"]);
    fixture.ok(&["pack", "-o", "film.zip"]);
    fixture.export("film.mp4", &[]);
    let mut packed = fixture.read("film.zip");
    other.ok(&["unpack", &other.write("film.zip", &packed), "project"]);
    other.export("film.mp4", &[]);
    assert!(other.read("film.mp4") == fixture.read("film.mp4") && other.shots() == fixture.shots());
    other.run(&["unpack", "film.zip", "project"]).refused(2, "bad-input", "not empty");

    other.run(&["unpack", &other.write("cut.zip", &packed[..packed.len() / 2]), "new"]).refused(
        2,
        "bad-input",
        "cut short",
    );
    let middle = packed.len() * 3 / 4;
    packed[middle] ^= 1;
    other.run(&["unpack", &other.write("bad.zip", &packed), "new"]).refused(2, "bad-input", "is damaged");
    assert!(!other.path("new").exists());
}

#[test]
fn an_archive_writes_nothing_but_a_projects_own_files() {
    let fixture = Fixture::with_shots(&["One"]);
    let (mut zip, plain) = (
        zip::ZipWriter::new(fs::File::create(fixture.path("a.zip")).unwrap()),
        zip::write::SimpleFileOptions::default(),
    );
    zip.add_symlink("film/media/link", fixture.path("").to_str().unwrap(), plain).unwrap();
    for name in ["film/project.db", "film/media/../../../escaped", "film/media/link/through", "film/run.sh"] {
        zip.start_file(name, plain).unwrap();
        zip.write_all(&fixture.read("project/project.db")).unwrap();
    }
    zip.finish().unwrap();
    fixture.ok(&["unpack", "a.zip", "copy"]);
    assert_eq!(
        names_in(&fixture.path("copy")),
        ["cache", "exports", "inbox", "media", "project.db", "shotlock-records.jsonl"]
    );
    assert!(!fixture.path("escaped").exists() && !fixture.path("through").exists());
}

#[cfg(unix)]
#[test]
fn links_and_paths_in_a_project_lead_nowhere_outside_it() {
    let fixture = Fixture::with_shots(&["One, 6f"]);
    let take: Value = fixture.pick_file("010", &fixture.clip("clip.mp4", 0.5));
    fixture.export("film.mp4", &[]);
    fixture.write("outside/mine.mp4", fixture.read("clip.mp4"));
    let file = format!("media/{}", text(&take["media"]));
    for (name, end) in [
        (&*file, "outside/mine.mp4"),
        ("cache/segments", "outside"),
        ("cache", "outside"),
        ("cache", "project"),
        ("backups", "outside"),
        ("exports", "outside"),
        ("shotlock-records.jsonl", "outside/mine.mp4"),
    ] {
        let path = fixture.project.join(name);
        fs::rename(&path, fixture.path("aside"))
            .and_then(|()| std::os::unix::fs::symlink(fixture.path(end), &path))
            .unwrap();
        for command in
            [&["export", "-o", "other.mp4"][..], &["clean", "--yes"], &["pack", "-o", "a.zip"], &["backups", "restore"]]
        {
            fixture.run(command).refused(2, "bad-input", "lead out of the project");
        }
        fs::remove_file(&path).and_then(|()| fs::rename(fixture.path("aside"), &path)).unwrap();
    }
    assert!(fixture.sql("UPDATE takes SET media = '../../outside/mine.mp4'"));
    fixture.run(&["export", "-o", "other.mp4"]).refused(2, "bad-input", "is not a media id");
    assert_eq!(names_in(&fixture.path("outside")), ["mine.mp4"]);
}

#[test]
fn no_file_of_a_persons_comes_to_lie_in_a_cache() {
    let fixture = Fixture::with_shots(&["One, 6f"]);
    fixture.run(&["pack", "-o", "project/cache/mine/film.zip"]).refused(2, "bad-input", "its own files");
    fixture.write("mine/cache/notes/draft.txt", "A person's own");
    fixture.run(&["new", "mine"]).refused(2, "bad-input", "it holds files");
}

//! Every cache keeps within its size, and lets go of what was used least lately.

// Elsewhere the large files of these tests would not be sparse, and would fill the disk.
#![cfg(unix)]

use std::{
    fs::{self, File},
    path::Path,
    time::{Duration, SystemTime},
};

use crate::fixture::{Fixture, eventually, names_in};

fn set_age(path: &Path, hours: u64) {
    let time = SystemTime::now() - Duration::from_secs(hours * 3600);
    File::options().write(true).open(path).and_then(|file| file.set_modified(time)).unwrap();
}

/// The file is sparse, and takes no room.
fn add_large(folder: &Path, name: &str, megabytes: u64, hours_old: u64) {
    fs::create_dir_all(folder).unwrap();
    File::create(folder.join(name)).and_then(|file| file.set_len(megabytes << 20)).unwrap();
    set_age(&folder.join(name), hours_old);
}

#[test]
fn every_cache_lets_its_least_used_files_go() {
    let fixture = Fixture::with_shots(&["One, 6f"]);
    let mut limits = vec![("project/cache/segments", 10), ("project/cache/proxies", 4), ("project/cache/measures", 1)];
    if cfg!(target_os = "linux") {
        limits.extend([("cache/shotlock/speech", 1), ("cache/shotlock/captions", 1)]);
    }
    for (folder, gigabytes) in &limits {
        for (name, hours) in [("a", 70), ("b", 90), ("c", 80)] {
            add_large(&fixture.path(folder), name, gigabytes * 400, hours);
        }
    }
    let spared = ["project/cache/slurm", "cache/shotlock/models"];
    spared.iter().for_each(|folder| add_large(&fixture.path(folder), "a", 20_000, 90));
    fixture.ok(&["status"]);
    for (folder, _) in limits {
        assert_eq!(names_in(&fixture.path(folder)), ["a", "c"], "{folder}");
    }
    spared.iter().for_each(|folder| assert_eq!(names_in(&fixture.path(folder)), ["a"]));
}

#[test]
fn an_old_file_that_is_used_again_outlasts_a_newer_one_that_is_not() {
    let fixture = Fixture::with_shots(&["One, 6f"]);
    fixture.pick_file(
        "010",
        &fixture.ffmpeg("-f lavfi -i testsrc2=s=160x90:r=24:d=0.25 -f lavfi -i sine=d=0.25", "clip.mp4"),
    );
    let export = || fixture.ok(&["export", "--draft", "-o", "film.mp4"]);
    export();
    let folders = ["segments", "mixes"].map(|kind| fixture.project.join("cache").join(kind));
    let films_own = |folder: &Path| Vec::from_iter(names_in(folder).into_iter().filter(|name| !name.ends_with(".f32")));
    let before = folders.each_ref().map(|folder| films_own(folder));
    for folder in &folders {
        names_in(folder).iter().for_each(|name| set_age(&folder.join(name), 90));
        add_large(folder, "unused", 20_000, 10);
    }
    assert_eq!(export()["segments_rendered"], 0);
    assert!(before.iter().all(|names| !names.is_empty()));
    assert_eq!(folders.map(|folder| films_own(&folder)), before);
}

#[test]
fn what_was_used_since_running_work_began_stays_until_that_ends() {
    let fixture = Fixture::locked(&["A fox runs, pan left, 3600s"]);
    let worker = fixture.start(&["generate", "--takes", "1"]);
    eventually("the job runs", || fixture.jobs().iter().any(|job| job["state"] == "running"));
    let (work, segments) = (fixture.project.join("cache/work"), fixture.project.join("cache/segments"));
    names_in(&work).iter().for_each(|name| set_age(&work.join(name).join("lock"), 3));
    add_large(&segments, "before", 20_000, 4);
    add_large(&segments, "since", 20_000, 2);
    fixture.ok(&["status"]);
    assert_eq!(names_in(&segments), ["since"]);
    drop(worker);
    eventually("it is let go", || {
        fixture.ok(&["status"]);
        names_in(&segments).is_empty()
    });
}

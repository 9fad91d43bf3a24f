//! Bad input and bad circumstances: a clear error or the right result, and the project as it was.

use std::fs;

use serde_json::json;

use crate::fixture::{Fixture, Run, skipped, text};
#[cfg(target_os = "linux")]
use crate::fixture::{column, names_in};

#[test]
fn an_empty_or_binary_shot_list_is_refused() {
    let fixture = Fixture::with_shots(&["A fox runs"]);
    let before = fixture.fingerprint();
    let picture = fixture.read(&fixture.still("picture.png", 1));
    for (name, content) in [
        ("empty.csv", &b""[..]),
        ("blank.txt", b" \r\n\n"),
        ("binary.csv", &picture),
        ("broken.xlsx", b"PK\x03\x04 cut short"),
    ] {
        fixture.run(&["shots", "import", &fixture.write(name, content)]).refused(2, "bad-input", name);
    }
    fixture.run(&["shots", "import", "absent.csv"]).refused(2, "not-found", "absent.csv");
    assert_eq!(fixture.fingerprint(), before);
}

#[test]
fn truncated_media_is_refused_and_takes_the_good_files_with_it() {
    let fixture = Fixture::with_shots(&["A fox runs"]);
    let (before, good) = (fixture.fingerprint(), fixture.clip("good.mp4", 0.5));
    let kinds = [
        ("early-index.mp4", "-pix_fmt yuv420p -movflags +faststart"),
        ("late-index.mp4", "-pix_fmt yuv420p"),
        ("clip.mkv", "-pix_fmt yuv420p"),
        ("clip.gif", ""),
        ("clip.webp", "-c:v libwebp_anim"),
        ("still.jpg", "-frames:v 1"),
        ("still.png", "-frames:v 1"),
    ];
    for (name, coding) in kinds {
        let whole = fixture.read(&fixture.ffmpeg(&format!("-f lavfi -i testsrc2=s=160x90:r=24:d=2 {coding}"), name));
        fixture.run(&["takes", "add", "010", &good, &fixture.write(name, &whole[..whole.len() * 3 / 5])]).refused(
            2,
            "bad-media",
            name,
        );
    }
    assert_eq!(fixture.fingerprint(), before);
}

#[test]
fn what_is_no_picture_is_refused() {
    let fixture = Fixture::with_shots(&["A fox runs"]);
    let clip = fixture.path(&fixture.clip("clip.mp4", 0.5));
    let playlist = format!("#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{}\n#EXT-X-ENDLIST\n", clip.display());
    let files = [
        (fixture.write("empty.mp4", ""), "empty"),
        (fixture.write("words.nfo", "Some words.\n".repeat(400)), "not a clip"),
        (fixture.write("playlist.mp4", playlist), "playlist.mp4"),
        (fixture.write("vast.ppm", "P6\n40000 40000\n255\n"), "past the limit"),
        (fixture.ffmpeg("-f lavfi -i sine=d=1", "sound.wav"), "no picture"),
    ];
    files.iter().for_each(|(file, cause)| fixture.run(&["takes", "add", "010", file]).refused(2, "bad-media", cause));
    fixture.run(&["look", "set", "--ref", "clip.mp4"]).refused(2, "bad-media", "a still is needed");
}

#[test]
fn a_missing_ffmpeg_is_named_with_its_remedy_and_a_bare_path_still_finds_it() {
    let fixture = Fixture::locked(&["A fox runs, 2f"]);
    let found = Run::of(&fixture.command(&["doctor"]).env("PATH", "").output().unwrap());
    if cfg!(unix) && fs::exists("/usr/bin/ffmpeg").unwrap() {
        assert_eq!(found.succeeded()["ok"], true);
    } else {
        skipped("finding FFmpeg without PATH", "it is not installed in /usr/bin");
    }
    fixture.run(&["settings", "set", "ffmpeg=nowhere"]).refused(3, "no-ffmpeg", "nowhere");

    let (before, clip) = (fixture.fingerprint(), fixture.clip("clip.mp4", 0.5));
    fixture.write("settings/settings.toml", "ffmpeg = \"uninstalled\"");
    for command in [&["generate"][..], &["takes", "add", "010", &clip], &["check", &clip]] {
        fixture.run(command).refused(3, "no-ffmpeg", "Install FFmpeg");
    }
    let doctor = fixture.run(&["doctor"]);
    assert_eq!((doctor.status, &doctor.json["ok"], fixture.fingerprint()), (Some(3), &json!(false), before));
}

#[test]
fn a_newer_or_foreign_project_is_refused_and_left_untouched() {
    let fixture = Fixture::with_shots(&["A fox runs"]);
    assert!(fixture.sql("INSERT INTO _sqlx_migrations (version, description, success, checksum, execution_time) VALUES (9999, '', 1, x'00', 0)"));
    let before = fixture.read("project/project.db");
    fixture.run(&["shots", "add", "More"]).refused(2, "newer-project", "Update Shotlock");
    assert_eq!(fixture.read("project/project.db"), before);

    fixture.run(&["new", "project"]).refused(2, "bad-input", "a project here already");
    fixture.write("project/project.db", "These are not the pages of a database. ".repeat(200));
    fixture.run(&["status"]).refused(2, "bad-input", "not a Shotlock project");
    Fixture::bare().run(&["status"]).refused(2, "no-project", "project");
}

#[test]
fn bad_usage_is_an_error_in_json_too() {
    let fixture = Fixture::bare();
    fixture.run(&["frobnicate"]).refused(2, "usage", "frobnicate");
    fixture.run(&["new", "project", "--fps", "fast"]).refused(2, "usage", "not a frame rate");
    fixture.run(&["new", "project", "--size", "1921x1080"]).refused(2, "bad-input", "even sides");
    fixture.run(&["new", "project", "--sample", "opera"]).refused(2, "not-found", "trailer");
    assert!(!fixture.project.exists());
}

#[test]
fn awkward_paths_work_from_start_to_finish_and_the_project_can_move() {
    let odd = if cfg!(windows) {
        "-it's 100%d #1 фильм 映画"
    } else {
        "-it's a: \"film\"? 100%d #1 фильм 映画"
    };
    let mut fixture = Fixture::bare();
    fixture.project = fixture.path(odd);
    let mut fixture = fixture.creating(&["--size", "160x90"], &["A fox runs, 4f", "An owl watches, 0.5s"]);
    fixture.ok(&["look", "set", "--style", "-ink", &format!("--ref={}", fixture.still(&format!("{odd}.png"), 1))]);
    fixture.ok(&["lock"]);
    fixture.ok(&["generate", "--shots", "010", "--takes", "1"]);
    let clip = fixture
        .ffmpeg("-f lavfi -i testsrc2=s=160x90:r=24:d=1 -f lavfi -i sine=d=1 -pix_fmt yuv420p", &format!("{odd}.mp4"));
    assert_eq!(fixture.ok(&["takes", "add", "020", "--", &clip])["takes"][0]["source"], clip);
    fixture.ok(&["check", "--", &clip]);
    ["t1", "t2"].iter().for_each(|take| drop(fixture.ok(&["pick", take])));
    assert_eq!(fixture.export(&format!("{odd} out.mp4"), &[]).frames(), 16);

    fs::remove_dir_all(fixture.project.join("cache"))
        .and_then(|()| fs::rename(&fixture.project, fixture.path("moved")))
        .unwrap();
    fixture.project = fixture.path("moved");
    assert_eq!(fixture.export("again.mp4", &[]).frames(), 16);
}

#[test]
fn the_project_is_found_from_a_folder_inside_it_and_its_own_files_are_no_output() {
    let fixture = Fixture::with_shots(&["A fox runs, 2f"]);
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_shotlock"));
    let listed =
        command.current_dir(fixture.project.join("exports")).args(["shots", "list", "--json"]).output().unwrap();
    assert_eq!(Run::of(&listed).succeeded()["shots"][0]["id"], "010");
    let take = fixture.pick_file("010", &fixture.still("still.png", 1));
    for own in ["project/project.db", "project/Project.DB", text(&take["path"])] {
        fixture.run(&["export", "-o", own]).refused(2, "bad-input", "its own files");
    }
    fixture.ok(&["verify"]);
}

#[cfg(unix)]
#[test]
fn a_read_only_project_is_read_and_exported_but_not_changed() {
    use std::os::unix::{fs::MetadataExt, process::CommandExt};
    const NOBODY: u32 = 65_534;
    // Of an older format, which it must not be migrated from.
    let fixture = crate::upgrade::fixture_of_format(1);
    fixture.still("still.png", 1);
    let (before, program) = (fixture.read("project/project.db"), fixture.path("shotlock"));
    let chmod = |mode: &str, name: &str| {
        assert!(
            std::process::Command::new("chmod").args(["-R", mode]).arg(fixture.path(name)).status().unwrap().success()
        )
    };
    // Root may write anywhere, so it runs a copy of the program as someone else. `cp` makes the copy, since a file
    // that this process has open for writing while another test starts a program cannot be run.
    assert!(
        std::process::Command::new("cp").arg(env!("CARGO_BIN_EXE_shotlock")).arg(&program).status().unwrap().success()
    );
    chmod("a+rwX", "");
    chmod("a-w", "project");
    let run = |arguments: &[&str]| {
        let mut command = fixture.command_of(&program, arguments);
        if fs::metadata(&program).unwrap().uid() == 0 {
            command.uid(NOBODY).gid(NOBODY);
        }
        Run::of(&command.output().unwrap())
    };
    assert_eq!(run(&["shots", "list"]).succeeded()["shots"][0]["pick"], "t1");
    run(&["export", "-o", "film.mp4"]).succeeded();
    for command in [
        &["shots", "add", "More"][..],
        &["takes", "add", "010", "still.png"],
        &["export", "-o", "project/film.mp4"],
        &["new", "project/inner"],
    ] {
        run(command).refused(2, "read-only", "read-only");
    }
    chmod("u+w", "project");
    assert!(fixture.read("project/project.db") == before);
}

/// A small file system of its own, mounted for as long as this lives.
#[cfg(target_os = "linux")]
struct SmallDisk(std::path::PathBuf);

#[cfg(target_os = "linux")]
impl SmallDisk {
    fn mount(folder: std::path::PathBuf) -> Option<Self> {
        fs::create_dir(&folder).ok()?;
        let mounted =
            std::process::Command::new("mount").args(["-t", "tmpfs", "-o", "size=4m", "tmpfs"]).arg(&folder).output();
        mounted.is_ok_and(|output| output.status.success()).then(|| Self(folder))
    }

    fn fill_but_for(&self, kilobytes: u64) {
        let filler = self.0.join("filler");
        assert!(fs::write(&filler, vec![1; 5 << 20]).is_err());
        let file = fs::File::options().write(true).open(filler).expect("the filler is there");
        file.metadata().and_then(|facts| file.set_len(facts.len() - (kilobytes << 10))).expect("it shrinks");
    }
}

#[cfg(target_os = "linux")]
impl Drop for SmallDisk {
    fn drop(&mut self) {
        let _ = std::process::Command::new("umount").arg("--lazy").arg(&self.0).output();
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_named_and_leaves_no_partial_file() {
    let mut fixture = Fixture::bare();
    let Some(disk) = SmallDisk::mount(fixture.path("disk")) else {
        return skipped("the full disk", "mounting a small file system needs root");
    };
    fixture.project = fixture.path("disk/project");
    let fixture = fixture.creating(&["--size", "320x180"], &["Static crackles, pan left, 3s"]);
    let noise = fixture
        .ffmpeg("-f lavfi -i color=gray:s=320x180:r=24:d=3,noise=alls=40:allf=t -pix_fmt yuv420p -crf 28", "noise.mp4");
    fixture.ok(&["look", "set", "--ref", &fixture.ffmpeg("-i noise.mp4 -frames:v 1", "noise.png")]);
    fixture.ok(&["lock"]);
    fixture.pick_file("010", &noise);
    let before = fixture.fingerprint();

    for free_kilobytes in [0, 16, 80] {
        disk.fill_but_for(free_kilobytes);
        fixture.run(&["takes", "add", "010", &noise]).refused(3, "disk-full", "disk is full");
        fixture.run(&["export", "--draft", "-o", "disk/project/exports/film.mp4"]).refused(
            3,
            "disk-full",
            "disk is full",
        );
        fixture.run(&["new", "disk/another"]).refused(3, "disk-full", "disk is full");
    }
    disk.fill_but_for(0);
    fixture.run(&["shots", "add", "More"]).refused(3, "disk-full", "disk is full");
    fs::remove_file(fixture.path("disk/filler")).unwrap();
    assert_eq!(
        (fixture.fingerprint(), names_in(&fixture.project.join("exports")), names_in(&fixture.path("disk"))),
        (before, vec![], vec!["project".into()])
    );

    fixture.ok(&["generate", "--takes", "1", "--no-wait"]);
    disk.fill_but_for(80);
    let run = fixture.run(&["queue", "run"]);
    assert!(run.status == Some(3) && run.stderr.contains("disk is full"), "{}", run.stderr);
    fs::remove_file(fixture.path("disk/filler")).unwrap();
    fixture.ok(&["queue", "run"]);
    assert_eq!(column(&fixture.jobs(), "state"), json!(["done"]));
    fixture.ok(&["verify"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_clean_up_frees_a_full_disk() {
    let mut fixture = Fixture::bare();
    let Some(disk) = SmallDisk::mount(fixture.path("disk")) else {
        return skipped("the clean-up of a full disk", "mounting a small file system needs root");
    };
    fixture.project = fixture.path("disk/project");
    let fixture = fixture.creating(&["--size", "320x180"], &["Static crackles, 3s"]);
    let noise = fixture
        .ffmpeg("-f lavfi -i color=gray:s=320x180:r=24:d=3,noise=alls=40:allf=t -pix_fmt yuv420p -crf 28", "noise.mp4");
    fixture.ok(&["takes", "add", "010", &noise]);
    fixture.ok(&["reject", "t1"]);
    // The take's first picture is in the cache, and would add to the count.
    fixture.ok(&["clean", "--yes"]);

    fixture.write("disk/project/cache/segments/large.mp4", vec![1; 200_000]);
    disk.fill_but_for(0);
    assert_eq!(fixture.ok(&["clean"])["cache_bytes"], 200_000);
    assert_eq!(fixture.ok(&["clean", "--yes"])["cache_bytes"], 200_000);
    assert!(!fixture.project.join("cache/segments").exists());

    // With no cache left, only the take's own file can make room for deleting its row.
    disk.fill_but_for(0);
    assert_eq!(fixture.ok(&["clean", "--rejected", "--yes"])["takes"], json!(["t1"]));
    assert_eq!((fixture.takes().len(), names_in(&fixture.project.join("media")).len()), (0, 0));
    fixture.ok(&["verify"]);
}

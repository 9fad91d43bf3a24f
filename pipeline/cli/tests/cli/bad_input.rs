//! Bad input and bad circumstances: a clear error or the right result, and the project as it was.

use std::fs;

use serde_json::json;

use crate::desk::{Desk, Run, column, names_in, skipped, text};

#[test]
fn an_empty_or_binary_shot_list_is_refused() {
    let desk = Desk::with_shots(&["A fox runs"]);
    let before = desk.fingerprint();
    let picture = desk.read(&desk.still("picture.png", 1));
    for (name, content) in [
        ("empty.csv", &b""[..]),
        ("blank.txt", b" \r\n\n"),
        ("binary.csv", &picture),
        ("broken.xlsx", b"PK\x03\x04 cut short"),
    ] {
        desk.run(&["shots", "import", &desk.write(name, content)]).refused(2, "bad-input", name);
    }
    desk.run(&["shots", "import", "absent.csv"]).refused(2, "not-found", "absent.csv");
    assert_eq!(desk.fingerprint(), before);
}

#[test]
fn truncated_media_is_refused_and_takes_the_good_files_with_it() {
    let desk = Desk::with_shots(&["A fox runs"]);
    let (before, good) = (desk.fingerprint(), desk.clip("good.mp4", 0.5));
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
        let whole = desk.read(&desk.ffmpeg(&format!("-f lavfi -i testsrc2=s=160x90:r=24:d=2 {coding}"), name));
        desk.run(&["takes", "add", "010", &good, &desk.write(name, &whole[..whole.len() * 3 / 5])]).refused(
            2,
            "bad-media",
            name,
        );
    }
    assert_eq!(desk.fingerprint(), before);
}

#[test]
fn what_is_no_picture_is_refused() {
    let desk = Desk::with_shots(&["A fox runs"]);
    let clip = desk.path(&desk.clip("clip.mp4", 0.5));
    let playlist = format!("#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{}\n#EXT-X-ENDLIST\n", clip.display());
    let files = [
        (desk.write("empty.mp4", ""), "empty"),
        (desk.write("words.nfo", "Some words.\n".repeat(400)), "not a clip"),
        (desk.write("playlist.mp4", playlist), "playlist.mp4"),
        (desk.write("vast.ppm", "P6\n40000 40000\n255\n"), "past the limit"),
        (desk.ffmpeg("-f lavfi -i sine=d=1", "sound.wav"), "no picture"),
    ];
    files.iter().for_each(|(file, cause)| desk.run(&["takes", "add", "010", file]).refused(2, "bad-media", cause));
    desk.run(&["look", "set", "--ref", "clip.mp4"]).refused(2, "bad-media", "a still is needed");
}

#[test]
fn a_missing_ffmpeg_is_named_with_its_remedy_and_a_bare_path_still_finds_it() {
    let desk = Desk::locked(&["A fox runs, 2f"]);
    let found = Run::of(&desk.command(&["doctor"]).env("PATH", "").output().unwrap());
    if cfg!(unix) && fs::exists("/usr/bin/ffmpeg").unwrap() {
        assert_eq!(found.succeeded()["ok"], true);
    } else {
        skipped("finding FFmpeg without PATH", "it is not installed in /usr/bin");
    }
    desk.run(&["settings", "set", "ffmpeg=nowhere"]).refused(3, "no-ffmpeg", "nowhere");

    let (before, clip) = (desk.fingerprint(), desk.clip("clip.mp4", 0.5));
    desk.write("settings/settings.toml", "ffmpeg = \"uninstalled\"");
    for command in [&["generate"][..], &["takes", "add", "010", &clip], &["check", &clip]] {
        desk.run(command).refused(3, "no-ffmpeg", "Install FFmpeg");
    }
    let doctor = desk.run(&["doctor"]);
    assert_eq!((doctor.status, &doctor.json["ok"], desk.fingerprint()), (Some(3), &json!(false), before));
}

#[test]
fn a_newer_or_foreign_project_is_refused_and_left_untouched() {
    let desk = Desk::with_shots(&["A fox runs"]);
    assert!(desk.sql("INSERT INTO _sqlx_migrations (version, description, success, checksum, execution_time) VALUES (9999, '', 1, x'00', 0)"));
    let before = desk.read("project/project.db");
    desk.run(&["shots", "add", "More"]).refused(2, "newer-project", "Update Shotlock");
    assert_eq!(desk.read("project/project.db"), before);

    desk.run(&["new", "project"]).refused(2, "bad-input", "a project here already");
    desk.write("project/project.db", "These are not the pages of a database. ".repeat(200));
    desk.run(&["status"]).refused(2, "bad-input", "not a Shotlock project");
    Desk::bare().run(&["status"]).refused(2, "no-project", "project");
}

#[test]
fn bad_usage_is_an_error_in_json_too() {
    let desk = Desk::bare();
    desk.run(&["frobnicate"]).refused(2, "usage", "frobnicate");
    desk.run(&["new", "project", "--fps", "fast"]).refused(2, "usage", "not a frame rate");
    desk.run(&["new", "project", "--size", "1921x1080"]).refused(2, "bad-input", "even sides");
    desk.run(&["new", "project", "--sample", "opera"]).refused(2, "not-found", "trailer");
    assert!(!desk.project.exists());
}

#[test]
fn awkward_paths_work_from_start_to_finish_and_the_project_can_move() {
    let odd = if cfg!(windows) {
        "-it's 100%d #1 фильм 映画"
    } else {
        "-it's a: \"film\"? 100%d #1 фильм 映画"
    };
    let mut desk = Desk::bare();
    desk.project = desk.path(odd);
    let mut desk = desk.creating(&["--size", "160x90"], &["A fox runs, 4f", "An owl watches, 0.5s"]);
    desk.ok(&["look", "set", "--style", "-ink", &format!("--ref={}", desk.still(&format!("{odd}.png"), 1))]);
    desk.ok(&["lock"]);
    desk.ok(&["generate", "--shots", "010", "--takes", "1"]);
    let clip = desk
        .ffmpeg("-f lavfi -i testsrc2=s=160x90:r=24:d=1 -f lavfi -i sine=d=1 -pix_fmt yuv420p", &format!("{odd}.mp4"));
    assert_eq!(desk.ok(&["takes", "add", "020", "--", &clip])["takes"][0]["source"], clip);
    desk.ok(&["check", "--", &clip]);
    ["t1", "t2"].iter().for_each(|take| drop(desk.ok(&["pick", take])));
    assert_eq!(desk.export(&format!("{odd} out.mp4"), &[]).frames(), 16);

    fs::remove_dir_all(desk.project.join("cache"))
        .and_then(|()| fs::rename(&desk.project, desk.path("moved")))
        .unwrap();
    desk.project = desk.path("moved");
    assert_eq!(desk.export("again.mp4", &[]).frames(), 16);
}

#[test]
fn the_project_is_found_from_a_folder_inside_it_and_its_own_files_are_no_output() {
    let desk = Desk::with_shots(&["A fox runs, 2f"]);
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_shotlock"));
    let listed = command.current_dir(desk.project.join("exports")).args(["shots", "list", "--json"]).output().unwrap();
    assert_eq!(Run::of(&listed).succeeded()["shots"][0]["id"], "010");
    let take = desk.pick_file("010", &desk.still("still.png", 1));
    for own in ["project/project.db", text(&take["path"])] {
        desk.run(&["export", "-o", own]).refused(2, "bad-input", "its own files");
    }
    desk.ok(&["verify"]);
}

#[cfg(unix)]
#[test]
fn a_read_only_project_is_read_and_exported_but_not_changed() {
    use std::os::unix::{fs::MetadataExt, process::CommandExt};
    const NOBODY: u32 = 65_534;
    // Of an older format, which it must not be migrated from.
    let desk = crate::upgrade::desk_of_format(1);
    desk.still("still.png", 1);
    let (before, program) = (desk.read("project/project.db"), desk.path("shotlock"));
    let chmod = |mode: &str, name: &str| {
        assert!(std::process::Command::new("chmod").args(["-R", mode]).arg(desk.path(name)).status().unwrap().success())
    };
    // Root may write anywhere, so it runs a copy of the program as someone else. `cp` makes the copy, since a file
    // that this process has open for writing while another test starts a program cannot be run.
    assert!(
        std::process::Command::new("cp").arg(env!("CARGO_BIN_EXE_shotlock")).arg(&program).status().unwrap().success()
    );
    chmod("a+rwX", "");
    chmod("a-w", "project");
    let run = |arguments: &[&str]| {
        let mut command = desk.command_of(&program, arguments);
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
    assert!(desk.read("project/project.db") == before);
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
    let mut desk = Desk::bare();
    let Some(disk) = SmallDisk::mount(desk.path("disk")) else {
        return skipped("the full disk", "mounting a small file system needs root");
    };
    desk.project = desk.path("disk/project");
    let desk = desk.creating(&["--size", "320x180"], &["Static crackles, pan left, 3s"]);
    let noise = desk
        .ffmpeg("-f lavfi -i color=gray:s=320x180:r=24:d=3,noise=alls=40:allf=t -pix_fmt yuv420p -crf 28", "noise.mp4");
    desk.ok(&["look", "set", "--ref", &desk.ffmpeg("-i noise.mp4 -frames:v 1", "noise.png")]);
    desk.ok(&["lock"]);
    desk.pick_file("010", &noise);
    let before = desk.fingerprint();

    for free_kilobytes in [0, 16, 80] {
        disk.fill_but_for(free_kilobytes);
        desk.run(&["takes", "add", "010", &noise]).refused(3, "disk-full", "disk is full");
        desk.run(&["export", "--draft", "-o", "disk/project/exports/film.mp4"]).refused(3, "disk-full", "disk is full");
        desk.run(&["new", "disk/another"]).refused(3, "disk-full", "disk is full");
    }
    disk.fill_but_for(0);
    desk.run(&["shots", "add", "More"]).refused(3, "disk-full", "disk is full");
    fs::remove_file(desk.path("disk/filler")).unwrap();
    assert_eq!(
        (desk.fingerprint(), names_in(&desk.project.join("exports")), names_in(&desk.path("disk"))),
        (before, vec![], vec!["project".into()])
    );

    desk.ok(&["generate", "--takes", "1", "--no-wait"]);
    disk.fill_but_for(80);
    let run = desk.run(&["queue", "run"]);
    assert!(run.status == Some(3) && run.stderr.contains("disk is full"), "{}", run.stderr);
    fs::remove_file(desk.path("disk/filler")).unwrap();
    desk.ok(&["queue", "run"]);
    assert_eq!(column(&desk.jobs(), "state"), json!(["done"]));
    desk.ok(&["verify"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_clean_up_frees_a_full_disk() {
    let mut desk = Desk::bare();
    let Some(disk) = SmallDisk::mount(desk.path("disk")) else {
        return skipped("the clean-up of a full disk", "mounting a small file system needs root");
    };
    desk.project = desk.path("disk/project");
    let desk = desk.creating(&["--size", "320x180"], &["Static crackles, 3s"]);
    let noise = desk
        .ffmpeg("-f lavfi -i color=gray:s=320x180:r=24:d=3,noise=alls=40:allf=t -pix_fmt yuv420p -crf 28", "noise.mp4");
    desk.ok(&["takes", "add", "010", &noise]);
    desk.ok(&["reject", "t1"]);

    desk.write("disk/project/cache/segments/large.mp4", vec![1; 200_000]);
    disk.fill_but_for(0);
    assert_eq!(desk.ok(&["clean"])["cache_bytes"], 200_000);
    assert_eq!(desk.ok(&["clean", "--yes"])["cache_bytes"], 200_000);
    assert!(!desk.project.join("cache/segments").exists());

    // With no cache left, only the take's own file can make room for deleting its row.
    disk.fill_but_for(0);
    assert_eq!(desk.ok(&["clean", "--rejected", "--yes"])["takes"], json!(["t1"]));
    assert_eq!((desk.takes().len(), names_in(&desk.project.join("media")).len()), (0, 0));
    desk.ok(&["verify"]);
}

//! The platforms' files, and what lies beside them.

use std::process::Command;

use serde_json::{Value, json};

use crate::{
    film::Film,
    fixture::{Fixture, eventually, items, names_in, skipped, text},
};

#[test]
fn every_film_preset_passes_its_own_qc_at_its_size_rate_and_loudness() {
    let fixture = Fixture::bare().creating(&["--size", "320x180"], &["One, 2s", "Two, 1.25s"]);
    // Quiet, with sharp peaks, so that it needs both gain and limiting.
    let sound = "-f lavfi -i aevalsrc='0.02*sin(1900*t)+0.5*sin(9000*t)*exp(-400*mod(t,0.4))':d=3";
    let clip = fixture.ffmpeg(&format!("-f lavfi -i testsrc2=s=320x180:r=24:d=3 {sound} -pix_fmt yuv420p"), "clip.mp4");
    ["010", "020"].iter().for_each(|shot| drop(fixture.pick_file(shot, &clip)));
    let presets = [
        ("master", "320x180 24/1 h264", false),
        ("av1", "320x180 24/1 av1", false),
        ("prores", "320x180 24/1 prores", false),
        ("youtube", "1920x1080 24/1 h264", true),
        ("youtube-4k", "3840x2160 24/1 h264", true),
        ("shorts", "1080x1920 24/1 h264", true),
        ("reels", "1080x1920 24/1 h264", true),
        ("tiktok", "1080x1920 24/1 h264", true),
        ("square", "1080x1080 24/1 h264", true),
        ("steam", "1920x1080 30/1 h264", true),
        ("paper", "320x180 24/1 h264", false),
        ("paper-short", "320x180 24/1 h264", false),
        ("gif", "320x180 25/2 gif", false),
    ];
    let reports = items(
        &fixture.ok(&["export", "--preset", &presets.map(|(name, ..)| name).join(","), "-o", "out/film.mp4"])["exports"],
    );
    assert_eq!(reports.len(), presets.len());
    for ((preset, facts, is_levelled), report) in presets.into_iter().zip(reports) {
        let film = Film(text(&report["path"]).into());
        let video = film.video();
        assert_eq!(
            format!(
                "{}x{} {} {}",
                video["width"],
                video["height"],
                text(&video["r_frame_rate"]),
                text(&video["codec_name"])
            ),
            facts
        );
        let is_of_the_crop = |warning: &Value| text(warning).starts_with("Cropped by colour alone");
        assert!(
            (film.seconds() - 3.25).abs() < 0.05 && items(&report["warnings"]).iter().all(is_of_the_crop),
            "{report}"
        );
        fixture.ok(&["check", text(&report["path"]), "--preset", preset]);
        if is_levelled {
            let [lufs, peak] = film.loudness();
            assert!((lufs + 14.0).abs() <= 0.5 && peak <= -1.0, "{preset}: {lufs} LUFS, {peak} dBTP");
        }
    }
}

#[test]
fn a_preset_of_ones_own_is_held_to_its_caps_on_size_and_length() {
    let fixture = Fixture::bare().creating(&["--size", "320x180"], &["Snow, 3s", "More snow, 2s"]);
    let snow = fixture.ffmpeg(
        "-f lavfi -i testsrc2=s=320x180:r=24:d=3,noise=alls=40:allf=t -f lavfi -i anoisesrc=a=0.2:d=3 -pix_fmt yuv420p",
        "snow.mp4",
    );
    ["010", "020"].iter().for_each(|shot| drop(fixture.pick_file(shot, &snow)));
    let preset = "title = \"A workshop\"\n[encoder]\ncodec = \"h264\"\ncrf = 18\nspeed = \"fast\"\n[limits]\nmax_megabytes = 0.25\nmax_seconds = 5\n";
    fixture.write("settings/presets/platforms/workshop.toml", preset);
    let bytes = |preset| fixture.ok(&["export", "--preset", preset, "-o", "film.mp4"])["bytes"].as_u64().unwrap();
    assert!(bytes("master") > 1_000_000 && (170_000..=250_000).contains(&bytes("workshop")));
    fixture.cut("set 020 hold=1f");
    fixture.run(&["export", "--preset", "master,workshop", "-o", "long.mp4"]).refused(1, "open-error", "at most 5 s");
    assert!(!fixture.path("long-master.mp4").exists());
}

#[test]
fn the_delivered_file_is_checked_for_what_the_cut_brought_in() {
    let fixture = Fixture::with_shots(&["A lamp pulses, static, 2s", "A fox runs, 1s"]);
    fixture.pick_file("010", &fixture.made("pulse.mp4", "color=s=160x90:r=24:d=12,geq=128+100*sin(N*PI/16):128:128"));
    fixture.pick_file(
        "020",
        &fixture.made("late.mp4", "testsrc2=s=160x90:r=24:d=3,drawbox=c=black:t=fill:enable='between(n,50,55)'"),
    );
    fixture.cut("set 020 hold=2s");
    fixture.cut("add end-card text=End");
    fixture.ok(&["export", "-o", "film.mp4"]);
    fixture.cut("set 010 speed=6 length=2s");
    fixture.run(&["export", "-o", "film.mp4"]).refused(1, "open-error", "which fails ITU-R BT.1702");
    fixture.cut("set 020 in=40f length=1s");
    fixture.run(&["export", "-o", "film.mp4"]).refused(1, "open-error", "black");
}

#[test]
fn a_poster_and_a_manifest_lie_beside_the_film() {
    let fixture = Fixture::locked(&["A fox runs, pan left, 1s", "A door, 2s"]);
    fixture.ok(&["settings", "set", "name=Editor"]);
    fixture.ok(&["generate", "--shots", "010", "--takes", "1"]);
    fixture.ok(&["pick", "t1"]);
    fixture.pick_file("020", &fixture.made("dark.mp4", "color=black:s=160x90:r=24:d=2"));
    let findings = items(&fixture.run(&["qc", "--pass", "technical"]).json["findings"]);
    fixture.ok(&["waive", text(&findings.iter().find(|it| it["code"] == "black").unwrap()["id"]), "--reason", "Night"]);
    assert_eq!(fixture.ok(&["export", "--with-recipes", "-o", "out/film.mp4"])["warnings"], json!([]));
    assert_eq!(names_in(&fixture.path("out")), ["film.manifest.json", "film.mp4", "film.poster.jpg"]);
    assert_eq!(image::image_dimensions(fixture.path("out/film.poster.jpg")).unwrap(), (160, 90));
    assert!(
        text(&fixture.ok(&["export", "--preset", "gif", "-o", "out/film.gif"])["beside"][1])
            .ends_with("film.gif.manifest.json")
    );
    let manifest: Value = serde_json::from_slice(&fixture.read("out/film.manifest.json")).unwrap();
    let take = &manifest["items"][0]["take"];
    assert_eq!([&take["recipe"], &take["picked_by"]], [&fixture.takes()[0]["recipe"], &json!("Editor")]);
    assert_eq!([&manifest["models"][0]["licence"]["name"], &manifest["waivers"][0]["reason"]], ["MIT", "Night"]);
    assert!(text(&manifest["disclosure"]).starts_with("Generated: 1 shot, with animatic"));
    assert!(!manifest.to_string().contains(fixture.project.to_str().unwrap()));
}

#[test]
fn a_killed_export_goes_on_from_its_finished_segments() {
    let fixture = Fixture::with_greys(&["One, 40s", "Two, 41s", "Three, 42s", "Four, 43s", "Five, 44s", "Six, 45s"]);
    let export = fixture.start(&["export", "-o", "film.mp4"]);
    eventually("a segment is done", || {
        names_in(&fixture.project.join("cache/segments")).iter().any(|name| name.ends_with(".mp4"))
    });
    drop(export);
    let report = fixture.ok(&["export", "-o", "film.mp4"]);
    assert!(report["segments_reused"].as_u64() > Some(0), "{report}");
    assert!(Film(fixture.path("film.mp4")).times().into_iter().eq((0..255 * 24).map(|frame| frame * 512)));
}

#[test]
fn a_storyboard_and_a_mood_board_need_no_takes() {
    let fixture = Fixture::locked(&["A fox (red) runs \\ fast, 1s"; 7]);
    fixture.ok(&["export", "--preset", "storyboard,moodboard", "-o", "pitch/"]);
    let board = image::open(fixture.path("pitch/moodboard.png")).unwrap().to_rgb8();
    assert!(
        board.width() >= 1600
            && board.pixels().filter(|pixel| pixel.0.iter().all(|&level| level > 55)).count() > 500_000
    );
    let Ok(read) = Command::new("pdftotext").arg(fixture.path("pitch/storyboard.pdf")).arg("-").output() else {
        return skipped("reading the storyboard", "Poppler is not installed");
    };
    let words = String::from_utf8_lossy(&read.stdout);
    assert!(
        read.stderr.is_empty() && words.matches("A fox (red) runs \\ fast").count() == 7 && words.contains("2 of 2"),
        "{words}"
    );
}

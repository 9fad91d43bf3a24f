//! The peak memory of a ten-minute export, against a one-minute export of the same kind of shots.
//!
//! The film is small, so that anything which grows with its length stands out from the encoder's fixed share.

use std::{
    fs,
    path::Path,
    process::{Command, Stdio},
    thread::sleep,
    time::{Duration, Instant},
};

const SIZE: &str = "640x360";
const SHOT_SECONDS: u32 = 10;

fn main() {
    if !cfg!(target_os = "linux") {
        return println!("SKIPPED export_memory: it reads memory from Linux's /proc.");
    }
    let folder = tempfile::tempdir().expect("a temporary folder");
    let source = format!("testsrc2=s={SIZE}:r=24:d=13[out0];sine=d=13[out1]");
    succeed(
        Command::new("ffmpeg")
            .args(["-v", "error", "-f", "lavfi", "-i", &source, "-preset", "ultrafast"])
            .arg(folder.path().join("take.mp4")),
    );

    println!("Export of {SHOT_SECONDS}-second shots with sound, {SIZE}, preset master, QC included, nothing cached");
    println!("{:>8} {:>9} {:>13} {:>16}", "minutes", "seconds", "shotlock MB", "with FFmpeg MB");
    let [short, long] = [1, 10].map(|minutes| {
        let (took, peak) = export(folder.path(), minutes);
        println!("{minutes:>8} {:>9.1} {:>13.1} {:>16.1}", took.as_secs_f64(), peak.own_mb, peak.total_mb);
        peak
    });
    println!(
        "{:>8} {:>9} {:>12.2}x {:>15.2}x",
        "ratio",
        "",
        long.own_mb / short.own_mb,
        long.total_mb / short.total_mb
    );
}

#[derive(Default)]
struct Peak {
    own_mb: f64,
    total_mb: f64,
}

fn export(folder: &Path, minutes: u32) -> (Duration, Peak) {
    let project = format!("{minutes}-minutes");
    let shotlock = |arguments: &[&str]| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_shotlock"));
        command
            .current_dir(folder)
            .env("SHOTLOCK_CONFIG_DIR", "settings")
            .args(["-C", &project])
            .args(arguments)
            .stdout(Stdio::null());
        command
    };
    succeed(&mut shotlock(&["new", &project, "--size", SIZE]));
    for shot in 1..=minutes * 60 / SHOT_SECONDS {
        let take = format!("t{shot}");
        succeed(&mut shotlock(&["shots", "add", &format!("A test card moves, {SHOT_SECONDS}s")]));
        succeed(&mut shotlock(&["takes", "add", &format!("{shot}0"), "take.mp4"]));
        // Each starts at another frame, or they would all be one cached segment.
        succeed(&mut shotlock(&["takes", "trim", &take, "--in", &shot.to_string()]));
        succeed(&mut shotlock(&["pick", &take]));
    }

    let (started, mut peak) = (Instant::now(), Peak::default());
    let mut process = shotlock(&["export", "--preset", "master", "-o", "film.mp4"]).spawn().expect("shotlock starts");
    let status = loop {
        if let Some(status) = process.try_wait().expect("it can be waited for") {
            break status;
        }
        let id = process.id().to_string();
        peak.own_mb = peak.own_mb.max(megabytes(&id, "VmHWM:"));
        let family = children(&id).into_iter().chain([id]);
        peak.total_mb = peak.total_mb.max(family.map(|id| megabytes(&id, "VmRSS:")).sum());
        sleep(Duration::from_millis(20));
    };
    assert!(status.success(), "the export failed");
    (started.elapsed(), peak)
}

fn succeed(command: &mut Command) {
    assert!(command.status().is_ok_and(|status| status.success()), "{command:?} failed");
}

fn status_field(process: &str, field: &str) -> Option<String> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    Some(status.lines().find_map(|line| line.strip_prefix(field))?.split_whitespace().next()?.into())
}

fn megabytes(process: &str, field: &str) -> f64 {
    status_field(process, field).and_then(|kilobytes| kilobytes.parse::<f64>().ok()).unwrap_or_default() / 1024.0
}

fn children(parent: &str) -> Vec<String> {
    let names =
        fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(|entry| entry.file_name().into_string().ok());
    names.filter(|name| name.parse::<u32>().is_ok() && status_field(name, "PPid:").as_deref() == Some(parent)).collect()
}

//! A first export and one after a new pick, against one FFmpeg command with the same encoder settings.
//!
//! The takes are the sample's pictures under a moving camera, with sound. They have been through QC, as picks have.

use std::{fs, path::Path, process::Command, time::Instant};

const SHOTS: usize = 20;
const SECONDS: usize = 4;
const AV1_SHOTS: usize = 4;
const PLATES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../assets/samples/trailer/plates");

/// Gives the seconds that it took. No word may hold a space.
fn timed(command: &mut Command, folder: &Path, words: &str) -> f64 {
    let started = Instant::now();
    let ended = command.current_dir(folder).args(words.split_whitespace()).output().expect("it starts");
    assert!(ended.status.success(), "{}", String::from_utf8_lossy(&ended.stderr));
    started.elapsed().as_secs_f64()
}

fn main() {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let ffmpeg = |words: &str| timed(Command::new("ffmpeg").args(["-v", "error", "-y"]), folder.path(), words);
    let shotlock = |words: &str| {
        timed(
            Command::new(env!("CARGO_BIN_EXE_shotlock")).env("SHOTLOCK_CONFIG_DIR", "settings").args(["-C", "project"]),
            folder.path(),
            words,
        )
    };
    shotlock("new project --size 1920x1080");
    for nth in 0..=SHOTS {
        fs::copy(format!("{PLATES}/0{}0.jpg", nth % 8 + 1), folder.path().join("plate.jpg"))
            .expect("the plate is copied");
        let picture = format!(
            "scale=2400:1350:out_color_matrix=bt709:out_range=tv,format=yuv420p,loop=-1:1,crop=1920:1080:{}+n*4:n*2",
            nth * 4
        );
        let sound = format!("-f lavfi -i anoisesrc=c=pink:a=0.3:seed={nth}");
        ffmpeg(&format!(
            "-framerate 24 -i plate.jpg {sound} -t {SECONDS} -vf {picture} -r 24 -preset veryfast -crf 18 -colorspace bt709 {nth}.mp4"
        ));
        if nth < SHOTS {
            shotlock(&format!("shots add Hills,{SECONDS}s"));
        }
        shotlock(&format!("takes add {}0 {nth}.mp4", nth % SHOTS + 1));
    }
    (1..=SHOTS).for_each(|take| _ = shotlock(&format!("pick t{take}")));
    shotlock("qc");
    let peer = |shots: usize, encoder: &str| {
        let inputs: String = (0..shots).map(|nth| format!("-i {nth}.mp4 ")).collect();
        ffmpeg(&format!(
            "{inputs} -filter_complex concat=n={shots}:v=1:a=1 {encoder} -c:a aac -aac_coder fast -b:a 256k -ac 2 -movflags +faststart peer.mp4"
        ))
    };
    let row = |what: &str, own: f64, peer: f64, ratio: String| println!("{what:<22} {own:>9.1} {peer:>9.1}   {ratio}");

    println!("Export of {SHOTS} shots of {SECONDS} s with sound, 1920x1080 at 24 fps, through the gate");
    println!("{:<22} {:>9} {:>9}", "seconds", "shotlock", "FFmpeg");
    let (theirs, first) = (peer(SHOTS, "-c:v libx264 -crf 16 -preset fast"), shotlock("export -o film.mp4"));
    row("first export", first, theirs, format!("{:.2}x its time (aim: at most 1.15)", first / theirs));
    shotlock(&format!("pick t{}", SHOTS + 1));
    let again = shotlock("export -o film.mp4");
    row("after one new pick", again, theirs, format!("{:.1}x as fast (aim: 8)", theirs / again));

    let tiles = std::thread::available_parallelism().map_or(1, usize::from);
    let encoders = Command::new("ffmpeg").arg("-encoders").output().expect("FFmpeg starts").stdout;
    if !String::from_utf8_lossy(&encoders).contains("librav1e") {
        return println!("SKIPPED AV1: this FFmpeg has no librav1e.");
    }
    shotlock(&format!(
        "cut new short --shots {}",
        Vec::from_iter((1..=AV1_SHOTS).map(|nth| format!("{nth}0"))).join(",")
    ));
    let (theirs, own) = (
        peer(AV1_SHOTS, &format!("-c:v librav1e -qp 70 -speed 10 -tiles {tiles}")),
        shotlock("export --cut short --preset av1 -o av1.mp4"),
    );
    row(&format!("AV1, {AV1_SHOTS} shots"), own, theirs, format!("{:.2}x as fast (aim: 1)", theirs / own));
}

//! Time and peak memory at a usual size, against ten times that size. Neither should grow by more than ten.

use std::{fmt::Write, fs, path::Path, process::Command};

/// What is measured, with its usual size, and the command. Each builds on those before it.
const WORK: [(&str, &str); 13] = [
    ("Import 500 shots", "shots import shots.csv"),
    ("Import them again", "shots import shots.csv"),
    ("Add a still of 4 megapixels", "look set --style ink --ref still.png"),
    ("Lock", "lock"),
    ("Queue 500 jobs", "generate --takes 1 --no-wait"),
    ("Status", "status"),
    ("Import 500 captions", "cut captions captions.srt"),
    ("Dump", "dump dump"),
    ("Add a clip of 30 s", "takes add 010 clip.mp4"),
    ("Check it", "check clip.mp4"),
    ("Verify", "verify"),
    ("Pack", "pack -o packed.zip"),
    ("Read a log of 100,000 rows", "runs read log.csv"),
];

fn lines(count: usize, head: &str, line: impl Fn(usize) -> String) -> String {
    (0..count).fold(head.to_owned(), |mut all, nth| {
        let _ = writeln!(all, "{}", line(nth));
        all
    })
}

fn write_inputs(folder: &Path, times: usize) {
    let stamp = |seconds: usize| format!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
    let texts = [
        (
            "shots.csv",
            lines(500 * times, "description\n", |nth| format!("\"Fox number{nth} runs, pan left, forest, calm, 1s\"")),
        ),
        ("captions.srt", lines(500 * times, "", |nth| format!("{nth}\n{0},000 --> {0},900\nLine {nth}\n", stamp(nth)))),
        ("log.csv", lines(100_000 * times, "step,reward,loss\n", |nth| format!("{nth},{}.5,0.{nth}", nth % 977))),
    ];
    texts.iter().for_each(|(name, text)| fs::write(folder.join(name), text).expect("the file is written"));
    let side = (2000.0 * (times as f64).sqrt()) as u32 / 2 * 2;
    let media = [
        format!("-i testsrc2=s={side}x{side} -frames:v 1 still.png"),
        format!("-i testsrc2=s=320x180:r=24:d={} -preset ultrafast -pix_fmt yuv420p clip.mp4", 30 * times),
    ];
    for arguments in media {
        let mut ffmpeg = Command::new("ffmpeg");
        let made = ffmpeg.current_dir(folder).args(["-v", "error", "-f", "lavfi"]).args(arguments.split(' ')).status();
        assert!(made.is_ok_and(|status| status.success()));
    }
}

/// Seconds, and the megabytes of its largest process.
fn measure(folder: &Path, words: &str) -> [f64; 2] {
    let (mut command, started) = (Command::new("/usr/bin/time"), std::time::Instant::now());
    command.args(["-f", "%M", env!("CARGO_BIN_EXE_shotlock"), "-C", "project"]).args(words.split(' '));
    let output =
        command.current_dir(folder).env("SHOTLOCK_CONFIG_DIR", "settings").output().expect("GNU time is installed");
    let (seconds, said) = (started.elapsed().as_secs_f64(), String::from_utf8_lossy(&output.stderr));
    assert!(output.status.success(), "{words}: {said}");
    [seconds, said.lines().last().and_then(|line| line.parse::<f64>().ok()).expect("kilobytes") / 1024.0]
}

fn main() {
    if !cfg!(target_os = "linux") {
        return println!("SKIPPED growth: it needs GNU time.");
    }
    let [usual, tenfold] = [1, 10].map(|times| {
        let folder = tempfile::tempdir().expect("a temporary folder");
        write_inputs(folder.path(), times);
        measure(folder.path(), "new project --size 320x180");
        WORK.map(|(_, words)| measure(folder.path(), words))
    });
    println!("{:30} {:>22} {:>22}", "", "seconds, tenfold, ratio", "MB, tenfold, ratio");
    for (((what, _), [time, memory]), [more_time, more_memory]) in WORK.iter().zip(usual).zip(tenfold) {
        let (slower, larger) = (more_time / time, more_memory / memory);
        println!("{what:30} {time:7.2} {more_time:7.2} {slower:6.1} {memory:8.0} {more_memory:6.0} {larger:6.1}");
    }
}

//! What is past a limit is refused without the work: under a cap on memory, and on processor time.

#![cfg(target_os = "linux")]

use std::fs::File;

use crate::desk::{Desk, Run};

/// 400 MB of data, and 5 s of a processor. Reading any of these inputs whole would pass one of them.
const CAPS: &str = r#"ulimit -d 400000 -t 5; exec "$@""#;

fn capped(desk: &Desk, words: &str) -> Run {
    let own = desk.command(&Vec::from_iter(words.split(' ')));
    Run::of(&desk.program("bash").args(["-c", CAPS, "-"]).arg(own.get_program()).args(own.get_args()).output().unwrap())
}

/// Only its header is there.
fn huge_png(desk: &Desk, name: &str, side: u32) {
    let mut writer = png::Encoder::new(File::create(desk.path(name)).unwrap(), side, side).write_header().unwrap();
    writer.write_chunk(png::chunk::IDAT, &[0x78, 0x9C, 0x63, 0, 0]).unwrap();
}

#[test]
fn what_is_past_a_limit_is_refused_with_that_limit() {
    let desk = Desk::with_shots(&["One, 1s"]);
    huge_png(&desk, "wide.png", 40_000);
    huge_png(&desk, "dense.png", 13_000);
    desk.ffmpeg("-f lavfi -i color=s=16x16:r=1/600:d=25200 -pix_fmt yuv420p", "long.mp4");
    desk.ffmpeg("-f lavfi -i color=s=33000x16:r=2:d=1 -c:v ffv1", "wide.mkv");
    desk.write("many.txt", "A fox runs, 1s\n".repeat(20_001));
    for (name, gigabytes) in [
        ("big.csv", 2),
        ("big.srt", 2),
        ("big.cube", 2),
        ("big.json", 2),
        ("big.ttf", 2),
        ("big.png", 2),
        ("big.mp4", 101),
    ] {
        File::create(desk.path(name)).and_then(|file| file.set_len(gigabytes * 1_000_000_000)).unwrap();
    }
    desk.write("deep.json", "[".repeat(1_000_000));
    desk.write("deep.jsonl", "{\"a\":".repeat(1_000_000));
    desk.write("deep.md", ">".repeat(200_000));
    desk.write("settings/presets/platforms/deep.toml", format!("title = {}", "[".repeat(1_000_000)));
    let before = desk.fingerprint();
    let refusals = [
        ("look set --ref wide.png", "32768"),
        ("takes add 010 dense.png", "150"),
        ("takes add 010 long.mp4", "6 hours"),
        ("takes add 010 wide.mkv", "32768"),
        ("takes add 010 big.mp4", "100 GB"),
        ("look set --ref big.png", "1 GB"),
        ("shots import many.txt", "20000"),
        ("shots import big.csv", "32 MB"),
        ("shots import deep.md", "no shots"),
        ("shots set 010 seconds=2h", "hour"),
        ("runs read big.csv", "1 GB"),
        ("runs read deep.jsonl", "no rows"),
        ("cut captions big.srt", "8 MB"),
        ("cut set lut=big.cube", "128 MB"),
        ("cut set font=big.ttf", "128 MB"),
        ("generators add a --kind comfyui --workflow big.json", "16 MB"),
        ("generators add a --kind comfyui --workflow deep.json", "recursion"),
        ("export --preset deep -o a.mp4", "recurs"),
        ("new other --size 9000x9000", "8192"),
    ];
    let unmet = refusals.iter().filter_map(|(words, limit)| {
        let run = capped(&desk, words);
        (run.status != Some(2) || !run.stderr.replace(',', "").contains(limit))
            .then(|| format!("{words}: {:.300}", run.stderr))
    });
    assert_eq!((unmet.collect::<Vec<_>>(), desk.fingerprint()), (Vec::new(), before));
}

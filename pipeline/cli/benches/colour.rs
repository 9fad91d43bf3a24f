//! How far `cut match` shrinks the steps of colour at the cuts of a film of real clips, and how much more it clips.
//!
//! The clips of a folder, in the order of their names, are made into films of eight shots.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::{Command, ExitCode},
};

use palette::{FromColor, Lab, Srgb};

const SHOTS_A_FILM: usize = 8;
const MOST_STEP_LEFT: f64 = 0.5;
const MOST_MORE_CLIPPED: f64 = 0.005;
/// Each shot lasts a second, of which every sixth frame is looked at. The strip that holds the draft's mark is left out.
const LOOKS: &str = "select='not(mod(n,6))',crop=iw:ih*7/8:0:ih/8,scale=in_color_matrix=bt709";

/// The mean CIELAB colour of a shot, and the share of its pixels with a channel at white and at black.
struct Seen {
    colour: [f64; 3],
    clipped: [f64; 2],
}

impl Seen {
    fn of(pixels: &[[u8; 3]]) -> Self {
        let share = |sum: f64| sum / pixels.len() as f64;
        let labs: Vec<_> = pixels.iter().map(|&rgb| Lab::from_color(Srgb::from(rgb).into_linear::<f32>())).collect();
        let clipped = |end: u8| pixels.iter().filter(|rgb| rgb.iter().any(|level| level.abs_diff(end) < 3)).count();
        Self {
            colour: [0, 1, 2].map(|axis| share(labs.iter().map(|it: &Lab| f64::from([it.l, it.a, it.b][axis])).sum())),
            clipped: [255, 0].map(|end| share(clipped(end) as f64)),
        }
    }
}

/// What the shots of a film of these clips show, before and after it is matched.
fn before_and_after(clips: &[PathBuf]) -> [Vec<Seen>; 2] {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let output_of = |command: &mut Command| {
        let ended = command.current_dir(&folder).output().expect("it starts");
        assert!(ended.status.success(), "{}", String::from_utf8_lossy(&ended.stderr));
        ended.stdout
    };
    let shotlock = |words: &str, file: Option<&Path>| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_shotlock"));
        output_of(command.env("SHOTLOCK_CONFIG_DIR", "settings").args(["-C", "film"]).args(words.split(' ')).args(file))
    };
    shotlock("new film --size 640x360", None);
    for (clip, nth) in clips.iter().zip(1..) {
        shotlock("shots add Something,1s", None);
        shotlock(&format!("takes add {nth}0"), Some(clip));
        shotlock(&format!("pick t{nth}"), None);
        shotlock(&format!("cut set {nth}0 framing=fill length=1s"), None);
    }
    ["cut show", "cut match"].map(|words| {
        shotlock(words, None);
        shotlock("export --draft -o film.mp4", None);
        let raw = output_of(
            Command::new("ffmpeg")
                .args(["-v", "error", "-i", "film.mp4", "-vf", LOOKS])
                .args("-fps_mode passthrough -pix_fmt rgb24 -f rawvideo -".split(' ')),
        );
        raw.chunks(raw.len() / clips.len()).map(|shot| Seen::of(shot.as_chunks().0)).collect()
    })
}

fn main() -> ExitCode {
    let Some(Ok(entries)) = env::var_os("SHOTLOCK_BENCH_CLIPS").map(|it| fs::read_dir(fs::canonicalize(it)?)) else {
        println!("Skipped: SHOTLOCK_BENCH_CLIPS does not name a folder of clips.");
        return ExitCode::SUCCESS;
    };
    let is_a_clip =
        |path: &PathBuf| path.extension().is_some_and(|it| ["mp4", "mov", "webp"].iter().any(|own| it == *own));
    let mut clips: Vec<_> = entries.flatten().map(|entry| entry.path()).filter(is_a_clip).collect();
    clips.sort();
    let films: Vec<_> = clips.chunks(SHOTS_A_FILM).filter(|film| film.len() > 1).map(before_and_after).collect();

    let share_left = |what: &str, axes: &[usize]| {
        let step = |pair: &[Seen]| {
            axes.iter().map(|&it| (pair[0].colour[it] - pair[1].colour[it]).powi(2)).sum::<f64>().sqrt()
        };
        let [before, after] =
            [0, 1].map(|when| Vec::from_iter(films.iter().flat_map(|film| film[when].windows(2).map(step))));
        let [before, after] = [&before, &after].map(|steps| steps.iter().sum::<f64>() / steps.len() as f64);
        println!("The mean step in {what} goes from {before:.1} to {after:.1}, which is {:.2} of it.", after / before);
        after / before
    };
    println!("{} clips in {} films. The aim is {MOST_STEP_LEFT} of each step.", clips.len(), films.len());
    let left = share_left("colour (a*b*)", &[1, 2]).max(share_left("colour and lightness (L*a*b*)", &[0, 1, 2]));
    let more_clipped = |(before, after): (&Seen, &Seen)| {
        before.clipped.iter().zip(after.clipped).map(|(before, after)| (after - before).max(0.0)).sum::<f64>()
    };
    let more: Vec<_> = films.iter().flat_map(|[before, after]| before.iter().zip(after)).map(more_clipped).collect();
    let (mean, most) = (more.iter().sum::<f64>() / more.len() as f64, more.iter().copied().fold(0.0, f64::max));
    println!(
        "{:.2}% more pixels are clipped, and {:.2}% in the worst shot. The aim is under 0.5%.",
        mean * 100.0,
        most * 100.0
    );
    if left <= MOST_STEP_LEFT && mean < MOST_MORE_CLIPPED { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

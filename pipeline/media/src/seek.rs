//! Starting in the middle of a clip, on the very frame that decoding from its start would give.

use std::{fs::File, io::Read, path::Path, process::Command};

use shotlock_model::time::Rate;

use crate::{Clip, decode::whole_frames};

/// A seek aims this far before the first frame wanted, which may lean on frames before its keyframe.
const MARGIN_S: f64 = 2.0;

/// Adds the options that go before the input, and gives the filters that then start at frame `first`.
pub(crate) fn skipping(command: &mut Command, clip: &Clip, rate: Rate, first: u32) -> String {
    let (start_s, seek_s) = (clip.info.start_seconds, rate.seconds(first) - MARGIN_S);
    let from_zero = if seek_s > 0.0 && is_indexed(&clip.path) {
        command.args([
            "-copyts",
            "-noaccurate_seek",
            "-seek_timestamp",
            "1",
            "-ss",
            &format!("{:.6}", start_s + seek_s),
        ]);
        format!("setpts=PTS-round({start_s:.6}/TB)")
    } else {
        "setpts=PTS-STARTPTS".into()
    };
    format!("{},{from_zero},fps={rate}:eof_action=pass,trim=start_pts={first}", whole_frames(&clip.info))
}

/// MP4, QuickTime and Matroska list their keyframes. In the rest, a seek can land after its aim.
fn is_indexed(path: &Path) -> bool {
    let mut head = [0; 8];
    File::open(path).and_then(|mut file| file.read_exact(&mut head)).is_ok()
        && (head.ends_with(b"ftyp") || head.starts_with(&[0x1A, 0x45, 0xDF, 0xA3]))
}

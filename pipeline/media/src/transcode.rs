//! Files for players that take nothing else.

use std::path::Path;

use shotlock_model::{Error, ErrorCode, Result};

use crate::{Ffmpeg, child::Child, ffmpeg::file_argument, sound::TO_STEREO};

/// Theora knows no BT.709, and players read it as BT.601.
const TO_BT601: &str = "scale=in_color_matrix=bt709:out_color_matrix=bt601,format=yuv420p";
/// FFmpeg leaves out Theora's repeated frames, so a film that ends on a still would end early. A faint change to a corner
/// of the last frame but one keeps both.
const NUDGE: &str = "geq=lum='p(X,Y)+lt(X,8)*lt(Y,8)*if(gt(p(0,0),128),-16,16)':cb='p(X,Y)':cr='p(X,Y)':i=n";
/// The same input gives the same bytes, which keeps a repository's history small. The input's tags and chapters stay behind.
const REPEATABLE: [&str; 8] =
    ["-map_metadata", "-1", "-map_chapters", "-1", "-fflags", "+bitexact", "-flags", "+bitexact"];

/// Fails unless FFmpeg can write what [`theora`] does.
pub fn check_theora(ffmpeg: &Ffmpeg) -> Result<()> {
    let lacking = ["libtheora", "libvorbis"].into_iter().find(|name| !ffmpeg.has_encoder(name));
    lacking.map_or(Ok(()), |name| {
        Err(Error::new(
            ErrorCode::NoFfmpeg,
            format!("This FFmpeg has no {name}, which Godot's video needs. Install a full build."),
        ))
    })
}

/// Writes one of our own films, which is `frames` long, as Ogg Theora with Vorbis sound.
pub fn theora(ffmpeg: &Ffmpeg, film: &Path, frames: u32, output: &Path) -> Result<()> {
    let filter = format!("{TO_BT601},{NUDGE}:enable='eq(n,{})'", frames.saturating_sub(2));
    let mut command = ffmpeg.command();
    command.args(ffmpeg.input(film)).args(["-vf", &filter, "-c:v", "libtheora", "-q:v", "8", "-g", "64"]);
    command.args(["-c:a", "libvorbis", "-q:a", "5"]).args(REPEATABLE).args(["-f", "ogg"]);
    Child::output(command.arg(file_argument(output)))?.1.into_result()
}

/// Writes any sound as stereo Ogg Vorbis.
pub fn vorbis(ffmpeg: &Ffmpeg, sound: &Path, output: &Path) -> Result<()> {
    let mut command = ffmpeg.command();
    command.args(ffmpeg.input(sound)).args(["-vn", "-af", TO_STEREO, "-c:a", "libvorbis", "-q:a", "5"]);
    Child::output(command.args(REPEATABLE).args(["-f", "ogg"]).arg(file_argument(output)))?.1.into_result()
}

/// Writes any sound as stereo AAC in MP4.
pub fn aac(ffmpeg: &Ffmpeg, sound: &Path, skip_seconds: f64, output: &Path) -> Result<()> {
    let mut command = ffmpeg.command();
    command
        .args(ffmpeg.input(sound))
        .args(["-ss", &skip_seconds.to_string()])
        .args(["-vn", "-sn", "-dn", "-af", TO_STEREO, "-ar", "48000", "-c:a", "aac", "-b:a", "192k"]);
    command.args(REPEATABLE).args(["-movflags", "+faststart", "-f", "mp4"]);
    Child::output(command.arg(file_argument(output)))?.1.into_result()
}

//! Small copies for the window, in formats that every web view shows.

use std::path::Path;

use image::{RgbImage, codecs::jpeg::JpegEncoder};
use shotlock_model::{Error, Result, media::Size, time::Rate};

use crate::{
    Clip, Decode, Ffmpeg, FrameReader, PartialFile, SAMPLE_RATE,
    child::Child,
    decode::{decode_command, filters},
    ffmpeg::file_argument,
    sound::sound_command,
    still,
};

const JPEG_QUALITY: u8 = 90;

/// Writes one frame, counted at `rate`, as a JPEG no larger than `bounds`. Past the end it is the last frame.
pub fn picture(ffmpeg: &Ffmpeg, clip: &Clip, rate: Rate, frame: u32, bounds: Size, output: &Path) -> Result<()> {
    let decode = Decode { rate: Some(rate), ..Decode::within(&clip.info, bounds) };
    write_jpeg(&FrameReader::frame_at(ffmpeg, clip, decode, frame)?.to_rgb(), output)
}

/// Writes a still as a JPEG no larger than `bounds`.
pub fn thumbnail(path: &Path, bounds: Size, output: &Path) -> Result<()> {
    let picture = still::load(path)?;
    write_jpeg(&still::resize(&picture, still::size_of(&picture).shrunk_to(bounds))?, output)
}

/// Writes up to `limit` frames at `rate` as JPEGs, one after another in one file. A still gives one.
///
/// They carry no metadata, so the bytes `FF D9` stand only at the end of each.
pub fn frames(ffmpeg: &Ffmpeg, clip: &Clip, rate: Rate, limit: u32, bounds: Size, output: &Path) -> Result<()> {
    if clip.info.still {
        return thumbnail(&clip.path, bounds, output);
    }
    let decode = Decode { rate: Some(rate), limit: Some(limit), ..Decode::within(&clip.info, bounds) };
    let (to_yuv, matrix) = filters(ffmpeg, &clip.info, decode);
    // JPEG is full-range BT.601.
    let to_jpeg = format!(
        "{to_yuv},scale=in_color_matrix={matrix}:out_color_matrix=bt601:in_range=tv:out_range=pc:flags=accurate_rnd,format=yuvj420p"
    );
    let mut command = decode_command(ffmpeg, clip, &to_jpeg, decode.limit);
    command.args(["-c:v", "mjpeg", "-q:v", "3", "-bitexact", "-f", "mjpeg"]);
    run_into(&mut command, output)
}

/// Writes up to `seconds` of the sound as a stereo WAV that starts with the first picture.
pub fn sound(ffmpeg: &Ffmpeg, clip: &Clip, seconds: f64, output: &Path) -> Result<()> {
    if clip.info.sound.is_none() {
        return Err(Error::not_found("it has no sound."));
    }
    run_into(sound_command(ffmpeg, clip, 2, SAMPLE_RATE).args(["-t", &format!("{seconds:.3}"), "-f", "wav"]), output)
}

fn run_into(command: &mut std::process::Command, output: &Path) -> Result<()> {
    let file = PartialFile::beside(output)?;
    Child::output(command.arg(file_argument(file.path())))?.1.into_result()?;
    file.finish()
}

fn write_jpeg(picture: &RgbImage, output: &Path) -> Result<()> {
    let mut bytes = Vec::new();
    JpegEncoder::new_with_quality(&mut bytes, JPEG_QUALITY).encode_image(picture).map_err(still::unreadable)?;
    PartialFile::write(output, &bytes)
}

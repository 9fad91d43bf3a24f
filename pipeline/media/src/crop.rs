//! Cropping to another shape.

use std::path::Path;

use image::{RgbImage, imageops};
use shotlock_model::{
    Result,
    media::{Region, Size},
};
use shotlock_support::Progress;

use crate::{
    Clip, Decode, Ffmpeg, FrameReader, VideoWriter,
    child::Child,
    clip::scratch_file,
    encode::counted,
    ffmpeg::file_argument,
    still::{self, size_of},
};

/// The largest part of `shape` that the picture has, as near to centred on `focus` as it can be.
pub fn cropped(picture: &RgbImage, shape: Size, focus: Option<Region>) -> RgbImage {
    let (whole, kept) = (size_of(picture), shape.fitted_in(size_of(picture)));
    let centre = focus.map_or([0.5; 2], |focus| [focus.x + focus.width / 2.0, focus.y + focus.height / 2.0]);
    let start = |centre: f32, whole: u32, kept: u32| {
        ((centre * whole as f32 - kept as f32 / 2.0).max(0.0) as u32).min(whole.saturating_sub(kept))
    };
    let (left, top) = (start(centre[0], whole.width, kept.width), start(centre[1], whole.height, kept.height));
    imageops::crop_imm(picture, left, top, kept.width, kept.height).to_image()
}

/// Crops the middle of the clip to `shape`, and writes that copy into `scratch` with the sound unchanged.
pub fn cropped_clip(ffmpeg: &Ffmpeg, clip: &Clip, shape: Size, scratch: &Path, progress: &Progress) -> Result<Clip> {
    let info = &clip.info;
    if info.still {
        let path = scratch_file(scratch, ".png")?;
        still::save_png(&cropped(&still::load(&clip.path)?, shape, None), &path)?;
        return Clip::open_still(&path);
    }
    let decode = Decode { rate: Some(info.rate), ..Decode::within(info, info.size) };
    let (mut reader, size) = (FrameReader::open(ffmpeg, clip, decode)?, shape.fitted_in(decode.size));
    let mut writer = VideoWriter::intermediate(ffmpeg, size, info.rate, &scratch_file(scratch, ".mp4")?)?;
    while let Some(frame) = reader.next_frame()? {
        writer.write(&frame.middle(size))?;
        progress.step(writer.frames(), info.frames)?;
    }
    let silent = writer.finish()?;
    if info.sound.is_none() {
        return Ok(silent);
    }
    let (sound, path) = (scratch_file(scratch, ".wav")?, scratch_file(scratch, ".mov")?);
    crate::proxy::sound(ffmpeg, clip, &sound)?;
    let mut command = ffmpeg.command();
    command.args(ffmpeg.input(&silent.path)).args(ffmpeg.input(&sound)).args(["-c", "copy"]).arg(file_argument(&path));
    Child::output(&mut command)?.1.into_result()?;
    counted(ffmpeg, &path, silent.info.frames)
}

/// A still, or one frame of a clip, counted at `rate`.
pub fn picture_in(ffmpeg: &Ffmpeg, path: &Path, frame: Option<(u32, shotlock_model::time::Rate)>) -> Result<RgbImage> {
    let Some((frame, rate)) = frame else { return still::load(path) };
    let clip = Clip::open_video(ffmpeg, path)?;
    let decode = Decode { rate: Some(rate), ..Decode::within(&clip.info, clip.info.size) };
    Ok(FrameReader::frame_at(ffmpeg, &clip, decode, frame)?.to_rgb())
}

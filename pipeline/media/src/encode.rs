//! Writing frames to a file.

use std::path::{Path, PathBuf};

use shotlock_model::{Error, ErrorCode, Result, media::Size, preset::Encoder, time::Rate};

use crate::{Clip, Ffmpeg, Frame, av1::Av1Writer, child::Child, ffmpeg::file_argument};

pub(crate) const BT709_TAGS: [&str; 8] =
    ["-colorspace", "bt709", "-color_primaries", "bt709", "-color_trc", "bt709", "-color_range", "tv"];

/// Writes H.264 as MP4 or AV1 as IVF, tagged BT.709, whatever the path's extension.
pub struct VideoWriter {
    ffmpeg: Ffmpeg,
    path: PathBuf,
    size: Size,
    frames: u32,
    codec: Codec,
}

enum Codec {
    H264(Child),
    Av1(Box<Av1Writer>),
}

impl VideoWriter {
    pub fn create(ffmpeg: &Ffmpeg, encoder: &Encoder, size: Size, rate: Rate, path: &Path) -> Result<Self> {
        let codec = match encoder {
            Encoder::H264 { crf, speed } => {
                let mut command = ffmpeg.command();
                command.args(["-f", "rawvideo", "-pixel_format", "yuv420p", "-video_size", &size.to_string()]);
                // Tagged on the way in too, or FFmpeg 7 converts the frames to the tags given for the output.
                command.args(["-framerate", &rate.to_string()]).args(BT709_TAGS).args(["-i", "pipe:0"]);
                command.args(["-c:v", "libx264", "-preset", speed, "-crf", &crf.to_string()]);
                // `stitchable` gives every file the same headers, so that segments join without a new encode.
                command.args(["-x264-params", "stitchable=1", "-vf", "setsar=1"]).args(BT709_TAGS);
                Codec::H264(Child::spawn(command.args(["-f", "mp4"]).arg(file_argument(path)))?)
            }
            &Encoder::Av1 { quantizer, speed } => {
                Codec::Av1(Box::new(Av1Writer::create(path, size, rate, quantizer, speed)?))
            }
        };
        Ok(Self { ffmpeg: ffmpeg.clone(), path: path.into(), size, frames: 0, codec })
    }

    /// For footage that has to be converted: no loss that an eye can see.
    pub(crate) fn intermediate(ffmpeg: &Ffmpeg, size: Size, rate: Rate, path: &Path) -> Result<Self> {
        Self::create(ffmpeg, &Encoder::H264 { crf: 8, speed: "veryfast".into() }, size, rate, path)
    }

    /// How many have been written.
    pub fn frames(&self) -> u32 {
        self.frames
    }

    pub fn write(&mut self, frame: &Frame) -> Result<()> {
        if frame.size() != self.size {
            return Err(Error::failed(format!("A {} frame cannot go into a {} clip.", frame.size(), self.size)));
        }
        self.frames += 1;
        match &mut self.codec {
            Codec::H264(child) => child.write(frame.bytes()),
            Codec::Av1(writer) => writer.write(frame),
        }
    }

    /// Closes the file and counts its frames: an FFmpeg that is cut off still closes a valid, short file.
    pub fn finish(self) -> Result<Clip> {
        match self.codec {
            Codec::H264(mut child) => child.wait()?.into_result()?,
            Codec::Av1(writer) => writer.finish()?,
        }
        counted(&self.ffmpeg, &self.path, self.frames)
    }
}

/// Probes a file that was just written, and fails unless it has `frames` frames.
pub(crate) fn counted(ffmpeg: &Ffmpeg, path: &Path, frames: u32) -> Result<Clip> {
    let clip = Clip::open_video(ffmpeg, path)
        .map_err(|error| Error::new(ErrorCode::Failed, error.message).about("The encoded file"))?;
    if clip.info.frames != frames {
        return Err(Error::failed(format!(
            "The encoded file has {} frames where {frames} were due.",
            clip.info.frames
        )));
    }
    Ok(clip)
}

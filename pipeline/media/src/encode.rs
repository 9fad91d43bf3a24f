//! Writing frames to a file.

use std::{
    ops::Range,
    path::{Path, PathBuf},
    process::Command,
};

use shotlock_model::{
    Error, ErrorCode, Result,
    media::{Matrix, Size},
    preset::Encoder,
    time::Rate,
};

use crate::{
    Clip, Decode, DeepFrame, Ffmpeg, Frame, FrameReader, Subsampling, av1::Av1Writer, child::Child, decode::filters_to,
    ffmpeg::file_argument, seek::skipping,
};

pub(crate) const BT709_TAGS: [&str; 8] =
    ["-colorspace", "bt709", "-color_primaries", "bt709", "-color_trc", "bt709", "-color_range", "tv"];

impl Subsampling {
    /// What frames for this encoder are composed in.
    pub fn of(encoder: &Encoder) -> Self {
        if *encoder == Encoder::Prores { Self::Yuv422 } else { Self::Yuv420 }
    }
}

fn pixel_format(encoder: &Encoder) -> &'static str {
    if *encoder == Encoder::Prores { "yuv422p10le" } else { "yuv420p" }
}

/// Writes H.264 as MP4, ProRes as MOV or AV1 as IVF, tagged BT.709, whatever the path's extension.
pub struct VideoWriter {
    ffmpeg: Ffmpeg,
    path: PathBuf,
    size: Size,
    frames: u32,
    subsampling: Subsampling,
    codec: Codec,
}

enum Codec {
    Piped(Child),
    Av1(Box<Av1Writer>),
}

impl VideoWriter {
    pub fn create(ffmpeg: &Ffmpeg, encoder: &Encoder, size: Size, rate: Rate, path: &Path) -> Result<Self> {
        let codec = match encoder {
            &Encoder::Av1 { quantizer, speed } => {
                Codec::Av1(Box::new(Av1Writer::create(path, size, rate, quantizer, speed)?))
            }
            encoder => {
                let mut command = ffmpeg.command();
                command.args([
                    "-f",
                    "rawvideo",
                    "-pixel_format",
                    pixel_format(encoder),
                    "-video_size",
                    &size.to_string(),
                ]);
                // The input is tagged too, or FFmpeg 7 would convert the frames to the tags given for the output.
                command
                    .args(["-framerate", &rate.to_string()])
                    .args(BT709_TAGS)
                    .args(["-i", "pipe:0", "-vf", "setsar=1"]);
                Codec::Piped(Child::spawn(encoding(&mut command, encoder, rate, path))?)
            }
        };
        Ok(Self {
            ffmpeg: ffmpeg.clone(),
            path: path.into(),
            size,
            frames: 0,
            subsampling: Subsampling::of(encoder),
            codec,
        })
    }

    /// Opens a writer for footage that has to be converted, with no loss that an eye can see.
    pub(crate) fn intermediate(ffmpeg: &Ffmpeg, size: Size, rate: Rate, path: &Path) -> Result<Self> {
        Self::create(ffmpeg, &intermediate(), size, rate, path)
    }

    /// How many frames have been written.
    pub fn frames(&self) -> u32 {
        self.frames
    }

    fn count(&mut self, size: Size, subsampling: Subsampling) -> Result<()> {
        if (size, subsampling) != (self.size, self.subsampling) {
            return Err(Error::failed(format!(
                "A {size} {subsampling:?} frame cannot go into a {} {:?} clip.",
                self.size, self.subsampling
            )));
        }
        self.frames += 1;
        Ok(())
    }

    /// ProRes takes only [`Self::write_deep`].
    pub fn write(&mut self, frame: &Frame) -> Result<()> {
        self.count(frame.size(), Subsampling::Yuv420)?;
        match &mut self.codec {
            Codec::Piped(child) => child.write(frame.bytes()),
            Codec::Av1(writer) => writer.write(frame),
        }
    }

    /// Rounds the frame to the encoder's bits.
    pub fn write_deep(&mut self, frame: &DeepFrame) -> Result<()> {
        if self.subsampling == Subsampling::Yuv420 {
            return self.write(&frame.to_frame());
        }
        self.count(frame.size(), frame.subsampling())?;
        match &mut self.codec {
            Codec::Piped(child) => child.write(bytemuck::cast_slice(&frame.ten_bits())),
            Codec::Av1(writer) => writer.write(&frame.to_frame()),
        }
    }

    /// Closes the file and counts its frames: an FFmpeg that is cut off still closes a valid, short file.
    pub fn finish(self) -> Result<Clip> {
        match self.codec {
            Codec::Piped(mut child) => child.wait()?.into_result()?,
            Codec::Av1(writer) => writer.finish()?,
        }
        counted(&self.ffmpeg, &self.path, self.frames)
    }
}

fn intermediate() -> Encoder {
    Encoder::h264(8, "veryfast")
}

/// Adds the output of one of FFmpeg's own encoders.
fn encoding<'a>(command: &'a mut Command, encoder: &Encoder, rate: Rate, path: &Path) -> &'a mut Command {
    match encoder {
        Encoder::H264 { crf, speed, max_rate, keyframe_ms } => {
            // `stitchable` gives every file the same headers, so that segments join without a new encode.
            let mut own = String::from("stitchable=1");
            own.extend(max_rate.map(|rate| format!(":vbv-maxrate={rate}:vbv-bufsize={rate}:vbv-init=0.5")));
            own.extend(keyframe_ms.map(|ms| format!(":keyint={}", rate.frames(f64::from(ms) / 1000.0).max(1))));
            command.args([
                "-c:v",
                "libx264",
                "-preset",
                speed,
                "-crf",
                &crf.to_string(),
                "-x264-params",
                &own,
                "-a53cc",
                "0",
                "-f",
                "mp4",
            ])
        }
        Encoder::Prores => command.args([
            "-c:v",
            "prores_aw",
            "-profile:v",
            "3",
            "-vendor",
            "apl0",
            "-pix_fmt",
            "yuv422p10le",
            "-f",
            "mov",
        ]),
        // A GIF's colours are chosen when the segments are joined.
        Encoder::Gif | Encoder::Av1 { .. } => return encoding(command, &intermediate(), rate, path),
    };
    command.args(BT709_TAGS).arg(file_argument(path))
}

/// Some of a clip's frames, which need nothing but to be conformed and encoded.
pub struct Excerpt<'a> {
    pub clip: &'a Clip,
    pub size: Size,
    pub rate: Rate,
    /// The frames are counted at `rate`.
    pub frames: Range<u32>,
}

impl Excerpt<'_> {
    /// Saves the excerpt as a clip of its own, with no loss that an eye can see.
    pub fn saved(&self, ffmpeg: &Ffmpeg, path: &Path) -> Result<Clip> {
        let decode = Decode { size: self.size, rate: Some(self.rate), limit: Some(self.frames.end) };
        let mut reader = FrameReader::open_at(ffmpeg, self.clip, decode, self.frames.start)?;
        let mut writer = VideoWriter::intermediate(ffmpeg, Frame::black(self.size).size(), self.rate, path)?;
        self.frames.clone().try_for_each(|_| writer.write(reader.next_or_last()?))?;
        writer.finish()
    }

    /// Has one FFmpeg both decode and encode, which spares piping every frame out and in again. Returns `false` where
    /// that gives other frames than a [`VideoWriter`] would get. `on_frames` is told how many more frames are done, and
    /// can stop the encode by returning an error.
    pub fn encode(
        &self,
        ffmpeg: &Ffmpeg,
        encoder: &Encoder,
        path: &Path,
        on_frames: &dyn Fn(u32) -> Result<()>,
    ) -> Result<bool> {
        let Self { clip, size, rate, frames } = self;
        let (conforming, matrix) = filters_to(ffmpeg, &clip.info, *size, pixel_format(encoder));
        if clip.info.still || matrix != Matrix::Bt709 || matches!(encoder, Encoder::Av1 { .. }) {
            return Ok(false);
        }
        let (mut command, count, tick) =
            (ffmpeg.command(), frames.len() as u32, format!("{}/{}", rate.den(), rate.num()));
        let tags = "setparams=colorspace=bt709:range=tv:color_primaries=bt709:color_trc=bt709,setsar=1";
        let graph =
            format!("{},{conforming},{tags},settb={tick},setpts=N", skipping(&mut command, clip, *rate, frames.start));
        command
            .args(["-progress", "pipe:1", "-stats_period", "0.2", "-reinit_filter", "0"])
            .args(ffmpeg.picture_input(clip));
        command.args(["-map", "0:V:0", "-map_metadata", "-1", "-map_chapters", "-1", "-vf", &graph]);
        command.args(["-fps_mode", "cfr", "-r", &rate.to_string(), "-frames:v", &count.to_string()]);
        let (mut child, mut line, mut byte, mut told) =
            (Child::spawn(encoding(&mut command, encoder, *rate, path))?, String::new(), [0], 0);
        while child.read_up_to(&mut byte)? == 1 {
            line.push(byte[0].into());
            if byte == *b"\n"
                && let Some(Ok(done)) =
                    std::mem::take(&mut line).strip_prefix("frame=").map(|done| done.trim().parse::<u32>())
            {
                on_frames(done.saturating_sub(std::mem::replace(&mut told, done)))?;
            }
        }
        Ok(child.wait()?.into_result().is_ok() && told == count)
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

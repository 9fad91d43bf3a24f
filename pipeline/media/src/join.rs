//! Joins encoded segments into one MP4 without touching their pictures, and encodes its sound.

use std::{
    fmt::Write,
    fs,
    path::{Path, PathBuf},
};

use shotlock_model::{Result, error::AtPath, time::Rate};
use tempfile::TempPath;

use crate::{
    Clip, Ffmpeg, SAMPLE_RATE,
    child::Child,
    encode::{BT709_TAGS, counted},
    ffmpeg::file_argument,
    sound::RAW_FORMAT,
};

const MICROSECONDS: u32 = 1_000_000;
const AAC_BIT_RATE: &str = "256k";

#[derive(Debug, Clone)]
pub struct Segment {
    /// Letters, digits and a dot: it goes into FFmpeg's list as it is.
    pub file_name: String,
    pub frames: u32,
}

pub struct Joiner {
    ffmpeg: Ffmpeg,
    child: Child,
    output: PathBuf,
    frames: u32,
    _list: TempPath,
}

impl Joiner {
    /// Starts on `segments`, which lie in `folder`. `with_sound`, it then waits for [`Self::write_sound`].
    pub fn start(
        ffmpeg: &Ffmpeg,
        folder: &Path,
        segments: &[Segment],
        rate: Rate,
        with_sound: bool,
        output: &Path,
    ) -> Result<Self> {
        let (mut script, mut frames) = (String::from("ffconcat version 1.0\n"), 0);
        for segment in segments {
            // Lengths are differences of rounded times, so that rounding does not add up along the film.
            let length = rate.ticks(frames + segment.frames, MICROSECONDS) - rate.ticks(frames, MICROSECONDS);
            let _ = writeln!(script, "file {}\nduration {length}us", segment.file_name);
            frames += segment.frames;
        }
        let list = tempfile::Builder::new().suffix(".ffconcat").tempfile_in(folder).at(folder)?.into_temp_path();
        fs::write(&list, script).at(folder)?;

        let mut command = ffmpeg.command();
        // Run from the folder, since FFmpeg reads `?` and `#` in the list's own path as parts of a URL.
        command.current_dir(folder).args(["-f", "concat", "-auto_convert", "0", "-i"]);
        command.arg(file_argument(Path::new(list.file_name().unwrap_or_default())));
        if with_sound {
            command.args(["-f", RAW_FORMAT, "-ar", &SAMPLE_RATE.to_string(), "-ac", "2", "-i", "pipe:0"]);
            command.args(["-c:a", "aac", "-b:a", AAC_BIT_RATE]);
        }
        let output = std::path::absolute(output).at(output)?;
        command.args(["-c:v", "copy"]).args(BT709_TAGS).args(["-movflags", "+faststart", "-f", "mp4"]);
        let child = Child::spawn(command.arg(file_argument(&output)))?;
        Ok(Self { ffmpeg: ffmpeg.clone(), child, output, frames, _list: list })
    }

    /// Takes interleaved stereo at [`SAMPLE_RATE`].
    pub fn write_sound(&mut self, samples: &[f32]) -> Result<()> {
        self.child.write(bytemuck::cast_slice(samples))
    }

    /// Closes the file and counts its frames.
    pub fn finish(mut self) -> Result<Clip> {
        self.child.wait()?.into_result()?;
        counted(&self.ffmpeg, &self.output, self.frames)
    }
}

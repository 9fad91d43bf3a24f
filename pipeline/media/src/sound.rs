//! Reading and writing sound.

use std::{path::Path, process::Command};

use shotlock_model::{Error, Result};

use crate::{Clip, Ffmpeg, child::Child, ffmpeg::file_argument};

/// Films are mixed at this many samples a second.
pub const SAMPLE_RATE: u32 = 48_000;
/// FFmpeg's name for `f32` samples as this machine holds them.
pub(crate) const RAW_FORMAT: &str = if cfg!(target_endian = "little") { "f32le" } else { "f32be" };

/// Gives interleaved samples from the moment of the clip's first picture, with gaps filled by silence.
pub struct SoundReader {
    child: Option<Child>,
}

impl SoundReader {
    /// A clip without sound gives no samples.
    pub fn open(ffmpeg: &Ffmpeg, clip: &Clip, channels: u32, sample_rate: u32) -> Result<Self> {
        let spawn =
            |_| Child::spawn(sound_command(ffmpeg, clip, channels, sample_rate).args(["-f", RAW_FORMAT, "pipe:1"]));
        Ok(Self { child: clip.info.sound.as_ref().map(spawn).transpose()? })
    }

    /// Stereo at [`SAMPLE_RATE`], from `skip_seconds` in. Another speed keeps the pitch. A clip gives the time of its
    /// first picture as `start_seconds`.
    pub fn playing(
        ffmpeg: &Ffmpeg,
        path: &Path,
        start_seconds: Option<f64>,
        skip_seconds: f64,
        speed: f64,
    ) -> Result<Self> {
        let skipped = (skip_seconds * f64::from(SAMPLE_RATE)).round();
        let mut filters =
            format!("{},aresample={SAMPLE_RATE},atrim=start_sample={skipped},asetpts=N/SR/TB", aligned(start_seconds));
        // One filter slows by half at most.
        let stages = (speed.log2().abs().ceil() as usize).max(1);
        filters +=
            &format!(",atempo={}", speed.powf(1.0 / stages as f64)).repeat(if speed == 1.0 { 0 } else { stages });
        let mut command = filtered(ffmpeg, path, &filters, 2, SAMPLE_RATE);
        Ok(Self { child: Some(Child::spawn(command.args(["-f", RAW_FORMAT, "pipe:1"]))?) })
    }

    /// Fills `samples`, and says how many there were. Fewer than it holds means that the sound has ended.
    pub fn read(&mut self, samples: &mut [f32]) -> Result<usize> {
        let Some(child) = &mut self.child else { return Ok(0) };
        let read = child.read_up_to(bytemuck::cast_slice_mut(samples))? / size_of::<f32>();
        if read < samples.len() {
            child.wait()?.into_result().map_err(|error| Error::bad_media(error.message))?;
            self.child = None;
        }
        Ok(read)
    }
}

/// All but the output.
pub(crate) fn sound_command(ffmpeg: &Ffmpeg, clip: &Clip, channels: u32, sample_rate: u32) -> Command {
    filtered(ffmpeg, &clip.path, &aligned(Some(clip.info.start_seconds)), channels, sample_rate)
}

/// A clip's own times are kept, so that sound which starts before or after the picture stays where it is.
fn aligned(start_seconds: Option<f64>) -> String {
    start_seconds.map_or("anull".into(), |start| {
        format!("asetpts=PTS-({start:.6})/TB,aresample=async=1:min_hard_comp=0.02:first_pts=0")
    })
}

fn filtered(ffmpeg: &Ffmpeg, path: &Path, filters: &str, channels: u32, sample_rate: u32) -> Command {
    let mut command = ffmpeg.command();
    command.arg("-copyts").args(ffmpeg.input(path)).args(["-map", "0:a:0", "-af", filters]);
    command.args(["-ac", &channels.to_string(), "-ar", &sample_rate.to_string()]);
    command
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
pub enum SoundFormat {
    /// With its kbit/s, in MP4.
    Aac(u32),
    /// With its bits.
    Wav(u32),
}

/// Takes interleaved stereo at [`SAMPLE_RATE`].
pub struct SoundWriter(Child);

impl SoundWriter {
    pub fn create(ffmpeg: &Ffmpeg, format: SoundFormat, path: &Path) -> Result<Self> {
        let mut command = ffmpeg.command();
        command.args(["-f", RAW_FORMAT, "-ar", &SAMPLE_RATE.to_string(), "-ac", "2", "-i", "pipe:0"]);
        match format {
            SoundFormat::Aac(rate) => {
                command.args(["-c:a", "aac", "-aac_coder", "fast", "-b:a", &format!("{rate}k"), "-f", "mp4"])
            }
            SoundFormat::Wav(bits) => command.args(["-c:a", &format!("pcm_s{bits}le"), "-rf64", "auto", "-f", "wav"]),
        };
        Child::spawn(command.arg(file_argument(path))).map(Self)
    }

    pub fn write(&mut self, samples: &[f32]) -> Result<()> {
        self.0.write(bytemuck::cast_slice(samples))
    }

    pub fn finish(mut self) -> Result<()> {
        self.0.wait()?.into_result()
    }
}

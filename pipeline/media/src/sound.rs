//! Reading a clip's sound.

use std::process::Command;

use shotlock_model::{Error, Result};

use crate::{Clip, Ffmpeg, child::Child};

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
    // The file's own times are kept, so that sound which starts before or after the picture stays where it is.
    let align =
        format!("asetpts=PTS-({:.6})/TB,aresample=async=1:min_hard_comp=0.02:first_pts=0", clip.info.start_seconds);
    let mut command = ffmpeg.command();
    command.arg("-copyts").args(ffmpeg.input(&clip.path)).args(["-map", "0:a:0", "-af", &align]);
    command.args(["-ac", &channels.to_string(), "-ar", &sample_rate.to_string()]);
    command
}

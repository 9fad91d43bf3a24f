//! Reading and writing sound.

use std::{ops::Range, path::Path, process::Command};

use shotlock_model::{
    Error, Result,
    sound::{Side, SoundTrack},
};

use crate::{Clip, Ffmpeg, child::Child, ffmpeg::file_argument, probe::MOST_FOLDED_CHANNELS};

/// Films are mixed at this many samples a second.
pub const SAMPLE_RATE: u32 = 48_000;
/// FFmpeg's name for `f32` samples in native byte order.
pub(crate) const RAW_FORMAT: &str = if cfg!(target_endian = "little") { "f32le" } else { "f32be" };
/// FFmpeg leaves the sum of a surround track's channels past full scale unless it is told this.
pub(crate) const TO_STEREO: &str = "aresample=ochl=stereo:rematrix_maxval=1";
/// Tracks that are each within full scale can exceed it together. Below full scale, the limiter changes nothing.
const LIMITER: &str = "alimiter=limit=0.97:level=0:latency=1";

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

    /// Reads one of a clip's tracks as mono.
    pub(crate) fn of_track(ffmpeg: &Ffmpeg, clip: &Clip, index: usize, sample_rate: u32) -> Result<Self> {
        let mut command = ffmpeg.command();
        command.arg("-copyts").args(ffmpeg.input(&clip.path)).args(["-map", &format!("0:a:{index}")]);
        command.args(["-af", &format!("pan=mono|c0=0.5*c0+0.5*c1,{}", aligned(Some(clip.info.start_seconds)))]);
        command.args(["-ar", &sample_rate.to_string(), "-f", RAW_FORMAT, "pipe:1"]);
        Ok(Self { child: Some(Child::spawn(&mut command)?) })
    }

    /// Reads stereo at [`SAMPLE_RATE`], from `skip_seconds` in. Another speed keeps the pitch. A clip gives the time of
    /// its first picture as `start_seconds`. With no `tracks`, the file's default one is heard.
    pub fn playing(
        ffmpeg: &Ffmpeg,
        path: &Path,
        tracks: &[SoundTrack],
        start_seconds: Option<f64>,
        skip_seconds: f64,
        speed: f64,
    ) -> Result<Self> {
        let skipped = (skip_seconds * f64::from(SAMPLE_RATE)).round();
        let mut filters = format!("aresample={SAMPLE_RATE},atrim=start_sample={skipped},asetpts=N/SR/TB");
        // One filter slows by half at most.
        let stages = (speed.log2().abs().ceil() as usize).max(1);
        filters +=
            &format!(",atempo={}", speed.powf(1.0 / stages as f64)).repeat(if speed == 1.0 { 0 } else { stages });
        let mut command = filtered(ffmpeg, path, tracks, &aligned(start_seconds), &filters, 2, SAMPLE_RATE);
        Ok(Self { child: Some(Child::spawn(command.args(["-f", RAW_FORMAT, "pipe:1"]))?) })
    }

    /// Reads these `seconds` of a file as one channel. The other arguments are those of [`Self::playing`].
    pub fn mono(
        ffmpeg: &Ffmpeg,
        path: &Path,
        tracks: &[SoundTrack],
        start_seconds: Option<f64>,
        seconds: &Range<f64>,
        sample_rate: u32,
    ) -> Result<Self> {
        let filters = format!("asetpts=N/SR/TB,atrim={:.6}:{:.6}", seconds.start, seconds.end);
        let mut command = filtered(ffmpeg, path, tracks, &aligned(start_seconds), &filters, 1, sample_rate);
        Ok(Self { child: Some(Child::spawn(command.args(["-f", RAW_FORMAT, "pipe:1"]))?) })
    }

    /// Fills `samples`, and returns how many were read. A count below the buffer's length means that the sound has
    /// ended.
    pub fn read(&mut self, samples: &mut [f32]) -> Result<usize> {
        let Some(child) = &mut self.child else { return Ok(0) };
        let read = child.read_up_to(bytemuck::cast_slice_mut(samples))? / size_of::<f32>();
        if read < samples.len() {
            child.wait()?.into_result().map_err(|error| Error::bad_media(&error.message).caused_by(error))?;
            self.child = None;
        }
        Ok(read)
    }
}

/// Builds the FFmpeg command that decodes the sound. The caller adds the output.
pub(crate) fn sound_command(ffmpeg: &Ffmpeg, clip: &Clip, channels: u32, sample_rate: u32) -> Command {
    let tracks = clip.info.sound.as_ref().map_or(&[][..], |sound| &sound.tracks);
    filtered(ffmpeg, &clip.path, tracks, &aligned(Some(clip.info.start_seconds)), "anull", channels, sample_rate)
}

/// A clip's own times are kept, so that sound which starts before or after the picture stays where it is.
fn aligned(start_seconds: Option<f64>) -> String {
    start_seconds.map_or("anull".into(), |start| {
        format!("asetpts=PTS-({start:.6})/TB,aresample=async=1:min_hard_comp=0.02:first_pts=0")
    })
}

/// The filter that gives a track the number of `channels` that is wanted.
fn panned(track: Option<&SoundTrack>, channels: u32) -> &'static str {
    match track.map(|track| (track.heard, track.channels)) {
        _ if channels != 2 => "anull",
        Some((Some(Side::Left), _)) => "pan=stereo|c0=c0",
        Some((Some(Side::Right), 1)) => "pan=stereo|c1=c0",
        Some((Some(Side::Right), _)) => "pan=stereo|c1=c1",
        // A track with this many channels holds a mixing desk's inputs, of which the first two are the mix.
        Some((_, own)) if own > MOST_FOLDED_CHANNELS => "pan=stereo|c0=c0|c1=c1",
        _ => TO_STEREO,
    }
}

/// Each track that is heard goes through `aligned`, and their mix through `filters`.
fn filtered(
    ffmpeg: &Ffmpeg,
    path: &Path,
    tracks: &[SoundTrack],
    aligned: &str,
    filters: &str,
    channels: u32,
    sample_rate: u32,
) -> Command {
    let mut command = ffmpeg.command();
    command.arg("-copyts").args(ffmpeg.input(path)).args(["-vn", "-sn", "-dn"]);
    let heard: Vec<_> = tracks.iter().enumerate().filter(|(_, track)| track.heard.is_some()).collect();
    if heard.is_empty() {
        command.args(["-af", &format!("{},{aligned},{filters}", panned(None, channels))]);
    } else {
        let (mut graph, mut inputs) = (String::new(), String::new());
        for &(index, track) in &heard {
            graph += &format!("[0:a:{index}]{},{aligned}[track{index}];", panned(Some(track), channels));
            inputs += &format!("[track{index}]");
        }
        let mix =
            if heard.len() > 1 { format!("amix=inputs={}:normalize=0,{LIMITER},", heard.len()) } else { String::new() };
        command.args(["-filter_complex", &format!("{graph}{inputs}{mix}{filters}[mix]"), "-map", "[mix]"]);
    }
    command.args(["-ac", &channels.to_string(), "-ar", &sample_rate.to_string()]);
    command
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
pub enum SoundFormat {
    /// AAC in MP4, at this many kbit/s.
    Aac(u32),
    /// WAV, with this many bits a sample.
    Wav(u32),
    /// Vorbis in Ogg, which Godot plays.
    Vorbis,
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
            SoundFormat::Vorbis => {
                command.args(["-c:a", "libvorbis", "-q:a", "5", "-fflags", "+bitexact", "-f", "ogg"])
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

//! The film's sound: takes, speech, music and effects, mixed in one pass so that nothing can drift at a join.

mod loudness;
mod parts;
mod speech;
mod wave;

use std::{
    fs::File,
    io::Read,
    ops::Range,
    path::{Path, PathBuf},
};

use shotlock_media::{SAMPLE_RATE, SoundFormat, SoundReader, SoundWriter};
use shotlock_model::{Result, time::Rate};
use shotlock_support::{LogError, PartialFile, Progress, cached, key_of, mark_used};
use shotlock_timeline::cut::{Bus, Cut};

pub use self::{
    loudness::Loudness,
    parts::{SoundPart, sound_parts},
    wave::wave_of,
};
use self::{
    parts::{LEAST_FADE, Warp},
    speech::SpeechFinder,
};
use crate::Render;

/// Grows when the same cut would sound different.
const MIX_VERSION: u32 = 3;
const CHANNELS: usize = 2;
const MOST_KEPT_SAMPLES: u64 = 15 * SAMPLE_RATE as u64;
const BLOCK_SAMPLES: u64 = SAMPLE_RATE as u64;
/// A ramp or a reverse is read this many samples at a time, and its position is worked out every `WARP_STEP`.
const WARP_BLOCK: u64 = 5 * SAMPLE_RATE as u64;
const WARP_STEP: u64 = 48;
/// Speech in a take that is turned down this far is not meant to be followed.
const QUIETEST_SPEECH_DB: f64 = -18.0;
/// Music starts to drop the first of these times before speech, and takes the second to come back.
const DUCK_SECONDS: [f64; 2] = [0.25, 0.6];

fn factor(db: f64) -> f32 {
    10_f64.powf(db / 20.0) as f32
}

fn samples(seconds: f64) -> u64 {
    (seconds * f64::from(SAMPLE_RATE)) as u64
}

pub fn sound_key(cut: &Cut, loudness: Loudness) -> blake3::Hash {
    key_of(&(MIX_VERSION, sound_parts(cut), cut.frames(), cut.rate, loudness))
}

impl SoundPart {
    /// Adds this part's sound to the block that starts at `from`. `speech` holds how far each of its samples is ducked.
    fn add(&self, reader: &mut Tap, block: &mut [f32], from: u64, speech: &[f32], rate: Rate) -> Result<()> {
        let ([start, end], gain) = (self.span, factor(self.gain_db));
        let (first, last) = (start.max(from), end.min(from + speech.len() as u64));
        let mut own = vec![0.0; (last - first) as usize * CHANNELS];
        reader(&mut own)?;
        let fades =
            [self.fades[0].max(if self.skip_seconds > 0.0 { LEAST_FADE } else { 1 }), self.fades[1].max(LEAST_FADE)];
        let (offset, ducked) = ((first - from) as usize, factor(-self.duck_db));
        let pairs = block[offset * CHANNELS..].chunks_mut(CHANNELS).zip(own.chunks(CHANNELS));
        for (((mixed, own), at), speech) in pairs.zip(first..).zip(&speech[offset..]) {
            let faded = ((at - start + 1) as f32 / fades[0] as f32).min((end - at) as f32 / fades[1] as f32).min(1.0);
            let in_file = (self.skip_seconds + (at - start) as f64 / f64::from(SAMPLE_RATE)) * rate.fps();
            let gain =
                gain * faded * self.levels.value_at(in_file).map_or(1.0, factor) * (1.0 + (ducked - 1.0) * speech);
            // The encoder refuses what a damaged file can decode to.
            mixed.iter_mut().zip(own).for_each(|(mixed, own)| *mixed += if own.is_finite() { own * gain } else { 0.0 });
        }
        Ok(())
    }
}

/// Fills a buffer with a part's next samples, as far as it has any.
type Tap = Box<dyn FnMut(&mut [f32]) -> Result<()>>;

impl Render<'_> {
    /// A ramp or a reverse plays as a tape would, so its pitch follows its speed.
    fn warped(&self, part: &SoundPart, warp: Warp) -> Tap {
        let (ffmpeg, path, part) = (self.ffmpeg.clone(), self.path_of(&part.media), part.clone());
        let (mut at, mut source, mut first) = (0, Vec::new(), 0.0);
        Box::new(move |buffer| {
            let mut ends = [0.0; 2];
            for (nth, pair) in buffer.chunks_mut(CHANNELS).enumerate() {
                if at % WARP_BLOCK == 0 {
                    let [from, to] = [at, (at + WARP_BLOCK).min(part.span[1] - part.span[0]) + WARP_STEP]
                        .map(|at| warp.position(at).max(0.0));
                    first = from.min(to).floor();
                    source = vec![0.0; ((from - to).abs() as usize + 3) * CHANNELS];
                    let skip_seconds = first / f64::from(SAMPLE_RATE);
                    SoundReader::playing(&ffmpeg, &path, &part.tracks, part.start_seconds, skip_seconds, 1.0)?
                        .read(&mut source)?;
                }
                if nth == 0 || at % WARP_STEP == 0 {
                    ends = [0, WARP_STEP].map(|step| warp.position(at - at % WARP_STEP + step));
                }
                let position = ends[0] + (ends[1] - ends[0]) * (at % WARP_STEP) as f64 / WARP_STEP as f64 - first;
                for (channel, sample) in pair.iter_mut().enumerate().filter(|_| position >= 0.0) {
                    let [before, after] = [0, 1].map(|next| {
                        source.get((position as usize + next) * CHANNELS + channel).copied().unwrap_or(0.0)
                    });
                    *sample = before + (after - before) * position.fract() as f32;
                }
                at += 1;
            }
            Ok(())
        })
    }

    /// A short part is kept decoded, since starting FFmpeg for each is most of what a mix costs.
    fn tap(&self, part: &SoundPart) -> Result<Tap> {
        if let Some(warp) = part.warp.clone() {
            return Ok(self.warped(part, warp));
        }
        let open = || {
            SoundReader::playing(
                self.ffmpeg,
                &self.path_of(&part.media),
                &part.tracks,
                part.start_seconds,
                part.skip_seconds,
                part.speed,
            )
        };
        let length = part.span[1] - part.span[0];
        if length > MOST_KEPT_SAMPLES {
            let mut reader = open()?;
            return Ok(Box::new(move |buffer| reader.read(buffer).map(drop)));
        }
        let key = key_of(&(
            MIX_VERSION,
            &part.media,
            &part.tracks,
            part.start_seconds,
            part.skip_seconds,
            part.speed,
            length,
        ));
        let (path, mut samples) =
            (self.cache.join("mixes").join(format!("{}.f32", key.to_hex())), vec![0.0_f32; length as usize * CHANNELS]);
        mark_used(&path);
        if File::open(&path).and_then(|mut file| file.read_exact(bytemuck::cast_slice_mut(&mut samples))).is_err() {
            samples.fill(0.0);
            open()?.read(&mut samples)?;
            // A failure to cache only makes the next mix slower.
            PartialFile::write(&path, bytemuck::cast_slice(&samples)).or_log("cache a sound");
        }
        let mut samples = samples.into_iter();
        Ok(Box::new(move |buffer| {
            buffer.iter_mut().zip(&mut samples).for_each(|(slot, sample)| *slot = sample);
            Ok(())
        }))
    }

    /// When someone speaks, in a line or inside a take, as samples of the film.
    pub(crate) fn speech(&self) -> Result<Vec<[u64; 2]>> {
        let mut spans = Vec::new();
        for part in sound_parts(self.cut) {
            if part.bus == Bus::Voice {
                spans.push(part.span);
            } else if part.bus == Bus::Takes && part.gain_db > QUIETEST_SPEECH_DB {
                let length = part.span[1] - part.span[0];
                let key = key_of(&(
                    MIX_VERSION,
                    SoundPart { span: [0, length], fades: [0; 2], gain_db: 0.0, ..part.clone() },
                ));
                let listen = || {
                    let (mut tap, mut finder) = (self.tap(&part)?, SpeechFinder::default());
                    for from in (0..length).step_by(BLOCK_SAMPLES as usize) {
                        let mut block = vec![0.0; BLOCK_SAMPLES.min(length - from) as usize * CHANNELS];
                        tap(&mut block)?;
                        finder.add(&block);
                    }
                    Ok(finder.finish())
                };
                let own = cached(&self.cache.join("mixes").join(format!("{}.json", key.to_hex())), listen);
                spans.extend(
                    own.map_err(|error| error.about(&part.name))?
                        .into_iter()
                        .map(|span| span.map(|at| part.span[0] + at.min(length))),
                );
            }
        }
        Ok(spans)
    }

    /// The speech that any of these parts drops under.
    pub(crate) fn speech_over(&self, parts: &[SoundPart]) -> Result<Vec<[u64; 2]>> {
        if parts.iter().any(|part| part.duck_db != 0.0) { self.speech() } else { Ok(Vec::new()) }
    }

    /// Hands `take` the sound of the buses that are `wanted`, a block at a time.
    fn mix(&self, wanted: &[Bus], progress: &Progress, take: impl FnMut(&[f32]) -> Result<()>) -> Result<()> {
        let mut parts = sound_parts(self.cut);
        parts.retain(|part| wanted.contains(&part.bus));
        let [start, end] =
            [self.frames().start, self.frames().end].map(|frame| self.cut.rate.ticks(frame, SAMPLE_RATE));
        self.mix_parts(&parts, &self.speech_over(&parts)?, start..end, progress, take)
    }

    /// As [`Self::mix`], for these samples of any parts, which drop during the spans of `spoken`.
    pub(crate) fn mix_parts(
        &self,
        parts: &[SoundPart],
        spoken: &[[u64; 2]],
        Range { start: first, end: total }: Range<u64>,
        progress: &Progress,
        mut take: impl FnMut(&[f32]) -> Result<()>,
    ) -> Result<()> {
        let (mut readers, [before, after]) = (Vec::from_iter(parts.iter().map(|_| None)), DUCK_SECONDS.map(samples));
        for from in (first..total).step_by(BLOCK_SAMPLES as usize) {
            progress.step((from / BLOCK_SAMPLES) as u32, (total / BLOCK_SAMPLES) as u32)?;
            let to = total.min(from + BLOCK_SAMPLES);
            let (mut block, mut speech) =
                (vec![0.0; (to - from) as usize * CHANNELS], vec![0.0_f32; (to - from) as usize]);
            let is_near = |span: &&[u64; 2]| span[0] < to + before && span[1] + after > from;
            for &[start, end] in spoken.iter().filter(is_near) {
                for (ducked, at) in speech.iter_mut().zip(from..) {
                    let away = (start.saturating_sub(at) as f32 / before as f32)
                        .max(at.saturating_sub(end) as f32 / after as f32);
                    *ducked = ducked.max(1.0 - away);
                }
            }
            for (part, reader) in parts.iter().zip(&mut readers) {
                let open = reader.take();
                if part.span[0] < to && part.span[1] > from {
                    let start = || {
                        // A part may have begun before the first sample that is wanted.
                        let mut tap = self.tap(part)?;
                        for passed in (part.span[0]..from).step_by(BLOCK_SAMPLES as usize) {
                            tap(&mut vec![0.0; BLOCK_SAMPLES.min(from - passed) as usize * CHANNELS])?;
                        }
                        Ok(tap)
                    };
                    let added = open
                        .map_or_else(start, Ok)
                        .and_then(|open| part.add(reader.insert(open), &mut block, from, &speech, self.cut.rate));
                    added.map_err(|error| error.about(&part.name))?;
                }
            }
            take(&block)?;
        }
        Ok(())
    }

    /// Hashes the sound of the frames that are rendered, wherever in the film they lie.
    pub(crate) fn excerpt_sound_key(&self, loudness: Loudness) -> blake3::Hash {
        let [start, end] =
            [self.frames().start, self.frames().end].map(|frame| self.cut.rate.ticks(frame, SAMPLE_RATE));
        let heard = sound_parts(self.cut).into_iter().filter(|part| part.span[0] < end && part.span[1] > start);
        let moved =
            heard.map(|part| (part.span.map(|at| at as i64 - start as i64), SoundPart { span: [0; 2], ..part }));
        key_of(&(MIX_VERSION, Vec::from_iter(moved), end - start, loudness))
    }

    pub(crate) fn mix_path(&self, format: SoundFormat, loudness: Loudness) -> PathBuf {
        let (key, ending) = (
            key_of(&(sound_key(self.cut, loudness).as_bytes(), format, self.frames())),
            if matches!(format, SoundFormat::Aac(_)) { "m4a" } else { "wav" },
        );
        self.cache.join("mixes").join(format!("{}.{ending}", key.to_hex()))
    }

    /// The whole mix at its loudness, from the cache where it is there.
    pub fn mixed(&self, format: SoundFormat, loudness: Loudness, progress: &Progress) -> Result<PathBuf> {
        let path = self.mix_path(format, loudness);
        if !mark_used(&path) {
            let file = PartialFile::beside(&path)?;
            self.master(format, loudness, file.path(), progress)?;
            file.finish()?;
        }
        Ok(path)
    }

    /// The buses that have any sound.
    pub(crate) fn buses(&self) -> Vec<Bus> {
        let parts = sound_parts(self.cut);
        Bus::ALL.iter().copied().filter(|&bus| parts.iter().any(|part| part.bus == bus)).collect()
    }

    /// Writes some of the buses as they are, for the whole film.
    pub(crate) fn write_sound(
        &self,
        buses: &[Bus],
        format: SoundFormat,
        path: &Path,
        progress: &Progress,
    ) -> Result<()> {
        let mut writer = SoundWriter::create(self.ffmpeg, format, path)?;
        self.mix(buses, progress, |block| writer.write(block))?;
        writer.finish()
    }
}

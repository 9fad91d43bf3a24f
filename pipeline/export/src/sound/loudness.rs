//! Brings the mix to a loudness, under a true peak. The encoded file is what is measured, since encoding moves peaks.

use std::{
    fs::File,
    io::{BufReader, Read, Seek, Write},
    ops::Range,
    path::Path,
};

use ebur128::{EbuR128, Mode};
use serde::Serialize;
use shotlock_media::{SAMPLE_RATE, SoundFormat, SoundReader, SoundWriter};
use shotlock_model::{Error, Result, error::AtPath, preset::Preset};
use shotlock_support::Progress;
use shotlock_timeline::cut::Bus;

use super::{BLOCK_SAMPLES, CHANNELS, factor};
use crate::Render;

/// The limiter's gain is a straight line across each 5 ms, and comes back at 50 dB a second, or faster where it must.
const STEP: usize = 240 * CHANNELS;
const RELEASE_DB_A_STEP: Range<f64> = 0.25..4.0;
const HEADROOM_DB: f64 = 0.6;
/// Other meters differ from ours by about this much.
const METER_MARGIN_DB: f64 = 0.15;
const CLOSE_ENOUGH_LU: f64 = 0.15;
const STUCK_LU: f64 = 0.8;
const MOST_GAIN_DB: f64 = 50.0;
const GAIN_TRIES: u32 = 12;
const ENCODE_TRIES: u32 = 5;

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Loudness {
    lufs: Option<f64>,
    true_peak_db: Option<f64>,
}

impl Loudness {
    pub(crate) const NONE: Self = Self { lufs: None, true_peak_db: None };

    pub fn of(preset: &Preset) -> Self {
        Self { lufs: preset.limits.lufs, true_peak_db: preset.limits.true_peak_db }
    }
}

struct Meter(EbuR128);

impl Meter {
    fn new(mode: Mode) -> Result<Self> {
        EbuR128::new(CHANNELS as u32, SAMPLE_RATE, Mode::I | mode).map(Self).map_err(Self::failed)
    }

    fn failed(cause: ebur128::Error) -> Error {
        Error::failed(format!("The loudness could not be measured: {cause}."))
    }

    /// Returns the true peak of these samples, where the meter measures peaks.
    fn add(&mut self, samples: &[f32]) -> Result<f32> {
        self.0.add_frames_f32(samples).map_err(Self::failed)?;
        Ok((0..CHANNELS as u32).flat_map(|channel| self.0.prev_true_peak(channel)).fold(0.0, f64::max) as f32)
    }

    /// How much louder the sound has to be. Silence stays as it is.
    fn shortfall(&self, wanted: Option<f64>) -> f64 {
        wanted
            .zip(self.0.loudness_global().ok().filter(|lufs| lufs.is_finite()))
            .map_or(0.0, |(wanted, lufs)| wanted - lufs)
    }
}

/// The mix on disk, with the true peak of each step.
struct Raw {
    file: File,
    peaks: Vec<f32>,
    release_db: f64,
}

impl Raw {
    fn limited(&mut self, gain_db: f64, ceiling_db: f64, mut take: impl FnMut(&[f32]) -> Result<()>) -> Result<()> {
        let (gain, ceiling, release) = (factor(gain_db), factor(ceiling_db), factor(self.release_db));
        let allowed = |step: usize| self.peaks.get(step).map_or(gain, |peak| gain.min(ceiling / peak));
        let place = Path::new("the mix");
        self.file.rewind().at(place)?;
        let (mut reader, mut now, mut block) = (BufReader::new(&self.file), allowed(0), Vec::<f32>::new());
        let mut left = self.file.metadata().at(place)?.len() as usize / size_of::<f32>();
        for step in 0..self.peaks.len() {
            let (next, done, length) =
                (allowed(step).min(allowed(step + 1)).min(now * release), block.len(), left.min(STEP));
            block.resize(done + length, 0.0);
            reader.read_exact(bytemuck::cast_slice_mut(&mut block[done..])).at(place)?;
            block[done..]
                .iter_mut()
                .enumerate()
                .for_each(|(nth, sample)| *sample *= now + (next - now) * nth as f32 / STEP as f32);
            (now, left) = (next, left - length);
            if block.len() >= BLOCK_SAMPLES as usize || left == 0 {
                take(&std::mem::take(&mut block))?;
            }
        }
        Ok(())
    }
}

impl Render<'_> {
    pub(super) fn master(&self, format: SoundFormat, wanted: Loudness, path: &Path, progress: &Progress) -> Result<()> {
        // The takes' own sound stays as it is, but what is laid over it must not make it clip.
        let is_mixed = !self.cut.sound_clips.is_empty() || self.cut.items.iter().any(|item| item.gain_db > Some(0.0));
        let Some(most_db) = wanted.true_peak_db.or((is_mixed || wanted.lufs.is_some()).then_some(0.0)) else {
            return self.write_sound(Bus::ALL, format, path, progress);
        };
        let file = tempfile::tempfile_in(path.with_file_name(".")).at(path)?;
        let (mut raw, mut meter) =
            (Raw { file, peaks: Vec::new(), release_db: RELEASE_DB_A_STEP.start }, Meter::new(Mode::TRUE_PEAK)?);
        self.mix(Bus::ALL, &progress.part(0, 1, 2), |block| {
            block.chunks(STEP).try_for_each(|step| meter.add(step).map(|peak| raw.peaks.push(peak)))?;
            raw.file.write_all(bytemuck::cast_slice(block)).at(path)
        })?;
        let highest_db = 20.0 * f64::from(raw.peaks.iter().copied().fold(0.0, f32::max)).log10();
        let (mut gain_db, mut ceiling_db, mut aim) =
            (meter.shortfall(wanted.lufs).min(MOST_GAIN_DB), most_db - HEADROOM_DB, wanted.lufs);
        for _ in 0..ENCODE_TRIES {
            // Limiting takes loudness away, so the gain is found by trying.
            let is_limited = aim.is_some() && highest_db + gain_db > ceiling_db;
            for nth in (0..GAIN_TRIES).filter(|_| is_limited) {
                let mut meter = Meter::new(Mode::I)?;
                raw.limited(gain_db, ceiling_db, |block| progress.step(1, 2).and(meter.add(block)).map(drop))?;
                if meter.shortfall(aim).abs() < CLOSE_ENOUGH_LU {
                    break;
                }
                // Between sharp peaks, a slow limiter keeps the sound down however much gain it is given.
                if nth >= 2 && meter.shortfall(aim) > STUCK_LU && raw.release_db < RELEASE_DB_A_STEP.end {
                    raw.release_db *= 2.0;
                    continue;
                }
                let boldness = if meter.shortfall(aim) > 0.0 { 1.0 + f64::from(nth.min(3)) / 4.0 } else { 1.0 };
                gain_db = (gain_db + meter.shortfall(aim) * boldness).min(MOST_GAIN_DB);
            }
            let mut writer = SoundWriter::create(self.ffmpeg, format, path)?;
            raw.limited(gain_db, ceiling_db, |block| progress.step(2, 3).and(writer.write(block)))?;
            writer.finish()?;

            let (mut reader, mut meter) =
                (SoundReader::playing(self.ffmpeg, path, &[], None, 0.0, 1.0)?, Meter::new(Mode::TRUE_PEAK)?);
            let (mut block, mut peak) = (vec![0.0; BLOCK_SAMPLES as usize], 0.0_f32);
            while let read @ 1.. = reader.read(&mut block)? {
                peak = peak.max(meter.add(&block[..read])?);
            }
            let (excess_db, shortfall) =
                (20.0 * f64::from(peak).log10() - most_db + METER_MARGIN_DB, meter.shortfall(wanted.lufs));
            if excess_db <= 0.0 && (shortfall.abs() < 2.0 * CLOSE_ENOUGH_LU || gain_db >= MOST_GAIN_DB) {
                break;
            }
            ceiling_db -= if excess_db > 0.0 { excess_db + 2.0 * METER_MARGIN_DB } else { 0.0 };
            (gain_db, aim) = ((gain_db + shortfall).min(MOST_GAIN_DB), aim.map(|aim| aim + shortfall.clamp(-1.0, 1.0)));
        }
        Ok(())
    }
}

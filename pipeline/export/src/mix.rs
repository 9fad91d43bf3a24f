//! The film's sound: each take's own, laid at its item's first frame.

use shotlock_media::{Joiner, Progress, SAMPLE_RATE, SoundReader};
use shotlock_model::{Result, cut::Item};

use crate::Render;

const CHANNELS: usize = 2;
const BLOCK_SAMPLES: u64 = SAMPLE_RATE as u64;
/// Sound that a cut ends in mid-wave would click, so it fades over 3 ms.
const FADE_SAMPLES: u64 = SAMPLE_RATE as u64 * 3 / 1000;

impl Render<'_> {
    pub(crate) fn mix(&self, joiner: &mut Joiner, progress: &Progress) -> Result<()> {
        // Every item is placed from the start of the film, so that rounding and short takes cannot shift later ones.
        let sample_at = |frame| self.cut.rate.ticks(frame, SAMPLE_RATE);
        let (mut frame, total) = (0, self.cut.frames());
        for item in &self.cut.items {
            let samples = sample_at(frame + item.frames) - sample_at(frame);
            let outcome = self.mix_item(item, samples, joiner, &progress.part(frame, item.frames, total));
            outcome.map_err(|error| error.about(format!("Shot {}", item.shot)))?;
            frame += item.frames;
        }
        Ok(())
    }

    fn mix_item(&self, item: &Item, samples: u64, joiner: &mut Joiner, progress: &Progress) -> Result<()> {
        let open = |source| SoundReader::open(self.ffmpeg, &self.clip(source), CHANNELS as u32, SAMPLE_RATE);
        let mut reader = item.source.as_ref().map(open).transpose()?;
        let mut block = Vec::new();
        let mut read = |block: &mut Vec<f32>, samples: u64| -> Result<()> {
            block.resize(samples.min(BLOCK_SAMPLES) as usize * CHANNELS, 0.0);
            let filled = reader.as_mut().map_or(Ok(0), |reader| reader.read(block))?;
            block[filled..].fill(0.0);
            Ok(())
        };
        let skipped = item.source.as_ref().map_or(0, |source| self.cut.rate.ticks(source.first_frame, SAMPLE_RATE));
        for done in (0..skipped).step_by(BLOCK_SAMPLES as usize) {
            read(&mut block, skipped - done)?;
        }
        for done in (0..samples).step_by(BLOCK_SAMPLES as usize) {
            progress.step(done as u32, samples as u32)?;
            read(&mut block, samples - done)?;
            for (at, sample) in (done..).zip(block.chunks_mut(CHANNELS)) {
                let from_a_cut = if skipped > 0 { at.min(samples - at) } else { samples - at };
                let gain = from_a_cut.min(FADE_SAMPLES) as f32 / FADE_SAMPLES as f32;
                // The encoder refuses what a damaged file can decode to.
                sample.iter_mut().for_each(|value| *value = if value.is_finite() { *value * gain } else { 0.0 });
            }
            joiner.write_sound(&block)?;
        }
        Ok(())
    }
}

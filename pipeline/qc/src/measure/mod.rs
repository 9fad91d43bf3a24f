//! One decode of a clip, feeding every measurement.

mod extremes;
mod fit;
mod flashes;
mod levels;
mod margins;
mod motion;
mod plane;
mod sharpness;
mod sound;
mod surprise;
mod tone;
mod track;

use serde::{Deserialize, Serialize};
use shotlock_media::{Clip, Decode, Ffmpeg, FrameReader, Progress};
use shotlock_model::{ErrorCode, Result, finding::Headline, media::Size, time::Rate};

pub use self::{
    flashes::{Burst, FLASHING_SHARE, Flashing},
    levels::Levels,
    motion::Step,
    sound::Sound,
    tone::{Swatch, Tone},
};
use self::{
    flashes::{FlashMeter, Flashes},
    levels::LevelMeter,
    motion::MotionMeter,
    surprise::SurpriseMeter,
    tone::ToneMeter,
};
use crate::{clarity::Travel, statistics::rounded};

/// Grows when [`Measures`] changes in shape or meaning, so that cached ones are made again.
pub const MEASURES_VERSION: u32 = 8;
/// Frames are measured no larger than this, which also averages away grain and the encoder's noise.
const BOUNDS: Size = Size::new(320, 320);
/// Each search for the start of damage is a decode, and halves the stretch in which it may lie.
const DAMAGE_SEARCHES: usize = 5;

/// All that one decode of a clip or a still tells. It depends on the content alone, so it can be cached.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Measures {
    pub(crate) levels: Levels,
    /// These three have a value for each frame.
    pub(crate) surprise: Vec<u16>,
    pub(crate) bars: Vec<[u16; 2]>,
    pub(crate) edge_widths: Vec<u16>,
    pub(crate) flashes: Flashes,
    pub(crate) tones: Vec<Tone>,
    pub(crate) steps: Vec<Step>,
    pub(crate) sound: Option<Sound>,
    pub(crate) damage: Option<Damage>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Damage {
    /// In the decoder's words.
    pub complaint: String,
    /// So many frames decode without it.
    pub whole_frames: u32,
}

impl Measures {
    pub fn headline(&self) -> Headline {
        let sound = self.sound.as_ref();
        Headline {
            lufs: sound.and_then(|sound| sound.lufs(f64::INFINITY)).map(|lufs| rounded(lufs, 2)),
            true_peak_db: sound.and_then(|sound| sound.peak(f64::INFINITY)).map(|peak| peak.db),
            camera_move: Travel::of(&self.steps, self.frames()).map(|travel| travel.nearest_move()),
            ..Headline::default()
        }
    }

    /// As if the clip began at `first`, which is one of its frames.
    pub(crate) fn without_first(&self, first: usize, rate: Rate) -> Self {
        let trimmed = first as u32;
        // The next sample stands for the start, so that even a very short shot has one.
        let later = self.tones.partition_point(|tone| tone.frame < trimmed).min(self.tones.len().saturating_sub(1));
        let mut tones: Vec<_> = self.tones[later..]
            .iter()
            .map(|tone| Tone { frame: tone.frame.saturating_sub(trimmed), ..tone.clone() })
            .collect();
        tones.iter_mut().take(1).for_each(|tone| tone.frame = 0);
        let shifted = |damage: Damage| Damage { whole_frames: damage.whole_frames.saturating_sub(trimmed), ..damage };
        Self {
            levels: self.levels.without_first(first),
            surprise: self.surprise[first..].to_vec(),
            bars: self.bars[first..].to_vec(),
            edge_widths: self.edge_widths[first..].to_vec(),
            flashes: self.flashes.without_first(first),
            tones,
            steps: self.steps.iter().filter_map(|step| step.earlier_by(trimmed)).collect(),
            sound: self.sound.as_ref().map(|sound| sound.without_first(rate.seconds(trimmed))),
            damage: self.damage.clone().map(shifted),
        }
    }

    /// How many were decoded.
    pub(crate) fn frames(&self) -> usize {
        self.levels.peak.len()
    }
}

pub fn measure(ffmpeg: &Ffmpeg, clip: &Clip, progress: &Progress) -> Result<Measures> {
    let info = &clip.info;
    // The sound takes about a tenth of the time.
    let (picture_share, shares) = (if info.sound.is_some() { 9 } else { 10 }, 10);
    let picture_progress = progress.part(0, picture_share, shares);

    let mut reader = FrameReader::with_rows(ffmpeg, clip, Decode::within(info, BOUNDS))?;
    let (mut levels, mut tones, mut motion) =
        (LevelMeter::default(), ToneMeter::new(info.rate), MotionMeter::new(info.rate));
    let (mut surprise, mut flashes) = (SurpriseMeter::default(), FlashMeter::new(info.rate));
    let (mut frames, mut bars, mut edge_widths) = (0, Vec::new(), Vec::new());
    while let Some((frame, rows)) = reader.next_with_rows()? {
        let cells = levels::cells(frame);
        surprise.add(&cells);
        levels.add(frame, cells);
        flashes.add(frames, frame);
        bars.push(margins::bars(frame));
        edge_widths.push(sharpness::edge_width(rows, frame.size().width as usize));
        tones.add(frames, frame);
        motion.add(frames, frame);
        frames += 1;
        picture_progress.step(frames, info.frames)?;
    }
    let mut damage = match reader.complaint() {
        Some(complaint) => {
            let whole_frames = whole_frames(ffmpeg, clip, frames, &picture_progress)?;
            Some(Damage { complaint: complaint.into(), whole_frames })
        }
        None => None,
    };
    let sound = match sound::measure(ffmpeg, clip, &progress.part(picture_share, shares - picture_share, shares)) {
        Err(error) if error.code == ErrorCode::BadMedia => {
            damage = Some(Damage { complaint: error.message, whole_frames: 0 });
            None
        }
        sound => sound?,
    };
    Ok(Measures {
        levels: levels.finish(),
        surprise: surprise.finish(),
        bars,
        edge_widths,
        flashes: flashes.finish(),
        tones: tones.finish(),
        steps: motion.finish(),
        sound,
        damage,
    })
}

/// The decoder does not say which frame it complains of, so shorter decodes narrow that down.
fn whole_frames(ffmpeg: &Ffmpeg, clip: &Clip, frames: u32, progress: &Progress) -> Result<u32> {
    let (mut whole, mut damaged) = (0, frames);
    for _ in 0..DAMAGE_SEARCHES {
        let limit = u32::midpoint(whole, damaged);
        let decode = Decode { limit: Some(limit), ..Decode::within(&clip.info, BOUNDS) };
        let mut reader = FrameReader::open(ffmpeg, clip, decode)?;
        while let Ok(Some(_)) = reader.next_frame() {
            progress.step(1, 1)?;
        }
        *(if reader.complaint().is_some() { &mut damaged } else { &mut whole }) = limit;
    }
    Ok(whole)
}

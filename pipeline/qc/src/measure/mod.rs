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

use std::{sync::mpsc, thread};

use serde::{Deserialize, Serialize};
use shotlock_media::{Clip, Decode, DeepFrame, Ffmpeg, Frame, FrameReader, Selection};
use shotlock_model::{ErrorCode, Result, finding::Headline, media::Size, time::Rate};
use shotlock_support::Progress;

use self::{
    flashes::{FlashMeter, Flashes},
    levels::LevelMeter,
    motion::MotionMeter,
    surprise::SurpriseMeter,
    tone::ToneMeter,
};
use crate::{clarity::Travel, statistics::rounded};

pub use self::{
    flashes::{Burst, FLASHING_SHARE, Flashing, TRANSITIONS},
    levels::Levels,
    motion::Step,
    sound::Sound,
    tone::{Swatch, Tone},
};
pub(crate) use self::{levels::correlation, tone::pixels_within_bars};

/// Grows when [`Measures`] changes in shape or meaning, so that cached ones are made again.
pub const MEASURES_VERSION: u32 = 12;
/// Frames are measured no larger than this, which also averages away grain and the encoder's noise.
pub const BOUNDS: Size = Size::new(320, 320);
const FRAMES_AHEAD: usize = 8;
/// Each search for the start of damage is a decode, and halves the stretch in which it may lie.
const DAMAGE_SEARCHES: usize = 5;

/// All that one decode of a clip or a still tells. It depends on the content alone, so it can be cached.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Measures {
    pub(crate) levels: Levels,
    /// This list and the next three have a value for each frame.
    pub(crate) surprise: Vec<u16>,
    pub(crate) bars: Vec<[u16; 2]>,
    pub(crate) margins: Vec<[u16; 2]>,
    pub(crate) edge_widths: Vec<u16>,
    pub(crate) flashes: Flashes,
    pub(crate) tones: Vec<Tone>,
    pub(crate) steps: Vec<Step>,
    pub(crate) sound: Option<Sound>,
    pub(crate) damage: Option<Damage>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Damage {
    /// What is wrong, in the decoder's words.
    pub complaint: String,
    /// This many frames decode without the complaint.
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

    #[must_use]
    pub fn with_tones(self, tones: Vec<Tone>) -> Self {
        Self { tones, ..self }
    }

    /// Measures only the clip's sound, for the checks that look at no picture.
    pub fn of_sound(ffmpeg: &Ffmpeg, clip: &Clip, progress: &Progress) -> Result<Self> {
        let levels = Levels { peak: vec![0; clip.info.frames as usize], ..Levels::default() };
        Ok(Self { levels, sound: sound::measure(ffmpeg, clip, progress)?, ..Self::default() })
    }

    /// Measures only the light and the flashes of the frames that `paint` hands over.
    pub fn of_painted(rate: Rate, paint: impl FnOnce(&mut dyn FnMut(&Frame)) -> Result<()>) -> Result<Self> {
        let (mut levels, mut flashes, mut number) = (LevelMeter::default(), FlashMeter::new(rate), 0);
        paint(&mut |frame| {
            levels.add(frame, levels::cells(frame));
            flashes.add(number, frame);
            number += 1;
        })?;
        Ok(Self { levels: levels.finish(), flashes: flashes.finish(), ..Self::default() })
    }

    /// Returns the measures as if the clip began at `first`, which is one of its frames.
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
            margins: self.margins[first..].to_vec(),
            edge_widths: self.edge_widths[first..].to_vec(),
            flashes: self.flashes.without_first(first),
            tones,
            steps: self.steps.iter().filter_map(|step| step.earlier_by(trimmed)).collect(),
            sound: self.sound.as_ref().map(|sound| sound.without_first(rate.seconds(trimmed))),
            damage: self.damage.clone().map(shifted),
        }
    }

    /// How many frames were decoded.
    pub(crate) fn frames(&self) -> usize {
        self.levels.peak.len()
    }
}

pub fn measure(ffmpeg: &Ffmpeg, clip: &Clip, progress: &Progress) -> Result<Measures> {
    measure_and_select(ffmpeg, clip, None, progress).map(|(measures, _)| measures)
}

/// The light and the colours of a clip once `recolour` has changed them, for [`Measures::with_tones`].
pub fn recoloured_tones(
    ffmpeg: &Ffmpeg,
    clip: &Clip,
    recolour: impl Fn(&mut DeepFrame),
    progress: &Progress,
) -> Result<Vec<Tone>> {
    let mut reader = FrameReader::open(ffmpeg, clip, Decode::within(&clip.info, BOUNDS))?;
    let (mut tones, mut number) = (ToneMeter::new(clip.info.rate), 0);
    while let Some(frame) = reader.next_frame()? {
        progress.step(number, clip.info.frames)?;
        if tones.wants(number) {
            let mut frame = DeepFrame::from(frame);
            recolour(&mut frame);
            tones.add(number, &frame.to_frame());
        }
        number += 1;
    }
    Ok(tones.finish())
}

/// The same decode gives the frames of `selection`, unless the clip is a still.
pub fn measure_and_select(
    ffmpeg: &Ffmpeg,
    clip: &Clip,
    selection: Option<&Selection>,
    progress: &Progress,
) -> Result<(Measures, Vec<Frame>)> {
    let of_sound = Progress::default();
    thread::scope(|scope| {
        let sound = scope.spawn(|| sound::measure(ffmpeg, clip, &of_sound));
        let mut reader = FrameReader::with_rows(ffmpeg, clip, Decode::within(&clip.info, BOUNDS), selection)
            .inspect_err(|_| of_sound.cancel())?;
        let picture = measure_picture(ffmpeg, clip, &mut reader, progress).inspect_err(|_| of_sound.cancel())?;
        let measures = match joined(sound) {
            Err(error) if error.code == ErrorCode::BadMedia => {
                Measures { damage: Some(Damage { complaint: error.message, whole_frames: 0 }), ..picture }
            }
            sound => Measures { sound: sound?, ..picture },
        };
        Ok((measures, reader.selected()?))
    })
}

/// The meters have a thread of their own, so that the decoder never waits for them.
fn measure_picture(ffmpeg: &Ffmpeg, clip: &Clip, reader: &mut FrameReader, progress: &Progress) -> Result<Measures> {
    let measures = thread::scope(|scope| {
        let (sender, frames) = mpsc::sync_channel(FRAMES_AHEAD);
        let (meters, mut read) = (scope.spawn(|| meter(clip.info.rate, frames)), 0);
        while let Some((frame, rows)) = reader.next_with_rows()? {
            read += 1;
            progress.step(read, clip.info.frames)?;
            if sender.send((frame.clone(), rows.to_vec())).is_err() {
                break;
            }
        }
        drop(sender);
        Result::<_>::Ok(joined(meters))
    })?;
    let Some(complaint) = reader.complaint() else { return Ok(measures) };
    let whole_frames = whole_frames(ffmpeg, clip, measures.frames() as u32, progress)?;
    Ok(Measures { damage: Some(Damage { complaint: complaint.into(), whole_frames }), ..measures })
}

fn meter(rate: Rate, frames: mpsc::Receiver<(Frame, Vec<u8>)>) -> Measures {
    let (mut levels, mut tones, mut motion) = (LevelMeter::default(), ToneMeter::new(rate), MotionMeter::new(rate));
    let (mut surprise, mut flashes) = (SurpriseMeter::default(), FlashMeter::new(rate));
    let (mut edges, mut edge_widths) = (Vec::new(), Vec::new());
    for ((frame, rows), number) in frames.into_iter().zip(0..) {
        let cells = levels::cells(&frame);
        surprise.add(&cells);
        levels.add(&frame, cells);
        flashes.add(number, &frame);
        edges.push(margins::bars(&frame));
        edge_widths.push(sharpness::edge_width(&rows, frame.size().width as usize));
        tones.add(number, &frame);
        motion.add(number, &frame);
    }
    let (bars, margins) = edges.into_iter().unzip();
    Measures {
        levels: levels.finish(),
        surprise: surprise.finish(),
        bars,
        margins,
        edge_widths,
        flashes: flashes.finish(),
        tones: tones.finish(),
        steps: motion.finish(),
        ..Measures::default()
    }
}

fn joined<T>(thread: thread::ScopedJoinHandle<T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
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

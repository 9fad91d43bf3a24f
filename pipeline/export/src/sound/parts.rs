//! The files that a cut's sound is made of, and where each is heard.

use serde::Serialize;
use shotlock_media::SAMPLE_RATE;
use shotlock_model::{id::MediaId, sound::SoundTrack, time::Rate};
use shotlock_timeline::cut::{Bus, Cut, Envelope, TakeSound, TimeMap};

use super::samples;

/// Sound that a cut ends in mid-wave would click, so it fades over 3 ms.
pub(super) const LEAST_FADE: u64 = SAMPLE_RATE as u64 * 3 / 1000;

/// One file's part in the mix. Times are samples of the film.
#[derive(Clone, Serialize)]
pub struct SoundPart {
    #[serde(skip)]
    pub id: String,
    #[serde(skip)]
    pub name: String,
    pub bus: Bus,
    pub media: MediaId,
    pub tracks: Vec<SoundTrack>,
    /// For a take, this is the time of its first picture.
    pub start_seconds: Option<f64>,
    pub skip_seconds: f64,
    pub speed: f64,
    /// A ramp or a reverse takes the place of `skip_seconds` and `speed`.
    pub warp: Option<Warp>,
    pub span: [u64; 2],
    pub(crate) fades: [u64; 2],
    pub(super) gain_db: f64,
    pub(super) levels: Envelope,
    pub(super) duck_db: f64,
}

#[derive(Clone, Serialize)]
pub struct Warp {
    time: TimeMap,
    /// For how many frames the item has played when the part starts.
    played: f64,
    rate: Rate,
}

impl Warp {
    /// The sample of the take that is heard this many samples into the part.
    pub(super) fn position(&self, at: u64) -> f64 {
        let samples_a_frame = f64::from(SAMPLE_RATE) / self.rate.fps();
        // Going backward, a frame's sound starts at that frame's end.
        let played =
            self.played + at as f64 / samples_a_frame - if self.time.reversed_over.is_some() { 1.0 } else { 0.0 };
        self.time.position_after(played) * samples_a_frame
    }
}

impl SoundPart {
    /// The part with up to `handle` more frames at each end that does not fade, and how many each end has gained. Its
    /// span then counts from `handle` frames before the film.
    pub(crate) fn with_handles(&self, handle: u32, rate: Rate) -> (Self, [u32; 2]) {
        let before =
            if self.warp.is_some() { handle } else { (self.skip_seconds / self.speed * rate.fps() + 1e-6) as u32 };
        let gained = [(before.min(handle), 0), (handle, 1)]
            .map(|(frames, end)| if self.fades[end] > LEAST_FADE { 0 } else { frames });
        let [head, tail, shift] = [gained[0], gained[1], handle].map(|frames| rate.ticks(frames, SAMPLE_RATE));
        let longer = Self {
            skip_seconds: (self.skip_seconds - rate.seconds(gained[0]) * self.speed).max(0.0),
            warp: self.warp.clone().map(|warp| Warp { played: warp.played - f64::from(gained[0]), ..warp }),
            span: [self.span[0] + shift - head, self.span[1] + shift + tail],
            ..self.clone()
        };
        (longer, gained)
    }

    fn runs_on_into(&self, next: &Self) -> bool {
        let played = (self.span[1] - self.span[0]) as f64 / f64::from(SAMPLE_RATE);
        (&self.media, self.bus, self.span[1]) == (&next.media, next.bus, next.span[0])
            && self.fades[1].max(next.fades[0]) <= LEAST_FADE
            && (self.skip_seconds + played - next.skip_seconds).abs() < 1e-4
            && (self.gain_db, &self.levels, self.duck_db) == (next.gain_db, &next.levels, next.duck_db)
    }
}

/// Each part is placed from the start of the film, so that rounding and short takes cannot shift later ones.
pub fn sound_parts(cut: &Cut) -> Vec<SoundPart> {
    let at = |frame| cut.rate.ticks(frame, SAMPLE_RATE);
    let of_take = |TakeSound { item, time, played, start, frames, fades, gain_db }| {
        let source = item.source.as_ref()?;
        Some(SoundPart {
            id: item.id.clone(),
            name: item.naming(),
            bus: Bus::Takes,
            media: source.media.clone(),
            tracks: source.info.sound.as_ref()?.tracks.clone(),
            start_seconds: Some(source.info.start_seconds),
            skip_seconds: (cut.rate.seconds(source.first_frame) + played as f64 / cut.rate.fps() * item.speed).max(0.0),
            speed: item.speed,
            warp: (!time.is_steady()).then_some(Warp { time, played: played as f64, rate: cut.rate }),
            span: [at(start), at(start + frames)],
            fades: fades.map(at),
            gain_db,
            levels: Envelope::default(),
            duck_db: 0.0,
        })
    };
    let mut parts: Vec<_> = cut.take_sounds().into_iter().filter_map(of_take).collect();
    for placed in &cut.sound_clips {
        let part = SoundPart {
            id: placed.id.clone(),
            name: format!("{} ({})", placed.id, placed.what.file.name),
            bus: placed.what.bus,
            media: placed.what.file.media.clone(),
            tracks: Vec::new(),
            start_seconds: None,
            skip_seconds: placed.what.skip_seconds,
            speed: 1.0,
            warp: None,
            span: [at(placed.start), at(placed.end())],
            fades: placed.what.fade_seconds.map(samples),
            gain_db: placed.what.gain_db,
            levels: placed.what.levels.clone(),
            duck_db: placed.what.duck_db,
        };
        // The two sides of a split are one part again, which has no seam.
        match parts.last_mut().filter(|last| last.runs_on_into(&part)) {
            Some(last) => (last.span[1], last.fades[1]) = (part.span[1], part.fades[1]),
            None => parts.push(part),
        }
    }
    parts
}

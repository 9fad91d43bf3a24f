//! Music that is edited to the film: a hit that lands on a frame, and bars that are left out so that its ending is heard.

use std::ops::Range;

use shotlock_model::{Error, Result, time::Rate};

use super::{Anchor, Attachment, Cut, Edit, Material, Overlay, Placed, Sound, SoundClip, Wave};

const BEATS_A_BAR: usize = 4;
/// This much of the music's opening, of the build to its hit, and of its ending is never left out.
const KEPT_SECONDS: f64 = 2.0;
/// A join is judged by this many beats on either side of it.
const BEATS_COMPARED: usize = 2;
/// These costs are on the scale of [`Wave::difference`]. The first is for a join that breaks the count of a bar, and
/// the second for each beat by which a join misses the length that is wanted.
const OFF_BAR_COST: f64 = 30.0;
const SPARE_BEAT_COST: f64 = 2.0;
/// Fitted music may lose this much of its last sound, which is better than to end a whole bar early.
const CLIPPED_SECONDS: f64 = 0.1;
/// Music that loses its start to a hit comes in over this time.
const ENTRY_SECONDS: f64 = 0.25;

#[derive(Clone, Copy, PartialEq)]
enum Bound {
    AtLeast,
    AtMost,
}

impl Wave {
    /// When the last sound dies away.
    fn audible_seconds(&self) -> f64 {
        self.peaks
            .iter()
            .rposition(|&peak| peak > 0)
            .map_or(0.0, |last| (last + 1) as f64 / f64::from(Self::PEAKS_A_SECOND))
    }

    /// How unlike the music is around two beats, from 0 to 255.
    fn difference(&self, one: usize, other: usize) -> f64 {
        let around = |beat: usize, nth: usize| self.tones.get((beat + nth).checked_sub(BEATS_COMPARED)?);
        let gaps: Vec<_> = (0..2 * BEATS_COMPARED)
            .filter_map(|nth| {
                let gaps: Vec<_> =
                    around(one, nth)?.iter().zip(around(other, nth)?).map(|(a, b)| f64::from(a.abs_diff(*b))).collect();
                let (level, pitches) = gaps.split_last()?;
                Some(f64::midpoint(*level, pitches.iter().sum::<f64>() / pitches.len() as f64))
            })
            .collect();
        gaps.iter().sum::<f64>() / gaps.len().max(1) as f64
    }

    /// The stretch from one beat to another, inside `within`, that is least missed when it is left out. Its length is
    /// within a bar of `seconds`.
    fn least_missed(&self, within: Range<f64>, bound: Bound, seconds: f64) -> Option<Range<f64>> {
        let [first, end] = [within.start, within.end].map(|at| self.beats.partition_point(|&beat| beat < at));
        let joins = (first..end).flat_map(|from| {
            let past = self.beats.partition_point(|&beat| beat < self.beats[from] + seconds);
            let to = move |spare: usize| {
                if bound == Bound::AtLeast { Some(past + spare) } else { past.checked_sub(spare + 1) }
            };
            (0..BEATS_A_BAR)
                .filter_map(move |spare| Some((from, to(spare).filter(|&to| from < to && to < end)?, spare)))
        });
        let cost = |&(from, to, spare): &(usize, usize, usize)| {
            let off_bar = if (to - from) % BEATS_A_BAR == 0 { 0.0 } else { OFF_BAR_COST };
            self.difference(from, to) + off_bar + SPARE_BEAT_COST * spare as f64
        };
        let (from, to, _) = joins.min_by(|a, b| cost(a).total_cmp(&cost(b)))?;
        Some(self.beats[from]..self.beats[to])
    }
}

/// Cuts a clip that plays to the end of its file into one piece on each side of every stretch that is `left_out`.
/// The pieces cross over the frame before the beat, so that the beat itself is whole.
fn pieces(mut clip: Placed<SoundClip>, left_out: &[Range<f64>], rate: Rate) -> Vec<Placed<SoundClip>> {
    let (mut pieces, crossing) = (Vec::new(), rate.seconds(1));
    for stretch in left_out {
        let played = (((stretch.start - clip.what.skip_seconds) * rate.fps()) as u32).saturating_sub(1);
        let mut before = Placed { frames: played + 1, ..clip.clone() };
        before.what.fade_seconds[1] = crossing;
        pieces.push(before);
        clip.start += played;
        clip.what.skip_seconds += rate.seconds(played) + stretch.end - stretch.start;
        clip.what.fade_seconds[0] = crossing;
    }
    clip.frames = ((clip.what.file.seconds - clip.what.skip_seconds) * rate.fps() - 1e-6).ceil() as u32;
    pieces.push(clip);
    pieces
}

impl Sound {
    /// The frame of the film on which the hit is to land.
    pub fn landing(&self, cut: &Cut) -> Option<u32> {
        let at = self.hit_at.as_ref()?;
        let start = at.item.as_ref().map_or(Some(0), |id| Some(cut.items.iter().find(|item| item.id == *id)?.start))?;
        Some(start + at.offset)
    }

    /// Adds the sound to the cut. `clip` is the sound as it would play with no hit and no fit, and `length` is the
    /// length that a person gave it.
    pub(super) fn place(&self, mut clip: Placed<SoundClip>, length: Option<u32>, material: &Material, cut: &mut Cut) {
        let (rate, id) = (cut.rate, clip.id.clone());
        let landing = self.hit.zip(self.landing(cut));
        if landing.is_none() && self.hit.is_some() && self.hit_at.is_some() {
            cut.cautions.push(format!("The item on which the hit of {id} lands has left the cut. Choose another."));
        }
        if landing.is_none() && !self.fit {
            return cut.sound_clips.push(clip);
        }
        let wave = material.waves.get(&clip.what.file.media).filter(|_| self.fit);
        let mut left_out = Vec::new();
        let mut kept_until = clip.what.skip_seconds;
        if let Some((hit, landing)) = landing {
            let lead_in = hit.saturating_sub(self.skip);
            clip.start = clip.start.min(landing).max(landing.saturating_sub(lead_in));
            let excess = rate.seconds(lead_in - (landing - clip.start));
            kept_until = rate.seconds(hit);
            // What is not left out in whole beats, which is at most a bar, comes off the start.
            let within = clip.what.skip_seconds + 2.0 * KEPT_SECONDS..kept_until - KEPT_SECONDS;
            left_out.extend(wave.and_then(|wave| wave.least_missed(within, Bound::AtMost, excess)));
            let rest = excess - left_out.iter().map(|it| it.end - it.start).sum::<f64>();
            clip.what.skip_seconds = rate.seconds(self.skip.min(hit)) + rest;
            if rest > 0.0 && landing > clip.start {
                let entry = ENTRY_SECONDS.min(rate.seconds(landing - clip.start));
                clip.what.fade_seconds[0] = clip.what.fade_seconds[0].max(entry);
            }
        }
        let end = length.map_or(u32::MAX, |length| clip.start + length).min(cut.frames());
        if let Some(wave) = wave {
            let playing = wave.audible_seconds()
                - clip.what.skip_seconds
                - left_out.iter().map(|it| it.end - it.start).sum::<f64>();
            let excess = playing - rate.seconds(end.saturating_sub(clip.start)) - CLIPPED_SECONDS;
            // The ending is the last beats, and whatever rings on after them.
            let ending = wave.beats.last().map_or(0.0, |&last| last.min(wave.audible_seconds() - KEPT_SECONDS) + 1e-6);
            let stretch =
                wave.least_missed(kept_until + KEPT_SECONDS..ending, Bound::AtLeast, excess).filter(|_| excess > 0.0);
            if excess > 0.0 && stretch.is_none() {
                let why = if wave.beats.is_empty() {
                    "it has no steady beat"
                } else {
                    "too little time is left for its ending"
                };
                cut.cautions.push(format!("{id} is faded out, and not fitted, since {why}."));
            } else {
                clip.what.fade_seconds[1] = 0.0;
            }
            left_out.extend(stretch);
        }
        let mut pieces = pieces(clip, &left_out, rate);
        pieces.iter_mut().filter(|it| it.start < end).for_each(|it| it.frames = it.frames.min(end - it.start));
        cut.sound_clips.extend(pieces);
    }
}

impl Edit {
    /// Splits a sound at this frame of the film, and returns the id of the second part.
    pub fn split_sound(&mut self, label: &str, frame: u32, cut: &Cut) -> Result<String> {
        let id = self.find(label)?;
        let index = self.pinned.iter().position(|it| it.id == id && matches!(it.what, Attachment::Sound(_)));
        let index = index.ok_or_else(|| {
            Error::bad_input(format!("{id} is not music or an effect. Leave it out to split the picture."))
        })?;
        let heard = match Vec::from_iter(cut.sound_clips.iter().filter(|it| it.id == id))[..] {
            [heard] if (heard.start + 1..heard.end()).contains(&frame) => heard,
            [_, _, ..] => {
                return Err(Error::bad_input(format!("{id} is fitted to the film. Turn that off to split it.")));
            }
            _ => return Err(Error::bad_input(format!("Split {id} where it is heard."))),
        };
        let (played, first) = (frame - heard.start, self.pinned[index].clone());
        let Attachment::Sound(sound) = &first.what else { return Ok(id) };
        let [fade_in, fade_out] = heard.what.fade_seconds.map(|seconds| cut.rate.frames(seconds));
        if played < fade_in || heard.frames - played < fade_out {
            return Err(Error::bad_input("A split there would cut a fade short. Split outside it."));
        }
        // The parts stay where the hit has put the whole.
        let skip = cut.rate.frames(heard.what.skip_seconds);
        let whole = Sound { skip, fade_in, fade_out, fit: false, hit: None, hit_at: None, ..sound.clone() };
        let anchor = |frame| if first.at.item.is_none() { Anchor::in_film(frame) } else { Anchor::at(frame, cut) };
        let second = Overlay {
            id: self.new_id(if sound.is_music { "music" } else { "effect" }),
            at: anchor(frame),
            frames: first.frames.map(|frames| frames.saturating_sub(played).max(1)),
            what: Attachment::Sound(Sound { skip: skip + played, fade_in: 0, ..whole.clone() }),
        };
        let at = if sound.hit.is_some() { anchor(heard.start) } else { first.at.clone() };
        self.pinned[index] =
            Overlay { id, at, frames: Some(played), what: Attachment::Sound(Sound { fade_out: 0, ..whole }) };
        self.pinned.insert(index + 1, second);
        Ok(self.pinned[index + 1].id.clone())
    }
}

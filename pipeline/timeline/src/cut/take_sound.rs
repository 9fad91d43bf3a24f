//! When each take's own sound is heard. It may lead or lag its picture, runs on under a dissolve, and stops in a freeze.

use super::{Cut, Item, TimeMap, Transition};

/// Sound that starts or ends away from its picture's cut is eased over this time, since no cut hides the change.
const EASE_SECONDS: f64 = 0.08;

/// An unbroken stretch of a take's sound. Times are frames of the film.
pub struct TakeSound {
    pub item: Item,
    pub time: TimeMap,
    /// How long the item has played when this stretch starts. It is negative where the sound leads.
    pub played: i64,
    pub start: u32,
    pub frames: u32,
    pub fades: [u32; 2],
    pub gain_db: f64,
}

impl Cut {
    pub fn take_sounds(&self) -> Vec<TakeSound> {
        let (items, ease) = (self.heard_items(), self.rate.frames(EASE_SECONDS));
        let mut sounds = Vec::new();
        for (index, item) in items.iter().enumerate() {
            let has_sound = item.source.iter().any(|source| source.info.sound.is_some());
            let Some(gain_db) = item.gain_db.filter(|_| has_sound) else { continue };
            // A flash and a whip leave the sound alone.
            let fade = |frames: u32, edge: Transition| if edge == Transition::Fade { frames } else { 0 };
            let dissolve = items.get(index + 1).map_or(0, |next| next.dissolve);
            let (lead, fade_in) =
                match i64::from(item.sound_lead).min(item.sound_before().into()).min(item.start.into()) {
                    0 => (0, item.dissolve.max(fade(item.fade_in, item.edges[0]))),
                    lead => (lead, ease),
                };
            let (lag, fade_out) = match item.sound_lag {
                0 if item.hold > 0 && item.hold_at.is_none() => (0, 0),
                0 => (dissolve.into(), dissolve.max(fade(item.fade_out, item.edges[1]))),
                lag => (i64::from(lag), ease),
            };
            let heard = -lead..i64::from(item.frames - item.hold) + lag;
            let frozen = item.hold_at.map_or(i64::MAX, |at| i64::from(at) + 1);
            let stretches = [(heard.start..heard.end.min(frozen), 0), (heard.start.max(frozen)..heard.end, item.hold)];
            for (played, held) in stretches.into_iter().filter(|(played, _)| !played.is_empty()) {
                let start = (i64::from(item.start + held) + played.start) as u32;
                let frames = ((played.end - played.start) as u32).min(self.frames().saturating_sub(start));
                let fades = [
                    if played.start == heard.start { fade_in } else { 0 },
                    if played.end == heard.end { fade_out } else { 0 },
                ];
                if frames > 0 {
                    sounds.push(TakeSound {
                        item: item.clone(),
                        time: item.time_map(),
                        played: played.start,
                        start,
                        frames,
                        fades,
                        gain_db,
                    });
                }
            }
        }
        sounds
    }
}

//! When a picture falls apart, and does not recover.

use serde::{Deserialize, Serialize};
use shotlock_media::Frame;
use shotlock_model::time::Rate;

/// A picture has fallen apart once its detail is outside these multiples of the first frame's.
const DETAIL: [f32; 2] = [0.35, 2.5];
/// This many levels are added to each detail, so that a plain first frame does not make every later one noisy.
const PLAIN_LEVELS: f32 = 0.5;
/// It has also fallen apart once this much more of it has run out of red, green or blue, or is full of one.
const BURNT_SHARE: f32 = 0.3;
/// In noise, a pixel differs from its neighbour nearly as much as from one this far away. A picture has turned to noise
/// at this share, however detailed it was at first.
const FAR_PIXELS: usize = 12;
const NOISY_GRAIN: f32 = 0.8;
const LEAST_SECONDS: f64 = 0.5;
/// The eye sees it go well before that, so its time is counted from when it had gone this far for good.
const ONSET: f32 = 0.35;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Symptom {
    Blur,
    Noise,
    Burn,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Collapse {
    pub frame: usize,
    pub symptom: Symptom,
}

pub struct Health {
    /// The mean difference between a pixel and its neighbours to the right and below, in levels.
    detail: f32,
    /// That detail, as a share of the difference between pixels that are far apart.
    grain: f32,
    burnt: f32,
}

impl Symptom {
    pub fn words(self) -> &'static str {
        match self {
            Self::Blur => "loses its detail",
            Self::Noise => "turns to noise",
            Self::Burn => "burns out",
        }
    }
}

impl Health {
    pub fn of(frame: &Frame) -> Self {
        let (luma, width, picture) = (frame.planes()[0], frame.size().width as usize, frame.to_rgb());
        let steps = |reach: usize| luma.iter().zip(&luma[reach..]).map(|(a, b)| u32::from(a.abs_diff(*b))).sum::<u32>();
        let is_burnt = |rgb: [u8; 3]| rgb.iter().any(|level| !(8..248).contains(level));
        let burnt = picture.pixels().filter(|pixel| is_burnt(pixel.0)).count();
        let pixels = luma.len() as f32;
        let detail = (steps(1) + steps(width)) as f32 / (2.0 * pixels);
        let grain = detail / (steps(FAR_PIXELS.min(width)) as f32 / pixels + PLAIN_LEVELS);
        Self { detail, grain, burnt: burnt as f32 / pixels }
    }

    /// The worst symptom, with how far it has gone, where 1 has fallen apart.
    fn harm(&self, first: &Self) -> (f32, Symptom) {
        let detail = ((self.detail + PLAIN_LEVELS) / (first.detail + PLAIN_LEVELS)).ln();
        // A first frame may be grainy itself, as one of gravel or of stripes is.
        let grain = (self.grain - first.grain) / (NOISY_GRAIN - first.grain).max(0.2);
        let others = [(detail / DETAIL[0].ln(), Symptom::Blur), (grain.max(detail / DETAIL[1].ln()), Symptom::Noise)];
        let burn = ((self.burnt - first.burnt) / BURNT_SHARE, Symptom::Burn);
        others.into_iter().fold(burn, |worst, other| if other.0 > worst.0 { other } else { worst })
    }
}

pub fn find(frames: &[Health], rate: Rate) -> Option<Collapse> {
    let harms = Vec::from_iter(frames.iter().map(|it| it.harm(&frames[0])));
    let from = |level: f32| Some(harms.iter().rposition(|&(harm, _)| harm < level)? + 1);
    let apart = from(1.0).filter(|&apart| frames.len() - apart >= rate.frames(LEAST_SECONDS).max(1) as usize)?;
    Some(Collapse { frame: from(ONSET)?, symptom: harms[apart].1 })
}

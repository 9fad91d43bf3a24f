//! Finds a grade by trying it on a sample of a take's pixels.

use palette::{LinSrgb, Srgb};
use shotlock_media::{Frame, Grader, skin_likeness};
use shotlock_model::grade::Grade;

use crate::{measure::pixels_within_bars, statistics::rounded};

/// Each round measures the graded pixels, and corrects this share of what is left.
const ROUNDS: usize = 10;
const DAMPING: f64 = 0.6;
/// A channel is clipped within this much of either end.
const CLIPPED: f32 = 2.5 / 255.0;
/// No grade clips more than this further share of the pixels.
const MOST_MORE_CLIPPED: f64 = 0.002;
/// Where more than the first share of a picture looks like skin, it is more likely a warm cast, which is to be
/// corrected. Past the second share, nothing is shielded.
const CAST_SHARES: [f64; 2] = [0.6, 0.9];

/// Pixels as a list for each of red, green and blue, from 0 to 1.
#[derive(Clone, Default)]
pub struct Pixels([Vec<f32>; 3]);

/// What graded pixels still lack, all in stops.
pub(super) struct Lack {
    pub light: f64,
    pub warmth: f64,
    pub magenta: f64,
    pub contrast: f64,
    pub colour: f64,
}

/// How far a grade may go either way. Contrast and saturation are factors.
pub(super) struct Reach {
    pub stops: [f64; 2],
    pub balance: f64,
    pub contrast: f64,
    pub saturation: [f64; 2],
}

impl Pixels {
    /// Takes a sample of the frame, leaving out its bars.
    pub fn add(&mut self, frame: &Frame) {
        for pixel in pixels_within_bars(frame) {
            let rgb: [f32; 3] = Srgb::<f32>::from_linear(pixel).into();
            self.0.iter_mut().zip(rgb).for_each(|(channel, level)| channel.push(level));
        }
    }

    fn colours(&self) -> impl Iterator<Item = [f32; 3]> {
        let [red, green, blue] = &self.0;
        red.iter().zip(green).zip(blue).map(|((r, g), b)| [*r, *g, *b])
    }

    pub(super) fn linear(&self) -> Vec<LinSrgb> {
        // Every third pixel tells the colours as well as all do. Only clipping needs them all.
        self.colours().step_by(3).map(|rgb| Srgb::from(rgb).into_linear()).collect()
    }

    fn graded(&self, grade: &Grade) -> Self {
        let mut graded = self.clone();
        Grader::new(grade).apply(graded.0.each_mut().map(Vec::as_mut_slice));
        graded
    }

    fn share(&self, of: impl Fn([f32; 3]) -> f32) -> f64 {
        self.colours().map(|rgb| f64::from(of(rgb))).sum::<f64>() / self.0[0].len().max(1) as f64
    }

    /// The shares of the pixels that are clipped at black, and at white.
    fn clipped(&self) -> [f64; 2] {
        [0.0, 1.0].map(|end: f32| {
            self.share(|rgb| f32::from(u8::from(rgb.iter().any(|level| (level - end).abs() < CLIPPED))))
        })
    }

    /// The grade that comes nearest to lacking nothing, while it clips next to nothing and leaves skin its colour.
    pub(super) fn fitted(&self, reach: &Reach, lack: impl Fn(&Self) -> Option<Lack>) -> Grade {
        let cast = (self.share(skin_likeness) - CAST_SHARES[0]) / (CAST_SHARES[1] - CAST_SHARES[0]);
        let mut grade = Grade { keep_skin: rounded(1.0 - cast.clamp(0.0, 1.0), 2), ..Grade::default() };
        let own = self.clipped();
        let clips = |grade: &Grade| {
            self.graded(grade).clipped().iter().zip(own).map(|(now, own)| (now - own).max(0.0)).sum::<f64>()
                > MOST_MORE_CLIPPED
        };
        let factor =
            |own: f64, stops: f64, [least, most]: [f64; 2]| rounded((own * stops.exp2()).clamp(least, most), 2);
        let balance = |own: f64, stops: f64| (own + 100.0 * stops).clamp(-reach.balance, reach.balance).round();
        for _ in 0..ROUNDS {
            let Some(lack) = lack(&self.graded(&grade)) else { break };
            let steps: [&dyn Fn(Grade, f64) -> Grade; 5] = [
                &|it, share| Grade {
                    exposure: rounded((it.exposure + share * lack.light).clamp(reach.stops[0], reach.stops[1]), 2),
                    ..it
                },
                &|it, share| Grade { temperature: balance(it.temperature, share * lack.warmth / 2.0), ..it },
                &|it, share| Grade { tint: balance(it.tint, share * lack.magenta), ..it },
                &|it, share| Grade {
                    contrast: factor(it.contrast, share * lack.contrast / 2.0, [1.0 / reach.contrast, reach.contrast]),
                    ..it
                },
                &|it, share| Grade {
                    saturation: factor(it.saturation, share * lack.colour / 2.0, reach.saturation),
                    ..it
                },
            ];
            for step in steps {
                grade = [DAMPING, DAMPING / 4.0]
                    .into_iter()
                    .map(|share| step(grade, share))
                    .find(|tried| *tried == grade || !clips(tried))
                    .unwrap_or(grade);
            }
        }
        grade
    }
}

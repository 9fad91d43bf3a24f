//! What a grade does to a colour.
//!
//! The tone curve acts on the brightest of red, green and blue, and scales all three alike. So no channel clips before
//! another, which is what would turn a lit face yellow.

use multiversion::multiversion;
use shotlock_model::grade::Grade;

use crate::Rows;

const GAMMA: f64 = 2.2;
/// Both levels are in linear light. Contrast pivots about middle grey, and what is brighter than `KNEE` is eased into
/// white.
const MIDDLE_GREY: f64 = 0.18;
const KNEE: f64 = 0.5;
const CURVE_STEPS: usize = 1024;
/// The white balance lets go of a colour as its darkest channel rises from here, so that a burnt-out sky stays white.
const NEAR_WHITE: f32 = 0.8;
/// Where skin is shielded, pale things are too. The balance may then colour them by this much, times the square of
/// their distance from white.
const WHITE_CAST: f32 = 0.4;
/// The hue of skin, as a direction in BT.709's chroma. It is much the same for every complexion.
const SKIN_HUE: [f32; 2] = [-0.602, 0.799];
/// Shielded skin keeps between these multiples of its colourfulness.
const SKIN_CHROMA: [f32; 2] = [0.75, 1.15];
const TINY: f32 = 1e-5;

/// BT.709's weights, for levels or for linear light.
#[inline(always)]
pub fn luma([r, g, b]: [f32; 3]) -> f32 {
    0.2126 * r + 0.7152 * g + 0.0722 * b
}

// Comparisons in this form become one instruction on a whole vector, which `f32::min` with its rules for NaN does not.
#[inline(always)]
fn least(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

#[inline(always)]
fn most(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

#[inline(always)]
fn spread([r, g, b]: [f32; 3]) -> f32 {
    most(most(r, g), b) - least(least(r, g), b)
}

/// Rises smoothly from 0 at `from` to 1 at `to`.
#[inline(always)]
fn eased(value: f32, from: f32, to: f32) -> f32 {
    let share = least(most((value - from) * (1.0 / (to - from)), 0.0), 1.0);
    share * share * (3.0 - 2.0 * share)
}

#[inline(always)]
fn chroma([r, _, b]: [f32; 3], luma: f32) -> [f32; 2] {
    [(b - luma) * (1.0 / 1.8556), (r - luma) * (1.0 / 1.5748)]
}

/// How like skin a colour is, from 0 to 1. Wood and sand count too.
#[inline(always)]
pub fn skin_likeness(rgb: [f32; 3]) -> f32 {
    let luma = luma(rgb);
    let [u, v] = chroma(rgb, luma);
    let strength = (u * u + v * v).sqrt() + TINY;
    let vividness = strength / (luma + TINY);
    // The hue counts fully within 18 degrees, and not at all past 37.
    eased((u * SKIN_HUE[0] + v * SKIN_HUE[1]) / strength, 0.8, 0.95)
        * eased(vividness, 0.03, 0.1)
        * (1.0 - eased(vividness, 0.55, 0.85))
}

pub struct Grader {
    balance: [f32; 3],
    /// What the brightest channel becomes, at even steps from 0 to `top`.
    curve: Vec<f32>,
    top: f32,
    /// What the exposure makes of a level.
    gain: f32,
    saturation: f32,
    keep_skin: f32,
}

impl Grader {
    pub fn new(grade: &Grade) -> Self {
        let [warmth, magenta] = [grade.temperature, grade.tint].map(|amount| amount / 100.0);
        let gains = [warmth, -magenta, -warmth].map(|stops| (stops / GAMMA).exp2() as f32);
        let balance = gains.map(|gain| gain / luma(gains));
        let top = f64::from(balance.into_iter().fold(1.0, f32::max));
        let lit =
            |level: f64| MIDDLE_GREY * (level.powf(GAMMA) * grade.exposure.exp2() / MIDDLE_GREY).powf(grade.contrast);
        // The shoulder leaves the knee at the same slope, and brings the brightest colour that there can be to white.
        let reach = (lit(top) - KNEE) / (1.0 - KNEE);
        let rolled_off = |light: f64| match (light - KNEE) / (1.0 - KNEE) {
            over if over > 0.0 && reach > 1.0 => KNEE + (1.0 - KNEE) * over / (1.0 + over * (1.0 - 1.0 / reach)),
            _ => light,
        };
        let curve = (0..=CURVE_STEPS + 1)
            .map(|step| rolled_off(lit(top * step as f64 / CURVE_STEPS as f64)).powf(1.0 / GAMMA) as f32);
        Self {
            balance,
            curve: curve.collect(),
            top: top as f32,
            gain: (grade.exposure.max(0.0) / GAMMA).exp2() as f32,
            saturation: grade.saturation as f32,
            keep_skin: grade.keep_skin as f32,
        }
    }

    pub fn apply(&self, rows: Rows) {
        const AT_ONCE: usize = 256;
        let [r, g, b] = rows.map(|row| row.chunks_mut(AT_ONCE));
        let mut gains = [0.0; AT_ONCE];
        for ((r, g), b) in r.zip(g).zip(b) {
            grade(self, [r, g, b], &mut gains);
        }
    }

    #[inline(always)]
    fn balanced(&self, rgb: [f32; 3]) -> [f32; 3] {
        let darkest = least(least(rgb[0], rgb[1]), rgb[2]);
        let added =
            spread([rgb[0] * self.balance[0], rgb[1] * self.balance[1], rgb[2] * self.balance[2]]) - spread(rgb);
        let from_white = most(1.0 - darkest * self.gain, 0.0);
        let allowed = least((WHITE_CAST * from_white * from_white + TINY) / most(added, TINY), 1.0);
        let coloured = (1.0 - eased(darkest, NEAR_WHITE, 1.0)) * (1.0 + (allowed - 1.0) * self.keep_skin);
        let gain = |nth: usize| 1.0 + (self.balance[nth] - 1.0) * coloured;
        [rgb[0] * gain(0), rgb[1] * gain(1), rgb[2] * gain(2)]
    }

    /// More saturation is held back as a channel nears its end, so that it never clips.
    #[inline(always)]
    fn saturated(&self, [r, g, b]: [f32; 3], luma: f32) -> [f32; 3] {
        let (high, low) = (most(most(r, g), b), least(least(r, g), b));
        let room = most(least((1.0 - high) / (high - luma + TINY), low / (luma - low + TINY)), 0.0);
        let more = self.saturation - 1.0;
        let factor = 1.0 + if more > 0.0 { more * room / (room + more) } else { more };
        [luma + (r - luma) * factor, luma + (g - luma) * factor, luma + (b - luma) * factor]
    }

    /// The colour with all but its shield, and its luma. `gain` is what the curve makes of its brightest channel.
    #[inline(always)]
    fn lit(&self, own: [f32; 3], gain: f32) -> ([f32; 3], f32) {
        let [r, g, b] = self.balanced(own);
        let lit = [r * gain, g * gain, b * gain];
        (self.saturated(lit, luma(lit)), luma(lit))
    }

    /// Gives skin back the hue that it had, and most of its colourfulness.
    #[inline(always)]
    fn shielded(&self, own: [f32; 3], graded: [f32; 3], brightness: f32) -> [f32; 3] {
        let own_luma = luma(own);
        let ([u, v], [new_u, new_v]) = (chroma(own, own_luma), chroma(graded, brightness));
        let (kept, lit) = ((u * new_u + v * new_v) / (u * u + v * v + TINY * TINY), brightness / (own_luma + TINY));
        let headroom = (1.0 - brightness) / most(own[0] - own_luma, TINY);
        let kept = least(least(most(kept, SKIN_CHROMA[0] * lit), SKIN_CHROMA[1] * lit), most(kept, 0.8 * headroom));
        let share = self.keep_skin * skin_likeness(own);
        let channel = |nth: usize| {
            graded[nth] + (brightness + (own[nth] - own_luma) * least(kept, headroom) - graded[nth]) * share
        };
        [channel(0), channel(1), channel(2)]
    }
}

/// The table is read in a loop of its own, so that the others can work on whole vectors.
#[multiversion(targets("x86_64+avx2"))]
fn grade(grader: &Grader, rows: Rows, gains: &mut [f32]) {
    let [r, g, b] = rows;
    let gains = &mut gains[..r.len()];
    for (((r, g), b), brightest) in r.iter_mut().zip(g.iter_mut()).zip(b.iter_mut()).zip(gains.iter_mut()) {
        [*r, *g, *b] = [least(most(*r, 0.0), 1.0), least(most(*g, 0.0), 1.0), least(most(*b, 0.0), 1.0)];
        let [r, g, b] = grader.balanced([*r, *g, *b]);
        *brightest = most(most(r, g), b);
    }
    let steps = CURVE_STEPS as f32 / grader.top;
    for gain in gains.iter_mut() {
        let below = ((*gain * steps) as u32 as usize).min(CURVE_STEPS);
        let [from, to] = [grader.curve[below], grader.curve[below + 1]];
        *gain = (from + (to - from) * (*gain * steps - below as f32)) / most(*gain, TINY);
    }
    let pixels = r.iter_mut().zip(g.iter_mut()).zip(b.iter_mut()).zip(&*gains);
    if grader.keep_skin > 0.0 {
        for (((r, g), b), &gain) in pixels {
            let (graded, brightness) = grader.lit([*r, *g, *b], gain);
            [*r, *g, *b] = grader.shielded([*r, *g, *b], graded, brightness);
        }
    } else {
        for (((r, g), b), &gain) in pixels {
            [*r, *g, *b] = grader.lit([*r, *g, *b], gain).0;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn graded(grade: Grade, rgb: [f32; 3]) -> [f32; 3] {
        let mut rows = rgb.map(|level| [level]);
        Grader::new(&grade).apply(rows.each_mut().map(|row| &mut row[..]));
        rows.map(|[level]| level)
    }

    fn hue(rgb: [f32; 3]) -> f32 {
        let [u, v] = chroma(rgb, luma(rgb));
        v.atan2(u).to_degrees()
    }

    #[test]
    fn a_stop_doubles_the_light_and_highlights_keep_their_order() {
        let brighter = |level: f32| graded(Grade { exposure: 1.0, ..Grade::default() }, [level; 3])[1];
        assert!((brighter(0.4).powf(2.2) / 0.4_f32.powf(2.2) - 2.0).abs() < 0.01);
        assert!([0.7, 0.8, 0.9, 0.95, 1.0].map(brighter).is_sorted_by(|a, b| b - a > 0.01));
        assert!((brighter(1.0) - 1.0).abs() < 1e-3);
    }

    #[test]
    fn skin_keeps_its_hue_while_a_grey_wall_takes_the_cast() {
        let grade = Grade {
            exposure: 1.5,
            temperature: -40.0,
            tint: -30.0,
            saturation: 1.4,
            keep_skin: 1.0,
            ..Grade::default()
        };
        for skin in [[0.88, 0.67, 0.55], [0.55, 0.36, 0.24], [0.3, 0.2, 0.15]] {
            let lit = graded(grade, skin);
            assert!((hue(lit) - hue(skin)).abs() < 1.0 && lit[0] <= 1.0, "{lit:?}");
            assert!((hue(graded(Grade { keep_skin: 0.0, ..grade }, skin)) - hue(skin)).abs() > 10.0);
        }
        let [red, _, blue] = graded(grade, [0.3; 3]);
        assert!(blue > red + 0.05);
    }
}

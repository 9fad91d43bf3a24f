//! Grades for a whole film at once, each toward the look and toward the clips around it.

use palette::{FromColor, Lab};
use rayon::prelude::*;
use shotlock_model::{grade::Grade, shot::Shot};

use super::fit::{Lack, Pixels, Reach};
use crate::{
    asked::{self, Brightness},
    statistics::mean,
};

/// Snow and white walls turn grey when they are darkened far.
const REACH: Reach = Reach { stops: [-1.0, 2.5], balance: 100.0, contrast: 1.3, saturation: [0.55, 1.3] };
/// For each of the [`Colours`], how far a clip moves toward the others. Each keeps some of its own character.
const PULL: Colours = [0.85, 0.95, 0.95, 0.3, 0.4];
/// For each of them, how much the references count beside the film's own clips.
const LOOK_SHARE: Colours = [0.25, 0.45, 0.45, 0.4, 0.5];
/// A clip this many places away counts a third as much as the next one. The furthest still count `FAR_WEIGHT`.
const NEAR_CLIPS: f64 = 3.0;
const FAR_WEIGHT: f64 = 0.15;
/// How readily contrast and saturation give way to the mean colour.
const SHARED: f64 = 1.5;

/// The means of CIELAB's L, a and b, and then in stops the spread of L and of the colours about their mean.
type Colours = [f64; 5];

pub struct FilmClip<'a> {
    pub pixels: Pixels,
    pub shot: Option<&'a Shot>,
}

fn colours(pixels: &Pixels) -> Option<Colours> {
    let labs: Vec<_> =
        pixels.linear().into_iter().map(<Lab>::from_color).map(|it| [it.l, it.a, it.b].map(f64::from)).collect();
    let of = |axis: usize| mean(labs.iter().map(|lab| lab[axis]));
    let [l, a, b] = [of(0)?, of(1)?, of(2)?];
    // A brighter picture has more of both spreads, which the exposure alone is to mend.
    let stops = |spread: f64| ((spread + 2.0) / (l + 16.0)).log2();
    let lightness = mean(labs.iter().map(|lab| (lab[0] - l).powi(2)))?.sqrt();
    Some([l, a, b, stops(lightness), stops(mean(labs.iter().map(|lab| (lab[1] - a).hypot(lab[2] - b)))?)])
}

/// Gives a grade for each clip. A shot whose words ask for night is not pulled toward day, nor one that asks for a
/// coloured light toward white.
pub fn matching_film(clips: &[FilmClip], references: &[Pixels]) -> Vec<Grade> {
    let all: Vec<_> = clips.par_iter().map(|clip| colours(&clip.pixels)).collect();
    let references: Vec<_> = references.iter().filter_map(colours).collect();
    let lights: Vec<_> = clips.iter().map(|clip| clip.shot.map(asked::light).unwrap_or_default()).collect();
    let is_dim = |nth: usize| matches!(lights[nth].brightness, Brightness::Night | Brightness::Twilight);
    let grade = |nth: usize| {
        let own = all[nth]?;
        let wanted: Colours = std::array::from_fn(|axis| {
            let is_light = axis == 0;
            let is_alike = |other: &usize| {
                if is_light { is_dim(*other) == is_dim(nth) } else { lights[*other].coloured == lights[nth].coloured }
            };
            let weight = |other: usize| FAR_WEIGHT + (-(other.abs_diff(nth) as f64 / NEAR_CLIPS).powi(2)).exp();
            let around = (0..clips.len()).filter(is_alike).filter_map(|other| Some((all[other]?[axis], weight(other))));
            let (sum, weights) =
                around.fold((0.0, 0.0), |(sum, all), (value, weight)| (sum + value * weight, all + weight));
            let is_asked_for =
                if is_light { is_dim(nth) } else { lights[nth].coloured != asked::Light::default().coloured };
            let of_the_look = mean(references.iter().map(|it| it[axis])).filter(|_| !is_asked_for);
            let usual = sum / weights;
            let usual = of_the_look.map_or(usual, |look| usual + LOOK_SHARE[axis] * (look - usual));
            own[axis] + PULL[axis] * (usual - own[axis])
        });
        Some(clips[nth].pixels.fitted(&REACH, |graded| {
            let now = colours(graded)?;
            // A stop adds about 0.23 of itself to the cube root of the light, of which CIELAB is made.
            let gain = 0.23 * (now[0] + 16.0) / 116.0;
            let lacks = |axis: usize| wanted[axis] - now[axis];
            Some(Lack {
                light: lacks(0) / (116.0 * gain),
                warmth: lacks(2) / (100.0 * gain),
                magenta: lacks(1) / (200.0 * gain),
                // Less contrast lifts a dark picture and lowers a bright one, and less saturation weakens a cast. They take on what
                // the exposure and the balance cannot reach.
                contrast: lacks(3) - SHARED * lacks(0) / (now[0] + 16.0) * (50.0 - now[0]).signum(),
                colour: lacks(4)
                    + SHARED * ((wanted[1].hypot(wanted[2]) + 5.0) / (now[1].hypot(now[2]) + 5.0)).log2().min(0.0),
            })
        }))
    };
    (0..clips.len()).into_par_iter().map(|nth| grade(nth).unwrap_or_default()).collect()
}

//! Grades that bring a take into line with its neighbours and the references.

mod film;
mod fit;

use shotlock_model::grade::Grade;

use self::fit::{Lack, Reach};
pub use self::{
    film::{FilmClip, matching_film},
    fit::Pixels,
};
use crate::{
    Sequence,
    continuity::{self, Appearance},
    inspect::readable,
    measure::{Swatch, Tone},
    statistics::median,
};

/// A take that QC has flagged may be far out, so its grade may go further than one for the whole film.
const REACH: Reach = Reach { stops: [-3.5, 3.5], balance: 100.0, contrast: 1.4, saturation: [0.5, 2.0] };

/// Finds the grade that takes away a finding of look or lighting, for the subject with this key, which `pixels` stand
/// for. Returns `None` where there is nothing to match.
pub fn matching(sequence: &Sequence, key: &str, pixels: &Pixels) -> Option<Grade> {
    let (all, references) = (readable(sequence), sequence.appearances());
    let at = all.iter().position(|shown| shown.subject.key == key)?;
    let own = all[at].appearance.as_ref()?;
    let references: Vec<_> = references.iter().collect();
    let is_in_line = |other: &&Appearance| {
        other.scene == own.scene
            && (references.is_empty() || continuity::apart(other, &references, &sequence.preset.limits) < 1.0)
    };
    let beside = [at.wrapping_sub(1), at + 1].into_iter().filter_map(|at| all.get(at)?.appearance.as_ref());
    let beside: Vec<_> = beside.filter(is_in_line).collect();
    let models = if beside.is_empty() { &references } else { &beside };
    let usual = |of: &dyn Fn(&Tone) -> f64| {
        let (high, low) =
            (median(models.iter().map(|model| of(&model.tone)))?, median(models.iter().map(|model| -of(&model.tone)))?);
        Some((high - low) / 2.0)
    };

    let start = Tone::of(&pixels.linear())?;
    let lack = |graded: &Pixels| {
        let now = Tone::of(&graded.linear())?;
        // The pixels may differ from the take as a whole, so they are moved by what the take lacks.
        let lacks = |of: &dyn Fn(&Tone) -> f64| Some(usual(of)? - of(&own.tone) - (of(&now) - of(&start)));
        Some(Lack {
            light: lacks(&|tone| tone.exposure)?,
            warmth: lacks(&|tone| tone.temperature)?,
            magenta: -lacks(&|tone| tone.tint)?,
            contrast: lacks(&|tone| tone.contrast)?,
            colour: lacks(&colourfulness)?,
        })
    };
    Some(pixels.fitted(&REACH, lack))
}

/// The result is in stops.
fn colourfulness(tone: &Tone) -> f64 {
    (tone.palette.iter().map(|&swatch| swatch.share() * Swatch::chroma(swatch)).sum::<f64>() + 1.0).log2()
}

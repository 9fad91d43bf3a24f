//! A clip's colour correction.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Grade {
    /// The exposure is in stops.
    pub exposure: f64,
    /// At 100, red gains two stops on blue.
    pub temperature: f64,
    /// At 100, magenta gains a stop on green.
    pub tint: f64,
    /// Contrast and saturation are factors.
    pub contrast: f64,
    pub saturation: f64,
    /// How far the colours of skin and of pale things are shielded from the temperature, the tint and the saturation, from 0 to 1.
    pub keep_skin: f64,
}

impl Default for Grade {
    fn default() -> Self {
        Self { exposure: 0.0, temperature: 0.0, tint: 0.0, contrast: 1.0, saturation: 1.0, keep_skin: 0.0 }
    }
}

impl Grade {
    pub const EXPOSURES: RangeInclusive<f64> = -5.0..=5.0;
    pub const BALANCES: RangeInclusive<f64> = -100.0..=100.0;
    pub const CONTRASTS: RangeInclusive<f64> = 0.25..=3.0;
    pub const SATURATIONS: RangeInclusive<f64> = 0.0..=3.0;

    pub fn changes_nothing(&self) -> bool {
        Self { keep_skin: 0.0, ..*self } == Self::default()
    }

    pub fn validate(&self) -> Result<()> {
        let rules = [
            (Self::EXPOSURES.contains(&self.exposure), "An exposure is from -5 to 5 stops."),
            (
                Self::BALANCES.contains(&self.temperature),
                "A temperature is from -100 (cool) to 100 (warm), and not in kelvin.",
            ),
            (Self::BALANCES.contains(&self.tint), "A tint is from -100 (green) to 100 (magenta)."),
            (
                Self::CONTRASTS.contains(&self.contrast),
                "A contrast is from 25% to 300%, where 100% or 1 changes nothing.",
            ),
            (
                Self::SATURATIONS.contains(&self.saturation),
                "A saturation is from 0 to 300%, where 100% or 1 changes nothing.",
            ),
            ((0.0..=1.0).contains(&self.keep_skin), "Skin is kept from 0 to 100%."),
        ];
        rules.into_iter().find(|(holds, _)| !holds).map_or(Ok(()), |(_, rule)| Err(Error::bad_input(rule)))
    }
}

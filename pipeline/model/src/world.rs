//! What a world model says of itself, and how QC scores its takes.

use std::collections::{BTreeMap, HashSet};

use serde::{Deserialize, Serialize};

use crate::{Error, Result, generator::InputSettings, media::Size, time::Rate, words};

const MAX_CONTROLS: usize = 16;
const MAX_NAME_CHARS: usize = 40;
const SIDES: std::ops::RangeInclusive<u32> = 16..=4096;

/// Each control's value, by its name.
pub type ControlValues = BTreeMap<String, f64>;

/// A number that a person can set while the model runs, such as gravity.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Control {
    pub name: String,
    pub min: f64,
    pub max: f64,
    pub default: f64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct WorldSpec {
    pub size: Size,
    /// How many steps make a second.
    pub rate: Rate,
    pub controls: Vec<Control>,
}

impl WorldSpec {
    /// A model that names no rate runs at the `usual` one.
    pub fn new(size: Size, fps: Option<f64>, usual: Rate, controls: Vec<Control>) -> Result<Self> {
        if !SIDES.contains(&size.width) || !SIDES.contains(&size.height) {
            return Err(Error::bad_input(format!("its frames are {size}, and each side must be 16 to 4096 pixels.")));
        }
        let rate = fps.map_or(Some(usual), |fps| Rate::from_fps(fps).filter(|_| (1.0..=240.0).contains(&fps)));
        let rate = rate.ok_or_else(|| Error::bad_input("its fps must be from 1 to 240."))?;
        let mut names = HashSet::new();
        if controls.len() > MAX_CONTROLS {
            return Err(Error::bad_input(format!("it has more than {MAX_CONTROLS} controls.")));
        }
        for Control { name, min, max, default } in &controls {
            if !(1..=MAX_NAME_CHARS).contains(&name.chars().count()) || !names.insert(name) {
                return Err(Error::bad_input(format!(
                    "each control needs a name of its own, of up to {MAX_NAME_CHARS} characters."
                )));
            }
            if min >= max || !(min..=max).contains(&default) {
                return Err(Error::bad_input(format!(
                    "its control {name} needs a min below its max, and a default between them."
                )));
            }
        }
        Ok(Self { size, rate, controls })
    }

    pub fn summary(&self) -> String {
        let controls = words::list(self.controls.iter().map(|control| &control.name));
        let controls = if controls.is_empty() { "no controls".into() } else { format!("the controls {controls}") };
        format!("It makes {} at {} frames a second, and has {controls}.", self.size, self.rate.label())
    }

    /// Makes the values that a generator's or a recipe's settings give the controls' defaults.
    pub fn set_defaults(&mut self, settings: &InputSettings) -> Result<()> {
        let known = words::list(self.controls.iter().map(|control| &control.name));
        for (name, value) in settings {
            let Some(Control { min, max, default, .. }) = self.controls.iter_mut().find(|it| it.name == *name) else {
                let advice = if known.is_empty() { "It has none".into() } else { format!("Use one of: {known}") };
                return Err(Error::bad_input(format!("The model has no control \"{name}\". {advice}.")));
            };
            let outside = || Error::bad_input(format!("The control {name} takes a number from {min} to {max}."));
            *default = value.as_f64().filter(|value| (*min..=*max).contains(value)).ok_or_else(outside)?;
        }
        Ok(())
    }

    /// Every control's value. `moved` may come from a drive of another model, so what this one lacks is passed over.
    pub fn values(&self, moved: &ControlValues) -> ControlValues {
        let value = |it: &Control| moved.get(&it.name).map_or(it.default, |value| value.clamp(it.min, it.max));
        self.controls.iter().map(|control| (control.name.clone(), value(control))).collect()
    }
}

/// How a take follows its drive. A field is `None` where the drive gives nothing to measure it by.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct DrivingScores {
    /// The share of the key presses after which the picture moves the way that they ask, from 0 to 1.
    pub obeyed: Option<f64>,
    /// How like itself a place is when the drive comes back to it, where 1 is the same.
    pub likeness_on_return: Option<f64>,
    /// After how many seconds the picture falls apart, or `None` where it holds to the end.
    pub collapse_seconds: Option<f64>,
}

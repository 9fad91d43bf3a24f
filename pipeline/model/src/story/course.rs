//! The rules with every name looked up, so that following them is quick.

use std::collections::HashMap;

use super::{
    Comparison, Condition, Effects, Places, Possible, Rules, Shift, State, Test, Variable, fault::Fault, folded,
    variable::Scale,
};
use crate::{Result, id::ShotId, look::Sheet, shot::Shot, words};

/// Each variable's value as its place among its values, in the order of the variables.
pub(super) type Values = Box<[u16]>;

/// Variables, each with the values that pass.
pub(super) type Masks = Vec<(usize, Places)>;

#[derive(Debug, Clone, Copy)]
pub(super) enum Setting {
    To(u16),
    By(i16),
}

pub(super) type Settings = Vec<(usize, Setting)>;

#[derive(Debug, Clone)]
pub(super) struct Turning {
    /// The index of the choice among the shot's choices.
    pub choice: usize,
    pub to: usize,
    pub is_worded: bool,
    pub is_default: bool,
    pub condition: Masks,
    pub effects: Settings,
}

/// One shot's rules.
#[derive(Debug, Clone, Default)]
pub(super) struct Leg {
    pub requires: Masks,
    pub changes: Settings,
    pub turnings: Vec<Turning>,
    /// The conditions of the state plates, each with its index among the shot's plates.
    pub plates: Vec<(usize, Masks)>,
    /// The conditions of the conversation's lines, each with its index among them.
    pub lines: Vec<(usize, Masks)>,
    pub is_ending: bool,
    pub is_timed: bool,
}

/// Where the story can go from a shot.
pub(super) enum Onward<'a> {
    Ends,
    Next,
    /// The story takes this turning without asking.
    Taken(&'a Turning),
    /// The story offers these turnings. An empty list is a dead end. One without words comes last, and is taken when the
    /// time runs out.
    Offered(Vec<&'a Turning>),
}

/// Every variable of a cast.
#[derive(Debug, Clone, Default)]
pub(super) struct Variables {
    /// Each variable, with the name of its sheet.
    pub all: Vec<(String, Variable)>,
    pub scales: Vec<Scale>,
    places: HashMap<String, usize>,
}

pub(super) fn holds(masks: &Masks, values: &[u16]) -> bool {
    masks.iter().all(|(variable, mask)| mask.contains(values[*variable]))
}

impl Variables {
    pub fn of(cast: &[Sheet]) -> Result<Self> {
        super::check_variables(cast)?;
        let of_sheet =
            |sheet: &Sheet| sheet.variables.iter().map(|it| (sheet.name.clone(), it.clone())).collect::<Vec<_>>();
        let all: Vec<_> = cast.iter().flat_map(of_sheet).collect();
        let scales = all.iter().map(|(_, variable)| Scale::of(variable)).collect();
        Ok(Self { scales, places: all.iter().map(|(_, variable)| folded(&variable.name)).zip(0..).collect(), all })
    }

    pub fn at(&self, place: usize) -> &Variable {
        &self.all[place].1
    }

    pub fn start(&self) -> Values {
        let start = |((_, variable), scale): (&(_, Variable), &Scale)| {
            scale.find(variable, &variable.start).map_or(0, |span| span[0])
        };
        self.all.iter().zip(&self.scales).map(start).collect()
    }

    pub fn name_of(&self, place: usize, value: u16) -> String {
        self.scales[place].name(self.at(place), [value; 2])
    }

    pub fn named(&self, values: &[u16]) -> State {
        values
            .iter()
            .enumerate()
            .map(|(place, &value)| (self.at(place).name.clone(), self.name_of(place, value)))
            .collect()
    }

    /// The values that pass all of the masks.
    pub fn possible(&self, masks: impl IntoIterator<Item = (usize, Places)>) -> Possible {
        let mut joint = HashMap::<_, Places>::new();
        for (place, mask) in masks {
            joint.entry(place).and_modify(|known| *known = known.intersection(&mask)).or_insert(mask);
        }
        let names = |(place, mask): (usize, Places)| {
            (self.at(place).name.clone(), self.scales[place].names(self.at(place), &mask))
        };
        joint.into_iter().map(names).collect()
    }

    pub fn after(&self, settings: &Settings, values: &[u16]) -> Values {
        let mut values = Values::from(values);
        for &(place, setting) in settings {
            let last = i32::from(self.scales[place].count) - 1;
            values[place] = match setting {
                Setting::To(value) => value,
                Setting::By(steps) => (i32::from(values[place]) + i32::from(steps)).clamp(0, last) as u16,
            };
        }
        values
    }

    fn find(&self, name: &str) -> Result<usize, Fault> {
        let known = || words::list(self.all.iter().map(|(_, variable)| &variable.name));
        self.places.get(&folded(name)).copied().ok_or_else(|| Fault::NoVariable { name: name.into(), known: known() })
    }

    fn mask(&self, test: &Test) -> Result<(usize, Places), Fault> {
        let place = self.find(&test.variable)?;
        let (scale, variable) = (&self.scales[place], self.at(place));
        let spans = test.values.iter().map(|value| scale.find(variable, value)).collect::<Result<Vec<_>, _>>()?;
        let limit = spans.first().map_or(0, |span| span[0]);
        let passing = match test.comparison {
            Comparison::Is => Places::of_spans(spans),
            Comparison::IsNot => Places::of_spans(spans).complement(scale.count),
            Comparison::Below => Places::all(limit),
            Comparison::AtMost => Places::all(limit + 1),
            Comparison::Above => Places::all(limit + 1).complement(scale.count),
            Comparison::AtLeast => Places::all(limit).complement(scale.count),
        };
        Ok((place, passing))
    }

    pub fn masks(&self, condition: &Condition) -> Result<Masks, Fault> {
        condition.0.iter().map(|test| self.mask(test)).collect()
    }

    fn settings(&self, effects: &Effects) -> Result<Settings, Fault> {
        let setting = |effect: &super::Effect| {
            let place = self.find(&effect.variable)?;
            Ok(match &effect.shift {
                Shift::To(value) => (place, Setting::To(self.scales[place].find(self.at(place), value)?[0])),
                Shift::By(steps) => (place, Setting::By(*steps)),
            })
        };
        effects.0.iter().map(setting).collect()
    }
}

impl Leg {
    /// Looks up the names in a shot's rules. A rule that names something unknown is left out, and is reported as a
    /// fault.
    pub fn of(
        rules: &Rules,
        variables: &Variables,
        shots: &[Shot],
        places: &HashMap<ShotId, usize>,
    ) -> (Self, Vec<Fault>) {
        let mut faults = Vec::new();
        let mut leg = Self { is_ending: rules.ending.is_some(), is_timed: rules.timer.is_some(), ..Self::default() };
        faults.extend(variables.masks(&rules.requires).map(|masks| leg.requires = masks).err());
        faults.extend(variables.settings(&rules.changes).map(|settings| leg.changes = settings).err());
        for (place, plate) in rules.plates.iter().enumerate() {
            faults.extend(variables.masks(&plate.condition).map(|masks| leg.plates.push((place, masks))).err());
        }
        for (place, line) in rules.conversation.iter().enumerate() {
            faults.extend(variables.masks(&line.condition).map(|masks| leg.lines.push((place, masks))).err());
        }
        for (place, choice) in rules.choices.iter().enumerate() {
            let loosely = || places.get(ShotId::find(choice.to.as_str(), shots.iter().map(|shot| &shot.id))?);
            let missing = || Fault::NoShot(choice.to.clone());
            let turning = || -> Result<Turning, Fault> {
                Ok(Turning {
                    choice: place,
                    to: *places.get(&choice.to).or_else(loosely).ok_or_else(missing)?,
                    is_worded: !choice.words.is_empty(),
                    is_default: choice.is_default,
                    condition: variables.masks(&choice.condition)?,
                    effects: variables.settings(&choice.effects)?,
                })
            };
            faults.extend(turning().map(|turning| leg.turnings.push(turning)).err());
        }
        let has_both = leg.is_ending && !rules.choices.is_empty();
        faults.extend(has_both.then_some(Fault::EndingWithChoices));
        (leg, faults)
    }

    /// Where the story can go from this shot. `values` is the state after the shot's own changes.
    pub fn onward(&self, values: &[u16], is_last: bool) -> Onward<'_> {
        if self.is_ending || is_last && self.turnings.is_empty() {
            return Onward::Ends;
        }
        let open = self.turnings.iter().filter(|turning| holds(&turning.condition, values));
        let (mut offered, silent): (Vec<_>, Vec<_>) = open.partition(|turning| turning.is_worded);
        let unasked = silent.iter().find(|turning| !turning.is_default);
        if let Some(turning) = unasked.or(silent.first().filter(|_| offered.is_empty())) {
            return Onward::Taken(turning);
        }
        if !is_last && self.turnings.iter().all(|turning| !turning.is_worded) {
            return Onward::Next;
        }
        let is_left_to_silence = self.is_timed && offered.iter().all(|turning| !turning.is_default);
        offered.extend(silent.first().filter(|_| is_left_to_silence));
        Onward::Offered(offered)
    }
}

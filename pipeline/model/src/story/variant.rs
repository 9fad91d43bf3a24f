//! What can be seen of the state in a shot. Each state that looks different is a variant.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{State, Value, Variable, folded, overlap, same, variable::is_range};
use crate::{id::ShotId, look::Sheet, media::Still, names::is_default};

/// A shot and the name of one of its variants.
pub type ShotVariant = (ShotId, String);

/// The values that each variable can have. A long counter has ranges among them, such as `10..25`.
pub type Possible = BTreeMap<String, Vec<String>>;

/// One variable, as a shot shows it. A value that has no visible sign is blank.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Seen {
    pub variable: String,
    pub sheet: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub everywhere: bool,
    /// The value as the shot begins.
    pub value: Value,
    /// The value as the shot ends, where the shot changes it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub becomes: Option<Value>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Variant {
    /// What tells this variant from the shot's others, such as `lantern=broken`. It is empty where there are no others.
    pub name: String,
    pub seen: Vec<Seen>,
    /// A plate that takes the place of the shot's own.
    pub plate: Option<Still>,
    /// The values that each variable can have as the shot begins.
    pub possible: Possible,
}

impl Seen {
    /// A key that stays the same for as long as the same values are seen, whatever other variants come and go.
    pub fn key(seen: &[Self]) -> String {
        let clause = |it: &Self| {
            let change = it.becomes.as_ref().map(|later| format!(">{}", later.name)).unwrap_or_default();
            folded(&format!("{}={}{change}", it.variable, it.value.name))
        };
        let mut clauses: Vec<_> = seen.iter().map(clause).collect();
        clauses.sort();
        clauses.join(",")
    }

    /// A variable of which nothing shows.
    pub fn blank(sheet: &Sheet, variable: &Variable) -> Self {
        let (value, becomes) = Default::default();
        Self {
            variable: variable.name.clone(),
            sheet: sheet.name.clone(),
            everywhere: variable.everywhere,
            value,
            becomes,
        }
    }

    /// Describes the variable's value for a prompt or a caption.
    pub fn sentence(&self) -> Option<String> {
        let holder = if self.everywhere { self.variable.clone() } else { format!("{} now", self.sheet) };
        Some(format!("{holder}: {}", self.words()?))
    }

    fn words(&self) -> Option<String> {
        let said = |value: &Value| Some(value.words.trim_end_matches('.').to_owned()).filter(|it| !it.is_empty());
        match (said(&self.value), self.becomes.as_ref().map(said)) {
            (Some(first), Some(Some(last))) => Some(format!("at first {first}; by the end {last}")),
            (Some(first), Some(None)) => Some(format!("at first {first}")),
            (None, Some(Some(last))) => Some(format!("by the end {last}")),
            (words, _) => words,
        }
    }
}

impl Variant {
    pub fn key(&self) -> String {
        Seen::key(&self.seen)
    }

    /// The variables that have one value, however the shot is reached.
    pub fn certain(&self) -> State {
        let only = |(variable, values): (&String, &Vec<String>)| match &values[..] {
            [value] if !is_range(value) => Some((variable.clone(), value.clone())),
            _ => None,
        };
        self.possible.iter().filter_map(only).collect()
    }

    /// Whether `place` and its light are as `earlier` left them.
    pub fn keeps(&self, place: &str, earlier: &Self) -> bool {
        let bears = |seen: &&Seen| seen.everywhere || seen.sheet == place;
        let left = |seen: &Seen| (seen.variable.clone(), seen.becomes.as_ref().unwrap_or(&seen.value).name.clone());
        let found = |seen: &Seen| (seen.variable.clone(), seen.value.name.clone());
        let shows = |(_, value): &(String, String)| !value.is_empty();
        earlier.seen.iter().filter(bears).map(left).filter(shows).eq(self
            .seen
            .iter()
            .filter(bears)
            .map(found)
            .filter(shows))
    }

    /// Whether all that shows in either variant is as `earlier` left it, so that this one can start on a frame of
    /// `earlier`.
    pub fn carries_on(&self, earlier: &Self) -> bool {
        let left = |seen: &Seen| seen.becomes.as_ref().unwrap_or(&seen.value).name.clone();
        let allows = |variant: &Self, variable: &String, value: &String| {
            value.is_empty()
                || variant.possible.get(variable).is_some_and(|values| values.iter().any(|own| overlap(own, value)))
        };
        let was_so = |now: &Seen| match earlier.seen.iter().find(|then| then.variable == now.variable) {
            Some(then) => left(then) == now.value.name,
            None => allows(earlier, &now.variable, &now.value.name),
        };
        self.seen.iter().all(was_so) && earlier.seen.iter().all(|then| allows(self, &then.variable, &left(then)))
    }

    /// In how many values this variant differs from a variant whose key is `key`.
    pub(super) fn distance(&self, key: &str) -> usize {
        let own = self.key();
        let [own, other] = [&*own, key].map(|key| Vec::from_iter(key.split(',').filter(|it| !it.is_empty())));
        let apart = |these: &[&str], those: &[&str]| these.iter().filter(|it| !those.contains(it)).count();
        apart(&own, &other) + apart(&other, &own)
    }

    /// Names each variant after the variables in which the variants differ.
    pub(super) fn name_all(variants: &mut [Self]) {
        let visible = |variant: &Self, name: &str| variant.seen.iter().find(|it| it.variable == name).cloned();
        let mut names: Vec<_> = variants.iter().flat_map(|it| &it.seen).map(|seen| seen.variable.clone()).collect();
        names.sort();
        names.dedup();
        names.retain(|name| variants.iter().any(|it| visible(it, name) != visible(&variants[0], name)));
        let is_named_other =
            |name: &&String| variants.iter().any(|it| matches!(&it.possible[*name][..], [only] if same(only, "other")));
        let taken: Vec<_> = names.iter().filter(is_named_other).collect();
        for variant in variants {
            let clause = |name: &String| match (&variant.possible[name][..], visible(variant, name)) {
                // The numbers of a range may end the shot in different ranges, so its end is part of the name.
                (_, Some(Seen { value, becomes, .. })) if is_range(&value.name) => match becomes {
                    Some(later) if later.name.is_empty() => format!("{name}={}>other", value.name),
                    Some(later) => format!("{name}={}>{}", value.name, later.name),
                    None => format!("{name}={}", value.name),
                },
                ([only], _) if !is_range(only) => format!("{name}={only}"),
                (several, _) if taken.contains(&name) => format!("{name}={}", several.join("|")),
                (_, Some(Seen { becomes: Some(later), .. })) => format!("{name}=other>{}", later.name),
                _ => format!("{name}=other"),
            };
            variant.name = names.iter().map(clause).collect::<Vec<_>>().join(",");
        }
    }
}

//! A frozen version of look, cast and shot list.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::{
    id::{ShotId, TakeId},
    look::{Look, Sheet},
    media::Still,
    shot::Shot,
};

/// What a lock freezes. The project's present one is the draft.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Draft {
    pub look: Look,
    pub cast: Vec<Sheet>,
    pub shots: Vec<Shot>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Lock {
    pub number: u32,
    pub frozen: Draft,
}

impl Draft {
    /// What differs from an earlier version, a line each. Order and footage shots do not count: they need no lock.
    pub fn changes_since(&self, earlier: &Self) -> Vec<String> {
        let look = [
            ("Style", self.look.style != earlier.look.style),
            ("Avoid list", self.look.avoid != earlier.look.avoid),
            ("References", self.look.references != earlier.look.references),
        ];
        let mut changes: Vec<_> = look.iter().filter(|(_, differs)| *differs).map(|(what, _)| format!("{what} changed")).collect();
        changes.extend(differences("Cast sheet", earlier.named_sheets(), self.named_sheets()));
        changes.extend(differences("Shot", earlier.named_shots(), self.named_shots()));
        changes
    }

    /// Every still that it holds, with what that is to it.
    pub fn stills(&self) -> Vec<(&Still, String)> {
        let references = self.look.references.iter().map(|still| (still, "a reference".into()));
        let cast = self.cast.iter().flat_map(|sheet| sheet.stills.iter().map(|still| (still, format!("a still of {}", sheet.name))));
        let plates = self.shots.iter().filter_map(|shot| Some((shot.plate.as_ref()?, format!("the plate of shot {}", shot.id))));
        references.chain(cast).chain(plates).collect()
    }

    fn named_sheets(&self) -> Vec<(&str, &Sheet)> {
        self.cast.iter().map(|sheet| (sheet.name.as_str(), sheet)).collect()
    }

    fn named_shots(&self) -> Vec<(&str, &Shot)> {
        self.shots.iter().filter(|shot| !shot.footage).map(|shot| (shot.id.as_str(), shot)).collect()
    }
}

fn differences<T: PartialEq>(noun: &str, before: Vec<(&str, &T)>, after: Vec<(&str, &T)>) -> Vec<String> {
    let mut left: HashMap<_, _> = before.iter().copied().collect();
    let mut lines = Vec::new();
    for (name, now) in after {
        match left.remove(name) {
            None => lines.push(format!("{noun} {name} added")),
            Some(was) if was != now => lines.push(format!("{noun} {name} changed")),
            Some(_) => {}
        }
    }
    lines.extend(before.iter().filter(|(name, _)| left.contains_key(name)).map(|(name, _)| format!("{noun} {name} removed")));
    lines
}

/// What locking did, or would do.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct LockReport {
    pub lock: u32,
    /// Empty where the draft is the same as the last lock, which then stays.
    pub changes: Vec<String>,
    /// The takes that were fresh and now are not.
    pub stale: Vec<TakeId>,
    pub stale_shots: Vec<ShotId>,
    pub warnings: Vec<String>,
}

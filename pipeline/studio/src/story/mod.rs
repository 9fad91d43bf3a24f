//! The story: its variables and rules, and playing it.

mod drive;

use std::path::PathBuf;

use serde::Serialize;
use shotlock_model::{
    Error, Result,
    cut::CutView,
    history::Change,
    id::ShotId,
    lock::Draft,
    look::{Sheet, StillsEdit},
    shot::Shot,
    story::{
        Condition, Outline, Played, Rules, ShotVariant, StatePlate, Variable, VariableEdit, Walk, Way, check_variables,
        same,
    },
    take::{Take, best},
    words::non_empty,
};

pub(crate) use self::drive::{Sighted, stage_track};
use crate::{
    Studio,
    cast::require_sheet,
    look::edited,
    presets,
    store::{self, Connection},
};

const MAX_STATE_PLATES: usize = 32;

pub(crate) fn check_plate_count(count: usize) -> Result<()> {
    if count > MAX_STATE_PLATES {
        return Err(Error::bad_input(format!("A shot has at most {MAX_STATE_PLATES} plates for its states.")));
    }
    Ok(())
}

/// A story that has been walked.
#[derive(Serialize)]
pub struct Told {
    #[serde(flatten)]
    pub outline: Outline,
    /// The shortest to each ending.
    pub ways: Vec<Way>,
}

/// Refuses rules that were just written and name what is not there.
pub(crate) async fn check_rules(db: &mut Connection, before: &[Shot], after: &[Shot]) -> Result<()> {
    let changed: Vec<_> = before.iter().zip(after).filter(|(was, now)| was.rules != now.rules).collect();
    if changed.is_empty() {
        return Ok(());
    }
    let (cast, shots) = (store::draft::cast(db).await?, store::draft::shots(db).await?);
    for (was, now) in changed {
        // What was wrong already must not keep a person from mending the rest.
        let known = Walk::faults_in_rules(was, &cast, &shots)?;
        if let Some(error) = Walk::faults_in_rules(now, &cast, &shots)?.into_iter().find(|it| !known.contains(it)) {
            return Err(error.about(format_args!("Shot {}", now.id)));
        }
    }
    Ok(())
}

/// What is wrong with the story, if a list has brought rules. They are kept, as their variables may be written next.
pub(crate) async fn troubles_of_new_rules(db: &mut Connection, before: &[Shot], after: &[Shot]) -> Result<Vec<String>> {
    fn rules(shots: &[Shot]) -> impl Iterator<Item = (&ShotId, &Rules)> {
        shots.iter().map(|shot| (&shot.id, &shot.rules)).filter(|(_, rules)| !rules.is_empty())
    }
    if rules(before).eq(rules(after)) {
        return Ok(Vec::new());
    }
    let walk = Draft { shots: after.to_vec(), ..store::draft::draft(db).await? }.walk()?;
    Ok(walk.troubles.into_iter().map(|trouble| trouble.message).collect())
}

fn place_of(sheet: &Sheet, name: &str) -> Result<usize> {
    let place = sheet.variables.iter().position(|variable| same(&variable.name, name));
    place.ok_or_else(|| Error::not_found(format!("{} has no variable \"{name}\".", sheet.name)))
}

fn declare(sheet: &mut Sheet, text: &str, everywhere: Option<bool>) -> Result<String> {
    let mut new = Variable::declared(text)?;
    let (place, name) = (place_of(sheet, &new.name).ok(), new.name.clone());
    let old = place.map(|place| sheet.variables.remove(place)).unwrap_or_default();
    for value in &mut new.values {
        if let Ok(known) = old.place_of(&value.name).map(|place| &old.values[place]) {
            (value.words, value.stills) = (known.words.clone(), known.stills.clone());
        }
    }
    new.everywhere = everywhere.unwrap_or(old.everywhere);
    sheet.variables.insert(place.unwrap_or(sheet.variables.len()), new);
    Ok(name)
}

impl Studio {
    pub async fn edit_variable(&self, sheet: &str, edit: VariableEdit) -> Result<Sheet> {
        let stills =
            if let VariableEdit::Describe { stills, .. } = &edit { stills.clone() } else { StillsEdit::default() };
        if let VariableEdit::Describe { variable, value, .. } = &edit {
            // A slip is refused before any picture is stored.
            let sheet = require_sheet(&mut *self.db.read().await?, sheet).await?;
            sheet.variables[place_of(&sheet, variable)?].place_of(value)?;
        }
        let added = self.store_stills(&stills).await?;
        let mut db = self.db.write().await?;
        let before = require_sheet(&mut db, sheet).await?;
        let mut after = before.clone();
        let summary = match edit {
            VariableEdit::Declare { text, everywhere } => {
                format!("Set the variable {}", declare(&mut after, &text, everywhere)?)
            }
            VariableEdit::Remove(name) => {
                format!("Removed the variable {}", after.variables.remove(place_of(&before, &name)?).name)
            }
            VariableEdit::Describe { variable, value, words, .. } => {
                let variable = &mut after.variables[place_of(&before, &variable)?];
                let place = variable.place_of(&value)?;
                let value = &mut variable.values[place];
                value.stills = edited(&value.stills, &stills, added)?;
                value.words = words.map_or_else(|| value.words.clone(), |words| words.trim().into());
                format!("Described {} = {}", variable.name, value.name)
            }
        };
        let cast = store::draft::cast(&mut db).await?;
        check_variables(cast.iter().filter(|other| other.name != after.name).chain([&after]))?;
        let change = Change::Sheet { name: after.name.clone(), before: Some(before), after: Some(after.clone()) };
        self.commit_edit(db, summary, vec![change]).await.map(|()| after)
    }

    /// Gives a shot a plate for the states that pass `condition` or, with no file, takes that away.
    pub async fn set_state_plate(&self, shot: &str, condition: &str, file: Option<PathBuf>) -> Result<Shot> {
        let missing = || Error::bad_input("Say which state the plate is for, as lantern = broken.");
        let condition: Condition = non_empty(condition).ok_or_else(missing)?.parse()?;
        let (still, staging) = self.stage(move |staging| file.map(|file| staging.still(&file)).transpose()).await?;
        let mut db = self.db.write().await?;
        let before = [store::draft::shot(&mut db, shot).await?];
        let mut after = before.clone();
        let (own, plates) = (after[0].plate.clone(), &mut after[0].rules.plates);
        let place = plates.iter().position(|plate| same(&plate.condition.to_string(), &condition.to_string()));
        if place.map(|place| plates.remove(place)).is_none() && still.is_none() {
            return Err(Error::not_found(format!("Shot {shot} has no plate for {condition}.")));
        }
        let summary = format!("Set the plate of shot {} for {condition}", before[0].id);
        if let Some(mut still) = still {
            // It is the same view, so the camera frames it alike.
            (still.focus, still.near) = own.map_or((None, None), |own| (own.focus, own.near));
            plates.insert(place.unwrap_or(plates.len()), StatePlate { condition, still });
        }
        check_plate_count(plates.len())?;
        check_rules(&mut db, &before, &after).await?;
        staging.store().await?;
        self.commit_shots(db, summary, &before, &after).await?;
        let [after] = after;
        Ok(after)
    }

    async fn walk(&self) -> Result<Walk> {
        store::draft::draft(&mut *self.db.read().await?).await?.walk()
    }

    pub async fn story(&self) -> Result<Told> {
        let walk = self.walk().await?;
        let outline = walk.outline();
        Ok(Told { ways: outline.endings.iter().filter_map(|ending| walk.way_to(ending)).collect(), outline })
    }

    pub async fn way(&self, path: &str) -> Result<Way> {
        self.walk().await?.way(path)
    }

    /// The best take of what comes before a variant on the shortest way there, and of what its first way on leads to.
    pub async fn takes_beside(&self, slot: &ShotVariant) -> Result<[Option<Take>; 2]> {
        let (walk, mut beside) = (self.walk().await?, [None, None]);
        for (take, slot) in beside.iter_mut().zip([walk.previous(slot), walk.next(slot)]) {
            let Some(slot) = slot else { continue };
            let mut takes = self.takes(Some(slot.0.as_str())).await?;
            takes.retain(|take| take.slot() == slot);
            *take = best(&takes).cloned();
        }
        Ok(beside)
    }

    /// One step of a play of the story, with its shot as a cut to show.
    pub async fn play(&self, situation: usize) -> Result<(Played, CutView)> {
        let bench = self.bench(None, presets::platform(None)?).await?;
        let played = bench.walk()?.played(situation)?;
        let piece = bench.piece(&played.slot, [situation == 0, played.ending.is_some()]);
        Ok((played, self.view(piece).await?))
    }

    /// The [`shotlock_model::story::Seen::key`] of the variant that a person names, or else of the shot's first.
    pub(crate) async fn state_of(db: &mut Connection, shot: &ShotId, variant: Option<&str>) -> Result<String> {
        let walk = store::story::walk_of_variants(db).await?.unwrap_or_default();
        let named = variant.filter(|label| !label.is_empty()).map(|label| walk.variant(shot, label)).transpose()?;
        Ok(named.unwrap_or(&walk.variants(shot)[0]).key())
    }
}

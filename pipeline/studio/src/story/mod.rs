//! The story: its variables and rules, and playing it.

mod drive;
mod ink;
mod live;

use shotlock_api::{
    Change, EditVariable, GetStory, GetTakesBeside, GetWay, PlayStory, SetStatePlate, StoryMap, StoryStep,
};
use shotlock_macros::handler;
use shotlock_model::{
    Error, Result,
    id::ShotId,
    lock::Draft,
    look::{Sheet, StillsEdit},
    shot::Shot,
    story::{Listener, Rules, StatePlate, Utterance, Variable, VariableEdit, Walk, Way, check_variables, same},
    take::Take,
};
use shotlock_snapshot::Snapshot;
use shotlock_timeline::cut::Conversations;

use crate::{
    Context,
    cut::CutContext,
    look::{edited, store_stills},
    shots::commit_shots,
};

pub(crate) use self::{
    drive::{ViewfinderCache, stage_track},
    ink::{import_ink, is_ink, read_ink},
    live::LiveWorld,
};

const MAX_STATE_PLATES: usize = 32;

pub(crate) fn check_plate_count(count: usize) -> Result<()> {
    if count > MAX_STATE_PLATES {
        return Err(Error::bad_input(format!("A shot has at most {MAX_STATE_PLATES} plates for its states.")));
    }
    Ok(())
}

/// Refuses rules that were just written and name what is not there.
pub(crate) fn check_rules(Draft { cast, shots, .. }: &Draft, before: &[Shot], after: &[Shot]) -> Result<()> {
    let changed: Vec<_> = before.iter().zip(after).filter(|(was, now)| was.rules != now.rules).collect();

    for (was, now) in changed {
        // A fault that was there before must not keep a person from mending the rest.
        let known = Walk::faults_in_rules(was, cast, shots)?;
        if let Some(error) = Walk::faults_in_rules(now, cast, shots)?.into_iter().find(|it| !known.contains(it)) {
            return Err(error.about(format_args!("Shot {}", now.id)));
        }
    }
    Ok(())
}

/// Gives the story's faults where an imported list has brought rules. The rules are kept even so, as their variables
/// may be declared next.
pub(crate) fn faults_of_new_rules(before: &Draft, after: &[Shot]) -> Result<Vec<String>> {
    fn rules(shots: &[Shot]) -> impl Iterator<Item = (&ShotId, &Rules)> {
        shots.iter().map(|shot| (&shot.id, &shot.rules)).filter(|(_, rules)| !rules.is_empty())
    }
    if rules(&before.shots).eq(rules(after)) {
        return Ok(Vec::new());
    }
    let walk = Draft { shots: after.to_vec(), look: before.look.clone(), cast: before.cast.clone() }.walk()?;
    Ok(walk.diagnostics.into_iter().map(|diagnostic| diagnostic.message).collect())
}

fn place_of(sheet: &Sheet, name: &str) -> Result<usize> {
    let place = sheet.variables.iter().position(|variable| same(&variable.name, name));
    place.ok_or_else(|| Error::not_found(format!("{} has no variable \"{name}\".", sheet.name)))
}

fn declare(sheet: &mut Sheet, text: &str, everywhere: Option<bool>) -> Result<String> {
    let mut new = Variable::declared(text)?;
    let (place, name) = (place_of(sheet, &new.name).ok(), new.name.clone());
    let old = place.map(|place| sheet.variables.remove(place)).unwrap_or_default();
    new.inherit(&old)?;
    new.everywhere = everywhere.unwrap_or(old.everywhere);
    sheet.variables.insert(place.unwrap_or(sheet.variables.len()), new);
    Ok(name)
}

#[handler]
async fn edit_variable(cx: &Context, EditVariable { sheet, edit }: EditVariable) -> Result<Sheet> {
    let stills = if let VariableEdit::Describe { stills, .. } = &edit { stills.clone() } else { StillsEdit::default() };
    if let VariableEdit::Describe { variable, value, .. } = &edit {
        // A mistake in the request is refused before any picture is stored.
        let sheet = cx.snapshot().await?.sheet(&sheet)?.clone();
        sheet.variables[place_of(&sheet, variable)?].place_of(value)?;
    }
    let added = store_stills(&cx.store, &stills).await?;
    let db = cx.edit().await?;
    let before = db.snapshot.sheet(&sheet)?.clone();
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
            let mut value = variable.value(&value)?;
            value.stills = edited(&value.stills, &stills, added)?;
            value.words = words.map_or_else(|| value.words.clone(), |words| words.trim().into());
            let summary = format!("Described {} = {}", variable.name, value.name);
            variable.describe(value).map(|()| summary)?
        }
    };
    let cast = db.snapshot.draft.cast.clone();
    check_variables(cast.iter().filter(|other| other.name != after.name).chain([&after]))?;
    let change = Change::Sheet { name: after.name.clone(), before: Some(before), after: Some(after.clone()) };
    db.commit_edit(summary, vec![change]).await.map(|_| after)
}

#[handler]
async fn set_state_plate(cx: &Context, SetStatePlate { shot, condition, file }: SetStatePlate) -> Result<Shot> {
    if condition.0.is_empty() {
        return Err(Error::bad_input("Say which state the plate is for, as lantern = broken."));
    }
    let (still, staging) = cx.store.stage(move |staging| file.map(|file| staging.still(&file)).transpose()).await?;
    let db = cx.edit().await?;
    let before = [db.snapshot.shot(&shot)?.clone()];
    let mut after = before.clone();
    let (own, plates) = (after[0].plate.clone(), &mut after[0].rules.plates);
    let place = plates.iter().position(|plate| same(&plate.condition.to_string(), &condition.to_string()));
    if place.map(|place| plates.remove(place)).is_none() && still.is_none() {
        return Err(Error::not_found(format!("Shot {shot} has no plate for {condition}.")));
    }
    let summary = format!("Set the plate of shot {} for {condition}", before[0].id);
    if let Some(mut still) = still {
        // The new plate shows the same view as the shot's own plate, so the camera frames both alike.
        (still.focus, still.near) = own.map_or((None, None), |own| (own.focus, own.near));
        plates.insert(place.unwrap_or(plates.len()), StatePlate { condition, still });
    }
    check_plate_count(plates.len())?;
    check_rules(&db.snapshot.draft, &before, &after)?;
    staging.store().await?;
    commit_shots(db, summary, &before, &after).await?;
    let [after] = after;
    Ok(after)
}

#[handler]
async fn get_story(cx: &Context, _: GetStory) -> Result<StoryMap> {
    let snapshot = cx.snapshot().await?;
    let walk = snapshot.walk()?;
    let outline = walk.outline();
    Ok(StoryMap { ways: outline.endings.iter().filter_map(|ending| walk.way_to(ending)).collect(), outline })
}

#[handler]
async fn get_way(cx: &Context, GetWay { path }: GetWay) -> Result<Way> {
    cx.snapshot().await?.walk()?.way(&path)
}

#[handler]
async fn get_takes_beside(cx: &Context, GetTakesBeside { slot }: GetTakesBeside) -> Result<[Option<Take>; 2]> {
    let snapshot = cx.snapshot().await?;
    let (walk, mut beside) = (snapshot.walk()?, [None, None]);
    for (take, slot) in beside.iter_mut().zip([walk.previous(&slot), walk.next(&slot)]) {
        if let Some(lead) = slot.and_then(|slot| snapshot.leads().get(&slot)) {
            *take = Some(cx.store.take(&snapshot, lead.id).await?);
        }
    }
    Ok(beside)
}

#[handler]
async fn play_story(cx: &Context, PlayStory { way }: PlayStory) -> Result<StoryStep> {
    let cut_context = CutContext::of(&cx.store, cx.snapshot().await?, None, None).await?;
    let (walk, situation) = (cut_context.walk()?, way.last().copied().unwrap_or(0));
    let (played, mut listener) = (walk.played(situation)?, Listener::new(walk, &cut_context.snapshot.lines));
    let mut heard = Vec::from_iter(way.iter().map(|&situation| listener.hear(situation)));
    let said = heard.pop().unwrap_or_default();
    let came_unasked = way.iter().rev().nth(1).is_some_and(|&it| walk.played(it).is_ok_and(|it| it.offers.is_empty()));
    let said_before = heard.last().filter(|_| came_unasked).and_then(|said| said.last()).map(Utterance::caption);
    let piece = cut_context.piece(&played.slot, [way.len() <= 1, played.ending.is_some()]);
    let last_words = said.last().map(Utterance::caption);
    let talking =
        piece.saying(Conversations { by_shot: [(played.slot.0.clone(), said)].into(), ..Conversations::default() });
    let view = cx.previews.view(talking).await?;
    let idle = match piece.idle(&view.cut) {
        Some(idle) => Some(cx.previews.view(idle).await?),
        None => None,
    };
    let last_caption = view.cut.captions.last().map(|caption| caption.what.clone());
    Ok(StoryStep {
        prompt: played.question.clone().or(last_words).or(last_caption).or(said_before),
        played,
        view,
        idle,
    })
}

/// The [`shotlock_model::story::Seen::key`] of the variant that a person names, or else of the shot's first.
pub(crate) fn state_of(snapshot: &Snapshot, shot: &ShotId, variant: Option<&str>) -> Result<String> {
    let walk = snapshot.walk_or_plain();
    let named = variant.filter(|label| !label.is_empty()).map(|label| walk.variant(shot, label)).transpose()?;
    Ok(named.unwrap_or(&walk.variants(shot)[0]).key())
}

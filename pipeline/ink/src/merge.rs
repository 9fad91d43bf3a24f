//! Lays an imported story over a project's shots and cast.

use std::collections::{HashMap, HashSet};

use shotlock_model::{
    Error, Result,
    id::ShotId,
    lock::Draft,
    look::{CastKind, Sheet},
    shot::{ImportReport, Shot, Warning, check_length},
    story::{Rules, Value, Variable, check_variables, name_of_speaker, same},
    time::Rate,
};

use crate::{InkShot, Story};

/// The sheet that holds the variables which no other sheet has.
const STATE_SHEET: &str = "Story state";

/// The draft once `story` is imported. The story's shots come first, since it starts at the first shot.
pub fn merge(mut story: Story, draft: &Draft, rate: Rate) -> Result<(Draft, ImportReport)> {
    keep_reworded_shots(&mut story, draft);
    let existing: HashMap<_, _> = draft.shots.iter().map(|shot| (shot.id.clone(), shot)).collect();
    let exported = if story.shots.iter().any(|shot| shot.is_tagged) { as_exported(draft, rate) } else { Vec::new() };
    let exported: HashMap<_, _> = exported.iter().map(|shot| (&shot.id, (&shot.rules, &shot.line))).collect();
    let (mut shots, mut report) =
        (Vec::<Shot>::new(), ImportReport { warnings: story.warnings, ..ImportReport::default() });
    let is_linear = story.shots.windows(2).all(|pair| only_goes_on(&pair[0].rules, &pair[1].id));
    let next_ids = Vec::from_iter(story.shots.iter().skip(1).map(|shot| Some(shot.id.clone())).chain([None]));
    for (mut imported, next) in story.shots.into_iter().zip(next_ids) {
        let before = existing.get(&imported.id).copied();
        // Ink words the same rules in another way, so a shot that was not edited there keeps its own.
        let is_unedited = exported.get(&imported.id) == Some(&(&imported.rules, &imported.line));
        // The trip can add a shot to end on, which is needed only where an edited shot leads to it.
        if is_unedited
            && before.is_none()
            && !shots.iter().flat_map(|shot| &shot.rules.choices).any(|choice| choice.to == imported.id)
        {
            continue;
        }
        // Ink must say where every shot leads and that the last one ends, and a plain list must not turn into a story.
        if next.is_some_and(|next| {
            only_goes_on(&imported.rules, &next) && (before.is_none() || existing.contains_key(&next))
        }) && before.map_or(is_linear, |before| before.rules.choices.is_empty())
        {
            imported.rules.choices.clear();
        }
        if imported.ends_unnamed && before.is_some_and(|it| it.rules.ending.is_none() && draft.shots.last() == Some(it))
        {
            imported.rules.ending = None;
        }
        let shot = updated(before, imported, is_unedited, rate)?;
        match before {
            None => report.added.push(shot.id.clone()),
            Some(before) if *before == shot => report.unchanged.push(shot.id.clone()),
            Some(_) => report.updated.push(shot.id.clone()),
        }
        shots.push(shot);
    }
    let mut cast = draft.cast.clone();
    for speaker in shots.iter().flat_map(|shot| &shot.rules.conversation).flat_map(|line| &line.speaker) {
        sheet_named(&mut cast, name_of_speaker(speaker), CastKind::Character);
    }
    for variable in story.variables {
        let is_open_ended = story.open_ended.contains(&variable.name);
        declare(&mut cast, variable, is_open_ended, &mut report.warnings)?;
    }
    cast.retain(|sheet| !sheet.name.is_empty());
    check_variables(&cast)?;

    let listed: HashSet<_> = shots.iter().map(|shot| shot.id.clone()).collect();
    let missing = draft.shots.iter().filter(|shot| !listed.contains(&shot.id));
    report.missing = missing.clone().map(|shot| shot.id.clone()).collect();
    shots.extend(missing.cloned());
    Ok((Draft { look: draft.look.clone(), cast, shots }, report))
}

fn only_goes_on(rules: &Rules, next: &ShotId) -> bool {
    matches!(&rules.choices[..], [only] if only.to == *next
        && only.words.is_empty() && only.condition.0.is_empty() && only.effects.0.is_empty())
}

/// A shot with no label is named by its first words. Where a knot has lost as many shots as it has gained, they were
/// reworded, and keep their ids and so their takes.
fn keep_reworded_shots(story: &mut Story, draft: &Draft) {
    let known = HashSet::<_>::from_iter(draft.shots.iter().map(|shot| &shot.id));
    let listed = HashSet::<_>::from_iter(story.shots.iter().map(|shot| &shot.id));
    let gained = story.shots.iter().filter(|it| !it.is_tagged && !known.contains(&it.id)).map(|it| (0, &it.id));
    let lost = draft.shots.iter().filter(|it| !listed.contains(&it.id)).map(|it| (1, &it.id));
    let mut by_knot = HashMap::<_, [Vec<ShotId>; 2]>::new();
    for (side, id) in gained.chain(lost) {
        if let Some((knot, _)) = id.as_str().rsplit_once('.') {
            by_knot.entry(knot).or_default()[side].push(id.clone());
        }
    }
    let pairs = by_knot.into_values().filter(|[gained, lost]| gained.len() == lost.len());
    let old_ids: HashMap<_, _> = pairs.flat_map(|[gained, lost]| gained.into_iter().zip(lost)).collect();
    for InkShot { id, rules, .. } in &mut story.shots {
        for id in rules.choices.iter_mut().map(|choice| &mut choice.to).chain([id]) {
            *id = old_ids.get(id).unwrap_or(id).clone();
        }
    }
}

/// Gives a script's rules the marks, voices and library lines that were added here, for which it has no tags.
fn keep_additions(rules: &mut Rules, own: &Rules) {
    let has_a_default = rules.choices.iter().any(|choice| choice.is_default && !choice.words.is_empty());
    let words = HashSet::<_>::from_iter(rules.choices.iter().map(|choice| choice.words.clone()));
    for choice in rules.choices.iter_mut().filter(|choice| !choice.words.is_empty()) {
        let worded = || own.choices.iter().filter(|old| !old.words.is_empty());
        let reworded = || worded().find(|old| old.to == choice.to && !words.contains(&old.words));
        if let Some(old) = worded().find(|old| old.words == choice.words).or_else(reworded) {
            choice.is_default |= old.is_default && !has_a_default;
            choice.is_shown_closed |= old.is_shown_closed;
        }
    }
    for line in rules.conversation.iter_mut().filter(|line| line.voice.is_none()) {
        let of_speaker = own.conversation.iter().filter(|old| old.speaker == line.speaker && !old.from_library);
        line.voice = of_speaker.min_by_key(|old| old.words != line.words).and_then(|old| old.voice.clone());
    }
    if !rules.conversation.iter().any(|line| line.from_library) {
        for (place, line) in own.conversation.iter().enumerate().filter(|(_, line)| line.from_library) {
            rules.conversation.insert(place.min(rules.conversation.len()), line.clone());
        }
    }
}

/// The project's own shots as they read after a trip through Ink. It is empty where they cannot make that trip.
fn as_exported(draft: &Draft, rate: Rate) -> Vec<InkShot> {
    let nothing = |_: &str| Err(Error::not_found("An exported script includes no file."));
    let story = crate::write(draft, false).and_then(|written| crate::read(&written.script, &nothing, rate));
    story.map(|story| story.shots).unwrap_or_default()
}

fn updated(before: Option<&Shot>, imported: InkShot, is_unedited: bool, rate: Rate) -> Result<Shot> {
    let InkShot { id, scene, sentence, stand_in, line, mut rules, is_tagged, .. } = imported;
    let about_the_shot = |error: Error| error.about(format_args!("Shot {id}"));
    check_length("sentence", sentence.as_deref().unwrap_or_default()).map_err(about_the_shot)?;
    check_length("line", line.as_deref().unwrap_or_default()).map_err(about_the_shot)?;
    let Some(before) = before else {
        let shot = Shot::new(id, sentence.as_ref().unwrap_or(&stand_in), rate);
        return Ok(Shot { scene: (!is_tagged).then_some(scene), line, rules, ..shot });
    };
    let mut shot = before.clone();
    if let Some(sentence) = sentence.filter(|new| !new.split_whitespace().eq(before.sentence.split_whitespace())) {
        shot.rewrite(&sentence, rate);
    }
    if is_unedited {
        return Ok(Shot { line: before.line.clone(), ..shot });
    }
    // A script that was written elsewhere says nothing of what was added here, so that stays.
    let (own, own_line) = if is_tagged { Default::default() } else { (before.rules.clone(), before.line.clone()) };
    keep_additions(&mut rules, &own);
    shot.line = line.or(own_line);
    shot.rules = Rules {
        requires: if rules.requires.0.is_empty() { own.requires } else { rules.requires },
        question: rules.question.or(own.question),
        timer: rules.timer.or(own.timer),
        idle: rules.idle.or(own.idle),
        plates: before.rules.plates.clone(),
        ..rules
    };
    Ok(shot)
}

fn sheet_named<'a>(cast: &'a mut Vec<Sheet>, name: &str, kind: CastKind) -> &'a mut Sheet {
    let place = cast.iter().position(|sheet| same(&sheet.name, name)).unwrap_or(cast.len());
    cast.extend((place == cast.len()).then(|| Sheet { name: name.into(), kind, ..Sheet::default() }));
    &mut cast[place]
}

/// A variable that the project has already stays on its sheet, with the words and stills of its values.
fn declare(cast: &mut Vec<Sheet>, mut new: Variable, is_open_ended: bool, warnings: &mut Vec<Warning>) -> Result<()> {
    let Some(old) = cast.iter_mut().flat_map(|sheet| &mut sheet.variables).find(|old| same(&old.name, &new.name))
    else {
        sheet_named(cast, STATE_SHEET, CastKind::Prop).variables.push(new);
        return Ok(());
    };
    if let (true, Some(own), Some(needed)) = (is_open_ended, old.range(), new.range()) {
        let both = format!("{}: {}..{} = {}", new.name, own[0].min(needed[0]), own[1].max(needed[1]), new.start);
        new = Variable::declared(&both).unwrap_or(new);
    }
    if old.declaration() != new.declaration() {
        new.inherit(old)?;
        let is_kept =
            |value: &Value| new.values.iter().any(|it| (&it.words, &it.stills) == (&value.words, &value.stills));
        for lost in old.values.iter().filter(|value| value.is_visible() && !is_kept(value)) {
            let message = format!("The script has no {} = {}, so its words and stills are gone.", old.name, lost.name);
            warnings.push(Warning { line: None, message });
        }
        *old = Variable { everywhere: old.everywhere, ..new };
    }
    Ok(())
}

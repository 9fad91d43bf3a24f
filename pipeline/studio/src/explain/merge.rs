//! The quick half of a draft: putting it into the project as it now stands, around what a person has changed.

use shotlock_api::{Change, shot_changes};
use shotlock_model::{
    Result,
    id::ShotId,
    project::Project,
    shot::Shot,
    take::{DRAWN, IMPORTED, Verdict},
    time::Rate,
};
use shotlock_runs::Picture;
use shotlock_timeline::{
    cut::{
        Anchor, Annotation, AnnotationKind, Attachment, CaptionMode, Edit, ItemEdit, MAIN_CUT, Overlay, Story,
        Transition,
    },
    explain::{Drafted, Explained, Explainer, Fact, is_placeholder, slowest_round_speed},
};

use super::{
    gather::{Gathered, Shown},
    slides::footage_shot,
};
use crate::{
    Context, Machine,
    cut::followed,
    footage::Staged,
    review::verdict_changes,
    store::{self, Connection, takes::NewTake},
};

const NARRATOR: &str = "ljspeech";
pub(super) const DISSOLVE_SECONDS: f64 = 0.3;
/// This many of a failure's last seconds are shown at half speed, with a freeze just before the end.
const FAILURE_SECONDS: f64 = 3.0;
const BEFORE_THE_END_SECONDS: f64 = 0.3;
const FREEZE_SECONDS: f64 = 1.5;

fn changed(before: &[Fact], after: &[Fact]) -> Vec<String> {
    let gone = before
        .iter()
        .filter(|old| after.iter().all(|new| new.name != old.name))
        .map(|old| format!("{}: no longer in the film.", old.name));
    let told = |new: &Fact| match before.iter().find(|old| old.name == new.name) {
        None => Some(format!("{}: {}, new.", new.name, new.value)),
        Some(old) => (old.value != new.value).then(|| format!("{}: was {}, now {}.", new.name, old.value, new.value)),
    };
    after.iter().filter_map(told).chain(gone).collect()
}

impl Shown {
    fn is_drawn(&self) -> bool {
        matches!(self.beat.picture, Picture::Figure(_))
    }

    fn is_chosen(&self) -> bool {
        matches!(&self.beat.picture, Picture::Rollout(it) | Picture::Failure(it) if it.chosen_for.iter().any(|key| key == self.beat.key))
    }

    /// A rollout's shot is as long as its take, and the cut fits that to the line.
    fn seconds(&self, rate: Rate) -> f64 {
        let own = self.take.as_ref().filter(|_| !self.is_drawn()).and_then(|take| take.info.frames_at(rate));
        own.map_or(self.beat.seconds, |frames| rate.seconds(frames))
    }

    fn item(&self, shot: &ShotId, rate: Rate) -> (ItemEdit, Vec<Annotation>) {
        let (whole, wanted, plain) =
            (rate.frames(self.seconds(rate)), rate.frames(self.beat.seconds), ItemEdit::of(shot));
        let episode = match &self.beat.picture {
            Picture::Figure(_) => return (ItemEdit { stretch: true, ..plain }, Vec::new()),
            Picture::Rollout(_) => {
                // A long rollout is sped up to about the length of its line.
                let speed = slowest_round_speed(|speed| f64::from(whole) / speed < 1.6 * f64::from(wanted));
                let frames = ((f64::from(whole) / speed) as u32).clamp(1, 2 * wanted);
                return (
                    ItemEdit { speed: Some(speed), frames: Some(frames), hold: wanted.saturating_sub(frames), ..plain },
                    Vec::new(),
                );
            }
            Picture::Failure(episode) => episode,
        };
        let shown = whole.min(rate.frames(FAILURE_SECONDS));
        let (frames, hold_at) = (2 * shown, 2 * shown.saturating_sub(rate.frames(BEFORE_THE_END_SECONDS)));
        let hold = rate.frames(FREEZE_SECONDS).max(wanted.saturating_sub(frames));
        let around = |kind, margin: f32| {
            let it = episode.focus?;
            let corner = |side: f32| {
                [it.x + it.width * (0.5 + side), it.y + it.height * (0.5 + side)].map(|at| at.clamp(0.0, 1.0))
            };
            Some(Annotation { points: [corner(-margin), corner(margin)], ..Annotation::of(kind) })
        };
        let signal =
            self.signals.clone().map(|data| Annotation { data: Some(data), ..Annotation::of(AnnotationKind::Signal) });
        let annotations = [around(AnnotationKind::Box, 0.75), around(AnnotationKind::Zoom, 0.75), signal]
            .into_iter()
            .flatten()
            .collect();
        (
            ItemEdit {
                skip: whole - shown,
                speed: Some(0.5),
                frames: Some(frames),
                hold,
                hold_at: Some(hold_at),
                ..plain
            },
            annotations,
        )
    }

    /// Replaces the item's edits and annotations, and gives the new annotations.
    fn cut_in(&self, shot: &ShotId, dissolves: bool, rate: Rate, edit: &mut Edit) -> Vec<Overlay> {
        let (mut item, annotations) = self.item(shot, rate);
        if dissolves {
            (item.transition, item.transition_frames) = (Transition::Dissolve, Some(rate.frames(DISSOLVE_SECONDS)));
        }
        let pinned = |what: Annotation| {
            let at = Anchor {
                item: Some(item.id.clone()),
                offset: item.hold_at.filter(|_| what.kind == AnnotationKind::Zoom).unwrap_or(0),
                ..Anchor::default()
            };
            Overlay { id: format!("{}-{}", what.kind, item.id), at, frames: None, what: Attachment::Annotation(what) }
        };
        let pinned: Vec<_> = annotations.into_iter().map(pinned).collect();
        let Some(own) = edit.items.iter_mut().find(|own| own.id == item.id) else { return Vec::new() };
        let (line, recording, recorded_line) = (own.line.take(), own.recording.take(), own.recorded_line.take());
        *own = ItemEdit { stretch: item.stretch || recording.is_some(), line, recording, recorded_line, ..item };
        edit.pinned.retain(|it| !is_annotation_of(it, shot));
        edit.pinned.extend(pinned.clone());
        pinned
    }
}

pub(super) fn as_an_explainer(edit: Edit) -> Edit {
    let voice = edit.voice.or(Some(NARRATOR.into()));
    Edit { story: Story::Explainer, is_tagged: true, captions: CaptionMode::Burned, voice, ..edit }
}

pub(super) fn is_annotation_of(pinned: &Overlay, shot: &ShotId) -> bool {
    matches!(pinned.what, Attachment::Annotation(_)) && pinned.at.item.as_deref() == Some(shot.as_str())
}

/// The shot's take of this file, which is added if it has none.
pub(super) async fn take_of(
    machine: &Machine,
    db: &mut Connection,
    shot: &ShotId,
    staged: &Staged,
    generator: &str,
) -> Result<shotlock_model::take::Take> {
    if let Some(take) = store::takes::of_shot(db, shot).await?.into_iter().find(|take| take.media == staged.media) {
        return Ok(take);
    }
    let new = NewTake { source: Some(&staged.source), ..NewTake::of(shot, &staged.media, &staged.info, generator) };
    let id = store::takes::insert(machine, db, new).await?;
    store::takes::take(db, id).await
}

/// Writes the beats into the shot list. Gives each beat's shot, unless a person has removed that shot.
fn write_shots(
    shots: &mut Vec<Shot>,
    retired: &[ShotId],
    cuts: &[Edit],
    gathered: &mut Gathered,
    rate: Rate,
) -> Result<Vec<Option<ShotId>>> {
    let (known, drafted): (Vec<_>, _) =
        (shots.iter().map(|shot| shot.id.clone()).collect(), &gathered.explainer.drafted);
    shots.retain(|shot| {
        let is_gone = |key: &str| gathered.shots.iter().all(|shown| shown.beat.key != key);
        let Some((_, earlier)) = drafted.iter().find(|(key, it)| it.shot == shot.id && is_gone(key)) else {
            return true;
        };
        let mut items = cuts.iter().flat_map(|edit| &edit.items).filter(|item| item.shot.as_ref() == Some(&shot.id));
        let has_own_words =
            earlier.line != shot.line || items.any(|item| item.line.is_some() || item.recording.is_some());
        if has_own_words {
            gathered.script.warnings.push(format!(
                "The runs no longer give shot {}. It stays as it was, since it has your own words.",
                shot.id
            ));
        }
        has_own_words
    });
    let (mut unused, mut next, mut ids) = (ShotId::unused(known.iter().chain(retired)), shots.len(), Vec::new());
    for shown @ Shown { beat, .. } in &gathered.shots {
        let earlier = drafted.get(beat.key);
        if let Some(id) = earlier.is_none().then(|| unused.next()).flatten() {
            // A new slide comes after a person's own that follow the slide before it, unless they are of a later act.
            let is_own_of = |shot: &Shot, act: Option<&str>| {
                gathered.explainer.slide(&shot.id).is_some() && shot.scene.as_deref() == act
            };
            let act_before = next.checked_sub(1).and_then(|before| shots[before].scene.clone());
            next += shots[next..]
                .iter()
                .take_while(|shot| act_before.as_deref() != Some(beat.act) && is_own_of(shot, act_before.as_deref()))
                .count();
            shots.insert(next, footage_shot(id, &beat.sentence, Some(beat.act.into()), rate));
        }
        let place = earlier.map_or(Some(next), |earlier| shots.iter().position(|shot| shot.id == earlier.shot));
        ids.push(place.and_then(|place| Some(shots.get(place)?.id.clone())));
        let Some(shot) = place.and_then(|place| shots.get_mut(place)) else { continue };
        next = place.unwrap_or(next) + 1;
        if earlier.is_some_and(|earlier| earlier.sentence == shot.sentence) {
            shot.sentence.clone_from(&beat.sentence);
        }
        match earlier.filter(|earlier| earlier.line != shot.line) {
            None => shot.line.clone_from(&beat.line),
            Some(earlier) if earlier.line != beat.line => {
                let drafted = beat.line.as_deref().unwrap_or_default();
                gathered.script.warnings.push(format!(
                    "Shot {} keeps your line, but its facts have changed. The new draft is: {drafted}",
                    shot.id
                ));
            }
            Some(_) => {}
        }
        if earlier.is_none_or(|earlier| rate.frames(earlier.seconds) == shot.frames(rate)) {
            shot.set("seconds", &format!("{}f", rate.frames(shown.seconds(rate))), rate)?;
        }
    }
    Ok(ids)
}

pub(super) async fn merge(cx: &Context, mut gathered: Gathered) -> Result<Explained> {
    let mut db = cx.edit().await?;
    let (project, before) = (db.snapshot.project.clone(), db.snapshot.explainer.as_deref().cloned());
    let (listed, retired, cuts) =
        (db.snapshot.draft.shots.clone(), db.snapshot.retired_ids(), db.snapshot.cuts.to_vec());
    gathered.explainer.drafted = before.as_ref().map(|it| it.drafted.clone()).unwrap_or_default();
    let (rate, mut shots) = (project.rate, listed.clone());
    let ids = write_shots(&mut shots, &retired, &cuts, &mut gathered, rate)?;
    let mut changes = shot_changes(&listed, &shots);
    // Takes need their shots' rows. The entry makes the same changes again, to no further effect.
    store::apply(&mut db, &changes).await?;

    let Gathered { mut explainer, mut script, shots: shown, rollouts, own } = gathered;
    let mut main = cuts
        .iter()
        .find(|edit| edit.name == MAIN_CUT)
        .cloned()
        .unwrap_or_else(|| Edit::named(MAIN_CUT))
        .following(&shots);
    let old_main = main.clone();
    if before.as_ref().is_none_or(|before| before.sources.is_empty()) && !explainer.sources.is_empty() {
        main = as_an_explainer(main);
    }
    let (earlier, mut told) = (std::mem::take(&mut explainer.drafted), Vec::new());
    for (nth, (it, shot)) in shown.iter().zip(ids).enumerate() {
        let old = earlier.get(it.beat.key);
        let Some(shot) = shot else {
            explainer.drafted.extend(old.map(|old| (it.beat.key.into(), old.clone())));
            continue;
        };
        let has_failed =
            |take: &&Staged| explainer.rollout(&take.media).and_then(|it| it.ending()).is_some_and(|it| !it.succeeded);
        for take in
            rollouts.iter().filter(|take| it.beat.key == "rollout" || it.beat.key == "failure" && has_failed(take))
        {
            take_of(&cx.machine, &mut db, &shot, take, IMPORTED).await?;
        }
        let (mut annotations, mut picture) =
            old.map(|old| (old.annotations.clone(), old.picture.clone())).unwrap_or_default();
        let mut rollout = old.and_then(|old| old.rollout.clone());
        let is_annotated = !main.pinned.iter().filter(|pinned| is_annotation_of(pinned, &shot)).eq(&annotations);
        match it.take.as_ref().filter(|_| it.is_drawn() || picture != it.key) {
            Some(take) if is_annotated && rollout.as_ref() == Some(&take.media) => {}
            Some(_) if is_annotated && !it.is_drawn() && !it.is_chosen() => script
                .warnings
                .push(format!("Shot {shot} keeps its take, since you have annotated it. The runs no longer have it.")),
            Some(take) => {
                rollout = (!it.is_drawn()).then(|| take.media.clone());
                let take =
                    take_of(&cx.machine, &mut db, &shot, take, if it.is_drawn() { DRAWN } else { IMPORTED }).await?;
                changes.extend(verdict_changes(&mut db, &take, Some(Verdict::Picked)).await?);
                let was_footage =
                    main.items.iter().any(|item| item.id == shot.as_str() && item.speed.is_some() && !item.stretch);
                if old.is_none() || !it.is_drawn() || was_footage {
                    annotations =
                        it.cut_in(&shot, it.is_drawn() && nth > 0 && shown[nth - 1].is_drawn(), rate, &mut main);
                }
                told.push(format!(
                    "Shot {shot}, {}: {}.",
                    it.beat.sentence,
                    if old.is_some() { "a new picture" } else { "new" }
                ));
                picture.clone_from(&it.key);
            }
            None => {}
        }
        explainer.drafted.insert(
            it.beat.key.into(),
            Drafted {
                shot,
                sentence: it.beat.sentence.clone(),
                line: it.beat.line.clone(),
                seconds: it.seconds(rate),
                picture,
                annotations,
                rollout,
                is_chosen: it.is_chosen(),
                placeholders: Some(match &it.beat.picture {
                    Picture::Figure(figure) => figure.placeholders(&script.missing),
                    _ => Vec::new(),
                }),
                shows_generated: matches!(&it.beat.picture, Picture::Figure(figure) if figure.shows_generated()),
                drawing: it.drawing.clone().or_else(|| old?.drawing.clone()).filter(|_| it.is_drawn()),
            },
        );
    }
    // A person may have changed their slides while these were drawn.
    explainer.slides = before.as_ref().map(|it| it.slides.clone()).unwrap_or_default();
    for made in own {
        let (shot, now) = (made.slide.shot.clone(), explainer.slide(&made.slide.shot));
        let is_the_same = now.is_some_and(|now| (&now.fields, &now.files) == (&made.slide.fields, &made.slide.files));
        if is_the_same
            && shots.iter().any(|it| it.id == shot)
            && made.commit(cx, &mut db, &mut explainer, &mut changes).await?
        {
            told.push(format!("Shot {shot}, your own slide: a new picture."));
        }
    }
    told.extend(
        listed
            .iter()
            .filter(|shot| shots.iter().all(|kept| kept.id != shot.id))
            .map(|shot| format!("Shot {}, {}: removed.", shot.id, shot.sentence)),
    );

    let switches = before.as_ref().is_none_or(|before| before.anonymous != explainer.anonymous);
    main.validate()?;
    let updated = |edit: &Edit| followed(edit, &shots, &old_main, &main).unwrap_or_else(|| edit.clone());
    let others = Vec::from_iter(cuts.iter().filter(|edit| edit.name != MAIN_CUT).map(updated));
    for edit in [main].into_iter().chain(others) {
        let (name, is_anonymous) = (edit.name.clone(), if switches { explainer.anonymous } else { edit.is_anonymous });
        let before = cuts.iter().find(|stored| stored.name == name).cloned();
        changes.push(Change::of_cut(&name, before, Some(Edit { is_anonymous, ..edit })));
    }
    let title = match is_placeholder(&script.title) || script.title.is_empty() {
        // The project's title came from the folder's name, which may be its owner's name.
        true if explainer.anonymous => "Explainer".into(),
        true => project.title.clone(),
        false => script.title,
    };
    changes.push(Change::Project { after: Project { title, ..project.clone() }, before: project });
    for (name, rollout) in &mut explainer.rollouts {
        // A person may have marked the rollout while the figures were drawn.
        let now = before.as_ref().and_then(|before| before.rollouts.get(name)).filter(|now| now.media == rollout.media);
        rollout.marked = now.and_then(|now| now.marked.clone());
    }
    let told = before.as_ref().map(|before| [changed(&before.facts, &script.facts), told].concat());
    let after = Explainer {
        facts: script.facts.clone(),
        missing: script.missing.clone(),
        untested: script.untested,
        ..explainer
    };
    let summary = if before.is_some() { "Updated the explainer" } else { "Drafted the explainer" };
    changes.push(Change::Explainer { before: before.map(Box::new), after: Some(after.into()) });
    db.commit_edit(summary.into(), changes).await?;
    Ok(Explained {
        facts: script.facts,
        changes: told.unwrap_or_default(),
        missing: script.missing,
        left_out: script.left_out,
        warnings: script.warnings,
    })
}

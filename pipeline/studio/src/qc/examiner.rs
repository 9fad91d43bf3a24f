//! Gathers what the checks need to know of a project's takes. Once the film has been read, everything here blocks.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use shotlock_api::Actor;
use shotlock_generate::animatic::raw_track_of;
use shotlock_media::Clip;
use shotlock_model::{
    Result,
    finding::{Code, Finding, Pass, Skipped},
    id::{MediaId, ShotId},
    look::{CastKind, Look, Sheet, featured},
    preset::Preset,
    project::Project,
    shot::Shot,
    story::Walk,
    take::{DRAWN, Take},
};
use shotlock_qc::{
    Accepted, MEASURES_VERSION, Measures, Playing, Sequence, Standard, Subject, SubjectKind,
    driving::{self, Driving},
    vision::{self, Frames, Opinions},
};
use shotlock_snapshot::Snapshot;
use shotlock_support::{Progress, cached};
use shotlock_timeline::cut::MAIN_CUT;

use super::{
    Effort, Picks, damage_or_stop,
    observer::Observer,
    watch::{Picture, Watch},
};
use crate::{Context, Store, presets};

/// The cold viewer watches this many takes at a time, after the other models have looked at them and been unloaded.
pub(super) const TAKES_A_ROUND: usize = 16;

/// Everything about the film that a take is checked against.
#[derive(Clone)]
pub struct Film {
    pub project: Project,
    pub look: Look,
    pub cast: Vec<Sheet>,
    pub preset: Preset,
    pub passes: Vec<Pass>,
    /// The reason for each waiver, by the finding's id.
    pub waivers: Arc<HashMap<String, String>>,
    /// The picks' waived findings. A waiver makes its pick a known good picture of the cast or of the look.
    pub accepted: Vec<Finding>,
    /// The walk of the draft's story, since picks have their variants in the draft.
    pub walk: Walk,
    /// The picks in order, and the shots that have no pick.
    pub picks: Picks,
    pub unpicked: Vec<ShotId>,
    /// The shots whose line the main cut speaks, whichever take they have.
    pub voiced: HashSet<ShotId>,
    /// Whether frames may go to the user's endpoints.
    pub may_send: bool,
    pub is_an_explainer: bool,
}

pub struct Examiner {
    pub store: Store,
    pub film: Film,
    pub observer: Observer,
}

pub struct Examined {
    pub shot: Shot,
    pub take: Take,
    pub measures: Result<Measures>,
    pub opinions: Opinions,
    pub playing: Option<Playing>,
    is_voiced: bool,
    kind: SubjectKind,
}

/// A take that has yet to be shown to the cold viewer, with the frames for that.
struct Unwatched {
    examined: Examined,
    watch: Option<Watch>,
    frames: Option<Frames>,
}

impl Film {
    /// Uses the look and cast of the lock, or of the draft where there is no lock.
    pub async fn of(store: &Store, snapshot: &Snapshot, preset: Option<&str>) -> Result<Self> {
        let (draft, walk) = (&snapshot.draft, snapshot.walk_or_plain().clone());
        let slots = draft.shots.iter().flat_map(|shot| walk.slots(&shot.id).map(move |slot| (shot, slot)));
        let pick_in = |slot| snapshot.leads().get(&slot).filter(|lead| lead.is_picked).map(|lead| lead.id);
        let (shots, ids): (Vec<_>, Vec<_>) =
            slots.filter_map(|(shot, slot)| Some((shot.clone(), pick_in(slot)?))).unzip();
        let picks: Picks = shots.into_iter().zip(store.takes(snapshot, &ids).await?).collect();
        let picked: HashSet<_> = picks.iter().map(|(_, take)| take.slot()).collect();
        let lacks_one = |shot: &&ShotId| walk.slots(shot).any(|slot| !picked.contains(&slot));
        let unpicked = draft.shots.iter().map(|shot| &shot.id).filter(lacks_one).cloned().collect();
        let main = snapshot.cuts.iter().find(|edit| edit.name == MAIN_CUT);
        let with_recordings = main.iter().flat_map(|edit| &edit.items).filter(|item| item.recording.is_some());
        let recorded: HashSet<_> = with_recordings.filter_map(|item| item.shot.as_ref()).collect();
        let is_voiced = |shot: &&Shot| {
            main.as_ref().is_some_and(|edit| edit.voice.is_some())
                || recorded.contains(&shot.id)
                || featured(shot, &draft.cast).iter().any(|sheet| sheet.voice.is_some())
        };
        let with_lines = draft.shots.iter().filter(|shot| shot.line.is_some());
        let voiced = with_lines.filter(is_voiced).map(|shot| shot.id.clone()).collect();
        let is_accepted =
            |finding: &&Finding| finding.waived.is_some() && finding.take.is_some_and(|take| ids.contains(&take));
        Ok(Self {
            project: snapshot.project.clone(),
            look: snapshot.frozen().look.clone(),
            cast: snapshot.frozen().cast.clone(),
            preset: presets::platform(&store.machine, preset)?,
            passes: Pass::ALL.to_vec(),
            waivers: snapshot.waivers.clone(),
            accepted: snapshot.findings().filter(is_accepted).cloned().collect(),
            may_send: true,
            is_an_explainer: snapshot.is_an_explainer(),
            walk,
            picks,
            unpicked,
            voiced,
        })
    }

    /// Uses the platform preset of the last QC run, where that preset still exists.
    pub(crate) async fn as_last_checked(cx: &Context, snapshot: &Snapshot) -> Result<Self> {
        let preset = snapshot.runs.first().and_then(|run| run.report.preset.as_deref());
        let preset = preset.filter(|&name| presets::platform(&cx.machine, Some(name)).is_ok());
        Ok(Self::of(&cx.store, snapshot, preset).await?.asked_by(&cx.actor))
    }

    /// An agent's request sends no frames out: a remote viewer or judge may charge by the picture, and no budget limits
    /// that.
    pub fn asked_by(self, actor: &Actor) -> Self {
        Self { may_send: !actor.is_agent(), ..self }
    }

    /// The picks around a take, and its place among them. In a branching story, they are the picks on one way through
    /// the take.
    pub fn around(&self, take: &Take, order: &[ShotId]) -> (Vec<usize>, usize) {
        if self.walk.branches() {
            let route = self.walk.route_through(&take.slot());
            let places = |slots: &[_]| {
                slots.iter().filter_map(|slot| self.picks.iter().position(|(_, it)| it.slot() == *slot)).collect()
            };
            let [before, after]: [Vec<_>; 2] =
                [places(&route.shots[..route.from]), places(&route.shots[route.from + 1..])];
            return ([&before[..], &after].concat(), before.len());
        }
        let place = |shot: &ShotId| order.iter().position(|other| other == shot);
        let others: Vec<_> = (0..self.picks.len()).filter(|&at| self.picks[at].0.id != take.shot).collect();
        let at = others.partition_point(|&at| place(&self.picks[at].0.id) < place(&take.shot));
        (others, at)
    }

    fn kind_of(&self, take: &Take) -> SubjectKind {
        match () {
            () if take.generator == DRAWN || self.is_an_explainer && take.is_an_imported_still() => SubjectKind::Slide,
            () if self.is_an_explainer && take.recipe.is_none() => SubjectKind::Evidence,
            () => SubjectKind::Shot,
        }
    }

    /// The pick that a finding is about.
    pub fn pick_of(&self, finding: &Finding) -> Option<&(Shot, Take)> {
        self.picks.iter().find(|(_, pick)| Some(pick.id) == finding.take)
    }

    pub fn sequence<'a>(&'a self, subjects: &'a [Subject<'a>], standard: &'a Standard) -> Sequence<'a> {
        let film = Some((self.project.size, self.project.rate));
        Sequence { subjects, standard, preset: &self.preset, film, passes: &self.passes }
    }
}

impl Examiner {
    pub fn new(store: &Store, film: Film, effort: Effort) -> Self {
        let mut observer = Observer::new(&store.machine, effort, Some(store.cache_folder("opinions")));
        observer.may_send &= film.may_send;
        Self { store: store.clone(), film, observer }
    }

    pub(crate) fn examine_all(
        &mut self,
        takes: impl IntoIterator<Item = (Shot, Take), IntoIter: ExactSizeIterator>,
        progress: &Progress,
    ) -> Result<Vec<Examined>> {
        let (mut takes, mut all) = (takes.into_iter(), Vec::new());
        let watches = self.observer.models.effort >= Effort::Present && self.film.passes.contains(&Pass::Clarity);
        let (shares, mut done) = (if watches { 2 } else { 1 }, 0);
        let total = shares * takes.len() as u32;
        let mut next_part = || {
            done += 1;
            progress.part(done - 1, 1, total)
        };
        while takes.len() > 0 {
            let round = takes.by_ref().take(TAKES_A_ROUND).map(|(shot, take)| self.look(shot, take, &next_part()));
            for Unwatched { mut examined, watch, mut frames } in round.collect::<Result<Vec<_>>>()? {
                if let Some(watch) = watch.filter(|watch| watch.passes.contains(&Pass::Clarity)) {
                    let progress = if watches { next_part() } else { progress.unseen() };
                    examined.opinions.viewing = self.observer.viewing(&watch, &mut frames, &progress)?;
                }
                all.push(examined);
            }
        }
        Ok(all)
    }

    pub(crate) fn examine(&mut self, shot: Shot, take: Take, progress: &Progress) -> Result<Examined> {
        Ok(self.examine_all([(shot, take)], progress)?.remove(0))
    }

    fn look(&mut self, mut shot: Shot, take: Take, progress: &Progress) -> Result<Unwatched> {
        progress.step(0, 1)?;
        if let Some(frames) = take.trimmed_frames() {
            shot.parts.seconds = Some(self.film.project.rate.seconds(frames));
        }
        let kind = self.film.kind_of(&take);
        shot.footage |= kind != SubjectKind::Shot;
        let shares = if self.observer.models.effort == Effort::Kept { 1 } else { 4 };
        let (watch, mut frames) = (self.watch(&shot, &take), None);
        let measure = |watch: &Watch| {
            let (wants_frames, progress) = (|| self.observer.wants_frames(watch), progress.part(0, 1, shares));
            cached(&measures_path(&self.store, &take.media), || watch.measure(wants_frames(), &mut frames, &progress))
        };
        let measures = damage_or_stop(watch.as_ref().map_err(Clone::clone).and_then(measure))?;
        let (watch, mut opinions) = (watch.ok().filter(|_| measures.is_ok()), Opinions::default());
        if let Some(watch) = &watch {
            opinions = self.observer.opinions(watch, &mut frames, &progress.part(1, shares - 1, shares))?;
            if watch.passes.contains(&Pass::Continuity) && !shot.footage {
                opinions.states = self.states(&take, watch, &mut frames, &progress.unseen())?;
                opinions.returns = self.revisits(&take, watch, &mut frames, &progress.unseen())?;
            }
        }
        if let Some((watch, measures)) = watch.as_ref().zip(measures.as_ref().ok()) {
            opinions.driving =
                damage_or_stop(self.driving(&take, &watch.clip, measures, &progress.unseen()))?.unwrap_or_default();
        }
        frames.iter_mut().for_each(Frames::keep_viewed);
        let (is_voiced, shot) = (self.film.voiced.contains(&shot.id), self.film.in_its_light(shot, &take));
        let examined = Examined { shot, take, measures, opinions, playing: None, is_voiced, kind };
        Ok(Unwatched { examined, watch, frames })
    }

    /// How the take follows its drive, where a model made it from one.
    fn driving(&self, take: &Take, clip: &Clip, measures: &Measures, progress: &Progress) -> Result<Option<Driving>> {
        let recipe = take.recipe.as_ref().filter(|it| it.follows_its_drive() && !is_animatic(take) && !take.info.still);
        let Some((recipe, drive)) = recipe.and_then(|recipe| Some((recipe, recipe.inputs.drive.as_ref()?))) else {
            return Ok(None);
        };
        let name = format!("{}-{}-driving-{}.json", take.media.hash(), &drive.hash()[..16], driving::VERSION);
        cached(&self.store.cache_folder("measures").join(name), || {
            let (ffmpeg, track) = (self.store.machine.ffmpeg()?, raw_track_of(recipe, &self.store.media_folder())?);
            track.map(|track| driving::measure(&ffmpeg, clip, measures, &track, progress)).transpose()
        })
    }

    /// Fails where the take's file is missing.
    pub(super) fn watch(&self, shot: &Shot, take: &Take) -> Result<Watch> {
        let seen = &self.film.variant_of(take).seen;
        let named: Vec<_> = featured(shot, &self.film.cast).into_iter().map(|sheet| sheet.as_seen(seen)).collect();
        let is_sought = |sheet: &&Sheet| sheet.kind != CastKind::Place && !shot.footage;
        let references = self.reference_pictures();
        Ok(Watch {
            machine: self.store.machine.clone(),
            clip: self.store.clip(take)?,
            hash: take.media.hash().into(),
            used: self.used(shot, take),
            shot: Some(shot.clone()),
            cast: named.iter().filter(is_sought).map(|sheet| self.as_the_story_has(sheet, take)).collect(),
            may_change: !(is_animatic(take) || take.info.still || shot.footage),
            has_peers: !references.is_empty() || self.film.picks.len() > 1,
            references,
            meant: vision::meant(shot, &Vec::from_iter(&named)),
            // The models have nothing to say of a slide, or of footage that no sentence describes.
            passes: if self.film.kind_of(take) == SubjectKind::Shot {
                self.film.passes.clone()
            } else {
                vec![Pass::Technical]
            },
        })
    }

    fn reference_pictures(&self) -> Vec<Picture> {
        self.film
            .look
            .references
            .iter()
            .map(|still| Picture::Still(self.store.media_path(&still.image), None))
            .collect()
    }

    /// Also gives the checks that are skipped because a reference cannot be read.
    pub fn standard(&mut self, progress: &Progress) -> Result<(Standard, Vec<Skipped>)> {
        let mut standard = Standard { strictness: self.film.project.strictness, ..Standard::default() };
        let (mut skipped, progress) = (Vec::new(), &progress.unseen());
        if !self.film.passes.contains(&Pass::Continuity) {
            return Ok((standard, skipped));
        }
        for (reference, picture) in self.film.look.references.iter().zip(self.reference_pictures()) {
            let open = || Clip::open_still(&self.store.media_path(&reference.image));
            match damage_or_stop(measures(&self.store, &reference.image, open, &Progress::default()))? {
                Ok(measures) => {
                    standard.references.push(measures);
                    standard.styles.extend(self.observer.style_of(&picture, progress)?);
                }
                Err(error) => skipped.push(Skipped::new("look", format!("A reference could not be read: {error}"))),
            }
        }
        for finding in self.film.accepted.clone().iter().filter(|finding| finding.is_held_against_the_look()) {
            let Some((shot, take)) = self.film.pick_of(finding).cloned() else { continue };
            let Examined { shot, take, measures, opinions, .. } = self.look(shot, take, progress)?.examined;
            let style = opinions.style.ok().filter(|_| finding.code == Code::Style);
            standard.accepted.extend(measures.map(|it| Accepted::new(take.id, finding.code, &shot, &it, style)));
        }
        Ok((standard, skipped))
    }
}

impl Examined {
    pub fn subject(&self) -> Subject<'_> {
        let Self { shot, take, measures, opinions, playing, is_voiced, kind } = self;
        Subject {
            name: format!("shot {}", take.shot_label()),
            key: take.id.to_string(),
            shot: Some(shot),
            take: Some(take.id),
            first_frame: take.first_frame,
            playing: *playing,
            is_voiced: playing.map_or(*is_voiced, |playing| playing.is_voiced),
            is_animatic: is_animatic(take),
            kind: *kind,
            read: measures.as_ref().map(|measures| (&take.info, measures)).map_err(Clone::clone),
            opinions: opinions.clone(),
        }
    }
}

pub fn subjects(examined: &[Examined]) -> Vec<Subject<'_>> {
    examined.iter().map(Examined::subject).collect()
}

/// Whether the take is only a camera moving over one still.
fn is_animatic(take: &Take) -> bool {
    take.recipe.as_ref().is_some_and(|recipe| recipe.kind().is_local())
}

pub(super) fn measures_path(store: &Store, media: &MediaId) -> std::path::PathBuf {
    store.cache_folder("measures").join(format!("{}-{MEASURES_VERSION}.json", media.hash()))
}

/// Cached by content, so that a file is decoded once however often it is checked.
pub(super) fn measures(
    store: &Store,
    media: &MediaId,
    open: impl FnOnce() -> Result<Clip>,
    progress: &Progress,
) -> Result<Measures> {
    cached(&measures_path(store, media), || shotlock_qc::measure(&store.machine.ffmpeg()?, &open()?, progress))
}

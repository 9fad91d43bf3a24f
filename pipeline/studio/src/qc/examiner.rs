//! Gathers what the checks need to know of a project's takes. It blocks, once the film has been read.

use std::collections::{HashMap, HashSet};

use shotlock_export::kept;
use shotlock_media::{Clip, Progress};
use shotlock_model::{
    Result,
    finding::{Pass, Skipped},
    id::{MediaId, ShotId},
    look::{CastKind, Look, Sheet, featured},
    preset::Preset,
    project::Project,
    shot::Shot,
    story::Walk,
    take::Take,
};
use shotlock_qc::{
    MEASURES_VERSION, Measures, Playing, Sequence, Subject,
    sight::{self, Opinions},
};

use super::{
    Picks, damage_or_stop,
    observer::{Effort, Observer, Watch},
    picks,
};
use crate::{
    Studio, presets, settings,
    store::{self, Connection},
};

/// What takes are held to.
#[derive(Clone)]
pub struct Film {
    pub project: Project,
    pub look: Look,
    pub cast: Vec<Sheet>,
    pub preset: Preset,
    pub passes: Vec<Pass>,
    /// By the finding's id.
    pub waivers: HashMap<String, String>,
    /// Of the draft, which is where picks have their variants.
    pub walk: Walk,
    /// In order, and the shots that lack one.
    pub picks: Picks,
    pub unpicked: Vec<ShotId>,
}

pub struct Examiner {
    pub studio: Studio,
    pub film: Film,
    pub observer: Observer,
}

pub struct Examined {
    pub shot: Shot,
    pub take: Take,
    pub measures: Result<Measures>,
    pub opinions: Opinions,
    pub playing: Option<Playing>,
}

impl Film {
    /// With the look and cast of the lock, else of the draft.
    pub async fn read(db: &mut Connection, preset: Option<&str>) -> Result<Self> {
        let draft = store::draft::draft(db).await?;
        let walk = draft.walk().unwrap_or_default();
        let picks = picks(&draft.shots, &walk, &store::takes::leading(db).await?);
        let picked: HashSet<_> = picks.iter().map(|(_, take)| take.slot()).collect();
        let lacks_one = |shot: &&ShotId| walk.slots(shot).any(|slot| !picked.contains(&slot));
        let unpicked = draft.shots.iter().map(|shot| &shot.id).filter(lacks_one).cloned().collect();
        let frozen = store::draft::lock(db).await?.map_or(draft, |lock| lock.frozen);
        let (project, preset) = (store::draft::project(db).await?, presets::platform(preset)?);
        Ok(Self {
            project,
            look: frozen.look,
            cast: frozen.cast,
            preset,
            passes: Pass::ALL.to_vec(),
            waivers: store::qc::waivers(db).await?,
            walk,
            picks,
            unpicked,
        })
    }

    /// Held to the platform of the last QC run, where that still exists.
    pub(crate) async fn as_last_checked(db: &mut Connection) -> Result<Self> {
        let preset = store::qc::runs(db).await?.into_iter().next().and_then(|run| run.report.preset);
        Self::read(db, preset.as_deref().filter(|&name| presets::platform(Some(name)).is_ok())).await
    }

    /// The picks round a take, and its place among them. In a story that branches, those on a way through it.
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

    pub fn sequence<'a>(&'a self, subjects: &'a [Subject<'a>], references: &'a [Measures]) -> Sequence<'a> {
        let film = Some((self.project.size, self.project.rate));
        Sequence { subjects, references, preset: &self.preset, film, passes: &self.passes }
    }
}

impl Examiner {
    pub fn new(studio: &Studio, film: Film, effort: Effort) -> Self {
        Self { studio: studio.clone(), film, observer: Observer::new(effort, Some(studio.cache_folder("opinions"))) }
    }

    pub(crate) fn examine_all(
        &mut self,
        takes: impl IntoIterator<Item = (Shot, Take), IntoIter: ExactSizeIterator>,
        progress: &Progress,
    ) -> Result<Vec<Examined>> {
        let takes = takes.into_iter();
        let total = takes.len() as u32;
        takes.zip(0..).map(|((shot, take), done)| self.examine(shot, take, &progress.part(done, 1, total))).collect()
    }

    pub(crate) fn examine(&mut self, mut shot: Shot, take: Take, progress: &Progress) -> Result<Examined> {
        progress.step(0, 1)?;
        if let Some(frames) = take.trimmed_frames() {
            shot.parts.seconds = Some(self.film.project.rate.seconds(frames));
        }
        let shares = if self.observer.effort() == Effort::Kept { 1 } else { 4 };
        let clip = self.studio.clip(&take);
        let measures =
            clip.clone().and_then(|clip| self.studio.measures(&take.media, || Ok(clip), &progress.part(0, 1, shares)));
        let measures = damage_or_stop(measures)?;
        let opinions = match (clip, &measures) {
            (Ok(clip), Ok(_)) => self.opinions(&shot, &take, &clip, &progress.part(1, shares - 1, shares))?,
            _ => Opinions::default(),
        };
        Ok(Examined { shot: self.film.in_its_light(shot, &take), take, measures, opinions, playing: None })
    }

    fn opinions(&mut self, shot: &Shot, take: &Take, clip: &Clip, progress: &Progress) -> Result<Opinions> {
        let seen = &self.film.variant_of(take).seen;
        let named: Vec<_> = featured(shot, &self.film.cast).into_iter().map(|sheet| sheet.as_seen(seen)).collect();
        let is_sought = |sheet: &&Sheet| sheet.kind != CastKind::Place && !shot.footage;
        let cast: Vec<_> =
            named.iter().filter(is_sought).map(|sheet| self.wanted(&sheet.name, sheet, &sheet.stills)).collect();
        let passes = self.film.passes.clone();
        let watch = Watch {
            clip,
            hash: take.media.hash(),
            used: self.used(shot, take),
            cast: &cast,
            may_morph: !(is_animatic(take) || take.info.still || shot.footage),
            meant: &sight::meant(shot, &Vec::from_iter(&named)),
            passes: &passes,
        };
        let mut opinions = self.observer.opinions(&watch, progress)?;
        if passes.contains(&Pass::Continuity) && !shot.footage {
            opinions.states = self.states(take, &named, &watch, &progress.unseen())?;
            opinions.returns = self.revisits(take, &watch, &progress.unseen())?;
        }
        Ok(opinions)
    }

    /// The measures of the look's references, and what is said of those that cannot be read.
    pub fn references(&self) -> Result<(Vec<Measures>, Vec<Skipped>)> {
        let (mut references, mut skipped) = (Vec::new(), Vec::new());
        for reference in self.film.look.references.iter().filter(|_| self.film.passes.contains(&Pass::Continuity)) {
            let open = || Clip::open_still(&self.studio.media_path(&reference.image));
            match damage_or_stop(self.studio.measures(&reference.image, open, &Progress::default()))? {
                Ok(measures) => references.push(measures),
                Err(error) => skipped.push(Skipped::new("look", format!("A reference could not be read: {error}"))),
            }
        }
        Ok((references, skipped))
    }
}

impl Examined {
    pub fn subject(&self) -> Subject<'_> {
        let Self { shot, take, measures, opinions, playing } = self;
        Subject {
            name: format!("shot {}", take.shot_label()),
            key: take.id.to_string(),
            shot: Some(shot),
            take: Some(take.id),
            first_frame: take.first_frame,
            playing: *playing,
            is_animatic: is_animatic(take),
            read: measures.as_ref().map(|measures| (&take.info, measures)).map_err(Clone::clone),
            opinions: opinions.clone(),
        }
    }
}

pub fn subjects(examined: &[Examined]) -> Vec<Subject<'_>> {
    examined.iter().map(Examined::subject).collect()
}

/// A camera that moves over one still.
fn is_animatic(take: &Take) -> bool {
    take.recipe.as_ref().is_some_and(|recipe| recipe.kind().is_local())
}

impl Studio {
    pub(super) fn measures_path(&self, media: &MediaId) -> std::path::PathBuf {
        self.cache_folder("measures").join(format!("{}-{MEASURES_VERSION}.json", media.hash()))
    }

    /// Cached by content, so that a file is decoded once however often it is checked.
    pub(super) fn measures(
        &self,
        media: &MediaId,
        open: impl FnOnce() -> Result<Clip>,
        progress: &Progress,
    ) -> Result<Measures> {
        kept(&self.measures_path(media), || shotlock_qc::measure(&settings::ffmpeg()?, &open()?, progress))
    }
}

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
    take::Take,
};
use shotlock_qc::{
    MEASURES_VERSION, Measures, Sequence, Subject,
    sight::{self, Opinions},
};

use super::{
    Picks, damage_or_stop,
    observer::{Effort, Observer, Wanted, Watch},
    picks,
};
use crate::{
    Studio, presets, settings,
    store::{self, Connection},
};

/// What takes are held to.
pub struct Film {
    pub project: Project,
    pub look: Look,
    pub cast: Vec<Sheet>,
    pub preset: Preset,
    pub passes: Vec<Pass>,
    /// By the finding's id.
    pub waivers: HashMap<String, String>,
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
}

impl Film {
    /// With the look and cast of the lock, else of the draft.
    pub async fn read(db: &mut Connection, preset: Option<&str>) -> Result<Self> {
        let frozen = match store::draft::lock(db).await? {
            Some(lock) => lock.frozen,
            None => store::draft::draft(db).await?,
        };
        let (project, preset) = (store::draft::project(db).await?, presets::platform(preset)?);
        Ok(Self {
            project,
            look: frozen.look,
            cast: frozen.cast,
            preset,
            passes: Pass::ALL.to_vec(),
            waivers: store::qc::waivers(db).await?,
        })
    }

    /// Held to the platform of the last QC run, where that still exists.
    pub(crate) async fn as_last_checked(db: &mut Connection) -> Result<Self> {
        let preset = store::qc::last_run(db).await?.report.preset;
        Self::read(db, preset.as_deref().filter(|&name| presets::platform(Some(name)).is_ok())).await
    }

    pub fn sequence<'a>(&'a self, subjects: &'a [Subject<'a>], references: &'a [Measures]) -> Sequence<'a> {
        let film = Some((self.project.size, self.project.rate));
        Sequence { subjects, references, preset: &self.preset, film, passes: &self.passes }
    }
}

/// The picks in order, and the shots that have none.
pub async fn read_picks(db: &mut Connection) -> Result<(Picks, Vec<ShotId>)> {
    let shots = store::draft::shots(db).await?;
    let picks = picks(&shots, &store::takes::leading(db).await?);
    let picked: HashSet<_> = picks.iter().map(|(shot, _)| &shot.id).collect();
    let unpicked = shots.iter().map(|shot| &shot.id).filter(|id| !picked.contains(id)).cloned().collect();
    Ok((picks, unpicked))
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

    pub(crate) fn examine(&mut self, shot: Shot, take: Take, progress: &Progress) -> Result<Examined> {
        progress.step(0, 1)?;
        let shares = if self.observer.effort() == Effort::Kept { 1 } else { 4 };
        let clip = self.studio.clip(&take);
        let measures =
            clip.clone().and_then(|clip| self.studio.measures(&take.media, || Ok(clip), &progress.part(0, 1, shares)));
        let measures = damage_or_stop(measures)?;
        let opinions = match (clip, &measures) {
            (Ok(clip), Ok(_)) => self.opinions(&shot, &take, &clip, &progress.part(1, shares - 1, shares))?,
            _ => Opinions::default(),
        };
        Ok(Examined { shot, take, measures, opinions })
    }

    fn opinions(&mut self, shot: &Shot, take: &Take, clip: &Clip, progress: &Progress) -> Result<Opinions> {
        let (named, rate, info) = (featured(shot, &self.film.cast), self.film.project.rate, &take.info);
        let wanted = |sheet: &&Sheet| Wanted {
            name: sheet.name.clone(),
            kind: sheet.kind,
            ids: sheet.stills.iter().map(|still| still.image.clone()).collect(),
            stills: sheet.stills.iter().map(|still| (self.studio.media_path(&still.image), still.focus)).collect(),
        };
        let cast: Vec<_> =
            named.iter().filter(|sheet| sheet.kind != CastKind::Place && !shot.footage).map(wanted).collect();
        let own = |frames| info.rate.frames(rate.seconds(frames));
        let first = own(take.first_frame).min(info.frames.saturating_sub(1));
        let watch = Watch {
            clip,
            hash: take.media.hash(),
            used: first..info.frames.min(first + own(shot.frames(rate)).max(1)),
            cast: &cast,
            may_morph: !(is_animatic(take) || info.still || shot.footage),
            meant: &sight::meant(shot, &named),
            passes: &self.film.passes,
        };
        self.observer.opinions(&watch, progress)
    }

    /// The measures of the look's references, and what is said of those that cannot be read.
    pub fn references(&self) -> Result<(Vec<Measures>, Vec<Skipped>)> {
        let (mut references, mut skipped) = (Vec::new(), Vec::new());
        for reference in self.film.look.references.iter().filter(|_| self.film.passes.contains(&Pass::Continuity)) {
            let open = || Clip::open_still(&self.studio.media_path(&reference.image));
            match damage_or_stop(self.studio.measures(&reference.image, open, &Progress::default()))? {
                Ok(measures) => references.push(measures),
                Err(error) => {
                    let reason = format!("A reference could not be read: {error}");
                    skipped.push(Skipped { check: "look".into(), reason, shots: Vec::new() });
                }
            }
        }
        Ok((references, skipped))
    }
}

impl Examined {
    pub fn subject(&self) -> Subject<'_> {
        let Self { shot, take, measures, opinions } = self;
        Subject {
            name: format!("shot {}", shot.id),
            key: take.id.to_string(),
            shot: Some(shot),
            take: Some(take.id),
            first_frame: take.first_frame,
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

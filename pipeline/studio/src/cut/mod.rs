//! A project's cuts, laid out over its shots and picks.

mod change;
mod preview;
mod speech;

use std::{
    collections::HashMap,
    env,
    path::{Path, PathBuf},
};

use shotlock_export::{Render, wave_of};
use shotlock_model::{
    Error, Result,
    cut::{Attachment, Bus, Cut, Edit, Item, MAIN_CUT, Material, Source, Wave},
    error::AtPath,
    id::{MediaId, ShotId},
    lock::Draft,
    preset::Preset,
    project::Project,
    shot::Shot,
    take::{self, Take, Verdict},
    words,
};
use tempfile::TempDir;

pub use self::speech::{say, voices};
pub(crate) use self::{
    preview::Shown,
    speech::{check_voice, licence_of_voice},
};
use crate::{Studio, blocking, cache::kept, proxies::is_plain_file, settings, store};

/// One edit, with all that it is laid out over. Its methods block.
pub(crate) struct Bench {
    pub studio: Studio,
    pub project: Project,
    pub draft: Draft,
    pub preset: Preset,
    /// Oldest first.
    pub takes: Vec<Take>,
    pub edit: Edit,
    stored: Vec<Edit>,
    sources: HashMap<ShotId, Source>,
    places: HashMap<ShotId, usize>,
    /// A project that cannot be written to has no cache, but can still be exported.
    spare_cache: Option<TempDir>,
}

fn source_of(take: &Take) -> Source {
    let start = take.recipe.as_ref().and_then(|recipe| recipe.start.as_ref());
    Source {
        take: take.id,
        media: take.media.clone(),
        info: take.info.clone(),
        first_frame: take.first_frame,
        picked: take.verdict == Some(Verdict::Picked) && take.role.is_clip(),
        stale: take.stale,
        plate: start.map(|start| start.still.clone()).filter(|still| still.focus.is_some()),
    }
}

/// With the main one first.
fn names(stored: &[Edit]) -> Vec<String> {
    let others = stored.iter().map(|edit| edit.name.as_str()).filter(|&name| name != MAIN_CUT);
    [MAIN_CUT].into_iter().chain(others).map(Into::into).collect()
}

fn find(stored: &[Edit], name: &str) -> Result<Edit> {
    let name = name.trim().to_lowercase();
    let found = stored.iter().find(|edit| edit.name.to_lowercase() == name).cloned();
    let missing =
        || Error::not_found(format!("There is no cut \"{name}\". Use one of: {}.", words::list(names(stored))));
    let edit = found.or_else(|| (name == MAIN_CUT).then(|| Edit::named(MAIN_CUT))).ok_or_else(missing)?;
    edit.validate().map(|()| edit)
}

impl Studio {
    /// Where a shot has no pick, its best take stands in.
    pub(crate) async fn bench(&self, name: Option<&str>, preset: Preset) -> Result<Bench> {
        let db = &mut *self.db.read().await?;
        let (project, draft) = (store::draft::project(db).await?, store::draft::draft(db).await?);
        let (stored, mut takes) = (store::draft::cuts(db).await?, store::takes::every(db).await?);
        self.complete(db, &mut takes).await?;
        let mut by_shot = HashMap::<_, Vec<_>>::new();
        takes.iter().for_each(|take| by_shot.entry(&take.shot).or_default().push(take.clone()));
        let best = by_shot.values().filter_map(|takes| take::best(takes));
        Ok(Bench {
            studio: self.clone(),
            edit: find(&stored, name.unwrap_or(MAIN_CUT))?.following(&draft.shots),
            sources: best.map(|take| (take.shot.clone(), source_of(take))).collect(),
            places: draft.shots.iter().map(|shot| shot.id.clone()).zip(0..).collect(),
            spare_cache: self.db.check_writable().is_err().then(tempfile::tempdir).transpose().at(&env::temp_dir())?,
            project,
            draft,
            preset,
            takes,
            stored,
        })
    }

    /// Of a take, a spoken line or a file in a cut.
    pub async fn wave(&self, media: MediaId) -> Result<Wave> {
        let studio = self.clone();
        blocking(move || studio.wave_of(&media)).await
    }

    fn wave_of(&self, media: &MediaId) -> Result<Wave> {
        let path = self
            .file_of(media)
            .ok_or_else(|| Error::not_found("The file is missing from the project's media folder."))?;
        Ok(self.listen_to(media, &path)?.0)
    }

    /// With its length in seconds.
    fn listen_to(&self, media: &MediaId, path: &Path) -> Result<(Wave, f64)> {
        kept(&self.cache_folder("waves").join(format!("{}.json", media.hash())), || wave_of(&settings::ffmpeg()?, path))
    }

    fn file_of(&self, media: &MediaId) -> Option<PathBuf> {
        [self.media_path(media), speech::folder().join(media.file_name())].into_iter().find(|path| is_plain_file(path))
    }
}

impl Bench {
    pub fn cache(&self) -> PathBuf {
        self.spare_cache.as_ref().map_or_else(|| self.studio.root().join("cache"), |folder| folder.path().into())
    }

    pub fn shot_of(&self, item: &Item) -> Option<&Shot> {
        Some(&self.draft.shots[*self.places.get(item.shot.as_ref()?)?])
    }

    pub fn take_of(&self, item: &Item) -> Option<&Take> {
        let id = item.source.as_ref()?.take;
        self.takes.binary_search_by_key(&id, |take| take.id).ok().map(|at| &self.takes[at])
    }

    fn material(&self) -> Material<'_> {
        let Self { project, preset, sources, draft: Draft { look, cast, shots }, .. } = self;
        Material { project, preset, shots, sources, cast, references: &look.references, palette: &[] }
    }

    /// It speaks the lines that have not been spoken before.
    pub fn laid_out(&self) -> Result<Cut> {
        let Edit { items, pinned, .. } = &self.edit;
        let has_titles = items.iter().any(|item| item.card.is_some())
            || pinned.iter().any(|it| matches!(it.what, Attachment::Title(_)));
        let palette = if has_titles { self.studio.palette_of(&self.draft.look.references) } else { Vec::new() };
        let material = Material { palette: &palette, ..self.material() };
        self.edit.laid_out(&material, &speech::spoken(self.edit.lines(&material)))
    }

    /// As [`Self::laid_out`], with the titles that cannot be drawn and the files that have gone among its troubles.
    pub fn inspected(&self) -> Result<Cut> {
        let mut cut = self.laid_out()?;
        for (id, asset) in
            self.edit.assets().into_iter().filter(|(_, asset)| self.studio.file_of(&asset.media).is_none())
        {
            cut.troubles.push((
                id.into(),
                format!("{} is missing from the project's media folder. Choose it again.", asset.name),
            ));
        }
        let is_told = |id: &String| cut.troubles.iter().any(|(told, _)| told == id);
        let of_text = if cut.titles.is_empty() && cut.captions.is_empty() {
            Vec::new()
        } else {
            self.rendering(&cut, false, |render| Ok(render.text_troubles()))?
        };
        let of_text: Vec<_> =
            of_text.into_iter().filter(|(id, _)| !is_told(id)).map(|(id, error)| (id, error.message)).collect();
        cut.troubles.extend(of_text);
        cut.troubles.dedup();
        Ok(cut)
    }

    pub fn rendering<T>(&self, cut: &Cut, draft: bool, work: impl FnOnce(&Render) -> Result<T>) -> Result<T> {
        work(&Render {
            ffmpeg: &settings::ffmpeg()?,
            cut,
            draft,
            media: [&self.studio.media_folder(), &speech::folder()],
            cache: &self.cache(),
            find_subject: shotlock_generate::animatic::subject_of,
        })
    }

    /// Those of the music, as frames of the film.
    fn beats(&self, cut: &Cut) -> Vec<u32> {
        let mut frames = Vec::new();
        for music in cut.strands.iter().filter(|strand| strand.what.bus == Bus::Music) {
            let beats = self.studio.wave_of(&music.what.file.media).unwrap_or_default().beats;
            let heard = beats.into_iter().map(|at| at - music.what.skip_seconds).filter(|&at| at >= 0.0);
            frames.extend(heard.map(|at| music.start + cut.rate.frames(at)).filter(|&frame| frame <= music.end()));
        }
        frames
    }
}

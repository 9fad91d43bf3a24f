//! A project's cuts, laid out over its shots and picks.

mod change;
mod colour;
mod preview;
mod speech;
mod story;
mod subjects;

use std::{
    collections::{HashMap, HashSet},
    env,
    path::{Path, PathBuf},
    sync::{Arc, LazyLock},
};

use shotlock_api::{GetDeparture, GetWave};
use shotlock_export::Render;
use shotlock_macros::handler;
use shotlock_model::{
    Error, Result,
    error::AtPath,
    id::{MediaId, ShotId},
    lock::Draft,
    preset::Preset,
    project::Project,
    rollout::Origin,
    shot::Shot,
    sound::SoundTrack,
    story::ShotVariant,
    take::{DRAWN, Take, Verdict},
    words,
};
use shotlock_snapshot::Snapshot;
use shotlock_support::cached;
use shotlock_timeline::{
    cut::{Attachment, Bus, Conversations, Cut, Departure, Edit, Framing, Item, MAIN_CUT, Material, Source, Wave},
    explain::Explainer,
};
use tempfile::TempDir;

use crate::{Context, Store, blocking, look::palette_of, presets, previews::is_plain_file, store};

pub(crate) use self::{
    change::{cut_changes, followed, stage_file},
    colour::data_url,
    preview::Shown,
    speech::{check_voice, licence_of_voice, speak, write_wav},
};

/// One edit, with all that it is laid out over. Its methods block, and a clone is cheap.
#[derive(Clone)]
pub(crate) struct CutContext {
    pub store: Store,
    pub project: Project,
    pub draft: Arc<Draft>,
    pub preset: Preset,
    /// The takes that the cut shows, with every take that they were made from. The oldest comes first.
    pub takes: Arc<Vec<Take>>,
    pub edit: Edit,
    pub explainer: Option<Explainer>,
    pub snapshot: Arc<Snapshot>,
    /// What shows each variant, each shot by its first variant, and each item that shows another.
    slots: Arc<HashMap<ShotVariant, Source>>,
    sources: Arc<HashMap<ShotId, Source>>,
    variants: Arc<HashMap<String, Option<Source>>>,
    places: Arc<HashMap<ShotId, usize>>,
    conversations: Arc<Conversations>,
    /// A project that cannot be written to has no cache, but can still be exported.
    spare_cache: Option<Arc<TempDir>>,
}

/// `takes` are the project's, oldest first.
fn source_of(take: &Take, takes: &[Take], explainer: Option<&Explainer>) -> Source {
    let own_origin = |take: &Take| {
        if take.generator == DRAWN {
            Some(Origin::Drawn)
        } else if take.recipe.is_some() || take.embedded.is_some() {
            Some(Origin::Generated)
        } else {
            let is_a_figure = take.is_an_imported_still() && explainer.is_some_and(|it| !it.sources.is_empty());
            is_a_figure.then_some(Origin::Drawn).or_else(|| explainer?.rollout(&take.media)?.origin)
        }
    };
    let start = take.recipe.as_ref().and_then(|recipe| recipe.start.as_ref());
    let spoken = take.lineage(takes).find_map(|take| take.recipe.as_ref()?.speech.as_ref());
    Source {
        take: take.id,
        media: take.media.clone(),
        info: take.info.clone(),
        first_frame: take.first_frame,
        trimmed_frames: take.trimmed_frames(),
        footage: take.footage(takes).clone(),
        picked: take.verdict == Some(Verdict::Picked) && take.role.is_clip(),
        stale: take.stale,
        origin: take.lineage(takes).find_map(own_origin),
        line: spoken.filter(|_| take.info.sound.is_some()).map(|speech| speech.line.clone()),
        plate: start.map(|start| start.still.clone()).filter(|still| still.focus.is_some()),
    }
}

/// The names of the cuts, with the main cut first.
fn names(stored: &[Edit]) -> Vec<String> {
    let others = stored.iter().map(|edit| edit.name.as_str()).filter(|&name| name != MAIN_CUT);
    [MAIN_CUT].into_iter().chain(others).map(Into::into).collect()
}

pub(crate) fn find(stored: &[Edit], name: &str) -> Result<Edit> {
    let name = name.trim().to_lowercase();
    let found = stored.iter().find(|edit| edit.name.to_lowercase() == name).cloned();
    let missing =
        || Error::not_found(format!("There is no cut \"{name}\". Use one of: {}.", words::list(names(stored))));
    let edit = found.or_else(|| (name == MAIN_CUT).then(|| Edit::named(MAIN_CUT))).ok_or_else(missing)?;
    edit.validate().map(|()| edit)
}

#[handler]
async fn get_departure(cx: &Context, _: GetDeparture) -> Result<Departure> {
    let snapshot = cx.snapshot().await?;
    Ok(find(&snapshot.cuts, MAIN_CUT)?.following(&snapshot.draft.shots).departure(&snapshot.draft.shots))
}

#[handler]
async fn get_wave(cx: &Context, GetWave { media }: GetWave) -> Result<Wave> {
    let store = cx.store.clone();
    let info = store::takes::info_of(&mut *cx.store.db.read().await?, &media).await?;
    let tracks = info.and_then(|info| info.sound).map(|sound| sound.tracks).unwrap_or_default();
    blocking(move || wave_of(&store, &media, &tracks)).await
}

fn wave_of(store: &Store, media: &MediaId, tracks: &[SoundTrack]) -> Result<Wave> {
    let path = file_of(store, media)
        .ok_or_else(|| Error::not_found("The file is missing from the project's media folder."))?;
    Ok(listen_to(store, media, &path, tracks)?.0)
}

/// Gives the file's waveform and its length in seconds.
pub(super) fn listen_to(store: &Store, media: &MediaId, path: &Path, tracks: &[SoundTrack]) -> Result<(Wave, f64)> {
    cached(&store.cache_folder("waves").join(format!("{}.json", media.hash())), || {
        shotlock_export::wave_of(&store.machine.ffmpeg()?, path, tracks)
    })
}

pub(crate) fn file_of(store: &Store, media: &MediaId) -> Option<PathBuf> {
    [store.media_path(media), speech::folder(&store.machine).join(media.file_name())]
        .into_iter()
        .find(|path| is_plain_file(path))
}

impl CutContext {
    /// Where a shot has no pick, its best take stands in.
    pub async fn of(store: &Store, snapshot: Arc<Snapshot>, cut: Option<&str>, preset: Option<&str>) -> Result<Self> {
        let preset = presets::platform(&store.machine, preset)?;
        let (draft, explainer) = (snapshot.draft.clone(), snapshot.explainer.as_deref().cloned());
        let of_removed_shots = snapshot.takes.leads(&snapshot.removed_shots);
        let leads: HashSet<_> =
            snapshot.leads().values().chain(of_removed_shots.values()).map(|lead| lead.id).collect();
        // The credits name the models behind painted stills and made sounds too.
        let studies = snapshot.removed_shots.iter().filter(|shot| shot.id.is_of_a_study());
        let studies = studies.flat_map(|slot| snapshot.takes.of_shot(&slot.id)).map(|row| row.id);
        let takes = store.takes_with_forebears(&snapshot, leads.iter().copied().chain(studies).collect()).await?;
        let shown = takes.iter().filter(|take| leads.contains(&take.id));
        let slots: HashMap<_, _> =
            shown.map(|take| (take.slot(), source_of(take, &takes, explainer.as_ref()))).collect();
        let first_variant = |shot: &Shot| {
            let source = snapshot.walk_or_plain().slots(&shot.id).find_map(|slot| slots.get(&slot))?;
            Some((shot.id.clone(), source.clone()))
        };
        let spare_cache = match store.db.check_writable() {
            Ok(()) => None,
            Err(_) => Some(Arc::new(tempfile::tempdir().at(&env::temp_dir())?)),
        };
        Ok(Self {
            store: store.clone(),
            edit: find(&snapshot.cuts, cut.unwrap_or(MAIN_CUT))?.following(&draft.shots),
            sources: Arc::new(draft.shots.iter().chain(&*snapshot.removed_shots).filter_map(first_variant).collect()),
            places: Arc::new(draft.shots.iter().map(|shot| shot.id.clone()).zip(0..).collect()),
            variants: Arc::default(),
            conversations: story::first_conversations(&snapshot).into(),
            slots: slots.into(),
            project: snapshot.project.clone(),
            takes: takes.into(),
            spare_cache,
            draft,
            preset,
            explainer,
            snapshot,
        })
    }

    pub fn cache(&self) -> PathBuf {
        self.spare_cache
            .as_ref()
            .map_or_else(|| self.store.root().join(crate::project::CACHE), |folder| folder.path().into())
    }

    pub fn shot(&self, id: &ShotId) -> Option<&Shot> {
        Some(&self.draft.shots[*self.places.get(id)?])
    }

    pub fn shot_of(&self, item: &Item) -> Option<&Shot> {
        self.shot(item.shot.as_ref()?)
    }

    pub(crate) fn take_of(&self, item: &Item) -> Option<&Take> {
        let id = item.source.as_ref()?.take;
        self.takes.binary_search_by_key(&id, |take| take.id).ok().map(|at| &self.takes[at])
    }

    /// The film's title, or empty text where the cut is anonymous.
    pub(crate) fn public_title(&self) -> &str {
        if self.edit.is_anonymous { "" } else { &self.project.title }
    }

    /// The item's own line, or else its shot's, as it is said.
    pub(crate) fn line_of(&self, item: &Item) -> Option<String> {
        self.material().line_of(self.edit.items.iter().find(|own| own.id == item.id)?, self.shot_of(item))
    }

    /// Each item's line, and then each caption, on a line of its own.
    pub(crate) fn words_said(&self, cut: &Cut) -> String {
        let lines = cut.items.iter().filter_map(|item| self.line_of(item));
        let captions = self
            .edit
            .pinned
            .iter()
            .filter_map(|it| if let Attachment::Caption(text) = &it.what { Some(text.clone()) } else { None });
        lines.chain(captions).map(|text| text.replace('\n', " ") + "\n").collect()
    }

    pub(crate) fn material(&self) -> Material<'_> {
        static NO_WAVES: LazyLock<HashMap<MediaId, Wave>> = LazyLock::new(HashMap::new);
        let (Self { project, preset, sources, variants, .. }, Draft { look, cast, shots }) = (self, &*self.draft);
        Material {
            project,
            preset,
            shots,
            removed_shots: &self.snapshot.removed_shots,
            sources,
            variants,
            cast,
            conversations: &self.conversations,
            references: &look.references,
            palette: &[],
            waves: &NO_WAVES,
            facts: self
                .explainer
                .as_ref()
                .filter(|it| !it.facts.is_empty() || self.snapshot.is_an_explainer())
                .map(|it| &*it.facts),
        }
    }

    /// Lays the cut out, and synthesises speech for the lines that have not been spoken before.
    pub fn laid_out(&self) -> Result<Cut> {
        let Edit { items, pinned, .. } = &self.edit;
        let has_titles = items.iter().any(|item| item.card.is_some())
            || pinned.iter().any(|it| matches!(it.what, Attachment::Title(_) | Attachment::Annotation(_)));
        let palette = if has_titles { palette_of(&self.store, &self.draft.look.references) } else { Vec::new() };
        let fitted = self.edit.sounds().filter(|sound| sound.fit).filter_map(|sound| sound.file.as_ref());
        // A file that is missing is told of by its own diagnostic.
        let waves = fitted
            .filter_map(|file| Some((file.media.clone(), wave_of(&self.store, &file.media, &[]).ok()?)))
            .collect();
        let material = Material { palette: &palette, waves: &waves, ..self.material() };
        let mut cut =
            self.edit.laid_out(&material, &speech::spoken(&self.store.machine, self.edit.lines(&material)))?;
        if cut.clips().any(|clip| clip.framing == Framing::Follow) {
            cut.finder = self.finder();
        }
        self.fit_slides(&mut cut);
        Ok(cut)
    }

    /// As [`Self::laid_out`], but also adds diagnostics for titles that cannot be drawn and for missing files.
    pub(crate) fn inspected(&self) -> Result<Cut> {
        let mut cut = self.laid_out()?;
        for (id, asset) in
            self.edit.assets().into_iter().filter(|(_, asset)| file_of(&self.store, &asset.media).is_none())
        {
            cut.diagnostics.push((
                id.into(),
                format!("{} is missing from the project's media folder. Choose it again.", asset.name),
            ));
        }
        let is_told = |id: &String| cut.diagnostics.iter().any(|(told, _)| told == id);
        let diagnostics = |render: &Render| {
            let of_signals =
                cut.annotations.iter().filter_map(|it| Some((it.id.clone(), render.signal(&it.what).err()?)));
            Ok(render.text_errors().into_iter().chain(of_signals).collect())
        };
        let is_bare = cut.titles.is_empty() && cut.captions.is_empty() && cut.annotations.is_empty();
        let of_text = if is_bare { Vec::new() } else { self.rendering(&cut, false, diagnostics)? };
        let of_text: Vec<_> =
            of_text.into_iter().filter(|(id, _)| !is_told(id)).map(|(id, error)| (id, error.message)).collect();
        cut.diagnostics.extend(of_text);
        cut.diagnostics.dedup();
        Ok(cut)
    }

    pub(crate) fn rendering<T>(&self, cut: &Cut, draft: bool, work: impl FnOnce(&Render) -> Result<T>) -> Result<T> {
        work(&Render {
            ffmpeg: &self.store.machine.ffmpeg()?,
            cut,
            draft,
            media: [&self.store.media_folder(), &speech::folder(&self.store.machine), &self.slides_folder()],
            cache: &self.cache(),
            find_subject: shotlock_generate::animatic::subject_of,
            map_subjects: &|footage, block| self.map_subjects(footage, block),
            excerpt: None,
        })
    }

    /// The beats of the music, as frames of the film.
    fn beats(&self, cut: &Cut) -> Vec<u32> {
        let mut frames = Vec::new();
        for music in cut.sound_clips.iter().filter(|sound_clip| sound_clip.what.bus == Bus::Music) {
            let beats = wave_of(&self.store, &music.what.file.media, &[]).unwrap_or_default().beats;
            let heard = beats.into_iter().map(|at| at - music.what.skip_seconds).filter(|&at| at >= 0.0);
            frames.extend(heard.map(|at| music.start + cut.rate.frames(at)).filter(|&frame| frame <= music.end()));
        }
        frames
    }
}

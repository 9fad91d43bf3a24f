//! What people have decided in a project, as TOML that diffs well. Takes and the history stay in the project.

mod apply;
pub(crate) mod cuts;
mod files;
mod log;
mod merge;
pub(crate) mod story;

use std::{
    collections::{HashMap, HashSet},
    fs,
    path::{Path, PathBuf},
};

use cuts::{CUTS_FILE, FILES_FOLDER};
use files::*;
use log::Point;
use serde::Serialize;
use shotlock_api::{WriteDump, Written};
use shotlock_macros::handler;
use shotlock_model::{
    Result,
    error::AtPath,
    id::{MediaId, ShotId, TakeId},
    lines::CharacterLine,
    lock::Draft,
    note::Note,
    project::Project,
    take::{Flag, Take},
};
use shotlock_snapshot::Snapshot;
use shotlock_support::{PartialFile, hash_file};
use shotlock_timeline::{cut::Edit, explain::Explainer};

use crate::{
    Context, Store,
    dump::{
        apply::is_unedited_dump,
        log::{log_dump, was_dumped_into},
    },
    project::check_output,
    store::{self, Connection},
    toml_file,
};

/// All that a dump is made from, or applied to.
struct State {
    project: Project,
    draft: Draft,
    retired: Vec<ShotId>,
    takes: Vec<Take>,
    states: HashMap<TakeId, String>,
    flags: HashMap<ShotId, Flag>,
    notes: Vec<Note>,
    waivers: HashMap<String, String>,
    cuts: Vec<Edit>,
    explainer: Option<Explainer>,
    lines: Vec<CharacterLine>,
}

impl State {
    /// `db` is at the snapshot's revision.
    async fn read(db: &mut Connection, snapshot: &Snapshot) -> Result<Self> {
        let with_a_state = snapshot.takes.iter().filter(|row| !row.state.is_empty() || !row.variant.is_empty());
        Ok(Self {
            project: snapshot.project.clone(),
            draft: Draft::clone(&snapshot.draft),
            retired: snapshot.retired_ids(),
            takes: store::takes::every(db).await?,
            states: with_a_state.map(|row| (row.id, row.state.clone())).collect(),
            flags: snapshot.listed_flags(),
            notes: snapshot.notes_of(None),
            waivers: HashMap::clone(&snapshot.waivers),
            cuts: snapshot.cuts.to_vec(),
            explainer: snapshot.explainer.as_deref().cloned(),
            lines: snapshot.lines.to_vec(),
        })
    }

    fn project_file(&self) -> ProjectFile {
        let Project { title, size, rate, logline, notes, target_seconds, budget, strictness, .. } =
            self.project.clone();
        ProjectFile { format: DUMP_FORMAT, title, size, rate, logline, notes, target_seconds, budget, strictness }
    }

    fn look_file(&self) -> LookFile {
        let look = &self.draft.look;
        let sheets = self.draft.cast.iter().map(|sheet| SheetEntry {
            name: sheet.name.clone(),
            kind: sheet.kind,
            description: sheet.description.clone(),
            voice: sheet.voice.clone(),
            manner: sheet.manner.clone(),
            knows: sheet.knows.clone(),
            off_limits: sheet.off_limits.clone(),
            variable: sheet.variables.iter().map(|it| story::VariableEntry::of(it, StillEntry::of)).collect(),
            still: sheet.stills.iter().map(StillEntry::of).collect(),
        });
        let reference = look.references.iter().map(StillEntry::of).collect();
        LookFile { style: look.style.clone(), avoid: look.avoid.clone(), reference, cast: sheets.collect() }
    }

    fn review_file(&self) -> ReviewFile {
        let noted: HashSet<_> =
            self.notes.iter().map(|note| note.take).chain(self.flags.values().filter_map(|flag| flag.take)).collect();
        let is_trimmed = |take: &Take| take.first_frame > 0 || take.end_frame.is_some();
        let is_mentioned = |take: &&Take| take.verdict.is_some() || is_trimmed(take) || noted.contains(&take.id);
        let mut waiver: Vec<_> = self
            .waivers
            .iter()
            .map(|(finding, reason)| WaiverEntry { finding: finding.clone(), reason: reason.clone() })
            .collect();
        waiver.sort_by(|a, b| a.finding.cmp(&b.finding));
        ReviewFile {
            take: self.takes.iter().filter(is_mentioned).map(TakeEntry::of).collect(),
            flag: self
                .draft
                .shots
                .iter()
                .filter_map(|shot| Some(FlagEntry::of(&shot.id, self.flags.get(&shot.id)?)))
                .collect(),
            note: self.notes.clone(),
            waiver,
        }
    }
}

/// A file of a dump, with its text.
struct TextFile {
    path: PathBuf,
    text: String,
}

impl TextFile {
    fn new(path: PathBuf, value: &impl Serialize) -> Result<Self> {
        Ok(Self { text: toml_file::text(&path, value)?, path })
    }
}

impl State {
    /// The project's file comes last, so that a half-written dump is not taken for a dump.
    fn text_files(&self, folder: &Path) -> Result<Vec<TextFile>> {
        let mut files = Vec::new();
        if !self.cuts.is_empty() || folder.join(CUTS_FILE).exists() {
            files.push(TextFile::new(folder.join(CUTS_FILE), &self.cuts_file())?);
        }
        if !self.lines.is_empty() || folder.join(LINES_FILE).exists() {
            files.push(TextFile::new(folder.join(LINES_FILE), &LinesFile { line: self.lines.clone() })?);
        }
        if let Some(explainer) = &self.explainer {
            files.push(TextFile::new(folder.join(EXPLAINER_FILE), explainer)?);
        }
        let shot = self.draft.shots.iter().map(|shot| ShotEntry::of(shot, self.project.rate)).collect();
        files.push(TextFile::new(folder.join(SHOTS_FILE), &ShotsFile { shot })?);
        files.push(TextFile::new(folder.join(LOOK_FILE), &self.look_file())?);
        files.push(TextFile::new(folder.join(REVIEW_FILE), &self.review_file())?);
        files.push(TextFile::new(folder.join(PROJECT_FILE), &self.project_file())?);
        Ok(files)
    }
}

#[handler]
async fn write_dump(cx: &Context, WriteDump { folder, force }: WriteDump) -> Result<Written> {
    let folder = folder.as_path();
    check_output(&cx.store, &folder.join(PROJECT_FILE))?;
    let (mut db, snapshot) = cx.store.read().await?;
    let state = State::read(&mut db, &snapshot).await?;
    let now = Point::after(store::history::entries(&mut db, None, 0, Some(1)).await?.last());
    drop(db);

    let (files, outputs) = (state.text_files(folder)?, cx.store.outputs(force));
    files.iter().for_each(|file| outputs.adopt_if_same(&file.path, &file.text));
    let paths = || files.iter().map(|file| &file.path);
    let holds_an_unlogged_dump = folder.join(PROJECT_FILE).exists() && !was_dumped_into(&cx.store, folder);
    if holds_an_unlogged_dump
        && outputs.check(paths()).is_err()
        && is_unedited_dump(&cx.store, folder).await.unwrap_or(false)
    {
        paths().for_each(|path| outputs.adopt(path));
    }
    outputs.check(paths())?;

    let stills = state.draft.files().into_iter().map(|(media, _)| media);
    dump_media(&cx.store, &stills.collect(), &folder.join(STILLS_FOLDER))?;
    let of_slides = state.explainer.iter().flat_map(|it| &it.slides).flat_map(|slide| &slide.files);
    let assets =
        state.cuts.iter().flat_map(Edit::assets).map(|(_, asset)| asset).chain(of_slides).map(|asset| &asset.media);
    dump_media(&cx.store, &assets.collect(), &folder.join(FILES_FOLDER))?;
    files.iter().try_for_each(|file| outputs.write(&file.path, file.text.as_bytes()))?;
    log_dump(&cx.store, folder, |log| {
        log.dumped.insert(now);
        if holds_an_unlogged_dump {
            log.unlogged_until = Some(now);
        }
    });
    Ok(Written::at(folder))
}

fn dump_media(store: &Store, used: &HashSet<&MediaId>, folder: &Path) -> Result<()> {
    for media in used.iter().filter(|media| !folder.join(media.file_name()).exists()) {
        let source = store.media_path(media);
        PartialFile::write(&folder.join(media.file_name()), &fs::read(&source).at(&source)?)?;
    }
    // Only what an earlier dump wrote, is unchanged and is still held by the project is cleared away.
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let media = entry.file_name().to_str().and_then(|name| name.parse::<MediaId>().ok());
        let is_spare = |media: MediaId| {
            !used.contains(&media)
                && store.media_path(&media).exists()
                && hash_file(&entry.path()).is_ok_and(|hash| hash == media.hash())
        };
        if media.is_some_and(is_spare) {
            fs::remove_file(entry.path()).at(&entry.path())?;
        }
    }
    Ok(())
}

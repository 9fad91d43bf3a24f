//! What people have decided in a project, as TOML that diffs well. Takes and the history stay in the project.

mod apply;
pub(crate) mod cuts;
mod files;
pub(crate) mod story;

use std::{
    collections::{HashMap, HashSet},
    fs,
    path::Path,
};

use files::*;
use shotlock_media::PartialFile;
use shotlock_model::{
    Result,
    cut::Edit,
    error::AtPath,
    explain::Explainer,
    id::{MediaId, ShotId, TakeId},
    lines::CharacterLine,
    lock::Draft,
    note::Note,
    project::Project,
    take::{Flag, Take},
};

use crate::{
    Studio,
    store::{self, Connection},
    toml_file,
};

/// All that a dump is made from, or applied to.
struct State {
    project: Project,
    draft: Draft,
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
    async fn read(db: &mut Connection) -> Result<Self> {
        Ok(Self {
            project: store::draft::project(db).await?,
            draft: store::draft::draft(db).await?,
            takes: store::takes::every(db).await?,
            states: store::story::states(db).await?,
            flags: store::draft::flags(db).await?,
            notes: store::takes::notes(db, None).await?,
            waivers: store::qc::waivers(db).await?,
            cuts: store::draft::cuts(db).await?,
            explainer: store::draft::explainer(db).await?,
            lines: store::story::lines(db).await?,
        })
    }

    fn project_file(&self) -> ProjectFile {
        let Project { title, size, rate, logline, notes, target_seconds, budget } = self.project.clone();
        ProjectFile { format: DUMP_FORMAT, title, size, rate, logline, notes, target_seconds, budget }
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

impl Studio {
    /// Writes TOML files and the media that they name. The same project always gives the same bytes.
    pub async fn dump(&self, folder: &Path) -> Result<()> {
        self.check_output(&folder.join(PROJECT_FILE))?;
        let state = State::read(&mut *self.db.read().await?).await?;
        let stills = state.draft.files().into_iter().map(|(media, _)| media);
        self.dump_media(&stills.collect(), &folder.join(STILLS_FOLDER))?;
        self.dump_cuts(&state, folder)?;
        if !state.lines.is_empty() || folder.join(LINES_FILE).exists() {
            toml_file::write(&folder.join(LINES_FILE), &LinesFile { line: state.lines.clone() })?;
        }
        state.explainer.iter().try_for_each(|explainer| toml_file::write(&folder.join(EXPLAINER_FILE), explainer))?;
        let shot = state.draft.shots.iter().map(|shot| ShotEntry::of(shot, state.project.rate)).collect();
        toml_file::write(&folder.join(SHOTS_FILE), &ShotsFile { shot })?;
        toml_file::write(&folder.join(LOOK_FILE), &state.look_file())?;
        toml_file::write(&folder.join(REVIEW_FILE), &state.review_file())?;
        toml_file::write(&folder.join(PROJECT_FILE), &state.project_file())
    }

    fn dump_media(&self, used: &HashSet<&MediaId>, folder: &Path) -> Result<()> {
        for media in used.iter().filter(|media| !folder.join(media.file_name()).exists()) {
            let source = self.media_path(media);
            PartialFile::write(&folder.join(media.file_name()), &fs::read(&source).at(&source)?)?;
        }
        // Only what an earlier dump wrote and the project still holds is cleared away.
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let media = entry.file_name().to_str().and_then(|name| name.parse::<MediaId>().ok());
            if media.is_some_and(|media| !used.contains(&media) && self.media_path(&media).exists()) {
                fs::remove_file(entry.path()).at(&entry.path())?;
            }
        }
        Ok(())
    }
}

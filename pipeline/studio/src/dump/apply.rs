//! Makes a dump's edits in a project, as one edit.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    fs,
    path::{Path, PathBuf},
};

use shotlock_api::{AddNote, Applied, ApplyDump, Change, Entry, Event, shot_changes};
use shotlock_macros::handler;
use shotlock_model::{
    Error, ErrorCode, Result,
    id::{MediaId, ShotId, TakeId},
    lines::MAX_LINES,
    look::{Look, Sheet},
    media::Still,
    project::{Project, ProjectEdit},
    shot::{Shot, check_length},
    story::check_variables,
    take::{Flag, Take, Verdict},
    time::Rate,
    words::{self, non_empty},
};
use shotlock_timeline::{cut::Edit, explain::Explainer};

use super::{
    State,
    cuts::CUTS_FILE,
    files::*,
    log::Point,
    merge::{Merge, earlier_state, merge},
};
use crate::{
    Context, Store,
    dump::log::{log_dump, origins},
    file_name, full_path,
    lines::checked_words,
    review::check_note,
    shots::check_count,
    staging::Staging,
    store::{self, history::NewEntry},
    story::stage_track,
    toml_file,
};

struct Dump {
    project: ProjectFile,
    look: LookFile,
    shots: ShotsFile,
    review: ReviewFile,
    cuts: Option<Vec<Edit>>,
    explainer: Option<Box<Explainer>>,
    lines: Option<LinesFile>,
    /// The stored media id of each picture that the dump names.
    media: HashMap<PathBuf, MediaId>,
}

/// What would make the project match a dump, but for its budget.
struct Plan {
    changes: Vec<Change>,
    warnings: Vec<String>,
    /// The dump's files of which some part is ignored.
    partly_read: Vec<&'static str>,
}

const TEXT_FILES: [&str; 7] = [PROJECT_FILE, LOOK_FILE, SHOTS_FILE, REVIEW_FILE, CUTS_FILE, LINES_FILE, EXPLAINER_FILE];

fn stale_dump(folder: &Path, merge: &Merge) -> Error {
    const SHOWN: usize = 30;
    let mut listed: String = merge.later.iter().take(SHOWN).map(|summary| format!("\n{summary}")).collect();
    if merge.later.len() > SHOWN {
        listed += &format!("\nand {} more", merge.later.len() - SHOWN);
    }
    let advice = if merge.has_conflict {
        "Its own edits clash with them. Dump into another folder and make the edits there, or apply it with --force."
    } else {
        "To go back to it all the same, apply it with --force."
    };
    let cause = format!("the dump is older than these decisions, which would be lost. {advice}{listed}");
    Error::new(ErrorCode::StaleDump, cause).about(folder.display())
}

/// Whether the project once had this budget, and was then given another.
fn is_former_budget(budget: Option<f64>, history: &[Entry]) -> bool {
    history.iter().flat_map(|entry| &entry.changes).any(|change| {
        matches!(change, Change::Project { before, after } if before.budget == budget && after.budget != budget)
    })
}

/// A dump may set a budget or lower one. It never lifts one, nor brings back one that has been changed since.
fn budget_after(project: &Project, dumped: Option<f64>, history: &[Entry]) -> Option<f64> {
    let is_lower = dumped.is_some_and(|dumped| project.budget.is_none_or(|budget| dumped < budget));
    if is_lower && !is_former_budget(dumped, history) { dumped } else { project.budget }
}

#[handler]
async fn apply_dump(cx: &Context, ApplyDump { folder, force }: ApplyDump) -> Result<Applied> {
    let folder = folder.as_path();
    let owned = folder.to_owned();
    let (dump, staging) = cx.store.stage(move |staging| Dump::read(&owned, staging)).await?;
    let mut db = cx.edit().await?;
    let snapshot = db.snapshot.clone();
    let state = State::read(&mut db, &snapshot).await?;
    let Plan { mut changes, mut warnings, partly_read } = dump.plan(&state, folder)?;
    let history = store::history::whole_entries(&mut db, 0).await?;

    if !force {
        let mentioned = dump.review.take.iter().map(|entry| entry.id).collect();
        let merge = merge(changes, &mentioned, &history, &origins(&cx.store, folder, &history));
        if merge.has_conflict || merge.edits.is_empty() && !merge.later.is_empty() {
            return Err(stale_dump(folder, &merge));
        }
        if !merge.later.is_empty() {
            let later = words::list(merge.later.iter().map(|summary| format!("\"{summary}\"")));
            warnings
                .push(format!("The dump is older than these decisions, which stay: {later}. --force takes them back."));
        }
        changes = merge.edits;
    }
    let removed: Vec<_> =
        changes.iter().filter(|it| matches!(it, Change::Shot { after: None, .. })).filter_map(Change::shot).collect();
    if !removed.is_empty() {
        let removed = words::list(removed);
        warnings.insert(
            0,
            format!("These shots are not in the dump, so they were removed: {removed}. Undo brings them back."),
        );
    }

    let budget = budget_after(&state.project, dump.project.budget, &history);
    if budget != dump.project.budget {
        warnings.push("The budget stays as it is. `shotlock project set budget=…` changes it.".into());
    }
    match changes.first_mut() {
        Some(Change::Project { after, .. }) => after.budget = budget,
        _ if budget == state.project.budget => {}
        _ => {
            changes.push(Change::Project { after: Project { budget, ..state.project.clone() }, before: state.project })
        }
    }

    staging.store().await?;
    let applied = Applied { changes: changes.len(), warnings };
    if !changes.is_empty() {
        let summary = format!("Applied the dump {}", file_name(&full_path(folder)?));
        let entry =
            db.commit_entry(NewEntry { event: Some(Event::AppliedDump), ..NewEntry::edit(summary, changes) }).await?;
        log_dump(&cx.store, folder, |log| log.applied.extend([Point::after(Some(&entry))]));
    }
    // The edits in the dump's files are in the project now, so the next dump may replace those files.
    let outputs = cx.store.outputs(false);
    for path in TEXT_FILES.iter().filter(|name| !partly_read.contains(name)).map(|name| folder.join(name)) {
        if outputs.is_foreign(&path) {
            outputs.record(&path);
        }
    }
    Ok(applied)
}

/// Whether the folder holds just what the project once held, so that replacing it loses nothing.
pub(super) async fn is_unedited_dump(store: &Store, folder: &Path) -> Result<bool> {
    let owned = folder.to_owned();
    let (dump, _staging) = store.stage(move |staging| Dump::read(&owned, staging)).await?;
    let (mut reading, snapshot) = store.read().await?;
    let db = &mut *reading;
    let state = State::read(db, &snapshot).await?;
    let plan = dump.plan(&state, folder)?;
    let history = store::history::whole_entries(db, 0).await?;
    let is_dumped = |change: &Change| match change {
        Change::Lock { .. } | Change::Suggestion { .. } => false,
        Change::Cut { .. } => dump.cuts.is_some(),
        Change::Line { .. } => dump.lines.is_some(),
        Change::Explainer { .. } => dump.explainer.is_some(),
        _ => true,
    };
    let Some(past) = earlier_state(&plan.changes, &history, is_dumped) else { return Ok(false) };
    if dump.project.budget != state.project.budget && !is_former_budget(dump.project.budget, &history) {
        return Ok(false);
    }
    let has_comments = |name: &&str| {
        let text = shotlock_support::text::decode(&fs::read(folder.join(name)).unwrap_or_default()).text;
        text.lines().any(|line| line.trim_start().starts_with('#') || line.contains("\" #") || line.contains("  #"))
    };
    let was_applied = past.iter().any(|entry| entry.event == Some(Event::AppliedDump));
    Ok(plan.partly_read.is_empty() && (was_applied || !TEXT_FILES.iter().any(has_comments)))
}

impl Dump {
    /// A change of the project's own fields comes first.
    fn plan(&self, state: &State, folder: &Path) -> Result<Plan> {
        let retired = state.retired.clone();
        let in_file = |name| move |error: Error| error.about(folder.join(name).display());
        let project = self.project(state).map_err(in_file(PROJECT_FILE))?;
        let shots = self.shots(state, &retired, project.rate).map_err(in_file(SHOTS_FILE))?;
        let after = Project { budget: state.project.budget, ..project };
        let mut changes = vec![Change::Project { before: state.project.clone(), after }];
        changes.extend(self.look_changes(state).map_err(in_file(LOOK_FILE))?);
        changes.extend(shot_changes(&state.draft.shots, &shots));
        let mut warnings = Vec::new();
        changes.extend(self.review_changes(state, &shots, &mut warnings).map_err(in_file(REVIEW_FILE))?);
        let partly_read = if warnings.is_empty() { Vec::new() } else { vec![REVIEW_FILE] };
        if let Some(after) = self.explainer.clone() {
            changes.push(Change::Explainer { before: state.explainer.clone().map(Box::new), after: Some(after) });
        }
        if let Some(cuts) = &self.cuts {
            let by_name = |cuts: &[Edit]| cuts.iter().map(|edit| (edit.name.clone(), Box::new(edit.clone()))).collect();
            let pairs = paired(by_name(&state.cuts), by_name(cuts));
            changes.extend(pairs.map(|(name, before, after)| Change::Cut { name, before, after, places: None }));
        }
        changes.extend(self.line_changes(state).map_err(in_file(LINES_FILE))?);
        changes.retain(|change| !change.changes_nothing());
        Ok(Plan { changes, warnings, partly_read })
    }

    fn read(folder: &Path, staging: &mut Staging) -> Result<Self> {
        let Format { format } = toml_file::read(&folder.join(PROJECT_FILE))?;
        if format > DUMP_FORMAT {
            let cause = format!(
                "it was written by a newer Shotlock (format {format}; this one reads up to {DUMP_FORMAT}). Update Shotlock."
            );
            return Err(Error::new(ErrorCode::NewerProject, cause).about(folder.display()));
        }
        let mut dump = Self {
            project: toml_file::read(&folder.join(PROJECT_FILE))?,
            look: toml_file::read(&folder.join(LOOK_FILE))?,
            shots: toml_file::read(&folder.join(SHOTS_FILE))?,
            review: toml_file::read(&folder.join(REVIEW_FILE))?,
            cuts: None,
            explainer: Some(folder.join(EXPLAINER_FILE))
                .filter(|path| path.exists())
                .map(|path| toml_file::read(&path))
                .transpose()?,
            lines: Some(folder.join(LINES_FILE))
                .filter(|path| path.exists())
                .map(|path| toml_file::read(&path))
                .transpose()?,
            media: HashMap::new(),
        };
        dump.cuts = super::cuts::read(folder, dump.project.rate, staging)?;
        for file in dump.explainer.iter().flat_map(|it| &it.slides).flat_map(|slide| &slide.files) {
            super::cuts::stage_asset(folder, file, staging)?;
        }
        let sheets = dump
            .look
            .cast
            .iter()
            .flat_map(|sheet| sheet.still.iter().chain(sheet.variable.iter().flat_map(|it| it.pictures())));
        let stills = dump.look.reference.iter().chain(sheets).chain(
            dump.shots
                .shot
                .iter()
                .flat_map(|shot| shot.plate.iter().chain(&shot.end).chain(shot.plates.iter().map(|it| &it.plate))),
        );
        let names: BTreeSet<_> =
            stills.flat_map(|still| [Some(&still.image), still.depth.as_ref()]).flatten().collect();
        let root = full_path(folder)?;
        let tracks: BTreeSet<_> = dump.shots.shot.iter().filter_map(|shot| shot.drive.as_ref()).collect();
        for name in names.into_iter().chain(tracks.iter().copied()) {
            // A dump may come from someone else, so it reads nothing outside its own folder.
            let path = full_path(&folder.join(name))?;
            if !path.starts_with(&root) {
                return Err(
                    Error::bad_input("it lies outside the dump. Copy it into the dump's folder.").about(name.display())
                );
            }
            dump.media.insert(
                name.clone(),
                if tracks.contains(name) { stage_track(staging, &path) } else { staging.picture(&path) }?,
            );
        }
        Ok(dump)
    }

    fn still(&self, entry: &StillEntry) -> Result<Still> {
        let media = |name: &PathBuf| self.media[name].clone();
        let focus = entry.focus.as_deref().map(str::parse).transpose()?;
        Ok(Still { image: media(&entry.image), depth: entry.depth.as_ref().map(media), near: entry.near, focus })
    }

    fn stills(&self, entries: &[StillEntry]) -> Result<Vec<Still>> {
        entries.iter().map(|entry| self.still(entry)).collect()
    }

    fn project(&self, state: &State) -> Result<Project> {
        let file = &self.project;
        let mut project = Project {
            size: file.size,
            rate: file.rate,
            budget: file.budget,
            strictness: file.strictness,
            // Generators belong to this user, so a dump neither holds nor changes them.
            generators: state.project.generators.clone(),
            ..Project::default()
        };
        project.validate()?;

        let edit = ProjectEdit {
            title: Some(file.title.clone()),
            logline: Some(file.logline.clone()),
            notes: Some(file.notes.clone()),
            target_seconds: file.target_seconds.into(),
            ..ProjectEdit::default()
        };
        edit.apply_to(&mut project)?;
        if project.rate != state.project.rate && !state.takes.is_empty() {
            return Err(Error::bad_input(
                "the rate cannot change once there are takes, since trims and notes count its frames.",
            ));
        }
        Ok(project)
    }

    fn look_changes(&self, state: &State) -> Result<Vec<Change>> {
        check_length("style", &self.look.style)?;
        check_length("avoid list", &self.look.avoid)?;
        let look = Look {
            style: self.look.style.clone(),
            avoid: self.look.avoid.clone(),
            references: self.stills(&self.look.reference)?,
        };
        let (mut cast, mut names) = (BTreeMap::new(), HashSet::new());
        for entry in &self.look.cast {
            [&entry.description, &entry.manner, &entry.knows, &entry.off_limits]
                .iter()
                .try_for_each(|text| check_length("description", text))?;
            let name = non_empty(&entry.name).filter(|name| names.insert(name.to_lowercase()));
            let name = name.ok_or_else(|| {
                Error::bad_input(format!("the cast name \"{}\" is empty or stands twice.", entry.name))
            })?;
            let sheet = Sheet {
                name: name.clone(),
                kind: entry.kind,
                description: entry.description.clone(),
                stills: self.stills(&entry.still)?,
                voice: entry.voice.clone(),
                painted_as: state.draft.cast.iter().find(|it| it.name == name).and_then(|it| it.painted_as.clone()),
                manner: entry.manner.clone(),
                knows: entry.knows.clone(),
                off_limits: entry.off_limits.clone(),
                variables: entry.variable.iter().map(|it| it.read(|still| self.still(still))).collect::<Result<_>>()?,
            };
            cast.insert(name, sheet);
        }
        check_variables(cast.values())?;
        let before = state.draft.cast.iter().map(|sheet| (sheet.name.clone(), sheet.clone())).collect();
        let sheets = paired(before, cast).map(|(name, before, after)| Change::Sheet { name, before, after });
        Ok(sheets.chain([Change::Look { before: state.draft.look.clone(), after: look }]).collect())
    }

    fn shots(&self, state: &State, retired: &[ShotId], rate: Rate) -> Result<Vec<Shot>> {
        let existing: HashMap<_, _> = state.draft.shots.iter().map(|shot| (&shot.id, shot)).collect();
        let given = self.shots.shot.iter().filter_map(|entry| entry.id.as_ref());
        let listed: HashSet<_> = given.clone().collect();
        let mut unused = ShotId::unused(given.chain(existing.keys().copied()).chain(retired));
        let (mut shots, mut seen) = (Vec::new(), HashSet::new());
        for entry in &self.shots.shot {
            let Some(id) = entry.id.clone().or_else(|| unused.next()) else { break };
            let unlisted = existing.keys().copied().filter(|known| !listed.contains(known));
            let id = if existing.contains_key(&id) {
                id
            } else {
                ShotId::find(id.as_str(), unlisted).cloned().unwrap_or(id)
            };
            if !seen.insert(id.clone()) {
                return Err(Error::bad_input(format!("shot {id} stands twice. Give one another id, or none.")));
            }
            let shot = match existing.get(&id).filter(|shot| ShotEntry::of(shot, rate) == *entry) {
                Some(&unchanged) => Ok(unchanged.clone()),
                None => entry.to_shot(id.clone(), rate).and_then(|mut shot| {
                    crate::story::check_plate_count(entry.plates.len())?;
                    shot.rules.plates =
                        entry.plates.iter().map(|it| it.read(|still| self.still(still))).collect::<Result<_>>()?;
                    shot.drive = entry.drive.as_ref().map(|name| self.media[name].clone());
                    let [plate, end] =
                        [&entry.plate, &entry.end].map(|still| still.as_ref().map(|it| self.still(it)).transpose());
                    Ok(Shot { plate: plate?, end: end?, ..shot })
                }),
            };
            shots.push(shot.map_err(|error| error.about(format!("shot {id}")))?);
        }
        check_count(&shots)?;
        Ok(shots)
    }

    /// Where the dump has no lines, the project keeps its own.
    fn line_changes(&self, state: &State) -> Result<Vec<Change>> {
        let Some(file) = &self.lines else { return Ok(Vec::new()) };
        let mut lines = BTreeMap::new();
        for line in &file.line {
            checked_words(&line.words)?;
            if !self.look.cast.iter().any(|sheet| sheet.name.trim() == line.sheet) && !state.lines.contains(line) {
                return Err(Error::bad_input(format!("line {} is {}'s, who is not in the cast.", line.id, line.sheet)));
            }
            let is_numbered = line.id.strip_prefix('l').is_some_and(|number| number.parse::<u32>().is_ok());
            if !is_numbered || lines.insert(line.id.clone(), line.clone()).is_some() || lines.len() > MAX_LINES {
                let id = &line.id;
                return Err(Error::bad_input(format!(
                    "\"{id}\" cannot be a line. Each has its own id, as l12, and there are at most {MAX_LINES}."
                )));
            }
        }
        let before = state.lines.iter().map(|line| (line.id.clone(), line.clone())).collect();
        Ok(paired(before, lines).map(|(line, before, after)| Change::Line { line, before, after }).collect())
    }

    fn review_changes(&self, state: &State, shots: &[Shot], warnings: &mut Vec<String>) -> Result<Vec<Change>> {
        let mut takes: HashMap<_, _> = state.takes.iter().map(|take| (take.id, take)).collect();
        let is_foreign = |entry: &&TakeEntry| takes.get(&entry.id).is_none_or(|take| !entry.describes(take));
        let foreign: Vec<_> = self.review.take.iter().filter(is_foreign).map(|entry| entry.id).collect();
        if !foreign.is_empty() {
            warnings.push(format!(
                "These takes are not in this project, so what the dump says of them was passed over: {}.",
                words::list(&foreign)
            ));
        }
        let entries: HashMap<_, _> =
            self.review.take.iter().filter(|entry| !is_foreign(entry)).map(|entry| (entry.id, entry)).collect();
        let mut changes = verdict_changes(state, &entries)?;
        let shot_of = |take: TakeId| state.takes.iter().find(|known| known.id == take).map(|known| known.shot.clone());
        takes.retain(|id, _| !foreign.contains(id));

        let mut flags = BTreeMap::new();
        for FlagEntry { shot, note, take, by_qc } in
            self.review.flag.iter().filter(|flag| shots.iter().any(|shot| shot.id == flag.shot))
        {
            check_length("note", note)?;
            flags.insert(
                shot.clone(),
                Flag {
                    note: note.clone(),
                    by_qc: *by_qc,
                    take: take.filter(|take| takes.get(take).is_some_and(|take| take.shot == *shot)),
                },
            );
        }
        changes.extend(
            paired(state.flags.clone().into_iter().collect(), flags).map(|(shot, before, after)| Change::Flag {
                shot,
                before,
                after,
            }),
        );

        let notes: Vec<_> = self.review.note.iter().filter(|note| takes.contains_key(&note.take)).collect();
        notes.iter().try_for_each(|note| {
            check_note(&AddNote {
                take: note.take,
                frame: note.frame,
                text: note.text.clone(),
                marks: note.marks.clone(),
            })
        })?;
        let by_id = |notes: Vec<&shotlock_model::note::Note>| {
            notes.into_iter().map(|note| (note.id.clone(), note.clone())).collect()
        };
        changes.extend(paired(by_id(state.notes.iter().collect()), by_id(notes)).filter_map(
            |(note, before, after)| {
                Some(Change::Note { shot: shot_of(after.as_ref().or(before.as_ref())?.take)?, note, before, after })
            },
        ));

        let waivers = self.review.waiver.iter().map(|waiver| (waiver.finding.clone(), waiver.reason.clone())).collect();
        let waivers = paired(state.waivers.clone().into_iter().collect(), waivers);
        changes.extend(waivers.map(|(finding, before, after)| Change::Waiver { finding, shot: None, before, after }));
        Ok(changes)
    }
}

fn verdict_changes(state: &State, entries: &HashMap<TakeId, &TakeEntry>) -> Result<Vec<Change>> {
    let (mut changes, mut filled) = (Vec::new(), HashSet::new());
    for take @ Take { id, shot, .. } in &state.takes {
        let (verdict, first_frame) = entries.get(id).map_or((None, 0), |entry| (entry.verdict, entry.first_frame));
        // Picks are compared by story state, since the dump's story may have variants that the project's story lacks.
        let shows = state.states.get(id).map_or("", String::as_str);
        if verdict == Some(Verdict::Picked) && !filled.insert((shot, shows, take.role)) {
            return Err(Error::bad_input(format!("shot {shot} has two picks. Keep one.")));
        }
        if first_frame >= take.info.frames_at(state.project.rate).unwrap_or(1) {
            return Err(Error::bad_input(format!("take {id} has no frame {first_frame} to start from.")));
        }
        let end_frame = entries.get(id).and_then(|entry| entry.end_frame);
        if let Some(end) = end_frame
            && (end <= first_frame || end > take.info.frames_at(state.project.rate).unwrap_or(0))
        {
            return Err(Error::bad_input(format!("take {id} cannot run from frame {first_frame} to {end}.")));
        }
        changes.push(Change::Verdict { shot: shot.clone(), take: *id, before: take.verdict, after: verdict });
        changes.push(Change::Trim { shot: shot.clone(), take: *id, before: take.first_frame, after: first_frame });
        changes.push(Change::TrimEnd { shot: shot.clone(), take: *id, before: take.end_frame, after: end_frame });
    }
    Ok(changes)
}

/// Each key of either map, with its value in both.
fn paired<K: Ord + Clone, V>(
    mut before: BTreeMap<K, V>,
    mut after: BTreeMap<K, V>,
) -> impl Iterator<Item = (K, Option<V>, Option<V>)> {
    let keys: BTreeSet<_> = before.keys().chain(after.keys()).cloned().collect();
    keys.into_iter().map(move |key| {
        let (was, now) = (before.remove(&key), after.remove(&key));
        (key, was, now)
    })
}

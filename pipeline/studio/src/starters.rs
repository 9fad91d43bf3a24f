//! Samples and templates: projects that do not start empty.

use std::path::{Path, PathBuf};

use include_dir::{Dir, include_dir};
use serde::Deserialize;
use shotlock_api::{
    Change, Explain, Generate, ListSamples, ListTemplates, MakeLock, SetSlide, SlideKind, shot_changes,
};
use shotlock_macros::handler;
use shotlock_model::{
    Error, Result,
    error::AtPath,
    id::ShotId,
    lines::CharacterLine,
    lock::Draft,
    look::{CastKind, Look, Sheet},
    media::{Near, Region, Size, Still},
    project::{NewProject, Project, Starter},
    shot::Shot,
    story::{Condition, Effects, Rules, StatePlate, check_variables, read_choices, read_conversation},
    take::Verdict,
    time::Rate,
    words,
};
use shotlock_timeline::{cut::Edit, explain::RunSource};

use crate::{
    Context, Machine, MachineContext,
    dump::{
        self,
        story::{PlateEntry, VariableEntry},
    },
    lines::checked_words,
    presets,
    queue::queue,
    shots::commit_shots,
    staging::Staging,
    toml_file,
};

static SAMPLES: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../assets/samples");
pub(crate) const SAMPLE_RUNS: &str = "sample-runs";
const SAMPLE_FILE: &str = "sample.toml";

/// A sample's `sample.toml`, or a template. Only a sample names pictures.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct StarterFile {
    title: String,
    #[serde(default)]
    about: String,
    #[serde(default)]
    logline: String,
    #[serde(default)]
    notes: String,
    size: Option<Size>,
    rate: Option<Rate>,
    target_seconds: Option<f64>,
    #[serde(default)]
    style: Vec<String>,
    #[serde(default)]
    avoid: Vec<String>,
    #[serde(default)]
    references: Vec<PathBuf>,
    #[serde(default)]
    cast: Vec<SheetEntry>,
    #[serde(default)]
    shots: Vec<ShotEntry>,
    #[serde(default)]
    lines: Vec<LineEntry>,
    /// The folder that an explainer is drafted from.
    runs: Option<PathBuf>,
    /// The explainer's own slides.
    #[serde(default)]
    slides: Vec<SlideEntry>,
    /// Another sample whose pictures this sample also uses.
    shares: Option<PathBuf>,
    #[serde(skip)]
    sample: Option<&'static Dir<'static>>,
}

#[derive(Deserialize)]
struct SlideEntry {
    kind: SlideKind,
    /// The paths start at the folder of the runs.
    #[serde(default)]
    files: Vec<PathBuf>,
    #[serde(flatten)]
    fields: std::collections::BTreeMap<String, String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SheetEntry {
    name: String,
    #[serde(default)]
    kind: CastKind,
    #[serde(default)]
    description: String,
    #[serde(default)]
    stills: Vec<PathBuf>,
    #[serde(default)]
    manner: String,
    #[serde(default)]
    knows: String,
    #[serde(default)]
    off_limits: String,
    #[serde(default)]
    variables: Vec<VariableEntry<PathBuf>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ShotEntry {
    id: Option<ShotId>,
    scene: Option<String>,
    sentence: String,
    line: Option<String>,
    notes: Option<String>,
    #[serde(default)]
    footage: bool,
    plate: Option<PathBuf>,
    /// The plate that the sample's first takes are made from, before it is corrected.
    first_plate: Option<PathBuf>,
    focus: Option<[f32; 4]>,
    #[serde(default)]
    plates: Vec<PlateEntry<PathBuf>>,
    #[serde(default)]
    requires: Condition,
    #[serde(default)]
    changes: Effects,
    #[serde(default)]
    choices: Vec<String>,
    ending: Option<String>,
    #[serde(default)]
    conversation: Vec<String>,
    question: Option<String>,
    timer: Option<f64>,
    idle: Option<f64>,
}

/// A picked line of a character's library.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct LineEntry {
    sheet: String,
    words: String,
    #[serde(rename = "if", default)]
    condition: Condition,
    #[serde(default)]
    about: String,
}

#[handler]
fn list_samples(_: &MachineContext, _: ListSamples) -> Result<Vec<Starter>> {
    // The trailer comes first.
    SAMPLES
        .entries()
        .iter()
        .rev()
        .filter_map(|entry| entry.as_dir())
        .map(|folder| Ok(StarterFile::of_sample(folder)?.starter(folder.path().to_string_lossy().into())))
        .collect()
}

#[handler]
fn list_templates(cx: &MachineContext, _: ListTemplates) -> Result<Vec<Starter>> {
    templates(&cx.machine)
}

pub(crate) fn templates(machine: &Machine) -> Result<Vec<Starter>> {
    Ok(presets::every::<StarterFile>(machine, "templates")?
        .into_iter()
        .map(|(name, file)| file.starter(name))
        .collect())
}

impl StarterFile {
    pub fn chosen(machine: &Machine, new: &NewProject) -> Result<Option<Self>> {
        match (&new.sample, &new.template) {
            (Some(_), Some(_)) => Err(Error::bad_input("A project starts from a sample or from a template, not both.")),
            (None, Some(name)) => presets::named(machine, "templates", "template", name).map(Some),
            (Some(name), None) => {
                let names = || words::list(SAMPLES.dirs().map(|folder| folder.path().display()));
                let folder = SAMPLES.dirs().find(|folder| folder.path() == Path::new(name));
                Self::of_sample(folder.ok_or_else(|| {
                    Error::not_found(format!("There is no sample \"{name}\". Use one of: {}.", names()))
                })?)
                .map(Some)
            }
            (None, None) => Ok(None),
        }
    }

    fn of_sample(folder: &'static Dir<'static>) -> Result<Self> {
        let file = folder
            .get_file(folder.path().join(SAMPLE_FILE))
            .ok_or_else(|| Error::not_found("The sample has no description."))?;
        Ok(Self { sample: Some(folder), ..toml_file::parse(&shotlock_support::text::decode(file.contents()).text)? })
    }

    pub fn project(&self) -> Project {
        let default = Project::default();
        Project {
            title: self.title.clone(),
            size: self.size.unwrap_or(default.size),
            rate: self.rate.unwrap_or(default.rate),
            logline: self.logline.clone(),
            notes: self.notes.trim().into(),
            target_seconds: self.target_seconds,
            ..default
        }
    }

    fn starter(&self, name: String) -> Starter {
        Starter {
            name,
            title: self.title.clone(),
            about: self.about.clone(),
            size: self.project().size,
            shots: self.shots.len(),
        }
    }

    /// The draft to start with, the shot list once the first plates are corrected, and the cuts.
    fn stage(&self, staging: &mut Staging, rate: Rate) -> Result<(Draft, Vec<Shot>, Vec<Edit>)> {
        let unpacked = staging.scratch().path().to_owned();
        let folder = unpacked.join(self.sample.map_or(Path::new(""), Dir::path));
        // One sample may use another's pictures.
        for sample in self.sample.into_iter().chain(self.shares.as_ref().and_then(|other| SAMPLES.get_dir(other))) {
            std::fs::create_dir_all(unpacked.join(sample.path()))
                .and_then(|()| sample.extract(&unpacked))
                .at(&folder)?;
        }
        let mut still = |name: &PathBuf| match self.sample {
            Some(_) => staging.still(&folder.join(name)),
            None => {
                Err(Error::bad_input(format!("A template cannot name pictures, as this one does: {}.", name.display())))
            }
        };
        let references = self.references.iter().map(&mut still).collect::<Result<_>>()?;
        let mut draft = Draft {
            look: Look { style: self.style.join(", "), avoid: self.avoid.join(", "), references },
            ..Draft::default()
        };
        for SheetEntry { name, kind, description, stills, manner, knows, off_limits, variables } in &self.cast {
            let stills = stills.iter().map(&mut still).collect::<Result<_>>()?;
            draft.cast.push(Sheet {
                name: name.clone(),
                kind: *kind,
                description: description.clone(),
                stills,
                voice: None,
                painted_as: None,
                manner: manner.clone(),
                knows: knows.clone(),
                off_limits: off_limits.clone(),
                variables: variables.iter().map(|it| it.read(&mut still)).collect::<Result<_>>()?,
            });
        }
        check_variables(&draft.cast)?;
        let mut corrected = Vec::new();
        for (entry, unused) in
            self.shots.iter().zip(ShotId::unused(self.shots.iter().filter_map(|shot| shot.id.as_ref())))
        {
            let focus = entry.focus.map(|[x, y, width, height]| Region { x, y, width, height });
            let plate = entry.plate.as_ref().map(&mut still).transpose()?.map(|plate| Still {
                focus,
                near: Some(Near::White),
                ..plate
            });
            let first_image = entry.first_plate.as_ref().map(&mut still).transpose()?.map(|first| first.image);
            let first_plate = plate.clone().map(|plate| Still { image: first_image.unwrap_or(plate.image), ..plate });
            let alike =
                |it: StatePlate| StatePlate { still: Still { focus, near: Some(Near::White), ..it.still }, ..it };
            let rules = Rules {
                requires: entry.requires.clone(),
                changes: entry.changes.clone(),
                choices: read_choices(&entry.choices.join("\n"))?,
                ending: entry.ending.clone(),
                conversation: read_conversation(&entry.conversation.join("\n"))?,
                question: entry.question.clone(),
                timer: entry.timer,
                idle: entry.idle,
                plates: entry.plates.iter().map(|it| it.read(&mut still).map(alike)).collect::<Result<_>>()?,
            };
            rules.check_lengths()?;
            let shot = Shot::new(entry.id.clone().unwrap_or(unused), &entry.sentence, rate);
            let shot = Shot {
                scene: entry.scene.clone(),
                line: entry.line.clone(),
                notes: entry.notes.clone(),
                footage: entry.footage,
                rules,
                plate,
                ..shot
            };
            draft.shots.push(Shot { plate: first_plate, ..shot.clone() });
            corrected.push(shot);
        }
        Ok((draft, corrected, dump::cuts::read(&folder, rate, staging)?.unwrap_or_default()))
    }
}

/// A sample goes on to be locked, with its takes queued.
pub(crate) async fn fill_from(cx: &Context, mut file: StarterFile) -> Result<()> {
    if let Some(runs) =
        file.sample.zip(file.runs.as_ref()).and_then(|(sample, runs)| sample.get_dir(sample.path().join(runs)))
    {
        let (scratch, folder) = (cx.store.scratch()?, cx.store.root().join(SAMPLE_RUNS));
        let unpacked = scratch.path().join(runs.path());
        std::fs::create_dir_all(&unpacked)
            .and_then(|()| runs.extract(scratch.path()))
            .and_then(|()| shotlock_support::rename(&unpacked, &folder))
            .at(&folder)?;
        let request =
            Explain { sources: Some(vec![RunSource { path: folder.clone(), method: None }]), ..Explain::default() };
        cx.run(request).await?;
        for SlideEntry { kind, files, fields } in file.slides {
            let files = files.iter().map(|name| folder.join(name)).collect();
            cx.run(SetSlide { shot: None, kind, files, fields: fields.into_iter().collect() }).await?;
        }
        return Ok(());
    }
    let (rate, is_sample, summary) =
        (cx.snapshot().await?.project.rate, file.sample.is_some(), format!("Started from {}", file.title));
    let lines = std::mem::take(&mut file.lines);
    let ((draft, corrected, cuts), staging) = cx.store.stage(move |staging| file.stage(staging, rate)).await?;
    staging.store().await?;
    let mut changes = shot_changes(&[], &draft.shots);
    changes.push(Change::Look { before: Look::default(), after: draft.look });
    changes.extend(draft.cast.into_iter().map(|sheet| Change::Sheet {
        name: sheet.name.clone(),
        before: None,
        after: Some(sheet),
    }));
    changes.extend(cuts.into_iter().map(|edit| Change::of_cut(&edit.name.clone(), None, Some(edit))));
    for (LineEntry { sheet, words, condition, about }, number) in lines.into_iter().zip(1..) {
        let (id, words, verdict) = (format!("l{number}"), checked_words(&words)?, Some(Verdict::Picked));
        let line = CharacterLine { id, sheet, words, condition, about, model: None, verdict };
        changes.push(Change::Line { line: line.id.clone(), before: None, after: Some(line) });
    }
    cx.edit().await?.commit_edit(summary, changes).await?;
    if is_sample {
        cx.run(MakeLock::default()).await?;
        queue(cx, &Generate::default()).await?;
        commit_shots(cx.edit().await?, "Corrected a plate".into(), &draft.shots, &corrected).await?;
        cx.run(MakeLock::default()).await?;
    }
    Ok(())
}

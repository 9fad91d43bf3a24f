//! The shape of a dump. What is empty or can be read from the sentence is left out, so that diffs stay small.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use shotlock_model::{
    Result,
    id::{ShotId, TakeId},
    limits::Strictness,
    lines::CharacterLine,
    look::CastKind,
    media::{Near, Size, Still},
    names::is_default,
    note::Note,
    shot::{Part, Shot},
    take::{Flag, Take, Verdict},
    time::Rate,
    words::non_empty,
};

use super::story::{PlateEntry, VariableEntry};

pub const DUMP_FORMAT: u32 = 1;
pub const PROJECT_FILE: &str = "project.toml";
pub const LOOK_FILE: &str = "look.toml";
pub const SHOTS_FILE: &str = "shots.toml";
pub const REVIEW_FILE: &str = "review.toml";
pub const EXPLAINER_FILE: &str = "explainer.toml";
pub const LINES_FILE: &str = "lines.toml";
pub const STILLS_FOLDER: &str = "stills";

/// The format version is read first and by itself, since a newer format may have any other keys.
#[derive(Deserialize)]
pub struct Format {
    pub format: u32,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ProjectFile {
    pub format: u32,
    pub title: String,
    pub size: Size,
    pub rate: Rate,
    #[serde(default, skip_serializing_if = "is_default")]
    pub logline: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub notes: String,
    pub target_seconds: Option<f64>,
    pub budget: Option<f64>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub strictness: Strictness,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LookFile {
    pub style: String,
    pub avoid: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub reference: Vec<StillEntry>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub cast: Vec<SheetEntry>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SheetEntry {
    pub name: String,
    #[serde(default)]
    pub kind: CastKind,
    #[serde(default, skip_serializing_if = "is_default")]
    pub description: String,
    pub voice: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub manner: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub knows: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub off_limits: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub still: Vec<StillEntry>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub variable: Vec<VariableEntry<StillEntry>>,
}

/// Paths are relative to the dump's folder.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StillEntry {
    pub image: PathBuf,
    pub depth: Option<PathBuf>,
    pub near: Option<Near>,
    pub focus: Option<String>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ShotsFile {
    pub shot: Vec<ShotEntry>,
}

/// A part that is given here overrides the sentence's. Empty text is a part that was cleared.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ShotEntry {
    pub id: Option<ShotId>,
    pub scene: Option<String>,
    pub sentence: String,
    pub subject: Option<String>,
    pub action: Option<String>,
    pub camera: Option<String>,
    pub environment: Option<String>,
    pub mood: Option<String>,
    /// A number, or any duration as text.
    pub seconds: Option<toml::Value>,
    #[serde(rename = "move")]
    pub camera_move: Option<String>,
    pub line: Option<String>,
    pub notes: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub footage: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub continues: bool,
    pub requires: Option<String>,
    pub changes: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub choices: Vec<String>,
    pub ending: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub conversation: Vec<String>,
    pub question: Option<String>,
    /// These two are written as `seconds` is.
    pub timer: Option<toml::Value>,
    pub idle: Option<toml::Value>,
    pub drive: Option<PathBuf>,
    pub plate: Option<StillEntry>,
    pub end: Option<StillEntry>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub plates: Vec<PlateEntry<StillEntry>>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ReviewFile {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub take: Vec<TakeEntry>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub flag: Vec<FlagEntry>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub note: Vec<Note>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub waiver: Vec<WaiverEntry>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LinesFile {
    pub line: Vec<CharacterLine>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TakeEntry {
    pub id: TakeId,
    pub shot: Option<ShotId>,
    /// The start of the hash of the take's file, which tells the take from another project's take with the same id.
    pub hash: Option<String>,
    pub verdict: Option<Verdict>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub first_frame: u32,
    pub end_frame: Option<u32>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FlagEntry {
    pub shot: ShotId,
    #[serde(default, skip_serializing_if = "is_default")]
    pub note: String,
    pub take: Option<TakeId>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub by_qc: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WaiverEntry {
    pub finding: String,
    pub reason: String,
}

impl StillEntry {
    pub fn of(still: &Still) -> Self {
        let path = |media| format!("{STILLS_FOLDER}/{media}").into();
        let focus = still.focus.map(|region| format!("{},{},{},{}", region.x, region.y, region.width, region.height));
        Self { image: path(&still.image), depth: still.depth.as_ref().map(path), near: still.near, focus }
    }
}

impl ShotEntry {
    pub fn of(shot: &Shot, rate: Rate) -> Self {
        let mut as_read = Shot::new(shot.id.clone(), &shot.sentence, rate);
        let words = |part| {
            let differs = shot.corrected.contains(&part) || shot.parts.words(part) != as_read.parts.words(part);
            differs.then(|| shot.parts.words(part).unwrap_or_default().to_owned())
        };
        let has_own_seconds = shot.corrected.contains(&Part::Seconds) || shot.parts.seconds != as_read.parts.seconds;
        let rules = &shot.rules;
        let mut entry = Self {
            id: Some(shot.id.clone()),
            scene: shot.scene.clone(),
            sentence: shot.sentence.clone(),
            subject: words(Part::Subject),
            action: words(Part::Action),
            camera: words(Part::Camera),
            environment: words(Part::Environment),
            mood: words(Part::Mood),
            seconds: has_own_seconds.then(|| shot.parts.seconds.map_or_else(|| "".into(), Into::into)),
            camera_move: None,
            line: shot.line.clone(),
            notes: shot.notes.clone(),
            footage: shot.footage,
            continues: shot.continues,
            plate: shot.plate.as_ref().map(StillEntry::of),
            end: shot.end.as_ref().map(StillEntry::of),
            requires: non_empty(&rules.text("requires")),
            changes: non_empty(&rules.text("changes")),
            choices: rules.choices.iter().map(ToString::to_string).collect(),
            ending: rules.ending.clone(),
            conversation: rules.conversation.iter().map(ToString::to_string).collect(),
            question: rules.question.clone(),
            timer: rules.timer.map(Into::into),
            idle: rules.idle.map(Into::into),
            drive: shot.drive.as_ref().map(|track| format!("{STILLS_FOLDER}/{track}").into()),
            plates: rules
                .plates
                .iter()
                .map(|it| PlateEntry { condition: it.condition.to_string(), plate: StillEntry::of(&it.still) })
                .collect(),
        };
        let _ = as_read.set_part(Part::Camera, shot.parts.camera.as_deref().unwrap_or_default(), rate);
        if shot.camera_move != as_read.camera_move {
            entry.camera_move = Some(shot.camera_move.map_or("", |camera_move| camera_move.name()).into());
            entry.camera = Some(shot.parts.camera.clone().unwrap_or_default());
        }
        entry
    }

    /// The shot that this entry describes, without its pictures.
    pub(crate) fn to_shot(&self, id: ShotId, rate: Rate) -> Result<Shot> {
        let as_text = |value: &toml::Value| value.as_str().map_or_else(|| value.to_string(), Into::into);
        let [seconds, timer, idle] = [&self.seconds, &self.timer, &self.idle].map(|it| it.as_ref().map(as_text));
        let fields = [
            ("sentence", &Some(self.sentence.clone())),
            ("subject", &self.subject),
            ("action", &self.action),
            ("camera", &self.camera),
            ("environment", &self.environment),
            ("mood", &self.mood),
            ("seconds", &seconds),
            ("move", &self.camera_move),
            ("scene", &self.scene),
            ("line", &self.line),
            ("notes", &self.notes),
            ("requires", &self.requires),
            ("changes", &self.changes),
            ("choices", &Some(self.choices.join("\n"))),
            ("ending", &self.ending),
            ("conversation", &Some(self.conversation.join("\n"))),
            ("question", &self.question),
            ("timer", &timer),
            ("idle", &idle),
        ];
        let mut shot = Shot { footage: self.footage, continues: self.continues, ..Shot::new(id, "", rate) };
        fields
            .into_iter()
            .try_for_each(|(field, text)| text.as_ref().map_or(Ok(()), |text| shot.set(field, text, rate)))?;
        // A dump states the line, also where the sentence quotes it.
        shot.line = self.line.as_deref().and_then(non_empty);
        Ok(shot)
    }
}

impl TakeEntry {
    const HASH_CHARS: usize = 12;

    pub fn of(take: &Take) -> Self {
        let hash = Some(take.media.hash()[..Self::HASH_CHARS].into());
        Self {
            id: take.id,
            shot: Some(take.shot.clone()),
            hash,
            verdict: take.verdict,
            first_frame: take.first_frame,
            end_frame: take.end_frame,
        }
    }

    pub fn describes(&self, take: &Take) -> bool {
        self.shot.as_ref().is_none_or(|shot| *shot == take.shot)
            && take.media.hash().starts_with(self.hash.as_deref().unwrap_or_default())
    }
}

impl FlagEntry {
    pub fn of(shot: &ShotId, flag: &Flag) -> Self {
        Self { shot: shot.clone(), note: flag.note.clone(), take: flag.take, by_qc: flag.by_qc }
    }
}

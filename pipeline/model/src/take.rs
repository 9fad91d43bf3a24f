//! Takes and a person's verdicts on them.

use serde::{Deserialize, Serialize};
use shotlock_macros::named;

use crate::{
    id::{MediaId, ShotId, TakeId},
    media::MediaInfo,
    recipe::Recipe,
    rollout::Ending,
    shot::Shot,
    story::ShotVariant,
    time::Rate,
};

/// The `generator` of a take that came from elsewhere.
pub const IMPORTED: &str = "imported";

/// The `generator` of a data shot's takes.
pub const DRAWN: &str = "chart";

/// Starts the `variant` of a pick whose own variant has gone, and whose slot has a better one.
pub const FORMER: &str = "(former) ";

#[named("a role")]
#[derive(Default)]
pub enum Role {
    Keyframe,
    #[default]
    Clip,
}

impl Role {
    pub fn is_clip(&self) -> bool {
        *self == Self::Clip
    }
}

/// What the program that made an imported file wrote into it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Embedded {
    /// The program's name, which is `ComfyUI` or `A1111`.
    pub tool: String,
    pub prompt: Option<String>,
    pub avoid: Option<String>,
    pub seed: Option<u64>,
    pub model: Option<String>,
}

#[named("a verdict")]
pub enum Verdict {
    Picked,
    Rejected,
}

impl Verdict {
    /// The words for what a person did in giving this verdict or, with `None`, in clearing one.
    pub fn deed(verdict: Option<Self>) -> &'static str {
        match verdict {
            Some(Self::Picked) => "Picked",
            Some(Self::Rejected) => "Rejected",
            None => "Cleared the verdict on",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Take {
    pub id: TakeId,
    pub shot: ShotId,
    /// The variant's name, which is empty unless the story branches.
    pub variant: String,
    pub role: Role,
    pub media: MediaId,
    /// The full path at which the file is now.
    pub path: String,
    pub info: MediaInfo,
    pub generator: String,
    /// The name of the file that an imported take came from.
    pub source: Option<String>,
    pub verdict: Option<Verdict>,
    /// Why an agent suggests this take as the pick. The suggestion lasts until a person has picked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub suggested: Option<String>,
    /// The frame of the take at which the cut starts, counted at the project's rate.
    pub first_frame: u32,
    /// The first frame that is not used. With `None`, the take lasts as long as its shot.
    #[serde(default)]
    pub end_frame: Option<u32>,
    pub stale: bool,
    pub parent: Option<TakeId>,
    pub recipe: Option<Recipe>,
    pub embedded: Option<Embedded>,
    /// How the rollout ended, where the take is a rollout and its ending is known.
    #[serde(default)]
    pub ending: Option<Ending>,
    pub licence: Option<String>,
    pub dollars: f64,
    /// The time in milliseconds since 1970.
    pub created_ms: i64,
}

/// Whether numbered pictures are read as a sequence or as stills.
#[named("a grouping")]
#[derive(Default)]
pub enum Grouping {
    /// The pictures are a sequence where they fill a folder or are many, and otherwise stills.
    #[default]
    Guess,
    Sequence,
    Stills,
}

/// Takes that came from elsewhere.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Added {
    pub takes: Vec<Take>,
    pub warnings: Vec<String>,
}

impl Take {
    pub fn is_an_imported_still(&self) -> bool {
        self.info.still && self.generator == IMPORTED && self.embedded.is_none()
    }

    pub fn slot(&self) -> ShotVariant {
        (self.shot.clone(), self.variant.clone())
    }

    /// The take's length between its trims, or `None` where it has no end of its own.
    pub fn trimmed_frames(&self) -> Option<u32> {
        self.end_frame.map(|end| end.saturating_sub(self.first_frame).max(1))
    }

    /// How many frames `shot` lasts while this take is shown.
    pub fn frames_in(&self, shot: &Shot, rate: Rate) -> u32 {
        self.trimmed_frames().unwrap_or(shot.frames(rate))
    }

    /// This take, and then each take that it was upscaled, restyled or graded from.
    ///
    /// `takes` must hold at least the takes of its shot, oldest first.
    pub fn lineage<'a>(&'a self, takes: &'a [Self]) -> impl Iterator<Item = &'a Self> {
        std::iter::successors(Some(self), |take| {
            let id =
                frames_from(take.parent, take.source.as_deref(), take.recipe.as_ref()).filter(|&id| id < take.id)?;
            Some(&takes[takes.binary_search_by_key(&id, |take| take.id).ok()?])
        })
    }

    /// The file that the take's frames go back to, at the end of its [`Self::lineage`].
    pub fn footage<'a>(&'a self, takes: &'a [Self]) -> &'a MediaId {
        &self.lineage(takes).last().unwrap_or(self).media
    }

    /// Every take that had a part in this one: its parent, its source, and those whose frames it was given.
    pub fn made_from(&self) -> Vec<TakeId> {
        let mut takes = Vec::from_iter(self.parent);
        if let Some(recipe) = &self.recipe {
            let ordered = recipe.order.iter().flat_map(|order| order.references.iter().chain(&order.end));
            takes.extend(recipe.start.iter().chain(ordered).filter_map(|picture| picture.take));
            takes.extend(recipe.source.as_ref().map(|source| source.take));
        }
        takes
    }

    /// The take's shot and variant, as in `010` or `010 (lantern=broken)`.
    pub fn shot_label(&self) -> String {
        slot_label(&self.shot, &self.variant)
    }
}

/// The take whose frames are reused by a take with these fields. A graded take names its `source`, and a re-run has new
/// frames.
pub fn frames_from(parent: Option<TakeId>, source: Option<&str>, recipe: Option<&Recipe>) -> Option<TakeId> {
    if source.is_some() { parent } else { Some(recipe?.source.as_ref()?.take) }
}

pub fn slot_label(shot: &ShotId, variant: &str) -> String {
    if variant.is_empty() { shot.to_string() } else { format!("{shot} ({variant})") }
}

/// A request for a re-run.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Flag {
    pub note: String,
    /// The take that the note is about, which becomes the parent of the new ones.
    pub take: Option<TakeId>,
    /// Whether QC wrote the note. Such a note is not a person's wish, and stays out of the prompt.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub by_qc: bool,
}

/// The take that stands for a shot in a draft: the pick, else the suggested one, else the newest that is fresh and not
/// rejected.
/// A keyframe stands in only where there is no clip.
pub fn best(takes: &[Take]) -> Option<&Take> {
    takes.iter().max_by_key(|take| {
        let verdict = (take.verdict == Some(Verdict::Picked), take.verdict != Some(Verdict::Rejected));
        (take.role.is_clip(), verdict, take.suggested.is_some(), !take.stale, take.id)
    })
}

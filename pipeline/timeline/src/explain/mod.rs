//! Explainers: films that are drafted from training runs, and follow them.

mod figure;
mod pages;
mod settings;
mod slides;
mod words;

use std::{collections::BTreeMap, path::PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use shotlock_model::{
    Error, Result,
    id::{MediaId, ShotId},
    rollout::{Ending, Origin},
    shot::check_length,
    words::{list, non_empty},
};

use crate::cut::{Overlay, captions::reading_seconds};

pub use self::{
    figure::*,
    pages::pages_in,
    settings::*,
    slides::*,
    words::{Run as TextRun, facts_named, find_fact, listed, read_aloud, runs as text_runs, with_facts},
};

/// The scenes of an explainer.
pub const ACTS: [&str; 4] = ["The task", "How it learns", "Where it fails", "What comes next"];
/// A film for reviewers has this scene too, after the first.
pub const METHOD_ACT: &str = "The method";

/// How long a shot stays on screen after its line has ended.
const PAUSE_SECONDS: f64 = 0.4;

/// How long a shot must last for this line.
pub fn seconds_for_line(line: &str) -> f64 {
    reading_seconds(line) + PAUSE_SECONDS
}

/// What only a person knows: each field, its label, and what it asks for.
pub const CARD_FIELDS: [(&str, &str, &str); 13] = [
    ("audience", "Audience", "public or reviewers"),
    ("title", "Title", "The film's title"),
    ("authors", "Authors", "Who made it"),
    ("task", "Task", "What the agent has to do"),
    ("success", "Success", "What counts as success, in numbers"),
    ("failures", "Failure", "How it can fail"),
    ("environment", "Environment", "Environment and version"),
    ("reward", "Reward", "Reward and version"),
    ("checkpoint", "Checkpoint", "Which checkpoint"),
    ("method", "Method", "How your method works, with ; between its points"),
    ("methods", "Methods", "How the methods differ"),
    ("next", "Next", "What comes next"),
    ("footage", "Footage", "recorded or simulated"),
];

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RunSource {
    /// The path may hold `*`. A path inside the project is relative to the project.
    pub path: PathBuf,
    pub method: Option<String>,
}

/// A number in the film, and where it comes from.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Fact {
    pub name: String,
    pub value: String,
    pub how: String,
    pub files: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rollout {
    pub media: MediaId,
    /// The size of the rollout's file, which shows when the file has been written again.
    pub bytes: u64,
    pub origin: Option<Origin>,
    pub logged: Option<Ending>,
    /// The ending that a person marked, which overrides the log's.
    pub marked: Option<Ending>,
}

/// What was last drafted for a shot, which tells a person's edits from Shotlock's own.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Drafted {
    pub shot: ShotId,
    pub sentence: String,
    pub line: Option<String>,
    pub seconds: f64,
    /// The hash of all that shapes the shot's picture.
    pub picture: String,
    #[serde(default)]
    pub annotations: Vec<Overlay>,
    /// The rollout that the shot's line is about, and whether a person chose that rollout.
    pub rollout: Option<MediaId>,
    #[serde(default)]
    pub is_chosen: bool,
    /// The placeholders that the shot's slide shows. With `None` they are not known, so the slide may show any of the
    /// film's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub placeholders: Option<Vec<String>>,
    /// Whether the shot's slide plays rollouts of which some were generated.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub shows_generated: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub drawing: Option<Drawing>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Explainer {
    pub sources: Vec<RunSource>,
    /// Identifies the installation on which the sources were named. No other installation reads them unasked.
    pub named_on: String,
    pub card: BTreeMap<String, String>,
    /// What the runs' own `task.toml` says, which counts where the card has nothing.
    pub found: BTreeMap<String, String>,
    pub anonymous: bool,
    /// The rollouts, by their files.
    pub rollouts: BTreeMap<String, Rollout>,
    pub drafted: BTreeMap<String, Drafted>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub slides: Vec<OwnSlide>,
    pub facts: Vec<Fact>,
    /// What the film has a placeholder for, or has left a slide out for.
    pub missing: Vec<String>,
    /// The methods that have a success rate, and no held-out trials.
    pub untested: Vec<String>,
}

impl Rollout {
    pub fn ending(&self) -> Option<Ending> {
        self.marked.clone().or_else(|| self.logged.clone())
    }
}

impl Explainer {
    pub fn field(&self, field: &str) -> Option<&String> {
        self.card.get(field).or_else(|| self.found.get(field))
    }

    pub fn rollout(&self, media: &MediaId) -> Option<&Rollout> {
        self.rollouts.values().find(|rollout| rollout.media == *media)
    }

    /// A field that cannot be read, as in an edited dump, counts as not set.
    pub fn settings(&self) -> FilmSettings {
        let mut settings = FilmSettings::default();
        self.found.iter().chain(&self.card).for_each(|(field, text)| drop(settings.set(field, text)));
        settings
    }

    pub fn slide(&self, shot: &ShotId) -> Option<&OwnSlide> {
        self.slides.iter().find(|slide| slide.shot == *shot)
    }

    /// What the slide shows whose take has this file.
    pub fn figure_of(&self, media: &MediaId) -> Option<Figure> {
        let own = self.slides.iter().flat_map(|slide| &slide.drawing);
        own.chain(self.drafted.values().flat_map(|it| &it.drawing)).find(|it| it.media == *media)?.figure()
    }

    /// An empty text clears the field.
    pub fn set(&mut self, field: &str, text: &str) -> Result<()> {
        check_length(field, text)?;
        let known = || CARD_FIELDS.iter().chain(&PLOT_FIELDS).map(|(known, ..)| *known);
        if known().all(|known| known != field) {
            return Err(Error::bad_input(format!(
                "An explainer has no field \"{field}\". Use one of: {}.",
                list(known())
            )));
        }
        if field == "title" && facts_named(text).next().is_some() {
            return Err(Error::bad_input("it is also the project's name, so it cannot name a fact.").about(field));
        }
        match non_empty(text) {
            Some(text) => {
                FilmSettings::default().set(field, &text).map_err(|error| error.about(field))?;
                self.card.insert(field.into(), text)
            }
            None => self.card.remove(field),
        };
        Ok(())
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Explained {
    pub facts: Vec<Fact>,
    /// The changes since the last draft, one line for each.
    pub changes: Vec<String>,
    pub missing: Vec<String>,
    /// The entries of `missing` whose slides are left out, and so have no placeholder.
    pub left_out: Vec<String>,
    pub warnings: Vec<String>,
}

//! What the models make of a take: who is in it, its style, whether it holds together, and what is seen and heard.

mod colour;
mod cues;
mod drift;
mod frames;
pub mod judge;
mod locate;
mod morph;
mod patches;
mod profile;
mod state;
mod style;
mod subject;
mod viewing;

use shotlock_model::{id::MediaId, look::CastKind};
use shotlock_timeline::cut::captions::Cue;

pub(crate) use self::colour::name as colour_name;
pub use self::{
    colour::Recolouring,
    cues::{Cues, Excuses},
    drift::{Drift, drifts},
    frames::{Frames, Plan, Sample},
    judge::Judgement,
    locate::crop,
    morph::{Change, Steadiness},
    patches::View,
    profile::{Match, Models, PLAIN_LIKENESS, Profile, Search},
    state::{Revisit, Rivals, StateMatch, gist, place_likeness},
    style::{Spread, Style, StyleGap},
    subject::map_subjects,
    viewing::{CAPTION_TOKENS, PLAIN_CLARITY, QUESTION, Viewing, meant},
};

/// Grows when what is kept of a model's output changes in shape or meaning.
pub const VISION_VERSION: u32 = 2;

/// What a model gave, or why it was not run.
pub type Opinion<T> = Result<T, String>;

#[derive(Debug, Clone)]
pub struct Opinions {
    /// The cast members that the shot names.
    pub cast: Vec<Member>,
    pub steadiness: Opinion<Steadiness>,
    pub style: Opinion<Style>,
    pub viewing: Opinion<Viewing>,
    /// `None` where the take has no sound, or its shot no line.
    pub heard: Option<Opinion<Vec<Cue>>>,
    /// `None` where no judge is set up.
    pub judgement: Option<Opinion<Judgement>>,
    pub states: Vec<StateMatch>,
    pub returns: Vec<Revisit>,
    /// `None` unless a model made the take from a drive.
    pub driving: Option<crate::driving::Driving>,
}

#[derive(Debug, Clone)]
pub struct Member {
    pub name: String,
    pub kind: CastKind,
    /// The list is empty outside a project.
    pub stills: Vec<MediaId>,
    pub best_match: Opinion<Match>,
    /// Why a person's face was not compared.
    pub without_face: Option<String>,
    /// The story has changed how this member looks, and no stills show that.
    pub is_altered: bool,
    /// The best likeness to a take that a person accepted as showing this member.
    pub accepted_likeness: Option<f64>,
}

impl Default for Opinions {
    fn default() -> Self {
        let not_run = || String::from("its model was not run");
        Self {
            cast: Vec::new(),
            steadiness: Err(not_run()),
            style: Err(not_run()),
            viewing: Err(not_run()),
            heard: None,
            judgement: None,
            states: Vec::new(),
            returns: Vec::new(),
            driving: None,
        }
    }
}

impl Opinions {
    /// The cold viewer's words that are nearest to the shot's.
    pub fn seen(&self) -> Option<String> {
        Some(self.viewing.as_ref().ok()?.caption()?.1.clone())
    }

    pub fn clarity(&self) -> Option<f64> {
        self.viewing.as_ref().ok()?.clarity
    }

    /// The likeness to the first sheet that the shot names, which is its subject's.
    pub fn identity(&self) -> Option<f64> {
        Some(self.cast.first()?.best_match.as_ref().ok()?.likeness())
    }

    pub fn words_heard(&self) -> Option<String> {
        let cues = self.heard.as_ref()?.as_ref().ok()?;
        Some(cues.iter().map(|cue| cue.text.as_str()).collect::<Vec<_>>().join(" "))
    }
}

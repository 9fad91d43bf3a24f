//! Where a project and each of its shots stand.

use serde::{Deserialize, Serialize};
use shotlock_macros::{named, operation};
use shotlock_model::{
    finding::Skipped,
    generator::GeneratorRole,
    id::{MediaId, TakeId},
    look::{Look, Sheet},
    project::Project,
    shot::{Part, Shot},
    story::{Outline, Possible},
    take::Flag,
};

#[named("a shot's standing")]
pub enum Standing {
    NoTakes,
    Queued,
    ToReview,
    Picked,
    Flagged,
    Stale,
    FailingQc,
}

impl Standing {
    pub fn label(self) -> &'static str {
        match self {
            Self::NoTakes => "No takes",
            Self::Queued => "Queued",
            Self::ToReview => "To review",
            Self::Picked => "Picked",
            Self::Flagged => "Flagged",
            Self::Stale => "Stale",
            Self::FailingQc => "Failing QC",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ShotStatus {
    #[serde(flatten)]
    pub shot: Shot,
    pub frames: u32,
    pub missing: Vec<Part>,
    pub standing: Standing,
    /// Its clips.
    pub takes: u32,
    pub keyframes: u32,
    /// The picked one.
    pub keyframe: Option<TakeId>,
    /// Jobs that are queued or running.
    pub queued: u32,
    pub pick: Option<TakeId>,
    /// A take that an agent suggests as its pick.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub suggested: Option<TakeId>,
    pub flagged: bool,
    pub flag: Option<Flag>,
    /// The pick is stale or, with no pick, the newest take.
    pub stale: bool,
    /// The pick's errors and warnings at the last QC, without the waived ones.
    pub errors: u32,
    pub warnings: u32,
    /// What shows the shot: its pick, else its newest take, else its keyframe, else its plate.
    pub poster: Option<MediaId>,
    /// The first, or the last of a data shot, which starts empty.
    pub poster_frame: u32,
    /// The values that each variable can have as it begins.
    #[serde(default, skip_serializing_if = "Possible::is_empty")]
    pub state: Possible,
    /// Empty unless it has several. It has a `pick` only once each of them has.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub variants: Vec<VariantStatus>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct VariantStatus {
    pub name: String,
    pub takes: u32,
    pub keyframes: u32,
    pub pick: Option<TakeId>,
    pub keyframe: Option<TakeId>,
    pub stale: bool,
    /// Those of its own pick, and of the shot as a whole.
    #[serde(default)]
    pub errors: u32,
    #[serde(default)]
    pub warnings: u32,
}

impl VariantStatus {
    pub fn pick_in(&self, role: shotlock_model::take::Role) -> Option<TakeId> {
        if role.is_clip() { self.pick } else { self.keyframe }
    }
}

impl ShotStatus {
    /// Its pick, or else that of any of its variants.
    pub fn any_pick(&self) -> Option<TakeId> {
        self.pick.or_else(|| self.variants.iter().find_map(|variant| variant.pick))
    }

    pub fn is_undecided(&self) -> bool {
        self.pick.is_none() && !self.flagged && (self.takes + self.queued > 0 || self.has_keyframes_to_review())
    }

    fn has_keyframes_to_review(&self) -> bool {
        self.takes == 0 && self.keyframes > 0 && self.keyframe.is_none()
    }

    /// The standing that its other fields add up to: the most pressing comes first.
    pub fn work_out_standing(&self) -> Standing {
        match self {
            Self { flagged: true, .. } => Standing::Flagged,
            Self { queued: 1.., .. } => Standing::Queued,
            _ if self.has_keyframes_to_review() => Standing::ToReview,
            Self { takes: 0, .. } => Standing::NoTakes,
            _ if self.variants.iter().any(|variant| variant.takes == 0) => Standing::NoTakes,
            Self { errors: 1.., .. } => Standing::FailingQc,
            Self { stale: true, .. } => Standing::Stale,
            Self { pick: Some(_), .. } => Standing::Picked,
            _ => Standing::ToReview,
        }
    }
}

#[named("a step")]
pub enum Step {
    WriteShots,
    SetLook,
    Lock,
    Generate,
    AddFootage,
    Wait,
    Review,
    Rerun,
    Check,
    Fix,
    Export,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Status {
    /// Grows with every change, by any process.
    pub revision: i64,
    pub root: String,
    pub project: Project,
    pub look: Look,
    pub cast: Vec<Sheet>,
    pub lock: Option<u32>,
    /// What the draft has that the lock has not, a line each.
    pub unlocked: Vec<String>,
    pub shots: Vec<ShotStatus>,
    pub story: Outline,
    pub frames: u32,
    /// All three passes have run on the picks that the main cut shows.
    pub examined: bool,
    /// Every check that applies has run on the main cut as it now stands.
    pub checked: bool,
    /// The checks that apply and could not run.
    pub skipped: Vec<Skipped>,
    pub is_an_explainer: bool,
    pub next: Step,
    /// The summaries of the entries that undo and redo would act on.
    pub undo: Option<String>,
    pub redo: Option<String>,
    /// The summary of an agent's latest edit, which a person can undo too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent_undo: Option<String>,
    /// Why the last backup failed, until one is made.
    pub backup_failure: Option<String>,
}

/// Says where the project and each of its shots stand, and what the next step is.
#[operation(Read -> Status, for_agents)]
pub struct GetStatus;

impl Status {
    pub(crate) fn without_lists(&self) -> Self {
        Self {
            root: self.root.clone(),
            project: self.project.clone(),
            look: self.look.clone(),
            cast: self.cast.clone(),
            unlocked: Vec::new(),
            shots: Vec::new(),
            story: Outline::default(),
            skipped: self.skipped.clone(),
            undo: self.undo.clone(),
            redo: self.redo.clone(),
            agent_undo: self.agent_undo.clone(),
            backup_failure: self.backup_failure.clone(),
            ..*self
        }
    }

    pub fn work_out_next(&self) -> Step {
        let any = |test: &dyn Fn(&ShotStatus) -> bool| self.shots.iter().any(test);
        // An explainer's new shot waits for a clip or a slide, unless a look has been locked to generate it in.
        let generates = !self.is_an_explainer || self.lock.is_some();
        let to_generate =
            |status: &ShotStatus| generates && status.standing == Standing::NoTakes && !status.shot.footage;
        let has_no_still = |status: &ShotStatus| {
            let cast = shotlock_model::look::featured(&status.shot, &self.cast);
            status.shot.plate.is_none()
                && status.keyframe.is_none()
                && self.look.references.is_empty()
                && cast.iter().all(|sheet| sheet.stills.is_empty())
        };
        let can_paint =
            self.project.generators.contains_key(&GeneratorRole::TextToImage) && !self.look.style.is_empty();
        let steps: [(Step, &dyn Fn() -> bool); 11] = [
            (Step::WriteShots, &|| self.shots.is_empty()),
            (Step::SetLook, &|| !can_paint && any(&|status| to_generate(status) && has_no_still(status))),
            (Step::Lock, &|| if self.lock.is_some() { !self.unlocked.is_empty() } else { any(&to_generate) }),
            (Step::Review, &|| any(&|status| status.standing == Standing::ToReview && status.takes == 0)),
            (Step::Generate, &|| any(&to_generate)),
            (Step::Wait, &|| any(&|status| status.queued > 0)),
            (Step::AddFootage, &|| any(&|status| status.takes + status.keyframes == 0)),
            (Step::Review, &|| any(&|status| status.pick.is_none() && !status.flagged)),
            (Step::Rerun, &|| any(&|status| status.flagged)),
            (Step::Check, &|| !self.examined),
            (Step::Fix, &|| any(&|status| status.errors > 0)),
        ];
        steps.into_iter().find(|(_, is_due)| is_due()).map_or(Step::Export, |(step, _)| step)
    }
}

//! The operations that the page runs in the background: what it calls each, and what it says when one ends.

use std::{collections::HashSet, path::PathBuf};

use leptos::{prelude::*, task::spawn_local};
use shotlock_api::*;
use shotlock_keys::{Action, Room};
use shotlock_model::{
    Error, ErrorCode, Result,
    words::{bytes, count},
};

use crate::{
    actions, engine, format,
    kit::{Tone, toast},
    state::{app, attempt},
};

pub trait Background: Operation {
    const KIND: TaskKind;

    /// The words beside the task's progress bar.
    fn label(&self) -> String;

    fn announce(self, reply: Self::Reply);
}

/// How a task is shown, by its operation's name.
struct Shown {
    name: &'static str,
    label: fn(&Task) -> Option<String>,
    announce: fn(&Task),
}

const fn shown<O: Background>() -> Shown {
    Shown {
        name: O::NAME,
        label: |task| Some(task.request::<O>()?.label()),
        announce: |task| {
            if let Some((request, reply)) = task.request::<O>().zip(task.reply::<O>()) {
                request.announce(reply);
            }
        },
    }
}

/// Each row is an operation, its label, and what is done with its request and its reply.
macro_rules! background {
    ($($kind:ident { $($operation:ident, $label:expr, $announce:expr;)+ })+) => {
        $($(impl Background for $operation {
            const KIND: TaskKind = TaskKind::$kind;

            fn label(&self) -> String {
                let label: fn(&Self) -> String = $label;
                label(self)
            }

            fn announce(self, reply: Self::Reply) {
                let announce: fn(Self, Self::Reply) = $announce;
                announce(self, reply)
            }
        })+)+

        const ALL: &[Shown] = &[$($(shown::<$operation>(),)+)+];
    };
}

background! {
    Qc {
        RunQc, |_| "Checking".into(), |_, report| checked(&report.findings);
        WriteQcReport, |_| "Writing the report".into(), |_, file| done(format!("Saved the report as {}.", file.path));
        ApplyRemedy, |_| "Applying the remedy".into(), |_, remedied| done(remedied.message);
        RerunUntilPass, |_| "Re-running".into(), |_, outcome| mended(&outcome);
        // This task needs no toast, since its dialog shows what it found.
        FindBestPicks, |_| "Comparing takes".into(), |_, _| ();
        RankTakes, |it| format!("Watching {}", it.shot), |it, ranking| watched(&it.shot, &ranking);
        PullModels, |_| "Fetching models".into(), |_, _| done("The models are ready. The next QC run uses them.");
    }
    Export {
        Export, |_| "Exporting".into(), |_, reports| exported(&reports);
        Explain, |_| "Drafting the explainer".into(), |_, outcome| explained(&outcome);
        SetSlide, |_| "Drawing".into(), |_, slides| done(format!("Drew {}.", count(slides.len(), "slide")));
        WriteSvg, |_| "Drawing".into(), |_, file| done(format!("Saved the slide as {}.", file.path));
        Narrate, |_| "Listening".into(), |_, outcome| narrated(&outcome);
        FetchVoices, |_| "Fetching voices".into(), |_, _| done("The voices are ready.");
        CaptionSpeech, |_| "Listening".into(), |_, captions| captioned(captions);
    }
    Director {
        Direct, |_| "Directing".into(), |_, report| directed(&report);
    }
    Board {
        AddTakes, |it| format!("Adding footage to {}", it.shot), |_, takes| added(&takes);
        EstimateDepth, |_| "Estimating depth".into(), |_, _| done("The depth map is ready. It counts from the next lock.");
        DraftShots, |_| "Drafting shots".into(), |_, shots| drafted(shots.len());
        DraftFilm, |_| "Writing the film".into(), |_, film| written(&film);
        Paint, |_| "Painting".into(), |_, plan| made(&plan, "Painted. Click a picture to use it.");
        MakeSound, |_| "Making the sound".into(), |_, plan| made(&plan, "The sound is in the cut.");
        AddToBin, |_| "Adding to the bin".into(), |_, added| binned(&added);
        MatchBin, |_| "Matching the bin".into(), |_, matched| matched_bin(matched);
        DraftLines, |_| "Drafting lines".into(), |_, lines| done(format!("Drafted {}.", count(lines.len(), "line")));
        ExportLines, |_| "Speaking lines".into(), |_, lines| voiced(&lines);
        Verify, |_| "Verifying".into(), |_, damage| verified(damage);
        Pack, |_| "Packing".into(), |_, it| done(format!("Packed the project into {}, {}.", it.path, bytes(it.bytes)));
    }
}

/// As [`start_task`], for a caller that shows a refusal itself.
pub async fn try_to_start<O: Background>(operation: O) -> Result<u32> {
    engine::run(StartTask { kind: O::KIND, call: Call::of(&operation)? }).await
}

/// The task shows in [`crate::state::App::tasks`], and a toast says how it ended.
pub fn start_task(operation: impl Background) {
    spawn_local(async {
        attempt(try_to_start(operation)).await;
    });
}

pub fn add_footage(shot: ShotId, variant: Option<String>, files: Vec<PathBuf>) {
    start_task(AddTakes { shot: shot.to_string(), variant, files, grouping: Grouping::default() });
}

fn shown_for(task: &Task) -> Option<&'static Shown> {
    ALL.iter().find(|shown| shown.name == task.call.name)
}

pub fn label_of(task: &Task) -> String {
    shown_for(task).and_then(|shown| (shown.label)(task)).unwrap_or_default()
}

/// Says how each task ended, once, whichever room is open by then.
pub fn announce_outcomes() {
    let mut announced = HashSet::new();
    Effect::new(move |_: Option<()>| {
        for task in app().tasks.get() {
            if task.is_running() || task.acknowledged || !announced.insert(task.id) {
                continue;
            }
            match (task.error(), shown_for(&task)) {
                (Some(error), _) => failed(&task, error),
                (None, Some(shown)) => (shown.announce)(&task),
                (None, None) => {}
            }
            spawn_local(async move {
                attempt(engine::run(AcknowledgeTask { task: task.id })).await;
            });
        }
    });
}

/// A toast's button that leads to a room, unless that is open.
fn way_to(room: Room) -> Option<(&'static str, Action)> {
    (app().room.get_untracked() != room).then_some(("Show", room.action()))
}

fn failed(task: &Task, error: &Error) {
    if task.call.is::<Explain>() && error.code != ErrorCode::Cancelled {
        // The explainer's dialog comes back with what was typed, and the reason for the failure.
        request_animation_frame(|| actions::run(Action::Explain));
    } else if task.kind != TaskKind::Export || way_to(Room::Cut).is_some() {
        // The Cut room itself shows why an export failed, for as long as that holds.
        toast::error(error);
    }
}

fn done(text: impl Into<String>) {
    toast::announce(Tone::Good, text.into(), None);
}

fn checked(findings: &[Finding]) {
    let errors = findings.iter().filter(|finding| finding.is_open_error()).count();
    let warnings = findings.iter().filter(|finding| finding.needs_attention()).count() - errors;
    if errors + warnings == 0 {
        return toast::announce(Tone::Good, "QC found no error or warning.", way_to(Room::Check));
    }
    let text = format!("QC found {} and {}.", count(errors, "error"), count(warnings, "warning"));
    toast::announce(Tone::Info, text, way_to(Room::Check));
}

fn mended(mended: &Mended) {
    let passing = mended.shots.iter().filter(|shot| shot.passes).count();
    let text = match (mended.shots.len(), mended.is_over_budget) {
        (_, true) => "Stopped: another round would cost money. Re-run the flagged shots to see the price.".into(),
        (0, _) => "No shot is flagged.".into(),
        (all, _) => format!("A new take passes for {passing} of {}. Pick in Review.", count(all, "shot")),
    };
    toast::announce(if mended.all_pass() { Tone::Good } else { Tone::Info }, text, way_to(Room::Review));
}

fn watched(shot: &str, ranking: &Ranking) {
    if ranking.takes.iter().any(|take| take.seen.is_some()) {
        done(format!("The cold viewer has watched the takes of shot {shot}."));
    } else {
        toast::error(&Error::failed("The cold viewer could not watch. Choose Models in the Check room."));
    }
}

fn exported(reports: &[ExportReport]) {
    let text = match reports {
        [film] if film.is_film => format!("Exported {} of film, {}.", format::length(film.seconds), bytes(film.bytes)),
        all => format!("Exported {}.", count(all.len(), "file")),
    };
    toast::announce(Tone::Good, text, way_to(Room::Cut));
}

fn explained(explained: &Explained) {
    let text = match (explained.changes.len(), explained.missing.len() - explained.left_out.len()) {
        (0, 0) => "The explainer is up to date with its runs.".into(),
        (0, missing) => format!("The explainer has {} to fill in.", count(missing, "placeholder")),
        (changes, _) => format!("The explainer is updated, with {}.", count(changes, "change")),
    };
    toast::announce(Tone::Good, text, Some(("Show", Action::Explain)));
    toast::warn_all(&explained.warnings);
}

fn narrated(narrated: &Narrated) {
    done(format!("Your voice speaks {}.", count(narrated.lines.len(), "line")));
    toast::warn_all(&narrated.warnings);
}

fn captioned(captions: usize) {
    done(format!(
        "Made {} from the speech. Read them through, since names are often misheard.",
        count(captions, "caption")
    ));
}

fn added(added: &Added) {
    done(format!("Added {}.", count(added.takes.len(), "take")));
    toast::warn_all(&added.warnings);
}

fn drafted(shots: usize) {
    done(format!("Drafted {}. Read and edit them before the lock.", count(shots, "shot")));
}

fn written(film: &DraftedFilm) {
    done(format!("Drafted {}. Edit whatever you like before the film is made.", count(film.shots.len(), "shot")));
    toast::warn_all(&film.warnings);
}

/// The queue says why a job has made no take.
fn made(plan: &Plan, news: &str) {
    let is_ours = |job: &&Job| plan.jobs.iter().any(|planned| planned.id == Some(job.id));
    let is_stuck = |job: &Job| !job.state.is_active() && job.state != JobState::Done;
    if app().jobs.read_untracked().iter().filter(is_ours).any(is_stuck) {
        toast::announce(Tone::Warning, "Not all of it could be made.", Some(("Show", Action::Queue)));
    } else {
        done(news);
    }
}

fn binned(added: &Binned) {
    toast::announce(Tone::Good, format!("Put {} in the bin.", count(added.items.len(), "file")), way_to(Room::Board));
    toast::warn_all(&added.warnings);
}

fn matched_bin(BinMatches { matches, warnings }: BinMatches) {
    let placed = matches.iter().filter(|it| it.shot.is_some()).count();
    let text = format!("Found a shot for {placed} of {}.", count(matches.len(), "file"));
    toast::announce(Tone::Info, text, way_to(Room::Board));
    toast::warn_all(&warnings);
    app().bin_matches.set(matches);
}

fn directed(report: &DirectorReport) {
    let tone = if report.needing_a_person().next().is_some() { Tone::Info } else { Tone::Good };
    toast::announce(tone, report.summary(), Some(("Show", Action::DirectorReport)));
}

fn voiced(Voiced { path, lines, warnings }: &Voiced) {
    done(format!("Voiced {} into {}. {}", count(*lines, "line"), path.display(), warnings.join(" ")));
}

fn verified(damage: Vec<Damage>) {
    if damage.is_empty() {
        return done("The database and all media are whole.");
    }
    toast::warn_all(&Vec::from_iter(damage.into_iter().map(|found| found.message)));
}

//! The Check room: QC of the picks, as a grid of shots by passes beside the findings of one shot.

mod card;
mod dialogs;
mod film;
mod findings;
pub mod gate;
mod grid;
mod models;
mod results;
mod suggest;
mod whole;

use leptos::{prelude::*, task::spawn_local};
use shotlock_api::*;
use shotlock_keys::{Action, Group};

use self::results::Results;
use crate::{
    actions, engine,
    input::typeahead,
    kit::{Button, EmptyState, IconButton, Segmented, Select, TaskProgress, icons, toast},
    state::{app, attempt, choose, edit, put, query, typed},
    tasks::start_task,
};

pub use self::{
    models::ModelsDialog,
    suggest::{AgentPicksDialog, SuggestDialog},
};

/// What the room's parts share.
#[derive(Clone, Copy)]
struct Check {
    results: Memo<Results>,
    /// The id of the finding that the keys act on, where it is not the first of the shot in hand.
    chosen: RwSignal<Option<String>>,
    failing_only: RwSignal<bool>,
    /// The film is shown as a whole where the models have seen it, and else shot by shot.
    wants_whole: RwSignal<bool>,
    /// The take whose matched colour is being previewed.
    matching: RwSignal<Option<TakeId>>,
}

impl Check {
    fn get() -> Self {
        expect_context()
    }

    /// A match of colour is shown before it is applied.
    fn apply(self, finding: &Finding, remedy: Remedy) {
        match finding.take.filter(|_| remedy == Remedy::MatchColour) {
            Some(take) => self.matching.set(Some(take)),
            None => start_task(ApplyRemedy { finding: finding.id.clone(), remedy: Some(remedy), recheck: true }),
        }
    }

    /// The findings of the shot in hand.
    fn findings(self) -> Vec<Finding> {
        app().shot.read().as_ref().map(|shot| self.results.read().findings_of(shot).to_vec()).unwrap_or_default()
    }

    fn finding(self) -> Option<Finding> {
        let findings = self.findings();
        findings.iter().find(|finding| self.chosen.read().as_ref() == Some(&finding.id)).or(findings.first()).cloned()
    }

    /// The last run of QC, to repeat after a change to what the picks are checked against. Ask for it before making the
    /// change, since the room may have closed by the time that is done.
    fn last_run(self) -> Option<RunQc> {
        let results = self.results.read_untracked();
        (!results.passes.is_empty()).then(|| RunQc {
            preset: results.preset.clone(),
            passes: results.passes.clone(),
            flag: false,
            cut: Some(app().cut.get_untracked()),
            ..RunQc::default()
        })
    }

    fn show(self, finding: &Finding) {
        put(app().shot, finding.shot.clone());
        put(self.chosen, Some(finding.id.clone()));
    }

    /// Goes to the film's next or previous finding, and wraps around at the ends.
    fn step(self, forward: bool) {
        let (order, results, now) = (app().order.get(), self.results.read(), self.finding());
        let listed = |shot: &&ShotId| !self.failing_only.get() || results.is_failing(shot);
        let at = order.iter().position(|shot| app().shot.read().as_ref() == Some(shot)).unwrap_or(0);
        let round: Vec<_> =
            order[at..].iter().chain(&order[..at]).filter(listed).flat_map(|shot| results.findings_of(shot)).collect();
        let index = match round.iter().position(|&finding| Some(finding) == now.as_ref()) {
            Some(index) if forward => index + 1,
            None if forward => 0,
            index => (index.unwrap_or(0) + round.len()).saturating_sub(1),
        };
        match index.checked_rem(round.len()) {
            Some(index) => self.show(round[index]),
            None => toast::say("There are no findings."),
        }
    }

    /// Takes the worst shot in hand. The shot that a person entered the room with stays in hand if it is failing too.
    fn show_worst(self, is_arriving: bool) {
        let (order, results) = (app().order.get_untracked(), self.results.read_untracked());
        let open = order.iter().flat_map(|shot| results.findings_of(shot)).filter(|finding| finding.needs_attention());
        let stays = is_arriving && app().shot.read_untracked().as_ref().is_some_and(|shot| results.is_failing(shot));
        if let Some(worst) = open.min_by_key(|finding| finding.severity).filter(|_| !stays) {
            self.show(worst);
        }
    }
}

#[component]
pub fn CheckRoom() -> impl IntoView {
    let report = query(|| engine::run(GetFindings::default()));
    let results = Memo::new(move |_| report.get().map(Results::from).unwrap_or_default());
    let check = Check {
        results,
        chosen: RwSignal::new(None),
        failing_only: RwSignal::new(false),
        wants_whole: RwSignal::new(true),
        matching: RwSignal::new(None),
    };
    provide_context(check);
    typeahead::hold(move |action| {
        let is_about_a_finding = action.is_some_and(|action| matches!(action.group(), Group::Check | Group::Moving));
        is_about_a_finding && report.read().is_none()
    });
    // A new run turns to what it found. A finding that is waived or gone moves nothing.
    let found = Memo::new(move |_| {
        Some(report.read().as_ref()?.findings.iter().map(|each| each.id.clone()).collect::<Vec<_>>())
    });
    Effect::new(move |known: Option<Option<Vec<String>>>| {
        let (known, found) = (known.flatten(), found.get());
        if found.iter().flatten().any(|id| known.as_ref().is_none_or(|known| !known.contains(id))) {
            check.show_worst(known.is_none());
        }
        found
    });
    let has_picks = app().select(|status| status.shots.iter().any(|shot| shot.any_pick().is_some()));
    view! {
        <div class="check">
            <Toolbar has_picks />
            {crate::kit::dialog_for(check.matching, |take, close| {
                let request = ProposeGrades { cut: MAIN_CUT.into(), take: Some(take), ..ProposeGrades::default() };
                view! { <crate::cut::MatchDialog request close then=|| actions::run(Action::RunQc) /> }
            })}
            <Show when=move || has_picks.get() fallback=nothing_picked>
                <div class="check-gate"><gate::GateBanner gate=query(|| engine::run(GetGate::default())) /></div>
                <models::Offer />
                <div class="check-body">
                    <Picks />
                    <findings::Findings />
                </div>
            </Show>
        </div>
    }
}

#[component]
fn Picks() -> impl IntoView {
    let check = Check::get();
    let has_whole = Memo::new(move |_| check.results.read().has_the_whole());
    actions::on(Action::WholeFilm, move || match has_whole.get() {
        true => check.wants_whole.update(|wants| *wants = !*wants),
        false => toast::say("Run QC with its models first. They see the cast and the look."),
    });
    // Showing only the failing shots needs the list, so the view of the whole film is closed.
    Effect::new(move |_| check.failing_only.get().then(|| put(check.wants_whole, false)));
    let levels: Vec<_> = Strictness::ALL.iter().map(|level| (level.to_string(), results::title(level))).collect();
    let set_strictness = move |level: String| {
        let run_again = check.last_run();
        spawn_local(async move {
            if edit(typed::set_project(vec![("strictness", level)])).await.is_some() {
                run_again.into_iter().for_each(start_task);
            }
        })
    };
    view! {
        <div class="check-film">
            <header class="row check-views">
                <Show when=move || has_whole.get()>
                    <Segmented label="View" options=vec![(true, "The whole film"), (false, "Shot by shot")] value=check.wants_whole />
                </Show>
                <span class="grow" />
                <span class="muted" aria-hidden="true">"Strictness"</span>
                <Select label="Strictness" options=levels value=Signal::derive(|| app().project.read().strictness.to_string()) on_change=set_strictness />
            </header>
            <Show when=move || has_whole.get() && check.wants_whole.get() fallback=grid::Grid>
                <whole::WholeFilm />
            </Show>
            <film::Film />
        </div>
    }
}

fn nothing_picked() -> impl IntoView {
    let text = "QC looks at the take that you pick for each shot: its picture and sound, its match with the look, and its pace.";
    view! {
        <EmptyState icon=icons::LuShieldCheck title="Nothing is picked yet" text>
            <Button label="Go to Review" icon=icons::LuClapperboard action=Action::GoReview show_keys=true />
            <Button label="Suggest picks…" icon=icons::LuSparkles action=Action::SuggestPicks />
        </EmptyState>
    }
}

#[component]
fn Toolbar(has_picks: Memo<bool>) -> impl IntoView {
    let check = Check::get();
    let (preset, pass) = (RwSignal::new(DEFAULT_PRESET.to_owned()), RwSignal::new(String::new()));
    let last_preset = Memo::new(move |_| check.results.read().preset.clone());
    Effect::new(move |_| last_preset.get().map(|name| put(preset, name)));
    let presets = RwSignal::new(Vec::new());
    spawn_local(async move {
        let all = attempt(engine::run(ListPresets)).await.unwrap_or_default();
        presets.try_set(
            all.into_iter()
                .filter(|preset| preset.document.is_none())
                .map(|preset| (preset.name, preset.title))
                .collect(),
        );
    });
    let one_pass = Pass::ALL.iter().map(|&pass| (pass.to_string(), format!("{} only", results::title(pass))));
    let passes: Vec<_> = [(String::new(), "All passes".to_owned())].into_iter().chain(one_pass).collect();

    let run = move |passes, flag| match has_picks.get() {
        true => start_task(RunQc {
            preset: Some(preset.get()),
            passes,
            flag,
            cut: Some(app().cut.get()),
            ..RunQc::default()
        }),
        false => toast::say("Pick a take first: QC looks at the picks."),
    };
    let none_fail = Memo::new(move |_| !app().order.read().iter().any(|shot| check.results.read().is_failing(shot)));
    actions::on(Action::RunQc, move || run(pass.read().parse().into_iter().collect(), false));
    actions::on(Action::FlagFailing, move || match none_fail.get() {
        true => toast::say("No shot is failing."),
        false => run(check.results.read().passes.clone(), true),
    });
    actions::on(Action::Report, move || match check.results.read().passes.is_empty() {
        true => toast::say("Run QC first: the report is of its last run."),
        false => spawn_local(async {
            let chosen =
                choose(Choice::Save { title: "Save the QC report".into(), name: "qc-report.html".into() }).await;
            chosen.into_iter().for_each(|path| start_task(WriteQcReport { output: path }));
        }),
    });
    let running = Memo::new(|_| app().task(TaskKind::Qc).is_some_and(|work| work.outcome.is_none()));
    let none_flagged = app().select(|status| !status.shots.iter().any(|shot| shot.flagged));
    view! {
        <div class="toolbar">
            <Button label="Run QC" icon=icons::LuShieldCheck action=Action::RunQc disabled=Signal::derive(move || running.get() || !has_picks.get()) />
            <Select label="Passes" options=passes value=pass on_change=move |name| pass.set(name) />
            <Select label="Check against" options=presets value=preset on_change=move |name| preset.set(name) />
            <div class="grow"><TaskProgress kind=TaskKind::Qc /></div>
            <Show when=move || !running.get()>
                <Segmented label="Shots shown" options=vec![(false, "All"), (true, "Failing")] value=check.failing_only />
                <Button label="Flag failing" icon=icons::LuFlag action=Action::FlagFailing disabled=none_fail attr:aria-label="Flag failing" />
                <Button label="Re-run flagged" icon=icons::LuRefreshCw action=Action::RerunFlagged disabled=none_flagged attr:aria-label="Re-run flagged" />
                <IconButton icon=icons::LuSparkles label="Suggest picks" action=Action::SuggestPicks />
                <IconButton icon=icons::LuFileText label="Save the QC report" action=Action::Report />
                <IconButton icon=icons::LuBrain label="Models, the cold viewer and the judge" action=Action::Models />
            </Show>
        </div>
    }
}

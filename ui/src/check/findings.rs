//! The findings of the shot in hand, and what can be done about them.

use leptos::{prelude::*, task::spawn_local};
use shotlock_api::*;
use shotlock_keys::{Action, Room};

use super::{
    Check,
    card::{Card, EVIDENCE_PX},
    dialogs::{FlagDialog, WaiveDialog},
    results::title,
};
use crate::{
    actions, engine,
    kit::{Banner, Button, Icon, Picture, Style, Tone, dialog_for, icons, toast},
    media,
    names::take_namer,
    shell::Opens,
    state::{app, attempt, query, rerun_shot, spawn_undoable},
};

fn fetched(id: Signal<Option<TakeId>>) -> Memo<Option<Take>> {
    let reply = query(move || {
        let id = id.get();
        async move { Ok(if let Some(id) = id { Some(engine::run(GetTake { take: id }).await?) } else { None }) }
    });
    Memo::new(move |_| reply.get().flatten().filter(|take| Some(take.id) == id.get()))
}

#[component]
pub fn Findings() -> impl IntoView {
    let check = Check::get();
    let status = Memo::new(|_| app().shot_status(&app().shot.get()?));
    let pick = Memo::new(move |_| status.read().as_ref()?.any_pick());
    let (take, name_of) = (fetched(pick.into()), take_namer(app().shot.into()));
    // A shot with variants has a pick for each.
    let card = move |finding: Finding| {
        let take = if status.read_untracked().iter().all(|it| it.variants.is_empty()) {
            take
        } else {
            fetched(Signal::stored(finding.take))
        };
        view! { <Card finding take /> }
    };
    answer_actions(check);
    let waiving = RwSignal::new(None);
    actions::on(Action::Waive, move || match check.finding() {
        Some(finding) => waiving.set(Some(finding)),
        None => toast::say("This shot has no finding to waive."),
    });
    let findings = Memo::new(move |_| check.findings());
    let flag = Memo::new(move |_| status.read().as_ref()?.flag.clone());
    let flag_view = |flag: Flag| {
        let text = if flag.note.is_empty() { "Flagged".into() } else { format!("Flagged: {}", flag.note) };
        view! { <Banner tone=Tone::Warning text><Button label="Unflag" style=Style::Quiet action=Action::Unflag /></Banner> }
    };
    view! {
        <section class="check-findings" aria-label="Findings">
            <header class="row">
                <h2 class="clip">{move || app().shot.get().map(|shot| format!("Shot {shot}"))}</h2>
                <span class="muted grow">{move || pick.get().and_then(name_of)}</span>
                <Button label="Flag…" icon=icons::LuFlag style=Style::Quiet action=Action::Flag show_keys=true />
                <Button label="Re-run" icon=icons::LuRefreshCw style=Style::Quiet action=Action::Rerun show_keys=true />
            </header>
            <div class="check-cards">
                {move || flag.get().map(flag_view)}
                <For
                    each=move || findings.get()
                    key=|finding| (finding.id.clone(), finding.waived.clone(), finding.message.clone())
                    children=card
                />
                <Show when=move || findings.read().is_empty()><NoFindings pick take /></Show>
                <super::film::Measured />
                <SkippedChecks pick />
            </div>
            {dialog_for(waiving, |finding, close| view! { <WaiveDialog finding close /> })}
            <Opens action=Action::Flag dialog=move |close| status.get().map(|status| view! { <FlagDialog status findings=findings.get() close /> }) />
        </section>
    }
}

fn answer_actions(check: Check) {
    actions::on(Action::Left, move || check.step(false));
    actions::on(Action::Right, move || check.step(true));
    actions::on(Action::Open, move || match (check.finding(), app().shot.get()) {
        (Some(finding), _) => follow(&finding),
        (None, Some(shot)) => app().review(shot, None),
        (None, None) => {}
    });
    actions::on(Action::Remedy, move || match check.finding().filter(Finding::needs_attention) {
        Some(finding) if !finding.remedies.is_empty() => check.apply(&finding, finding.remedies[0]),
        _ => toast::say("There is no remedy to apply here."),
    });
    actions::on(Action::Unwaive, move || match check.finding().filter(|finding| finding.waived.is_some()) {
        Some(finding) => withdraw(finding.id),
        None => toast::say("This finding has no waiver."),
    });
    actions::on(Action::Unflag, || {
        let Some(shot) = app().shot.get().filter(|shot| app().shot_status(shot).is_some_and(|status| status.flagged))
        else {
            return toast::say("This shot has no flag.");
        };
        spawn_undoable(
            engine::run(FlagShots { shots: vec![shot.to_string()], note: None, take: None }),
            format!("Removed the flag of shot {shot}."),
        );
    });
    actions::on(Action::Rerun, rerun_shot);
}

pub(super) fn withdraw(finding: String) {
    spawn_undoable(engine::run(Waive { finding, reason: None }), "Withdrew the waiver.");
}

/// The first frame at the project's rate that shows the finding, whose frames are the take's own.
pub(super) fn frame_of(finding: &Finding, take: &Take) -> u32 {
    let rate = app().project.read_untracked().rate;
    let [start, end] = [finding.frame(), finding.frames[1]].map(|frame| rate.frames(take.info.rate.seconds(frame)));
    start.min(end.saturating_sub(1))
}

pub(super) fn follow(finding: &Finding) {
    let finding = finding.clone();
    spawn_local(async move {
        let (Some(shot), Some(take)) = (finding.shot.clone(), finding.take) else {
            if finding.pass != Pass::Continuity {
                return app().room.set(Room::Cut);
            }
            if finding.shot.is_some() {
                app().shot.set(finding.shot);
            }
            return app().room.set(Room::Board);
        };
        let take = attempt(engine::run(GetTake { take })).await;
        app().review(shot, take.map(|take| (take.id, frame_of(&finding, &take))));
    });
}

#[component]
fn NoFindings(pick: Memo<Option<TakeId>>, take: Memo<Option<Take>>) -> impl IntoView {
    let results = Check::get().results;
    let src = Signal::derive(move || {
        take.read().as_ref().map(|take| media::picture(&take.media, take.first_frame, EVIDENCE_PX))
    });
    let state = Memo::new(move |_| match pick.get() {
        None => ("This shot has no pick, so there is nothing to check.", "Pick in Review", Action::Open),
        Some(pick) if !results.read().has_checked(pick) => ("This pick has not been checked.", "Run QC", Action::RunQc),
        Some(_) => ("The checks that ran found nothing.", "Show in Review", Action::Open),
    });
    let next = move || {
        let (text, label, action) = state.get();
        view! { <p class="muted grow">{text}</p><Button label action /> }
    };
    view! {
        <div class="check-clear card">
            <Show when=move || pick.get().is_some()><div class="check-evidence"><figure><Picture src whole=true /></figure></div></Show>
            <div class="row">{next}</div>
        </div>
    }
}

#[component]
fn SkippedChecks(pick: Memo<Option<TakeId>>) -> impl IntoView {
    let results = Check::get().results;
    move || {
        let (results, shot) = (results.read(), app().shot.get()?);
        pick.get().filter(|&pick| results.has_checked(pick))?;
        let line = |(_, skipped): (Pass, &Skipped)| {
            view! { <li><Icon icon=icons::LuCircleSlash /><p><strong>{title(&skipped.check)}</strong>": "{skipped.reason.clone()}</p></li> }
        };
        let lines: Vec<_> = results.skipped_for(&shot).map(line).collect();
        (!lines.is_empty()).then(|| view! { <div class="check-skipped"><h3 class="heading">"Skipped, which is not passed"</h3><ul>{lines}</ul></div> })
    }
}

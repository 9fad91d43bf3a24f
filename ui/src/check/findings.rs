//! The findings of the shot in hand, and what can be done about them.

use leptos::{html, prelude::*, task::spawn_local};
use shotlock_model::{api::*, keys::Action, media::Region, words::decimal};
use web_sys::{ScrollIntoViewOptions, ScrollLogicalPosition};

use super::{
    Check,
    dialogs::{FlagDialog, WaiveDialog},
    results::title,
};
use crate::{
    actions, engine,
    kit::{Badge, Banner, Button, Icon, Picture, SeverityBadge, Style, Tone, icons, toast},
    media,
    shell::Opens,
    state::{app, attempt, edit, query, rerun_shot, start_work},
};

const EVIDENCE_PX: u32 = 640;

#[component]
pub fn Findings() -> impl IntoView {
    let check = Check::get();
    let status = Memo::new(|_| app().shot_status(&app().shot.get()?));
    let pick = Memo::new(move |_| status.read().as_ref()?.pick);
    let reply = query(move || {
        let pick = pick.get();
        async move { Ok(if let Some(pick) = pick { Some(engine::take(pick).await?) } else { None }) }
    });
    let take = Memo::new(move |_| reply.get().flatten().filter(|take| Some(take.id) == pick.get()));
    answer_actions(check);
    let waiving = RwSignal::new(None);
    actions::on(Action::Waive, move || match check.finding() {
        Some(finding) => waiving.set(Some(finding)),
        None => toast::say("This shot has no finding to waive."),
    });
    let close_waiver = Callback::new(move |()| waiving.set(None));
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
                <span class="muted grow">{move || pick.get().map(|take| format!("Take {take}"))}</span>
                <Button label="Flag…" icon=icons::LuFlag style=Style::Quiet action=Action::Flag show_keys=true />
                <Button label="Re-run" icon=icons::LuRefreshCw style=Style::Quiet action=Action::Rerun show_keys=true />
            </header>
            <div class="check-cards">
                {move || flag.get().map(flag_view)}
                <For
                    each=move || findings.get()
                    key=|finding| (finding.id.clone(), finding.waived.clone(), finding.message.clone())
                    children=move |finding| view! { <Card finding take /> }
                />
                <Show when=move || findings.read().is_empty()><NoFindings pick take /></Show>
                <super::film::Measured />
                <SkippedChecks pick />
            </div>
            {move || waiving.get().map(|finding| view! { <WaiveDialog finding close=close_waiver /> })}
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
        Some(Finding { id, remedies, .. }) if !remedies.is_empty() => {
            start_work(Task::Remedy { finding: id, remedy: remedies[0] })
        }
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
        spawn_local(async move {
            if edit(engine::unflag(shot.clone())).await.is_some() {
                toast::undoable(format!("Removed the flag of shot {shot}."));
            }
        });
    });
    actions::on(Action::Rerun, rerun_shot);
}

fn withdraw(finding: String) {
    spawn_local(async {
        if edit(engine::waive(finding, None)).await.is_some() {
            toast::undoable("Withdrew the waiver.");
        }
    });
}

/// The first frame at the project's rate that shows the finding, whose frames are the take's own.
fn frame_of(finding: &Finding, take: &Take) -> u32 {
    let rate = app().project.read_untracked().rate;
    let [start, end] = [finding.frame(), finding.frames[1]].map(|frame| rate.frames(take.info.rate.seconds(frame)));
    start.min(end.saturating_sub(1))
}

fn follow(finding: &Finding) {
    let finding = finding.clone();
    spawn_local(async move {
        let (Some(shot), Some(take)) = (finding.shot.clone(), finding.take) else {
            return app().room.set(shotlock_model::keys::Room::Cut);
        };
        let take = attempt(engine::take(take)).await;
        app().review(shot, take.map(|take| (take.id, frame_of(&finding, &take))));
    });
}

#[component]
fn Card(finding: Finding, take: Memo<Option<Take>>) -> impl IntoView {
    let (check, card) = (Check::get(), NodeRef::<html::Article>::new());
    let kept = StoredValue::new(finding.clone());
    let is_chosen = Memo::new(move |_| check.finding().is_some_and(|chosen| chosen.id == kept.read_value().id));
    Effect::new(move || {
        if let Some(card) = card.get().filter(|_| is_chosen.get()) {
            let nearest = ScrollIntoViewOptions::new();
            nearest.set_block(ScrollLogicalPosition::Nearest);
            card.scroll_into_view_with_scroll_into_view_options(&nearest);
        }
    });
    let choose = move || check.show(&kept.read_value());
    let frame = Signal::derive(move || {
        take.read().as_ref().map(|take| media::picture(&take.media, frame_of(&kept.read_value(), take), EVIDENCE_PX))
    });
    let is_waived = finding.waived.is_some();
    let (verb, action) = if is_waived { ("Withdraw the waiver", Action::Unwaive) } else { ("Waive…", Action::Waive) };
    let number = |value: Option<f64>| value.map(|value| format!("{}{}", decimal(value, 2), unit(finding.code)));
    let facts = [("Measured", number(finding.measured)), ("Limit", number(finding.limit)), frames_fact(finding.frames)];
    let facts = facts
        .map(|(name, value)| value.map(|value| view! { <div><dt class="heading">{name}</dt><dd>{value}</dd></div> }));
    let (region, still) =
        finding.evidence.clone().map_or((None, None), |evidence| (evidence.region, evidence.reference));
    let caption = format!("Frame {}{}", finding.frame(), if region.is_some() { ", with the best match" } else { "" });
    let outline = move || Some(outline(region?, take.read().as_ref()?));
    let earlier = Signal::derive(move || {
        let before = |take: &Take| {
            app().project.read().rate.frames(take.info.rate.seconds(kept.read_value().frames[0].saturating_sub(1)))
        };
        take.read().as_ref().map(|take| media::picture(&take.media, before(take), EVIDENCE_PX))
    });
    let beside = match (still, finding.code) {
        (Some(still), _) => {
            figure(Signal::stored(Some(media::picture(&still, 0, EVIDENCE_PX))), "The nearest still of the sheet")
                .into_any()
        }
        (None, Code::Drift) => figure(earlier, "Before").into_any(),
        (None, _) => finding.is_held_against_the_look().then(Reference).into_any(),
    };
    let remedies = finding.remedies.iter().filter(|_| !is_waived).enumerate().map(|(nth, &remedy)| {
        let (label, icon) = match remedy {
            Remedy::Trim => ("Trim it away", icons::LuScissors),
            Remedy::MatchColour => ("Match the colour", icons::LuPalette),
            Remedy::Rerun => ("Re-run, corrected", icons::LuRefreshCw),
        };
        match nth {
            0 => view! { <Button label icon action=Action::Remedy show_keys=true /> }.into_any(),
            _ => view! { <Button label icon on:click=move |_| start_work(Task::Remedy { finding: kept.read_value().id.clone(), remedy }) /> }.into_any(),
        }
    });
    let remedies = remedies.collect_view();
    view! {
        <article
            class="check-finding card"
            node_ref=card
            data-code=finding.code.name()
            aria-current=move || is_chosen.get().to_string()
            on:pointerdown=move |_| choose()
            on:focusin=move |_| choose()
        >
            <div class="row">
                <SeverityBadge severity=finding.severity />
                <h3>{title(finding.code)}</h3>
                <span class="muted grow">{title(finding.pass)}</span>
                {is_waived.then(|| view! { <Badge icon=icons::LuStamp tone=Tone::Info label="Waived" /> })}
            </div>
            <p class="selectable">{finding.message}</p>
            <div class="check-evidence" hidden=finding.take.is_none()>
                <figure>
                    <div class="check-frame"><Picture src=frame whole=true />{outline}</div>
                    <figcaption>{caption}</figcaption>
                </figure>
                {beside}
            </div>
            <dl class="check-facts figures">{facts}</dl>
            <p class="check-remedy"><Icon icon=icons::LuWrench /><span class="selectable">{finding.remedy}</span></p>
            {finding.waived.map(|reason| view! { <p class="check-remedy check-waiver"><Icon icon=icons::LuStamp /><span class="selectable">{reason}</span></p> })}
            <div class="row check-verbs">
                {remedies}
                <Button label=if finding.take.is_some() { "Show in Review" } else { "Show in the cut" } icon=icons::LuClapperboard action=Action::Open show_keys=true />
                <Button label=verb action show_keys=true />
            </div>
        </article>
    }
}

fn figure(src: Signal<Option<String>>, caption: &'static str) -> impl IntoView {
    view! { <figure><Picture src whole=true /><figcaption>{caption}</figcaption></figure> }
}

/// It is fitted into its box as the picture is.
fn outline(Region { x, y, width, height }: Region, take: &Take) -> impl IntoView + use<> {
    let (across, down) = (take.info.size.width as f32, take.info.size.height as f32);
    view! {
        <svg class="check-region" viewBox=format!("0 0 {across} {down}") aria-hidden="true">
            <rect x=x * across y=y * down width=width * across height=height * down />
        </svg>
    }
}

/// One of the references. A click shows the next.
#[component]
fn Reference() -> impl IntoView {
    let turn = RwSignal::new(0_usize);
    let total = Memo::new(|_| app().look.read().references.len());
    let index = move || turn.get().checked_rem(total.get()).unwrap_or(0);
    let src = Signal::derive(move || {
        app().look.read().references.get(index()).map(|still| media::picture(&still.image, 0, EVIDENCE_PX))
    });
    view! {
        <Show when=move || total.get() != 0>
            <figure>
                <button title="Show the next reference" aria-label="Show the next reference" on:click=move |_| *turn.write() += 1>
                    <Picture src whole=true />
                </button>
                <figcaption>{move || format!("Reference {} of {}", index() + 1, total.get())}</figcaption>
            </figure>
        </Show>
    }
}

/// Nothing where a code's findings differ in their unit, which the message then gives.
fn unit(code: Code) -> &'static str {
    match code {
        Code::Size => " px",
        Code::Aspect => " : 1",
        Code::FrameRate => " fps",
        Code::Duration => " s",
        Code::Damaged => " frames",
        Code::Loudness => " LUFS",
        Code::TruePeak => " dBTP",
        Code::Lighting => " stops",
        Code::Camera | Code::Direction => "%",
        _ => "",
    }
}

fn frames_fact([start, end]: [u32; 2]) -> (&'static str, Option<String>) {
    match end.saturating_sub(start) {
        0 => ("Frames", None),
        1 => ("Frame", Some(start.to_string())),
        _ => ("Frames", Some(format!("{start} to {}", end - 1))),
    }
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

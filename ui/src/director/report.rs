//! The director's report: what it made, what needs a person, and the picks that it suggests.

use leptos::{prelude::*, task::spawn_local};
use shotlock_api::{
    DirectedShot, DirectorReport, GetDirectorReport, ListSuggestions, Outcome, PickTakes, Suggestion, TaskKind, Topic,
    slot_label,
};
use shotlock_keys::Room;
use shotlock_model::words::count;

use crate::{
    engine,
    kit::{Badge, Banner, Button, Dialog, Picture, Style, Tone, icons, toast},
    media,
    state::{app, edit, query, query_of},
};

const THUMBNAIL_PX: u32 = 320;
const MOST_LISTED: usize = 200;

pub fn last_report() -> ReadSignal<Option<Option<DirectorReport>>> {
    let is_at_work = Memo::new(|_| app().task(TaskKind::Director).is_some_and(|task| task.is_running()));
    query_of(&[Topic::Picks], move || {
        // A memo that is only tracked is never computed, and so never wakes anyone.
        is_at_work.get();
        engine::run(GetDirectorReport)
    })
}

#[component]
pub fn ReportDialog(close: Callback<()>) -> impl IntoView {
    let (report, suggested) = (last_report(), query(|| engine::run(ListSuggestions)));
    // What needs a person is decided in Review, and is not accepted in passing.
    let acceptable = Memo::new(move |_| {
        let shots = report.get().flatten().map(|report| report.shots).unwrap_or_default();
        let is_sound = |it: &Suggestion| {
            shots.iter().any(|shot| {
                shot.shot == it.shot
                    && shot.variant == it.variant
                    && matches!(shot.outcome, Outcome::Passes | Outcome::Unchecked)
            })
        };
        suggested.get().into_iter().flatten().filter(|it| it.is_change() && is_sound(it)).collect::<Vec<_>>()
    });
    let shots_to_accept =
        move || acceptable.read().chunk_by(|a, b| (&a.shot, &a.variant) == (&b.shot, &b.variant)).count();
    let accept = move || {
        let takes: Vec<_> = acceptable.read_untracked().iter().map(|it| it.take).collect();
        let news = format!("Picked a take for {}.", count(untrack(shots_to_accept), "shot"));
        spawn_local(async move {
            if !takes.is_empty() && edit(engine::run(PickTakes { takes })).await.is_some() {
                close.try_run(());
                toast::undoable(news);
            }
        });
    };
    let body = move || {
        let Some(mut report) = report.get()? else {
            return Some(view! { <p class="muted">"The director has not worked on this project yet."</p> }.into_any());
        };
        let summary = report.summary();
        report.shots.sort_by_key(|shot| shot.outcome != Outcome::NeedsAPerson);
        let view = view! {
            <p>{summary}</p>
            <div class="dialog-scroll stack" tabindex="0" aria-label="The shots">
                <ul>{report.shots.into_iter().take(MOST_LISTED).map(|shot| row(shot, close)).collect_view()}</ul>
                {report.warnings.into_iter().map(|text| view! { <Banner tone=Tone::Info text /> }).collect_view()}
            </div>
        };
        Some(view.into_any())
    };
    let watch = move |_| {
        close.run(());
        app().room.set(Room::Cut);
    };
    let label = move || match shots_to_accept() {
        0 => "Accept".into(),
        shots => format!("Accept {}", count(shots, "pick")),
    };
    view! {
        <Dialog title="The director's report" class="director-report" on_close=close on_submit=accept>
            {body}
            <footer>
                <Button label="Watch the draft cut" icon=icons::LuPlay style=Style::Quiet on:click=watch />
                <span class="grow"></span>
                <Button label="Close" on:click=move |_| close.run(()) attr:autofocus=true />
                <Button label style=Style::Primary submit=true disabled=Signal::derive(move || acceptable.read().is_empty()) />
            </footer>
        </Dialog>
    }
}

fn row(
    DirectedShot { shot, variant, outcome, take, keyframes, clips, reasons }: DirectedShot,
    close: Callback<()>,
) -> impl IntoView {
    let (tone, label) = match outcome {
        Outcome::Picked => (Tone::Neutral, "Your pick"),
        Outcome::Passes => (Tone::Good, "Passes"),
        Outcome::Unchecked => (Tone::Info, "Not fully checked"),
        Outcome::NeedsAPerson => (Tone::Warning, "Needs you"),
    };
    let status = untrack(|| app().shot_status(&shot));
    let src = status.as_ref().and_then(|status| media::poster(status, THUMBNAIL_PX));
    let tries = (keyframes + clips > 0)
        .then(|| format!("{}, {}", count(keyframes as usize, "keyframe"), count(clips as usize, "clip")));
    let remarks: Vec<_> = tries.into_iter().chain(reasons).collect();
    let name = slot_label(&shot, &variant);
    let id = shot.to_string();
    let review = move |_| {
        close.run(());
        app().review(shot.clone(), take.map(|take| (take, 0)));
    };
    view! {
        <li data-shot=id data-outcome=outcome.name()>
            <button type="button" title="Show it in Review" on:click=review>
                <Picture src />
                <span class="grow">
                    <span class="clip"><strong class="figures">{name}</strong>" "{status.map(|status| status.shot.sentence)}</span>
                    <span class="heading">{remarks.join(". ")}</span>
                </span>
                <Badge icon=tone.icon() tone label />
            </button>
        </li>
    }
}

//! The Cut room: the picks in order, and their export.

mod export;
mod film;
mod reel;
mod screen;
mod timeline;
mod viewer;

use leptos::prelude::*;
use shotlock_model::{ErrorCode, api::*, keys::Action, words::count};

use self::reel::{Playhead, Reel};
use crate::{
    check::gate::{Gate, Obstacles},
    engine, format,
    kit::{Banner, Button, EmptyState, IconButton, Segmented, Tone, WorkProgress, icons},
    shell::Opens,
    state::{app, put, query},
};

#[component]
pub fn CutRoom() -> impl IntoView {
    let cut = query(engine::cut);
    let reel = Memo::new(move |_| cut.get().map(Reel::from).unwrap_or_default());
    let export = Memo::new(|_| app().work(TaskKind::Export).map(|work| (work.id, work.outcome)));
    let film = Memo::new(move |_| match export.get()? {
        (work, Some(Outcome::Exported(report))) => Some((work, report)),
        _ => None,
    });
    let show_film = RwSignal::new(false);
    Effect::new(move || put(show_film, film.read().is_some()));
    let has_takes = Memo::new(move |_| reel.read().items.iter().any(|item| item.source.is_some()));
    let loaded = Memo::new(move |_| cut.read().is_some());
    let body = move || match film.get().filter(|_| show_film.get()) {
        Some((work, report)) => view! { <film::Film work report close=move || show_film.set(false) /> }.into_any(),
        None if has_takes.get() => view! { <Bench reel /> }.into_any(),
        None => loaded.get().then(nothing_to_cut).into_any(),
    };
    let running = Signal::derive(move || matches!(*export.read(), Some((_, None))));
    view! {
        <div class="cut">
            <div class="toolbar">
                <Show when=move || film.read().is_some()>
                    <Segmented label="View" options=vec![(false, "Cut"), (true, "Exported film")] value=show_film />
                </Show>
                <span class="cut-summary muted figures clip">{summary}</span>
                <div class="grow"><WorkProgress kind=TaskKind::Export /></div>
                <Button label="Export…" icon=icons::LuUpload action=Action::Export disabled=Signal::derive(move || running.get() || !has_takes.get()) />
            </div>
            {move || match export.get() {
                Some((work, Some(Outcome::Failed(error)))) if error.code != ErrorCode::Cancelled => Some(view! { <Refusal work error /> }),
                _ => None,
            }}
            {body}
            <Opens action=Action::Export dialog=|close| view! { <export::ExportDialog close /> } />
        </div>
    }
}

fn summary() -> Option<String> {
    let status = app().status.get()?;
    let Project { size, rate, target_seconds, .. } = status.project;
    let target = target_seconds.map(|seconds| format!(" of {}", format::length(seconds))).unwrap_or_default();
    let (shots, length) = (count(status.shots.len(), "shot"), format::length(rate.seconds(status.frames)));
    Some(format!("{shots}  ·  {length}{target}  ·  {size} at {} fps", rate.label()))
}

fn nothing_to_cut() -> impl IntoView {
    view! {
        <EmptyState icon=icons::LuScissors title="Nothing to cut yet" text="The cut is your picks, in the order of the shots. It needs some takes first.">
            <Button label="Do the next step" icon=icons::LuArrowRight action=Action::NextStep show_keys=true />
        </EmptyState>
    }
}

#[component]
fn Bench(reel: Memo<Reel>) -> impl IntoView {
    let playhead = Playhead::new(reel);
    view! {
        <viewer::Viewer playhead />
        <timeline::Timeline playhead />
    }
}

/// Why the last export wrote no film. The gate's refusal goes once its cause has.
#[component]
fn Refusal(work: u32, error: shotlock_model::Error) -> impl IntoView {
    thread_local! {
        static DISMISSED: ArcRwSignal<Option<u32>> = ArcRwSignal::new(None);
    }
    let dismissed = RwSignal::from(DISMISSED.with(Clone::clone));
    let by_the_gate = matches!(error.code, ErrorCode::NoPick | ErrorCode::OpenError);
    let gate_closed = app().select(|status| Obstacles::of(status).close_the_gate());
    let dismiss =
        move || view! { <IconButton icon=icons::LuX label="Dismiss" on:click=move |_| dismissed.set(Some(work)) /> };
    let banner = move || match by_the_gate {
        true => gate_closed.get().then(|| view! { <Gate>{dismiss}</Gate> }).into_any(),
        false => view! { <Banner tone=Tone::Bad text=error.message.clone()>{dismiss}</Banner> }.into_any(),
    };
    view! { <div class="cut-refusal" hidden=move || dismissed.get() == Some(work)>{banner}</div> }
}

//! The picks that fit together best, for a person to accept.

use leptos::{prelude::*, task::spawn_local};
use shotlock_api::*;
use shotlock_model::words::count;

use crate::{
    engine,
    kit::{Button, Dialog, Picture, Style, TaskProgress, toast},
    media,
    names::take_namer,
    state::{app, edit, query},
    tasks::start_task,
};

const THUMBNAIL_PX: u32 = 320;
/// A longer list is cut short, though all of it is accepted.
const MOST_LISTED: usize = 200;

#[component]
pub fn SuggestDialog(close: Callback<()>) -> impl IntoView {
    let earlier = untrack(|| app().task(TaskKind::Qc)).filter(|task| !task.is_running()).map(|task| task.id);
    let task = Memo::new(move |_| app().task(TaskKind::Qc).filter(|task| Some(task.id) != earlier));
    // The search may still be running from a dialog that was closed.
    if !task.get_untracked().is_some_and(|task| task.call.is::<FindBestPicks>()) {
        start_task(FindBestPicks);
    }
    let has_ended = Memo::new(move |_| task.read().as_ref().is_some_and(|task| !task.is_running()));
    let changes = Memo::new(move |_| Some(only_changes(task.get()?.reply::<FindBestPicks>()?)));
    Effect::new(move |_| (has_ended.get() && changes.read().is_none()).then(|| close.run(())));
    let about = move || match changes.read().as_ref().map(Vec::len) {
        None => "Looking for the takes that fit together best. Those that are new are measured first.".into(),
        Some(0) => "No other take fits better than your picks.".into(),
        Some(changed) => {
            format!("The takes that fit together best differ from your picks in {}.", count(changed, "shot"))
        }
    };
    view! { <Suggestions title="Suggested picks" about changes close /> }
}

#[component]
pub fn AgentPicksDialog(close: Callback<()>) -> impl IntoView {
    let suggested = query(|| engine::run(ListSuggestions));
    let changes = Memo::new(move |_| suggested.get().map(only_changes));
    let about = move || match changes.read().as_ref().map(Vec::len) {
        None => String::new(),
        Some(0) => "No agent has suggested a take.".into(),
        Some(all) => format!(
            "An agent suggests {}. None is a pick until you accept it, here or one at a time in Review.",
            count(all, "take")
        ),
    };
    view! { <Suggestions title="The agent's picks" about changes close /> }
}

fn only_changes(all: Vec<Suggestion>) -> Vec<Suggestion> {
    all.into_iter().filter(Suggestion::is_change).collect()
}

#[component]
fn Suggestions(
    title: &'static str,
    #[prop(into)] about: TextProp,
    changes: Memo<Option<Vec<Suggestion>>>,
    close: Callback<()>,
) -> impl IntoView {
    let accept = move || {
        let takes: Vec<_> = changes.get_untracked().into_iter().flatten().map(|each| each.take).collect();
        let news = format!("Picked {}.", count(takes.len(), "take"));
        spawn_local(async move {
            if !takes.is_empty() && edit(engine::run(PickTakes { takes })).await.is_some() {
                close.try_run(());
                toast::undoable(news);
            }
        });
    };
    let row = |Suggestion { shot, variant, take, media, picked, reasons }| {
        let (slot, name_of) = (slot_label(&shot, &variant), take_namer(Signal::stored(Some(shot))));
        let change = move || {
            let instead = picked.and_then(name_of).map(|picked| format!(", in place of {picked}"));
            format!("Shot {slot}: {}{}", name_of(take).unwrap_or_default(), instead.unwrap_or_default())
        };
        view! {
            <li>
                <Picture src=Some(media::picture(&media, 0, THUMBNAIL_PX)) />
                <div><strong>{change}</strong><p class="muted">{reasons.join(". ")}</p></div>
            </li>
        }
    };
    view! {
        <Dialog title class="check-suggest" on_close=close on_submit=accept>
            <p class="muted">{move || about.get()}</p>
            <TaskProgress kind=TaskKind::Qc />
            <ul>{move || changes.get().into_iter().flatten().take(MOST_LISTED).map(row).collect_view()}</ul>
            <footer>
                <Button label="Close" on:click=move |_| close.run(()) />
                <Button label="Accept" style=Style::Primary submit=true disabled=Signal::derive(move || changes.read().as_ref().is_none_or(Vec::is_empty)) />
            </footer>
        </Dialog>
    }
}

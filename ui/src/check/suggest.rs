//! The picks that fit together best, for a person to accept.

use leptos::{prelude::*, task::spawn_local};
use shotlock_model::{api::*, words::count};

use crate::{
    engine,
    kit::{Button, Dialog, Picture, Style, WorkProgress, toast},
    media,
    state::{app, edit, start_work},
};

const THUMBNAIL_PX: u32 = 320;
/// A longer list is cut short, though all of it is accepted.
const MOST_LISTED: usize = 200;

#[component]
pub fn SuggestDialog(close: Callback<()>) -> impl IntoView {
    let earlier = untrack(|| app().work(TaskKind::Qc)).filter(|work| work.outcome.is_some()).map(|work| work.id);
    let work = Memo::new(move |_| app().work(TaskKind::Qc).filter(|work| Some(work.id) != earlier));
    // It may still be running from a dialog that was closed.
    if !work.get_untracked().is_some_and(|work| work.task == Task::Suggest) {
        start_work(Task::Suggest);
    }
    let outcome = Memo::new(move |_| work.get()?.outcome);
    let changes = Memo::new(move |_| match outcome.get() {
        Some(Outcome::Suggested(all)) => Some(all.into_iter().filter(Suggestion::is_change).collect::<Vec<_>>()),
        _ => None,
    });
    Effect::new(move |_| (outcome.read().is_some() && changes.read().is_none()).then(|| close.run(())));
    let accept = move || {
        let takes: Vec<_> = changes.get_untracked().into_iter().flatten().map(|each| each.take).collect();
        let news = format!("Picked {}.", count(takes.len(), "take"));
        spawn_local(async move {
            if !takes.is_empty() && edit(engine::pick_all(takes)).await.is_some() {
                close.try_run(());
                toast::undoable(news);
            }
        });
    };
    let row = |Suggestion { shot, variant, take, media, picked, reasons }| {
        let shot = slot_label(&shot, &variant);
        let instead = picked.map(|picked| format!(", in place of {picked}")).unwrap_or_default();
        view! {
            <li>
                <Picture src=Some(media::picture(&media, 0, THUMBNAIL_PX)) />
                <div><strong>{format!("Shot {shot}: {take}{instead}")}</strong><p class="muted">{reasons.join(". ")}</p></div>
            </li>
        }
    };
    let about = move || match changes.read().as_ref().map(Vec::len) {
        None => "Looking for the takes that fit together best. Those that are new are measured first.".into(),
        Some(0) => "No other take fits better than your picks.".into(),
        Some(changed) => {
            format!("The takes that fit together best differ from your picks in {}.", count(changed, "shot"))
        }
    };
    view! {
        <Dialog title="Suggested picks" class="check-suggest" on_close=close on_submit=accept>
            <p class="muted">{about}</p>
            <WorkProgress kind=TaskKind::Qc />
            <ul>{move || changes.get().into_iter().flatten().take(MOST_LISTED).map(row).collect_view()}</ul>
            <footer>
                <Button label="Close" on:click=move |_| close.run(()) />
                <Button label="Accept" style=Style::Primary submit=true disabled=Signal::derive(move || changes.read().as_ref().is_none_or(Vec::is_empty)) />
            </footer>
        </Dialog>
    }
}

//! Waiving a finding, and flagging a shot for what was found.

use leptos::{prelude::*, task::spawn_local};
use shotlock_api::*;

use super::Check;
use crate::{
    engine,
    kit::{Dialog, Field, Footer, toast},
    state::edit,
    tasks::start_task,
};

#[component]
pub fn WaiveDialog(finding: Finding, close: Callback<()>) -> impl IntoView {
    let (check, answers_others) = (Check::get(), Check::get().results.read_untracked().has_the_like_of(&finding));
    let help = match finding.code {
        Code::Identity | Code::Prop | Code::Style | Code::Look | Code::Lighting if finding.take.is_some() => {
            "It is kept in the history. While this take is picked, other shots may differ in the same way."
        }
        _ => "It is kept in the history. The waiver holds until the shot has another pick.",
    };
    let Finding { id, code, message, waived, .. } = finding;
    let reason = RwSignal::new(waived.unwrap_or_default());
    let waive = move || {
        let request = engine::run(Waive { finding: id.clone(), reason: Some(reason.get_untracked()) });
        let run_again = check.last_run().filter(|_| answers_others);
        let request = async move { request.await.inspect(|_| run_again.into_iter().for_each(start_task)) };
        save(request, format!("Waived the {code} finding."), close);
    };
    view! {
        <Dialog title="Waive this finding" class="check-dialog" on_close=close on_submit=waive>
            <p class="muted">{message}</p>
            <Field label="Reason" help>
                <input class="input" name="reason" autofocus autocomplete="off" placeholder="Why this is as intended" bind:value=reason />
            </Field>
            <Footer label="Waive" close disabled=Signal::derive(move || reason.read().trim().is_empty()) />
        </Dialog>
    }
}

#[component]
pub fn FlagDialog(status: ShotStatus, findings: Vec<Finding>, close: Callback<()>) -> impl IntoView {
    let open: Vec<_> = findings.into_iter().filter(Finding::needs_attention).map(|finding| finding.message).collect();
    let note = RwSignal::new(status.flag.map_or(open.join(" "), |flag| flag.note));
    let (shot, take) = (status.shot.id, status.pick);
    let title = format!("Flag shot {shot}");
    let flag = move || {
        save(
            engine::run(FlagShots { shots: vec![shot.to_string()], note: Some(note.get_untracked()), take }),
            format!("Flagged shot {shot}."),
            close,
        )
    };
    view! {
        <Dialog title class="check-dialog" on_close=close on_submit=flag>
            <Field label="Note" help="Flagged shots are re-run together.">
                <input class="input" name="note" autofocus autocomplete="off" placeholder="What should change" bind:value=note />
            </Field>
            <Footer label="Flag" close />
        </Dialog>
    }
}

/// The dialog stays open where the edit is refused, so that what was typed is not lost.
fn save(request: impl Future<Output = shotlock_model::Result<Commit>> + 'static, news: String, close: Callback<()>) {
    spawn_local(async move {
        if edit(request).await.is_some() {
            close.try_run(());
            toast::undoable(news);
        }
    });
}

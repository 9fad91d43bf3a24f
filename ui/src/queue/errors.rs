//! The jobs that wait for a person: each cause once, in full, however many jobs it stopped.

use std::collections::{BTreeMap, HashMap};

use leptos::prelude::*;
use shotlock_api::*;
use shotlock_model::words::{self, count};

use crate::{
    engine,
    kit::{Button, Icon, TextInput, Tone, icons},
    state::{app, spawn_edit},
};

/// A failed shot that has been queued since is left out. Each uncertain job stands alone, as it has its own id.
#[component]
pub fn JobErrors() -> impl IntoView {
    let causes = Memo::new(|_| {
        let (mut causes, mut last_batch, jobs) = (BTreeMap::<_, Vec<Job>>::new(), HashMap::new(), app().jobs.read());
        for job in jobs.iter() {
            last_batch.entry(&job.shot).and_modify(|batch| *batch = job.batch.max(*batch)).or_insert(job.batch);
        }
        let has_a_fault = |job: &&Job| match job.state {
            JobState::Failed => job.batch == last_batch[&job.shot] || job.ticket.is_some(),
            JobState::Uncertain | JobState::Paused => job.error.is_some(),
            _ => false,
        };
        for job in jobs.iter().filter(has_a_fault) {
            let alone = (job.state == JobState::Uncertain).then_some(job.id);
            causes.entry((job.state, alone, job.error.clone().unwrap_or_default())).or_default().push(job.clone());
        }
        causes
    });
    view! { <div class="queue-failures">{move || causes.get().into_iter().map(|((state, _, cause), jobs)| job_error(state, cause, &jobs)).collect_view()}</div> }
}

fn job_error(state: JobState, cause: String, jobs: &[Job]) -> impl IntoView + use<> {
    let mut shots: Vec<_> = jobs.iter().map(|job| &job.shot).collect();
    shots.dedup();
    let lacks_id = state == JobState::Uncertain && jobs[0].ticket.as_ref().is_some_and(|ticket| ticket.id.is_none());
    let (tone, did, label, icon) = match state {
        JobState::Paused => (Tone::Warning, "paused", "Resume", icons::LuPlay),
        JobState::Uncertain => {
            (Tone::Warning, "uncertain", if lacks_id { "Buy again" } else { "Retry" }, icons::LuRotateCw)
        }
        _ => (Tone::Bad, "failed", "Retry", icons::LuRotateCw),
    };
    let title = format!("{} of {} {did}", count(jobs.len(), "take"), words::list(shots));
    let (first, ids) = (jobs[0].id, jobs.iter().map(|job| job.id).collect::<Vec<_>>());
    let act = move |_| match state {
        JobState::Paused => spawn_edit(engine::run(ResumeJobs { jobs: ids.clone() })),
        _ => spawn_edit(engine::run(RetryJobs { jobs: ids.clone() })),
    };
    let can_adopt = state == JobState::Uncertain
        && jobs[0].ticket.as_ref().is_some_and(|it| it.kind.is_hosted() && it.kind != Kind::OpenaiImages);
    let adopt = move |id: String| spawn_edit(engine::run(AdoptTicket { job: first, ticket: id }));
    view! {
        <div class="queue-failure" data-tone=tone.name() data-state=state.name()>
            <div class="row">
                <Icon icon=tone.icon() />
                <strong class="clip grow">{title}</strong>
                <Button label icon on:click=act />
            </div>
            <p class="selectable">{cause}</p>
            {can_adopt.then(|| view! { <p><TextInput label="The service's job ID" value=String::new() on_commit=adopt placeholder="The service's job ID" /></p> })}
        </div>
    }
}

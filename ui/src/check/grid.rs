//! The grid of results, with a row for each shot and a column for each pass.

use leptos::prelude::*;
use shotlock_api::*;
use shotlock_model::words::count;

use super::{
    Check,
    results::{Mark, title},
};
use crate::{
    kit::{Badge, EmptyState, Icon, IconData, ShotLabel, ShotList, Tone, icons},
    state::app,
};

#[component]
pub fn Grid() -> impl IntoView {
    let Check { results, failing_only, .. } = Check::get();
    let shots = Memo::new(move |_| {
        let mut shots = app().order.get();
        if failing_only.get() {
            let results = results.read();
            shots.retain(|shot| results.is_failing(shot));
        }
        shots
    });
    let none_fail = || view! { <EmptyState icon=icons::LuCircleCheck title="No shot is failing" text="None has an open error or warning." /> };
    view! {
        <div class="check-grid">
            <div class="check-heads heading" aria-hidden="true">
                <span class="grow">"Shot"</span>
                {Pass::ALL.iter().map(|pass| view! { <span class="check-cell">{title(pass)}</span> }).collect_view()}
            </div>
            <Show when=move || !shots.read().is_empty() fallback=none_fail><ShotList shots row /></Show>
        </div>
    }
}

fn row(shot: ShotId) -> impl IntoView {
    let id = StoredValue::new(shot.clone());
    let status = Memo::new(move |_| app().shot_status(&id.read_value()));
    let standing = move || {
        let status = status.read();
        let (icon, label) = match status.as_ref()? {
            ShotStatus { flagged: true, .. } => (icons::LuFlag, "Flagged"),
            ShotStatus { queued: 1.., .. } => (icons::LuClock, "Queued"),
            _ => return None,
        };
        Some(view! { <Badge icon label /> })
    };
    let pick = Memo::new(move |_| status.read().as_ref()?.any_pick());
    view! {
        <ShotLabel shot>{standing}</ShotLabel>
        {Pass::ALL.iter().map(|&pass| cell(id, pick, pass)).collect_view()}
    }
}

fn cell(shot: StoredValue<ShotId>, pick: Memo<Option<TakeId>>, pass: Pass) -> impl IntoView {
    let check = Check::get();
    let mark = Memo::new(move |_| check.results.read().mark(&shot.read_value(), pick.get(), pass));
    let choose = move |_| {
        let results = check.results.read_untracked();
        results
            .findings_of(&shot.read_value())
            .iter()
            .find(|finding| finding.pass == pass)
            .inspect(|first| check.show(first));
    };
    move || {
        let (name, icon, tone, words) = appearance(mark.get());
        let about = format!("{}: {words}", title(pass));
        view! {
            <span class="check-cell" data-pass=pass.name() data-mark=name data-tone=tone.name() on:click=choose>
                <span role="img" aria-label=about.clone() title=about><Icon icon /><span>{words}</span></span>
            </span>
        }
    }
}

fn appearance(mark: Mark) -> (&'static str, IconData, Tone, String) {
    match mark {
        Mark::NoPick => ("no-pick", icons::LuMinus, Tone::Neutral, "No pick".into()),
        Mark::NotChecked => ("not-checked", icons::LuCircleDashed, Tone::Neutral, "Not checked".into()),
        Mark::Found(Severity::Error, errors) => ("error", Tone::Bad.icon(), Tone::Bad, count(errors, "error")),
        Mark::Found(_, warnings) => ("warning", Tone::Warning.icon(), Tone::Warning, count(warnings, "warning")),
        Mark::Waived => ("waived", icons::LuStamp, Tone::Info, "Waived".into()),
        Mark::Skipped => ("skipped", icons::LuCircleSlash, Tone::Neutral, "Skipped".into()),
        Mark::PartlySkipped => ("partly-skipped", icons::LuCircleMinus, Tone::Neutral, "Partly checked".into()),
        Mark::Passed(0) => ("passed", icons::LuCheck, Tone::Good, "Passed".into()),
        Mark::Passed(notes) => ("passed", icons::LuCheck, Tone::Good, count(notes, "note")),
    }
}

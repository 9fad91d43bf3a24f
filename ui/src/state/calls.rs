//! Ways to call the engine that let no failure pass unseen.

use leptos::{prelude::*, task::spawn_local};
use shotlock_model::{Result, api::*, words::count};

use super::{app, put, refresh};
use crate::{engine, kit::toast};

/// Awaits a request. A failure is shown, and gives `None`.
pub async fn attempt<T>(request: impl Future<Output = Result<T>>) -> Option<T> {
    request.await.map_err(|error| toast::error(&error)).ok()
}

/// As [`attempt`], for a request that changes the project. When it returns, the page's state has the change.
pub async fn edit<T>(request: impl Future<Output = Result<T>>) -> Option<T> {
    let reply = attempt(request).await;
    refresh().await;
    reply
}

/// Starts an [`edit`] whose reply is not needed.
pub fn spawn_edit<T>(request: impl Future<Output = Result<T>> + 'static) {
    spawn_local(async {
        edit(request).await;
    });
}

/// A reply that is asked for again whenever the project, or a signal that `request` reads, changes.
/// It is `None` until the first reply, and keeps the last one while the next is on its way.
pub fn query<T, F>(request: impl Fn() -> F + 'static) -> ReadSignal<Option<T>>
where
    T: PartialEq + Send + Sync + 'static,
    F: Future<Output = Result<T>> + 'static,
{
    let reply = RwSignal::new(None);
    let (asked, answered) = (StoredValue::new(0_u64), StoredValue::new(0_u64));
    Effect::new(move || {
        app().revision.track();
        let pending = request();
        *asked.write_value() += 1;
        let turn = asked.get_value();
        spawn_local(async move {
            let result = pending.await;
            // A reply is dropped where a later one overtook it, or whoever asked has gone.
            if answered.try_get_value().is_some_and(|latest| latest < turn) {
                answered.set_value(turn);
                match result {
                    Ok(value) => put(reply, Some(value)),
                    Err(error) => toast::error(&error),
                }
            }
        });
    });
    reply.read_only()
}

/// Calls `tick` every so often, for as long as the caller's view lives.
pub fn every(interval: std::time::Duration, tick: impl Fn() + 'static) {
    if let Ok(timer) = set_interval_with_handle(tick, interval) {
        on_cleanup(move || timer.clear());
    }
}

/// Keeps background measuring out of the way while `is_playing`.
pub fn give_way_while(is_playing: impl Fn() -> bool + Copy + 'static) {
    let tell = || spawn_local(async { drop(engine::give_way().await) });
    Effect::new(move |_| is_playing().then(tell));
    every(std::time::Duration::from_secs(1), move || {
        untrack(is_playing).then(tell);
    });
}

/// Opens a native file dialog. Nothing comes back where it was cancelled.
pub async fn choose(choice: Choice) -> Vec<PathBuf> {
    attempt(engine::choose(choice)).await.unwrap_or_default()
}

/// Starts long work. It shows in [`super::App::works`], and a toast says how it ended.
pub fn start_work(task: Task) {
    spawn_local(async {
        attempt(engine::start_work(task)).await;
    });
}

/// Shows the plan first, unless there is nothing to choose, to pay or to be told.
pub fn generate(request: GenerateRequest) {
    spawn_local(async move {
        let has_choice = attempt(engine::generators()).await.is_some_and(|all| all.len() > 1);
        let is_as_before = async || {
            let plan = engine::generate(GenerateRequest { dry_run: true, ..request.clone() }).await.ok()?;
            let is_plain = plan.is_covered_by(Consent::Free) && plan.warnings.is_empty();
            (is_plain && plan.jobs.iter().all(|job| job.parent.is_some())).then_some(())
        };
        let is_plain = match request.wanted {
            Wanted::From(_) => false,
            Wanted::All | Wanted::Stale => !has_choice,
            Wanted::Flagged | Wanted::Rerun | Wanted::Like(_) => !has_choice || is_as_before().await.is_some(),
        };
        if is_plain { queue_takes(request) } else { app().planning.set(Some(request)) }
    });
}

/// Queues takes, and says how many.
pub fn queue_takes(request: GenerateRequest) {
    spawn_local(async move {
        let nothing_to_do = match request.wanted {
            Wanted::Flagged => "No shot is flagged.",
            _ => "No shot needs a new take.",
        };
        let Some(plan) = edit(engine::generate(request)).await else { return };
        match plan.jobs.len() {
            0 => toast::say(nothing_to_do),
            queued => toast::say(format!("Queued {}.", count(queued, "take"))),
        }
        toast::warn_all(&plan.warnings);
    });
}

/// Queues new takes of the shot in hand.
pub fn rerun_shot() {
    if let Some(shot) = app().shot.get() {
        generate(GenerateRequest {
            wanted: Wanted::Rerun,
            shots: vec![shot.to_string()],
            ..GenerateRequest::default()
        });
    }
}

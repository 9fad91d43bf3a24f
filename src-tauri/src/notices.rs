//! What the window tells the page unasked.

use std::{
    collections::{BTreeSet, HashMap},
    sync::{Arc, atomic::Ordering::Relaxed},
    time::{Duration, Instant},
};

use shotlock_model::{api::*, words::count};
use tauri::{AppHandle, DragDropEvent, Emitter, Manager, PhysicalPosition, Window, WindowEvent};
use tauri_plugin_notification::NotificationExt;

use crate::host::Host;

/// Other processes change the project too, and SQLite cannot say when, so the window looks.
const LOOK_EVERY: Duration = Duration::from_millis(150);
/// A long queue is read less often, so that watching it takes a small share of the machine.
const REST_PER_READ: u32 = 10;
const LONGEST_REST: Duration = Duration::from_secs(2);

pub fn send(app: &AppHandle, notice: &Notice) {
    // It fails only where there is no page, and a page that loads later asks for the present state.
    if let Ok(json) = serde_json::to_string(notice) {
        app.emit(NOTICE_EVENT, json).ok();
    }
}

/// Sends the pulse and the jobs whenever they differ, until the window closes. One sender keeps them in order.
pub async fn report_changes(host: Arc<Host>) {
    let (mut told, mut told_jobs) = (Pulse::default(), None::<Vec<Job>>);
    let (mut jobs_may_differ, mut jobs_due) = (false, Instant::now());
    loop {
        let page_is_new = host.page_is_new.swap(false, Relaxed);
        let pulse = host.read_pulse().await;
        let afresh = page_is_new || pulse.media_url != told.media_url;
        if afresh {
            told_jobs = None;
        }
        if afresh || pulse.revision != told.revision {
            jobs_may_differ = true;
            show_title(&host).await;
        }
        if afresh || pulse != told {
            send(&host.app, &Notice::Pulse(pulse.clone()));
            told = pulse;
        }
        let asked = Instant::now();
        if jobs_may_differ
            && asked >= jobs_due
            && let Ok(jobs) = async { host.studio()?.recent_jobs().await }.await
        {
            report_jobs(&host.app, told_jobs.as_deref(), &jobs);
            // A job's progress is no change to the project, so the revision does not tell of it.
            jobs_may_differ = jobs.iter().any(|job| job.state.is_active());
            jobs_due = asked + (asked.elapsed() * REST_PER_READ).min(LONGEST_REST);
            told_jobs = Some(jobs);
        }
        tokio::time::sleep(LOOK_EVERY).await;
    }
}

async fn show_title(host: &Host) {
    let project = async { host.studio()?.project().await }.await;
    let title = project.map_or("Shotlock".into(), |project| format!("{} – Shotlock", project.title));
    if let Some(window) = host.app.get_webview_window("main") {
        window.set_title(&title).ok();
    }
}

fn report_jobs(app: &AppHandle, before: Option<&[Job]>, now: &[Job]) {
    let known: HashMap<_, _> = before.into_iter().flatten().map(|job| (job.id, job)).collect();
    let changed: Vec<_> = now.iter().filter(|job| known.get(&job.id) != Some(job)).cloned().collect();
    let finished =
        changed.iter().filter(|job| before.is_some() && matches!(job.state, JobState::Done | JobState::Failed));
    let batches: BTreeSet<_> = finished.map(|job| job.batch).collect();
    let overcharge = changed.iter().filter(|_| before.is_some()).find_map(Job::overcharge).map(String::from);
    if !changed.is_empty() {
        send(app, &Notice::Jobs(changed));
    }
    if before.is_none_or(|before| before.iter().zip(now).any(|(before, now)| before.id != now.id)) {
        send(app, &Notice::JobOrder(now.iter().map(|job| job.id).collect()));
    }
    for batch in batches {
        announce_if_done(app, &now.iter().filter(|job| job.batch == batch).map(|job| job.state).collect::<Vec<_>>());
    }
    if let Some(overcharge) = overcharge {
        announce(app, format!("{overcharge} Nothing more of its batch is bought until you resume it."), false);
    }
}

fn announce_if_done(app: &AppHandle, batch: &[JobState]) {
    let [made, failed, cancelled] = [JobState::Done, JobState::Failed, JobState::Cancelled]
        .map(|state| batch.iter().filter(|&&each| each == state).count());
    if made + failed + cancelled < batch.len() {
        return;
    }
    let message = match failed {
        0 => format!("The batch is done: {} to review.", count(made, "take")),
        _ => format!("The batch is done: {} made, {failed} failed.", count(made, "take")),
    };
    announce(app, message, failed == 0);
}

/// The page always says so. The system does too where the person is in another program.
fn announce(app: &AppHandle, message: String, all_made: bool) {
    if app.get_webview_window("main").is_some_and(|window| !window.is_focused().unwrap_or(true)) {
        app.notification().builder().title("Shotlock").body(&message).show().ok();
    }
    send(app, &Notice::BatchDone { message, all_made });
}

pub fn forward_file_drags(window: &Window, event: &WindowEvent) {
    let WindowEvent::DragDrop(drag) = event else { return };
    // Whatever its type says, the position is in physical pixels on Windows alone.
    let scale = if cfg!(windows) { window.scale_factor().unwrap_or(1.0) } else { 1.0 };
    let point = |position: &PhysicalPosition<f64>| [position.x / scale, position.y / scale];
    let notice = match drag {
        DragDropEvent::Enter { position, .. } | DragDropEvent::Over { position } => {
            Notice::FilesOver(Some(point(position)))
        }
        DragDropEvent::Drop { paths, position } if !paths.is_empty() => {
            Notice::FilesDropped(point(position), paths.clone())
        }
        _ => Notice::FilesOver(None),
    };
    send(window.app_handle(), &notice);
}

//! Records a person's own voice, with the lines in front of them.

use std::time::Duration;

use leptos::{prelude::*, task::spawn_local};
use shotlock_api::*;
use shotlock_model::{Error, Result};

use crate::{
    engine,
    kit::{Banner, Button, Dialog, ProgressBar, Segmented, Style, Tone, icons},
    state::{app, choose, every},
    tasks,
};

const METER_INTERVAL: Duration = Duration::from_millis(100);
/// The meter's scale, in decibels below full level.
const METER_RANGE: f32 = 54.0;

/// `lines` has the id and the line of each item that has one, and `here` those of the item at the playhead.
#[component]
pub fn RecordDialog(
    lines: Vec<(String, String)>,
    here: Option<(String, String)>,
    close: Callback<()>,
) -> impl IntoView {
    let (is_whole, here) = (RwSignal::new(here.is_none()), StoredValue::new(here));
    let (level, refusal, is_busy) =
        (RwSignal::new(None::<(f64, f32)>), RwSignal::new(None::<Error>), RwSignal::new(false));
    // A recording that could not be handed over is offered again, and not lost.
    let kept = RwSignal::new(None);
    let is_recording = Memo::new(move |_| level.read().is_some());
    every(METER_INTERVAL, move || {
        if is_recording.get_untracked() {
            spawn_local(async move {
                let now = engine::run(GetRecordingLevel).await.ok().flatten();
                level.try_update(|level| *level = level.and(now.or(*level)));
            });
        }
    });
    on_cleanup(|| spawn_local(async { drop(engine::run(StopRecording { keep: false }).await) }));

    let narrate = move |file: PathBuf| async move {
        kept.try_set(Some(file.clone()));
        let Some(is_whole) = is_whole.try_get_untracked() else { return Ok(()) };
        let id = here.get_value().filter(|_| !is_whole).map(|(id, _)| id);
        tasks::try_to_start(Narrate { cut: app().cut.get_untracked(), id, file }).await?;
        close.try_run(());
        Result::Ok(())
    };
    let go_on = move || {
        if is_busy.get_untracked() {
            return;
        }
        is_busy.set(true);
        let (is_recording, kept) = (is_recording.get_untracked(), kept.get_untracked());
        let step = async move {
            match (is_recording, kept) {
                (true, _) => {
                    level.try_set(None);
                    let file = engine::run(StopRecording { keep: true }).await?;
                    narrate(file.ok_or_else(|| Error::failed("The recording had already stopped."))?).await
                }
                (false, Some(file)) => narrate(file).await,
                (false, None) => {
                    engine::run(StartRecording).await?;
                    // The dialog may have been closed while the microphone was opening.
                    match level.try_set(Some((0.0, 0.0))) {
                        Some(_) => engine::run(StopRecording { keep: false }).await.map(drop),
                        None => Ok(()),
                    }
                }
            }
        };
        spawn_local(async move {
            refusal.try_set(step.await.err());
            is_busy.try_set(false);
        });
    };
    let from_a_file = move |_| {
        spawn_local(async move {
            if let Some(file) =
                choose(Choice::File { title: "Choose a recording".into(), kind: FileKind::Sound }).await.pop()
            {
                refusal.try_set(narrate(file).await.err());
            }
        })
    };
    let script = move || {
        let shown = if is_whole.get() { lines.clone() } else { Vec::from_iter(here.get_value()) };
        let row =
            |(id, line): (String, String)| view! { <li><span class="muted figures">{id}</span><p>{line}</p></li> };
        shown.into_iter().map(row).collect_view()
    };
    let (fraction, clock) = (
        Signal::derive(move || {
            level.get().map_or(0.0, |(_, peak)| (1.0 + 20.0 * peak.max(1e-6).log10() / METER_RANGE).clamp(0.0, 1.0))
        }),
        move || level.get().map(|(seconds, _)| format!("{}:{:02}", seconds as u32 / 60, seconds as u32 % 60)),
    );
    let label = move || match (is_recording.get(), kept.read().is_some()) {
        (true, _) => "Stop and use it",
        (false, true) => "Try again",
        (false, false) => "Record",
    };
    view! {
        <Dialog title="Record your voice" class="wide record" on_close=close on_submit=go_on>
            <Show when=move || here.read_value().is_some()>
                <div class="row"><Segmented label="Lines" options=vec![(false, "This line"), (true, "The whole film")] value=is_whole /></div>
            </Show>
            <ol class="dialog-scroll record-script">{script}</ol>
            <Show when=move || is_recording.get() fallback=|| view! { <p class="muted">"Pause between the lines. The shots take their timing from your voice."</p> }>
                <div class="row record-level"><span class="figures">{clock}</span><ProgressBar label="Level" fraction /></div>
            </Show>
            {move || refusal.get().map(|error| view! { <Banner tone=Tone::Bad text=error.message /> })}
            <footer>
                <Button label="Use a file…" icon=icons::LuFolderOpen disabled=is_recording on:click=from_a_file />
                <span class="grow"></span>
                <Button label="Cancel" on:click=move |_| close.run(()) />
                <Button label icon=icons::LuMic style=Style::Primary submit=true attr:autofocus=true />
            </footer>
        </Dialog>
    }
}

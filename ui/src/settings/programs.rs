//! The programs that this machine lacks, each with a button that gets it.

use leptos::{prelude::*, task::spawn_local};
use shotlock_api::*;

use super::ask_doctor;
use crate::{
    engine,
    kit::{Banner, Button, Dialog, Spinner, Style, Tone, dialog_for, toast},
    state::{app, attempt},
};

/// Opens at every start where nothing can be made without FFmpeg. A lack of voices is brought up only before the first
/// project, and stays in Settings.
#[component]
pub fn FirstStart() -> impl IntoView {
    let open = RwSignal::new(None);
    spawn_local(async move {
        ask_doctor().await;
        let missing = app().missing_programs.get_untracked();
        if missing.is_empty() {
            return;
        }
        let is_first_start = attempt(engine::run(ListRecent)).await.is_some_and(|recent| recent.is_empty());
        if is_first_start || missing.iter().any(|it| it.program == Program::Ffmpeg) {
            open.set(Some(()));
        }
    });
    Effect::new(move || {
        if app().missing_programs.read().is_empty() {
            open.set(None);
        }
    });
    dialog_for(open, |(), close| {
        view! {
            <Dialog title="Finish setting up" class="wide" on_close=close>
                <p class="muted">"Shotlock works with free programs that are installed separately. You can also get them later, in Settings."</p>
                <MissingPrograms />
                <footer><Button label="Not now" on:click=move |_| close.run(()) /></footer>
            </Dialog>
        }
    })
}

#[component]
pub fn MissingPrograms() -> impl IntoView {
    let missing = app().missing_programs;
    // A package manager does one thing at a time.
    let installing = RwSignal::new(None);
    view! {
        <ul class="settings-list settings-programs" hidden=move || missing.read().is_empty()>
            <For each=move || missing.get() key=|it| (it.program.name(), it.installer.clone()) let:missing>
                <Row missing installing />
            </For>
        </ul>
    }
}

#[component]
fn Row(missing: MissingProgram, installing: RwSignal<Option<Program>>) -> impl IntoView {
    let MissingProgram { program, installer, page, by_hand } = missing;
    let (name, failure) = (program.name(), RwSignal::new(None::<String>));
    let purpose = match program {
        Program::Ffmpeg => "It reads and writes video and sound. No take can be made without it.",
        Program::Espeak => "It tells the built-in voices how words are said. Everything else works without it.",
    };
    let install = move |_| {
        installing.set(Some(program));
        failure.set(None);
        spawn_local(async move {
            let outcome = engine::run(InstallProgram { program }).await;
            ask_doctor().await;
            installing.try_set(None);
            match outcome {
                Ok(()) => toast::show(Tone::Good, format!("{name} is installed."), None),
                // The dialog may have been closed meanwhile.
                Err(error) => failure.try_set(Some(error.message.clone())).map_or((), |_| toast::error(&error)),
            }
        });
    };
    let show_page =
        move |_| spawn_local(async move { attempt(engine::run(ShowProgramPage { program })).await.unwrap_or(()) });
    let look_again = move |_| {
        spawn_local(async move {
            ask_doctor().await;
            let is_missing = app().missing_programs.read_untracked().iter().any(|it| it.program == program);
            failure.try_set(is_missing.then(|| format!("{name} is still not there.")));
        });
    };
    let has_installer = installer.is_some();
    let button = installer.map(|installer| {
        let is_busy = Signal::derive(move || installing.get().is_some());
        view! { <Button label=format!("Install with {installer}") style=Style::Primary disabled=is_busy on:click=install /> }
    });
    view! {
        <li>
            <div class="row">
                <div><strong>{name}</strong><p class="muted">{purpose}</p></div>
                {button}
            </div>
            <Show when=move || installing.get() == Some(program)>
                <p class="row" role="status"><Spinner />"Installing. This takes a few minutes, and your system may ask for your password."</p>
            </Show>
            {move || failure.get().map(|text| view! { <Banner tone=Tone::Bad text /> })}
            <div class="row" hidden=move || has_installer && failure.read().is_none()>
                <p>{by_hand}</p>
                <Button label="Open its page" attr:title=page on:click=show_page />
                <Button label="Look again" on:click=look_again />
            </div>
        </li>
    }
}

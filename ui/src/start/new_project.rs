//! Makes a project: empty, from a template, or as a copy of a sample.

use leptos::{prelude::*, task::spawn_local};
use shotlock_api::*;
use shotlock_model::{Error, Result, words::non_empty};

use crate::{
    engine,
    kit::{Banner, Dialog, Field, Footer, PathField, Select, Tone, toast},
    state::attempt,
};

const SIZES: [(&str, &str); 6] = [
    ("1920x1080", "HD"),
    ("1280x720", "Small HD"),
    ("3840x2160", "4K"),
    ("2048x858", "Scope"),
    ("1080x1920", "Vertical"),
    ("1080x1080", "Square"),
];
const RATES: [&str; 8] = ["23.976", "24", "25", "29.97", "30", "50", "59.94", "60"];
const OTHER_SIZE: &str = "other";

#[derive(Clone)]
pub enum Beginning {
    Sample(Starter),
    Template(Starter),
}

impl Beginning {
    pub fn starter(&self) -> &Starter {
        let (Self::Sample(starter) | Self::Template(starter)) = self;
        starter
    }
}

/// A name that every system takes for a folder.
fn folder_name(title: &str) -> String {
    let plain: String =
        title.chars().map(|c| if c.is_control() || r#"/\:*?"<>|"#.contains(c) { '-' } else { c }).collect();
    plain.trim_matches([' ', '.']).into()
}

pub async fn create(title: String, location: String, new: Result<NewProject>) -> Result<()> {
    let name = non_empty(&folder_name(&title)).ok_or_else(|| Error::bad_input("Give the project a name."))?;
    let location =
        non_empty(&location).ok_or_else(|| Error::bad_input("Choose the folder that the project goes in."))?;
    engine::run(CreateProject { folder: PathBuf::from(location).join(name), new: new? }).await?;
    engine::run(SetProject { set: ProjectEdit { title: Some(title), ..ProjectEdit::default() } }).await.map(drop)
}

#[component]
pub fn NewProjectDialog(start: Option<Beginning>, close: Callback<()>) -> impl IntoView {
    let starter = start.as_ref().map(Beginning::starter);
    let heading = starter.map_or("New project".into(), |starter| format!("New project from {}", starter.title));
    let title = RwSignal::new(starter.map(|starter| starter.title.clone()).unwrap_or_default());
    let size = RwSignal::new(starter.map_or(Project::default().size, |starter| starter.size).to_string());
    // An empty rate leaves the choice to the sample or template.
    let rate = RwSignal::new(if starter.is_some() { String::new() } else { Project::default().rate.label() });
    let location = RwSignal::new(String::new());
    let (busy, refusal) = (RwSignal::new(false), RwSignal::new(None::<Error>));
    spawn_local(async move {
        let usual = attempt(engine::run(GetProjectsFolder)).await.unwrap_or_default();
        location
            .try_maybe_update(|typed| (typed.is_empty().then(|| *typed = usual.display().to_string()).is_some(), ()));
    });

    let (sample, template) = match start {
        Some(Beginning::Sample(starter)) => (Some(starter.name), None),
        Some(Beginning::Template(starter)) => (None, Some(starter.name)),
        None => (None, None),
    };
    let new_project = move || {
        let (size, rate) =
            (size.get_untracked().parse()?, non_empty(&rate.get_untracked()).map(|rate| rate.parse()).transpose()?);
        Ok(NewProject { size: Some(size), rate, sample: sample.clone(), template: template.clone() })
    };
    let submit = move || {
        let creating = create(title.get_untracked(), location.get_untracked(), new_project());
        busy.set(true);
        spawn_local(async move {
            match creating.await {
                Ok(()) => close.try_run(()).unwrap_or(()),
                // The dialog has gone if the project opened and its title was then refused.
                Err(error) => refusal.try_set(Some(error.clone())).map_or((), |_| toast::error(&error)),
            }
            busy.try_set(false);
        });
    };
    let choose_folder = Choice::Folder { title: "Choose where the project goes".into() };
    view! {
        <Dialog title=heading on_close=close on_submit=submit>
            <Field label="Name"><input class="input" name="title" autofocus placeholder="My film" bind:value=title /></Field>
            <PathField label="In the folder" value=location choice=choose_folder />
            <FilmFields size rate />
            {move || refusal.get().map(|error| view! { <Banner tone=Tone::Bad text=error.message /> })}
            <Footer label=move || if busy.get() { "Creating…" } else { "Create" } close disabled=busy />
        </Dialog>
    }
}

#[component]
fn FilmFields(size: RwSignal<String>, rate: RwSignal<String>) -> impl IntoView {
    let other_size = RwSignal::new(SIZES.iter().all(|(listed, _)| *listed != size.get_untracked()));
    let sizes = SIZES.iter().map(|(size, name)| (size.to_string(), format!("{name}, {}", size.replace('x', " × "))));
    let sizes: Vec<_> = sizes.chain([(OTHER_SIZE.into(), "Another size".into())]).collect();
    let size_choice = Signal::derive(move || if other_size.get() { OTHER_SIZE.into() } else { size.get() });
    let choose_size = Callback::new(move |choice: String| {
        other_size.set(choice == OTHER_SIZE);
        if choice != OTHER_SIZE {
            size.set(choice);
        }
    });
    let own_rate = rate.read_untracked().is_empty().then(|| (String::new(), "Default".to_owned()));
    let rates: Vec<_> = own_rate.into_iter().chain(RATES.map(|rate| (rate.into(), rate.into()))).collect();
    view! {
        <div class="start-film-fields">
            <Field label="Size"><Select label="Size" options=sizes value=size_choice on_change=choose_size /></Field>
            <Show when=move || other_size.get()>
                <Field label="Width x height"><input class="input" name="size" bind:value=size /></Field>
            </Show>
            <Field label="Frames a second">
                <Select label="Frames a second" options=rates value=rate on_change=Callback::new(move |choice| rate.set(choice)) />
            </Field>
        </div>
    }
}

//! What each shot would be generated from, were the draft locked now.

use leptos::prelude::*;
use shotlock_api::*;
use shotlock_keys::Action;
use shotlock_model::words::non_empty;

use crate::{
    engine, format,
    kit::{Badge, Banner, Button, EmptyState, Picture, ShotLabel, ShotList, Tone, icons},
    media,
    state::{app, query},
};

const START_PX: u32 = 960;

#[component]
pub fn Prompts() -> impl IntoView {
    let no_shots = || {
        view! {
            <EmptyState icon=icons::LuTextQuote title="No shots yet" text="Write a shot, and its exact prompt shows here.">
                <Button label="Write a shot" icon=icons::LuPencilLine action=Action::NewShot />
            </EmptyState>
        }
    };
    view! {
        <Show when=|| !app().order.read().is_empty() fallback=no_shots>
            <div class="look-prompts">
                <ShotList shots=app().order row=|shot| view! { <ShotLabel shot /> } />
                <Preview />
            </div>
        </Show>
    }
}

#[component]
fn Preview() -> impl IntoView {
    let reply = query(|| {
        let shot = app().shot.get();
        async move {
            let Some(shot) = shot else { return Ok(None) };
            Ok(Some((shot.clone(), engine::run(PreviewRecipe { shot: shot.to_string() }).await)))
        }
    });
    let body = move || {
        let (shot, recipe) = reply.get()??;
        let is_footage = app().shot_status(&shot)?.shot.footage;
        let footage = "Its takes are imported, so it has no prompt.";
        Some(match recipe {
            _ if is_footage => {
                view! { <EmptyState icon=icons::LuFilm title=format!("Shot {shot} is footage") text=footage /> }
                    .into_any()
            }
            Ok(recipe) => recipe_view(&shot, recipe).into_any(),
            Err(error) => view! { <Banner tone=Tone::Bad text=error.message /> }.into_any(),
        })
    };
    view! { <div class="look-preview">{body}</div> }
}

fn recipe_view(shot: &ShotId, recipe: Recipe) -> impl IntoView + use<> {
    let lock = recipe.lock;
    let standing = app().select(move |status| status.lock == Some(lock));
    let lock_badge = move || match standing.get() {
        true => view! { <Badge icon=icons::LuLock label=format!("Lock {lock}") /> },
        false => view! { <Badge icon=icons::LuLockOpen tone=Tone::Warning label="Not locked yet" /> },
    };
    let none = |text: Option<String>| text.unwrap_or_else(|| "None".into());
    let cast: Vec<_> = recipe.inputs.cast.iter().map(|sheet| sheet.name.as_str()).collect();
    let length = format::length(recipe.rate.seconds(recipe.frames));
    let facts = [
        ("Avoid", none(non_empty(&recipe.inputs.avoid))),
        ("Cast", none(non_empty(&cast.join(", ")))),
        ("Camera move", none(recipe.camera.camera_move.map(|name| name.name().replace('-', " ")))),
        ("Picture", format!("{}, {length} at {} frames a second", recipe.size, recipe.rate.label())),
        ("Generator", recipe.generator.clone()),
    ];
    view! {
        <div class="row"><h2 class="clip">{format!("Prompt of shot {shot}")}</h2>{lock_badge}</div>
        <p class="look-prompt card selectable">{recipe.prompt.clone()}</p>
        <dl class="look-facts">{facts.map(|(name, value)| view! { <dt>{name}</dt><dd class="selectable">{value}</dd> })}</dl>
        {start_view(&recipe)}
    }
}

fn start_view(recipe: &Recipe) -> AnyView {
    let Some(start) = &recipe.start else {
        let text = "This shot has no still to start from. Give it a plate, or add references.";
        return view! { <Banner tone=Tone::Warning text><Button label="Add references" action=Action::AddReferences /></Banner> }.into_any();
    };
    let from = match start.from {
        StartKind::Plate => "its plate".into(),
        StartKind::Cast => "a still of its cast".into(),
        StartKind::Reference => "a reference".into(),
        other => format!("the {}", other.noun()),
    };
    let caption = format!("Starts from {from}{}", if start.still.depth.is_some() { ", with a depth map" } else { "" });
    view! {
        <figure class="look-start">
            <figcaption class="heading">{caption}</figcaption>
            <Picture src=Some(media::picture(&start.still.image, 0, START_PX)) whole=true />
        </figure>
    }
    .into_any()
}

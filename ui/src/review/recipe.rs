//! What made the focused take, how that differs from the take it is compared with, and where it came from.

use leptos::prelude::*;
use shotlock_api::*;
use shotlock_keys::Action;
use shotlock_model::{
    media::Still,
    words::{list, unit_price},
};

use super::state::Review;
use crate::{
    format,
    generators::setting_line,
    kit::{Button, Icon, icons},
};

/// Enough of a hash to tell a project's files apart.
const HASH_CHARS: usize = 8;

type Facts = Vec<(&'static str, String)>;

fn still_names<'a>(stills: impl IntoIterator<Item = &'a Still>) -> String {
    let name = |still: &Still| {
        let hash: String = still.image.hash().chars().take(HASH_CHARS).collect();
        if still.depth.is_some() { hash + " with depth" } else { hash }
    };
    stills.into_iter().map(name).collect::<Vec<_>>().join(", ")
}

/// Every take has the same rows, some of them empty, so that two takes compare row by row.
fn facts(take: &Take) -> Facts {
    let of_recipe = |read: &dyn Fn(&Recipe) -> String| take.recipe.as_ref().map(read).unwrap_or_default();
    let embedded = take.embedded.clone().unwrap_or_default();
    let or_embedded = |own: String, embedded: Option<String>| embedded.unwrap_or(own);
    let settings = |recipe: &Recipe| {
        recipe.settings.iter().map(|(path, value)| setting_line(path, value)).collect::<Vec<_>>().join(", ")
    };
    let references = |recipe: &Recipe| match &recipe.order {
        Some(order) => still_names(order.references.iter().map(|reference| &reference.still)),
        None => still_names(&recipe.inputs.references),
    };
    let camera = |Recipe { camera, inputs, .. }: &Recipe| {
        let parts = [
            inputs.drive.as_ref().map(|_| "driven").or(camera.camera_move.map(|it| it.name())),
            camera.size.map(|it| it.name()),
            camera.angle.map(|it| it.name()),
            camera.speed.map(|it| it.name()),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(", ").replace('-', " ")
    };
    let start = |recipe: &Recipe| {
        recipe
            .start
            .iter()
            .map(|start| {
                format!(
                    "{} {}",
                    start.from,
                    start.take.map_or_else(|| still_names([&start.still]), |take| take.to_string())
                )
            })
            .collect()
    };
    let cast =
        |recipe: &Recipe| recipe.inputs.cast.iter().map(|sheet| sheet.name.as_str()).collect::<Vec<_>>().join(", ");
    let info = &take.info;
    let length = format!("{}, {} frames at {}", format::length(info.seconds), info.frames, info.rate.label());
    vec![
        ("Generator", take.generator.clone()),
        ("File", take.source.clone().unwrap_or_default()),
        ("Made with", embedded.tool),
        ("Model", or_embedded(of_recipe(&|recipe| recipe.model.clone()), embedded.model)),
        ("Other inputs", of_recipe(&settings)),
        ("Lock", of_recipe(&|recipe| recipe.lock.to_string())),
        ("Seed", or_embedded(of_recipe(&|recipe| recipe.seed.to_string()), embedded.seed.map(|seed| seed.to_string()))),
        ("Variation", of_recipe(&|recipe| recipe.variation.to_string())),
        ("Camera", of_recipe(&camera)),
        ("Starts from", of_recipe(&start)),
        ("References", of_recipe(&references)),
        ("Cast", of_recipe(&cast)),
        ("State", of_recipe(&|recipe| list(recipe.state.iter().map(|(name, value)| format!("{name} {value}"))))),
        (
            "Returns to",
            of_recipe(&|recipe| list(recipe.returns.iter().map(|it| format!("{}, as in {}", it.place, it.basis.take)))),
        ),
        ("Picture", format!("{}, {}", info.size, info.codec)),
        ("Length", if info.still { "A still".into() } else { length }),
        (
            "Sound",
            info.sound.as_ref().map(|sound| format!("{}, {} Hz", sound.codec, sound.sample_rate)).unwrap_or_default(),
        ),
        ("Tracks", info.sound.as_ref().map(|sound| sound.describe_tracks()).unwrap_or_default()),
        ("Cost", if take.dollars > 0.0 { unit_price(take.dollars) } else { String::new() }),
        ("Licence", take.licence.clone().unwrap_or_default()),
        ("Prompt", or_embedded(of_recipe(&|recipe| recipe.prompt.clone()), embedded.prompt)),
        ("Avoid", or_embedded(of_recipe(&|recipe| recipe.inputs.avoid.clone()), embedded.avoid)),
    ]
}

/// `text`, with the words marked that `other` does not have.
fn marked(text: &str, other: &str) -> impl IntoView + use<> {
    let bare = |word: &str| word.trim_matches(|c: char| !c.is_alphanumeric()).to_owned();
    let others: Vec<_> = other.split_whitespace().map(bare).collect();
    let word_view = |word: &str| match word.to_owned() {
        word if others.contains(&bare(&word)) => word.into_any(),
        word => view! { <mark>{word}</mark> }.into_any(),
    };
    (if text.is_empty() { "none" } else { text }).split_inclusive(' ').map(word_view).collect_view()
}

fn difference(review: Review, take: &Take, other: &Take) -> impl IntoView + use<> {
    let [own_number, other_number] = [take.id, other.id].map(|id| review.number(id));
    let rows = facts(take).into_iter().zip(facts(other)).filter(|(own, other)| own != other);
    let row = |((name, own), (_, other)): ((&'static str, String), (_, String))| {
        view! {
            <dt>{name}</dt>
            <dd>
                <p><kbd>{own_number}</kbd><span>{marked(&own, &other)}</span></p>
                <p><kbd>{other_number}</kbd><span>{marked(&other, &own)}</span></p>
            </dd>
        }
    };
    let rows: Vec<_> = rows.map(row).collect();
    view! {
        <section class="review-difference">
            <h3 class="heading">"How it differs from take " {other_number}</h3>
            {rows.is_empty().then(|| view! { <p class="muted">"The recipes are the same."</p> })}
            <dl class="selectable">{rows}</dl>
        </section>
    }
}

/// The take's ancestors, itself and its re-runs, each with its generation.
fn family(takes: &[Take], take: &Take) -> Vec<(usize, TakeId)> {
    let parent = |child: &&Take| takes.iter().find(|take| Some(take.id) == child.parent && take.id < child.id);
    let mut line: Vec<_> = std::iter::successors(Some(take), parent).map(|take| take.id).collect();
    line.reverse();
    let children = takes.iter().filter(|child| child.parent == Some(take.id)).map(|child| (line.len(), child.id));
    line.iter().copied().enumerate().chain(children).collect()
}

fn lineage(review: Review, take: &Take) -> Option<impl IntoView + use<>> {
    let family = family(&review.takes.read(), take);
    let own = take.id;
    let member = move |(generation, id): (usize, TakeId)| {
        view! {
            <li style=("--generation", generation.to_string())>
                <button type="button" aria-current=(id == own).then_some("true") on:click=move |_| review.focus_on(id)>
                    <Icon icon=if generation == 0 { icons::LuFilm } else { icons::LuCornerDownRight } />
                    "Take " {review.number(id)} <span class="muted">{id.to_string()}</span>
                </button>
            </li>
        }
    };
    (family.len() > 1).then(|| {
        view! { <section class="review-lineage"><h3 class="heading">"Lineage"</h3><ol>{family.into_iter().map(member).collect_view()}</ol></section> }
    })
}

#[component]
pub fn RecipeView(review: Review) -> impl IntoView {
    move || {
        let Some(take) = review.take.get() else {
            return view! { <p class="muted">"This shot has no takes yet."</p> }.into_any();
        };
        let rows = facts(&take).into_iter().filter(|(_, value)| !value.is_empty());
        view! {
            <p class="row">
                <strong>"Take " {review.number(take.id)}</strong>
                <span class="muted clip">{format!("Made {}, ID {}", format::ago(take.created_ms, js_sys::Date::now()), take.id)}</span>
            </p>
            <div class="row">
                <Button label="Frame as reference" action=Action::UseAsReference />
                <Button label="Frame as plate" action=Action::UseAsPlate />
            </div>
            <div class="row">
                <Button label="More like this" action=Action::MoreLike />
                <Button label="Upscale or restyle…" action=Action::SendTake />
            </div>
            {lineage(review, &take)}
            {review.other().map(|other| difference(review, &take, &other))}
            <section>
                <h3 class="heading">"What made it"</h3>
                <dl class="selectable">{rows.map(|(name, value)| view! { <dt>{name}</dt><dd>{value}</dd> }).collect_view()}</dl>
            </section>
        }
        .into_any()
    }
}

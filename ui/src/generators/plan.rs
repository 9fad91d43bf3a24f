//! The plan: which generator makes what, from which frame and for how much, before anything is spent.

use leptos::prelude::*;
use shotlock_api::{DEFAULT_GENERATOR, GeneratorRole, UseGenerator, *};
use shotlock_model::{
    Result,
    words::{count, dollars},
};

use super::{ConnectPanel, fetched, filled_roles, settings_in};
use crate::{
    engine, format,
    kit::{Banner, Button, Checkbox, Dialog, Picture, Segmented, Select, Spinner, Style, TextInput, Tone, icons},
    media,
    state::{app, put, query, queue_takes, spawn_edit},
};

const MOST_ROWS: usize = 200;
const PICTURE_PX: u32 = 320;
const TAKE_CHOICES: [u32; 6] = [1, 2, 3, 4, 6, 9];

fn title_of(request: &Generate) -> String {
    match (&request.wanted, &request.shots[..]) {
        (Wanted::Like(_), _) => "More like this take".into(),
        (Wanted::From(_), _) => "Upscale or restyle this take".into(),
        (Wanted::Flagged, _) => "Re-run the flagged shots".into(),
        (Wanted::Stale, _) => "Generate what is missing or stale".into(),
        (_, []) => "Generate every shot".into(),
        (_, [shot]) => format!("Generate shot {shot}"),
        (_, shots) => format!("Generate {}", count(shots.len(), "shot")),
    }
}

#[component]
pub fn PlanDialog(asked: Generate, close: Callback<()>) -> impl IntoView {
    let (title, works_on_a_take) = (title_of(&asked), matches!(asked.wanted, Wanted::From(_)));
    let inherits = matches!(asked.wanted, Wanted::Flagged | Wanted::Rerun | Wanted::Like(_));
    let keyframes = RwSignal::new(asked.keyframes);
    let takes = RwSignal::new(asked.takes.unwrap_or(if works_on_a_take { 1 } else { DEFAULT_TAKES }));
    let (side_by_side, slurm, inputs) = (RwSignal::new(false), RwSignal::new(false), RwSignal::new(String::new()));
    let (all, clicked) = (fetched(|| engine::run(ListGenerators)), RwSignal::new(Vec::<String>::new()));
    let role = move || match (works_on_a_take, keyframes.get()) {
        (true, _) => GeneratorRole::Upscaler,
        (_, true) => GeneratorRole::ImageFromReferences,
        _ => GeneratorRole::ImageToVideo,
    };
    let remembered = Memo::new(move |_| app().project.read().generators.get(&role()).cloned());
    let is_connecting = RwSignal::new(false);
    // A generator that has just been set up becomes the project's, and so the chosen one.
    Effect::new(move |earlier: Option<()>| {
        remembered.get();
        if earlier.is_some() {
            put(clicked, Vec::new());
            put(is_connecting, false);
        }
    });
    let offered = Memo::new(move |_| {
        let fits = |card: &GeneratorCard| match works_on_a_take {
            true => card.takes_source,
            false if !card.roles.is_empty() && card.roles.iter().all(|role| !role.is_of_pictures()) => false,
            false => !card.needs_source && (card.makes_both || card.makes.is_clip() != keyframes.get()),
        };
        all.get().map(|all| all.into_iter().filter(|card| card.error.is_none() && fits(card)).collect::<Vec<_>>())
    });
    // With no generator chosen, a re-run goes to its take's own generator.
    let chosen = Memo::new(move |_| {
        let offered = offered.get().unwrap_or_default();
        let mut chosen: Vec<_> = offered.iter().filter(|card| clicked.read().contains(&card.name)).cloned().collect();
        if chosen.is_empty() && (!inherits || keyframes.get()) {
            chosen.extend(
                offered.iter().find(|card| Some(&card.name) == remembered.read().as_ref()).or(offered.first()).cloned(),
            );
        }
        chosen
    });
    let has_none = Memo::new(move |_| offered.read().as_ref().is_some_and(Vec::is_empty));
    let may_use_slurm = Memo::new(move |_| {
        let chosen = chosen.read();
        chosen.iter().all(|card| card.kind.is_local() || card.kind == Kind::Command)
            && chosen.iter().any(|card| card.kind != Kind::Animatic)
    });
    let request = Memo::new(move |_| -> Option<Result<Generate>> {
        offered.read().as_ref().filter(|offered| !offered.is_empty())?;
        let (generators, slurm) =
            (chosen.read().iter().map(|card| card.name.clone()).collect(), slurm.get() && may_use_slurm.get());
        let request =
            Generate { generators, keyframes: keyframes.get(), takes: Some(takes.get()), slurm, ..asked.clone() };
        Some(settings_in(&inputs.read().replace(';', "\n")).map(|settings| Generate { settings, ..request }))
    });
    let reply = query(move || {
        let request = request.get();
        async move {
            let Some(request) = request else { return Ok(None) };
            let plan = async { engine::run(Generate { dry_run: true, ..request.clone()? }).await }.await;
            Ok(Some((request, plan)))
        }
    });
    // Only the plan of what is chosen now can be accepted.
    let plan = Memo::new(move |_| {
        reply.get().flatten().filter(|(of, _)| Some(of) == request.read().as_ref()).map(|(_, plan)| plan)
    });
    let ready = move || plan.get().and_then(Result::ok).filter(|plan| !plan.jobs.is_empty());
    let go = move || {
        let Some((plan, Ok(request))) = untrack(|| ready().zip(request.get())) else { return };
        let (role, earlier) = untrack(|| (role(), remembered.get()));
        let is_a_change = |card: &GeneratorCard| {
            let can_fill = card.roles.contains(&role) || card.name == DEFAULT_GENERATOR;
            can_fill && card.name != earlier.as_deref().unwrap_or(DEFAULT_GENERATOR)
        };
        // A trial of several, or a re-run elsewhere, leaves the project's choice as it is.
        if let [only] = &chosen.get_untracked()[..]
            && !inherits
            && is_a_change(only)
        {
            spawn_edit(engine::run(UseGenerator { name: only.name.clone(), roles: vec![role] }));
        }
        queue_takes(Generate { consent: plan.consent(), ..request });
        close.run(());
    };
    let chip = move |card: GeneratorCard| {
        let name = StoredValue::new(card.name.clone());
        let is_chosen = move || chosen.read().iter().any(|it| it.name == *name.read_value());
        let choose = move |_| {
            let mut names: Vec<_> = chosen.get().into_iter().map(|it| it.name).filter(|_| side_by_side.get()).collect();
            names.retain(|other| *other != *name.read_value());
            names.extend((!is_chosen() || !side_by_side.get()).then(|| name.get_value()));
            put(clicked, names);
        };
        // The plan has the price of the size and the length that are ordered, and the card only its lowest.
        let listed = card.price_from();
        let price = move || {
            let planned = plan.read().as_ref().and_then(|plan| plan.as_ref().ok()?.price_of_a_take(&name.read_value()));
            planned.unwrap_or_else(|| listed.clone())
        };
        view! {
            <button class="chip" type="button" data-generator=card.name.clone() title=card.about.clone() aria-pressed=move || is_chosen().to_string() on:click=choose>
                <span class="clip">{card.name.clone()}</span><span class="muted figures">{price}</span>
            </button>
        }
    };
    let roles = filled_roles();
    let lacks_a_key = move || {
        let is_chosen = |name: &String| chosen.read().iter().any(|card| card.name == *name);
        roles.read().iter().flatten().any(|it| it.lacks_key && is_chosen(&it.generator))
    };
    let needs_set_up = Memo::new(move |_| is_connecting.get() || has_none.get() || lacks_a_key());
    let reason = move || match (has_none.get(), works_on_a_take) {
        (true, true) => "No generator of yours works on a take yet.",
        (true, false) => "No generator of yours paints keyframes yet.",
        _ if lacks_a_key() => "This generator's key is missing.",
        _ => "One key sets up every role that its service has.",
    };
    let body = move || match plan.get() {
        _ if has_none.get() => ().into_any(),
        None => view! { <div class="row muted"><Spinner />"Planning…"</div> }.into_any(),
        Some(Err(error)) => view! { <Banner tone=Tone::Bad text=error.message /> }.into_any(),
        Some(Ok(plan)) => plan_view(plan).into_any(),
    };
    let options =
        TAKE_CHOICES.map(|takes| (takes.to_string(), format!("{} each", count(takes as usize, "take")))).to_vec();
    let label = move || {
        ready().map_or("Generate".into(), |plan| {
            let price =
                if plan.is_covered_by(Consent::Free) { String::new() } else { format!(" for {}", plan.price()) };
            format!("Generate {}{price}", count(plan.jobs.len(), "take"))
        })
    };
    let left = move || Some(format!("{} left of the budget", dollars(plan.get()?.ok()?.budget_left?)));
    view! {
        <Dialog title class="plan" on_close=close on_submit=go>
            <div class="row">
                {(!works_on_a_take).then(|| view! { <Segmented label="What to make" options=vec![(true, "Keyframes"), (false, "Clips")] value=keyframes /> })}
                <Select label="Takes a shot" options value=Signal::derive(move || takes.get().to_string()) on_change=move |it: String| takes.set(it.parse().unwrap_or(1)) />
                <div class="grow"><TextInput label="Other inputs" value=inputs on_commit=move |text| inputs.set(text) placeholder="Other inputs, as steps=30; cfg=5" /></div>
            </div>
            <div class="plan-generators" role="group" aria-label="Generators">
                {move || (inherits && !keyframes.get()).then(|| view! {
                    <button class="chip" type="button" aria-pressed=move || chosen.read().is_empty().to_string() on:click=move |_| put(clicked, Vec::new())>"Same as before"</button>
                })}
                {move || offered.get().into_iter().flatten().map(chip).collect_view()}
                <span class="grow"></span>
                <Show when=move || may_use_slurm.get()><Checkbox label="On Slurm" checked=slurm /></Show>
                <Show when=move || offered.read().as_ref().is_some_and(|it| it.len() > 1)><Checkbox label="Side by side" checked=side_by_side /></Show>
            </div>
            <div class="dialog-scroll stack" tabindex="0" aria-label="The plan">
                <Show when=move || needs_set_up.get()><ConnectPanel reason leave=close /></Show>
                {body}
            </div>
            <footer>
                <Button label="Add a generator" icon=icons::LuPlus style=Style::Quiet pressed=Signal::from(is_connecting) on:click=move |_| is_connecting.update(|it| *it = !*it) />
                <span class="grow muted figures">{left}</span>
                <Button label="Cancel" on:click=move |_| close.run(()) attr:autofocus=true />
                <Button label style=Style::Primary submit=true disabled=Signal::derive(move || ready().is_none()) />
            </footer>
        </Dialog>
    }
}

fn plan_view(plan: Plan) -> impl IntoView {
    let groups: Vec<_> = plan
        .jobs
        .chunk_by(|a, b| a.shot_label() == b.shot_label() && a.recipe.generator == b.recipe.generator)
        .collect();
    let more = groups.len().saturating_sub(MOST_ROWS);
    view! {
        {plan.warnings.iter().cloned().map(|text| view! { <Banner tone=Tone::Warning text /> }).collect_view()}
        {groups.is_empty().then(|| view! { <p class="muted">"No shot needs a new take."</p> })}
        <ul class="plan-shots">{groups.into_iter().take(MOST_ROWS).map(row).collect_view()}</ul>
        {(more > 0).then(|| view! { <p class="muted">{format!("And {more} more.")}</p> })}
    }
}

fn row(jobs: &[PlannedJob]) -> impl IntoView + use<> {
    let PlannedJob { shot, recipe, .. } = &jobs[0];
    let order = recipe.order.as_ref();
    let references = order.map_or(&[][..], |order| &order.references);
    let picture = |start: &Start| media::picture(&start.still.image, start.frame.unwrap_or(0), PICTURE_PX);
    let (src, from) = match (&recipe.start, &recipe.source, references) {
        (Some(start), ..) => (Some(picture(start)), format!("Starts on the {}", start.from.noun())),
        (_, Some(source), _) => {
            (Some(media::picture(&source.media, 0, PICTURE_PX)), format!("Works on {}", source.take))
        }
        (.., [first, ..]) => (Some(picture(first)), format!("From {}", count(references.len(), "reference"))),
        _ => (None, "From words alone".to_owned()),
    };
    let length = order.map_or(Some(recipe.rate.seconds(recipe.frames)), |order| order.seconds);
    let size =
        order.filter(|order| order.kind != Kind::Onnx || length.is_none()).map_or(recipe.size, |order| order.size);
    let size = if recipe.kind() == Kind::World { "the model's own size".into() } else { size.to_string() };
    let what =
        format!("{} × {}, {size}, by {}", jobs.len(), length.map_or("still".into(), format::length), recipe.generator);
    let price = match jobs.iter().map(|job| job.dollars).sum::<Option<f64>>() {
        Some(sum) if sum > 0.0 => dollars(sum),
        known => known.map_or("Unknown", |_| "Free").into(),
    };
    let sentence = untrack(|| app().shot_status(shot)).map(|status| status.shot.sentence);
    view! {
        <li data-shot=shot.to_string() title=recipe.prompt.clone()>
            <div class="plan-picture"><Picture src alt=from.clone() /></div>
            <div class="grow">
                <p class="clip"><strong class="figures">{jobs[0].shot_label()}</strong>" "{sentence}</p>
                <p class="heading clip">{from}" · "{what}</p>
            </div>
            <span class="figures">{price}</span>
        </li>
    }
}

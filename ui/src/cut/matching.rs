//! Shows the grades that would match clips, before any is applied.

use leptos::{prelude::*, task::spawn_local};
use shotlock_api::*;
use shotlock_model::words::{count, decimal};

use crate::{
    engine,
    kit::{Banner, Dialog, Footer, Icon, Spinner, Tone, icons, toast},
    state::edit,
};

fn described(grade: &Grade) -> String {
    let signed = |value: f64, places| format!("{}{}", if value > 0.0 { "+" } else { "" }, decimal(value, places));
    format!(
        "{} stops, temperature {}, tint {}",
        signed(grade.exposure, 1),
        signed(grade.temperature, 0),
        signed(grade.tint, 0)
    )
}

/// `then` is run once the grades have been applied.
#[component]
pub fn MatchDialog(request: ProposeGrades, close: Callback<()>, #[prop(optional)] then: Option<fn()>) -> impl IntoView {
    let title = if request.ids.is_empty() && request.take.is_none() { "Match the film" } else { "Match the colour" };
    let (cut, proposed, left_out) =
        (StoredValue::new(request.cut.clone()), RwSignal::new(None), RwSignal::new(Vec::<String>::new()));
    spawn_local(async move {
        _ = proposed.try_set(Some(engine::run(ProposeGrades { with_pictures: true, ..request }).await))
    });
    let chosen = Memo::new(move |_| {
        let all: Vec<ProposedGrade> = proposed.get().and_then(Result::ok).unwrap_or_default();
        Vec::from_iter(all.into_iter().map(|it| it.matched).filter(|it| !left_out.read().contains(&it.id)))
    });
    let apply = move || {
        let Some(grades) = Some(chosen.get_untracked()).filter(|grades| !grades.is_empty()) else { return };
        let done = format!("Graded {}.", count(grades.len(), "clip"));
        let changing = edit(engine::run(ChangeCut { cut: cut.get_value(), change: CutChange::SetGrades(grades) }));
        close.run(());
        spawn_local(async move {
            if changing.await.is_some() {
                toast::undoable(done);
                then.inspect(|then| then());
            }
        });
    };
    let pair = move |ProposedGrade { matched: MatchedGrade { id, grade, .. }, pictures }| {
        let (own, [before, after]) = (id.clone(), pictures.unwrap_or_default());
        let toggle = move |event| {
            let mut left_out = left_out.write();
            left_out.retain(|other| *other != own);
            left_out.extend((!event_target_checked(&event)).then(|| own.clone()));
        };
        view! {
            <li data-part=id.clone()>
                <figure><img src=before alt="" /><figcaption>"Now"</figcaption></figure>
                <figure><img src=after alt="" /><figcaption>"Matched"</figcaption></figure>
                <label class="checkbox">
                    <input type="checkbox" checked on:change=toggle /><Icon icon=icons::LuCheck />
                    <strong class="figures">{crate::names::part_name(&id)}</strong><span class="muted clip">{described(&grade)}</span>
                </label>
            </li>
        }
    };
    let body = move || {
        match proposed.get() {
        None => view! { <p class="row muted"><Spinner />"Measuring the colours…"</p> }.into_any(),
        Some(Err(error)) => view! { <Banner tone=Tone::Bad text=error.message /> }.into_any(),
        Some(Ok(all)) => view! { <ol class="dialog-scroll cut-matches" tabindex="0" aria-label="Before and after">{all.into_iter().map(pair).collect_view()}</ol> }.into_any(),
    }
    };
    view! {
        <Dialog title class="cut-matching" on_close=close on_submit=apply>
            <p class="muted">"Each clip gets a grade that you can adjust or take away. Its take stays as it is, and a new pick starts afresh."</p>
            {body}
            <Footer label=move || format!("Grade {}", count(chosen.read().len(), "clip")) close disabled=Signal::derive(move || chosen.read().is_empty()) />
        </Dialog>
    }
}

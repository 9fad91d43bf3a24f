//! The bar above the stage: the shot, and the ways to look at its takes.

use leptos::prelude::*;
use shotlock_api::VariantStatus;
use shotlock_keys::Action;
use shotlock_model::{take::Role, words::decimal};

use super::{
    layout::{LAYOUTS, Mode},
    state::Review,
    view::Panel,
};
use crate::kit::{Button, Icon, IconButton, Select, Style, icons};

fn layouts(review: Review) -> impl IntoView {
    let view = review.view;
    let button = move |most: usize| {
        let pressed = Signal::derive(move || (view.mode.get(), view.layout.get()) == (Mode::SideBySide, most));
        let name = if most == 1 { "One take".into() } else { format!("Up to {most} takes side by side") };
        view! {
            <Button
                label=most.to_string()
                style=Style::Quiet
                pressed
                attr:aria-label=name.clone()
                attr:title=name
                on:click=move |_| view.set_layout(most)
            />
        }
    };
    let is = move |mode| Signal::derive(move || view.mode.get() == mode);
    view! {
        <div class="segmented figures" role="group" aria-label="Compare">
            {LAYOUTS.map(button)}
            <IconButton icon=icons::LuSquareSplitHorizontal label="Wipe" action=Action::Wipe pressed=is(Mode::Wipe) />
            <IconButton icon=icons::LuArrowLeftRight label="A/B flip" action=Action::Flip pressed=is(Mode::Flip) />
            <IconButton icon=icons::LuDiff label="Difference" action=Action::Difference pressed=is(Mode::Difference) />
            <IconButton icon=icons::LuCrop label=Action::ShowCrop.title() action=Action::ShowCrop pressed=view.shows_crop />
        </div>
    }
}

/// Shows only where the shot has keyframes.
fn roles(review: Review) -> impl IntoView {
    let has_keyframes =
        move || !review.role.get().is_clip() || review.shot.read().as_ref().is_some_and(|shot| shot.keyframes > 0);
    let button = move |(role, label): (Role, &'static str)| {
        let pressed = Signal::derive(move || review.role.get() == role);
        view! { <Button label style=Style::Quiet pressed attr:data-role=role.name() on:click=move |_| review.show_role(role) /> }
    };
    view! {
        <div class="segmented" role="group" aria-label="Keyframes or clips" hidden=move || !has_keyframes()>
            {[(Role::Keyframe, "Keyframes"), (Role::Clip, "Clips")].map(button)}
        </div>
    }
}

/// Shows only where the shot has several variants.
fn variants(review: Review) -> impl IntoView {
    let options = Memo::new(move |_| {
        let option = |it: &VariantStatus| {
            (it.name.clone(), format!("{}{}", it.name, if it.pick_in(review.role.get()).is_some() { " ✓" } else { "" }))
        };
        review.shot.read().iter().flat_map(|shot| &shot.variants).map(option).collect::<Vec<_>>()
    });
    view! {
        <Show when=move || !options.read().is_empty()>
            <div class="review-variant"><Select label="Variant" options value=review.variant on_change=move |name| review.show_variant(name) /></div>
        </Show>
    }
}

/// Shows only where some takes are off the stage.
fn pager(review: Review) -> impl IntoView {
    let place = Memo::new(move |_| {
        let (view, on, count) = (review.view, review.focus.get()?.on, review.takes.read().len());
        let shown = match view.mode.get() {
            Mode::SideBySide => view.layout.get(),
            Mode::Flip => 1,
            Mode::Wipe | Mode::Difference => 2,
        };
        (count > shown).then_some((on + 1, count))
    });
    let at = move |end: fn((usize, usize)) -> bool| Signal::derive(move || place.get().is_some_and(end));
    view! {
        <div class="review-pager figures" hidden=move || place.read().is_none()>
            <IconButton icon=icons::LuChevronLeft label="The take before" action=Action::PreviousTake disabled=at(|(on, _)| on == 1) />
            {move || place.get().map(|(on, count)| format!("{on} of {count}"))}
            <IconButton icon=icons::LuChevronRight label="The take after" action=Action::NextTake disabled=at(|(on, all)| on == all) />
        </div>
    }
}

/// The flag's line stands under the sentence, so that the stage keeps its size from shot to shot.
fn flag_line(review: Review) -> impl IntoView {
    let note = Memo::new(move |_| Some(review.shot.read().as_ref()?.flag.as_ref()?.note.clone()));
    move || {
        note.get().map(|note| {
            view! {
                <div class="review-flag" data-tone="warning">
                    <Icon icon=icons::LuFlag />
                    <strong>"Flagged"</strong>
                    <span class="clip" title=note.clone()>{note.clone()}</span>
                    <IconButton icon=icons::LuX label="Remove the flag" action=Action::Unflag />
                </div>
            }
        })
    }
}

#[component]
pub fn Toolbar(review: Review) -> impl IntoView {
    let view = review.view;
    let id = move || review.shot.read().as_ref().map(|shot| shot.shot.id.to_string());
    let sentence = move || review.shot.read().as_ref().map(|shot| shot.shot.sentence.clone());
    let scale = Memo::new(move |_| view.zoom.get().scale);
    let shows = move |panel| Signal::derive(move || view.panel.get() == Some(panel));
    let alongside = Signal::derive(move || view.alongside.get().is_some());
    view! {
        <header class="toolbar review-toolbar">
            <h1 class="figures clip">{id}</h1>
            <div class="grow"><p class="review-sentence" title=sentence>{sentence}</p>{flag_line(review)}</div>
            {variants(review)}
            {roles(review)}
            {pager(review)}
            {layouts(review)}
            <div class="review-tools">
                <Show when=move || scale.get() != 1.0>
                    <Button label=move || format!("{}×", decimal(scale.get(), 1)) icon=icons::LuScan style=Style::Quiet action=Action::ZoomFit />
                </Show>
                <IconButton icon=icons::LuZoomIn label="Zoom in" action=Action::ZoomIn />
                <IconButton icon=icons::LuImages label="Neighbouring shots or a reference alongside" action=Action::Alongside pressed=alongside />
                <IconButton icon=icons::LuMessageSquare label="Notes and findings" action=Action::Notes pressed=shows(Panel::Notes) />
                <IconButton icon=icons::LuScrollText label="Recipe" action=Action::Recipe pressed=shows(Panel::Recipe) />
            </div>
        </header>
    }
}

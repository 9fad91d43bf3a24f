//! The Review room: a shot's takes on one canvas and one clock, and the keys that judge them.

pub mod clock;
mod geometry;
mod layout;
mod paint;
mod panel;
mod projector;
mod ranking;
mod recipe;
mod scrub;
mod sound;
mod stage;
mod state;
mod strip;
mod tile;
mod toolbar;
mod transport;
mod verdicts;
mod view;
mod writing;

use leptos::prelude::*;
use shotlock_api::*;
use shotlock_keys::Action;
use shotlock_keys::Group;

pub use self::state::contending;
use self::{
    state::{Review, Writing, undecided_after},
    verdicts::Verdicts,
};
use crate::{
    actions::on,
    input::typeahead,
    kit::{Button, DropZone, EmptyState, TaskProgress, icons, toast},
    state::{app, is_editing},
    tasks::{self},
};

#[component]
pub fn ReviewRoom() -> impl IntoView {
    let has_shots = Memo::new(|_| !app().order.read().is_empty());
    let no_shots = || {
        view! {
            <EmptyState icon=icons::LuClapperboard title="Nothing to review yet" text="Write some shots and generate them. Their takes play here, side by side.">
                <Button label="Write a shot" icon=icons::LuPencilLine action=Action::NewShot show_keys=true />
            </EmptyState>
        }
    };
    move || if has_shots.get() { untrack(Room).into_any() } else { no_shots().into_any() }
}

/// With no shot in hand, the room takes up the first that is undecided.
fn hold_a_shot() {
    let app = app();
    let take_one_up = move || {
        if let (None, Some(status)) = (app.shot.get(), app.status.get_untracked()) {
            let first = status.shots.first().map(|first| &first.shot.id);
            app.shot.maybe_update(|shot| {
                *shot = undecided_after(&status, None).next().or(first).cloned();
                shot.is_some()
            });
        }
    };
    take_one_up();
    Effect::new(take_one_up);
}

/// A decision waits until its take is on show and the decision before it is saved. Going down the list waits for nothing.
fn must_wait(review: Review, action: Action) -> bool {
    use Action::*;
    match action {
        Up | Down | NextUndecided => false,
        Pick | Reject | ClearVerdict | Flag | Unflag | MarkSuccess | MarkFailure | Note | TrimIn | TrimOut | Rerun
        | RerunFlagged | MoreLike | SendTake | UseAsReference | UseAsPlate => !review.is_on_show() || is_editing(),
        _ => matches!(action.group(), Group::Review | Group::Playing | Group::Moving) && !review.is_loaded(),
    }
}

#[component]
fn NoTakes(review: Review) -> impl IntoView {
    let is_footage = move || review.shot.read().as_ref().is_some_and(|shot| shot.shot.footage);
    let has_keyframes = move || review.shot.read().as_ref().is_some_and(|shot| shot.keyframes > 0);
    let text = move || {
        if is_footage() {
            "This shot is footage. Drop a clip or a still here."
        } else if has_keyframes() {
            "Clips start on the picked keyframe."
        } else {
            "Generate some, or drop clips and stills here."
        }
    };
    view! {
        <Show when=move || review.is_loaded() && review.takes.read().is_empty() && review.arriving.read().is_empty()>
            <EmptyState icon=icons::LuFilm title="No takes yet" text>
                <Button label="Generate" icon=icons::LuSparkles action=Action::Rerun show_keys=true attr:hidden=move || is_footage() || has_keyframes() />
                <Button label="Generate…" icon=icons::LuSparkles action=Action::GenerateWith show_keys=true attr:hidden=move || !has_keyframes() />
                <Button label="Add footage…" icon=icons::LuImport action=Action::AddTakes />
            </EmptyState>
        </Show>
    }
}

#[component]
fn Room() -> impl IntoView {
    hold_a_shot();
    let review = Review::new();
    let verdicts = Verdicts::new(review);
    typeahead::hold(move |action| action.is_some_and(|action| must_wait(review, action)));
    review.keep_position();
    review.transport.answer_keys();
    view::answer_keys(review);
    verdicts.answer_keys();
    on(Action::Note, move || {
        review.transport.stop();
        review.writing.set(review.take.get().map(|_| Writing::Note));
    });
    on(Action::Back, move || match review.writing.get() {
        Some(_) => writing::close(review),
        None if review.view.step_back() => {}
        None => toast::close_all(),
    });
    let add_takes = |files| {
        app()
            .shot
            .get()
            .into_iter()
            .zip([files])
            .for_each(|(shot, files)| tasks::add_footage(shot.clone(), app().variant_of(&shot), files))
    };
    let bar = move || match review.writing.get() {
        Some(writing) => view! { <writing::WritingBar review verdicts writing /> }.into_any(),
        None => view! {
            <div class="review-bar"><transport::TransportButtons review /><verdicts::VerdictButtons review /></div>
        }
        .into_any(),
    };
    view! {
        <DropZone class="review" hint="Add as takes of this shot" on_drop=add_takes>
            <strip::Strip verdicts />
            <div class="review-main">
                <toolbar::Toolbar review />
                <stage::Stage review>
                    <NoTakes review />
                    <TaskProgress kind=TaskKind::Board />
                    <verdicts::StampView verdicts />
                </stage::Stage>
                <scrub::ScrubBar review />
                {bar}
                <sound::Sound review />
            </div>
            {move || review.view.panel.get().map(|panel| view! { <panel::SidePanel review panel /> })}
        </DropZone>
    }
}

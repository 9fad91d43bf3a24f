//! The gate: what stands between the project and a final export, and the way to each shot that does.

use leptos::prelude::*;
use shotlock_model::{
    api::*,
    keys::{Action, Room},
    words::count,
};

use crate::{
    kit::{Button, Icon, ShotLinks, Style, Tone},
    state::{app, put},
};

#[derive(Clone, Default, PartialEq)]
pub struct Obstacles {
    unpicked: Vec<ShotId>,
    with_errors: Vec<ShotId>,
    with_warnings: Vec<ShotId>,
    checked: bool,
}

/// Whether something has a pick, and its errors and warnings.
type Marks = (Option<TakeId>, u32, u32);

impl Obstacles {
    /// Of the variants that are shown. A shot with none is asked about by an empty name.
    pub fn of(status: &Status, is_shown: impl Fn(&ShotId, &str) -> bool) -> Self {
        let shots = |test: fn(Marks) -> bool| {
            let is_in_the_way = |each: &&ShotStatus| {
                let of_variants = each.variants.iter().map(|it| (it.name.as_str(), (it.pick, it.errors, it.warnings)));
                let of_shot = each.variants.is_empty().then_some(("", (each.pick, each.errors, each.warnings)));
                of_variants.chain(of_shot).any(|(name, marks)| test(marks) && is_shown(&each.shot.id, name))
            };
            status.shots.iter().filter(is_in_the_way).map(|each| each.shot.id.clone()).collect()
        };
        Self {
            unpicked: shots(|(pick, ..)| pick.is_none()),
            with_errors: shots(|(_, errors, _)| errors > 0),
            with_warnings: shots(|(.., warnings)| warnings > 0),
            checked: status.checked,
        }
    }

    pub fn close_the_gate(&self) -> bool {
        !self.unpicked.is_empty() || !self.with_errors.is_empty()
    }
}

/// Its children are buttons.
#[component]
pub fn Gate(
    #[prop(optional)] obstacles: Option<Memo<Obstacles>>,
    #[prop(optional)] children: Option<ChildrenFn>,
) -> impl IntoView {
    let obstacles = obstacles.unwrap_or_else(|| app().select(|status| Obstacles::of(status, |_, _| true)));
    move || {
        let obstacles = obstacles.get();
        let closed = obstacles.close_the_gate();
        let (state, tone, headline) = match obstacles.checked {
            _ if closed => ("closed", Tone::Bad, "Not ready for a final export"),
            false => (
                "unchecked",
                Tone::Info,
                "Not every pick has had all three passes. A final export runs the measurements.",
            ),
            true => ("open", Tone::Good, "Ready for a final export"),
        };
        let export = (state == "open" && app().room.get_untracked() != Room::Cut)
            .then(|| view! { <Button label="Export…" style=Style::Quiet action=Action::Export /> });
        view! {
            <div class="gate banner" data-gate=state data-tone=tone.name() role="status">
                <Icon icon=tone.icon() />
                <div class="gate-lines">
                    <strong>{headline}</strong>
                    {line("No pick in", obstacles.unpicked, Room::Review)}
                    {line("Open errors in", obstacles.with_errors, Room::Check)}
                    {(!closed).then(|| line("Warnings, which do not stop it, in", obstacles.with_warnings, Room::Check))}
                </div>
                {export}
                {children.as_ref().map(|children| children())}
            </div>
        }
    }
}

fn line(what: &str, shots: Vec<ShotId>, room: Room) -> Option<impl IntoView + use<>> {
    let text = format!("{what} {}", count(shots.len(), "shot"));
    let go = move |shot| {
        app().shot.set(Some(shot));
        put(app().room, room);
    };
    (!shots.is_empty())
        .then(|| view! { <div><span>{text}</span><ShotLinks shots to=room.title() on_choose=go /></div> })
}

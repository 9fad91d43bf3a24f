//! An item on the timeline, and what an editor should know of it.

use leptos::prelude::*;
use shotlock_api::*;
use shotlock_model::words::decimal;

use super::lanes::{Grips, Waveform};
use crate::{
    format,
    kit::{Badge, Icon, IconData, Picture, Tone, icons},
    media,
    names::part_name,
    state::rate,
};

const THUMBNAIL_PX: u32 = 320;

#[derive(Clone, Copy, PartialEq)]
pub enum Mark {
    Missing,
    StandIn,
    Stale,
    Short,
    Unframed,
}

impl Mark {
    const ALL: [Self; 5] = [Self::Missing, Self::StandIn, Self::Stale, Self::Short, Self::Unframed];

    pub fn of(item: &Item) -> impl Iterator<Item = Self> {
        Self::ALL.into_iter().filter(|mark| mark.is_on(item))
    }

    fn is_on(self, item: &Item) -> bool {
        let Some(source) = &item.source else { return self == Self::Missing && item.shot.is_some() };
        match self {
            Self::Missing => false,
            Self::StandIn => !source.picked,
            Self::Stale => source.stale,
            Self::Short => item.frames_lacking(rate()) > 0,
            Self::Unframed => item.needs_framing,
        }
    }

    fn appearance(self) -> (&'static str, IconData, Tone, &'static str) {
        match self {
            Self::Missing => {
                ("No take", icons::LuCircleDashed, Tone::Bad, "The shot has no take. A draft leaves it black.")
            }
            Self::StandIn => {
                ("Stand-in", icons::LuEye, Tone::Info, "The shot has no pick, so its newest good take stands in.")
            }
            Self::Stale => {
                ("Stale", icons::LuHourglass, Tone::Warning, "The take was made before a change that is now locked.")
            }
            Self::Short => (
                "Short",
                icons::LuSnowflake,
                Tone::Warning,
                "The take is shorter than the shot, so its last frame is held.",
            ),
            Self::Unframed => (
                "Other shape",
                icons::LuCrop,
                Tone::Bad,
                "Filling the frame would lose a third of the take or more. Choose its framing.",
            ),
        }
    }

    pub fn badge(self) -> impl IntoView {
        let (label, icon, tone, about) = self.appearance();
        view! { <Badge icon tone label attr:title=about /> }
    }
}

/// `words` is the text of a card.
pub fn item_view(item: Item, words: Option<String>, error: Option<String>) -> impl IntoView {
    let into = if item.is_drawn() { item.frames } else { 0 };
    let src = item.source.as_ref().map(|source| {
        // A slide that is drawn again for another shape is only in the cache, which the page cannot read.
        media::picture(
            if item.is_drawn() { &source.footage } else { &source.media },
            source.first_frame + into,
            THUMBNAIL_PX,
        )
    });
    let mark = |(label, icon, tone, about): (&'static str, IconData, Tone, &str)| {
        view! { <span class="cut-mark" data-mark=label data-tone=tone.name() title=about.to_owned()><Icon icon /></span> }
    };
    let share = |frames: u32| format!("{:.1}%", 100.0 * f64::from(frames) / f64::from(item.frames));
    let part = |class: &'static str, frames: u32| {
        (frames > 0).then(|| view! { <div class=class style:width=share(frames)></div> })
    };
    let after_hold = item.hold_at.map_or(0, |at| item.frames - item.hold - at - 1);
    let heard = item.source.clone().filter(|source| source.info.sound.is_some() && item.gain_db.is_some());
    let seconds = rate().seconds(item.frames);
    let speed = Some(item.speed_label()).filter(|label| !label.is_empty());
    let edge = |end: usize, frames: u32| {
        let class = ["cut-fade-in", "cut-fade-out"][end];
        (frames > 0)
            .then(|| view! { <div class=class data-kind=item.edges[end].name() style:width=share(frames)></div> })
    };
    let offset = |name: &'static str, what: &str, frames: i32| {
        let about = format!("The sound {what} by {}s", decimal(f64::from(frames) / rate().fps(), 2));
        (frames != 0).then(|| view! { <span class="cut-mark" data-mark=name title=about>{name}</span> })
    };
    view! {
        <div class="cut-item-picture">
            {match words {
                Some(words) => view! { <div class="cut-card"><span class="clip">{words}</span></div> }.into_any(),
                None => view! { <Picture src /> }.into_any(),
            }}
            {part("cut-held", item.frames_lacking(rate()))}
            {(item.hold > 0).then(|| view! { <div class="cut-held" style:width=share(item.hold) style:right=share(after_hold)></div> })}
            {part("cut-dissolve", item.dissolve)}
            {edge(0, item.fade_in)}
            {edge(1, item.fade_out)}
            {heard.map(|it| view! { <Waveform media=it.media from=rate().seconds(it.first_frame) seconds=item.source_frames() / rate().fps() /> })}
            <div class="cut-marks">
                {error.map(|error| mark(("Trouble", Tone::Bad.icon(), Tone::Bad, &error)))}
                {Mark::of(&item).map(Mark::appearance).map(mark).collect_view()}
                {speed.map(|label| view! { <span class="cut-mark figures" data-mark="Speed" title="Speed">{label}</span> })}
                {item.is_graded().then(|| view! { <span class="cut-mark" data-mark="Graded" title="Graded"><Icon icon=icons::LuPalette /></span> })}
                {offset("J", "leads", item.sound_lead)}
                {offset("L", "lags", item.sound_lag)}
            </div>
        </div>
        <div class="cut-item-label figures">
            <strong class="clip" title=format!("ID {}", item.id)>{part_name(&item.id)}</strong>
            <span class="muted">{format::length(seconds)}</span>
        </div>
        <Grips />
    }
}

//! The words and frames that lie over the canvas, a set for each tile.

use leptos::prelude::*;
use shotlock_api::*;
use shotlock_keys::Action;
use shotlock_model::words::count;

use super::{
    layout::{Content, MOST_TAKES, Reel, Tile},
    projector::{Lack, Lacks},
    state::Review,
};
use crate::{
    engine,
    kit::{ActionKeys, Badge, Button, Icon, ProgressBar, Spinner, Tone, icons},
    state::{Drawer, app, spawn_edit},
};

pub fn tile_view(review: Review, Tile { area, content }: Tile, lacks: RwSignal<Lacks>) -> impl IntoView {
    let alone = if let Content::Take(reel) = &content { reel.take } else { None };
    let verdict = move || review.find(alone?)?.verdict.map(Verdict::name);
    let overlays = content.reels().iter().map(|reel| overlay(review, reel.clone(), lacks)).collect_view();
    let captions =
        content.reels().iter().filter_map(|reel| Some(caption(review, reel.take?, reel.clone()))).collect_view();
    let (inside, words) = match content {
        Content::Wipe(_) => {
            let left = move || format!("{}%", review.view.wipe.get() * 100.0);
            (
                view! { <div class="review-wipe" style:left=left><Icon icon=icons::LuChevronsLeftRight /></div> }
                    .into_any(),
                None,
            )
        }
        Content::Arriving(job) => (arriving(job).into_any(), Some("New take".to_owned())),
        Content::Alongside(_, words) => (().into_any(), Some(words)),
        Content::Difference(_) => {
            (view! { <span class="review-mode"><Icon icon=icons::LuDiff />"Difference"</span> }.into_any(), None)
        }
        Content::Take(_) => (().into_any(), None),
    };
    let px = |length: f64| format!("{length}px");
    view! {
        <figure
            class="review-tile"
            data-take=alone.map(|id| id.to_string())
            data-verdict=verdict
            data-first-frame=move || Some(review.find(alone?)?.first_frame)
            aria-current=move || alone.is_some_and(|id| review.is_focused(id)).then_some("true")
            style:left=px(area.x)
            style:top=px(area.y)
            style:width=px(area.width)
            style:height=px(area.height)
        >
            {inside}
            {overlays}
            <figcaption>{captions} {words.map(|words| view! { <span class="muted clip">{words}</span> })}</figcaption>
        </figure>
    }
}

/// What stands on the picture itself: why there is none, and the notes on this frame.
fn overlay(review: Review, reel: Reel, lacks: RwSignal<Lacks>) -> impl IntoView + use<> {
    let media = reel.media.clone();
    let lack = Memo::new(move |_| lacks.read().iter().find(|(known, _)| *known == media).map(|(_, lack)| lack.clone()));
    let lack_view = move || {
        lack.get().map(|lack| match lack {
            Lack::Loading => view! { <span class="review-loading"><Spinner />"Preparing"</span> }.into_any(),
            Lack::Failed(why) => view! {
                <div class="review-notice review-failed" role="alert">
                    <Icon icon=icons::LuImageOff /><strong>"Cannot be played"</strong><p>{why}</p>
                </div>
            }
            .into_any(),
        })
    };
    let said = Memo::new(move |_| {
        let (frame, notes) = (reel.frame_at(review.transport.position.get()), review.notes.read());
        let here =
            notes.iter().filter(|note| (Some(note.take), note.frame) == (reel.take, frame) && !note.text.is_empty());
        here.map(|note| note.text.as_str()).collect::<Vec<_>>().join("\n")
    });
    let shows_words = Memo::new(move |_| !review.transport.is_playing() && !said.read().is_empty());
    (lack_view, move || shows_words.get().then(|| view! { <p class="review-said">{said}</p> }))
}

fn caption(review: Review, id: TakeId, reel: Reel) -> impl IntoView + use<> {
    let number = untrack(|| review.number(id));
    let held = Memo::new(move |_| reel.is_held_at(review.transport.position.get()));
    view! {
        <button
            class="review-caption"
            type="button"
            title=format!("ID {id}")
            aria-pressed=move || review.is_focused(id).to_string()
            on:click=move |_| review.focus_on(id)
        >
            <ActionKeys action=Action::FOCUS_TAKE[number.saturating_sub(1) % MOST_TAKES] />
            <strong>{move || if review.role.get().is_clip() { "Take " } else { "Keyframe " }} {number}</strong>
            {move || review.find(id).map(|take| badges(review, &take))}
            <super::ranking::Place review take=id />
            {move || held.get().then(|| view! { <Badge icon=icons::LuPause label="Held" /> })}
            <span class="muted clip">{move || review.find(id).and_then(|take| origin(&take))}</span>
        </button>
    }
}

fn origin(take: &Take) -> Option<String> {
    let of_model = take.recipe.as_ref().filter(|recipe| recipe.order.is_some());
    take.source.clone().or(of_model.map(|recipe| recipe.generator.clone()))
}

fn badges(review: Review, take: &Take) -> impl IntoView + use<> {
    let flagged = review.shot.read().as_ref().and_then(|shot| shot.flag.as_ref()?.take) == Some(take.id);
    let found: Vec<_> =
        review.findings.read().iter().filter(|each| each.take == Some(take.id)).map(|each| each.severity).collect();
    let found_tone = if found.contains(&Severity::Error) { Tone::Bad } else { Tone::Warning };
    let notes = review.notes.read().iter().filter(|note| note.take == take.id).count();
    let is_reworked = take.recipe.as_ref().is_some_and(|recipe| recipe.source.is_some());
    let ending = take.ending.as_ref();
    let failure = ending
        .filter(|it| !it.succeeded)
        .map(|it| format!("Failed: {}", it.failure).trim_end_matches([':', ' ']).to_owned());
    let all = [
        (take.verdict == Some(Verdict::Picked), icons::LuCircleCheck, "Picked".into(), Tone::Good),
        (take.verdict == Some(Verdict::Rejected), icons::LuCircleX, "Rejected".into(), Tone::Bad),
        (take.suggested.is_some() && take.verdict.is_none(), icons::LuBot, "Suggested".into(), Tone::Info),
        (ending.is_some_and(|it| it.succeeded), icons::LuThumbsUp, "Succeeded".into(), Tone::Good),
        (failure.is_some(), icons::LuThumbsDown, failure.unwrap_or_default(), Tone::Bad),
        (flagged, icons::LuFlag, "Flagged".into(), Tone::Warning),
        (take.stale, icons::LuHourglass, "Stale".into(), Tone::Warning),
        (!found.is_empty(), found_tone.icon(), count(found.len(), "finding"), found_tone),
        (take.parent.is_some() && !is_reworked, icons::LuRefreshCw, "Re-run".into(), Tone::Neutral),
        (is_reworked, icons::LuWandSparkles, "Reworked".into(), Tone::Neutral),
        (take.generator == IMPORTED, icons::LuImport, "Imported".into(), Tone::Neutral),
        (notes > 0, icons::LuMessageSquare, count(notes, "note"), Tone::Neutral),
    ];
    all.into_iter()
        .filter(|(applies, ..)| *applies)
        .map(|(_, icon, label, tone)| view! { <Badge icon label tone /> })
        .collect_view()
}

fn arriving(id: JobId) -> impl IntoView {
    let job = Memo::new(move |_| app().jobs.read().iter().find(|job| job.id == id).cloned());
    let state = Memo::new(move |_| job.read().as_ref().map(|job| (job.state, job.error.clone())));
    let fraction = Signal::derive(move || job.read().as_ref().map_or(0.0, |job| job.progress));
    let note = move || job.read().as_ref().and_then(|job| job.note.clone());
    let words = move || match state.get() {
        Some((JobState::Queued, _)) => view! { <Icon icon=icons::LuClock /><strong>"Queued"</strong> }.into_any(),
        Some((JobState::Paused, why)) => view! {
            <Icon icon=icons::LuCirclePause /><strong>"Paused"</strong>{why.map(|why| view! { <p>{why}</p> })}
            <Button label="Resume" on:click=move |_| spawn_edit(engine::run(ResumeJobs { jobs: vec![id] })) />
        }
        .into_any(),
        Some((JobState::Uncertain, why)) => view! {
            <Icon icon=icons::LuCircleHelp /><strong>"Uncertain"</strong><p>{why}</p>
            <Button label="Decide in the queue" on:click=|_| app().drawer.set(Some(Drawer::Queue)) />
        }
        .into_any(),
        Some((JobState::Failed, why)) => view! {
            <Icon icon=icons::LuOctagonAlert /><strong>"Not made"</strong><p>{why}</p>
            <Button label="Retry" on:click=move |_| spawn_edit(engine::run(RetryJobs { jobs: vec![id] })) />
        }
        .into_any(),
        _ => view! { <Spinner /><strong>"Generating"</strong><ProgressBar label="Generating" fraction /><p>{note}</p> }
            .into_any(),
    };
    view! { <div class="review-notice review-arriving">{words}</div> }
}

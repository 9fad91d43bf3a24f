//! One finding, with its evidence and what can be done about it.

use leptos::{html, prelude::*};
use shotlock_api::*;
use shotlock_keys::Action;
use shotlock_model::{media::Region, words::decimal};
use web_sys::{ScrollIntoViewOptions, ScrollLogicalPosition};

use super::{Check, findings::frame_of, results::title};
use crate::{
    kit::{Badge, Button, Icon, Picture, SeverityBadge, Tone, icons},
    media,
    state::app,
};

pub(super) const EVIDENCE_PX: u32 = 640;
#[component]
pub(super) fn Card(finding: Finding, take: Memo<Option<Take>>) -> impl IntoView {
    let (check, card) = (Check::get(), NodeRef::<html::Article>::new());
    let kept = StoredValue::new(finding.clone());
    let is_chosen = Memo::new(move |_| check.finding().is_some_and(|chosen| chosen.id == kept.read_value().id));
    Effect::new(move || {
        if let Some(card) = card.get().filter(|_| is_chosen.get()) {
            let nearest = ScrollIntoViewOptions::new();
            nearest.set_block(ScrollLogicalPosition::Nearest);
            card.scroll_into_view_with_scroll_into_view_options(&nearest);
        }
    });
    let choose = move || check.show(&kept.read_value());
    let frame = Signal::derive(move || {
        take.read().as_ref().map(|take| media::picture(&take.media, frame_of(&kept.read_value(), take), EVIDENCE_PX))
    });
    let is_waived = finding.waived.is_some();
    let (verb, action) = if is_waived { ("Withdraw the waiver", Action::Unwaive) } else { ("Waive…", Action::Waive) };
    let number = |value: Option<f64>| value.map(|value| format!("{}{}", decimal(value, 2), unit(finding.code)));
    let facts = [("Measured", number(finding.measured)), ("Limit", number(finding.limit)), frames_fact(finding.frames)];
    let facts = facts
        .map(|(name, value)| value.map(|value| view! { <div><dt class="heading">{name}</dt><dd>{value}</dd></div> }));
    let (region, still) =
        finding.evidence.clone().map_or((None, None), |evidence| (evidence.region, evidence.reference));
    let marked = match finding.code {
        _ if region.is_none() => "",
        Code::Morph => ", with the change marked",
        _ => ", with the best match",
    };
    let caption = format!("Frame {}{marked}", finding.frame());
    let outline = move || Some(outline(region?, take.read().as_ref()?));
    // A change is shown from both sides, and its evidence may be either.
    let is_before = finding.frame() < finding.frames[0];
    let other_frame = if is_before { finding.frames[1] } else { finding.frames[0] }.saturating_sub(1);
    let earlier = Signal::derive(move || {
        let before = |take: &Take| app().project.read().rate.frames(take.info.rate.seconds(other_frame));
        take.read().as_ref().map(|take| media::picture(&take.media, before(take), EVIDENCE_PX))
    });
    let beside = match (still, finding.code) {
        (Some(still), _) => {
            figure(Signal::stored(Some(media::picture(&still, 0, EVIDENCE_PX))), "The nearest still of the sheet")
                .into_any()
        }
        (None, Code::Drift | Code::Morph) => figure(earlier, if is_before { "After" } else { "Before" }).into_any(),
        (None, _) => finding.is_held_against_the_look().then(Reference).into_any(),
    };
    let remedies = finding.remedies.iter().filter(|_| !is_waived).enumerate().map(|(nth, &remedy)| {
        let (label, icon) = match remedy {
            Remedy::Trim => ("Trim it away", icons::LuScissors),
            Remedy::MatchColour => ("Match the colour…", icons::LuPalette),
            Remedy::Rerun => ("Re-run, corrected", icons::LuRefreshCw),
            Remedy::Blur => ("Blur the surround", icons::LuDroplet),
            Remedy::Fill => ("Fill the frame", icons::LuMaximize),
            Remedy::Fit => ("Keep the bars", icons::LuMinimize),
        };
        match nth {
            0 => view! { <Button label icon action=Action::Remedy show_keys=true /> }.into_any(),
            _ => view! { <Button label icon on:click=move |_| check.apply(&kept.read_value(), remedy) /> }.into_any(),
        }
    });
    let remedies = remedies.collect_view();
    view! {
        <article
            class="check-finding card"
            node_ref=card
            data-code=finding.code.name()
            aria-current=move || is_chosen.get().to_string()
            on:pointerdown=move |_| choose()
            on:focusin=move |_| choose()
        >
            <div class="row">
                <SeverityBadge severity=finding.severity />
                <h3>{title(finding.code)}</h3>
                <span class="muted grow">{title(finding.pass)}</span>
                {is_waived.then(|| view! { <Badge icon=icons::LuStamp tone=Tone::Info label="Waived" /> })}
            </div>
            <p class="selectable">{finding.message}</p>
            <div class="check-evidence" hidden=finding.take.is_none()>
                <figure>
                    <div class="check-frame"><Picture src=frame whole=true />{outline}</div>
                    <figcaption>{caption}</figcaption>
                </figure>
                {beside}
            </div>
            <dl class="check-facts figures">{facts}</dl>
            <p class="check-remedy"><Icon icon=icons::LuWrench /><span class="selectable">{finding.remedy}</span></p>
            {finding.waived.map(|reason| view! { <p class="check-remedy check-waiver"><Icon icon=icons::LuStamp /><span class="selectable">{reason}</span></p> })}
            <div class="row check-verbs">
                {remedies}
                <Button label=if finding.take.is_some() { "Show in Review" } else if finding.pass == Pass::Continuity { "Show on the Board" } else { "Show in the cut" } icon=icons::LuClapperboard action=Action::Open show_keys=true />
                <Button label=verb action show_keys=true />
            </div>
        </article>
    }
}

fn figure(src: Signal<Option<String>>, caption: &'static str) -> impl IntoView {
    view! { <figure><Picture src whole=true /><figcaption>{caption}</figcaption></figure> }
}

/// The outline is fitted into its box in the same way as the picture.
fn outline(Region { x, y, width, height }: Region, take: &Take) -> impl IntoView + use<> {
    let (across, down) = (take.info.size.width as f32, take.info.size.height as f32);
    view! {
        <svg class="check-region" viewBox=format!("0 0 {across} {down}") aria-hidden="true">
            <rect x=x * across y=y * down width=width * across height=height * down />
        </svg>
    }
}

/// One of the references. A click shows the next.
#[component]
fn Reference() -> impl IntoView {
    let turn = RwSignal::new(0_usize);
    let total = Memo::new(|_| app().look.read().references.len());
    let index = move || turn.get().checked_rem(total.get()).unwrap_or(0);
    let src = Signal::derive(move || {
        app().look.read().references.get(index()).map(|still| media::picture(&still.image, 0, EVIDENCE_PX))
    });
    view! {
        <Show when=move || total.get() != 0>
            <figure>
                <button title="Show the next reference" aria-label="Show the next reference" on:click=move |_| *turn.write() += 1>
                    <Picture src whole=true />
                </button>
                <figcaption>{move || format!("Reference {} of {}", index() + 1, total.get())}</figcaption>
            </figure>
        </Show>
    }
}

/// Gives empty text where a code's findings differ in their unit. The message then states the unit.
fn unit(code: Code) -> &'static str {
    match code {
        Code::Size => " px",
        Code::Aspect => " : 1",
        Code::FrameRate => " fps",
        Code::Duration => " s",
        Code::Damaged => " frames",
        Code::Loudness => " LUFS",
        Code::TruePeak => " dBTP",
        Code::Lighting => " stops",
        Code::Camera | Code::Controls | Code::Direction | Code::Speech => "%",
        _ => "",
    }
}

fn frames_fact([start, end]: [u32; 2]) -> (&'static str, Option<String>) {
    match end.saturating_sub(start) {
        0 => ("Frames", None),
        1 => ("Frame", Some(start.to_string())),
        _ => ("Frames", Some(format!("{start} to {}", end - 1))),
    }
}

//! Painting references and sheets, picking from what was painted, and the offer to repaint after a change of costume.

use leptos::prelude::*;
use shotlock_api::{
    Choice, Direct, EstimateFilm, FileKind, GeneratorRole, JudgeTake, ListOutdatedSheets, ListStudies, Paint,
    PickTakes, Take, Verdict,
};
use shotlock_model::words::non_empty;

use super::stills::Holder;
use crate::{
    engine,
    generators::Priced,
    kit::{Banner, Button, Dialog, Field, Footer, IconButton, PathField, Picture, Select, Style, Tone, icons},
    media,
    state::{app, query, spawn_edit},
    tasks::start_task,
};

const TILE_PX: u32 = 320;

/// `sheet` is `None` for the look.
#[component]
pub fn PaintDialog(sheet: Option<String>, close: Callback<()>) -> impl IntoView {
    let (title, about) = match &sheet {
        Some(name) => (
            format!("Paint {name}"),
            "The front is painted from the description, and the face and the other views from the front.",
        ),
        None => (
            "Paint references".into(),
            "Three of the film's places are painted from the descriptors, with nobody in them.",
        ),
    };
    let (sheet, from, takes) = (StoredValue::new(sheet), RwSignal::new(String::new()), RwSignal::new("1".to_owned()));
    let request = move || Paint {
        sheet: sheet.get_value(),
        from: non_empty(&from.read()).map(Into::into),
        takes: takes.read().parse().ok(),
        ..Paint::default()
    };
    let priced = Priced::of(GeneratorRole::TextToImage.into(), move || Some(Paint { dry_run: true, ..request() }));
    let paint = move || {
        if let Some(consent) = untrack(|| priced.consent()) {
            start_task(Paint { consent, ..untrack(request) });
            close.run(());
        }
    };
    let options: Vec<_> = (1..=3).map(|takes| (takes.to_string(), format!("{takes} of each"))).collect();
    let choice = Choice::File { title: "Choose a picture to paint from".into(), kind: FileKind::Still };
    view! {
        <Dialog title class="priced" on_close=close on_submit=paint>
            <p class="muted">{about}</p>
            <div class="look-paint-fields">
                <PathField label="From a picture" value=from choice placeholder="Optional" />
                <Field label="Takes"><Select label="Takes" options value=takes on_change=move |it| takes.set(it) /></Field>
            </div>
            {priced.remarks(close)}
            <Footer label=move || priced.label("Paint") close disabled=priced.is_not_ready() />
        </Dialog>
    }
}

/// The painted takes that are neither in use nor rejected. A click picks one.
#[component]
pub fn Candidates(holder: Holder) -> impl IntoView {
    let sheet = if let Holder::Sheet(name) = &holder { Some(name.clone()) } else { None };
    // A sheet's card outlives its sheet by a moment, so a refusal is no news.
    let painted = query(move || {
        let sheet = sheet.clone();
        async { Ok(engine::run(ListStudies { sheet }).await.unwrap_or_default()) }
    });
    let waiting = Memo::new(move |_| {
        let in_use = holder.images();
        let waits = |take: &Take| take.verdict != Some(Verdict::Rejected) && !in_use.contains(&take.media);
        painted.get().into_iter().flatten().filter(waits).collect::<Vec<_>>()
    });
    let use_the_newest = move |_| {
        let takes = shotlock_model::study::newest_set(&waiting.read());
        spawn_edit(engine::run(PickTakes { takes }));
    };
    let tile = |take: Take| {
        let label = take.recipe.and_then(|recipe| recipe.study).map(|study| study.label()).unwrap_or_default();
        let judge = move |verdict| spawn_edit(engine::run(JudgeTake { take: take.id, verdict: Some(verdict) }));
        view! {
            <li data-take=take.id.to_string()>
                <button title=format!("Use {label}") style:aspect-ratio=take.info.size.aspect().to_string() on:click=move |_| judge(Verdict::Picked)>
                    <Picture src=Some(media::picture(&take.media, 0, TILE_PX)) alt=format!("Use {label}") />
                </button>
                <IconButton icon=icons::LuX label=format!("Reject {label}") on:click=move |_| judge(Verdict::Rejected) />
            </li>
        }
    };
    view! {
        <Show when=move || !waiting.read().is_empty()>
            <section class="look-candidates" aria-label="Painted">
                <div class="row">
                    <span class="heading grow">"Painted. Click one to use it."</span>
                    <Button label="Use the newest of each" style=Style::Quiet on:click=use_the_newest />
                </div>
                <ul><For each=move || waiting.get() key=|take| take.id children=tile /></ul>
            </section>
        </Show>
    }
}

#[component]
pub fn RepaintOffer(name: String) -> impl IntoView {
    let direct = StoredValue::new(Direct { lock: true, repaint: vec![name.clone()], ..Direct::default() });
    let estimate = query(move || {
        let (name, direct) = (name.clone(), direct.get_value());
        async move {
            if !engine::run(ListOutdatedSheets).await?.contains(&name) {
                return Ok(None);
            }
            // Nothing is offered where no generator could repaint it.
            Ok(engine::run(EstimateFilm { direct }).await.ok())
        }
    });
    move || {
        let estimate = estimate.get()??;
        let text = format!(
            "The stills show an earlier description. Making {} again costs {}.",
            estimate.stages_in_words(),
            estimate.price()
        );
        let open = move |_| app().directing.set(Some(direct.get_value()));
        Some(
            view! { <div class="look-repaint"><Banner tone=Tone::Info text><Button label="Repaint…" on:click=open /></Banner></div> },
        )
    }
}

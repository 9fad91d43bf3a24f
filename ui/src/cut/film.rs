//! What the last export wrote, playing from its file where it is a film.

use leptos::{html, prelude::*, task::spawn_local};
use shotlock_api::*;
use shotlock_keys::Action;
use shotlock_model::{
    preset::Encoder,
    words::{self, count},
};

use crate::{
    actions, engine, format,
    kit::{Badge, Banner, Button, EmptyState, Icon, Style, Tone, icons},
    media, players,
    state::{attempt, put},
};

/// A picture's size may be reported late, but by this far into the film it is known.
const SIZE_KNOWN_BY_SECONDS: f64 = 1.0;

#[component]
pub fn Film(
    task: u32,
    reports: Vec<ExportReport>,
    presets: ReadSignal<Vec<Preset>>,
    #[prop(into)] close: Callback<()>,
) -> impl IntoView {
    let report = ExportReport::foremost(&reports)?.clone();
    let (stage, unplayable) = (NodeRef::<html::Div>::new(), RwSignal::new(!report.is_playable()));
    answer_keys(report.fps.seconds(1));
    actions::on(Action::Back, move || close.run(()));
    // Without a decoder for the picture, a browser may play the sound alone and report no error.
    let check_picture = move || {
        let video = players::film();
        if video.error().is_none() {
            let is_overdue = video.ended() || video.current_time() > SIZE_KNOWN_BY_SECONDS;
            put(unplayable, video.video_width() == 0 && is_overdue);
        }
    };
    let is_av1 = presets
        .read_untracked()
        .iter()
        .any(|preset| preset.name == report.preset && matches!(preset.encoder, Some(Encoder::Av1 { .. })));
    let cannot_retry = !report.is_playable();
    let retry = move |_| {
        unplayable.set(false);
        players::film().set_src(&media::film(task));
    };
    let name_of = |path: &String| format::file_name(path);
    let (name, src) = (name_of(&report.path), report.is_playable().then(|| media::film(task)));
    let playable = src.clone();
    stage.on_load(move |stage| {
        let video = players::film();
        stage.prepend_with_node_1(&video).ok();
        playable.inspect(|src| video.set_src(src));
    });
    Effect::new(move || players::film().set_hidden(unplayable.get()));
    on_cleanup(move || players::release(&players::film(), &media::film(task)));
    let others = reports.iter().map(|it| &it.path).filter(|&other| *other != report.path).chain(&report.beside);
    let others: Vec<_> = others.map(|other| view! { <li>{name_of(other)}</li> }).collect();
    let others =
        (!others.is_empty()).then(|| view! { <dt>"Other files"</dt><dd class="selectable"><ul>{others}</ul></dd> });
    let mut warnings = Vec::new();
    reports
        .iter()
        .flat_map(|it| &it.warnings)
        .for_each(|text| warnings.extend((!warnings.contains(text)).then(|| text.clone())));
    let skipped = words::list(report.skipped.iter().filter(|it| it.applies).map(|it| &it.check));
    let verdict = match report.findings.iter().filter(|it| it.needs_attention()).count() {
        _ if report.draft => None,
        0 if skipped.is_empty() => report.is_film.then(|| "Passed".to_owned()),
        0 => Some(format!("Skipped: {skipped}")),
        open if skipped.is_empty() => Some(count(open, "warning")),
        open => Some(format!("{}. Skipped: {skipped}", count(open, "warning"))),
    };
    let facts = [
        ("Length", format!("{}, {}", format::length(report.seconds), count(report.frames as usize, "frame"))),
        ("Picture", format!("{}x{} at {} fps", report.width, report.height, report.fps.label())),
        ("Size", words::bytes(report.bytes)),
        ("Preset", report.preset),
        ("Folder", shotlock_model::path::folder(&report.path).to_owned()),
    ];
    let model = |Credit { generator, model, licence, .. }: &Credit| view! { <li title=model.clone()>{generator.clone()}<span class="muted">": "{licence.name.clone()}</span></li> };
    let models = (!report.models.is_empty()).then(|| view! { <dt>"Made with"</dt><dd class="selectable"><ul>{report.models.iter().map(model).collect_view()}</ul></dd> });
    let (icon, title, why) = match src {
        Some(_) if is_av1 => (
            icons::LuVideoOff,
            "The window cannot play this file",
            "AV1 needs a decoder that this system may not have. The film was written: open it from its folder in another player.",
        ),
        Some(_) => (
            icons::LuVideoOff,
            "The window could not play this file",
            "The film was written. Try again, or open it from its folder in another player.",
        ),
        None if report.files.is_some() => (
            icons::LuFolderCheck,
            "The folder is written",
            "Open its index.html in a browser, its project.godot in Godot 4, or read its README.md.",
        ),
        None if report.path.ends_with(".html") => (
            icons::LuSend,
            "The page is ready to send",
            "It holds the film, and opens in any browser. Drop the file of notes that comes back on the cut.",
        ),
        None => (icons::LuFileCheck, "The file is written", "It is for another program. Open it from its folder."),
    };
    Some(view! {
        <div class="cut-film">
            <div
                class="cut-stage"
                node_ref=stage
                on:resize:capture=move |_| check_picture()
                on:timeupdate:capture=move |_| check_picture()
                on:error:capture=move |_| _ = unplayable.try_set(true)
            >
                <Show when=move || unplayable.get()>
                    <EmptyState icon title text=why><Button label="Try again" attr:hidden=cannot_retry on:click=retry /></EmptyState>
                </Show>
            </div>
            <section class="cut-result stack" aria-label="The export">
                <div class="row" data-tone="good">
                    <Icon icon=Tone::Good.icon() />
                    <span class="grow">"Exported"</span>
                    {report.draft.then(|| view! { <Badge icon=icons::LuPencilLine tone=Tone::Warning label="Draft" /> })}
                </div>
                <h2 class="selectable">{name}</h2>
                <dl class="figures">{facts.map(|(name, value)| view! { <dt>{name}</dt><dd class="selectable">{value}</dd> })}{verdict.map(|it| view! { <dt>"QC"</dt><dd>{it}</dd> })}{others}{models}</dl>
                <Button label="Show in folder" icon=icons::LuFolderOpen on:click=|_| spawn_local(async { _ = attempt(engine::run(RevealFilm)).await }) />
                <Button label="Back to the cut" style=Style::Quiet action=Action::Back show_keys=true />
                {warnings.into_iter().map(|text| view! { <Banner tone=Tone::Warning text /> }).collect_view()}
            </section>
        </div>
    })
}

fn answer_keys(frame_seconds: f64) {
    actions::on(Action::Play, || match players::film() {
        video if video.paused() => players::start(&video),
        video => _ = video.pause(),
    });
    let steps = [
        (Action::Left, -frame_seconds),
        (Action::Right, frame_seconds),
        (Action::JumpBack, -1.0),
        (Action::JumpForward, 1.0),
    ];
    for (action, seconds) in steps {
        actions::on(action, move || {
            let video = players::film();
            video.pause().ok();
            video.set_current_time(video.current_time() + seconds);
        });
    }
}

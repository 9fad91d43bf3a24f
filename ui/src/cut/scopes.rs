//! What a person grades by: a waveform, and the picture as it was before.

use leptos::prelude::*;
use shotlock_api::*;
use shotlock_keys::Action;

use super::editor::CutEditor;
use crate::{
    engine,
    kit::{Button, IconButton, icons},
    state::query_of,
};

/// The scopes of the selected clip, while the playhead is at rest and `is_wanted` holds.
fn scopes(
    editor: CutEditor,
    with_before: bool,
    is_wanted: impl Fn() -> bool + Send + Sync + 'static,
) -> Memo<Option<Scopes>> {
    let request = Memo::new(move |_| {
        let id = editor.selected.get().filter(|_| is_wanted() && editor.speed.get() == 0.0)?;
        let (view, frame) = (editor.view.get(), editor.frame.get());
        // The key changes with whatever shapes the picture, and no other edit needs new scopes.
        let key = view.keys.get(view.cut.index_at(frame)).copied();
        Some((key, GetScopes { cut: view.cut.name.clone(), preset: editor.preset.get(), id, frame, with_before }))
    });
    // A scrub would ask for every frame, so one request waits for the last to be answered.
    let (is_busy, asked) = (RwSignal::new(false), RwSignal::new(None));
    Effect::new(move || {
        if !is_busy.get() && *asked.read_untracked() != *request.read() {
            is_busy.set(request.read().is_some());
            asked.set(request.get());
        }
    });
    let answer = query_of(&[], move || {
        let asked: Option<(Option<u64>, GetScopes)> = asked.get();
        async move {
            let Some((_, request)) = asked else { return Ok(None) };
            // A picture that cannot be painted says so on the stage.
            let scopes = engine::run(request).await.ok().flatten();
            is_busy.try_set(false);
            Ok(scopes)
        }
    });
    Memo::new(move |_| answer.get().flatten().filter(|_| request.read().is_some()))
}

#[component]
pub fn Waveform(editor: CutEditor) -> impl IntoView {
    let scopes = scopes(editor, false, || true);
    view! {
        <div class="cut-scope" role="img" aria-label="The waveform of this frame">
            {move || scopes.get().map(|it| view! { <img src=it.waveform alt="" /> })}
        </div>
        <div class="row">
            <Button label="Match…" icon=icons::LuPalette action=Action::MatchClips />
            <span class="grow"></span>
            <IconButton icon=icons::LuSquareSplitHorizontal label=Action::BeforeAfter.title() action=Action::BeforeAfter pressed=editor.shows_before />
            <IconButton icon=icons::LuRotateCcw label=Action::ResetGrade.title() action=Action::ResetGrade />
        </div>
    }
}

/// Covers the left of the picture with the same frame ungraded.
#[component]
pub fn Before(editor: CutEditor) -> impl IntoView {
    let scopes = scopes(editor, true, move || editor.shows_before.get());
    move || {
        let src = scopes.get()?.before?;
        Some(view! { <div class="cut-before"><img src=src alt="" /><span>"Before"</span><span>"After"</span></div> })
    }
}

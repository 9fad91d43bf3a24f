//! A character's lines: what it knows, drafting them, and judging them.

use leptos::{html, prelude::*, task::spawn_local};
use shotlock_api::*;
use shotlock_model::words::non_empty;
use wasm_bindgen::{JsCast, closure::Closure};

use crate::{
    board::WriterFields,
    engine,
    kit::{Badge, Button, Dialog, Field, IconButton, Kbd, Select, Style, TaskProgress, TextInput, Tone, icons, toast},
    look::sheet,
    media, players,
    state::{app, choose, edit, query_of, spawn_edit, typed},
    tasks::start_task,
};

fn bounds(name: StoredValue<String>) -> impl IntoView {
    let field = move |label,
                      placeholder: &'static str,
                      read: fn(Sheet) -> String,
                      write: fn(&mut EditSheet) -> &mut Option<String>| {
        let on_commit = move |text| {
            let mut change = EditSheet { name: name.get_value(), ..EditSheet::default() };
            *write(&mut change) = Some(text);
            spawn_edit(engine::run(change));
        };
        view! { <Field label><TextInput label placeholder rows=2 value=Signal::derive(move || read(sheet(&name.read_value()))) on_commit /></Field> }
    };
    view! {
        {field("Speaks", "Short, dry sentences", |it| it.manner, |it| &mut it.manner)}
        {field("Knows", "The people, places and facts that it may mention", |it| it.knows, |it| &mut it.knows)}
        {field("Off limits", "Topics, with commas between them", |it| it.off_limits, |it| &mut it.off_limits)}
    }
}

/// Any state, each value of a variable in turn, or one value.
fn states() -> Vec<(String, String)> {
    let mut options = vec![(String::new(), "Any state".to_owned())];
    for variable in app().cast.read().iter().flat_map(|sheet| &sheet.variables) {
        let (name, values) = (&variable.name, Vec::from_iter(variable.values.iter().map(|value| value.name.as_str())));
        options.push((format!("{name} = {}", values.join(" | ")), format!("Each value of {name}")));
        options.extend(values.iter().map(|value| (format!("{name} = {value}"), format!("{name} = {value}"))));
    }
    options
}

#[component]
pub fn LinesDialog(name: String, close: Callback<()>) -> impl IntoView {
    let (name, writer) = (StoredValue::new(name), WriterFields::saved());
    let [about, condition, own] = [(); 3].map(|()| RwSignal::new(String::new()));
    let library =
        query_of(&[Topic::Lines, Topic::Cast], move || engine::run(ListLines { sheet: Some(name.get_value()) }));
    let lines = Memo::new(move |_| library.get().unwrap_or_default().lines);
    let (current, heard) = (RwSignal::new(0_usize), RwSignal::new(None::<String>));
    let listen = move |id: &str| heard.set(Some(media::line(id)));
    Effect::new(move || {
        let (audio, Some(src)) = (players::speaker(), heard.get()) else { return };
        let failed = Closure::<dyn Fn()>::new(|| {
            toast::say("The line could not be spoken. Its voice may not have been fetched.");
        });
        audio.set_onerror(Some(failed.into_js_value().unchecked_ref()));
        audio.set_src(&src);
        players::start(&audio);
        on_cleanup(move || {
            players::speaker().set_onerror(None);
            players::release(&players::speaker(), &src);
        });
    });
    let draft = move || {
        let (sheet, about, condition) = (name.get_value(), about.get_untracked(), condition.get_untracked());
        match condition.parse() {
            Ok(condition) => writer.start(DraftLines { sheet, about, condition, ..DraftLines::default() }, || ()),
            Err(error) => toast::error(&error),
        }
    };
    let add = move |event: web_sys::KeyboardEvent| {
        if event.key() == "Enter" && !event.is_composing() {
            event.prevent_default();
            let Some(words) = non_empty(&own.read_untracked()) else { return };
            spawn_local(async move {
                if edit(typed::add_line(name.get_value(), words, condition.get_untracked(), about.get_untracked()))
                    .await
                    .is_some()
                {
                    own.try_set(String::new());
                }
            });
        }
    };
    let go = move |by: isize| {
        current.update(|at| *at = at.saturating_add_signed(by).min(lines.read_untracked().len().saturating_sub(1)));
        request_animation_frame(|| crate::kit::reveal(".story-lines [aria-current]"));
    };
    let list = NodeRef::<html::Ul>::new();
    let on_key = move |event: web_sys::KeyboardEvent| {
        let line = lines.read_untracked().get(current.get_untracked()).map(|it| it.line.id.clone());
        let is_typed = event.target().is_some_and(|it| it.has_type::<web_sys::HtmlInputElement>());
        if is_typed && event.default_prevented() {
            // The text field has given up the focus, so the list takes it back.
            list.get_untracked().map(|list| list.focus());
        }
        let Some(id) = line.filter(|_| !is_typed && !event.ctrl_key()) else { return };
        match event.key().to_lowercase().as_str() {
            "arrowup" => go(-1),
            "arrowdown" => go(1),
            " " => listen(&id),
            "u" => spawn_edit(engine::run(JudgeLines { lines: vec![id], verdict: None })),
            key @ ("p" | "x") => {
                spawn_edit(engine::run(JudgeLines {
                    lines: vec![id],
                    verdict: Some(if key == "p" { Verdict::Picked } else { Verdict::Rejected }),
                }));
                go(1);
            }
            _ => return,
        }
        event.prevent_default();
    };
    let row = move |id: String| {
        let id = StoredValue::new(id);
        let found =
            Memo::new(move |_| lines.read().iter().cloned().enumerate().find(|(_, it)| it.line.id == *id.read_value()));
        let verdict = Memo::new(move |_| found.get()?.1.line.verdict);
        let judge = move |label: &'static str, icon, given| {
            let pressed = Signal::derive(move || verdict.get() == Some(given));
            let toggle = move |_| {
                spawn_edit(engine::run(JudgeLines {
                    lines: vec![id.get_value()],
                    verdict: (!pressed.get_untracked()).then_some(given),
                }))
            };
            view! { <IconButton icon=Signal::stored(icon) label pressed on:click=toggle /> }
        };
        let notes = move || {
            let MarkedLine { line, marks } = found.get()?.1;
            let mark = |Doubt { kind, reason }| {
                let (icon, label) = if kind == DoubtKind::Repeat {
                    (icons::LuRepeat, "Repeat")
                } else {
                    (icons::LuShieldAlert, "Outside the sheet")
                };
                view! { <p><Badge icon label tone=Tone::Warning /><span>{reason}</span></p> }
            };
            Some(
                view! { {non_empty(&line.condition.to_string()).map(|it| view! { <p>"If "{it}</p> })}{marks.into_iter().map(mark).collect_view()} },
            )
        };
        let words = Signal::derive(move || found.get().map(|(_, it)| it.line.words).unwrap_or_default());
        let place = move || found.get().map(|(at, _)| at);
        view! {
            <li
                data-line=id.get_value()
                data-verdict=move || verdict.get().map(Verdict::name)
                aria-current=move || (place() == Some(current.get())).then_some("true")
                on:pointerdown=move |_| current.set(untrack(place).unwrap_or(0))
            >
                <div class="grow">
                    <TextInput label="Line" value=words on_commit=move |words| spawn_edit(engine::run(RewordLine { line: id.get_value(), words })) />
                    {notes}
                </div>
                <IconButton icon=icons::LuVolume2 label="Listen" on:click=move |_| listen(&id.read_value()) />
                {judge("Reject", icons::LuX, Verdict::Rejected)}
                {judge("Pick", icons::LuCheck, Verdict::Picked)}
            </li>
        }
    };
    let export = move |_| {
        spawn_local(async move {
            let (sheet, folder) = (
                name.get_value(),
                choose(Choice::Folder { title: "A folder for the voiced lines".into() }).await.pop(),
            );
            folder.into_iter().zip([sheet]).for_each(|(folder, sheet)| {
                start_task(ExportLines { sheet: Some(sheet), folder, draft: false, force: false })
            });
        });
    };
    let picked = Memo::new(move |_| lines.read().iter().filter(|it| it.line.verdict == Some(Verdict::Picked)).count());
    let hint = |chord: &'static str, does: &'static str| view! { <span><Kbd chord />{does}</span> };
    view! {
        <Dialog title=format!("Lines of {}", name.read_value()) class="story-library" on_close=close on_submit=draft>
            <div class="story-library-body">
                <div class="stack">
                    {bounds(name)}
                    <Field label="The moment"><input class="input" name="about" placeholder="On reaching the stairs" bind:value=about /></Field>
                    <Field label="State"><Select label="State" options=Signal::derive(states) value=condition on_change=move |it| condition.set(it) /></Field>
                    {writer.view()}
                    <Button label="Draft lines" icon=icons::LuWandSparkles submit=true disabled=writer.is_incomplete() />
                </div>
                <div class="stack">
                    <ul class="story-lines" node_ref=list tabindex="0" autofocus aria-label="Lines" on:keydown=on_key>
                        <For each=move || Vec::from_iter(lines.read().iter().map(|it| it.line.id.clone())) key=Clone::clone children=row />
                        <Show when=move || lines.read().is_empty()><li class="muted">"No lines yet. Draft some, or write one below."</li></Show>
                    </ul>
                    <TaskProgress kind=TaskKind::Board />
                    <input class="input" aria-label="A line of your own" placeholder="Write a line of your own" bind:value=own on:keydown=add />
                    {move || library.get()?.skipped.pop().map(|it| view! { <p class="field-help">{it.reason}</p> })}
                </div>
            </div>
            <footer>
                <div class="story-hints grow muted">{hint("P", "Pick")}{hint("X", "Reject")}{hint("U", "Clear")}{hint("Space", "Listen")}</div>
                <Button label=move || if picked.get() == 0 { "Export voiced…".into() } else { format!("Export {} voiced…", picked.get()) } style=Style::Primary disabled=Signal::derive(move || picked.get() == 0) on:click=export />
            </footer>
        </Dialog>
    }
}

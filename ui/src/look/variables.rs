//! What a cast sheet remembers: its variables, and the words and stills of each value.

use leptos::prelude::*;
use shotlock_api::*;
use shotlock_model::story::Variable;

use super::{
    cast::sheet,
    stills::{Holder, Tile},
};
use crate::{
    engine,
    kit::{Button, DropZone, Icon, IconButton, Style, TextInput, icons, toast},
    state::{spawn_edit, spawn_undoable},
};

const TILE_PX: u32 = 160;

pub fn variable(sheet_name: &str, name: &str) -> Variable {
    sheet(sheet_name).variables.into_iter().find(|variable| variable.name == name).unwrap_or_default()
}

/// Shows nothing until the sheet has a variable, or `is_adding` is true.
#[component]
pub fn Variables(name: StoredValue<String>, is_adding: RwSignal<bool>) -> impl IntoView {
    let names = Memo::new(move |_| Vec::from_iter(sheet(&name.read_value()).variables.into_iter().map(|it| it.name)));
    let typed = RwSignal::new(String::new());
    let declare = move || {
        let declared = VariableEdit::Declare { text: typed.get_untracked(), everywhere: None };
        leptos::task::spawn_local(async move {
            if crate::state::edit(engine::run(EditVariable { sheet: name.get_value(), edit: declared })).await.is_some()
            {
                typed.try_set(String::new());
                is_adding.try_set(false);
            }
        });
    };
    let on_key = move |event: web_sys::KeyboardEvent| match event.key().as_str() {
        "Enter" if !event.is_composing() => declare(),
        "Escape" => is_adding.set(false),
        _ => {}
    };
    let new = move || {
        let field = NodeRef::<leptos::html::Input>::new();
        Effect::new(move || _ = field.get().map(|field| field.focus()));
        view! {
            <div class="row">
                <input class="input" node_ref=field aria-label="A new variable" placeholder="lantern: lit | broken, or gold: 0..500" spellcheck="false" bind:value=typed on:keydown=on_key />
                <Button label="Add" on:click=move |_| declare() />
            </div>
        }
    };
    view! {
        <div class="look-variables" hidden=move || names.read().is_empty() && !is_adding.get()>
            <For each=move || names.get() key=Clone::clone children=move |own| row(name, StoredValue::new(own)) />
            {move || is_adding.get().then(|| untrack(new))}
        </div>
    }
}

fn row(holder: StoredValue<String>, name: StoredValue<String>) -> impl IntoView {
    let own = Memo::new(move |_| variable(&holder.read_value(), &name.read_value()));
    let declare = move |text, everywhere| {
        spawn_edit(engine::run(EditVariable {
            sheet: holder.get_value(),
            edit: VariableEdit::Declare { text, everywhere },
        }))
    };
    let values = Signal::derive(move || {
        own.read().declaration().split_once(": ").map(|(_, values)| values.to_owned()).unwrap_or_default()
    });
    let remove = move |_| {
        let done = format!("Removed the variable {}.", name.read_value());
        spawn_undoable(
            engine::run(EditVariable { sheet: holder.get_value(), edit: VariableEdit::Remove(name.get_value()) }),
            done,
        );
    };
    // A counter that nobody sees needs no row for each of its numbers.
    let is_open = RwSignal::new(
        own.with_untracked(|it| it.values.iter().any(|value| value.is_visible()) || !it.declaration().contains("..")),
    );
    let value = move |value: String| {
        let stills = StoredValue::new(Holder::Value {
            sheet: holder.get_value(),
            variable: name.get_value(),
            value: value.clone(),
        });
        let value = StoredValue::new(value);
        let words = Signal::derive(move || {
            own.get().values.into_iter().find(|it| it.name == *value.read_value()).unwrap_or_default().words
        });
        let describe = move |words| {
            let (variable, value, stills) = (name.get_value(), value.get_value(), StillsEdit::default());
            spawn_edit(engine::run(EditVariable {
                sheet: holder.get_value(),
                edit: VariableEdit::Describe { variable, value, words: Some(words), stills },
            }));
        };
        view! {
            <DropZone class="look-value" hint=format!("Add as stills of {}", value.read_value()) on_drop=move |files| stills.get_value().add(files)>
                <span class="clip">{value.get_value()}</span>
                <TextInput label=format!("Words for {}", value.read_value()) placeholder="How it looks. With no words or stills, it is not seen." value=words on_commit=describe />
                <For each=move || stills.read_value().images() key=Clone::clone children=move |image| view! { <Tile holder=stills.get_value() image width_px=TILE_PX /> } />
                <IconButton icon=icons::LuImagePlus label=format!("Add stills of {}", value.read_value()) on:click=move |_| stills.get_value().choose() />
            </DropZone>
        }
    };
    // A long counter has rows only for the ranges that are seen, and for one that is being described.
    let is_long = Memo::new(move |_| own.read().values.iter().any(|value| value.name.contains("..")));
    let new_range = RwSignal::new(None::<String>);
    let rows = move || {
        let listed = own.get().values.into_iter().filter(|it| it.is_visible() || !is_long.get()).map(|it| it.name);
        let mut names = Vec::from_iter(listed);
        names.extend(new_range.get().filter(|new| !names.contains(new)));
        if is_open.get() { names } else { Vec::new() }
    };
    let add_range = move |text: String| match own.read_untracked().value(&text) {
        Ok(range) => new_range.set(Some(range.name)),
        Err(error) => toast::say(error.message),
    };
    let no_range = Signal::derive(move || new_range.with(|_| String::new()));
    view! {
        <div class="look-variable" role="group" aria-label=name.get_value()>
            <div class="row">
                <strong class="clip">{name.get_value()}</strong>
                <TextInput label="Values" value=values on_commit=move |values: String| declare(format!("{}: {values}", name.read_value()), None) />
                <label class="checkbox" title="Like the time of day, it is seen in shots that do not name this sheet">
                    <input type="checkbox" prop:checked=move || own.read().everywhere on:change=move |event| declare(own.read_untracked().declaration(), Some(event_target_checked(&event))) />
                    <Icon icon=icons::LuCheck />"In every shot"
                </label>
                <Button label="Words and stills" style=Style::Quiet pressed=is_open on:click=move |_| is_open.update(|it| *it = !*it) />
                <IconButton icon=icons::LuTrash2 label=format!("Remove the variable {}", name.read_value()) on:click=remove />
            </div>
            <For each=rows key=Clone::clone children=value />
            <Show when=move || is_open.get() && is_long.get()>
                <div class="look-value">
                    <span></span>
                    <TextInput label="A range to describe" placeholder="A range that looks different, such as 100..500" value=no_range on_commit=add_range />
                </div>
            </Show>
        </div>
    }
}

//! Two views of the table of actions: the command palette and the list of keys.

use leptos::prelude::*;
use shotlock_keys::{Action, Group, find_actions};
use shotlock_model::id::ShotId;

use crate::{
    actions,
    kit::{ActionKeys, Dialog, Icon, Kbd, Rows, icons},
    state::app,
};

const ROW_PX: f64 = 36.0;

#[derive(Clone, PartialEq)]
enum Command {
    Action(Action),
    Shot(ShotId, String),
}

/// The actions that can be done here, then the shots, that fit every word of `search`.
fn matching(search: &str, available: &[Action]) -> Vec<Command> {
    let search = search.trim().to_lowercase();
    let holds_all = |text: String| search.split_whitespace().all(|word| text.to_lowercase().contains(word));
    let mut commands: Vec<_> = find_actions(&search, available).into_iter().map(Command::Action).collect();
    if let Some(status) = app().status.get_untracked().filter(|_| !search.is_empty()) {
        let shots = status.shots.iter().map(|each| &each.shot);
        let named = shots.filter(|shot| holds_all(format!("{} {}", shot.id, shot.sentence)));
        commands.extend(named.map(|shot| Command::Shot(shot.id.clone(), shot.sentence.clone())));
    }
    commands
}

#[component]
pub fn Palette(close: Callback<()>) -> impl IntoView {
    let rank = |group| match group {
        Group::Board | Group::Look | Group::Review | Group::Check => 0,
        Group::Film => 1,
        Group::Moving => 3,
        _ => 2,
    };
    let available = Memo::new(move |_| {
        let mut available: Vec<_> = actions::available().filter(|&action| action != Action::Palette).collect();
        available.sort_by_key(|action| (Action::FOCUS_TAKE.contains(action), rank(action.group())));
        available
    });
    let search = RwSignal::new(String::new());
    let commands = Memo::new(move |_| matching(&search.read(), &available.read()));
    let count = Signal::derive(move || commands.with(Vec::len));
    let current = RwSignal::new(0_usize);

    let choose = move |index: usize| {
        let Some(command) = commands.with_untracked(|commands| commands.get(index).cloned()) else { return };
        close.run(());
        // The dialog must have gone first, or it would take back the focus that the command gives.
        request_animation_frame(move || match command {
            Command::Action(action) => actions::run(action),
            Command::Shot(id, _) => app().review(id, None),
        });
    };
    let on_key = move |event: web_sys::KeyboardEvent| {
        let count = count.get_untracked().max(1);
        match event.key().as_str() {
            "ArrowDown" => current.update(|index| *index = (*index + 1) % count),
            "ArrowUp" => current.update(|index| *index = (*index + count - 1) % count),
            _ => return,
        }
        event.prevent_default();
    };
    let row = move |index: usize| {
        view! {
            <div
                class="palette-row"
                role="option"
                id=format!("command-{index}")
                aria-selected=move || (current.get() == index).to_string()
                on:pointermove=move |_| crate::state::put(current, index)
                on:click=move |_| choose(index)
            >
                {move || commands.with(|commands| commands.get(index).cloned()).map(command_view)}
            </div>
        }
    };
    view! {
        <Dialog title="Command palette" class="palette" on_close=close on_submit=move || choose(current.get_untracked())>
            <div class="palette-search">
                <Icon icon=icons::LuSearch />
                <input
                    autofocus
                    role="combobox"
                    aria-label="Search"
                    aria-expanded="true"
                    aria-controls="commands"
                    aria-activedescendant=move || format!("command-{}", current.get())
                    placeholder="Type a command, or words from a shot"
                    spellcheck="false"
                    on:input:target=move |event| {
                        search.set(event.target().value());
                        current.set(0);
                    }
                    on:keydown=on_key
                />
            </div>
            <div class="palette-list" id="commands" role="listbox" aria-label="Commands">
                <Rows count height_px=ROW_PX row current=Signal::derive(move || Some(current.get())) />
                {move || (count.get() == 0).then(|| view! { <p class="muted">"No command or shot has those words."</p> })}
            </div>
        </Dialog>
    }
}

fn command_view(command: Command) -> AnyView {
    match command {
        Command::Action(action) => view! {
            <span class="palette-group">{action.group().name()}</span>
            <span class="clip grow">{action.title()}</span>
            <ActionKeys action />
        }
        .into_any(),
        Command::Shot(id, sentence) => view! {
            <span class="palette-group clip">{format!("Shot {id}")}</span>
            <span class="clip grow">{sentence}</span>
        }
        .into_any(),
    }
}

#[component]
pub fn KeyList(close: Callback<()>) -> impl IntoView {
    let keymap = app().keymap.get_untracked();
    let takes_are_digits = Action::FOCUS_TAKE.iter().all(|&action| keymap.keys(action) == action.default_keys());
    let line = |action: Action| {
        let (title, chord) = match action {
            Action::Focus1 if takes_are_digits => ("Focus a take", "1 to 9"),
            _ if takes_are_digits && Action::FOCUS_TAKE.contains(&action) => return None,
            _ => (action.title().trim_end_matches('…'), *keymap.keys(action).first()?),
        };
        Some(view! { <li><span>{title}</span><Kbd chord /></li> })
    };
    let section = |group: &Group| view! { <section><h3 class="heading">{group.name()}</h3><ul>{group.actions().filter_map(line).collect_view()}</ul></section> };
    let sections = Group::ALL.iter().map(section).collect_view();
    view! { <Dialog title="Keys" class="key-list" on_close=close><div class="dialog-scroll" tabindex="0" autofocus><div class="key-columns">{sections}</div></div></Dialog> }
}

//! The generator that the open project uses in each role.

use leptos::prelude::*;
use shotlock_api::{Compared, DEFAULT_GENERATOR, GeneratorRole, UseGenerator};

use super::connect::filled_roles;
use crate::{engine, kit::Select, state::spawn_edit};

fn title(role: GeneratorRole) -> &'static str {
    match role {
        GeneratorRole::Writer => "Writer",
        GeneratorRole::TextToImage => "Text to image",
        GeneratorRole::ImageFromReferences => "Image from references",
        GeneratorRole::ImageToVideo => "Image to video",
        GeneratorRole::TextToVideo => "Text to video",
        GeneratorRole::Upscaler => "Upscaler",
        GeneratorRole::Music => "Music",
        GeneratorRole::Effects => "Sound effects",
    }
}

#[component]
pub fn Roles(generators: ReadSignal<Option<Vec<Compared>>>) -> impl IntoView {
    let roles = filled_roles();
    let field = move |role: GeneratorRole| {
        let filled = Memo::new(move |_| roles.read().iter().flatten().find(|it| it.role == role).cloned());
        let is_of_clips = matches!(role, GeneratorRole::ImageToVideo | GeneratorRole::TextToVideo);
        let nobody = if is_of_clips { DEFAULT_GENERATOR } else { "None" };
        let value = Signal::derive(move || filled.get().map_or(nobody.into(), |it| it.generator));
        let options = Signal::derive(move || {
            let able = generators.get().into_iter().flatten().filter(|it| it.card.roles.contains(&role));
            let mut names: Vec<_> = able.map(|it| it.card.name).chain(is_of_clips.then(|| nobody.into())).collect();
            if !names.contains(&value.read()) {
                names.insert(0, value.get());
            }
            names.into_iter().map(|name| (name.clone(), name)).collect::<Vec<_>>()
        });
        let choose = move |name| spawn_edit(engine::run(UseGenerator { name, roles: vec![role] }));
        let about = move || {
            filled
                .get()
                .map(|it| if it.lacks_key { "API key missing".into() } else { format!("{} · {}", it.model, it.price) })
        };
        view! {
            <label class="field" data-role=role.name()>
                <span class="heading">{title(role)}</span>
                <Select label=title(role) options value on_change=choose />
                <span class="field-help clip" title=about>{about}</span>
            </label>
        }
    };
    view! { <div class="generator-roles">{GeneratorRole::ALL.iter().map(|&role| field(role)).collect_view()}</div> }
}

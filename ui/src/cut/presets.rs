//! The export dialog's presets, grouped by what they are for.

use leptos::prelude::*;
use shotlock_api::*;

use crate::{
    kit::{Icon, icons},
    state::app,
};

const USES: [&str; 6] =
    ["Masters", "Platforms", "Small files", "Editors and captions", "Clients and pitches", "Games and data"];

/// The preset's heading, as an index into [`USES`]. A preset that only holds limits exports nothing, and has none.
fn use_of(preset: &Preset) -> Option<usize> {
    use Document::*;
    Some(match (&preset.encoder, preset.document) {
        (Some(_), _) if preset.size.is_some() => 1,
        (Some(_), _) if preset.max_size.is_some() => 2,
        (Some(_), _) => 0,
        (None, Some(Otio | Edl | Premiere | Fcpxml | Srt | Vtt)) => 3,
        (None, Some(Review | Storyboard | Moodboard)) => 4,
        (None, Some(Web | Godot | Ink | Dataset)) => 5,
        (None, None) => return None,
    })
}

/// A film's size and shape for this cut, or else the kind of file that the preset writes.
fn format_of(preset: &Preset, edit: &Edit) -> String {
    if preset.encoder.is_none() {
        return preset.extensions().first().map_or("Folder".into(), |extension| format!(".{extension}"));
    }
    let size = edit.size(app().project.read_untracked().size, preset);
    // A cap on the file's size can shrink a long film further.
    let may_shrink = preset.size.is_none() && preset.limits.max_megabytes.is_some();
    format!("{}{size}, {}", if may_shrink { "Up to " } else { "" }, size.shape())
}

/// `chosen` holds the names of the ticked presets.
pub fn preset_groups(presets: &[Preset], edit: &Edit, chosen: RwSignal<Vec<String>>) -> impl IntoView + use<> {
    let tick = |preset: &Preset| {
        let name = StoredValue::new(preset.name.clone());
        let is_chosen = move || chosen.read().contains(&name.read_value());
        let toggle = move |event| {
            let mut chosen = chosen.write();
            chosen.retain(|other| *other != *name.read_value());
            chosen.extend(event_target_checked(&event).then(|| name.get_value()));
        };
        view! {
            <label class="checkbox" title=preset.source.clone() data-preset=name.get_value()>
                <input type="checkbox" prop:checked=is_chosen on:change=toggle /><Icon icon=icons::LuCheck />
                <span class="cut-preset"><span class="clip">{preset.title.clone()}</span><small class="clip muted figures">{format_of(preset, edit)}</small></span>
            </label>
        }
    };
    let group = |(place, label): (usize, &'static str)| {
        let ticks = presets.iter().filter(|preset| use_of(preset) == Some(place)).map(tick).collect_view();
        view! { <div class="cut-use" role="group" aria-label=label><span class="field-label">{label}</span><div class="cut-presets">{ticks}</div></div> }
    };
    USES.into_iter().enumerate().map(group).collect_view()
}

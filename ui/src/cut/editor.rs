//! The cut in hand, and the place and part in it that the viewer, the timeline and the inspector share.

use std::sync::Arc;

use leptos::{prelude::*, task::spawn_local};
use shotlock_api::*;
use shotlock_model::Result;

use crate::{
    engine,
    kit::toast,
    state::{app, edit, put, rate, remembered},
};

pub fn field(name: &str, text: impl ToString) -> (String, String) {
    (name.into(), text.to_string())
}

pub fn frames_field(name: &str, frames: u32) -> (String, String) {
    field(name, format!("{frames}f"))
}

#[derive(Clone, Copy)]
pub struct CutEditor {
    pub view: Memo<Arc<CutView>>,
    pub frame: RwSignal<u32>,
    /// The index of the item under the playhead.
    pub index: Memo<usize>,
    /// A multiple of the normal speed: 0 at rest, and negative going backward.
    pub speed: RwSignal<f64>,
    /// The selected overlay: a title, caption or sound. With `None`, the item under the playhead is selected.
    pub pinned: RwSignal<Option<String>>,
    /// The parts that are selected together. It is empty while only one is.
    pub several: RwSignal<Vec<String>>,
    pub selected: Memo<Option<String>>,
    /// The preset that the cut is shown as.
    pub preset: RwSignal<String>,
    /// Whether the left of the picture is shown with no grade.
    pub shows_before: RwSignal<bool>,
    /// The part whose text gets the focus as soon as it shows.
    pub to_type: RwSignal<Option<String>>,
    /// An item that has been added or moved, and the place to which it is going.
    pub to_follow: RwSignal<Option<(String, usize)>>,
    /// The inspector shows the cut's own fields.
    pub shows_whole: RwSignal<bool>,
    /// What the pointer draws on the picture.
    pub tool: RwSignal<Option<Addition>>,
    pub snapping: RwSignal<bool>,
    pub shows_safe_area: RwSignal<bool>,
    pub muted: RwSignal<bool>,
}

impl CutEditor {
    /// The editor starts on the shot in hand. From then on, the shot under the playhead is the shot in hand.
    pub fn new(view: Memo<Arc<CutView>>, preset: RwSignal<String>) -> Self {
        let is_in_hand = |item: &&Item| item.shot.is_some() && item.shot == app().shot.get_untracked();
        let frame = RwSignal::new(view.read_untracked().cut.items.iter().find(is_in_hand).map_or(0, |item| item.start));
        let (index, pinned) = (Memo::new(move |_| view.read().cut.index_at(frame.get())), RwSignal::new(None));
        let several = RwSignal::new(Vec::<String>::new());
        let selected = Memo::new(move |_| {
            let view = view.get();
            if let Some(first) = several.read().iter().find(|id| view.edit.find(id).is_ok()) {
                return Some(first.clone());
            }
            let pinned = pinned.get().filter(|id| view.edit.pinned.iter().any(|it| it.id == *id));
            pinned.or_else(|| Some(view.cut.items.get(index.get())?.id.clone()))
        });
        let editor = Self {
            view,
            frame,
            index,
            pinned,
            several,
            selected,
            preset,
            shows_before: RwSignal::new(false),
            speed: RwSignal::new(0.0),
            to_type: RwSignal::default(),
            to_follow: RwSignal::default(),
            shows_whole: RwSignal::new(false),
            tool: RwSignal::default(),
            snapping: remembered("cut-snapping", true),
            shows_safe_area: remembered("cut-safe-area", false),
            muted: remembered("cut-muted", false),
        };
        Effect::new(move || {
            if let Some(shot) = editor.item().and_then(|item| item.shot) {
                put(app().shot, Some(shot));
            }
            put(frame, frame.get_untracked().min(editor.last()));
        });
        Effect::new(move || {
            let arrived = |(id, place): (String, usize)| {
                Some(view.read().cut.items.get(place).filter(|item| item.id == id)?.start)
            };
            if let Some(start) = editor.to_follow.get().and_then(arrived) {
                editor.to_follow.set(None);
                editor.go_to(start);
            }
        });
        editor
    }

    pub fn item(self) -> Option<Item> {
        self.view.read().cut.items.get(self.index.get()).cloned()
    }

    /// The item that a key is to change. While a title, caption or sound is selected there is none, and a toast says so.
    pub fn item_to_edit(self) -> Option<Item> {
        let item = self.item()?;
        if let Some(selected) = self.selected.get().filter(|selected| *selected != item.id) {
            let selected = crate::names::part_name(&selected);
            toast::say(format!("That works on a shot, and {selected} is selected. Select the shot first."));
            return None;
        }
        Some(item)
    }

    /// The ids of all that is selected.
    pub fn selection(self) -> Vec<String> {
        let (view, mut ids) = (self.view.get(), self.several.get());
        ids.retain(|id| view.edit.find(id).is_ok());
        if ids.is_empty() { Vec::from_iter(self.selected.get()) } else { ids }
    }

    pub fn is_selected(self, id: &str) -> bool {
        self.selected.read().as_deref() == Some(id) || self.several.read().iter().any(|other| other == id)
    }

    /// Adds a part to the selection, or takes it out.
    pub fn toggle(self, id: String) {
        let mut ids = untrack(|| self.selection());
        match ids.iter().position(|other| *other == id) {
            Some(place) => drop(ids.remove(place)),
            None => ids.push(id),
        }
        self.several.set(ids);
    }

    /// Selects the items from the first that is selected to this one.
    pub fn select_through(self, id: &str) {
        let (items, first) = (&self.view.get_untracked().cut.items, self.selected.get_untracked());
        let place = |id: Option<&str>| items.iter().position(|item| Some(&*item.id) == id);
        if let Some((from, to)) = place(first.as_deref()).zip(place(Some(id))) {
            self.several.set(items[from.min(to)..=from.max(to)].iter().map(|item| item.id.clone()).collect());
        }
    }

    /// The selected item or cover.
    pub fn clip(self) -> Option<Item> {
        self.view.read().cut.clip(self.selected.read().as_ref()?).cloned()
    }

    pub fn is_an_explainer(self) -> bool {
        self.view.read().edit.story == Story::Explainer
    }

    pub fn frames(self) -> u32 {
        self.view.read().cut.frames()
    }

    pub fn last(self) -> u32 {
        untrack(|| self.frames()).saturating_sub(1)
    }

    pub fn start_of(self, index: usize) -> u32 {
        self.view.with(|view| view.cut.items.get(index).map_or(view.cut.frames(), |item| item.start))
    }

    /// Stops playing, and moves the playhead to that frame or the nearest that exists.
    pub fn seek(self, frame: u32) {
        put(self.speed, 0.0);
        put(self.frame, frame.min(self.last()));
    }

    /// Moves the playhead, and also selects the item under it.
    pub fn go_to(self, frame: u32) {
        put(self.several, Vec::new());
        put(self.pinned, None);
        self.seek(frame);
    }

    /// The frames of an item, or of an overlay: a title, caption or sound.
    pub fn span_of(self, id: &str) -> Option<[u32; 2]> {
        fn spans<'a, T>(placed: &'a [Placed<T>], id: &'a str) -> impl Iterator<Item = [u32; 2]> + 'a {
            placed.iter().filter(move |it| it.id == id).map(|it| [it.start, it.end()])
        }
        let cut = &self.view.read_untracked().cut;
        let of_item = cut.clip(id).map(|clip| [clip.start, clip.end()]);
        let pinned = spans(&cut.titles, id)
            .chain(spans(&cut.captions, id))
            .chain(spans(&cut.sound_clips, id))
            .chain(spans(&cut.annotations, id))
            .chain(spans(&cut.markers, id));
        of_item.or_else(|| pinned.reduce(|[start, _], [_, end]| [start, end]))
    }

    /// Selects an overlay and moves the playhead to where it shows, unless the playhead is there already.
    pub fn select_pinned(self, id: String) {
        if let Some([start, end]) =
            self.span_of(&id).filter(|[start, end]| !(*start..*end).contains(&self.frame.get_untracked()))
        {
            self.seek(start + ((end - start) / 2).min(untrack(rate).frames(0.5)));
        }
        put(self.shows_whole, false);
        put(self.several, Vec::new());
        put(self.pinned, Some(id));
    }

    /// Gives the id of the part that the change added, or `None` where the change failed. A change that could not be
    /// parsed fails as any other does.
    pub fn changing(self, change: Result<CutChange>) -> impl Future<Output = Option<Option<String>>> {
        let cut = self.view.read_untracked().cut.name.clone();
        let changing = edit(async { engine::run(ChangeCut { cut, change: change? }).await });
        async {
            let changed = changing.await?;
            changed.warnings.iter().for_each(toast::say);
            Some(changed.added)
        }
    }

    pub fn change(self, change: CutChange) {
        let changing = self.changing(Ok(change));
        spawn_local(async { drop(changing.await) });
    }

    /// With no `ids`, the fields are set on the cut itself.
    pub fn set(self, ids: impl IntoIterator<Item = String>, fields: Vec<(String, String)>) {
        let changing = self.changing(self.view.read_untracked().parse_change(&Vec::from_iter(ids), &fields));
        spawn_local(async { drop(changing.await) });
    }
}

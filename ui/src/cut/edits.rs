//! The edits that keys, buttons and the pointer ask for.

use leptos::{prelude::*, task::spawn_local};
use shotlock_api::*;
use shotlock_keys::Action;

use super::editor::{CutEditor, field, frames_field};
use crate::{
    actions::on,
    kit::toast,
    shell::import_notes,
    state::{app, choose, put, rate},
    tasks::start_task,
};

/// Where the pointer holds a part.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Grip {
    Start,
    Body,
    End,
}

pub async fn choose_file(title: &str, kind: FileKind) -> Option<String> {
    Some(choose(Choice::File { title: title.into(), kind }).await.first()?.to_string_lossy().into())
}

impl CutEditor {
    /// How far a part's start can be drawn back.
    pub fn room_before(self, id: &str) -> u32 {
        let (view, start) = (self.view.get_untracked(), self.span_of(id).map_or(0, |[start, _]| start));
        match (view.edit.clips().find(|clip| clip.id == id), view.edit.pinned.iter().find(|it| it.id == id)) {
            (Some(clip), _) if clip.shot.is_some() && !clip.reverse => {
                clip.pace().frames_between(0.0, clip.skip.into()) as u32
            }
            (_, Some(Overlay { what: Attachment::Sound(sound), .. })) => sound.skip.min(start),
            _ => start,
        }
    }

    /// Gives a part the frames `to`. The items after an item close up or make room.
    pub fn reshape(self, id: &str, grip: Grip, to: [u32; 2]) {
        let Some(from) = self.span_of(id).filter(|from| *from != to) else { return };
        let (view, later, length) = (self.view.get_untracked(), f64::from(to[0]) - f64::from(from[0]), to[1] - to[0]);
        let clip = view.edit.clips().find(|clip| clip.id == id);
        let sound = view.edit.pinned.iter().find_map(|it| match &it.what {
            Attachment::Sound(sound) if it.id == id => Some(sound),
            _ => None,
        });
        // Going backward, a clip's end is the start of its stretch of the take.
        let skip = match (clip.filter(|clip| clip.shot.is_some()), sound, grip) {
            (Some(clip), _, Grip::Start) if !clip.reverse => Some(clip.pace().advance(clip.skip.into(), later)),
            (Some(clip), _, Grip::End) if clip.reverse => {
                Some(clip.pace().advance(clip.skip.into(), f64::from(from[1]) - f64::from(to[1])))
            }
            (_, Some(sound), Grip::Start) => Some(f64::from(sound.skip) + later),
            _ => None,
        };
        let skip = skip.map(|skip| frames_field("in", skip.round() as u32));
        let fields = match view.edit.items.iter().find(|item| item.id == id) {
            Some(item) => {
                let hold = if length > item.hold { item.hold } else { 0 };
                [
                    skip,
                    Some(frames_field("length", length - hold)),
                    (hold != item.hold).then(|| frames_field("hold", 0)),
                ]
            }
            None => {
                // A sound that is moved takes its hit along.
                let landing = sound.and_then(|sound| sound.landing(&view.cut)).filter(|_| grip == Grip::Body);
                [
                    skip.or(landing.map(|landing| frames_field("hit_at", (f64::from(landing) + later) as u32))),
                    (grip != Grip::End).then(|| frames_field("at", to[0])),
                    (grip != Grip::Body).then(|| frames_field("length", length)),
                ]
            }
        };
        self.set(Some(id.into()), fields.into_iter().flatten().collect());
    }

    /// The items that move with this one, in the cut's order.
    pub fn moving_with(self, id: &str) -> Vec<String> {
        let moves = |other: &&String| *other == id || self.is_selected(id) && self.several.read().contains(other);
        untrack(|| self.view.read().cut.items.iter().map(|item| &item.id).filter(moves).cloned().collect())
    }

    /// `place` is the number of other items that are to come before the moved ones.
    pub fn move_item(self, id: &str, place: usize) {
        let (view, mut moved) = (self.view.get_untracked(), self.moving_with(id));
        let ids = || view.cut.items.iter().map(|item| &item.id);
        let others: Vec<_> = ids().filter(|other| !moved.contains(other)).collect();
        if place <= others.len() && !ids().skip(place).take(moved.len()).eq(&moved) {
            let after = place.checked_sub(1).map(|before| others[before].clone());
            self.to_follow.set((moved.len() == 1).then(|| (id.into(), place)));
            self.change(CutChange::Move { id: moved.remove(0), also: moved, after });
        }
    }

    /// Adds a part at the playhead, unless its kind has a place of its own.
    pub fn add(self, kind: Addition, mut fields: Vec<(String, String)>) {
        let (view, frame, index) = (self.view.get_untracked(), self.frame.get_untracked(), self.index.get_untracked());
        let place = match kind {
            Addition::EndCard => Some(view.cut.items.len()),
            Addition::Card | Addition::Shot | Addition::Gap => {
                Some(index + usize::from(view.cut.items.get(index).is_some_and(|item| frame > item.start)))
            }
            _ => None,
        };
        match (place, kind) {
            (Some(place), _) => {
                fields.push(field("after", place.checked_sub(1).map_or("", |before| &view.cut.items[before].id)))
            }
            (_, Addition::Logo | Addition::Music) => {}
            (_, Addition::Signal) => fields.extend(view.cut.items.get(index).map(|item| field("on", &item.id))),
            _ => fields.push(frames_field("at", frame)),
        }
        let (has_text, adding) = (
            fields.iter().any(|(name, _)| name == "text"),
            self.changing(CutChange::parse_addition(kind, &fields, view.cut.rate)),
        );
        spawn_local(async move {
            let Some(id) = adding.await.flatten().filter(|_| !self.frame.is_disposed()) else { return };
            self.to_type.set(has_text.then(|| id.clone()));
            put(self.shows_whole, false);
            match place {
                Some(place) => self.to_follow.set(Some((id, place))),
                None => {
                    // A title fades in, so its first frame shows nothing of it.
                    self.seek(
                        frame
                            + if matches!(kind, Addition::Title | Addition::LowerThird) {
                                untrack(rate).frames(0.5)
                            } else {
                                0
                            },
                    );
                    self.pinned.set(Some(id));
                }
            }
        });
    }

    /// Adds each file as the kind of part that its name suggests.
    pub fn add_files(self, files: Vec<PathBuf>) {
        for file in files {
            let (ending, path) =
                (file.extension().unwrap_or_default().to_string_lossy().to_lowercase(), file.display());
            match ending.as_str() {
                "srt" | "vtt" => self.change(CutChange::ImportCaptions(file)),
                "csv" | "tsv" | "jsonl" | "parquet" => self.add(Addition::Signal, vec![field("data", path)]),
                "json" => import_notes(file),
                "cube" => self.set(None, vec![field("lut", path)]),
                "ttf" | "otf" | "ttc" => self.set(None, vec![field("font", path)]),
                still if crate::board::STILLS.contains(&still) => self.add(Addition::Logo, vec![field("image", path)]),
                _ if self.view.read_untracked().cut.sound_clips.iter().any(|it| it.what.bus == Bus::Music) => {
                    self.add(Addition::Effect, vec![field("file", path)])
                }
                _ => self.add(Addition::Music, vec![field("file", path)]),
            }
        }
    }
}

pub fn answer_keys(editor: CutEditor) {
    let title = || app().project.read_untracked().title.clone();
    let worded = [
        (Action::AddTitle, Addition::Title, None),
        (Action::AddCard, Addition::Card, None),
        (Action::AddMarker, Addition::Marker, Some("")),
        (Action::AddLowerThird, Addition::LowerThird, Some("Name")),
        (Action::AddCaption, Addition::Caption, Some("Caption")),
    ];
    for (action, kind, text) in worded {
        on(action, move || editor.add(kind, vec![field("text", text.map_or_else(title, Into::into))]));
    }
    on(Action::AddEndCard, move || {
        editor.add(
            Addition::EndCard,
            vec![
                field("text", title()),
                field("design", TitleDesign::Poster),
                field("backdrop", Backdrop::Picture),
                field("motion", TitleMotion::Push),
            ],
        )
    });
    on(Action::AddGap, move || editor.add(Addition::Gap, Vec::new()));
    on(Action::FollowBoard, move || editor.change(CutChange::FollowBoard));
    on(Action::SelectItems, move || {
        editor.several.set(editor.view.read().cut.items.iter().map(|item| item.id.clone()).collect())
    });
    on(Action::ResetGrade, move || editor.set(editor.selection(), vec![field("reset_grade", "yes")]));
    on(Action::Reverse, move || {
        let is_reversed = editor.clip().is_some_and(|clip| clip.reverse);
        editor.set(editor.selection(), vec![field("reverse", if is_reversed { "no" } else { "yes" })]);
    });
    let filed = [
        (Action::AddLogo, Addition::Logo, "image", FileKind::Still),
        (Action::AddMusic, Addition::Music, "file", FileKind::Sound),
        (Action::AddEffect, Addition::Effect, "file", FileKind::Sound),
    ];
    for (action, kind, name, file_kind) in filed {
        on(action, move || with_file(editor, action, file_kind, move |path| editor.add(kind, vec![field(name, path)])));
    }
    on(Action::CaptionSpeech, move || start_task(CaptionSpeech { cut: editor.view.read_untracked().cut.name.clone() }));
    on(Action::ImportCaptions, move || {
        with_file(editor, Action::ImportCaptions, FileKind::Captions, move |path| {
            editor.change(CutChange::ImportCaptions(path.into()))
        });
    });
    for (action, grip) in [(Action::CutIn, Grip::Start), (Action::CutOut, Grip::End)] {
        on(action, move || _ = trim_to_the_playhead(editor, grip));
    }
    for (action, by) in [(Action::ItemEarlier, -1), (Action::ItemLater, 1)] {
        on(action, move || {
            _ = editor
                .item_to_edit()
                .zip(editor.index.get().checked_add_signed(by))
                .map(|(item, place)| editor.move_item(&item.id, place))
        });
    }
    on(Action::NextTransition, move || {
        let Some(item) = editor.item_to_edit() else { return };
        let now = editor.view.read().edit.items.iter().find(|own| own.id == item.id).map(|own| own.transition);
        let next = Transition::ALL.iter().skip_while(|&&each| Some(each) != now).nth(1).copied().unwrap_or_default();
        editor.set(editor.selection(), vec![field("transition", next)]);
    });
    on(Action::RemovePart, move || {
        let Some(ids) = Some(editor.selection()).filter(|ids| !ids.is_empty()) else { return };
        let (done, removing) = (
            format!(
                "Removed {} from the cut.",
                shotlock_model::words::list(ids.iter().map(|id| crate::names::part_name(id)))
            ),
            editor.changing(Ok(CutChange::Remove { ids })),
        );
        put(editor.several, Vec::new());
        spawn_local(async move { _ = removing.await.map(|_| toast::undoable(done)) });
    });
    on(Action::NextPart, move || {
        let mut ids: Vec<_> = editor.view.get().edit.pinned.iter().map(|it| it.id.clone()).collect();
        ids.sort_by_cached_key(|id| editor.span_of(id));
        let after = ids.iter().skip_while(|&id| Some(id) != editor.selected.read().as_ref()).nth(1);
        after.or(ids.first()).inspect(|&id| editor.select_pinned(id.clone()));
    });
    on(Action::Back, move || {
        if editor.tool.get().is_some() {
            editor.tool.set(None)
        } else {
            put(editor.pinned, None);
            put(editor.several, Vec::new())
        }
    });
    on(Action::SnapToBeats, move || editor.change(CutChange::SnapToBeats));
    for (action, switch) in [
        (Action::Snapping, editor.snapping),
        (Action::SafeAreas, editor.shows_safe_area),
        (Action::Mute, editor.muted),
        (Action::BeforeAfter, editor.shows_before),
    ] {
        on(action, move || switch.update(|is_on| *is_on = !*is_on));
    }
}

pub fn with_file(editor: CutEditor, action: Action, kind: FileKind, then: impl FnOnce(String) + 'static) {
    spawn_local(async move {
        _ = choose_file(action.title().trim_end_matches('…'), kind)
            .await
            .filter(|_| !editor.frame.is_disposed())
            .map(then)
    });
}

fn trim_to_the_playhead(editor: CutEditor, grip: Grip) -> Option<()> {
    let (id, frame) = (editor.selected.get()?, editor.frame.get());
    let [start, end] = editor.span_of(&id)?;
    let to = if grip == Grip::Start { [frame, end] } else { [start, frame + 1] };
    (to[0] < to[1]).then(|| editor.reshape(&id, grip, to))?;
    (grip == Grip::Start && editor.item()?.id == id).then(|| editor.seek(start))
}

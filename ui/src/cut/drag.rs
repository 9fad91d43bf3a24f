//! Trimming and moving with the pointer.

use leptos::prelude::*;

use super::{editor::CutEditor, edits::Grip};

/// A press that moves less than this is a click.
const LEAST_DRAG_PX: f64 = 4.0;
const SNAP_PX: f64 = 12.0;

#[derive(Debug, Clone, PartialEq)]
pub struct Drag {
    id: String,
    grip: Grip,
    from: [u32; 2],
    pressed_px: f64,
    /// The frames that the part would cover, once the pointer has moved.
    pub to: Option<[u32; 2]>,
    /// For an item that is moved, how many others it would follow.
    place: Option<usize>,
}

impl Drag {
    pub fn start(editor: CutEditor, id: String, grip: Grip, pressed_px: f64) -> Option<Self> {
        Some(Self { from: editor.span_of(&id)?, id, grip, pressed_px, to: None, place: None })
    }

    /// `px` counts from the film's start.
    pub fn follow(&mut self, editor: CutEditor, px: f64, frame_px: f64) {
        if self.to.is_none() && (px - self.pressed_px).abs() < LEAST_DRAG_PX {
            return;
        }
        let (view, [start, end]) = (editor.view.get_untracked(), self.from.map(i64::from));
        let items = &view.cut.items;
        if self.grip == Grip::Body && items.iter().any(|item| item.id == self.id) {
            let moved = editor.moving_with(&self.id);
            let others = items.iter().filter(|item| !moved.contains(&item.id));
            let before: Vec<_> =
                others.take_while(|item| f64::from(item.start + item.frames / 2) < px / frame_px).collect();
            let gap = before.last().map_or(0, |item| item.start + item.frames);
            return (self.to, self.place) = (Some([gap; 2]), Some(before.len()));
        }
        let edges = items.iter().map(|item| item.start).chain([view.cut.frames(), editor.frame.get_untracked()]);
        let stops: Vec<_> = edges
            .filter(|edge| !self.from.contains(edge))
            .chain(view.beats.iter().copied())
            .chain(view.cut.markers.iter().map(|it| it.start).filter(|at| *at != self.from[0]))
            .map(i64::from)
            .collect();
        let by = (px - self.pressed_px) / frame_px;
        let moving =
            [(start, Grip::End), (end, Grip::Start)].into_iter().filter(|&(_, stays_for)| self.grip != stays_for);
        let (snaps, off_px) = (moving.flat_map(|(edge, _)| stops.iter().map(move |stop| stop - edge)), |snap: &i64| {
            (*snap as f64 - by).abs() * frame_px
        });
        let snap = snaps
            .min_by(|a, b| off_px(a).total_cmp(&off_px(b)))
            .filter(|snap| editor.snapping.get_untracked() && off_px(snap) <= SNAP_PX);
        let by = snap.unwrap_or(by.round() as i64);
        let to = match self.grip {
            Grip::Start => [(start + by).max(start - i64::from(editor.room_before(&self.id))).min(end - 1).max(0), end],
            Grip::End => [start, (end + by).max(start + 1)],
            Grip::Body => [start, end].map(|edge| edge + by.max(-start).min(i64::from(editor.last()) - start)),
        };
        self.to = Some(to.map(|frame| frame as u32));
    }

    pub fn finish(self, editor: CutEditor) {
        match (self.place, self.to) {
            (Some(place), _) => editor.move_item(&self.id, place),
            (_, Some(to)) => editor.reshape(&self.id, self.grip, to),
            _ => {}
        }
    }
}

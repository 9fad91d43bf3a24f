//! A cut in brief, for the command line and for agents.

use std::collections::BTreeMap;

use serde::Serialize;

use super::*;

#[derive(Debug, Clone, Serialize)]
pub struct CutOutline {
    pub name: String,
    pub size: Size,
    pub fps: Rate,
    pub frames: u32,
    /// The part that `fields` belong to, or `None` where they are the cut's own.
    pub id: Option<String>,
    pub fields: BTreeMap<&'static str, String>,
    /// The parts, in the order in which they start.
    pub parts: Vec<PartOutline>,
    pub tracks: Vec<tracks::Track>,
    /// How the cut differs from the shot list.
    pub departure: Departure,
    pub beats: Vec<u32>,
    pub warnings: Vec<String>,
}

impl CutView {
    pub fn outline(&self, id: Option<String>) -> CutOutline {
        let cut = &self.cut;
        let diagnostics = cut.diagnostics.iter().map(|(id, diagnostic)| format!("{id}: {diagnostic}"));
        CutOutline {
            name: cut.name.clone(),
            size: cut.size,
            fps: cut.rate,
            frames: cut.frames(),
            fields: self.edit.fields(id.as_deref(), cut).into_iter().collect(),
            id,
            parts: parts(self),
            tracks: cut.tracks(),
            departure: self.departure.clone(),
            beats: self.beats.clone(),
            warnings: diagnostics.chain(cut.cautions.clone()).collect(),
        }
    }
}

/// An item, or something that is pinned to one.
#[derive(Debug, Clone, Serialize)]
pub struct PartOutline {
    pub id: String,
    pub kind: String,
    pub frames: [u32; 2],
    pub what: String,
}

fn parts(CutView { cut, edit, .. }: &CutView) -> Vec<PartOutline> {
    let shots = cut.items.iter().filter(|item| item.shot.is_some()).map(|it| (it, "shot"));
    let gaps = cut.items.iter().filter(|item| cut.is_gap(item)).map(|it| (it, "gap"));
    let mut parts: Vec<_> = shots
        .chain(gaps)
        .chain(cut.covers.iter().map(|it| (it, "cover")))
        .map(|(it, kind)| PartOutline {
            id: it.id.clone(),
            kind: kind.into(),
            frames: [it.start, it.start + it.frames],
            what: it.source.as_ref().map_or_else(|| "-".into(), |source| source.take.to_string()),
        })
        .collect();
    for title in &cut.titles {
        let is_pinned =
            edit.pinned.iter().any(|pinned| pinned.id == title.id && matches!(pinned.what, Attachment::Title(_)));
        let what = title
            .what
            .image
            .as_ref()
            .filter(|_| title.what.text.is_empty())
            .map_or(&title.what.text, |image| &image.name)
            .clone();
        parts.push(PartOutline {
            id: title.id.clone(),
            kind: if is_pinned { title.what.kind.to_string() } else { "card".into() },
            frames: [title.start, title.end()],
            what,
        });
    }
    parts.extend(cut.captions.iter().map(|it| PartOutline {
        id: it.id.clone(),
        kind: "caption".into(),
        frames: [it.start, it.end()],
        what: it.what.clone(),
    }));
    parts.extend(cut.sound_clips.iter().map(|it| PartOutline {
        id: it.id.clone(),
        kind: it.what.bus.to_string(),
        frames: [it.start, it.end()],
        what: it.what.file.name.clone(),
    }));
    parts.extend(cut.annotations.iter().map(|it| PartOutline {
        id: it.id.clone(),
        kind: it.what.kind.to_string(),
        frames: [it.start, it.end()],
        what: it.what.text.clone(),
    }));
    let tags = cut.tags.iter().map(|it| (it, "tag"));
    parts.extend(tags.chain(cut.markers.iter().map(|it| (it, "marker"))).map(|(it, kind)| PartOutline {
        id: it.id.clone(),
        kind: kind.into(),
        frames: [it.start, it.end()],
        what: it.what.clone(),
    }));
    parts.sort_by_key(|part| part.frames[0]);
    parts
}

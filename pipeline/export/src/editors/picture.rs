//! A hand-over's tracks of picture.
//!
//! Cuts, dissolves and changes of speed are written as such. What the formats and their readers do not agree on, such
//! as a whip or an inset, is rendered for just its frames, on a track above the clips that it is made of.

use std::{collections::HashMap, fs, ops::Range, sync::Arc};

use shotlock_model::{Result, error::AtPath, id::MediaId, note::Note, preset::EditorMedia, words};
use shotlock_timeline::cut::{Backing, Cut, Finish, Framing, Item, Placing, Scene, TitleMotion};

use super::{Delivery, Event, HANDLE_SECONDS, Media, Track, media::file_name, names, tracks_of};
use crate::picture::cube_of;

/// Whether an original has the frames to go on under a dissolve of this length.
fn lasts_through(item: &Item, dissolve: u32, cut: &Cut) -> bool {
    let own = item.source.as_ref().and_then(|source| source.info.frames_at(cut.rate));
    let reached = item.time_map().position_at((item.frames + dissolve - 1).into());
    !cut.is_gap(item) && own.is_none_or(|own| (0.0..own.into()).contains(&reached))
}

/// Whether the dissolve into this item can be left to the editor.
fn has_a_live_dissolve(cut: &Cut, index: usize, media: EditorMedia) -> bool {
    let (item, before) = (&cut.items[index], index.checked_sub(1).map(|before| &cut.items[before]));
    let is_steady =
        |clip: &Item| media == EditorMedia::Rendered || clip.time_map().retimes(clip.frames, [f64::MAX; 2]).len() == 1;
    let has_handles = |before: &Item| {
        if media == EditorMedia::Rendered { !cut.is_gap(before) } else { lasts_through(before, item.dissolve, cut) }
    };
    item.dissolve > 0
        && !cut.is_gap(item)
        && is_steady(item)
        && item.frames_lacking(cut.rate) == 0
        && before.is_some_and(|before| is_steady(before) && has_handles(before))
}

/// The frames of an item that no format can describe.
pub(super) fn effect_spans(cut: &Cut, index: usize, media: EditorMedia) -> Vec<Range<u32>> {
    let item = &cut.items[index];
    let own = |start: u32, end: u32| start.saturating_sub(item.start)..end.saturating_sub(item.start).min(item.frames);
    let is_unusual = |clip: &Item| clip.placing.flip || clip.placing.opacity < 1.0 || clip.framing == Framing::Blur;
    let mut spans = Vec::new();
    if !has_a_live_dissolve(cut, index, media) {
        spans.push(0..item.dissolve);
    }
    for cover in &cut.covers {
        let is_an_inset = (Placing { flip: false, ..cover.placing }) != Placing::default();
        let has_bars =
            cover.framing == Framing::Fit && cover.source.iter().any(|it| !it.info.size.has_shape_of(cut.size));
        if is_an_inset || media == EditorMedia::Originals && (is_unusual(cover) || has_bars) {
            spans.push(own(cover.start, cover.end()));
        }
        spans.extend([own(cover.start, cover.start + cover.fade_in), own(cover.end() - cover.fade_out, cover.end())]);
    }
    // A rendered item has its own fades, but a cover over it has not.
    if media == EditorMedia::Originals || cut.covers.iter().any(|cover| !own(cover.start, cover.end()).is_empty()) {
        spans.extend([0..item.fade_in, item.frames - item.fade_out..item.frames]);
    }
    if media == EditorMedia::Originals {
        spans.extend(cut.annotations.iter().map(|it| own(it.start, it.end())));
        spans.extend(is_unusual(item).then_some(0..item.frames));
    }
    spans.retain(|span| !span.is_empty());
    spans.sort_by_key(|span| span.start);
    spans.dedup_by(|later, earlier| {
        let touches = later.start <= earlier.end;
        if touches {
            earlier.end = earlier.end.max(later.end);
        }
        touches
    });
    spans
}

impl Delivery<'_> {
    /// Whether the scene is rendered with no colour at all, so that the LUT of its original's grade fits it too. No LUT
    /// fits a picture that mixes two clips.
    fn leaves_the_grade(&self, scene: &Scene) -> bool {
        self.handover.media == EditorMedia::Originals && scene.outgoing.is_none() && scene.covers.is_empty()
    }

    /// The scene with no titles and no LUT.
    fn clean(&self, mut scene: Scene) -> Scene {
        let leaves_the_grade = self.leaves_the_grade(&scene);
        scene.overlays.clear();
        let backings = [&mut scene.backing].into_iter().chain(scene.outgoing.as_mut().map(|it| &mut it.0));
        for backing in backings.chain(scene.covers.iter_mut().map(|cover| &mut cover.backing)) {
            match backing {
                Backing::Take(_, finish) if leaves_the_grade => *finish = Finish::default(),
                Backing::Take(_, finish) | Backing::Blurred(_, finish) => finish.luts.clear(),
                Backing::Black | Backing::Card(_) => {}
            }
        }
        scene
    }

    /// Delivers the LUTs that give a clip the colour which its media lack, and gives their names.
    fn luts(&self, clip: &Item, copied: &mut HashMap<MediaId, String>) -> Result<Vec<String>> {
        let mut luts = Vec::new();
        if self.handover.media == EditorMedia::Originals && !clip.grade.changes_nothing() {
            luts.push(file_name(
                &self.deliver(&names::grade(clip), |path| fs::write(path, cube_of(&clip.grade)).at(path))?,
            ));
        }
        for lut in self.render.cut.finish_of(clip).luts.iter().filter(|_| clip.source.is_some()) {
            if !copied.contains_key(&lut.media) {
                copied.insert(
                    lut.media.clone(),
                    file_name(&self.copy(&names::lut(lut), &self.render.path_of(&lut.media))?),
                );
            }
            luts.push(copied[&lut.media].clone());
        }
        Ok(luts)
    }

    /// The clip as stretches of its take's own file, each at one speed.
    fn original_events(&self, clip: &Item, media: &Arc<Media>) -> Result<Vec<Event>> {
        let cut = self.render.cut;
        let placement = self.render.framer(clip)?.map(|framer| framer.placement((clip.frames / 2).into()));
        let whole = Event {
            placement: placement.filter(|&it| it != [0.0, 0.0, 1.0, 1.0]),
            ..Event::whole(media.clone(), clip.start, clip.frames)
        };
        if media.is_still {
            return Ok(vec![whole]);
        }
        let [_, end] = media.range_at(cut.rate);
        let retimes = clip.time_map().retimes(clip.frames, [end - cut.rate.fps() / media.rate.fps(), end]);
        let event = |it: shotlock_timeline::cut::Retime| Event {
            start: clip.start + it.offset,
            frames: it.frames,
            first: it.position,
            speed: it.speed,
            ..whole.clone()
        };
        Ok(retimes.into_iter().map(event).collect())
    }

    /// The clip at the cut's size and rate, with handles. `index` counts the items and then the covers.
    fn rendered_event(&self, index: usize, clip: &Item) -> Result<Event> {
        let cut = self.render.cut;
        let (map, own) = (clip.time_map(), clip.source.as_ref().and_then(|source| source.info.frames_at(cut.rate)));
        let has_a_frame = |at: &i64| own.is_none_or(|own| (0.0..own.into()).contains(&(map.position_at(*at) + 1e-6)));
        let most = i64::from(cut.rate.frames(HANDLE_SECONDS));
        let head = (-most..0).rev().take_while(has_a_frame).count() as u32;
        let tail = (0..most).map(|after| after + i64::from(clip.frames)).take_while(has_a_frame).count() as u32;
        let tail = tail.max(cut.items.get(index + 1).map_or(0, |next| next.dissolve));
        let scene = if index < cut.items.len() { cut.scene(index) } else { cut.scene_alone(clip) };
        let scene = Scene {
            frames: -i64::from(head)..i64::from(clip.frames + tail),
            outgoing: None,
            covers: Vec::new(),
            ..scene
        };
        let media = self.rendered(&names::rendered(index, clip, self.handover), &self.clean(scene))?;
        Ok(Event { first: head.into(), ..Event::whole(media, clip.start, clip.frames) })
    }

    /// Puts each note on the frame of the clip that is nearest to the note's own.
    fn mark(&self, clip: &Item, events: &mut [Event]) {
        let (map, take) = (clip.time_map(), clip.source.as_ref().map(|source| source.take));
        for Note { frame, text, .. } in self.handover.notes.iter().filter(|note| Some(note.take) == take) {
            let gap = |at: &u32| ((map.position_at((*at).into()) - f64::from(*frame)).abs() * 1e3) as u64;
            let at = clip.start + (0..clip.frames).min_by_key(gap).unwrap_or(0);
            if let Some(event) = events.iter_mut().find(|event| at < event.end()) {
                event.markers.push((at - event.start, if text.is_empty() { "A drawing".into() } else { text.clone() }));
            }
        }
    }

    /// The tracks from the lowest up, and warnings of what is not in them.
    pub(super) fn picture(&self) -> Result<(Vec<Track>, Vec<String>)> {
        let (cut, kind) = (self.render.cut, self.handover.media);
        let names = names::originals(cut, self.handover);
        let (mut originals, mut luts) = (HashMap::new(), HashMap::new());
        let (mut items, mut covers, mut effects) = (Vec::new(), Vec::new(), Vec::new());
        for (index, clip) in cut.clips().enumerate() {
            self.progress.step(index as u32, (cut.items.len() + cut.covers.len()) as u32)?;
            let mut events = || -> Result<_> {
                let mut events = match &clip.source {
                    None if cut.is_gap(clip) => Vec::new(),
                    Some(source) if kind == EditorMedia::Originals => {
                        if !originals.contains_key(&source.media) {
                            originals.insert(&source.media, self.original(&names[&source.media], source)?);
                        }
                        self.original_events(clip, &originals[&source.media])?
                    }
                    _ => vec![self.rendered_event(index, clip)?],
                };
                let luts = self.luts(clip, &mut luts)?;
                events.iter_mut().for_each(|event| event.luts.clone_from(&luts));
                self.mark(clip, &mut events);
                if index >= cut.items.len() {
                    return Ok(events);
                }
                if let Some(first) = events.first_mut().filter(|_| has_a_live_dissolve(cut, index, kind)) {
                    first.dissolve = clip.dissolve;
                }
                for span in effect_spans(cut, index, kind) {
                    let mut scene = Scene { frames: span.start.into()..span.end.into(), ..cut.scene(index) };
                    let is_seen =
                        |cover: &Item| cover.start < clip.start + span.end && cover.end() > clip.start + span.start;
                    scene.outgoing.take_if(|_| span.start >= clip.dissolve);
                    if !cut.covers.iter().any(is_seen) {
                        scene.covers.clear();
                    }
                    let has_a_grade = kind == EditorMedia::Originals && !clip.grade.changes_nothing();
                    let luts = luts[usize::from(has_a_grade && !self.leaves_the_grade(&scene))..].to_vec();
                    let media = self.rendered(&names::effect(clip, span.start), &self.clean(scene))?;
                    effects.push(Event { luts, ..Event::whole(media, clip.start + span.start, span.len() as u32) });
                }
                Ok(events)
            };
            let events = events().map_err(|error| error.about(clip.naming()))?;
            if index < cut.items.len() { items.extend(events) } else { covers.extend(events) }
        }

        let mut titles = Vec::new();
        for overlay in cut.overlays(0..cut.frames()) {
            if let Some(title) = &overlay.title {
                let media = self.title(&names::title(&overlay.id, &title.text), &overlay)?;
                titles.push(Event::whole(media.clone(), overlay.frames.start as u32, media.frames));
            }
        }
        let mut tracks = vec![Track { name: "Picture".into(), events: items }];
        tracks.extend(
            tracks_of("Covers", covers).chain(tracks_of("Effects", effects)).chain(tracks_of("Titles", titles)),
        );
        Ok((tracks, self.warnings()))
    }

    fn warnings(&self) -> Vec<String> {
        let (cut, has_originals) = (self.render.cut, self.handover.media == EditorMedia::Originals);
        let clips = |is_meant: &dyn Fn(&Item) -> bool| {
            words::list(cut.clips().filter(|it| it.source.is_some() && is_meant(it)).map(|it| &it.id))
        };
        let moves = |clip: &Item| {
            clip.crop.0.len() > 1
                || clip.framing == Framing::Follow && clip.source.iter().any(|it| !it.info.size.has_shape_of(cut.size))
        };
        let moving_titles =
            cut.titles.iter().filter(|it| !matches!(it.what.motion, TitleMotion::Fade | TitleMotion::None));
        let warnings = [
            (
                "Their colour is in the LUTs that their comments name, for the editor to apply",
                clips(&|it| !cut.finish_of(it).luts.is_empty() || has_originals && it.is_graded()),
            ),
            (
                "The cut's colour match is only in the reference movie, for",
                clips(&|it| has_originals && !cut.finish_of(it).references.is_empty()),
            ),
            ("Their crops stand still, as they are in the middle of the clip", clips(&|it| has_originals && moves(it))),
            ("Handed over as stills, with no motion", words::list(moving_titles.map(|it| &it.id))),
        ];
        warnings.into_iter().filter(|(_, ids)| !ids.is_empty()).map(|(what, ids)| format!("{what}: {ids}.")).collect()
    }
}

//! Lays an edit out over the shots and their picks.

use std::collections::HashMap;

use shotlock_model::{
    Error, Result,
    id::{MediaId, ShotId},
    look::{Sheet, Swatch},
    media::{Size, Still},
    preset::Preset,
    project::{Project, SIDES},
    rollout::Origin,
    shot::Shot,
    words,
};

use crate::explain::{Fact, read_aloud, with_facts};

use super::{
    Bus, Cut, Envelope, Finder, Finish, Item, Lettering, Placed, SoundClip, Source, Wave,
    anchor::Locator,
    edit::*,
    title::*,
    turns::{Conversations, Turn},
};

pub(super) const TITLE_SECONDS: f64 = 3.0;
/// How long after its item's start a line begins, and how long a stretched item goes on after the line ends.
pub const BREATH_SECONDS: [f64; 2] = [0.25, 0.35];
/// The pause between two lines of a conversation.
pub const PAUSE_SECONDS: f64 = 0.3;
/// For a vertical cut with no platform: the least that Shorts, Reels and TikTok all cover.
const VERTICAL_MARGINS: [f32; 4] = [0.125, 0.34, 0.06, 0.06];

/// An upright explainer is seldom shown under a platform's buttons, and its slides need the room.
const UPRIGHT_SLIDE_MARGINS: [f32; 4] = [0.08, 0.1, 0.06, 0.06];
/// A recording may run this far past its item with no one noticing.
const OVERRUN_SECONDS: f64 = 0.1;

/// What a cut is made of.
pub struct Material<'a> {
    pub project: &'a Project,
    pub preset: &'a Preset,
    pub shots: &'a [Shot],
    /// The shots that have left the list. A sound that started on one of them may still be heard.
    pub removed_shots: &'a [Shot],
    pub sources: &'a HashMap<ShotId, Source>,
    /// The source of each item that shows a variant other than its shot's first, by the item's id.
    pub variants: &'a HashMap<String, Option<Source>>,
    pub cast: &'a [Sheet],
    pub conversations: &'a Conversations,
    pub references: &'a [Still],
    pub palette: &'a [Swatch],
    /// The beats of the music that is fitted.
    pub waves: &'a HashMap<MediaId, Wave>,
    /// The facts that words may name, where the project is an explainer.
    pub facts: Option<&'a [Fact]>,
}

/// Words for a voice to say.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Line {
    pub voice: String,
    pub words: String,
}

/// What each line sounds like, or why it cannot be heard.
pub type Spoken = HashMap<Line, Result<Asset>>;

/// An item whose length is being worked out.
struct Slot<'a> {
    entry: &'a ItemEdit,
    shot: Option<&'a Shot>,
    source: Option<Source>,
    /// How long the shot lasts with this take, before the cut's own trims.
    whole: u32,
    /// The item's length before the hold.
    shown: u32,
    hold: u32,
    /// Where the item freezes in this take.
    hold_at: Option<u32>,
    /// Whether the item ends where the shot does, or sooner.
    ends_with_the_shot: bool,
}

impl<'a> Slot<'a> {
    fn new(entry: &'a ItemEdit, shot: Option<&'a Shot>, material: &Material) -> Self {
        let rate = material.project.rate;
        let usual = || shot.and_then(|shot| material.sources.get(&shot.id)).cloned();
        let source = material.variants.get(&entry.id).cloned().unwrap_or_else(usual);
        let duration = shot.map_or(rate.frames(TITLE_SECONDS), |shot| shot.frames(rate));
        let whole = source.as_ref().and_then(|source| source.trimmed_frames).unwrap_or(duration);
        let shown = entry.frames.unwrap_or(entry.rest_of(whole)).max(1);
        let trimmed = |source: &Source| {
            Some(f64::from(source.first_frame) - f64::from(*entry.hold_take_starts.get(&source.footage)?))
        };
        let passed = f64::from(entry.hold_passed) + source.as_ref().and_then(trimmed).unwrap_or(0.0) / entry.speed();
        let frozen = entry.hold_at.map(|at| (f64::from(at) - passed).round());
        // A freeze is left out while the item starts after its frame.
        let hold = if frozen.is_some_and(|at| at < 0.0) { 0 } else { entry.hold };
        let hold_at = frozen.map(|at| at as u32);
        Self { entry, shot, source, whole, shown, hold, hold_at, ends_with_the_shot: entry.frames.is_none() }
    }

    fn frames(&self) -> u32 {
        self.shown.saturating_add(self.hold)
    }

    /// The slot as a silent item with no transitions, in a cut of this `size`.
    fn item(&self, start: u32, material: &Material, size: Size) -> Item {
        let entry = self.entry;
        let origin = entry.origin.or(self.source.as_ref().and_then(|source| source.origin));
        let is_reframed = !size.has_shape_of(material.project.size) && origin != Some(Origin::Drawn);
        let is_shown_whole = origin == Some(Origin::Drawn) || self.shot.is_some_and(|shot| shot.footage);
        let keyed = (!entry.crop.is_empty()).then_some(Framing::Fill);
        let framing = keyed.or(entry.framing).or(match self.source.as_ref().map(|source| source.info.size) {
            _ if is_reframed => Some(Framing::Follow),
            Some(own) if !is_shown_whole && !own.has_shape_of(size) => Framing::usual(own, size),
            _ => Some(Framing::Fit),
        });
        Item {
            id: entry.id.clone(),
            shot: entry.shot.clone(),
            source: self.source.clone().map(|source| Source {
                first_frame: source.first_frame + entry.skip,
                origin,
                ..source
            }),
            start,
            frames: self.frames(),
            skip: entry.skip,
            phase: entry.phase,
            speed: entry.speed(),
            hold: self.hold,
            hold_at: self.hold_at.filter(|&at| at < self.shown - 1 && self.hold > 0),
            dissolve: 0,
            fade_in: 0,
            fade_out: 0,
            edges: [Transition::Fade; 2],
            framing: framing.unwrap_or(Framing::Fit),
            needs_framing: framing.is_none(),
            gain_db: None,
            sound_lead: entry.sound_lead,
            sound_lag: entry.sound_lag,
            ramp: entry.ramp.clone(),
            reverse: entry.reverse,
            crop: entry.crop.clone(),
            placing: entry.placing,
            grade: entry.grade_of(self.source.as_ref().map(|source| &source.media)),
            lut: entry.lut.clone(),
            backdrop: entry.card.as_ref().map_or(Backdrop::Black, |card| card.backdrop),
        }
    }

    /// Whether the line of `before` goes on over this item, as it did before the two were split.
    fn shares_the_line_of(&self, before: &Self) -> bool {
        self.entry.is_split_off && self.entry.shot == before.entry.shot && self.entry.is_silent()
    }
}

/// How many of `slots` the first slot's line is spoken over. An item that stretches also counts the cards between its
/// parts, since only its last part may grow.
fn under_one_line(slots: &[Slot]) -> usize {
    let (first, mut count) = (&slots[0], 1);
    for (index, slot) in slots.iter().enumerate().skip(1) {
        let is_a_quiet_card = slot.shot.is_none() && slot.entry.line.is_none() && slot.entry.recording.is_none();
        if slot.shares_the_line_of(first) {
            count = index + 1;
        } else if !(is_a_quiet_card && first.entry.stretch) {
            break;
        }
    }
    count
}

/// Where a shot now ends before one of its splits, the part before that split becomes the last. Gives the ids of the
/// parts that have nothing left to show.
fn drop_parts_past_the_end(slots: &mut Vec<Slot>) -> Vec<String> {
    let mut dropped = Vec::new();
    for index in (0..slots.len()).rev() {
        let Slot { entry, whole, hold, ends_with_the_shot, .. } = slots[index];
        if entry.is_split_off && ends_with_the_shot && entry.skip >= whole {
            let is_earlier_part = |slot: &&mut Slot| slot.entry.shot == entry.shot && slot.entry.skip < entry.skip;
            let (ahead, behind) = slots.split_at_mut(index);
            if let Some(before) = ahead.iter_mut().rev().chain(behind).find(is_earlier_part) {
                before.ends_with_the_shot = true;
                before.shown = before.shown.min(before.entry.rest_of(before.whole));
                if entry.hold_at.is_none() {
                    before.hold = before.hold.max(hold);
                }
            }
            dropped.insert(0, entry.id.clone());
            slots.remove(index);
        }
    }
    dropped
}

impl ItemEdit {
    pub fn has_an_outdated_recording(&self, line: Option<&str>) -> bool {
        self.recording.is_some() && self.recorded_line.as_deref().is_some_and(|recorded| Some(recorded) != line)
    }

    /// For how many frames this item can play a shot that lasts `whole` frames.
    pub(super) fn rest_of(&self, whole: u32) -> u32 {
        let start = if self.skip < whole { f64::from(self.skip) + self.phase } else { 0.0 };
        (self.pace().frames_between(start, whole.into()).round() as u32).max(1)
    }
}

impl Cover {
    /// The cover as a clip that starts at this frame of the cut, or `None` where its shot has left the list.
    pub(super) fn laid_out(&self, start: u32, frames: Option<u32>, material: &Material, cut: &Cut) -> Option<Item> {
        let shot = material.shots.iter().find(|shot| Some(&shot.id) == self.clip.shot.as_ref())?;
        let mut slot = Slot::new(&self.clip, Some(shot), material);
        slot.shown = frames.unwrap_or(slot.shown).min(cut.frames() - start);
        let item = slot.item(start, material, cut.size);
        Some(Item {
            fade_in: self.fade_in.min(item.frames),
            fade_out: self.fade_out.min(item.frames),
            // What shows round a cover that is scaled is the cut, and no bars.
            needs_framing: item.needs_framing && item.placing.scale == 1.0,
            ..item
        })
    }
}

impl Transition {
    pub fn usual_seconds(self) -> f64 {
        match self {
            Self::Cut => 0.0,
            Self::Flash | Self::Whip => 1.0 / 3.0,
            Self::Dissolve | Self::Fade => 0.5,
        }
    }
}

impl Material<'_> {
    /// A person's words as they are spoken or captioned, with today's value of each fact that they name.
    pub fn said(&self, words: &str) -> String {
        self.facts.map_or_else(|| words.into(), |facts| read_aloud(&with_facts(words, facts)))
    }

    /// The item's own line, or else its shot's, as it is said.
    pub fn line_of(&self, item: &ItemEdit, shot: Option<&Shot>) -> Option<String> {
        item.line.as_deref().or_else(|| shot?.line.as_deref()).filter(|&line| line != "-").map(|line| self.said(line))
    }

    fn by_id(&self) -> HashMap<&ShotId, &Shot> {
        self.shots.iter().map(|shot| (&shot.id, shot)).collect()
    }
}

impl Edit {
    /// The lines that [`Self::laid_out`] needs to have spoken.
    pub fn lines(&self, material: &Material) -> Vec<Line> {
        let shots = material.by_id();
        let turns = |item: &ItemEdit| {
            let shot = item.shot.as_ref().map_or(Some(None), |shot| shots.get(shot).copied().map(Some))?;
            let own = if item.recording.is_none() { material.turns(self, item, shot) } else { Vec::new() };
            Some(own.into_iter().chain(material.conversation(self, item)))
        };
        self.items.iter().filter_map(turns).flatten().filter_map(|turn| turn.line()).collect()
    }

    /// The cut's size. A cut with another aspect keeps the project's shorter side.
    pub fn size(&self, project: Size, preset: &Preset) -> Size {
        let short = f64::from(project.width.min(project.height));
        let even = |side: f64| ((side / 2.0).round() as u32 * 2).clamp(*SIDES.start(), *SIDES.end());
        let own =
            self.aspect.map(|it| Size::new(even(short * it.aspect().max(1.0)), even(short / it.aspect().min(1.0))));
        let size = preset.size.or(own).unwrap_or(project);
        preset.max_size.map_or(size, |bounds| size.shrunk_to(bounds))
    }

    /// Lays the edit out as a cut. The edit must already be [`Self::following`] the material's shots.
    pub fn laid_out(&self, material: &Material, spoken: &Spoken) -> Result<Cut> {
        let Material { project, preset, .. } = material;
        let size = self.size(project.size, preset);
        let usual_margins = match (size.aspect() < 0.6, material.facts) {
            (true, Some(_)) => UPRIGHT_SLIDE_MARGINS,
            (true, None) => VERTICAL_MARGINS,
            (false, _) => [0.05; 4],
        };
        let references =
            material.references.iter().filter(|_| self.colour_match > 0.0).map(|still| still.image.clone());
        let mut cut = Cut {
            name: self.name.clone(),
            size,
            rate: project.rate,
            safe_margins: preset
                .limits
                .safe_margins
                .map_or(usual_margins, |margins| margins.map(|it| it.clamp(0.0, 0.45))),
            items: Vec::new(),
            covers: Vec::new(),
            markers: Vec::new(),
            finder: Finder::default(),
            titles: Vec::new(),
            captions: Vec::new(),
            caption_mode: self.captions,
            sound_clips: Vec::new(),
            lettering: Lettering::of(self, material.palette),
            finish: Finish {
                colour_match: self.colour_match,
                references: references.collect(),
                luts: Vec::from_iter(self.lut.clone()),
                ..Finish::default()
            },
            diagnostics: Vec::new(),
            cautions: Vec::new(),
            annotations: Vec::new(),
            tags: Vec::new(),
        };
        let empty = cut.clone();
        self.place_items(&self.items, &material.by_id(), material, spoken, &mut cut)?;
        if let Some(last) = cut.items.last_mut() {
            last.fade_out = self.fade_out.min(last.frames);
        }
        self.place_pinned(material, &mut cut);
        self.place_sounds_of_removed_shots(material, spoken, &empty, &mut cut)?;
        if self.is_tagged {
            cut.tag();
        }
        for title in cut.titles.iter_mut().map(|title| &mut title.what) {
            for words in [&mut title.text, &mut title.subtitle, &mut title.footer] {
                *words = material.said(words);
            }
        }
        cut.annotations.iter_mut().for_each(|mark| mark.what.text = material.said(&mark.what.text));
        cut.settle();
        Ok(cut)
    }

    /// Places the `entries` that are cards, or whose shot is among `shots`.
    fn place_items(
        &self,
        entries: &[ItemEdit],
        shots: &HashMap<&ShotId, &Shot>,
        material: &Material,
        spoken: &Spoken,
        cut: &mut Cut,
    ) -> Result<()> {
        let mut slots = Vec::new();
        for entry in entries {
            if let Some(shot) = entry.shot.as_ref().map_or(Some(None), |shot| shots.get(shot).copied().map(Some)) {
                slots.push(Slot::new(entry, shot, material));
            }
        }
        let dropped = drop_parts_past_the_end(&mut slots);
        if !dropped.is_empty() {
            cut.cautions.push(format!("After its shot's end, and so left out: {}.", words::list(dropped)));
        }
        let mut rest = &mut slots[..];
        while !rest.is_empty() {
            let (parts, later) = rest.split_at_mut(under_one_line(rest));
            self.place_with_line(parts, material, spoken, cut)?;
            rest = later;
        }
        Ok(())
    }

    /// Places one item, or the parts that it was split into, and the line that is said over them.
    fn place_with_line(&self, parts: &mut [Slot], material: &Material, spoken: &Spoken, cut: &mut Cut) -> Result<()> {
        let Slot { entry, shot, .. } = parts[0];
        let (rate, start, id) = (cut.rate, cut.frames(), &entry.id);
        let (mut turns, mut conversation) = (material.turns(self, entry, shot), material.conversation(self, entry));
        for turn in turns.iter_mut().filter(|_| entry.recording.is_none()).chain(&mut conversation) {
            match turn.line().and_then(|line| spoken.get(&line).cloned()) {
                Some(Ok(file)) => turn.heard = Some(file),
                Some(Err(error)) => cut.diagnostics.push((id.clone(), error.message)),
                None => {}
            }
        }
        let [before, after] = BREATH_SECONDS.map(|seconds| rate.frames(seconds));
        let frames_of = |seconds: f64| (seconds * rate.fps()).ceil() as u32;
        let turn_frames: Vec<_> = turns.iter().map(Turn::seconds).map(frames_of).collect();
        let all_turns: u32 = turn_frames.iter().sum();
        let line_frames = entry.recording.as_ref().map_or(all_turns, |file| frames_of(file.seconds));
        let pause = rate.frames(PAUSE_SECONDS);
        let talk_frames: u32 = conversation.iter().map(|turn| frames_of(turn.seconds()) + pause).sum();
        // A conversation differs from one way to the next, so its shot grows unless a person has set its length.
        if entry.stretch && line_frames > 0
            || talk_frames > 0 && (entry.stretch || parts[parts.len() - 1].entry.frames.is_none())
        {
            let planned = parts.iter().map(Slot::frames).fold(0, u32::saturating_add);
            parts[parts.len() - 1].shown += (before + line_frames + talk_frames + after).saturating_sub(planned);
        }
        for slot in parts {
            self.place_item(slot, material, cut)?;
        }

        let frames = cut.frames() - start;
        // A line that runs over its cut pushes the next one back, so that two never speak at once.
        let first_word = match entry.sound_lead {
            0 => start + before.min(frames / 4),
            lead => start.saturating_add_signed(-lead),
        };
        let from = first_word.max(cut.sound_clips.last().map_or(0, Placed::end));
        let is_heard = entry.recording.is_some() || turns.iter().any(|turn| turn.heard.is_some());
        let length = if is_heard || talk_frames > 0 {
            line_frames
        } else {
            line_frames.max((start + frames).saturating_sub(from)).min(frames)
        };
        let voice = |file: Asset, start: u32, frames: u32| {
            let what = SoundClip {
                bus: Bus::Voice,
                file,
                skip_seconds: 0.0,
                gain_db: 0.0,
                fade_seconds: [0.0; 2],
                duck_db: 0.0,
                levels: Envelope::default(),
            };
            Placed { id: id.clone(), start, frames, what }
        };
        cut.sound_clips.extend(entry.recording.clone().map(|file| voice(file, from, line_frames)));
        let over = rate.seconds((from + line_frames).saturating_sub(start + frames + entry.sound_lag.max(0) as u32));
        if entry.recording.is_some() && over > OVERRUN_SECONDS {
            let over = words::decimal(over, 1);
            cut.cautions
                .push(format!("The recording of {id} runs {over} s over its shot. Stretch the item to fit it."));
        }
        if entry.has_an_outdated_recording(material.line_of(entry, shot).as_deref()) {
            cut.cautions.push(format!("The line of {id} has changed since it was recorded. Record it again."));
        }
        // Each speaker gets their share of the line's time.
        let at = |done: u32| from + (u64::from(length) * u64::from(done) / u64::from(all_turns.max(1))) as u32;
        let mut done = 0;
        for (turn, own_frames) in turns.into_iter().zip(turn_frames) {
            let (start, end) = (at(done), at(done + own_frames));
            done += own_frames;
            if !self.lines_uncaptioned {
                cut.end_captions_at(start);
                cut.caption(id, &turn.words, start, end - start + if is_heard { after } else { 0 });
            }
            cut.sound_clips.extend(turn.heard.map(|file| voice(file, start, own_frames)));
        }
        let mut next = from + length + if line_frames > 0 { pause } else { 0 };
        if talk_frames > 0 && next + talk_frames > start + frames + pause {
            cut.cautions.push(format!("The conversation of {id} runs over its shot. Stretch the item to fit it."));
        }
        for turn in conversation {
            let own_frames = frames_of(turn.seconds());
            if !self.lines_uncaptioned {
                cut.end_captions_at(next);
                cut.caption(id, &turn.caption(), next, own_frames + pause);
            }
            cut.sound_clips.extend(turn.heard.map(|file| voice(file, next, own_frames)));
            next += own_frames + pause;
        }
        Ok(())
    }

    /// Where a sound started on a shot that has left the list, the part that ran on past the shot is still heard over
    /// the next item.
    fn place_sounds_of_removed_shots(
        &self,
        material: &Material,
        spoken: &Spoken,
        empty: &Cut,
        cut: &mut Cut,
    ) -> Result<()> {
        let removed: HashMap<_, _> = material.removed_shots.iter().map(|shot| (&shot.id, shot)).collect();
        for entries in self.items.chunk_by(|a, b| a.shot == b.shot) {
            if entries[0].shot.as_ref().is_none_or(|shot| !removed.contains_key(shot)) {
                continue;
            }
            let sounds = self.sounds_on(entries);
            if sounds.is_empty() {
                continue;
            }
            let Some((next, between)) = self.next_shown(&entries[entries.len() - 1], &removed, material, cut) else {
                continue;
            };
            let mut alone = empty.clone();
            self.place_items(entries, &removed, material, spoken, &mut alone)?;
            let locator = Locator::new(self, &alone);
            let rest = |sound: &Overlay| {
                let lost = alone.frames().saturating_sub(locator.place(sound).frame()?).saturating_add(between);
                sound.sound_after(lost)?.sound_clip(next, alone.rate)
            };
            cut.sound_clips.extend(sounds.into_iter().filter_map(rest));
        }
        Ok(())
    }

    /// The start of the item that follows a removed shot's item, and the frames of other removed shots that lie between
    /// them.
    fn next_shown(
        &self,
        entry: &ItemEdit,
        removed: &HashMap<&ShotId, &Shot>,
        material: &Material,
        cut: &Cut,
    ) -> Option<(u32, u32)> {
        let (mut entry, mut between) = (entry, 0_u32);
        // A dump may hold entries that follow one another in a ring.
        for _ in &self.items {
            entry = match &entry.followed_by {
                Some(id) => self.items.iter().find(|next| next.id == *id)?,
                None => self.items.iter().skip_while(|other| other.id != entry.id).nth(1)?,
            };
            if let Some(item) = cut.items.iter().find(|item| item.id == entry.id) {
                return Some((item.start, between));
            }
            if let Some(&shot) = entry.shot.as_ref().and_then(|shot| removed.get(shot)) {
                between = between.saturating_add(Slot::new(entry, Some(shot), material).frames());
            }
        }
        None
    }

    /// The sounds that start on any of these items.
    pub(super) fn sounds_on(&self, items: &[ItemEdit]) -> Vec<&Overlay> {
        let is_on_them = |pinned: &&Overlay| items.iter().any(|item| pinned.at.item.as_ref() == Some(&item.id));
        self.pinned.iter().filter(|pinned| matches!(pinned.what, Attachment::Sound(_))).filter(is_on_them).collect()
    }

    fn place_item(&self, slot: &Slot, material: &Material, cut: &mut Cut) -> Result<()> {
        let (entry, frames, start) = (slot.entry, slot.frames(), cut.frames());
        let id = &entry.id;
        if start.saturating_add(frames) > 100 * MOST_FRAMES {
            return Err(Error::bad_input(format!("A cut lasts at most {} frames.", 100 * MOST_FRAMES)));
        }
        let mut item = slot.item(start, material, cut.size);
        if let Some((sound, tracks)) =
            item.source.as_mut().and_then(|it| it.info.sound.as_mut()).zip(entry.tracks.as_ref())
            && let Err(error) = sound.choose(tracks)
        {
            cut.cautions.push(format!("{id}: {error} Its usual tracks are heard."));
        }
        item.gain_db = (!entry.mute && !self.mute_takes).then_some(entry.gain_db);
        let is_heard = item.gain_db.is_some() && item.source.iter().any(|source| source.info.sound.is_some());
        if is_heard && i64::from(item.sound_lead) > item.sound_before().into() {
            let seconds = words::decimal(cut.rate.seconds(item.sound_before()), 2);
            cut.cautions.push(format!("The sound of {id} leads by only {seconds} s, since its take starts there. Start the item later in its take."));
        }

        let transition = entry.transition_frames.unwrap_or(cut.rate.frames(entry.transition.usual_seconds()));
        match (entry.transition, cut.items.last_mut()) {
            (Transition::Cut, _) => {}
            (Transition::Dissolve, Some(_)) => item.dissolve = transition.min(frames),
            (Transition::Dissolve, None) => item.fade_in = transition.min(frames),
            (kind, None) => (item.fade_in, item.edges[0]) = (transition.min(frames), kind),
            (kind, Some(before)) => {
                // A flash comes quickly and dies away slowly.
                let early = transition / if kind == Transition::Flash { 4 } else { 2 };
                (before.fade_out, before.edges[1]) = (early.min(before.frames), kind);
                (item.fade_in, item.edges[0]) = ((transition - early).min(frames), kind);
            }
        }
        cut.items.push(item);
        cut.titles.extend(entry.card.as_ref().map(|card| Placed {
            id: id.clone(),
            start,
            frames,
            what: self.shown(card),
        }));
        Ok(())
    }

    pub(super) fn shown(&self, title_text: &Title) -> Title {
        Title { image: title_text.image.clone().filter(|_| !self.is_anonymous), ..title_text.clone() }
    }
}

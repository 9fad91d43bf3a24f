//! What a project's film should be, worked out frame by frame from the manual's rules. It shares no code with Shotlock.
//!
//! Places in a take count half frames, so that half speed needs no fractions.

use std::collections::BTreeMap;

pub const TAKE_FRAMES: u32 = 24;

#[derive(Debug, Clone, PartialEq)]
pub struct Take {
    /// From 1, as in its id.
    pub number: u32,
    pub start: u32,
    pub length: Option<u32>,
}

/// What restoring one shot brings back, apart from its place in the list.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Shot {
    pub duration: u32,
    pub takes: Vec<Take>,
    /// An index into `takes`.
    pub pick: usize,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Part {
    pub id: String,
    /// In half frames after the take's trimmed start.
    pub from: u32,
    /// Half frames for each frame of the film.
    pub step: u32,
    pub length: Option<u32>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Title,
    Caption,
    Effect,
}

/// It lasts one frame.
#[derive(Debug, Clone, PartialEq)]
pub struct Pin {
    pub text: String,
    pub kind: Kind,
    pub shot: String,
    pub part: String,
    /// A title that was put on its part's first frame stays there.
    pub opens_its_part: bool,
    /// In half frames after the take's trimmed start.
    pub place: u32,
    /// By their numbers, the takes in which it has a frame of its own, with the start that `place` counts from.
    pub starts: BTreeMap<u32, u32>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Frame {
    pub shot: String,
    pub part: String,
    pub place: u32,
    pub step: u32,
    /// The number that is drawn in the picture, or 0 for black.
    pub number: u32,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Model {
    pub list: Vec<String>,
    pub shots: BTreeMap<String, Shot>,
    /// The parts of each shot that the cut has edited.
    pub parts: BTreeMap<String, Vec<Part>>,
    pub pins: Vec<Pin>,
}

pub fn drawn_number(take: u32, frame: u32) -> u32 {
    (take - 1) * TAKE_FRAMES + frame + 1
}

impl Model {
    pub fn pick(&self, shot: &str) -> Option<&Take> {
        self.shots[shot].takes.get(self.shots[shot].pick)
    }

    pub fn parts_of(&self, shot: &str) -> Vec<Part> {
        let whole = Part { id: shot.into(), from: 0, step: 2, length: None };
        self.parts.get(shot).cloned().unwrap_or(vec![whole])
    }

    fn frames_of(&self, shot: &str) -> Vec<Frame> {
        let take = self.pick(shot);
        let end = 2 * take.and_then(|take| take.length).unwrap_or(self.shots[shot].duration);
        let mut parts = self.parts_of(shot);
        // A last part with no length of its own ends with the shot, and so does the one before it once it is gone.
        let mut last_ends_with_the_shot = false;
        if parts[parts.len() - 1].length.is_none() {
            last_ends_with_the_shot = true;
            while parts[parts.len() - 1].from >= end {
                parts.pop();
            }
        }
        let mut frames = Vec::new();
        for (index, part) in parts.iter().enumerate() {
            let mut length = part.length.unwrap_or(u32::MAX);
            if last_ends_with_the_shot && index == parts.len() - 1 {
                length = length.min(((end - part.from + part.step / 2) / part.step).max(1));
            }
            for place in (0..length).map(|nth| part.from + nth * part.step) {
                let number =
                    take.map_or(0, |take| drawn_number(take.number, (take.start + place / 2).min(TAKE_FRAMES - 1)));
                frames.push(Frame { shot: shot.into(), part: part.id.clone(), place, step: part.step, number });
            }
        }
        frames
    }

    pub fn film(&self) -> Vec<Frame> {
        self.list.iter().flat_map(|shot| self.frames_of(shot)).collect()
    }

    /// The frame of the film on which it shows.
    pub fn frame_of(&self, pin: &Pin, film: &[Frame]) -> Option<usize> {
        if !self.list.contains(&pin.shot) {
            return None;
        }
        let trimmed_since = self
            .pick(&pin.shot)
            .and_then(|take| Some(i64::from(take.start) - i64::from(*pin.starts.get(&take.number)?)));
        let place = i64::from(pin.place) - 2 * trimmed_since.unwrap_or(0);
        let shows_it = |frame: &Frame| (frame.place.into()..(frame.place + frame.step).into()).contains(&place);
        let opening = film.iter().position(|frame| frame.part == pin.part);
        if pin.opens_its_part && opening.is_some() {
            return opening;
        }
        let in_its_part = film.iter().position(|frame| frame.part == pin.part && shows_it(frame));
        let in_its_shot = film.iter().position(|frame| frame.shot == pin.shot && shows_it(frame));
        let as_a_title = opening.filter(|&first| pin.kind == Kind::Title && place < film[first].place.into());
        in_its_part.or(in_its_shot).or(as_a_title)
    }

    pub fn pin(&mut self, kind: Kind, text: &str, at: usize) {
        let film = self.film();
        let Frame { shot, part, place, .. } = film[at].clone();
        let opens_its_part = kind == Kind::Title && (at == 0 || film[at - 1].part != part);
        let starts = self.pick(&shot).map(|take| (take.number, take.start)).into_iter().collect();
        self.pins.push(Pin { text: text.into(), kind, shot, part, opens_its_part, place, starts });
    }

    /// What is pinned to the shot gets a frame of its own in the pick, before that is trimmed.
    pub fn hold_pins_on(&mut self, shot: &str) {
        let Some(Take { number, start, .. }) = self.pick(shot).cloned() else { return };
        for pin in self.pins.iter_mut().filter(|pin| pin.shot == shot && !pin.opens_its_part) {
            pin.starts.entry(number).or_insert(start);
        }
    }

    /// Each pin now belongs to the part that `owners` has on its frame.
    fn hand_pins_to(&mut self, owners: &[Frame]) {
        let film = self.film();
        for index in 0..self.pins.len() {
            if let Some(frame) = self.frame_of(&self.pins[index], &film) {
                self.pins[index].part.clone_from(&owners[frame].part);
            }
        }
    }

    pub fn split(&mut self, at: usize, id: &str) {
        let mut film = self.film();
        let Frame { shot, part, place, step, .. } = film[at].clone();
        film[at..].iter_mut().filter(|frame| frame.part == part).for_each(|frame| frame.part = id.into());
        self.hand_pins_to(&film);
        let mut parts = self.parts_of(&shot);
        let index = parts.iter().position(|it| it.id == part).unwrap();
        let played = (place - parts[index].from) / step;
        let length = parts[index].length.replace(played).map(|length| length - played);
        parts.insert(index + 1, Part { id: id.into(), from: place, step, length });
        self.parts.insert(shot, parts);
    }

    pub fn remove_part(&mut self, shot: &str, id: &str) {
        self.hand_pins_to(&self.film());
        self.pins.retain(|pin| pin.part != id);
        self.parts.get_mut(shot).unwrap().retain(|part| part.id != id);
    }

    pub fn restore_shot(&mut self, shot: &str, then: &Self) {
        if let Some(own) = then.shots.get(shot) {
            self.shots.insert(shot.into(), own.clone());
        }
        match then.list.iter().position(|id| id == shot) {
            None => self.list.retain(|id| id != shot),
            Some(_) if self.list.iter().any(|id| id == shot) => {}
            Some(place) => {
                let neighbour = then.list[..place].iter().rev().find_map(|id| self.list.iter().position(|it| it == id));
                self.list.insert(neighbour.map_or(0, |place| place + 1), shot.into());
            }
        }
    }
}

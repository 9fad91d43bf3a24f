//! All that made a take, and the rule for when it is stale.

use serde::{Deserialize, Serialize};

use crate::{
    camera::{Camera, Move},
    finding::Code,
    lock::{Draft, Lock},
    look::{Sheet, featured},
    media::{Size, Still},
    names::named_enum,
    project::Project,
    shot::{Part, Parts, Shot},
    time::Rate,
};

pub const RECIPE_FORMAT: u32 = 1;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Recipe {
    pub format: u32,
    pub generator: String,
    pub model: String,
    pub lock: u32,
    pub prompt: String,
    pub seed: u64,
    /// Counts the shot's recipes from 0, so that a generator can make neighbours differ on purpose.
    pub variation: u32,
    pub size: Size,
    pub rate: Rate,
    pub frames: u32,
    pub camera: Camera,
    /// The still that the take starts from.
    pub start: Option<Start>,
    /// The parent take's faults, which the prompt asks to have put right.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub corrections: Vec<Code>,
    /// Applied in turn to what the generator made.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub grades: Vec<Grade>,
    #[serde(flatten)]
    pub inputs: Inputs,
}

/// A colour correction.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Grade {
    /// The gain of red, green and blue.
    pub stops: [f64; 3],
    /// These two are factors.
    pub contrast: f64,
    pub saturation: f64,
}

impl Default for Grade {
    fn default() -> Self {
        Self { stops: [0.0; 3], contrast: 1.0, saturation: 1.0 }
    }
}

/// What a recipe took from the lock, as people wrote it. Nothing here is derived, so an upgrade cannot change it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Inputs {
    /// Without the duration: a shorter shot is only a trim.
    pub parts: Parts,
    #[serde(rename = "move")]
    pub camera_move: Option<Move>,
    pub style: String,
    pub avoid: String,
    pub cast: Vec<Sheet>,
    pub plate: Option<Still>,
    /// Empty where a plate or a cast still is used in their place.
    pub references: Vec<Still>,
}

named_enum! {
    StartKind as "a kind of start" { Plate = "plate", Cast = "cast", Reference = "reference" }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Start {
    pub from: StartKind,
    #[serde(flatten)]
    pub still: Still,
}

/// A back end, as people choose between them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct GeneratorCard {
    pub name: String,
    pub kind: String,
    pub model: String,
    pub about: String,
    pub licence: String,
    /// It cannot work from words alone.
    pub needs_start: bool,
    pub dollars_a_second: f64,
}

/// Which of a shot's takes a recipe is for.
#[derive(Debug, Clone, Copy, Default)]
pub struct Draw {
    pub seed: u64,
    pub variation: u32,
    /// The shot's row key, which a reorder leaves alone. Shots without a still of their own take the references in turn.
    pub turn: usize,
}

impl Inputs {
    pub fn resolve(shot: &Shot, frozen: &Draft) -> Self {
        let cast: Vec<Sheet> = featured(shot, &frozen.cast).into_iter().cloned().collect();
        let has_own_still = shot.plate.is_some() || cast.iter().any(|sheet| !sheet.stills.is_empty());
        let mut references = if has_own_still { Vec::new() } else { frozen.look.references.clone() };
        // The references are a set: putting them in another order stales nothing.
        references.sort_by(|a, b| a.image.cmp(&b.image));
        Self {
            parts: Parts { seconds: None, ..shot.parts.clone() },
            camera_move: shot.camera_move,
            style: frozen.look.style.clone(),
            avoid: frozen.look.avoid.clone(),
            cast,
            plate: shot.plate.clone(),
            references,
        }
    }

    fn start(&self, references: &[Still], turn: usize) -> Option<Start> {
        let in_turn = |stills: &[Still]| stills.get(turn.checked_rem(stills.len())?).cloned();
        let from = |from| move |still| Start { from, still };
        (self.plate.clone().map(from(StartKind::Plate)))
            .or_else(|| self.cast.iter().find_map(|sheet| in_turn(&sheet.stills)).map(from(StartKind::Cast)))
            .or_else(|| in_turn(references).map(from(StartKind::Reference)))
    }

    /// The shot's words, then each featured sheet's description, then the locked descriptors verbatim.
    fn prompt(&self) -> String {
        let words = |parts: &[Part], between| {
            parts.iter().filter_map(|&part| self.parts.words(part)).collect::<Vec<_>>().join(between)
        };
        let mut scene = vec![
            words(&[Part::Subject, Part::Action], " "),
            words(&[Part::Camera, Part::Environment, Part::Mood], ", "),
        ];
        scene.retain(|words| !words.is_empty());
        let described = self.cast.iter().filter(|sheet| !sheet.description.is_empty());
        let mut sentences = vec![scene.join(", ")];
        sentences.extend(described.map(|sheet| format!("{}: {}", sheet.name, sheet.description.trim_end_matches('.'))));
        sentences.push(self.style.clone());
        sentences.retain(|sentence| !sentence.is_empty());
        sentences.join(". ")
    }
}

impl Recipe {
    pub fn resolve(project: &Project, lock: &Lock, shot: &Shot, generator: &GeneratorCard, draw: Draw) -> Self {
        let inputs = Inputs::resolve(shot, &lock.frozen);
        Self {
            format: RECIPE_FORMAT,
            generator: generator.name.clone(),
            model: generator.model.clone(),
            lock: lock.number,
            prompt: inputs.prompt(),
            seed: draw.seed,
            variation: draw.variation,
            size: project.size,
            rate: project.rate,
            frames: shot.frames(project.rate),
            camera: shot.camera(),
            start: inputs.start(&lock.frozen.look.references, draw.turn),
            corrections: Vec::new(),
            grades: Vec::new(),
            inputs,
        }
    }

    /// Asks, after the locked descriptors, for these faults to be put right.
    #[must_use]
    pub fn correcting(mut self, faults: impl IntoIterator<Item = Code>) -> Self {
        for code in faults {
            if let Some(words) = code.correction().filter(|words| !self.prompt.contains(words)) {
                self.prompt += &format!(". {words}");
                self.corrections.push(code);
            }
        }
        self
    }

    /// Whether `shot`, as `frozen` has it, now asks for something else, or for more frames.
    pub fn is_stale(&self, shot: &Shot, frozen: &Draft) -> bool {
        shot.frames(self.rate) > self.frames || self.inputs != Inputs::resolve(shot, frozen)
    }
}

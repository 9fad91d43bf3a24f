//! All that made a take, and the rule for when it is stale.

use std::collections::{BTreeSet, HashMap, HashSet};

use serde::{Deserialize, Serialize};
use shotlock_macros::named;

use crate::{
    camera::{Camera, Move},
    finding::Code,
    generator::{InputSettings, Kind, ModelPreset, Order, template::placeholders},
    id::{MediaId, ShotId, TakeId},
    lock::{Draft, Lock},
    look::{Sheet, featured},
    media::{Size, Still},
    project::Project,
    prompt::{self, push_sentence},
    shot::{Part, Parts, Shot},
    story::{Seen, ShotVariant, State, Variant, Walk},
    study::Study,
    take::{Role, Take},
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
    /// The colour corrections that are applied, in order, to what the generator made.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub grades: Vec<BakedGrade>,
    #[serde(default, skip_serializing_if = "Role::is_clip")]
    pub role: Role,
    /// What people asked for in the notes of the flags that led to this take. The prompt includes these notes.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// Any other inputs of the model or workflow.
    #[serde(default, skip_serializing_if = "InputSettings::is_empty")]
    pub settings: InputSettings,
    /// The pick that the take builds on: its own shot's keyframe, or the clip of the shot that it continues.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub basis: Option<Basis>,
    /// The earlier picks that show the places to which the shot returns.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub returns: Vec<Return>,
    /// The variant's name, which is empty unless the shot has several variants.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub variant: String,
    /// The story state as the shot begins, for the variables that can have only one value there.
    #[serde(default, skip_serializing_if = "State::is_empty")]
    pub state: State,
    /// The take that the generator works on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<SourceTake>,
    /// The line that the model is asked to speak.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub speech: Option<Speech>,
    /// What the take is of, where it belongs to no shot.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub study: Option<Study>,
    /// What is asked of the model. This is `None` for the animatic, which does whatever is asked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub order: Option<Order>,
    #[serde(flatten)]
    pub inputs: Inputs,
}

/// A shot's line, where all who speak it are in the picture.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Speech {
    /// The line as the shot has it.
    pub line: String,
    pub turns: Vec<SpokenTurn>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SpokenTurn {
    pub speaker: String,
    pub words: String,
    /// The voice in which the model is given a recording of the words.
    pub voice: Option<String>,
}

/// A colour correction that is part of a take's file. Only stored recipes have one, since a grade belongs to the cut.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct BakedGrade {
    /// The gain of red, green and blue.
    pub stops: [f64; 3],
    /// Contrast and saturation are factors.
    pub contrast: f64,
    pub saturation: f64,
}

/// What a recipe took from the lock, as people wrote it. Nothing here is derived, so an upgrade cannot change it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Inputs {
    /// The sentence is empty in a recipe whose prompt was put together from the parts.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub sentence: String,
    /// The parts that take the place of the sentence's own words.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub corrected: BTreeSet<Part>,
    /// The shot's parts without the duration, since a shorter shot is only a trim.
    pub parts: Parts,
    #[serde(rename = "move")]
    pub camera_move: Option<Move>,
    pub style: String,
    pub avoid: String,
    pub cast: Vec<Sheet>,
    pub plate: Option<Still>,
    /// The references are empty where the animatic uses a plate or a cast still in their place.
    pub references: Vec<Still>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub end: Option<Still>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub continues: bool,
    /// What shows of the story's state.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub seen: Vec<Seen>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub drive: Option<MediaId>,
}

#[named("a kind of start")]
pub enum StartKind {
    Plate,
    Cast,
    Reference,
    Keyframe,
    Previous,
    Take,
    Place,
}

impl StartKind {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Cast => "cast still",
            Self::Previous => "last frame of the shot before",
            Self::Take => "first frame of the take",
            Self::Place => "frame last picked in the place",
            _ => self.name(),
        }
    }

    /// Whether somebody chose the framing of this kind of start frame for the shot.
    pub fn is_composed(self) -> bool {
        !matches!(self, Self::Cast | Self::Reference | Self::Place)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Start {
    pub from: StartKind,
    #[serde(flatten)]
    pub still: Still,
    /// The take that the start frame comes from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub take: Option<TakeId>,
    /// Where `still.image` is a clip, the frame of that clip, counted at the project's rate.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub frame: Option<u32>,
}

impl Start {
    pub fn of(from: StartKind, still: Still) -> Self {
        Self { from, still, take: None, frame: None }
    }

    pub fn in_take(from: StartKind, take: &Take, frame: u32) -> Self {
        let still = Still::of(take.media.clone());
        Self { from, still, take: Some(take.id), frame: (!take.info.still).then_some(frame) }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Basis {
    pub shot: ShotId,
    pub take: TakeId,
    /// Whether it was used without being picked, as the director's keyframes are.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub was_unpicked: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Return {
    pub place: String,
    #[serde(flatten)]
    pub basis: Basis,
    /// The last and the first frame that the film shows of the earlier pick.
    pub frames: Vec<Start>,
    /// Whether the story has since changed something that those frames may show.
    #[serde(default, skip_serializing_if = "crate::names::is_default")]
    pub has_changed: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SourceTake {
    pub take: TakeId,
    pub media: MediaId,
    pub seconds: f64,
    /// Whether the source was imported, in which case takes made from it never go stale.
    pub imported: bool,
    /// What the first take in the chain of sources was made from.
    pub inputs: Option<Box<MadeFrom>>,
}

/// What a lock is compared with.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct MadeFrom {
    pub inputs: Inputs,
    pub for_a_model: bool,
}

/// The picked take of each shot and variant, in each role.
#[derive(Debug, Clone, Default)]
pub struct Picks {
    pub keyframes: HashMap<ShotVariant, TakeId>,
    pub clips: HashMap<ShotVariant, TakeId>,
    /// A suggested keyframe stands in until a person picks one.
    pub suggested_keyframes: HashMap<ShotVariant, TakeId>,
    pub rejected_keyframes: HashSet<TakeId>,
    /// The variant of each take that has one.
    pub variants: HashMap<TakeId, String>,
}

/// The picks that a take was built on.
#[derive(Debug, Clone)]
pub struct PicksUsed {
    is_clip: bool,
    basis: Option<Basis>,
    returns: Vec<Basis>,
}

impl Picks {
    /// The keyframe that the slot's clips start on.
    pub fn start_of(&self, slot: &ShotVariant) -> Option<TakeId> {
        self.keyframes.get(slot).or(self.suggested_keyframes.get(slot)).copied()
    }

    /// Whether a take of `slot` would now be built on other picks than the ones that were used.
    pub fn have_left(&self, slot: &ShotVariant, PicksUsed { is_clip, basis, returns }: &PicksUsed) -> bool {
        let is_replaced = |Basis { shot, take, .. }: &Basis| {
            let slot = (shot.clone(), self.variants.get(take).cloned().unwrap_or_default());
            self.clips.get(&slot).is_some_and(|pick| pick != take)
        };
        returns.iter().any(is_replaced)
            || match basis {
                _ if !is_clip => false,
                Some(earlier) if earlier.shot != slot.0 => is_replaced(earlier),
                // Only a person's verdict makes a clip stale, and never another suggestion.
                Some(keyframe) => match self.keyframes.get(slot) {
                    Some(&pick) => pick != keyframe.take,
                    None => !keyframe.was_unpicked || self.rejected_keyframes.contains(&keyframe.take),
                },
                None => self.keyframes.contains_key(slot),
            }
    }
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
    /// Gathers a shot's inputs from the lock. A model gets the references even where the shot has a still of its own.
    pub fn resolve(shot: &Shot, variant: &Variant, frozen: &Draft, for_a_model: bool) -> Self {
        let plate = variant.plate.as_ref().or(shot.plate.as_ref());
        let cast: Vec<Sheet> =
            featured(shot, &frozen.cast).into_iter().map(|sheet| sheet.as_seen(&variant.seen)).collect();
        let has_own_still = plate.is_some() || cast.iter().any(|sheet| !sheet.stills.is_empty());
        let mut references = if has_own_still && !for_a_model { Vec::new() } else { frozen.look.references.clone() };
        // The references are a set: putting them in another order stales nothing.
        references.sort_by(|a, b| a.image.cmp(&b.image));
        Self {
            sentence: shot.sentence.clone(),
            corrected: shot.corrected.clone(),
            parts: Parts { seconds: None, ..shot.parts.clone() },
            camera_move: shot.camera_move,
            style: frozen.look.style.clone(),
            avoid: frozen.look.avoid.clone(),
            cast,
            plate: plate.cloned(),
            references,
            end: shot.end.clone().filter(|_| for_a_model),
            continues: shot.continues,
            seen: variant.seen.clone(),
            drive: shot.drive.clone(),
        }
    }

    pub fn has_stills(&self) -> bool {
        self.start(&self.references, 0).is_some()
    }

    fn start(&self, references: &[Still], turn: usize) -> Option<Start> {
        let in_turn = |stills: &[Still]| stills.get(turn.checked_rem(stills.len())?).cloned();
        let from = |from| move |still| Start::of(from, still);
        (self.plate.clone().map(from(StartKind::Plate)))
            .or_else(|| self.cast.iter().find_map(|sheet| in_turn(&sheet.stills)).map(from(StartKind::Cast)))
            .or_else(|| in_turn(references).map(from(StartKind::Reference)))
    }

    /// The scene, then the locked descriptors verbatim.
    fn prompt(&self, rate: Rate) -> String {
        let mut prompt = self.scene(rate);
        push_sentence(&mut prompt, &self.style);
        prompt
    }

    /// The shot's words, then each featured sheet's description, then the state.
    pub(crate) fn scene(&self, rate: Rate) -> String {
        let mut scene = prompt::shot_words(&self.sentence, &self.parts, &self.corrected, self.camera_move, rate);
        for sheet in self.cast.iter().filter(|sheet| !sheet.description.is_empty()) {
            push_sentence(&mut scene, &format!("{}: {}", sheet.name, sheet.description.trim_end_matches('.')));
        }
        for seen in self.seen.iter().filter_map(Seen::sentence) {
            push_sentence(&mut scene, &seen);
        }
        scene
    }
}

impl Recipe {
    pub fn resolve(
        project: &Project,
        lock: &Lock,
        (shot, variant): (&Shot, &Variant),
        generator: &str,
        preset: &ModelPreset,
        draw: Draw,
    ) -> Self {
        let inputs = Inputs::resolve(shot, variant, &lock.frozen, preset.kind != Kind::Animatic);
        Self {
            format: RECIPE_FORMAT,
            generator: generator.into(),
            model: preset.model.clone(),
            lock: lock.number,
            prompt: inputs.prompt(project.rate),
            seed: draw.seed,
            variation: draw.variation,
            size: project.size,
            rate: project.rate,
            frames: shot.frames(project.rate),
            camera: shot.camera(),
            start: inputs.start(&lock.frozen.look.references, draw.turn),
            corrections: Vec::new(),
            grades: Vec::new(),
            role: preset.makes,
            notes: Vec::new(),
            settings: InputSettings::new(),
            basis: None,
            returns: Vec::new(),
            variant: variant.name.clone(),
            state: variant.certain(),
            source: None,
            speech: None,
            study: None,
            order: None,
            inputs,
        }
    }

    /// Asks, after the locked descriptors, for these faults to be put right.
    #[must_use]
    pub fn correcting(mut self, faults: impl IntoIterator<Item = Code>) -> Self {
        for code in faults {
            if let Some(words) = code.correction().filter(|words| !self.prompt.contains(words)) {
                push_sentence(&mut self.prompt, words);
                self.corrections.push(code);
            }
        }
        self
    }

    /// Tells a model that follows instructions what QC saw in the try before.
    #[must_use]
    pub fn told_of(mut self, objections: &[String]) -> Self {
        for objection in objections {
            push_sentence(
                &mut self.prompt,
                &format!("To put right from the last try: {}", objection.trim_end_matches('.')),
            );
        }
        self
    }

    /// Adds people's wishes after the locked descriptors.
    #[must_use]
    pub fn noting(mut self, notes: impl IntoIterator<Item = String>) -> Self {
        for note in notes {
            if !note.is_empty() && !self.notes.contains(&note) {
                push_sentence(&mut self.prompt, note.trim_end_matches('.'));
                self.notes.push(note);
            }
        }
        self
    }

    pub fn is_of_sound(&self) -> bool {
        self.study.as_ref().is_some_and(Study::is_sound)
    }

    pub fn kind(&self) -> Kind {
        self.order.as_ref().map_or(Kind::Animatic, |order| order.kind)
    }

    /// The take's price, or `None` where that is not known.
    pub fn dollars(&self) -> Option<f64> {
        self.order.as_ref().map_or(Some(0.0), Order::dollars)
    }

    pub fn made_from(&self) -> MadeFrom {
        let own = || MadeFrom { inputs: self.inputs.clone(), for_a_model: self.order.is_some() };
        self.source.as_ref().and_then(|source| source.inputs.as_deref().cloned()).unwrap_or_else(own)
    }

    fn is_of_footage(&self) -> bool {
        self.source.as_ref().is_some_and(|source| source.imported)
    }

    /// Whether the generator was given the camera track of the shot's drive.
    pub fn follows_its_drive(&self) -> bool {
        let takes_one = |order: &Order| {
            order.kind.is_local()
                || placeholders(&order.template).iter().any(|name| name == "actions" || name == "poses")
        };
        self.inputs.drive.is_some() && self.order.as_ref().is_none_or(takes_one)
    }

    /// The picks that the recipe builds on, or `None` where it builds on no pick.
    pub fn picks_used(&self) -> Option<PicksUsed> {
        let returns = self.returns.iter().map(|it| it.basis.clone()).collect();
        (!self.is_of_footage()).then(|| PicksUsed { is_clip: self.role.is_clip(), basis: self.basis.clone(), returns })
    }

    /// The [`Seen::key`] of the story state that the take shows.
    pub fn state_key(&self) -> String {
        let earlier = self.source.as_ref().and_then(|source| source.inputs.as_deref());
        Seen::key(&earlier.map_or(&self.inputs, |it| &it.inputs).seen)
    }

    /// Whether `shot`, as `frozen` and its `walk` have it, now asks for something else, or for more frames.
    pub fn is_stale(&self, shot: &Shot, frozen: &Draft, walk: &Walk) -> bool {
        let is_short = self.role.is_clip() && shot.frames(self.rate) > self.frames;
        let earlier = self.source.as_ref().and_then(|source| source.inputs.as_deref());
        let (inputs, for_a_model) =
            earlier.map_or((&self.inputs, self.order.is_some()), |it| (&it.inputs, it.for_a_model));
        let mut now = Inputs::resolve(shot, walk.nearest(&shot.id, &self.state_key()), frozen, for_a_model);
        if !self.role.is_clip() {
            (now.end, now.continues, now.drive) = (inputs.end.clone(), inputs.continues, inputs.drive.clone());
        }
        // The parts already hold what a correction says. All of the sentence is compared except its duration.
        now.corrected.clone_from(&inputs.corrected);
        let words = |inputs: &Inputs| prompt::without_duration(&inputs.sentence, self.rate);
        if now.sentence != inputs.sentence && (inputs.sentence.is_empty() || words(&now) == words(inputs)) {
            now.sentence.clone_from(&inputs.sentence);
        }
        // A variable that is seen everywhere looks the same whichever sheet holds it, so the sheet's name is not
        // compared.
        for (now, then) in now.seen.iter_mut().zip(&inputs.seen).filter(|(now, _)| now.everywhere) {
            now.sheet.clone_from(&then.sheet);
        }
        let says_another_line = self.speech.as_ref().is_some_and(|speech| shot.line.as_ref() != Some(&speech.line));
        !self.is_of_footage() && (is_short || says_another_line || *inputs != now)
    }
}

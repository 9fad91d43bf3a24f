//! A person's corrections to a shot.

use std::path::PathBuf;

use shotlock_macros::changes;

use crate::{
    Error, Result,
    camera::Move,
    duration,
    media::{Near, Region},
    patch::Patch,
    sentence,
    shot::{Part, Shot, check_length, parse_yes_or_no},
    story::{
        Choice, Condition, ConversationLine, Effects, check_choices, check_conversation, read_choices,
        read_conversation,
    },
    time::Rate,
    words::non_empty,
};

/// Changes to a shot. A field that is left out stays as it is. Empty text clears a text field, and `null` clears any
/// other field.
#[changes]
pub struct ShotEdit {
    /// The whole shot in one sentence, from which its parts are read again.
    pub sentence: Option<String>,
    pub subject: Option<String>,
    pub action: Option<String>,
    /// The shot size and the move, in words.
    pub camera: Option<String>,
    pub environment: Option<String>,
    pub mood: Option<String>,
    pub seconds: Patch<f64>,
    #[serde(rename = "move")]
    pub camera_move: Patch<Move>,
    pub scene: Option<String>,
    /// What is spoken over the shot.
    pub line: Option<String>,
    pub notes: Option<String>,
    /// Whether the shot is footage from elsewhere, which is not generated.
    pub footage: Option<bool>,
    /// Whether the shot starts on the last frame of the pick before it.
    pub continues: Option<bool>,
    /// The picture that the shot starts from.
    pub plate: Patch<PathBuf>,
    /// The plate's depth map.
    pub depth: Patch<PathBuf>,
    /// Which end of the depth map is near.
    pub near: Patch<Near>,
    /// The subject's box in the plate, in fractions of the picture.
    pub focus: Patch<Region>,
    /// The picture that the shot ends on.
    pub end: Patch<PathBuf>,
    /// A file with the track of a driven camera.
    pub drive: Patch<PathBuf>,
    /// The story state that the shot needs, such as `lantern = lit`.
    pub requires: Option<Condition>,
    /// What the shot changes in the story state, such as `lantern = broken`.
    pub changes: Option<Effects>,
    /// Where a branching story may go from here.
    pub choices: Option<Vec<Choice>>,
    /// The name of the ending, where this shot ends the story.
    pub ending: Option<String>,
    /// The lines that are said in the shot, each where its condition holds.
    pub conversation: Option<Vec<ConversationLine>>,
    /// What stays on screen while the choices are offered.
    pub question: Option<String>,
    /// The seconds that there are to choose in.
    pub timer: Patch<f64>,
    /// How many seconds of the shot's end play back and forth while the story waits.
    pub idle: Patch<f64>,
}

impl ShotEdit {
    /// Reads fields as a person types them.
    pub fn parse(fields: &[(impl AsRef<str>, impl AsRef<str>)], rate: Rate) -> Result<Self> {
        let mut edit = Self::default();
        for (field, text) in fields {
            edit.read_field(field.as_ref(), text.as_ref(), rate)?;
        }
        Ok(edit)
    }

    fn read_field(&mut self, field: &str, text: &str, rate: Rate) -> Result<()> {
        // The limit holds for each line of a conversation, and for each choice.
        match field {
            "conversation" | "choices" => text.lines().try_for_each(|line| check_length(field, line))?,
            _ => check_length(field, text)?,
        }
        let words = Some(text.to_owned());
        // A file's name may start or end with a space.
        let path = Patch::from((!text.is_empty()).then(|| PathBuf::from(text)));
        match field {
            "sentence" => self.sentence = words,
            "subject" => self.subject = words,
            "action" => self.action = words,
            "camera" => self.camera = words,
            "environment" => self.environment = words,
            "mood" => self.mood = words,
            "seconds" | "duration" => self.seconds = Patch::parse(text, |text| duration::parse(text, rate))?,
            "move" => self.camera_move = Patch::parse(text, |name| name.replace([' ', '_'], "-").parse())?,
            "scene" => self.scene = words,
            "line" => self.line = words,
            "notes" => self.notes = words,
            "footage" => self.footage = Some(parse_yes_or_no(text)?),
            "continues" => self.continues = Some(parse_yes_or_no(text)?),
            "plate" => self.plate = path,
            "depth" => self.depth = path,
            "near" => self.near = Patch::parse(text, str::parse)?,
            "focus" => self.focus = Patch::parse(text, str::parse)?,
            "end" => self.end = path,
            "drive" => self.drive = path,
            "requires" => self.requires = Some(text.parse()?),
            "changes" => self.changes = Some(text.parse()?),
            "choices" => self.choices = Some(read_choices(text)?),
            "ending" => self.ending = words,
            "conversation" => self.conversation = Some(read_conversation(text)?),
            "question" => self.question = words,
            "timer" => self.timer = Patch::parse(text, |text| duration::parse(text, rate))?,
            "idle" => self.idle = Patch::parse(text, |text| duration::parse(text, rate))?,
            _ => {
                return Err(Error::bad_input(format!(
                    "there is no field \"{field}\". Use sentence, subject, action, camera, environment, mood, seconds, \
                     move, scene, line, notes, footage, plate, depth, near, focus, end, continues, requires, changes, \
                     choices, ending, conversation, question, timer, idle or drive."
                )));
            }
        }
        Ok(())
    }

    fn parts(&self) -> [(Part, &Option<String>); 5] {
        [
            (Part::Subject, &self.subject),
            (Part::Action, &self.action),
            (Part::Camera, &self.camera),
            (Part::Environment, &self.environment),
            (Part::Mood, &self.mood),
        ]
    }

    fn validate(&self) -> Result<()> {
        let others = [
            ("sentence", &self.sentence),
            ("scene", &self.scene),
            ("line", &self.line),
            ("notes", &self.notes),
            ("ending", &self.ending),
            ("question", &self.question),
        ];
        for (field, text) in self.parts().map(|(part, text)| (part.name(), text)).into_iter().chain(others) {
            check_length(field, text.as_deref().unwrap_or_default())?;
        }
        if let Some(&seconds) = self.seconds.value() {
            duration::check(seconds, &seconds.to_string())?;
        }
        if let Some(focus) = self.focus.value() {
            focus.validate()?;
        }
        check_conversation(self.conversation.as_deref().unwrap_or_default())?;
        check_choices(self.choices.as_deref().unwrap_or_default())
    }

    /// Makes the changes that name no file. The sentence comes first, since the other fields correct it.
    pub fn apply_to(&self, shot: &mut Shot, rate: Rate) -> Result<()> {
        self.validate()?;
        if let Some(sentence) = &self.sentence {
            shot.rewrite(sentence.trim(), rate);
        }
        for (part, text) in self.parts() {
            if let Some(text) = text {
                correct(shot, part, text);
            }
        }
        if !self.seconds.is_keep() {
            self.seconds.apply_to(&mut shot.parts.seconds);
            shot.corrected.insert(Part::Seconds);
        }
        if !self.camera_move.is_keep() {
            self.camera_move.apply_to(&mut shot.camera_move);
            shot.corrected.insert(Part::Camera);
        }
        if !self.near.is_keep() || !self.focus.is_keep() {
            let plate = shot.plate_mut()?;
            self.near.apply_to(&mut plate.near);
            self.focus.apply_to(&mut plate.focus);
        }
        let Shot { scene, line, notes, footage, continues, rules, .. } = shot;
        let texts = [
            (scene, &self.scene),
            (line, &self.line),
            (notes, &self.notes),
            (&mut rules.ending, &self.ending),
            (&mut rules.question, &self.question),
        ];
        for (place, text) in texts {
            if let Some(text) = text {
                *place = non_empty(text);
            }
        }
        replace(footage, &self.footage);
        replace(continues, &self.continues);
        replace(&mut rules.requires, &self.requires);
        replace(&mut rules.changes, &self.changes);
        replace(&mut rules.choices, &self.choices);
        replace(&mut rules.conversation, &self.conversation);
        self.timer.apply_to(&mut rules.timer);
        self.idle.apply_to(&mut rules.idle);
        rules.check_lengths()
    }
}

fn replace<T: Clone>(place: &mut T, value: &Option<T>) {
    if let Some(value) = value {
        place.clone_from(value);
    }
}

fn correct(shot: &mut Shot, part: Part, text: &str) {
    if part == Part::Camera {
        // A move that was chosen apart from the camera's words is kept when those words change, unless the new words
        // name a move.
        let move_in = |words: &str| sentence::read_camera(words).camera_move;
        let in_old_words = shot.parts.camera.as_deref().and_then(move_in);
        let chosen = shot.camera_move.filter(|&own| Some(own) != in_old_words && !text.trim().is_empty());
        shot.camera_move = move_in(text).or(chosen);
    }
    shot.parts.set_words(part, non_empty(text));
    shot.corrected.insert(part);
}

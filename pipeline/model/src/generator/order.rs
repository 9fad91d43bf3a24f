//! Fits a recipe to what its model can do, and says what had to be changed or left out.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Kind, Licence, ModelPreset, Offer, Price, template::Values};
use crate::{
    Error, Result,
    media::Size,
    recipe::{Recipe, Start, StartKind},
    take::Role,
    time::Rate,
    words::{count, decimal},
};

/// A length that exceeds an offered length by less than this does not need the next longer offer.
const SLACK_S: f64 = 0.02;
/// A clip whose length is within this many seconds of the ordered length is billed as ordered.
const BILLED_SLACK_S: f64 = 0.5;
/// Shapes that differ by less than this count as one, so that size decides between them.
const SAME_SHAPE: f64 = 0.06;
/// A prompt needs at least this many characters of the scene to be of use.
const FEWEST_SCENE_CHARS: usize = 40;

/// What is asked of the model. Everything but the pictures themselves is here, so a later preset changes no job.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Order {
    pub kind: Kind,
    pub size: Size,
    /// The length to ask for, or `None` for a still.
    pub seconds: Option<f64>,
    pub references: Vec<Start>,
    pub end: Option<Start>,
    pub route: Option<String>,
    pub template: Value,
    /// The values of the placeholders, except those for the prompt, the seed and the pictures.
    pub values: Values,
    pub price: Option<Price>,
    pub licence: Licence,
    /// The model's file, where the recipe names only a person's own workflow.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub weights: Option<String>,
}

impl Order {
    pub fn dollars(&self) -> Option<f64> {
        Some(self.price.as_ref()?.of(self.seconds.unwrap_or(0.0)))
    }

    /// The price, worked out from the delivered file's length. Services bill whole seconds, and deliver a frame or two
    /// more.
    pub fn dollars_for(&self, delivered_seconds: f64) -> Option<f64> {
        let is_as_ordered = self.seconds.is_none_or(|ordered| (ordered - delivered_seconds).abs() < BILLED_SLACK_S);
        if is_as_ordered { self.dollars() } else { Some(self.price.as_ref()?.of(delivered_seconds.round().max(1.0))) }
    }

    /// The price of what the model is likely to return, judged by its earlier deliveries. It is never under the order's
    /// price.
    pub fn expected_dollars(&self, deliveries: &[Delivery]) -> Option<f64> {
        let Some(ordered) = self.seconds else { return self.dollars() };
        // Ordering a longer clip never brings a shorter one.
        let up_to_ours = deliveries.iter().filter(|it| it.ordered_seconds < ordered + SLACK_S);
        // A model that overran the next longer order may have that one length only.
        let from_ours = deliveries.iter().filter(|it| it.ordered_seconds > ordered - SLACK_S);
        let next_up = from_ours.min_by(|a, b| a.ordered_seconds.total_cmp(&b.ordered_seconds));
        let overruns =
            up_to_ours.chain(next_up).filter(|it| it.returned_seconds >= it.ordered_seconds + BILLED_SLACK_S);
        let longest = overruns.map(|it| it.returned_seconds).fold(ordered, f64::max);
        Some(self.dollars_for(longest)?.max(self.dollars()?))
    }
}

/// The length that a model was asked for, and the one that it returned.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Delivery {
    pub ordered_seconds: f64,
    pub returned_seconds: f64,
}

/// Whole numbers stay whole, since services check types.
fn number(value: f64) -> Value {
    if value.fract() == 0.0 { json!(value as i64) } else { json!((value * 1000.0).round() / 1000.0) }
}

/// Counts characters in the way that services do.
fn chars(text: &str) -> usize {
    text.encode_utf16().count()
}

impl Recipe {
    /// Gives the recipe its [`Order`], and returns a remark on each thing in the recipe that the model cannot do.
    /// `wish` is a size to ask for.
    pub fn order_from(&mut self, preset: &ModelPreset, wish: Option<Size>) -> Result<Vec<String>> {
        if preset.kind == Kind::World && self.inputs.drive.is_none() {
            return Err(Error::bad_input("needs actions to follow. Drive the shot's camera, then lock again"));
        }
        let mut said = Vec::new();
        let (size, offer) = fit_size(preset, self.size, wish);
        if self.source.is_none()
            && preset.makes_pictures()
            && (size.aspect() / self.size.aspect()).ln().abs() > SAME_SHAPE
        {
            said.push(format!("makes nothing of the film's shape, so its {size} is cropped"));
        }
        let mut values =
            Values::from_iter([("width".into(), size.width.into()), ("height".into(), size.height.into())]);
        let named = [("resolution", offer.map(|it| &it.resolution)), ("aspect", offer.map(|it| &it.aspect))];
        values.extend(named.into_iter().filter_map(|(name, text)| Some((name.into(), text?.clone()?.into()))));
        let camera = self.camera.camera_move.and_then(|camera_move| preset.camera.get(&camera_move));
        values.extend(camera.map(|value| ("camera".into(), value.clone())));
        let seconds = (self.role == Role::Clip).then(|| self.fit_length(preset, &mut values, &mut said));
        let (references, end) = self.fit_pictures(preset, &mut said)?;
        self.fit_speech(preset, &references, &mut values);
        self.fit_prompt(preset, &references, &mut said)?;
        self.order = Some(Order {
            weights: preset.weights.clone(),
            kind: preset.kind,
            size,
            seconds,
            references,
            end,
            route: preset.route.clone(),
            template: preset.input.clone(),
            values,
            price: preset.price_at(offer),
            licence: preset.licence.clone(),
        });
        if self.inputs.drive.is_some() && self.role.is_clip() && self.source.is_none() && !self.follows_its_drive() {
            said.push("takes no camera track, so the drive is not used".into());
        }
        Ok(said)
    }

    /// The values of every placeholder but the pictures'.
    pub fn values(&self) -> Values {
        let mut values = self.order.as_ref().map(|order| order.values.clone()).unwrap_or_default();
        // Pictures and tracks are given only by whoever sends them.
        values.retain(|name, _| {
            !["start", "end", "source", "references", "voices", "actions", "poses"].contains(&name.as_str())
        });
        values.insert("prompt".into(), self.prompt.clone().into());
        values.insert("seed".into(), (self.seed % (1 << 31)).into());
        values.extend((!self.inputs.avoid.is_empty()).then(|| ("avoid".into(), self.inputs.avoid.clone().into())));
        values
    }

    fn fit_length(&self, preset: &ModelPreset, values: &mut Values, said: &mut Vec<String>) -> f64 {
        let wanted = self.source.as_ref().map_or(self.rate.seconds(self.frames), |source| source.seconds);
        let Length { seconds, frames, fps } = Length::ordered(preset, wanted, self.rate);
        if seconds < wanted - SLACK_S {
            let (most, wanted) = (decimal(seconds, 2), decimal(wanted, 2));
            said.push(format!(
                "makes at most {most} s, and {wanted} s are needed, so the last frame would be held. Shorten or split the shot"
            ));
        }
        values.extend(
            [("seconds", number(seconds)), ("frames", frames.into()), ("fps", number(fps))]
                .map(|(name, value)| (name.into(), value)),
        );
        seconds
    }

    /// The reference pictures, most wanted first. Frames of the places that the shot returns to and the featured
    /// sheets' stills take turns, so that each sheet has one still before any has two. The look's stills fill the rest.
    fn wanted_references(&self) -> Vec<Start> {
        let cast = &self.inputs.cast;
        let nth_of_each = |nth: usize| cast.iter().filter_map(move |sheet| sheet.stills.get(nth));
        let of_cast = |nth| nth_of_each(nth).map(|still| Start::of(StartKind::Cast, still.clone()));
        let mut of_look = self.inputs.references.iter().map(|still| Start::of(StartKind::Reference, still.clone()));
        let rounds = cast.iter().map(|sheet| sheet.stills.len()).max().unwrap_or(0);
        let of_places = |nth: usize, has_changed: bool| {
            self.returns
                .iter()
                .filter(move |it| it.has_changed == has_changed)
                .filter_map(move |it| it.frames.get(nth).cloned())
        };
        let of_state =
            self.inputs.seen.iter().filter(|seen| seen.everywhere).filter_map(|seen| seen.value.stills.first());
        let of_state = of_state.map(|still| Start::of(StartKind::Cast, still.clone()));
        // Frames of a state that has passed give way to the stills of the present one.
        let first = of_places(0, false).chain(of_cast(0)).chain(of_state).chain(of_places(0, true));
        let first: Vec<_> = first.chain(of_look.next()).collect();
        first.into_iter().chain(of_places(1, false)).chain((1..rounds).flat_map(of_cast)).chain(of_look).collect()
    }

    fn fit_pictures(&mut self, preset: &ModelPreset, said: &mut Vec<String>) -> Result<(Vec<Start>, Option<Start>)> {
        let mut references = self.wanted_references();
        let has_own_start = self.start.as_ref().is_some_and(|start| start.from.is_composed());
        let starts_in_the_place = self.start.as_ref().is_some_and(|start| start.from == StartKind::Place);
        let (takes_start, paints_itself) = (preset.takes("start"), preset.kind == Kind::Onnx);
        if self.source.is_some() {
            self.start = None;
        } else if !takes_start {
            match self.start.take().filter(|_| has_own_start) {
                Some(own) if preset.references > 0 => references.insert(0, own),
                Some(own) => said.push(format!("takes no start frame, so the {} is not used", own.from.noun())),
                None => {}
            }
        } else if !has_own_start && preset.references > 0 && !preset.needs_start && !paints_itself {
            self.start = None;
        } else if !has_own_start
            && self.start.is_some()
            && self.role == Role::Clip
            && !paints_itself
            && !starts_in_the_place
        {
            said.push("would start on a still of the look or cast. Pick a keyframe first, or set a plate".into());
        }
        if preset.needs_start && self.start.is_none() && self.source.is_none() {
            return Err(Error::bad_input("needs a start frame. Pick a keyframe, set a plate or add references"));
        }
        let mut end = self.inputs.end.clone().filter(|_| self.role == Role::Clip && self.source.is_none());
        let is_either = preset.start_or_references && self.start.is_none() && !references.is_empty();
        if end.take_if(|_| !preset.takes("end") || is_either).is_some() {
            said.push("takes no end frame here, so that is not used".into());
        }
        // A start frame carries the look where references cannot.
        let is_carried = self.start.is_some() || self.source.is_some();
        let most = if preset.start_or_references && self.start.is_some() { 0 } else { preset.references };
        match (most, references.len()) {
            (0, 1..) if !is_carried => said.push("takes no pictures, so only words hold the look and cast".into()),
            (1.., has) if has > most && !paints_itself => {
                said.push(format!("takes {}, so {} of {has} are left out", count(most, "reference"), has - most));
            }
            (_, 0) if preset.needs_references => {
                return Err(Error::bad_input("needs references. Add some to the look"));
            }
            _ => {}
        }
        references.truncate(most);
        Ok((references, end.map(|still| Start::of(StartKind::Plate, still))))
    }

    /// Keeps of the speech what the model can use, and quotes it in the prompt.
    fn fit_speech(&mut self, preset: &ModelPreset, references: &[Start], values: &mut Values) {
        let takes_voices = preset.takes("voice") || preset.takes("voices");
        self.speech.take_if(|_| !(preset.speaks || takes_voices) || !self.role.is_clip() || self.source.is_some());
        if preset.takes("speaks") {
            values.insert("speaks".into(), self.speech.is_some().into());
        }
        // The services refuse a voice that comes with no picture of whoever has it.
        let has_a_picture = self.start.is_some() || !references.is_empty();
        for turn in self.speech.iter_mut().flat_map(|speech| &mut speech.turns) {
            turn.voice.take_if(|_| !takes_voices || !has_a_picture);
            let sentence = format!("{} says: \"{}\"", turn.speaker, turn.words);
            // A sentence that quotes the words has said who speaks them already.
            if !self.prompt.contains(turn.words.trim_end_matches(['.', ','])) {
                crate::prompt::push_sentence(&mut self.prompt, &sentence);
            }
        }
    }

    /// Tells a model that reads instructions what each reference is for.
    fn legend(&self, references: &[Start]) -> String {
        let shows = |reference: &Start| match reference.from {
            StartKind::Reference => "the look alone".into(),
            StartKind::Cast => {
                let sheet = self.inputs.cast.iter().find(|sheet| sheet.stills.contains(&reference.still));
                let seen = self.inputs.seen.iter().find(|seen| seen.value.stills.contains(&reference.still));
                sheet.map(|sheet| &sheet.name).or(seen.map(|seen| &seen.variable)).cloned().unwrap_or_default()
            }
            StartKind::Place => {
                let place = self.returns.iter().find(|it| it.frames.contains(reference));
                format!("{} as it was last seen", place.map_or("the place", |it| &it.place))
            }
            _ => "the composition to follow".to_owned(),
        };
        let named: Vec<_> = references.iter().zip(1..).map(|(one, nth)| format!("{nth} {}", shows(one))).collect();
        format!("The reference images show: {}", named.join(", "))
    }

    /// Fits the prompt to the model's limit. The locked descriptors are never cut.
    fn fit_prompt(&mut self, preset: &ModelPreset, references: &[Start], said: &mut Vec<String>) -> Result<()> {
        if !preset.takes("prompt") {
            if self.source.is_none() && preset.kind != Kind::World {
                said.push("takes no prompt, so the shot's words and the descriptors are not used".into());
            }
            return Ok(());
        }
        // A local model paints whatever its prompt names, even after "Avoid".
        let (avoid, understands_avoid) = (&self.inputs.avoid, preset.kind.is_hosted());
        let lacks_avoid = !avoid.is_empty() && !preset.takes("avoid");
        if lacks_avoid && !understands_avoid {
            said.push("takes no negative prompt, so what to avoid is not used".into());
        }
        let endings = [
            (lacks_avoid && understands_avoid).then(|| format!("Avoid: {avoid}")),
            (preset.follows_instructions() && !references.is_empty()).then(|| self.legend(references)),
            preset.prompt_ending.clone(),
        ];
        for ending in endings.into_iter().flatten() {
            crate::prompt::push_sentence(&mut self.prompt, &ending);
        }
        let Some(cap) = preset.prompt_chars.filter(|&cap| chars(&self.prompt) > cap) else { return Ok(()) };
        let scene_end = self.inputs.scene(self.rate).trim_end_matches('.').len();
        let (scene, kept) = self.prompt.split_at_checked(scene_end).unwrap_or((&self.prompt, ""));
        let Some(room) = cap.checked_sub(chars(kept)).filter(|&room| room >= FEWEST_SCENE_CHARS) else {
            return Err(Error::bad_input(format!(
                "takes a prompt of {cap} characters, and the descriptors, notes and what to avoid need {} by themselves. Shorten them",
                chars(kept)
            )));
        };
        let mut used = 0;
        let fits = |c: &char| {
            used += c.len_utf16();
            used <= room
        };
        let cut: String = scene.chars().take_while(fits).collect();
        let words = cut.rsplit_once(' ').map_or(&*cut, |(words, _)| words).trim_end_matches([',', '.', ':']);
        self.prompt = format!("{words}{kept}");
        said.push(format!(
            "takes a prompt of {cap} characters, so the end of the scene's words is cut. The descriptors are whole"
        ));
        Ok(())
    }
}

/// The length that is asked of a model.
struct Length {
    seconds: f64,
    frames: u32,
    fps: f64,
}

impl Length {
    fn ordered(preset: &ModelPreset, wanted: f64, rate: Rate) -> Self {
        let fps = preset.frames.and_then(|frames| frames.fps).unwrap_or(rate.fps());
        let offered = preset.seconds.iter().copied();
        let next_up = offered.clone().filter(|&length| length > wanted - SLACK_S).reduce(f64::min);
        let mut seconds = next_up.or(offered.reduce(f64::max)).unwrap_or(wanted);
        let mut frames = ((seconds - SLACK_S / 10.0) * fps).ceil().max(1.0) as u32;
        if let Some(steps) = preset.frames {
            frames = ((frames - 1).next_multiple_of(steps.step) + 1).min(steps.most.unwrap_or(u32::MAX));
            seconds = f64::from(frames) / fps;
        }
        Self { seconds, frames, fps }
    }
}

impl ModelPreset {
    /// What a take of this size would cost before it has a recipe, or `None` where that is not known. A still has no
    /// `length`, which is in frames at a rate.
    pub fn dollars_for(&self, size: Size, wish: Option<Size>, length: Option<(u32, Rate)>) -> Option<f64> {
        let ordered = length.map(|(frames, rate)| Length::ordered(self, rate.seconds(frames), rate));
        Some(self.price_at(fit_size(self, size, wish).1)?.of(ordered.map_or(0.0, |length| length.seconds)))
    }
}

/// Of the sizes nearest in shape, the smallest that covers what is wanted, or else the largest.
fn fit_size(preset: &ModelPreset, project: Size, wish: Option<Size>) -> (Size, Option<&Offer>) {
    let wanted = wish.unwrap_or(project);
    let misfit = |offer: &Offer| (offer.size.aspect() / project.aspect()).ln().abs();
    let best = preset.sizes.iter().map(misfit).fold(f64::INFINITY, f64::min);
    let alike = preset.sizes.iter().filter(|offer| misfit(offer) < best + SAME_SHAPE);
    // A size that is a few rows short, as 704 is of 720, will do: the difference is not worth the next size's price.
    let covers = |offer: &&Offer| offer.size.pixels() as f64 >= wanted.pixels() as f64 * (1.0 - SAME_SHAPE);
    let pixels = |offer: &&Offer| offer.size.pixels();
    match (alike.clone().filter(covers).min_by_key(pixels).or(alike.max_by_key(pixels)), preset.free_size) {
        (Some(offer), _) if wish.is_none() || preset.kind != Kind::Onnx => (offer.size, Some(offer)),
        (_, Some(free)) => {
            let scale = (free.most.pixels() as f64 / wanted.pixels() as f64).sqrt();
            let side = |side: u32| match wish.is_none() && scale < 1.0 {
                true => ((f64::from(side) * scale / f64::from(free.step)).round() as u32).max(1) * free.step,
                false => side.next_multiple_of(free.step),
            };
            (Size::new(side(wanted.width), side(wanted.height)), None)
        }
        _ => (wanted, None),
    }
}

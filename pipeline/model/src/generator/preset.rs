//! What a model takes, makes and costs.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{GeneratorCard, Kind, Setup, template};
use crate::{Error, Result, camera::Move, generator::GeneratorRole, media::Size, take::Role};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ModelPreset {
    /// The file's name, without `.toml`.
    #[serde(default)]
    pub name: String,
    pub title: String,
    pub kind: Kind,
    pub model: String,
    /// The model's file, where `model` names only a person's own workflow.
    #[serde(skip)]
    pub weights: Option<String>,
    #[serde(default)]
    pub about: String,
    #[serde(default)]
    pub makes: Role,
    /// Whether this preset is used where a generator of its kind names no model.
    #[serde(default)]
    pub default: bool,
    /// The roles for which this preset is used where a generator of its kind names no model. A writer, music and effects
    /// are known by this alone.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub serves: Vec<GeneratorRole>,
    /// The name of the same model's preset that needs no picture.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub from_words: Option<String>,
    /// Whether the model speaks a line that the prompt quotes.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub speaks: bool,
    /// Whether the model understands a prompt that says what each reference is for. Every hosted model is taken to.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub reads_instructions: bool,
    pub route: Option<String>,
    /// The name of a workflow file beside the preset.
    pub workflow: Option<String>,
    #[serde(default)]
    pub needs_start: bool,
    #[serde(default)]
    pub needs_references: bool,
    #[serde(default)]
    pub start_or_references: bool,
    #[serde(default)]
    pub references: usize,
    /// The lengths that the model offers. With neither these nor `frames`, any length is asked for as it is.
    #[serde(default)]
    pub seconds: Vec<f64>,
    pub frames: Option<FrameSteps>,
    #[serde(default)]
    pub sizes: Vec<Offer>,
    pub free_size: Option<FreeSize>,
    pub prompt_chars: Option<usize>,
    pub prompt_ending: Option<String>,
    pub price: Option<Price>,
    #[serde(default)]
    pub licence: Licence,
    #[serde(default)]
    pub camera: BTreeMap<Move, Value>,
    /// The request, as a [`template`].
    #[serde(default)]
    pub input: Value,
}

/// The lengths that a model accepts, each one frame more than a multiple of `step`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FrameSteps {
    pub step: u32,
    pub most: Option<u32>,
    /// With `None`, the project's rate is used.
    pub fps: Option<f64>,
}

/// A model's limits where it accepts any size whose sides are multiples of `step`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FreeSize {
    pub step: u32,
    /// A picture may have no more pixels than this size has.
    pub most: Size,
}

/// A size that a model delivers, with the model's own names for that size.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Offer {
    pub size: Size,
    pub resolution: Option<String>,
    pub aspect: Option<String>,
    pub dollars_a_second: Option<f64>,
    pub dollars_a_take: Option<f64>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Price {
    pub dollars_a_second: f64,
    pub dollars_a_take: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub date: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
}

impl Price {
    pub fn of(&self, seconds: f64) -> f64 {
        self.dollars_a_take + self.dollars_a_second * seconds
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Licence {
    pub name: String,
    pub url: Option<String>,
    pub commercial: Option<bool>,
}

impl Default for Licence {
    fn default() -> Self {
        Self { name: "unknown".into(), url: None, commercial: None }
    }
}

impl ModelPreset {
    pub fn takes(&self, placeholder: &str) -> bool {
        template::placeholders(&self.input).iter().any(|name| name == placeholder)
    }

    pub fn validate(&self) -> Result<()> {
        let known = |name: &&String| template::PLACEHOLDERS.contains(&name.as_str());
        if let Some(name) = template::placeholders(&self.input).iter().find(|name| !known(name)) {
            let all = template::PLACEHOLDERS.join(", ");
            return Err(Error::bad_input(format!("there is no placeholder {{{name}}}. Use one of: {all}.")));
        }
        let of_sizes = self.sizes.iter().flat_map(|offer| [offer.dollars_a_second, offer.dollars_a_take]).flatten();
        let prices = self.price.iter().flat_map(|price| [price.dollars_a_second, price.dollars_a_take]);
        let (frames, sent_references) = (self.frames, self.takes("reference") || self.takes("references"));
        let rules = [
            (!self.input.is_object() && !self.input.is_null(), "[input] must be a table."),
            (of_sizes.chain(prices).any(|price| !(0.0..=1e6).contains(&price)), "a price is 0 or more dollars."),
            (self.seconds.iter().any(|length| !(0.01..=3600.0).contains(length)), "seconds are 0.01 to 3600."),
            (frames.is_some_and(|frames| !(1..=1000).contains(&frames.step)), "the frames' step is 1 to 1000."),
            (frames.and_then(|frames| frames.fps).is_some_and(|fps| !(1.0..=240.0).contains(&fps)), "fps is 1 to 240."),
            (self.free_size.is_some_and(|free| !(1..=1024).contains(&free.step)), "the size's step is 1 to 1024."),
            (self.references > 0 && !sent_references, "it takes references, so [input] needs {references}."),
            (
                self.needs_start && !self.takes("start") && self.workflow.is_none(),
                "it needs a start, so [input] needs {start}.",
            ),
        ];
        rules.into_iter().find(|(is_broken, _)| *is_broken).map_or(Ok(()), |(_, rule)| Err(Error::bad_input(rule)))
    }

    /// The preset, with the price, licence and product from a person's set-up in place of its own.
    #[must_use]
    pub fn as_set_up(mut self, setup: &Setup) -> Self {
        if setup.dollars_a_second.or(setup.dollars_a_take).is_some() {
            let [dollars_a_second, dollars_a_take] =
                [setup.dollars_a_second, setup.dollars_a_take].map(Option::unwrap_or_default);
            self.price = Some(Price { dollars_a_second, dollars_a_take, ..Price::default() });
            self.sizes.iter_mut().for_each(|offer| (offer.dollars_a_second, offer.dollars_a_take) = (None, None));
        }
        if !self.kind.is_hosted() {
            self.price.get_or_insert_default();
        }
        if let Some(name) = &setup.licence {
            self.licence = Licence { name: name.clone(), ..Licence::default() };
        }
        self.licence.commercial = setup.commercial.or(self.licence.commercial);
        self.makes = setup.makes.unwrap_or(self.makes);
        self
    }

    pub(super) fn price_at(&self, offer: Option<&Offer>) -> Option<Price> {
        let [a_second, a_take] = offer.map_or([None; 2], |offer| [offer.dollars_a_second, offer.dollars_a_take]);
        let usual = self.price.clone().or_else(|| a_second.or(a_take).map(|_| Price::default()))?;
        let price = Price {
            dollars_a_second: a_second.unwrap_or(usual.dollars_a_second),
            dollars_a_take: a_take.unwrap_or(usual.dollars_a_take),
            date: usual.date,
            source: None,
        };
        // A preset may give only the date beside prices by size, and lack the price of one size.
        let is_gap = price.of(1.0) == 0.0 && usual.source.is_some();
        (!is_gap).then_some(price)
    }

    /// Whether the preset says which lengths the model returns.
    pub fn lists_lengths(&self) -> bool {
        !self.seconds.is_empty() || self.frames.is_some()
    }

    pub fn follows_instructions(&self) -> bool {
        self.reads_instructions || self.kind.is_hosted()
    }

    pub fn makes_both(&self) -> bool {
        matches!(self.kind, Kind::Onnx | Kind::Command)
    }

    pub fn needs_source(&self) -> bool {
        self.takes("source") && self.kind != Kind::Command
    }

    pub fn card(&self, name: &str) -> GeneratorCard {
        let offers = self.sizes.iter().map(Some).chain(self.sizes.is_empty().then_some(None));
        let prices: Vec<_> = offers.filter_map(|offer| self.price_at(offer)).collect();
        let price = prices.iter().min_by(|a, b| a.of(1.0).total_cmp(&b.of(1.0))).cloned();
        let sizes = self.sizes.iter().map(|offer| offer.size).chain(self.free_size.map(|free| free.most));
        let most_frames = self.frames.and_then(|frames| Some(f64::from(frames.most?) / frames.fps?));
        GeneratorCard {
            name: name.into(),
            kind: self.kind,
            model: self.model.clone(),
            title: self.title.clone(),
            about: self.about.clone(),
            licence: self.licence.name.clone(),
            licence_url: self.licence.url.clone(),
            commercial: self.licence.commercial,
            makes: self.makes,
            roles: GeneratorRole::ALL.iter().copied().filter(|&role| self.can_serve(role)).collect(),
            makes_both: self.makes_both(),
            needs_start: self.needs_start,
            takes_start: self.takes("start"),
            takes_end: self.takes("end"),
            takes_source: self.takes("source"),
            needs_source: self.needs_source(),
            references: self.references,
            camera_control: self.kind.is_local() || self.kind == Kind::World || self.takes("camera"),
            largest: sizes.max_by_key(|size| (size.pixels(), size.width)),
            longest_seconds: self.seconds.iter().copied().chain(most_frames).reduce(f64::max),
            dollars_a_second: price.as_ref().map_or(0.0, |price| price.dollars_a_second),
            dollars_a_take: price.as_ref().map_or(0.0, |price| price.dollars_a_take),
            has_dearer_sizes: prices.iter().any(|other| Some(other) != price.as_ref()),
            is_priced: price.is_some(),
            price_date: price.and_then(|price| price.date),
            error: None,
        }
    }
}

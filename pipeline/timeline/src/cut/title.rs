//! Titles, logos and cards, as a person sets them.

use serde::{Deserialize, Serialize};
use shotlock_macros::named;
use shotlock_model::names::is_default;

use super::Asset;

/// How a title comes on.
#[named("a motion")]
#[derive(Default)]
pub enum TitleMotion {
    #[default]
    Fade,
    None,
    /// It rises a little as it fades in.
    Rise,
    /// It grows slowly for as long as it is shown.
    Push,
    /// It is uncovered from left to right.
    Reveal,
}

/// How a title's lines are arranged.
#[named("a design")]
#[derive(Default)]
pub enum TitleDesign {
    #[default]
    Plain,
    /// Widely spaced capitals, with the subtitle between two rules.
    Poster,
    /// Flush left in the lower corner, beside a bar.
    Corner,
}

/// What lies behind a card.
#[named("a backdrop")]
#[derive(Default)]
pub enum Backdrop {
    /// The darkest colour of the references.
    #[default]
    Colour,
    Black,
    /// The last picture before the card, blurred and dimmed.
    Picture,
}

#[named("a style of titles")]
#[derive(Default)]
pub enum TitleStyle {
    #[default]
    Clean,
    Classic,
    Bold,
}

#[named("a kind of title")]
#[derive(Default)]
pub enum TitleKind {
    #[default]
    Title,
    LowerThird,
    EndCard,
    Logo,
    Tag,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Font {
    Family(String),
    File(Asset),
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Title {
    pub kind: TitleKind,
    pub text: String,
    #[serde(skip_serializing_if = "is_default")]
    pub subtitle: String,
    pub image: Option<Asset>,
    /// Where this and the following style fields are `None`, the title uses the cut's style.
    pub font: Option<Font>,
    pub colour: Option<[u8; 3]>,
    /// The position of the title's middle, in fractions of the picture.
    pub position: Option<[f32; 2]>,
    /// The size, as a multiple of the usual one.
    #[serde(skip_serializing_if = "is_default")]
    pub scale: Option<f64>,
    #[serde(skip_serializing_if = "is_default")]
    pub motion: TitleMotion,
    #[serde(skip_serializing_if = "is_default")]
    pub design: TitleDesign,
    /// Small print at the foot of a card, such as an address or a date.
    #[serde(skip_serializing_if = "is_default")]
    pub footer: String,
    #[serde(skip_serializing_if = "is_default")]
    pub backdrop: Backdrop,
}

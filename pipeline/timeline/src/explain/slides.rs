//! The slides that a person adds to an explainer.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use shotlock_macros::named;
use shotlock_model::{
    Error, Result,
    id::{MediaId, ShotId},
    words::{self, non_empty},
};

use super::Figure;
use crate::cut::Asset;

const MOST_FIELD_BYTES: usize = 20_000;

#[named("a kind of slide")]
#[derive(Default)]
pub enum SlideKind {
    Figure,
    Equation,
    Table,
    #[default]
    Points,
    Grid,
    /// One page of a deck, shown as it is.
    Deck,
}

/// A slide as it was drawn, from which it can be drawn again for a cut of another shape.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Drawing {
    /// The file of its take.
    pub media: MediaId,
    /// The [`Figure`] as JSON, so that its many points are one line of a dump.
    figure: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OwnSlide {
    pub shot: ShotId,
    pub kind: SlideKind,
    /// The fields are kept as they were typed, with the names of their facts.
    #[serde(default)]
    pub fields: BTreeMap<String, String>,
    #[serde(default)]
    pub files: Vec<Asset>,
    /// The hash of all that shaped the drawing.
    #[serde(default)]
    pub picture: String,
    pub drawing: Option<Drawing>,
}

impl Drawing {
    pub fn of(media: MediaId, figure: &Figure) -> Self {
        Self { media, figure: serde_json::to_string(figure).unwrap_or_default() }
    }

    pub fn figure(&self) -> Option<Figure> {
        serde_json::from_str(&self.figure).ok()
    }
}

impl SlideKind {
    /// Each field, its label, and an example of it.
    pub fn fields(self) -> Vec<(&'static str, &'static str, &'static str)> {
        let own: &[_] = match self {
            Self::Deck => return Vec::new(),
            Self::Figure => &[],
            Self::Equation => {
                &[("latex", "LaTeX", r"J(\theta) = \mathbb{E}_{\pi_\theta} \left[ \sum_t \gamma^t r_t \right]")]
            }
            Self::Table => &[
                ("table", "Table", "Method, Success, Error\nOurs, 92%, 1.3"),
                ("best", "Mark the best of", "columns, rows or none"),
                ("lower", "Lower is better in", "Error; Time"),
            ],
            Self::Points => &[("points", "Points", "One to a line")],
            Self::Grid => &[
                ("columns", "Columns", "Ours; Baseline"),
                ("rows", "Rows", "Seen; Unseen"),
                ("shape", "Rows by columns", "2x2"),
                ("labels", "Each clip's label", "Seed 1; Seed 2; Seed 3; Seed 4"),
                ("outcomes", "Outcomes", "success; failure; success; -"),
                ("speed", "Speed", "2, or one for each clip"),
                ("footage", "Footage", "recorded, simulated or generated"),
            ],
        };
        [&[("heading", "Heading", "Our method")], own, &[("note", "Small print", "")]].concat()
    }
}

impl OwnSlide {
    pub fn of(kind: SlideKind, shot: ShotId) -> Self {
        Self { shot, kind, fields: BTreeMap::new(), files: Vec::new(), picture: String::new(), drawing: None }
    }

    pub fn field(&self, name: &str) -> &str {
        self.fields.get(name).map_or("", String::as_str)
    }

    /// An empty text clears the field.
    pub fn set(&mut self, name: &str, text: &str) -> Result<()> {
        let known = Vec::from_iter(self.kind.fields().into_iter().map(|(name, ..)| name));
        if !known.contains(&name) {
            let known = words::list(known.into_iter().chain(["line", "length", "scene"]));
            return Err(Error::bad_input(format!("This kind of slide has no field \"{name}\". Use one of: {known}.")));
        }
        if text.len() > MOST_FIELD_BYTES {
            return Err(Error::bad_input("it is too long for a slide.").about(name));
        }
        match non_empty(&text.replace("\r\n", "\n")) {
            Some(text) => self.fields.insert(name.into(), text),
            None => self.fields.remove(name),
        };
        Ok(())
    }
}

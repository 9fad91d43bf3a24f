//! What a data shot shows, with nothing of how it looks. Text in [brackets] is a placeholder.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use shotlock_model::id::MediaId;

use super::{Origin, Theme, words::UNKNOWN_FACT};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Figure {
    /// The act's name, which is shown above the heading.
    pub act: String,
    pub heading: String,
    /// A note that is shown below in small print.
    pub note: String,
    pub body: Body,
    pub theme: Theme,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Body {
    /// The heading, large, with the note under it.
    Title,
    /// Each row is a label and its words.
    Rows(Vec<[String; 2]>),
    Curves(Plot),
    Bars(Vec<Bar>),
    /// The tiles play in step.
    Tiles(Vec<Tile>),
    /// Each stage has a name, what it means, and its result where it has been reached.
    Stages(Vec<(String, String, Option<String>)>),
    /// The points appear in turn, over the length of the shot.
    Points(Vec<String>),
    /// Each equation is LaTeX.
    Equations(Vec<String>),
    Table(Table),
    Grid(Grid),
    Picture(MediaId),
    /// A page of a deck, which fills the slide and has no heading.
    Page(MediaId),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Plot {
    pub x_label: String,
    pub y_label: String,
    pub is_share: bool,
    /// An end that is `None` fits the curves.
    pub y_range: [Option<f64>; 2],
    pub curves: Vec<Curve>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Table {
    /// The first row is the header, and all rows are equally long.
    pub rows: Vec<Vec<String>>,
    /// The row and the column of each figure that is marked.
    pub best: Vec<[usize; 2]>,
}

/// Clips that play in step, row by row.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Grid {
    /// Either list of labels may be empty.
    pub rows: Vec<String>,
    pub columns: Vec<String>,
    pub width: usize,
    pub tiles: Vec<Tile>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Curve {
    pub name: String,
    /// The method's index among all methods, which gives its colour.
    pub method: usize,
    /// The place along the x axis, then the line and the two edges of the band.
    pub points: Vec<[f64; 4]>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Bar {
    /// The heading of the bars that share this group.
    pub group: String,
    pub label: String,
    pub method: usize,
    pub count: usize,
    pub of: usize,
    pub interval: Option<[f64; 2]>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Tile {
    pub video: Video,
    pub label: String,
    pub succeeded: Option<bool>,
    pub origin: Option<Origin>,
    pub speed: f64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Video {
    /// Only the file's name is hashed, so that moving a project does not redraw anything. In a figure that is drawn, it
    /// is the name of a file of the project.
    #[serde(serialize_with = "name_alone")]
    pub path: PathBuf,
    pub bytes: u64,
    /// The seconds of the video that are one episode, where the video holds several.
    pub span: Option<[f64; 2]>,
}

fn name_alone<S: serde::Serializer>(path: &std::path::Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&path.file_name().unwrap_or_default().to_string_lossy())
}

impl Video {
    pub fn stored(media: &MediaId) -> Self {
        Self { path: media.file_name().into(), bytes: 0, span: None }
    }
}

/// A long clip is sped up by a round number: the least that is fast enough, or else the greatest.
pub fn slowest_round_speed(is_fast_enough: impl Fn(f64) -> bool) -> f64 {
    [1.0, 2.0, 3.0, 4.0, 8.0].into_iter().find(|&speed| is_fast_enough(speed)).unwrap_or(16.0)
}

impl Grid {
    pub const MOST_ACROSS: usize = 4;
    const LONGEST_SECONDS: f64 = 12.0;

    /// The slowest round speed at which a clip of this length does not outstay its welcome.
    pub fn speed_for(seconds: f64) -> f64 {
        slowest_round_speed(|speed| seconds / speed <= Self::LONGEST_SECONDS)
    }

    /// As many columns as rows, or one more.
    pub fn width_for(tiles: usize) -> usize {
        if tiles <= 3 { tiles.max(1) } else { (tiles as f64).sqrt().ceil() as usize }
    }
}

impl Figure {
    pub fn tiles(&self) -> &[Tile] {
        match &self.body {
            Body::Tiles(tiles) | Body::Grid(Grid { tiles, .. }) => tiles,
            _ => &[],
        }
    }

    pub fn tiles_mut(&mut self) -> &mut [Tile] {
        match &mut self.body {
            Body::Tiles(tiles) | Body::Grid(Grid { tiles, .. }) => tiles,
            _ => &mut [],
        }
    }

    pub fn shows_generated(&self) -> bool {
        self.tiles().iter().any(|tile| tile.origin == Some(Origin::Generated))
    }

    /// Whether nothing on the slide moves.
    pub fn is_still(&self) -> bool {
        matches!(&self.body, Body::Picture(_) | Body::Page(_) | Body::Equations(_))
    }

    /// All the words on the slide but its equations and the numbers of its charts.
    pub fn texts(&self) -> Vec<&str> {
        let own: Vec<&String> = match &self.body {
            Body::Rows(rows) => rows.iter().flatten().collect(),
            Body::Points(points) => points.iter().collect(),
            Body::Table(table) => table.rows.iter().flatten().collect(),
            Body::Grid(grid) => grid.rows.iter().chain(&grid.columns).collect(),
            Body::Curves(plot) => vec![&plot.x_label, &plot.y_label],
            _ => Vec::new(),
        };
        let of_tiles = self.tiles().iter().flat_map(|tile| [&tile.label, Origin::words(tile.origin)]);
        [&self.heading, &self.note].into_iter().chain(own).map(String::as_str).chain(of_tiles).collect()
    }

    /// What a person has typed on the slide, as sentences. A figure of a table comes after its row's name and its heading.
    pub fn statements(&self, is_own: bool) -> Vec<String> {
        let mut all = if is_own { vec![self.heading.clone(), self.note.clone()] } else { Vec::new() };
        match &self.body {
            Body::Points(points) => all.extend(points.iter().cloned()),
            Body::Table(Table { rows, .. }) => {
                for (header, row) in
                    rows.first().into_iter().flat_map(|header| rows[1..].iter().map(move |row| (header, row)))
                {
                    let stated = |(heading, cell): (&String, &String)| {
                        let sign = if heading.contains('%') && !cell.contains('%') { "%" } else { "" };
                        let figure = cell.split(['±', '(']).next().unwrap_or_default().trim();
                        format!(
                            "{} {} is {figure}{sign}",
                            row[0],
                            heading.replace(|c: char| c.is_ascii_digit() || c == '%', "")
                        )
                    };
                    all.extend(header.iter().zip(row).skip(1).map(stated));
                }
            }
            _ => {}
        }
        all
    }

    /// The entries of `missing` that this figure shows, and the facts that it names in vain. Each of `missing` is a
    /// placeholder's words, followed by what would fill it in.
    pub fn placeholders(&self, missing: &[String]) -> Vec<String> {
        let is_missing = |words: &&str| {
            Origin::words(None).contains(&format!("[{words}]"))
                || words.starts_with(UNKNOWN_FACT)
                || missing.iter().any(|it| it.starts_with(&format!("{words} (")))
        };
        let mut shown: Vec<_> =
            self.texts().into_iter().flat_map(bracketed).filter(is_missing).map(String::from).collect();
        shown.dedup();
        shown
    }
}

/// What stands in square brackets.
pub fn bracketed(text: &str) -> impl Iterator<Item = &str> {
    text.split('[').skip(1).filter_map(|rest| Some(rest.split_once(']')?.0))
}

pub fn is_placeholder(text: &str) -> bool {
    text.starts_with('[') && text.ends_with(']')
}

/// Formats a number with commas between thousands, and with only enough decimals to give three significant digits.
pub fn number(value: f64) -> String {
    if value != 0.0 && !(1e-4..1e15).contains(&value.abs()) {
        return format!("{value:.2e}");
    }
    let places = (2.0 - value.abs().max(1e-4).log10().floor()).max(0.0) as usize;
    let text = shotlock_model::words::decimal(value.abs(), places);
    let (whole, rest) = text.split_at(text.find('.').unwrap_or(text.len()));
    let groups: Vec<_> = whole.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    format!("{}{}{rest}", if value < 0.0 { "−" } else { "" }, groups.join(","))
}

/// Formats a share as a percentage, which reads 0 or 100 only where the share is exactly that.
pub fn percent(share: f64) -> String {
    match (share * 100.0).round() {
        0.0 if share > 0.0 => "under 1%".into(),
        100.0 if share < 1.0 => "over 99%".into(),
        whole => format!("{whole}%"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_short_and_never_round_to_a_lie() {
        assert_eq!(
            [122_880.0, -165.711, 3.77479, 0.0, 0.001_234].map(number),
            ["122,880", "−166", "3.77", "0", "0.00123"]
        );
        assert_eq!([0.0, 0.001, 0.342, 0.999, 1.0].map(percent), ["0%", "under 1%", "34%", "over 99%", "100%"]);
    }
}

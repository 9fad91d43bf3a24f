//! Words with LaTeX among them, which are broken into lines one word at a time.

use shotlock_model::Result;
use shotlock_timeline::explain::text_runs;

use super::{
    formula::Formula,
    type_set::{Paragraph, Setting},
};

/// These are shares of the size of the words. The fonts for LaTeX look smaller than the others at the same size.
pub(super) const MATHS_SCALE: f32 = 1.15;
const SPACE: f32 = 0.28;

pub(super) enum Piece {
    Word(Box<Paragraph>),
    Maths(Formula),
}

/// Each piece has its top left corner, in pixels.
pub(super) struct Mixed {
    pub pieces: Vec<([f32; 2], Piece)>,
    pub sides: [f32; 2],
}

impl Piece {
    /// The width, and how far it reaches above and below the baseline.
    fn extent(&self, pixels: f32) -> [f32; 3] {
        match self {
            Self::Word(word) => [word.sides[0], word.baseline(), word.sides[1] - word.baseline()],
            Self::Maths(it) => [it.width, it.height + 0.1, it.depth + 0.1].map(|ems| ems * MATHS_SCALE * pixels),
        }
    }
}

impl Mixed {
    /// LaTeX that cannot be read is shown as it was typed.
    pub fn set(text: &str, setting: &Setting) -> Result<Self> {
        let word = |text: &str| {
            Ok(Piece::Word(Paragraph::set_anyhow(text, &Setting { room: 1e6, is_centred: false, ..*setting })?.into()))
        };
        // No line is broken inside a group, which is what lies between two spaces.
        let mut groups = vec![Vec::new()];
        for run in text_runs(text) {
            let parts = if run.is_maths { vec![run.text] } else { run.text.split(char::is_whitespace).collect() };
            for (nth, part) in parts.into_iter().enumerate() {
                groups.extend((nth > 0).then(Vec::new));
                let piece: Result<_> = match run.is_maths {
                    true => Formula::of(part, false).map(Piece::Maths).or_else(|_| word(&format!("${part}$"))),
                    false if part.is_empty() => continue,
                    false => word(part),
                };
                groups.last_mut().into_iter().zip([piece?]).for_each(|(group, piece)| group.push(piece));
            }
        }
        let (pixels, space) = (setting.pixels, SPACE * setting.pixels);
        let mut lines = Vec::<(f32, Vec<(f32, Piece)>)>::new();
        for group in groups.into_iter().filter(|group| !group.is_empty()) {
            let width: f32 = group.iter().map(|piece| piece.extent(pixels)[0]).sum();
            let (mut end, mut line) = match lines.pop_if(|(end, _)| *end + space + width <= setting.room) {
                Some((end, line)) => (end + space, line),
                None => (0.0, Vec::new()),
            };
            for piece in group {
                let start = end;
                end += piece.extent(pixels)[0];
                line.push((start, piece));
            }
            lines.push((end, line));
        }
        let (width, mut top, mut pieces) = (lines.iter().map(|(end, _)| *end).fold(0.0, f32::max), 0.0, Vec::new());
        for (end, line) in lines {
            let reach = |side: usize, least: f32| {
                line.iter().map(|(_, it)| it.extent(pixels)[side]).fold(least * pixels, f32::max)
            };
            let (baseline, below) = (top + reach(1, 0.98), reach(2, 0.27));
            let indent = if setting.is_centred { (width - end) / 2.0 } else { 0.0 };
            for (left, piece) in line {
                let above = match &piece {
                    Piece::Word(word) => word.baseline(),
                    Piece::Maths(formula) => formula.height * MATHS_SCALE * pixels,
                };
                pieces.push(([indent + left, baseline - above], piece));
            }
            top = baseline + below;
        }
        Ok(Self { pieces, sides: [width, top] })
    }
}

//! LaTeX as outlines, laid out as KaTeX does and in its fonts, so that no TeX is needed.

use ratex_font::{FontId, katex_ttf_glyph_char};
use ratex_layout::{LayoutOptions, layout, to_display_list, validate_layout};
use ratex_types::{Color, DisplayItem, MathStyle, PathCommand};
use shotlock_model::{Error, Result};
use shotlock_timeline::explain::text_runs;
use tiny_skia::{Path, PathBuilder, Rect, Transform};

/// What an equation that is copied from a paper often uses, beyond what KaTeX has.
const MACROS: &str = r"\def\label#1{}\def\E{\mathbb{E}}\def\mathds{\mathbb}\def\mathbbm{\mathbb}";
const NUMBERED: [&str; 3] = ["equation", "align", "gather"];

/// All lengths are in ems, with the origin at the top left.
pub(crate) struct Formula {
    pub shapes: Vec<Shape>,
    pub width: f32,
    /// How far it reaches above and below its baseline.
    pub height: f32,
    pub depth: f32,
}

pub(crate) struct Shape {
    pub path: Path,
    pub is_filled: bool,
    /// It is `None` where the LaTeX names no colour.
    pub colour: Option<[u8; 3]>,
}

#[derive(Default)]
struct Outline(PathBuilder);

impl ttf_parser::OutlineBuilder for Outline {
    fn move_to(&mut self, x: f32, y: f32) {
        self.0.move_to(x, y);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.0.line_to(x, y);
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        self.0.quad_to(x1, y1, x, y);
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        self.0.cubic_to(x1, y1, x2, y2, x, y);
    }

    fn close(&mut self) {
        self.0.close();
    }
}

/// The outline of a glyph that is one em large, which is `None` for a space.
fn glyph(font: &str, code: u32) -> Result<Option<Path>> {
    let in_font = |font: FontId| {
        let bytes = ratex_katex_fonts::ttf_bytes(&format!("KaTeX_{}.ttf", font.as_str()))?;
        let (face, mut outline) = (ttf_parser::Face::parse(&bytes, 0).ok()?, Outline::default());
        face.outline_glyph(face.glyph_index(katex_ttf_glyph_char(font, code))?, &mut outline);
        let em = 1.0 / f32::from(face.units_per_em());
        Some(outline.0.finish().and_then(|path| path.transform(Transform::from_scale(em, -em))))
    };
    FontId::parse(font).into_iter().chain([FontId::MainRegular]).find_map(in_font).ok_or_else(|| {
        let character = char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER);
        Error::bad_input(format!("the fonts for LaTeX have no {character}. Write it outside the equation."))
    })
}

fn path_of(commands: &[PathCommand]) -> Option<Path> {
    let mut path = PathBuilder::new();
    for command in commands {
        match *command {
            PathCommand::MoveTo { x, y } => path.move_to(x as f32, y as f32),
            PathCommand::LineTo { x, y } => path.line_to(x as f32, y as f32),
            PathCommand::QuadTo { x1, y1, x, y } => path.quad_to(x1 as f32, y1 as f32, x as f32, y as f32),
            PathCommand::CubicTo { x1, y1, x2, y2, x, y } => {
                path.cubic_to(x1 as f32, y1 as f32, x2 as f32, y2 as f32, x as f32, y as f32)
            }
            PathCommand::Close => path.close(),
        }
    }
    path.finish()
}

fn shape(item: &DisplayItem) -> Result<Option<Shape>> {
    let bar = |x: f64, y: f64, width: f64, height: f64| {
        Rect::from_xywh(x as f32, y as f32, width as f32, height as f32).map(PathBuilder::from_rect)
    };
    let placed = |path: Option<Path>, x: f64, y: f64, scale: f64| {
        path?.transform(Transform::from_row(scale as f32, 0.0, 0.0, scale as f32, x as f32, y as f32))
    };
    let (path, is_filled, colour) = match item {
        DisplayItem::GlyphPath { x, y, scale, font, char_code, color } => {
            (placed(glyph(font, *char_code)?, *x, *y, *scale), true, color)
        }
        DisplayItem::Line { x, y, width, thickness, color, .. } => {
            (bar(*x, y - thickness / 2.0, *width, *thickness), true, color)
        }
        DisplayItem::Rect { x, y, width, height, color } => (bar(*x, *y, *width, *height), true, color),
        DisplayItem::Path { x, y, commands, fill, color } => (placed(path_of(commands), *x, *y, 1.0), *fill, color),
    };
    let colour =
        (*colour != Color::BLACK).then(|| [colour.r, colour.g, colour.b].map(|level| (level * 255.0).round() as u8));
    Ok(path.map(|path| Shape { path, is_filled, colour }))
}

impl Formula {
    /// An equation that stands alone may have the delimiters that it had in a paper.
    pub fn of(latex: &str, stands_alone: bool) -> Result<Self> {
        let within = |(start, end): (&str, &str)| latex.trim().strip_prefix(start)?.strip_suffix(end);
        let bare =
            [("$$", "$$"), ("$", "$"), (r"\[", r"\]"), (r"\(", r"\)")].into_iter().find_map(within).unwrap_or(latex);
        let unnumbered = NUMBERED
            .iter()
            .fold(bare.to_owned(), |latex, name| latex.replace(&format!("{{{name}}}"), &format!("{{{name}*}}")));
        let refusal =
            |cause: &str| Error::bad_input(format!("The LaTeX cannot be read: {}.", cause.trim_end_matches('.')));
        // The parser sets memory aside for as many columns as `alignat` asks for, before it reads any.
        let asks_too_much = |rest: &str| {
            let count = rest.trim_start_matches(['*', '}']).trim_start();
            let digits =
                count.strip_prefix('{').and_then(|count| count.split_once('}')).map(|(digits, _)| digits.trim());
            digits.is_none_or(|digits| digits.parse::<u8>().is_err())
        };
        let begun = unnumbered.split(r"\begin").skip(1).map(|rest| rest.trim_start().trim_start_matches('{'));
        if begun.filter_map(|rest| rest.strip_prefix("alignat").or(rest.strip_prefix("alignedat"))).any(asks_too_much) {
            return Err(refusal("alignat needs a small number of columns, in braces"));
        }
        let nodes =
            ratex_parser::parser::parse(&format!("{MACROS}{unnumbered}")).map_err(|error| refusal(&error.message))?;
        let style = if stands_alone { MathStyle::Display } else { MathStyle::Text };
        let laid_out = layout(&nodes, &LayoutOptions::default().with_style(style));
        validate_layout(&laid_out).map_err(|cause| refusal(&cause))?;
        let list = to_display_list(&laid_out);
        let shapes = list.items.iter().filter_map(|item| shape(item).transpose()).collect::<Result<_>>()?;
        Ok(Self { shapes, width: list.width as f32, height: list.height as f32, depth: list.depth as f32 })
    }
}

/// Fails where the LaTeX between a text's dollar signs cannot be drawn.
pub fn check_latex(text: &str) -> Result<()> {
    text_runs(text).into_iter().filter(|run| run.is_maths).try_for_each(|run| Formula::of(run.text, false).map(drop))
}

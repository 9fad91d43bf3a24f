//! What a canvas draws, as the elements of an SVG file. Its words stay text, so that a paper's author can edit them.

use quick_xml::escape::escape;
use tiny_skia::{Path, PathSegment};

#[derive(Clone, Default)]
pub(crate) struct Svg(String);

fn hex([r, g, b]: [u8; 3]) -> String {
    format!("#{r:02x}{g:02x}{b:02x}")
}

fn data_of(path: &Path) -> String {
    let at = |point: tiny_skia::Point| format!("{:.2} {:.2}", point.x, point.y);
    let written = |segment| match segment {
        PathSegment::MoveTo(to) => format!("M{}", at(to)),
        PathSegment::LineTo(to) => format!("L{}", at(to)),
        PathSegment::QuadTo(by, to) => format!("Q{} {}", at(by), at(to)),
        PathSegment::CubicTo(first, second, to) => format!("C{} {} {}", at(first), at(second), at(to)),
        PathSegment::Close => "Z".into(),
    };
    path.segments().map(written).collect()
}

impl Svg {
    pub fn fill(&mut self, path: &Path, colour: [u8; 3], opacity: f32) {
        self.0 += &format!("<path d=\"{}\" fill=\"{}\" fill-opacity=\"{opacity}\"/>\n", data_of(path), hex(colour));
    }

    pub fn stroke(&mut self, path: &Path, width: f32, dashes: &[f32], colour: [u8; 3]) {
        let dashes: Vec<_> = dashes.iter().map(f32::to_string).collect();
        let dashes =
            if dashes.is_empty() { String::new() } else { format!(" stroke-dasharray=\"{}\"", dashes.join(" ")) };
        self.0 += &format!(
            "<path d=\"{}\" fill=\"none\" stroke=\"{}\" stroke-width=\"{width}\"{dashes}/>\n",
            data_of(path),
            hex(colour)
        );
    }

    /// `along` is the place on the words that stands at `x`: 0 for their start, and 1 for their end.
    pub fn text(&mut self, words: &str, [x, y]: [f32; 2], along: f32, size: f32, is_bold: bool, colour: [u8; 3]) {
        let anchor = ["start", "middle", "end"][(2.0 * along) as usize];
        let weight = if is_bold { " font-weight=\"bold\"" } else { "" };
        let words = words.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " ");
        self.0 += &format!(
            "<text x=\"{x:.2}\" y=\"{y:.2}\" font-size=\"{size:.2}\" text-anchor=\"{anchor}\" fill=\"{}\"{weight}>{}</text>\n",
            hex(colour),
            escape(&words)
        );
    }

    /// The file that shows this left, top, width and height, at the width of a paper's column.
    pub fn file(&self, [left, top, width, height]: [f32; 4]) -> String {
        const COLUMN_POINTS: f32 = 240.0;
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{COLUMN_POINTS}pt\" height=\"{:.1}pt\" viewBox=\"{left:.1} {top:.1} {width:.1} {height:.1}\" \
             font-family=\"Inter, Helvetica, Arial, sans-serif\" stroke-linecap=\"round\" stroke-linejoin=\"round\">\n{}</svg>\n",
            COLUMN_POINTS * height / width,
            self.0
        )
    }
}

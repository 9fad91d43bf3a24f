//! The slides that are mostly words.

use shotlock_model::Result;
use shotlock_timeline::cut::captions::width;

use super::{Entrance, Slide, WAIT_SECONDS};

const ENTRANCE_SECONDS: f64 = 0.4;
/// A slide is drawn for longer than its words are said. The points come in over what is left without this.
const AFTER_THE_WORDS_SECONDS: f64 = 1.6;

impl Slide {
    pub(super) fn title(&mut self, title: &str, authors: &str) -> Result<()> {
        let (palette, middle, level) = (self.palette, self.sides[0] / 2.0, self.sides[1] / 2.0 + 2.0);
        let size = if self.is_narrow() { 9.5 } else { 11.0 };
        self.write(
            title,
            [middle, level],
            (size, [0.5, 1.0]),
            [self.width(), (level - self.head).min(62.0) - 6.0],
            palette.ink,
        )?;
        self.step(Entrance::Fade, 0.0);
        self.canvas.plate([middle - 7.0, level + 4.5], [14.0, 0.6], 0.3, palette.accent);
        self.write(authors, [middle, level + 9.0], (4.6, [0.5, 0.0]), [self.width(), 18.0], palette.muted)?;
        self.step(Entrance::Fade, 0.7);
        Ok(())
    }

    /// The largest size, up to `most`, at which the texts fit the body one under another. Each takes `extra` ems more.
    fn size_for(&self, texts: &[&str], width: f32, most: f32, extra: f32) -> Result<f32> {
        let mut size = most;
        loop {
            let heights = texts.iter().map(|text| Ok(self.measure(text, size, [width, 1e4])?[1] + extra * size));
            if heights.sum::<Result<f32>>()? <= self.height() || size < 3.0 {
                return Ok(size);
            }
            size *= 0.95;
        }
    }

    /// Each point comes in when a narrator who reads them all in `seconds` would reach it.
    pub(super) fn points(&mut self, points: &[String], seconds: f64) -> Result<()> {
        let (palette, left, room) = (self.palette, self.left + 6.0, self.width() - 6.0);
        let size = self.size_for(&Vec::from_iter(points.iter().map(String::as_str)), room, 5.6, 0.7)?;
        let (all, mut top) = (points.iter().map(|point| width(point) + 8).sum::<usize>() as f64, self.top + 0.5 * size);
        let gap = if self.sides[1] > self.sides[0] { 1.2 } else { 0.7 };
        self.step(Entrance::Fade, 0.0);
        for point in points {
            self.canvas.dot([self.left + 1.2, top + 0.65 * size], 0.18 * size, palette.accent);
            top += gap * size
                + self.write(
                    point,
                    [left, top],
                    (size, [0.0; 2]),
                    [room, (self.foot - top).max(1.3 * size)],
                    palette.ink,
                )?[1];
            let own = (seconds - WAIT_SECONDS - AFTER_THE_WORDS_SECONDS).max(0.5) * (width(point) + 8) as f64 / all;
            self.step(Entrance::Fade, own.min(ENTRANCE_SECONDS));
            self.step(Entrance::Pause, (own - ENTRANCE_SECONDS).max(0.0));
        }
        Ok(())
    }

    /// A row of several lines is small print. On a narrow slide, a label stands above its words.
    pub(super) fn rows(&mut self, rows: &[[String; 2]]) -> Result<()> {
        let (palette, is_narrow) = (self.palette, self.is_narrow());
        let left = self.left + if is_narrow { 0.0 } else { 26.0 };
        let size = self.size_for(
            &Vec::from_iter(rows.iter().map(|[_, words]| words.as_str())),
            self.right - left,
            5.3,
            if is_narrow { 1.5 } else { 0.7 },
        )?;
        let (mut top, gap) = (self.top + 1.5, if is_narrow { 0.7 } else { 0.95 } * size);
        self.step(Entrance::Fade, 0.0);
        for [label, words] in rows {
            self.canvas.line(&[self.left, self.right].map(|x| [x, top + 0.2 - gap / 2.0]), 0.15, palette.faint, 1.0);
            let level = top + if is_narrow { 0.0 } else { 0.25 * size };
            let own = self.write(label, [self.left, level], (0.75 * size, [0.0; 2]), [24.0, 5.0], palette.accent)?;
            top += if is_narrow { own[1] } else { 0.0 };
            let size = if words.contains('\n') { 0.75 * size } else { size };
            for line in words.lines().take(3) {
                let colour = if line.ends_with(']') { palette.placeholder } else { palette.ink };
                top += self.write(line, [left, top], (size, [0.0; 2]), [self.right - left, 3.9 * size], colour)?[1];
            }
            top += gap;
            self.step(Entrance::Fade, 0.45);
        }
        Ok(())
    }

    /// The stages run across a wide slide, and down a narrow one.
    pub(super) fn stages(&mut self, stages: &[(String, String, Option<String>)]) -> Result<()> {
        let Self { left, top, palette, .. } = *self;
        let (is_narrow, count) = (self.is_narrow(), stages.len() as f32);
        let (across, down) = (self.width() / count, (self.height() / count).min(24.0));
        let dot = |nth: f32| {
            if is_narrow { [left + 3.2, top + 3.5 + down * nth] } else { [left + across * (nth + 0.5), top + 13.0] }
        };
        self.canvas.line(&[dot(0.0), dot(count - 1.0)], 0.5, palette.faint, 1.0);
        self.step(Entrance::Fade, 0.0);
        for (nth, (name, means, result)) in stages.iter().enumerate() {
            let (at @ [x, y], colour) =
                (dot(nth as f32), if result.is_some() { palette.accent } else { palette.muted });
            self.canvas.dot(at, 3.2, colour);
            self.canvas.dot(at, 2.6, if result.is_some() { colour } else { palette.faint });
            let result = result.as_ref().map_or("None logged".into(), |result| format!("{result} succeed"));
            if is_narrow {
                self.write(name, [x + 7.0, y], (5.2, [0.0, 0.5]), [42.0, 7.0], palette.ink)?;
                self.write(means, [x + 7.0, y + 3.5], (3.7, [0.0; 2]), [80.0, 5.0], palette.muted)?;
                self.write(&result, [self.right, y], (4.0, [1.0, 0.5]), [40.0, 6.0], colour)?;
            } else {
                self.write(name, [x, y + 6.5], (5.2, [0.5, 0.0]), [across - 3.0, 7.0], palette.ink)?;
                self.write(means, [x, y + 14.5], (3.7, [0.5, 0.0]), [across - 10.0, 10.0], palette.muted)?;
                self.write(&result, [x, y + 28.0], (4.0, [0.5, 0.0]), [across - 3.0, 6.0], colour)?;
            }
            self.step(Entrance::Fade, 0.45);
        }
        Ok(())
    }
}

//! A table of results, ruled as a paper's is.

use shotlock_model::Result;
use shotlock_timeline::explain::Table;

use super::{Entrance, Slide};
use crate::text::{canvas::Pen, type_set::Face};

const LARGEST: f32 = 5.4;
/// These are in ems.
const COLUMN_GAP: f32 = 1.3;
const ROW_HEIGHT: f32 = 1.75;
const WIDEST_GAP: f32 = 4.0;
const WIDEST_CELL: f32 = 16.0;
const HEADER_SCALE: f32 = 0.85;

impl Slide {
    /// Each column's width in ems. Where `wraps`, a heading may take two lines.
    fn column_widths(&self, table: &Table, wraps: bool) -> Result<Vec<f32>> {
        let pen =
            Pen { face: &Face::SansBold, size: LARGEST, colour: self.palette.ink, anchor: [0.0; 2], room: [1e4; 2] };
        let ems = |text: &str| -> Result<f32> { Ok((self.canvas.measure(text, &pen)?[0] / LARGEST).min(WIDEST_CELL)) };
        let of_column = |column: usize| {
            let heading = &table.rows[0][column];
            let halves = heading
                .match_indices(' ')
                .filter(|_| wraps && !heading.contains('$'))
                .map(|(at, _)| heading.split_at(at));
            let mut least = ems(heading)?;
            for (first, second) in halves {
                least = least.min(ems(first)?.max(ems(second)?));
            }
            table.rows[1..].iter().try_fold(least * HEADER_SCALE, |widest: f32, row| Ok(widest.max(ems(&row[column])?)))
        };
        (0..table.rows[0].len()).map(of_column).collect()
    }

    pub(super) fn table(&mut self, table: &Table) -> Result<()> {
        let (palette, gaps) = (self.palette, table.rows[0].len() as f32 - 1.0);
        let laid_out = |wraps: bool| -> Result<_> {
            let (widths, header) =
                (self.column_widths(table, wraps)?, if wraps { 1.0 + ROW_HEIGHT } else { ROW_HEIGHT });
            let across = self.width() / (widths.iter().sum::<f32>() + COLUMN_GAP * (gaps + 1.0));
            let down = self.height() / (header + ROW_HEIGHT * (table.rows.len() - 1) as f32);
            Ok((LARGEST.min(across).min(down), widths, header))
        };
        let (plain, wrapped) = (laid_out(false)?, laid_out(true)?);
        let (size, widths, header) = if wrapped.0 > 1.05 * plain.0 { wrapped } else { plain };
        let cells = (widths.iter().sum::<f32>() + COLUMN_GAP) * size;
        let gap = ((self.width() - cells) / gaps).min(WIDEST_GAP * size);
        let width = cells + gap * gaps;
        // A short table is given airier rows.
        let row = ((self.height() - header * size) / (table.rows.len() - 1) as f32).min(2.1 * size);
        let height = header * size + row * (table.rows.len() - 1) as f32;
        let (left, top) = (self.left + (self.width() - width) / 2.0, self.top + (self.height() - height) * 0.35);
        for (level, thickness) in [(top, 0.35), (top + header * size, 0.18), (top + height, 0.35)] {
            self.canvas.line(&[[left, level], [left + width, level]], thickness, palette.muted, 1.0);
        }
        let is_of_figures = |column: usize| {
            column > 0
                && table.rows[1..].iter().all(|row| row[column].chars().filter(|c| c.is_alphabetic()).count() < 4)
        };
        let cell = |slide: &mut Self, at @ [nth, column]: [usize; 2]| {
            let start =
                left + COLUMN_GAP * size / 2.0 + widths[..column].iter().map(|ems| ems * size + gap).sum::<f32>();
            let (level, room) = match nth {
                0 => (top + header * size / 2.0, header * size),
                _ => (top + header * size + row * (nth as f32 - 0.5), row),
            };
            let along = if is_of_figures(column) { 1.0 } else { 0.0 };
            let (face, size_here, colour) = match nth {
                0 => (&slide.plain, HEADER_SCALE * size, palette.muted),
                _ if table.best.contains(&at) => (&Face::SansBold, size, palette.accent),
                _ => (&slide.plain, size, palette.ink),
            };
            let (text, x) = (&table.rows[nth][column], start + along * widths[column] * size);
            let pen =
                Pen { face, size: size_here, colour, anchor: [along, 0.5], room: [widths[column] * size + 0.5, room] };
            if table.best.contains(&at) {
                let own = slide.canvas.measure(text, &pen)?[0];
                slide.canvas.plate(
                    [x - along * own - 0.35 * size, level - 0.72 * size],
                    [own + 0.7 * size, 1.44 * size],
                    0.3 * size,
                    palette.well,
                );
            }
            slide.canvas.write(text, [x, level], &pen).map(drop)
        };
        for nth in 0..table.rows.len() {
            (0..widths.len()).try_for_each(|column| cell(self, [nth, column]))?;
            self.step(Entrance::Fade, 1.2 / table.rows.len() as f64);
        }
        Ok(())
    }
}

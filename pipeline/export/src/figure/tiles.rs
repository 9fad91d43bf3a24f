//! Clips side by side, on one clock.

use image::{DynamicImage, RgbaImage};
use shotlock_media::{Clip, Decode, Frame, FrameReader};
use shotlock_model::{Result, media::Size, rollout::Origin, time::Rate, words::decimal};
use shotlock_timeline::explain::{Grid, Tile};

use super::{Files, Slide};
use crate::{
    Render,
    text::{
        canvas::{Canvas, Pen},
        type_set::Face,
    },
};

const GAP: f32 = 3.0;
const GRID_GAP: f32 = 1.2;
const LABEL_HEIGHT: f32 = 6.0;
const BADGE_GROUND: [u8; 4] = [20, 22, 26, 255];
/// A mark's shape tells the outcome too, for those who cannot tell these apart.
const SUCCESS: [u8; 3] = [0, 178, 130];
const FAILURE: [u8; 3] = [240, 100, 70];

pub(super) struct Playing {
    reader: FrameReader,
    /// The tile's corner, in pixels.
    corner: [u32; 2],
    /// The frame of the shot from which the tile's last picture is held, dimmed so that it is not taken for moving.
    ends: u32,
    dimming_frames: f32,
    /// It lies over the tile's top left corner.
    badge: Option<Frame>,
}

impl Playing {
    pub fn paint(&mut self, at: u32, frame: &mut Frame) -> Result<()> {
        let mut picture = self.reader.next_or_last()?.clone();
        if at > self.ends {
            picture.darken(0.35 * ((at - self.ends) as f32 / self.dimming_frames).min(1.0));
        }
        for layer in [&picture].into_iter().chain(&self.badge) {
            frame.paste(layer, 0..layer.size().width, self.corner);
        }
        Ok(())
    }
}

/// A tick or a cross, `size` units wide, that starts at this point.
fn mark(canvas: &mut Canvas, succeeded: bool, [left, level]: [f32; 2], size: f32) {
    let strokes: &[[f32; 2]] = match succeeded {
        true => &[[0.0, 0.0], [0.35, 0.38], [1.0, -0.42]],
        false => &[[0.1, -0.38], [0.86, 0.38], [0.48, 0.0], [0.1, 0.38], [0.86, -0.38]],
    };
    let points = Vec::from_iter(strokes.iter().map(|[x, y]| [left + x * size, level + y * size]));
    canvas.line(&points, 0.21 * size, if succeeded { SUCCESS } else { FAILURE }, 1.0);
}

fn open(render: &Render, tiles: &[Tile], files: Files) -> Result<Vec<Clip>> {
    let open = |tile: &Tile| Clip::open_video(render.ffmpeg, &files(&tile.video.path.to_string_lossy().parse()?));
    tiles.iter().map(open).collect()
}

impl Slide {
    /// Where all the tiles have one origin it is said once, and this is `false`.
    fn has_several_origins(&mut self, tiles: &[Tile]) -> Result<bool> {
        let is_mixed = tiles.iter().any(|it| it.origin != tiles[0].origin);
        if let Some(first) = tiles.first().filter(|_| !is_mixed) {
            let room = [self.width() / 2.0, 5.0];
            self.write(
                Origin::words(first.origin),
                [self.right, self.head],
                (3.6, [1.0, 0.0]),
                room,
                self.palette.ink,
            )?;
        }
        Ok(is_mixed)
    }

    /// Plays the clip in the middle of this left, top, width and height.
    fn play(
        &mut self,
        render: &Render,
        clip: &Clip,
        speed: f64,
        area: [f32; 4],
        frames: u32,
        badge: Option<Frame>,
    ) -> Result<()> {
        let (film, unit) = (render.cut.rate, self.canvas.unit);
        let bounds = Size::new(((area[2] * unit) as u32).max(2), ((area[3] * unit) as u32).max(2));
        let size = clip.info.size.fitted_in(bounds);
        let rate = Rate::new(((film.fps() / speed * 1000.0).round() as u64).max(1), 1000)
            .filter(|_| speed != 1.0)
            .unwrap_or(film);
        let ends = rate.frames(clip.info.seconds);
        let reader = FrameReader::open(
            render.ffmpeg,
            clip,
            Decode { size, rate: Some(rate), limit: Some(ends.min(frames).max(1)) },
        )?;
        let [left, top] = self.canvas.pixels([area[0], area[1]]);
        let corner = [
            left as u32 + bounds.width.saturating_sub(size.width) / 2,
            top as u32 + bounds.height.saturating_sub(size.height) / 2,
        ];
        self.playing.push(Playing { reader, corner, ends, dimming_frames: film.frames(0.6).max(1) as f32, badge });
        Ok(())
    }

    /// The tiles are as large as they can be, each over its label.
    pub(super) fn tiles(&mut self, render: &Render, tiles: &[Tile], frames: u32, files: Files) -> Result<()> {
        let clips = open(render, tiles, files)?;
        let aspect = clips.first().map_or(1.0, |clip| clip.info.size.aspect() as f32);
        let room = [self.width() + GAP, self.height() + 4.0];
        let width_in = |columns: usize| {
            (room[0] / columns as f32 - GAP)
                .min((room[1] / tiles.len().div_ceil(columns) as f32 - LABEL_HEIGHT) * aspect)
        };
        let columns = (1..=tiles.len()).max_by(|&a, &b| width_in(a).total_cmp(&width_in(b))).unwrap_or(1);
        let (width, rows) = (width_in(columns), tiles.len().div_ceil(columns));
        // A label may be wider than its tile.
        let (cell, height) = ((room[0] / columns as f32).min(width.max(45.0) + GAP), width / aspect);
        let first = [
            self.left + (room[0] - cell * columns as f32) / 2.0,
            self.top - 2.5 + (room[1] - (height + LABEL_HEIGHT) * rows as f32) / 2.0,
        ];
        let is_mixed = self.has_several_origins(tiles)?;
        for (nth, (tile, clip)) in tiles.iter().zip(&clips).enumerate() {
            let (mut left, top) =
                (first[0] + (nth % columns) as f32 * cell, first[1] + (nth / columns) as f32 * (height + LABEL_HEIGHT));
            self.play(render, clip, tile.speed, [left, top, width, height], frames, None)?;
            let label =
                if is_mixed { format!("{} · {}", tile.label, Origin::words(tile.origin)) } else { tile.label.clone() };
            let (size, colour) = if rows > 1 { (3.3, self.palette.muted) } else { (4.2, self.palette.ink) };
            if let Some(succeeded) = tile.succeeded {
                mark(&mut self.canvas, succeeded, [left + 0.3, top + height + 2.8], 2.6);
                left += 4.4;
            }
            self.write(&label, [left, top + height + 2.8], (size, [0.0, 0.5]), [cell - GAP - 4.4, 5.4], colour)?;
        }
        Ok(())
    }

    /// A tile's outcome, label and speed, on a plate that is at most `width` units wide.
    fn badge(&self, tile: &Tile, with_origin: bool, size: f32, width: f32) -> Result<Frame> {
        let speed = format!("{}×", decimal(tile.speed, 2));
        let parts = [tile.label.as_str(), if with_origin { Origin::words(tile.origin) } else { "" }, &speed];
        let words = Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join(" · ");
        let start = size * if tile.succeeded.is_some() { 1.55 } else { 0.4 };
        let room = [(width - start - 0.4 * size).max(size), 1.5 * size];
        let pen = Pen { face: &Face::Sans, size, colour: [246; 3], anchor: [0.0, 0.5], room };
        let sides = [start + self.canvas.measure(&words, &pen)?[0] + 0.4 * size, 1.5 * size];
        let [across, down] = sides.map(|side| ((side * self.canvas.unit) as u32 / 2 * 2).max(2));
        let sheet = RgbaImage::from_pixel(across, down, BADGE_GROUND.into());
        let mut canvas = Canvas { sheet, unit: self.canvas.unit, svg: None };
        tile.succeeded
            .into_iter()
            .for_each(|succeeded| mark(&mut canvas, succeeded, [0.4 * size, sides[1] / 2.0], 0.8 * size));
        canvas.write(&words, [start, sides[1] / 2.0], &pen)?;
        Ok(Frame::from_rgb(&DynamicImage::from(canvas.sheet).into_rgb8()))
    }

    /// The tiles stand in their rows and columns, and each carries its own label.
    pub(super) fn grid(&mut self, render: &Render, grid: &Grid, frames: u32, files: Files) -> Result<()> {
        let (clips, palette) = (open(render, &grid.tiles, files)?, self.palette);
        let [across, down] =
            [grid.width.max(1), grid.tiles.len().div_ceil(grid.width.max(1))].map(|count| count as f32);
        let aspect = clips.iter().map(|clip| clip.info.size.aspect() as f32).fold(0.2, f32::max);
        // Where the tiles would be wider without them, the rows' labels stand above their rows.
        let beside = |label: &String| Ok(self.measure(label, 3.9, [30.0, 15.0])?[0] + 2.5);
        let gutter = grid
            .rows
            .iter()
            .map(beside)
            .try_fold(0.0, |widest: f32, own: Result<f32>| own.map(|own| widest.max(own)))?;
        let header = if grid.columns.is_empty() { 0.0 } else { LABEL_HEIGHT };
        let (top, room) = (self.top - 3.5, [self.width(), self.height() + 3.5]);
        let width_with = |gutter: f32, above: f32| {
            let height = (room[1] - header + GRID_GAP) / down - GRID_GAP - above;
            ((room[0] - gutter + GRID_GAP) / across - GRID_GAP).min(height * aspect).max(1.0)
        };
        let (gutter, above) = if width_with(0.0, 5.5) > width_with(gutter, 0.0) { (0.0, 5.5) } else { (gutter, 0.0) };
        let (width, is_mixed) = (width_with(gutter, above), self.has_several_origins(&grid.tiles)?);
        let [step_across, step_down] = [width + GRID_GAP, width / aspect + GRID_GAP + above];
        let left = self.left + ((room[0] + GRID_GAP - step_across * across) / 2.0).max(gutter);
        let top = top + header + above + (room[1] - header + GRID_GAP - step_down * down) / 2.0;
        for (label, nth) in grid.columns.iter().zip(0_u8..) {
            let at = [left + f32::from(nth) * step_across + width / 2.0, top - above - 0.8];
            self.write(label, at, (4.2, [0.5, 1.0]), [width, 5.5], palette.ink)?;
        }
        for (label, nth) in grid.rows.iter().zip(0_u8..) {
            let level = top + f32::from(nth) * step_down;
            match above > 0.0 {
                true => self.write(label, [left, level - 0.5], (3.6, [0.0, 1.0]), [room[0], 5.0], palette.muted)?,
                false => self.write(
                    label,
                    [left - 2.5, level + width / aspect / 2.0],
                    (3.9, [1.0, 0.5]),
                    [gutter - 2.3, step_down],
                    palette.ink,
                )?,
            };
        }
        for (nth, (tile, clip)) in grid.tiles.iter().zip(&clips).enumerate() {
            let [column, row] = [nth % across as usize, nth / across as usize].map(|place| place as f32);
            let own_width = width.min(width / aspect * clip.info.size.aspect() as f32);
            let badge = self.badge(tile, is_mixed, (width / aspect / 7.0).clamp(2.2, 3.4), own_width)?;
            let area = [left + column * step_across, top + row * step_down, width, width / aspect];
            self.play(render, clip, tile.speed, area, frames, Some(badge))?;
        }
        Ok(())
    }
}

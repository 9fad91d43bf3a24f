//! Paints annotations over a take. Sizes are in hundredths of the picture's shorter side.

use image::RgbaImage;
use shotlock_media::{DeepFrame, Pose, Sprite};
use shotlock_model::{Error, Result, words};
use shotlock_runs::Series;
use shotlock_timeline::{
    cut::{Annotation, AnnotationKind, Annotations, Placed, Scene},
    explain::number,
};

use super::track::Track;
use crate::{
    Render,
    text::{
        canvas::{Canvas, Pen, Point},
        type_set::Face,
    },
};

const EASE_SECONDS: f64 = 0.6;
/// A zoom shows at least this share of the picture's width.
const LEAST_WINDOW: f32 = 0.42;
/// What a label or an arrow points at is taken to be this large.
const POINTED_SIDES: [f32; 2] = [0.05, 0.08];
const WHITE: [u8; 3] = [250; 3];
const DARK: [u8; 3] = [14, 17, 22];
const PLOT_SIDES: [f32; 2] = [56.0, 25.0];
const MOST_PLOTTED: usize = 800;

pub(super) struct Annotator<'a> {
    scene: &'a Scene,
    run: &'a Annotations,
    /// Each annotation comes with its track and, for a signal, its values against seconds of the take.
    all: Vec<(&'a Placed<Annotation>, Track, Option<Series>)>,
    /// Where the whole take lies after the zoom, in the same form as a layer's `placement`.
    pub placement: [f64; 4],
}

fn middle_and_sides([from, to]: [Point; 2]) -> [Point; 2] {
    [[0, 1].map(|axis| f32::midpoint(from[axis], to[axis])), [0, 1].map(|axis| (to[axis] - from[axis]).abs())]
}

impl Render<'_> {
    /// The column that an annotation plots, and whether its steps are seconds.
    pub fn signal(&self, annotation: &Annotation) -> Result<Option<(Series, bool)>> {
        let Some(data) = &annotation.data else { return Ok(None) };
        let signals = shotlock_runs::signals(&self.path_of(&data.media)).map_err(|error| error.about(&data.name))?;
        let found = signals
            .series
            .iter()
            .find(|series| annotation.text.is_empty() || series.name.eq_ignore_ascii_case(&annotation.text));
        let known = || words::list(signals.series.iter().map(|series| &series.name));
        let series = found.ok_or_else(|| {
            Error::bad_input(format!("{} has no column \"{}\". It has: {}.", data.name, annotation.text, known()))
        })?;
        Ok(Some((series.clone(), signals.is_in_seconds)))
    }
}

impl<'a> Annotator<'a> {
    pub fn of(render: &Render, scene: &'a Scene) -> Result<Option<Self>> {
        let Some(annotations) = &scene.annotations else { return Ok(None) };
        let take = &annotations.take;
        let prepared = |placed @ Placed { what, .. }: &'a Placed<Annotation>| {
            let signal =
                render.signal(what).map_err(|error| error.about(&placed.id))?.map(|(mut series, is_in_seconds)| {
                    let (start, scale) =
                        (series.points[0][0], if is_in_seconds { 1.0 } else { take.info.rate.seconds(1) });
                    // A clock that did not start with the video, such as the time of day, is counted from its first value.
                    let zero = if start * scale > take.info.seconds { start } else { 0.0 };
                    series.points.iter_mut().for_each(|point| point[0] = (point[0] - zero) * scale);
                    series
                });
            let object = match what.kind {
                AnnotationKind::Box | AnnotationKind::Zoom => middle_and_sides(what.points),
                _ => [what.points[1], POINTED_SIDES],
            };
            let ends = [0, annotations.length.into()].map(|at| take.frame_at(at, scene.rate));
            let frames = ends[0].min(ends[1])..ends[0].max(ends[1]) + 1;
            let track = (what.follows && signal.is_none()).then(|| {
                Track::of(
                    render,
                    take,
                    scene.rate,
                    object,
                    what.drawn_on.min(take.info.frames_at(scene.rate).map_or(0, |all| all - 1).max(frames.end)),
                    frames,
                )
            });
            Ok((placed, track.transpose()?.unwrap_or_default(), signal))
        };
        let all = annotations.placed.iter().map(prepared).collect::<Result<_>>()?;
        Ok(Some(Self { scene, run: annotations, all, placement: [0.0, 0.0, 1.0, 1.0] }))
    }

    /// Where an annotation's points now lie, in fractions of the picture.
    fn points(&self, annotation: &Annotation, shift: Point) -> [Point; 2] {
        annotation.points.map(|point| {
            let [x, y] = [0, 1].map(|axis| f64::from(point[axis] + shift[axis]));
            let point = [if self.run.take.placing.flip { 1.0 - x } else { x }, y];
            [0, 1].map(|axis| (self.placement[axis] + point[axis] * self.placement[axis + 2]) as f32)
        })
    }

    pub fn paint(&mut self, frame: &mut DeepFrame, at: i64, placement: [f64; 4]) -> Result<()> {
        let (size, rate) = (self.scene.size, self.scene.rate);
        let at = at + i64::from(self.run.offset);
        let (shown, is_seen) = (self.run.take.frame_at(at, rate), |placed: &Placed<Annotation>| {
            (placed.start.into()..placed.end().into()).contains(&at)
        });
        self.placement = placement;
        if let Some((zoom, track, _)) =
            self.all.iter().rfind(|(it, ..)| it.what.kind == AnnotationKind::Zoom && is_seen(it))
        {
            let left = if zoom.end() < self.run.length { i64::from(zoom.end()) - at } else { i64::MAX };
            let share = ((at - i64::from(zoom.start)).min(left) as f64 / rate.fps() / EASE_SECONDS).min(1.0) as f32;
            let [middle, sides] = middle_and_sides(self.points(&zoom.what, track.shift(shown, 3)));
            let (eased, window) =
                (share * share * (3.0 - 2.0 * share), sides[0].max(sides[1]).clamp(LEAST_WINDOW, 1.0));
            let [left, top] = middle.map(|middle| f64::from(eased * (middle - window / 2.0).clamp(0.0, 1.0 - window)));
            let window = f64::from(1.0 - eased * (1.0 - window));
            *frame = frame.scaled([left, top, window, window], size)?;
            self.placement =
                [placement[0] - left, placement[1] - top, placement[2], placement[3]].map(|it| it / window);
        }
        let unit = size.width.min(size.height) as f32 / 100.0;
        let (sides, mut canvas) = ([size.width as f32 / unit, size.height as f32 / unit], None);
        let mut plots = 0.0;
        for (placed, track, signal) in
            self.all.iter().filter(|(it, ..)| it.what.kind != AnnotationKind::Zoom && is_seen(it))
        {
            let canvas = canvas.get_or_insert_with(|| Canvas {
                svg: None,
                sheet: RgbaImage::new(size.width, size.height),
                unit,
            });
            if let Some(series) = signal {
                self.plot(
                    canvas,
                    series,
                    [self.run.safe_margins[2] * sides[0], self.run.safe_margins[0] * sides[1] + plots],
                    rate.seconds(shown),
                )?;
                plots += PLOT_SIDES[1] + 2.0;
            } else {
                let points = self
                    .points(&placed.what, track.shift(shown, 0))
                    .map(|point| [0, 1].map(|axis| point[axis] * sides[axis]));
                self.point_out(canvas, &placed.what, points, sides)?;
            }
        }
        if let Some(Canvas { mut sheet, .. }) = canvas {
            // Lines are drawn with their alpha multiplied in.
            for pixel in sheet.pixels_mut().filter(|pixel| (1..255).contains(&pixel[3])) {
                let alpha = u32::from(pixel[3]);
                pixel.0[..3].iter_mut().for_each(|level| *level = (u32::from(*level) * 255 / alpha).min(255) as u8);
            }
            Sprite::of(&sheet, frame).draw(frame, Pose::AT_REST);
        }
        Ok(())
    }

    fn point_out(
        &self,
        canvas: &mut Canvas,
        annotation: &Annotation,
        [from, to]: [Point; 2],
        sides: Point,
    ) -> Result<()> {
        let [middle, own] = middle_and_sides([from, to]);
        let (strokes, label_at) = match annotation.kind {
            AnnotationKind::Box => {
                let label_at = [
                    middle[0],
                    middle[1] + (own[1] / 2.0 + 4.6) * if middle[1] - own[1] / 2.0 > 14.0 { -1.0 } else { 1.0 },
                ];
                (vec![from, [to[0], from[1]], to, [from[0], to[1]], from], label_at)
            }
            AnnotationKind::Arrow => {
                let angle = (from[1] - to[1]).atan2(from[0] - to[0]);
                let [left, right] = [-0.5, 0.5]
                    .map(|turn: f32| [to[0] + 3.6 * (angle + turn).cos(), to[1] + 3.6 * (angle + turn).sin()]);
                (vec![from, to, left, to, right], from)
            }
            _ => {
                let at = if from == to { [to[0], to[1] + if to[1] > 20.0 { -11.0 } else { 11.0 }] } else { from };
                (vec![at, to], at)
            }
        };
        // The dark edge keeps the line clear on any picture.
        canvas.line(&strokes, 1.15, DARK, 0.8);
        canvas.line(&strokes, 0.6, self.run.accent, 1.0);
        if !annotation.text.is_empty() {
            let pen = Pen { face: &Face::SansBold, size: 3.9, colour: DARK, anchor: [0.5; 2], room: [60.0, 10.0] };
            let plate = canvas.measure(&annotation.text, &pen).map(|[width, height]| [width + 3.2, height + 1.4])?;
            let corner =
                [0, 1].map(|axis| (label_at[axis] - plate[axis] / 2.0).min(sides[axis] - plate[axis] - 2.0).max(2.0));
            canvas.plate(corner, plate, 0.9, self.run.accent);
            canvas.write(&annotation.text, [0, 1].map(|axis| corner[axis] + plate[axis] / 2.0), &pen)?;
        }
        Ok(())
    }

    /// Plots the series over the stretch of the take that the run shows.
    fn plot(&self, canvas: &mut Canvas, series: &Series, [left, top]: Point, now: f64) -> Result<()> {
        let ([width, height], rate) = (PLOT_SIDES, self.scene.rate);
        let ends = [0, self.run.length].map(|at| rate.seconds(self.run.take.frame_at(at.into(), rate)));
        let [from, to] = [ends[0].min(ends[1]), ends[0].max(ends[1])];
        let until = |seconds: f64| series.points.partition_point(|point| point[0] <= seconds + 1e-6).max(1);
        let shown = &series.points[until(from) - 1..until(to)];
        let (least, most) =
            shown.iter().fold((f64::MAX, f64::MIN), |(least, most), point| (least.min(point[1]), most.max(point[1])));
        let place = |[seconds, value]: [f64; 2]| {
            let (along, up) = (
                ((seconds - from) / (to - from).max(1e-9)).clamp(0.0, 1.0),
                (value - least) / (most - least).max(1e-12),
            );
            [left + 2.5 + (width - 5.0) * along as f32, top + height - 2.5 - (height - 11.0) * up as f32]
        };
        let line = |points: &[[f64; 2]]| {
            points
                .iter()
                .step_by(shown.len().div_ceil(MOST_PLOTTED))
                .chain(points.last())
                .copied()
                .map(place)
                .collect::<Vec<_>>()
        };
        let past = &series.points[until(from) - 1..until(now.clamp(from, to))];
        canvas.plate([left, top], PLOT_SIDES, 1.2, DARK);
        canvas.line(&line(shown), 0.35, WHITE, 0.28);
        canvas.line(&line(past), 0.6, self.run.accent, 1.0);
        canvas.dot(place(past[past.len() - 1]), 0.9, WHITE);
        let pen = Pen { face: &Face::Sans, size: 3.2, colour: WHITE, anchor: [0.0; 2], room: [width - 14.0, 4.5] };
        canvas.write(&series.name, [left + 2.5, top + 1.8], &pen)?;
        canvas
            .write(
                &number(past[past.len() - 1][1]),
                [left + width - 2.5, top + 1.8],
                &Pen { colour: self.run.accent, anchor: [1.0, 0.0], room: [14.0, 4.5], ..pen },
            )
            .map(drop)
    }
}

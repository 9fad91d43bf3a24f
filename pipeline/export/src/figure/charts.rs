//! Curves and bars.

use shotlock_model::{Result, words::decimal};
use shotlock_timeline::explain::{Bar, Curve, Plot, number, percent};

use super::{Entrance, Palette, Slide};

/// The length of the piece of line that stands before a curve's name.
const KEY: f32 = 5.0;

/// Round values that span `least` and `most`, about `count` steps apart.
fn ticks([least, most]: [f64; 2], count: f64) -> Vec<f64> {
    let rough = Some((most - least) / count)
        .filter(|&rough| rough > 1e-9 * most.abs() && rough.is_normal())
        .unwrap_or(most.abs().clamp(1.0, 1e300) / 10.0);
    let power = 10_f64.powf(rough.log10().floor());
    let step =
        [1.0, 2.0, 2.5, 5.0].map(|digit| digit * power).into_iter().find(|&step| step >= rough).unwrap_or(10.0 * power);
    let first = (least / step + 1e-9).floor();
    (0..=((most / step - 1e-9).ceil() - first).clamp(1.0, 12.0) as u32)
        .map(|nth| (first + f64::from(nth)) * step)
        .collect()
}

/// Where an axis with these ticks starts and ends. It leaves out the outer half of a step that no value reaches.
fn ends(ticks: &[f64], [least, most]: [f64; 2]) -> [f64; 2] {
    let (first, last, half) = (ticks[0], ticks[ticks.len() - 1], (ticks[1] - ticks[0]) / 2.0);
    [if least > first + half { first + half } else { first }, if most < last - half { last - half } else { last }]
}

/// The method that the film is about has a heavier line than its rivals.
fn weight_of(curve: &Curve) -> f32 {
    if curve.method == 0 { 0.9 } else { 0.55 }
}

/// Formats the value with enough digits to tell it from the ticks beside it.
fn short(value: f64, ticks: &[f64]) -> String {
    let written = |value: f64| {
        let unit = [(1e9, "B"), (1e6, "M"), (1e4, "k")].into_iter().find(|(least, _)| value.abs() >= *least);
        unit.map_or(number(value), |(least, name)| number(value / if name == "k" { 1e3 } else { least }) + name)
    };
    if ticks.windows(2).all(|pair| written(pair[0]) != written(pair[1])) {
        return written(value);
    }
    decimal(value, (1.0 - (ticks[1] - ticks[0]).log10().floor()).clamp(0.0, 12.0) as usize)
}

fn range(values: impl Iterator<Item = f64>) -> [f64; 2] {
    values.fold([f64::MAX, f64::MIN], |[least, most], value| [least.min(value), most.max(value)])
}

/// The stretches of a line that lie between two levels, each cut where it leaves them.
fn between(line: &[[f32; 2]], [top, foot]: [f32; 2]) -> Vec<Vec<[f32; 2]>> {
    let mut stretches = Vec::<Vec<_>>::new();
    for pair in line.windows(2).filter(|it| it[0][1].max(it[1][1]) >= top && it[0][1].min(it[1][1]) <= foot) {
        let [from, to] = [[pair[0], pair[1]], [pair[1], pair[0]]].map(|[[x, y], [other_x, other_y]]| {
            let level = y.clamp(top, foot);
            if level == y { [x, y] } else { [x + (other_x - x) * (level - y) / (other_y - y), level] }
        });
        match stretches.last_mut().filter(|stretch| stretch.last() == Some(&from)) {
            Some(stretch) => stretch.push(to),
            None => stretches.push(vec![from, to]),
        }
    }
    stretches
}

impl Slide {
    /// Writes a curve's name after a piece of its line, and gives the name's height.
    fn name(&mut self, curve: &Curve, [left, top]: [f32; 2], [width, height]: [f32; 2]) -> Result<f32> {
        let colour = self.palette.colour_of(curve.method);
        self.canvas.dashed_line(
            &[[left, top + 2.6], [left + KEY - 1.5, top + 2.6]],
            weight_of(curve),
            Palette::dashes_of(curve.method),
            colour,
        );
        Ok(self.write(&curve.name, [left + KEY, top], (4.0, [0.0; 2]), [width - KEY, height], self.palette.ink)?[1])
    }

    /// The names stand at the curves' ends or, on a narrow slide, under the plot.
    pub(super) fn curves(&mut self, plot: &Plot, heading: &str) -> Result<()> {
        let (palette, points) = (self.palette, || plot.curves.iter().flat_map(|curve| &curve.points));
        let (steps, own) = (range(points().map(|it| it[0])), range(points().flat_map(|it| [it[1], it[2], it[3]])));
        let own = if plot.is_share { [0.0, 1.0] } else { own };
        let [least, most] = [0, 1].map(|end| plot.y_range[end].unwrap_or(own[end]));
        let across = ticks(steps, if self.is_narrow() { 4.0 } else { 6.0 });
        let shown = if least <= most { [least, most] } else { own };
        let mut up = ticks(shown, 4.0);
        let [least, most] =
            [0, 1].map(|end| plot.y_range[end].filter(|_| least < most).unwrap_or(ends(&up, shown)[end]));
        up.retain(|value| (least - 1e-9 * (most - least)..=most + 1e-9 * (most - least)).contains(value));
        // An axis that would start well before its curves starts with them.
        let first = if steps[0] - across[0] > 0.1 * (steps[1] - steps[0]) { steps[0] } else { across[0] };

        let named = if plot.curves.len() > 1 { &plot.curves[..] } else { &[] };
        let widths = named.iter().map(|curve| Ok(self.measure(&curve.name, 4.0, [34.0, 10.0])?[0] + KEY + 2.5));
        let widest = widths.collect::<Result<Vec<_>>>()?.into_iter().fold(3.0, f32::max);
        let columns = ((self.width() / (widest + 2.0)) as usize).max(2);
        let (beside, below) =
            if self.is_narrow() { (3.0, 5.5 * named.len().div_ceil(columns) as f32) } else { (widest, 0.0) };
        let has_y_label = !heading.starts_with(&plot.y_label);
        let (left, right) = (self.left + 14.0, self.right - beside);
        let top = self.top + if has_y_label { 8.0 } else { 1.0 };
        let foot = (self.foot - below - 10.5).min(top + 1.05 * (right - left));
        let x = |step: f64| left + (right - left) * ((step - first) / (steps[1] - first).max(1e-9)) as f32;
        let y = |value: f64| foot - (foot - top) * ((value - least) / (most - least)).clamp(-1e4, 1e4) as f32;
        if has_y_label {
            self.write(&plot.y_label, [self.left, self.top], (3.6, [0.0; 2]), [self.width(), 5.0], palette.muted)?;
        }
        for &value in &up {
            self.canvas.line(&[[left, y(value)], [right, y(value)]], 0.15, palette.faint, 1.0);
            let label = if plot.is_share { format!("{}%", decimal(100.0 * value, 1)) } else { short(value, &up) };
            self.write(&label, [left - 2.0, y(value)], (3.6, [1.0, 0.5]), [18.0, 5.0], palette.muted)?;
        }
        for &step in across.iter().filter(|step| (first..=steps[1]).contains(step)) {
            self.write(&short(step, &across), [x(step), foot + 1.2], (3.6, [0.5, 0.0]), [24.0, 5.0], palette.muted)?;
        }
        self.write(
            &plot.x_label,
            [f32::midpoint(left, right), foot + 5.8],
            (3.6, [0.5, 0.0]),
            [right - left, 5.0],
            palette.muted,
        )?;
        self.step(Entrance::Fade, 0.0);

        let edge =
            |curve: &Curve, nth: usize| Vec::from_iter(curve.points.iter().map(|point| [x(point[0]), y(point[nth])]));
        for curve in plot.curves.iter().rev() {
            let outline = edge(curve, 2).into_iter().chain(edge(curve, 3).into_iter().rev());
            let outline = Vec::from_iter(outline.map(|[x, y]| [x, y.clamp(top, foot)]));
            self.canvas.area(&outline, palette.colour_of(curve.method), 0.2);
        }
        for curve in plot.curves.iter().rev() {
            for stretch in between(&edge(curve, 1), [top - 0.01, foot + 0.01]) {
                self.canvas.dashed_line(
                    &stretch,
                    weight_of(curve),
                    Palette::dashes_of(curve.method),
                    palette.colour_of(curve.method),
                );
            }
        }
        self.step(Entrance::Wipe(left - 1.0, right + 1.0), 2.4);

        if self.is_narrow() {
            let width = self.width() / columns.min(named.len()).max(1) as f32;
            for (nth, curve) in named.iter().enumerate() {
                let at = [self.left + (nth % columns) as f32 * width, foot + 12.0 + 5.5 * (nth / columns) as f32];
                self.name(curve, at, [width - 1.0, 5.2])?;
            }
        } else {
            let mut ends: Vec<_> = named.iter().filter_map(|curve| Some((y(curve.points.last()?[1]), curve))).collect();
            ends.sort_by(|a, b| a.0.total_cmp(&b.0));
            let mut free = top - 2.5;
            // A name has two lines where there is room for that.
            let height = ((foot + 5.0 - free) / ends.len() as f32).min(10.0);
            for (nth, (level, curve)) in ends.iter().enumerate() {
                let at = (level - 2.5).min(foot + 5.0 - height * (ends.len() - nth) as f32).max(free);
                free = at + self.name(curve, [right + 2.5, at], [beside - 2.0, height])?;
            }
        }
        self.step(Entrance::Fade, 0.4);
        Ok(())
    }

    /// On a narrow slide, each bar stands under its label and its figures.
    pub(super) fn bars(&mut self, bars: &[Bar]) -> Result<()> {
        let (palette, is_narrow) = (self.palette, self.is_narrow());
        let groups: Vec<_> = bars.chunk_by(|a, b| a.group == b.group).collect();
        let headed = 7.5 * groups.iter().filter(|group| !group[0].group.is_empty()).count() as f32;
        let row = ((self.height() - headed) / bars.len() as f32).min(if is_narrow { 18.0 } else { 14.0 });
        // With too little height for two lines a bar, a square slide is laid out as a wide one is.
        let is_stacked = is_narrow && row > 9.0;
        let side = if is_stacked { 0.0 } else { (0.3 * self.width()).min(43.0) };
        let (left, right, scale) =
            (self.left + side, self.right - side, if is_narrow && !is_stacked { 0.72 } else { 1.0 });
        let (thickness, words_above) = if is_stacked { (0.3 * row, 0.42 * row) } else { (0.66 * row, 0.0) };
        let mut top = self.top + ((self.height() - headed - row * bars.len() as f32) / 2.0).min(10.0);
        let (x, mut levels) = (|share: f64| left + (right - left) * share as f32, Vec::new());
        for (nth, bar) in groups.iter().flat_map(|group| group.iter().enumerate()) {
            if nth == 0 && !bar.group.is_empty() {
                self.write(&bar.group, [self.left, top + 1.8], (4.0, [0.0; 2]), [self.width(), 5.5], palette.muted)?;
                top += 7.5;
            }
            let level = top + (row + words_above) / 2.0;
            let room = if is_stacked { [self.width() - 44.0, 6.0] } else { [side - 2.0, row] };
            self.write(&bar.label, [self.left, level - words_above], (4.7 * scale, [0.0, 0.5]), room, palette.ink)?;
            self.canvas.plate([left, level - thickness / 2.0], [right - left, thickness], 0.6, palette.well);
            levels.push(level);
            top += row;
        }
        self.step(Entrance::Fade, 0.0);
        let share = |bar: &Bar| bar.count as f64 / bar.of as f64;
        for (bar, level) in bars.iter().zip(&levels).filter(|(bar, _)| bar.count > 0) {
            self.canvas.plate(
                [left, level - thickness / 2.0],
                [x(share(bar)) - left, thickness],
                0.6,
                palette.colour_of(bar.method),
            );
        }
        self.step(Entrance::Wipe(left, right + 1.0), 1.4);
        for (bar, &level) in bars.iter().zip(&levels) {
            if let Some([from, to]) = bar.interval.map(|bounds| bounds.map(x)) {
                let [above, below] = [level - thickness / 4.0, level + thickness / 4.0];
                let whisker = [[from, above], [from, below], [from, level], [to, level], [to, above], [to, below]];
                // The edge keeps it clear on a bar of the ink's own colour.
                self.canvas.line(&whisker, 0.8, palette.well, 1.0);
                self.canvas.line(&whisker, 0.4, palette.ink, 1.0);
            }
            let (end, level) = (self.right - 24.0 * scale, level - words_above);
            self.write(
                &percent(share(bar)),
                [end, level],
                (5.2 * scale, [1.0, 0.5]),
                [19.0 * scale, 6.8],
                palette.ink,
            )?;
            let counts = format!("{} of {}", number(bar.count as f64), number(bar.of as f64));
            self.write(
                &counts,
                [end + 3.0 * scale, level],
                (3.7 * scale, [0.0, 0.5]),
                [26.0 * scale, 5.0],
                palette.muted,
            )?;
        }
        self.step(Entrance::Fade, 0.5);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ticks_are_round_and_span_any_range() {
        assert_eq!(ticks([0.0, 1.0], 4.0), [0.0, 0.25, 0.5, 0.75, 1.0]);
        assert_eq!(ticks([-1310.0, -160.0], 4.0), [-1500.0, -1000.0, -500.0, 0.0]);
        for range in [[0.0; 2], [1000.0; 2], [-1e300, 1e300], [1e-300, 2e-300]] {
            let ticks = ticks(range, 4.0);
            let [first, last] = ends(&ticks, range);
            assert!(first < last && first <= range[0] && last >= range[1], "{ticks:?}");
        }
    }

    #[test]
    fn an_axis_leaves_little_room_unused() {
        let axis = |range| ends(&ticks(range, 4.0), range);
        assert_eq!([axis([-217.0, 220.0]), axis([0.0, 1.0])], [[-300.0, 300.0], [0.0, 1.0]]);
    }
}

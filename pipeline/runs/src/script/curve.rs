//! One method's runs as one curve, over the steps that all of them have.

use std::path::PathBuf;

use shotlock_timeline::explain::{Along, FilmSettings};

use super::metric::Metric;
use crate::{Method, Run, Series, statistics::Summary, unit::Unit};

const POINTS: usize = 160;
const MOST_AVERAGED_EPISODES: usize = 100;
/// A run that covers less than this share of the longest run is a false start. It would cut the others' curve to
/// nothing.
const FALSE_START_SHARE: f64 = 0.15;
/// Runs whose first points lie within this share of the curve start together.
const TOGETHER_SHARE: f64 = 0.1;

pub(super) struct MeanCurve<'a> {
    pub runs: Vec<(&'a Run, &'a Series)>,
    pub false_starts: Vec<&'a Run>,
    /// How many values each point is the mean of.
    pub window: usize,
    /// The step, then the line and the two edges of the band.
    pub points: Vec<[f64; 4]>,
    /// Steps, and where each lies along the x axis.
    axis: Vec<[f64; 2]>,
    pub start_value: f64,
    /// Whether a person's range ends the curve before its runs end.
    pub ends_early: bool,
    /// Whether the runs start far apart, so that the curve starts at the first step that all of them have.
    pub starts_shared: bool,
    /// A run's first points were left out, since it was still recovering from a resume.
    pub starts_recovered: bool,
}

/// How many points to smooth over. Single episodes are mostly noise, and so are series with very many points.
fn window(metric: &Metric, series: &Series, count: usize) -> usize {
    let is_of_episodes = series.name.contains("episod") || series.unit == Unit::Episodes;
    if is_of_episodes && !metric.is_a_mean() { (count / 10).min(MOST_AVERAGED_EPISODES) } else { count / POINTS / 2 }
        .max(1)
}

/// Each point is the mean of the window that ends with it.
fn smoothed(points: &[[f64; 2]], window: usize) -> Vec<[f64; 2]> {
    let (mut sum, mut means) = (0.0, Vec::new());
    for (at, &[step, value]) in points.iter().enumerate() {
        sum =
            if window == 1 { value } else { sum + value - at.checked_sub(window).map_or(0.0, |gone| points[gone][1]) };
        means.extend((at + 1 >= window).then_some([step, sum / window as f64]));
    }
    means
}

/// The value at `step`, interpolated between two points. Before the first point, it is the first point's value.
fn value_at(points: &[[f64; 2]], step: f64) -> f64 {
    let after = points.partition_point(|point| point[0] <= step);
    let [from, value] = points[after.saturating_sub(1)];
    points
        .get(after)
        .filter(|_| after > 0)
        .map_or(value, |[to, next]| value + (next - value) * (step - from) / (to - from))
}

fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    values.sum::<f64>() / count
}

/// Even steps from `first` to `last`, each with its place along the x axis. Where that is a series, it is the mean of the
/// runs', and `None` unless each has the series and it rises.
fn axis(runs: &[(&Run, &Series)], along: Option<&Along>, [first, last]: [f64; 2]) -> Option<Vec<[f64; 2]>> {
    let place = |step: f64| match along {
        None => Some(step),
        Some(Along::StepsTimes(factor)) => Some(step * factor),
        Some(Along::Series(name)) => {
            let of_run = |(run, _): &(&Run, &Series)| {
                Some(value_at(&run.series.iter().find(|it| it.name == *name)?.points, step))
            };
            Some(mean(runs.iter().map(of_run).collect::<Option<Vec<_>>>()?.into_iter()))
        }
    };
    let steps = (0..POINTS).map(|nth| first + (last - first) * nth as f64 / POINTS as f64).chain([last]);
    let axis: Vec<_> = steps.map(|step| Some([step, place(step)?])).collect::<Option<_>>()?;
    axis.is_sorted_by(|a, b| a[1] <= b[1]).then_some(axis)
}

impl<'a> MeanCurve<'a> {
    /// Returns `None` where none of the method's runs has a curve of the metric in the range that is plotted.
    pub fn of(method: &'a Method, metric: &Metric, settings: &FilmSettings) -> Option<Self> {
        let with_series = |run: &'a Run| Some((run, run.series.iter().find(|series| series.name == metric.series)?));
        let all: Vec<_> = method.runs.iter().filter_map(with_series).collect();
        let span = |series: &Series| series.end() - series.start();
        let longest = all.iter().map(|(_, series)| *series).max_by(|a, b| span(a).total_cmp(&span(b)))?;
        let is_counted = |(_, series): &(&Run, &Series)| {
            let shared = series.end().min(longest.end()) - series.start().max(longest.start());
            series.points.len() > 1 && shared >= FALSE_START_SHARE * span(longest)
        };
        let (runs, false_starts): (Vec<_>, Vec<_>) = all.into_iter().partition(is_counted);
        let settled: Vec<_> = runs.iter().map(|(run, series)| run.settled(series)).collect();
        let starts_recovered = runs.iter().zip(&settled).any(|((_, series), points)| points[0] != series.points[0]);
        let chosen = |count: usize| Some(settings.smoothing?.min(count / 2).max(1));
        let window =
            settled.iter().map(|points| chosen(points.len()).unwrap_or(window(metric, longest, points.len()))).min()?;
        let lines: Vec<_> = settled.iter().map(|points| smoothed(points, window)).collect();

        let last = lines.iter().map(|line| line[line.len() - 1][0]).fold(f64::MAX, f64::min);
        let starts = || lines.iter().map(|line| line[0][0]);
        let (earliest, first) = (starts().fold(f64::MAX, f64::min), starts().fold(f64::MIN, f64::max).min(last));
        let axis = axis(&runs, settings.along.as_ref(), [first, last])?;
        let back: Vec<_> = axis.iter().map(|&[step, along]| [along, step]).collect();
        let [from, to] = settings.x_range.map(|along| along.map(|along| value_at(&back, along)));
        let (ends_early, starts_late) = (to.is_some_and(|to| to < last), from.is_some_and(|from| from > first));
        let (first, last) = (from.unwrap_or(first), to.unwrap_or(last));
        if (ends_early || starts_late) && first >= last {
            return None;
        }
        let summary = Summary::of_runs(lines.len(), settings.average, settings.band);
        let point = |nth: usize| {
            let step = if nth == POINTS { last } else { first + (last - first) * nth as f64 / POINTS as f64 };
            let [line, foot, top] = summary.of(lines.iter().map(|line| value_at(line, step)).collect());
            [step, line, foot, top]
        };
        let points: Vec<_> = (0..=POINTS).map(point).collect();
        let starts_shared = starts_late || first - earliest > TOGETHER_SHARE * (last - earliest);
        let start_value =
            if starts_shared { points[0][1] } else { summary.line(lines.iter().map(|line| line[0][1]).collect()) };
        let false_starts = false_starts.into_iter().map(|(run, _)| run).collect();
        Some(Self {
            runs,
            false_starts,
            window,
            points,
            axis,
            start_value,
            ends_early,
            starts_shared,
            starts_recovered,
        })
    }

    /// Where a step lies along the x axis.
    pub fn along(&self, step: f64) -> f64 {
        value_at(&self.axis, step)
    }

    pub fn end_step(&self) -> f64 {
        self.points[POINTS][0]
    }

    pub fn end_value(&self) -> f64 {
        self.points[POINTS][1]
    }

    /// Where the logs take up a training that began elsewhere.
    pub fn late_start(&self) -> Option<f64> {
        self.runs.iter().filter_map(|(run, _)| run.late_start()).reduce(f64::max)
    }

    /// How many steps, epochs or episodes the curve covers. Epochs and episodes are often numbered from 0.
    pub fn length(&self) -> f64 {
        let series = self.runs[0].1;
        let counts_from_zero =
            matches!(series.unit, Unit::Epochs | Unit::Episodes) && series.start() == 0.0 && series.interval() == 1.0;
        self.end_step() - self.late_start().unwrap_or(0.0) + f64::from(counts_from_zero)
    }

    /// Whether a run goes on well past the curve's end.
    pub fn is_cut_short(&self) -> bool {
        !self.ends_early
            && self.runs.iter().any(|(_, series)| series.end() - self.end_step() > TOGETHER_SHARE * series.end().abs())
    }

    pub fn files(&self) -> impl Iterator<Item = &'a PathBuf> + use<'a, '_> {
        self.runs.iter().flat_map(|(_, series)| &series.files)
    }
}

//! The learning curves.

use std::collections::HashSet;

use shotlock_model::{
    explain::{Body, Curve, number, percent},
    words::{self, count},
};

use super::{Writer, as_sentence, capitalised};
use crate::{Method, Series};

const POINTS: usize = 160;
const MOST_CURVES: usize = 5;
const MOST_AVERAGED_EPISODES: usize = 100;
/// What is plotted, the likeliest first. After these comes whatever has one of the words in its name.
const METRICS: [&str; 8] = [
    "rollout/success_rate",
    "episode/success",
    "rollout/ep_rew_mean",
    "episode/reward",
    "Train/mean_reward",
    "charts/episodic_return",
    "eval/success_rate",
    "eval/mean_reward",
];
const TELLING_WORDS: [&str; 6] = ["success", "rew", "return", "score", "loss", ""];
/// A run that gets less far than this share of the longest has stopped early.
const FINISHED_SHARE: f64 = 0.9;

fn is_a_mean(name: &str) -> bool {
    ["mean", "avg", "average", "rate"].iter().any(|word| name.to_lowercase().contains(word))
}

/// How many points are averaged: single episodes are mostly noise, and so are very many points.
fn window(series: &Series) -> usize {
    let count = series.points.len();
    if series.name.contains("episod") && !is_a_mean(&series.name) {
        (count / 10).min(MOST_AVERAGED_EPISODES)
    } else {
        count / POINTS / 2
    }
    .max(1)
}

/// Each point is the mean of the window that ends with it.
fn smoothed(series: &Series) -> Vec<[f64; 2]> {
    let (window, mut sum, mut means) = (window(series), 0.0, Vec::new());
    for (at, &[step, value]) in series.points.iter().enumerate() {
        sum = if window == 1 {
            value
        } else {
            sum + value - at.checked_sub(window).map_or(0.0, |gone| series.points[gone][1])
        };
        means.extend((at + 1 >= window).then_some([step, sum / window as f64]));
    }
    means
}

/// `None` outside the run.
fn value_at(points: &[[f64; 2]], step: f64) -> Option<f64> {
    let after = points.partition_point(|point| point[0] <= step);
    let [from, value] = points[after.checked_sub(1)?];
    points
        .get(after)
        .map(|[to, next]| value + (next - value) * (step - from) / (to - from))
        .or((from == step).then_some(value))
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

fn finished(runs: &[Vec<[f64; 2]>]) -> impl Iterator<Item = f64> {
    let ends = || runs.iter().filter_map(|run| Some(run.last()?[0]));
    let longest = ends().fold(f64::MIN, f64::max);
    ends().filter(move |&end| end >= longest - (1.0 - FINISHED_SHARE) * longest.abs())
}

/// It ends where the first of the finished runs does, so that its last point is of them all.
fn banded(runs: &[Vec<[f64; 2]>]) -> Vec<[f64; 4]> {
    let steps = || runs.iter().flatten().map(|point| point[0]);
    let (first, last) = (steps().fold(f64::MAX, f64::min), finished(runs).fold(f64::MAX, f64::min));
    let point = |nth: usize| {
        let step = if nth == POINTS { last } else { first + (last - first) * nth as f64 / POINTS as f64 };
        let values: Vec<_> = runs.iter().filter_map(|run| value_at(run, step)).collect();
        Some([step, mean(&values), values.iter().copied().reduce(f64::min)?, values.iter().copied().reduce(f64::max)?])
    };
    (0..=POINTS).filter_map(point).collect()
}

impl<'a> Writer<'a> {
    fn metric(&mut self) -> Option<&'a str> {
        let all = self.study.methods.iter().flat_map(|method| &method.runs).flat_map(|run| &run.series);
        let names: Vec<_> = all
            .filter(|it| it.points.len() > 1 && !it.name.starts_with("dataset/"))
            .map(|it| it.name.as_str())
            .collect();
        let of_method = |method: &Method| {
            method.runs.iter().flat_map(|run| &run.series).map(|it| it.name.clone()).collect::<HashSet<_>>()
        };
        let logged: Vec<_> = self
            .study
            .methods
            .iter()
            .map(of_method)
            .filter(|own| names.iter().any(|name| own.contains(*name)))
            .collect();
        let named = |wanted: &str| names.iter().copied().find(|name| *name == wanted);
        if let Some(wanted) = self.given("metric") {
            match named(&wanted) {
                None => self
                    .script
                    .warnings
                    .push(format!("No run has the series \"{wanted}\". They have: {}.", words::list(&names))),
                found => return found,
            }
        }
        // It is the first method's, and if it can be one that all of them log.
        let rank = |name: &&'a str| {
            let (lower, shared) = (name.to_lowercase(), logged.iter().all(|own| own.contains(*name)));
            let word = TELLING_WORDS.iter().position(|word| lower.contains(word));
            let is_side = ["max", "min", "std", "time/"].iter().any(|word| lower.contains(word));
            let known = METRICS.iter().position(|known| known == name).unwrap_or(METRICS.len());
            (word == Some(TELLING_WORDS.len() - 1), !shared, known, word, is_side, !is_a_mean(name), name.len())
        };
        names.iter().copied().filter(|name| logged[0].contains(*name)).min_by_key(rank)
    }

    pub(super) fn curves(&mut self) {
        let Some(metric) = self.metric() else {
            return self.gap("curves", "Learning", "A learning curve", "add a run with a log of its training");
        };
        let of_method = |method: &'a Method| {
            method.runs.iter().filter_map(|run| run.series.iter().find(|it| it.name == metric)).collect::<Vec<_>>()
        };
        let mut all: Vec<_> =
            self.study.methods.iter().map(of_method).enumerate().filter(|(_, runs)| !runs.is_empty()).collect();
        let methods = self.study.methods.len();
        all.truncate(MOST_CURVES);
        let left_out = (all.len() < methods).then(|| format!(". {} of {methods} methods", all.len()));
        if left_out.is_some() {
            let told = format!(
                "Only {} of {methods} methods have a curve. It takes the series {metric}, and shows up to {MOST_CURVES}.",
                all.len()
            );
            self.script.warnings.push(told);
        }
        let (lower, mut values) =
            (metric.to_lowercase(), all.iter().flat_map(|(_, runs)| runs).flat_map(|series| &series.points));
        let is_share = lower.contains("success") && values.all(|point| (0.0..=1.0).contains(&point[1]));
        let (title, spoken) = match () {
            () if is_share => ("Success rate".into(), "success".into()),
            () if lower.contains("rew") || lower.contains("return") => {
                ("Reward".into(), self.term("reward", ", the score that it is trained to raise,"))
            }
            () if lower.contains("loss") => ("Loss".into(), self.term("loss", ", a measure of its error,")),
            () => (capitalised(&metric.replace(['_', '/'], " ")), metric.replace(['_', '/'], " ")),
        };
        let (mut curves, mut said, mut stopped_early) = (Vec::new(), Vec::new(), 0);
        for (method, series) in &all {
            let (name, runs, files) =
                (self.name(*method), Vec::from_iter(series.iter().map(|it| smoothed(it))), || {
                    series.iter().flat_map(|it| &it.files)
                });
            let (points, stopped) = (banded(&runs), runs.len() - finished(&runs).count());
            let (start, [last_step, end, ..]) =
                (mean(&Vec::from_iter(runs.iter().map(|run| run[0][1]))), points[points.len() - 1]);
            let [from, to] = [("start", "first", start, runs.len()), ("end", "last", end, runs.len() - stopped)].map(
                |(when, which, value, runs)| {
                    let how = format!(
                        "The mean of the {which} {} of {metric}, over {}",
                        count(window(series[0]), "value"),
                        count(runs, "run")
                    );
                    self.fact(
                        format!("{name}, {} at the {when}", title.to_lowercase()),
                        if is_share { percent(value) } else { number(value) },
                        &how,
                        files(),
                    )
                },
            );
            let steps =
                self.fact(format!("{name}, steps"), number(last_step), &format!("The last step of {metric}"), files());
            stopped_early += stopped;
            said.push(format!(
                "{} {steps} steps of training, {spoken} {}.",
                if methods > 1 { format!("For {name}, in") } else { "In".into() },
                if from == to { format!("stays at {to}") } else { format!("goes from {from} to {to}") }
            ));
            curves.push(Curve { name, method: *method, points });
        }
        let mut counts: Vec<_> = all.iter().map(|(_, runs)| runs.len()).collect();
        counts.sort_unstable();
        let runs = match [counts[0], counts[counts.len() - 1]] {
            [_, 1] if all.len() == 1 => "One run".into(),
            [_, 1] => "One run each".into(),
            [least, most] if least == most => format!("The line is the mean of {most} runs, and the band their range"),
            [least, most] => format!("A line is the mean of {least} to {most} runs, and a band their range"),
        };
        let averaged = Some(window(all[0].1[0]))
            .filter(|&window| window > 1)
            .map(|window| format!(". Averaged over {} points", number(window as f64)));
        let stopped = (stopped_early > 0).then(|| format!(". {stopped_early} stopped early"));
        let whose = (methods > 1 && all.len() == 1).then(|| format!("{}. ", curves[0].name));
        let body = Body::Curves { x_label: "Steps of training".into(), is_share, curves };
        self.figure(
            "curves",
            [
                format!("{title} during training"),
                [whose, Some(runs), stopped, averaged, left_out].into_iter().flatten().collect(),
            ],
            self.given("methods").map(|methods| as_sentence(&methods) + " ").unwrap_or_default() + &said[0],
            body,
        );
    }
}

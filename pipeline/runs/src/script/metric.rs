//! What a series measures, by its name, and which series a film plots.

use std::collections::HashSet;

use shotlock_model::words::{self, is_among};

use super::Writer;
use crate::{Method, unit::Unit};

/// The names that trainers give their main curves, the likeliest first.
const USUAL: [&str; 9] = [
    "rollout/success_rate",
    "episode/success",
    "rollout/ep_rew_mean",
    "episode/reward",
    "Train/mean_reward",
    "Training/mean_reward",
    "charts/episodic_return",
    "eval/success_rate",
    "eval/mean_reward",
];
const KINDS: [(Kind, &str); 5] = [
    (Kind::Success, "success successes"),
    (Kind::Reward, "reward rewards rew return returns ret"),
    (Kind::Accuracy, "accuracy acc"),
    (Kind::Score, "score scores"),
    (Kind::Loss, "loss losses"),
];
/// These words say how or when a value was taken, and not what it is.
const QUALIFIERS: &str = "mean avg average ep episode episodes episodic total rate train training rollout charts eval evaluation \
    val valid validation test epoch step batch iter metrics environment cumulative running moving smoothed per is sum last";
/// A series with one of these words in its name is about a measure, and is not the measure itself.
const ASIDES: &str = "max min std var best entropy kl lr time weight coef scale threshold target";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    Success,
    Reward,
    Accuracy,
    Score,
    Loss,
}

pub(super) struct Metric<'a> {
    pub series: &'a str,
    /// This is `None` where the metric's name does not say whether more is better.
    pub kind: Option<Kind>,
    /// Whether the name holds only the measure, unlike `value_loss` or `reward_forward`.
    pub is_plain: bool,
}

fn words_of(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for c in name.chars() {
        if c.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(if c.is_alphanumeric() { c } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}

fn kind_of(word: &str) -> Option<Kind> {
    KINDS.iter().find(|(_, words)| is_among(word, words)).map(|(kind, _)| *kind)
}

impl<'a> Metric<'a> {
    fn of(series: &'a str) -> Self {
        let telling = |part: &str| {
            let is_telling = |word: &String| !is_among(word, QUALIFIERS) && word.parse::<u32>().is_err();
            words_of(part).into_iter().filter(is_telling).collect::<Vec<_>>()
        };
        // The last meaningful part of the name decides the kind: `Loss/train` is a loss, and `losses/entropy` is not.
        let own = series.rsplit('/').map(telling).find(|words| !words.is_empty()).unwrap_or_default();
        let is_aside = own.iter().any(|word| is_among(word, ASIDES));
        let is_among_losses = words_of(series).iter().any(|word| kind_of(word) == Some(Kind::Loss));
        let kind = own.iter().filter_map(|word| kind_of(word)).max();
        let kind = kind.filter(|&kind| !is_aside && (kind == Kind::Loss || !is_among_losses));
        Self { series, kind, is_plain: kind.is_some() && own.len() == 1 }
    }

    fn has(&self, list: &str) -> bool {
        words_of(self.series).iter().any(|word| is_among(word, list))
    }

    pub fn is_a_mean(&self) -> bool {
        self.has("mean avg average rate running moving smoothed")
    }

    /// The metric's name as it is spoken.
    pub fn name(&self) -> String {
        let split = [("val valid validation", "validation "), ("test", "test "), ("eval evaluation", "evaluation ")];
        let split = split.into_iter().find(|(words, _)| self.has(words)).map_or("", |(_, said)| said);
        match self.kind.filter(|_| self.is_plain) {
            Some(Kind::Success) => "success".into(),
            Some(Kind::Reward) => "reward".into(),
            Some(Kind::Score) => "score".into(),
            Some(Kind::Accuracy) => format!("{split}accuracy"),
            Some(Kind::Loss) => format!("{split}loss"),
            None => self.series.trim_start_matches("losses/").trim_start_matches("charts/").replace(['_', '/'], " "),
        }
    }
}

impl<'a> Writer<'a> {
    /// The series that could be plotted, each once.
    pub(super) fn series_names(&self) -> Vec<&'a str> {
        let all = self.study.methods.iter().flat_map(|method| &method.runs).flat_map(|run| &run.series);
        let plotted = all.filter(|it| {
            it.points.len() > 1 && !it.name.starts_with("dataset/") && ![Unit::Seconds, Unit::Trials].contains(&it.unit)
        });
        let mut seen = HashSet::new();
        plotted.map(|series| series.name.as_str()).filter(|name| seen.insert(*name)).collect()
    }

    /// The metric to plot. It is `None` where the logs have no curve, or several and none that says how well a method
    /// does.
    pub(super) fn metric(&mut self) -> Option<Metric<'a>> {
        let names = self.series_names();
        if let Some(wanted) = self.given("metric") {
            match names.iter().find(|name| **name == wanted) {
                Some(name) => return Some(Metric::of(name)),
                None => self.warn(format!("No run has the series \"{wanted}\". They have: {}.", words::list(&names))),
            }
        }
        let of_method = |method: &'a Method| {
            let all = method.runs.iter().flat_map(|run| &run.series).filter(|series| series.points.len() > 1);
            all.map(|series| series.name.as_str()).filter(|name| names.contains(name)).collect::<HashSet<_>>()
        };
        let logged: Vec<_> = self.study.methods.iter().map(of_method).filter(|own| !own.is_empty()).collect();
        // The metric is one that the first method logs and, if possible, one that all methods log.
        let rank = |metric: &Metric| {
            let is_shared = logged.iter().all(|own| own.contains(metric.series));
            let usual = USUAL.iter().position(|name| *name == metric.series).unwrap_or(USUAL.len());
            let is_telling =
                metric.has("value critic") || metric.kind == Some(Kind::Accuracy) && metric.has("val validation test");
            let kind = (metric.kind == Some(Kind::Loss), !metric.is_plain, metric.kind);
            (!is_shared, usual, kind, !is_telling, !metric.is_a_mean(), metric.series.len())
        };
        let own = names.iter().filter(|name| logged[0].contains(*name)).map(|name| Metric::of(name));
        own.filter(|metric| metric.kind.is_some() || logged[0].len() == 1).min_by_key(rank)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_plain_name_is_said_as_reward_or_loss() {
        let said = [
            ("rollout/ep_rew_mean", "reward"),
            ("env_runners/episode_return_mean", "reward"),
            ("AverageEpRet", "reward"),
            ("Loss/train", "loss"),
            ("val_loss", "validation loss"),
            ("losses/entropy", "entropy"),
            ("losses/value_loss", "value loss"),
            ("train/entropy_loss", "train entropy loss"),
            ("Loss/learning_rate", "Loss learning rate"),
            ("loss/reward", "loss reward"),
            ("episode_reward_max", "episode reward max"),
            ("Episode_Reward/feet_air_time", "Episode Reward feet air time"),
            ("screw_torque", "screw torque"),
        ];
        assert_eq!(said.map(|(series, _)| Metric::of(series).name()), said.map(|(_, name)| name));
    }
}

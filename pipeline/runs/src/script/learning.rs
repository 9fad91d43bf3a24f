//! The slide of the learning curves, and what is said of them.

use shotlock_model::words::{self, count};
use shotlock_timeline::explain::{Along, Average, Band, Body, Curve, FilmSettings, Plot, number, percent};

use super::{
    Writer, as_sentence, capitalised,
    curve::MeanCurve,
    metric::{Kind, Metric},
};

/// The most curves that can be told apart by their colours.
const MOST_CURVES: usize = 8;
const MOST_SAID: usize = 3;
const FAR_LONGER: f64 = 3.0;

/// How the plotted values are named and written.
struct Measure<'a> {
    metric: Metric<'a>,
    title: String,
    is_share: bool,
    /// What the steps count, where that is known.
    unit: Option<String>,
}

impl Measure<'_> {
    fn written(&self, value: f64) -> String {
        if self.is_share { percent(value) } else { number(value) }
    }
}

impl<'a> Writer<'a> {
    pub(super) fn curves(&mut self) {
        let Some(metric) = self.metric() else { return self.no_curve() };
        let curves_with = |settings: &_| {
            let of_method = |(index, method)| Some((index, MeanCurve::of(method, &metric, settings)?));
            Vec::from_iter(self.study.methods.iter().enumerate().filter_map(of_method))
        };
        let mut all = curves_with(&self.settings);
        if self.settings.along.is_some() || self.settings.x_range != [None; 2] {
            let plain = FilmSettings { along: None, x_range: [None; 2], ..self.settings.clone() };
            let whole = curves_with(&plain);
            if whole.len() > all.len() {
                (all, self.settings) = (whole, plain);
                self.warn("The fields x and x_range are not used. Every run needs that series, it must rise, and every method needs points in that range.".into());
            }
        }
        if all.is_empty() {
            return self.no_curve();
        }
        let measure = self.measure(metric, &all);
        let said: Vec<_> = all.iter().map(|(method, curve)| self.state(*method, curve, &measure)).collect();
        let left_out = self.keep_the_strongest(&mut all, &measure.metric);
        // For reviewers, the act on the method has said how the methods differ.
        let line = match self.is_for_reviewers() {
            true => said[0].clone() + &self.baselines_end(&all, &measure),
            false => self.given("methods").map(|methods| as_sentence(&methods) + " ").unwrap_or_default() + &said[0],
        };
        let note = self.curves_note(&all) + &left_out + &self.shorten_the_longest(&mut all);
        let has_many = self.study.methods.len() > MOST_CURVES;
        let curve = |(nth, (method, curve)): (usize, (usize, MeanCurve))| Curve {
            name: self.name(method),
            method: if has_many { nth } else { method },
            points: curve.points.iter().map(|&[step, line, foot, top]| [curve.along(step), line, foot, top]).collect(),
        };
        let curves = all.into_iter().enumerate().map(curve).collect();
        let x_label = match (&self.settings.along, measure.unit) {
            (Some(Along::Series(name)), _) => {
                capitalised(&name.rsplit('/').next().unwrap_or_default().replace('_', " "))
            }
            (_, Some(unit)) => capitalised(&unit) + " of training",
            (Some(Along::StepsTimes(factor)), None) => format!("As numbered in the log, times {}", number(*factor)),
            (None, None) => "As numbered in the log".into(),
        };
        let plot = Plot {
            x_label: self.given("x_label").unwrap_or(x_label),
            y_label: self.given("y_label").unwrap_or(measure.title),
            is_share: measure.is_share,
            y_range: self.settings.y_range,
            curves,
        };
        self.figure("curves", [format!("{} during training", plot.y_label), note], line, Body::Curves(plot));
    }

    /// The sentence that says where the strongest baselines end.
    fn baselines_end(&self, all: &[(usize, MeanCurve)], measure: &Measure) -> String {
        let sign = if measure.metric.kind == Some(Kind::Loss) { 1.0 } else { -1.0 };
        let mut others: Vec<_> = all[1..].iter().collect();
        others.sort_by(|(_, a), (_, b)| (sign * a.end_value()).total_cmp(&(sign * b.end_value())));
        let ends = others.iter().take(MOST_SAID).enumerate().map(|(nth, (method, curve))| {
            format!(
                "{}{} at {}",
                self.name(*method),
                if nth == 0 { " ends" } else { "" },
                measure.written(curve.end_value())
            )
        });
        words::non_empty(&words::list(ends)).map(|ends| format!(" {ends}.")).unwrap_or_default()
    }

    fn average(&self) -> &'static str {
        match self.settings.average {
            Average::Mean => "mean",
            Average::Median => "median",
            Average::Iqm => "interquartile mean",
        }
    }

    /// What the band is of the runs, where there is one.
    fn band(&self) -> Option<&'static str> {
        match self.settings.band {
            Band::Range => Some("range"),
            Band::Deviation => Some("standard deviation"),
            Band::Interval => Some("95% bootstrap interval"),
            Band::None => None,
        }
    }

    fn no_curve(&mut self) {
        let names = self.series_names();
        if names.is_empty() {
            if self.study.methods.iter().flat_map(|method| &method.runs).any(|run| !run.series.is_empty()) {
                self.warn("No series follows a training over several steps, so there is no curve to draw.".into());
            }
            return self.leave_out("A learning curve", "add a run with a log of its training");
        }
        self.warn(format!("No series is a success, a reward or a loss. Set metric to one of: {}.", words::list(names)));
        self.leave_out("A learning curve", "choose the series to plot in the field metric");
    }

    fn measure(&mut self, metric: Metric<'a>, all: &[(usize, MeanCurve)]) -> Measure<'a> {
        let mut values = all.iter().flat_map(|(_, curve)| &curve.runs).flat_map(|(_, series)| &series.points);
        let is_rate = metric.is_plain && matches!(metric.kind, Some(Kind::Success | Kind::Accuracy));
        let is_share = is_rate && values.all(|point| (0.0..=1.0).contains(&point[1]));
        let title = if is_share && metric.kind == Some(Kind::Success) {
            "Success rate".into()
        } else {
            capitalised(&metric.name())
        };
        // Steps that are multiplied are no longer what the log counts.
        let logged =
            all[0].1.runs[0].1.unit.plural().filter(|_| !matches!(self.settings.along, Some(Along::StepsTimes(_))));
        let unit = self.given("unit").or(logged.map(Into::into));
        if unit.is_none() {
            self.warn(format!(
                "The log does not say what the steps of {} count, so the film does not. Set the field unit, such as unit=epochs.",
                metric.series
            ));
        }
        Measure { metric, title, is_share, unit }
    }

    /// Keeps a method's figures as facts, and gives the sentence that says them.
    fn state(&mut self, method: usize, curve: &MeanCurve, measure: &Measure) -> String {
        let (name, series) = (self.name(method), measure.metric.series);
        let over = match (curve.runs.len(), self.settings.average) {
            (1, _) => String::new(),
            (runs, Average::Mean) => format!(", over {runs} runs"),
            (runs, _) => format!(", as the {} of {runs} runs", self.average()),
        };
        let is_a_mean = self.settings.average == Average::Mean;
        let values = |which: &str| match (curve.window, curve.runs.len()) {
            (1, runs) if runs == 1 || !is_a_mean => format!("The {which} value of {series}"),
            (1, _) => format!("The mean of the {which} value of {series}"),
            (window, _) => format!("The mean of the {which} {window} values of {series}"),
        };
        let at_shared = |which: &str, step: f64| {
            format!("{} up to {}, the {which} step that all share{over}", values("last"), number(step))
        };
        let start = match () {
            () if curve.starts_shared => at_shared("first", curve.points[0][0]),
            () if curve.starts_recovered => format!("{} once whole episodes have ended{over}", values("first")),
            () => values("first") + &over,
        };
        let end = match curve.runs.iter().all(|(_, series)| series.end() == curve.end_step()) {
            true => values("last") + &over,
            false if curve.ends_early => {
                format!("{} up to {}, where the plot ends{over}", values("last"), number(curve.end_step()))
            }
            false => at_shared("last", curve.end_step()),
        };
        let [from, to] =
            [("start", curve.start_value, start), ("end", curve.end_value(), end)].map(|(when, value, how)| {
                let what = format!("{name}, {} at the {when}", measure.title.to_lowercase());
                self.fact(what, measure.written(value), &how, curve.files())
            });
        if let Some(band) = self.band().filter(|_| curve.runs.len() > 1 && self.settings.band != Band::Range) {
            let [.., foot, top] = curve.points[curve.points.len() - 1].map(|value| measure.written(value));
            let what = format!("{name}, band of {} at the end", measure.title.to_lowercase());
            self.fact(what, format!("{foot} to {top}"), &format!("The {band}{over}"), curve.files());
        }
        for run in &curve.false_starts {
            self.warn(format!(
                "{} has too little of the others' steps, and is left out of the curve.",
                run.path.display()
            ));
        }
        if curve.is_cut_short() {
            self.warn(format!(
                "The runs of {name} end far apart, so its curve ends with the first, at {}.",
                number(curve.end_step())
            ));
        }

        let span = self.span(&name, curve, measure);
        let opening = if self.study.methods.len() > 1 { format!("For {name}, {span}") } else { capitalised(&span) };
        let change = match () {
            () if from != to => format!("goes from {from} to {to}"),
            () if curve.points.iter().all(|point| measure.written(point[1]) == to) => format!("stays at {to}"),
            () => format!("starts and ends at {to}"),
        };
        format!("{opening}, {} {change}.", self.spoken(&measure.metric))
    }

    /// The words for how long a method trained, as far as the logs say.
    fn span(&mut self, name: &str, curve: &MeanCurve, measure: &Measure) -> String {
        let Some(unit) = &measure.unit else { return "during training".into() };
        let (series, late_start) = (measure.metric.series, curve.late_start());
        let how = match late_start {
            Some(start) => format!("From {} to {}, in {series}", number(start), number(curve.end_step())),
            None if curve.ends_early => "Where the plot ends".into(),
            None if curve.runs.len() > 1 => format!("The last step of {series} that all runs share"),
            None => format!("The last step of {series}"),
        };
        let (factor, how) = match self.settings.along {
            Some(Along::StepsTimes(factor)) => (factor, format!("{how}, times {}", number(factor))),
            _ => (1.0, how),
        };
        let length = self.fact(format!("{name}, {unit}"), number(factor * curve.length()), &how, curve.files());
        let mut span = format!("in {length} {}{unit} of training", if late_start.is_some() { "more " } else { "" });
        let sizes: Option<Vec<_>> = curve.runs.iter().map(|(run, _)| run.steps_an_iteration()).collect();
        if let Some(sizes) = sizes.filter(|sizes| factor == 1.0 && sizes.iter().all(|(steps, _)| *steps == sizes[0].0))
        {
            let how = format!("{} times the seconds of collection and learning", sizes[0].1.name);
            let files = sizes.iter().flat_map(|(_, series)| &series.files);
            let steps = self.fact(format!("{name}, steps in each iteration"), number(sizes[0].0), &how, files);
            span += &format!(", each of {steps} steps");
        }
        span
    }

    /// The metric's name as it is spoken, with an explanation the first time.
    fn spoken(&mut self, metric: &Metric) -> String {
        // The loss of a policy is not a measure of error: it may rise while the agent gets better.
        let is_of_a_policy = self.series_names().iter().any(|name| name.contains("policy") || name.contains("actor"));
        match metric.name().as_str() {
            "reward" => self.term("reward", ", the score that the agent is trained to raise,"),
            "loss" if !is_of_a_policy => self.term("loss", ", a measure of the model's error,"),
            other => other.into(),
        }
    }

    /// Keeps only the first method and its best rivals, and returns the slide's note that says so.
    fn keep_the_strongest(&mut self, all: &mut Vec<(usize, MeanCurve)>, metric: &Metric) -> String {
        let (methods, with_curves) = (self.study.methods.len(), all.len());
        let sign = if metric.kind == Some(Kind::Loss) { -1.0 } else { 1.0 };
        all[1..].sort_by(|(_, a), (_, b)| (sign * b.end_value()).total_cmp(&(sign * a.end_value())));
        all.truncate(MOST_CURVES);
        all.sort_by_key(|(method, _)| *method);
        if all.len() == methods {
            return String::new();
        }
        let (shown, series) = (all.len(), metric.series);
        self.warn(format!("Only {shown} of {methods} methods have a curve. It takes the series {series}, and shows up to {MOST_CURVES}."));
        let which = if shown < with_curves {
            format!(": the rivals that end {}", if sign < 0.0 { "lowest" } else { "highest" })
        } else {
            String::new()
        };
        format!(". {shown} of {methods} methods{which}")
    }

    /// Shortens a rival that trained far longer, which would squeeze the other curves into a corner. It returns the
    /// note that says so.
    fn shorten_the_longest(&mut self, all: &mut [(usize, MeanCurve)]) -> String {
        let mut by_length: Vec<_> = (0..all.len()).collect();
        by_length.sort_by(|&a, &b| all[a].1.end_step().total_cmp(&all[b].1.end_step()));
        let [_, .., next, longest] = by_length[..] else { return String::new() };
        let (shown, (method, curve)) = (all[next].1.end_step(), &mut all[longest]);
        let (end, kept) = (curve.end_step(), curve.points.partition_point(|point| point[0] <= shown));
        if longest == 0 || end < FAR_LONGER * shown || kept < 2 {
            return String::new();
        }
        curve.points.truncate(kept);
        format!(". {} goes on to {}", self.name(*method), number(end))
    }

    fn curves_note(&self, all: &[(usize, MeanCurve)]) -> String {
        let range = |of: fn(&MeanCurve) -> usize| {
            let values = || all.iter().map(|(_, curve)| of(curve));
            [values().min(), values().max()].map(Option::unwrap_or_default)
        };
        let mut parts = Vec::new();
        if self.study.methods.len() > 1 && all.len() == 1 {
            parts.push(self.name(all[0].0));
        }
        let average = self.average();
        let band =
            |article: &str| self.band().map(|band| format!(", and {article} band their {band}")).unwrap_or_default();
        parts.push(match range(|curve| curve.runs.len()) {
            [_, 1] if all.len() == 1 => "One run".into(),
            [_, 1] => "One run each".into(),
            [least, most] if least == most => format!("The line is the {average} of {most} runs{}", band("the")),
            [least, most] => format!("A line is the {average} of {least} to {most} runs{}", band("a")),
        });
        match range(|curve| curve.window) {
            [_, 1] => {}
            [least, most] if least == most => parts.push(format!("Averaged over {} points", number(most as f64))),
            [_, most] => parts.push(format!("Averaged over up to {} points", number(most as f64))),
        }
        if all.iter().any(|(_, curve)| curve.is_cut_short()) {
            parts.push("Up to where the first run stops".into());
        }
        let false_starts: usize = all.iter().map(|(_, curve)| curve.false_starts.len()).sum();
        if false_starts > 0 {
            parts.push(format!("Without {}", count(false_starts, "very short run")));
        }
        parts.join(". ")
    }
}

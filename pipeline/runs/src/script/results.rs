//! What the trials add up to: success rates, types of failure, and the stages of transfer.

use std::{
    cmp::Reverse,
    collections::{HashMap, HashSet},
    path::PathBuf,
};

use shotlock_model::{rollout::Origin, words};
use shotlock_timeline::explain::{Bar, Body, percent};

use super::{Writer, capitalised};
use crate::Episode;

const MOST_BARS: usize = 6;
/// The most types of failure that are named aloud when they tie.
const MOST_TIED: usize = 3;
const HARDWARE: [&str; 2] = ["Trials on hardware", "Held-out trials on hardware"];
const STAGES: [(&str, &str); 4] = [
    ("Shadow", "It only suggests moves"),
    ("Constrained", "It acts within tight limits"),
    ("Supervised", "A person can stop it"),
    ("Unattended", "It works on its own"),
];

/// Wilson's 95% confidence interval. Unlike the normal approximation, it holds for few trials and for rates near 0 or
/// 1.
fn interval(count: usize, of: usize) -> [f64; 2] {
    const Z: f64 = 1.959_964;
    let (count, of) = (count as f64, of as f64);
    let reach = Z * (count * (of - count) / of + Z * Z / 4.0).sqrt();
    [-reach, reach].map(|side| ((count + Z * Z / 2.0 + side) / (of + Z * Z)).clamp(0.0, 1.0))
}

fn succeeded(episode: &Episode) -> bool {
    episode.ending.as_ref().is_some_and(|ending| ending.succeeded)
}

impl<'a> Writer<'a> {
    /// A method's episodes that have a known outcome. In a table, only each seed's last checkpoint counts.
    pub(super) fn trials(&self, method: usize) -> Vec<&'a Episode> {
        let (episodes, mut last) = (&self.study.methods[method].episodes, HashMap::new());
        let checkpoint = |episode: &Episode| episode.checkpoint.as_ref().filter(|_| episode.is_in_table).map(|it| it.0);
        for (episode, steps) in episodes.iter().filter_map(|episode| Some((episode, checkpoint(episode)?))) {
            last.entry((episode.run, &episode.seed, episode.origin.map(Origin::name)))
                .and_modify(|last: &mut f64| *last = last.max(steps))
                .or_insert(steps);
        }
        episodes
            .iter()
            .filter(|it| {
                it.ending.is_some()
                    && checkpoint(it)
                        .is_none_or(|steps| steps == last[&(it.run, &it.seed, it.origin.map(Origin::name))])
            })
            .collect()
    }

    /// The types of failure in the first method's trials, the commonest first.
    pub(super) fn failures(&self) -> Vec<(String, Vec<&'a Episode>)> {
        let mut kinds = Vec::<(String, Vec<_>)>::new();
        for (episode, ending) in
            self.trials(0).into_iter().filter_map(|it| Some((it, it.ending.as_ref().filter(|it| !it.succeeded)?)))
        {
            match kinds.iter_mut().find(|(kind, _)| kind.eq_ignore_ascii_case(&ending.failure.replace('_', " "))) {
                Some((_, episodes)) => episodes.push(episode),
                None => kinds.push((ending.failure.replace('_', " "), vec![episode])),
            }
        }
        kinds.sort_by_key(|(_, episodes)| Reverse(episodes.len()));
        kinds
    }

    fn rate<'f>(
        &mut self,
        method: usize,
        group: &str,
        [count, of]: [usize; 2],
        how: &str,
        files: impl IntoIterator<Item = &'f PathBuf>,
    ) -> Bar {
        let (label, bounds) = (self.name(method), interval(count, of));
        let how =
            format!("{how}. Its Wilson interval at 95% is {:.1}% to {:.1}%", bounds[0] * 100.0, bounds[1] * 100.0);
        self.fact(
            format!("{label}, success in {}", group.to_lowercase()),
            format!("{} ({count} of {of})", percent(count as f64 / of as f64)),
            &how,
            files,
        );
        Bar { group: group.into(), label, method, count, of, interval: Some(bounds) }
    }

    fn rates(&mut self, method: usize) -> Vec<Bar> {
        let trials = self.trials(method);
        let is_mixed = trials.iter().any(|it| it.origin == Some(Origin::Simulated))
            && trials.iter().any(|it| it.origin == Some(Origin::Recorded));
        let group_of = |episode: &Episode| match episode.held_out {
            held_out if is_mixed && episode.origin == Some(Origin::Recorded) => {
                HARDWARE[usize::from(held_out == Some(true))]
            }
            Some(false) => "Training conditions",
            Some(true) => "Held-out conditions",
            None if episode.is_in_table => "Trials",
            None => "Marked videos",
        };
        let mut bars = Vec::new();
        for group in ["Training conditions", "Held-out conditions", HARDWARE[0], HARDWARE[1], "Trials", "Marked videos"]
        {
            let own: Vec<_> = trials.iter().filter(|it| group_of(it) == group).collect();
            let counts = [own.iter().filter(|it| succeeded(it)).count(), own.len()];
            bars.extend((!own.is_empty()).then(|| {
                let marked = Some(own.iter().filter(|it| it.is_marked).count()).filter(|&marked| marked > 0);
                let how = "The rows that succeeded".to_owned()
                    + &marked.map(|marked| format!(", with {marked} as marked in Review")).unwrap_or_default();
                self.rate(method, group, counts, &how, own.iter().map(|it| &it.file))
            }));
        }
        for (group, is_evaluation) in [("The last evaluation", true), ("The last episodes of training", false)] {
            let own: Vec<_> = self.study.methods[method]
                .runs
                .iter()
                .flat_map(|run| &run.tallies)
                .filter(|it| it.is_evaluation == is_evaluation && it.of > 0)
                .collect();
            if !own.is_empty() && bars.iter().all(|bar| bar.group == "Marked videos") {
                let counts = own.iter().fold([0; 2], |[count, of], it| [count + it.count, of + it.of]);
                bars.insert(
                    0,
                    self.rate(
                        method,
                        group,
                        counts,
                        "The episodes that succeeded, over all runs",
                        own.iter().flat_map(|it| &it.files),
                    ),
                );
            }
        }
        if !bars.is_empty() && trials.iter().all(|it| it.held_out != Some(true)) {
            self.script.untested.push(self.name(method));
        }
        bars
    }

    pub(super) fn success(&mut self) {
        let mut bars: Vec<_> = (0..self.study.methods.len()).flat_map(|method| self.rates(method)).collect();
        if bars.is_empty() {
            return self.leave_out("A success rate", "add a table of episodes, or mark the rollouts in Review");
        }
        let groups: Vec<_> = bars.iter().map(|bar| bar.group.clone()).collect();
        // The strongest rival comes first, so that neither the line nor what is left out flatters the first method.
        let strength = |method: usize| {
            let own = || bars.iter().filter(move |bar| bar.method == method);
            own()
                .find(|bar| bar.group.starts_with("Held"))
                .or(own().next())
                .map_or(0, |bar| bar.count * 1_000_000 / bar.of)
        };
        let ranks: HashMap<_, _> =
            bars.iter().map(|it| (it.method, (it.method != bars[0].method, Reverse(strength(it.method))))).collect();
        bars.sort_by_key(|bar| (ranks[&bar.method], bar.method));
        let mut note = "The thin lines are 95% Wilson intervals".to_owned();
        if let Some(cut_off) = bars.get(MOST_BARS).map(|bar| bar.method) {
            let is_whole = cut_off != bars[0].method;
            bars.truncate(MOST_BARS);
            bars.retain(|bar| !is_whole || bar.method != cut_off);
            let shown = HashSet::<_>::from_iter(bars.iter().map(|bar| bar.method)).len();
            note +=
                &format!(". {shown} of {} methods: none of the others does better than the rivals shown", ranks.len());
        }
        let (share, first) = (|bar: &Bar| percent(bar.count as f64 / bar.of as f64), &bars[0]);
        let held_out = |is_ours: bool| {
            bars.iter().find(|bar| bar.group == "Held-out conditions" && (bar.method == first.method) == is_ours)
        };
        let of_trials = format!("{} succeeds in {} of {}", first.label, first.count, words::count(first.of, "trial"));
        let line = match (held_out(true), held_out(false)) {
            (Some(ours), other) => {
                let against = match other {
                    Some(other) if other.count * ours.of == ours.count * other.of => {
                        format!(", the same as {}", other.label)
                    }
                    Some(other) => format!(", against {} for {}", share(other), other.label),
                    None => String::new(),
                };
                let familiar = if ours == first {
                    String::new()
                } else {
                    format!("{} succeeds in {} of familiar trials. ", first.label, share(first))
                };
                let who = if ours == first { &ours.label } else { "it" };
                format!(
                    "{familiar}In {}, {who} reaches {}{against}.",
                    self.term("held-out conditions", ", which it never saw"),
                    share(ours)
                )
            }
            _ if self.is_for_reviewers() => format!("{of_trials}, or {}, none of them held out.", share(first)),
            _ => format!("{of_trials}, or {}. None of them is known to be new to it.", share(first)),
        };
        let on_hardware =
            bars.iter().filter(|bar| bar.method == first.method && HARDWARE.contains(&bar.group.as_str()));
        let line = match on_hardware.fold([0; 2], |[count, of], bar| [count + bar.count, of + bar.of]) {
            [_, 0] => line,
            [count, of] => format!(
                "First, simulation. {line} On hardware, it succeeds in {count} of {}.",
                words::count(of, "trial")
            ),
        };
        bars.sort_by_key(|bar| groups.iter().position(|group| *group == bar.group));
        self.figure("success", ["How often it succeeds".into(), note], line, Body::Bars(bars));
    }

    pub(super) fn failure_types(&mut self) {
        let (mut kinds, name) = (self.failures(), self.name(0));
        let of = kinds.iter().map(|(_, episodes)| episodes.len()).sum();
        let typed = || kinds.iter().filter(|(kind, _)| !kind.is_empty());
        let Some(times) = typed().map(|(_, episodes)| episodes.len()).max() else { return };
        let commonest: Vec<_> =
            typed().filter(|(_, episodes)| episodes.len() == times).map(|(kind, _)| kind.as_str()).collect();
        // The failures with no type may all be of another type, so the line claims no more than is known.
        let among = if kinds.iter().any(|(kind, _)| kind.is_empty()) { "Of those with a type, the" } else { "The" };
        let line = match &commonest[..] {
            [only] => format!("{among} commonest failure, {times} of {of}: {only}."),
            [most @ .., last] if most.len() < MOST_TIED => {
                format!("{among} commonest failures tie, at {times} of {of} each: {} and {last}.", most.join(", "))
            }
            _ => format!("No one failure is the commonest: {} types tie, at {times} of {of} each.", commonest.len()),
        };
        if kinds.len() > MOST_BARS {
            let rest = kinds.drain(MOST_BARS - 1..).flat_map(|(_, episodes)| episodes).collect();
            kinds.push(("all others".into(), rest));
        }
        let bar = |(kind, episodes): (String, Vec<&Episode>)| {
            let (label, count) =
                (if kind.is_empty() { "No type given".into() } else { capitalised(&kind) }, episodes.len());
            self.fact(
                format!("{name}, failures: {}", label.to_lowercase()),
                format!("{count} of {of}"),
                "The failures of that type",
                episodes.iter().map(|it| &it.file),
            );
            Bar { group: String::new(), label, method: 0, count, of, interval: None }
        };
        let bars = kinds.into_iter().map(bar).collect();
        self.figure(
            "failure-types",
            ["How it fails".into(), format!("{name}: all its failed trials")],
            line,
            Body::Bars(bars),
        );
    }

    pub(super) fn stages(&mut self) {
        let trials = self.trials(0);
        let stages = STAGES.map(|(name, means)| {
            let own: Vec<_> = trials
                .iter()
                .filter(|it| it.stage.as_deref().is_some_and(|stage| stage.eq_ignore_ascii_case(name)))
                .collect();
            let result = format!("{} of {}", own.iter().filter(|it| succeeded(it)).count(), own.len());
            (
                name.to_owned(),
                means.to_owned(),
                (!own.is_empty()).then(|| {
                    self.fact(
                        format!("Success, {}", name.to_lowercase()),
                        result,
                        "The rows of that stage",
                        own.iter().map(|it| &it.file),
                    )
                }),
            )
        });
        let Some((name, _, Some(result))) = stages.iter().rfind(|(.., result)| result.is_some()) else { return };
        let line = format!("It has reached the {} stage, with {result} trials a success.", name.to_lowercase());
        self.figure("stages", ["The way to real use".into(), String::new()], line, Body::Stages(stages.into()));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn intervals_are_those_of_newcombes_examples() {
        let rounded = |(count, of)| interval(count, of).map(|bound| (bound * 1e4).round() / 1e4);
        assert_eq!(
            [(81, 263), (15, 148), (0, 20), (1, 29)].map(rounded),
            [[0.2553, 0.3662], [0.0624, 0.1605], [0.0, 0.1611], [0.0061, 0.1718]]
        );
    }
}

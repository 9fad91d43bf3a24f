//! The shots that show rollouts. Each takes the first that fits, so none is chosen for its looks.

use shotlock_model::rollout::Origin;
use shotlock_timeline::explain::{Body, Tile};

use super::{Picture, Writer, capitalised};
use crate::{Episode, Method};

const MOST_TILES: usize = 6;
const ROLLOUT_SECONDS: f64 = 4.0;

pub(super) fn tile(episode: &Episode, label: &str) -> Option<Tile> {
    let succeeded = episode.ending.as_ref().map(|ending| ending.succeeded);
    Some(Tile {
        video: episode.video.clone()?,
        label: capitalised(label),
        succeeded,
        origin: episode.origin,
        speed: 1.0,
    })
}

fn steps(episode: &Episode) -> f64 {
    episode.checkpoint.as_ref().map_or(f64::MAX, |it| it.0)
}

/// A method's episodes that have a video, with the latest checkpoints first.
fn filmed(method: &Method) -> Vec<&Episode> {
    let mut filmed: Vec<_> = method.episodes.iter().filter(|episode| episode.video.is_some()).collect();
    filmed.sort_by(|a, b| steps(b).total_cmp(&steps(a)));
    filmed
}

/// Those of its last checkpoint.
pub(super) fn trained(method: &Method) -> Vec<&Episode> {
    let filmed = filmed(method);
    filmed.iter().copied().filter(|episode| steps(episode) == steps(filmed[0])).collect()
}

/// The two episodes, one from each side, that start most alike.
fn best_pair<'a>(left: &[&'a Episode], right: &[&'a Episode]) -> Option<[&'a Episode; 2]> {
    let same = |a: &Option<String>, b: &Option<String>| a.is_some() && a == b;
    let pairs = left.iter().flat_map(|&a| right.iter().map(move |&b| [a, b]));
    pairs.min_by_key(|[a, b]| (!same(&a.condition, &b.condition), !same(&a.trial, &b.trial), a.held_out != Some(true)))
}

fn likeness([a, b]: [&Episode; 2]) -> String {
    match a.condition.as_ref().filter(|_| a.condition == b.condition) {
        Some(condition) if a.trial.is_some() && a.trial == b.trial => format!("The same start, with {condition}"),
        Some(condition) => format!("Both with {condition}"),
        None => "They may not start alike".into(),
    }
}

impl<'a> Writer<'a> {
    fn filmed(&self, method: usize) -> Vec<&'a Episode> {
        self.study.methods.get(method).map(filmed).unwrap_or_default()
    }

    /// The rollout that a person has put in a shot, and the words that say whose it is.
    fn chosen(&self, key: &str) -> Option<(&'a Episode, String)> {
        let mut all = (0..self.study.methods.len())
            .flat_map(|method| self.filmed(method).into_iter().map(move |it| (method, it)));
        let (method, episode) = all.find(|(_, it)| it.chosen_for.iter().any(|own| own == key))?;
        let is_early = steps(episode) < steps(self.filmed(method)[0]) && episode.is_in_table;
        let whose = if method > 0 { format!(", by {}", self.name(method)) } else { String::new() };
        Some((episode, whose + if is_early { ", early in training" } else { "" }))
    }

    fn trained(&self, method: usize) -> Vec<&'a Episode> {
        self.study.methods.get(method).map(trained).unwrap_or_default()
    }

    fn tiles(&mut self, key: &'static str, heading: &str, note: String, line: &str, tiles: Vec<Option<Tile>>) {
        self.figure(key, [heading.into(), note], line.into(), Body::Tiles(tiles.into_iter().flatten().collect()));
    }

    pub(super) fn rollout(&mut self) {
        let filmed = self.filmed(0);
        let first = filmed
            .iter()
            .min_by_key(|episode| episode.ending.as_ref().map_or(1, |it| if it.succeeded { 0 } else { 2 }));
        let Some((episode, whose)) = self.chosen("rollout").or(first.map(|&it| (it, String::new()))) else {
            return self.leave_out("A rollout", "add a folder of videos");
        };
        if filmed.iter().any(|episode| episode.origin.is_none()) {
            self.placeholder("Recorded or simulated?", "the field footage");
        }
        let line = match &episode.ending {
            Some(ending) if ending.succeeded => "This is what success looks like",
            _ => "This is one attempt",
        };
        self.beat(
            "rollout",
            "The agent at work",
            format!("{line}{whose}."),
            ROLLOUT_SECONDS,
            Picture::Rollout(episode.clone().into()),
        );
    }

    pub(super) fn senses(&mut self) {
        let Some(episode) = self.filmed(0).into_iter().find(|episode| !episode.senses.is_empty()) else { return };
        let plain = tile(episode, "Colour").map(|tile| Tile { succeeded: None, ..tile });
        let other = |(label, video): &(String, _)| {
            Some(Tile { video: Clone::clone(video), label: capitalised(label), ..plain.clone()? })
        };
        let tiles = [plain.clone()].into_iter().chain(episode.senses.iter().map(other)).take(MOST_TILES).collect();
        self.tiles(
            "senses",
            "One attempt, in several views",
            String::new(),
            "Here is one attempt, in each of its views.",
            tiles,
        );
    }

    pub(super) fn wall(&mut self) {
        let mut episodes = Vec::<&Episode>::new();
        for episode in self.trained(0).into_iter().filter(|it| it.condition.is_some() && it.held_out != Some(true)) {
            episodes.extend(episodes.iter().all(|other| other.condition != episode.condition).then_some(episode));
        }
        episodes.sort_by_key(|it| {
            it.condition.as_ref().map(|name| (name.split(|c: char| !c.is_ascii_digit()).next().map(str::len), name))
        });
        if episodes.len() > 2 {
            let tiles = episodes.iter().take(MOST_TILES).map(|it| tile(it, it.condition.as_deref()?)).collect();
            self.tiles(
                "wall",
                "Under many conditions",
                String::new(),
                "The conditions change from one attempt to the next.",
                tiles,
            );
        }
    }

    pub(super) fn early_and_late(&mut self) {
        let filmed = self.filmed(0);
        let dated: Vec<_> = filmed.into_iter().filter(|episode| episode.checkpoint.is_some()).collect();
        let at = |end: Option<&&Episode>| {
            dated.iter().copied().filter(|it| end.is_some_and(|end| steps(it) == steps(end))).collect::<Vec<_>>()
        };
        let Some(pair) =
            best_pair(&at(dated.last()), &at(dated.first())).filter(|[early, late]| steps(early) < steps(late))
        else {
            return;
        };
        let tiles = pair.map(|it| tile(it, &it.checkpoint.as_ref()?.1)).into();
        let line = "On the left, early in training. On the right, later.";
        self.tiles("early-late", "Early and late in training", likeness(pair), line, tiles);
    }

    pub(super) fn methods(&mut self) {
        let filmed: Vec<_> = (0..self.study.methods.len()).filter(|&method| !self.filmed(method).is_empty()).collect();
        let conditions = self.settings.conditions.unwrap_or(if filmed.len() > 2 { 2 } else { 1 });
        let grid = self.study.grid(conditions, |method| self.name(method)).filter(|grid| grid.tiles.len() > 2);
        if let Some(grid) = grid {
            let (line, note) = match &grid.columns[..] {
                [] if grid.tiles.len() < filmed.len() => (
                    "Here are the methods side by side.".into(),
                    format!("{} of {} methods", grid.tiles.len(), filmed.len()),
                ),
                [] => ("Here are the methods side by side.".into(), String::new()),
                names => (
                    format!("From left to right: {}.", names.join(", ")),
                    if grid.rows.is_empty() { "They may not start alike".into() } else { String::new() },
                ),
            };
            return self.figure("methods", ["The methods side by side".into(), note], line, Body::Grid(grid));
        }
        let Some(pair) = best_pair(&self.trained(0), &self.trained(1)) else { return };
        let names = [0, 1].map(|method| self.name(method));
        let (heading, line) = (
            format!("{} against {}", names[0], names[1]),
            format!("{} is on the left, and {} on the right.", names[0], names[1]),
        );
        self.tiles(
            "methods",
            &heading,
            likeness(pair),
            &line,
            pair.iter().zip(&names).map(|(episode, name)| tile(episode, name)).collect(),
        );
    }

    pub(super) fn hardware(&mut self) {
        let from =
            |origin| self.filmed(0).into_iter().filter(|episode| episode.origin == Some(origin)).collect::<Vec<_>>();
        let Some(pair) = best_pair(&from(Origin::Simulated), &from(Origin::Recorded)) else { return };
        let tiles = vec![tile(pair[0], "Simulation"), tile(pair[1], "Hardware")];
        self.tiles(
            "hardware",
            "Simulation against hardware",
            likeness(pair),
            "On the left, simulation. On the right, the real machine.",
            tiles,
        );
    }

    pub(super) fn failure(&mut self) {
        let failed = self.filmed(0).into_iter().filter(|it| it.ending.as_ref().is_some_and(|ending| !ending.succeeded));
        let first = failed.min_by_key(|episode| episode.signals.is_none());
        let Some((episode, whose)) = self.chosen("failure").or(first.map(|it| (it, String::new()))) else {
            return self.leave_out("A rollout that fails", "mark one as failed in Review");
        };
        let line =
            match episode.ending.as_ref().filter(|ending| !ending.succeeded).map(|it| it.failure.replace('_', " ")) {
                None => format!("Here is one attempt{whose}, slowed down."),
                Some(kind) if kind.is_empty() => format!("Here is one failure{whose}, slowed down."),
                Some(kind) => format!("Here is one failure{whose}, slowed down: {kind}."),
            };
        self.beat(
            "failure",
            "One failure, slowed down",
            line,
            ROLLOUT_SECONDS,
            Picture::Failure(episode.clone().into()),
        );
    }
}

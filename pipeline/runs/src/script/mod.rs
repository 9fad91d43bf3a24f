//! Drafts the acts. Every number that is said or shown is computed here, and kept as a fact with its files.

mod curve;
mod grid;
mod learning;
mod metric;
mod results;
mod rollouts;

use std::{collections::HashSet, path::PathBuf};

use shotlock_model::words;
use shotlock_timeline::explain::{
    ACTS, Audience, Body, CARD_FIELDS, Explainer, Fact, Figure, FilmSettings, METHOD_ACT, facts_named, listed, number,
    read_aloud, seconds_for_line, with_facts,
};

use crate::{Episode, Study};

const MOST_PLANS: usize = 4;
const MOST_METHOD_POINTS: usize = 5;
const MOST_NAMED: usize = 5;

#[derive(Debug, Clone)]
pub enum Picture {
    Figure(Figure),
    Rollout(Box<Episode>),
    /// A failed rollout, which is shown slowed down and annotated.
    Failure(Box<Episode>),
}

/// One shot.
#[derive(Debug, Clone)]
pub struct Beat {
    /// The key stays the same from draft to draft.
    pub key: &'static str,
    pub act: &'static str,
    pub sentence: String,
    pub line: Option<String>,
    pub seconds: f64,
    pub picture: Picture,
}

#[derive(Debug, Default)]
pub struct Script {
    pub title: String,
    pub beats: Vec<Beat>,
    pub facts: Vec<Fact>,
    pub missing: Vec<String>,
    pub left_out: Vec<String>,
    pub untested: Vec<String>,
    pub warnings: Vec<String>,
}

struct Writer<'a> {
    study: &'a Study,
    explainer: &'a Explainer,
    settings: FilmSettings,
    script: Script,
    act: &'static str,
    explained: HashSet<&'static str>,
}

fn capitalised(text: &str) -> String {
    let mut chars = text.trim().chars();
    chars.next().into_iter().flat_map(char::to_uppercase).chain(chars).collect()
}

fn as_sentence(text: &str) -> String {
    capitalised(text) + if text.trim_end().ends_with(['.', '!', '?', '。']) { "" } else { "." }
}

impl Script {
    pub fn of(study: &Study, explainer: &Explainer) -> Self {
        let first = Self::drafted(study, explainer);
        if explainer.card.values().chain(explainer.found.values()).all(|text| facts_named(text).next().is_none()) {
            return first;
        }
        // The task card names facts, which only a draft works out.
        let mut filled = explainer.clone();
        filled
            .card
            .values_mut()
            .chain(filled.found.values_mut())
            .for_each(|text| *text = with_facts(text, &first.facts));
        Self::drafted(study, &filled)
    }

    fn drafted(study: &Study, explainer: &Explainer) -> Self {
        let mut writer = Writer {
            study,
            explainer,
            settings: explainer.settings(),
            script: Self::default(),
            act: ACTS[0],
            explained: HashSet::new(),
        };
        let acts: [&[fn(&mut Writer)]; 5] = [
            &[|it| it.title(), |it| it.task_card(), |it| it.rollout(), |it| it.senses(), |it| it.wall()],
            &[|it| it.method()],
            &[|it| it.curves(), |it| it.early_and_late()],
            &[|it| it.success(), |it| it.methods(), |it| it.hardware(), |it| it.failure_types(), |it| it.failure()],
            &[|it| it.stages(), |it| it.next()],
        ];
        for (act, beats) in [ACTS[0], METHOD_ACT, ACTS[1], ACTS[2], ACTS[3]].into_iter().zip(acts) {
            writer.act = act;
            beats.iter().for_each(|beat| beat(&mut writer));
        }
        writer.script
    }
}

impl Writer<'_> {
    fn given(&self, field: &str) -> Option<String> {
        self.explainer.field(field).cloned()
    }

    fn is_for_reviewers(&self) -> bool {
        self.settings.audience == Audience::Reviewers
    }

    fn warn(&mut self, warning: String) {
        self.script.warnings.push(warning);
    }

    /// Makes a placeholder for `words`. `how` says what would fill it in.
    fn placeholder(&mut self, words: &str, how: &str) -> String {
        self.script.missing.push(format!("{words} ({how})"));
        format!("[{words}]")
    }

    /// What a person wrote, else what the logs say, else a placeholder.
    fn field(&mut self, field: &str, logged: Option<String>) -> String {
        let asks = CARD_FIELDS.iter().find(|(name, ..)| *name == field).map_or(field, |(.., asks)| asks);
        self.given(field).or(logged).unwrap_or_else(|| self.placeholder(asks, &format!("the field {field}")))
    }

    /// Returns `term`, followed by its `meaning` the first time that it is used. Reviewers need no meanings.
    fn term(&mut self, term: &'static str, meaning: &str) -> String {
        if !self.is_for_reviewers() && self.explained.insert(term) { format!("{term}{meaning}") } else { term.into() }
    }

    fn name(&self, method: usize) -> String {
        self.study.name_of(method, self.explainer.anonymous)
    }

    /// Records a fact, and returns its value for use in a line.
    fn fact<'f>(
        &mut self,
        name: String,
        value: String,
        how: &str,
        files: impl IntoIterator<Item = &'f PathBuf>,
    ) -> String {
        self.script.facts.retain(|fact| fact.name != name);
        self.script.facts.push(Fact { name, value: value.clone(), how: how.into(), files: self.study.names(files) });
        value
    }

    fn beat(&mut self, key: &'static str, sentence: &str, line: String, least_seconds: f64, picture: Picture) {
        let line = words::non_empty(&read_aloud(&line));
        let seconds = line.as_deref().map_or(0.0, seconds_for_line).max(least_seconds);
        let beat = Beat {
            key,
            act: self.act,
            sentence: sentence.into(),
            line,
            seconds: (seconds * 4.0).ceil() / 4.0,
            picture,
        };
        self.script.beats.push(beat);
    }

    fn figure(&mut self, key: &'static str, [heading, note]: [String; 2], line: String, body: Body) {
        let seconds = match body {
            Body::Title => 3.0,
            Body::Tiles(_) => 4.0,
            Body::Grid(_) => 6.0,
            _ => 5.0,
        };
        self.beat(
            key,
            &heading.clone(),
            line,
            seconds,
            Picture::Figure(Figure { act: self.act.into(), heading, note, body, theme: self.settings.theme }),
        );
    }

    /// A slide that has nothing to show is left out, and the person is told what would bring it in.
    fn leave_out(&mut self, words: &str, how: &str) {
        self.placeholder(words, how);
        self.script.left_out.extend(self.script.missing.last().cloned());
    }

    fn environment(&self) -> Option<String> {
        self.study.methods[0].runs.iter().find_map(|run| run.environment.clone())
    }

    fn title(&mut self) {
        self.script.title = self.field("title", self.environment());
        let authors =
            if self.explainer.anonymous { Some("Anonymous submission".into()) } else { self.given("authors") };
        self.figure("title", [self.script.title.clone(), authors.unwrap_or_default()], String::new(), Body::Title);
    }

    fn task_card(&mut self) {
        let ours = &self.study.methods[0];
        let mut seen = HashSet::new();
        let tasks: Vec<_> = ours.runs.iter().flat_map(|run| &run.tasks).filter(|task| seen.insert(*task)).collect();
        let has_several = tasks.len() > 1 && self.given("task").is_none();
        let task = if has_several {
            let files = ours.runs.iter().filter(|run| !run.tasks.is_empty()).map(|run| &run.path);
            let count =
                self.fact("Tasks".into(), number(tasks.len() as f64), "The different tasks of the episodes", files);
            Some(format!("{count} tasks, such as: {}", tasks[0]))
        } else {
            self.given("task").or(tasks.first().map(|task| task.to_string()))
        };
        let kinds = self.failures().into_iter().map(|(kind, _)| kind).filter(|kind| !kind.is_empty()).take(4);
        let logged = [
            ("task", task.clone()),
            ("success", None),
            ("failures", words::non_empty(&kinds.collect::<Vec<_>>().join("; "))),
        ];
        let label = |field: &str| {
            CARD_FIELDS.iter().find(|(name, ..)| *name == field).map_or("", |(_, label, _)| label).to_owned()
        };
        let mut rows: Vec<_> =
            logged.into_iter().map(|(field, logged)| [label(field), capitalised(&self.field(field, logged))]).collect();
        let tried = ours
            .episodes
            .iter()
            .filter(|it| it.is_in_table)
            .filter_map(|it| Some((it.checkpoint.as_ref()?.0, &it.file)));
        let last = tried.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|_| self.given("checkpoint").is_none());
        let checkpoint = last.map(|(steps, file)| {
            self.fact("Checkpoint".into(), format!("{} steps", number(steps)), "The last in the table", [file])
        });
        let versions = [("environment", self.environment()), ("reward", None), ("checkpoint", checkpoint)];
        let versions =
            versions.map(|(field, logged)| format!("{}: {}", label(field), self.field(field, logged))).join("\n");
        rows.push(["Versions".into(), versions]);
        let said = [
            task.map(|task| if has_several { format!("There are {task}") } else { format!("The task: {task}") }),
            self.given("success").map(|success| format!("Success: {success}")),
        ];
        let line = said.iter().flatten().map(|part| as_sentence(part)).collect::<Vec<_>>().join(" ");
        self.figure("task", ["What has to be done".into(), String::new()], line, Body::Rows(rows));
    }

    /// The other methods, as in "A, B and C".
    fn baselines(&self) -> Option<String> {
        let names: Vec<_> = (1..self.study.methods.len()).map(|method| self.name(method)).collect();
        Some(match names.split_last()? {
            (only, []) => format!("The baseline is {only}"),
            (last, others) if others.len() < MOST_NAMED => {
                format!("The baselines are {} and {last}", others.join(", "))
            }
            (_, others) => {
                format!("The baselines are {} and {} more", others[..MOST_NAMED].join(", "), names.len() - MOST_NAMED)
            }
        })
    }

    fn method(&mut self) {
        let given = self.given("method");
        if given.is_none() && !self.is_for_reviewers() {
            return;
        }
        let differences = self.given("methods").filter(|_| self.is_for_reviewers());
        let own = given.iter().chain(&differences).flat_map(|text| listed(text, &[';'])).map(capitalised);
        let mut points: Vec<_> = own.collect();
        if points.len() > MOST_METHOD_POINTS {
            self.warn(format!(
                "Only the first {MOST_METHOD_POINTS} points of the method fit, and the rest are left out."
            ));
            points.truncate(MOST_METHOD_POINTS);
        }
        points.extend(self.baselines().filter(|_| self.is_for_reviewers()));
        if points.is_empty() {
            return self.leave_out("How your method works", "the field method, or a slide of your own");
        }
        let line = Vec::from_iter(points.iter().map(|point| as_sentence(point))).join(" ");
        let heading = if given.is_some() { "How it works" } else { "What is compared" };
        self.figure("method", [heading.into(), String::new()], line, Body::Points(points));
    }

    fn next(&mut self) {
        let Some(given) = self.given("next") else { return self.leave_out("What comes next", "the field next") };
        let mut plans = listed(&given, &[';']);
        if plans.len() > MOST_PLANS {
            self.script
                .warnings
                .push(format!("Only the first {MOST_PLANS} next steps fit, and the rest are left out."));
            plans.truncate(MOST_PLANS);
        }
        let line = as_sentence(&format!("Next: {}", plans.join("; ")));
        let points = plans.into_iter().map(capitalised).collect();
        self.figure("next", ["Next steps".into(), String::new()], line, Body::Points(points));
    }
}

impl Study {
    /// A name that came from a folder may give its authors away.
    pub fn name_of(&self, method: usize, is_anonymous: bool) -> String {
        match &self.methods[method] {
            own if own.is_named => own.name.clone(),
            _ if self.methods.len() == 1 => "The agent".into(),
            own if !is_anonymous && !own.name.is_empty() => {
                own.name.split('_').filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
            }
            _ => format!("Method {}", char::from(b'A' + (method % 26) as u8)),
        }
    }
}

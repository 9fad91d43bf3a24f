//! Runs and episodes, grouped into the methods that are compared.

use std::{
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
};

use shotlock_model::{Error, Result, path::with_slashes};
use shotlock_timeline::explain::RunSource;

use crate::{
    Episode, Run, Series, Unit, naming,
    read::{self, OF_RUN, read},
    resuming,
};

/// The most videos that become takes. They are spread over the kinds of episode.
const MOST_ROLLOUTS: usize = 48;
/// Videos were recorded during training where their numbers reach this share of the training log, or exceed the most
/// steps that a test has.
const LEAST_SHARE_OF_TRAINING: f64 = 0.2;
const MOST_STEPS_OF_A_TEST: f64 = 20_000.0;

#[derive(Debug, Default)]
pub struct Study {
    /// The first method is the one that the film is about.
    pub methods: Vec<Method>,
    pub warnings: Vec<String>,
    /// The files and folders that the sources stand for.
    pub paths: Vec<PathBuf>,
    /// The folder that files are named relative to.
    root: PathBuf,
}

#[derive(Debug, Default)]
pub struct Method {
    pub name: String,
    /// Whether a person chose the method's name. A folder's name may give away who ran it.
    pub is_named: bool,
    pub runs: Vec<Run>,
    pub episodes: Vec<Episode>,
}

/// One file may hold several runs, as a chart from W&B does.
fn apart(mut run: Run) -> Vec<Run> {
    let (of_others, own): (Vec<_>, _) =
        std::mem::take(&mut run.series).into_iter().partition(|it| it.name.contains(OF_RUN));
    let (folder, mut others) = (run.path.clone(), Vec::<Run>::new());
    for series in of_others {
        let (name, metric) = series.name.rsplit_once(OF_RUN).unwrap_or_default();
        let (path, name) = (folder.join(name.replace('/', " ")), metric.into());
        match others.iter_mut().find(|run| run.path == path) {
            Some(run) => run.series.push(Series { name, ..series }),
            None => others.push(Run { path, series: vec![Series { name, ..series }], ..Run::default() }),
        }
    }
    others.iter_mut().for_each(Run::settle_units);
    [Run { series: own, ..run }].into_iter().chain(others).collect()
}

fn matching(pattern: &Path) -> Result<Vec<PathBuf>> {
    if pattern.exists() {
        return Ok(vec![pattern.into()]);
    }
    let found: Vec<_> = glob::glob(&pattern.to_string_lossy()).into_iter().flatten().flatten().collect();
    if found.is_empty() {
        Err(Error::not_found("there is nothing of that name.").about(pattern.display()))
    } else {
        Ok(found)
    }
}

impl Run {
    /// Whether this run is a tracker's copy of the event file that `other` was read from.
    fn is_copy_of(&self, other: &Self) -> bool {
        let ends_alike = |own: &Series| {
            let theirs = other.series.iter().find(|series| series.name == own.name)?;
            let ([step, value], [their_step, their_value]) = (*own.points.last()?, *theirs.points.last()?);
            Some(step == their_step && (value - their_value).abs() <= 1e-5 * value.abs())
        };
        let alike = || self.series.iter().filter_map(ends_alike);
        self.tracked.is_some()
            && other.tracked.is_none()
            && alike().filter(|&is_so| is_so).count() * 2 > alike().count()
    }
}

impl Method {
    /// The number in a video's name is a moment of training only where the name or the logs bear that out. The
    /// episodes of a test are numbered in the same way, and all show one checkpoint.
    fn undate_tests(&mut self) {
        let series = || self.runs.iter().flat_map(|run| &run.series);
        let steps = series().filter(|series| series.unit == Unit::Steps).map(Series::end).fold(0.0, f64::max);
        let has_each_episode =
            |series: &&Series| series.name.starts_with("episode/") || series.name.contains("episodic");
        let episodes = series().filter(has_each_episode).map(|series| series.points.len()).max().unwrap_or(0) as f64;
        let mut last_by_folder = HashMap::<_, f64>::new();
        for episode in self.episodes.iter().filter(|episode| !episode.is_in_table) {
            let last = last_by_folder.entry(episode.file.with_file_name("")).or_default();
            *last = episode.checkpoint.as_ref().map_or(*last, |(number, _)| last.max(*number));
        }
        for episode in self.episodes.iter_mut().filter(|episode| !episode.is_in_table) {
            let near_names = episode.file.iter().rev().take(2).map(|part| part.to_string_lossy().to_lowercase());
            let near_names: String = near_names.collect();
            let last = last_by_folder[&episode.file.with_file_name("")];
            let counts_episodes = episode.checkpoint.as_ref().is_some_and(|(_, words)| words.starts_with("Episode"));
            let logged = if counts_episodes { episodes } else { steps };
            let is_borne_out = logged > 0.0 && last >= LEAST_SHARE_OF_TRAINING * logged
                || !counts_episodes && last > MOST_STEPS_OF_A_TEST;
            let is_test = ["eval", "test", "trained"].iter().any(|word| near_names.contains(word));
            if is_test || !(near_names.contains("train") || is_borne_out) {
                episode.checkpoint = None;
            }
        }
    }
}

impl Study {
    /// Reads the sources, with relative paths counted from `base`. A source that cannot be read is only a warning, as
    /// long as another can be read.
    pub fn read(sources: &[RunSource], base: &Path) -> Result<Self> {
        let (mut study, mut runs, mut paths) = (Self::default(), Vec::<(Option<&String>, Run)>::new(), Vec::new());
        for source in sources {
            for path in matching(&base.join(&source.path))? {
                let found =
                    read(&path).unwrap_or_else(|error| vec![Run { warnings: vec![error.message], ..Run::default() }]);
                for run in found.into_iter().flat_map(apart) {
                    // A run may be named twice: with its folder, and again to give it a method.
                    match runs
                        .iter_mut()
                        .find(|(_, other)| other.path == run.path && !other.is_empty() && !run.is_empty())
                    {
                        Some((method, _)) => *method = source.method.as_ref().or(*method),
                        None => runs.push((source.method.as_ref(), run)),
                    }
                }
                paths.push(path);
            }
        }
        study.warnings = runs.iter_mut().flat_map(|(_, run)| std::mem::take(&mut run.warnings)).collect();
        let is_kept: Vec<_> = runs
            .iter()
            .map(|(_, run)| !run.is_empty() && !runs.iter().any(|(_, other)| run.is_copy_of(other)))
            .collect();
        let runs: Vec<_> = runs.into_iter().zip(is_kept).filter_map(|(run, is_kept)| is_kept.then_some(run)).collect();
        if runs.is_empty() {
            return Err(Error::bad_input(if study.warnings.is_empty() {
                "Name at least one run.".into()
            } else {
                study.warnings.join("\n")
            }));
        }
        study.root = paths[0]
            .ancestors()
            .skip(1)
            .find(|folder| paths.iter().all(|path| path.starts_with(folder)))
            .unwrap_or(base)
            .into();
        study.paths = paths;
        let (named, mut runs): (Vec<_>, Vec<_>) = runs.into_iter().unzip();
        read::drop_videos_that_tables_name(&mut runs);
        // Logs and trials lie in folders of their own, so a run's name only has to differ from those of its own kind.
        let (with_logs, without): (Vec<_>, Vec<_>) =
            named.into_iter().zip(runs).partition(|(_, run)| !run.series.is_empty());
        let own_names =
            [&with_logs, &without].map(|runs| naming::methods(&Vec::from_iter(runs.iter().map(|(_, run)| run))));
        let runs: Vec<_> = with_logs.into_iter().chain(without).zip(own_names.concat()).collect();
        // What a group has renamed is renamed in the tables too, and in the folders of its trials.
        let renamed: HashMap<_, _> =
            runs.iter().filter_map(|((name, _), own)| Some((own.to_lowercase(), (*name)?.clone()))).collect();
        let is_group =
            |name: &str| sources.iter().flat_map(|it| &it.method).any(|group| group.eq_ignore_ascii_case(name));
        let known_as = |name: &str| {
            renamed.get(&name.to_lowercase()).filter(|_| !is_group(name)).map_or(name, String::as_str).to_owned()
        };
        let in_tables = runs
            .iter()
            .flat_map(|((_, run), _)| &run.episodes)
            .flat_map(|episode| &episode.method)
            .map(|name| known_as(name));
        sources
            .iter()
            .flat_map(|source| source.method.clone())
            .chain(in_tables)
            .for_each(|name| study.method(&name).is_named = true);
        let tried: HashSet<_> =
            runs.iter().filter(|((_, run), _)| run.has_own_trials()).map(|(_, own)| own.clone()).collect();
        let mut unclaimed = Vec::new();
        for (nth, ((named, mut run), own)) in runs.into_iter().enumerate() {
            let is_known = study.methods.iter().any(|method| method.name.eq_ignore_ascii_case(&known_as(&own)));
            let name = match (named, study.methods.first()) {
                (Some(named), _) => named.clone(),
                _ if !run.series.is_empty() => own,
                (_, Some(first)) if !(is_known || tried.len() > 1 && run.has_own_trials()) => {
                    unclaimed.extend(run.episodes.iter().any(|it| it.method.is_none()).then(|| run.path.clone()));
                    first.name.clone()
                }
                _ => known_as(&own),
            };
            for episode in std::mem::take(&mut run.episodes) {
                let name = episode.method.as_deref().map_or(name.clone(), known_as);
                study.method(&name).episodes.push(Episode { run: nth, ..episode });
            }
            study.method(&name).runs.push(run);
        }
        if study.methods.len() > 1 {
            let told = |path: &PathBuf| {
                format!(
                    "The episodes in {} name no method, and count for {}. If they are another's, group them with its runs.",
                    path.display(),
                    study.methods[0].name
                )
            };
            study.warnings.extend(Vec::from_iter(unclaimed.iter().map(told)));
        }
        study.methods.retain(|method| !method.runs.is_empty() || !method.episodes.is_empty());
        for method in &mut study.methods {
            method.runs = resuming::joined(std::mem::take(&mut method.runs));
            method.undate_tests();
        }
        study.methods.sort_by_key(|method| !method.name.eq_ignore_ascii_case("ours"));
        Ok(study)
    }

    fn method(&mut self, name: &str) -> &mut Method {
        let place =
            self.methods.iter().position(|method| method.name.eq_ignore_ascii_case(name)).unwrap_or_else(|| {
                self.methods.push(Method { name: name.into(), ..Method::default() });
                self.methods.len() - 1
            });
        &mut self.methods[place]
    }

    /// Every episode that has a video, each with whether it is among the few that become takes.
    pub fn filmed(&mut self) -> Vec<(&mut Episode, bool)> {
        let (mut seen, mut ranked) = (HashMap::<_, usize>::new(), Vec::new());
        for (nth, method) in self.methods.iter_mut().enumerate() {
            let last = method.episodes.iter().flat_map(|it| &it.checkpoint).map(|it| it.0).fold(f64::MIN, f64::max);
            for it in method.episodes.iter_mut().filter(|episode| episode.video.is_some()) {
                let is_last = it.checkpoint.as_ref().map(|it| it.0 == last);
                let kind = format!("{:?}", (nth, &it.ending, &it.condition, it.held_out, it.origin, is_last));
                ranked.push((*seen.entry(kind).and_modify(|count| *count += 1).or_default(), it));
            }
        }
        let mut order: Vec<_> = (0..ranked.len()).collect();
        order.sort_by_key(|&at| ranked[at].0);
        order.truncate(MOST_ROLLOUTS);
        ranked.into_iter().enumerate().map(|(at, (_, episode))| (episode, order.contains(&at))).collect()
    }

    /// The distinct names of the files, relative to the study's root, and written alike on every system.
    pub(crate) fn names<'a>(&self, files: impl IntoIterator<Item = &'a PathBuf>) -> Vec<String> {
        let inside = files.into_iter().map(|file| file.strip_prefix(&self.root).unwrap_or(file));
        let names = inside.map(with_slashes);
        names.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
    }
}

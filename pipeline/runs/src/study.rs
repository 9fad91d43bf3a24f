//! Runs and episodes, grouped into the methods that are compared.

use std::{
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
};

use shotlock_model::{Error, Result, explain::RunSource};

use crate::{
    Episode, Run, Series,
    naming::method_in,
    read::{self, OF_RUN, read},
};

/// So many videos become takes. They are spread over the kinds of episode.
const MOST_ROLLOUTS: usize = 48;

#[derive(Debug, Default)]
pub struct Study {
    /// The first is the one that the film is about.
    pub methods: Vec<Method>,
    pub warnings: Vec<String>,
    /// The files and folders that the sources stand for.
    pub paths: Vec<PathBuf>,
    /// Files are named from here.
    root: PathBuf,
}

#[derive(Debug, Default)]
pub struct Method {
    pub name: String,
    /// A person chose its name. A folder's may give away who ran it.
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

impl Study {
    /// Paths that are not whole count from `base`. A source that cannot be read is a warning, while any other can.
    pub fn read(sources: &[RunSource], base: &Path) -> Result<Self> {
        let (mut study, mut runs, mut paths) = (Self::default(), Vec::<(Option<&String>, Run)>::new(), Vec::new());
        for source in sources {
            for path in matching(&base.join(&source.path))? {
                let found =
                    read(&path).unwrap_or_else(|error| vec![Run { warnings: vec![error.message], ..Run::default() }]);
                for run in found.into_iter().flat_map(apart) {
                    // A run may be named twice: with its folder, and again to give it a method.
                    match runs.iter_mut().find(|(_, other)| other.path == run.path && !run.is_empty()) {
                        Some((method, _)) => *method = source.method.as_ref().or(*method),
                        None => runs.push((source.method.as_ref(), run)),
                    }
                }
                paths.push(path);
            }
        }
        study.warnings = runs.iter_mut().flat_map(|(_, run)| std::mem::take(&mut run.warnings)).collect();
        runs.retain(|(_, run)| !run.is_empty());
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
        // What a group has renamed is renamed in the tables too, and in the folders of its trials.
        let renamed: HashMap<_, _> = named
            .iter()
            .zip(&runs)
            .filter_map(|(name, run)| Some((method_in(&run.path).to_lowercase(), (*name)?.clone())))
            .collect();
        let is_group =
            |name: &str| sources.iter().flat_map(|it| &it.method).any(|group| group.eq_ignore_ascii_case(name));
        let known_as = |name: &str| {
            renamed.get(&name.to_lowercase()).filter(|_| !is_group(name)).map_or(name, String::as_str).to_owned()
        };
        let in_tables =
            runs.iter().flat_map(|run| &run.episodes).flat_map(|episode| &episode.method).map(|name| known_as(name));
        sources
            .iter()
            .flat_map(|source| source.method.clone())
            .chain(in_tables)
            .for_each(|name| study.method(&name).is_named = true);
        let tried: HashSet<_> =
            runs.iter().filter(|run| run.has_own_trials()).map(|run| method_in(&run.path)).collect();
        let (with_logs, without): (Vec<_>, Vec<_>) =
            named.into_iter().zip(runs).partition(|(_, run)| !run.series.is_empty());
        let mut unclaimed = Vec::new();
        for (nth, (named, mut run)) in with_logs.into_iter().chain(without).enumerate() {
            let own = method_in(&run.path);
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
                format!("The episodes in {} name no method, and count for {}.", path.display(), study.methods[0].name)
            };
            study.warnings.extend(Vec::from_iter(unclaimed.iter().map(told)));
        }
        study.methods.retain(|method| !method.runs.is_empty() || !method.episodes.is_empty());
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

    /// Each once, and with no more of its path than tells it from the others.
    pub(crate) fn names<'a>(&self, files: impl IntoIterator<Item = &'a PathBuf>) -> Vec<String> {
        let names =
            files.into_iter().map(|file| file.strip_prefix(&self.root).unwrap_or(file).to_string_lossy().into_owned());
        names.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
    }
}

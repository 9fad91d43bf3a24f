//! Runs and episodes, grouped into the methods that are compared.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use shotlock_model::{Error, Result, explain::RunSource};

use crate::{Episode, Run, Series, read};

/// So many videos become takes. They are spread over the kinds of episode.
const MOST_ROLLOUTS: usize = 48;

#[derive(Debug, Default)]
pub struct Study {
    /// The first is the one that the film is about.
    pub methods: Vec<Method>,
    pub warnings: Vec<String>,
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

/// `ppo` for `ppo_3`, for `ppo/seed3` and for `ppo1729642919`, but `td3` for `td3_1`.
fn method_in(path: &Path) -> String {
    const STAMP_DIGITS: usize = 4;
    let stem = |name: &std::ffi::OsStr| {
        let name = name.to_string_lossy();
        let bare = name.trim_end_matches(|c: char| c.is_ascii_digit() || "._- ".contains(c));
        let digits = name[bare.len()..].chars().take_while(char::is_ascii_digit).count();
        let counted = ["seed", "run", "_s", "-s"].iter().find_map(|word| bare.strip_suffix(word));
        let own = if bare.is_empty() || digits >= STAMP_DIGITS { bare } else { &name[..bare.len() + digits] };
        Some(counted.unwrap_or(own).trim_end_matches(['_', '-', ' ']).to_owned()).filter(|stem| !stem.is_empty())
    };
    let folder = if path.is_file() { path.parent().unwrap_or(path) } else { path };
    folder.ancestors().filter_map(Path::file_name).find_map(stem).unwrap_or_default()
}

/// A chart from W&B holds several runs, in columns named `RUN - METRIC`.
fn apart(run: Run) -> Vec<Run> {
    if run.series.is_empty() || !run.series.iter().all(|series| series.name.contains(" - ")) {
        return vec![run];
    }
    let mut runs = vec![Run { series: Vec::new(), ..run.clone() }];
    for series in run.series {
        let (name, metric) = series.name.rsplit_once(" - ").unwrap_or_default();
        let (path, series) = (PathBuf::from(name.replace('/', " ")), Series { name: metric.into(), ..series.clone() });
        match runs.iter_mut().find(|run| run.path == path) {
            Some(run) => run.series.push(series),
            None => runs.push(Run { path, series: vec![series], ..Run::default() }),
        }
    }
    runs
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
        let (named, mut runs): (Vec<_>, Vec<_>) = runs.into_iter().unzip();
        read::drop_videos_that_tables_name(&mut runs);
        let in_tables = runs.iter().flat_map(|run| &run.episodes).flat_map(|episode| &episode.method);
        sources
            .iter()
            .flat_map(|source| &source.method)
            .chain(in_tables)
            .for_each(|name| study.method(name).is_named = true);
        let (with_logs, without): (Vec<_>, Vec<_>) =
            named.into_iter().zip(runs).partition(|(_, run)| !run.series.is_empty());
        for (named, mut run) in with_logs.into_iter().chain(without) {
            let first = study.methods.first().filter(|_| run.series.is_empty()).map(|first| first.name.clone());
            let name = named.cloned().or(first).unwrap_or_else(|| method_in(&run.path));
            for episode in std::mem::take(&mut run.episodes) {
                study.method(episode.method.as_ref().unwrap_or(&name)).episodes.push(episode);
            }
            study.method(&name).runs.push(run);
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_method_is_named_without_its_seed_or_stamp() {
        let paths = ["ppo_3", "ppo/seed3", "ppo/12", "ppo-s1", "ppo1729642919.4", "td3_1", "gpt2", "sac_v2_2026-01-05"];
        assert_eq!(
            paths.map(|path| method_in(path.as_ref())),
            ["ppo", "ppo", "ppo", "ppo", "ppo", "td3", "gpt2", "sac_v2"]
        );
    }
}

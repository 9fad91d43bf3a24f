//! What earlier runs of QC still say of the project, and how a new run joins them.
//!
//! A run is kept with its cut and preset. It replaces the same passes of the same cut and preset, and leaves the rest.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    sync::Arc,
};

use shotlock_api::*;
use shotlock_support::key_of;

use crate::{
    Form, Run, Scope, Snapshot,
    runs::{Basis, Stamp},
};

/// The most runs that are kept. Each holds the findings of one cut with one preset. Past this many, the oldest are
/// dropped.
const MOST_RUNS: usize = 64;

pub(crate) fn short_key(value: &impl serde::Serialize) -> u64 {
    key_of(value).as_bytes().first_chunk().map_or(0, |start| u64::from_le_bytes(*start))
}

/// The fields that decide which frames of a take are seen, and how they look.
fn seen(clip: &ItemEdit) -> ItemEdit {
    let ItemEdit { skip, frames, speed, hold, framing, stretch, ramp, crop, placing, grade, matched, lut, .. } =
        clip.clone();
    ItemEdit {
        skip,
        frames,
        speed,
        hold,
        framing,
        stretch,
        ramp,
        crop,
        placing,
        grade,
        matched,
        lut,
        ..ItemEdit::default()
    }
}

/// For each shot that the cut does not simply play through, a hash of all that decides which of its frames are seen.
fn shot_stamps(edit: &Edit, draft: &Draft) -> BTreeMap<ShotId, u64> {
    let mut shown: HashMap<_, Vec<_>> = draft.shots.iter().map(|shot| (&shot.id, Vec::new())).collect();
    for (index, item) in edit.clips().enumerate() {
        let Some(own) = item.shot.as_ref().and_then(|shot| shown.get_mut(shot)) else { continue };
        let next = edit.items.get(index + 1).filter(|next| next.transition == Transition::Dissolve);
        own.push((seen(item), next.map(|next| next.transition_frames), edit.aspect));
    }
    let plain = [(ItemEdit::default(), None, None)];
    shown.into_iter().filter(|(_, own)| *own != plain).map(|(shot, own)| (shot.clone(), short_key(&own))).collect()
}

/// The project as it stands, as far as that decides whether a run still holds.
#[derive(Default)]
pub struct Present {
    basis: Basis,
    shots: HashMap<TakeId, ShotId>,
    /// Each cut's stamp, by the cut's name.
    stamps: HashMap<String, Stamp>,
    in_main: HashSet<ShotId>,
    written: HashMap<ShotId, u64>,
}

impl Present {
    pub(crate) fn of(snapshot: &Snapshot) -> Self {
        let (project, draft) = (&snapshot.project, &*snapshot.draft);
        let (walk, leads) = (snapshot.walk_or_plain(), snapshot.leads());
        let (mut basis, mut shots) = (Basis::new(), HashMap::new());
        for shot in &draft.shots {
            for pick in walk.slots(&shot.id).filter_map(|slot| leads.get(&slot)).filter(|lead| lead.is_picked) {
                basis.push((pick.id, pick.first_frame, pick.trimmed_frames.unwrap_or(shot.frames(project.rate))));
                shots.insert(pick.id, shot.id.clone());
            }
        }
        let (explainer, mut cuts) = (snapshot.explainer.as_deref(), Vec::clone(&snapshot.cuts));
        let Draft { look, cast, .. } = snapshot.frozen();
        let hash_shots = || draft.shots.iter().map(|shot| (shot.id.clone(), short_key(shot))).collect();
        let written = snapshot.of_draft.shot_hashes.get_or_init(hash_shots);
        let mut film = short_key(&(project.size, project.rate, look, cast, &written, &basis, explainer));
        // Stored runs hold this key, and most were made with no strictness set.
        if project.strictness != Strictness::Normal {
            film = short_key(&(film, project.strictness));
        }
        if cuts.iter().all(|edit| edit.name != MAIN_CUT) {
            cuts.push(Edit::named(MAIN_CUT));
        }
        let (mut stamps, mut in_main) = (HashMap::new(), HashSet::new());
        for stored in cuts {
            let whole = short_key(&(film, &stored));
            let edit = stored.following(&draft.shots);
            if edit.name == MAIN_CUT {
                in_main.extend(edit.shots().into_iter().cloned());
            }
            stamps.insert(edit.name.clone(), Stamp { whole, shots: shot_stamps(&edit, draft) });
        }
        Self { basis, shots, stamps, in_main, written: written.iter().cloned().collect() }
    }

    pub fn run(&self, scope: Scope, report: QcReport) -> Run {
        let faulty = report.findings.iter().flat_map(|finding| &finding.shot);
        Run {
            written: faulty.filter_map(|shot| Some((shot.clone(), *self.written.get(shot)?))).collect(),
            report,
            basis: self.basis.clone(),
            stamp: self.stamps.get(&scope.cut).cloned().unwrap_or_default(),
            scope,
        }
    }

    fn is_current(&self, run: &Run) -> bool {
        self.stamps.get(&run.scope.cut).is_some_and(|now| now.whole == run.stamp.whole)
    }

    /// The picks that `run` checked, and that a cut with this stamp still shows as they were then.
    fn unchanged(&self, run: &Run, stamp: Option<&Stamp>) -> HashSet<TakeId> {
        let Some(stamp) = stamp else { return HashSet::new() };
        let (then, checked) = (HashSet::<_>::from_iter(&run.basis), HashSet::<_>::from_iter(&run.report.checked));
        let is_same = |pick: &&(TakeId, u32, u32)| {
            let shot = &self.shots[&pick.0];
            then.contains(pick) && checked.contains(&pick.0) && run.stamp.shots.get(shot) == stamp.shots.get(shot)
        };
        self.basis.iter().filter(is_same).map(|pick| pick.0).collect()
    }

    /// Adds a run to the kept runs. A run that a person asked for goes first, and an export's run leaves the order as
    /// it is.
    pub fn keep(&self, runs: &mut Vec<Run>, mut new: Run, is_asked_for: bool) {
        let is_its_like = |old: &Run| old.scope == new.scope && old.report.preset == new.report.preset;
        let place = if is_asked_for { 0 } else { runs.iter().position(is_its_like).unwrap_or(runs.len()) };
        let mut carried = Vec::new();
        for old in runs.iter_mut().filter(|old| old.scope.form != Form::File) {
            let (is_like, is_current) = (is_its_like(old), self.is_current(old));
            let mut same = self.unchanged(old, Some(&new.stamp));
            let shows_alike = (old.scope.form == Form::Dataset) == (new.scope.form == Form::Dataset);
            let judged: HashSet<_> = new.report.checked.iter().filter(|_| shows_alike).collect();
            same.retain(|take| judged.contains(take));
            let (is_of_its_cut, has_its_preset) =
                (old.scope.cut == new.scope.cut, old.report.preset == new.report.preset);
            let QcReport { findings, skipped, passes, summaries, .. } = &mut old.report;
            findings.retain(|finding| {
                if !new.report.passes.contains(&finding.pass) {
                    return true;
                }
                let is_judged_again = match finding.take {
                    Some(take) => same.contains(&take),
                    None => is_of_its_cut,
                };
                if is_judged_again && new.report.skipped.iter().any(|it| leaves_out(it, finding)) {
                    // A check that could not run this time says nothing against what it found before.
                    carried.extend(is_like.then(|| finding.clone()));
                    return !is_like;
                }
                let is_outdated = match (finding.pass, &finding.shot) {
                    // A file that has been mended changes no stamp.
                    _ if finding.code == Code::Damaged => true,
                    // A take's technical faults depend on the preset and on what its shot asks for, but on no other shot.
                    (Pass::Technical, Some(shot)) if finding.take.is_some() => {
                        let is_rewritten =
                            old.written.get(shot).is_some_and(|then| self.written.get(shot) != Some(then));
                        is_rewritten || !is_current && is_of_its_cut && has_its_preset
                    }
                    _ => !is_current && is_of_its_cut,
                };
                !(is_like || is_judged_again && is_outdated)
            });
            if passes.iter().all(|pass| new.report.passes.contains(pass)) && new.scope.cut == MAIN_CUT {
                summaries.retain(|summary| !same.contains(&summary.take));
            }
            if is_like {
                skipped.retain(|it| pass_of(it).is_some_and(|pass| !new.report.passes.contains(&pass)));
                passes.retain(|pass| !new.report.passes.contains(pass));
            }
        }
        carried.retain(|old| new.report.findings.iter().all(|finding| finding.id != old.id));
        new.report.findings.append(&mut carried);
        runs.insert(place, new);
        runs.retain(|run| {
            self.stamps.contains_key(&run.scope.cut) && (run.scope.form == Form::File || !run.report.passes.is_empty())
        });
        if runs.len() > MOST_RUNS {
            runs.remove(runs.len() - 2);
        }
    }

    /// All that these runs still say, as one report. The main cut speaks first, and another adds what it alone found.
    fn merged<'a>(&self, runs: impl Iterator<Item = &'a Run>, wants_summary: &dyn Fn(&Summary) -> bool) -> QcReport {
        let mut runs: Vec<_> = runs.collect();
        let mut all =
            QcReport { preset: runs.first().and_then(|run| run.report.preset.clone()), ..QcReport::default() };
        runs.sort_by_key(|run| {
            (run.scope.cut != MAIN_CUT, !matches!(run.scope.form, Form::Cut | Form::Story), !self.is_current(run))
        });
        let (mut covered, mut ids, mut told) = (HashSet::new(), HashSet::new(), HashSet::new());
        let mut summaries = HashMap::new();
        for run in runs {
            let (report, is_current) = (&run.report, self.is_current(run));
            let unchanged = self.unchanged(run, self.stamps.get(&run.scope.cut));
            let stands = |finding: &&Finding| {
                let is_first_word = match finding.take {
                    Some(take) if !unchanged.contains(&take) => return false,
                    Some(take) => !covered.contains(&(take, finding.pass)),
                    // An error from an outdated run of the cut would keep the gate closed after the fault had been
                    // mended.
                    None if !is_current && finding.severity == Severity::Error => return false,
                    None => !all.passes.contains(&finding.pass),
                };
                let is_news = match finding.severity {
                    Severity::Error => true,
                    Severity::Warning => !told.contains(&(finding.shot.clone(), finding.take, finding.code)),
                    Severity::Note => false,
                };
                (is_first_word || is_news) && ids.insert(finding.id.clone())
            };
            let standing: Vec<_> = report.findings.iter().filter(stands).cloned().collect();
            told.extend(standing.iter().map(|finding| (finding.shot.clone(), finding.take, finding.code)));
            all.findings.extend(standing);

            let says_more =
                |pass| !all.passes.contains(&pass) || unchanged.iter().any(|&it| !covered.contains(&(it, pass)));
            for skipped in &report.skipped {
                if pass_of(skipped).map_or(all.passes.is_empty(), says_more) && !all.skipped.contains(skipped) {
                    all.skipped.push(skipped.clone());
                }
            }
            for summary in report.summaries.iter().filter(|it| wants_summary(it) && unchanged.contains(&it.take)) {
                let place = *summaries.entry(summary.take).or_insert(all.summaries.len());
                match all.summaries.get_mut(place) {
                    // Each pass fills in its own part.
                    Some(known) => {
                        if known.seen.is_none() {
                            (known.seen, known.clarity) = (summary.seen.clone(), summary.clarity);
                        }
                        if known.cast.is_empty() {
                            known.cast.clone_from(&summary.cast);
                        }
                        known.style_distance = known.style_distance.or(summary.style_distance);
                        known.heard = known.heard.take().or_else(|| summary.heard.clone());
                    }
                    None => all.summaries.push(summary.clone()),
                }
            }
            if all.retelling.is_none() && is_current && report.passes.contains(&Pass::Clarity) {
                all.retelling.clone_from(&report.retelling);
            }
            covered.extend(unchanged.iter().flat_map(|&take| report.passes.iter().map(move |&pass| (take, pass))));
            all.passes =
                Pass::ALL.iter().copied().filter(|it| all.passes.contains(it) || report.passes.contains(it)).collect();
        }
        let picks = self.basis.iter().map(|pick| pick.0);
        all.checked = picks.filter(|&take| Pass::ALL.iter().any(|&pass| covered.contains(&(take, pass)))).collect();
        for &pass in &all.passes {
            let lacking = all.checked.iter().filter(|&&take| !covered.contains(&(take, pass)));
            let shots: Vec<_> = lacking.map(|take| self.shots[take].clone()).collect();
            if !shots.is_empty() {
                all.skipped
                    .push(Skipped { shots, ..Skipped::new(pass, "this pass has not run since the pick was made") });
            }
        }
        all
    }
}

fn pass_of(skipped: &Skipped) -> Option<Pass> {
    skipped.pass().or((skipped.check == "retelling").then_some(Pass::Clarity))
}

fn leaves_out(skipped: &Skipped, finding: &Finding) -> bool {
    let is_of_its_shot =
        finding.take.is_some() && finding.shot.as_ref().is_some_and(|shot| skipped.shots.contains(shot));
    skipped.applies && skipped.check == finding.code.name() && is_of_its_shot
}

/// The runs that are kept, read against the project as it stands.
pub struct Results {
    present: Arc<Present>,
    runs: Arc<Vec<Run>>,
}

/// What earlier runs of QC say of an export that is yet to be made.
pub struct ExportResults {
    /// The open errors and warnings.
    pub findings: Vec<Finding>,
    /// The checks that apply and could not run.
    pub skipped: Vec<Skipped>,
    /// Whether all three passes have run since the cut and its picks last changed.
    pub is_current: bool,
}

pub fn mark_waived(findings: &mut [Finding], waivers: &HashMap<String, String>) {
    for finding in findings {
        finding.waived = waivers.get(&finding.id).cloned();
    }
}

impl Results {
    pub(crate) fn new(present: Arc<Present>, runs: Arc<Vec<Run>>) -> Self {
        Self { present, runs }
    }

    /// The report that covers every cut.
    pub fn report(&self) -> QcReport {
        self.present.merged(self.runs.iter(), &|_| true)
    }

    /// As [`Self::report`], with only what concerns one shot.
    pub fn report_of(&self, shot: &ShotId) -> QcReport {
        let mut report = self.present.merged(self.runs.iter(), &|summary| summary.shot == *shot);
        report.findings.retain(|finding| finding.shot.as_ref() == Some(shot));
        report.checked.retain(|take| self.present.shots.get(take) == Some(shot));
        report.skipped.retain(|skipped| skipped.concerns(shot));
        for skipped in &mut report.skipped {
            skipped.shots.retain(|other| other == shot);
        }
        report
    }

    /// The findings, without what one platform says of an export's length and file, which is no shot's fault.
    pub(crate) fn of_the_shots(&self) -> Vec<Finding> {
        self.present.merged(self.runs.iter().filter(|run| run.scope.form != Form::File), &|_| false).findings
    }

    /// The cut whose run found this.
    pub fn cut_of(&self, finding: &str) -> Option<&str> {
        let has_it = |run: &&Run| run.report.findings.iter().any(|it| it.id == finding);
        let own =
            self.runs.iter().filter(has_it).max_by_key(|run| (self.present.is_current(run), run.scope.cut == MAIN_CUT));
        own.map(|run| run.scope.cut.as_str())
    }

    /// Whether all three passes have run on each pick that the main cut shows.
    pub fn covers_the_picks(&self) -> bool {
        let Present { shots, in_main, stamps, .. } = &*self.present;
        let mut covered = HashSet::new();
        for run in self.runs.iter() {
            let unchanged = self.present.unchanged(run, stamps.get(&run.scope.cut));
            covered.extend(unchanged.iter().flat_map(|&take| run.report.passes.iter().map(move |&pass| (take, pass))));
        }
        let mut picks = shots.iter().filter(|(_, shot)| in_main.contains(shot)).map(|(&take, _)| take).peekable();
        picks.peek().is_some() && picks.all(|take| Pass::ALL.iter().all(|&pass| covered.contains(&(take, pass))))
    }

    /// The presets with which this cut has been checked as it now stands.
    pub fn current_presets(&self, cut: &str) -> HashSet<&str> {
        let is_current = |run: &&Run| run.scope.cut == cut && self.present.is_current(run);
        let technical = self.runs.iter().filter(is_current).filter(|run| run.report.passes.contains(&Pass::Technical));
        technical.filter_map(|run| run.report.preset.as_deref()).collect()
    }

    /// What is known of a cut, for an export of it in these forms and with these presets.
    pub fn for_export(&self, cut: &str, forms: &[Form], presets: &[&str]) -> ExportResults {
        let is_relevant = |run: &&Run| match &run.scope.form {
            Form::File => run.report.preset.as_deref().is_some_and(|preset| presets.contains(&preset)),
            // A dataset holds whole takes, whatever the cut leaves out of them.
            Form::Cut | Form::Story => forms.iter().any(|form| *form != Form::Dataset),
            form => forms.contains(form),
        };
        let runs = self.runs.iter().filter(|run| run.scope.cut == cut).filter(is_relevant);
        let mut findings = self.present.merged(runs.clone(), &|_| false).findings;
        findings.retain(Finding::needs_attention);
        findings.sort_by_key(|finding| finding.severity);
        let mut current = self.present.merged(runs.filter(|run| self.present.is_current(run)), &|_| false);
        current.skipped.retain(|skipped| skipped.applies);
        let is_current = current.passes.len() == Pass::ALL.len() && !current.checked.is_empty();
        ExportResults { findings, skipped: current.skipped, is_current }
    }
}

//! The last QC run, read by shot and pass.

use std::collections::{HashMap, HashSet};

use shotlock_api::*;

#[derive(Clone, Default, PartialEq)]
pub struct Results {
    pub passes: Vec<Pass>,
    pub preset: Option<String>,
    pub summaries: Vec<Summary>,
    pub retelling: Option<String>,
    checked: HashSet<TakeId>,
    findings: HashMap<ShotId, Vec<Finding>>,
    skipped: Vec<Skipped>,
}

/// How one shot did in one pass.
#[derive(Clone, Copy, PartialEq)]
pub enum Mark {
    NoPick,
    NotChecked,
    /// The worst severity among the open findings, and how many findings have it.
    Found(Severity, usize),
    Waived,
    Skipped,
    PartlySkipped,
    /// The pass succeeded, with this number of notes.
    Passed(usize),
}

impl From<QcReport> for Results {
    fn from(report: QcReport) -> Self {
        let mut findings = HashMap::<_, Vec<_>>::new();
        for finding in report.findings {
            if let Some(shot) = finding.shot.clone() {
                findings.entry(shot).or_default().push(finding);
            }
        }
        findings.values_mut().for_each(|of_shot| of_shot.sort_by_key(|finding| finding.severity));
        let QcReport { passes, preset, checked, skipped, summaries, retelling, .. } = report;
        Self { passes, preset, summaries, retelling, checked: checked.into_iter().collect(), findings, skipped }
    }
}

impl Results {
    /// Gives a shot's findings, worst first.
    pub fn findings_of(&self, shot: &ShotId) -> &[Finding] {
        self.findings.get(shot).map_or(&[], Vec::as_slice)
    }

    pub fn summary_of(&self, shot: &ShotId) -> Option<&Summary> {
        self.summaries.iter().find(|summary| summary.shot == *shot)
    }

    /// Whether the models have seen the cast or the style, which the view of the whole film needs.
    pub fn has_the_whole(&self) -> bool {
        self.summaries.iter().any(|summary| summary.style_distance.is_some() || !summary.cast.is_empty())
    }

    /// The finding that the shots do not look like one film, unless a person has accepted it.
    pub fn of_the_film(&self) -> Option<&Finding> {
        self.findings.values().flatten().find(|it| it.code == Code::Style && it.take.is_none() && it.needs_attention())
    }

    /// Whether accepting this finding may answer another shot's.
    pub fn has_the_like_of(&self, finding: &Finding) -> bool {
        let teaches = finding.is_held_against_the_look() || matches!(finding.code, Code::Identity | Code::Prop);
        teaches
            && self
                .findings
                .values()
                .flatten()
                .any(|it| it.code == finding.code && it.id != finding.id && it.needs_attention())
    }

    pub fn is_failing(&self, shot: &ShotId) -> bool {
        self.findings_of(shot).iter().any(Finding::needs_attention)
    }

    pub fn has_checked(&self, pick: TakeId) -> bool {
        self.checked.contains(&pick)
    }

    /// The checks that could not run on a shot's pick, each with its pass.
    pub fn skipped_for(&self, shot: &ShotId) -> impl Iterator<Item = (Pass, &Skipped)> {
        let of_shot = self.skipped.iter().filter(move |skipped| skipped.concerns(shot));
        of_shot.filter_map(|skipped| Some((skipped.pass()?, skipped)))
    }

    pub fn mark(&self, shot: &ShotId, pick: Option<TakeId>, pass: Pass) -> Mark {
        let findings: Vec<_> = self.findings_of(shot).iter().filter(|finding| finding.pass == pass).collect();
        let open = |severity| findings.iter().filter(|each| each.severity == severity && each.waived.is_none()).count();
        let worst = [Severity::Error, Severity::Warning].into_iter().find(|&severity| open(severity) > 0);
        let skipped: Vec<_> =
            self.skipped_for(shot).filter(|(of, _)| *of == pass).map(|(_, each)| each.check.as_str()).collect();
        let mut checks = Code::ALL.iter().filter(|code| code.pass() == pass && !code.needs_a_drive());
        match worst {
            Some(severity) => Mark::Found(severity, open(severity)),
            None if pick.is_none() => Mark::NoPick,
            None if !pick.is_some_and(|pick| self.has_checked(pick)) || !self.passes.contains(&pass) => {
                Mark::NotChecked
            }
            None if findings.iter().any(|finding| finding.waived.is_some()) => Mark::Waived,
            None if skipped.contains(&pass.name()) || checks.all(|code| skipped.contains(&code.name())) => {
                Mark::Skipped
            }
            None if !skipped.is_empty() => Mark::PartlySkipped,
            None => Mark::Passed(open(Severity::Note)),
        }
    }
}

/// A pass or a code as a heading: `frame-rate` is "Frame rate".
pub fn title(name: impl ToString) -> String {
    let mut title = name.to_string().replace('-', " ");
    title.get_mut(..1).map(str::make_ascii_uppercase);
    title
}

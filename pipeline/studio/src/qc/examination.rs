//! One run of QC over what a cut shows. Everything here blocks.

use std::collections::{HashMap, HashSet};

use shotlock_model::{
    ErrorCode, Result,
    finding::{Code, Finding, Pass, QcReport, Severity, Skipped, TakeSource},
    preset::Document,
    story::{Route, ShotVariant, Walk},
    take::Take,
};
use shotlock_qc::{Context, Inspection, Measures, Standard};
use shotlock_snapshot::mark_waived;
use shotlock_support::Progress;
use shotlock_timeline::cut::{Cut, Item, Story};

use super::{
    examiner::{Examined, Examiner, subjects},
    story,
};
use crate::cut::CutContext;

/// The checks of continuity look no further than this to either side.
const NEIGHBOURS: usize = 4;

/// What is examined. Its cuts are at the project's rate.
pub(crate) enum Showing {
    Film(Box<Cut>),
    /// A story that branches, as its cut shows it and then with each variant in turn. No one watches it in that order.
    Variants(Vec<Cut>),
    /// The files of a folder export, and each sequence of them that can play one after another.
    Pieces {
        cuts: Vec<Cut>,
        /// The loops that play while the story waits. In a reel they are numbered after the cuts.
        idles: Vec<Cut>,
        reels: Vec<Vec<usize>>,
    },
}

impl Showing {
    fn cuts(&self) -> &[Cut] {
        match self {
            Self::Film(cut) => std::slice::from_ref(&**cut),
            Self::Variants(cuts) | Self::Pieces { cuts, .. } => cuts,
        }
    }
}

/// Each of a branching story's pieces alone, and each run of them around a cut that some way makes.
pub(crate) fn reels(walk: &Walk, pieces: &[ShotVariant]) -> Vec<Vec<usize>> {
    let places: HashMap<_, _> = pieces.iter().zip(0..).collect();
    let along = |route: Route| route.shots.iter().filter_map(|slot| places.get(slot).copied()).collect();
    (0..pieces.len()).map(|place| vec![place]).chain(walk.routes().into_iter().map(along)).collect()
}

pub(crate) fn shows_a_pick(item: &Item) -> bool {
    item.source.as_ref().is_some_and(|source| source.picked)
}

impl Examiner {
    /// `counts` says which items' takes are judged. The picture as a whole is judged only where that is all of them.
    pub(super) fn run(
        mut self,
        cut_context: &CutContext,
        showing: &Showing,
        counts: fn(&Item) -> bool,
        progress: &Progress,
    ) -> Result<QcReport> {
        let rate = cut_context.project.rate;
        let delivered_rate = if matches!(showing, Showing::Film(_)) { cut_context.preset.rate_for(rate) } else { rate };
        let (mut longest, mut others) = (Vec::new(), Vec::new());
        for (place, used) in cut_context.used(showing.cuts(), delivered_rate, counts).into_iter().enumerate() {
            longest.push(used.longest);
            others.extend(used.others.into_iter().map(|stretch| (place, stretch)));
        }
        let (standard, of_references) = if longest.is_empty() { Default::default() } else { self.standard(progress)? };
        let (places, others): (Vec<_>, Vec<_>) = others.into_iter().unzip();
        let stretches = longest.into_iter().chain(others);
        let (takes, playings): (Vec<_>, Vec<_>) =
            stretches.map(|it| ((it.shot, it.take), (it.playing, it.shown_in))).unzip();
        let mut picks = self.examine_all(takes, &progress.part(0, 9, 10))?;
        for (examined, (playing, [cut, clip])) in picks.iter_mut().zip(playings) {
            examined.playing = Some(playing);
            let cut = &showing.cuts()[cut];
            if let Some(clip) = cut.clips().nth(clip).filter(|_| self.film.passes.contains(&Pass::Continuity)) {
                cut_context.see_graded(cut, clip, examined, &progress.unseen())?;
            }
        }
        let others = picks.split_off(picks.len() - places.len());
        let others: Vec<_> = places.into_iter().zip(others).collect();

        let follows_the_story = !matches!(showing, Showing::Film(_)) && self.film.walk.branches();
        let mut report = self.judge_takes(&picks, &others, &standard, follows_the_story);
        report.skipped.splice(..0, of_references);
        if report.passes.contains(&Pass::Continuity) {
            let shown: HashSet<_> = showing.cuts().iter().flat_map(|cut| &cut.items).flat_map(|it| &it.shot).collect();
            let is_whole_story = matches!(showing, Showing::Variants(_));
            let diagnostics = self.film.walk.diagnostics.iter().filter(|it| is_whole_story || shown.contains(&it.shot));
            report.findings.extend(diagnostics.map(shotlock_qc::story_finding));
        }
        let is_complete = showing.cuts().iter().flat_map(Cut::clips).all(|it| it.shot.is_none() || counts(it));
        if report.passes.contains(&Pass::Technical) && is_complete {
            match judge_picture(cut_context, showing, &picks, &report.findings, &progress.part(9, 1, 10)) {
                Ok(findings) => report.findings.extend(findings),
                Err(error) if [ErrorCode::Cancelled, ErrorCode::NoFfmpeg].contains(&error.code) => return Err(error),
                Err(error) => {
                    let reason = format!("the cut's picture could not be painted: {}", error.message);
                    report.skipped.push(Skipped::new(Code::Flash, reason));
                }
            }
        }
        if report.passes.contains(&Pass::Technical) {
            for cut in showing.cuts() {
                cut_context.check_crops(cut, counts, &mut report, &progress.unseen())?;
            }
        }
        if report.passes.contains(&Pass::Clarity) && (is_complete || !picks.is_empty()) {
            judge_words(cut_context, showing, &mut report, &progress.part(1, 0, 1))?;
            let captions: Option<Vec<_>> = report.summaries.iter().map(|summary| summary.seen.as_deref()).collect();
            if let Some(captions) = captions.filter(|captions| !captions.is_empty() && !follows_the_story) {
                match self.observer.retelling(&captions, &progress.part(1, 0, 1))? {
                    Ok(told) => report.retelling = Some(told),
                    Err(reason) => report.skipped.push(Skipped::new("retelling", reason)),
                }
            }
        }
        let mut ids = HashSet::new();
        report.findings.retain(|finding| ids.insert(finding.id.clone()));
        mark_waived(&mut report.findings, &self.film.waivers);
        Ok(report)
    }

    /// Each of `others` is a further stretch of the pick at that index, and is compared with that pick's neighbours.
    fn judge_takes(
        &self,
        picks: &[Examined],
        others: &[(usize, Examined)],
        standard: &Standard,
        follows_the_story: bool,
    ) -> QcReport {
        let (subjects, contexts) =
            (subjects(picks), follows_the_story.then(|| story::contexts(&self.film.walk, picks)));
        let sequence = self.film.sequence(&subjects, standard);
        let Inspection { mut findings, of_the_film, skipped, mut summaries, .. } = match &contexts {
            Some(contexts) => shotlock_qc::inspect_along(&sequence, contexts),
            None => shotlock_qc::inspect(&sequence),
        };
        let takes: HashMap<_, _> = picks.iter().map(|pick| (pick.take.id, &pick.take)).collect();
        for summary in &mut summaries {
            let Take { media, info, .. } = takes[&summary.take];
            summary.source = Some(TakeSource { media: media.clone(), size: info.size, rate: info.rate });
        }
        for (place, stretch) in others {
            let in_line = || -> Context {
                let (before, after) = (place.saturating_sub(NEIGHBOURS)..*place, place + 1..picks.len());
                [before.collect(), after.take(NEIGHBOURS).collect()]
            };
            let [before, after] = contexts.as_ref().map_or_else(in_line, |all| all[*place][0].clone());
            let mut around: Vec<_> = before.iter().chain(&after).map(|&at| picks[at].subject()).collect();
            around.insert(before.len(), stretch.subject());
            let found = shotlock_qc::inspect(&self.film.sequence(&around, standard)).findings.swap_remove(before.len());
            for finding in found {
                let is_of_the_whole_take = finding.severity == Severity::Note
                    || matches!(
                        finding.code,
                        Code::Aspect | Code::Duration | Code::Pacing | Code::Camera | Code::Speech
                    );
                let is_told =
                    finding.pass != Pass::Technical && findings[*place].iter().any(|it| it.code == finding.code);
                if !is_of_the_whole_take && !is_told {
                    findings[*place].push(finding);
                }
            }
            findings[*place].sort_by_key(|finding| finding.severity);
        }
        QcReport {
            findings: [of_the_film, findings.concat()].concat(),
            skipped,
            checked: picks.iter().map(|pick| pick.take.id).collect(),
            passes: self.film.passes.clone(),
            preset: Some(self.film.preset.name.clone()),
            summaries,
            ..QcReport::default()
        }
    }
}

fn judge_picture(
    cut_context: &CutContext,
    showing: &Showing,
    picks: &[Examined],
    told: &[Finding],
    progress: &Progress,
) -> Result<Vec<Finding>> {
    let of_takes: HashMap<_, &Measures> =
        picks.iter().filter_map(|pick| Some((pick.take.id, pick.measures.as_ref().ok()?))).collect();
    let check_reels = |cuts: &[Cut], reels: &[Vec<usize>]| {
        let mut findings = Vec::new();
        for (reel, done) in reels.iter().zip(0..) {
            let reel: Vec<_> = reel.iter().map(|&piece| &cuts[piece]).collect();
            findings.extend(cut_context.check_picture(
                &reel,
                &of_takes,
                told,
                &progress.part(done, 1, reels.len() as u32),
            )?);
        }
        Ok(findings)
    };
    match showing {
        Showing::Film(cut) => {
            let delivered = Cut::clone(cut).at_rate(cut_context.preset.rate_for(cut.rate));
            cut_context.check_picture(&[&delivered], &of_takes, told, progress)
        }
        Showing::Variants(_) => {
            let walk = cut_context.walk()?;
            let reached = cut_context.draft.shots.iter().filter(|shot| walk.is_reached(&shot.id));
            let slots: Vec<_> = reached.flat_map(|shot| walk.slots(&shot.id)).collect();
            let pieces = slots.iter().map(|slot| cut_context.piece(slot, [false; 2]).laid_out());
            check_reels(&pieces.collect::<Result<Vec<_>>>()?, &reels(walk, &slots))
        }
        Showing::Pieces { cuts, idles, reels } => check_reels(&[&cuts[..], idles].concat(), reels),
    }
}

/// Judges the titles, the captions and the story that they tell.
fn judge_words(cut_context: &CutContext, showing: &Showing, report: &mut QcReport, progress: &Progress) -> Result<()> {
    let is_folder = matches!(showing, Showing::Pieces { .. });
    let is_played = matches!(showing, Showing::Variants(_))
        || matches!(cut_context.preset.document, Some(Document::Web | Document::Godot));
    if let Some(cut) = showing.cuts().first().filter(|_| is_played) {
        report.findings.extend(cut_context.check_player_placeholders(cut)?);
    }
    for cut in showing.cuts().iter().take(if is_folder { usize::MAX } else { 1 }) {
        let (findings, skipped) = cut_context.check_lettering(cut, progress)?;
        report.findings.extend(findings.into_iter().chain(cut_context.check_placeholders(cut)));
        for skipped in skipped {
            if !report.skipped.contains(&skipped) {
                report.skipped.push(skipped);
            }
        }
        if !is_folder {
            let kind = if cut_context.edit.story == Story::Trailer && cut_context.is_a_reel() {
                Story::None
            } else {
                cut_context.edit.story
            };
            report.findings.extend(cut_context.check_facts(cut));
            let said = cut_context.words_said(cut);
            report.findings.extend(shotlock_qc::story(cut, kind, cut_context.explainer.as_ref(), &said, |item| {
                cut_context.shot_of(item)
            }));
        }
    }
    Ok(())
}

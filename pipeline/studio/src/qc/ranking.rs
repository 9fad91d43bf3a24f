//! A shot's takes in the order of their merit, and the picks that fit together best.

use std::collections::HashMap;

use shotlock_api::{FindBestPicks, GetRanking, ListTakes, RankTakes};
use shotlock_macros::handler;
use shotlock_model::{
    Result,
    finding::{Code, Finding},
    id::TakeId,
    ranking::{Ranked, Ranking, Suggestion},
    shot::Shot,
    take::{Take, Verdict},
};
use shotlock_qc::{Choice, Merit, Standard, Subject, best_fit, merits, vision::Opinions};
use shotlock_support::Progress;

use super::{
    Effort,
    examiner::{Examiner, Film, subjects},
    is_picked,
};
use crate::{Context, blocking, qc::examiner::measures_path};

/// How a take does by itself.
pub(crate) struct Score {
    pub is_clean: bool,
    pub identity: Option<f64>,
    pub clarity: Option<f64>,
}

/// Scores the takes that have been measured. With a `progress`, the other takes are measured first.
pub(crate) async fn scores(
    cx: &Context,
    mut takes: Vec<Take>,
    progress: Option<&Progress>,
) -> Result<HashMap<TakeId, Score>> {
    let snapshot = cx.snapshot().await?;
    let (film, draft) = (Film::as_last_checked(cx, &snapshot).await?, snapshot.draft.clone());
    takes.retain(|take| progress.is_some() || measures_path(&cx.store, &take.media).exists());
    let mut examiner = Examiner::new(&cx.store, film, if progress.is_some() { Effort::Quick } else { Effort::Kept });
    let progress = progress.cloned().unwrap_or_default();
    blocking(move || {
        let (standard, total, mut scores) = (examiner.standard(&progress)?.0, takes.len() as u32, HashMap::new());
        let shots: HashMap<_, _> = draft.shots.iter().map(|shot| (&shot.id, shot)).collect();
        for (take, done) in takes.into_iter().zip(0..) {
            let Some(&shot) = shots.get(&take.shot) else { continue };
            let examined = examiner.examine(shot.clone(), take, &progress.part(done, 1, total))?;
            let is_clean = examiner.merits(&[examined.subject()], &standard).iter().all(|it| it.findings.is_empty());
            let identity = examined.opinions.identity();
            scores.insert(examined.take.id, Score { is_clean, identity, clarity: examined.opinions.clarity() });
        }
        Ok(scores)
    })
    .await
}

#[handler]
async fn rank_takes(cx: &Context, RankTakes { shot, with_viewer }: RankTakes) -> Result<Ranking> {
    let progress = &cx.progress;
    let (film, shot, takes) = contenders(cx, &shot).await?;
    let examiner = Examiner::new(&cx.store, film, if with_viewer { Effort::Full } else { Effort::Quick });
    let progress = progress.clone();
    blocking(move || examiner.rank(&shot, takes, &progress)).await
}

#[handler]
async fn get_ranking(cx: &Context, GetRanking { shot }: GetRanking) -> Result<Ranking> {
    let (film, shot, takes) = contenders(cx, &shot).await?;
    let (revision, examiner) = (cx.store.revision().await?, Examiner::new(&cx.store, film, Effort::Kept));
    let untried: Vec<_> =
        takes.iter().map(|take| take.id).filter(|&id| !cx.qc.background.has_tried(id, revision)).collect();
    let is_measured = |take: &Take| measures_path(&cx.store, &take.media).exists() || !untried.contains(&take.id);
    let mut ranking = match takes.iter().all(is_measured) {
        true => blocking(move || examiner.rank(&shot, takes, &Progress::default())).await?,
        false => Ranking { takes: Vec::new(), is_settled: false },
    };
    ranking.is_settled |= untried.is_empty();
    if !ranking.is_settled {
        // A take that the models have not seen yet would rank too high, since they have found no fault in it.
        ranking.takes.clear();
        cx.qc.background.want(untried);
    }
    Ok(ranking)
}

async fn contenders(cx: &Context, shot: &str) -> Result<(Film, Shot, Vec<Take>)> {
    let snapshot = cx.snapshot().await?;
    let shot = snapshot.shot(shot)?.clone();
    let mut takes = cx.store.takes_of(&snapshot, &shot.id).await?;
    // Keyframes contend only until there are clips.
    let role = takes.iter().map(|take| take.role).max();
    takes.retain(|take| take.verdict != Some(Verdict::Rejected) && Some(take.role) == role);
    takes.sort_by(|a, b| a.variant.cmp(&b.variant));
    Ok((Film::as_last_checked(cx, &snapshot).await?, shot, takes))
}

#[handler]
async fn find_best_picks(cx: &Context, _: FindBestPicks) -> Result<Vec<Suggestion>> {
    let progress = &cx.progress;
    let mut by_shot = HashMap::<_, Vec<_>>::new();
    for take in cx
        .run(ListTakes { shot: None })
        .await?
        .into_iter()
        .filter(|take| take.verdict != Some(Verdict::Rejected) && take.role.is_clip())
    {
        by_shot.entry(take.slot()).or_default().push(take);
    }
    for takes in by_shot.values_mut().filter(|takes| takes.iter().any(|take| !take.stale)) {
        takes.retain(|take| !take.stale || is_picked(take));
    }
    let snapshot = cx.snapshot().await?;
    let (film, draft) = (Film::as_last_checked(cx, &snapshot).await?, snapshot.draft.clone());
    let slots = draft.shots.iter().flat_map(|shot| film.walk.slots(&shot.id).map(move |slot| (slot, shot)));
    let shots: Vec<_> = slots.filter_map(|(slot, shot)| Some((by_shot.remove(&slot)?, shot.clone()))).collect();
    let (examiner, progress) = (Examiner::new(&cx.store, film, Effort::Quick), progress.clone());
    blocking(move || examiner.suggest(shots, &progress)).await
}

impl Examiner {
    fn merits<'a>(&self, takes: &[Subject<'a>], standard: &Standard) -> Vec<Merit> {
        // The viewer's opinion counts only once it has seen every take, or it would count against the pick alone.
        let has_watched_all = takes.iter().all(|take| take.opinions.viewing.is_ok());
        // Likewise, the judge's opinion counts only once it has seen every take.
        let has_judged_all = takes.iter().all(|take| take.opinions.judgement.as_ref().is_some_and(Result::is_ok));
        let without_the_judge = |take: &Subject<'a>| Subject {
            opinions: Opinions { judgement: None, ..take.opinions.clone() },
            ..take.clone()
        };
        let unjudged: Vec<_> = takes.iter().filter(|_| !has_judged_all).map(without_the_judge).collect();
        let takes = if has_judged_all { takes } else { &unjudged };
        let counts = |finding: &Finding| {
            !self.film.waivers.contains_key(&finding.id) && (finding.code != Code::Unclear || has_watched_all)
        };
        merits(&self.film.sequence(takes, standard), counts)
    }

    fn rank(mut self, shot: &Shot, takes: Vec<Take>, progress: &Progress) -> Result<Ranking> {
        let (standard, mut ranked) = (self.standard(progress)?.0, Vec::new());
        let examined = self.examine_all(takes.into_iter().map(|take| (shot.clone(), take)), progress)?;
        // Each variant has its own pick, so its takes are ranked apart.
        for examined in examined.chunk_by(|a, b| a.take.variant == b.take.variant) {
            let mut both: Vec<_> = examined.iter().zip(self.merits(&subjects(examined), &standard)).collect();
            both.sort_by(|a, b| a.1.cost.total_cmp(&b.1.cost));
            ranked.extend(both.into_iter().zip(1..).map(|((examined, merit), rank)| Ranked {
                take: examined.take.id,
                variant: examined.take.variant.clone(),
                rank,
                reasons: merit.reasons,
                findings: merit.findings,
                seen: examined.opinions.seen(),
                driving: merit.driving,
            }));
        }
        Ok(Ranking { takes: ranked, is_settled: !self.observer.models.is_behind })
    }

    fn suggest(mut self, shots: Vec<(Vec<Take>, Shot)>, progress: &Progress) -> Result<Vec<Suggestion>> {
        let (total, mut examined) = (shots.len() as u32, Vec::new());
        for ((takes, shot), done) in shots.into_iter().zip(0..) {
            examined.push(
                self.examine_all(takes.into_iter().map(|take| (shot.clone(), take)), &progress.part(done, 1, total))?,
            );
        }
        let (standard, subjects) =
            (self.standard(progress)?.0, examined.iter().map(|takes| subjects(takes)).collect::<Vec<_>>());
        let merits: Vec<_> = subjects.iter().map(|takes| self.merits(takes, &standard)).collect();
        let (walk, slots) = (&self.film.walk, Vec::from_iter(examined.iter().map(|takes| takes[0].take.slot())));
        // In a story that branches, a shot is fitted to the one before it on the shortest way there.
        let follows = |at: usize| match walk.branches() {
            true => walk.previous(&slots[at]).and_then(|before| slots.iter().position(|slot| *slot == before)),
            false => at.checked_sub(1),
        };
        let choice = |at: usize| Choice {
            follows: follows(at),
            takes: self.film.sequence(&subjects[at], &standard),
            merits: &merits[at],
            picked: examined[at].iter().position(|each| is_picked(&each.take)),
        };
        let choices: Vec<_> = (0..examined.len()).map(choice).collect();
        let suggestion = |(at, best): (usize, usize)| {
            let (Choice { merits, picked, .. }, take) = (&choices[at], &examined[at][best].take);
            let is_for_the_cuts = merits.iter().any(|other| other.cost < merits[best].cost) && *picked != Some(best);
            let for_the_cuts = is_for_the_cuts.then(|| "Fits the shots beside it best".to_owned());
            Suggestion {
                shot: take.shot.clone(),
                variant: take.variant.clone(),
                take: take.id,
                media: take.media.clone(),
                picked: picked.map(|picked| examined[at][picked].take.id),
                reasons: for_the_cuts.into_iter().chain(merits[best].reasons.iter().cloned()).collect(),
            }
        };
        Ok(best_fit(&choices).into_iter().enumerate().map(suggestion).collect())
    }
}

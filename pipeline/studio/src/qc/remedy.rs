//! Applies a finding's remedy.

use shotlock_api::{ApplyRemedy, ChangeCut, Generate, GetTake, ProposeGrades, RunQc, TrimTake};
use shotlock_macros::handler;

use shotlock_model::{
    Error, ErrorCode, Result,
    finding::{Finding, QcReport, Remedied, Remedy},
    grade::Grade,
    id::MediaId,
    job::Wanted,
    patch::Patch,
    take::Take,
    words::{self, count},
};
use shotlock_support::Progress;
use shotlock_timeline::cut::{Cut, CutChange, CutFields, Framing, Item, MAIN_CUT};

use super::{
    Effort,
    examiner::{Examiner, Film, subjects},
    no_such_finding,
};
use crate::{Context, blocking, cut::CutContext, review::flag_for_qc};

#[handler]
async fn apply_remedy(cx: &Context, ApplyRemedy { finding, remedy, recheck }: ApplyRemedy) -> Result<Remedied> {
    let progress = &cx.progress.part(0, 1, if recheck { 2 } else { 1 });
    let snapshot = cx.snapshot().await?;
    let results = snapshot.results();
    let found = results.report().findings.into_iter().find(|known| known.id == finding);
    let finding = found.ok_or_else(|| no_such_finding(&finding))?;
    let remedy = remedy.or(finding.remedies.first().copied()).filter(|remedy| finding.remedies.contains(remedy));
    let (Some(remedy), Some(take)) = (remedy, finding.take) else {
        let offered = match &finding.remedies[..] {
            [] => finding.remedy.clone(),
            remedies => format!("Use one of: {}.", words::list(remedies)),
        };
        return Err(Error::bad_input(format!(
            "That remedy cannot be applied to this {} finding. {offered}",
            finding.code
        )));
    };
    let take = cx.run(GetTake { take }).await?;
    let (message, jobs) = match remedy {
        Remedy::Trim => (trim_away(cx, &finding, &take).await?, Vec::new()),
        Remedy::MatchColour => {
            (match_colour(cx, results.cut_of(&finding.id).unwrap_or(MAIN_CUT), &take, progress).await?, Vec::new())
        }
        Remedy::Fill | Remedy::Fit | Remedy::Blur => {
            (frame(cx, results.cut_of(&finding.id).unwrap_or(MAIN_CUT), &take, remedy).await?, Vec::new())
        }
        Remedy::Rerun => {
            flag_for_qc(cx, &take.shot, &finding.message, Some(take.id)).await?;
            let request =
                Generate { wanted: Wanted::Flagged, shots: vec![take.shot.to_string()], ..Generate::default() };
            match cx.run(request).await {
                Err(error) if error.code == ErrorCode::PriceNotAccepted => {
                    (format!("Flagged shot {}. {error} Re-run the flagged shots to accept it.", take.shot), Vec::new())
                }
                plan => {
                    let jobs: Vec<_> = plan?.jobs.iter().filter_map(|job| job.id).collect();
                    (format!("Queued {} of shot {}.", count(jobs.len(), "take"), take.shot), jobs)
                }
            }
        }
    };
    // A re-run leaves the pick as it was.
    if recheck && remedy != Remedy::Rerun {
        let QcReport { preset, passes, .. } = results.report();
        cx.with_progress(cx.progress.part(1, 1, 2)).run(RunQc { preset, passes, ..RunQc::default() }).await?;
    }
    Ok(Remedied { remedy, message, jobs })
}

/// Gives this framing to each item of the take's shot that has none of its own.
async fn frame(cx: &Context, cut: &str, take: &Take, framing: Remedy) -> Result<String> {
    let edit = CutContext::of(&cx.store, cx.snapshot().await?, Some(cut), None).await?.edit;
    for item in Vec::from_iter(edit.clips().cloned())
        .into_iter()
        .filter(|item| item.shot.as_ref() == Some(&take.shot) && item.framing.is_none())
    {
        let fields = CutFields {
            framing: Patch::Set(match framing {
                Remedy::Fit => Framing::Fit,
                Remedy::Blur => Framing::Blur,
                _ => Framing::Fill,
            }),
            ..CutFields::default()
        }
        .into();
        cx.run(ChangeCut { cut: cut.into(), change: CutChange::Set { id: Some(item.id), also: Vec::new(), fields } })
            .await?;
    }
    Ok(format!("Shot {} now has the framing \"{framing}\" in the cut {cut}.", take.shot))
}

/// Trims a fault away, and keeps the longer side of the take. Where that side follows the fault, spare frames keep the
/// shot as long as it was.
async fn trim_away(cx: &Context, finding: &Finding, take: &Take) -> Result<String> {
    let (rate, shot) = {
        let snapshot = cx.snapshot().await?;
        (snapshot.project.rate, snapshot.shot(take.shot.as_str())?.clone())
    };
    let [from, to] = finding.frames.map(|frame| f64::from(frame) * rate.fps() / take.info.rate.fps());
    // The margin keeps a whole number from being rounded past itself.
    let (from, to) = ((from + 1e-6).floor() as u32, (to - 1e-6).ceil() as u32);
    let (length, available) = (take.frames_in(&shot, rate), take.info.frames_at(rate).unwrap_or(0));
    // A fault that lasts to the shot's end may go on in the spare frames, which were not judged.
    let end = if to >= take.first_frame + length { to } else { available.min(to + length) };
    let kept = [to..end, take.first_frame..from].into_iter().max_by_key(|side| side.len()).unwrap_or_default();
    cx.run(TrimTake { take: take.id, start: Some(kept.start), end: Some(kept.end) }).await?;
    Ok(format!("Shot {} now runs from frame {} to {} of {}.", take.shot, kept.start, kept.end, take.id))
}

/// Grades the take's clips in this cut. The take and its pick stay as they are.
async fn match_colour(cx: &Context, cut: &str, take: &Take, progress: &Progress) -> Result<String> {
    let request = ProposeGrades { cut: cut.into(), take: Some(take.id), ..ProposeGrades::default() };
    let grades = cx.with_progress(progress.clone()).run(request).await?.into_iter().map(|it| it.matched).collect();
    cx.run(ChangeCut { cut: cut.into(), change: CutChange::SetGrades(grades) }).await?;
    Ok(format!("Graded shot {} to match, in the cut {cut}.", take.shot))
}

/// The grade that brings a take into line with its neighbours as they are graded, with the take's file and the cut in
/// which it is seen.
pub(crate) async fn matching_grade(
    cx: &Context,
    cut_context: &CutContext,
    take: Take,
) -> Result<(Cut, MediaId, Grade)> {
    let film = Film::as_last_checked(cx, &cut_context.snapshot).await?;
    let (mut places, at) = film.around(&take, &Vec::from_iter(film.picks.iter().map(|(shot, _)| shot.id.clone())));
    places.splice(at..at, film.picks.iter().position(|(_, pick)| pick.id == take.id));
    let picks: Vec<_> = places.into_iter().map(|place| film.picks[place].clone()).collect();
    let (mut examiner, cut_context, progress) =
        (Examiner::new(&cx.store, film, Effort::Kept), cut_context.clone(), cx.progress.clone());
    blocking(move || {
        let shows = |clip: &Item, take: &Take| clip.source.iter().any(|source| source.take == take.id);
        let cuts = [cut_context.clone()].into_iter().chain(cut_context.in_each_variant()).map(|it| it.laid_out());
        let cut =
            cuts.into_iter().find(|cut| cut.as_ref().map_or(true, |cut| cut.clips().any(|clip| shows(clip, &take))));
        let cut = cut.ok_or_else(|| {
            Error::bad_input(format!("The cut {} does not show {}.", cut_context.edit.name, take.id))
        })??;
        let mut examined = examiner.examine_all(picks, &progress)?;
        for pick in &mut examined {
            if let Some(clip) = cut.clips().find(|clip| shows(clip, &pick.take)) {
                // The take's own grade is the one that is being replaced.
                let grade = if pick.take.id == take.id { Grade::default() } else { clip.grade };
                cut_context.see_graded(&cut, &Item { grade, ..clip.clone() }, pick, &progress.unseen())?;
            }
        }
        let pixels = cut_context.pixels(&cut, &Vec::from_iter(cut.clips().filter(|clip| shows(clip, &take))))?;
        let (subjects, standard) = (subjects(&examined), examiner.standard(&progress)?.0);
        let grade = shotlock_qc::matching(&examiner.film.sequence(&subjects, &standard), &take.id.to_string(), &pixels);
        let lone = || Error::bad_input(format!("Shot {} has no references or neighbours to be matched to.", take.shot));
        Ok((cut, take.media.clone(), grade.ok_or_else(lone)?))
    })
    .await
}

//! What stops an export, and what it warns of.

use shotlock_model::{
    Error, ErrorCode, Result,
    cut::{Cut, Item},
    finding::Finding,
    generator::Credit,
    preset::{Document, Preset},
    words::{self, decimal},
};

use crate::cut::Bench;

fn shots_where(cut: &Cut, test: impl Fn(&Item) -> bool) -> Option<String> {
    Some(words::list(cut.items.iter().filter(|item| item.shot.is_some() && test(item)).map(|item| &item.id)))
        .filter(|list| !list.is_empty())
}

pub fn check_picks(cut: &Cut, draft: bool) -> Result<()> {
    let refuse = |message: String| Err(Error::new(ErrorCode::NoPick, message));
    match shots_where(cut, |item| item.source.as_ref().is_none_or(|source| !source.picked)) {
        _ if cut.items.is_empty() => refuse("There are no shots to export. Write or import some first.".into()),
        Some(shots) if !draft => {
            refuse(format!("These shots have no pick: {shots}. Pick a take for each, or export a draft."))
        }
        _ if cut.items.iter().all(|item| item.source.is_none() && item.shot.is_some()) => {
            refuse("No shot has a take yet. Generate or add some first.".into())
        }
        _ => Ok(()),
    }
}

pub fn check_findings(findings: &[Finding]) -> Result<()> {
    const SHOWN: usize = 20;
    let open: Vec<_> = findings.iter().filter(|finding| finding.is_open_error()).collect();
    if open.is_empty() {
        return Ok(());
    }
    let lines: String = open
        .iter()
        .take(SHOWN)
        .map(|finding| format!("\n{} ({}): {}", finding.id, finding.code, finding.message))
        .collect();
    let errors = words::count(open.len(), "open error");
    Err(Error::new(
        ErrorCode::OpenError,
        format!("QC has {errors}. Pick another take, waive the finding, or export a draft.{lines}"),
    ))
}

pub fn check_length(cut: &Cut, preset: &Preset) -> Result<()> {
    let seconds = cut.rate.seconds(cut.frames());
    if let Some(least) = preset.limits.min_seconds.filter(|&least| seconds < least) {
        let (lasts, title) = (decimal(seconds, 2), &preset.title);
        return Err(Error::new(
            ErrorCode::OpenError,
            format!("The cut lasts {lasts} s, where {title} takes at least {least} s. Lengthen it, or export a draft."),
        ));
    }
    let Some(cap) = preset.limits.max_seconds.filter(|cap| seconds > cap + 0.001) else { return Ok(()) };
    let (lasts, title, over) = (decimal(seconds, 2), &preset.title, decimal(seconds - cap, 2));
    Err(Error::new(
        ErrorCode::OpenError,
        format!(
            "The cut lasts {lasts} s, where {title} takes at most {cap} s. Shorten it by {over} s, or export a draft."
        ),
    ))
}

pub fn check_troubles(cut: &Cut) -> Result<()> {
    let lines: String = cut.troubles.iter().take(20).map(|(id, trouble)| format!("\n{id}: {trouble}")).collect();
    if lines.is_empty() {
        Ok(())
    } else {
        Err(Error::bad_input(format!("Some of the cut cannot be shown or heard.{lines}")))
    }
}

pub fn licence_warning(Credit { generator, licence, shots, .. }: &Credit) -> Option<String> {
    (licence.commercial == Some(false)).then(|| {
        format!("Not for commercial use, as {generator} is under \"{}\": {}.", licence.name, words::list(shots))
    })
}

/// A take that starts on the last frame of another joins it only where neither is trimmed or moved.
fn has_lost_its_join(bench: &Bench, cut: &Cut, item: &Item) -> bool {
    let start = bench.take_of(item).and_then(|take| take.recipe.as_ref()?.start.as_ref());
    let Some(start) = start.filter(|_| bench.shot_of(item).is_some_and(|shot| shot.continues)) else { return false };
    let before = cut.index_at(item.start).checked_sub(1).map(|before| &cut.items[before]);
    let Some(before) = before.filter(|before| before.source.as_ref().map(|source| source.take) == start.take) else {
        return false;
    };
    start.frame.is_some_and(|frame| before.take_frame(before.frames - 1, cut.rate) != Some(frame))
        || item.take_frame(0, cut.rate) > Some(0)
}

pub fn warnings(bench: &Bench, cut: &Cut) -> Vec<String> {
    let warnings = [
        ("No take, so left black", shots_where(cut, |item| item.source.is_none())),
        (
            "Stale, made before the latest lock or from an earlier pick",
            shots_where(cut, |item| item.source.iter().any(|it| it.stale)),
        ),
        (
            "Shorter than the shot, so the last frame is held",
            shots_where(cut, |item| item.frames_lacking(cut.rate) > 0),
        ),
        (
            "Trimmed, so no longer continuing the shot before",
            shots_where(cut, |item| has_lost_its_join(bench, cut, item)),
        ),
    ];
    let has_paths = bench.edit.is_anonymous
        && bench.preset.document.is_some_and(|it| it != Document::Storyboard)
        && !bench.preset.writes_a_folder();
    let of_paths = has_paths.then(|| "A file for an editor holds paths and notes, so it is not anonymous.".into());
    warnings
        .into_iter()
        .filter_map(|(what, shots)| Some(format!("{what}: {}.", shots?)))
        .chain(cut.cautions.clone())
        .chain(of_paths)
        .collect()
}

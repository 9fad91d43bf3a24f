//! Lays a shot list over a project's shots.

use std::collections::{HashMap, VecDeque};

use shotlock_model::{
    Result,
    id::ShotId,
    sentence,
    shot::{ImportReport, MAX_SHOTS, Part, Parts, Shot},
    time::Rate,
    words::{decimal, non_empty},
};

use crate::{
    ShotList, Warnings, matching,
    row::{Row, Source},
    text,
};

/// Durations nearer than this differ only by the digits that a spreadsheet drops.
const SAME_SECONDS: f64 = 1e-5;

#[derive(Debug)]
pub struct Merged {
    /// The project's whole list, in order.
    pub shots: Vec<Shot>,
    /// The cells of a plate column, as they are written.
    pub plates: Vec<(ShotId, String)>,
    pub report: ImportReport,
}

/// The shots that a project has once `list` is imported. No new row is given one of the `retired` ids.
pub fn merge(list: &ShotList, existing: &[Shot], retired: &[ShotId], rate: Rate) -> Result<Merged> {
    let mut warnings = Warnings(list.warnings.clone());
    let matches = matching::find(&list.rows, existing, rate, &mut warnings);
    if existing.len() + matches.iter().filter(|found| found.is_none()).count() > MAX_SHOTS {
        return Err(crate::too_many_shots());
    }
    let listed = list.rows.iter().filter_map(|row| row.id.as_ref());
    let mut unused = ShotId::unused(existing.iter().map(|shot| &shot.id).chain(retired).chain(listed));
    let (mut shots, mut plates, mut report) = (Vec::new(), Vec::new(), ImportReport::default());
    for (row, found) in list.rows.iter().zip(&matches) {
        let before = found.map(|index| &existing[index]);
        let new = || Some(Shot::new(row.id.clone().or_else(|| unused.next())?, "", rate));
        let mut shot = before.cloned().or_else(new).ok_or_else(crate::too_many_shots)?;
        update(&mut shot, row, rate, &mut warnings)?;
        match before {
            None => report.added.push(shot.id.clone()),
            Some(before) if *before == shot => report.unchanged.push(shot.id.clone()),
            Some(_) => report.updated.push(shot.id.clone()),
        }
        plates.extend(row.plate.clone().map(|plate| (shot.id.clone(), plate)));
        shots.push(shot);
    }
    let shots = with_missing(shots, &matches, existing, &mut report.missing);
    report.warnings = warnings.sorted();
    Ok(Merged { shots, plates, report })
}

/// Puts each shot that the list lacks back after the one that it followed.
fn with_missing(
    listed: Vec<Shot>,
    matches: &[Option<usize>],
    existing: &[Shot],
    missing: &mut Vec<ShotId>,
) -> Vec<Shot> {
    let mut followers: HashMap<_, _> = matches.iter().map(|&found| (found, VecDeque::new())).collect();
    let mut leader = None;
    for (index, shot) in existing.iter().enumerate() {
        if followers.contains_key(&Some(index)) {
            leader = Some(index);
        } else {
            followers.entry(leader).or_default().push_back(shot.clone());
            missing.push(shot.id.clone());
        }
    }
    let (mut shots, mut waiting) = (Vec::new(), followers.remove(&None).unwrap_or_default());
    for (shot, found) in listed.into_iter().zip(matches) {
        // A new 035 goes before a missing 040.
        let waits =
            |kept: &Shot| found.is_none() && kept.id.as_str().len() == shot.id.as_str().len() && kept.id > shot.id;
        while let Some(kept) = waiting.pop_front_if(|kept| !waits(kept)) {
            shots.push(kept);
        }
        shots.push(shot);
        waiting.extend(followers.remove(found).unwrap_or_default());
    }
    shots.extend(waiting);
    shots
}

fn update(shot: &mut Shot, row: &Row, rate: Rate, warnings: &mut Warnings) -> Result<()> {
    // A cell that was not edited must not put back a line that the new sentence words differently.
    let line = row.line.clone().filter(|cell| *cell != text::clean(shot.line.as_deref().unwrap_or_default()));
    if let Some(sentence) = row.sentence.as_ref().filter(|&sentence| *sentence != text::clean(&shot.sentence)) {
        shot.rewrite(sentence, rate);
    }
    let was_corrected = shot.corrected.clone();
    let gives_way = |part, source| source != Source::Edited && was_corrected.contains(&part);
    for (&part, &source) in &row.sources {
        if gives_way(part, source) {
            if source == Source::Column {
                warn_of_kept_correction(shot, row, part, rate, warnings);
            }
            continue;
        }
        match part {
            _ if is_same(&shot.parts, &row.parts, part) => {}
            Part::Seconds => shot.parts.seconds = row.parts.seconds,
            _ => shot.set_part(part, row.parts.words(part).unwrap_or_default(), rate)?,
        }
        if matches!(source, Source::Edited | Source::Exported { corrected: true }) {
            shot.corrected.insert(part);
        }
    }
    if let Some((camera_move, source)) = row.camera_move.filter(|&(_, source)| !gives_way(Part::Camera, source)) {
        shot.camera_move = camera_move;
        shot.corrected.extend((source == Source::Edited).then_some(Part::Camera));
    }
    for (field, cell) in [(&mut shot.scene, &row.scene), (&mut shot.line, &line), (&mut shot.notes, &row.notes)] {
        if let Some(cell) = cell.as_ref().filter(|&cell| *cell != text::clean(field.as_deref().unwrap_or_default())) {
            *field = non_empty(cell);
        }
    }
    for (field, cell) in &row.rules {
        if *cell != text::clean(&shot.rules.text(field))
            && let Err(error) = shot.set(field, cell, rate)
        {
            warnings.add(row.line_number, format!("The cell under \"{field}\" was left out: {error}"));
        }
    }
    shot.footage = row.footage.unwrap_or(shot.footage);
    Ok(())
}

fn is_same(a: &Parts, b: &Parts, part: Part) -> bool {
    match (part, a.seconds.zip(b.seconds)) {
        (Part::Seconds, Some((a, b))) => (a - b).abs() < SAME_SECONDS,
        (Part::Seconds, None) => a.seconds == b.seconds,
        _ => a.words(part).map(text::clean) == b.words(part).map(text::clean),
    }
}

/// A shot does not remember what its column said before, so it cannot tell whether the cell or the correction is newer.
fn warn_of_kept_correction(shot: &Shot, row: &Row, part: Part, rate: Rate, warnings: &mut Warnings) {
    if is_same(&shot.parts, &row.parts, part) || is_same(&sentence::read(&shot.sentence, rate).parts, &row.parts, part)
    {
        return;
    }
    let shown = |parts: &Parts| match (part, parts.seconds) {
        (Part::Seconds, Some(seconds)) => decimal(seconds, 3),
        _ => text::quoted(parts.words(part).unwrap_or_default()),
    };
    let (id, kept, listed) = (&shot.id, shown(&shot.parts), shown(&row.parts));
    warnings.add(
        row.line_number,
        format!(
            "Shot {id} keeps its corrected {part}, {kept}. The list says {listed}: set that on the shot to use it."
        ),
    );
}

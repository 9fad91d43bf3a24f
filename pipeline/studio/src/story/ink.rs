//! Importing an Ink script.

use std::path::Path;

use shotlock_api::{Change, shot_changes};
use shotlock_ink::{MAX_BYTES, Story};
use shotlock_model::{
    Result,
    shot::{ImportReport, Warning},
    time::Rate,
};

use crate::{Context, file_name, shots::check_count, toml_file::read_text};

pub(crate) fn is_ink(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("ink"))
}

/// `may_read` is asked about each file that the script includes.
pub(crate) fn read_ink(path: &Path, rate: Rate, may_read: &dyn Fn(&Path) -> Result<()>) -> Result<Story> {
    let (script, folder) = (read_text(path, MAX_BYTES)?, path.parent().unwrap_or(Path::new("")));
    let include = |name: &str| {
        let included = folder.join(name.replace('\\', "/"));
        may_read(&included).and_then(|()| Ok(read_text(&included, MAX_BYTES)?.text))
    };
    let mut story = shotlock_ink::read(&script.text, &include, rate).map_err(|error| error.about(path.display()))?;
    story.warnings.splice(0..0, script.warning());
    Ok(story)
}

pub(crate) async fn import_ink(cx: &Context, path: &Path) -> Result<ImportReport> {
    let rate = cx.snapshot().await?.project.rate;
    let story = read_ink(path, rate, &|included| cx.check_text_input(included))?;
    let db = cx.edit().await?;
    let before = db.snapshot.draft.clone();
    let about_the_file = |error: shotlock_model::Error| error.about(path.display());
    let (after, mut report) = shotlock_ink::merge(story, &before, rate).map_err(about_the_file)?;
    check_count(&after.shots)?;
    let faults = after.walk().map_err(about_the_file)?.diagnostics;
    report.warnings.extend(faults.into_iter().map(|fault| Warning { line: None, message: fault.message }));

    let mut changes = shot_changes(&before.shots, &after.shots);
    for sheet in after.cast.into_iter().filter(|sheet| !before.cast.contains(sheet)) {
        let earlier = before.cast.iter().find(|earlier| earlier.name == sheet.name).cloned();
        changes.push(Change::Sheet { name: sheet.name.clone(), before: earlier, after: Some(sheet) });
    }
    let summary =
        format!("Imported {}: {} added, {} updated", file_name(path), report.added.len(), report.updated.len());
    db.commit_edit(summary, changes).await.map(|_| report)
}

//! The characters' libraries of lines.

mod draft;
mod marks;
mod voiced;

use shotlock_api::{AddLine, Change, Commit, JudgeLines, ListLines, RemoveLines, RewordLine};
use shotlock_macros::handler;
use shotlock_model::{
    Error, Result,
    lines::{CharacterLine, Library, MAX_LINE_CHARS, MAX_LINES},
    shot::check_length,
    story::Walk,
    take::Verdict,
    words::{self, count, non_empty},
};
use shotlock_snapshot::Snapshot;

use crate::{
    Context, blocking,
    store::{self, Editing},
};

pub(crate) fn checked_words(words: &str) -> Result<String> {
    let words = non_empty(words).filter(|words| words.chars().nth(MAX_LINE_CHARS).is_none());
    words.ok_or_else(|| Error::bad_input(format!("A line has 1 to {MAX_LINE_CHARS} characters.")))
}

fn find(snapshot: &Snapshot, ids: &[String]) -> Result<Vec<CharacterLine>> {
    let all = &snapshot.lines;
    let is = |line: &CharacterLine, id: &String| line.id.eq_ignore_ascii_case(id.trim());
    match ids.iter().find(|id| !all.iter().any(|line| is(line, id))) {
        Some(id) => Err(Error::not_found(format!("There is no line \"{id}\". Check its id in the list of lines."))),
        None => Ok(all.iter().filter(|line| ids.iter().any(|id| is(line, id))).cloned().collect()),
    }
}

#[handler]
async fn list_lines(cx: &Context, ListLines { sheet }: ListLines) -> Result<Library> {
    let snapshot = cx.snapshot().await?;
    let (mut lines, cast) = (snapshot.lines.to_vec(), snapshot.draft.cast.clone());
    if let Some(name) = sheet {
        let name = snapshot.sheet(&name)?.name.clone();
        lines.retain(|line| line.sheet == name);
    }
    let (machine, cache) = (cx.machine.clone(), cx.store.cache_folder("meanings"));
    blocking(move || Ok(marks::marked(&machine, lines, &cast, &cache))).await
}

#[handler]
async fn add_line(cx: &Context, AddLine { sheet, words, condition, about }: AddLine) -> Result<String> {
    let db = cx.edit().await?;
    let sheet = db.snapshot.sheet(&sheet)?.name.clone();
    Walk::allowed_by(&db.snapshot.draft.cast.clone(), &condition)?;
    check_length("moment", &about)?;
    let (about, (id, model, verdict)) = (about.trim().into(), Default::default());
    let line = CharacterLine { id, sheet, words: checked_words(&words)?, condition, about, model, verdict };
    Ok(commit_new_lines(db, "Wrote", vec![line]).await?.concat())
}

async fn commit_new_lines(mut db: Editing, did: &str, mut lines: Vec<CharacterLine>) -> Result<Vec<String>> {
    if db.snapshot.lines.len() + lines.len() > MAX_LINES {
        return Err(Error::bad_input(format!("A project holds at most {MAX_LINES} lines. Remove some first.")));
    }
    let first = store::story::next_line_number(&mut db).await?;
    lines.iter_mut().zip(first..).for_each(|(line, number)| line.id = format!("l{number}"));
    let summary = format!("{did} {} for {}", count(lines.len(), "line"), lines.first().map_or("", |it| &it.sheet));
    let ids = lines.iter().map(|line| line.id.clone()).collect();
    let changes = lines.into_iter().map(|line| Change::Line { line: line.id.clone(), before: None, after: Some(line) });
    db.commit_edit(summary, changes.collect()).await.map(|_| ids)
}

async fn change_lines(
    cx: &Context,
    ids: &[String],
    did: &str,
    change: impl Fn(CharacterLine) -> Option<CharacterLine>,
) -> Result<Commit> {
    let db = cx.edit().await?;
    let lines = find(&db.snapshot, ids)?;
    let summary = format!("{did} the line {}", words::list(lines.iter().map(|line| &line.id)));
    let changed =
        |line: CharacterLine| Change::Line { line: line.id.clone(), after: change(line.clone()), before: Some(line) };
    db.commit_edit(summary, lines.into_iter().map(changed).collect()).await
}

#[handler]
async fn judge_lines(cx: &Context, JudgeLines { lines: ids, verdict }: JudgeLines) -> Result<Commit> {
    change_lines(cx, &ids, Verdict::deed(verdict), |line| Some(CharacterLine { verdict, ..line })).await
}

#[handler]
async fn reword_line(cx: &Context, RewordLine { line: id, words }: RewordLine) -> Result<Commit> {
    let words = checked_words(&words)?;
    change_lines(cx, &[id], "Reworded", |line| Some(CharacterLine { words: words.clone(), ..line })).await
}

#[handler]
async fn remove_lines(cx: &Context, RemoveLines { lines: ids }: RemoveLines) -> Result<Commit> {
    change_lines(cx, &ids, "Removed", |_| None).await
}

//! The characters' libraries of lines.

mod draft;
mod marks;
mod voiced;

use shotlock_model::{
    Error, Result,
    history::Change,
    lines::{CharacterLine, Library, MAX_LINE_CHARS, MAX_LINES},
    story::{Condition, Walk},
    take::Verdict,
    words::{self, count, non_empty},
};

pub use self::voiced::Voiced;
use crate::{
    Studio, blocking,
    cast::require_sheet,
    store::{self, Connection, Transaction},
};

pub(crate) fn checked_words(words: &str) -> Result<String> {
    let words = non_empty(words).filter(|words| words.chars().nth(MAX_LINE_CHARS).is_none());
    words.ok_or_else(|| Error::bad_input(format!("A line has 1 to {MAX_LINE_CHARS} characters.")))
}

async fn find(db: &mut Connection, ids: &[String]) -> Result<Vec<CharacterLine>> {
    let all = store::story::lines(db).await?;
    let is = |line: &CharacterLine, id: &String| line.id.eq_ignore_ascii_case(id.trim());
    match ids.iter().find(|id| !all.iter().any(|line| is(line, id))) {
        Some(id) => Err(Error::not_found(format!("There is no line \"{id}\". Check its id in the list of lines."))),
        None => Ok(all.into_iter().filter(|line| ids.iter().any(|id| is(line, id))).collect()),
    }
}

impl Studio {
    /// One character's, or all. The oldest comes first.
    pub async fn lines(&self, sheet: Option<&str>) -> Result<Library> {
        let mut db = self.db.read().await?;
        let (mut lines, cast) = (store::story::lines(&mut db).await?, store::draft::cast(&mut db).await?);
        if let Some(name) = sheet {
            let name = require_sheet(&mut db, name).await?.name;
            lines.retain(|line| line.sheet == name);
        }
        drop(db);
        let cache = self.cache_folder("meanings");
        blocking(move || Ok(marks::marked(lines, &cast, &cache))).await
    }

    /// A line that a person wrote. Gives its id.
    pub async fn add_line(&self, sheet: &str, words: &str, condition: &str) -> Result<String> {
        let mut db = self.db.write().await?;
        let (sheet, condition) = (require_sheet(&mut db, sheet).await?.name, condition.parse::<Condition>()?);
        Walk::allowed_by(&store::draft::cast(&mut db).await?, &condition)?;
        let (id, about, model, verdict) = Default::default();
        let line = CharacterLine { id, sheet, words: checked_words(words)?, condition, about, model, verdict };
        Ok(self.commit_new_lines(db, "Wrote", vec![line]).await?.concat())
    }

    async fn commit_new_lines(
        &self,
        mut db: Transaction,
        did: &str,
        mut lines: Vec<CharacterLine>,
    ) -> Result<Vec<String>> {
        if store::story::lines(&mut db).await?.len() + lines.len() > MAX_LINES {
            return Err(Error::bad_input(format!("A project holds at most {MAX_LINES} lines. Remove some first.")));
        }
        let first = store::story::next_line_number(&mut db).await?;
        lines.iter_mut().zip(first..).for_each(|(line, number)| line.id = format!("l{number}"));
        let summary = format!("{did} {} for {}", count(lines.len(), "line"), lines.first().map_or("", |it| &it.sheet));
        let ids = lines.iter().map(|line| line.id.clone()).collect();
        let changes =
            lines.into_iter().map(|line| Change::Line { line: line.id.clone(), before: None, after: Some(line) });
        self.commit_edit(db, summary, changes.collect()).await.map(|()| ids)
    }

    async fn change_lines(
        &self,
        ids: &[String],
        did: &str,
        change: impl Fn(CharacterLine) -> Option<CharacterLine>,
    ) -> Result<()> {
        let mut db = self.db.write().await?;
        let lines = find(&mut db, ids).await?;
        let summary = format!("{did} the line {}", words::list(lines.iter().map(|line| &line.id)));
        let changed = |line: CharacterLine| Change::Line {
            line: line.id.clone(),
            after: change(line.clone()),
            before: Some(line),
        };
        self.commit_edit(db, summary, lines.into_iter().map(changed).collect()).await
    }

    /// Any number of a character's lines can be picked.
    pub async fn judge_lines(&self, ids: &[String], verdict: Option<Verdict>) -> Result<()> {
        self.change_lines(ids, Verdict::deed(verdict), |line| Some(CharacterLine { verdict, ..line })).await
    }

    pub async fn reword_line(&self, id: &str, words: &str) -> Result<()> {
        let words = checked_words(words)?;
        self.change_lines(&[id.into()], "Reworded", |line| Some(CharacterLine { words: words.clone(), ..line })).await
    }

    pub async fn remove_lines(&self, ids: &[String]) -> Result<()> {
        self.change_lines(ids, "Removed", |_| None).await
    }
}

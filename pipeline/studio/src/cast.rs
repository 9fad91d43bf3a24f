//! Editing the cast sheets.

use crate::look::edited;
use crate::{
    Studio,
    store::{self, Connection},
};
use shotlock_model::{
    Error, Result,
    history::Change,
    lines::CharacterLine,
    look::{Sheet, SheetEdit},
    shot::check_length,
    words::non_empty,
};

impl Studio {
    pub async fn edit_sheet(&self, edit: SheetEdit) -> Result<Sheet> {
        let name = sheet_name(&edit.name)?;
        check_length("description", edit.description.as_deref().unwrap_or_default())?;
        edit.voice.as_deref().map_or(Ok(()), crate::cut::check_voice)?;
        let added = self.store_stills(&edit.stills).await?;
        let mut db = self.db.write().await?;
        let before = find_sheet(&mut db, &name).await?;
        let base = before.clone().unwrap_or(Sheet { name, ..Sheet::default() });
        let said = |new: Option<String>, old| {
            new.map_or(Ok(old), |new| check_length("description", &new).map(|()| new.trim().into()))
        };
        let after = Sheet {
            kind: edit.kind.unwrap_or(base.kind),
            description: edit.description.map_or(base.description, |description| description.trim().into()),
            stills: edited(&base.stills, &edit.stills, added)?,
            voice: edit.voice.as_deref().map_or(base.voice, non_empty),
            manner: said(edit.manner, base.manner)?,
            knows: said(edit.knows, base.knows)?,
            off_limits: said(edit.off_limits, base.off_limits)?,
            ..base
        };
        let summary = format!("{} the cast sheet {}", if before.is_some() { "Changed" } else { "Added" }, after.name);
        self.commit_edit(
            db,
            summary,
            vec![Change::Sheet { name: after.name.clone(), before, after: Some(after.clone()) }],
        )
        .await?;
        Ok(after)
    }

    /// Sentences are left as they are, so shots feature the sheet only where they use its new name.
    pub async fn rename_sheet(&self, name: &str, new_name: &str) -> Result<()> {
        let new_name = sheet_name(new_name)?;
        let mut db = self.db.write().await?;
        let before = require_sheet(&mut db, name).await?;
        if before.name == new_name {
            return Ok(());
        }
        if find_sheet(&mut db, &new_name).await?.is_some_and(|other| other.name != before.name) {
            return Err(Error::bad_input(format!(
                "There is a cast sheet \"{new_name}\" already. Choose another name."
            )));
        }
        let summary = format!("Renamed the cast sheet {} to {new_name}", before.name);
        let after = Sheet { name: new_name.clone(), ..before.clone() };
        let mut changes = line_changes(&mut db, &before.name, Some(&new_name)).await?;
        changes.extend([
            Change::Sheet { name: before.name.clone(), before: Some(before), after: None },
            Change::Sheet { name: new_name, before: None, after: Some(after) },
        ]);
        self.commit_edit(db, summary, changes).await
    }

    pub async fn remove_sheet(&self, name: &str) -> Result<()> {
        let mut db = self.db.write().await?;
        let sheet = require_sheet(&mut db, name).await?;
        let summary = format!("Removed the cast sheet {}", sheet.name);
        let mut changes = line_changes(&mut db, &sheet.name, None).await?;
        changes.push(Change::Sheet { name: sheet.name.clone(), before: Some(sheet), after: None });
        self.commit_edit(db, summary, changes).await
    }
}

/// A sheet's lines follow it to its new name, or go with it.
async fn line_changes(db: &mut Connection, sheet: &str, new_name: Option<&String>) -> Result<Vec<Change>> {
    let change = |line: CharacterLine| Change::Line {
        line: line.id.clone(),
        after: new_name.map(|name| CharacterLine { sheet: name.clone(), ..line.clone() }),
        before: Some(line),
    };
    Ok(store::story::lines(db).await?.into_iter().filter(|line| line.sheet == sheet).map(change).collect())
}

fn sheet_name(typed: &str) -> Result<String> {
    check_length("name", typed)?;
    non_empty(typed).ok_or_else(|| Error::bad_input("A cast sheet needs a name, as shots will write it."))
}

pub(crate) async fn require_sheet(db: &mut Connection, name: &str) -> Result<Sheet> {
    find_sheet(db, name).await?.ok_or_else(|| Error::not_found(format!("There is no cast sheet \"{name}\".")))
}

/// Shots name a sheet in any case, so two names that differ only in case are one sheet.
async fn find_sheet(db: &mut Connection, name: &str) -> Result<Option<Sheet>> {
    Ok(store::draft::cast(db).await?.into_iter().find(|sheet| sheet.name.to_lowercase() == name.trim().to_lowercase()))
}

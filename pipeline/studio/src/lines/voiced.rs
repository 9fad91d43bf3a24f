//! Lines as sound files, with a table of them.

use std::{
    collections::HashSet,
    fs,
    path::{Path, PathBuf},
};

use serde::Serialize;
use serde_json::{Value, json};
use shotlock_export::{Folder, key_of, play::Stems};
use shotlock_media::Progress;
use shotlock_model::{
    Error, ErrorCode, Result, cut::Line, error::AtPath, lines::CharacterLine, look::Sheet, story::Walk, take::Verdict,
};

use crate::{
    Studio, blocking,
    cast::require_sheet,
    cut::{licence_of_voice, speak},
    full_path,
    generators::public_name,
    store,
};

/// For a character whose sheet names none.
const USUAL_VOICE: &str = "ljspeech";
const TABLE: &str = "lines.json";

#[derive(Serialize)]
pub struct Voiced {
    pub path: PathBuf,
    pub lines: usize,
    pub warnings: Vec<String>,
}

fn spoken(line: &CharacterLine, cast: &[Sheet]) -> Line {
    let voice = cast.iter().find(|sheet| sheet.name == line.sheet).and_then(|sheet| sheet.voice.clone());
    Line { voice: voice.unwrap_or(USUAL_VOICE.into()), words: line.words.clone() }
}

fn exported_ids(root: &Path) -> HashSet<String> {
    let table: Value = serde_json::from_slice(&fs::read(root.join(TABLE)).unwrap_or_default()).unwrap_or_default();
    table["lines"].as_array().into_iter().flatten().filter_map(|line| Some(line["id"].as_str()?.into())).collect()
}

fn write(
    lines: &[CharacterLine],
    cast: &[Sheet],
    root: &Path,
    force: bool,
    progress: &Progress,
) -> Result<Vec<String>> {
    let sounds = speak(&Vec::from_iter(lines.iter().map(|line| spoken(line, cast))), progress)?;
    let (mut folder, mut stems, mut entries) = (Folder::open(root, "lines", force)?, Stems::default(), Vec::new());
    for (line, (sound, seconds)) in lines.iter().zip(sounds) {
        let (said, file) = (spoken(line, cast), stems.of(&format!("{} {}", line.sheet, line.id)) + ".wav");
        folder.file(&file, key_of(&(&said.voice, &said.words)), |path| fs::copy(&sound, path).at(&sound).map(drop))?;
        // A line is never spoken twice quite alike, and the folder may hold an earlier reading or a person's own.
        let seconds = hound::WavReader::open(root.join(&file))
            .map_or(seconds, |kept| f64::from(kept.duration()) / f64::from(kept.spec().sample_rate));
        entries.push(json!({
            "id": line.id, "character": line.sheet, "words": line.words, "about": line.about, "file": file,
            "if": Walk::allowed_by(cast, &line.condition)?,
            "seconds": (seconds * 1000.0).round() / 1000.0, "model": line.model.as_deref().map(public_name),
            "voice": said.voice, "voice_licence": licence_of_voice(&said.voice),
        }));
    }
    folder.text(TABLE, &format!("{:#}\n", json!({ "format": 1, "lines": entries })))?;
    Ok(folder.finish()?.warning().into_iter().collect())
}

impl Studio {
    /// The picked lines of one character or of all. A draft has all that are not rejected. The others' lines that
    /// are in the folder stay there.
    pub async fn export_lines(
        &self,
        sheet: Option<&str>,
        folder: &Path,
        draft: bool,
        force: bool,
        progress: &Progress,
    ) -> Result<Voiced> {
        self.check_folder(folder)?;
        let mut db = self.db.read().await?;
        let (mut lines, cast) = (store::story::lines(&mut db).await?, store::draft::cast(&mut db).await?);
        let name = if let Some(name) = sheet { Some(require_sheet(&mut db, name).await?.name) } else { None };
        drop(db);
        let is_asked = |line: &CharacterLine| name.as_ref().is_none_or(|name| line.sheet == *name);
        let there = exported_ids(folder);
        lines.retain(|line| match line.verdict {
            Some(Verdict::Rejected) => false,
            verdict if is_asked(line) => draft || verdict.is_some(),
            _ => there.contains(&line.id),
        });
        if !lines.iter().any(is_asked) {
            return Err(Error::new(ErrorCode::NoPick, "No line is picked. Pick some, or export a draft."));
        }
        let mut warnings = Vec::new();
        lines.retain(|line| {
            let fault = Walk::allowed_by(&cast, &line.condition).err();
            warnings.extend(fault.as_ref().map(|it| format!("Line {} is left out: {}", line.id, it.message)));
            fault.is_none()
        });
        let (root, progress) = (folder.to_owned(), progress.clone());
        blocking(move || {
            warnings.extend(write(&lines, &cast, &root, force, &progress)?);
            Ok(Voiced { warnings, path: full_path(&root)?, lines: lines.len() })
        })
        .await
    }

    /// A WAV of one line, to listen to.
    pub async fn line_sound(&self, id: &str) -> Result<PathBuf> {
        let line = {
            let db = &mut *self.db.read().await?;
            spoken(&super::find(db, &[id.into()]).await?[0], &store::draft::cast(db).await?)
        };
        blocking(move || Ok(speak(&[line], &Progress::default())?.remove(0).0)).await
    }
}

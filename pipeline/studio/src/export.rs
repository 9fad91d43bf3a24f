//! The cut, the gate and the export.

use std::{collections::HashMap, env, fs, path::Path};

use shotlock_export::Render;
use shotlock_media::Progress;
use shotlock_model::{
    Error, ErrorCode, Result,
    cut::{Cut, ExportReport, ExportRequest, Item, MAIN_CUT, Source},
    error::AtPath,
    finding::{Finding, QcRequest},
    generator::Credit,
    id::ShotId,
    preset::{Encoder, Preset},
    take::{self, Take, Verdict},
    words,
};

use crate::{
    Studio, blocking, file_name, full_path, generators, presets,
    qc::Effort,
    settings,
    store::{self, DATABASE_FILE, history::NewEntry},
};

/// The share of the progress, in hundredths, that the gate's QC takes.
const GATE_SHARE: u32 = 15;

impl Studio {
    /// The picks in the list's order. Where a shot has no pick, its best take stands in.
    pub async fn cut(&self) -> Result<Cut> {
        let db = &mut *self.db.read().await?;
        let (project, shots, mut takes) =
            (store::draft::project(db).await?, store::draft::shots(db).await?, store::takes::every(db).await?);
        self.complete(db, &mut takes).await?;
        let mut by_shot = HashMap::<ShotId, Vec<Take>>::new();
        takes.into_iter().for_each(|take| by_shot.entry(take.shot.clone()).or_default().push(take));
        let source = |take: &Take| Source {
            take: take.id,
            media: take.media.clone(),
            info: take.info.clone(),
            first_frame: take.first_frame,
            picked: take.verdict == Some(Verdict::Picked) && take.role.is_clip(),
            stale: take.stale,
        };
        let items = shots.into_iter().map(|shot| Item {
            source: by_shot.get(&shot.id).and_then(|takes| take::best(takes)).map(source),
            frames: shot.frames(project.rate),
            shot: shot.id,
        });
        Ok(Cut { size: project.size, rate: project.rate, items: items.collect() })
    }

    pub async fn export(&self, request: ExportRequest, progress: &Progress) -> Result<ExportReport> {
        let preset = presets::platform(Some(&request.preset))?;
        let encoder = encoder_of(&preset)?;
        if let Some(name) = request.cut.filter(|name| name != MAIN_CUT) {
            return Err(Error::not_found(format!(
                "There is no cut \"{name}\". This project has one, named {MAIN_CUT}."
            )));
        }
        self.check_output(&request.output)?;
        check_film_name(&request.output)?;
        let (mut cut, draft) = (self.cut().await?, request.draft);
        check_picks(&cut, draft)?;
        let gate_share = if draft { 0 } else { GATE_SHARE };
        if !draft {
            // Only measurements are errors, so the gate runs no model.
            let qc = QcRequest { preset: Some(preset.name.clone()), ..QcRequest::default() };
            check_findings(&self.qc_with(qc, Effort::Kept, &progress.part(0, gate_share, 100)).await?.findings)?;
        }
        let models = generators::credits(&cut, &store::takes::every(&mut *self.db.read().await?).await?);
        cut.size = preset.size.unwrap_or(cut.size);

        let (studio, film, output) = (self.clone(), cut.clone(), request.output.clone());
        let progress = progress.part(gate_share, 100 - gate_share, 100);
        let rendered = blocking(move || {
            // A project that cannot be written to has no cache, but can still be exported.
            let spare = studio.db.check_writable().is_err().then(tempfile::tempdir).transpose().at(&env::temp_dir())?;
            let segments =
                &spare.as_ref().map_or_else(|| studio.cache_folder("segments"), |folder| folder.path().into());
            let render = Render {
                ffmpeg: &settings::ffmpeg()?,
                cut: &film,
                encoder: &encoder,
                draft,
                media: &studio.media_folder(),
                segments,
            };
            render.write(&output, &progress)
        })
        .await?;

        let path = full_path(&request.output)?;
        let report = ExportReport {
            path: path.to_string_lossy().into(),
            preset: preset.name,
            width: cut.size.width,
            height: cut.size.height,
            fps: cut.rate,
            frames: cut.frames(),
            seconds: cut.rate.seconds(cut.frames()),
            bytes: fs::metadata(&path).at(&path)?.len(),
            draft,
            segments_rendered: rendered.segments_rendered,
            segments_reused: rendered.segments_reused,
            warnings: warnings(&cut).into_iter().chain(models.iter().filter_map(licence_warning)).collect(),
            models,
        };
        if let Ok(db) = self.db.write().await {
            let summary =
                format!("Exported {} as {}{}", file_name(&path), report.preset, if draft { ", a draft" } else { "" });
            // The film is written, and that stands even if the history cannot say so.
            let _ = self.commit(db, NewEntry::event(summary, Vec::new())).await;
        }
        Ok(report)
    }

    /// Refuses to write over the project's own files.
    pub(crate) fn check_output(&self, path: &Path) -> Result<()> {
        let folder = full_path(&path.with_file_name(".")).unwrap_or_default();
        let is_database = folder == *self.root && file_name(path).starts_with(DATABASE_FILE);
        if is_database || folder.starts_with(self.media_folder()) {
            return Err(Error::bad_input(
                "the project keeps its own files there. Choose another place, such as exports/.",
            )
            .about(path.display()));
        }
        Ok(())
    }
}

/// Another ending would promise another format, and is often a slip that would replace a person's own file.
pub(crate) fn check_film_name(path: &Path) -> Result<()> {
    let is_mp4 = |ending: &std::ffi::OsStr| ["mp4", "m4v"].iter().any(|known| ending.eq_ignore_ascii_case(known));
    match path.extension().is_none_or(is_mp4) {
        true => Ok(()),
        false => Err(Error::bad_input("a film is an MP4 file. End its name with .mp4.").about(path.display())),
    }
}

pub(crate) fn encoder_of(preset: &Preset) -> Result<Encoder> {
    preset.encoder.clone().ok_or_else(|| {
        let usable = presets().unwrap_or_default().into_iter().filter(|preset| preset.encoder.is_some());
        let usable = words::list(usable.map(|preset| preset.name));
        Error::bad_input(format!(
            "Films can be checked against \"{}\", but not exported with it. Export with one of: {usable}.",
            preset.name
        ))
    })
}

fn shots_where(cut: &Cut, test: impl Fn(&Item) -> bool) -> Option<String> {
    Some(words::list(cut.items.iter().filter(|item| test(item)).map(|item| &item.shot))).filter(|list| !list.is_empty())
}

fn check_picks(cut: &Cut, draft: bool) -> Result<()> {
    let refuse = |message: String| Err(Error::new(ErrorCode::NoPick, message));
    match shots_where(cut, |item| item.source.as_ref().is_none_or(|source| !source.picked)) {
        _ if cut.items.is_empty() => refuse("There are no shots to export. Write or import some first.".into()),
        Some(shots) if !draft => {
            refuse(format!("These shots have no pick: {shots}. Pick a take for each, or export a draft."))
        }
        _ if cut.items.iter().all(|item| item.source.is_none()) => {
            refuse("No shot has a take yet. Generate or add some first.".into())
        }
        _ => Ok(()),
    }
}

fn check_findings(findings: &[Finding]) -> Result<()> {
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

fn licence_warning(Credit { generator, licence, shots, .. }: &Credit) -> Option<String> {
    (licence.commercial == Some(false)).then(|| {
        format!("Not for commercial use, as {generator} is under \"{}\": {}.", licence.name, words::list(shots))
    })
}

fn warnings(cut: &Cut) -> Vec<String> {
    let has = |test: &dyn Fn(&Source, u32) -> bool| {
        shots_where(cut, |item| item.source.as_ref().is_some_and(|source| test(source, item.frames)))
    };
    let is_short = |source: &Source, frames: u32| {
        source.info.frames_at(cut.rate).is_some_and(|has| has < source.first_frame + frames)
    };
    let warnings = [
        ("No take, so left black", shots_where(cut, |item| item.source.is_none())),
        ("Stale, made before the latest lock or from an earlier pick", has(&|source, _| source.stale)),
        ("Shorter than the shot, so the last frame is held", has(&is_short)),
    ];
    warnings.into_iter().filter_map(|(what, shots)| Some(format!("{what}: {}.", shots?))).collect()
}

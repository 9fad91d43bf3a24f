//! QC of any files, with no project.

use std::{env, fs, path::PathBuf};

use shotlock_media::{Clip, Progress};
use shotlock_model::{
    Result,
    error::AtPath,
    finding::{CheckReport, CheckedFile, Pass},
    media::MediaInfo,
    shot::{Shot, check_length},
    time::Rate,
};
use shotlock_qc::{Measures, Sequence, Subject};

use crate::{
    blocking, file_name, presets,
    qc::{damage_or_stop, passes_or_all},
    settings,
    staging::naming,
};

#[derive(Debug, Clone, Default)]
pub struct CheckRequest {
    /// Taken as a sequence, in this order.
    pub files: Vec<PathBuf>,
    pub preset: Option<String>,
    /// Where it is empty: technical, with continuity if there are references and clarity if there are words.
    pub passes: Vec<Pass>,
    pub references: Vec<PathBuf>,
    /// What the files are meant to show, as a shot's sentence.
    pub says: Option<String>,
}

pub async fn check(request: CheckRequest, progress: &Progress) -> Result<CheckReport> {
    let progress = progress.clone();
    blocking(move || request.run(&progress)).await
}

impl CheckRequest {
    fn run(&self, progress: &Progress) -> Result<CheckReport> {
        let preset = presets::platform(self.preset.as_deref())?;
        self.files.iter().chain(&self.references).try_for_each(|path| fs::metadata(path).at(path).map(drop))?;
        check_length("description", self.says.as_deref().unwrap_or_default())?;
        let ffmpeg = settings::ffmpeg()?;
        let scratch = tempfile::tempdir().at(&env::temp_dir())?;
        let read = |path: &PathBuf, progress: &Progress| {
            let clip = Clip::open(&ffmpeg, path, scratch.path())?;
            Ok((shotlock_qc::measure(&ffmpeg, &clip, progress)?, clip.info))
        };
        let reference =
            |path| read(path, &Progress::default()).map(|(measures, _)| measures).map_err(|error| naming(error, path));
        let references = self.references.iter().map(reference).collect::<Result<Vec<_>>>()?;
        let total = self.files.len() as u32;
        let reads =
            self.files.iter().zip(0..).map(|(path, done)| damage_or_stop(read(path, &progress.part(done, 1, total))));
        let reads = reads.collect::<Result<Vec<_>>>()?;

        let shot = self.says.as_deref().map(|says| Ok(Shot::new("-".parse()?, says, Rate::FILM))).transpose()?;
        let subjects: Vec<_> = (self.files.iter().zip(&reads))
            .map(|(path, read)| Subject {
                name: file_name(path),
                key: path.to_string_lossy().into(),
                shot: shot.as_ref(),
                take: None,
                first_frame: 0,
                is_animatic: false,
                read: read.as_ref().map(|(measures, info)| (info, measures)).map_err(Clone::clone),
            })
            .collect();
        let sequence = Sequence {
            subjects: &subjects,
            references: &references,
            preset: &preset,
            film: None,
            passes: &self.passes(),
        };
        let inspection = shotlock_qc::inspect(&sequence);
        let describe =
            |((subject, read), mut findings): ((&Subject, &Result<_>), Vec<shotlock_model::finding::Finding>)| {
                findings.iter_mut().for_each(|finding| finding.shot = None);
                CheckedFile { path: subject.key.clone(), findings, ..read.as_ref().map(facts).unwrap_or_default() }
            };
        Ok(CheckReport {
            files: subjects.iter().zip(&reads).zip(inspection.findings).map(describe).collect(),
            skipped: inspection.skipped,
        })
    }

    fn passes(&self) -> Vec<Pass> {
        let implied = [
            (Pass::Technical, true),
            (Pass::Continuity, !self.references.is_empty()),
            (Pass::Clarity, self.says.is_some()),
        ];
        let implied = implied.into_iter().filter(|&(_, is_implied)| is_implied).map(|(pass, _)| pass);
        passes_or_all(if self.passes.is_empty() { implied.collect() } else { self.passes.clone() })
    }
}

fn facts((measures, info): &(Measures, MediaInfo)) -> CheckedFile {
    CheckedFile {
        width: Some(info.size.width),
        height: Some(info.size.height),
        frames: Some(info.frames),
        fps: (!info.still).then_some(info.rate),
        seconds: (!info.still).then_some(info.seconds),
        measures: measures.headline(),
        ..CheckedFile::default()
    }
}

//! QC of any files, with no project.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use shotlock_media::{Clip, Ffmpeg, Progress, embedded_text, hash_file};
use shotlock_model::{
    Result,
    cut::Stillness,
    error::AtPath,
    finding::{CheckReport, CheckedFile, Code, Finding, Headline, Pass},
    look::CastKind,
    shot::{Part, Shot, check_length},
    time::Rate,
    words::non_empty,
};
use shotlock_qc::{
    Sequence, Subject,
    sight::{self, Opinions},
};

use super::{
    damage_or_stop,
    observer::{Effort, Observer, Wanted, Watch},
    passes_or_all,
};
use crate::{blocking, file_name, presets, settings, staging::naming};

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
        let read = |path: &PathBuf, progress: &Progress| -> Result<_> {
            let clip = Clip::open(&ffmpeg, path, scratch.path())?;
            Ok((shotlock_qc::measure(&ffmpeg, &clip, progress)?, clip))
        };
        let reference = |path| read(path, &Progress::default()).map_err(|error| naming(error, path));
        let (references, stills): (Vec<_>, Vec<_>) = self.references.iter().map(reference).collect::<Result<_>>()?;
        let shot =
            self.says.as_deref().map(|says| "-".parse().map(|id| Shot::new(id, says, Rate::FILM))).transpose()?;
        let (passes, cast, total) = (self.passes(), subject_of(stills), self.files.len() as u32);
        let meant = shot.as_ref().map(meant).unwrap_or_default();
        // The viewer's words are small and slow, so they are kept from one check to the next. Nothing else is.
        let mut looker = Observer::new(Effort::Full, None);
        let mut viewer = Observer::new(Effort::Full, settings::cache_folder().map(|folder| folder.join("captions")));

        let (mut reads, mut opinions) = (Vec::new(), Vec::new());
        for (path, done) in self.files.iter().zip(0..) {
            let (progress, shares) = (progress.part(done, 1, total), passes.len() as u32);
            let read = damage_or_stop(read(path, &progress.part(0, 1, shares)))?;
            let mut opinion = Opinions::default();
            if let Ok((_, clip)) = &read {
                let (progress, hash) =
                    (progress.part(1, shares - 1, shares), hash_if(passes.contains(&Pass::Clarity), path)?);
                let watch = |passes| Watch {
                    clip,
                    hash: &hash,
                    used: 0..clip.info.frames,
                    cast: &cast,
                    may_morph: !clip.info.still,
                    meant: &meant,
                    passes,
                };
                if passes.contains(&Pass::Continuity) {
                    opinion = looker.opinions(&watch(&[Pass::Continuity]), &progress)?;
                }
                if passes.contains(&Pass::Clarity) {
                    opinion.viewing = viewer.opinions(&watch(&[Pass::Clarity]), &progress)?.viewing;
                }
            }
            reads.push(read);
            opinions.push(opinion);
        }
        let subjects: Vec<_> = (self.files.iter().zip(&reads).zip(opinions))
            .map(|((path, read), opinions)| {
                let read = read.as_ref().map(|(measures, clip)| (&clip.info, measures)).map_err(Clone::clone);
                let key = path.to_string_lossy().into();
                Subject { key, shot: shot.as_ref(), opinions, ..Subject::file(file_name(path), read) }
            })
            .collect();
        let sequence =
            Sequence { subjects: &subjects, references: &references, preset: &preset, film: None, passes: &passes };
        let inspection = shotlock_qc::inspect(&sequence);
        let files = subjects
            .iter()
            .zip(inspection.findings)
            .map(|(subject, findings)| described(subject, unless_meant(&ffmpeg, subject, findings)))
            .collect();
        Ok(CheckReport { files, skipped: inspection.skipped })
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

fn hash_if(is_needed: bool, path: &Path) -> Result<String> {
    if is_needed { hash_file(path) } else { Ok(String::new()) }
}

/// The references that are stills serve as a cast sheet too.
fn subject_of(references: Vec<Clip>) -> Vec<Wanted> {
    let stills: Vec<_> = references.into_iter().filter(|clip| clip.info.still).map(|clip| (clip.path, None)).collect();
    let wanted =
        Wanted { name: "the subject of the references".into(), kind: CastKind::Character, ids: Vec::new(), stills };
    if wanted.stills.is_empty() { Vec::new() } else { vec![wanted] }
}

/// The whole sentence, where it has no subject, action or environment that could be told apart.
fn meant(shot: &Shot) -> Vec<(Part, String)> {
    let parts = sight::meant(shot, &[]);
    let whole = || non_empty(&shot.sentence).map(|words| (Part::Subject, words)).into_iter().collect();
    if parts.is_empty() { whole() } else { parts }
}

/// Leaves out the freezes that an exported film says are meant.
fn unless_meant(ffmpeg: &Ffmpeg, subject: &Subject, mut findings: Vec<Finding>) -> Vec<Finding> {
    let is_of_stillness = |finding: &Finding| matches!(finding.code, Code::Freeze | Code::RepeatedFrames);
    if let Ok((info, _)) = subject.read
        && findings.iter().any(is_of_stillness)
        && let Some(note) = embedded_text(ffmpeg, subject.key.as_ref()).get("comment")
        && let Some(meant) = Stillness::read(note, info.frames)
    {
        findings.retain(|finding| !(is_of_stillness(finding) && meant.covers(finding.frames)));
    }
    findings
}

fn described(subject: &Subject, findings: Vec<Finding>) -> CheckedFile {
    let file = CheckedFile { path: subject.key.clone(), findings, ..CheckedFile::default() };
    let Ok((info, measures)) = subject.read else { return file };
    let identity = subject.opinions.cast.first().and_then(|member| Some(member.sighting()?.likeness));
    CheckedFile {
        width: Some(info.size.width),
        height: Some(info.size.height),
        frames: Some(info.frames),
        fps: (!info.still).then_some(info.rate),
        seconds: (!info.still).then_some(info.seconds),
        measures: Headline { identity, clarity: subject.opinions.clarity(), ..measures.headline() },
        seen: subject.opinions.seen(),
        ..file
    }
}

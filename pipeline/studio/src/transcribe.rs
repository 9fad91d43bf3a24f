//! Timed captions from the speech in a file, a take or a cut.

use std::{
    fs,
    ops::Range,
    path::{Path, PathBuf},
};

use shotlock_api::{CaptionSpeech, ChangeCut, GetTake, TranscribeFile, TranscribeTake};
use shotlock_export::{SoundPart, sound_parts, wave_of};
use shotlock_infer::Whisper;
use shotlock_macros::handler;
use shotlock_media::{Clip, SAMPLE_RATE, SoundReader};
use shotlock_model::{Error, ErrorCode, Result, error::AtPath, sound::SoundTrack, time::Rate};
use shotlock_support::{PartialFile, Progress};
use shotlock_timeline::cut::{
    Bus, CutChange, Placed,
    captions::{self, Cue},
};

use crate::{
    Context, Machine, MachineContext, Store, blocking,
    cut::{CutContext, file_of},
    models,
};

/// A stretch of a file's sound.
pub(crate) struct Excerpt {
    path: PathBuf,
    tracks: Vec<SoundTrack>,
    /// The time of a clip's first picture, from which its sound is counted.
    start_seconds: Option<f64>,
    seconds: Range<f64>,
}

impl Excerpt {
    pub fn of_clip(clip: &Clip) -> Self {
        Self {
            path: clip.path.clone(),
            tracks: clip.info.sound.as_ref().map(|sound| sound.tracks.clone()).unwrap_or_default(),
            start_seconds: Some(clip.info.start_seconds),
            seconds: 0.0..clip.info.seconds,
        }
    }

    /// The cues' times count from the start of the excerpt.
    pub fn hear(&self, machine: &Machine, model: &mut Whisper, progress: &Progress) -> Result<Vec<Cue>> {
        let Self { path, tracks, start_seconds, seconds } = self;
        let mut reader =
            SoundReader::mono(&machine.ffmpeg()?, path, tracks, *start_seconds, seconds, Whisper::SAMPLE_RATE)?;
        let mut read = 0;
        model.transcribe(|samples| {
            progress
                .step((read / Whisper::SAMPLE_RATE as usize) as u32, (seconds.end - seconds.start).ceil() as u32)?;
            reader.read(samples).inspect(|more| read += more)
        })
    }
}

/// Whoever asks for captions asks for the model, so it is fetched where it is missing.
pub(crate) fn listener(machine: &Machine, progress: &Progress) -> Result<Whisper> {
    models::pull(machine, Some(Whisper::NAME), &progress.part(0, 0, 1))?;
    Whisper::load(&machine.model_store()?)
}

fn paged(cues: &[Cue]) -> Vec<Cue> {
    cues.iter().flat_map(Cue::paged).collect()
}

#[handler]
fn transcribe_file(cx: &MachineContext, TranscribeFile { file }: TranscribeFile) -> Result<Vec<Cue>> {
    let progress = &cx.progress;
    let path = file.as_path();
    fs::metadata(path).at(path)?;
    let seconds = match wave_of(&cx.machine.ffmpeg()?, path, &[]) {
        Ok((_, seconds)) if seconds > 0.0 => seconds,
        Err(error) if error.code != ErrorCode::BadMedia => return Err(error),
        _ => return Err(Error::bad_media("it has no sound that can be read.").about(path.display())),
    };
    let whole = Excerpt { path: path.into(), tracks: Vec::new(), start_seconds: None, seconds: 0.0..seconds };
    // The sound may outlast the picture, which may be one frame of a cover.
    let of_clip = |clip: Clip| Excerpt { seconds: 0.0..seconds.max(clip.info.seconds), ..Excerpt::of_clip(&clip) };
    let excerpt = Clip::open_video(&cx.machine.ffmpeg()?, path).map_or(whole, of_clip);
    Ok(paged(&excerpt.hear(&cx.machine, &mut listener(&cx.machine, progress)?, progress)?))
}

/// Whether a file of this name holds WebVTT and not SRT.
pub fn is_vtt(output: &Path) -> Result<bool> {
    match output.extension().map(|ending| ending.to_ascii_lowercase()) {
        Some(ending) if ending == "srt" || ending == "vtt" => Ok(ending == "vtt"),
        _ => Err(Error::bad_input("end its name with .srt or .vtt.").about(output.display())),
    }
}

pub fn write_captions(cues: &[Cue], output: &Path) -> Result<()> {
    let rate: Rate = "100".parse()?;
    let placed = |cue: &Cue| {
        let [start, end] = cue.seconds.map(|seconds| rate.frames(seconds));
        Placed { id: String::new(), start, frames: end.saturating_sub(start), what: cue.text.clone() }
    };
    let text = captions::write(&Vec::from_iter(cues.iter().map(placed)), rate, is_vtt(output)?);
    PartialFile::write(output, text.as_bytes())
}

#[handler]
async fn transcribe_take(cx: &Context, TranscribeTake { take }: TranscribeTake) -> Result<Vec<Cue>> {
    let progress = &cx.progress;
    let (clip, progress) = (cx.store.clip(&cx.run(GetTake { take }).await?)?, progress.clone());
    if clip.info.sound.is_none() {
        return Err(Error::bad_media(format!("The take {take} has no sound.")));
    }
    let machine = cx.machine.clone();
    blocking(move || {
        Ok(paged(&Excerpt::of_clip(&clip).hear(&machine, &mut listener(&machine, &progress)?, &progress)?))
    })
    .await
}

#[handler]
async fn caption_speech(cx: &Context, CaptionSpeech { cut: name }: CaptionSpeech) -> Result<usize> {
    let progress = &cx.progress;
    let (cut_context, progress) =
        (CutContext::of(&cx.store, cx.snapshot().await?, Some(&name), None).await?, progress.clone());
    let cues = blocking(move || {
        let mut parts = sound_parts(&cut_context.laid_out()?);
        parts.retain(|part| matches!(part.bus, Bus::Takes | Bus::Voice));
        if parts.is_empty() {
            return Ok(Vec::new());
        }
        let (mut model, mut cues) = (listener(&cut_context.store.machine, &progress)?, Vec::new());
        for (part, done) in parts.iter().zip(0..) {
            cues.extend(hear_part(&cut_context.store, part, &mut model, &progress.part(done, 1, parts.len() as u32))?);
        }
        cues.sort_by(|a, b| a.seconds[0].total_cmp(&b.seconds[0]));
        Ok(paged(&cues))
    })
    .await?;
    if cues.is_empty() {
        return Err(Error::not_found("No speech is heard in the cut, so its captions stay as they are."));
    }
    let captions = cues.len();
    cx.run(ChangeCut { cut: name, change: CutChange::SetCaptions(cues) }).await.map(|_| captions)
}

/// The cues' times count from the start of the film. Speech that is ramped or reversed is not listened to.
fn hear_part(store: &Store, part: &SoundPart, model: &mut Whisper, progress: &Progress) -> Result<Vec<Cue>> {
    if part.warp.is_some() {
        return Ok(Vec::new());
    }
    let [start, end] = part.span.map(|samples| samples as f64 / f64::from(SAMPLE_RATE));
    let missing = || Error::not_found(format!("The file of {} is missing from the media folder.", part.name));
    let excerpt = Excerpt {
        path: file_of(store, &part.media).ok_or_else(missing)?,
        tracks: part.tracks.clone(),
        start_seconds: part.start_seconds,
        seconds: part.skip_seconds..part.skip_seconds + (end - start) * part.speed,
    };
    let in_film = |cue: Cue| Cue { seconds: cue.seconds.map(|seconds| start + seconds / part.speed), ..cue };
    Ok(excerpt.hear(&store.machine, model, progress)?.into_iter().map(in_film).collect())
}

//! A person's own voice: one line, or one recording of them all, to which the shots are then timed.

use std::{ops::Range, path::Path, sync::Mutex};

use shotlock_api::*;
use shotlock_infer::Whisper;
use shotlock_macros::handler;
use shotlock_media::{MOST_RECORDED_SECONDS, Microphone, SAMPLE_RATE, SoundReader};
use shotlock_model::{Error, Result, time::Rate, words};
use shotlock_qc::Speaking;
use shotlock_support::Progress;

use crate::{
    Context, Machine, blocking,
    cut::{self, CutContext, cut_changes, write_wav},
    file_name,
    machine::locked,
    staging::{MOST_CLIP_BYTES, Staging, check_file},
    transcribe::listener,
};

/// A line keeps this much of the recording before its first word and after its last.
const MARGIN_SECONDS: [f64; 2] = [0.06, 0.15];
const FADE_SECONDS: f64 = 0.02;
/// The whole recording is turned up or down so that it peaks here, and up by at most `MOST_GAIN`.
const PEAK: f32 = 0.7;
const MOST_GAIN: f32 = 16.0;
/// Where more of a line's words than this differ, its captions are the words that were heard.
const MOST_WRONG_PERCENT: f64 = 34.0;
const SHORTEST_SLIDE_SECONDS: f64 = 2.0;

static MICROPHONE: Mutex<Option<Microphone>> = Mutex::new(None);

#[handler]
async fn start_recording(cx: &Context, _: StartRecording) -> Result<()> {
    let machine = cx.machine.clone();
    *locked(&MICROPHONE) = None;
    let started = blocking(move || Microphone::start(&machine.ffmpeg()?)).await?;
    *locked(&MICROPHONE) = Some(started);
    Ok(())
}

#[handler]
async fn get_recording_level(_: &Context, _: GetRecordingLevel) -> Result<Option<(f64, f32)>> {
    Ok(locked(&MICROPHONE).as_ref().map(Microphone::level))
}

/// The whole recording is kept as a file first, so that a narration which fails does not lose it.
#[handler]
async fn stop_recording(cx: &Context, StopRecording { keep }: StopRecording) -> Result<Option<PathBuf>> {
    let Some(samples) = locked(&MICROPHONE).take().filter(|_| keep).map(Microphone::stop) else { return Ok(None) };
    let path = cx.store.cache_folder("recordings").join(format!("recording-{}.wav", cx.machine.now_ms()));
    blocking(move || write_wav(&samples, SAMPLE_RATE, &path).map(|()| Some(path))).await
}

fn samples_of(machine: &Machine, path: &Path, sample_rate: u32) -> Result<Vec<f32>> {
    let seconds = 0.0..f64::from(MOST_RECORDED_SECONDS + 1);
    let mut reader = SoundReader::mono(&machine.ffmpeg()?, path, &[], None, &seconds, sample_rate)?;
    let (mut samples, mut block) = (Vec::new(), vec![0.0; sample_rate as usize]);
    let unreadable = |_| Error::bad_media("it has no sound that can be read.").about(path.display());
    while let read @ 1.. = reader.read(&mut block).map_err(unreadable)? {
        samples.extend(block[..read].iter().map(|&sample| if sample.is_finite() { sample } else { 0.0 }));
    }
    if samples.len() > (MOST_RECORDED_SECONDS * sample_rate) as usize {
        return Err(
            Error::bad_input(format!("it lasts over {} minutes.", MOST_RECORDED_SECONDS / 60)).about(path.display())
        );
    }
    Ok(samples)
}

/// One line's part of the recording, and how its item is to change.
struct Piece {
    told: NarratedLine,
    recording: Asset,
    /// The line that the recording is held to, and whether that is what was heard in place of what was written.
    line: Option<String>,
    is_reworded: bool,
    item: Item,
    frames: u32,
}

impl Piece {
    fn cut_in(&self, entry: &mut ItemEdit) {
        (entry.recording, entry.recorded_line) = (Some(self.recording.clone()), self.line.clone());
        if self.is_reworded {
            entry.line.clone_from(&self.line);
        }
        let item = &self.item;
        if item.is_drawn() || item.source.iter().all(|source| source.info.still) {
            (entry.frames, entry.stretch) = (Some(self.frames.saturating_sub(item.hold).max(1)), true);
        } else {
            // Footage holds its last frame for a longer line.
            let played = entry.frames.unwrap_or(u32::MAX).min(item.frames - item.hold);
            (entry.frames, entry.hold, entry.stretch) = (Some(played), self.frames.saturating_sub(played), false);
        }
    }
}

struct Recording<'a> {
    path: &'a Path,
    samples: Vec<f32>,
    gain: f32,
}

impl Recording<'_> {
    fn excerpt(&self, seconds: Range<f64>, item: &Item, staging: &mut Staging) -> Result<Asset> {
        let [start, end] =
            [seconds.start, seconds.end].map(|at| ((at * f64::from(SAMPLE_RATE)) as usize).min(self.samples.len()));
        let fade = (FADE_SECONDS * f64::from(SAMPLE_RATE)) as f32;
        let faded = |at: usize| self.samples[at] * self.gain * ((at - start).min(end - at) as f32 / fade).min(1.0);
        let path = staging.scratch().path().join(format!("line-{}.wav", item.start));
        write_wav(&Vec::from_iter((start..end).map(faded)), SAMPLE_RATE, &path)?;
        let name = format!("{} at {} s", file_name(self.path), words::decimal(seconds.start.max(0.0), 1));
        Ok(Asset { media: staging.keep(&path)?, name, seconds: (end - start) as f64 / f64::from(SAMPLE_RATE) })
    }
}

/// The fewest frames that hold a recording, with a breath on each side.
fn frames_for(recording: &Asset, rate: Rate) -> u32 {
    BREATH_SECONDS.iter().map(|&seconds| rate.frames(seconds)).sum::<u32>()
        + (recording.seconds * rate.fps()).ceil() as u32
}

impl CutContext {
    fn pieces(
        &self,
        request: &Narrate,
        staging: &mut Staging,
        progress: &Progress,
    ) -> Result<(Vec<Piece>, Vec<String>)> {
        let (path, machine, cut) = (request.file.as_path(), &self.store.machine, self.laid_out()?);
        check_file(path, MOST_CLIP_BYTES)?;
        let only = request.id.as_deref().map(|label| self.edit.find(label)).transpose()?;
        let is_spoken = |item: &&Item| only.as_ref().map_or(self.line_of(item).is_some(), |id| item.id == *id);
        let items: Vec<_> = cut.items.iter().filter(is_spoken).collect();
        if items.is_empty() {
            return Err(Error::bad_input(if only.is_some() {
                "Only a shot or a card has a line."
            } else {
                "No shot has a line to look for. Write them first."
            }));
        }
        let heard = samples_of(machine, path, Whisper::SAMPLE_RATE)?;
        let speaking = Speaking::of(&heard, Whisper::SAMPLE_RATE);
        let whole = speaking
            .whole()
            .ok_or_else(|| Error::bad_media("nobody is heard speaking in it.").about(path.display()))?;
        let (lines, mut warnings) = (Vec::from_iter(items.iter().map(|item| self.line_of(item))), Vec::new());
        let mut found = Vec::new();
        if only.is_some() {
            found.push((items[0], whole, lines[0].clone(), false));
        } else {
            let (mut model, mut done) = (listener(machine, progress)?, 0);
            let cues = model.transcribe(|buffer| {
                progress.step((done / 1000) as u32, (heard.len() / 1000) as u32 + 1)?;
                let count = buffer.len().min(heard.len() - done);
                buffer[..count].copy_from_slice(&heard[done..][..count]);
                done += count;
                Ok(count)
            })?;
            let lines: Vec<_> = lines.into_iter().flatten().collect();
            for ((item, line), aligned) in items.into_iter().zip(&lines).zip(speaking.align(&lines, &cues)) {
                let Some(aligned) = aligned else {
                    warnings.push(format!("The line of {} is not in the recording, so it stays as it was.", item.id));
                    continue;
                };
                let (differs, how) =
                    (aligned.comparison.wrong_percent > MOST_WRONG_PERCENT, &aligned.comparison.difference);
                // Numbers are often misheard, and must stay those of the logs.
                let is_reworded = differs && aligned.is_understood && !line.contains(|c: char| c.is_ascii_digit());
                if is_reworded {
                    warnings.push(format!(
                        "For {}, the recording {how}. Its line is now what was heard, so read that through.",
                        item.id
                    ));
                } else if differs {
                    warnings.push(format!(
                        "The line of {} was hard to make out, and its caption stays as written. Listen to it.",
                        item.id
                    ));
                } else if aligned.comparison.differs_in_a_number {
                    warnings.push(format!(
                        "For {}, the recording seems to say another number than its line: “{}”",
                        item.id, aligned.heard
                    ));
                }
                found.push((
                    item,
                    aligned.seconds,
                    Some(if is_reworded { aligned.heard } else { line.clone() }),
                    is_reworded,
                ));
            }
            if found.is_empty() {
                return Err(Error::bad_media("none of the cut's lines is heard in it.").about(path.display()));
            }
        }

        let samples = samples_of(machine, path, SAMPLE_RATE)?;
        let gain = (PEAK / samples.iter().fold(0.0, |peak, sample| sample.abs().max(peak))).min(MOST_GAIN);
        let (recording, rate, mut pieces) = (Recording { path, samples, gain }, cut.rate, Vec::new());
        for (nth, (item, seconds, line, is_reworded)) in found.iter().enumerate() {
            let next = found.get(nth + 1);
            let end = (seconds.end + MARGIN_SECONDS[1]).min(next.map_or(f64::MAX, |next| next.1.start));
            let asset = recording.excerpt(seconds.start - MARGIN_SECONDS[0]..end, item, staging)?;
            // A clip is never cut short for its line, since how it ends is its point.
            let plays_clips = match self.figure_of(item) {
                Some(figure) => !figure.tiles().is_empty(),
                None => !item.is_drawn() && item.source.as_ref().is_some_and(|source| !source.info.still),
            };
            // The next line starts as long after this one as it does in the recording, where the pause allows that.
            let wanted = match next {
                _ if plays_clips => {
                    item.frames.max(next.map_or(0, |(_, next, ..)| rate.frames(next.start - seconds.start)))
                }
                Some((later, next, ..)) => {
                    (rate.frames(next.start) - rate.frames(seconds.start)).saturating_sub(later.start - item.end())
                }
                None if item.is_drawn() => rate.frames(SHORTEST_SLIDE_SECONDS),
                None => item.frames,
            };
            let told = NarratedLine {
                id: item.id.clone(),
                seconds: [seconds.start, seconds.end],
                line: line.clone().unwrap_or_default(),
            };
            let frames = wanted.max(frames_for(&asset, rate));
            pieces.push(Piece {
                told,
                recording: asset,
                line: line.clone(),
                is_reworded: *is_reworded,
                item: Item::clone(item),
                frames,
            });
        }
        Ok((pieces, warnings))
    }
}

#[handler]
async fn narrate(cx: &Context, request: Narrate) -> Result<Narrated> {
    let cut_context = CutContext::of(&cx.store, cx.snapshot().await?, Some(&request.cut), None).await?;
    let (name, progress) = (cut_context.edit.name.clone(), cx.progress.clone());
    let ((pieces, warnings), staging) =
        cx.store.stage(move |staging| cut_context.pieces(&request, staging, &progress)).await?;
    staging.store().await?;

    let db = cx.edit().await?;
    let before = cut::find(&db.snapshot.cuts, &name)?.following(&db.snapshot.draft.shots);
    let mut edit = before.clone();
    for piece in &pieces {
        edit.items.iter_mut().filter(|entry| entry.id == piece.item.id).for_each(|entry| piece.cut_in(entry));
    }
    edit.validate()?;
    let changes = cut_changes(&db.snapshot, &db.snapshot.draft.shots, before, Some(edit));
    db.commit_edit(format!("Narrated {} of the cut {name}", words::count(pieces.len(), "line")), changes).await?;
    Ok(Narrated { lines: pieces.into_iter().map(|piece| piece.told).collect(), warnings })
}

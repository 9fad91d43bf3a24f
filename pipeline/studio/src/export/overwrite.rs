//! What an export would replace, worked out before anything is rendered.

use std::{
    fs,
    path::{Path, PathBuf},
};

use shotlock_api::{Entry, Event, Export, FindNextVersion};
use shotlock_export::{
    Outputs,
    editors::{CAPTIONS_FILE, media_names},
    versions,
};
use shotlock_macros::handler;
use shotlock_media::{Clip, still};
use shotlock_model::{
    ErrorCode, Result,
    media::Size,
    preset::{Document, Preset},
};
use shotlock_timeline::cut::{Cut, captions};

use super::{
    beside::{Beside, POSTER_QUALITY, has_captions_beside, read_manifest},
    deliveries,
    documents::{handover, media_folder},
};
use crate::{
    Context, Machine, Store, blocking,
    cut::CutContext,
    file_name,
    project::check_output,
    store,
    unrecorded::{ends_with, head, modified_ms},
};

/// An export's last files, and its entry in the history, follow one another within this time.
const TOGETHER_WITHIN_MS: i64 = 2000;
/// A JPEG's header up to its first quantisation table holds its size and its encoder's settings.
const JPEG_HEADER_BYTES: usize = 108;
/// Before records were kept, a folder of an editor's media listed its files in this one.
const MEDIA_LIST: &str = ".written";

/// One preset's part of an export.
struct Target {
    cut_context: CutContext,
    request: Export,
    output: PathBuf,
    /// When the history says that a file of this name was exported, oldest first.
    exported_ms: Vec<i64>,
}

/// Refuses an export that would replace a person's file. Otherwise gives the [`Outputs`] that writes its files.
pub async fn check_export(store: &Store, request: &Export) -> Result<Outputs> {
    let mut targets = Vec::new();
    for (preset, output) in deliveries(&store.machine, &request.preset, &request.output)? {
        // A folder keeps a person's files among its own, so it refuses nothing.
        if !preset.writes_a_folder() {
            check_output(store, &output)?;
            targets.push(target(store, request, preset, output).await?);
        }
    }
    let outputs = store.outputs(request.force);
    blocking(move || {
        let paths: Vec<_> = targets.iter().flat_map(|target| target.replaced(&outputs)).collect();
        outputs.check(paths).map(|()| outputs)
    })
    .await
}

#[handler]
async fn find_next_version(
    cx: &Context,
    FindNextVersion { export: request }: FindNextVersion,
) -> Result<Option<PathBuf>> {
    for (nth, output) in versions(&request.output).enumerate() {
        let is_taken = deliveries(&cx.machine, &request.preset, &output)?.iter().any(|(_, path)| path.exists());
        if nth > 0 && is_taken {
            continue;
        }
        match check_export(&cx.store, &Export { output: output.clone(), force: false, ..request.clone() }).await {
            Ok(_) => return Ok(Some(output).filter(|_| nth > 0)),
            Err(error) if error.code == ErrorCode::WouldOverwrite => {}
            Err(error) => return Err(error),
        }
    }
    Ok(None)
}

async fn target(store: &Store, request: &Export, preset: Preset, output: PathBuf) -> Result<Target> {
    let mut exported_ms = Vec::new();
    // Once this project has recorded the name, its history may speak of a file in another folder.
    if !store.own_outputs().knows_name(&output) && output.exists() {
        let event = Some(Event::Exported(file_name(&output)));
        let entries = store::history::exports(&mut *store.db.read().await?).await?;
        let is_its_export = |entry: &&Entry| entry.event == event;
        exported_ms = entries.iter().filter(is_its_export).map(|entry| entry.at_ms).collect();
    }
    let cut_context =
        CutContext::of(store, store.snapshot().await?, request.cut.as_deref(), Some(&preset.name)).await?;
    Ok(Target { cut_context, request: request.clone(), output, exported_ms })
}

impl Target {
    /// `None` where the cut cannot be laid out. The export itself reports that error later.
    fn cut(&self) -> Option<Cut> {
        let cut = match &self.request.path {
            Some(way) => self.cut_context.along_path(way).ok()?.laid_out(),
            None => self.cut_context.laid_out(),
        };
        let cut = cut.ok()?;
        let rate = self.cut_context.preset.rate_for(cut.rate);
        Some(cut.at_rate(rate))
    }

    /// The paths that this target may write over. Files that Shotlock wrote before it kept records are adopted.
    fn replaced(&self, outputs: &Outputs) -> Vec<PathBuf> {
        use Document::*;
        let mut paths = vec![self.output.clone()];
        match self.cut_context.preset.document.filter(|_| self.cut_context.preset.encoder.is_none()) {
            None => paths.extend(self.beside_the_film(outputs)),
            Some(Otio | Edl | Premiere | Fcpxml) => paths.extend(self.editors_media(outputs)),
            Some(document) => {
                let written_ms = modified_ms(&self.output).unwrap_or(i64::MAX);
                let was_just_written = |at: &i64| (0..TOGETHER_WITHIN_MS).contains(&(at - written_ms));
                if self.exported_ms.iter().any(was_just_written) {
                    outputs.adopt(&self.output);
                }
                if matches!(document, Srt | Vtt)
                    && outputs.is_foreign(&self.output)
                    && let Some(cut) = self.cut()
                {
                    outputs.adopt_if_same(&self.output, &captions::write(&cut.captions, cut.rate, document == Vtt));
                }
            }
        }
        paths
    }

    fn beside_the_film(&self, outputs: &Outputs) -> Vec<PathBuf> {
        let beside = Beside::of(&self.output);
        self.adopt_unrecorded_film(&beside, outputs);
        let mut paths = vec![beside.poster, beside.manifest];
        if outputs.is_foreign(&beside.captions)
            && let Some(cut) = self.cut().filter(has_captions_beside)
        {
            outputs.adopt_if_same(&beside.captions, &captions::write(&cut.captions, cut.rate, false));
            paths.push(beside.captions);
        }
        paths
    }

    /// A film from before records were kept is recognised by its manifest, which has no `with_recipes` field.
    fn adopt_unrecorded_film(&self, beside: &Beside, outputs: &Outputs) {
        let Some(manifest) = read_manifest(&beside.manifest) else { return };
        let is_ours = manifest["made_with"].as_str().is_some_and(|name| name.starts_with("Shotlock "));
        let size = manifest["size"].as_str().and_then(|size| size.parse::<Size>().ok());
        let Some(size) = size.filter(|_| is_ours && manifest.get("with_recipes").is_none()) else { return };

        // A file that is newer than the history's entry was edited. Where the history cannot say, as after a copy, the
        // three were still written together, and one that is newer than the others was edited.
        let files = [&self.output, &beside.poster, &beside.manifest];
        let oldest_ms = files.into_iter().filter_map(|path| modified_ms(path)).min().unwrap_or(i64::MAX);
        let exported_ms = self.exported_ms.iter().copied().find(|&at| at >= oldest_ms);
        let of_the_rest = files[1..].iter().filter_map(|path| modified_ms(path)).min().unwrap_or_default();
        let latest_ms = exported_ms.unwrap_or(of_the_rest + TOGETHER_WITHIN_MS);
        let is_untouched = |path: &Path| modified_ms(path) <= Some(latest_ms);

        if is_untouched(&beside.manifest)
            && fs::read(&beside.manifest).is_ok_and(|bytes| bytes == format!("{manifest:#}\n").as_bytes())
        {
            outputs.adopt(&beside.manifest);
        }
        if is_untouched(&self.output)
            && is_our_film(&self.cut_context.store.machine, &self.output, size, manifest["frames"].as_u64())
        {
            outputs.adopt(&self.output);
        }
        if is_untouched(&beside.poster) && is_our_poster(&beside.poster, size) {
            outputs.adopt(&beside.poster);
        }
        // Nothing in captions shows who wrote them, so only their time can vouch for them.
        if manifest["captions"].is_string() && exported_ms.is_some() && is_untouched(&beside.captions) {
            outputs.adopt(&beside.captions);
        }
    }

    fn editors_media(&self, outputs: &Outputs) -> Vec<PathBuf> {
        // Each format then had a folder of its own.
        let folder = media_folder(&self.output, &self.cut_context.edit.name);
        let list = folder.join(MEDIA_LIST);
        let listed = String::from_utf8_lossy(&head(&list, 16 << 20)).into_owned();
        for name in listed.lines() {
            let path = folder.join(name);
            // Only the captions are ever replaced, so it does no harm to adopt other media that were edited.
            if name != CAPTIONS_FILE || modified_ms(&path) <= modified_ms(&list) {
                outputs.adopt(&path);
            }
        }
        // The list was written just after the timeline.
        if let Some(first) = listed.lines().find(|name| name.ends_with(".mp4"))
            && modified_ms(&self.output) <= modified_ms(&list)
            && String::from_utf8_lossy(&head(&self.output, 64 << 20)).contains(first)
        {
            outputs.adopt(&self.output);
        }

        let folder = media_folder(&self.request.output, &self.cut_context.edit.name);
        let Some(cut) = folder.is_dir().then(|| self.cut()).flatten() else { return Vec::new() };
        let handover = handover(&self.cut_context, &cut, self.request.media.unwrap_or_default(), None);
        let present = |name: String| versions(&folder.join(name)).take_while(|path| path.exists());
        media_names(&cut, &handover).into_iter().flat_map(present).collect()
    }
}

fn is_our_film(machine: &Machine, path: &Path, size: Size, frames: Option<u64>) -> bool {
    let Some(clip) = machine.ffmpeg().ok().and_then(|ffmpeg| Clip::open_video(&ffmpeg, path).ok()) else {
        return false;
    };
    // x264 writes its settings into the first frame, and hardly anyone else asks for this one.
    let start = String::from_utf8_lossy(&head(path, 16 << 20)).into_owned();
    let is_our_encoding = !start.contains("avcC") || start.contains("stitchable=1");
    clip.info.size == size && Some(u64::from(clip.info.frames)) == frames && is_our_encoding
}

fn is_our_poster(path: &Path, size: Size) -> bool {
    let header = head(path, JPEG_HEADER_BYTES as u64);
    let is_small_enough = size.pixels() <= 8192 * 8192;
    let is_our_header = |blank: Vec<u8>| header.len() == JPEG_HEADER_BYTES && blank.starts_with(&header);
    is_small_enough
        && ends_with(path, b"\xff\xd9")
        && still::jpeg(&image::RgbImage::new(size.width, size.height), POSTER_QUALITY).is_ok_and(is_our_header)
}

//! What a generator hands back is named by its content and probed before it counts.

use std::{fs, io::Read, path::Path};

use shotlock_media::{Clip, Ffmpeg, sound_as_clip};
use shotlock_model::{Error, ErrorCode, Result, error::AtPath, recipe::Recipe};
use shotlock_remote::{Api, Fault, Reach};

use crate::JobContext;

pub(crate) const MOST_BYTES: u64 = 2 << 30;

fn extension_of(path: &Path) -> Result<&'static str> {
    let mut head = Vec::new();
    fs::File::open(path).and_then(|file| file.take(32).read_to_end(&mut head)).at(path)?;
    let picture = image::guess_format(&head).ok().and_then(|format| format.extensions_str().first().copied());
    Ok(match head.get(4..12) {
        Some(b"ftypqt  ") => "mov",
        _ if head.starts_with(b"\x1A\x45\xDF\xA3") => "webm",
        _ => picture.unwrap_or("mp4"),
    })
}

/// Renames a file in `scratch` after what it holds, and probes it.
pub fn collect_file(ffmpeg: &Ffmpeg, path: &Path, scratch: &Path) -> Result<Clip> {
    let named = scratch.join(format!("result.{}", extension_of(path)?));
    shotlock_support::rename(path, &named).at(path)?;
    Clip::open(ffmpeg, &named, scratch).map_err(unusable)
}

fn unusable(error: Error) -> Error {
    if error.code == ErrorCode::BadMedia { error.about("The result cannot be used") } else { error }
}

impl JobContext<'_> {
    fn collect(&self, path: &Path, recipe: &Recipe) -> Result<Clip> {
        if recipe.is_of_sound() {
            return sound_as_clip(self.ffmpeg, path, self.scratch).map_err(unusable);
        }
        collect_file(self.ffmpeg, path, self.scratch)
    }

    pub(crate) fn collect_bytes(&self, bytes: &[u8], recipe: &Recipe) -> Result<Clip> {
        let path = self.scratch.join("download");
        fs::write(&path, bytes).at(&path)?;
        self.collect(&path, recipe)
    }

    /// A file that does not probe counts as a download that broke off: a server may not say how long it is.
    pub(crate) fn download(&self, api: &Api, place: &str, recipe: &Recipe) -> Result<Clip, Fault> {
        let path = self.scratch.join("download");
        self.ledger.note("Downloading");
        api.save(place, &path, MOST_BYTES, &|| self.check_cancel())?;
        self.collect(&path, recipe).map_err(|error: Error| match error.code {
            ErrorCode::BadMedia => Fault::new(Reach::Lost, &error.message),
            _ => error.into(),
        })
    }
}

//! What a camera or an editor has written into a file.

use std::path::Path;

use shotlock_model::Result;

use crate::{Ffmpeg, child::Child, ffmpeg::file_argument, probe::tags};

/// These tags say how a file is built, and nothing of who made it, where, or from which prompt.
const IMPERSONAL: &str = "major_brand minor_version compatible_brands encoder handler_name vendor_id language duration \
    creation_time rotate alpha_mode timecode reel_name";

#[derive(Debug, Clone, Default)]
pub struct Provenance {
    /// An editor finds a file's frames again by its reel and by the timecode of its first frame, as that is written.
    pub timecode: Option<String>,
    pub reel: Option<String>,
    /// Whether the file has other tags, such as a prompt or a place.
    pub says_more: bool,
}

impl Provenance {
    pub fn of(ffmpeg: &Ffmpeg, path: &Path) -> Result<Self> {
        let tags = tags(ffmpeg, path)?;
        let tag = |name: &str| tags.iter().find(|(own, _)| own == name).map(|(_, value)| value.clone());
        let says_more = tags.iter().any(|(name, _)| IMPERSONAL.split_whitespace().all(|known| known != name));
        Ok(Self { timecode: tag("timecode"), reel: tag("reel_name"), says_more })
    }

    /// Copies a file's picture and sound as they are encoded, with no tags but the timecode and the reel.
    pub fn copy_alone(&self, ffmpeg: &Ffmpeg, from: &Path, to: &Path) -> Result<()> {
        let mut command = ffmpeg.command();
        command.args(ffmpeg.input(from)).args(["-map", "0:V:0", "-map", "0:a?", "-c", "copy"]);
        command.args(["-map_metadata", "-1", "-map_chapters", "-1", "-fflags", "+bitexact"]);
        command.args(self.timecode.iter().flat_map(|timecode| ["-timecode", timecode]));
        command.args(self.reel.iter().flat_map(|reel| ["-metadata:s:v".into(), format!("reel_name={reel}")]));
        Child::spawn(command.arg(file_argument(to)))?.wait()?.into_result().map(drop)
    }
}

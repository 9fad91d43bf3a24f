//! Renders a cut: the picture in cached segments, the sound in one pass. Everything here blocks.

mod draft_mark;
mod mix;
mod segment;

use std::{fs, path::Path};

use shotlock_media::{Clip, Ffmpeg, Joiner, PartialFile, Progress};
use shotlock_model::{
    ErrorCode, Result,
    cut::{Cut, Source},
    preset::Encoder,
};

/// The share of the progress, in hundredths, that the picture takes. Sound and joining take the rest.
const PICTURE_SHARE: u32 = 95;

pub struct Render<'a> {
    pub ffmpeg: &'a Ffmpeg,
    pub cut: &'a Cut,
    pub encoder: &'a Encoder,
    pub draft: bool,
    /// The folder in which the cut's media ids are file names.
    pub media: &'a Path,
    /// Where segments are kept between exports.
    pub segments: &'a Path,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Rendered {
    pub segments_rendered: usize,
    pub segments_reused: usize,
}

impl Render<'_> {
    /// Writes the film as an MP4. A file that is already at `output` stays until the new one is whole.
    pub fn write(&self, output: &Path, progress: &Progress) -> Result<Rendered> {
        let film = PartialFile::beside(output)?;
        PartialFile::sweep(self.segments);
        let had_segments = self.cut.items.iter().any(|item| self.segment_path(item).exists());
        let rendered = match self.write_into(film.path(), progress) {
            // The cache is open to anyone, so a film that does not add up gets one more try from fresh segments.
            Err(error) if had_segments && error.code == ErrorCode::Failed => {
                self.cut.items.iter().for_each(|item| drop(fs::remove_file(self.segment_path(item))));
                self.write_into(film.path(), progress)
            }
            outcome => outcome,
        }?;
        film.finish()?;
        Ok(rendered)
    }

    fn write_into(&self, path: &Path, progress: &Progress) -> Result<Rendered> {
        let segments_rendered = self.render_segments(&progress.part(0, PICTURE_SHARE, 100))?;
        let segments: Vec<_> = self.cut.items.iter().map(|item| self.segment(item)).collect();
        let with_sound =
            self.cut.items.iter().filter_map(|item| item.source.as_ref()).any(|source| source.info.sound.is_some());
        let mut joiner = Joiner::start(self.ffmpeg, self.segments, &segments, self.cut.rate, with_sound, path)?;
        if with_sound {
            self.mix(&mut joiner, &progress.part(PICTURE_SHARE, 100 - PICTURE_SHARE, 100))?;
        }
        joiner.finish()?;
        progress.step(1, 1)?;
        Ok(Rendered { segments_rendered, segments_reused: segments.len() - segments_rendered })
    }

    fn clip(&self, source: &Source) -> Clip {
        Clip { path: self.media.join(source.media.file_name()), info: source.info.clone() }
    }
}

//! One item's picture, conformed to the cut and encoded under a name that comes from its content.

use std::path::PathBuf;

use shotlock_media::{Decode, Frame, FrameReader, PartialFile, Progress, Segment, VideoWriter};
use shotlock_model::{
    Result,
    cut::{Item, Source},
    media::Size,
    preset::Encoder,
};

use crate::{Render, draft_mark::DraftMark};

/// Grows when the same item would render differently, so that older segments are not used.
const RENDER_VERSION: u32 = 1;
/// A take this near the film's shape is stretched to fill it. Bars so thin would look like a fault.
const UNSEEN_STRETCH: f64 = 0.01;

impl Render<'_> {
    pub(crate) fn segment(&self, item: &Item) -> Segment {
        let source = item.source.as_ref().map(|source| (&source.media, &source.info, source.first_frame));
        let encoding = (self.encoder, self.ffmpeg.version(), self.draft);
        let content = serde_json::json!([RENDER_VERSION, source, item.frames, self.cut.size, self.cut.rate, encoding]);
        let extension = match self.encoder {
            Encoder::H264 { .. } => "mp4",
            Encoder::Av1 { .. } => "ivf",
        };
        Segment {
            file_name: format!("{}.{extension}", blake3::hash(content.to_string().as_bytes()).to_hex()),
            frames: item.frames,
        }
    }

    pub(crate) fn segment_path(&self, item: &Item) -> PathBuf {
        self.segments.join(self.segment(item).file_name)
    }

    /// Renders the segments that are not there yet, and says how many those were.
    pub(crate) fn render_segments(&self, progress: &Progress) -> Result<usize> {
        let is_missing = |item: &&Item| !self.segment_path(item).exists();
        let total = self.cut.items.iter().filter(is_missing).map(|item| item.frames).sum();
        let (mut rendered, mut done) = (0, 0);
        for item in self.cut.items.iter().filter(is_missing) {
            let outcome = self.render_segment(item, &progress.part(done, item.frames, total));
            outcome.map_err(|error| error.about(format!("Shot {}", item.shot)))?;
            (rendered, done) = (rendered + 1, done + item.frames);
        }
        Ok(rendered)
    }

    fn render_segment(&self, item: &Item, progress: &Progress) -> Result<()> {
        let file = PartialFile::beside(&self.segment_path(item))?;
        let mut writer = VideoWriter::create(self.ffmpeg, self.encoder, self.cut.size, self.cut.rate, file.path())?;
        let mut reader = item.source.as_ref().map(|source| self.open(source, item.frames)).transpose()?;
        let mark = self.draft.then(|| DraftMark::new(self.cut.size));
        let black = Frame::black(self.cut.size);
        let mut canvas = black.clone();
        for done in 0..item.frames {
            progress.step(done, item.frames)?;
            let picture = reader.as_mut().map_or(Ok(&black), FrameReader::next_or_last)?;
            if picture.size() == self.cut.size && mark.is_none() {
                writer.write(picture)?;
                continue;
            }
            canvas.paste_centred(&black);
            canvas.paste_centred(picture);
            if let Some(mark) = &mark {
                mark.draw(&mut canvas);
            }
            writer.write(&canvas)?;
        }
        writer.finish()?;
        file.finish()
    }

    /// A reader that stands at the item's first frame.
    fn open(&self, source: &Source, frames: u32) -> Result<FrameReader> {
        let limit = Some(source.first_frame.saturating_add(frames));
        let decode = Decode { size: fit(source.info.size, self.cut.size), rate: Some(self.cut.rate), limit };
        let mut reader = FrameReader::open(self.ffmpeg, &self.clip(source), decode)?;
        for _ in 0..source.first_frame {
            reader.next_frame()?;
        }
        Ok(reader)
    }
}

fn fit(take: Size, film: Size) -> Size {
    if (take.aspect() / film.aspect() - 1.0).abs() < UNSEEN_STRETCH { film } else { take.fitted_in(film) }
}

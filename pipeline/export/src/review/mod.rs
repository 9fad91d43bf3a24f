//! One page that holds the film, on which a client leaves notes with nothing installed.
//!
//! The page knows which frame of which take each frame of the film shows, and saves that with each note. So the notes
//! find their takes however the cut has changed by the time that they come back.

use std::{
    fs::File,
    io::{BufWriter, Read, Write},
    path::Path,
};

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};
use shotlock_model::{
    Result,
    client_notes::CLIENT_NOTES_FORMAT,
    error::AtPath,
    preset::{Encoder, Preset},
};
use shotlock_support::Progress;
use shotlock_timeline::cut::{CaptionMode, Item, captions, timecode::is_drop_frame};

use crate::{Render, outputs::HASH_CHARS};

/// The film is written in pieces, since a browser has a limit on the length of one string.
const PIECE_BYTES: u64 = 3 << 20;

impl Render<'_> {
    fn reviewed_clip(&self, clip: &Item) -> Result<Value> {
        let (rate, frames) = (self.cut.rate, || 0..clip.frames);
        let take = self.framer(clip)?.zip(clip.source.as_ref()).map(|(framer, source)| {
            let mut placements: Vec<_> = frames().map(|at| framer.placement(at.into()).map(|it| (it * 1e4).round() / 1e4)).collect();
            if placements.iter().all(|it| *it == placements[0]) {
                placements.truncate(1);
            }
            let shown: Vec<_> = frames().map(|at| clip.take_frame(at, rate)).collect();
            json!({ "id": source.take, "hash": source.media.hash()[..HASH_CHARS], "frames": shown, "placements": placements, "flip": clip.placing.flip })
        });
        Ok(json!({ "id": clip.id, "shot": clip.shot, "start": clip.start, "frames": clip.frames, "take": take }))
    }

    pub fn review_page(
        &self,
        title: &str,
        disclosure: &str,
        preset: &Preset,
        path: &Path,
        progress: &Progress,
    ) -> Result<()> {
        let cut = self.cut;
        std::fs::create_dir_all(self.cache).at(self.cache)?;
        let film = tempfile::NamedTempFile::new_in(self.cache).at(self.cache)?.into_temp_path();
        // Frequent keyframes let a browser step backward at once.
        let encoder = Encoder::H264 { crf: 22, speed: "veryfast".into(), max_rate: None, keyframe_ms: Some(1000) };
        self.write(preset, &encoder, Some(disclosure), &film, progress)?;

        let beside = captions::stacked(cut.captions.iter().filter(|_| cut.caption_mode == CaptionMode::Beside));
        let clips = |clips: &[Item]| clips.iter().map(|clip| self.reviewed_clip(clip)).collect::<Result<Value>>();
        let data = json!({
            "format": CLIENT_NOTES_FORMAT, "version": self.film_key(preset).to_hex()[..HASH_CHARS], "title": title, "cut": cut.name,
            "rate": [cut.rate.num(), cut.rate.den()], "drops": is_drop_frame(cut.rate), "frames": cut.frames(),
            "width": cut.size.width, "height": cut.size.height, "disclosure": disclosure,
            "items": clips(&cut.items)?, "covers": clips(&cut.covers)?,
            "captions": Value::from_iter(beside.iter().map(|it| json!({ "start": it.start, "end": it.end(), "text": it.what }))),
        });
        let write = || -> std::io::Result<()> {
            let (mut page, mut film) = (BufWriter::new(File::create(path)?), File::open(&film)?);
            write!(page, "{}<style>\n{}</style>\n", include_str!("page.html"), include_str!("page.css"))?;
            // With no `<` in it, nothing that a person wrote can end the element.
            writeln!(
                page,
                r#"<script type="application/json" id="cut">{}</script>"#,
                data.to_string().replace('<', "\\u003c")
            )?;
            let mut piece = Vec::new();
            while Read::by_ref(&mut film).take(PIECE_BYTES).read_to_end(&mut piece)? > 0 {
                writeln!(
                    page,
                    r#"<script type="text/plain" class="film">{}</script>"#,
                    BASE64_STANDARD.encode(&piece)
                )?;
                piece.clear();
            }
            writeln!(page, "<script>\n{}</script>", include_str!("page.js"))?;
            page.flush()
        };
        write().at(path)
    }
}

//! Cuts: editing them, their titles and sound, and their delivery.

mod crops;
mod delivery;
mod editing;
mod editors;
mod grades;
mod lettering;
mod mlt;
mod motion;
mod music;
mod picture;
mod plain_model;
mod random_edits;
mod sound;
mod splits;
mod tracks;
mod trims;
mod versions;

use serde_json::Value;

use crate::fixture::{Fixture, items, text};

impl Fixture {
    /// Runs `shotlock cut` with words that hold no space.
    #[track_caller]
    fn cut(&self, words: &str) -> Value {
        self.ok(&["cut"].into_iter().chain(words.split(' ')).collect::<Vec<_>>())
    }

    /// A 160x90 clip at 24 fps, from one of FFmpeg's sources.
    fn made(&self, name: &str, source: &str) -> String {
        self.ffmpeg(&format!("-f lavfi -i {source} -vf setparams=colorspace=bt709 -pix_fmt yuv420p -qp 0"), name)
    }

    /// Each frame is a grey one level lighter than the last, from `first`.
    fn counting(&self, name: &str, rate: &str, first: u8) -> String {
        self.made(name, &format!("color=s=160x90:r={rate}:d=3,geq={first}+N:128:128"))
    }

    /// Shots of one grey, each picked.
    fn with_greys(sentences: &[&str]) -> Self {
        let fixture = Self::with_shots(sentences);
        let grey = fixture.ffmpeg("-f lavfi -i color=0x505050:s=160x90 -frames:v 1", "grey.png");
        (1..=sentences.len()).for_each(|nth| drop(fixture.pick_file(&format!("0{nth}0"), &grey)));
        fixture
    }
}

/// `010 0-24` for each part of this kind.
fn spans(cut: &Value, kind: &str) -> Vec<String> {
    let own = items(&cut["parts"]).into_iter().filter(|part| part["kind"] == kind);
    own.map(|part| format!("{} {}-{}", text(&part["id"]), part["frames"][0], part["frames"][1])).collect()
}

//! Frames with what was done, where the camera stood and what the story's state was, for training world models.

mod card;
mod table;

use std::{collections::HashMap, path::Path};

use serde::Serialize;
use shotlock_model::{
    Result,
    drive::{CameraAction, Sightline},
    generator::{Credit, Licence},
    id::{ShotId, TakeId},
    preset::Preset,
    story::State,
};
use shotlock_support::{Progress, key_of};
use shotlock_timeline::cut::Cut;

use crate::{Folder, Render};

/// One group in this many is held out.
const HELD_OUT_ONE_IN: u64 = 10;
const SPLITS: [&str; 2] = ["train", "test"];

/// One take, as far as the film uses it.
#[derive(Serialize)]
pub struct Episode {
    pub stem: String,
    pub shot: ShotId,
    pub variant: String,
    pub take: TakeId,
    /// The hashes of the take and of the pictures that it starts from. Episodes that share a hash, or a shot, always go
    /// into the same split.
    pub pictures: Vec<String>,
    pub caption: String,
    pub line: Option<String>,
    pub camera_move: Option<&'static str>,
    pub state: State,
    pub changes: String,
    pub generator: String,
    pub licence: Licence,
    /// `actions` and `cameras` each have an entry for every frame, or are empty.
    pub actions: Vec<CameraAction>,
    pub cameras: Vec<Sightline>,
    /// The cameras are those that drew the take, and not just those that a model was asked for.
    pub is_rendered: bool,
    /// The offset and the scale from nearness to inverse distance, where there is depth.
    pub inverse_depth: Option<[f64; 2]>,
    pub cut: Cut,
}

pub struct Dataset<'a> {
    pub title: &'a str,
    pub episodes: &'a [Episode],
    pub credits: &'a [Credit],
    pub preset: &'a Preset,
}

impl Episode {
    fn video(&self, split: &str) -> String {
        format!("videos/{split}/{}.mp4", self.stem)
    }

    fn depth(&self, split: &str) -> Option<String> {
        self.inverse_depth.map(|_| format!("depth/{split}/{}.mp4", self.stem))
    }
}

fn lot_of(shot: &ShotId) -> u64 {
    blake3::hash(shot.as_str().as_bytes()).as_bytes().first_chunk().map_or(0, |start| u64::from_le_bytes(*start))
}

impl Dataset<'_> {
    /// For each episode, returns the first episode that it is tied to, directly or through others.
    fn groups(&self) -> Vec<usize> {
        let first_of = |ties: &[usize], mut at: usize| {
            while ties[at] != at {
                at = ties[at];
            }
            at
        };
        let (mut ties, mut owners) = (Vec::from_iter(0..self.episodes.len()), HashMap::new());
        for (at, episode) in self.episodes.iter().enumerate() {
            for key in episode.pictures.iter().map(String::as_str).chain([episode.shot.as_str()]) {
                let [own, other] = [at, *owners.entry(key).or_insert(at)].map(|it| first_of(&ties, it));
                ties[own.max(other)] = own.min(other);
            }
        }
        (0..ties.len()).map(|at| first_of(&ties, at)).collect()
    }

    /// Splits the episodes by lot, so that a new pick moves no episode, and a new shot seldom does. With two groups or
    /// more, neither split is empty. Where any shot is driven, the training split holds one, and so does the other split
    /// where two groups are driven.
    fn splits(&self) -> [Vec<&Episode>; 2] {
        let lots: Vec<_> = self.groups().into_iter().map(|first| lot_of(&self.episodes[first].shot)).collect();
        let driven = || self.episodes.iter().zip(&lots).filter(|(it, _)| !it.actions.is_empty()).map(|(_, &lot)| lot);
        let kept = driven().max().or(lots.iter().copied().max());
        let others = |lot: &u64| Some(*lot) != kept;
        let first_held_out = driven().filter(others).min().or(lots.iter().copied().filter(others).min());
        let is_held_out = |lot: u64| others(&lot) && (lot <= u64::MAX / HELD_OUT_ONE_IN || Some(lot) == first_held_out);
        let own = |held_out| self.episodes.iter().zip(&lots).filter(move |&(_, &lot)| is_held_out(lot) == held_out);
        [false, true].map(|held_out| own(held_out).map(|(episode, _)| episode).collect())
    }
}

impl Render<'_> {
    /// `write_depth` films the depth of an episode that has any.
    pub fn dataset(
        &self,
        dataset: &Dataset,
        write_depth: impl Fn(&Episode, &Path) -> Result<()>,
        folder: &mut Folder,
        progress: &Progress,
    ) -> Result<()> {
        let (splits, mut done) = (dataset.splits(), 0..);
        for (split, episodes) in SPLITS.into_iter().zip(&splits).filter(|(_, episodes)| !episodes.is_empty()) {
            for (episode, done) in episodes.iter().zip(&mut done) {
                let render = Render { cut: &episode.cut, ..*self };
                let (key, progress) =
                    (render.film_key(dataset.preset), progress.part(done, 1, dataset.episodes.len() as u32));
                folder.file(&episode.video(split), key, |path| render.write_piece(dataset.preset, path, &progress))?;
                episode
                    .depth(split)
                    .map_or(Ok(()), |name| folder.file(&name, key, |path| write_depth(episode, path)))?;
            }
            let key = key_of(&(table::VERSION, episodes));
            folder.file(&format!("data/{split}.parquet"), key, |path| table::write(split, episodes, path))?;
        }
        folder.text("README.md", &card::write(dataset, &splits, self.cut, self.draft))
    }
}

//! Editing the cuts.

use serde::{Deserialize, Serialize};
use shotlock_macros::operation;

use crate::*;

/// Gives a cut laid out over today's shots and picks: its items, titles, captions and sounds, with their frames.
#[operation(Read -> CutView, for_agents)]
#[derive(Default)]
pub struct GetCut {
    /// It is main where it is left out.
    pub cut: Option<String>,
    /// Shows it as this preset would export it, but at the project's rate.
    pub preset: Option<String>,
}

/// As [`GetCut`], for a reader that has an earlier view, and is sent only the items that differ from it.
#[operation(Read -> CutUpdate)]
#[derive(Default)]
pub struct FollowCut {
    pub cut: Option<String>,
    pub preset: Option<String>,
    /// The id of the update that gave that view.
    pub since: Option<u64>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CutUpdate {
    pub id: u64,
    /// False where the engine no longer has the earlier view, so that the lists start from nothing.
    builds_on_earlier: bool,
    /// The new view, with its lists of items left empty.
    rest: CutView,
    /// A trim moves every later item, so the items are compared without their starts.
    items: Option<Splice<Item>>,
    starts: Vec<u32>,
    edits: Option<Splice<ItemEdit>>,
    keys: Option<Splice<u64>>,
}

fn difference<T: Clone + PartialEq>(before: &[T], after: &[T]) -> Option<Splice<T>> {
    Splice::between(&Vec::from_iter(before), &Vec::from_iter(after))
}

fn spliced<T: Clone>(before: &[T], splice: Option<Splice<T>>) -> Vec<T> {
    let mut after = before.to_vec();
    if let Some(Splice { range, items }) = splice {
        after.splice(range, items);
    }
    after
}

fn lists_of(view: Option<&CutView>) -> (&[Item], &[ItemEdit], &[u64]) {
    view.map_or((&[], &[], &[]), |view| (&view.cut.items, &view.edit.items, &view.keys))
}

impl CutUpdate {
    pub fn between(earlier: Option<&CutView>, id: u64, mut view: CutView) -> Self {
        let (items, edits, keys) = lists_of(earlier);
        let unplaced = |items: Vec<Item>| Vec::from_iter(items.into_iter().map(|item| Item { start: 0, ..item }));
        Self {
            id,
            builds_on_earlier: earlier.is_some(),
            starts: view.cut.items.iter().map(|item| item.start).collect(),
            items: difference(&unplaced(items.to_vec()), &unplaced(std::mem::take(&mut view.cut.items))),
            edits: difference(edits, &std::mem::take(&mut view.edit.items)),
            keys: difference(keys, &std::mem::take(&mut view.keys)),
            rest: view,
        }
    }

    /// `earlier` is the view that the request named.
    pub fn applied_to(self, earlier: Option<&CutView>) -> CutView {
        let ((items, edits, keys), mut view) = (lists_of(earlier.filter(|_| self.builds_on_earlier)), self.rest);
        view.cut.items = spliced(items, self.items);
        for (item, start) in view.cut.items.iter_mut().zip(self.starts) {
            item.start = start;
        }
        view.edit.items = spliced(edits, self.edits);
        view.keys = spliced(keys, self.keys);
        view
    }
}

/// Edits a cut: its order, trims, transitions, titles, captions and sound. It needs no lock.
#[operation(Edit -> CutChanged, for_agents)]
pub struct ChangeCut {
    /// The cut's name. Every project has main.
    pub cut: String,
    pub change: CutChange,
}

/// Gives the waveform of a take, a spoken line or a file in a cut.
#[operation(Read -> Wave)]
pub struct GetWave {
    pub media: MediaId,
}

/// Fetches the voices that a cut needs, and gives their names.
#[operation(Long -> Vec<String>)]
pub struct FetchVoices {
    pub cut: String,
}

/// Replaces a cut's captions with what its takes and its voices are heard to say, and gives their number.
#[operation(Long -> usize)]
pub struct CaptionSpeech {
    pub cut: String,
}

/// Gives timed captions of the speech in a take.
#[operation(Long -> Vec<captions::Cue>)]
pub struct TranscribeTake {
    pub take: TakeId,
}

/// Says how the main cut differs from the shot list.
#[operation(Read -> Departure)]
pub struct GetDeparture;

/// Gives where a title or a clip stands at a frame of the film: its left, top, width and height, in fractions of the
/// picture. For a clip that is the whole take, of which some may be cropped away.
#[operation(Read -> Option<[f64; 4]>)]
pub struct GetBounds {
    pub cut: String,
    pub preset: String,
    pub id: String,
    pub frame: u32,
}

/// Gives what a colourist looks at beside a frame of the film.
#[operation(Read -> Option<Scopes>)]
pub struct GetScopes {
    pub cut: String,
    pub preset: String,
    /// The clip that is being graded.
    pub id: String,
    pub frame: u32,
    pub with_before: bool,
}

/// Each picture is a `data:` URL.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Scopes {
    /// The levels of red, green and blue in each column of the graded clip.
    pub waveform: String,
    /// The film's frame with no grade and no LUT.
    pub before: Option<String>,
}

/// Works out grades that bring clips toward the look and their neighbours, and changes nothing. The change `set_grades`
/// applies them.
#[operation(Long -> Vec<ProposedGrade>)]
#[derive(Default)]
pub struct ProposeGrades {
    pub cut: String,
    /// The clips to grade, or none for the whole film.
    pub ids: Vec<String>,
    /// Grades only the clips of this take, and as far as its QC finding needs.
    pub take: Option<TakeId>,
    pub with_pictures: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ProposedGrade {
    #[serde(flatten)]
    pub matched: MatchedGrade,
    /// The clip's middle frame as it is and as it would be, each as a `data:` URL.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pictures: Option<[String; 2]>,
}

/// Gives the part of a take that an upright film would show at each of its frames, counted at the project's rate: the
/// left, top, right and bottom, in fractions of the take.
#[operation(Long -> Vec<[f32; 4]>)]
pub struct GetCrop {
    pub take: TakeId,
}

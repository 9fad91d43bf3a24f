//! Finds actions by their titles, and by what other editors call them.

use crate::Action::{self, *};

/// The words that people bring from other programs, and the actions that they mean, the likeliest first.
const USUAL_NAMES: &[(&str, &[Action])] = &[
    ("clip video footage media", &[AddTakes, AddToBin, Split, CutIn, CutOut, RemovePart, ItemEarlier, ItemLater]),
    ("clip", &[Reverse, MatchClips, SelectItems, Generate, GenerateWith]),
    ("audio sound", &[AddMusic, AddEffect, MakeSound, Record, Mute]),
    ("song score soundtrack", &[AddMusic, MakeSound]),
    ("sfx foley", &[AddEffect, MakeSound]),
    ("voiceover voice-over narration microphone", &[Record]),
    ("grade grading colour color correction", &[MatchFilm, MatchClips, ResetGrade, BeforeAfter]),
    ("share render publish deliver upload send mp4", &[Export, Pack]),
    ("premiere resolve davinci final cut xml edl otio storyboard pdf gif", &[Export]),
    ("import ingest", &[ImportShots, AddTakes, AddToBin, AddReferences, AddMusic, AddEffect, AddLogo, ImportCaptions]),
    ("csv xlsx spreadsheet excel", &[ImportShots, ExportShots]),
    ("subtitles srt vtt", &[ImportCaptions, AddCaption, CaptionSpeech]),
    ("transcribe transcription", &[CaptionSpeech]),
    ("text", &[AddTitle, AddLowerThird, AddCard, AddCaption]),
    ("razor blade", &[Split]),
    ("trim mark in point", &[CutIn, TrimIn]),
    ("trim mark out point", &[CutOut, TrimOut]),
    ("ripple delete", &[RemovePart]),
    ("delete", &[RemoveShots, RemoveStill]),
    ("dissolve crossfade fade", &[NextTransition]),
    ("cutaway b-roll overlay inset picture-in-picture", &[AddCover]),
    ("speed retime slow motion", &[Slower, Faster, Reverse, Freeze]),
    ("hold", &[Freeze]),
    ("timeline", &[GoCut]),
    ("new sequence duplicate vertical", &[NewCut]),
    ("guides", &[SafeAreas]),
    ("character", &[NewSheet]),
    ("approve select", &[Pick]),
    ("comments feedback", &[Note, ImportNotes, Notes]),
    ("save snapshot", &[NameVersion]),
    ("archive collect zip", &[Pack]),
    ("preferences options", &[Settings]),
    ("keyboard shortcuts hotkeys", &[Keys]),
    ("api key service", &[Generators]),
    ("quality check", &[RunQc]),
    ("cache clean up", &[Clean]),
];

/// Those of `available` that every word of `search` fits. An action whose title holds the words comes before one that is
/// only known by them.
pub fn find_actions(search: &str, available: &[Action]) -> Vec<Action> {
    let search = search.trim().to_lowercase();
    let rank = |action: Action| {
        let title = action.title().to_lowercase();
        let written = format!("{title} {}", action.group().name().to_lowercase());
        let unwritten: Vec<_> = search.split_whitespace().filter(|word| !written.contains(word)).collect();
        if unwritten.is_empty() {
            return Some((!title.starts_with(&search), 0));
        }
        let places: Option<Vec<_>> = unwritten.into_iter().map(|word| place_under(word, action)).collect();
        Some((true, 1 + places?.into_iter().min()?))
    };
    let mut found: Vec<_> = available.iter().filter_map(|&action| Some((rank(action)?, action))).collect();
    found.sort_by_key(|&(rank, _)| rank);
    found.into_iter().map(|(_, action)| action).collect()
}

/// Where `action` stands among those that `typed` means. The word may be unfinished, or a plural.
fn place_under(typed: &str, action: Action) -> Option<usize> {
    let means =
        |names: &str| names.split(' ').any(|name| name.starts_with(typed) || typed.strip_suffix('s') == Some(name));
    let meant = USUAL_NAMES.iter().filter(|(names, _)| means(names)).flat_map(|(_, actions)| *actions);
    meant.copied().position(|other| other == action)
}

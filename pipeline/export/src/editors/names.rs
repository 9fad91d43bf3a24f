//! The names of a hand-over's media, before any is given a version.

use std::{collections::HashMap, path::Path};

use shotlock_model::{id::MediaId, preset::EditorMedia};
use shotlock_timeline::cut::{Asset, Bus, CaptionMode, Cut, Item};

use super::Handover;
use crate::{SoundPart, sound_parts};

pub const CAPTIONS_FILE: &str = "captions.srt";
const MOST_NAME_BYTES: usize = 180;

/// Up to five words that any file system takes.
fn slug(words: &str) -> String {
    let words = words.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.take(5).collect::<Vec<_>>().join("-").to_lowercase().chars().take(48).collect()
}

fn joined(words: &[String], ending: &str) -> String {
    format!("{}.{ending}", Vec::from_iter(words.iter().map(String::as_str).filter(|word| !word.is_empty())).join("_"))
}

/// A person's name for a file, with the ending of the copy that the project keeps, since that may have been converted.
fn own_name(name: &str, media: &MediaId) -> String {
    let plain = name.replace(|c: char| c.is_control() || r#"/\:*?"<>|"#.contains(c), "_");
    let (path, stored) = (Path::new(&plain), media.file_name());
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let stored = Path::new(&stored).extension().unwrap_or_default();
    let ending = path.extension().filter(|own| own.eq_ignore_ascii_case(stored)).unwrap_or(stored);
    let stem = stem[..stem.floor_char_boundary(MOST_NAME_BYTES)].trim_start_matches('.');
    format!("{}.{}", if stem.is_empty() { "file" } else { stem }, ending.display())
}

/// The name of each take's own file. One whose name an earlier take has goes into a folder named for its take.
pub(super) fn originals(cut: &Cut, handover: &Handover) -> HashMap<MediaId, String> {
    let mut sources: Vec<_> = cut.clips().filter_map(|clip| clip.source.as_ref().zip(clip.shot.as_ref())).collect();
    sources.sort_by_key(|(source, _)| source.take);
    let (mut names, mut taken) = (HashMap::new(), vec![reference(handover.media).to_owned()]);
    for (source, shot) in sources {
        names.entry(source.media.clone()).or_insert_with(|| {
            let made = || joined(&[slug(shot.as_str()), source.take.to_string()], "made");
            let name = own_name(&handover.file_names.get(&source.take).cloned().unwrap_or_else(made), &source.media);
            // Every editor reads a PNG, and a new one has none of the still's tags.
            let name =
                if source.info.still { Path::new(&name).with_extension("png").display().to_string() } else { name };
            let is_taken = taken.contains(&name.to_lowercase());
            taken.push(name.to_lowercase());
            if is_taken { format!("{}/{name}", source.take) } else { name }
        });
    }
    names
}

/// `index` counts the items and then the covers.
pub(super) fn rendered(index: usize, clip: &Item, handover: &Handover) -> String {
    let take = clip.source.as_ref().map(|source| source.take.to_string()).unwrap_or_default();
    let sentence = handover.sentences.get(&clip.id).map(|sentence| slug(sentence)).unwrap_or_default();
    joined(&[format!("{:03}", index + 1), slug(&clip.id), sentence, take], "mov")
}

pub(super) fn effect(item: &Item, offset: u32) -> String {
    joined(&["effect".into(), slug(&item.id), offset.to_string()], "mov")
}

pub(super) fn title(id: &str, text: &str) -> String {
    joined(&[slug(id), slug(text)], "png")
}

pub(super) fn grade(clip: &Item) -> String {
    joined(&["grade".into(), slug(&clip.id)], "cube")
}

pub(super) fn lut(lut: &Asset) -> String {
    own_name(&lut.name, &lut.media)
}

pub(super) fn stem(bus: Bus) -> String {
    format!("sound-{bus}.wav")
}

/// A name for each part. The later parts of one clip are numbered.
pub(super) fn sounds(parts: &[SoundPart]) -> Vec<String> {
    let mut counts = HashMap::<_, u32>::new();
    let name = |part: &SoundPart| {
        let count = *counts.entry((part.bus, slug(&part.id))).and_modify(|count| *count += 1).or_insert(1);
        joined(
            &[part.bus.to_string(), slug(&part.id), if count > 1 { count.to_string() } else { String::new() }],
            "wav",
        )
    };
    parts.iter().map(name).collect()
}

pub(super) fn reference(media: EditorMedia) -> &'static str {
    if media == EditorMedia::Rendered { "reference.mov" } else { "reference.mp4" }
}

pub(super) fn has_captions(cut: &Cut) -> bool {
    !cut.captions.is_empty() && cut.caption_mode != CaptionMode::Off
}

/// Every name that the cut's media may get.
pub fn media_names(cut: &Cut, handover: &Handover) -> Vec<String> {
    let mut names: Vec<_> = cut.clips().enumerate().map(|(index, clip)| rendered(index, clip, handover)).collect();
    if handover.media == EditorMedia::Originals {
        names.extend(originals(cut, handover).into_values());
        names.extend(cut.clips().filter(|clip| !clip.grade.changes_nothing()).map(grade));
    }
    names.extend(cut.clips().flat_map(|clip| cut.finish_of(clip).luts).map(|it| lut(&it)));
    for (index, item) in cut.items.iter().enumerate() {
        names.extend(
            super::picture::effect_spans(cut, index, handover.media).into_iter().map(|span| effect(item, span.start)),
        );
    }
    for overlay in cut.overlays(0..cut.frames()) {
        names.extend(overlay.title.map(|it| title(&overlay.id, &it.text)));
    }
    names.extend(sounds(&sound_parts(cut)));
    names.extend(Bus::ALL.iter().copied().map(stem));
    names.push(reference(handover.media).into());
    if has_captions(cut) {
        names.push(CAPTIONS_FILE.into());
    }
    names.sort();
    names.dedup();
    names
}

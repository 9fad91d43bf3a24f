//! What lies beside each film: a poster frame, its captions, and a manifest that discloses how it was made.

use std::{collections::HashMap, fs, path::PathBuf};

use serde_json::{Value, json};
use shotlock_export::key_of;
use shotlock_media::{PartialFile, still};
use shotlock_model::{
    Result,
    cut::{Bus, CaptionMode, Cut, ExportReport, Item, TitleKind, captions},
    error::AtPath,
    explain::DRAWN,
    history::Change,
    take::Verdict,
    words,
};

use super::Delivery;
use crate::{cut::licence_of_voice, file_name, proxies::is_plain_file};

const MANIFEST_FORMAT: u32 = 1;
const POSTER_QUALITY: u8 = 92;

/// The middle of the first title over a take, and else that of the take which is shown longest.
fn poster_frame(cut: &Cut) -> u32 {
    let titles = cut
        .titles
        .iter()
        .filter(|title| title.what.kind == TitleKind::Title)
        .map(|title| title.start + title.frames / 2);
    let longest = cut.items.iter().rev().max_by_key(|item| (item.source.is_some(), item.frames));
    let over_a_take = titles.filter(|&frame| cut.items[cut.index_at(frame)].source.is_some()).min();
    over_a_take.or(longest.map(|item| item.start + item.frames / 2)).unwrap_or(0)
}

/// Clears every field that may hold a person's name or a path.
fn forget_names(manifest: &mut Value) {
    const TELLING: [&str; 9] =
        ["title", "cut", "source", "recipe", "embedded", "picked_by", "picked_ms", "files", "reason"];
    match manifest {
        Value::Array(all) => all.iter_mut().for_each(forget_names),
        Value::Object(fields) => fields.iter_mut().for_each(|(name, value)| {
            if TELLING.contains(&name.as_str()) { *value = Value::Null } else { forget_names(value) }
        }),
        _ => {}
    }
}

impl Delivery {
    pub(super) fn write_beside(&self, cut: &Cut, report: &ExportReport) -> Result<Vec<PathBuf>> {
        let read = |path: &PathBuf| serde_json::from_slice::<Value>(&fs::read(path).ok()?).ok();
        // Another film of the same name, such as a GIF, keeps what lies beside it.
        let is_taken = read(&self.output.with_extension("manifest.json"))
            .is_some_and(|it| it["film"].as_str().is_some_and(|film| film != file_name(&self.output)));
        let named = |ending| {
            if is_taken { self.output.with_added_extension(ending) } else { self.output.with_extension(ending) }
        };
        let [poster, manifest, subtitles] = ["poster.jpg", "manifest.json", "captions.srt"].map(named);
        PartialFile::write(&poster, &self.poster(cut)?)?;
        let has_captions = cut.caption_mode == CaptionMode::Beside && !cut.captions.is_empty();
        let earlier = read(&manifest);
        if has_captions {
            PartialFile::write(&subtitles, captions::write(cut, false).as_bytes())?;
        } else if earlier.is_some_and(|earlier| earlier["captions"].is_string()) {
            // They are those of the film that this one replaces.
            let _ = fs::remove_file(&subtitles);
        }
        let mut described = self.manifest(cut, report);
        if self.bench.edit.is_anonymous {
            forget_names(&mut described);
        }
        described["captions"] = has_captions.then(|| file_name(&subtitles)).into();
        PartialFile::write(&manifest, format!("{described:#}\n").as_bytes())?;
        Ok([poster, manifest].into_iter().chain(has_captions.then_some(subtitles)).collect())
    }

    fn poster(&self, cut: &Cut) -> Result<Vec<u8>> {
        let (frame, cut) = (poster_frame(cut), Cut { captions: Vec::new(), ..cut.clone() });
        let index = cut.index_at(frame);
        let key = key_of(&(cut.scene(index), frame - cut.items[index].start, self.draft));
        let path = self.bench.cache().join("previews").join(format!("{}.jpg", key.to_hex()));
        if !is_plain_file(&path) {
            let picture = self.bench.rendering(&cut, self.draft, |render| render.still(frame, cut.size))?;
            PartialFile::write(&path, &still::jpeg(&picture, POSTER_QUALITY)?)?;
        }
        fs::read(&path).at(&path)
    }

    fn manifest(&self, cut: &Cut, report: &ExportReport) -> Value {
        let (bench, mut pickers) = (&self.bench, HashMap::new());
        for (entry, change) in
            self.picking.iter().flat_map(|entry| entry.changes.iter().map(move |change| (entry, change)))
        {
            if let Change::Verdict { take, after: Some(Verdict::Picked), .. } = change {
                pickers.insert(take, entry);
            }
        }
        let described = |item: &Item| {
            let take = bench.take_of(item).map(|take| {
                let picker = pickers.get(&take.id).filter(|_| take.verdict == Some(Verdict::Picked));
                json!({
                    "id": take.id, "hash": take.media.hash(), "generator": take.generator, "source": take.source,
                    "licence": take.licence, "recipe": take.recipe, "embedded": take.embedded, "stale": take.stale,
                    "picked_by": picker.map(|entry| &entry.who), "picked_ms": picker.map(|entry| entry.at_ms),
                })
            });
            let sentence = bench.shot_of(item).map(|shot| &shot.sentence);
            json!({ "id": item.id, "shot": item.shot, "sentence": sentence, "frames": [item.start, item.start + item.frames], "speed": item.speed, "origin": item.source.as_ref().map(|source| source.origin), "take": take })
        };
        let is_in_the_cut = |shot: &Option<_>| cut.items.iter().any(|item| item.shot == *shot);
        let waivers = self.findings.iter().filter(|finding| finding.waived.is_some() && is_in_the_cut(&finding.shot));
        let waivers = waivers.map(|it| json!({ "finding": it.id, "code": it.code, "shot": it.shot, "message": it.message, "reason": it.waived }));
        let files = bench
            .edit
            .assets()
            .into_iter()
            .map(|(id, asset)| json!({ "in": id, "name": asset.name, "hash": asset.media.hash() }));
        json!({
            "format": MANIFEST_FORMAT, "made_with": concat!("Shotlock ", env!("CARGO_PKG_VERSION")),
            "title": bench.project.title, "film": file_name(&self.output), "cut": cut.name, "preset": report.preset,
            "size": cut.size, "fps": cut.rate, "frames": cut.frames(), "draft": self.draft,
            "disclosure": self.disclosure(cut, report), "models": report.models,
            "voices": bench.voices().iter().map(|voice| json!({ "name": voice, "licence": licence_of_voice(voice) })).collect::<Value>(),
            "items": cut.items.iter().map(described).collect::<Value>(),
            "facts": bench.explainer.as_ref().map(|explainer| &explainer.facts), "files": files.collect::<Value>(), "waivers": waivers.collect::<Value>(),
        })
    }

    /// In words for a store's or a conference's form.
    fn disclosure(&self, cut: &Cut, report: &ExportReport) -> String {
        let takes = || cut.items.iter().filter_map(|item| self.bench.take_of(item));
        let (made, imported) = (
            takes().filter(|take| take.recipe.is_some()).count(),
            takes().filter(|take| take.recipe.is_none() && take.generator != DRAWN).count(),
        );
        let drawn = takes().filter(|take| take.generator == DRAWN).count();
        let (models, voices) = (
            words::list(report.models.iter().map(|credit| format!("{} ({})", credit.generator, credit.model))),
            self.bench.voices(),
        );
        let recordings = self.bench.edit.items.iter().any(|item| item.recording.is_some())
            || cut.strands.iter().any(|it| it.what.bus != Bus::Voice);
        let sentences = [
            (made > 0, format!("Generated: {}, with {models}.", words::count(made, "shot"))),
            (drawn > 0, format!("Drawn from logs: {}.", words::count(drawn, "shot"))),
            (imported > 0, format!("Imported: {}.", words::count(imported, "shot"))),
            (!voices.is_empty(), format!("Synthetic speech: Piper, as {}.", words::list(&voices))),
            (imported > 0 || recordings, "Shotlock cannot tell how imported pictures and sound were made.".into()),
        ];
        sentences.into_iter().filter(|(holds, _)| *holds).map(|(_, sentence)| sentence).collect::<Vec<_>>().join(" ")
    }
}

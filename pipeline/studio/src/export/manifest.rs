//! What goes out with a film to say how it was made. Prompts, notes, people and file names go only when asked.

use std::collections::HashMap;

use serde_json::{Value, json};
use shotlock_api::{Change, ExportReport};
use shotlock_model::{
    generator::Credit,
    rollout::Origin,
    take::{DRAWN, Verdict},
    words,
};
use shotlock_timeline::cut::{Bus, Cut, Item};

use super::Delivery;
use crate::{cut::licence_of_voice, file_name};

const MANIFEST_FORMAT: u32 = 1;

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
    /// The value where the export was asked for recipes, and else nothing.
    fn private<T>(&self, value: T) -> Option<T> {
        self.with_recipes.then_some(value)
    }

    pub(super) fn manifest(&self, cut: &Cut, report: &ExportReport) -> Value {
        let (cut_context, mut pickers) = (&self.cut_context, HashMap::new());
        for entry in self.picking.iter() {
            for change in &entry.changes {
                if let Change::Verdict { take, after: Some(Verdict::Picked), .. } = change {
                    pickers.insert(take, entry);
                }
            }
        }
        let described = |item: &Item| {
            let take = cut_context.take_of(item).map(|take| {
                let picker = pickers.get(&take.id).filter(|_| take.verdict == Some(Verdict::Picked));
                json!({
                    "id": take.id, "hash": take.media.hash(), "generator": take.generator, "licence": take.licence,
                    "stale": take.stale, "source": self.private(&take.source),
                    "recipe": self.private(&take.recipe), "embedded": self.private(&take.embedded),
                    "picked_by": self.private(picker.map(|entry| &entry.who)),
                    "picked_ms": self.private(picker.map(|entry| entry.at_ms)),
                })
            });
            json!({
                "id": item.id, "shot": item.shot, "frames": [item.start, item.start + item.frames], "speed": item.speed,
                "origin": item.source.as_ref().map(|source| source.origin), "take": take,
                // A shot's sentence is most of its prompt.
                "sentence": self.private(cut_context.shot_of(item).map(|shot| &shot.sentence)),
            })
        };
        let is_in_the_cut = |shot: &Option<_>| cut.clips().any(|item| item.shot == *shot);
        let waivers = self.findings.iter().filter(|finding| finding.waived.is_some() && is_in_the_cut(&finding.shot));
        let waivers = waivers.map(|it| {
            json!({
                "finding": it.id, "code": it.code, "shot": it.shot,
                "message": self.private(&it.message), "reason": self.private(&it.waived),
            })
        });
        // A reason may name a file or a host.
        let skipped = self.skipped.iter().map(
            |it| json!({ "check": it.check, "shots": it.shots, "applies": it.applies, "reason": self.private(&it.reason) }),
        );
        let files = cut_context.edit.assets().into_iter();
        let files = files.map(|(id, it)| json!({ "in": id, "name": self.private(&it.name), "hash": it.media.hash() }));
        let facts = cut_context.explainer.as_ref().map(|explainer| {
            let facts = explainer.facts.iter();
            facts
                .map(
                    |it| json!({ "name": it.name, "value": it.value, "how": it.how, "files": self.private(&it.files) }),
                )
                .collect::<Value>()
        });
        let mut manifest = json!({
            "format": MANIFEST_FORMAT, "made_with": concat!("Shotlock ", env!("CARGO_PKG_VERSION")),
            "title": cut_context.project.title, "film": file_name(&self.output), "cut": cut.name, "preset": report.preset,
            "size": cut.size, "fps": cut.rate, "frames": cut.frames(), "draft": self.draft,
            "with_recipes": self.with_recipes, "disclosure": self.disclosure(cut, &report.models),
            "models": report.models, "voices": self.voices(),
            "items": cut.items.iter().map(described).collect::<Value>(),
            "covers": cut.covers.iter().map(described).collect::<Value>(),
            "facts": facts, "files": files.collect::<Value>(), "waivers": waivers.collect::<Value>(),
            "skipped": skipped.collect::<Value>(),
        });
        if cut_context.edit.is_anonymous {
            forget_names(&mut manifest);
        }
        manifest
    }

    /// The voices that speak in the cut, with their licences.
    pub(super) fn voices(&self) -> Value {
        self.voices_heard().iter().map(|voice| json!({ "name": voice, "licence": licence_of_voice(voice) })).collect()
    }

    /// Says how the film was made, in words that suit a store's or a conference's form.
    pub(super) fn disclosure(&self, cut: &Cut, credits: &[Credit]) -> String {
        let (mut made, mut drawn, mut imported) = (0, 0, 0);
        for item in cut.clips() {
            let Some(take) = self.cut_context.take_of(item) else { continue };
            let is_tagged = item.source.iter().any(|source| source.origin == Some(Origin::Generated));
            let mut slides = self.cut_context.explainer.iter().flat_map(|explainer| explainer.drafted.values());
            let plays_generated = take.generator == DRAWN
                && slides.any(|slide| slide.shot == take.shot && slide.shows_generated)
                || self.cut_context.figure_of(item).is_some_and(|figure| figure.shows_generated());
            if take.recipe.is_some() || take.embedded.is_some() || is_tagged || plays_generated {
                made += 1;
            } else if take.generator == DRAWN {
                drawn += 1;
            } else {
                imported += 1;
            }
        }
        let models = words::list(credits.iter().map(|credit| format!("{} ({})", credit.generator, credit.model)));
        let with_models = if models.is_empty() { models } else { format!(", with {models}") };
        let voices = self.voices_heard();
        let recordings = self.cut_context.edit.items.iter().any(|item| item.recording.is_some())
            || cut.sound_clips.iter().any(|it| it.what.bus != Bus::Voice);
        let sentences = [
            (made > 0, format!("Generated: {}{with_models}.", words::count(made, "shot"))),
            (drawn > 0, format!("Drawn from logs: {}.", words::count(drawn, "shot"))),
            (imported > 0, format!("Imported: {}.", words::count(imported, "shot"))),
            (!voices.is_empty(), format!("Synthetic speech: Piper, as {}.", words::list(&voices))),
            (imported > 0 || recordings, "Shotlock cannot tell how imported pictures and sound were made.".into()),
        ];
        sentences.into_iter().filter(|(holds, _)| *holds).map(|(_, sentence)| sentence).collect::<Vec<_>>().join(" ")
    }
}

//! The models that had a part in a take, under names that may go out with a film.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    path::Path,
};

use shotlock_generate::embedded;
use shotlock_media::{png_text, still};
use shotlock_model::{
    Result,
    generator::{Credit, Kind, Licence},
    id::{MediaId, TakeId},
    recipe::Recipe,
    take::{Embedded, Take},
};
use shotlock_timeline::cut::Cut;

use crate::{Machine, Store};

/// The text chunk in which a take's frame names the models behind it, wherever the picture is used later.
const CREDITS_CHUNK: &str = "shotlock-credits";
const WEIGHTS: [&str; 8] = [".safetensors", ".ckpt", ".pt", ".pth", ".bin", ".gguf", ".onnx", ".sft"];

/// A path loses its folders, which may name a person or a client. A hub's `owner/name` stays whole.
pub(crate) fn public_name(model: &str) -> String {
    let is_a_word = |part: &str| {
        part.starts_with(|c: char| c.is_ascii_alphanumeric())
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
    };
    let is_on_a_hub = model.split_once('/').is_some_and(|(owner, name)| is_a_word(owner) && is_a_word(name))
        && !WEIGHTS.iter().any(|ending| model.to_lowercase().ends_with(ending));
    let last = model.rsplit(['/', '\\']).find(|part| !part.is_empty());
    last.filter(|_| !is_on_a_hub).unwrap_or(model).into()
}

/// A person's own workflow is named for its file, which says nothing of the model and may name a client.
fn model_of_workflow(machine: &Machine, recipe: &Recipe) -> String {
    let (name, hash) = recipe.model.rsplit_once('@').unwrap_or((&recipe.model, ""));
    let set = recipe.settings.iter().find(|(input, _)| embedded::names_weights(input)).and_then(|(_, it)| it.as_str());
    let is_a_preset = || super::model_presets(machine).is_ok_and(|all| all.iter().any(|preset| preset.model == name));
    match set.or(recipe.order.as_ref().and_then(|order| order.weights.as_deref())) {
        Some(weights) => public_name(weights),
        None if is_a_preset() => recipe.model.clone(),
        None => format!("workflow@{hash}"),
    }
}

fn of_recipe(machine: &Machine, recipe: &Recipe, take: &Take) -> Credit {
    let model = match recipe.kind() {
        Kind::Comfyui => model_of_workflow(machine, recipe),
        kind if kind.is_hosted() => recipe.model.clone(),
        _ => public_name(&recipe.model),
    };
    let of_animatic = || Licence { name: take.licence.clone().unwrap_or_default(), url: None, commercial: Some(true) };
    let licence = recipe.order.as_ref().map_or_else(of_animatic, |order| order.licence.clone());
    Credit { generator: recipe.generator.clone(), model, licence, shots: Vec::new() }
}

fn of_embedded(embedded: &Embedded) -> Credit {
    let model = public_name(embedded.model.as_deref().unwrap_or("unknown model"));
    Credit { generator: embedded.tool.clone(), model, licence: Licence::default(), shots: Vec::new() }
}

/// Follows takes back to all that they were made from.
pub(crate) struct Credits<'a> {
    store: &'a Store,
    takes: HashMap<TakeId, &'a Take>,
    /// The takes of the studies, by their files.
    studies: HashMap<&'a MediaId, TakeId>,
    of_stills: HashMap<&'a MediaId, Vec<Credit>>,
}

impl<'a> Credits<'a> {
    pub fn new(store: &'a Store, takes: &'a [Take]) -> Self {
        let studies =
            takes.iter().filter(|take| take.shot.is_of_a_study()).map(|take| (&take.media, take.id)).collect();
        Self { store, takes: takes.iter().map(|take| (take.id, take)).collect(), studies, of_stills: HashMap::new() }
    }

    /// Lists each model once, with the shots that it had a part in.
    pub fn of_cut(mut self, cut: &Cut) -> Vec<Credit> {
        let mut credits = BTreeMap::new();
        let pictures = cut.clips().filter_map(|item| Some((item.source.as_ref()?.take, Some(item.shot.as_ref()?))));
        let sounds = cut.sound_clips.iter().filter_map(|clip| Some((*self.studies.get(&clip.what.file.media)?, None)));
        for (take, shot) in Vec::from_iter(pictures.chain(sounds)) {
            for found in self.of_take(take) {
                let Credit { generator, model, licence, .. } = found.clone();
                let credit = credits.entry((generator, model, licence.name, licence.commercial)).or_insert(found);
                if let Some(shot) = shot.filter(|shot| !credit.shots.contains(shot)) {
                    credit.shots.push(shot.clone());
                }
            }
        }
        credits.into_values().collect()
    }

    /// Saves a frame of a take as a PNG that names the take's models.
    pub fn save_frame(mut self, take: TakeId, frame: &image::RgbImage, path: &Path) -> Result<()> {
        let credits = serde_json::json!(self.of_take(take)).to_string();
        still::save_png_with_text(frame, CREDITS_CHUNK, &credits, path)
    }

    fn of_take(&mut self, take: TakeId) -> Vec<Credit> {
        let (mut credits, mut ahead, mut seen) = (Vec::new(), vec![take], HashSet::new());
        while let Some(id) = ahead.pop() {
            let Some(&take) = self.takes.get(&id).filter(|_| seen.insert(id)) else { continue };
            let Some(recipe) = &take.recipe else {
                credits.extend(take.embedded.as_ref().map(of_embedded));
                ahead.extend(take.parent);
                continue;
            };
            credits.push(of_recipe(&self.store.machine, recipe, take));
            ahead.extend(recipe.source.as_ref().map(|source| source.take));
            let ordered = recipe.order.iter().flat_map(|order| order.references.iter().chain(&order.end));
            for picture in recipe.start.iter().chain(ordered) {
                match picture.take.or_else(|| self.studies.get(&picture.still.image).copied()) {
                    Some(take) => ahead.push(take),
                    None => credits.extend(self.of_still(&picture.still.image).iter().cloned()),
                }
            }
        }
        credits
    }

    fn of_still(&mut self, image: &'a MediaId) -> &[Credit] {
        self.of_stills.entry(image).or_insert_with(|| {
            let texts = png_text(&self.store.media_path(image));
            let of_a_take = texts.get(CREDITS_CHUNK).and_then(|text| serde_json::from_str(text).ok());
            of_a_take.unwrap_or_else(|| embedded::from_text(&texts).iter().map(of_embedded).collect())
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_loses_its_folders_and_a_hubs_name_stays() {
        for (model, public) in [
            ("stabilityai/sd-turbo", "stabilityai/sd-turbo"),
            ("client/job/wan-ft", "wan-ft"),
            ("client/ft.safetensors", "ft.safetensors"),
            ("client/ft.safetensors:0.8", "ft.safetensors:0.8"),
            ("base+/home/ann/lora", "lora"),
            ("./wan-ft/", "wan-ft"),
            ("C:\\client\\wan", "wan"),
        ] {
            assert_eq!(public_name(model), public);
        }
    }
}

//! What the generators have done in a project: what they cost, how their takes fared, and which are in the film.

use std::collections::{BTreeMap, HashMap, HashSet};

use shotlock_media::Progress;
use shotlock_model::{
    Result,
    cut::Cut,
    generator::{Compared, Credit, Licence, Record, Spend},
    take::{Take, Verdict},
};

use crate::{Studio, blocking, qc::Score, store};

fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    (count > 0.0).then(|| sum / count)
}

impl Studio {
    pub async fn spend(&self) -> Result<Spend> {
        store::spend::spend(&mut *self.db.read().await?).await
    }

    /// With a `progress`, takes that have not been measured are measured first.
    pub async fn compare_generators(&self, progress: Option<&Progress>) -> Result<Vec<Compared>> {
        let (cards, spend, takes) =
            (blocking(|| Ok(super::cards())).await?, self.spend().await?, self.takes(None).await?);
        let scores =
            self.scores(takes.iter().filter(|take| take.recipe.is_some()).cloned().collect(), progress).await?;
        let is_picked = |take: &&Take| take.verdict == Some(Verdict::Picked);
        let decided: HashSet<_> = takes.iter().filter(is_picked).map(|take| (take.slot(), take.role)).collect();
        let record = |name: &str| {
            let own = || takes.iter().filter(|take| take.generator == name);
            let scored = || own().filter_map(|take| scores.get(&take.id));
            let mean_of = |figure: fn(&Score) -> Option<f64>| mean(scored().filter_map(figure));
            let judged = own().filter(|take| decided.contains(&(take.slot(), take.role)));
            Record {
                takes: own().count() as u32,
                picks: own().filter(is_picked).count() as u32,
                pick_rate: mean(judged.map(|take| f64::from(is_picked(&take)))),
                measured: scored().count() as u32,
                clean_rate: mean_of(|score| Some(f64::from(score.is_clean))),
                identity: mean_of(|score| score.identity),
                clarity: mean_of(|score| score.clarity),
                dollars: spend.generators.iter().find(|it| it.generator == name).map_or(0.0, |it| it.dollars),
            }
        };
        Ok(cards.into_iter().map(|card| Compared { record: record(&card.name), card }).collect())
    }
}

/// A model's name as it may go out with a film. One that is a path loses its folders, which may name a person or a
/// client. One such as `owner/name` at a service stays whole.
pub(crate) fn public_name(model: &str) -> String {
    const WEIGHTS: [&str; 8] = [".safetensors", ".ckpt", ".pt", ".pth", ".bin", ".gguf", ".onnx", ".sft"];
    let is_a_path = model.starts_with(['/', '.', '~'])
        || model.contains('\\')
        || model.contains(":/")
        || WEIGHTS.iter().any(|ending| model.to_lowercase().ends_with(ending));
    let last = model.rsplit(['/', '\\']).find(|part| !part.is_empty());
    last.filter(|_| is_a_path).unwrap_or(model).into()
}

/// The models behind the cut's takes, and behind the keyframes and takes that those were made from.
pub(crate) fn credits(cut: &Cut, takes: &[Take]) -> Vec<Credit> {
    let by_id: HashMap<_, _> = takes.iter().map(|take| (take.id, take)).collect();
    let mut credits = BTreeMap::new();
    for (item, shot) in cut.items.iter().filter_map(|item| Some((item, item.shot.as_ref()?))) {
        let (mut ahead, mut seen): (Vec<_>, _) =
            (item.source.iter().map(|source| source.take).collect(), HashSet::new());
        while let Some(id) = ahead.pop() {
            let Some(take) = by_id.get(&id).filter(|_| seen.insert(id)) else { continue };
            let (generator, model, licence) = match (&take.recipe, &take.embedded) {
                (Some(recipe), _) => {
                    let pictures = recipe.start.iter().chain(recipe.order.iter().flat_map(|order| &order.references));
                    ahead.extend(
                        pictures.filter_map(|start| start.take).chain(recipe.source.iter().map(|source| source.take)),
                    );
                    let of_animatic = || Licence {
                        name: take.licence.clone().unwrap_or_default(),
                        url: None,
                        commercial: Some(true),
                    };
                    let licence = recipe.order.as_ref().map_or_else(of_animatic, |order| order.licence.clone());
                    (recipe.generator.clone(), public_name(&recipe.model), licence)
                }
                (None, Some(embedded)) => {
                    let model = public_name(embedded.model.as_deref().unwrap_or("unknown model"));
                    (embedded.tool.clone(), model, Licence::default())
                }
                (None, None) => {
                    ahead.extend(take.parent);
                    continue;
                }
            };
            let key = (generator.clone(), model.clone(), licence.name.clone(), licence.commercial);
            let credit = credits.entry(key).or_insert(Credit { generator, model, licence, shots: Vec::new() });
            credit.shots.extend((!credit.shots.contains(shot)).then(|| shot.clone()));
        }
    }
    credits.into_values().collect()
}

//! Each model against what PyTorch gives, which `assets/scripts/models/reference.py` writes.
#![cfg(test)]

mod common;

use common::{picture, store};
use serde_json::Value;
use shotlock_infer::{Dinov2, Feature, MiniLm, SmolVlm};

const TOLERANCE: f64 = 1e-4;

fn reference(model: &str) -> Value {
    serde_json::from_str::<Value>(include_str!("pytorch.json")).unwrap()[model].clone()
}

fn assert_matches(ours: &Feature, theirs: &Value) {
    let theirs = theirs.as_array().unwrap();
    assert_eq!(ours.values().len(), theirs.len());
    let gaps =
        ours.values().iter().zip(theirs).map(|(&ours, theirs)| (f64::from(ours) - theirs.as_f64().unwrap()).abs());
    let widest = gaps.fold(0.0, f64::max);
    println!("widest gap from PyTorch: {widest:.1e}");
    assert!(widest < TOLERANCE, "{widest}");
}

#[test]
fn dinov2_matches_at_a_size_that_it_was_not_trained_on() {
    let Some(store) = store() else { return };
    let (patches, reference) = (Dinov2::load(&store).unwrap().see(&picture(280, 154)).unwrap(), reference("dinov2"));
    assert_eq!((patches.columns, patches.features.len(), patches.attention.len()), (20, 220, 220));
    assert_matches(&patches.whole, &reference["whole"]);
    assert_matches(&patches.features[219], &reference["last_patch"]);
}

#[test]
fn minilm_matches() {
    let Some(store) = store() else { return };
    let reference = reference("minilm");
    let meaning = MiniLm::load(&store).unwrap().meaning(reference["sentence"].as_str().unwrap()).unwrap();
    assert_matches(&meaning, &reference["meaning"]);
}

#[test]
fn smolvlm_sees_and_says_the_same() {
    let Some(store) = store() else { return };
    let (mut model, reference) = (SmolVlm::load(&store).unwrap(), reference("smolvlm"));
    let seen = model.see(&picture(512, 512)).unwrap();
    assert_matches(&Feature::new(seen.rows().last().unwrap()), &reference["last_row"]);
    let (question, tokens) = (reference["question"].as_str().unwrap(), reference["tokens"].as_u64().unwrap());
    assert_eq!(model.answer(&[seen], question, tokens as usize).unwrap(), reference["answer"]);
}

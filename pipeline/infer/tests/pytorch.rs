//! Each model against what PyTorch gives, which `assets/scripts/models/reference.py` writes.
#![cfg(test)]

use image::RgbImage;
use serde_json::Value;
use shotlock_infer::{Dinov2, Feature, MiniLm, SmolVlm, Store};

const TOLERANCE: f64 = 1e-4;

fn store() -> Option<Store> {
    let store = std::env::var_os("SHOTLOCK_TEST_MODELS").map(|folder| Store { folder: folder.into() });
    if store.is_none() {
        let note = b"SKIPPED a test of a model: SHOTLOCK_TEST_MODELS names no model folder.\n";
        std::io::Write::write_all(&mut std::io::stderr(), note).unwrap();
    }
    store
}

fn reference(model: &str) -> Value {
    serde_json::from_str::<Value>(include_str!("pytorch.json")).unwrap()[model].clone()
}

fn picture(width: u32, height: u32) -> RgbImage {
    RgbImage::from_fn(width, height, |x, y| {
        let is_disc = x.abs_diff(width / 3).pow(2) + y.abs_diff(height / 2).pow(2) < (height / 4).pow(2);
        let sky = [x * 120 / width, 90 + (x / 32 + y / 32) % 2 * 60, 255 - y * 120 / height];
        if is_disc { [220, 30, 30] } else { sky.map(|level| level as u8) }.into()
    })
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

//! Where a take's subject is, for a crop to follow.
//!
//! DINOv2 attends to something in every picture, also once the subject has left. So the subject is taken to be what it
//! attends to most keenly over the whole take, and each look counts by how much of that it still shows.

use image::RgbImage;
use shotlock_infer::{Dinov2, Faces};
use shotlock_model::Result;
use shotlock_timeline::cut::SubjectMap;

use super::patches::{USUAL_PATCHES, View, quantile, steadied_attention};

/// The subject has left where what is attended to is under the first share as like it as in the best looks. It is
/// fully there above the second.
const PRESENCE: [f32; 2] = [0.55, 0.85];

fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// The direction of the weighted sum of some features.
fn mean_direction<'a>(features: impl Iterator<Item = (&'a [f32], f32)>) -> Vec<f32> {
    let mut sum = Vec::new();
    for (values, weight) in features {
        sum.resize(values.len(), 0.0);
        sum.iter_mut().zip(values).for_each(|(sum, value)| *sum += value * weight);
    }
    let length = dot(&sum, &sum).sqrt().max(f32::MIN_POSITIVE);
    sum.into_iter().map(|value| value / length).collect()
}

/// What stands above the usual level, as shares that sum to 1.
fn standing_out(values: Vec<f32>) -> Vec<f32> {
    let usual = quantile(values.iter().copied(), 0.5);
    let all = values.iter().map(|value| (value - usual).max(0.0)).sum::<f32>().max(f32::MIN_POSITIVE);
    values.into_iter().map(|value| (value - usual).max(0.0) / all).collect()
}

pub fn map_subjects(
    dinov2: &mut Dinov2,
    mut faces: Option<&mut Faces>,
    pictures: &[RgbImage],
) -> Result<Vec<SubjectMap>> {
    let views = pictures
        .iter()
        .map(|picture| Ok(View::of(dinov2, picture, USUAL_PATCHES)?.patches))
        .collect::<Result<Vec<_>>>()?;
    let attention: Vec<_> = views.iter().map(|view| standing_out(steadied_attention(view))).collect();
    let attended = |(view, shares): (&shotlock_infer::Patches, &Vec<f32>)| {
        mean_direction(view.features.iter().map(|it| it.values()).zip(shares.iter().copied()))
    };
    let attended: Vec<_> = views.iter().zip(&attention).map(attended).collect();
    // A look is keen where its attention lies on few patches.
    let subject = mean_direction(
        attended.iter().map(Vec::as_slice).zip(attention.iter().map(|shares| dot(shares, shares).powi(2))),
    );
    let best = quantile(attended.iter().map(|own| dot(own, &subject)), 0.9);

    let mut maps = Vec::new();
    for (((view, attention), attended), picture) in views.iter().zip(&attention).zip(&attended).zip(pictures) {
        let presence = ((dot(attended, &subject) / best - PRESENCE[0]) / (PRESENCE[1] - PRESENCE[0])).clamp(0.0, 1.0);
        // Attention peaks on a head, and squaring it keeps the head of a body that is too wide for the crop.
        let heat: Vec<_> = attention.iter().map(|share| share * share).collect();
        let all = heat.iter().sum::<f32>().max(f32::MIN_POSITIVE);
        let mut shares = [vec![0.0; view.columns], vec![0.0; heat.len() / view.columns]];
        for (at, heat) in heat.into_iter().enumerate() {
            shares[0][at % view.columns] += heat / all * presence;
            shares[1][at / view.columns] += heat / all * presence;
        }
        shares.iter_mut().flatten().for_each(|share| *share = if share.is_finite() { *share } else { 0.0 });
        maps.push(SubjectMap {
            shares,
            faces: faces.as_mut().map(|faces| faces.locate(picture)).transpose()?.unwrap_or_default(),
        });
    }
    Ok(maps)
}

//! Recognition from three stills, of photos as they are and pasted at half height into another scene.

use std::path::{Path, PathBuf};

use image::{RgbImage, imageops};
use shotlock_infer::{Dinov2, Store};
use shotlock_media::still;
use shotlock_model::{limits::Limits, media::Size};
use shotlock_qc::sight::{Profile, Sample, morphs, survey};

use crate::{
    Tally,
    lab::{Lab, Outcome, labels},
};

const STILLS: usize = 3;
const SCENE: Size = Size::new(896, 504);
/// Against all other subjects, and against those of the same kind.
const AIMS: [(&str, [f64; 2]); 2] = [("as they are", [0.99, 0.97]), ("pasted", [0.97, 0.93])];

struct Photo {
    subject: String,
    class: String,
    picture: RgbImage,
}

/// `is_in_part` chooses subjects by their place in the list. Each is told from all the others, of either part.
pub fn measure(store: &Store, folder: &Path, scenes: &[RgbImage], is_in_part: impl Fn(usize) -> bool) -> Outcome<bool> {
    let (photos, mut model, mut met) = (photos(folder)?, Dinov2::load(store)?, true);
    let mut sheets = Vec::new();
    for (nth, of_subject) in photos.chunk_by(|a, b| a.subject == b.subject).enumerate() {
        if is_in_part(nth) && of_subject.len() > STILLS {
            let stills: Vec<_> = of_subject[..STILLS].iter().map(|photo| photo.picture.clone()).collect();
            sheets.push((&of_subject[..STILLS], Profile::learn(&mut model, &stills)?));
        }
    }
    for (is_pasted, (name, aims)) in [false, true].into_iter().zip(AIMS) {
        let [mut same, mut others, mut same_kind] = [const { Vec::new() }; 3];
        for (nth, photo) in photos.iter().enumerate() {
            let picture = if is_pasted { pasted(&photo.picture, scenes, nth)? } else { photo.picture.clone() };
            let (patches, sample) = (survey(&mut model, &picture)?, Sample { frame: 0, picture });
            for (stills, profile) in
                sheets.iter().filter(|(stills, _)| !stills.iter().any(|still| std::ptr::eq(still, photo)))
            {
                let likeness = profile.find(&mut model, &sample, &patches)?.likeness;
                if photo.subject == stills[0].subject { &mut same } else { &mut others }.push(likeness);
                same_kind
                    .extend((photo.subject != stills[0].subject && photo.class == stills[0].class).then_some(likeness));
            }
        }
        let areas = [auc(&same, &others), auc(&same, &same_kind)];
        println!("Identity, {name}: AUC {:.3} against all others, {:.3} against the same kind", areas[0], areas[1]);
        for (what, scores) in
            [("the subject", &same), ("another subject", &others), ("another of its kind", &same_kind)]
        {
            let mut tally = Tally::default();
            scores.iter().for_each(|&likeness| tally.add(likeness < Limits::default().identity));
            tally.print(&format!("  warned of {what} (mean {:.2})", scores.iter().sum::<f64>() / scores.len() as f64));
        }
        met &= areas.iter().zip(aims).all(|(&area, aim)| area >= aim);
    }
    Ok(met)
}

/// A photo in a scene becomes one of another subject, or only moves. The real clips are taken to have no drift.
pub fn drift(
    lab: &Lab,
    store: &Store,
    folder: &Path,
    scenes: &[RgbImage],
    clips: &[PathBuf],
    is_in_part: impl Fn(usize) -> bool,
) -> Outcome<()> {
    let (photos, mut model) = (photos(folder)?, Dinov2::load(store)?);
    let subjects: Vec<_> = photos.chunk_by(|a, b| a.subject == b.subject).map(|photos| &photos[0].picture).collect();
    let mut change = |samples: &[Sample]| -> Outcome<f64> {
        let surveys =
            samples.iter().map(|sample| survey(&mut model, &sample.picture)).collect::<Result<Vec<_>, _>>()?;
        Ok(morphs(samples, &surveys).iter().map(|morph| morph.change).fold(0.0, f64::max))
    };
    let [mut replaced, mut moved] = [const { Vec::new() }; 2];
    for nth in (0..subjects.len()).filter(|&nth| is_in_part(nth)) {
        for (changes, later, place) in
            [(&mut replaced, (nth + 1) % subjects.len(), nth), (&mut moved, nth, nth + scenes.len())]
        {
            let pictures = [pasted(subjects[nth], scenes, nth)?, pasted(subjects[later], scenes, place)?];
            changes.push(change(&pictures.map(|picture| Sample { frame: 0, picture }))?);
        }
    }
    let clean = clips.iter().map(|path| change(&lab.samples(path)?)).collect::<Outcome<_>>()?;
    for (what, changes) in [("is replaced", replaced), ("only moves", moved), ("is a real clip's", clean)] {
        let mut tally = Tally::default();
        changes.iter().for_each(|&change| tally.add(change > Limits::default().drift));
        tally.print(&format!("Drift where the subject {what}"));
    }
    Ok(())
}

fn photos(folder: &Path) -> Outcome<Vec<Photo>> {
    let photo =
        |[file, subject, class]: [String; 3]| Ok(Photo { subject, class, picture: still::load(&folder.join(file))? });
    labels(folder, ["file", "subject", "class"])?.into_iter().map(photo).collect()
}

/// Each `nth` has its own scene and place, the same on every run.
fn pasted(photo: &RgbImage, scenes: &[RgbImage], nth: usize) -> Outcome<RgbImage> {
    let scene = nth.checked_rem(scenes.len()).ok_or("No clip is large enough to serve as a scene.")?;
    let mut scene = still::resize(&scenes[scene], SCENE)?;
    let size = still::size_of(photo).fitted_in(Size::new(SCENE.width, SCENE.height / 2));
    let place = |room: u32, stride: f64| (f64::from(room) * (nth as f64 * stride).fract()) as i64;
    let (x, y) = (place(SCENE.width - size.width, 0.618), place(SCENE.height - size.height, 0.414));
    imageops::replace(&mut scene, &still::resize(photo, size)?, x, y);
    Ok(scene)
}

/// The chance that one of `high` is over one of `low`.
fn auc(high: &[f64], low: &[f64]) -> f64 {
    let wins = high.iter().flat_map(|high| low.iter().map(move |low| f64::from(high.total_cmp(low) as i8 + 1) / 2.0));
    wins.sum::<f64>() / (high.len() * low.len()) as f64
}

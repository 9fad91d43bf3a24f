//! Gathers what the checks of a cut's own picture need. Everything here blocks.
//!
//! An item that shows its take unchanged has the take's measurements. Any other item is painted small by the export's
//! own compositor, and its measurements are cached under a key of everything that shapes it.

use std::{collections::HashMap, ops::Range};

use shotlock_export::{RENDER_VERSION, Render, looks_through};
use shotlock_model::{
    Error, Result,
    finding::{Code, Finding, QcReport, Skipped},
    id::TakeId,
};
use shotlock_qc::{
    MEASURED_BOUNDS, MEASURES_VERSION, Measures,
    picture::{self, Reel},
};
use shotlock_support::{Progress, cached, key_of};
use shotlock_timeline::cut::{Cut, Finder, Finish, Footage, Framing, Item, Scene, SubjectMap};

use super::examiner::Examined;
use crate::cut::CutContext;

fn small_scene(cut: &Cut, index: usize, frames: Range<u32>) -> Scene {
    let frames = frames.start.into()..frames.end.into();
    Scene { size: cut.size.shrunk_to(MEASURED_BOUNDS), frames, ..cut.scene(index) }
}

/// A crop or a grade can make a picture black that was not.
fn is_cropped_or_graded(cut: &Cut, item: &Item) -> bool {
    let has_other_shape = item.source.as_ref().is_some_and(|source| !source.info.size.has_shape_of(cut.size));
    let is_cropped = has_other_shape && !matches!(item.framing, Framing::Fit | Framing::Blur);
    is_cropped || item.placing.scale > 1.0 || cut.finish_of(item) != Finish::default()
}

impl CutContext {
    /// Gives an examined take the light and the colours that it has in this clip, once that is graded.
    pub(super) fn see_graded(
        &self,
        cut: &Cut,
        clip: &Item,
        examined: &mut Examined,
        progress: &Progress,
    ) -> Result<()> {
        let finish = cut.finish_of(clip);
        let Some((footage, measures)) =
            cut.footage(clip).zip(examined.measures.as_mut().ok()).filter(|_| finish != Finish::default())
        else {
            return Ok(());
        };
        let key = key_of(&(MEASURES_VERSION, RENDER_VERSION, &footage.media, &finish));
        let tones = cached(&self.cache().join("measures").join(format!("{}.json", key.to_hex())), || {
            self.rendering(cut, false, |render| {
                let colourist = render.colourist(&footage, &finish)?;
                shotlock_qc::recoloured_tones(
                    render.ffmpeg,
                    &render.clip_of(&footage),
                    |frame| colourist.apply(frame),
                    progress,
                )
            })
        });
        // A LUT or a take that cannot be read has a diagnostic or a finding of its own.
        if let Ok(tones) = super::damage_or_stop(tones)? {
            *measures = std::mem::take(measures).with_tones(tones);
        }
        Ok(())
    }

    /// Looks for faces that the crops cut through.
    pub(super) fn check_crops(
        &self,
        cut: &Cut,
        counts: fn(&Item) -> bool,
        report: &mut QcReport,
        progress: &Progress,
    ) -> Result<()> {
        // A crop that loses this little of a take leaves its faces as the take has framed them.
        const LEAST_LOST: f32 = 0.12;
        let is_cropped = |clip: &&Item| {
            counts(clip)
                && !clip.is_drawn()
                && clip.source.iter().any(|it| clip.placing.scale > 1.0 || !it.info.size.has_shape_of(cut.size))
        };
        for clip in cut.clips().filter(is_cropped) {
            progress.step(0, 1)?;
            let check = |render: &Render| {
                let Some((framer, footage)) = render.framer(clip)?.zip(cut.footage(clip)) else { return Ok(None) };
                let [left, top, right, bottom] = framer.seen(0).map(|edge| edge.clamp(0.0, 1.0));
                if (right - left) * (bottom - top) > 1.0 - LEAST_LOST {
                    return Ok(None);
                }
                if self.finder() != Finder::AttentionAndFaces {
                    return Err(Error::failed(
                        "its models have not been fetched. Run `shotlock models pull`, and `shotlock models pull faces`",
                    ));
                }
                let footage = Footage { finder: Finder::AttentionAndFaces, ..footage };
                let (first, maps) = looks_through(render, &footage, clip.frames, cut.rate)?;
                Ok(shotlock_qc::cut_face(cut, clip, |at| {
                    let look = (cut.rate.seconds(footage.frame_at(at.into(), cut.rate))
                        * f64::from(SubjectMap::LOOKS_A_SECOND))
                    .round() as u32;
                    Some((framer.seen(at.into()), maps.get(look.saturating_sub(first) as usize).or(maps.last())?))
                }))
            };
            match self.rendering(cut, false, check) {
                Ok(found) => report.findings.extend(found),
                Err(error) if report.skipped.iter().all(|it| it.check != Code::CutFace.name()) => {
                    report.skipped.push(Skipped::new(Code::CutFace, error.message.trim_end_matches('.')));
                }
                Err(_) => {}
            }
        }
        Ok(())
    }

    /// Gives the errors of these cuts, played one after another, except those that `told` already reports of their
    /// takes.
    pub(super) fn check_picture(
        &self,
        cuts: &[&Cut],
        of_takes: &HashMap<TakeId, &Measures>,
        told: &[Finding],
        progress: &Progress,
    ) -> Result<Vec<Finding>> {
        let Some(rate) = cuts.first().map(|cut| cut.rate) else { return Ok(Vec::new()) };
        let (mut reel, mut findings) = (Reel::new(rate), Vec::new());
        let total = cuts.iter().map(|cut| cut.items.len() as u32).sum();
        for (cut, index) in cuts.iter().flat_map(|&cut| (0..cut.items.len()).map(move |index| (cut, index))) {
            let progress = progress.part(0, 3, 4).part(reel.items().len() as u32, 1, total);
            let (item, scene) = (&cut.items[index], cut.scene(index));
            let plain = item.source.as_ref().filter(|_| scene.plain_take().is_some());
            if let Some((source, measures)) = plain.and_then(|source| Some((source, of_takes.get(&source.take)?))) {
                reel.push(cut, index, measures, source.info.rate, rate.seconds(source.first_frame));
                continue;
            }
            let stands_still = scene.is_bare() && item.source.as_ref().is_none_or(|source| source.info.still);
            let is_altered = is_cropped_or_graded(cut, item);
            let measures = match (stands_still, is_altered) {
                (true, false) => Measures::default(),
                (true, true) => self.painted(&[(cut, small_scene(cut, index, 0..1))], &progress)?,
                _ => self.painted(&[(cut, small_scene(cut, index, 0..item.frames))], &progress)?,
            };
            reel.push(cut, index, &measures, rate, 0.0);
            if let Some(played) = reel.items().last().filter(|_| is_altered) {
                findings.extend(picture::black(played, self.shot_of(item), &measures, &self.preset, told));
            }
        }
        let spans = reel.spans_to_measure();
        for (span, done) in spans.iter().zip(0..) {
            let parts = reel.items().iter().map(|it| (it, it.within(span))).filter(|(_, own)| !own.is_empty());
            let scenes: Vec<_> = parts.map(|(it, own)| (it.cut, small_scene(it.cut, it.index, own))).collect();
            let measures = self.painted(&scenes, &progress.part(3, 1, 4).part(done, 1, spans.len() as u32))?;
            reel.add_span(span.start, &measures);
        }
        findings.extend(reel.flashes(told));
        Ok(findings)
    }

    /// The measurements of these scenes, one after another.
    fn painted(&self, scenes: &[(&Cut, Scene)], progress: &Progress) -> Result<Measures> {
        let Some((_, first)) = scenes.first() else { return Ok(Measures::default()) };
        let key = key_of(&(MEASURES_VERSION, RENDER_VERSION, Vec::from_iter(scenes.iter().map(|(_, scene)| scene))));
        let total = scenes.iter().map(|(_, scene)| (scene.frames.end - scene.frames.start) as u32).sum();
        let mut done = 0;
        cached(&self.cache().join("measures").join(format!("{}.json", key.to_hex())), || {
            Measures::of_painted(first.rate, |measure| {
                scenes.iter().try_for_each(|(cut, scene)| {
                    self.rendering(cut, false, |render| {
                        render.paint(scene, |frame| {
                            measure(frame);
                            done += 1;
                            progress.step(done, total)
                        })
                    })
                })
            })
        })
    }
}

//! QC of a cut's titles and captions, and of the file that it became. Everything here blocks.

use std::path::Path;

use shotlock_export::{Rendered, kept, key_of};
use shotlock_media::{Clip, Progress};
use shotlock_model::{
    ErrorCode, Result,
    cut::{Cut, Footage},
    finding::{Code, Finding, Skipped},
    preset::Encoder,
};
use shotlock_qc::{
    MEASURES_VERSION, Measures,
    delivered::{self, Part},
};

use crate::{cut::Bench, file_name, settings};

impl Bench {
    pub(crate) fn check_lettering(&self, cut: &Cut, progress: &Progress) -> Result<(Vec<Finding>, Vec<Skipped>)> {
        let mut titled: Vec<_> = (0..cut.items.len()).map(|index| cut.scene(index)).collect();
        titled.retain(|scene| !scene.overlays.is_empty());
        let overlays = cut.overlays(0..cut.frames());
        let key = key_of(&(MEASURES_VERSION, &titled, &overlays, Vec::from_iter(overlays.iter().map(|it| &it.id))));
        let path = self.cache().join("measures").join(format!("{}.json", key.to_hex()));
        let look = || kept(&path, || self.rendering(cut, false, |render| render.legibility(progress)));
        let (seen, skipped) = match if titled.is_empty() { Ok(Vec::new()) } else { look() } {
            Ok(seen) => (seen, Vec::new()),
            Err(error) if error.code == ErrorCode::Cancelled => return Err(error),
            Err(error) => {
                let skipped =
                    |code: Code| Skipped { check: code.to_string(), reason: error.message.clone(), shots: Vec::new() };
                (Vec::new(), [Code::TextContrast, Code::SafeArea].map(skipped).into())
            }
        };
        Ok((shotlock_qc::lettering(cut, &seen, &self.preset), skipped))
    }

    pub(crate) fn check_delivered(&self, cut: &Cut, rendered: &Rendered, progress: &Progress) -> Result<Vec<Finding>> {
        let (ffmpeg, film, name) = (settings::ffmpeg()?, &rendered.film, file_name(&rendered.film.path));
        let measure_sound = || Measures::of_sound(&ffmpeg, film, &progress.part(0, 1, 8));
        let of_part =
            |path: &Path| self.cache().join("measures").join(format!("{}-{MEASURES_VERSION}.json", file_name(path)));
        let sound = rendered.mix.as_deref().map_or_else(measure_sound, |mix| kept(&of_part(mix), measure_sound))?;
        let (mut findings, progress) =
            (delivered::file(&name, &film.info, &sound, &self.preset), progress.part(1, 7, 8));
        if self.preset.encoder == Some(Encoder::Gif) || !delivered::can_be_judged_in_parts(cut) {
            let measures = shotlock_qc::measure(&ffmpeg, film, &progress)?;
            let whole =
                Part { items: 0..cut.items.len(), shot: None, read: (&film.info, &measures), first_frame: None };
            findings.extend(delivered::picture(&name, &whole, cut, &self.preset));
            return Ok(findings);
        }
        for (index, (item, path)) in cut.items.iter().zip(&rendered.segments).enumerate() {
            let (scene, progress) = (cut.scene(index), progress.part(item.start, item.frames, cut.frames()));
            let measured = |take: &&Footage| self.studio.measures_path(&take.media).exists();
            let take = scene.plain_take().filter(measured);
            let (info, measures) = match take {
                Some(Footage { media, info, .. }) => {
                    let open = || Ok(Clip { path: self.studio.media_path(media), info: info.clone() });
                    (info.clone(), self.studio.measures(media, open, &progress)?)
                }
                None => kept(&of_part(path), || {
                    let clip = Clip::open_video(&ffmpeg, path)?;
                    shotlock_qc::measure(&ffmpeg, &clip, &progress).map(|measures| (clip.info, measures))
                })?,
            };
            let part = Part {
                items: index..index + 1,
                shot: self.shot_of(item),
                read: (&info, &measures),
                first_frame: take.map(|it| it.first_frame),
            };
            findings.extend(delivered::picture(&name, &part, cut, &self.preset));
        }
        Ok(findings)
    }
}

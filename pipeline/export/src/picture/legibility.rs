//! Whether titles and captions can be drawn, and how well they stand out.

use shotlock_media::{Pose, Subsampling};
use shotlock_model::Result;
use shotlock_support::Progress;
use shotlock_timeline::cut::{Legibility, Scene, TextLayer, TitleKind};

use super::{Compositor, JUDGED_BOUNDS};
use crate::Render;

/// This share of the background behind a title may give worse contrast than the reported figure.
const EXCUSED_SHARE: f64 = 0.1;

/// Relative luminance, as WCAG defines it.
fn luminance(rgb: [u8; 3]) -> f64 {
    let linear = rgb
        .map(|level| f64::from(level) / 255.0)
        .map(|it| if it <= 0.04045 { it / 12.92 } else { ((it + 0.055) / 1.055).powf(2.4) });
    shotlock_media::luma(linear.map(|it| it as f32)).into()
}

impl Render<'_> {
    /// What keeps each title or burned caption from being drawn, by its id.
    pub fn text_errors(&self) -> Vec<(String, shotlock_model::Error)> {
        let error = |overlay: TextLayer| Some((overlay.id.clone(), self.check_text(&overlay).err()?));
        self.cut.overlays(0..self.cut.frames()).into_iter().filter_map(error).collect()
    }

    /// Where each title and burned caption stands, and how well it stands out. A caption always stands out, since it
    /// has its own plate.
    pub fn legibility(&self, progress: &Progress) -> Result<Vec<Legibility>> {
        let (overlays, size) = (self.cut.overlays(0..self.cut.frames()), self.cut.size.shrunk_to(JUDGED_BOUNDS));
        let judge = |(overlay, done): (&TextLayer, u32)| {
            progress.step(done, overlays.len() as u32)?;
            let (drawn, [start, end]) =
                (self.drawn(overlay, size)?, [overlay.frames.start as u32, overlay.frames.end as u32]);
            let has_words = overlay
                .title
                .as_ref()
                .is_some_and(|title| !matches!(title.kind, TitleKind::Logo | TitleKind::Tag) && !title.text.is_empty());
            let mut contrast = None::<f64>;
            for quarter in (1..=3).filter(|_| has_words) {
                let scene = Scene {
                    overlays: Vec::new(),
                    fades: [0; 2],
                    ..self.moment(start + (end - start) * quarter / 4, JUDGED_BOUNDS)
                };
                let mut behind = Compositor::new(self, &scene, Subsampling::Yuv420)?.paint(scene.frames.start)?.clone();
                let [under, letters] = drawn.sprites(&behind);
                under.draw(&mut behind, Pose::AT_REST);
                let (behind, ink) = (behind.to_frame().to_rgb(), luminance(drawn.colour) + 0.05);
                let against = |[x, y]: [u32; 2]| luminance(behind.get_pixel(x, y).0) + 0.05;
                let mut ratios: Vec<_> =
                    letters.solid().map(against).map(|back| (ink / back).max(back / ink)).collect();
                ratios.sort_by(f64::total_cmp);
                contrast = ratios
                    .get((ratios.len() as f64 * EXCUSED_SHARE) as usize)
                    .copied()
                    .into_iter()
                    .chain(contrast)
                    .reduce(f64::min);
            }
            Ok(Legibility { id: overlay.id.clone(), frames: [start, end], margins: drawn.margins, contrast })
        };
        overlays.iter().zip(0..).map(judge).collect()
    }
}

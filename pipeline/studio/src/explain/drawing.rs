//! Drawing slides: as takes, and again for a cut that has another shape or timing. Everything here blocks.

use std::{path::PathBuf, sync::Mutex};

use shotlock_export::check_latex;
use shotlock_model::{Result, id::MediaId};
use shotlock_runs::own_figure;
use shotlock_support::{PartialFile, Progress, cached, key_of, mark_used};
use shotlock_timeline::{
    cut::{Cut, Edit, Framing, Item, Lettering, MAIN_CUT, Material, Spoken},
    explain::{Body, Drawing, Explainer, Figure, OwnSlide},
};

use crate::{cut::CutContext, file_name, footage::Staged, look::palette_of, machine::locked, staging::Staging};

/// A slide is drawn this much longer than it is shown, to allow for a dissolve or a slower line.
const SPARE_SECONDS: f64 = 1.0;
/// Raise this number when the same figure would be drawn differently.
const DRAWING_VERSION: u32 = 2;

/// A slide that has been drawn and is yet to become a take.
pub(super) struct Drawn {
    pub take: Staged,
    pub drawing: Drawing,
}

pub(super) fn picture_key(easel: &Cut, figure: &Figure, seconds: f64) -> String {
    let lettering = Lettering { captions_high: false, ..easel.lettering.clone() };
    let look = (DRAWING_VERSION, easel.size, easel.rate, easel.safe_margins, lettering);
    key_of(&(look, figure, (!figure.is_still()).then_some(seconds))).to_hex().to_string()
}

fn ending_of(figure: &Figure) -> &'static str {
    if figure.is_still() { "png" } else { "mp4" }
}

impl CutContext {
    /// An empty cut of the project's shape, in the main cut's lettering.
    pub(super) fn easel(&self) -> Result<Cut> {
        let palette = palette_of(&self.store, &self.draft.look.references);
        let edit = Edit { style: self.edit.style, font: self.edit.font.clone(), ..Edit::named(MAIN_CUT) };
        edit.laid_out(&Material { palette: &palette, facts: Some(&[]), ..self.material() }, &Spoken::new())
    }

    /// The figure's videos must be files of the project, or be staged.
    pub(super) fn draw(
        &self,
        easel: &Cut,
        figure: &Figure,
        seconds: f64,
        name: &str,
        staging: &mut Staging,
        progress: &Progress,
    ) -> Result<Drawn> {
        let path = staging.scratch().path().join(format!("{name}.{}", ending_of(figure)));
        let (frames, files) = (easel.rate.frames(seconds + SPARE_SECONDS), staging.finder());
        let clip = self.rendering(easel, false, |render| render.draw(figure, frames, &files, &path, progress))?;
        let take = Staged::of(file_name(&path), staging.keep(&path)?, clip.info);
        Ok(Drawn { drawing: Drawing::of(take.media.clone(), figure), take })
    }

    /// What a person's slide shows in this act, with the explainer's facts.
    pub(super) fn own_figure(slide: &OwnSlide, act: Option<&str>, explainer: &Explainer) -> Result<Figure> {
        let figure = own_figure(slide, act.unwrap_or_default(), explainer)?;
        figure.texts().into_iter().try_for_each(check_latex).map(|()| figure)
    }

    /// What the item shows, where it is a slide.
    pub(crate) fn figure_of(&self, item: &Item) -> Option<Figure> {
        let (take, explainer) = (self.take_of(item).filter(|_| item.is_drawn())?, self.explainer.as_ref()?);
        explainer.figure_of(&take.media).or_else(|| {
            // A still that was added as a take is shown as a figure, and not between black bars.
            let shot = self.shot_of(item).filter(|_| take.is_an_imported_still())?;
            Some(Figure {
                act: shot.scene.clone().unwrap_or_default(),
                heading: shot.sentence.split(',').next().unwrap_or_default().into(),
                note: String::new(),
                body: Body::Picture(take.media.clone()),
                theme: explainer.settings().theme,
            })
        })
    }

    pub(crate) fn slides_folder(&self) -> PathBuf {
        self.cache().join("slides")
    }

    /// Gives each slide whose take does not fit this cut a file that does. It is drawn once, into the cache.
    pub(crate) fn fit_slides(&self, cut: &mut Cut) {
        static TURN: Mutex<()> = Mutex::new(());
        if self.explainer.is_none() {
            return;
        }
        let mut easel = None;
        for index in 0..cut.items.len() {
            let item = &cut.items[index];
            let Some(source) = item.source.as_ref().filter(|_| item.is_drawn() && item.framing == Framing::Fit) else {
                continue;
            };
            let Some(figure) = self.figure_of(item) else { continue };
            let drawn = source.info.frames_at(cut.rate).unwrap_or(1);
            // Points come in as they are spoken of, so they follow the item's length.
            let is_alone = cut.items.iter().filter(|other| other.shot == item.shot).count() == 1;
            let wanted = source.first_frame + item.frames + cut.rate.frames(SPARE_SECONDS);
            let is_paced = matches!(figure.body, Body::Points(_)) && is_alone && item.speed == 1.0;
            let frames = if is_paced && wanted.abs_diff(drawn) > drawn / 5 { wanted } else { drawn };
            let is_under_buttons = cut.size.aspect() < 1.0 && self.preset.limits.safe_margins.is_some();
            if frames == drawn && source.info.size.has_shape_of(cut.size) && !is_under_buttons {
                continue;
            }
            let easel = easel.get_or_insert_with(|| {
                let lettering = Lettering::of(&self.edit, &palette_of(&self.store, &self.draft.look.references));
                Cut { lettering, ..cut.clone() }
            });
            let (_turn, key) = (locked(&TURN), picture_key(easel, &figure, frames.into()));
            let redrawn = format!("{key}.{}", ending_of(&figure)).parse().and_then(|media: MediaId| {
                let path = self.slides_folder().join(media.file_name());
                let draw = || {
                    let (file, files) = (PartialFile::beside(&path)?, |media: &MediaId| self.store.media_path(media));
                    let clip = self.rendering(easel, false, |render| {
                        render.draw(&figure, frames, &files, file.path(), &Progress::default())
                    })?;
                    file.finish().map(|()| clip.info)
                };
                let info = if mark_used(&path) {
                    cached(&path.with_extension("json"), draw)
                } else {
                    draw().and_then(|info| cached(&path.with_extension("json"), || Ok(info)))
                };
                Ok((media, info?))
            });
            match (redrawn, &mut cut.items[index].source) {
                (Ok(redrawn), Some(source)) => (source.media, source.info) = redrawn,
                (Err(error), _) => cut
                    .cautions
                    .push(format!("{} could not be laid out for this cut. {error}", cut.items[index].naming())),
                _ => {}
            }
        }
    }
}

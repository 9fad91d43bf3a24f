//! The exports that are not films.

use std::{
    path::{Path, PathBuf},
    sync::PoisonError,
};

use shotlock_api::ExportReport;
use shotlock_export::{
    boards::{Mood, Panel},
    editors::Handover,
};
use shotlock_ink::Written;
use shotlock_media::still;
use shotlock_model::{
    Result,
    error::AtPath,
    media::{Size, Still},
    note::Note,
    preset::{Document, EditorMedia},
    take::Take,
};
use shotlock_support::Progress;
use shotlock_timeline::cut::{Cut, Item, Lettering, MAIN_CUT, captions};

use super::Delivery;
use crate::{cut::CutContext, look::palette_of};

const PICTURE_BOUNDS: Size = Size::new(1280, 1280);
const BOARD_QUALITY: u8 = 92;

/// The sentence of the item's shot, or a card's text.
fn sentence_of(cut_context: &CutContext, cut: &Cut, item: &Item) -> String {
    let of_card = || cut.titles.iter().find(|title| title.id == item.id).map(|title| title.what.text.clone());
    cut_context.shot_of(item).map(|shot| shot.sentence.clone()).or_else(of_card).unwrap_or_default()
}

/// `private_notes` is `None` unless the recipes go out.
pub(super) fn handover<'a>(
    cut_context: &'a CutContext,
    cut: &Cut,
    media: EditorMedia,
    private_notes: Option<&'a [Note]>,
) -> Handover<'a> {
    let file_name = |take: &Take| Some((take.id, take.source.clone()?));
    Handover {
        title: &cut_context.project.title,
        media,
        sentences: cut.clips().map(|clip| (clip.id.clone(), sentence_of(cut_context, cut, clip))).collect(),
        file_names: cut.clips().filter_map(|clip| cut_context.take_of(clip)).filter_map(file_name).collect(),
        with_recipes: private_notes.is_some(),
        notes: private_notes.unwrap_or_default(),
    }
}

/// Where the media go for the editors' timelines of the cut of this name. `timeline` is the path that a person gave,
/// so that several formats share one folder.
pub(super) fn media_folder(timeline: &Path, cut: &str) -> PathBuf {
    if timeline.is_dir() || timeline.as_os_str().to_string_lossy().ends_with(['/', '\\']) {
        return timeline.join(if cut == MAIN_CUT { "media".into() } else { format!("{cut}-media") });
    }
    let stem = timeline.file_stem().unwrap_or_default().to_string_lossy();
    let of_cut = if cut == MAIN_CUT || stem.contains(cut) { String::new() } else { format!("-{cut}") };
    timeline.with_file_name(format!("{stem}{of_cut}-media"))
}

impl Delivery {
    /// Gives the files that were written beside the document.
    pub(super) fn write_document(
        &self,
        document: Document,
        cut: &Cut,
        report: &mut ExportReport,
        progress: &Progress,
    ) -> Result<Vec<PathBuf>> {
        let (cut_context, title) = (&self.cut_context, &self.cut_context.project.title);
        let sentence = |item: &Item| sentence_of(cut_context, cut, item);
        match document {
            Document::Srt | Document::Vtt => self
                .outputs
                .write(&self.output, captions::write(&cut.captions, cut.rate, document == Document::Vtt).as_bytes())?,
            Document::Moodboard => self.write_mood_board()?,
            Document::Ink => {
                let Written { script, warnings } = shotlock_ink::write(&cut_context.draft, self.with_recipes)?;
                self.outputs.write(&self.output, script.as_bytes())?;
                report.warnings.extend(warnings.iter().map(ToString::to_string));
            }
            Document::Storyboard => {
                let panel = |item: &Item| {
                    let shot = cut_context.shot_of(item);
                    let plate = shot.and_then(|shot| shot.plate.as_ref()).filter(|_| item.source.is_none());
                    let line = cut_context.line_of(item);
                    Ok(Panel {
                        sentence: sentence(item),
                        line,
                        plate: plate.map(|plate| self.picture(plate)).transpose()?,
                    })
                };
                let panels = cut.items.iter().map(panel).collect::<Result<Vec<_>>>()?;
                self.outputs.write(
                    &self.output,
                    &cut_context.rendering(cut, false, |render| render.storyboard(title, &panels, progress))?,
                )?;
            }
            Document::Review => {
                let (file, disclosure) = (self.outputs.begin(&self.output)?, self.disclosure(cut, &report.models));
                cut_context.rendering(cut, self.draft, |render| {
                    render.review_page(
                        cut_context.public_title(),
                        &disclosure,
                        &cut_context.preset,
                        file.path(),
                        progress,
                    )
                })?;
                self.outputs.finish(file)?;
            }
            editor => {
                let folder = std::path::absolute(media_folder(&self.request.output, &cut.name)).at(&self.output)?;
                let mut handed_over = self.handed_over.lock().unwrap_or_else(PoisonError::into_inner);
                if handed_over.as_ref().is_none_or(|(earlier, _)| earlier != cut) {
                    let notes = self.with_recipes.then_some(&*self.notes);
                    let handover = handover(cut_context, cut, self.request.media.unwrap_or_default(), notes);
                    // An editor goes on working with these clips, so a draft's are not marked.
                    let timeline = cut_context.rendering(cut, false, |render| {
                        render.hand_over(&handover, &cut_context.preset, &folder, &self.outputs, progress)
                    })?;
                    *handed_over = Some((cut.clone(), timeline));
                }
                if let Some((_, timeline)) = &*handed_over {
                    timeline.write(editor, &self.output, &self.outputs)?;
                    report.warnings.extend(timeline.warnings.iter().cloned().chain(timeline.lost_in(editor)));
                }
                return Ok(vec![folder]);
            }
        }
        Ok(Vec::new())
    }

    fn picture(&self, of: &Still) -> Result<image::RgbImage> {
        let picture = still::load(&self.cut_context.store.media_path(&of.image))?;
        still::resize(&picture, still::size_of(&picture).shrunk_to(PICTURE_BOUNDS))
    }

    fn write_mood_board(&self) -> Result<()> {
        let (project, look, cast) =
            (&self.cut_context.project, &self.cut_context.draft.look, &self.cut_context.draft.cast);
        let tile = |(of, name): (&Still, &str)| Ok((self.picture(of)?, of.focus, name.to_owned()));
        let references =
            look.references.iter().map(|reference| (reference, "")).map(tile).collect::<Result<Vec<_>>>()?;
        let cast = cast
            .iter()
            .filter_map(|sheet| Some((sheet.stills.first()?, sheet.name.as_str())))
            .map(tile)
            .collect::<Result<Vec<_>>>()?;
        let (palette, across) =
            (palette_of(&self.cut_context.store, &look.references), if references.len() == 4 { 2 } else { 3 });
        let rows = references.chunks(across).chain(cast.chunks(4)).map(<[_]>::to_vec).collect();
        let backdrop = Lettering::of(&self.cut_context.edit, &palette).backdrop;
        let board =
            Mood { title: &project.title, words: [&project.logline, &look.style], palette: &palette, backdrop, rows }
                .board()?;
        if self.output.extension().is_some_and(|ending| !ending.eq_ignore_ascii_case("png")) {
            return self.outputs.write(&self.output, &still::jpeg(&board, BOARD_QUALITY)?);
        }
        let file = self.outputs.begin(&self.output)?;
        still::save_png(&board, file.path())?;
        self.outputs.finish(file)
    }
}

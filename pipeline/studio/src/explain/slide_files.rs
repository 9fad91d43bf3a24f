//! Brings in the files of a person's slide. Everything here blocks.

use std::path::{Path, PathBuf};

use shotlock_export::VectorFile;
use shotlock_model::{Error, Result, media::Size};
use shotlock_runs::Study;
use shotlock_support::Progress;
use shotlock_timeline::{
    cut::Asset,
    explain::{Grid, OwnSlide, RunSource, SlideKind, Video, pages_in},
};

use crate::{
    cut::CutContext,
    file_name,
    staging::{Staging, extension, open_drawing},
    toml_file::read_text,
};

const MOST_TABLE_BYTES: u64 = 20_000;
/// A drawing is kept at up to this size, so that a small figure on a large page is still sharp without its margins.
const FIGURE_BOUNDS: Size = Size::new(3200, 3200);
const TABLES: [&str; 4] = ["csv", "tsv", "jsonl", "parquet"];

fn holds_episodes(path: &Path) -> bool {
    TABLES.contains(&&*extension(path)) || path.is_dir()
}

/// Takes away what a grid says of the clips that these files replace.
pub(super) fn forget_clips(slide: &mut OwnSlide, files: &[PathBuf]) {
    let of_old_clips: &[_] = match files {
        [] => &[],
        [table] if holds_episodes(table) => &["labels", "outcomes", "rows", "columns", "shape", "footage"],
        _ => &["labels", "outcomes"],
    };
    slide.fields.retain(|field, _| !of_old_clips.contains(&field.as_str()));
}

fn only(files: &[PathBuf]) -> Result<&Path> {
    if let [file] = files { Ok(file) } else { Err(Error::bad_input("This kind of slide takes one file.")) }
}

fn keep(page: image::RgbaImage, name: String, staging: &mut Staging) -> Result<Asset> {
    let path = staging.save_page(page)?;
    Ok(Asset { media: staging.keep(&path)?, name, seconds: 0.0 })
}

impl CutContext {
    /// The slide with these files in it. A deck gives one slide for each of its `pages`.
    pub(super) fn with_files(
        &self,
        mut slide: OwnSlide,
        files: &[PathBuf],
        pages: &str,
        staging: &mut Staging,
        progress: &Progress,
    ) -> Result<Vec<OwnSlide>> {
        match slide.kind {
            _ if files.is_empty() && !pages.is_empty() => {
                return Err(Error::bad_input("To choose a page, name its file too."));
            }
            _ if files.is_empty() => {}
            SlideKind::Points | SlideKind::Equation | SlideKind::Table => {
                let field = slide.kind.fields()[1].0;
                slide.set(field, &read_text(only(files)?, MOST_TABLE_BYTES)?.text)?;
            }
            SlideKind::Figure => {
                let path = only(files)?;
                let of_page = |file: VectorFile| {
                    file.figure(pages_in(if pages.is_empty() { "1" } else { pages }, file.pages())?[0], FIGURE_BOUNDS)
                };
                slide.files = vec![match open_drawing(path)? {
                    Some(file) => {
                        keep(of_page(file).map_err(|error| error.about(path.display()))?, file_name(path), staging)?
                    }
                    None => Asset { media: staging.picture(path)?, name: file_name(path), seconds: 0.0 },
                }];
            }
            SlideKind::Deck => {
                let path = only(files)?;
                let file = open_drawing(path)?
                    .ok_or_else(|| Error::bad_input("a deck is a PDF. Export it as one.").about(path.display()))?;
                let (pages, mut slides) =
                    (pages_in(pages, file.pages()).map_err(|error| error.about(path.display()))?, Vec::new());
                let side = self.project.size.width.max(self.project.size.height).max(1920);
                for &page in &pages {
                    progress.step(slides.len() as u32, pages.len() as u32)?;
                    let picture =
                        file.page(page, Size::new(side, side)).map_err(|error| error.about(path.display()))?;
                    let asset = keep(picture, format!("Page {} of {}", page + 1, file_name(path)), staging)?;
                    slides.push(OwnSlide { files: vec![asset], ..slide.clone() });
                }
                return Ok(slides);
            }
            SlideKind::Grid => {
                let videos = match files {
                    [table] if holds_episodes(table) => self.grid_of(table, &mut slide)?,
                    _ => files.iter().map(|path| Video { path: path.clone(), bytes: 0, span: None }).collect(),
                };
                if videos.len() > Grid::MOST_ACROSS * Grid::MOST_ACROSS {
                    return Err(Error::bad_input("A grid has up to 16 clips."));
                }
                slide.files.clear();
                for (video, nth) in videos.iter().zip(0..) {
                    progress.step(nth, videos.len() as u32)?;
                    let clip = self.stage_video(video, staging)?;
                    slide.files.push(Asset { media: clip.media, name: clip.source, seconds: clip.info.seconds });
                }
            }
        }
        Ok(vec![slide])
    }

    /// Gives the videos of a table's methods, and fills in the fields that the slide does not have yet.
    fn grid_of(&self, table: &Path, slide: &mut OwnSlide) -> Result<Vec<Video>> {
        let study = Study::read(&[RunSource { path: table.into(), method: None }], Path::new(""))?;
        let is_anonymous = self.explainer.as_ref().is_some_and(|explainer| explainer.anonymous);
        let grid = study.grid(Grid::MOST_ACROSS, |method| study.name_of(method, is_anonymous));
        let grid =
            grid.ok_or_else(|| Error::bad_input("it does not have videos of two methods.").about(table.display()))?;
        let of_tiles = |word: &dyn Fn(&shotlock_timeline::explain::Tile) -> Option<String>| {
            let words = Vec::from_iter(grid.tiles.iter().map(word));
            if words.iter().any(Option::is_some) {
                words.into_iter().map(|word| word.unwrap_or("-".into())).collect()
            } else {
                Vec::new()
            }
        };
        let origins: Option<Vec<_>> = grid.tiles.iter().map(|tile| Some(tile.origin?.to_string())).collect();
        let fields = [
            ("rows", grid.rows.clone()),
            ("columns", grid.columns.clone()),
            ("labels", of_tiles(&|tile| Some(tile.label.clone()).filter(|label| !label.is_empty()))),
            ("outcomes", of_tiles(&|tile| Some(if tile.succeeded? { "success" } else { "failure" }.into()))),
            ("footage", origins.unwrap_or_default()),
        ];
        for (field, values) in fields.into_iter().filter(|(_, values)| !values.is_empty()) {
            // The last mark keeps a single label with a comma in one piece.
            slide.fields.entry(field.into()).or_insert(values.join("; ") + if values.len() == 1 { ";" } else { "" });
        }
        Ok(grid.tiles.into_iter().map(|tile| tile.video).collect())
    }
}

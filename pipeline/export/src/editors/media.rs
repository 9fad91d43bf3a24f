//! Puts each kind of file into a hand-over's folder.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use shotlock_media::{Provenance, still};
use shotlock_model::{Error, Result, error::AtPath, preset::Encoder};
use shotlock_support::PartialFile;
use shotlock_timeline::cut::{Scene, Source, TextLayer, timecode};

use super::{Delivery, Media};

pub(super) fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into()
}

impl Delivery<'_> {
    /// Has `make` write a file, and gives the path of the version that it becomes.
    pub(super) fn deliver(&self, name: &str, make: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
        let file = PartialFile::beside(&self.folder.join(name))?;
        make(file.path())?;
        self.outputs.finish_as_version(file)
    }

    /// A copy and not a link, since an editor's tools may write into their media.
    pub(super) fn copy(&self, name: &str, file: &Path) -> Result<PathBuf> {
        self.deliver(name, |path| {
            let mut copy = fs::File::create(path).at(path)?;
            std::io::copy(&mut fs::File::open(file).at(file)?, &mut copy).map(drop).at(path)
        })
    }

    /// A file that was made here, at the cut's size and rate.
    pub(super) fn made(&self, path: PathBuf, frames: u32) -> Media {
        let (size, rate) = (Some(self.render.cut.size), self.render.cut.rate);
        Media {
            name: file_name(&path),
            path,
            size,
            is_still: false,
            rate,
            frames,
            first_frame: 0,
            drops: timecode::is_drop_frame(rate),
            reel: None,
        }
    }

    /// A take's tags may hold a prompt or a place, so they go out only with the recipes.
    pub(super) fn original(&self, name: &str, source: &Source) -> Result<Arc<Media>> {
        let (ffmpeg, stored, info) = (self.render.ffmpeg, self.render.path_of(&source.media), &source.info);
        if info.still {
            let path = self.deliver(name, |path| still::save_png(&still::load(&stored)?, path))?;
            return Ok(
                Media { size: Some(info.size), is_still: true, ..self.made(path, self.render.cut.frames()) }.into()
            );
        }
        let tags = Provenance::of(ffmpeg, &stored)?;
        let path = if tags.says_more && !self.handover.with_recipes {
            fs::create_dir_all(self.render.cache).at(self.render.cache)?;
            let scratch = tempfile::tempdir_in(self.render.cache).at(self.render.cache)?;
            let plain = scratch.path().join(source.media.file_name());
            let why = "Its tags could not be left out. Use --media rendered, or keep them with --with-recipes";
            tags.copy_alone(ffmpeg, &stored, &plain).map_err(|error| error.about(why))?;
            self.copy(name, &plain)?
        } else {
            self.copy(name, &stored)?
        };
        let start = tags.timecode.and_then(|text| timecode::read(&text, info.rate));
        let (first_frame, drops) = start.unwrap_or((0, timecode::is_drop_frame(info.rate)));
        Ok(Media {
            size: Some(info.size),
            rate: info.rate,
            first_frame,
            drops,
            // A file whose name another take has lies in a folder, by which an EDL can tell the two apart.
            reel: tags.reel.or(name.split_once('/').map(|(folder, _)| folder.into())),
            ..self.made(path, info.frames)
        }
        .into())
    }

    /// ProRes is what every editor reads, the free Resolve on Linux included.
    pub(super) fn rendered(&self, name: &str, scene: &Scene) -> Result<Arc<Media>> {
        let path = self.deliver(name, |path| {
            self.render.render_scene(scene, &Encoder::Prores, path, &|_| self.progress.unseen().step(0, 1))
        })?;
        Ok(self.made(path, (scene.frames.end - scene.frames.start) as u32).into())
    }

    pub(super) fn title(&self, name: &str, overlay: &TextLayer) -> Result<Arc<Media>> {
        let path = self.deliver(name, |path| {
            let saved =
                self.render.sheet(overlay, self.render.cut.size)?.save_with_format(path, image::ImageFormat::Png);
            saved.map_err(|cause| Error::failed(format!("{name} could not be written: {cause}.")).caused_by(cause))
        })?;
        Ok(Media { is_still: true, ..self.made(path, (overlay.frames.end - overlay.frames.start) as u32) }.into())
    }
}

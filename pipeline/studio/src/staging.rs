//! Bringing files into `media/`. They wait in a scratch folder until all of them have proved good.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

use image::RgbaImage;
use shotlock_export::VectorFile;
use shotlock_media::{Clip, still};
use shotlock_model::{
    Error, ErrorCode, Result,
    error::AtPath,
    id::MediaId,
    media::{Size, Still},
    words,
};
use shotlock_support::{hash_file, sync_and_rename};

use crate::{Machine, Store, blocking, scratch::Scratch};

/// What stands between a still's name and its extension in the name of its depth map.
const DEPTH_SUFFIXES: [&str; 3] = [".depth", "_depth", "-depth"];
const DEPTH_EXTENSIONS: [&str; 7] = ["png", "tif", "tiff", "webp", "jpg", "jpeg", "exr"];

pub(crate) const MOST_CLIP_BYTES: u64 = 100_000_000_000;
const MOST_STILL_BYTES: u64 = 1_000_000_000;
const MOST_DOCUMENT_BYTES: u64 = 500_000_000;
const PAGE_BOUNDS: Size = Size::new(3840, 3840);

pub(crate) struct Staging {
    pub machine: Machine,
    scratch: Scratch,
    media_folder: PathBuf,
    copies: usize,
    waiting: Vec<(PathBuf, MediaId)>,
}

impl Store {
    pub(crate) fn staging(&self) -> Result<Staging> {
        Ok(Staging {
            machine: self.machine.clone(),
            scratch: self.scratch()?,
            media_folder: self.media_folder(),
            copies: 0,
            waiting: Vec::new(),
        })
    }

    /// Runs `work` where it may block. What it staged enters `media/` with [`Staging::store`].
    pub(crate) async fn stage<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Staging) -> Result<T> + Send + 'static,
    ) -> Result<(T, Staging)> {
        let mut staging = self.staging()?;
        blocking(move || Ok((work(&mut staging)?, staging))).await
    }
}

impl Staging {
    pub fn scratch(&self) -> &Scratch {
        &self.scratch
    }

    /// Copies a person's file, so that what is probed and hashed is what gets stored, whatever happens to theirs.
    pub fn copy(&mut self, path: &Path, most_bytes: u64) -> Result<PathBuf> {
        check_file(path, most_bytes)?;
        self.copies += 1;
        let copy = self.scratch.path().join(format!("copy-{}.{}", self.copies, extension(path)));
        let mut source = File::open(path).at(path)?;
        File::create(&copy).and_then(|mut file| io::copy(&mut source, &mut file)).at(&self.media_folder)?;
        Ok(copy)
    }

    /// Marks a file in the scratch folder for storing.
    pub fn keep(&mut self, path: &Path) -> Result<MediaId> {
        let id: MediaId = format!("{}.{}", hash_file(path)?, extension(path)).parse()?;
        self.waiting.push((path.into(), id.clone()));
        Ok(id)
    }

    /// Finds a file of the project, or one that has been kept so far.
    pub fn finder(&self) -> impl Fn(&MediaId) -> PathBuf + Sync + use<> {
        let (waiting, folder) = (self.waiting.clone(), self.media_folder.clone());
        move |media| {
            waiting
                .iter()
                .find(|(_, id)| id == media)
                .map_or_else(|| folder.join(media.file_name()), |(path, _)| path.clone())
        }
    }

    /// The first page of a PDF, or an SVG, as a picture in the scratch folder. Any other file gives `None`.
    pub fn first_page(&mut self, path: &Path) -> Result<Option<PathBuf>> {
        let Some(drawing) = open_drawing(path)? else { return Ok(None) };
        let page = drawing.page(0, PAGE_BOUNDS).map_err(|error| error.about(path.display()))?;
        self.save_page(page).map(Some)
    }

    /// Writes a page that has been drawn into the scratch folder, and gives its path.
    pub fn save_page(&mut self, page: RgbaImage) -> Result<PathBuf> {
        self.copies += 1;
        let path = self.scratch.path().join(format!("copy-{}.png", self.copies));
        still::save(&page.into(), &path).map(|()| path)
    }

    pub fn picture(&mut self, path: &Path) -> Result<MediaId> {
        if let Some(page) = self.first_page(path)? {
            return self.keep(&page);
        }
        let copy = self.copy(path, MOST_STILL_BYTES)?;
        let clip = Clip::open_still(&copy).or_else(|refusal| {
            let ffmpeg = self.machine.ffmpeg().map_err(|_| refusal)?;
            Clip::open(&ffmpeg, &copy, self.scratch.path())
        });
        match clip.map_err(|error| naming(error, path))? {
            clip if clip.info.still => self.keep(&clip.path),
            _ => Err(Error::bad_media("it is a clip, and a still is needed here.").about(path.display())),
        }
    }

    /// A picture, with the depth map that lies beside it as `NAME.depth.png` or the like.
    pub fn still(&mut self, path: &Path) -> Result<Still> {
        let image = self.picture(path)?;
        let depth = depth_map_beside(path).map(|depth| self.picture(&depth)).transpose()?;
        Ok(Still { image, depth, near: None, focus: None })
    }

    /// A picture from inside a document, where it has this `name`.
    pub fn still_of_bytes(&mut self, name: &str, bytes: &[u8]) -> Result<Still> {
        let path = self.scratch.path().join(format!("inside.{}", extension(Path::new(name))));
        fs::write(&path, bytes).at(&self.media_folder)?;
        self.still(&path).map_err(|error| error.only_about(name))
    }

    /// As [`Self::still`] for each, leaving out the depth maps that a `*` brought along.
    pub fn stills(&mut self, paths: &[PathBuf]) -> Result<Vec<Still>> {
        let depth_maps: Vec<_> = paths.iter().filter_map(|path| depth_map_beside(path)).collect();
        paths.iter().filter(|path| !depth_maps.contains(path)).map(|path| self.still(path)).collect()
    }

    /// Moves what was kept into `media/`. Rows that name the files are written after this.
    pub async fn store(self) -> Result<Scratch> {
        blocking(move || {
            fs::create_dir_all(&self.media_folder).at(&self.media_folder)?;
            for (path, id) in &self.waiting {
                let stored = self.media_folder.join(id.file_name());
                // A copy that was damaged behind our back is mended by adding the file again.
                if !hash_file(&stored).is_ok_and(|hash| hash == id.hash()) {
                    sync_and_rename(path, &stored)?;
                }
            }
            Ok(self.scratch)
        })
        .await
    }
}

/// Gives the file's size in bytes.
pub(crate) fn check_file(path: &Path, most_bytes: u64) -> Result<u64> {
    let refusal = match fs::metadata(path).at(path)? {
        file if !file.is_file() => "it is not a plain file.".into(),
        file if file.len() > most_bytes => format!("it is over the limit of {}.", words::bytes(most_bytes)),
        file => return Ok(file.len()),
    };
    Err(Error::bad_media(refusal).about(path.display()))
}

/// Gives `None` for a file that is neither a PDF nor an SVG.
pub(crate) fn open_drawing(path: &Path) -> Result<Option<VectorFile>> {
    let read = || check_file(path, MOST_DOCUMENT_BYTES).and_then(|_| fs::read(path).at(path));
    let opened = match &*extension(path) {
        "pdf" => VectorFile::pdf(read()?),
        "svg" => VectorFile::svg(&read()?),
        _ => return Ok(None),
    };
    opened.map(Some).map_err(|error| error.about(path.display()))
}

/// Names the person's own file in an error about its content.
pub(crate) fn naming(error: Error, path: &Path) -> Error {
    if error.code == ErrorCode::BadMedia && ["pdf", "svg"].contains(&&*extension(path)) {
        let advice = "it is a drawing, and a clip or a picture is needed here.";
        return Error::bad_media(advice).about(path.display());
    }
    if error.code == ErrorCode::BadMedia { error.about(path.display()) } else { error }
}

pub(crate) fn extension(path: &Path) -> String {
    let is_plain = |extension: &&str| {
        (1..=8).contains(&extension.len()) && extension.bytes().all(|byte| byte.is_ascii_alphanumeric())
    };
    path.extension().and_then(|extension| extension.to_str()).filter(is_plain).unwrap_or("media").to_ascii_lowercase()
}

fn depth_map_beside(path: &Path) -> Option<PathBuf> {
    let named = |suffix, extension| {
        let mut name = path.file_stem()?.to_owned();
        name.push(format!("{suffix}.{extension}"));
        Some(path.with_file_name(name)).filter(|depth| depth.is_file())
    };
    DEPTH_SUFFIXES.iter().find_map(|suffix| DEPTH_EXTENSIONS.iter().find_map(|extension| named(suffix, extension)))
}

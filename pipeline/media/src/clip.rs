//! Opening whatever a person hands over.

use std::{
    fs::{self, File},
    io::{Read, Seek, SeekFrom},
    path::{Path, PathBuf},
};

use image::{DynamicImage, ImageFormat};
use shotlock_model::{
    Error, ErrorCode, Result,
    error::AtPath,
    media::{Colour, MediaInfo},
    time::Rate,
};

use crate::{Ffmpeg, child::Child, exr, ffmpeg::file_argument, ground::Ground, heif, probe, still, tracks, webp};

/// The longest clip, six hours.
pub(crate) const MAX_SECONDS: f64 = 6.0 * 3600.0;

/// A clip or a still that [`crate::FrameReader`] can read.
#[derive(Debug, Clone, PartialEq)]
pub struct Clip {
    pub path: PathBuf,
    pub info: MediaInfo,
}

impl Clip {
    /// Probes a file, and refuses one that is empty, truncated or no picture.
    ///
    /// An animated WebP, or a still that only FFmpeg reads, is converted first. The clip's path is then a new file
    /// in `scratch`. Errors about the content leave naming the file to the caller.
    pub fn open(ffmpeg: &Ffmpeg, path: &Path, scratch: &Path) -> Result<Self> {
        let metadata = fs::metadata(path).at(path)?;
        if !metadata.is_file() || metadata.len() == 0 {
            return Err(Error::bad_media(if metadata.is_file() {
                "the file is empty."
            } else {
                "it is not a plain file."
            }));
        }
        if let Some(picture) = special_still(ffmpeg, path, scratch)? {
            let converted = scratch_file(scratch, ".png")?;
            still::save(&picture, &converted)?;
            return Self::open_still(&converted);
        }
        match still::format_of(path)? {
            _ if heif::brand(&head(path)?).is_some() => Self::open_animated_heif(ffmpeg, path, scratch),
            Some(ImageFormat::WebP) if webp::is_animated(path)? => {
                let mut clip =
                    Self::open_video(ffmpeg, &webp::convert(ffmpeg, path, &scratch_file(scratch, ".mp4")?)?)?;
                // QC judges the file that was handed over.
                if let Some(file) = &mut clip.info.file {
                    (file.bytes, file.container) = (metadata.len(), "webp".into());
                }
                Ok(clip)
            }
            Some(ImageFormat::Gif) if !gif_is_whole(path).at(path)? => Err(probe::cut_short()),
            Some(ImageFormat::Png) if is_animated_png(path) => Self::open_with_ffmpeg(ffmpeg, path, scratch),
            Some(ImageFormat::Gif) | None => Self::open_with_ffmpeg(ffmpeg, path, scratch),
            Some(format) => Self::open_still(path).or_else(|refusal| match format {
                // FFmpeg knows more of TIFF's and BMP's many variants.
                ImageFormat::Tiff | ImageFormat::Bmp => {
                    Self::open_with_ffmpeg(ffmpeg, path, scratch).map_err(|_| refusal)
                }
                _ => Err(refusal),
            }),
        }
    }

    /// Probes a file that FFmpeg reads as it is.
    pub fn open_video(ffmpeg: &Ffmpeg, path: &Path) -> Result<Self> {
        let info = probe::probe(ffmpeg, path)?;
        check_length(info.seconds)?;
        let mut clip = Self { path: path.into(), info };
        if clip.info.alpha && !clip.info.still {
            clip.info.on_white = Ground::of_clip(ffmpeg, &clip)? == Ground::White;
        }
        if let Some(mut sound) = clip.info.sound.take() {
            sound.tracks = tracks::by_listening(ffmpeg, &clip, sound.tracks)?;
            clip.info.sound = Some(sound);
        }
        Ok(clip)
    }

    fn open_animated_heif(ffmpeg: &Ffmpeg, path: &Path, scratch: &Path) -> Result<Self> {
        let (stream, copy) = (probe::longest_picture(ffmpeg, path)?, scratch_file(scratch, ".mp4")?);
        let mut command = ffmpeg.command();
        command.args(ffmpeg.input(path)).args(["-map", &format!("0:{stream}"), "-c", "copy"]).arg(file_argument(&copy));
        let (_, exit) = Child::output(&mut command)?;
        if exit.succeeded { Self::open_video(ffmpeg, &copy) } else { Err(ffmpeg.cannot_read("this animation", &exit)) }
    }

    /// Decodes a picture that needs no FFmpeg, to be sure that it is whole.
    pub fn open_still(path: &Path) -> Result<Self> {
        let size = still::size_of(&still::load(path)?);
        let info = MediaInfo {
            size,
            still: true,
            frames: 1,
            rate: Rate::FILM,
            variable_rate: false,
            seconds: 0.0,
            start_seconds: 0.0,
            codec: still::format_of(path)?.map(|format| format!("{format:?}").to_lowercase()).unwrap_or_default(),
            colour: Colour::RGB,
            alpha: false,
            on_white: false,
            interlaced: false,
            sound: None,
            file: None,
        };
        Ok(Self { path: path.into(), info })
    }

    fn open_with_ffmpeg(ffmpeg: &Ffmpeg, path: &Path, scratch: &Path) -> Result<Self> {
        let clip = Self::open_video(ffmpeg, path)?;
        if !clip.info.still {
            return Ok(clip);
        }
        let converted = scratch_file(scratch, ".png")?;
        let mut command = ffmpeg.command();
        command.args(ffmpeg.input(path)).args(["-frames:v", "1", "-update", "1", "-compression_level", "1"]);
        Child::output(command.arg(file_argument(&converted)))?.1.into_result().map_err(|error| match error.code {
            ErrorCode::Failed => Error::bad_media(error.message),
            _ => error,
        })?;
        Self::open_still(&converted)
    }
}

/// An EXR, a HEIC or an AVIF. `None` for any other file.
pub(crate) fn special_still(ffmpeg: &Ffmpeg, path: &Path, scratch: &Path) -> Result<Option<DynamicImage>> {
    let head = head(path)?;
    match heif::brand(&head) {
        Some(heif::Brand::Still) => heif::read(ffmpeg, path, scratch).map(Some),
        _ if head.starts_with(exr::SIGNATURE) => exr::read(path).map(Some),
        _ => Ok(None),
    }
}

fn head(path: &Path) -> Result<Vec<u8>> {
    const HEAD_BYTES: u64 = 256;
    let mut head = Vec::new();
    File::open(path).and_then(|file| file.take(HEAD_BYTES).read_to_end(&mut head)).at(path)?;
    Ok(head)
}

pub(crate) fn check_length(seconds: f64) -> Result<()> {
    if seconds > MAX_SECONDS {
        return Err(Error::bad_media(format!("it is over {} hours long. Trim it first.", MAX_SECONDS / 3600.0)));
    }
    Ok(())
}

/// A new, empty file that lasts as long as `scratch` does.
pub(crate) fn scratch_file(scratch: &Path, suffix: &str) -> Result<PathBuf> {
    let file =
        tempfile::Builder::new().suffix(suffix).disable_cleanup(true).make_in(scratch, |path| File::create_new(path));
    Ok(file.at(scratch)?.path().into())
}

/// FFmpeg reads half a GIF without complaint, so its closing bytes are looked for here.
fn gif_is_whole(path: &Path) -> std::io::Result<bool> {
    // Some programs pad the file after its end.
    const TAIL_BYTES: u64 = 64;
    let mut file = File::open(path)?;
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(TAIL_BYTES)))?;
    let mut tail = Vec::new();
    file.read_to_end(&mut tail)?;
    Ok(tail.windows(2).any(|pair| pair == b"\0;"))
}

fn is_animated_png(path: &Path) -> bool {
    let decoder =
        File::open(path).ok().and_then(|file| image::codecs::png::PngDecoder::new(std::io::BufReader::new(file)).ok());
    decoder.is_some_and(|decoder| decoder.is_apng().unwrap_or(false))
}

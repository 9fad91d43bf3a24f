//! Stills as people see them: upright, in sRGB, with transparency flattened. Errors leave naming the file to the caller.

use std::{
    fs::{self, File},
    io::BufReader,
    path::Path,
};

use fast_image_resize::{
    ResizeOptions, Resizer,
    pixels::{U8x3, U8x4},
};
use image::{
    DynamicImage, ImageBuffer, ImageDecoder, ImageError, ImageFormat, ImageReader, Limits, Luma, RgbImage, RgbaImage,
    codecs::jpeg::JpegEncoder, metadata::Orientation,
};
use moxcms::{ColorProfile, DataColorSpace, Layout, TransformOptions};
use shotlock_model::{Error, Result, error::AtPath, media::Size};

use crate::{cmyk, ground::Ground, scale::scale};

const MAX_SIDE: u32 = 32_768;
const MAX_PIXELS: usize = 150_000_000;

pub type DepthImage = ImageBuffer<Luma<u16>, Vec<u16>>;

/// Reads a picture. Transparent parts become black, or white behind dark lettering.
pub fn load(path: &Path) -> Result<RgbImage> {
    let picture = load_in_srgb(path)?;
    if !picture.has_alpha() {
        return Ok(picture.into_rgb8());
    }
    let picture = picture.into_rgba8();
    Ok(Ground::of(&picture).under(&picture))
}

pub(crate) fn load_in_srgb(path: &Path) -> Result<DynamicImage> {
    let (picture, profile) = decode(path)?;
    let profile = profile.and_then(|profile| ColorProfile::new_from_slice(&profile).ok());
    Ok(profile.and_then(|profile| to_srgb(&picture, &profile)).map_or(picture, Into::into))
}

/// Reads a picture with its transparency, scaled to fit `bounds`.
pub fn load_fitted(path: &Path, bounds: Size) -> Result<RgbaImage> {
    let picture = load_in_srgb(path)?.into_rgba8();
    let from = Size::new(picture.width(), picture.height());
    let size = from.fitted_in(bounds);
    let mut scaled = RgbaImage::new(size.width, size.height);
    scale::<U8x4>(&mut Resizer::new(), (&picture, from), (&mut scaled, size), &ResizeOptions::new())?;
    Ok(scaled)
}

/// Reads a depth map with all its bits. Its values are distances, so a colour profile is ignored.
pub fn load_depth(path: &Path) -> Result<DepthImage> {
    Ok(decode(path)?.0.into_luma16())
}

/// Lanczos scaling to exactly `size`.
pub fn resize(picture: &RgbImage, size: Size) -> Result<RgbImage> {
    if picture.dimensions() == (size.width, size.height) {
        return Ok(picture.clone());
    }
    let mut scaled = RgbImage::new(size.width, size.height);
    scale::<U8x3>(&mut Resizer::new(), (picture, size_of(picture)), (&mut scaled, size), &ResizeOptions::new())?;
    Ok(scaled)
}

pub fn save_png(picture: &RgbImage, path: &Path) -> Result<()> {
    picture.save_with_format(path, ImageFormat::Png).map_err(|cause| unwritable(cause, path))
}

/// Saves the picture as a PNG, with all its bits and its transparency.
pub fn save(picture: &DynamicImage, path: &Path) -> Result<()> {
    picture.save_with_format(path, ImageFormat::Png).map_err(|cause| unwritable(cause, path))
}

/// Saves a PNG that holds `text` in a text chunk called `name`.
pub fn save_png_with_text(picture: &RgbImage, name: &str, text: &str, path: &Path) -> Result<()> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, picture.width(), picture.height());
    encoder.set_color(png::ColorType::Rgb);
    let written = encoder.add_itxt_chunk(name.into(), text.into()).and_then(|()| {
        let mut writer = encoder.write_header()?;
        writer.write_image_data(picture)?;
        writer.finish()
    });
    written.map_err(|cause| Error::failed(format!("The picture could not be saved: {cause}")).caused_by(cause))?;
    fs::write(path, bytes).at(path)
}

pub fn save_depth(map: &DepthImage, path: &Path) -> Result<()> {
    map.save_with_format(path, ImageFormat::Png).map_err(|cause| unwritable(cause, path))
}

pub fn jpeg(picture: &RgbImage, quality: u8) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    JpegEncoder::new_with_quality(&mut bytes, quality).encode_image(picture).map_err(unreadable)?;
    Ok(bytes)
}

fn unwritable(cause: ImageError, path: &Path) -> Error {
    match cause {
        ImageError::IoError(cause) => Error::io(path, cause),
        other => unreadable(other),
    }
}

pub fn size_of(picture: &RgbImage) -> Size {
    Size::new(picture.width(), picture.height())
}

/// The format, by the file's content or else its extension, where it is one that is read without FFmpeg.
pub(crate) fn format_of(path: &Path) -> Result<Option<ImageFormat>> {
    Ok(reader(path)?.format().filter(ImageFormat::reading_enabled))
}

pub(crate) fn check_size(size: Size) -> Result<()> {
    if size.width.max(size.height) > MAX_SIDE || size.pixels() > MAX_PIXELS {
        let megapixels = MAX_PIXELS / 1_000_000;
        return Err(Error::bad_media(format!(
            "it is {size}, past the limit of {MAX_SIDE} pixels a side and {megapixels} megapixels. Scale it down."
        )));
    }
    Ok(())
}

pub(crate) fn truncated() -> Error {
    Error::bad_media("the picture is truncated. Copy or download it again.")
}

pub(crate) fn unreadable(cause: ImageError) -> Error {
    let why = match cause {
        ImageError::Unsupported(_) => "is of a kind that cannot be read",
        _ => "is damaged or cannot be read",
    };
    Error::bad_media(format!("the picture {why} ({cause}). Save it again as PNG or JPEG."))
}

fn reader(path: &Path) -> Result<ImageReader<BufReader<File>>> {
    ImageReader::open(path).and_then(ImageReader::with_guessed_format).at(path)
}

fn decode(path: &Path) -> Result<(DynamicImage, Option<Vec<u8>>)> {
    let mut reader = reader(path)?;
    let format = reader.format();
    if format == Some(ImageFormat::Jpeg) && !jpeg_is_whole(&fs::read(path).at(path)?) {
        return Err(truncated());
    }
    let mut limits = Limits::default();
    limits.max_alloc = Some(MAX_PIXELS as u64 * 8);
    reader.limits(limits);
    let mut decoder = reader.into_decoder().map_err(unreadable)?;
    let (width, height) = decoder.dimensions();
    check_size(Size::new(width, height))?;
    let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
    let profile = match format {
        Some(ImageFormat::Tiff) => tiff_profile(path),
        _ => decoder.icc_profile().unwrap_or_default(),
    };
    let printed =
        format.zip(profile.as_ref()).and_then(|(format, icc)| cmyk::to_srgb(path, format, icc, width, height));
    let mut picture = match printed {
        Some(picture) => picture.into(),
        None => DynamicImage::from_decoder(decoder).map_err(unreadable)?,
    };
    picture.apply_orientation(orientation);
    Ok((picture, profile))
}

/// The `image` crate drops a TIFF's profile where that is large beside the picture, as those for print are.
fn tiff_profile(path: &Path) -> Option<Vec<u8>> {
    let mut decoder = tiff::decoder::Decoder::new(BufReader::new(File::open(path).ok()?)).ok()?;
    decoder.get_tag_u8_vec(tiff::tags::Tag::IccProfile).ok()
}

/// The JPEG decoder fills what is missing with grey and reports success, so the end marker is looked for here.
fn jpeg_is_whole(bytes: &[u8]) -> bool {
    const START_OF_SCAN: u8 = 0xDA;
    // Segments are stepped over, since an EXIF thumbnail has an end marker of its own.
    let mut rest = bytes.get(2..).unwrap_or_default();
    while let [0xFF, marker, high, low, ..] = *rest {
        if marker == START_OF_SCAN {
            break;
        }
        let length = if marker == 0xFF { 1 } else { 2 + usize::from(u16::from_be_bytes([high, low])) };
        rest = rest.get(length..).unwrap_or_default();
    }
    rest.windows(2).any(|pair| pair == [0xFF, 0xD9])
}

/// `None` where the profile is not for these pixels; they are then taken as sRGB.
pub(crate) fn to_srgb(picture: &DynamicImage, profile: &ColorProfile) -> Option<RgbaImage> {
    // The conversion is done in 16 bits, since a linear or wide profile would band in 8.
    let (layout, samples) = match profile.color_space {
        DataColorSpace::Rgb => (Layout::Rgba, picture.to_rgba16().into_raw()),
        DataColorSpace::Gray => (Layout::GrayAlpha, picture.to_luma_alpha16().into_raw()),
        _ => return None,
    };
    let transform = profile
        .create_transform_16bit(layout, &ColorProfile::new_srgb(), Layout::Rgba, TransformOptions::default())
        .ok()?;
    let mut converted = ImageBuffer::new(picture.width(), picture.height());
    transform.transform(&samples, &mut converted).ok()?;
    Some(DynamicImage::ImageRgba16(converted).into_rgba8())
}

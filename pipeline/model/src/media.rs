//! What is known of a picture or a clip.

use std::{fmt, str::FromStr};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use shotlock_macros::named;

use crate::{Error, Result, id::MediaId, names::serde_as_text, sound::SoundInfo, time::Rate, words::decimal};

/// The window gets a take's frames in packs of up to this many: JPEGs one after another, and then as many
/// little-endian `u32`s, each the offset at which a JPEG ends, or 0 where there is none.
pub const PACK_FRAMES: u32 = 192;

/// A size in pixels, written `1920x1080`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Size {
    pub width: u32,
    pub height: u32,
}

impl Size {
    pub const fn new(width: u32, height: u32) -> Self {
        Self { width, height }
    }

    pub fn aspect(self) -> f64 {
        f64::from(self.width) / f64::from(self.height)
    }

    /// Whether the two aspect ratios are within 1%. Bars so thin would look like a fault, and so slight a stretch is
    /// not seen.
    pub fn has_shape_of(self, other: Self) -> bool {
        (self.aspect() / other.aspect() - 1.0).abs() < 0.01
    }

    /// The aspect ratio as the trade writes it, such as `16:9` or `2.39:1`.
    pub fn shape(self) -> String {
        let usual = [(16, 9), (9, 16), (1, 1), (4, 3), (3, 4), (3, 2), (2, 3), (5, 4), (4, 5)];
        match usual.into_iter().find(|&(wide, high)| self.has_shape_of(Self::new(wide, high))) {
            Some((wide, high)) => format!("{wide}:{high}"),
            None if self.width > self.height => format!("{}:1", decimal(self.aspect(), 2)),
            None => format!("1:{}", decimal(1.0 / self.aspect(), 2)),
        }
    }

    pub fn pixels(self) -> usize {
        self.width as usize * self.height as usize
    }

    /// The largest size of this shape inside `bounds`, with even sides, as 4:2:0 video needs.
    #[must_use]
    pub fn fitted_in(self, bounds: Self) -> Self {
        let scale =
            (f64::from(bounds.width) / f64::from(self.width)).min(f64::from(bounds.height) / f64::from(self.height));
        let even = |side: u32, bound: u32| ((f64::from(side) * scale / 2.0).round() as u32 * 2).min(bound & !1).max(2);
        Self::new(even(self.width, bounds.width), even(self.height, bounds.height))
    }

    /// As [`Self::fitted_in`], but never larger than `self`.
    #[must_use]
    pub fn shrunk_to(self, bounds: Self) -> Self {
        self.fitted_in(Self::new(bounds.width.min(self.width), bounds.height.min(self.height)))
    }
}

impl FromStr for Size {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let side = |text: &str| text.trim().parse().ok().filter(|&side| side > 0);
        text.split_once(['x', 'X', '×'])
            .and_then(|(width, height)| Some(Self::new(side(width)?, side(height)?)))
            .ok_or_else(|| Error::bad_input(format!("\"{text}\" is not a size. Write it like 1920x1080.")))
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.width, self.height)
    }
}

serde_as_text!(Size);

/// A box in a picture, in fractions of its sides from the top left.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Region {
    pub x: f32,
    pub y: f32,
    pub width: f32,
    pub height: f32,
}

impl FromStr for Region {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let fractions: Option<Vec<f32>> =
            text.split(',').map(|part| part.trim().parse().ok().filter(|n| (0.0..=1.0).contains(n))).collect();
        match fractions.as_deref() {
            Some(&[x, y, width, height]) => {
                let region = Self { x, y, width, height };
                region.validate().map(|()| region)
            }
            _ => Err(not_a_box(text)),
        }
    }
}

impl Region {
    /// Refuses a box that is empty or lies outside the picture.
    pub fn validate(self) -> Result<()> {
        let Self { x, y, width, height } = self;
        let is_inside = x.min(y) >= 0.0 && width.min(height) > 0.0 && (x + width).max(y + height) < 1.01;
        if is_inside { Ok(()) } else { Err(not_a_box(&format!("{x},{y},{width},{height}"))) }
    }
}

fn not_a_box(text: &str) -> Error {
    Error::bad_input(format!(
        "\"{text}\" is not a box. Write x,y,width,height as fractions of the picture, such as 0.4,0.3,0.2,0.5."
    ))
}

/// Which end of a depth map is close to the camera.
#[named("an end of a depth map")]
pub enum Near {
    White,
    Black,
}

/// A plate, a reference or a picture on a cast sheet.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Still {
    pub image: MediaId,
    pub depth: Option<MediaId>,
    /// Which end of the depth map is near. Where this is not set, it is worked out from the map.
    pub near: Option<Near>,
    /// Where the subject is. Worked out from the picture where it is not set.
    pub focus: Option<Region>,
}

impl Still {
    pub fn of(image: MediaId) -> Self {
        Self { image, depth: None, near: None, focus: None }
    }

    /// The picture, and its depth map where it has one.
    pub fn files(&self) -> impl Iterator<Item = &MediaId> {
        std::iter::once(&self.image).chain(&self.depth)
    }
}

/// How a clip's YUV maps to RGB.
#[named("a colour matrix")]
pub enum Matrix {
    Rgb,
    Bt601,
    Bt709,
    Bt2020,
}

/// Primaries that are wider than BT.709's.
#[named("a set of primaries")]
pub enum Primaries {
    Bt2020,
    DisplayP3,
    DciP3,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Colour {
    pub matrix: Matrix,
    pub full_range: bool,
    /// Whether the transfer function is PQ or HLG.
    pub hdr: bool,
    /// The file has no tag, so the matrix was taken from its height.
    pub assumed: bool,
    /// This is `None` for BT.709 and for standard-definition primaries, which players show alike.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub primaries: Option<Primaries>,
}

impl Colour {
    pub const RGB: Self = Self { matrix: Matrix::Rgb, full_range: true, hdr: false, assumed: false, primaries: None };
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct MediaInfo {
    /// The size as displayed: after rotation, in square pixels.
    pub size: Size,
    /// A still has one frame and no length, and lasts as long as its shot.
    pub still: bool,
    pub frames: u32,
    /// The frame rate, or the average rate where it varies.
    pub rate: Rate,
    pub variable_rate: bool,
    pub seconds: f64,
    /// When the first picture is shown, on the file's own clock.
    pub start_seconds: f64,
    pub codec: String,
    pub colour: Colour,
    pub alpha: bool,
    /// Whether transparent parts are shown white, because the picture's drawing would be lost on black.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub on_white: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub interlaced: bool,
    pub sound: Option<SoundInfo>,
    /// This is `None` for a still, and for a take that was probed before these details were kept.
    #[serde(default)]
    pub file: Option<FileInfo>,
}

/// How a clip is stored, in FFmpeg's names.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileInfo {
    pub bytes: u64,
    /// One format may have several names, with commas between them.
    pub container: String,
    pub pixel_format: String,
}

impl MediaInfo {
    /// How many frames the clip fills at `rate`. A still gives `None`, since it fills any length.
    pub fn frames_at(&self, rate: Rate) -> Option<u32> {
        (!self.still).then(|| rate.frames(self.seconds).max(1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shape_is_named_as_the_trade_names_it() {
        let shapes =
            ["854x480", "1080x1920", "1080x1350", "2048x858", "500x1000"].map(|it| it.parse::<Size>().unwrap().shape());
        assert_eq!(shapes, ["16:9", "9:16", "4:5", "2.39:1", "1:2"]);
    }

    #[test]
    fn fitting_keeps_the_shape_and_gives_even_sides() {
        let hd = Size::new(1920, 1080);
        assert_eq!(Size::new(720, 480).fitted_in(hd), Size::new(1620, 1080));
        assert_eq!(Size::new(1116, 2160).fitted_in(hd), Size::new(558, 1080));
        assert_eq!(Size::new(9000, 1).fitted_in(hd), Size::new(1920, 2));
        assert_eq!(Size::new(256, 256).shrunk_to(hd), Size::new(256, 256));
    }
}

//! The frame that is measured, generated and given to 8-bit encoders.

use image::RgbImage;
use rayon::prelude::*;
use shotlock_model::media::{Matrix, Size};

pub(crate) const BLACK: u8 = 16;
pub(crate) const GREY: u8 = 128;
pub(crate) const LUMA_SPAN: f32 = 219.0;
pub(crate) const CHROMA_SPAN: f32 = 224.0;

/// 8-bit YUV 4:2:0, BT.709, limited range, with even sides.
#[derive(Clone, PartialEq, Eq)]
pub struct Frame {
    size: Size,
    bytes: Vec<u8>,
}

/// The shares of red and blue in a matrix's luma.
#[derive(Clone, Copy)]
pub(crate) struct Weights {
    red: f32,
    blue: f32,
}

impl Weights {
    pub(crate) const BT709: Self = Self { red: 0.2126, blue: 0.0722 };

    pub(crate) fn of(matrix: Matrix) -> Self {
        match matrix {
            Matrix::Bt601 => Self { red: 0.299, blue: 0.114 },
            Matrix::Bt2020 => Self { red: 0.2627, blue: 0.0593 },
            Matrix::Bt709 | Matrix::Rgb => Self::BT709,
        }
    }

    #[inline(always)]
    pub(crate) fn to_yuv(self, [r, g, b]: [f32; 3]) -> [f32; 3] {
        let y = self.red * r + (1.0 - self.red - self.blue) * g + self.blue * b;
        [y, (b - y) * (0.5 / (1.0 - self.blue)), (r - y) * (0.5 / (1.0 - self.red))]
    }

    #[inline(always)]
    pub fn to_rgb(self, [y, u, v]: [f32; 3]) -> [f32; 3] {
        let (r, b) = (y + v * (2.0 - 2.0 * self.red), y + u * (2.0 - 2.0 * self.blue));
        [r, (y - self.red * r - self.blue * b) * (1.0 / (1.0 - self.red - self.blue)), b]
    }
}

fn level(value: f32) -> u8 {
    (value + 0.5) as u8
}

fn chroma_level(chroma: f32) -> u8 {
    level(f32::from(GREY) + chroma * CHROMA_SPAN)
}

fn chroma(level: u8) -> f32 {
    (f32::from(level) - f32::from(GREY)) / CHROMA_SPAN
}

impl Frame {
    /// Odd sides are rounded down.
    pub fn black(size: Size) -> Self {
        let size = Size::new((size.width & !1).max(2), (size.height & !1).max(2));
        let mut bytes = vec![GREY; size.pixels() * 3 / 2];
        bytes[..size.pixels()].fill(BLACK);
        Self { size, bytes }
    }

    pub fn from_rgb(picture: &RgbImage) -> Self {
        let mut frame = Self::black(Size::new(picture.width(), picture.height()));
        let width = frame.size.width as usize;
        let [luma, blue, red] = frame.planes_mut();
        let rows =
            luma.par_chunks_mut(width * 2).zip(blue.par_chunks_mut(width / 2)).zip(red.par_chunks_mut(width / 2));
        rows.enumerate().for_each(|(row, ((luma, blue), red))| {
            for column in 0..width / 2 {
                let (mut u_sum, mut v_sum) = (0.0, 0.0);
                for (x, down) in [(column * 2, 0), (column * 2 + 1, 0), (column * 2, 1), (column * 2 + 1, 1)] {
                    let pixel =
                        picture.get_pixel_checked(x as u32, (row * 2 + down) as u32).map_or([0; 3], |pixel| pixel.0);
                    let [y, u, v] = Weights::BT709.to_yuv(pixel.map(|value| f32::from(value) / 255.0));
                    luma[down * width + x] = level(f32::from(BLACK) + y * LUMA_SPAN);
                    (u_sum, v_sum) = (u_sum + u, v_sum + v);
                }
                (blue[column], red[column]) = (chroma_level(u_sum / 4.0), chroma_level(v_sum / 4.0));
            }
        });
        frame
    }

    pub fn to_rgb(&self) -> RgbImage {
        let [luma, blue, red] = self.planes();
        let width = self.size.width as usize;
        RgbImage::from_fn(self.size.width, self.size.height, |x, y| {
            let (x, y) = (x as usize, y as usize);
            let shared = y / 2 * (width / 2) + x / 2;
            let brightness = (f32::from(luma[y * width + x]) - f32::from(BLACK)) / LUMA_SPAN;
            Weights::BT709
                .to_rgb([brightness, chroma(blue[shared]), chroma(red[shared])])
                .map(|value| level(value * 255.0))
                .into()
        })
    }

    pub fn size(&self) -> Size {
        self.size
    }

    /// Y, then U and V at half the width and height. Rows have no padding.
    pub fn planes(&self) -> [&[u8]; 3] {
        let (luma, chroma) = self.bytes.split_at(self.size.pixels());
        let (blue, red) = chroma.split_at(chroma.len() / 2);
        [luma, blue, red]
    }

    pub fn planes_mut(&mut self) -> [&mut [u8]; 3] {
        let (luma, chroma) = self.bytes.split_at_mut(self.size.pixels());
        let (blue, red) = chroma.split_at_mut(chroma.len() / 2);
        [luma, blue, red]
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Copies a frame that is no larger into the middle of this one.
    pub fn paste_centred(&mut self, inner: &Self) {
        let margin = |outer: u32, inner: u32| (outer.saturating_sub(inner) as usize / 2) & !1;
        let (left, top) = (margin(self.size.width, inner.size.width), margin(self.size.height, inner.size.height));
        let (outer_width, inner_width) = (self.size.width as usize, inner.size.width as usize);
        for ((to, from), shrink) in self.planes_mut().into_iter().zip(inner.planes()).zip([1, 2, 2]) {
            let rows = to.chunks_mut(outer_width / shrink).skip(top / shrink).zip(from.chunks(inner_width / shrink));
            for (to, from) in rows {
                let length = from.len().min(to.len());
                to[left / shrink..][..length].copy_from_slice(&from[..length]);
            }
        }
    }

    /// Cuts out the middle of the frame. `size` must be no larger than the frame.
    pub(crate) fn middle(&self, size: Size) -> Self {
        let mut inner = Self::black(size);
        let margin = |outer: u32, inner: u32| (outer.saturating_sub(inner) as usize / 2) & !1;
        let (left, top) = (margin(self.size.width, size.width), margin(self.size.height, size.height));
        for ((to, from), shrink) in inner.planes_mut().into_iter().zip(self.planes()).zip([1, 2, 2]) {
            let from = from.chunks(self.size.width as usize / shrink).skip(top / shrink);
            for (to, from) in to.chunks_mut(size.width as usize / shrink).zip(from) {
                to.copy_from_slice(&from[left / shrink..][..to.len()]);
            }
        }
        inner
    }

    /// Makes BT.709 of samples that were coded with another matrix.
    ///
    /// FFmpeg does this by way of 8-bit RGB, which shifts colours a little on each pass. Grey is grey in every
    /// matrix, so the correction depends on the chroma alone and can be made directly.
    pub(crate) fn convert_from(&mut self, matrix: Matrix) {
        if matches!(matrix, Matrix::Bt709 | Matrix::Rgb) {
            return;
        }
        let (weights, width) = (Weights::of(matrix), self.size.width as usize);
        let [luma, blue, red] = self.planes_mut();
        let rows =
            luma.par_chunks_mut(width * 2).zip(blue.par_chunks_mut(width / 2)).zip(red.par_chunks_mut(width / 2));
        rows.for_each(|((luma, blue), red)| {
            for (column, (blue, red)) in blue.iter_mut().zip(red).enumerate() {
                let [y, u, v] = Weights::BT709.to_yuv(weights.to_rgb([0.0, chroma(*blue), chroma(*red)]));
                (*blue, *red) = (chroma_level(u), chroma_level(v));
                for at in [column * 2, column * 2 + 1, width + column * 2, width + column * 2 + 1] {
                    luma[at] = level(f32::from(luma[at]) + y * LUMA_SPAN);
                }
            }
        });
    }
}

impl std::fmt::Debug for Frame {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Frame({})", self.size)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn samples(frame: &Frame) -> [u8; 3] {
        frame.planes().map(|plane| plane[0])
    }

    #[test]
    fn red_has_its_published_bt709_levels() {
        let red = Frame::from_rgb(&RgbImage::from_pixel(4, 4, [255, 0, 0].into()));
        assert_eq!(samples(&red), [63, 102, 240]);
        assert!(red.to_rgb().get_pixel(3, 3).0.iter().zip([255, 0, 0]).all(|(got, wanted)| got.abs_diff(wanted) <= 1));
    }

    #[test]
    fn bt601_red_becomes_bt709_red() {
        let mut frame = Frame::black(Size::new(2, 2));
        frame.planes_mut().into_iter().zip([81, 90, 240]).for_each(|(plane, level)| plane.fill(level));
        frame.convert_from(Matrix::Bt601);
        assert!(samples(&frame).iter().zip([63, 102, 240]).all(|(got, wanted)| got.abs_diff(wanted) <= 1));
    }

    #[test]
    fn a_narrow_frame_stands_between_black_bars() {
        let mut film = Frame::black(Size::new(8, 2));
        film.paste_centred(&Frame::from_rgb(&RgbImage::from_pixel(4, 2, [255; 3].into())));
        assert_eq!(film.planes()[0][..8], [16, 16, 235, 235, 235, 235, 16, 16]);
    }
}

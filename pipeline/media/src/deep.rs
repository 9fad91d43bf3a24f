//! The frame in which a cut is composed. It keeps 16 bits through every step, and is rounded once, for the encoder.

use fast_image_resize::{FilterType, ResizeAlg, ResizeOptions, Resizer, pixels::U16};
use image::RgbImage;
use multiversion::multiversion;
use rayon::prelude::*;
use shotlock_model::{
    Result,
    media::{Matrix, Size},
};

use crate::{
    Frame,
    frame::{self, Weights},
    scale::scale,
};

const BLACK: f32 = frame::BLACK as f32 * 256.0;
const GREY: f32 = frame::GREY as f32 * 256.0;
const LUMA_SPAN: f32 = frame::LUMA_SPAN * 256.0;
const CHROMA_SPAN: f32 = frame::CHROMA_SPAN * 256.0;
/// Bayer's thresholds, in 256ths of an 8-bit level. They stay under one level, so 8-bit footage comes out as it went in.
const DITHER: [[u16; 4]; 4] = [[8, 136, 40, 168], [200, 72, 232, 104], [56, 184, 24, 152], [248, 120, 216, 88]];

/// Chroma has half the columns in both, and in the first also half the rows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Subsampling {
    Yuv420,
    Yuv422,
}

/// YUV in BT.709 and limited range, with even sides. A level is 256 times what it is in a [`Frame`].
#[derive(Clone)]
pub struct DeepFrame {
    size: Size,
    subsampling: Subsampling,
    samples: Vec<u16>,
}

/// Some pixels' red, green and blue, each from 0 to 1.
pub type Rows<'a> = [&'a mut [f32]; 3];

#[inline(always)]
fn sample(level: f32) -> u16 {
    (level + 0.5) as u16
}

/// The levels of a colour whose red, green and blue run from 0 to 1.
#[inline(always)]
pub(crate) fn levels(rgb: [f32; 3]) -> [f32; 3] {
    let [y, u, v] = Weights::BT709.to_yuv(rgb);
    [BLACK + y * LUMA_SPAN, GREY + u * CHROMA_SPAN, GREY + v * CHROMA_SPAN]
}

/// `blue` and `red` hold a sample for each pair of pixels.
#[multiversion(targets("x86_64+avx2"))]
fn row_to_rgb(weights: Weights, luma: &[u16], blue: &[u16], red: &[u16], rows: Rows) {
    let [r, g, b] = rows.map(|row| row.as_chunks_mut::<2>().0);
    let pixels = r.iter_mut().zip(g).zip(b);
    for (((r, g), b), ((luma, blue), red)) in pixels.zip(luma.as_chunks::<2>().0.iter().zip(blue).zip(red)) {
        let [u, v] = [*blue, *red].map(|level| (f32::from(level) - GREY) * (1.0 / CHROMA_SPAN));
        for nth in 0..2 {
            [r[nth], g[nth], b[nth]] = weights.to_rgb([(f32::from(luma[nth]) - BLACK) * (1.0 / LUMA_SPAN), u, v]);
        }
    }
}

/// Writes the row's luma, and adds `share` of each pixel's chroma to the `sums` of its pair.
#[multiversion(targets("x86_64+avx2"))]
fn row_from_rgb(rows: Rows, luma: &mut [u16], sums: [&mut [f32]; 2], share: f32) {
    let [r, g, b] = rows;
    let [blue, red] = sums;
    for (((r, g), b), luma) in r.iter_mut().zip(g.iter_mut()).zip(&*b).zip(luma) {
        let [y, u, v] = levels([*r, *g, *b]);
        (*luma, *r, *g) = (sample(y), u, v);
    }
    for (sums, levels) in [(blue, r), (red, g)] {
        sums.iter_mut().zip(levels.as_chunks::<2>().0).for_each(|(sum, [left, right])| *sum += (left + right) * share);
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn mix(own: &mut [u16], other: &[u16], share: f32) {
    own.iter_mut()
        .zip(other)
        .for_each(|(own, &other)| *own = sample(f32::from(*own) + (f32::from(other) - f32::from(*own)) * share));
}

impl DeepFrame {
    /// Odd sides are rounded down.
    pub fn black(size: Size, subsampling: Subsampling) -> Self {
        let size = Size::new((size.width & !1).max(2), (size.height & !1).max(2));
        let chroma = size.pixels() / if subsampling == Subsampling::Yuv420 { 2 } else { 1 };
        let mut frame = Self { size, subsampling, samples: vec![0; size.pixels() + chroma] };
        frame.clear();
        frame
    }

    pub fn clear(&mut self) {
        self.planes_mut().into_iter().zip([BLACK, GREY, GREY]).for_each(|(plane, black)| plane.fill(black as u16));
    }

    /// `colour` gives the red, green and blue at a column and a row.
    pub fn from_fn(size: Size, subsampling: Subsampling, colour: impl Fn(u32, u32) -> [f32; 3] + Sync) -> Self {
        let mut frame = Self::black(size, subsampling);
        frame.repaint(Weights::BT709, |y, [r, g, b]| {
            for x in 0..r.len() {
                [r[x], g[x], b[x]] = colour(x as u32, y as u32);
            }
        });
        frame
    }

    pub fn from_rgb(picture: &RgbImage, subsampling: Subsampling) -> Self {
        let colour =
            |x, y| picture.get_pixel_checked(x, y).map_or([0.0; 3], |it| it.0.map(|level| f32::from(level) / 255.0));
        Self::from_fn(Size::new(picture.width(), picture.height()), subsampling, colour)
    }

    pub fn size(&self) -> Size {
        self.size
    }

    pub fn subsampling(&self) -> Subsampling {
        self.subsampling
    }

    /// How many pixels across and down each plane has to a sample.
    pub(crate) fn steps(&self) -> [[usize; 2]; 3] {
        let chroma = [2, if self.subsampling == Subsampling::Yuv420 { 2 } else { 1 }];
        [[1, 1], chroma, chroma]
    }

    pub(crate) fn samples_mut(&mut self) -> &mut [u16] {
        &mut self.samples
    }

    fn planes(&self) -> [&[u16]; 3] {
        let (luma, chroma) = self.samples.split_at(self.size.pixels());
        let (blue, red) = chroma.split_at(chroma.len() / 2);
        [luma, blue, red]
    }

    pub(crate) fn planes_mut(&mut self) -> [&mut [u16]; 3] {
        let (luma, chroma) = self.samples.split_at_mut(self.size.pixels());
        let (blue, red) = chroma.split_at_mut(chroma.len() / 2);
        [luma, blue, red]
    }

    /// The frame in 8 bits. It is dithered, so that a slow gradient shows no bands.
    pub fn to_frame(&self) -> Frame {
        let mut frame = Frame::black(self.size);
        for ((to, from), [across, down]) in frame.planes_mut().into_iter().zip(self.planes()).zip(self.steps()) {
            let width = self.size.width as usize / across;
            for (y, (to, from)) in to.chunks_mut(width).zip(from.chunks(width).step_by(across / down)).enumerate() {
                let thresholds: [u16; 32] = std::array::from_fn(|x| DITHER[y % 4][x % 4]);
                for (to, from) in to.chunks_mut(thresholds.len()).zip(from.chunks(thresholds.len())) {
                    to.iter_mut()
                        .zip(from)
                        .zip(thresholds)
                        .for_each(|((to, from), threshold)| *to = (from.saturating_add(threshold) >> 8) as u8);
                }
            }
        }
        frame
    }

    /// The samples in 10 bits, as FFmpeg's little-endian formats hold them.
    pub(crate) fn ten_bits(&self) -> Vec<u16> {
        self.samples.iter().map(|level| (level.saturating_add(32) >> 6).to_le()).collect()
    }

    /// Gives `change` each row's number and its colours as `weights` read them, and stores what it leaves as BT.709.
    fn repaint(&mut self, weights: Weights, change: impl Fn(usize, Rows) + Sync) {
        let (width, down) = (self.size.width as usize, self.steps()[1][1]);
        let [luma, blue, red] = self.planes_mut();
        let bands =
            luma.par_chunks_mut(width * down).zip(blue.par_chunks_mut(width / 2)).zip(red.par_chunks_mut(width / 2));
        let scratch = || ([(); 3].map(|()| vec![0.0; width]), [(); 2].map(|()| vec![0.0; width / 2]));
        bands.enumerate().with_min_len(32).for_each_init(scratch, |(rgb, sums), (band, ((luma, blue), red))| {
            sums.iter_mut().for_each(|sum| sum.fill(0.0));
            for (nth, luma) in luma.chunks_mut(width).enumerate() {
                row_to_rgb(weights, luma, blue, red, rgb.each_mut().map(Vec::as_mut_slice));
                change(band * down + nth, rgb.each_mut().map(Vec::as_mut_slice));
                row_from_rgb(
                    rgb.each_mut().map(Vec::as_mut_slice),
                    luma,
                    sums.each_mut().map(Vec::as_mut_slice),
                    0.5 / down as f32,
                );
            }
            for (plane, sums) in [blue, red].into_iter().zip(sums.iter()) {
                plane.iter_mut().zip(sums).for_each(|(level, &sum)| *level = sample(sum));
            }
        });
    }

    /// `change` is given the colours a row at a time. They may lie a little outside 0 to 1.
    pub fn map_colours(&mut self, change: impl Fn(Rows) + Sync) {
        self.repaint(Weights::BT709, |_, rows| change(rows));
    }

    /// Makes BT.709 of samples that were coded with another matrix.
    pub(crate) fn convert_from(&mut self, matrix: Matrix) {
        if !matches!(matrix, Matrix::Bt709 | Matrix::Rgb) {
            self.repaint(Weights::of(matrix), |_, _| {});
        }
    }

    /// Multiplies each plane by the first number of its pair and adds the second, which is in 8-bit levels.
    pub fn map_levels(&mut self, lines: [[f32; 2]; 3]) {
        let tops = [BLACK + LUMA_SPAN, GREY + CHROMA_SPAN / 2.0, GREY + CHROMA_SPAN / 2.0];
        for ((plane, [gain, lift]), top) in self.planes_mut().into_iter().zip(lines).zip(tops) {
            plane
                .iter_mut()
                .for_each(|level| *level = sample((f32::from(*level) * gain + lift * 256.0).clamp(BLACK, top)));
        }
    }

    /// Moves this frame `share` of the way toward `other`, which has the same size.
    pub fn blend(&mut self, other: &Self, share: f32) {
        mix(&mut self.samples, &other.samples, share);
    }

    /// Moves the frame `share` of the way toward a grey, which is 0 for black and 1 for white.
    pub fn fade_to(&mut self, grey: f32, share: f32) {
        for (plane, level) in self.planes_mut().into_iter().zip(levels([grey; 3])) {
            plane.iter_mut().for_each(|own| *own = sample(f32::from(*own) + (level - f32::from(*own)) * share));
        }
    }

    /// Swaps left and right.
    pub fn flip(&mut self) {
        let (width, steps) = (self.size.width as usize, self.steps());
        for (plane, [across, _]) in self.planes_mut().into_iter().zip(steps) {
            plane.chunks_mut(width / across).for_each(<[u16]>::reverse);
        }
    }

    /// Moves the picture left by `shift` and blurs it sideways over `blur`, both in fractions of its width. Its mirror
    /// image comes in at the edge.
    pub fn smear(&mut self, shift: f64, blur: f64) {
        let (pixels, steps) = (self.size.width as usize, self.steps());
        for (plane, [across, _]) in self.planes_mut().into_iter().zip(steps) {
            let width = (pixels / across) as i64;
            let (shift, reach) = ((shift * width as f64) as i64, (blur * width as f64 / 2.0) as i64);
            let mirrored = |x: i64| x.rem_euclid(2 * width).min(2 * width - 1 - x.rem_euclid(2 * width)) as usize;
            let columns: Vec<_> = (shift - reach..shift + width + reach).map(mirrored).collect();
            plane.par_chunks_mut(width as usize).for_each_init(Vec::new, |sums, row| {
                sums.clear();
                sums.push(0_u32);
                for &column in &columns {
                    sums.push(sums[sums.len() - 1] + u32::from(row[column]));
                }
                let count = 2 * reach as usize + 1;
                row.iter_mut()
                    .zip(sums.iter().zip(&sums[count..]))
                    .for_each(|(level, (from, to))| *level = ((to - from) / count as u32) as u16);
            });
        }
    }

    /// Lays `source` on this frame. `placement` is where the whole of it lies: its left, top, width and height, in
    /// fractions of this frame. What is cut off need not end on a whole pixel, so that a slow pan is smooth.
    pub fn draw(&mut self, source: &Self, placement: [f64; 4], opacity: f32) -> Result<()> {
        let sides = [self.size.width, self.size.height].map(f64::from);
        let even = |share: f64, axis: usize| (share.clamp(0.0, 1.0) * sides[axis] / 2.0).round() as u32 * 2;
        let [[left, right], [top, bottom]] =
            [0, 1].map(|axis| [placement[axis], placement[axis] + placement[axis + 2]].map(|at| even(at, axis)));
        if left >= right || top >= bottom {
            return Ok(());
        }
        let [[from_left, from_right], [from_top, from_bottom]] =
            [0, 1].map(|axis| [0.0, 1.0].map(|edge| ((edge - placement[axis]) / placement[axis + 2]).clamp(0.0, 1.0)));
        let (size, part) = (
            Size::new(right - left, bottom - top),
            [from_left, from_top, from_right - from_left, from_bottom - from_top],
        );
        let is_as_it_is = size == source.size && part[2].min(part[3]) > 1.0 - 1e-6;
        let scaled = if is_as_it_is { None } else { Some(source.scaled(part, size)?) };
        let (width, steps) = (self.size.width as usize, self.steps());
        for ((own, other), [across, down]) in
            self.planes_mut().into_iter().zip(scaled.as_ref().unwrap_or(source).planes()).zip(steps)
        {
            let rows = own.chunks_mut(width / across).skip(top as usize / down);
            for (own, other) in rows.zip(other.chunks(size.width as usize / across)) {
                let own = &mut own[left as usize / across..][..other.len()];
                if opacity < 1.0 { mix(own, other, opacity) } else { own.copy_from_slice(other) }
            }
        }
        Ok(())
    }

    /// A part of the frame, given as its left, top, width and height in fractions, at another size.
    pub fn scaled(&self, part: [f64; 4], size: Size) -> Result<Self> {
        let (mut scaled, mut resizer) = (Self::black(size, self.subsampling), Resizer::new());
        let sizes = [self.size, scaled.size];
        for ((to, from), [across, down]) in scaled.planes_mut().into_iter().zip(self.planes()).zip(self.steps()) {
            let [own, wanted] = sizes.map(|size| Size::new(size.width / across as u32, size.height / down as u32));
            let (width, height) = (f64::from(own.width), f64::from(own.height));
            let (left, top) = (part[0] * width, part[1] * height);
            let options = ResizeOptions::new().resize_alg(ResizeAlg::Convolution(FilterType::CatmullRom));
            let options = options.crop(
                left,
                top,
                (part[2] * width).min(width - left - 1e-6),
                (part[3] * height).min(height - top - 1e-6),
            );
            scale::<U16>(
                &mut resizer,
                (bytemuck::cast_slice(from), own),
                (bytemuck::cast_slice_mut(to), wanted),
                &options,
            )?;
        }
        Ok(scaled)
    }
}

impl From<&Frame> for DeepFrame {
    fn from(frame: &Frame) -> Self {
        let samples = frame.bytes().iter().map(|&level| u16::from(level) << 8).collect();
        Self { size: frame.size(), subsampling: Subsampling::Yuv420, samples }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn eight_bit_footage_comes_out_as_it_went_in() {
        let frame = Frame::from_rgb(&RgbImage::from_fn(64, 16, |x, y| [x as u8 * 4, y as u8 * 16, 77].into()));
        assert_eq!(DeepFrame::from(&frame).to_frame(), frame);
    }

    #[test]
    fn a_gradient_of_two_levels_keeps_its_slope_in_eight_bits() {
        let slope =
            DeepFrame::from_fn(Size::new(64, 4), Subsampling::Yuv420, |x, _| [(50.0 + x as f32 / 32.0) / 219.0; 3]);
        let frame = slope.to_frame();
        let block = |nth: usize| {
            frame.planes()[0].chunks(64).flat_map(|row| &row[4 * nth..][..4]).map(|&it| u32::from(it)).sum::<u32>()
        };
        assert!((0..16).map(block).is_sorted_by(|a, b| a < b));
    }
}

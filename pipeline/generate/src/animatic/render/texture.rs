//! The still, scaled once for the whole take and made ready for [`super::kernel`].

use image::RgbImage;
use rayon::prelude::*;
use shotlock_media::{Frame, still};
use shotlock_model::{Result, media::Size};

use super::{Cells, Sweep};
use crate::animatic::{
    Scene,
    span::{Area, Span},
};

/// Samples to a pixel of the widest frame. Fewer would be soft, and more would alias.
const DENSITY: f64 = 1.2;
/// At twice its size a small still keeps all its colour in 4:2:0, and the kernel enlarges it from there.
const MOST_ENLARGEMENT: f64 = 2.0;
/// Samples of the still kept beyond what is seen, for the filters to read.
const MARGIN: f64 = 8.0;
/// Samples repeated beyond each edge, so that the kernel never has to look for one.
const BORDER: usize = 2;
/// In 32nds: the weight against each neighbour that makes up for the B-spline's softness.
const SHARPENING: i32 = 6;

pub struct Texture {
    pub planes: [Plane; 3],
}

pub struct Plane {
    pub samples: Vec<u8>,
    pub width: usize,
    pub height: usize,
    pub cells: Cells,
}

impl Texture {
    pub fn new(scene: &Scene, sweep: &Sweep) -> Result<Self> {
        let (picture, bounds) = (&scene.picture, scene.bounds());
        let full = [picture.width() as usize, picture.height() as usize];
        let scale = (DENSITY / sweep.pixel / full[0] as f64).min(MOST_ENLARGEMENT);
        let margin = MARGIN / scale / full[0] as f64;
        let crop = [0, 1].map(|axis| sweep.area[axis].grown(margin).fractions_of(bounds[axis]).cells(full[axis]));
        let area: Area = [0, 1].map(|axis| {
            let [start, end] = [crop[axis].start, crop[axis].end].map(|pixel| pixel as f64 / full[axis] as f64);
            bounds[axis].part(Span { start, end })
        });
        let rows: Vec<&[u8]> = crop[1]
            .clone()
            .map(|y| &picture.as_raw()[(y * full[0] + crop[0].start) * 3..][..crop[0].len() * 3])
            .collect();
        let cropped = RgbImage::from_raw(crop[0].len() as u32, crop[1].len() as u32, rows.concat()).unwrap_or_default();
        let [width, height] = crop.map(|pixels| ((pixels.len() as f64 * scale / 2.0).round() as u32).max(1) * 2);
        let frame = Frame::from_rgb(&still::resize(&cropped, Size::new(width, height))?);
        let [luma, blue, red] = frame.planes();
        let planes = [(luma, 1), (blue, 2), (red, 2)];
        Ok(Self { planes: planes.map(|(samples, shrink)| Plane::new(samples, width as usize / shrink, area)) })
    }
}

impl Plane {
    pub fn sides(&self) -> [usize; 2] {
        [self.width, self.height]
    }

    fn new(inner: &[u8], inner_width: usize, area: Area) -> Self {
        let inner_height = inner.len() / inner_width;
        let (width, height) = (inner_width + 2 * BORDER, inner_height + 2 * BORDER);
        let sharpened =
            |before: i32, here: i32, after: i32| (32 + 2 * SHARPENING) * here - SHARPENING * (before + after);
        let mut samples = vec![0; width * height];
        samples.par_chunks_mut(width).enumerate().for_each_init(Vec::new, |line, (y, row)| {
            let [above, here, below] = [0, 1, 2].map(|tap| {
                &inner[(y + tap).saturating_sub(BORDER + 1).min(inner_height - 1) * inner_width..][..inner_width]
            });
            let down = |x: usize| sharpened(above[x].into(), here[x].into(), below[x].into());
            line.clear();
            line.extend([down(0); BORDER + 1]);
            line.extend((0..inner_width).map(down));
            line.extend([down(inner_width - 1); BORDER + 1]);
            for (sample, run) in row.iter_mut().zip(line.windows(3)) {
                *sample = ((sharpened(run[0], run[1], run[2]) + 512) >> 10).clamp(0, 255) as u8;
            }
        });
        let mut cells = Cells::covering(area, [inner_width, inner_height]);
        cells.origin = [0, 1].map(|axis| cells.origin[axis] - BORDER as f64 * cells.pitch[axis]);
        Self { samples, width, height, cells }
    }
}

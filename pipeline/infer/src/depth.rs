//! Depth Anything V2: how near each pixel of a still is.

use std::{env, path::PathBuf};

use image::{
    ImageBuffer, Luma, RgbImage,
    imageops::{FilterType, resize},
};
use shotlock_model::Result;

use crate::{
    ModelStore, Runtime,
    dinov2::{MEAN, SPREAD},
    graph::{Graph, IsCancelled, planes},
    runtime::failed,
};

const PATCH: f32 = 14.0;
/// The model was trained on pictures with this shorter side. The longer side gets at most `LONGEST_SIDE`.
const SHORT_SIDE: f32 = 518.0;
const LONGEST_SIDE: f32 = 1232.0;

pub struct DepthAnything(Graph);

impl DepthAnything {
    pub const NAME: &str = "depth-anything-v2-small";

    /// Another export of the same family, which the user has named.
    pub fn chosen() -> Option<PathBuf> {
        env::var_os("SHOTLOCK_DEPTH_MODEL").filter(|path| !path.is_empty()).map(PathBuf::from)
    }

    pub fn load(store: &ModelStore) -> Result<Self> {
        let path = Self::chosen().map_or_else(|| store.checked(Self::NAME).map(|it| it.join("model.onnx")), Ok)?;
        Self::open(store, &path)
    }

    pub fn open(store: &ModelStore, path: &std::path::Path) -> Result<Self> {
        Graph::open(&Runtime::load(store)?, path).map(Self)
    }

    /// The map has the model's own size, in the picture's shape. The nearest is white and the farthest black.
    pub fn nearness(
        &mut self,
        picture: &RgbImage,
        is_cancelled: IsCancelled,
    ) -> Result<ImageBuffer<Luma<u16>, Vec<u16>>> {
        let (width, height) = (picture.width() as f32, picture.height() as f32);
        let scale = (SHORT_SIDE / width.min(height)).min(LONGEST_SIDE / width.max(height));
        let declared = self.0.shape_of("pixel_values").unwrap_or_default();
        let side = |axis: usize, side: f32| {
            let fixed = declared.get(axis).copied().flatten();
            fixed.map_or(((side * scale / PATCH).round().max(1.0) * PATCH) as u32, |side| side as u32)
        };
        let (width, height) = (side(3, width), side(2, height));
        let pixels = planes(&resize(picture, width, height, FilterType::CatmullRom), MEAN, SPREAD);
        let [depth] = self.0.run(&[("pixel_values", &pixels)], ["predicted_depth"], is_cancelled)?;
        let (far, near) =
            depth.values.iter().fold((f32::MAX, f32::MIN), |(far, near), &it| (far.min(it), near.max(it)));
        let level = |value: &f32| ((value - far) / (near - far).max(f32::MIN_POSITIVE) * 65535.0).round() as u16;
        let map = depth.shape.last_chunk().filter(|[height, width]| height * width == depth.values.len());
        map.and_then(|&[height, width]| {
            ImageBuffer::from_raw(width as u32, height as u32, depth.values.iter().map(level).collect())
        })
        .ok_or_else(|| failed("the depth model gave no map"))
    }
}

//! Human faces: YuNet finds them, and dlib's ResNet tells one from another.

use std::fs;

use image::{RgbImage, imageops};
use ort::{inputs, session::Session};
use rustfft::num_complex::Complex32;
use shotlock_model::{Result, error::AtPath, media::Region};

use crate::{
    ModelStore, Runtime,
    runtime::{failed, pixels},
};

const RECOGNISER_GRAPH: &[u8] = include_bytes!("../../../assets/models/dlib-faces.onnx");
const DETECTOR_FILE: &str = "face_detection_yunet_2023mar.onnx";
const DETECTOR_PIXELS: u32 = 640;
/// YuNet finds faces of up to about 300 pixels, so a close-up must not be larger than this on its short side.
const SHORT_SIDE_PIXELS: f32 = 400.0;
const STRIDES: [usize; 3] = [8, 16, 32];
const LEAST_CONFIDENCE: f32 = 0.7;
const MOST_FACES: usize = 6;

const CHIP_PIXELS: u32 = 150;
/// Where the eyes, the nose and the corners of the mouth lie in the square that the recogniser was trained on.
const CHIP_LANDMARKS: [[f32; 2]; 5] = [[47.8, 46.0], [101.2, 46.0], [74.5, 78.0], [52.0, 101.0], [97.0, 101.0]];
const CHIP_MEAN: [f32; 3] = [122.782 / 255.0, 117.001 / 255.0, 104.298 / 255.0];
const CHIP_SPREAD: [f32; 3] = [256.0 / 255.0; 3];
/// A smaller face says nothing of whose it is.
const FEWEST_PIXELS: f32 = 28.0;

pub struct Faces {
    detector: Session,
    recogniser: Session,
}

#[derive(Debug, Clone)]
pub struct Face {
    pub region: Region,
    /// Two embeddings of one person lie within about 0.6 of each other.
    pub embedding: Vec<f32>,
    /// The side of the square round the face, in the picture's pixels.
    pub pixels: f32,
    /// How far its landmarks are from those of a face that looks straight on, in pixels of a square of 150.
    pub turn: f32,
}

/// Points are complex numbers, so that a scale and a rotation are one product.
struct Detection {
    confidence: f32,
    centre: Complex32,
    size: [f32; 2],
    landmarks: [Complex32; 5],
}

impl Detection {
    fn region(&self, picture: &RgbImage) -> Region {
        let (Self { centre, size, .. }, width, height) = (self, picture.width() as f32, picture.height() as f32);
        Region {
            x: (centre.re - size[0] / 2.0) / width,
            y: (centre.im - size[1] / 2.0) / height,
            width: size[0] / width,
            height: size[1] / height,
        }
    }
}

impl Faces {
    pub const NAME: &str = "faces";

    pub fn load(store: &ModelStore) -> Result<Self> {
        let (runtime, folder) = (Runtime::load(store)?, store.checked(Self::NAME)?);
        let detector = folder.join(DETECTOR_FILE);
        Ok(Self {
            detector: runtime.session(&fs::read(&detector).at(&detector)?, &folder)?,
            recogniser: runtime.session(RECOGNISER_GRAPH, &folder)?,
        })
    }

    /// The largest face comes first. Animals and drawings are found too, and the recogniser cannot tell those apart.
    pub fn find(&mut self, picture: &RgbImage) -> Result<Vec<Face>> {
        let mut detections = self.detect(picture)?;
        detections.sort_by(|a, b| b.size[1].total_cmp(&a.size[1]));
        let faces = detections.iter().take(MOST_FACES).map(|detection| self.recognise(picture, detection));
        faces.filter_map(Result::transpose).collect()
    }

    /// Where the faces are, the largest first, with no word of whose they are.
    pub fn locate(&mut self, picture: &RgbImage) -> Result<Vec<Region>> {
        let mut regions: Vec<_> = self.detect(picture)?.iter().map(|detection| detection.region(picture)).collect();
        regions.sort_by(|a, b| b.height.total_cmp(&a.height));
        regions.truncate(MOST_FACES);
        Ok(regions)
    }

    /// `chip` shows an upright face that fills a square of 150 pixels as it does in dlib.
    pub fn embed(&mut self, chip: &RgbImage) -> Result<Vec<f32>> {
        let outputs =
            self.recogniser.run(inputs!["pixels" => pixels(chip, CHIP_MEAN, CHIP_SPREAD)?]).map_err(failed)?;
        Ok(outputs["face"].try_extract_tensor::<f32>().map_err(failed)?.1.to_vec())
    }

    fn detect(&mut self, picture: &RgbImage) -> Result<Vec<Detection>> {
        let (width, height) = (picture.width() as f32, picture.height() as f32);
        let scale = (DETECTOR_PIXELS as f32 / width.max(height)).min(SHORT_SIDE_PIXELS / width.min(height));
        let mut canvas = RgbImage::new(DETECTOR_PIXELS, DETECTOR_PIXELS);
        imageops::replace(&mut canvas, &scaled(picture, scale), 0, 0);
        // The model takes blue, green and red, from 0 to 255.
        canvas.pixels_mut().for_each(|pixel| pixel.0.reverse());
        let outputs =
            self.detector.run(inputs!["input" => pixels(&canvas, [0.0; 3], [1.0 / 255.0; 3])?]).map_err(failed)?;

        let mut all = Vec::new();
        for stride in STRIDES {
            let output = |name: &str| -> Result<&[f32]> {
                Ok(outputs[format!("{name}_{stride}").as_str()].try_extract_tensor().map_err(failed)?.1)
            };
            let (classes, objects, boxes, points) = (output("cls")?, output("obj")?, output("bbox")?, output("kps")?);
            let (columns, cell_pixels) = (DETECTOR_PIXELS as usize / stride, stride as f32 / scale);
            for cell in 0..classes.len() {
                let confidence = (classes[cell] * objects[cell]).sqrt();
                let corner = Complex32::new((cell % columns) as f32, (cell / columns) as f32);
                let point = |offset: &[f32]| (corner + Complex32::new(offset[0], offset[1])) * cell_pixels;
                if confidence >= LEAST_CONFIDENCE {
                    all.push(Detection {
                        confidence,
                        centre: point(&boxes[4 * cell..]),
                        size: [2, 3].map(|side| boxes[4 * cell + side].exp() * cell_pixels),
                        landmarks: std::array::from_fn(|nth| point(&points[10 * cell + 2 * nth..])),
                    });
                }
            }
        }
        // Neighbouring cells find the same face, and the surest stands for them.
        all.sort_by(|a, b| b.confidence.total_cmp(&a.confidence));
        let mut distinct = Vec::<Detection>::new();
        for detection in all {
            if distinct.iter().all(|known| (known.centre - detection.centre).norm() > known.size[0] / 2.0) {
                distinct.push(detection);
            }
        }
        Ok(distinct)
    }

    fn recognise(&mut self, picture: &RgbImage, detection: &Detection) -> Result<Option<Face>> {
        let Detection { landmarks, .. } = detection;
        let in_chip = CHIP_LANDMARKS.map(|[x, y]| Complex32::new(x, y));
        let [from, to] = [&in_chip, landmarks].map(|points| points.iter().sum::<Complex32>() / points.len() as f32);
        let pairs = || in_chip.iter().zip(landmarks).map(|(chip, found)| (chip - from, found - to));
        let turned = pairs().map(|(chip, found)| found * chip.conj()).sum::<Complex32>()
            / pairs().map(|(chip, _)| chip.norm_sqr()).sum::<f32>();
        let side = turned.norm() * CHIP_PIXELS as f32;
        if side.is_nan() || side < FEWEST_PIXELS {
            return Ok(None);
        }
        // A large face is scaled down first, since sampling alone would make its detail into noise.
        let shrink = turned.norm().recip().min(1.0);
        let source = scaled(picture, shrink);
        let chip = RgbImage::from_fn(CHIP_PIXELS, CHIP_PIXELS, |x, y| {
            let at = (to + turned * (Complex32::new(x as f32, y as f32) - from)) * shrink;
            let [x, y] =
                [(at.re, source.width()), (at.im, source.height())].map(|(at, side)| at.clamp(0.0, side as f32 - 1.0));
            imageops::interpolate_bilinear(&source, x, y).unwrap_or(image::Rgb([0; 3]))
        });
        let (own, mirrored) = (self.embed(&chip)?, self.embed(&imageops::flip_horizontal(&chip))?);
        Ok(Some(Face {
            region: detection.region(picture),
            embedding: own.into_iter().zip(mirrored).map(|(own, mirrored)| own.midpoint(mirrored)).collect(),
            pixels: side,
            turn: (pairs().map(|(chip, found)| (found / turned - chip).norm_sqr()).sum::<f32>() / 5.0).sqrt(),
        }))
    }
}

fn scaled(picture: &RgbImage, scale: f32) -> RgbImage {
    let [width, height] = [picture.width(), picture.height()].map(|side| ((side as f32 * scale).round() as u32).max(1));
    imageops::resize(picture, width, height, imageops::FilterType::Triangle)
}

//! Small stills with coloured marks, and finding those marks in frames.

use image::{ImageFormat, RgbImage};
use shotlock_generate::animatic::{Pose, Renderer, Scene, plan};
use shotlock_media::Ffmpeg;
use shotlock_media::{Frame, still::DepthImage};
use shotlock_model::{
    camera::Move,
    media::{Region, Size, Still},
    recipe::{Recipe, Start},
};
use tempfile::TempDir;

use crate::recipe::{media_ids, recipe};

pub const FILM: Size = Size::new(320, 180);
pub const PLATE: Size = Size::new(480, 270);
/// Marks are named by their colour channel. In [`Set::marked`] they are the subject, a near thing and a far thing.
pub const RED: usize = 0;
pub const GREEN: usize = 1;
pub const BLUE: usize = 2;
pub const SUBJECT: Region = Region { x: 0.45, y: 0.41, width: 0.1, height: 0.18 };
const MARKS: [(usize, Region, u16); 3] = [
    (RED, SUBJECT, 32_000),
    (GREEN, Region { x: 0.64, y: 0.62, width: 0.07, height: 0.12 }, 65_535),
    (BLUE, Region { x: 0.29, y: 0.26, width: 0.07, height: 0.12 }, 0),
];

/// A media folder with one still in it.
pub struct Set {
    pub folder: TempDir,
    still: Still,
}

impl Set {
    pub fn new(picture: &RgbImage, depth: Option<&DepthImage>, focus: Option<Region>) -> Self {
        let (folder, [image, depth_id]) = (TempDir::new().expect("a folder"), media_ids());
        picture.save_with_format(folder.path().join(image.file_name()), ImageFormat::Png).expect("a picture");
        let depth = depth.map(|depth| {
            depth.save(folder.path().join(depth_id.file_name())).expect("a depth map");
            depth_id
        });
        Self { folder, still: Still { image, depth, near: None, focus } }
    }

    pub fn marked(depth: Option<&DepthImage>) -> Self {
        Self::new(&picture(PLATE, &MARKS.map(|(colour, region, _)| (colour, region))), depth, Some(SUBJECT))
    }

    /// Four seconds.
    pub fn recipe(&self, camera_move: Move) -> Recipe {
        recipe(camera_move, self.still.clone(), FILM, 96)
    }

    pub fn scene(&self, recipe: &Recipe) -> Scene {
        Scene::load(recipe, &FFMPEG, self.folder.path()).expect("a scene")
    }

    pub fn track(&self, recipe: &Recipe) -> Vec<Pose> {
        plan(&self.scene(recipe), recipe)
    }

    /// `count` frames, spread evenly from the first to the last.
    pub fn frames(&self, recipe: &Recipe, count: usize) -> Vec<Frame> {
        let scene = self.scene(recipe);
        let track = plan(&scene, recipe);
        let mut renderer = Renderer::new(&scene, &track, recipe.size).expect("a renderer");
        let draw = |at: usize| {
            let mut frame = Frame::black(recipe.size);
            renderer.draw(&track[at * (track.len() - 1) / (count - 1)], &mut frame);
            frame
        };
        (0..count).map(draw).collect()
    }

    /// How far each colour's mark goes from the first frame to the last, in pixels right and down.
    pub fn drift(&self, camera_move: Move) -> [[f64; 2]; 3] {
        let frames = self.frames(&self.recipe(camera_move), 2);
        [RED, GREEN, BLUE].map(|colour| {
            let [first, last] = [0, 1].map(|at| Mark::find(&frames[at], colour).centre);
            [last[0] - first[0], last[1] - first[1]]
        })
    }
}

pub fn start(recipe: &mut Recipe) -> &mut Start {
    recipe.start.as_mut().expect("a start")
}

pub fn covers(region: Region, size: Size, x: u32, y: u32) -> bool {
    let (x, y) = ((x as f32 + 0.5) / size.width as f32, (y as f32 + 0.5) / size.height as f32);
    (region.x..region.x + region.width).contains(&x) && (region.y..region.y + region.height).contains(&y)
}

/// Coloured boxes on grey grain.
pub fn picture(size: Size, marks: &[(usize, Region)]) -> RgbImage {
    let mut random = fastrand::Rng::with_seed(3);
    RgbImage::from_fn(size.width, size.height, |x, y| match marks.iter().find(|(_, at)| covers(*at, size, x, y)) {
        Some(&(colour, _)) => [RED, GREEN, BLUE].map(|channel| if channel == colour { 230 } else { 30 }).into(),
        None => [random.u8(90..170); 3].into(),
    })
}

/// The depth of [`Set::marked`]: near is white.
pub fn marks_depth() -> DepthImage {
    DepthImage::from_fn(PLATE.width, PLATE.height, |x, y| {
        [MARKS.iter().find(|(_, at, _)| covers(*at, PLATE, x, y)).map_or(0, |mark| mark.2)].into()
    })
}

pub struct Mark {
    pub centre: [f64; 2],
    pub area: f64,
    pub touches_edge: bool,
}

impl Mark {
    /// Weighs each pixel by how much of the colour it has, which finds the centre to a fraction of a pixel.
    pub fn find(frame: &Frame, colour: usize) -> Self {
        let picture = frame.to_rgb();
        let (mut area, mut sums, mut touches_edge) = (0.0, [0.0; 2], false);
        for (x, y, pixel) in picture.enumerate_pixels() {
            let others = pixel[(colour + 1) % 3].max(pixel[(colour + 2) % 3]);
            let weight = f64::from(pixel[colour].saturating_sub(others).saturating_sub(20)) / 180.0;
            area += weight;
            sums = [sums[0] + weight * f64::from(x), sums[1] + weight * f64::from(y)];
            touches_edge |= weight > 0.5 && (x % (picture.width() - 1) == 0 || y % (picture.height() - 1) == 0);
        }
        assert!(area > 4.0, "mark {colour} is out of frame");
        Self { centre: sums.map(|sum| sum / area), area, touches_edge }
    }
}

/// The mean difference between two runs of samples.
pub fn difference<'a>(a: impl IntoIterator<Item = &'a u8>, b: impl IntoIterator<Item = &'a u8>) -> f64 {
    let differences: Vec<f64> = a.into_iter().zip(b).map(|(a, b)| a.abs_diff(*b).into()).collect();
    differences.iter().sum::<f64>() / differences.len() as f64
}

pub fn luma(frame: &Frame) -> &[u8] {
    frame.planes()[0]
}

static FFMPEG: std::sync::LazyLock<Ffmpeg> = std::sync::LazyLock::new(|| Ffmpeg::locate(None).expect("FFmpeg"));

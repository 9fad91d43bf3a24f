//! A camera that a person drives: its track as poses, and the picture that it shows while they drive.

use std::{fs, path::Path};

use image::RgbImage;
use shotlock_media::{Frame, still};
use shotlock_model::{
    Result,
    drive::{CameraPose, Track},
    error::AtPath,
    media::{Size, Still},
    recipe::Recipe,
};

use super::{Pose, Renderer, Scene};

/// A plate's depth is made so shallow that the furthest drive shifts it by a few times what it bears unnoticed.
/// At 7 the parallax is faint, and at 20 the background tears beside thin things.
const RELIEF_A_BEARABLE_SHIFT: f64 = 12.0;

/// The recipe's track, with a pose for each frame of the recipe. `media` is the folder that holds the track.
pub fn track_of(recipe: &Recipe, media: &Path) -> Result<Option<Track>> {
    Ok(raw_track_of(recipe, media)?.map(|track| track.fitted(recipe.rate, recipe.frames)))
}

/// The recipe's track at the rate at which it was driven.
pub fn raw_track_of(recipe: &Recipe, media: &Path) -> Result<Option<Track>> {
    let Some(id) = recipe.inputs.drive.as_ref().filter(|_| recipe.role.is_clip() && recipe.source.is_none()) else {
        return Ok(None);
    };
    let path = media.join(id.file_name());
    let track = fs::read_to_string(&path).at(&path).and_then(|json| Track::read(&json));
    track.map(Some).map_err(|error| error.about("The drive"))
}

/// How a track's space lies on one still.
#[derive(Clone, Copy)]
pub(super) struct Mount {
    /// The width of the largest box of the film's shape in the still.
    fit: f64,
    /// By how much the nearest thing's inverse distance is above the farthest's.
    pub relief: f64,
    aspect: f64,
}

impl Mount {
    pub fn of(scene: &Scene, film: Size) -> Self {
        Self {
            fit: (scene.bounds()[1].length() * film.aspect()).min(1.0),
            relief: scene.depth.as_ref().map_or(0.0, |depth| RELIEF_A_BEARABLE_SHIFT * depth.bearable_shift),
            aspect: film.aspect(),
        }
    }

    pub fn pose(&self, driven: CameraPose) -> Pose {
        let driven = driven.confined(self.aspect);
        let [right, down, forward] = driven.position.map(|length| self.relief * length / (1.0 - driven.position[2]));
        Pose {
            aim: driven.aim().map(|length| length * self.fit),
            width: driven.width() * self.fit,
            roll_radians: 0.0,
            eye: [right * self.fit, down * self.fit, forward].map(|length| length / (1.0 + forward)),
        }
    }
}

/// A drive may come much closer than a move does, so it keeps more of the still's detail.
pub(super) fn detail_for(poses: &[Pose], film: Size) -> Size {
    let widths = || poses.iter().map(|pose| pose.width);
    let scale = (widths().fold(0.0, f64::max) / widths().fold(f64::INFINITY, f64::min)).sqrt();
    let [width, height] = [film.width, film.height].map(|side| (f64::from(side) * scale) as u32);
    Size::new(width, height)
}

/// Draws a plate from any pose, at once.
pub struct Viewfinder {
    renderer: Renderer,
    mount: Mount,
    frame: Frame,
}

impl Viewfinder {
    /// `media` is the folder that holds the plate.
    pub fn open(plate: &Still, media: &Path, size: Size) -> Result<Self> {
        let depth = plate.depth.as_ref().map(|map| still::load_depth(&media.join(map.file_name()))).transpose()?;
        let picture = still::load(&media.join(plate.image.file_name()))?;
        let scene = Scene::of(super::Subject { picture, depth, near: plate.near, focus: plate.focus, composed: true });
        let mount = Mount::of(&scene, size);
        // Each pose is confined to a corner of the space that can be driven in.
        let corner = |bits: u8| CameraPose {
            position: [1, 2, 4].map(|bit| if bits & bit == 0 { -1.0 } else { 1.0 }),
            ..CameraPose::default()
        };
        let reach: Vec<_> = (0..8).map(|bits| mount.pose(corner(bits))).collect();
        Ok(Self {
            renderer: Renderer::new(&scene, &reach, detail_for(&reach, size))?,
            mount,
            frame: Frame::black(size),
        })
    }

    pub fn view(&mut self, pose: CameraPose) -> RgbImage {
        self.renderer.draw(&self.mount.pose(pose), &mut self.frame);
        self.frame.to_rgb()
    }
}

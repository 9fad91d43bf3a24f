//! A world model, which answers each action with the next frame. It is an ONNX file, the sample, or a program.

mod checkpoint;
mod program;

use std::{collections::BTreeMap, path::Path};

use image::RgbImage;
use serde_json::json;
use shotlock_infer::world::{SAMPLE, WorldGraph};
use shotlock_media::{Clip, Ffmpeg, Frame, VideoWriter, cropped, picture_in, still};
use shotlock_model::{
    Error, Result,
    drive::CameraAction,
    generator::{Kind, Licence, ModelPreset, Setup},
    machine::Diagnosis,
    media::Size,
    preset::Encoder,
    recipe::Recipe,
    time::Rate,
    world::WorldSpec,
};
use shotlock_remote::keys::Key;
use shotlock_support::Progress;

use self::program::Program;
pub use self::program::frames_in;
use crate::{Generator, JobContext, JobError, Models, Rig, animatic::raw_track_of, command};

/// The size of a model that leaves its size open, unless the generator sets one.
const USUAL_BOUNDS: Size = Size::new(640, 640);
const X264_CRF: u8 = 14;

pub(crate) struct WorldModel;

enum Engine {
    Graph(Box<WorldGraph>),
    Program(Program),
}

/// A model that is loaded, and stands at some frame of a drive.
pub struct World {
    pub spec: WorldSpec,
    engine: Engine,
    start: RgbImage,
    seed: u64,
    picture: RgbImage,
}

impl World {
    /// Loads the model, and sets it on the recipe's start frame. `media` is the folder that holds that frame.
    pub fn open(
        setup: &Setup,
        recipe: &Recipe,
        ffmpeg: &Ffmpeg,
        media: &Path,
        models: &dyn Models,
        progress: &Progress,
    ) -> Result<Self> {
        let start = recipe
            .start
            .as_ref()
            .ok_or_else(|| Error::bad_input("A world model needs a start frame. Give the shot a plate."))?;
        let (path, frame) = (media.join(start.still.image.file_name()), start.frame.map(|frame| (frame, recipe.rate)));
        let picture =
            picture_in(ffmpeg, &path, frame).map_err(|error| error.about(format_args!("The {}", start.from.noun())))?;
        let (engine, mut spec) = if setup.run.is_some() {
            Program::start(setup, recipe.rate, progress).map(|(program, spec)| (Engine::Program(program), spec))?
        } else {
            models.fetch_runtime(progress)?;
            let size = setup.size.unwrap_or(recipe.size.shrunk_to(USUAL_BOUNDS));
            let (graph, spec) =
                WorldGraph::open(&models.store()?, setup.model.as_deref().map(Path::new), size, recipe.rate)?;
            (Engine::Graph(graph.into()), spec)
        };
        spec.set_defaults(&recipe.settings)?;
        let start = still::resize(&cropped(&picture, spec.size, start.still.focus), spec.size)?;
        let mut world = Self { spec, engine, picture: start.clone(), start, seed: recipe.seed };
        world.restart();
        Ok(world)
    }

    /// The frame that the next action is taken in.
    pub fn picture(&self) -> &RgbImage {
        &self.picture
    }

    pub fn restart(&mut self) {
        self.picture.clone_from(&self.start);
        match &mut self.engine {
            Engine::Graph(graph) => graph.reset(&self.start, self.seed),
            Engine::Program(program) => program.reset(&self.start, self.seed),
        }
    }

    pub fn step(&mut self, action: &CameraAction, progress: &Progress) -> Result<()> {
        let controls = self.spec.values(&action.controls);
        self.picture = match &mut self.engine {
            Engine::Graph(graph) => graph.step(action, &controls, &|| progress.is_cancelled()),
            Engine::Program(program) => program.step(action, &controls, progress),
        }?;
        Ok(())
    }

    /// Starts a take, at the model's own size and rate.
    pub fn writer(&self, ffmpeg: &Ffmpeg, folder: &Path) -> Result<VideoWriter> {
        let (encoder, size) = (Encoder::h264(X264_CRF, "veryfast"), Frame::from_rgb(&self.picture).size());
        VideoWriter::create(ffmpeg, &encoder, size, self.spec.rate, &folder.join("take.mp4"))
    }
}

impl Generator for WorldModel {
    fn preset(&self, Rig { setup, .. }: &Rig) -> Result<ModelPreset> {
        let name = |path: &str| Path::new(path).file_name().unwrap_or_default().to_string_lossy().into_owned();
        let (title, about, hash) = match (&setup.model, &setup.run) {
            (Some(path), _) => (
                name(path),
                "Your own world model, which follows a drive.",
                Some(checkpoint::hash_of(Path::new(path))?),
            ),
            (_, Some(_)) => {
                let words = command::words_of(setup)?;
                let script = words.iter().find(|word| word.ends_with(".py")).unwrap_or(&words[0]);
                (name(script), "Your own program, which follows a drive.", None)
            }
            _ => (
                "sample".into(),
                "A tiny trained world model. Its frames are 320x180, and what it imagines is a blur.",
                Some(blake3::hash(SAMPLE)),
            ),
        };
        let own_licence = || Licence { name: env!("CARGO_PKG_LICENSE").into(), url: None, commercial: Some(true) };
        Ok(ModelPreset {
            model: hash.map_or_else(|| title.clone(), |hash| format!("{title}@{}", &hash.to_hex()[..8])),
            title,
            kind: Kind::World,
            about: about.into(),
            needs_start: true,
            licence: if setup.model.is_none() && setup.run.is_none() { own_licence() } else { Licence::default() },
            input: json!({ "start": "{start}", "actions": "{actions}", "seed": "{seed}" }),
            ..ModelPreset::default()
        })
    }

    fn generate(&self, recipe: &Recipe, context: &JobContext) -> Result<Clip, JobError> {
        let JobContext { ffmpeg, media, progress, .. } = *context;
        let track =
            raw_track_of(recipe, media)?.ok_or_else(|| Error::bad_input("A world model needs a drive to follow."))?;
        let mut world =
            World::open(&context.rig.setup, recipe, ffmpeg, media, context.models, &progress.part(0, 0, 1))?;
        let rate = world.spec.rate;
        let frames = (recipe.rate.seconds(recipe.frames) * rate.fps() - 1e-6).ceil() as u32;
        let (track, mut writer) = (track.fitted(rate, frames), world.writer(ffmpeg, context.scratch)?);
        writer.write(&Frame::from_rgb(world.picture()))?;
        for frame in &track.frames[..track.frames.len() - 1] {
            progress.step(writer.frames(), frames)?;
            world.step(&frame.action, progress)?;
            writer.write(&Frame::from_rgb(world.picture()))?;
        }
        Ok(writer.finish()?)
    }

    fn check(&self, rig: &Rig, _: &Recipe) -> Result<Vec<String>> {
        rig.setup.run.as_ref().map(|_| command::find_program(&rig.setup)).transpose().map(|_| Vec::new())
    }

    fn test(&self, rig: &Rig, _: &ModelPreset, _: Option<Key>) -> Vec<Diagnosis> {
        let greeted = |_| Program::start(&rig.setup, Rate::FILM, &Progress::default());
        Vec::from_iter(
            rig.setup
                .run
                .as_ref()
                .map(greeted)
                .map(|started| Diagnosis::of("Program", started.map(|(_, spec)| spec.summary()))),
        )
    }
}

/// Loads a generator's ONNX file, or the sample, and says what it found.
pub fn test_graph(setup: &Setup, models: &dyn Models) -> Result<String> {
    let (size, rate) = (setup.size.unwrap_or(USUAL_BOUNDS), Rate::FILM);
    let (mut graph, mut spec) = WorldGraph::open(&models.store()?, setup.model.as_deref().map(Path::new), size, rate)?;
    spec.set_defaults(&setup.settings)?;
    graph.step(&CameraAction::default(), &spec.values(&BTreeMap::new()), &|| false).map(|_| spec.summary())
}

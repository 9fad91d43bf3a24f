//! An action-conditioned model as one ONNX graph, which is given a frame and an action, and gives the next frame.

use std::{collections::BTreeMap, path::Path};

use image::RgbImage;
use shotlock_model::{
    Error, Result,
    drive::{CameraAction, KEYS},
    media::Size,
    time::Rate,
    world::{Control, ControlValues, WorldSpec},
};

use crate::{
    ModelStore, Runtime,
    diffusion::noise::Noise,
    graph::{Array, Graph, IsCancelled, planes},
};

/// The model that `assets/scripts/world/fit.py` trained.
pub const SAMPLE: &[u8] = include_bytes!("../../../assets/models/world.onnx");

const FRAME: &str = "frame";
const ACTION: &str = "action";
const START: &str = "start";
const NOISE: &str = "noise";
/// An output with this before an input's name is that input at the next step.
const NEXT: &str = "next_";
const ACTION_VALUES: usize = KEYS.len() + 2;
const MOST_VALUES: usize = 1 << 28;

pub struct WorldGraph {
    graph: Graph,
    inputs: BTreeMap<String, Array>,
    /// The inputs that come from the outputs of the step before. The frame is the first.
    carried: Vec<String>,
    /// Each input's shape at the start. One with an open side, such as a cache, may grow.
    shapes: BTreeMap<String, Vec<usize>>,
    noise: Noise,
    steps: u32,
}

fn zeros(name: &str, shape: Vec<usize>) -> Result<Array> {
    let count = shape.iter().try_fold(1, |count: usize, &side| count.checked_mul(side)).filter(|&it| it <= MOST_VALUES);
    let count =
        count.ok_or_else(|| Error::bad_input(format!("its input \"{name}\" has over {MOST_VALUES} numbers.")))?;
    Ok(Array { shape, values: vec![0.0; count] })
}

/// An open side is as long as the frame's side of the same name. Any other is 1.
fn shape_at_the_start(graph: &Graph, input: &str, picture: &[usize]) -> Vec<usize> {
    let (names, of_the_frame) = (graph.side_names(input), graph.side_names(FRAME));
    let shared = |axis: usize| {
        let name = names.get(axis).filter(|name| !name.is_empty())?;
        picture.get(of_the_frame.iter().position(|it| it == name)?).copied()
    };
    let sides = graph.shape_of(input).unwrap_or_default().into_iter().enumerate();
    sides.map(|(axis, side)| side.or_else(|| shared(axis)).unwrap_or(1)).collect()
}

fn spec_of(graph: &Graph, size: Size, rate: Rate) -> Result<WorldSpec> {
    let size = match graph.shape_of(FRAME).as_deref() {
        Some(&[None | Some(1), None | Some(3), height, width]) => {
            let side = |own: Option<usize>, usual| own.map_or(usual, |own| own.try_into().unwrap_or(u32::MAX));
            Size::new(side(width, size.width), side(height, size.height))
        }
        _ => return Err(Error::bad_input("it has no input \"frame\" of the shape [1, 3, height, width].")),
    };
    let unreadable =
        |key: &str, cause: String| Error::bad_input(format!("its metadata \"{key}\" cannot be read: {cause}."));
    let fps = graph.metadata("fps").map(|text| text.trim().parse::<f64>()).transpose();
    let controls = graph.metadata("controls").map(|json| serde_json::from_str::<Vec<Control>>(&json)).transpose();
    let fps = fps.map_err(|cause| unreadable("fps", cause.to_string()))?;
    WorldSpec::new(
        size,
        fps,
        rate,
        controls.map_err(|cause| unreadable("controls", cause.to_string()))?.unwrap_or_default(),
    )
}

impl WorldGraph {
    /// With no `path`, this opens the sample. `size` and `rate` are for a model that leaves them open.
    pub fn open(store: &ModelStore, path: Option<&Path>, size: Size, rate: Rate) -> Result<(Self, WorldSpec)> {
        let runtime = Runtime::load(store)?;
        let graph =
            path.map_or_else(|| Graph::of_bytes(&runtime, SAMPLE, "the sample"), |path| Graph::open(&runtime, path))?;
        Self::checked(graph, size, rate).map_err(|error| error.about(path.unwrap_or(Path::new("The sample")).display()))
    }

    fn checked(graph: Graph, size: Size, rate: Rate) -> Result<(Self, WorldSpec)> {
        let (spec, outputs) = (spec_of(&graph, size, rate)?, graph.outputs());
        let picture = vec![1, 3, spec.size.height as usize, spec.size.width as usize];
        let (mut inputs, mut carried) = (BTreeMap::new(), Vec::new());
        for name in graph.inputs() {
            let own = shape_at_the_start(&graph, &name, &picture);
            let is_given =
                [ACTION, START, NOISE].contains(&name.as_str()) || spec.controls.iter().any(|it| it.name == name);
            if !is_given && !outputs.contains(&format!("{NEXT}{name}")) {
                return Err(Error::bad_input(format!(
                    "its input \"{name}\" is not among its controls, and has no output \"{NEXT}{name}\" to feed it."
                )));
            }
            inputs.insert(
                name.clone(),
                zeros(&name, if name == FRAME || name == START { picture.clone() } else { own })?,
            );
            carried.extend((!is_given).then_some(name));
        }
        carried.sort_by_key(|name| name != FRAME);
        if inputs.get(ACTION).is_none_or(|action| action.values.len() != ACTION_VALUES) {
            return Err(Error::bad_input(format!("it has no input \"action\" of the shape [1, {ACTION_VALUES}].")));
        }
        let is_an_input =
            |name: &String| inputs.contains_key(name) && ![FRAME, ACTION, START, NOISE].contains(&name.as_str());
        if let Some(Control { name, .. }) = spec.controls.iter().find(|control| !is_an_input(&control.name)) {
            return Err(Error::bad_input(format!("its control \"{name}\" has no input of its own by that name.")));
        }
        let shapes = inputs.iter().map(|(name, array)| (name.clone(), array.shape.clone())).collect();
        Ok((Self { graph, inputs, carried, shapes, noise: Noise(0), steps: 0 }, spec))
    }

    /// Starts again from a picture of the model's size, with an empty memory.
    pub fn reset(&mut self, picture: &RgbImage, seed: u64) {
        (self.noise, self.steps) = (Noise(seed), 0);
        for (name, array) in &mut self.inputs {
            match name.as_str() {
                FRAME | START => *array = planes(picture, [0.0; 3], [1.0; 3]),
                _ => *array = Array::new(&self.shapes[name], vec![0.0; self.shapes[name].iter().product()]),
            }
        }
    }

    pub fn step(
        &mut self,
        action: &CameraAction,
        controls: &ControlValues,
        is_cancelled: IsCancelled,
    ) -> Result<RgbImage> {
        for (name, array) in &mut self.inputs {
            let keys = KEYS.chars().map(|key| f32::from(action.holds(key)));
            match (name.as_str(), controls.get(name)) {
                (ACTION, _) => array.values = keys.chain(action.look.map(|turn| turn as f32)).collect(),
                (NOISE, _) => array.values = self.noise.draw(array.values.len()),
                (_, Some(&value)) => array.values.fill(value as f32),
                _ => {}
            }
        }
        let inputs = Vec::from_iter(self.inputs.iter().map(|(name, array)| (name.as_str(), array)));
        let wanted = Vec::from_iter(self.carried.iter().map(|name| format!("{NEXT}{name}")));
        let made = self.graph.run_for(&inputs, &Vec::from_iter(wanted.iter().map(String::as_str)), is_cancelled)?;
        self.steps += 1;
        let (frame, shape) = (&made[0], &self.shapes[FRAME]);
        let fault = |what: String| Err(Error::failed(format!("The model's \"{NEXT}{FRAME}\" {what}.")));
        if frame.shape != *shape {
            return fault(format!("has the shape {:?}, and not {shape:?}", frame.shape));
        }
        if frame.values.iter().any(|value| value.is_nan()) {
            return fault(format!("holds NaN at step {}", self.steps));
        }
        self.inputs.extend(self.carried.iter().cloned().zip(made));
        let Array { shape, values } = &self.inputs[FRAME];
        let (width, plane) = (shape[3], shape[2] * shape[3]);
        let level = |at: usize| (values[at] * 255.0 + 0.5) as u8;
        let pixel =
            |x: u32, y: u32| [0, 1, 2].map(|channel| level(channel * plane + y as usize * width + x as usize)).into();
        Ok(RgbImage::from_fn(width as u32, shape[2] as u32, pixel))
    }
}

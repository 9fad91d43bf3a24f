//! A graph that somebody else exported, whose inputs may be of any numeric type.

use std::{
    collections::HashMap,
    path::Path,
    sync::mpsc::{self, RecvTimeoutError},
    time::Duration,
};

use half::f16;
use ort::{
    session::{RunOptions, Session},
    value::{DynValue, Tensor, TensorElementType, ValueType},
};
use shotlock_model::{Error, Result};

use crate::{Runtime, runtime::failed};

const CANCEL_POLL: Duration = Duration::from_millis(100);

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Array {
    pub shape: Vec<usize>,
    pub values: Vec<f32>,
}

impl Array {
    pub fn new(shape: &[usize], values: Vec<f32>) -> Self {
        Self { shape: shape.into(), values }
    }

    /// Stacks the two arrays as one batch.
    pub(crate) fn stacked(&self, other: &Self) -> Self {
        let mut shape = self.shape.clone();
        shape[0] += other.shape[0];
        Self { shape, values: [&self.values[..], &other.values].concat() }
    }
}

pub(crate) struct Graph {
    session: Session,
    /// The name is used in error messages.
    name: String,
}

/// Says whether the work has been cancelled.
pub type IsCancelled<'a> = &'a (dyn Fn() -> bool + Sync);

impl Graph {
    pub fn open(runtime: &Runtime, path: &Path) -> Result<Self> {
        let session = runtime.session_of_file(path).map_err(|error| error.about(path.display()))?;
        Ok(Self { session, name: path.display().to_string() })
    }

    /// Opens a graph that holds all of its weights.
    pub(crate) fn of_bytes(runtime: &Runtime, bytes: &[u8], name: &str) -> Result<Self> {
        Ok(Self { session: runtime.session(bytes, Path::new("."))?, name: name.into() })
    }

    /// What the exporter has noted under this key.
    pub(crate) fn metadata(&self, key: &str) -> Option<String> {
        self.session.metadata().ok()?.custom(key).filter(|text| !text.is_empty())
    }

    pub(crate) fn inputs(&self) -> Vec<String> {
        self.session.inputs().iter().map(|outlet| outlet.name().into()).collect()
    }

    /// A side that the graph leaves open is `None`.
    pub(crate) fn shape_of(&self, input: &str) -> Option<Vec<Option<usize>>> {
        let outlet = self.session.inputs().iter().find(|outlet| outlet.name() == input)?;
        Some(outlet.dtype().tensor_shape()?.iter().map(|&side| side.try_into().ok().filter(|&side| side > 0)).collect())
    }

    /// The name that the graph gives each side of an input. A side that has none has an empty one.
    pub(crate) fn side_names(&self, input: &str) -> Vec<String> {
        match self.session.inputs().iter().find(|outlet| outlet.name() == input).map(|outlet| outlet.dtype()) {
            Some(ValueType::Tensor { dimension_symbols, .. }) => dimension_symbols.to_vec(),
            _ => Vec::new(),
        }
    }

    pub fn outputs(&self) -> Vec<String> {
        self.session.outputs().iter().map(|outlet| outlet.name().into()).collect()
    }

    /// Gives the graph those of `inputs` that it has, and returns the outputs named in `wanted`.
    pub fn run<const N: usize>(
        &mut self,
        inputs: &[(&str, &Array)],
        wanted: [&str; N],
        is_cancelled: IsCancelled,
    ) -> Result<[Array; N]> {
        let mut arrays = self.run_for(inputs, &wanted, is_cancelled)?.into_iter();
        Ok(wanted.map(|_| arrays.next().unwrap_or_default()))
    }

    pub(crate) fn run_for(
        &mut self,
        inputs: &[(&str, &Array)],
        wanted: &[&str],
        is_cancelled: IsCancelled,
    ) -> Result<Vec<Array>> {
        let mut fed = HashMap::new();
        for outlet in self.session.inputs() {
            let unknown =
                || failed(format_args!("{} asks for \"{}\", which Shotlock cannot give", self.name, outlet.name()));
            let (_, array) = inputs.iter().find(|(name, _)| *name == outlet.name()).ok_or_else(unknown)?;
            fed.insert(outlet.name().to_owned(), tensor(array, outlet.dtype().tensor_type()).map_err(failed)?);
        }
        let options = RunOptions::new().map_err(failed)?;
        let (running, ended) = mpsc::channel::<()>();
        // One step can take a minute on a CPU.
        let outputs = std::thread::scope(|scope| {
            let options = &options;
            scope.spawn(move || {
                while ended.recv_timeout(CANCEL_POLL) == Err(RecvTimeoutError::Timeout) {
                    is_cancelled().then(|| options.terminate());
                }
            });
            let _running = running;
            self.session.run_with_options(fed, options)
        });
        let outputs = outputs
            .map_err(|cause| if is_cancelled() { Error::cancelled() } else { failed(cause).about(&self.name) })?;
        let array = |&name: &&str| {
            let output = outputs.get(name).ok_or_else(|| failed(format_args!("{} gives no \"{name}\"", self.name)))?;
            array_of(output).map_err(|cause| failed(format_args!("{}, \"{name}\": {cause}", self.name)))
        };
        wanted.iter().map(array).collect()
    }
}

fn tensor(Array { shape, values }: &Array, element: Option<TensorElementType>) -> ort::Result<DynValue> {
    macro_rules! cast {
        ($convert:expr) => {
            Tensor::from_array((shape.clone(), values.iter().copied().map($convert).collect::<Vec<_>>()))?.into_dyn()
        };
    }
    Ok(match element {
        Some(TensorElementType::Float16) => cast!(f16::from_f32),
        Some(TensorElementType::Float64) => cast!(f64::from),
        Some(TensorElementType::Int32) => cast!(|value| value.round() as i32),
        Some(TensorElementType::Int64) => cast!(|value| value.round() as i64),
        _ => cast!(|value| value),
    })
}

fn array_of(output: &DynValue) -> ort::Result<Array> {
    macro_rules! cast {
        ($convert:expr) => {
            output.try_extract_tensor().map(|(shape, values)| (shape, values.iter().copied().map($convert).collect()))
        };
    }
    let (shape, values) = match output.dtype().tensor_type() {
        Some(TensorElementType::Float16) => cast!(f16::to_f32),
        Some(TensorElementType::Float64) => cast!(|value: f64| value as f32),
        Some(TensorElementType::Int32) => cast!(|value: i32| value as f32),
        Some(TensorElementType::Int64) => cast!(|value: i64| value as f32),
        _ => output.try_extract_tensor::<f32>().map(|(shape, values)| (shape, values.to_vec())),
    }?;
    Ok(Array { shape: shape.iter().map(|&side| side as usize).collect(), values })
}

/// One plane for each of red, green and blue, less `mean` and over `spread`.
pub(crate) fn planes(picture: &image::RgbImage, mean: [f32; 3], spread: [f32; 3]) -> Array {
    let plane = |channel: usize| {
        picture.pixels().map(move |pixel| (f32::from(pixel[channel]) / 255.0 - mean[channel]) / spread[channel])
    };
    Array::new(&[1, 3, picture.height() as usize, picture.width() as usize], (0..3).flat_map(plane).collect())
}

//! Stable Diffusion and its kin, from a folder that diffusers or Optimum exported to ONNX.

pub(crate) mod noise;
mod sampler;
mod schedule;
mod text;

use std::{
    fs,
    path::{Path, PathBuf},
};

use image::{Rgb32FImage, RgbImage};
use serde_json::Value;
use shotlock_model::{Error, Result, error::AtPath, media::Size};

pub use self::schedule::Method;
use self::{
    noise::Noise,
    sampler::Sampler,
    schedule::{Config, Schedule},
    text::{Encoded, TextEncoder},
};
pub use crate::graph::IsCancelled;
use crate::{
    ModelStore, Runtime,
    graph::{Array, Graph, planes},
    runtime::failed,
};

/// The folders that every such model has.
pub const NEEDED: [&str; 3] = ["text_encoder", "unet", "vae_decoder"];
/// Each side of the picture is this many times that of its latents.
const SHRINK: u32 = 8;
const LATENT_CHANNELS: usize = 4;
const GUIDANCE_FEATURES: usize = 256;

pub struct Painting<'a> {
    pub prompt: &'a str,
    pub avoid: &'a str,
    /// Sides are multiples of 8.
    pub size: Size,
    pub seed: u64,
    /// The steps, the guidance and the scheduler follow the model where they are `None`.
    pub steps: Option<usize>,
    pub guidance: Option<f64>,
    pub scheduler: Option<Method>,
    /// A picture of `size` to start from, and how much of it noise replaces, from 0 to 1.
    pub start: Option<(&'a RgbImage, f64)>,
}

pub struct Pipeline {
    runtime: Runtime,
    folder: PathBuf,
    encoders: Vec<TextEncoder>,
    unet: Graph,
    decoder: Graph,
    /// The encoder is loaded when it is first needed.
    encoder: Option<Graph>,
    config: Config,
    latent_scale: f32,
    zeroes_empty_negative: bool,
    /// The texts last encoded, with their number of pieces. A shot's takes share a prompt, and a film a negative.
    encoded: Vec<((String, usize), Encoded)>,
}

fn read_json(path: &Path) -> Result<Value> {
    let bytes = fs::read(path).at(path)?;
    serde_json::from_str(&shotlock_support::text::decode(&bytes).text)
        .map_err(|cause| Error::bad_input(format!("it is not JSON ({cause}).")).about(path.display()))
}

fn graph_in(runtime: &Runtime, folder: &Path, part: &str) -> Result<Graph> {
    Graph::open(runtime, &folder.join(part).join("model.onnx"))
}

/// Says what a folder lacks, without loading anything.
pub fn check_folder(folder: &Path) -> Result<()> {
    let graphs = NEEDED.iter().map(|part| format!("{part}/model.onnx"));
    let others = ["tokenizer/vocab.json", "tokenizer/merges.txt", "scheduler/scheduler_config.json"].map(String::from);
    let missing: Vec<_> = graphs.chain(others).filter(|name| !folder.join(name).is_file()).collect();
    if missing.is_empty() {
        return Ok(());
    }
    let cause = format!("it lacks {}. Export the model with `optimum-cli export onnx`.", missing.join(", "));
    Err(Error::bad_input(cause).about(folder.display()))
}

impl Pipeline {
    pub fn load(store: &ModelStore, folder: &Path) -> Result<Self> {
        check_folder(folder)?;
        let (runtime, schedule) = (Runtime::load(store)?, folder.join("scheduler/scheduler_config.json"));
        let config = serde_json::from_value(read_json(&schedule)?)
            .map_err(|cause| Error::bad_input(format!("{cause}.")).about(schedule.display()))?;
        let is_xl = folder.join("text_encoder_2").is_dir();
        let suffixes = &["", "_2"][..if is_xl { 2 } else { 1 }];
        let setting = |file: &str, name: &str| read_json(&folder.join(file)).unwrap_or_default()[name].clone();
        let scale = ["vae_decoder", "vae"]
            .iter()
            .find_map(|it| setting(&format!("{it}/config.json"), "scaling_factor").as_f64());
        // Much of loading runs on one core.
        let (unet, rest) = std::thread::scope(|scope| {
            let unet = scope.spawn(|| graph_in(&runtime, folder, "unet"));
            let encoders =
                suffixes.iter().map(|suffix| TextEncoder::open(&runtime, folder, suffix)).collect::<Result<_>>();
            let decoder = graph_in(&runtime, folder, "vae_decoder");
            (unet.join().unwrap_or_else(|cause| std::panic::resume_unwind(cause)), (encoders, decoder))
        });
        Ok(Self {
            runtime,
            folder: folder.into(),
            encoders: rest.0?,
            unet: unet?,
            decoder: rest.1?,
            encoder: None,
            config,
            latent_scale: scale.unwrap_or(if is_xl { 0.13025 } else { 0.18215 }) as f32,
            zeroes_empty_negative: is_xl && setting("model_index.json", "force_zeros_for_empty_prompt") != false,
            encoded: Vec::new(),
        })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Paints a picture with values from 0 to 1. `on_step` is told how many steps are done of how many, and can stop
    /// the run by returning an error.
    pub fn paint(
        &mut self,
        painting: &Painting,
        on_step: &dyn Fn(u32, u32) -> Result<()>,
        is_cancelled: IsCancelled,
    ) -> Result<Rgb32FImage> {
        let method = painting.scheduler.map_or_else(|| self.config.class.parse(), Ok)?;
        let distilled = self.unet.shape_of("timestep_cond").map(|shape| shape.last().copied().flatten());
        // Turbo models are the ones that ship with trailing timesteps.
        let (steps, guidance) = match method {
            Method::Lcm => (4, if distilled.is_some() { 8.0 } else { 1.0 }),
            _ if self.config.timestep_spacing.as_deref() == Some("trailing") => (4, 1.0),
            _ => (25, 7.5),
        };
        let (steps, guidance) = (painting.steps.unwrap_or(steps), painting.guidance.unwrap_or(guidance));
        let schedule = Schedule::new(&self.config, method, steps, painting.start.map(|(_, strength)| strength))?;
        let total = schedule.levels.len() as u32 + 1;
        on_step(0, total)?;

        let is_guided = guidance > 1.0 && distilled.is_none();
        let texts = self.conditions(painting, is_guided, is_cancelled)?;
        let Size { width, height } = painting.size;
        let shape = [1, LATENT_CHANNELS, (height / SHRINK) as usize, (width / SHRINK) as usize];
        let start = painting.start.map(|(picture, _)| self.latents_of(picture, shape, is_cancelled)).transpose()?;
        let mut sampler = Sampler::new(schedule, Noise(painting.seed), shape.iter().product(), start.as_deref());
        let frame = Array::new(&[1, 6], [height, width, 0, 0, height, width].map(|side| side as f32).into());
        let strength = guidance_features(guidance, distilled.flatten().unwrap_or(GUIDANCE_FEATURES));
        for nth in 0..sampler.schedule.levels.len() {
            let (latents, timestep) = (Array::new(&shape, sampler.scaled()), sampler.schedule.levels[nth].timestep);
            let output = match self.predict(&latents, timestep, &texts, [&frame, &strength], is_cancelled)? {
                both if is_guided => {
                    let (unwanted, wanted) = both.split_at(both.len() / 2);
                    unwanted.iter().zip(wanted).map(|(away, toward)| away + guidance as f32 * (toward - away)).collect()
                }
                alone => alone,
            };
            sampler.step(nth, &output);
            on_step(nth as u32 + 1, total)?;
        }
        self.picture_of(Array::new(&shape, sampler.scaled()), is_cancelled)
    }

    /// Encodes the negative, where it is used, and the prompt, both to the same length.
    fn conditions(&mut self, painting: &Painting, is_guided: bool, is_cancelled: IsCancelled) -> Result<Vec<Encoded>> {
        let texts = &[painting.avoid, painting.prompt][usize::from(!is_guided)..];
        let mut length = 1;
        for (encoder, text) in self.encoders.iter().flat_map(|encoder| texts.iter().map(move |text| (encoder, text))) {
            length = length.max(encoder.pieces(text)?.len());
        }
        let mut all = Vec::new();
        for (nth, &text) in texts.iter().enumerate() {
            let key = (text.to_owned(), length);
            let known = self.encoded.iter().find(|(known, _)| *known == key).map(|(_, encoded)| encoded.clone());
            let mut encoded = known.map_or_else(|| self.encode(text, length, is_cancelled), Ok)?;
            if is_guided && nth == 0 && text.is_empty() && self.zeroes_empty_negative {
                encoded.tokens.values.fill(0.0);
                encoded.pooled.values.fill(0.0);
            }
            all.push((key, encoded));
        }
        self.encoded.clone_from(&all);
        Ok(all.into_iter().map(|(_, encoded)| encoded).collect())
    }

    fn encode(&mut self, text: &str, length: usize, is_cancelled: IsCancelled) -> Result<Encoded> {
        let (is_xl, mut pieces) = (self.encoders.len() > 1, vec![Vec::new(); length]);
        for encoder in &mut self.encoders {
            let ids = encoder.pieces(text)?;
            for (nth, piece) in pieces.iter_mut().enumerate() {
                piece.push(encoder.encode(ids.get(nth).map_or(&[], Vec::as_slice), is_xl, is_cancelled)?);
            }
        }
        let mut encoded = text::joined(&pieces);
        if matches!(self.unet.shape_of("encoder_hidden_states").as_deref(), Some([_, Some(_), _])) {
            encoded.tokens = text::averaged(&encoded.tokens);
        }
        Ok(encoded)
    }

    /// One output for each of `texts`, in one batch where the UNet allows it.
    fn predict(
        &mut self,
        latents: &Array,
        timestep: f64,
        texts: &[Encoded],
        [frame, strength]: [&Array; 2],
        is_cancelled: IsCancelled,
    ) -> Result<Vec<f32>> {
        let is_single = matches!(self.unet.shape_of("sample").as_deref(), Some([Some(1), ..]));
        let mut outputs = Vec::new();
        for batch in texts.chunks(if is_single { 1 } else { 2 }) {
            let each = |part: &dyn Fn(&Encoded) -> Array| {
                batch
                    .iter()
                    .map(part)
                    .filter(|it| !it.shape.is_empty())
                    .reduce(|all, next| all.stacked(&next))
                    .unwrap_or_default()
            };
            let timestep = match self.unet.shape_of("timestep").as_deref() {
                Some([]) => Array::new(&[], vec![timestep as f32]),
                _ => Array::new(&[1], vec![timestep as f32]),
            };
            let inputs = [
                ("sample", &each(&|_| latents.clone())),
                ("timestep", &timestep),
                ("encoder_hidden_states", &each(&|text| text.tokens.clone())),
                ("text_embeds", &each(&|text| text.pooled.clone())),
                ("time_ids", &each(&|_| frame.clone())),
                ("timestep_cond", strength),
            ];
            let name = self.unet.outputs().into_iter().next().unwrap_or_default();
            let [output] = self.unet.run(&inputs, [&name], is_cancelled)?;
            outputs.extend(output.values);
        }
        let is_whole = outputs.len() == latents.values.len() * texts.len();
        is_whole.then_some(outputs).ok_or_else(|| failed("the UNet's output has another shape than its input"))
    }

    /// Newer exports give a mean and a spread, of which the mean comes first. Older ones give a sample.
    fn latents_of(&mut self, picture: &RgbImage, shape: [usize; 4], is_cancelled: IsCancelled) -> Result<Vec<f32>> {
        let encoder = match &mut self.encoder {
            Some(encoder) => encoder,
            none => none.insert(graph_in(&self.runtime, &self.folder, "vae_encoder")?),
        };
        let name = encoder.outputs().into_iter().next().unwrap_or_default();
        let [output] = encoder.run(&[("sample", &planes(picture, [0.5; 3], [0.5; 3]))], [&name], is_cancelled)?;
        let mean = output.values.get(..shape.iter().product()).ok_or_else(|| failed("the VAE gave too few latents"))?;
        Ok(mean.iter().map(|value| value * self.latent_scale).collect())
    }

    fn picture_of(&mut self, mut latents: Array, is_cancelled: IsCancelled) -> Result<Rgb32FImage> {
        latents.values.iter_mut().for_each(|value| *value /= self.latent_scale);
        let [Array { shape, values }] = self.decoder.run(&[("latent_sample", &latents)], ["sample"], is_cancelled)?;
        let [1, 3, height, width] = shape[..] else { return Err(failed("the VAE gave no picture")) };
        if !values.iter().all(|value| value.is_finite()) {
            return Err(failed("its numbers overflowed. Use an export with 32-bit weights"));
        }
        let level = |channel: usize, x: u32, y: u32| values[(channel * height + y as usize) * width + x as usize];
        let pixel = |x, y| [0, 1, 2].map(|channel| (level(channel, x, y) / 2.0 + 0.5).clamp(0.0, 1.0)).into();
        Ok(Rgb32FImage::from_fn(width as u32, height as u32, pixel))
    }
}

/// A distilled model is told its guidance, as sines and cosines.
fn guidance_features(guidance: f64, count: usize) -> Array {
    let half = count / 2;
    let angles = || (0..half).map(|nth| (guidance - 1.0) * 1000.0 / 10_000_f64.powf(nth as f64 / (half as f64 - 1.0)));
    let features = angles().map(f64::sin).chain(angles().map(f64::cos)).chain([0.0]);
    Array::new(&[1, count], features.take(count).map(|value| value as f32).collect())
}

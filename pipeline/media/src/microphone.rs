//! Records the system's usual microphone, through FFmpeg.

use std::{
    sync::{Arc, Mutex, PoisonError},
    thread,
};

use shotlock_model::{Error, Result};

use crate::{Ffmpeg, SAMPLE_RATE, child::Child};

/// Samples are read a twentieth of a second at a time.
const BLOCK: usize = SAMPLE_RATE as usize / 20;
pub const MOST_RECORDED_SECONDS: u32 = 20 * 60;

/// It stops when it is dropped.
pub struct Microphone(Arc<Mutex<Vec<f32>>>);

/// Each is one of FFmpeg's input formats, with its name for the usual device.
fn inputs(ffmpeg: &Ffmpeg) -> Result<Vec<(&'static str, String)>> {
    Ok(match std::env::consts::OS {
        "macos" => vec![("avfoundation", ":default".into())],
        // DirectShow has no usual device, so the first one is taken.
        "windows" => {
            let (_, listed) = Child::output(ffmpeg.command().args([
                "-v",
                "info",
                "-list_devices",
                "true",
                "-f",
                "dshow",
                "-i",
                "none",
            ]))?;
            let name = |line: &String| Some(format!("audio={}", line.strip_suffix("\" (audio)")?.split_once('"')?.1));
            listed.complaints.iter().filter_map(name).map(|name| ("dshow", name)).collect()
        }
        _ => vec![("pulse", "default".into()), ("alsa", "default".into())],
    })
}

/// Gives `None` once the device has no more.
fn next_block(child: &mut Child) -> Option<Vec<f32>> {
    let mut block = vec![0.0_f32; BLOCK];
    (child.read_up_to(bytemuck::cast_slice_mut(&mut block)).ok()? == BLOCK * size_of::<f32>()).then_some(block)
}

impl Microphone {
    /// Blocks until the first sound has come.
    pub fn start(ffmpeg: &Ffmpeg) -> Result<Self> {
        for (format, device) in inputs(ffmpeg)? {
            let mut command = ffmpeg.command();
            command.args(["-fflags", "nobuffer", "-analyzeduration", "0", "-f", format, "-i", &device]);
            command.args(["-ac", "1", "-ar", &SAMPLE_RATE.to_string(), "-flush_packets", "1", "-f", "f32le", "pipe:1"]);
            let mut child = Child::spawn(&mut command)?;
            let Some(first) = next_block(&mut child) else { continue };
            let samples = Arc::new(Mutex::new(first));
            let shared = Arc::downgrade(&samples);
            thread::spawn(move || {
                while let Some((block, samples)) = next_block(&mut child).zip(shared.upgrade()) {
                    let mut samples = samples.lock().unwrap_or_else(PoisonError::into_inner);
                    if samples.len() >= (MOST_RECORDED_SECONDS * SAMPLE_RATE) as usize {
                        return;
                    }
                    samples.extend(block);
                }
            });
            return Ok(Self(samples));
        }
        Err(Error::not_found(
            "No microphone could be opened. Plug one in, make it the system's input, and let Shotlock use it.",
        ))
    }

    /// For how many seconds it has recorded, and the peak of the last moment from 0 to 1.
    pub fn level(&self) -> (f64, f32) {
        let samples = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let peak = samples.iter().rev().take(2 * BLOCK).fold(0.0, |peak, sample| sample.abs().max(peak));
        (samples.len() as f64 / f64::from(SAMPLE_RATE), peak)
    }

    /// Gives mono samples at [`SAMPLE_RATE`].
    pub fn stop(self) -> Vec<f32> {
        std::mem::take(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

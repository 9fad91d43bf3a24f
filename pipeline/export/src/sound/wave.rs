//! A sound's peaks and beats. The beats are tracked as Ellis does it: a tempo from the onsets' autocorrelation, then
//! the chain of onsets that keeps nearest to it.

use std::{f32::consts::TAU, path::Path};

use rustfft::{FftPlanner, num_complex::Complex32};
use shotlock_media::{Ffmpeg, SAMPLE_RATE, SoundReader};
use shotlock_model::Result;
use shotlock_timeline::cut::Wave;

use super::CHANNELS;

const HOP: usize = 480;
const WINDOW: usize = 2048;
const HOPS_A_SECOND: f64 = SAMPLE_RATE as f64 / HOP as f64;
/// The edges of the bands, in bins. They widen as they rise, so that a drum counts as much as a cymbal.
const BANDS: [usize; 17] = [1, 3, 5, 8, 12, 17, 24, 34, 48, 68, 96, 136, 192, 272, 384, 544, 768];
/// In these bins, from 190 Hz to 2 kHz, the pitches are told apart.
const PITCHED_BINS: std::ops::Range<usize> = 8..86;
const HOPS_A_TONE: usize = 5;
/// From 200 to 50 beats a minute, with 120 the likeliest.
const PERIODS: std::ops::RangeInclusive<usize> = 30..=120;
const USUAL_PERIOD: f32 = 50.0;
const TIGHTNESS: f32 = 100.0;
/// Below `LEAST_ONSET` the sound has no onsets, and below `LEAST_PULSE` its onsets keep no time.
const LEAST_ONSET: f32 = 0.05;
const LEAST_PULSE: f32 = 0.12;
/// An onset is strongest about this long after it enters the window.
const LAG_HOPS: f64 = 0.4;

/// Also returns the sound's length in seconds.
pub fn wave_of(ffmpeg: &Ffmpeg, path: &Path, tracks: &[shotlock_model::sound::SoundTrack]) -> Result<(Wave, f64)> {
    let (mut reader, fft) =
        (SoundReader::playing(ffmpeg, path, tracks, None, 0.0, 1.0)?, FftPlanner::new().plan_fft_forward(WINDOW));
    let taper: Vec<_> = (0..WINDOW).map(|at| 0.5 - 0.5 * (TAU * at as f32 / WINDOW as f32).cos()).collect();
    let (mut hop, mut window, mut before) = ([0.0; HOP * CHANNELS], vec![0.0; WINDOW], [0.0; BANDS.len() - 1]);
    let (mut peaks, mut onsets, mut samples) = (Vec::new(), Vec::new(), 0);
    let hertz = |bin: usize| bin as f32 * SAMPLE_RATE as f32 / WINDOW as f32;
    let pitches: Vec<_> =
        PITCHED_BINS.map(|bin| (bin, (12.0 * (hertz(bin) / 27.5).log2()).round() as usize % 12)).collect();
    let mut tones = Vec::<[f32; 13]>::new();
    while let read @ 1.. = reader.read(&mut hop)? {
        samples += read / CHANNELS;
        hop[read..].fill(0.0);
        peaks.push(hop.iter().fold(0.0, |peak, sample| sample.abs().max(peak)));
        window.drain(..HOP);
        window.extend(hop.chunks(CHANNELS).map(|pair| pair[0] + pair[1]));
        let mut spectrum: Vec<_> =
            window.iter().zip(&taper).map(|(sample, taper)| Complex32::from(sample * taper)).collect();
        fft.process(&mut spectrum);
        let level = |band: usize| {
            spectrum[BANDS[band]..BANDS[band + 1]].iter().map(Complex32::norm_sqr).sum::<f32>().sqrt().ln_1p()
        };
        let now: [f32; BANDS.len() - 1] = std::array::from_fn(level);
        onsets.push(now.iter().zip(before).map(|(now, before)| (now - before).max(0.0)).sum());
        before = now;
        let mut tone = [0.0; 13];
        pitches.iter().for_each(|&(bin, pitch)| tone[pitch] += spectrum[bin].norm_sqr());
        tone[12] = window.iter().map(|sample| sample * sample).sum::<f32>() / WINDOW as f32;
        // Five hops share an entry, which keeps an hour of music small.
        if onsets.len() % HOPS_A_TONE == 1 {
            tones.push([0.0; 13]);
        }
        tones.iter_mut().rev().take(1).flatten().zip(tone).for_each(|(sum, own)| *sum += own);
    }
    let hops_a_peak = (HOPS_A_SECOND as u32 / Wave::PEAKS_A_SECOND) as usize;
    let peaks =
        peaks.chunks(hops_a_peak).map(|some| (some.iter().copied().fold(0.0, f32::max) * 255.0) as u8).collect();
    let beats = beats(onsets);
    let ends = beats.iter().skip(1).copied().chain([f64::MAX]);
    let tones = beats.iter().zip(ends).map(|(&from, to)| tone_between(&tones, [from, to])).collect();
    Ok((Wave { peaks, beats, tones }, samples as f64 / f64::from(SAMPLE_RATE)))
}

/// An entry of [`Wave::tones`], from the sums that lie between two times.
fn tone_between(tones: &[[f32; 13]], seconds: [f64; 2]) -> [u8; 13] {
    let [from, to] = seconds.map(|at| ((at * HOPS_A_SECOND) as usize / HOPS_A_TONE).min(tones.len()));
    let sums: [f32; 13] = std::array::from_fn(|nth| tones[from..to].iter().map(|tone| tone[nth]).sum());
    let strongest = sums[..12].iter().copied().fold(f32::MIN_POSITIVE, f32::max);
    let level_db = 10.0 * (sums[12] / ((to - from).max(1) * HOPS_A_TONE) as f32).log10();
    std::array::from_fn(
        |nth| if nth < 12 { 255.0 * (sums[nth] / strongest).sqrt() } else { 230.0 + 5.0 * level_db } as u8,
    )
}

fn beats(mut onsets: Vec<f32>) -> Vec<f64> {
    let count = onsets.len().max(1) as f32;
    let mean = onsets.iter().sum::<f32>() / count;
    let spread = (onsets.iter().map(|onset| (onset - mean).powi(2)).sum::<f32>() / count).sqrt();
    onsets.iter_mut().for_each(|onset| *onset = (*onset - mean) / spread);
    let alike = |period: usize| onsets.iter().zip(onsets.iter().skip(period)).map(|(a, b)| a * b).sum::<f32>() / count;
    // A period seldom is a whole number of hops.
    let pulse = |period: usize| alike(period) + 0.5 * alike(period - 1).max(alike(period + 1));
    let merit = |period: usize| pulse(period) * (-0.5 * (period as f32 / USUAL_PERIOD).log2().powi(2)).exp();
    let best = PERIODS.map(|period| (merit(period), period)).max_by(|a, b| a.0.total_cmp(&b.0));
    let Some((_, period)) = best.filter(|&(_, period)| spread > LEAST_ONSET && pulse(period) > LEAST_PULSE) else {
        return Vec::new();
    };

    let mut chains = Vec::<(f32, Option<usize>)>::new();
    for (at, onset) in onsets.iter().enumerate() {
        let earlier = at.saturating_sub(2 * period)..(at + 1).saturating_sub(period / 2);
        let linked = earlier
            .map(|from| (chains[from].0 - TIGHTNESS * ((at - from) as f32 / period as f32).ln().powi(2), Some(from)));
        let (score, from) = linked.chain([(0.0, None)]).max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default();
        chains.push((score + onset, from));
    }
    let last = (0..chains.len()).max_by(|&a, &b| chains[a].0.total_cmp(&chains[b].0));
    let mut beats: Vec<_> = std::iter::successors(last, |&at| chains[at].1)
        .map(|at| (at as f64 - LAG_HOPS).max(0.0) / HOPS_A_SECOND)
        .collect();
    beats.reverse();
    beats
}

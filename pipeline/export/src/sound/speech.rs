//! Finds speech in a take's sound, with no model, so that music drops under it on any machine.
//!
//! A voice comes in syllables: short stretches with one pitch, which slides as it goes, and with dips between them. An
//! instrument holds its pitch, and wind, water and traffic have none.

use std::ops::Range;

use shotlock_media::SAMPLE_RATE;

use super::CHANNELS;

/// The sound is listened to at 8 kHz, every 10 ms, over 40 ms.
const DECIMATION: usize = SAMPLE_RATE as usize / 8000;
const HOP: usize = 80;
const WINDOW: usize = 320;
/// These periods are pitches from 444 down to 67 Hz.
const PERIODS: Range<usize> = 18..120;
const LEAST_PERIODICITY: f32 = 0.55;
const QUIETEST_DB: f32 = -50.0;
/// From one hop to the next, the pitch of one syllable changes by less than this many octaves.
const MOST_STEP: f32 = 0.13;
const SYLLABLE_HOPS: Range<usize> = 5..90;
/// A spoken syllable slides by at least this many octaves, which is two thirds of a semitone.
const LEAST_SLIDE: f32 = 0.055;
const LEAST_FLAT_SLIDE: f32 = 0.02;
const LEAST_VOWEL_CHANGE: f32 = 0.8;
/// Syllables that are closer than this many hops belong to one phrase.
const PAUSE_HOPS: usize = 45;
const LEAST_SLIDING_SHARE: f32 = 0.45;
const LEAST_DIP_DB: f32 = 7.0;
/// Consonants reach this many hops before and after a phrase's voiced sound.
const MARGIN_HOPS: usize = 8;

struct Hop {
    level_db: f32,
    /// The pitch in octaves, where the sound has one.
    pitch: Option<f32>,
    /// How like the sound is to itself a few samples later, which tells one vowel from another.
    vowel: [f32; 6],
}

#[derive(Default)]
pub(super) struct SpeechFinder {
    samples: Vec<f32>,
    /// The slow part of the sound, which is taken away since rumble would hide a voice.
    rumble: f32,
    hops: Vec<Hop>,
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    // Separate sums let the compiler work on whole vectors.
    let mut sums = [0.0; 8];
    for (a, b) in a.as_chunks::<8>().0.iter().zip(b.as_chunks::<8>().0) {
        (0..8).for_each(|nth| sums[nth] += a[nth] * b[nth]);
    }
    sums.iter().sum()
}

impl Hop {
    /// `samples` holds a window and the longest period more.
    fn of(samples: &[f32]) -> Self {
        let window = &samples[..WINDOW];
        let energy = dot(window, window);
        let level_db = 10.0 * (energy / WINDOW as f32 + 1e-10).log10();
        let likeness = |period: usize| {
            let later = &samples[period..][..WINDOW];
            dot(window, later) / (energy * dot(later, later) + 1e-12).sqrt()
        };
        let all: Vec<_> = PERIODS.filter(|_| level_db > QUIETEST_DB).map(likeness).collect();
        let peaks = || {
            all.windows(3).enumerate().filter(|(_, it)| it[1] > it[0] && it[1] >= it[2] && it[1] > LEAST_PERIODICITY)
        };
        let best = peaks().map(|(_, it)| it[1]).fold(0.0, f32::max);
        // A multiple of the period fits about as well as the period does, so the shortest good one is taken.
        let pitch = peaks().find(|(_, it)| it[1] > 0.88 * best).map(|(at, it)| {
            let between = 0.5 * (it[0] - it[2]) / (it[0] - 2.0 * it[1] + it[2]);
            -((PERIODS.start + at + 1) as f32 + between).log2()
        });
        let edges: Vec<_> = samples.windows(2).map(|pair| pair[1] - 0.9 * pair[0]).collect();
        let against = |lag: usize| dot(&edges[..WINDOW], &edges[lag..][..WINDOW]);
        let whole = against(0) + 1e-12;
        Self { level_db, pitch, vowel: std::array::from_fn(|lag| against(lag + 1) / whole) }
    }
}

/// Whether the pitch moves by degrees, which a step from one note to the next does not. A flat voice moves it little, so
/// less will do where the vowel changes too.
fn slides(syllable: &[Hop]) -> bool {
    let pitches: Vec<_> = syllable.iter().filter_map(|hop| hop.pitch).collect();
    let mut steps: Vec<_> = pitches.windows(2).map(|pair| (pair[1] - pair[0]).abs()).collect();
    steps.sort_by(f32::total_cmp);
    let range = pitches.iter().copied().fold(f32::MIN, f32::max) - pitches.iter().copied().fold(f32::MAX, f32::min);
    let apart = |a: &Hop, b: &Hop| a.vowel.iter().zip(b.vowel).map(|(a, b)| (a - b).powi(2)).sum::<f32>().sqrt();
    let changes = syllable.iter().any(|a| syllable.iter().any(|b| apart(a, b) > LEAST_VOWEL_CHANGE));
    let least = if changes { LEAST_FLAT_SLIDE } else { LEAST_SLIDE };
    range > least && steps[steps.len() / 2] > least / 12.0
}

impl SpeechFinder {
    /// Takes interleaved stereo, in blocks of whole milliseconds.
    pub fn add(&mut self, samples: &[f32]) {
        for some in samples.chunks(DECIMATION * CHANNELS) {
            let mean = some.iter().filter(|sample| sample.is_finite()).sum::<f32>() / some.len() as f32;
            self.rumble += (mean - self.rumble) * 0.1;
            self.samples.push(mean - self.rumble);
        }
        let heard = self.samples.windows(WINDOW + PERIODS.end).step_by(HOP);
        let used = heard.len() * HOP;
        self.hops.extend(heard.map(Hop::of));
        self.samples.drain(..used);
    }

    /// When someone speaks, in samples at [`SAMPLE_RATE`].
    pub fn finish(self) -> Vec<[u64; 2]> {
        let is_unbroken = |a: &Hop, b: &Hop| a.pitch.zip(b.pitch).is_some_and(|(a, b)| (a - b).abs() < MOST_STEP);
        let (mut syllables, mut start) = (Vec::new(), 0);
        for run in self.hops.chunk_by(is_unbroken) {
            if run.len() >= SYLLABLE_HOPS.start {
                syllables.push((start..start + run.len(), SYLLABLE_HOPS.contains(&run.len()) && slides(run)));
            }
            start += run.len();
        }
        // Each syllable is judged among its neighbours, so that speech is found beside music too.
        let is_spoken = |(own, is_sliding): &&(Range<usize>, bool)| {
            let around = own.start.saturating_sub(PAUSE_HOPS)..(own.end + PAUSE_HOPS).min(self.hops.len());
            let first = syllables.partition_point(|(other, _)| other.end <= around.start);
            let near = syllables[first..].iter().take_while(|(other, _)| other.start < around.end);
            let (sliding, all) = near.fold((0, 0), |(sliding, all), (hops, slides)| {
                (sliding + hops.len() * usize::from(*slides), all + hops.len())
            });
            let levels = |hops: Range<usize>| self.hops[hops].iter().map(|hop| hop.level_db);
            let dip = levels(own.clone()).fold(f32::MIN, f32::max) - levels(around).fold(f32::MAX, f32::min);
            *is_sliding
                && sliding >= 3 * SYLLABLE_HOPS.start
                && sliding as f32 > LEAST_SLIDING_SHARE * all as f32
                && dip > LEAST_DIP_DB
        };
        let spoken: Vec<_> = syllables.iter().filter(is_spoken).map(|(hops, _)| hops).collect();
        let phrases = spoken.chunk_by(|a, b| b.start - a.end < PAUSE_HOPS);
        let hops = phrases.map(|it| [it[0].start.saturating_sub(MARGIN_HOPS), it[it.len() - 1].end + MARGIN_HOPS]);
        hops.map(|ends| ends.map(|hop| (hop * HOP * DECIMATION) as u64)).collect()
    }
}

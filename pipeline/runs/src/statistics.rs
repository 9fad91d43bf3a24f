//! What a curve and its band show of a few runs.

use shotlock_timeline::explain::{Average, Band};

const RESAMPLES: usize = 10_000;
const TAIL: f64 = 0.025;

/// The average of a sample that holds each of the `sorted` values as often as `counts` says.
fn average_of(average: Average, sorted: &[f64], counts: &[u32]) -> f64 {
    let all = sorted.len() as u32;
    // rliable's interquartile mean drops a whole number of runs at each end, as SciPy's `trim_mean` does.
    let dropped = match average {
        Average::Mean => 0,
        Average::Iqm => all / 4,
        Average::Median => (all - 1) / 2,
    };
    let (mut seen, mut sum) = (0, 0.0);
    for (value, count) in sorted.iter().zip(counts) {
        sum += value * f64::from((seen + count).min(all - dropped).saturating_sub(seen.max(dropped)));
        seen += count;
    }
    sum / f64::from(all - 2 * dropped)
}

/// Sums up the values of the same runs at one step after another.
pub(crate) struct Summary {
    average: Average,
    band: Band,
    /// How often each resample draws each rank. They are seeded and shared by all steps, so that a band is smooth and
    /// comes out the same each time.
    resamples: Vec<Vec<u32>>,
}

impl Summary {
    pub fn of_runs(runs: usize, average: Average, band: Band) -> Self {
        let mut random = fastrand::Rng::with_seed(0);
        let resample = |_| {
            let mut counts = vec![0; runs];
            (0..runs).for_each(|_| counts[random.u32(..runs as u32) as usize] += 1);
            counts
        };
        let count = if band == Band::Interval && runs > 1 { RESAMPLES } else { 0 };
        Self { average, band, resamples: (0..count).map(resample).collect() }
    }

    pub fn line(&self, mut values: Vec<f64>) -> f64 {
        values.sort_by(f64::total_cmp);
        average_of(self.average, &values, &vec![1; values.len()])
    }

    /// The line, and the foot and the top of the band.
    pub fn of(&self, mut values: Vec<f64>) -> [f64; 3] {
        values.sort_by(f64::total_cmp);
        let (line, count) = (self.line(values.clone()), values.len() as f64);
        let [foot, top] = match self.band {
            _ if values.len() < 2 => [line; 2],
            Band::None => [line; 2],
            Band::Range => [values[0], values[values.len() - 1]],
            Band::Deviation => {
                let mean = values.iter().sum::<f64>() / count;
                let deviation = (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1.0)).sqrt();
                [line - deviation, line + deviation]
            }
            Band::Interval => {
                let mut all: Vec<_> =
                    self.resamples.iter().map(|counts| average_of(self.average, &values, counts)).collect();
                let last = (all.len() - 1) as f64;
                [TAIL, 1.0 - TAIL]
                    .map(|share| *all.select_nth_unstable_by((share * last).round() as usize, f64::total_cmp).1)
            }
        };
        [line, foot, top]
    }
}

//! Which moment of a take each frame of a clip shows.
//!
//! Positions are frames of the take, counted at the cut's rate. They may fall between frames, which lets a take with a
//! higher rate give its own frames to slow motion.

use serde::Serialize;

use super::Envelope;

/// A ramp is handed to other editors in straight pieces, which stray from it by at most this many frames.
const RAMP_TOLERANCE: f64 = 0.25;

/// How fast a take plays. The ramp is keyed on the take, so it stays on its picture through trims and splits.
#[derive(Clone, Copy)]
pub struct Pace<'a> {
    pub speed: f64,
    pub ramp: &'a Envelope,
}

/// A stretch of a ramp over which the speed runs straight: its start, its speed there, and its gain for each frame.
struct Slope {
    start: f64,
    speed: f64,
    gain: f64,
}

impl Slope {
    fn time_to(&self, position: f64) -> f64 {
        let steady = (position - self.start) / self.speed;
        if self.gain == 0.0 { steady } else { (self.gain * steady).ln_1p() / self.gain }
    }

    fn position_after(&self, time: f64) -> f64 {
        self.start + self.speed * if self.gain == 0.0 { time } else { (self.gain * time).exp_m1() / self.gain }
    }
}

impl Pace<'_> {
    /// The slope for which `is_inside` holds, given its end and the time of that end, and the time at which it starts.
    fn slope(self, is_inside: impl Fn(f64, f64) -> bool) -> (Slope, f64) {
        let mut slope = Slope { start: 0.0, speed: self.ramp.values().next().unwrap_or(1.0), gain: 0.0 };
        let mut time = 0.0;
        for (index, &(at, speed)) in self.ramp.0.iter().enumerate() {
            let (end, end_time) = (f64::from(at), time + slope.time_to(at.into()));
            if is_inside(end, end_time) {
                break;
            }
            let gain =
                self.ramp.0.get(index + 1).map_or(0.0, |&(next_at, next)| (next - speed) / f64::from(next_at - at));
            (slope, time) = (Slope { start: end, speed, gain }, end_time);
        }
        (slope, time)
    }

    /// How long the ramp alone takes to reach a position.
    fn time_of(self, position: f64) -> f64 {
        let (slope, time) = self.slope(|end, _| position < end);
        time + slope.time_to(position)
    }

    /// The position that is reached after playing for `frames` from `start`.
    pub fn advance(self, start: f64, frames: f64) -> f64 {
        let wanted = self.time_of(start) + frames * self.speed;
        let (slope, time) = self.slope(|_, end_time| wanted < end_time);
        slope.position_after(wanted - time)
    }

    /// For how many frames the take plays between two positions.
    pub fn frames_between(self, start: f64, end: f64) -> f64 {
        (self.time_of(end) - self.time_of(start)) / self.speed
    }
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct TimeMap {
    /// The take's own trim, from which `start` and the ramp count.
    pub origin: u32,
    pub start: f64,
    pub speed: f64,
    pub ramp: Envelope,
    /// Where the clip plays backward, the number of frames for which it plays.
    pub reversed_over: Option<u32>,
    /// From this frame of the clip on, the picture stands still.
    pub held_from: Option<u32>,
    /// For how many frames the picture stands still before it goes on.
    pub held_for: Option<u32>,
}

/// Frames of a clip that play at one speed, which is 0 in a freeze and negative going backward.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Retime {
    pub offset: u32,
    pub frames: u32,
    pub position: f64,
    pub speed: f64,
}

impl TimeMap {
    /// Whether the take plays forward at one speed, holds apart.
    pub fn is_steady(&self) -> bool {
        self.ramp.is_empty() && self.reversed_over.is_none()
    }

    /// The position after the clip has played for `frames`, in which holds do not count.
    pub fn position_after(&self, frames: f64) -> f64 {
        let forward = self.reversed_over.map_or(frames, |all| f64::from(all) - 1.0 - frames);
        f64::from(self.origin) + Pace { speed: self.speed, ramp: &self.ramp }.advance(self.start, forward)
    }

    /// The position at a frame of the clip, which may lie before or after it.
    pub fn position_at(&self, frame: i64) -> f64 {
        let resumed = self.held_for.map_or(i64::MIN, |frames| frame - i64::from(frames));
        self.position_after(self.held_from.map_or(frame, |held| frame.min(held.into()).max(resumed)) as f64)
    }

    /// The clip's first `frames` as stretches of one speed each. The take's last frame is at `last`, and it is held
    /// once the take has run out, which it does at `end`.
    pub fn retimes(&self, frames: u32, [last, end]: [f64; 2]) -> Vec<Retime> {
        let tolerance = if self.ramp.is_empty() { 1e-6 } else { RAMP_TOLERANCE };
        let mut retimes = Vec::<Retime>::new();
        // These are the least and the most speed that fit every frame of the latest stretch.
        let mut fitting = [f64::MIN, f64::MAX];
        for offset in 0..frames {
            let position = Some(self.position_at(offset.into())).filter(|&it| it + 1e-6 < end).unwrap_or(last);
            if let Some(latest) = retimes.last_mut() {
                let speed = |slack: f64| (position + slack - latest.position) / f64::from(latest.frames);
                fitting = [fitting[0].max(speed(-tolerance)), fitting[1].min(speed(tolerance))];
                if fitting[0] <= fitting[1] {
                    latest.frames += 1;
                    latest.speed = (f64::midpoint(fitting[0], fitting[1]) * 1e6).round() / 1e6;
                    continue;
                }
            }
            retimes.push(Retime { offset, frames: 1, position, speed: 1.0 });
            fitting = [f64::MIN, f64::MAX];
        }
        retimes
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(19), ..ProptestConfig::default() })]

        #[test]
        fn a_ramp_moves_at_the_speed_that_is_keyed_where_it_is(
            keys in prop::collection::btree_map(0..200_u32, 0.1..8.0_f64, 1..6),
            start in -20.0..250.0_f64,
            frames in 0.0..100.0_f64,
        ) {
            let ramp = Envelope(keys.into_iter().collect());
            let pace = Pace { speed: 2.0, ramp: &ramp };
            let reached = pace.advance(start, frames);
            let speed = (pace.advance(start, frames + 1e-5) - reached) / 1e-5;
            prop_assert!((speed - 2.0 * ramp.value_at(reached).unwrap()).abs() < 0.01);
            prop_assert!((pace.frames_between(start, reached) - frames).abs() < 1e-6);

            let map = TimeMap { origin: 3, start, speed: 2.0, ramp, reversed_over: None, held_from: Some(9), held_for: Some(5) };
            let retimes = map.retimes(60, [f64::MAX; 2]);
            prop_assert_eq!(retimes.iter().map(|it| it.frames).sum::<u32>(), 60);
            for (it, nth) in retimes.iter().flat_map(|it| (0..it.frames).map(move |nth| (it, nth))) {
                let strayed = it.position + it.speed * f64::from(nth) - map.position_at((it.offset + nth).into());
                prop_assert!(strayed.abs() < RAMP_TOLERANCE + 1e-3);
            }
        }
    }
}

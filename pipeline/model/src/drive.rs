//! A camera that a person drives over a plate, and the track that this leaves.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Error, Result, duration, time::Rate, world::ControlValues};

pub const TRACK_FORMAT: u32 = 1;
pub const MAX_TRACK_SECONDS: f64 = 120.0;
const MAX_TRACK_FRAMES: usize = 150_000;
pub const MAX_TRACK_BYTES: u64 = 16 << 20;
/// The keys that move the camera forward, left, back, right, down and up, in that order.
pub const KEYS: &str = "wasdqe";
/// How much of the plate the camera sees from where it starts. The rest is its room to move.
const REST_WIDTH: f64 = 0.72;
/// How far the camera can travel back and forward.
const TRAVEL: [f64; 2] = [-0.35, 0.4];
/// The camera's top speeds to the right, down and forward, as distances a second.
const SPEEDS: [f64; 3] = [0.08, 0.05, 0.13];
/// The time that the camera takes to gain or to lose two thirds of its speed.
const INERTIA_SECONDS: f64 = 0.18;
/// How fast the camera turns while a look key is held.
const DEGREES_A_SECOND: f64 = 4.0;

/// The camera's position and direction. The plate is 1 wide, and its subject is 1 ahead of where the camera starts.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct CameraPose {
    /// The distances to the right, down and forward.
    pub position: [f64; 3],
    /// Yaw turns the camera to the right and pitch turns it down. Both are in degrees.
    pub yaw: f64,
    pub pitch: f64,
}

/// A pose with its lens. Angles are in degrees.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Sightline {
    pub pose: CameraPose,
    /// A positive roll is clockwise.
    pub roll: f64,
    /// The field of view is measured across the frame.
    pub field_of_view: f64,
}

impl From<CameraPose> for Sightline {
    fn from(pose: CameraPose) -> Self {
        Self { pose, roll: 0.0, field_of_view: 2.0 * (REST_WIDTH / 2.0).atan().to_degrees() }
    }
}

/// What the driver does with the camera during one frame.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct CameraAction {
    /// The letters of [`KEYS`] that are held down.
    pub keys: String,
    /// How far the camera turns to the right and down, in degrees.
    pub look: [f64; 2],
    /// The controls of a world model that a person has moved from where they start.
    #[serde(skip_serializing_if = "ControlValues::is_empty")]
    pub controls: ControlValues,
}

/// One frame of a track. The frame is seen from its pose, and its action leads to the next frame's pose.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct TrackFrame {
    #[serde(flatten)]
    pub action: CameraAction,
    #[serde(flatten)]
    pub pose: CameraPose,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Track {
    pub format: u32,
    pub rate: Rate,
    pub frames: Vec<TrackFrame>,
}

/// A drive, before its poses are worked out.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Recording {
    pub start: CameraPose,
    pub actions: Vec<CameraAction>,
}

#[derive(Debug, Clone, Copy)]
pub struct Driver {
    pub pose: CameraPose,
    velocity: [f64; 3],
    rate: Rate,
    /// The film's aspect ratio.
    aspect: f64,
}

fn rounded(value: f64) -> f64 {
    (value * 1e6).round() / 1e6 + 0.0
}

impl CameraPose {
    fn distance(&self) -> f64 {
        1.0 - self.position[2]
    }

    /// The share of the plate's width that the camera sees.
    pub fn width(&self) -> f64 {
        REST_WIDTH * self.distance()
    }

    /// The point of the plate in the middle of the frame.
    pub fn aim(&self) -> [f64; 2] {
        [0, 1].map(|axis| self.position[axis] + self.distance() * [self.yaw, self.pitch][axis].to_radians().tan())
    }

    /// How far the aim may be from the plate's middle.
    fn room(&self, aspect: f64) -> [f64; 2] {
        [1.0, aspect].map(|shrink| (1.0 - self.width()) / 2.0 / shrink)
    }

    /// The nearest pose that sees nothing beyond the plate.
    #[must_use]
    pub fn confined(mut self, aspect: f64) -> Self {
        let finite = |value: f64| if value.is_finite() { value } else { 0.0 };
        self.position = self.position.map(finite);
        self.position[2] = self.position[2].clamp(TRAVEL[0], TRAVEL[1]);
        let (room, mut angles) = (self.room(aspect), [self.yaw, self.pitch].map(finite));
        for axis in [0, 1] {
            self.position[axis] = self.position[axis].clamp(-room[axis], room[axis]);
            let [least, most] =
                [-1.0, 1.0].map(|side| ((side * room[axis] - self.position[axis]) / self.distance()).atan());
            angles[axis] = angles[axis].clamp(least.to_degrees(), most.to_degrees());
        }
        Self { position: self.position.map(rounded), yaw: rounded(angles[0]), pitch: rounded(angles[1]) }
    }
}

impl CameraAction {
    /// The action of holding `keys`. The keys `i`, `j`, `k` and `l` look up, left, down and right.
    pub fn of_keys(keys: &str, rate: Rate) -> Self {
        let turn = |[on, back]: [char; 2]| f64::from(keys.contains(on)) - f64::from(keys.contains(back));
        let look = [['l', 'j'], ['k', 'i']].map(|keys| turn(keys) * DEGREES_A_SECOND / rate.fps());
        Self { keys: KEYS.chars().filter(|&key| keys.contains(key)).collect(), look, ..Self::default() }
    }

    pub fn holds(&self, key: char) -> bool {
        self.keys.contains(key)
    }

    /// Whether the keys push the camera to the right, down and forward, each as 1, 0 or -1.
    pub fn push(&self) -> [f64; 3] {
        [['d', 'a'], ['q', 'e'], ['w', 's']].map(|[on, back]| f64::from(self.holds(on)) - f64::from(self.holds(back)))
    }
}

/// The camera's velocity once an action has pushed it for this long.
fn pushed(velocity: [f64; 3], action: &CameraAction, seconds: f64) -> [f64; 3] {
    let (push, share) = (action.push(), 1.0 - (-seconds / INERTIA_SECONDS).exp());
    [0, 1, 2].map(|axis| velocity[axis] + (push[axis] * SPEEDS[axis] - velocity[axis]) * share)
}

impl Driver {
    pub fn new(pose: CameraPose, rate: Rate, aspect: f64) -> Self {
        Self { pose: pose.confined(aspect), velocity: [0.0; 3], rate, aspect }
    }

    /// Moves the camera on by one frame. The camera stops at the plate's edge.
    pub fn step(&mut self, action: &CameraAction) {
        let seconds = self.rate.seconds(1);
        let (aim, room, turn) = (self.pose.aim(), self.pose.room(self.aspect), [self.pose.yaw, self.pose.pitch]);
        self.velocity = pushed(self.velocity, action, seconds);
        let [.., ahead] = self.velocity.map(|speed| speed * seconds);
        let forward = (self.pose.position[2] + ahead).clamp(TRAVEL[0], TRAVEL[1]) - self.pose.position[2];
        for axis in [0, 1] {
            let aside = (self.velocity[axis] * seconds)
                .clamp((-room[axis] - aim[axis]).min(0.0), (room[axis] - aim[axis]).max(0.0));
            // The camera moves forward in the direction in which it looks.
            self.pose.position[axis] += aside + forward * turn[axis].to_radians().tan();
        }
        self.pose.position[2] += forward;
        (self.pose.yaw, self.pose.pitch) = (turn[0] + action.look[0], turn[1] + action.look[1]);
        self.pose = self.pose.confined(self.aspect);
    }
}

impl Recording {
    /// Reads stretches such as `w 2s, wd 12f, - 1s`.
    pub fn scripted(script: &str, rate: Rate) -> Result<Self> {
        let mut actions = Vec::new();
        for stretch in script.split([',', ';', '\n']).map(str::trim).filter(|it| !it.is_empty()) {
            let read = stretch.split_once(char::is_whitespace).map(|(keys, length)| (keys.to_lowercase(), length));
            let is_known = |key: char| KEYS.contains(key) || "ijkl-+".contains(key);
            let (keys, length) = read.filter(|(keys, _)| keys.chars().all(is_known)).ok_or_else(|| {
                Error::bad_input(format!(
                    "\"{stretch}\" is not a stretch of driving. Write keys and a length, as \"wd 2s\": w a s d move, q e \
                     sink and rise, i j k l look, and - waits."
                ))
            })?;
            let frames = rate.frames(duration::parse(length, rate)?).max(1) as usize;
            check_length(actions.len() + frames, rate)?;
            actions.extend(std::iter::repeat_n(CameraAction::of_keys(&keys, rate), frames));
        }
        Ok(Self { start: CameraPose::default(), actions })
    }

    pub fn track(&self, rate: Rate, aspect: f64) -> Result<Track> {
        let mut driver = Driver::new(self.start, rate, aspect);
        let frame = |given: &CameraAction| {
            let keys = KEYS.chars().filter(|&key| given.holds(key)).collect();
            let frame = TrackFrame {
                action: CameraAction { keys, look: given.look.map(rounded), controls: given.controls.clone() },
                pose: driver.pose,
            };
            driver.step(&frame.action);
            frame
        };
        check_length(self.actions.len(), rate)?;
        let track = Track { format: TRACK_FORMAT, rate, frames: self.actions.iter().map(frame).collect() };
        track.validate().map(|()| track)
    }
}

fn check_length(frames: usize, rate: Rate) -> Result<()> {
    if frames > rate.frames(MAX_TRACK_SECONDS) as usize {
        return Err(Error::bad_input(format!("A drive lasts at most {MAX_TRACK_SECONDS} s. Split the shot.")));
    }
    Ok(())
}

impl Track {
    pub fn read(json: &str) -> Result<Self> {
        // Each frame is an object, and far larger in memory than in the shortest text.
        if json.matches('{').count() > MAX_TRACK_FRAMES {
            return Err(Error::bad_input(format!("a track has at most {MAX_TRACK_FRAMES} frames. Split the shot.")));
        }
        let mut track: Self = serde_json::from_str(json)
            .map_err(|cause| Error::bad_input(format!("it is not a camera track: {cause}.")).caused_by(cause))?;
        for TrackFrame { action, .. } in &mut track.frames {
            action.keys = action.keys.split_whitespace().collect::<String>().to_ascii_lowercase();
        }
        track.validate().map(|()| track)
    }

    pub fn seconds(&self) -> f64 {
        self.rate.seconds(self.frames.len() as u32)
    }

    fn validate(&self) -> Result<()> {
        check_length(self.frames.len(), self.rate)?;
        if self.format > TRACK_FORMAT {
            return Err(Error::bad_input("The track was written by a newer Shotlock. Update Shotlock."));
        }
        if self.frames.is_empty() {
            return Err(Error::bad_input("A drive has one frame or more."));
        }
        for (at, TrackFrame { action, .. }) in self.frames.iter().enumerate() {
            if let Some(key) = action.keys.chars().find(|&key| !KEYS.contains(key)) {
                return Err(Error::bad_input(format!("Frame {at} holds the key {key:?}. Use those of {KEYS}.")));
            }
            if !action.look.iter().all(|turn| turn.abs() <= 360.0) {
                return Err(Error::bad_input(format!("Frame {at} has a look of more than 360 degrees.")));
            }
        }
        Ok(())
    }

    /// The track resampled to `frames` frames at `rate`. Past the track's end, the camera stands still.
    #[must_use]
    pub fn fitted(&self, rate: Rate, frames: u32) -> Self {
        let mut standing = self.frames.last().cloned().unwrap_or_default();
        standing.action = CameraAction { controls: standing.action.controls, ..CameraAction::default() };
        let span = self.rate.fps() / rate.fps();
        let frame = |at: u32| {
            let mut frame = self.frames.get(self.rate.frames(rate.seconds(at)) as usize).unwrap_or(&standing).clone();
            (frame.action.keys, frame.action.look) = self.done_between([at, at + 1].map(|at| f64::from(at) * span));
            frame
        };
        Self { format: self.format, rate, frames: (0..frames.max(1)).map(frame).collect() }
    }

    /// The keys and the whole look between two times, which are in frames. A tap counts however short it is.
    fn done_between(&self, [from, to]: [f64; 2]) -> (String, [f64; 2]) {
        let met = (from as usize..(to.ceil() as usize).min(self.frames.len()))
            .map(|at| (at, &self.frames[at].action, to.min(at as f64 + 1.0) - from.max(at as f64)));
        let is_held = |&key: &char| {
            let mut held = met.clone().filter(|(_, action, _)| action.holds(key));
            let goes_down = |at: usize| at as f64 >= from && (at == 0 || !self.frames[at - 1].action.holds(key));
            held.clone().map(|(.., share)| share).sum::<f64>() > (to - from) / 2.0 || held.any(|(at, ..)| goes_down(at))
        };
        let look = [0, 1].map(|axis| rounded(met.clone().map(|(_, action, share)| action.look[axis] * share).sum()));
        (KEYS.chars().filter(is_held).collect(), look)
    }

    /// Where the camera would be at each frame if the plate had no edges: to the right and down in shares of the first
    /// frame's width, and forward as a distance.
    pub fn path_without_edges(&self) -> Vec<[f64; 3]> {
        let (mut place, mut velocity, seconds) = ([0.0; 3], [0.0; 3], self.rate.seconds(1));
        let step = |TrackFrame { action, .. }: &TrackFrame| {
            let before = [place[0] / REST_WIDTH, place[1] / REST_WIDTH, place[2]];
            velocity = pushed(velocity, action, seconds);
            let turn = [action.look[0].to_radians(), action.look[1].to_radians(), 0.0];
            place = [0, 1, 2].map(|axis| place[axis] + velocity[axis] * seconds + turn[axis]);
            before
        };
        self.frames.iter().map(step).collect()
    }
}

//! The limits that QC judges by. A preset's `[limits]` table overrides any of them.

use serde::{Deserialize, Serialize};
use shotlock_macros::named;

use crate::finding::Code;

/// How readily QC warns of what is a matter of degree. No rule of a platform or a standard bends to it.
#[named("a strictness")]
#[derive(Default)]
pub enum Strictness {
    Lenient,
    #[default]
    Normal,
    Strict,
}

impl Strictness {
    /// The limit of the check `code` at this strictness, given its `usual` limit.
    pub fn limit(self, code: Code, usual: f64) -> f64 {
        let steps = match self {
            Self::Lenient => 1.0,
            Self::Normal => 0.0,
            Self::Strict => -1.0,
        };
        match code {
            Code::Identity | Code::Prop => usual - 0.08 * steps,
            Code::Unclear => usual - 0.06 * steps,
            Code::Style => usual * 1.12_f64.powf(steps),
            Code::Drift | Code::Morph => usual * 1.2_f64.powf(steps),
            Code::Look | Code::Lighting => usual * 1.3_f64.powf(steps),
            Code::Speech => usual * 2.0_f64.powf(steps),
            _ => usual,
        }
    }
}

/// The limits that QC judges by. A field that is `None` sets no limit.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    /// How far a picture's shape may be from the one wanted.
    pub aspect_percent: f64,
    pub min_fps: Option<f64>,
    pub max_fps: Option<f64>,
    pub min_seconds: Option<f64>,
    pub max_seconds: Option<f64>,
    /// The largest file, in millions of bytes.
    pub max_megabytes: Option<f64>,
    /// Frames must be evenly spaced.
    pub constant_rate: bool,
    /// Colour must be BT.709 in limited range, and tagged so.
    pub bt709: bool,
    /// The lists of allowed formats take FFmpeg's names. An empty list allows any format.
    pub containers: Vec<String>,
    pub codecs: Vec<String>,
    pub pixel_formats: Vec<String>,
    pub sound_codecs: Vec<String>,
    pub sample_rates: Vec<u32>,
    /// A frame is black when nothing in it is brighter than this share of white.
    pub black_percent: f64,
    /// How long the picture may stay black before or after a fade.
    pub fade_hold_seconds: f64,
    /// The shortest stop that is a freeze.
    pub freeze_seconds: f64,
    /// This many repeated frames close together count as a stutter.
    pub repeated_frames: usize,
    /// The smallest swing of brightness that is flicker, as a share of the picture's own.
    pub flicker_percent: f64,
    /// In a jump cut, this share of the picture changes far more than in the frames around it.
    pub jump_percent: f64,
    /// A file that is no longer than this, with few cuts, is taken for one shot.
    pub single_shot_seconds: f64,
    /// The thinnest black bar that counts, as a share of the picture's side.
    pub bars_percent: f64,
    /// A picture is soft when its sharpest edges are wider than this.
    pub edge_pixels: f64,
    /// The platform's loudness.
    pub lufs: Option<f64>,
    pub loudness_tolerance_lu: f64,
    /// The extremes that get a warning where there is no `lufs`.
    pub quietest_lufs: f64,
    pub loudest_lufs: f64,
    /// The platform's ceiling. Without one, a peak over full scale gets a warning.
    pub true_peak_db: Option<f64>,
    /// This many samples at full scale, close together, count as clipping.
    pub clipped_samples: u32,
    /// The shortest gap in the sound that counts. At either end it is twice this.
    pub silence_seconds: f64,
    /// How much longer or shorter than the picture the sound may be.
    pub sound_length_seconds: f64,
    /// The least likeness to a cast sheet, where 1 is how alike the sheet's own stills are.
    pub identity: f64,
    /// How much more like a wrong value's stills a take may be than like the right one's.
    pub state_margin: f64,
    /// How closely a place must resemble its last appearance when the film returns to it.
    pub place_likeness: f64,
    /// How much more than its surroundings a subject may change within a take.
    pub drift: f64,
    /// How much a take may melt, grow or recolour, where 1 is what nine in ten clean takes stay under.
    pub morph: f64,
    /// How far a shot's style may lie from the references, where 1 is what nearly all of a film's own shots stay under.
    pub style: f64,
    /// The share of a line's words that may be spoken differently from how they are written.
    pub speech_percent: f64,
    /// A subject has a screen direction when it crosses this share of the frame in a second.
    pub direction_percent: f64,
    /// The least cosine between the cold viewer's words and the shot's.
    pub clarity: f64,
    pub exposure_stops: f64,
    /// The limit on a shift of red against blue.
    pub temperature_stops: f64,
    /// The limit on a shift of green against magenta.
    pub tint_stops: f64,
    pub contrast_stops: f64,
    /// The limit on the distance between palettes, in hundredths of Oklab.
    pub palette_distance: f64,
    /// What the continuity limits are multiplied by for a close-up, or between two places.
    pub continuity_allowance: f64,
    /// A move that was asked for must carry the picture this far across the frame.
    pub move_percent: f64,
    /// A static camera may carry the picture this far across the frame.
    pub static_percent: f64,
    /// A driven take's picture must follow this share of the key presses.
    pub obeyed_percent: f64,
    /// How like itself a place must be when a drive comes back to it.
    pub revisit_likeness: f64,
    /// The time to take in a new picture, and the time for each word of its action.
    pub glance_seconds: f64,
    pub action_word_seconds: f64,
    /// A shot drags when it is longer than `drag_seconds`, and `drag_ratio` times the shots around it.
    pub drag_seconds: f64,
    pub drag_ratio: f64,
    /// This many shots of one length in a row get a note.
    pub same_length_shots: usize,
    /// The fastest reading speed in characters a second, where a CJK character counts as two.
    pub caption_speed: f64,
    pub caption_seconds: f64,
    /// The least contrast ratio for text, as WCAG defines it.
    pub text_contrast: f64,
    /// What the platform covers at the top, bottom, left and right, in fractions of the picture.
    pub safe_margins: Option<[f32; 4]>,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            aspect_percent: 1.0,
            min_fps: None,
            max_fps: None,
            min_seconds: None,
            max_seconds: None,
            max_megabytes: None,
            constant_rate: false,
            bt709: false,
            containers: Vec::new(),
            codecs: Vec::new(),
            pixel_formats: Vec::new(),
            sound_codecs: Vec::new(),
            sample_rates: Vec::new(),
            black_percent: 4.0,
            fade_hold_seconds: 2.0,
            freeze_seconds: 0.4,
            repeated_frames: 2,
            flicker_percent: 3.0,
            jump_percent: 12.0,
            single_shot_seconds: 15.0,
            bars_percent: 2.0,
            edge_pixels: 3.9,
            lufs: None,
            loudness_tolerance_lu: 1.0,
            quietest_lufs: -40.0,
            loudest_lufs: -8.0,
            true_peak_db: None,
            clipped_samples: 10,
            silence_seconds: 0.5,
            sound_length_seconds: 0.2,
            identity: 0.7,
            state_margin: 0.03,
            place_likeness: 0.64,
            drift: 0.36,
            morph: 1.0,
            style: 1.0,
            speech_percent: 8.0,
            direction_percent: 4.0,
            clarity: 0.3,
            exposure_stops: 1.0,
            temperature_stops: 0.7,
            tint_stops: 0.4,
            contrast_stops: 1.0,
            palette_distance: 5.0,
            continuity_allowance: 1.5,
            move_percent: 0.4,
            static_percent: 3.0,
            obeyed_percent: 75.0,
            revisit_likeness: 0.6,
            glance_seconds: 0.4,
            action_word_seconds: 0.12,
            drag_seconds: 8.0,
            drag_ratio: 3.0,
            same_length_shots: 6,
            caption_speed: 20.0,
            caption_seconds: 0.8,
            text_contrast: 3.0,
            safe_margins: None,
        }
    }
}

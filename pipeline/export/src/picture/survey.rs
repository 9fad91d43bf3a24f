//! One quick look through a take: where its subject is, and what its colours are.

use image::{RgbImage, imageops};
use serde::{Deserialize, Serialize};
use shotlock_media::{Clip, Decode, Frame, FrameReader, still};
use shotlock_model::{
    Result,
    media::{Region, Size},
    time::Rate,
};
use shotlock_support::{cached, key_of};
use shotlock_timeline::cut::{Finish, Footage};

use crate::Render;

const VERSION: u32 = 2;
const BOUNDS: Size = Size::new(160, 160);
const LOOKS_A_SECOND: u32 = 4;
/// The frame follows the subject with about this much lag and lead.
const SMOOTHING_SECONDS: f64 = 0.6;
/// A subject that wanders less than this share of the window does not move the frame at all.
const STEADY_SHARE: f64 = 0.25;
/// A subject may appear at these multiples of its size on the plate. It may then differ from its likeness by up to
/// `MOST_MISMATCH` levels.
const SCALES: [f32; 5] = [0.9, 1.0, 1.15, 1.3, 1.55];
const MOST_MISMATCH: f32 = 26.0;
/// A flat picture's spread must not be blown up into noise.
const MOST_GAIN: f64 = 1.6;

/// The mean and the mean square of each plane.
type Moments = [[f64; 2]; 3];

#[derive(Serialize, Deserialize)]
pub(super) struct Survey {
    /// The subject's places, in fractions of the picture. There are [`LOOKS_A_SECOND`] of them a second.
    #[serde(deserialize_with = "some_places")]
    subject: Vec<[f64; 2]>,
    /// Whether the subject is the one that is marked on the plate.
    pub is_of_a_mark: bool,
    moments: Moments,
}

/// A cached survey that lists no place for the subject is damaged, and is made again.
fn some_places<'de, D: serde::Deserializer<'de>>(stored: D) -> std::result::Result<Vec<[f64; 2]>, D::Error> {
    let places = Vec::deserialize(stored)?;
    if places.is_empty() { Err(serde::de::Error::custom("it has no place")) } else { Ok(places) }
}

fn moments(frame: &Frame) -> Moments {
    frame.planes().map(|plane| {
        [1, 2].map(|power| plane.iter().map(|&level| f64::from(level).powi(power)).sum::<f64>() / plane.len() as f64)
    })
}

fn mean_of(all: &[Moments]) -> Moments {
    std::array::from_fn(|plane| {
        [0, 1].map(|nth| all.iter().map(|one| one[plane][nth]).sum::<f64>() / all.len().max(1) as f64)
    })
}

/// The subject as a plate shows it, at each of [`SCALES`].
fn likenesses(plate: &RgbImage, focus: Region, width: u32) -> Result<Vec<RgbImage>> {
    let [across, down] = [plate.width() as f32, plate.height() as f32];
    let [x, y, w, h] =
        [focus.x * across, focus.y * down, focus.width * across, focus.height * down].map(|it| it as u32);
    let patch =
        imageops::crop_imm(plate, x.min(plate.width() - 1), y.min(plate.height() - 1), w.max(1), h.max(1)).to_image();
    let side = |side: u32, scale: f32| ((side as f32 * scale * width as f32 / across) as u32).max(2);
    SCALES
        .iter()
        .map(|&scale| still::resize(&patch, Size::new(side(patch.width(), scale), side(patch.height(), scale))))
        .collect()
}

/// The middle of the best match, if that is good.
fn find(likenesses: &[RgbImage], picture: &RgbImage) -> Option<[f64; 2]> {
    let mut best = (MOST_MISMATCH, None);
    for patch in
        likenesses.iter().filter(|patch| patch.width() <= picture.width() && patch.height() <= picture.height())
    {
        let step = (patch.width().min(patch.height()) as usize / 10).max(1);
        let points: Vec<_> = patch
            .enumerate_pixels()
            .filter(|(x, y, _)| (*x as usize).is_multiple_of(step) && (*y as usize).is_multiple_of(step))
            .collect();
        for (left, top) in (0..=picture.height() - patch.height())
            .flat_map(|top| (0..=picture.width() - patch.width()).map(move |left| (left, top)))
        {
            let gap = |&(x, y, own): &(u32, u32, &image::Rgb<u8>)| {
                own.0
                    .iter()
                    .zip(picture.get_pixel(left + x, top + y).0)
                    .map(|(a, b)| u32::from(a.abs_diff(b)))
                    .sum::<u32>()
            };
            let most = (best.0 * 3.0 * points.len() as f32) as u32;
            if let Some(sum) = points.iter().try_fold(0, |sum, point| Some(sum + gap(point)).filter(|&sum| sum < most))
            {
                let middle =
                    |start: u32, length: u32, side: u32| (f64::from(start) + f64::from(length) / 2.0) / f64::from(side);
                let at = [middle(left, patch.width(), picture.width()), middle(top, patch.height(), picture.height())];
                best = (sum as f32 / 3.0 / points.len() as f32, Some(at));
            }
        }
    }
    best.1
}

impl Survey {
    pub fn of(render: &Render, footage: &Footage) -> Result<Self> {
        let path = render
            .cache
            .join("surveys")
            .join(format!("{}.json", key_of(&(VERSION, &footage.media, &footage.plate)).to_hex()));
        cached(&path, || Self::made(render, &render.clip_of(footage), footage))
    }

    fn made(render: &Render, clip: &Clip, footage: &Footage) -> Result<Self> {
        let decode = Decode { rate: Rate::new(LOOKS_A_SECOND.into(), 1), ..Decode::within(&clip.info, BOUNDS) };
        let marked =
            footage.plate.as_ref().and_then(|plate| still::load(&render.path_of(&plate.image)).ok().zip(plate.focus));
        let likenesses =
            marked.map_or(Ok(Vec::new()), |(plate, focus)| likenesses(&plate, focus, decode.size.width))?;
        let (mut reader, mut seen, mut all) = (FrameReader::open(render.ffmpeg, clip, decode)?, Vec::new(), Vec::new());
        while let Some(frame) = reader.next_frame()? {
            let picture = frame.to_rgb();
            let Region { x, y, width, height } = (render.find_subject)(&picture);
            seen.push((find(&likenesses, &picture), [x + width / 2.0, y + height / 2.0].map(f64::from)));
            all.push(moments(frame));
        }
        // Once the marked subject has been found, its last known place is a better guess than what stands out.
        let mut known = seen.iter().find_map(|(found, _)| *found);
        let is_of_a_mark = known.is_some();
        let mut subject = Vec::new();
        for (found, salient) in seen {
            known = found.or(known);
            subject.push(known.unwrap_or(salient));
        }
        subject.extend(subject.is_empty().then_some([0.5; 2]));
        let median = |at: usize, axis: usize| {
            let reach = at.min(subject.len() - 1 - at).min(2);
            let mut around: Vec<_> = subject[at - reach..=at + reach].iter().map(|place| place[axis]).collect();
            around.sort_by(f64::total_cmp);
            around[reach]
        };
        Ok(Self {
            subject: (0..subject.len()).map(|at| [0, 1].map(|axis| median(at, axis))).collect(),
            is_of_a_mark,
            moments: mean_of(&all),
        })
    }

    /// Where a window of this share of the picture starts along one axis.
    pub(crate) fn window_start(&self, axis: usize, window: f64, seconds: f64) -> f64 {
        let places = || self.subject.iter().map(|place| place[axis]);
        let (least, most) = (places().fold(1.0, f64::min), places().fold(0.0, f64::max));
        let weight = |nth: usize| {
            (-((nth as f64 / f64::from(LOOKS_A_SECOND) - seconds) / SMOOTHING_SECONDS).powi(2)).exp() + 1e-12
        };
        let (sum, weights) = places()
            .enumerate()
            .fold((0.0, 0.0), |(sum, all), (nth, place)| (sum + place * weight(nth), all + weight(nth)));
        let middle = if most - least < STEADY_SHARE * window { f64::midpoint(least, most) } else { sum / weights };
        (middle - window / 2.0).clamp(0.0, 1.0 - window)
    }

    /// Moves each plane's mean and spread toward the references'. Brightness moves half as far, so night stays night.
    /// The result is for [`shotlock_media::DeepFrame::map_levels`].
    pub fn matching(&self, render: &Render, finish: &Finish) -> Result<[[f32; 2]; 3]> {
        let of_reference = |media| {
            let picture = still::load(&render.path_of(media)).map_err(|error| error.about("A reference"))?;
            Ok(moments(&Frame::from_rgb(&still::resize(&picture, BOUNDS)?)))
        };
        let wanted = mean_of(&finish.references.iter().map(of_reference).collect::<Result<Vec<_>>>()?);
        let spread = |[mean, square]: [f64; 2]| (square - mean * mean).max(1e-6).sqrt();
        Ok(std::array::from_fn(|plane| {
            let (own, wanted) = (self.moments[plane], wanted[plane]);
            let gain = (spread(wanted) / spread(own)).clamp(1.0 / MOST_GAIN, MOST_GAIN);
            let share = finish.colour_match * if plane == 0 { 0.5 } else { 1.0 };
            [1.0 + share * (gain - 1.0), share * (wanted[0] - own[0] * gain)].map(|it| it as f32)
        }))
    }
}

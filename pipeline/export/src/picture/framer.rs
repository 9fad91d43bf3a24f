//! Where a take lies in the film's picture at each frame: its framing, its crop and its placing.

use shotlock_model::{Result, media::Size, time::Rate};
use shotlock_timeline::cut::{Finder, Footage, Framing, Item};

use super::{follow::Path, survey::Survey};
use crate::Render;

/// What a crop follows.
enum Guide {
    Places(Survey),
    Subject(Path),
}

pub struct Framer {
    footage: Footage,
    size: Size,
    rate: Rate,
    /// The share of the take's width and height that is seen, where the take is cropped.
    window: Option<[f64; 2]>,
    guide: Option<Guide>,
}

/// The share of a take's width and height that is seen when it fills a picture.
pub(super) fn window(take: Size, picture: Size) -> [f64; 2] {
    let wider = take.aspect() / picture.aspect();
    [(1.0 / wider).min(1.0), wider.min(1.0)]
}

impl Render<'_> {
    /// `None` for a clip that shows no take.
    pub fn framer(&self, clip: &Item) -> Result<Option<Framer>> {
        self.cut
            .footage(clip)
            .map(|footage| Framer::new(self, &footage, clip.frames, self.cut.size, self.cut.rate))
            .transpose()
    }
}

impl Framer {
    /// `length` is that of the whole clip, so that any part of it is cropped alike.
    pub(super) fn new(render: &Render, footage: &Footage, length: u32, size: Size, rate: Rate) -> Result<Self> {
        let own = footage.info.size;
        let is_cropped = !own.has_shape_of(size) && !matches!(footage.framing, Framing::Fit | Framing::Blur);
        let window = is_cropped.then(|| window(own, size));
        let guide = match window.filter(|_| footage.framing == Framing::Follow) {
            None => None,
            Some(window) => {
                // A subject that a person has marked on the plate comes before the one that a model would choose.
                let survey = (footage.finder == Finder::Colour || footage.plate.is_some())
                    .then(|| Survey::of(render, footage))
                    .transpose()?;
                Some(match survey.filter(|survey| footage.finder == Finder::Colour || survey.is_of_a_mark) {
                    Some(survey) => Guide::Places(survey),
                    None => Guide::Subject(Path::of(render, footage, length, rate, window)?),
                })
            }
        };
        Ok(Self { footage: footage.clone(), size, rate, window, guide })
    }

    /// The size at which the take is read: the one that it is shown at, unless it would only be enlarged to be cropped.
    pub(super) fn read_size(&self) -> Size {
        let [.., width, height] = self.placement(0);
        let sides = [width * f64::from(self.size.width), height * f64::from(self.size.height)];
        if self.window.is_none() && self.footage.placing.scale <= 1.0 {
            let [width, height] = sides.map(|side| (side / 2.0).round() as u32 * 2);
            return Size::new(width, height);
        }
        self.footage.info.size.shrunk_to(Size::new(sides[0].ceil() as u32, sides[1].ceil() as u32))
    }

    /// Where the crop starts along each axis, in fractions of the take.
    fn window_start(&self, window: [f64; 2], at: i64) -> [f64; 2] {
        let time = &self.footage.time;
        let keyed = self.footage.crop.value_at(time.position_at(at) - f64::from(time.origin));
        let seconds = time.position_at(at).clamp(0.0, self.footage.info.seconds * self.rate.fps()) / self.rate.fps();
        [0, 1].map(|axis| match (keyed, self.footage.framing, &self.guide) {
            (Some(along), ..) | (_, Framing::At(along), _) => along * (1.0 - window[axis]),
            (.., Some(Guide::Places(survey))) => {
                survey.window_start(axis, window[axis], self.rate.seconds(self.footage.frame_at(at, self.rate)))
            }
            (.., Some(Guide::Subject(path))) => path.along(seconds) * (1.0 - window[axis]),
            _ => 0.5 * (1.0 - window[axis]),
        })
    }

    /// Where the whole take lies at a frame of the clip: its left, top, width and height, in fractions of the picture.
    pub fn placement(&self, at: i64) -> [f64; 4] {
        let (own, size, placing) = (self.footage.info.size, self.size, self.footage.placing);
        let [mut left, top, width, height] = match self.window {
            Some(window) => {
                let [left, top] = self.window_start(window, at);
                [-left / window[0], -top / window[1], 1.0 / window[0], 1.0 / window[1]]
            }
            None => {
                let fitted = if own.has_shape_of(size) { size } else { own.fitted_in(size) };
                // The bars end on even pixels, as chroma does.
                let [[left, width], [top, height]] = [(fitted.width, size.width), (fitted.height, size.height)]
                    .map(|(own, all)| [((all - own) / 2) & !1, own].map(|pixels| f64::from(pixels) / f64::from(all)));
                [left, top, width, height]
            }
        };
        if placing.flip {
            left = 1.0 - left - width;
        }
        let placed = |edge: f64, axis: usize| (edge - 0.5) * placing.scale + f64::from(placing.position[axis]);
        [placed(left, 0), placed(top, 1), width * placing.scale, height * placing.scale]
    }

    /// Where a point of the film's picture lies in the take, given where the take lies.
    pub(super) fn in_take(&self, placement: [f64; 4], point: [f32; 2]) -> [f32; 2] {
        let [x, y] = [0, 1].map(|axis| ((f64::from(point[axis]) - placement[axis]) / placement[axis + 2]) as f32);
        [if self.footage.placing.flip { 1.0 - x } else { x }, y]
    }

    /// The part of the take that is seen at a frame of the clip: its left, top, right and bottom, in fractions of the
    /// take. It reaches past the take where there are bars.
    pub fn seen(&self, at: i64) -> [f32; 4] {
        let [[x, top], [other_x, bottom]] = [[0.0; 2], [1.0; 2]].map(|corner| self.in_take(self.placement(at), corner));
        [x.min(other_x), top, x.max(other_x), bottom]
    }
}

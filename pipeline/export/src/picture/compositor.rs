//! Paints a scene's frames: the take, the dissolve, covers, titles, fades and captions. Export and preview both come here.

use shotlock_media::{DeepFrame, Pose, Sprite, Subsampling};
use shotlock_model::Result;
use shotlock_timeline::cut::{Scene, TextLayer, TitleMotion, Transition};

use super::{annotate::Annotator, layer::Layer};
use crate::{Render, draft_mark::draft_mark};

const TITLE_FADE_SECONDS: f64 = 0.35;
/// A title takes this long to rise or to be uncovered.
const TITLE_MOVE_SECONDS: f64 = 0.9;
/// A title rises by this share of the picture's shorter side.
const RISE: f32 = 0.03;
/// A title that is pushed in starts this much smaller. It ends at its own size, so it stays inside the safe area.
const PUSH: f32 = 0.07;
/// At the cut, a whip has moved the picture by the first share of its width, and blurs it over the second.
const WHIP: [f64; 2] = [0.45, 0.6];

pub(crate) struct Compositor<'a> {
    render: &'a Render<'a>,
    scene: &'a Scene,
    pub(super) layer: Layer,
    outgoing: Option<(Layer, DeepFrame)>,
    /// Each cover is opened, and each overlay drawn, when it first appears. Both are dropped once they have ended.
    covers: Vec<Option<Layer>>,
    drawn: Vec<Option<[Sprite; 2]>>,
    pub(super) annotator: Option<Annotator<'a>>,
    mark: Option<Sprite>,
    canvas: DeepFrame,
}

/// How a title or a caption stands at a frame of the scene.
fn pose(overlay: &TextLayer, at: i64, scene: &Scene) -> Pose {
    let Some(motion) = overlay.title.as_ref().map(|title| title.motion).filter(|&it| it != TitleMotion::None) else {
        return Pose::AT_REST;
    };
    let (shown, length) = (at - overlay.frames.start, (overlay.frames.end - overlay.frames.start) as f64);
    let share = |frames: i64, seconds: f64, most: f64| {
        (frames as f64 / (seconds * scene.rate.fps()).min(most * length)).min(1.0) as f32
    };
    let [coming, going] = [(shown + 1, 0), (overlay.frames.end - at, 1)]
        .map(|(frames, end)| if overlay.fades[end] { share(frames, TITLE_FADE_SECONDS, 0.25) } else { 1.0 });
    let left_to_move = (1.0 - share(shown + 1, TITLE_MOVE_SECONDS, 0.5)).powi(3);
    let faded = Pose { opacity: coming.min(going), ..Pose::AT_REST };
    match motion {
        TitleMotion::Rise => {
            Pose { shift: [0.0, left_to_move * RISE * scene.size.width.min(scene.size.height) as f32], ..faded }
        }
        TitleMotion::Push => Pose { scale: 1.0 - PUSH * (1.0 - shown as f32 / length as f32), ..faded },
        TitleMotion::Reveal => Pose { opacity: going, uncovered: 1.0 - left_to_move.powf(2.0 / 3.0), ..faded },
        TitleMotion::Fade | TitleMotion::None => faded,
    }
}

impl<'a> Compositor<'a> {
    pub fn new(render: &'a Render<'a>, scene: &'a Scene, subsampling: Subsampling) -> Result<Self> {
        let canvas = DeepFrame::black(scene.size, subsampling);
        let outgoing = scene.outgoing.as_ref().filter(|(.., frames)| scene.frames.start < i64::from(*frames));
        let outgoing = outgoing.map(|(backing, length, frames)| {
            Layer::open(render, scene, backing, *length, (length + frames).into(), subsampling)
        });
        Ok(Self {
            render,
            scene,
            layer: Layer::open(render, scene, &scene.backing, scene.length, scene.frames.end, subsampling)?,
            outgoing: outgoing.transpose()?.map(|layer| (layer, canvas.clone())),
            covers: scene.covers.iter().map(|_| None).collect(),
            drawn: scene.overlays.iter().map(|_| None).collect(),
            annotator: Annotator::of(render, scene)?,
            mark: render.draft.then(|| Sprite::of(&draft_mark(scene.size), &canvas)),
            canvas,
        })
    }

    /// Frames must be asked for in order.
    pub fn paint(&mut self, at: i64) -> Result<&DeepFrame> {
        let scene = self.scene;
        self.layer.paint(&mut self.canvas, at)?;
        if let Some(annotator) = &mut self.annotator {
            annotator.paint(&mut self.canvas, at, self.layer.placement(at))?;
        }
        self.outgoing.take_if(|_| scene.outgoing.as_ref().is_none_or(|(.., frames)| at >= i64::from(*frames)));
        if let Some(((layer, picture), (_, length, frames))) = self.outgoing.as_mut().zip(scene.outgoing.as_ref()) {
            layer.paint(picture, at + i64::from(*length))?;
            self.canvas.blend(picture, 1.0 - (at + 1) as f32 / (frames + 1) as f32);
        }
        self.cover(at)?;
        self.lay_over(at, true)?;
        self.cross_edges(at);
        self.lay_over(at, false)?;
        self.mark.iter().for_each(|mark| mark.draw(&mut self.canvas, Pose::AT_REST));
        Ok(&self.canvas)
    }

    fn cover(&mut self, at: i64) -> Result<()> {
        for (cover, layer) in self.scene.covers.iter().zip(&mut self.covers) {
            let kept = layer.take();
            if cover.frames.contains(&at) {
                let (own, length) = (at - cover.frames.start, cover.frames.end - cover.frames.start);
                let end = length.min(self.scene.frames.end - cover.frames.start);
                let open = || {
                    Layer::open(self.render, self.scene, &cover.backing, length as u32, end, self.canvas.subsampling())
                };
                let layer = layer.insert(kept.map_or_else(open, Ok)?);
                let shares = [own + 1, length - own]
                    .into_iter()
                    .zip(cover.fades)
                    .map(|(frames, fade)| frames as f32 / (fade + 1) as f32);
                layer.cover(&mut self.canvas, own, shares.fold(1.0, f32::min))?;
            }
        }
        Ok(())
    }

    /// The fade, flash or whip at either end of the item.
    fn cross_edges(&mut self, at: i64) {
        let Scene { length, fades, edges, .. } = *self.scene;
        let from_ends = [at, i64::from(length) - 1 - at];
        let nearness = |end: usize| {
            if fades[end] == 0 { 0.0 } else { (1.0 - from_ends[end] as f32 / fades[end] as f32).clamp(0.0, 1.0) }
        };
        let end = usize::from(nearness(1) > nearness(0));
        match (edges[end], nearness(end)) {
            (_, 0.0) => {}
            // Only the first frame after the cut is wholly white.
            (Transition::Flash, near) => self.canvas.fade_to(1.0, near * near * if end == 0 { 1.0 } else { 0.7 }),
            (Transition::Whip, near) => {
                let (near, side) = (f64::from(near), if end == 0 { -1.0 } else { 1.0 });
                self.canvas.smear(side * WHIP[0] * near.powi(3), WHIP[1] * near * near);
            }
            (_, near) => self.canvas.fade_to(0.0, near),
        }
    }

    fn lay_over(&mut self, at: i64, titles: bool) -> Result<()> {
        for (overlay, drawn) in
            self.scene.overlays.iter().zip(&mut self.drawn).filter(|(it, _)| it.title.is_some() == titles)
        {
            let kept = drawn.take();
            if overlay.frames.contains(&at) {
                let draw = || Result::<_>::Ok(self.render.drawn(overlay, self.scene.size)?.sprites(&self.canvas));
                let [under, ink] = drawn.insert(kept.map_or_else(draw, Ok)?);
                let pose = pose(overlay, at, self.scene);
                // A plate goes with its words. The shade behind a large title reaches across the picture, and stays.
                let has_a_plate = overlay
                    .title
                    .as_ref()
                    .is_some_and(|title| title.kind == shotlock_timeline::cut::TitleKind::LowerThird);
                let still = Pose { opacity: pose.opacity * pose.uncovered, ..Pose::AT_REST };
                under.draw(&mut self.canvas, if has_a_plate { pose } else { still });
                ink.draw(&mut self.canvas, pose);
            }
        }
        Ok(())
    }
}

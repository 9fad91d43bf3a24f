//! Has QC's models look for the subjects that crops follow, and keeps what they find.

use std::sync::{Mutex, PoisonError};

use shotlock_api::{GetCrop, GetTake};
use shotlock_infer::{Dinov2, Faces};
use shotlock_macros::handler;
use shotlock_media::{Clip, Decode, FrameReader};
use shotlock_model::{Result, media::Size, time::Rate};
use shotlock_qc::vision;
use shotlock_support::{Progress, cached, key_of};
use shotlock_timeline::cut::{Edit, Finder, Footage, ItemEdit, SubjectMap};

use super::{CutContext, source_of};
use crate::{
    Context, blocking,
    qc::{Effort, Loader, is_there},
};

/// Grows when the same take would be mapped differently.
const VERSION: u32 = 1;
const BOUNDS: Size = Size::new(640, 640);
const UPRIGHT: Size = Size::new(9, 16);

impl CutContext {
    /// The best finder that this machine has the models for.
    pub(crate) fn finder(&self) -> Finder {
        match [Dinov2::NAME, Faces::NAME].map(|name| is_there(&self.store.machine, name)) {
            [true, true] => Finder::AttentionAndFaces,
            [true, false] => Finder::Attention,
            [false, _] => Finder::Colour,
        }
    }

    pub(super) fn map_subjects(&self, footage: &Footage, block: u32) -> Result<Vec<SubjectMap>> {
        // Several items are rendered at once, and would each load the models to look at the same take.
        static TURN: Mutex<()> = Mutex::new(());
        let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        let key = key_of(&(VERSION, &footage.media, footage.finder, block));
        cached(&self.cache().join("surveys").join(format!("{}.json", key.to_hex())), || {
            let (machine, first) = (&self.store.machine, block * SubjectMap::LOOKS_A_BLOCK);
            let clip = Clip { path: self.store.media_path(&footage.media), info: footage.info.clone() };
            let rate = Rate::new(SubjectMap::LOOKS_A_SECOND.into(), 1);
            let decode =
                Decode { rate, limit: Some(first + SubjectMap::LOOKS_A_BLOCK), ..Decode::within(&clip.info, BOUNDS) };
            let (mut reader, mut pictures) =
                (FrameReader::open_at(&machine.ffmpeg()?, &clip, decode, first)?, Vec::new());
            while let Some(frame) = reader.next_frame()? {
                pictures.push(frame.to_rgb());
            }
            let [mut of_attention, mut of_faces] = [(); 2].map(|()| Loader::new(machine, Effort::Quick));
            let progress = Progress::default();
            let faces = (footage.finder == Finder::AttentionAndFaces).then(|| of_faces.faces(&progress)).transpose()?;
            vision::map_subjects(of_attention.dinov2(&progress)?, faces, &pictures)
        })
    }
}

/// The crop is that of the first cut of another shape than the project's which shows the take's shot, with what a
/// person has set there. Where there is no such cut, it is the one that an upright cut would start with.
#[handler]
async fn get_crop(cx: &Context, GetCrop { take }: GetCrop) -> Result<Vec<[f32; 4]>> {
    let (take, snapshot) = (cx.run(GetTake { take }).await?, cx.snapshot().await?);
    let mut cut_context = CutContext::of(&cx.store, snapshot.clone(), None, None).await?;
    blocking(move || {
        let reshaped = || {
            snapshot.cuts.iter().filter(|edit| edit.aspect.is_some_and(|it| !it.has_shape_of(snapshot.project.size)))
        };
        let set = reshaped().find_map(|edit| {
            Some((edit.aspect, edit.clips().find(|it| it.shot.as_ref() == Some(&take.shot))?.clone()))
        });
        let (aspect, own) =
            set.unwrap_or_else(|| (reshaped().next().map_or(Some(UPRIGHT), |edit| edit.aspect), ItemEdit::default()));
        let mut crop = own.crop;
        crop.0.iter_mut().for_each(|(at, _)| *at += take.first_frame);
        let frames = take.info.frames_at(snapshot.project.rate).or(Some(1));
        let item = ItemEdit {
            framing: own.framing,
            placing: own.placing,
            crop,
            frames,
            line: Some("-".into()),
            ..ItemEdit::of(&take.shot)
        };
        let source =
            shotlock_timeline::cut::Source { first_frame: 0, ..source_of(&take, std::slice::from_ref(&take), None) };
        cut_context.variants = std::sync::Arc::new([(item.id.clone(), Some(source))].into());
        cut_context.edit = Edit { aspect, items: vec![item], ..Edit::named("crop") };
        let cut = cut_context.laid_out()?;
        let Some(item) = cut.items.first() else { return Ok(Vec::new()) };
        let framer = cut_context.rendering(&cut, false, |render| render.framer(item))?;
        Ok(framer
            .iter()
            .flat_map(|framer| (0..item.frames).map(|at| framer.seen(at.into()).map(|edge| edge.clamp(0.0, 1.0))))
            .collect())
    })
    .await
}

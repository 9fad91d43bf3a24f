//! What a person grades by: proposed grades, and a waveform with the picture as it was before.

use base64::{Engine, prelude::BASE64_STANDARD};
use image::RgbImage;
use shotlock_api::{GetScopes, GetTake, ProposeGrades, ProposedGrade, Scopes};
use shotlock_macros::handler;
use shotlock_media::{Frame, still};
use shotlock_model::{Error, Result, grade::Grade, id::MediaId, media::Size};
use shotlock_qc::{FilmClip, Pixels, matching_film};
use shotlock_support::Progress;
use shotlock_timeline::cut::{Backing, Cut, Finish, Framing, Item, MatchedGrade, Placing, Scene};

use super::CutContext;
use crate::{Context, blocking, qc::matching_grade};

/// A take is sampled at this size, in this many frames. It is large enough for small highlights to stay bright.
const SAMPLE_BOUNDS: Size = Size::new(640, 640);
const SAMPLED_FRAMES: u32 = 4;
const THUMBNAIL_BOUNDS: Size = Size::new(560, 560);
const BEFORE_BOUNDS: Size = Size::new(1280, 1280);
const WAVEFORM: Size = Size::new(320, 128);
const JPEG_QUALITY: u8 = 90;

pub(crate) fn data_url(picture: &RgbImage) -> Result<String> {
    Ok(format!("data:image/jpeg;base64,{}", BASE64_STANDARD.encode(still::jpeg(picture, JPEG_QUALITY)?)))
}

/// For each column of the picture, how many of its pixels have each level, with black at the foot.
fn waveform(picture: &RgbImage) -> RgbImage {
    let mut counts = vec![[0_u32; 3]; WAVEFORM.pixels()];
    for (x, _, pixel) in picture.enumerate_pixels() {
        let columns = x * WAVEFORM.width / picture.width()..((x + 1) * WAVEFORM.width).div_ceil(picture.width());
        for (column, (channel, level)) in
            columns.flat_map(|column| pixel.0.into_iter().enumerate().map(move |it| (column, it)))
        {
            let row = (255 - u32::from(level)) * WAVEFORM.height / 256;
            counts[(row * WAVEFORM.width + column) as usize][channel] += 1;
        }
    }
    // Each column is scaled by its own count, since columns take in different numbers of the picture's.
    let in_column: Vec<u32> = (0..WAVEFORM.width as usize)
        .map(|x| counts[x..].iter().step_by(WAVEFORM.width as usize).map(|it| it[0]).sum())
        .collect();
    RgbImage::from_fn(WAVEFORM.width, WAVEFORM.height, |x, y| {
        let glow =
            |count: u32| 255.0 * (1.0 - (-45.0 * count as f32 / in_column[x as usize].max(1) as f32).exp()).powf(0.7);
        counts[(y * WAVEFORM.width + x) as usize].map(|count| glow(count) as u8).into()
    })
}

impl CutContext {
    /// One frame of a clip by itself, counted from its start.
    fn frame_alone(
        &self,
        cut: &Cut,
        clip: &Item,
        at: u32,
        size: Size,
        change: impl FnOnce(&mut Finish),
    ) -> Result<Frame> {
        let mut scene = Scene { size, frames: at.into()..i64::from(at) + 1, ..cut.scene_alone(clip) };
        if let Backing::Take(_, finish) = &mut scene.backing {
            change(finish);
        }
        let mut painted = Frame::black(size);
        self.rendering(cut, false, |render| {
            render.paint(&scene, |frame| {
                painted.clone_from(frame);
                Ok(())
            })
        })?;
        Ok(painted)
    }

    /// A sample of the whole picture that these clips of one take show, as it comes to their grade.
    pub(crate) fn pixels(&self, cut: &Cut, clips: &[&Item]) -> Result<Pixels> {
        let (mut pixels, all) = (Pixels::default(), clips.iter().map(|clip| clip.frames).sum::<u32>());
        let frames = clips.iter().flat_map(|&clip| (0..clip.frames).map(move |at| (clip, at)));
        for (clip, at) in
            frames.skip((all / SAMPLED_FRAMES / 2) as usize).step_by(all.div_ceil(SAMPLED_FRAMES).max(1) as usize)
        {
            let Some(info) = clip.source.as_ref().map(|source| &source.info) else { continue };
            let whole = Item { framing: Framing::Fit, placing: Placing::default(), ..clip.clone() };
            let ungraded = |finish: &mut Finish| (finish.grade, finish.luts) = Default::default();
            pixels.add(&self.frame_alone(cut, &whole, at, info.size.shrunk_to(SAMPLE_BOUNDS), ungraded)?);
            if info.still {
                break;
            }
        }
        Ok(pixels)
    }

    /// A grade for each file that the cut shows. Footage and data shots are left as they are.
    fn film_grades(&self, cut: &Cut, progress: &Progress) -> Result<Vec<(MediaId, Grade)>> {
        let mut clips: Vec<_> = cut
            .clips()
            .filter(|clip| !clip.is_drawn() && self.shot_of(clip).is_some_and(|shot| !shot.footage))
            .collect();
        clips.sort_by_key(|clip| clip.start);
        let mut groups = Vec::<(&MediaId, Vec<&Item>)>::new();
        for (clip, source) in clips.into_iter().filter_map(|clip| Some((clip, clip.source.as_ref()?))) {
            match groups.iter_mut().find(|(media, _)| **media == source.media) {
                Some((_, clips)) => clips.push(clip),
                None => groups.push((&source.media, vec![clip])),
            }
        }
        let mut film = Vec::new();
        for (_, clips) in &groups {
            progress.step(film.len() as u32, groups.len() as u32)?;
            film.push(FilmClip {
                pixels: self.pixels(cut, clips).map_err(|error| error.about(clips[0].naming()))?,
                shot: self.shot_of(clips[0]),
            });
        }
        let mut references = Vec::new();
        for reference in &self.snapshot.frozen().look.references {
            let (picture, mut pixels) = (
                still::load(&self.store.media_path(&reference.image)).map_err(|error| error.about("A reference"))?,
                Pixels::default(),
            );
            pixels.add(&Frame::from_rgb(&still::resize(&picture, still::size_of(&picture).shrunk_to(SAMPLE_BOUNDS))?));
            references.push(pixels);
        }
        if film.len() + references.len().min(1) < 2 {
            return Err(Error::bad_input("There is nothing to match. It takes two shots, or a shot and a reference."));
        }
        Ok(groups.into_iter().map(|(media, _)| media.clone()).zip(matching_film(&film, &references)).collect())
    }
}

#[handler]
async fn propose_grades(
    cx: &Context,
    ProposeGrades { cut, ids, take, with_pictures }: ProposeGrades,
) -> Result<Vec<ProposedGrade>> {
    let (cut_context, progress) =
        (CutContext::of(&cx.store, cx.snapshot().await?, Some(&cut), None).await?, cx.progress.clone());
    let ids = ids.iter().map(|label| cut_context.edit.find(label)).collect::<Result<Vec<_>>>()?;
    let mut of_take = None;
    if let Some(take) = take {
        let take = cx.run(GetTake { take }).await?;
        of_take = Some(matching_grade(cx, &cut_context, take).await?);
    }
    blocking(move || {
        // A grade that a person set is a choice, so it gives way only where they name its clip.
let keeps_grades = ids.is_empty() && of_take.is_none();
let by_hand = |id: &String| cut_context.edit.clips().any(|it| it.id == *id && !it.grade.changes_nothing());
let (cut, grades) = match of_take {
            Some((cut, media, grade)) => (cut, vec![(media, grade)]),
            None => {
                let cut = cut_context.laid_out()?;
                let grades = cut_context.film_grades(&cut, &progress)?;
                (cut, grades)
            }
        };
        let mut clips: Vec<_> = cut.clips().filter(|clip| ids.is_empty() || ids.contains(&clip.id)).collect();
clips.retain(|clip| !(keeps_grades && by_hand(&clip.id)));
        clips.sort_by_key(|clip| clip.start);
        let mut proposed = Vec::new();
        for clip in clips {
            let Some((media, grade)) =
                grades.iter().find(|(media, _)| clip.source.iter().any(|it| it.media == *media)).cloned()
            else {
                continue;
            };
            let unplaced = Item { placing: Placing { flip: clip.placing.flip, ..Placing::default() }, ..clip.clone() };
            let picture = |grade: Grade| {
                let size = cut.size.shrunk_to(THUMBNAIL_BOUNDS);
                data_url(
                    &cut_context
                        .frame_alone(&cut, &unplaced, clip.frames / 2, size, |finish| finish.grade = grade)?
                        .to_rgb(),
                )
            };
            let pictures = if with_pictures { Some([picture(clip.grade)?, picture(grade)?]) } else { None };
            proposed.push(ProposedGrade { matched: MatchedGrade { id: clip.id.clone(), media, grade }, pictures });
        }
        if proposed.is_empty() {
            return Err(Error::bad_input(
                "None of those shows a take that is matched. Cards, footage and data shots are not, and a clip that you have graded only when you select it.",
            ));
        }
        Ok(proposed)
    })
    .await
}

#[handler]
async fn get_scopes(
    cx: &Context,
    GetScopes { cut, preset, id, frame, with_before }: GetScopes,
) -> Result<Option<Scopes>> {
    let cut_context = CutContext::of(&cx.store, cx.snapshot().await?, Some(&cut), Some(&preset)).await?;
    blocking(move || {
        let mut cut = cut_context.laid_out()?;
        let Some(clip) = cut.clip(&id).filter(|clip| clip.source.is_some() && frame < cut.frames()) else {
            return Ok(None);
        };
        let at = frame.clamp(clip.start, clip.end() - 1) - clip.start;
        let waveform = data_url(&waveform(
            &cut_context.frame_alone(&cut, clip, at, cut.size.shrunk_to(SAMPLE_BOUNDS), |_| {})?.to_rgb(),
        ))?;
        cut.finish = Finish::default();
        cut.items.iter_mut().chain(&mut cut.covers).for_each(|clip| (clip.grade, clip.lut) = Default::default());
        let before = with_before
            .then(|| data_url(&cut_context.rendering(&cut, false, |render| render.still(frame, BEFORE_BOUNDS))?));
        Ok(Some(Scopes { waveform, before: before.transpose()? }))
    })
    .await
}

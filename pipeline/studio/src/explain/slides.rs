//! A person's own slides. Each is a shot, whose take is drawn again when its fields or its facts change.

use shotlock_api::*;
use shotlock_macros::handler;
use shotlock_model::{
    Error, Result,
    media::Size,
    shot::{Parts, check_length},
    take::DRAWN,
    time::Rate,
    words::{self, non_empty},
};
use shotlock_support::Progress;

use super::{
    drawing::{Drawn, picture_key},
    merge::{DISSOLVE_SECONDS, as_an_explainer, take_of},
};
use crate::{
    Context,
    cut::{self, CutContext, cut_changes, data_url},
    outputs::outputs_for,
    review::verdict_changes,
    staging::Staging,
    store::{self, Connection},
};

const PREVIEW_BOUNDS: Size = Size::new(960, 960);
/// A grid stands on its outcomes for this long once its last clip has ended.
const OUTCOME_SECONDS: f64 = 1.5;

/// The fields of a request that are of the slide's shot, or of its file.
#[derive(Default)]
struct ShotFields {
    line: Option<String>,
    length: Option<String>,
    scene: Option<String>,
    after: Option<String>,
    pages: String,
}

/// A slide and its shot, as they are to be.
pub(super) struct Made {
    pub slide: OwnSlide,
    shot: Shot,
    /// `None` where the picture has not changed.
    drawn: Option<Drawn>,
}

/// How long a viewer needs for the slide, or its narrator for its line.
fn usual_seconds(slide: &OwnSlide, figure: &Figure, line: Option<&str>) -> f64 {
    let to_see = match &figure.body {
        Body::Grid(grid) => {
            slide.files.iter().zip(&grid.tiles).map(|(file, tile)| file.seconds / tile.speed).fold(0.0, f64::max)
                + OUTCOME_SECONDS
        }
        Body::Points(points) => 1.5 + captions::reading_seconds(&points.join(" ")),
        Body::Table(_) => 7.0,
        _ => 5.0,
    };
    (line.map_or(0.0, seconds_for_line).max(to_see) * 4.0).ceil() / 4.0
}

fn sentence_of(slide: &OwnSlide, figure: &Figure) -> String {
    let named = slide.files.first().filter(|_| slide.kind != SlideKind::Grid).map(|file| file.name.clone());
    let sentence =
        non_empty(&read_aloud(&figure.heading)).or(named).unwrap_or_else(|| format!("A slide: {}", slide.kind));
    sentence.replace(char::is_control, " ").chars().take(200).collect()
}

impl CutContext {
    /// Draws the slide, unless its take already shows it.
    fn made(
        &self,
        mut slide: OwnSlide,
        shot: Shot,
        explainer: &Explainer,
        easel: &Cut,
        staging: &mut Staging,
        progress: &Progress,
    ) -> Result<Made> {
        let figure = Self::own_figure(&slide, shot.scene.as_deref(), explainer)?;
        let seconds = easel.rate.seconds(shot.frames(easel.rate));
        let key = picture_key(easel, &figure, seconds);
        let is_new = slide.picture != key || self.takes.iter().all(|take| take.shot != shot.id);
        let drawn = is_new
            .then(|| self.draw(easel, &figure, seconds, &format!("slide-{}", &key[..8]), staging, progress))
            .transpose()?;
        if let Some(drawn) = &drawn {
            (slide.picture, slide.drawing) = (key, Some(drawn.drawing.clone()));
        }
        Ok(Made { slide, shot, drawn })
    }

    /// Each of the explainer's own slides, with its present facts. One that cannot be drawn stays as it is, with a
    /// warning.
    pub(super) fn redraw_own(
        &self,
        explainer: &Explainer,
        staging: &mut Staging,
        warnings: &mut Vec<String>,
        progress: &Progress,
    ) -> Result<Vec<Made>> {
        let (easel, mut all) = (self.easel()?, Vec::new());
        for (slide, shot) in explainer.slides.iter().filter_map(|slide| Some((slide, self.shot(&slide.shot)?))) {
            let progress = progress.part(all.len() as u32, 1, explainer.slides.len() as u32);
            let made = self.made(slide.clone(), shot.clone(), explainer, &easel, staging, &progress);
            all.extend(super::gather::unless_unreadable(
                made.map_err(|error| error.about(format!("Shot {}", shot.id))),
                warnings,
            )?);
        }
        Ok(all)
    }

    /// The slides that a request asks for, with their files, and the fields that are not theirs.
    fn asked_for(
        &self,
        request: &SetSlide,
        staging: &mut Staging,
        progress: &Progress,
    ) -> Result<(Vec<OwnSlide>, ShotFields)> {
        let mut slide = match &request.shot {
            Some(label) => {
                let shot = self.shot_id(label)?;
                let own = self.explainer.as_ref().and_then(|explainer| explainer.slide(&shot)).cloned();
                own.ok_or_else(|| Error::not_found(format!("Shot {shot} is not a slide of your own.")))?
            }
            None => OwnSlide::of(
                request.kind,
                self.unused_ids().next().ok_or_else(|| Error::bad_input("The list has no room for a shot."))?,
            ),
        };
        super::slide_files::forget_clips(&mut slide, &request.files);
        let mut of_shot = ShotFields::default();
        for (field, text) in &request.fields {
            match field.as_str() {
                "line" => of_shot.line = Some(text.clone()),
                "length" => of_shot.length = non_empty(text),
                "scene" => of_shot.scene = non_empty(text),
                "after" if request.shot.is_none() => of_shot.after = Some(text.trim().into()),
                "page" | "pages" if matches!(slide.kind, SlideKind::Figure | SlideKind::Deck) => {
                    of_shot.pages = text.trim().into()
                }
                _ => slide.set(field, text)?,
            }
        }
        let facts = self.explainer.as_ref().map_or(&[][..], |explainer| &explainer.facts);
        let slides = self.with_files(slide, &request.files, &of_shot.pages, staging, progress)?;
        let typed =
            slides.iter().flat_map(|slide| &slide.fields).filter(|(field, _)| *field != "latex").map(|(_, text)| text);
        if let Some(name) =
            typed.chain(&of_shot.line).flat_map(|text| facts_named(text)).find(|name| find_fact(facts, name).is_none())
        {
            let known = if facts.is_empty() {
                "The film has none, since it has no runs.".into()
            } else {
                format!("It has: {}.", Vec::from_iter(facts.iter().map(|fact| &*fact.name)).join("; "))
            };
            return Err(Error::not_found(format!("The film has no fact \"{name}\". {known}")));
        }
        if request.shot.is_some() && slides.len() > 1 {
            return Err(Error::bad_input("A shot shows one page. Choose it with the field page."));
        }
        Ok((slides, of_shot))
    }

    fn unused_ids(&self) -> Box<dyn Iterator<Item = ShotId>> {
        Box::new(ShotId::unused(self.draft.shots.iter().map(|shot| &shot.id).chain(&self.snapshot.retired_ids())))
    }

    /// The shot that a new slide follows, and its act. Unless a person says, results follow the results, and all else
    /// explains the method.
    fn place_of(&self, kind: SlideKind, fields: &ShotFields) -> Result<(Option<ShotId>, Option<String>)> {
        let shots = &self.draft.shots;
        let last_in = |act: &str| shots.iter().rfind(|shot| shot.scene.as_deref() == Some(act));
        let has_acts = ACTS.iter().any(|act| last_in(act).is_some());
        let usual = if matches!(kind, SlideKind::Table | SlideKind::Grid) { ACTS[1] } else { METHOD_ACT };
        let act = fields.scene.as_deref().or(Some(usual).filter(|_| has_acts && kind != SlideKind::Deck));
        let (before, act) = match fields.after.as_deref() {
            Some("") => (None, fields.scene.as_deref().or(shots.first().and_then(|first| first.scene.as_deref()))),
            Some(label) => {
                let before = self.shot(&self.shot_id(label)?);
                (before, fields.scene.as_deref().or(before.and_then(|shot| shot.scene.as_deref())))
            }
            None => {
                let earlier = [usual, METHOD_ACT, ACTS[0]].into_iter().filter(|_| act == Some(usual));
                (act.into_iter().chain(earlier).find_map(last_in).or(shots.last()), act)
            }
        };
        Ok((before.map(|shot| shot.id.clone()), act.map(Into::into)))
    }

    /// Also gives the shot that new slides follow.
    fn make(
        &self,
        request: &SetSlide,
        staging: &mut Staging,
        progress: &Progress,
    ) -> Result<(Vec<Made>, Option<ShotId>)> {
        let (slides, fields) = self.asked_for(request, staging, &progress.part(0, 1, 2))?;
        let (explainer, easel, rate) = (self.explainer.clone().unwrap_or_default(), self.easel()?, self.project.rate);
        let ((before, act), count, mut all) = (self.place_of(request.kind, &fields)?, slides.len() as u32, Vec::new());
        for (mut slide, unused) in slides.into_iter().zip(self.unused_ids()) {
            let earlier = explainer.slide(&slide.shot).zip(self.shot(&slide.shot)).filter(|_| request.shot.is_some());
            let figure = Self::own_figure(&slide, None, &explainer)?;
            let mut shot = earlier.map_or_else(
                || footage_shot(unused, &sentence_of(&slide, &figure), act.clone(), rate),
                |(_, shot)| shot.clone(),
            );
            let usual = |slide: &OwnSlide, figure: &Figure, shot: &Shot| {
                let line = shot.line.as_deref().map(|line| with_facts(line, &explainer.facts));
                rate.frames(usual_seconds(slide, figure, line.as_deref()))
            };
            // A sentence or a length that a person has changed stays.
            let was = earlier.and_then(|(slide, _)| Some((slide, slide.drawing.as_ref()?.figure()?)));
            let follows = was
                .as_ref()
                .map_or(earlier.is_none(), |(slide, figure)| usual(slide, figure, &shot) == shot.frames(rate));
            if was.is_some_and(|(slide, figure)| sentence_of(slide, &figure) == shot.sentence) {
                shot.sentence = sentence_of(&slide, &figure);
            }
            if let Some(line) = fields.line.as_ref().filter(|_| all.is_empty()) {
                check_length("line", line)?;
                shot.line = non_empty(line);
            }
            shot.scene = fields.scene.clone().or(shot.scene);
            let length = fields.length.clone().or(follows.then(|| format!("{}f", usual(&slide, &figure, &shot))));
            length
                .iter()
                .try_for_each(|length| shot.set("seconds", length, rate))
                .map_err(|error| error.about("length"))?;
            slide.shot = shot.id.clone();
            all.push(self.made(
                slide,
                shot,
                &explainer,
                &easel,
                staging,
                &progress.part(1, 1, 2).part(all.len() as u32, 1, count),
            )?);
        }
        Ok((all, before))
    }
}

/// A shot whose sentence is only its name, and is not read for a camera or a mood.
pub(super) fn footage_shot(id: ShotId, sentence: &str, scene: Option<String>, rate: Rate) -> Shot {
    Shot { scene, footage: true, parts: Parts::default(), camera_move: None, ..Shot::new(id, sentence, rate) }
}

impl Made {
    /// Picks the slide's new take, and keeps the slide in the explainer. Returns whether there was such a take.
    pub(super) async fn commit(
        self,
        cx: &Context,
        db: &mut Connection,
        explainer: &mut Explainer,
        changes: &mut Vec<Change>,
    ) -> Result<bool> {
        if let Some(drawn) = &self.drawn {
            let take = take_of(&cx.machine, db, &self.shot.id, &drawn.take, DRAWN).await?;
            changes.extend(verdict_changes(db, &take, Some(Verdict::Picked)).await?);
        }
        match explainer.slides.iter_mut().find(|slide| slide.shot == self.shot.id) {
            Some(slide) => *slide = self.slide,
            None => explainer.slides.push(self.slide),
        }
        Ok(self.drawn.is_some())
    }
}

#[handler]
async fn set_slide(cx: &Context, request: SetSlide) -> Result<Vec<OwnSlide>> {
    let (cut_context, progress) =
        (CutContext::of(&cx.store, cx.snapshot().await?, None, None).await?, cx.progress.clone());
    let is_new = request.shot.is_none();
    let ((mut all, before), staging) =
        cx.store.stage(move |staging| cut_context.make(&request, staging, &progress)).await?;
    staging.store().await?;

    let mut db = cx.edit().await?;
    let snapshot = db.snapshot.clone();
    let (listed, mut shots) = (&snapshot.draft.shots, snapshot.draft.shots.clone());
    if is_new {
        // Other shots may have been added while the slides were drawn.
        let retired = snapshot.retired_ids();
        for (made, id) in all.iter_mut().zip(ShotId::unused(listed.iter().map(|shot| &shot.id).chain(&retired))) {
            (made.slide.shot, made.shot.id) = (id.clone(), id);
        }
        let place =
            before.map_or(0, |before| shots.iter().position(|shot| shot.id == before).map_or(shots.len(), |at| at + 1));
        shots.splice(place..place, all.iter().map(|made| made.shot.clone()));
    } else {
        let shot = shots.iter_mut().find(|shot| shot.id == all[0].shot.id);
        *shot.ok_or_else(|| Error::not_found("The slide's shot has left the list."))? = all[0].shot.clone();
    }
    let mut changes = shot_changes(listed, &shots);
    // Takes need their shots' rows. The entry makes the same changes again, to no further effect.
    store::apply(&mut db, &changes).await?;

    let was = cut::find(&snapshot.cuts, MAIN_CUT)?.following(&shots);
    let mut main = if listed.is_empty() { as_an_explainer(was.clone()) } else { was.clone() };
    let (mut explainer, slides) = (
        snapshot.explainer.as_deref().cloned().unwrap_or_default(),
        Vec::from_iter(all.iter().map(|it| it.slide.clone())),
    );
    let is_a_slide = |item: &ItemEdit| item.stretch && item.speed.is_none();
    for made in all {
        if let Some(at) = main.items.iter().position(|item| item.id == made.shot.id.as_str()).filter(|_| is_new) {
            main.items[at].stretch = true;
            if at > 0 && is_a_slide(&main.items[at - 1]) {
                let item = &mut main.items[at];
                (item.transition, item.transition_frames) =
                    (Transition::Dissolve, Some(snapshot.project.rate.frames(DISSOLVE_SECONDS)));
            }
        }
        made.commit(cx, &mut db, &mut explainer, &mut changes).await?;
    }
    changes.extend(cut_changes(&snapshot, &shots, was, Some(main)));
    changes.push(Change::Explainer {
        before: snapshot.explainer.as_deref().cloned().map(Box::new),
        after: Some(explainer.into()),
    });
    let summary = match (&slides[..], is_new) {
        ([slide], true) => format!("Added the slide {}", slide.shot),
        ([slide], false) => format!("Changed the slide {}", slide.shot),
        _ => format!("Added {}", words::count(slides.len(), "slide")),
    };
    db.commit_edit(summary, changes).await.map(|_| slides)
}

#[handler]
async fn preview_slide(cx: &Context, PreviewSlide { mut slide }: PreviewSlide) -> Result<String> {
    let cut_context = CutContext::of(&cx.store, cx.snapshot().await?, None, None).await?;
    if slide.kind == SlideKind::Deck && !slide.files.is_empty() {
        let typed = slide.fields.iter().find(|(field, _)| field == "pages").map(|(_, pages)| pages.trim());
        let first = typed.and_then(|pages| non_empty(pages.split([',', '-']).next()?));
        slide.fields.push(("pages".into(), first.unwrap_or("1".into())));
    }
    let preview = move |staging: &mut Staging| {
        let (slides, fields) = cut_context.asked_for(&slide, staging, &Progress::default())?;
        let of_shot = cut_context.shot(&slides[0].shot).and_then(|shot| shot.scene.clone());
        let act = of_shot.or(cut_context.place_of(slide.kind, &fields)?.1);
        let figure =
            CutContext::own_figure(&slides[0], act.as_deref(), &cut_context.explainer.clone().unwrap_or_default())?;
        let easel = Cut { size: cut_context.project.size.shrunk_to(PREVIEW_BOUNDS), ..cut_context.easel()? };
        data_url(&cut_context.rendering(&easel, false, |render| render.glance_at(&figure, &staging.finder()))?)
    };
    Ok(cx.store.stage(preview).await?.0)
}

#[handler]
async fn write_svg(cx: &Context, WriteSvg { shot, output, force }: WriteSvg) -> Result<Written> {
    if output.extension().is_none_or(|ending| !ending.eq_ignore_ascii_case("svg")) {
        return Err(Error::bad_input("end its name with .svg.").about(output.display()));
    }
    let outputs = outputs_for(cx, &output, force).await?;
    let cut_context = CutContext::of(&cx.store, cx.snapshot().await?, None, None).await?;
    let explainer = cut_context.explainer.clone().unwrap_or_default();
    let drawing = match shot.map(|label| cut_context.shot_id(&label)).transpose()? {
        Some(shot) => {
            let drafted = explainer.drafted.values().find(|it| it.shot == shot).map(|it| &it.drawing);
            drafted
                .or(explainer.slide(&shot).map(|it| &it.drawing))
                .ok_or_else(|| Error::not_found(format!("Shot {shot} is not a slide.")))?
        }
        None => {
            &explainer
                .drafted
                .get("curves")
                .ok_or_else(|| Error::not_found("The film has no learning curves. Name another slide's shot."))?
                .drawing
        }
    };
    let figure = drawing.as_ref().and_then(Drawing::figure);
    let figure = figure
        .ok_or_else(|| Error::not_found("That shot has no slide that can be saved. Update the explainer first."))?;
    let svg =
        crate::blocking(move || cut_context.rendering(&cut_context.easel()?, false, |render| render.svg_of(&figure)))
            .await?;
    outputs.write(&output, svg.as_bytes()).map(|()| Written::at(&output))
}

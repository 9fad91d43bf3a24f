//! The exports that are folders, with a file for each shot and variant.

use std::{collections::HashSet, sync::Arc};

use shotlock_export::{
    Filled, Folder,
    dataset::{Dataset, Episode},
    play::{Piece, Stems},
};
use shotlock_generate::animatic::{Geometry, track_of};
use shotlock_model::{
    Error, Result,
    generator::{Credit, Kind},
    id::ShotId,
    preset::Document,
    story::{Variant, Walk},
    take::{Take, slot_label},
};
use shotlock_support::Progress;
use shotlock_timeline::cut::{Bus, Cut, Edit, Framing, Item, ItemEdit};

use super::Delivery;
use crate::{
    cut::CutContext,
    qc::{self, Showing},
};

/// For how long the gate watches an idle loop, once it has gone round.
const IDLE_WATCHED_SECONDS: f64 = 2.0;

/// One variant of one shot, laid out.
pub(super) struct Part {
    pub shot: ShotId,
    variant: Variant,
    pub piece: Piece,
    cut_context: CutContext,
}

/// The shots that the story can reach, or the cut's own shots where the story does not branch.
fn shots<'a>(cut_context: &'a CutContext, walk: &Walk) -> Vec<&'a ShotId> {
    let listed = cut_context.draft.shots.iter().map(|shot| &shot.id);
    let known: HashSet<_> = listed.clone().collect();
    match walk.branches() {
        true => listed.filter(|shot| walk.is_reached(shot)).collect(),
        false => cut_context.edit.shots().into_iter().filter(|shot| known.contains(shot)).collect(),
    }
}

/// The take alone, with no frame held or left out between its first and its last.
fn bare(cut_context: &CutContext, shot: &ShotId, variant: &Variant) -> Result<CutContext> {
    let chosen =
        cut_context.edit.items.iter().filter(|item| item.shot.as_ref() == Some(shot)).find_map(|item| item.framing);
    // A crop that moves, or lies off the middle, would belie the cameras' poses.
    let framing = chosen.map(|it| if matches!(it, Framing::Fit | Framing::Blur) { it } else { Framing::Fill });
    let item = ItemEdit { line: Some("-".into()), mute: true, framing, ..ItemEdit::of(shot) };
    let slot = (shot.clone(), variant.name.clone());
    let mut bare = cut_context.showing(Edit { items: vec![item], ..Edit::named(&cut_context.edit.name) }, &[&slot]);
    let cut = bare.laid_out()?;
    bare.edit.items[0].frames = cut.items.first().map(|item| (item.frames - item.frames_lacking(cut.rate)).max(1));
    Ok(bare)
}

/// `lay_out` turns each part's context into a cut.
pub(super) fn parts(cut_context: &CutContext, lay_out: impl Fn(&CutContext) -> Result<Cut>) -> Result<Vec<Part>> {
    let (walk, mut stems, mut parts) = (cut_context.walk()?, Stems::default(), Vec::new());
    let shots = shots(cut_context, walk);
    for (place, &shot) in shots.iter().enumerate() {
        let ends = [place == 0, walk.script(shot, shots.get(place + 1).copied()).ending.is_some()];
        for variant in walk.variants(shot) {
            let (slot, label) = ((shot.clone(), variant.name.clone()), slot_label(shot, &variant.name));
            let is_for_a_dataset = cut_context.preset.document == Some(Document::Dataset);
            let own = if is_for_a_dataset { bare(cut_context, shot, variant)? } else { cut_context.piece(&slot, ends) };
            let (stem, cut) = (stems.of(&format!("shot {label}")), lay_out(&own)?);
            let idle = own.idle(&cut).filter(|_| !is_for_a_dataset).map(|idle| lay_out(&idle)).transpose()?;
            let idle = idle.map(|cut| Piece::new(stems.of(&format!("idle {label}")), cut.into()).into());
            let (variant_name, when) = (variant.name.clone(), walk.states_of(&slot));
            let piece = Piece { variant: variant_name, when, idle, ..Piece::new(stem, cut.into()) };
            parts.push(Part { shot: shot.clone(), variant: variant.clone(), piece, cut_context: own });
        }
    }
    Ok(parts)
}

/// The parts of a story that does not branch. Each is a stretch of the cut as it was edited, from the cards before a
/// shot's first item to those before the next shot's. The music is left out, since a player has it as one file.
pub(super) fn excerpts(cut_context: &CutContext, whole: &Cut) -> Result<Vec<Part>> {
    let (walk, mut stems, mut met) = (cut_context.walk()?, Stems::default(), HashSet::new());
    let mut cut = whole.clone();
    cut.sound_clips.retain(|clip| clip.what.bus != Bus::Music);
    let cut = Arc::new(cut);
    let firsts = cut
        .items
        .iter()
        .enumerate()
        .filter_map(|(index, item)| Some((index, item.shot.as_ref().filter(|&shot| met.insert(shot))?)));
    let with_its_cards = |(index, shot)| {
        (cut.items[..index].iter().rposition(|item| item.shot.is_some()).map_or(0, |before| before + 1), shot)
    };
    let starts: Vec<(usize, &ShotId)> = firsts.map(with_its_cards).collect();
    let ends = starts.iter().skip(1).map(|(start, _)| *start).chain([cut.items.len()]);
    let part = |(&(start, shot), end): (&(usize, &ShotId), usize)| {
        let variant = walk.variants(shot).first()?.clone();
        let stem = stems.of(&format!("shot {}", slot_label(shot, &variant.name)));
        let piece =
            Piece { variant: variant.name.clone(), excerpt: Some([start, end]), ..Piece::new(stem, cut.clone()) };
        Some(Part { shot: shot.clone(), variant, piece, cut_context: cut_context.clone() })
    };
    Ok(starts.iter().zip(ends).filter_map(part).collect())
}

/// The parts as the gate sees them. A player goes from one to the next with a cut, across which they may flash.
pub(super) fn showing(cut_context: &CutContext, parts: &[Part]) -> Result<Showing> {
    if let Some(Part { piece: Piece { cut, excerpt: Some(_), .. }, .. }) = parts.first() {
        return Ok(Showing::Pieces { cuts: vec![Cut::clone(cut)], idles: Vec::new(), reels: vec![vec![0]] });
    }
    let (walk, all) = (cut_context.walk()?, 0..parts.len());
    let mut reels: Vec<_> = if cut_context.preset.document == Some(Document::Dataset) {
        all.map(|place| vec![place]).collect()
    } else {
        qc::reels(walk, &Vec::from_iter(parts.iter().map(|part| (part.shot.clone(), part.variant.name.clone()))))
    };
    // A short loop can flash where the shot that it comes from does not.
    let mut idles = Vec::new();
    for (place, idle) in
        parts.iter().enumerate().filter_map(|(place, part)| Some((place, &part.piece.idle.as_ref()?.cut)))
    {
        let rounds = 1 + idle.rate.frames(IDLE_WATCHED_SECONDS).div_ceil(idle.frames().max(1)) as usize;
        reels.push([vec![place], vec![parts.len() + idles.len(); rounds]].concat());
        idles.push(Cut::clone(idle));
    }
    Ok(Showing::Pieces { cuts: parts.iter().map(|part| Cut::clone(&part.piece.cut)).collect(), idles, reels })
}

/// Joins all the parts into one cut, for the picks and the report. Each item is named for its variant.
pub(super) fn reel(parts: &[Part], whole: Cut) -> Cut {
    let mut reel = Cut { items: Vec::new(), covers: Vec::new(), cautions: Vec::new(), ..whole };
    for Part { piece, .. } in parts {
        let from = reel.frames();
        let named = |item: &Item| match &item.shot {
            Some(shot) => slot_label(shot, &piece.variant),
            None => item.id.clone(),
        };
        reel.items.extend(piece.cut.items.iter().map(|item| Item {
            id: named(item),
            start: from + item.start,
            ..item.clone()
        }));
        reel.covers.extend(piece.cut.covers.iter().map(|cover| Item { start: from + cover.start, ..cover.clone() }));
        reel.cautions
            .extend(piece.cut.cautions.iter().filter(|it| !reel.cautions.contains(it)).cloned().collect::<Vec<_>>());
    }
    reel
}

impl Delivery {
    pub(super) fn write_folder(
        &self,
        document: Document,
        credits: &[Credit],
        progress: &Progress,
    ) -> Result<(Filled, Vec<String>)> {
        let mut folder = Folder::open(&self.output, document.name(), self.request.force)?;
        let warnings = match document {
            Document::Dataset => self.write_dataset(credits, &mut folder, progress).map(|()| Vec::new())?,
            _ => self.write_player(document, credits, &mut folder, progress)?,
        };
        Ok((folder.finish()?, warnings))
    }

    fn geometry(&self, take: &Take) -> Result<Option<Geometry>> {
        let project = &self.cut_context.project;
        let is_own = |it: &&shotlock_model::recipe::Recipe| {
            it.kind() == Kind::Animatic && (it.size, it.rate) == (project.size, project.rate)
        };
        let geometry = |recipe| {
            Geometry::of(recipe, &self.cut_context.store.machine.ffmpeg()?, &self.cut_context.store.media_folder())
        };
        take.recipe.as_ref().filter(is_own).map(geometry).transpose()
    }

    fn episode(&self, Part { shot, variant, piece, cut_context }: &Part) -> Result<Option<Episode>> {
        let item = piece.cut.items.first();
        let (Some(take), Some(shot)) = (item.and_then(|item| cut_context.take_of(item)), cut_context.shot(shot)) else {
            return Ok(None);
        };
        let (recipe, geometry) = (take.recipe.as_ref(), self.geometry(take)?);
        let followed = recipe.filter(|recipe| recipe.follows_its_drive());
        let track = followed.map(|recipe| track_of(recipe, &cut_context.store.media_folder())).transpose()?.flatten();
        let frames = track.map_or_else(Vec::new, |track| track.frames);
        let cameras = match &geometry {
            Some(geometry) => geometry.cameras.clone(),
            None => frames.iter().map(|frame| frame.pose.into()).collect(),
        };
        let (first, count) = (take.first_frame as usize, piece.cut.frames() as usize);
        let of_animatic = || shotlock_model::generator::Licence {
            name: take.licence.clone().unwrap_or("unknown".into()),
            url: None,
            commercial: None,
        };
        let start = recipe.and_then(|recipe| recipe.start.as_ref()).map(|start| &start.still.image);
        let words = variant.seen.iter().filter_map(|seen| seen.sentence());
        Ok(Some(Episode {
            stem: piece.stem.clone(),
            shot: shot.id.clone(),
            variant: variant.name.clone(),
            take: take.id,
            pictures: [Some(&take.media), shot.plate.as_ref().map(|plate| &plate.image), start]
                .into_iter()
                .flatten()
                .map(|media| media.hash().into())
                .collect(),
            caption: [shot.sentence.trim_end_matches('.').into()]
                .into_iter()
                .chain(words)
                .collect::<Vec<String>>()
                .join(". "),
            line: shot.line.clone(),
            camera_move: recipe
                .map_or(shot.camera_move, |it| it.camera.camera_move)
                .filter(|_| frames.is_empty())
                .map(|it| it.name()),
            state: variant.certain(),
            changes: shot.rules.changes.to_string(),
            generator: take.generator.clone(),
            licence: recipe.and_then(|it| it.order.as_ref()).map_or_else(of_animatic, |order| order.licence.clone()),
            actions: frames.into_iter().skip(first).take(count).map(|frame| frame.action).collect(),
            cameras: cameras.into_iter().skip(first).take(count).collect(),
            is_rendered: recipe.is_some_and(|recipe| recipe.kind().is_local()),
            inverse_depth: geometry.and_then(|geometry| geometry.inverse_depth(cut_context.project.size)),
            cut: Cut::clone(&piece.cut),
        }))
    }

    fn write_dataset(&self, credits: &[Credit], folder: &mut Folder, progress: &Progress) -> Result<()> {
        let (cut_context, mut episodes) = (&self.cut_context, Vec::new());
        for part in &self.parts {
            progress.step(0, 1)?;
            episodes.extend(self.episode(part).map_err(|error| error.about(format_args!("Shot {}", part.shot)))?);
        }
        let write_depth = |episode: &Episode, path: &_| {
            let lost = || Error::failed(format!("The depth of shot {} could not be filmed.", episode.shot));
            let take = cut_context.take_of(&episode.cut.items[0]).ok_or_else(lost)?;
            let (geometry, recipe) = self.geometry(take)?.zip(take.recipe.as_ref()).ok_or_else(lost)?;
            geometry.write_depth(
                &self.cut_context.store.machine.ffmpeg()?,
                recipe,
                take.first_frame..take.first_frame + episode.cut.frames(),
                path,
            )
        };
        let dataset =
            Dataset { title: cut_context.public_title(), episodes: &episodes, credits, preset: &cut_context.preset };
        let whole = Cut { size: cut_context.project.size, ..self.cut.clone() };
        cut_context.rendering(&whole, self.draft, |render| render.dataset(&dataset, write_depth, folder, progress))
    }
}

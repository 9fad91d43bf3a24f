//! Takes and their notes. A take comes out without its `path`, `stale` and `ending`, which are not stored.

use std::collections::HashMap;

use shotlock_model::{
    Error, Result,
    explain::DRAWN,
    id::{MediaId, ShotId, TakeId},
    media::MediaInfo,
    note::Note,
    recipe::{Picks, Recipe},
    story::ShotVariant,
    take::{Embedded, Role, Take, frames_from},
};
use sqlx::{query, sqlite::SqliteRow, types::Json};

use super::{Columns, Connection, all, first, one};
use crate::now_ms;

pub(crate) struct NewTake<'a> {
    pub shot: &'a ShotId,
    pub media: &'a MediaId,
    pub original: Option<&'a MediaId>,
    pub info: &'a MediaInfo,
    pub generator: &'a str,
    pub source: Option<&'a str>,
    pub parent: Option<TakeId>,
    pub recipe: Option<&'a Recipe>,
    pub licence: Option<&'a str>,
    pub embedded: Option<&'a Embedded>,
    /// The key of the story state that it shows. Its recipe's or else its parent's, where this is `None`.
    pub state: Option<&'a str>,
    pub role: Role,
    pub dollars: f64,
    pub first_frame: u32,
}

impl<'a> NewTake<'a> {
    pub fn of(shot: &'a ShotId, media: &'a MediaId, info: &'a MediaInfo, generator: &'a str) -> Self {
        let (original, source, parent, recipe, licence, embedded) = Default::default();
        let (state, role, dollars, first_frame) = Default::default();
        Self {
            shot,
            media,
            original,
            info,
            generator,
            source,
            parent,
            recipe,
            licence,
            embedded,
            state,
            role,
            dollars,
            first_frame,
        }
    }
}

macro_rules! select_takes {
    ($rest:literal) => {
        query(concat!("SELECT takes.*, shots.id AS shot_id FROM takes JOIN shots ON shots.key = takes.shot ", $rest))
    };
}

fn read(row: &SqliteRow) -> Result<Take> {
    Ok(Take {
        id: TakeId(row.value("id")?),
        shot: row.parsed("shot_id")?,
        variant: row.value("variant")?,
        role: row.parsed("role")?,
        media: row.parsed("media")?,
        path: String::new(),
        info: row.json("info")?,
        generator: row.value("generator")?,
        source: row.value("source")?,
        verdict: row.optional_parsed("verdict")?,
        first_frame: row.value("first_frame")?,
        end_frame: row.value("end_frame")?,
        stale: false,
        ending: None,
        parent: row.value::<Option<i64>>("parent")?.map(TakeId),
        recipe: row.optional_json("recipe")?,
        embedded: row.optional_json("embedded")?,
        licence: row.value("licence")?,
        dollars: row.value("dollars")?,
        created_ms: row.value("created_ms")?,
    })
}

/// A take that has the frames of another ends where that one does.
async fn inherited_end(db: &mut Connection, take: &NewTake<'_>) -> Result<Option<u32>> {
    let Some(earlier) = frames_from(take.parent, take.source, take.recipe) else { return Ok(None) };
    let select = query("SELECT end_frame FROM takes WHERE id = ?").bind(earlier.0);
    let end: Option<u32> = first(db, select, |row| row.value("end_frame")).await?.flatten();
    let available = take.info.frames_at(super::draft::project(db).await?.rate);
    Ok(end.zip(available).map(|(end, available)| end.min(available)))
}

pub(crate) async fn insert(db: &mut Connection, take: NewTake<'_>) -> Result<TakeId> {
    let end_frame = inherited_end(db, &take).await?;
    let insert = query(
        "INSERT INTO takes (shot, media, original, info, generator, source, parent, recipe, licence, embedded, role, dollars,
         first_frame, created_ms, state, variant, end_frame)
         VALUES ((SELECT key FROM shots WHERE id = ?1), ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14,
                 coalesce(?15, (SELECT state FROM takes WHERE id = ?7), ''),
                 coalesce((SELECT variant FROM takes WHERE id = ?7), ''), ?16) RETURNING id",
    )
    .bind(take.shot.as_str())
    .bind(take.media.file_name())
    .bind(take.original.map(MediaId::file_name))
    .bind(Json(take.info))
    .bind(take.generator)
    .bind(take.source)
    .bind(take.parent.map(|parent| parent.0))
    .bind(take.recipe.map(Json))
    .bind(take.licence)
    .bind(take.embedded.map(Json))
    .bind(take.role.name())
    .bind(take.dollars)
    .bind(take.first_frame)
    .bind(now_ms()).bind(take.state.map(Into::into).or(take.recipe.map(Recipe::state_key)))
    .bind(end_frame);
    one(db, insert, |row| row.value("id").map(TakeId)).await
}

pub(crate) async fn take(db: &mut Connection, id: TakeId) -> Result<Take> {
    let found = first(db, select_takes!("WHERE takes.id = ?").bind(id.0), read).await?;
    found.ok_or_else(|| Error::not_found(format!("There is no take {id}. Check its id in the list of takes.")))
}

/// Oldest first, as in all of these.
pub(crate) async fn every(db: &mut Connection) -> Result<Vec<Take>> {
    all(db, select_takes!("ORDER BY takes.id"), read).await
}

pub(crate) async fn of_shot(db: &mut Connection, shot: &ShotId) -> Result<Vec<Take>> {
    all(db, select_takes!("WHERE shots.id = ? ORDER BY takes.id").bind(shot.as_str()), read).await
}

/// The files that came in, where a take had to be converted.
pub(crate) async fn originals(db: &mut Connection) -> Result<Vec<(TakeId, MediaId)>> {
    let select = query("SELECT id, original FROM takes WHERE original IS NOT NULL");
    all(db, select, |row| Ok((TakeId(row.value("id")?), row.parsed("original")?))).await
}

pub(crate) async fn newest_id(db: &mut Connection) -> Result<Option<TakeId>> {
    first(db, query("SELECT id FROM takes ORDER BY id DESC LIMIT 1"), |row| row.value("id").map(TakeId)).await
}

pub(crate) async fn next_id(db: &mut Connection, after: Option<TakeId>) -> Result<Option<TakeId>> {
    let select = query("SELECT id FROM takes WHERE id > ? ORDER BY id LIMIT 1").bind(after.map_or(0, |take| take.0));
    first(db, select, |row| row.value("id").map(TakeId)).await
}

/// Joins each shot and variant to the take that stands for it: its pick, else its newest that is not rejected, else its newest.
/// A keyframe does so only where there is no clip.
macro_rules! select_leading {
    ($columns:literal) => {
        query(concat!(
            "SELECT shots.id AS shot_id, ",
            $columns,
            " FROM (SELECT DISTINCT shot, variant FROM takes) AS slot
              JOIN shots ON shots.key = slot.shot JOIN takes ON takes.id = (
                 SELECT id FROM takes WHERE shot = slot.shot AND variant = slot.variant
                 ORDER BY role != 'clip', verdict IS 'picked' DESC, verdict IS 'rejected', id DESC LIMIT 1
             ) WHERE NOT shots.removed"
        ))
    };
}

pub(crate) async fn leading(db: &mut Connection) -> Result<HashMap<ShotVariant, Take>> {
    Ok(all(db, select_leading!("takes.*"), read).await?.into_iter().map(|take| (take.slot(), take)).collect())
}

/// What a status needs of a shot's leading take. It spares reading the recipe, which is most of a take.
pub(crate) struct Lead {
    pub id: TakeId,
    pub media: MediaId,
    pub is_picked: bool,
    pub is_drawn: bool,
    pub first_frame: u32,
    /// See [`Take::trimmed_frames`].
    pub trimmed_frames: Option<u32>,
    /// How many of each the shot has.
    pub clips: u32,
    pub keyframes: u32,
}

pub(crate) async fn leads(db: &mut Connection) -> Result<HashMap<ShotVariant, Lead>> {
    let select = select_leading!(
        "takes.id AS id, slot.variant AS variant, media, verdict IS 'picked' AND role = 'clip' AS is_picked, first_frame, generator,
         max(end_frame - first_frame, 1) AS trimmed_frames,
         (SELECT count(*) FROM takes WHERE shot = slot.shot AND variant = slot.variant) AS among,
         (SELECT count(*) FROM takes WHERE shot = slot.shot AND variant = slot.variant AND role = 'keyframe') AS keyframes"
    );
    let lead = |row: &SqliteRow| -> Result<(ShotVariant, Lead)> {
        let lead = Lead {
            id: TakeId(row.value("id")?),
            media: row.parsed("media")?,
            is_picked: row.value("is_picked")?,
            is_drawn: row.value::<String>("generator")? == DRAWN,
            first_frame: row.value("first_frame")?,
            trimmed_frames: row.value("trimmed_frames")?,
            clips: row.value::<u32>("among")? - row.value::<u32>("keyframes")?,
            keyframes: row.value("keyframes")?,
        };
        Ok(((row.parsed("shot_id")?, row.value("variant")?), lead))
    };
    Ok(all(db, select, lead).await?.into_iter().collect())
}

pub(crate) async fn picks(db: &mut Connection) -> Result<Picks> {
    let select = query("SELECT id, variant FROM takes WHERE state != '' OR variant != ''");
    let variants = all(db, select, |row| Ok((TakeId(row.value("id")?), row.value("variant")?))).await?;
    let mut picks = Picks { variants: variants.into_iter().collect(), ..Picks::default() };
    let select = query(
        "SELECT shots.id AS shot_id, takes.id, role FROM takes INDEXED BY one_pick_a_slot JOIN shots ON shots.key = takes.shot
         WHERE verdict = 'picked'",
    );
    let read = |row: &SqliteRow| Ok((row.parsed("shot_id")?, TakeId(row.value("id")?), row.parsed("role")?));
    for (shot, take, role) in all(db, select, read).await? {
        let slot = (shot, picks.variants.get(&take).cloned().unwrap_or_default());
        if Role::is_clip(&role) { &mut picks.clips } else { &mut picks.keyframes }.insert(slot, take);
    }
    Ok(picks)
}

pub(crate) async fn with_ids(db: &mut Connection, ids: &[TakeId]) -> Result<Vec<Take>> {
    let numbers: Vec<i64> = ids.iter().map(|id| id.0).collect();
    all(db, select_takes!("WHERE takes.id IN (SELECT value FROM json_each(?))").bind(Json(numbers)), read).await
}

/// What is known of the file, if it is some take's.
pub(crate) async fn info_of(db: &mut Connection, media: &MediaId) -> Result<Option<MediaInfo>> {
    first(db, query("SELECT info FROM takes WHERE media = ? LIMIT 1").bind(media.file_name()), |row| row.json("info"))
        .await
}

/// The notes on a shot's takes, or on all, in the order of take and frame.
pub(crate) async fn notes(db: &mut Connection, shot: Option<&ShotId>) -> Result<Vec<Note>> {
    let select = query(
        "SELECT notes.body FROM notes JOIN takes ON takes.id = notes.take JOIN shots ON shots.key = takes.shot
         WHERE ?1 IS NULL OR shots.id = ?1 ORDER BY notes.take, notes.body ->> 'frame', notes.body ->> 'at_ms'",
    );
    all(db, select.bind(shot.map(ShotId::as_str)), |row| row.json("body")).await
}

pub(crate) async fn note(db: &mut Connection, id: &str) -> Result<Note> {
    let found = first(db, query("SELECT body FROM notes WHERE id = ?").bind(id), |row| row.json("body")).await?;
    found.ok_or_else(|| Error::not_found(format!("There is no note \"{id}\". Check its id in the list of notes.")))
}

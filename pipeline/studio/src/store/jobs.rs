//! The jobs table. A running job is leased to the one worker whose token it carries.

use std::collections::HashMap;

use shotlock_model::{
    Result,
    id::{JobId, ShotId, TakeId},
    job::{Job, JobState, PlannedJob},
    recipe::Recipe,
};
use sqlx::{query, sqlite::SqliteRow, types::Json};

use super::{Columns, Connection, all, first, one, run};
use crate::now_ms;

/// A worker that has not been heard from for this long loses its job.
const LEASE_MS: i64 = 30_000;
const OLD_JOBS_LISTED: u32 = 100;

pub(crate) struct Claim {
    pub job: JobId,
    pub token: String,
    pub shot: ShotId,
    pub parent: Option<TakeId>,
    pub recipe: Recipe,
}

pub(crate) struct Lease {
    pub job: JobId,
    pub token: String,
    pub has_run_out: bool,
}

/// What the table knows of a shot.
#[derive(Clone, Copy, Default)]
pub(crate) struct Tally {
    pub shot_key: u32,
    pub ever: u32,
    pub active: u32,
}

/// How a worker leaves a job.
pub(crate) enum Outcome {
    Done(TakeId),
    Failed(String),
    /// For any worker to take up.
    HandedBack,
    /// Handed back, and waiting for a person to put this right.
    HeldUp(String),
}

fn read(row: &SqliteRow) -> Result<Job> {
    Ok(Job {
        id: JobId(row.value("id")?),
        batch: row.value("batch")?,
        shot: row.parsed("shot_id")?,
        generator: row.value("generator")?,
        state: row.parsed("state")?,
        progress: row.value("progress")?,
        frames: row.value("frames")?,
        error: row.value("error")?,
        take: row.value::<Option<i64>>("take")?.map(TakeId),
        started_ms: row.value("started_ms")?,
        finished_ms: row.value("finished_ms")?,
    })
}

/// In the order in which they run.
pub(crate) async fn jobs(db: &mut Connection) -> Result<Vec<Job>> {
    let select = query(
        "SELECT jobs.id, batch, shots.id AS shot_id, generator, state, progress, frames, error, take, started_ms, finished_ms
         FROM jobs JOIN shots ON shots.key = jobs.shot ORDER BY rank, jobs.id",
    );
    all(db, select, read).await
}

/// Leaves out the jobs that were done before `since_ms`, but for the last [`OLD_JOBS_LISTED`].
pub(crate) async fn recent(db: &mut Connection, since_ms: i64) -> Result<Vec<Job>> {
    let select = query(
        "SELECT jobs.id, batch, shots.id AS shot_id, generator, state, progress, frames, error, take, started_ms, finished_ms
         FROM jobs JOIN shots ON shots.key = jobs.shot WHERE state != 'done' OR finished_ms > coalesce((
             SELECT finished_ms FROM jobs WHERE state = 'done' AND finished_ms < ? ORDER BY finished_ms DESC LIMIT 1 OFFSET ?
         ), 0) ORDER BY rank, jobs.id",
    );
    all(db, select.bind(since_ms).bind(OLD_JOBS_LISTED), read).await
}

pub(crate) async fn tallies(db: &mut Connection) -> Result<HashMap<ShotId, Tally>> {
    let select = query(
        "SELECT shots.id, key, count(state) AS ever, count(*) FILTER (WHERE state IN ('queued', 'running', 'paused')) AS active
         FROM shots LEFT JOIN jobs ON jobs.shot = shots.key GROUP BY key",
    );
    let tally = |row: &SqliteRow| {
        Ok(Tally { shot_key: row.value("key")?, ever: row.value("ever")?, active: row.value("active")? })
    };
    Ok(all(db, select, |row| Ok((row.parsed("id")?, tally(row)?))).await?.into_iter().collect())
}

/// Queues the jobs as one batch, behind all others, and gives each its id.
pub(crate) async fn insert_batch(db: &mut Connection, jobs: &mut [PlannedJob]) -> Result<()> {
    let select = query("SELECT coalesce(max(batch), 0) + 1 AS batch, coalesce(max(rank), 0) + 1 AS rank FROM jobs");
    let (batch, first_rank): (i64, i64) = one(db, select, |row| Ok((row.value("batch")?, row.value("rank")?))).await?;
    for (job, rank) in jobs.iter_mut().zip(first_rank..) {
        let insert = query(
            "INSERT INTO jobs (batch, rank, shot, parent, generator, frames, recipe)
             VALUES (?, ?, (SELECT key FROM shots WHERE id = ?), ?, ?, ?, ?) RETURNING id",
        )
        .bind(batch)
        .bind(rank)
        .bind(job.shot.as_str())
        .bind(job.parent.map(|parent| parent.0))
        .bind(&job.recipe.generator)
        .bind(job.recipe.frames)
        .bind(Json(&job.recipe));
        job.id = Some(one(db, insert, |row| row.value("id").map(JobId)).await?);
    }
    Ok(())
}

/// The first job in `state`, among `only` where that is given.
pub(crate) async fn first_in(db: &mut Connection, state: JobState, only: Option<&[JobId]>) -> Result<Option<JobId>> {
    let select = query(
        "SELECT id FROM jobs WHERE state = ?1 AND (?2 IS NULL OR id IN (SELECT value FROM json_each(?2))) ORDER BY rank, id LIMIT 1",
    );
    let numbers = only.map(|jobs| Json(jobs.iter().map(|job| job.0).collect::<Vec<_>>()));
    first(db, select.bind(state.name()).bind(numbers), |row| row.value("id").map(JobId)).await
}

pub(crate) async fn claim(db: &mut Connection, job: JobId, token: &str) -> Result<Claim> {
    let update = query(
        "UPDATE jobs SET state = 'running', error = NULL, token = ?1, started_ms = ?2, lease_ends_ms = ?2 + ?3 WHERE id = ?4
         RETURNING (SELECT id FROM shots WHERE key = jobs.shot) AS shot_id, parent, recipe",
    );
    let read = |row: &SqliteRow| {
        let parent = row.value::<Option<i64>>("parent")?.map(TakeId);
        Ok(Claim { job, token: token.into(), shot: row.parsed("shot_id")?, parent, recipe: row.json("recipe")? })
    };
    one(db, update.bind(token).bind(now_ms()).bind(LEASE_MS).bind(job.0), read).await
}

pub(crate) async fn leases(db: &mut Connection) -> Result<Vec<Lease>> {
    let select =
        query("SELECT id, token, lease_ends_ms < ? AS has_run_out FROM jobs WHERE state = 'running'").bind(now_ms());
    all(db, select, |row| {
        Ok(Lease { job: JobId(row.value("id")?), token: row.value("token")?, has_run_out: row.value("has_run_out")? })
    })
    .await
}

/// Extends the lease. `false` where the job was cancelled, paused or given to another worker.
pub(crate) async fn renew(db: &mut Connection, claim: &Claim, progress: f32) -> Result<bool> {
    let update = query("UPDATE jobs SET lease_ends_ms = ?, progress = ? WHERE id = ? AND token = ?");
    Ok(run(db, update.bind(now_ms() + LEASE_MS).bind(progress).bind(claim.job.0).bind(&claim.token)).await? > 0)
}

/// Ends a lease. `false`, with nothing changed, where the token no longer holds it.
pub(crate) async fn release(db: &mut Connection, job: JobId, token: &str, outcome: Outcome) -> Result<bool> {
    let (state, take, error) = match outcome {
        Outcome::Done(take) => (JobState::Done, Some(take.0), None),
        Outcome::Failed(error) => (JobState::Failed, None, Some(error)),
        Outcome::HeldUp(error) => (JobState::Queued, None, Some(error)),
        Outcome::HandedBack => (JobState::Queued, None, None),
    };
    let update = query(
        "UPDATE jobs SET state = ?1, take = ?2, error = ?3, progress = (?1 = 'done'), finished_ms = iif(?1 = 'queued', NULL, ?4),
         token = NULL, lease_ends_ms = NULL WHERE id = ?5 AND token = ?6",
    );
    Ok(run(db, update.bind(state.name()).bind(take).bind(error).bind(now_ms()).bind(job.0).bind(token)).await? > 0)
}

/// Sets a job's state on a person's word. A worker that has it finds out when it next renews its lease.
pub(crate) async fn set_state(db: &mut Connection, job: JobId, state: JobState) -> Result<()> {
    let update = query(
        "UPDATE jobs SET state = ?1, progress = 0, error = NULL, token = NULL, lease_ends_ms = NULL, started_ms = NULL,
         finished_ms = iif(?1 = 'cancelled', ?2, NULL) WHERE id = ?3",
    );
    run(db, update.bind(state.name()).bind(now_ms()).bind(job.0)).await.map(drop)
}

/// Gives `jobs` the places that they now hold between them, in this order.
pub(crate) async fn reorder(db: &mut Connection, jobs: &[JobId]) -> Result<()> {
    let numbers: Vec<_> = jobs.iter().map(|job| job.0).collect();
    let select =
        query("SELECT rank FROM jobs WHERE id IN (SELECT value FROM json_each(?)) ORDER BY rank").bind(Json(&numbers));
    let ranks: Vec<i64> = all(db, select, |row| row.value("rank")).await?;
    for (number, rank) in numbers.iter().zip(ranks) {
        run(db, query("UPDATE jobs SET rank = ?1 WHERE id = ?2 AND rank != ?1").bind(rank).bind(number)).await?;
    }
    Ok(())
}

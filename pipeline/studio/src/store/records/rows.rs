//! Which rows a transaction has changed, and those rows as records.

use shotlock_model::{
    Result,
    id::{JobId, TakeId},
};
use sqlx::{query, sqlite::SqliteRow};

use super::file::{DeletedTake, InboxRecord, JobRecord, Record, ShotRecord, TakeRecord};
use crate::store::{Columns, Connection, all, draft, first, run, spend::dollars};

/// The table and its triggers are the connection's own, so they are no part of the stored format. Claiming a job and
/// handing it back change nothing that is recorded.
const TRIGGERS: &str = "
    CREATE TEMP TABLE unrecorded (kind TEXT NOT NULL, key INTEGER, media TEXT);
    CREATE TEMP TRIGGER take_added AFTER INSERT ON main.takes BEGIN
        INSERT INTO unrecorded (kind, key) VALUES ('take', new.id), ('shot', new.shot);
    END;
    CREATE TEMP TRIGGER take_deleted AFTER DELETE ON main.takes BEGIN
        INSERT INTO unrecorded VALUES ('deleted', old.id, old.media);
    END;
    CREATE TEMP TRIGGER job_added AFTER INSERT ON main.jobs BEGIN
        INSERT INTO unrecorded (kind, key) VALUES ('job', new.id), ('shot', new.shot);
    END;
    CREATE TEMP TRIGGER job_changed AFTER UPDATE ON main.jobs
    WHEN (new.ticket, new.spent, new.price, new.owner, new.take) IS NOT (old.ticket, old.spent, old.price, old.owner, old.take)
        OR new.ticket IS NOT NULL AND new.held != old.held
        OR replace(new.state, 'running', 'queued') != replace(old.state, 'running', 'queued')
    BEGIN
        INSERT INTO unrecorded (kind, key) VALUES ('job', new.id);
    END;
    CREATE TEMP TRIGGER ticket_changed AFTER UPDATE ON main.tickets BEGIN
        INSERT INTO unrecorded (kind, key) VALUES ('job', new.job);
    END;
    CREATE TEMP TRIGGER shot_removed AFTER UPDATE OF removed ON main.shots WHEN new.removed != old.removed BEGIN
        INSERT INTO unrecorded (kind, key) VALUES ('shot', new.key);
    END;
    CREATE TEMP TRIGGER inbox_noted AFTER INSERT ON main.inbox BEGIN
        INSERT INTO unrecorded (kind, key) VALUES ('inbox', new.rowid);
    END;
    CREATE TEMP TRIGGER budget_set AFTER UPDATE OF settings ON main.project
    WHEN new.settings ->> 'budget' IS NOT old.settings ->> 'budget' BEGIN
        INSERT INTO unrecorded (kind) VALUES ('budget');
    END";

macro_rules! select_jobs {
    ($condition:literal) => {
        query(concat!(
            "SELECT jobs.id, batch, rank, shots.id AS shot_id, parent, recipe, slurm, owner, error, take, finished_ms,
             replace(state, 'running', 'queued') AS state, tickets.body AS ticket, price, spent,
             iif(jobs.ticket IS NULL, 0, held) AS held
             FROM jobs JOIN shots ON shots.key = jobs.shot LEFT JOIN tickets ON tickets.nonce = jobs.ticket WHERE ",
            $condition
        ))
    };
}

/// Has this connection note its changes from now on.
pub(super) async fn note_changes(db: &mut Connection) -> Result<()> {
    let select = query("SELECT 1 FROM temp.sqlite_master WHERE name = 'unrecorded'");
    if first(db, select, |_| Ok(())).await?.is_none() {
        run(db, query(TRIGGERS).persistent(false)).await?;
    }
    Ok(())
}

/// The records of what has changed since this was last asked. A take comes before the job that names it.
pub(super) async fn take_changes(db: &mut Connection) -> Result<Vec<Record>> {
    let kinds: Vec<String> = all(db, query("SELECT DISTINCT kind FROM unrecorded"), |row| row.value("kind")).await?;
    let has = |wanted: &str| kinds.iter().any(|kind| kind == wanted);
    let mut records = Vec::new();
    if has("budget") {
        records.push(Record::Budget(draft::project(db).await?.budget));
    }
    if has("shot") {
        let select = query(
            "SELECT body, position, removed FROM shots WHERE key IN (SELECT key FROM unrecorded WHERE kind = 'shot')
             AND (EXISTS (SELECT 1 FROM takes WHERE shot = shots.key) OR EXISTS (SELECT 1 FROM jobs WHERE shot = shots.key))",
        );
        records.extend(all(db, select, |row| Ok(Record::Shot(read_shot(row)?.into()))).await?);
    }
    if has("take") {
        let select = query(
            "SELECT takes.*, shots.id AS shot_id FROM takes JOIN shots ON shots.key = takes.shot
             WHERE takes.id IN (SELECT key FROM unrecorded WHERE kind = 'take')",
        );
        records.extend(all(db, select, |row| Ok(Record::Take(read_take(row)?.into()))).await?);
    }
    if has("job") {
        let select = select_jobs!("jobs.id IN (SELECT key FROM unrecorded WHERE kind = 'job')");
        records.extend(all(db, select, |row| Ok(Record::Job(read_job(row)?.into()))).await?);
    }
    if has("inbox") {
        let select =
            query("SELECT path, hash FROM inbox WHERE rowid IN (SELECT key FROM unrecorded WHERE kind = 'inbox')");
        let read = |row: &SqliteRow| Ok(InboxRecord { path: row.value("path")?, hash: row.value("hash")? });
        records.extend(all(db, select, read).await?.into_iter().map(Record::Inbox));
    }
    if has("deleted") {
        let select = query("SELECT key, media FROM unrecorded WHERE kind = 'deleted'");
        let read = |row: &SqliteRow| Ok(DeletedTake { id: TakeId(row.value("key")?), media: row.parsed("media")? });
        records.extend(all(db, select, read).await?.into_iter().map(Record::Deleted));
    }
    if !kinds.is_empty() {
        run(db, query("DELETE FROM unrecorded")).await?;
    }
    Ok(records)
}

/// The records of all that the database holds.
pub(super) async fn everything(db: &mut Connection) -> Result<Vec<Record>> {
    let note_all = query(
        "DELETE FROM unrecorded;
         INSERT INTO unrecorded (kind, key) SELECT 'budget', NULL UNION ALL SELECT 'shot', key FROM shots
         UNION ALL SELECT 'take', id FROM takes UNION ALL SELECT 'job', id FROM jobs UNION ALL SELECT 'inbox', rowid FROM inbox",
    );
    run(db, note_all).await?;
    take_changes(db).await
}

pub(super) async fn ids(db: &mut Connection) -> Result<(Vec<TakeId>, Vec<JobId>)> {
    let takes = all(db, query("SELECT id FROM takes"), |row| row.value("id").map(TakeId)).await?;
    let jobs = all(db, query("SELECT id FROM jobs"), |row| row.value("id").map(JobId)).await?;
    Ok((takes, jobs))
}

pub(super) async fn job(db: &mut Connection, id: JobId) -> Result<Option<JobRecord>> {
    first(db, select_jobs!("jobs.id = ?").bind(id.0), read_job).await
}

fn read_shot(row: &SqliteRow) -> Result<ShotRecord> {
    Ok(ShotRecord { shot: row.json("body")?, position: row.value("position")?, removed: row.value("removed")? })
}

fn read_take(row: &SqliteRow) -> Result<TakeRecord> {
    Ok(TakeRecord {
        id: TakeId(row.value("id")?),
        shot: row.parsed("shot_id")?,
        state: row.value("state")?,
        role: row.parsed("role")?,
        media: row.parsed("media")?,
        original: row.optional_parsed("original")?,
        info: row.json("info")?,
        generator: row.value("generator")?,
        source: row.value("source")?,
        parent: row.value::<Option<i64>>("parent")?.map(TakeId),
        recipe: row.optional_json("recipe")?,
        embedded: row.optional_json("embedded")?,
        licence: row.value("licence")?,
        dollars: row.value("dollars")?,
        first_frame: row.value("first_frame")?,
        end_frame: row.value("end_frame")?,
        created_ms: row.value("created_ms")?,
    })
}

fn read_job(row: &SqliteRow) -> Result<JobRecord> {
    Ok(JobRecord {
        id: JobId(row.value("id")?),
        batch: row.value("batch")?,
        rank: row.value("rank")?,
        shot: row.parsed("shot_id")?,
        parent: row.value::<Option<i64>>("parent")?.map(TakeId),
        recipe: row.json("recipe")?,
        slurm: row.value("slurm")?,
        owner: row.value("owner")?,
        state: row.parsed("state")?,
        error: row.value("error")?,
        take: row.value::<Option<i64>>("take")?.map(TakeId),
        finished_ms: row.value("finished_ms")?,
        ticket: row.optional_json("ticket")?,
        price: row.value::<Option<i64>>("price")?.map(dollars),
        held: dollars(row.value("held")?),
        spent: dollars(row.value("spent")?),
    })
}

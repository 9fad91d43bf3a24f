//! The last QC run, and waivers.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use shotlock_model::{Result, finding::QcReport, id::TakeId};
use sqlx::{query, types::Json};

use super::{Columns, Connection, all, one, run};

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct LastRun {
    pub report: QcReport,
    pub basis: Basis,
}

/// Each pick with its first frame and length. A run holds while these are the same.
pub(crate) type Basis = Vec<(TakeId, u32, u32)>;

pub(crate) async fn last_run(db: &mut Connection) -> Result<LastRun> {
    // It can be made again, so one that no longer reads counts as none.
    one(db, query("SELECT qc FROM project"), |row| Ok(row.optional_json("qc").unwrap_or_default().unwrap_or_default()))
        .await
}

pub(crate) async fn set_last_run(db: &mut Connection, last: &LastRun) -> Result<()> {
    run(db, query("UPDATE project SET qc = ?").bind(Json(last))).await.map(drop)
}

/// The reasons, by finding.
pub(crate) async fn waivers(db: &mut Connection) -> Result<HashMap<String, String>> {
    let rows =
        all(db, query("SELECT finding, reason FROM waivers"), |row| Ok((row.value("finding")?, row.value("reason")?)))
            .await?;
    Ok(rows.into_iter().collect())
}

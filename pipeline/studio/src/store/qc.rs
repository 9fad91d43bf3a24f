//! The runs of QC that are kept, and waivers.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde::{Deserialize, Serialize};
use shotlock_model::{
    Result,
    cut::MAIN_CUT,
    finding::{Finding, QcReport},
    id::{ShotId, TakeId},
};
use sqlx::{query, types::Json};

use super::{Columns, Connection, all, one, run};

/// What a run found, and what it was looking at.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Run {
    pub report: QcReport,
    pub basis: Basis,
    #[serde(default)]
    pub scope: Scope,
    #[serde(default)]
    pub stamp: Stamp,
    /// A hash of each shot that it found a fault in, as the shot was then written.
    #[serde(default)]
    pub written: BTreeMap<ShotId, u64>,
}

/// Each pick with its first frame and length. What was found of one holds while these are the same.
pub(crate) type Basis = Vec<(TakeId, u32, u32)>;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Scope {
    pub cut: String,
    pub form: Form,
}

impl Default for Scope {
    fn default() -> Self {
        Self { cut: MAIN_CUT.into(), form: Form::Cut }
    }
}

/// In what form a cut was looked at.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) enum Form {
    Cut,
    /// A whole story that branches, with each variant of each shot.
    Story,
    Path(String),
    Player,
    Dataset,
    /// An export's length and file, against its preset.
    File,
}

/// Hashes that tell whether a cut has changed since a run.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Stamp {
    /// Of all that QC reads.
    pub whole: u64,
    /// Of how the cut shows each shot, for those that it does not simply play through.
    pub shots: BTreeMap<ShotId, u64>,
}

/// The one that a person last asked for comes first.
pub(crate) async fn runs(db: &mut Connection) -> Result<Vec<Run>> {
    // They can be made again, so any that no longer read count as none.
    one(db, query("SELECT qc FROM project"), |row| Ok(row.optional_json("qc").unwrap_or_default().unwrap_or_default()))
        .await
}

pub(crate) async fn set_runs(db: &mut Connection, runs: &[Run]) -> Result<()> {
    run(db, query("UPDATE project SET qc = ?").bind(Json(runs))).await.map(drop)
}

/// All that any run found, also of takes that are no longer picked.
pub(crate) async fn findings(db: &mut Connection) -> Result<Vec<Finding>> {
    let mut ids = HashSet::new();
    Ok(runs(db).await?.into_iter().flat_map(|run| run.report.findings).filter(|it| ids.insert(it.id.clone())).collect())
}

/// The reasons, by finding.
pub(crate) async fn waivers(db: &mut Connection) -> Result<HashMap<String, String>> {
    let rows =
        all(db, query("SELECT finding, reason FROM waivers"), |row| Ok((row.value("finding")?, row.value("reason")?)))
            .await?;
    Ok(rows.into_iter().collect())
}

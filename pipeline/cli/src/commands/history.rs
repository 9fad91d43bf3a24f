//! `history`, `name`, `restore`, `dump` and `apply`.

use std::path::Path;

use clap::Args;
use jiff::{Timestamp, tz::TimeZone};
use serde_json::json;
use shotlock_model::{
    Result,
    history::{Entry, HistoryQuery, Scope},
    words::count,
};
use shotlock_studio::Studio;

use crate::reply::{Reply, cell, table};

#[derive(Args)]
pub struct History {
    /// Only what concerns this shot
    #[arg(long, value_name = "ID")]
    shot: Option<String>,
    /// Only the newest so many
    #[arg(long, value_name = "N")]
    last: Option<u32>,
}

impl History {
    pub async fn run(self, studio: &Studio) -> Result<Reply> {
        let entries = studio.history(HistoryQuery { shot: self.shot, last: self.last }).await?;
        let rows = entries.iter().map(|entry| {
            let version = entry.version.as_ref().map(|name| format!(" [{name}]")).unwrap_or_default();
            let what = format!("{}{}{version}", entry.summary, if entry.undone { " (undone)" } else { "" });
            [entry.number.to_string(), local_time(entry.at_ms), entry.who.clone(), what]
        });
        let text = table(["n", "when", "who", "what"], rows, "Nothing has happened yet.");
        Ok(Reply::new(json!({ "history": entries }), text))
    }
}

pub fn entry_reply(entry: Entry) -> Reply {
    Reply::new(json!({ "entry": entry }), entry.summary)
}

#[derive(Args)]
pub struct Name {
    name: String,
    /// The history entry after which the project stood so [default: now]
    #[arg(long, value_name = "N")]
    at: Option<i64>,
}

impl Name {
    pub async fn run(self, studio: &Studio) -> Result<Reply> {
        let entry = studio.name_version(&self.name, self.at).await?;
        Ok(Reply::new(
            json!({ "entry": entry }),
            format!("Entry {} is the version \"{}\".", entry.number, self.name.trim()),
        ))
    }
}

#[derive(Args)]
pub struct Restore {
    /// A history entry's number, or a version's name
    #[arg(value_name = "N")]
    version: String,
    /// Only this shot: its words, plate, verdicts, flag and notes
    #[arg(long, value_name = "ID")]
    shot: Option<String>,
    /// Only the look and the cast
    #[arg(long, conflicts_with = "shot")]
    look: bool,
}

impl Restore {
    pub async fn run(self, studio: &Studio) -> Result<Reply> {
        let scope = self.shot.map_or(if self.look { Scope::Look } else { Scope::Project }, Scope::Shot);
        let entry = studio.restore(&self.version, scope).await?;
        Ok(entry.map_or_else(|| Reply::new(json!({ "entry": null }), "It stands so already."), entry_reply))
    }
}

pub async fn dump(studio: &Studio, folder: &Path, force: bool) -> Result<Reply> {
    studio.dump(folder, force).await?;
    Ok(Reply::new(json!({ "path": folder.to_string_lossy() }), format!("Wrote {}.", folder.display())))
}

pub async fn apply(studio: &Studio, folder: &Path, force: bool) -> Result<Reply> {
    let applied = studio.apply(folder, force).await?;
    let text = match applied.changes {
        0 if !applied.warnings.is_empty() => "Nothing was changed.".into(),
        0 => "The project matches the dump already.".into(),
        changes => format!("Made {}, as one edit.", count(changes, "change")),
    };
    Ok(Reply::new(&applied, text).warning(applied.warnings))
}

pub fn local_time(ms: i64) -> String {
    cell(Timestamp::from_millisecond(ms).ok().map(|at| at.to_zoned_datetime(TimeZone::system()).strftime("%F %R")))
}

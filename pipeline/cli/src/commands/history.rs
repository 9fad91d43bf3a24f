//! `history`, `name`, `restore`, `dump` and `apply`.

use std::path::Path;

use clap::Args;
use jiff::{Timestamp, tz::TimeZone};
use shotlock_api::*;
use shotlock_model::{Result, words::count};
use shotlock_studio::Studio;

use crate::reply::{Reply, cell, print_part, table};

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
    /// The history is printed as it is read, so that one of any length takes little memory.
    pub async fn run(self, studio: &Studio, as_json: bool) -> Result<Reply> {
        const ENTRIES_A_PAGE: u32 = 8;
        const ROWS_A_TABLE: usize = 500;
        let (mut last, mut after, mut listed) = (self.last, 0, 0);
        let (mut rows, mut has_headings) = (Vec::new(), false);
        loop {
            let entries = studio
                .run(ListHistory { shot: self.shot.clone(), last: last.take(), page: Some((ENTRIES_A_PAGE, after)) })
                .await?;
            // Another process may add entries meanwhile, which must not make the list longer than was asked for.
            let entries = &entries[..entries.len().min(self.last.map_or(usize::MAX, |last| last as usize - listed))];
            let mut text = String::new();
            for entry in entries {
                if as_json {
                    text += if listed == 0 { "{\n  \"history\": [\n    " } else { ",\n    " };
                    text += &format!("{:#}", serde_json::json!(entry)).replace('\n', "\n    ");
                } else {
                    rows.push(row(entry));
                }
                (after, listed) = (entry.number, listed + 1);
            }
            if rows.len() >= ROWS_A_TABLE || entries.is_empty() {
                let table = table(["n", "when", "who", "what"], rows.drain(..), "");
                text.extend(table.split_inclusive('\n').skip(std::mem::replace(&mut has_headings, true).into()));
            }
            match entries {
                [] if listed == 0 => return Ok(Reply::of("history", entries, "Nothing has happened yet.")),
                [] if as_json => text += "\n  ]\n}\n",
                _ => {}
            }
            if !print_part(&text)? || entries.is_empty() {
                return Ok(Reply::silent());
            }
        }
    }
}

fn row(entry: &Entry) -> [String; 4] {
    let version = entry.version.as_ref().map(|name| format!(" [{name}]")).unwrap_or_default();
    let what = format!("{}{}{version}", entry.summary, if entry.undone { " (undone)" } else { "" });
    [entry.number.to_string(), local_time(entry.at_ms), entry.author(), what]
}

pub fn entry_reply(entry: Entry) -> Reply {
    Reply::of("entry", &entry, &entry.summary)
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
        let entry = studio.run(NameVersion { name: self.name.clone(), entry: self.at }).await?;
        Ok(Reply::of("entry", &entry, format!("Entry {} is the version \"{}\".", entry.number, self.name.trim())))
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
        let entry = studio.run(shotlock_api::Restore { version: self.version, scope }).await?;
        Ok(entry.map_or_else(|| Reply::of("entry", None::<Entry>, "It stands so already."), entry_reply))
    }
}

pub async fn apply(studio: &Studio, folder: &Path, force: bool) -> Result<Reply> {
    let applied = studio.run(ApplyDump { folder: folder.into(), force }).await?;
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

//! `lines`.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use shotlock_api::*;
use shotlock_model::{
    Result,
    lines::MarkedLine,
    take::Verdict,
    words::{self, count},
};
use shotlock_studio::Studio;

use crate::{
    meter::run_metered,
    reply::{Reply, cell, table},
};

#[derive(Args)]
pub struct Ids {
    #[arg(required = true)]
    line: Vec<String>,
}

#[derive(Subcommand)]
pub enum Lines {
    /// Has a language model draft lines from a character's sheet and the state
    Draft {
        sheet: String,
        /// The moment that they are for
        #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
        about: String,
        /// The states that they are for, as "lantern = lit | broken". Each gets its own
        #[arg(long = "if", value_name = "CONDITION", default_value = "", hide_default_value = true)]
        condition: String,
        /// How many for each state [default: 8]
        #[arg(long, value_name = "N")]
        count: Option<u32>,
        /// An OpenAI-compatible endpoint [default: the setting writer_url]
        #[arg(long)]
        url: Option<String>,
        /// Its model [default: the setting writer_model]
        #[arg(long, value_name = "ID")]
        model: Option<String>,
    },
    /// Adds a line of your own
    Add {
        sheet: String,
        #[arg(allow_hyphen_values = true)]
        words: String,
        /// The state that it is for
        #[arg(long = "if", value_name = "CONDITION", default_value = "", hide_default_value = true)]
        condition: String,
        /// The moment that it is for, which a conversation can ask for as {library: MOMENT}
        #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
        about: String,
    },
    /// Lists the lines, and marks repeats and those outside their sheet
    List { sheet: Option<String> },
    /// Gives a line other words
    Set {
        line: String,
        #[arg(allow_hyphen_values = true)]
        words: String,
    },
    /// Picks lines
    Pick(Ids),
    /// Rejects lines
    Reject(Ids),
    /// Takes back a pick or a reject
    Unpick(Ids),
    /// Removes lines
    Remove(Ids),
    /// Writes the picked lines as WAV files, with lines.json
    Export {
        sheet: Option<String>,
        #[arg(short, long, value_name = "DIR")]
        output: PathBuf,
        /// Also those that have not been reviewed
        #[arg(long)]
        draft: bool,
        #[command(flatten)]
        overwrite: super::Overwrite,
    },
}

impl Lines {
    pub async fn run(self, studio: &Studio) -> Result<Reply> {
        let judged =
            async |Ids { line }, verdict| studio.run(JudgeLines { lines: line.clone(), verdict }).await.map(|_| line);
        let ids = match self {
            Self::List { sheet } => return list(studio, sheet.as_deref(), None).await,
            Self::Draft { sheet, about, condition, count, url, model } => {
                let request = DraftLines { sheet, about, condition: condition.parse()?, count, url, model };
                run_metered(studio, "Drafting", request).await?
            }
            Self::Add { sheet, words, condition, about } => {
                vec![studio.run(AddLine { sheet, words, condition: condition.parse()?, about }).await?]
            }
            Self::Set { line, words } => {
                studio.run(RewordLine { line: line.clone(), words }).await.map(|_| vec![line])?
            }
            Self::Pick(ids) => judged(ids, Some(Verdict::Picked)).await?,
            Self::Reject(ids) => judged(ids, Some(Verdict::Rejected)).await?,
            Self::Unpick(ids) => judged(ids, None).await?,
            Self::Remove(Ids { line }) => {
                studio.run(RemoveLines { lines: line.clone() }).await?;
                return Ok(Reply::of(
                    "removed",
                    &line,
                    format!("Removed {}. Undo brings it back.", words::list(&line)),
                ));
            }
            Self::Export { sheet, output, draft, overwrite } => {
                let voiced = run_metered(
                    studio,
                    "Speaking",
                    ExportLines { sheet, folder: output, draft, force: overwrite.force },
                )
                .await?;
                let text = format!("Wrote {} into {}.", count(voiced.lines, "line"), voiced.path.display());
                return Ok(Reply::new(&voiced, text).warning(voiced.warnings));
            }
        };
        list(studio, None, Some(ids)).await
    }
}

async fn list(studio: &Studio, sheet: Option<&str>, only: Option<Vec<String>>) -> Result<Reply> {
    let mut library = studio.run(ListLines { sheet: sheet.map(Into::into) }).await?;
    library
        .lines
        .retain(|it| only.as_ref().is_none_or(|ids| ids.iter().any(|id| id.trim().eq_ignore_ascii_case(&it.line.id))));
    let row = |MarkedLine { line, marks }: &MarkedLine| {
        let marks = words::list(marks.iter().map(|mark| mark.kind));
        [line.id.clone(), line.sheet.clone(), cell(line.verdict), line.condition.to_string(), marks, line.words.clone()]
    };
    let mut text = table(
        ["line", "character", "verdict", "if", "marks", "words"],
        library.lines.iter().map(row),
        "There are no lines yet.",
    );
    text.extend(
        library.lines.iter().flat_map(|it| it.marks.iter().map(|mark| format!("\n{}: {}", it.line.id, mark.reason))),
    );
    Ok(Reply::new(&library, text).warning(library.skipped.iter().map(|skipped| &skipped.reason)))
}

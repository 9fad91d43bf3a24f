//! `takes`, the verdicts and `notes`.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use serde::Serialize;
use shotlock_api::*;
use shotlock_model::{
    Result,
    id::TakeId,
    look::FrameUse,
    take::{Grouping, Take, Verdict},
};
use shotlock_studio::Studio;

use crate::{
    meter::run_metered,
    reply::{Reply, cell, seconds, table},
};

#[derive(Subcommand)]
pub enum Takes {
    /// Makes takes of clips, stills, folders, or numbered frames such as frame_%04d.png
    Add {
        shot: String,
        #[arg(required = true)]
        file: Vec<PathBuf>,
        /// The variant that they show, as lantern=broken [default: the first]
        #[arg(long)]
        variant: Option<String>,
        /// Reads numbered pictures as one sequence, however few
        #[arg(long)]
        sequence: bool,
        /// Makes a take of each picture, however many
        #[arg(long, conflicts_with = "sequence")]
        stills: bool,
    },
    /// Lists takes, the oldest first
    List { shot: Option<String> },
    /// Sets where the cut enters and leaves one take, in frames at the project's rate
    #[command(group = clap::ArgGroup::new("ends").required(true).multiple(true))]
    Trim {
        take: TakeId,
        /// The first frame that is used, from 0
        #[arg(long = "in", value_name = "FRAME", group = "ends")]
        start: Option<u32>,
        /// The first that is not. The shot's other takes keep their length
        #[arg(long = "out", value_name = "FRAME", group = "ends")]
        end: Option<u32>,
        /// Takes the trim off, so that the take lasts as long as its shot
        #[arg(long, group = "ends", conflicts_with_all = ["start", "end"])]
        clear: bool,
    },
    /// Makes a reference, a plate or a cast still of one frame
    Frame {
        take: TakeId,
        frame: u32,
        /// Makes it this shot's plate [default: a reference]
        #[arg(long, value_name = "SHOT")]
        plate: Option<String>,
        /// Puts it on this cast sheet
        #[arg(long, value_name = "NAME", conflicts_with = "plate")]
        cast: Option<String>,
    },
}

impl Takes {
    pub async fn run(self, studio: &Studio) -> Result<Reply> {
        match self {
            Self::Add { shot, file, variant, sequence, stills } => {
                let grouping = match (sequence, stills) {
                    (true, _) => Grouping::Sequence,
                    (_, true) => Grouping::Stills,
                    _ => Grouping::Guess,
                };
                let added = run_metered(studio, "Adding", AddTakes { shot, variant, files: file, grouping }).await?;
                Ok(Reply::new(&added, takes_table(&added.takes)).warning(added.warnings))
            }
            Self::List { shot } => Ok(takes_reply(&studio.run(ListTakes { shot }).await?)),
            Self::Trim { take, start, end, clear: _ } => {
                studio.run(TrimTake { take, start, end }).await?;
                Ok(takes_reply(&[studio.run(GetTake { take }).await?]))
            }
            Self::Frame { take, frame, plate, cast } => {
                let purpose = plate.map(FrameUse::Plate).or(cast.map(FrameUse::Cast)).unwrap_or(FrameUse::Reference);
                studio.run(UseFrame { take, frame, purpose }).await?;
                Ok(Reply::new(UsedFrame { take, frame }, "Saved. It counts from the next lock."))
            }
        }
    }
}

#[derive(Serialize)]
struct UsedFrame {
    take: TakeId,
    frame: u32,
}

#[derive(Serialize)]
struct Flagged<'a> {
    shot: &'a str,
    flagged: bool,
}

fn takes_reply(takes: &[Take]) -> Reply {
    Reply::of("takes", takes, takes_table(takes))
}

fn takes_table(takes: &[Take]) -> String {
    let rows = takes.iter().map(|take| {
        let length = if take.info.still { "still".into() } else { seconds(take.info.seconds) };
        let trimmed = match take.end_frame {
            Some(end) => Some(format!("from frame {} to {end}", take.first_frame)),
            None => (take.first_frame > 0).then(|| format!("from frame {}", take.first_frame)),
        };
        let relation =
            if take.recipe.as_ref().is_some_and(|recipe| recipe.source.is_some()) { "from" } else { "re-run of" };
        let embedded = take
            .embedded
            .as_ref()
            .map(|it| format!("{}, seed {}: {}", it.tool, cell(it.seed), cell(it.prompt.as_ref())));
        let remarks = [
            (!take.role.is_clip()).then(|| "keyframe".into()),
            take.stale.then(|| "stale".into()),
            take.suggested.as_ref().map(|reason| format!("suggested: {reason}")),
            take.parent.map(|parent| format!("{relation} {parent}")),
            trimmed,
            embedded,
        ];
        let from = take.source.clone().unwrap_or_else(|| take.generator.clone());
        let remarks = remarks.into_iter().flatten().collect::<Vec<_>>().join(", ");
        [take.id.to_string(), take.shot_label(), cell(take.verdict), take.info.size.to_string(), length, from, remarks]
    });
    table(["take", "shot", "verdict", "size", "length", "from", ""], rows, "There are no takes yet.")
}

pub async fn judge(studio: &Studio, take: TakeId, verdict: Option<Verdict>) -> Result<Reply> {
    studio.run(JudgeTake { take, verdict }).await?;
    let take = studio.run(GetTake { take }).await?;
    let text =
        format!("Take {} of shot {} is {}.", take.id, take.shot_label(), verdict.map_or("undecided", Verdict::name));
    let stale = (take.stale && verdict == Some(Verdict::Picked))
        .then_some("It is stale: it was made before the latest lock, or from an earlier pick.");
    Ok(Reply::of("take", &take, text).warning(stale))
}

#[derive(Args)]
pub struct Flag {
    shot: String,
    /// What should be different
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true, allow_hyphen_values = true)]
    note: String,
    /// The take that the note is about [default: the pick, or the newest]
    #[arg(long)]
    take: Option<TakeId>,
}

impl Flag {
    pub async fn run(self, studio: &Studio) -> Result<Reply> {
        studio.run(FlagShots { shots: vec![self.shot.clone()], note: Some(self.note), take: self.take }).await?;
        let text = format!("Shot {} is flagged. `shotlock rerun --flagged` makes new takes.", self.shot);
        Ok(Reply::new(Flagged { shot: &self.shot, flagged: true }, text))
    }
}

pub async fn unflag(studio: &Studio, shot: &str) -> Result<Reply> {
    studio.run(FlagShots { shots: vec![shot.into()], note: None, take: None }).await?;
    Ok(Reply::new(Flagged { shot, flagged: false }, format!("Shot {shot} is not flagged.")))
}

#[derive(Subcommand)]
pub enum Notes {
    /// Pins a note to a frame, counted from 0 at the project's rate
    Add { take: TakeId, frame: u32, text: String },
    /// Lists the notes
    List { shot: Option<String> },
    /// Turns the file that a client saved from a review page into notes and flags
    Import { file: PathBuf },
    /// Removes a note
    Remove { note: String },
}

impl Notes {
    pub async fn run(self, studio: &Studio) -> Result<Reply> {
        let notes = match self {
            Self::Add { take, frame, text } => {
                vec![studio.run(AddNote { take, frame, text, marks: Vec::new() }).await?]
            }
            Self::List { shot } => studio.run(ListNotes { shot }).await?,
            Self::Import { file } => {
                let imported = studio.run(ImportNotes { file }).await?;
                return Ok(Reply::new(&imported, format!("{}.", imported.summary)).warning(&imported.warnings));
            }
            Self::Remove { note } => {
                studio.run(RemoveNote { note: note.clone() }).await?;
                return Ok(Reply::of("removed", &note, "Removed."));
            }
        };
        let rows = notes.iter().map(|note| {
            [note.id.clone(), note.take.to_string(), note.frame.to_string(), note.who.clone(), note.text.clone()]
        });
        Ok(Reply::of("notes", &notes, table(["note", "take", "frame", "who", "text"], rows, "There are no notes.")))
    }
}

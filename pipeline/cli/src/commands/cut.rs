//! `cut` and `say`.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use serde::Serialize;
use shotlock_api::*;
use shotlock_model::{Result, media::Size, words::count};
use shotlock_studio::{Machine, Studio};
use shotlock_timeline::cut::{Addition, CutChange, CutView, Fields, MAIN_CUT};

use super::field;
use crate::{
    meter::{run_metered, run_metered_on},
    reply::{Reply, seconds, table},
};

#[derive(Args)]
pub struct Cut {
    /// The cut to show or change
    #[arg(long = "cut", id = "cut", value_name = "NAME", global = true, default_value = MAIN_CUT)]
    name: String,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Lists the project's cuts
    List,
    /// Shows the items, titles, captions and sounds, or the fields of one of them
    Show {
        id: Option<String>,
        /// As it would be exported with this preset
        #[arg(long, value_name = "P")]
        preset: Option<String>,
    },
    /// Makes another cut of the same takes
    New {
        name: String,
        /// Copies this cut [default: the shot list, with no edits]
        #[arg(long, value_name = "CUT")]
        from: Option<String>,
        /// Has these shots alone, in this order
        #[arg(long, value_name = "ID,ID", value_delimiter = ',')]
        shots: Vec<String>,
        #[arg(value_name = "FIELD=VALUE", value_parser = field)]
        fields: Vec<(String, String)>,
    },
    /// Deletes a cut. The main one goes back to the shot list
    Delete { name: String },
    /// Sets fields of the cut or, after ids with commas between them, of those parts. `cut show` lists them
    Set {
        #[arg(required = true, value_name = "[ID] FIELD=VALUE")]
        words: Vec<String>,
    },
    /// Adds a shot, card, end-card, gap, cover, title, lower-third, logo, caption, marker, music or effect; or a box, arrow, label, zoom or signal
    Add {
        kind: Addition,
        #[arg(value_name = "FIELD=VALUE", value_parser = field)]
        fields: Vec<(String, String)>,
    },
    /// Moves items
    Move {
        #[arg(required = true, value_name = "ID")]
        ids: Vec<String>,
        #[arg(long, value_name = "ID", required_unless_present = "first")]
        after: Option<String>,
        #[arg(long, conflicts_with = "after")]
        first: bool,
    },
    /// Takes parts out of the cut. Their shots and takes stay in the project
    Remove {
        #[arg(required = true, value_name = "ID")]
        ids: Vec<String>,
    },
    /// Replaces the captions with those of an SRT or WebVTT file, or with the speech that is heard in the cut
    Captions {
        #[arg(required_unless_present = "from_speech")]
        file: Option<PathBuf>,
        /// Listens to the takes and the voices
        #[arg(long, conflicts_with = "file")]
        from_speech: bool,
    },
    /// Makes two items of the one that shows this time, or two parts of a sound
    Split {
        time: String,
        /// The music or the effect to split
        sound: Option<String>,
    },
    /// Grades every clip toward the look and its neighbours, or only the clips that are named
    Match {
        #[arg(value_name = "ID")]
        ids: Vec<String>,
        /// Lists the grades, and changes nothing
        #[arg(long)]
        dry_run: bool,
    },
    /// Takes the shot list's order again, and brings back the shots that were left out
    FollowBoard,
    /// Moves each cut on to the nearest beat of the music
    Snap,
}

impl Cut {
    pub async fn run(self, studio: &Studio) -> Result<Reply> {
        let (mut name, rate) = (self.name, studio.run(GetProject).await?.rate);
        let change = match self.command {
            Command::List => return list(studio).await,
            Command::Show { id, preset } => {
                let view = studio.run(GetCut { cut: Some(name), preset }).await?;
                return Ok(shown(&view, id.map(|id| view.edit.find(&id)).transpose()?, Vec::new()));
            }
            Command::Delete { name } => {
                studio.run(ChangeCut { cut: name, change: CutChange::Delete }).await?;
                return list(studio).await;
            }
            Command::New { name: new, from, shots, fields } => {
                name = new;
                CutChange::Create { from, shots, fields: CutFields::parse(&fields, rate, &Fields::new())?.into() }
            }
            Command::Set { mut words } => {
                let id = (words.len() > 1 && !words[0].contains('=')).then(|| words.remove(0));
                let fields = words.iter().map(|word| field(word)).collect::<Result<Vec<_>>>()?;
                let view = view_of(studio, &name).await?;
                // An id may hold a comma itself.
                let ids = |id: &String| {
                    if view.edit.find(id).is_ok() { vec![id.clone()] } else { id.split(',').map(Into::into).collect() }
                };
                view.parse_change(&Vec::from_iter(id.iter().flat_map(ids)), &fields)?
            }
            Command::Add { kind, fields } => CutChange::parse_addition(kind, &fields, rate)?,
            Command::Move { mut ids, after, .. } => CutChange::Move { id: ids.remove(0), also: ids, after },
            Command::Remove { ids } => CutChange::Remove { ids },
            Command::Captions { file: Some(file), .. } => CutChange::ImportCaptions(file),
            Command::Captions { file: None, .. } => {
                run_metered(studio, "Listening", CaptionSpeech { cut: name.clone() }).await?;
                return Ok(shown(&view_of(studio, &name).await?, None, Vec::new()));
            }
            Command::Snap => CutChange::SnapToBeats,
            Command::Split { time, sound: None } => CutChange::Split(read_frames(&time, rate)?),
            Command::Split { time, sound: Some(id) } => CutChange::SplitSound { id, frame: read_frames(&time, rate)? },
            Command::FollowBoard => CutChange::FollowBoard,
            Command::Match { ids, dry_run } => return match_the_film(studio, name, ids, dry_run).await,
        };
        let changed = studio.run(ChangeCut { cut: name.clone(), change }).await?;
        Ok(shown(&view_of(studio, &name).await?, changed.added, changed.warnings))
    }
}

async fn match_the_film(studio: &Studio, cut: String, ids: Vec<String>, dry_run: bool) -> Result<Reply> {
    let proposed =
        run_metered(studio, "Matching", ProposeGrades { cut: cut.clone(), ids, ..ProposeGrades::default() }).await?;
    let grades: Vec<_> = proposed.into_iter().map(|it| it.matched).collect();
    if !dry_run {
        studio.run(ChangeCut { cut, change: CutChange::SetGrades(grades.clone()) }).await?;
    }
    let rows = grades.iter().map(|MatchedGrade { id, grade, .. }| {
        let Grade { exposure, temperature, tint, contrast, saturation, .. } = *grade;
        let [a, b, c, d, e] =
            [exposure, temperature, tint, contrast, saturation].map(|it| shotlock_model::words::decimal(it, 2));
        [id.clone(), a, b, c, d, e]
    });
    Ok(Reply::of(
        "grades",
        &grades,
        table(["id", "exposure", "temperature", "tint", "contrast", "saturation"], rows, ""),
    ))
}

async fn view_of(studio: &Studio, name: &str) -> Result<CutView> {
    studio.run(GetCut { cut: Some(name.into()), preset: None }).await
}

#[derive(Serialize)]
struct Listed {
    name: String,
    size: Size,
    items: usize,
    frames: u32,
    seconds: f64,
}

async fn list(studio: &Studio) -> Result<Reply> {
    let (mut cuts, mut rows) = (Vec::new(), Vec::new());
    for name in view_of(studio, MAIN_CUT).await?.names {
        let cut = view_of(studio, &name).await?.cut;
        let length = cut.rate.seconds(cut.frames());
        cuts.push(Listed {
            name: name.clone(),
            size: cut.size,
            items: cut.items.len(),
            frames: cut.frames(),
            seconds: length,
        });
        rows.push([name, cut.size.to_string(), cut.items.len().to_string(), seconds(length)]);
    }
    Ok(Reply::of("cuts", &cuts, table(["name", "size", "items", "length"], rows, "")))
}

/// With an `id`, the text has that part's fields alone.
fn shown(view: &CutView, id: Option<String>, warnings: Vec<String>) -> Reply {
    let (cut, fields) = (&view.cut, view.edit.fields(id.as_deref(), &view.cut));
    let mut outline = view.outline(id.clone());
    outline.warnings.splice(..0, warnings);
    let time = |frames: u32| seconds(cut.rate.seconds(frames));
    let settings = table(["field", "value"], fields.iter().map(|(name, text)| [(*name).into(), text.clone()]), "");
    let rows = outline.parts.iter().map(|it| {
        [it.id.clone(), it.kind.clone(), time(it.frames[0]), time(it.frames[1] - it.frames[0]), it.what.clone()]
    });
    let text = match &id {
        Some(id) => format!("{id}, in the cut {}\n{settings}", cut.name),
        None => format!(
            "{settings}\n{}The cut {} has {}, and lasts {} at {}.",
            table(["id", "kind", "at", "length", "what"], rows, ""),
            cut.name,
            count(cut.items.len(), "item"),
            time(cut.frames()),
            cut.size
        ),
    };
    let departure = view.departure.sentence(&cut.name).filter(|_| id.is_none());
    Reply::new(&outline, text).followed_by(&departure.unwrap_or_default()).warning(outline.warnings)
}

#[derive(Args)]
pub struct Say {
    #[arg(allow_hyphen_values = true)]
    text: String,
    /// ljspeech, john, cori, or one of your own
    #[arg(long, default_value = "ljspeech")]
    voice: String,
    #[arg(short, long, value_name = "FILE.wav")]
    pub(super) output: PathBuf,
}

impl Say {
    pub async fn run(self, machine: &Machine) -> Result<Reply> {
        let Self { text: words, voice, output } = self;
        run_metered_on(machine, "Speaking", shotlock_api::Say { voice, words, output }).await.map(Reply::written)
    }
}

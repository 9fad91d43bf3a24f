//! `slides` and `narrate`.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use shotlock_api::*;
use shotlock_model::{Result, words};
use shotlock_studio::Studio;

use super::{Overwrite, field};
use crate::{
    meter::run_metered,
    reply::{Reply, seconds, table},
};

#[derive(Subcommand)]
pub enum Slides {
    /// Adds a figure, an equation, a table, points, a grid of clips, or a deck's pages, as shots
    Add {
        /// figure, equation, table, points, grid or deck
        kind: SlideKind,
        #[arg(value_name = "FILE|FIELD=VALUE")]
        words: Vec<String>,
    },
    /// Changes a slide of your own, and draws it again
    Set {
        shot: String,
        #[arg(required = true, value_name = "FILE|FIELD=VALUE")]
        words: Vec<String>,
    },
    /// Lists your own slides
    List,
    /// Saves a plot, a table or an equation for a paper
    Svg {
        /// The slide's shot [default: that of the learning curves]
        shot: Option<String>,
        #[arg(short, long, value_name = "FILE.svg")]
        output: PathBuf,
        #[command(flatten)]
        overwrite: Overwrite,
    },
}

/// A word that names a file is one, even where it has an equals sign, as the folders of a sweep do.
fn request(shot: Option<String>, kind: SlideKind, words: Vec<String>) -> Result<SetSlide> {
    let (files, fields): (Vec<_>, Vec<_>) =
        words.into_iter().partition(|word| !word.contains('=') || PathBuf::from(word).exists());
    let fields = fields.iter().map(|word| field(word)).collect::<Result<_>>()?;
    Ok(SetSlide { shot, kind, files: files.into_iter().map(Into::into).collect(), fields })
}

impl Slides {
    pub async fn run(self, studio: &Studio) -> Result<Reply> {
        let slides = match self {
            Self::Add { kind, words } => run_metered(studio, "Drawing", request(None, kind, words)?).await?,
            Self::Set { shot, words } => {
                run_metered(studio, "Drawing", request(Some(shot), SlideKind::default(), words)?).await?
            }
            Self::List => {
                let (all, listed) =
                    (studio.run(GetExplainer).await?.unwrap_or_default(), studio.run(GetStatus).await?.shots);
                listed.iter().filter_map(|status| all.slide(&status.shot.id).cloned()).collect()
            }
            Self::Svg { shot, output, overwrite } => {
                return studio.run(WriteSvg { shot, output, force: overwrite.force }).await.map(Reply::written);
            }
        };
        let names = |slide: &OwnSlide| Vec::from_iter(slide.files.iter().map(|file| file.name.clone()));
        let rows = slides
            .iter()
            .map(|it| [it.shot.to_string(), it.kind.to_string(), it.field("heading").into(), words::list(names(it))]);
        let described = slides
            .iter()
            .map(|it| serde_json::json!({ "shot": it.shot, "kind": it.kind, "fields": it.fields, "files": names(it) }));
        let text = table(
            ["shot", "kind", "heading", "files"],
            rows,
            "There are no slides of your own. Add one with `shotlock slides add`.",
        );
        Ok(Reply::of("slides", Vec::from_iter(described), text))
    }
}

#[derive(Args)]
pub struct NarrateArgs {
    /// You, reading the lines in their order
    file: PathBuf,
    /// The recording is of this item's line alone
    #[arg(long, value_name = "ID")]
    shot: Option<String>,
    #[arg(long, value_name = "NAME", default_value = MAIN_CUT)]
    cut: String,
}

impl NarrateArgs {
    pub async fn run(self, studio: &Studio) -> Result<Reply> {
        let narrated =
            run_metered(studio, "Listening", Narrate { cut: self.cut, id: self.shot, file: self.file }).await?;
        let rows = narrated
            .lines
            .iter()
            .map(|it| [it.id.clone(), seconds(it.seconds[0]), seconds(it.seconds[1]), it.line.clone()]);
        Ok(Reply::new(&narrated, table(["id", "from", "to", "line"], rows, "")).warning(narrated.warnings))
    }
}

//! `story`.

use std::path::PathBuf;

use clap::Subcommand;
use serde::Serialize;
use shotlock_api::*;
use shotlock_model::{
    Error, Result,
    look::{Sheet, StillsEdit},
    story::{Variable, VariableEdit, Way, same, summary_of},
    take::slot_label,
    words::{self, count},
};
use shotlock_studio::Studio;

use crate::reply::{Reply, table};

#[derive(Subcommand)]
pub enum Story {
    /// Shows the state and the variants at each shot, the endings, and what is wrong with the list
    Show,
    /// Gives a cast sheet a variable, or changes its values
    Variable {
        sheet: String,
        /// As "lantern: lit | broken" or "gold: 0..500 = 20". It starts on the value after =, or else on the first
        declaration: String,
        /// Whether it is seen in every shot, as the time of day is
        #[arg(long, value_name = "true|false", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
        everywhere: Option<bool>,
    },
    /// Gives a value words for the prompt and stills, which make it visible
    Value {
        variable: String,
        /// A value or, for a counter, a range such as 100..500
        #[arg(allow_hyphen_values = true)]
        value: String,
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        describe: Option<String>,
        /// Its stills, in place of the present ones
        #[arg(long = "ref", value_name = "IMAGE", num_args = 0..)]
        stills: Option<Vec<PathBuf>>,
    },
    /// Removes a variable. Rules that name it become findings
    Remove { variable: String },
    /// Gives a shot a plate for some states or, with no file, takes that away
    Plate {
        shot: String,
        /// As lantern=broken
        condition: String,
        file: Option<PathBuf>,
    },
    /// Shows the shots along a path, as `export --path` takes it
    Path {
        /// An ending's name, or choices with commas between them
        path: String,
    },
}

async fn holder(studio: &Studio, variable: &str) -> Result<String> {
    let holds = |sheet: &Sheet| sheet.variables.iter().any(|it| same(&it.name, variable));
    let sheet = studio.run(GetStatus).await?.cast.into_iter().find(holds);
    Ok(sheet.ok_or_else(|| Error::not_found(format!("There is no variable \"{variable}\".")))?.name)
}

fn shots_of(way: &Way) -> String {
    words::list(way.shots.iter().map(|(shot, variant)| slot_label(shot, variant)))
}

impl Story {
    pub async fn run(self, studio: &Studio) -> Result<Reply> {
        let (sheet, edit) = match self {
            Self::Show => return show(studio).await,
            Self::Path { path } => {
                return studio
                    .run(GetWay { path })
                    .await
                    .map(|way| Reply::new(&way, format!("{}: {}.", way.ending, shots_of(&way))));
            }
            Self::Plate { shot, condition, file } => {
                studio.run(SetStatePlate { shot, condition: condition.parse()?, file }).await?;
                return show(studio).await;
            }
            Self::Variable { sheet, declaration, everywhere } => {
                (sheet, VariableEdit::Declare { text: declaration, everywhere })
            }
            Self::Remove { variable } => (holder(studio, &variable).await?, VariableEdit::Remove(variable)),
            Self::Value { variable, value, describe, stills } => {
                let stills =
                    StillsEdit { clear: stills.is_some(), add: stills.unwrap_or_default(), remove: Vec::new() };
                (holder(studio, &variable).await?, VariableEdit::Describe { variable, value, words: describe, stills })
            }
        };
        let sheet = studio.run(EditVariable { sheet, edit }).await?;
        let rows = sheet.variables.iter().map(|variable| {
            let visible = variable.values.iter().filter(|value| value.is_visible()).map(|value| &value.name);
            [variable.declaration(), words::list(visible)]
        });
        let text = table(["variable", "visible"], rows, &format!("{} has no variables.", sheet.name));
        Ok(Reply::of("sheet", &sheet, text))
    }
}

#[derive(Serialize)]
struct Shown<'a> {
    #[serde(flatten)]
    story: &'a StoryMap,
    variables: Vec<&'a Variable>,
    shots: &'a [ShotStatus],
    variants: usize,
}

async fn show(studio: &Studio) -> Result<Reply> {
    let (told, status) = (studio.run(GetStory).await?, studio.run(GetStatus).await?);
    let row = |ShotStatus { shot, state, variants, .. }: &ShotStatus| {
        let state = words::list(
            state.iter().map(|(name, values)| format!("{name} {}", summary_of(values).replace(" or ", "|"))),
        );
        let onward = shot
            .rules
            .ending
            .as_ref()
            .map_or_else(|| shot.rules.text("choices").replace('\n', "; "), |it| format!("Ends: {it}"));
        [shot.id.to_string(), state, variants.len().max(1).to_string(), shot.rules.text("changes"), onward]
    };
    let mut text = table(
        ["shot", "state", "variants", "changes", "then"],
        status.shots.iter().map(row),
        "There are no shots yet.",
    );
    let variants: usize = status.shots.iter().map(|shot| shot.variants.len().max(1)).sum();
    if told.outline.branches {
        let ways =
            told.ways.iter().map(|way| [way.ending.clone(), words::list(&way.choices).replace(' ', ""), shots_of(way)]);
        text += &format!(
            "\n{}\n{} in {variants} variants.",
            table(["ending", "path", "shots"], ways, ""),
            count(status.shots.len(), "shot")
        );
    }
    let variables = status.cast.iter().flat_map(|sheet| &sheet.variables).collect();
    let described = Shown { story: &told, variables, shots: &status.shots, variants };
    Ok(Reply::new(described, text)
        .warning(told.outline.diagnostics.iter().map(|it| format!("{} {}", it.message, it.remedy))))
}

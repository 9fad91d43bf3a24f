//! `models`, and the question that comes before their first use.

use clap::Subcommand;
use shotlock_model::{Result, machine, words::bytes};
use shotlock_studio::models;

use crate::{
    meter::metered,
    reply::{Reply, table},
};

#[derive(Subcommand)]
pub enum Models {
    /// Lists them, with size and licence
    List,
    /// Fetches one, a diffusion model by its hub name, or all that QC runs. Fetching all is consent to fetch what is missing later
    Pull { name: Option<String> },
    /// Deletes one, or all
    Remove { name: Option<String> },
}

impl Models {
    pub async fn run(self) -> Result<Reply> {
        match self {
            Self::List => {}
            Self::Pull { name } => pull(name).await?,
            Self::Remove { name } => models::remove(name.as_deref())?,
        }
        let listed = models::list()?;
        Ok(Reply::new(&listed, describe(&listed)))
    }
}

async fn pull(name: Option<String>) -> Result<()> {
    metered("Fetching models", async |progress| {
        let progress = progress.clone();
        shotlock_studio::blocking(move || models::pull(name.as_deref(), &progress)).await
    })
    .await
}

/// Asks once, and only on a terminal.
pub async fn offer() -> Result<()> {
    let listed = models::list()?;
    if listed.consent.is_some() || listed.missing_bytes() == 0 {
        return Ok(());
    }
    let question =
        format!("{}\nSome checks need these. Fetch {} now?", describe(&listed), bytes(listed.missing_bytes()));
    match super::confirm(&question) {
        Some(true) => pull(None).await,
        Some(false) => models::consent(Some(false)),
        None => Ok(()),
    }
}

fn describe(listed: &machine::Models) -> String {
    let rows = listed.models.iter().map(|model| {
        let state = if model.present {
            "here"
        } else if model.optional {
            "not fetched"
        } else {
            "missing"
        };
        [
            model.name.clone(),
            state.into(),
            bytes(model.bytes),
            model.licence.clone(),
            model.source.clone(),
            model.purpose.clone(),
        ]
    });
    format!(
        "{}Kept in {}.",
        table(["model", "state", "size", "licence", "from", "purpose"], rows, ""),
        listed.folder.display()
    )
}

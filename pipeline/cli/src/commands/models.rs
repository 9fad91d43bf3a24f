//! `models`, and the question that comes before their first use.

use std::io::{IsTerminal, stderr, stdin};

use clap::Subcommand;
use shotlock_model::{Error, Result, machine};
use shotlock_studio::models;

use crate::{
    meter::metered,
    reply::{Reply, table},
};

#[derive(Subcommand)]
pub enum Models {
    /// Lists them, with size and licence
    List,
    /// Fetches one, or all. Fetching all is consent to fetch what is missing later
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
        let pulled = tokio::task::spawn_blocking(move || models::pull(name.as_deref(), &progress)).await;
        pulled.map_err(|cause| Error::failed(format!("The download stopped unexpectedly: {cause}.")))?
    })
    .await
}

/// Asks once, and only on a terminal.
pub async fn offer() -> Result<()> {
    let listed = models::list()?;
    if listed.consent.is_some() || listed.missing_bytes() == 0 || !stdin().is_terminal() || !stderr().is_terminal() {
        return Ok(());
    }
    eprint!("{}\nSome checks need these. Fetch {} now? [y/N] ", describe(&listed), megabytes(listed.missing_bytes()));
    let mut answer = String::new();
    let agrees = stdin().read_line(&mut answer).is_ok() && answer.trim().to_lowercase().starts_with('y');
    if agrees { pull(None).await } else { models::consent(Some(false)) }
}

fn describe(listed: &machine::Models) -> String {
    let rows = listed.models.iter().map(|model| {
        let state = if model.present { "here" } else { "missing" };
        [
            model.name.clone(),
            state.into(),
            megabytes(model.bytes),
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

fn megabytes(bytes: u64) -> String {
    format!("{:.0} MB", bytes as f64 / 1e6)
}

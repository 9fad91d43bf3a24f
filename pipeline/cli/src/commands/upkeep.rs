//! `verify`, `backups`, `clean`, `pack` and `unpack`.

use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};
use serde_json::json;
use shotlock_model::{
    ErrorCode, Result,
    words::{bytes, count},
};
use shotlock_studio::Studio;

use super::{Context, confirm, history::local_time};
use crate::{
    meter::metered,
    reply::{Reply, table},
};

pub async fn verify(studio: &Studio) -> Result<Reply> {
    let damage = metered("Verifying", async |progress| studio.verify(progress).await).await?;
    let lines: String = damage.iter().map(|found| format!("{}: {}\n", found.path, found.message)).collect();
    let text = if damage.is_empty() { "The database and all media are whole.".into() } else { lines };
    Ok(Reply::new(json!({ "ok": damage.is_empty(), "damage": damage }), text)
        .failing_if(!damage.is_empty(), ErrorCode::OpenError))
}

#[derive(Subcommand)]
pub enum Backups {
    /// Lists them, the newest first
    List,
    /// Makes today's again, now
    Make,
    /// Puts one in the place of the database, which is kept as another backup
    Restore {
        /// [default: the newest]
        name: Option<String>,
    },
}

impl Backups {
    pub async fn run(self, context: &Context) -> Result<Reply> {
        let (backup, done) = match self {
            Self::List => {
                let all = shotlock_studio::backups(&context.folder()?);
                let rows = all.iter().map(|it| [it.name.clone(), local_time(it.at_ms), bytes(it.bytes)]);
                let text = table(["name", "made", "size"], rows, "There is no backup yet.");
                return Ok(Reply::new(json!({ "backups": all }), text));
            }
            Self::Make => (context.studio().await?.back_up().await?, "Made"),
            Self::Restore { name } => (Studio::restore_backup(&context.folder()?, name.as_deref()).await?, "Restored"),
        };
        let text = format!("{done} the backup {}, of {}.", backup.name, local_time(backup.at_ms));
        Ok(Reply::new(json!({ "backup": backup }), text))
    }
}

#[derive(Args)]
pub struct Clean {
    /// Also deletes rejected takes. That cannot be undone
    #[arg(long)]
    rejected: bool,
    /// Deletes without asking. With no terminal, nothing is deleted without this
    #[arg(long)]
    yes: bool,
}

impl Clean {
    pub async fn run(self, studio: &Studio) -> Result<Reply> {
        let told = |unused: &shotlock_model::upkeep::Unused| {
            let takes =
                if self.rejected { format!("{}, ", count(unused.takes.len(), "rejected take")) } else { String::new() };
            let files = count(unused.files.len(), "unused file");
            format!("{takes}{files} ({}) and the cache ({})", bytes(unused.media_bytes), bytes(unused.cache_bytes))
        };
        let mut unused = studio.unused(self.rejected).await?;
        let is_agreed = self.yes || confirm(&format!("Delete {}?", told(&unused))) == Some(true);
        if is_agreed {
            studio.close().await;
            unused = Studio::clean(studio.root(), self.rejected).await?;
        }
        let mut described = json!(unused);
        described["deleted"] = is_agreed.into();
        let text = if is_agreed {
            format!("Deleted {}.", told(&unused))
        } else {
            format!("--yes would delete {}.", told(&unused))
        };
        Ok(Reply::new(described, text))
    }
}

pub async fn pack(studio: &Studio, output: PathBuf, force: bool) -> Result<Reply> {
    let size = metered("Packing", async |progress| studio.pack(&output, force, progress).await).await?;
    let text = format!("Wrote {}, {}. `shotlock unpack` opens it.", output.display(), bytes(size));
    Ok(Reply::new(json!({ "path": output.to_string_lossy(), "bytes": size }), text))
}

pub async fn unpack(archive: &Path, folder: &Path, force: bool) -> Result<Reply> {
    let studio = metered("Unpacking", async |progress| Studio::unpack(archive, folder, force, progress).await).await?;
    studio.close().await;
    let root = studio.root().to_string_lossy();
    Ok(Reply::new(json!({ "root": root }), format!("The project is in {root}.")))
}

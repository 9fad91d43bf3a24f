//! The cuts in a dump or a sample: `cuts.toml`, and the files that it names in `files/`.

use std::{collections::HashSet, path::Path};

use serde::{Deserialize, Serialize};
use shotlock_model::{Error, Result, time::Rate};
use shotlock_timeline::cut::{Asset, Edit};

use super::State;
use crate::{
    full_path,
    staging::{MOST_CLIP_BYTES, Staging},
    toml_file,
};

pub(super) const CUTS_FILE: &str = "cuts.toml";
pub(super) const FILES_FOLDER: &str = "files";

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct CutsFile {
    /// The frame rate at which the times in this file are counted.
    rate: Rate,
    #[serde(default)]
    cut: Vec<Edit>,
}

impl State {
    pub(super) fn cuts_file(&self) -> impl Serialize + use<> {
        CutsFile { rate: self.project.rate, cut: self.cuts.clone() }
    }
}

/// `None` where the folder says nothing of cuts.
pub fn read(folder: &Path, rate: Rate, staging: &mut Staging) -> Result<Option<Vec<Edit>>> {
    let path = folder.join(CUTS_FILE);
    let Some(mut file) = path.exists().then(|| toml_file::read::<CutsFile>(&path)).transpose()? else {
        return Ok(None);
    };
    let mut names = HashSet::new();
    for edit in &mut file.cut {
        let is_new = names.insert(edit.name.to_lowercase());
        let checked = if is_new { edit.validate() } else { Err(Error::bad_input("it stands twice.")) };
        checked.map_err(|error| error.about(format!("{}: the cut {}", path.display(), edit.name)))?;
        edit.retime(file.rate, rate);
        edit.assets().into_iter().try_for_each(|(_, asset)| stage_asset(folder, asset, staging))?;
    }
    Ok(Some(file.cut))
}

pub(super) fn stage_asset(folder: &Path, asset: &Asset, staging: &mut Staging) -> Result<()> {
    let own = full_path(&folder.join(FILES_FOLDER).join(asset.media.file_name()))?;
    let copy = own.starts_with(full_path(folder)?).then(|| staging.copy(&own, MOST_CLIP_BYTES)).transpose()?;
    if copy.map(|copy| staging.keep(&copy)).transpose()?.as_ref() != Some(&asset.media) {
        let cause =
            "it is not the file that was dumped. Give a new one with `shotlock cut set` or `shotlock slides set`.";
        return Err(Error::bad_input(cause).about(own.display()));
    }
    Ok(())
}

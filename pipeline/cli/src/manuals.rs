//! Shell completions and man pages, made from the commands' own definitions.

use std::{fs, path::Path};

use clap::CommandFactory;
use clap_complete::Shell;
use serde_json::json;
use shotlock_model::{Result, error::AtPath};

use crate::{Arguments, reply::Reply};

pub fn completions(shell: Shell) -> Reply {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "shotlock", &mut script);
    let script = String::from_utf8_lossy(&script);
    Reply::new(json!({ "script": script }), script.clone())
}

pub fn write_man_pages(folder: &Path) -> Result<Reply> {
    fs::create_dir_all(folder).and_then(|()| clap_mangen::generate_to(Arguments::command(), folder)).at(folder)?;
    Ok(Reply::new(json!({ "folder": folder.to_string_lossy() }), format!("The man pages are in {}.", folder.display())))
}

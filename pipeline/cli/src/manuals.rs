//! Shell completions and man pages, made from the commands' own definitions.

use std::{fs, io, path::Path};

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

/// Each page's file name and text, for the command and all below it.
fn pages(command: &clap::Command) -> io::Result<Vec<(String, String)>> {
    let (page, mut text) = (clap_mangen::Man::new(command.clone()), Vec::new());
    page.render(&mut text)?;
    let mut all = vec![(page.get_filename(), String::from_utf8_lossy(&text).into_owned())];
    for below in command.get_subcommands().filter(|it| !it.is_hide_set()) {
        all.extend(pages(below)?);
    }
    Ok(all)
}

/// A page from before records were kept has the same preamble and title, which are its first three lines.
fn is_earlier_page(path: &Path, page: &str) -> bool {
    path.is_file() && fs::read_to_string(path).is_ok_and(|earlier| earlier.lines().take(3).eq(page.lines().take(3)))
}

pub fn write_man_pages(folder: &Path, force: bool) -> Result<Reply> {
    let mut command = Arguments::command().disable_help_subcommand(true);
    command.build();
    let (pages, outputs) = (pages(&command).at(folder)?, shotlock_studio::outputs(force));
    for (name, text) in &pages {
        let path = folder.join(name);
        outputs.adopt_if_same(&path, text);
        if !outputs.knows_name(&path) && is_earlier_page(&path, text) {
            outputs.adopt(&path);
        }
    }
    outputs.check(pages.iter().map(|(name, _)| folder.join(name)))?;
    pages.iter().try_for_each(|(name, text)| outputs.write(&folder.join(name), text.as_bytes()))?;
    Ok(Reply::new(json!({ "folder": folder.to_string_lossy() }), format!("The man pages are in {}.", folder.display())))
}

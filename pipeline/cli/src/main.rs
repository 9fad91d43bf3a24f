//! The `shotlock` program: the studio's operations as commands.

mod commands;
mod manuals;
mod meter;
mod reply;

use std::{env, path::PathBuf, process::ExitCode};

use clap::Parser;
use commands::{Command, Context};
use shotlock_model::{Error, ErrorCode};
use shotlock_studio::{Machine, ModelRuntime};

/// Takes a shot list to a reviewed, checked film.
#[derive(Parser)]
#[command(name = "shotlock", version, max_term_width = 110)]
struct Arguments {
    /// The project's folder [default: this folder, or the nearest above it]
    #[arg(short = 'C', value_name = "PROJECT", global = true, allow_hyphen_values = true, display_order = 100)]
    project: Option<PathBuf>,
    /// Prints the result as one JSON value
    #[arg(long, global = true, overrides_with = "json", display_order = 101)]
    json: bool,
    #[command(subcommand)]
    command: Command,
}

fn main() -> ExitCode {
    let status = run();
    ModelRuntime::release();
    status
}

/// Tokio's threads have ended when this returns, and so have dropped their models.
#[tokio::main]
async fn run() -> ExitCode {
    let arguments = match Arguments::try_parse() {
        Ok(arguments) => arguments,
        Err(usage) if usage.use_stderr() && env::args_os().any(|argument| argument == "--json") => {
            let message = usage.to_string().trim_start_matches("error: ").trim().to_owned();
            return reply::print(Err(Error::new(ErrorCode::Usage, message)), true);
        }
        Err(usage) => usage.exit(),
    };
    let machine = Machine::from_environment();
    machine.start_log();
    let context = Context::new(machine.clone(), arguments.project, arguments.json);
    let outcome = arguments.command.run(&context).await;
    // Where the backup was the command itself, its error has said so.
    let is_told = |failure: &String| outcome.as_ref().is_err_and(|error| failure.ends_with(&error.message));
    if let Some(failure) = context.backup_failure().filter(|failure| !is_told(failure)) {
        reply::tell("warning", &format!("{failure} When that is put right, use `shotlock backups make`."));
    }
    context.close().await;
    shotlock_studio::prune_user_caches(&machine).await;
    reply::print(outcome, arguments.json)
}

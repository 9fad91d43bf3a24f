//! The commands, a module for each stage of the work.

mod advice;
mod bin;
mod cut;
mod direct;
mod explain;
mod export;
mod generate;
mod generators;
mod history;
mod lines;
mod look;
mod machine;
mod mcp;
mod models;
mod project;
mod qc;
mod queue;
mod review;
mod shots;
mod slides;
mod story;
mod studies;
mod transcribe;
mod upkeep;

use std::{
    env,
    io::{IsTerminal, stderr, stdin},
    path::{Path, PathBuf},
};

use clap::{Args, Subcommand};
use shotlock_api::*;
use shotlock_model::{Error, Result, error::AtPath, id::TakeId, job::Wanted, take::Verdict};
use shotlock_studio::{Machine, Studio};
use tokio::sync::OnceCell;

use crate::{manuals, meter::run_metered_on, reply::Reply};

#[derive(Args, Clone, Copy)]
pub struct Overwrite {
    /// Replaces a file that Shotlock did not write, or that has changed since
    #[arg(long)]
    force: bool,
}

impl Overwrite {
    /// Runs a command that writes one file and has no project.
    async fn guard(
        self,
        machine: &Machine,
        output: &Path,
        command: impl Future<Output = Result<Reply>>,
    ) -> Result<Reply> {
        let outputs = shotlock_studio::outputs(machine, self.force);
        outputs.check([output])?;
        command.await.inspect(|_| outputs.record(output))
    }
}

#[derive(Args)]
pub struct GuardedSay {
    #[command(flatten)]
    say: cut::Say,
    #[command(flatten)]
    overwrite: Overwrite,
}

#[derive(Subcommand)]
pub enum Command {
    /// Makes a project
    New(project::New),
    /// Turns a paragraph into a logline, a look, cast sheets and timed shots, and gives the film's price
    Idea(direct::Idea),
    /// Says where each shot stands, and the next step
    Status,
    /// Sets the project's title, notes, target length, budget or how strict QC is
    #[command(subcommand)]
    Project(project::Project),
    /// Writes, imports and lists shots
    #[command(subcommand)]
    Shots(shots::Shots),
    /// Edits, paints or shows the look
    #[command(subcommand)]
    Look(look::Look),
    /// Edits, paints or lists the cast sheets
    #[command(subcommand)]
    Cast(look::Cast),
    /// Gives the cast variables, and shows the state, the branches and the endings
    #[command(subcommand)]
    Story(story::Story),
    /// Drafts, reviews and voices a character's lines
    #[command(subcommand)]
    Lines(lines::Lines),
    /// Freezes look, cast and shot list, and says which takes went stale
    Lock(look::Lock),
    /// Sets up, tests and compares the back ends that make takes
    #[command(subcommand)]
    Generators(generators::Generators),
    /// Works the locked shots within a cap until each has a take that passes QC, and suggests the picks
    Direct(direct::DirectArgs),
    /// Queues takes, and works until they are done
    Generate(generate::GenerateArgs),
    /// Makes new takes for flagged shots, linked to the flagged ones
    Rerun(generate::Rerun),
    /// Makes more takes like this one
    More(generate::OfTake),
    /// Sends a take to an upscaling or video-to-video generator. The result is its child
    Send(generate::OfTake),
    /// Has music or a sound effect made from words, and adds it to a cut
    Sound(studies::Sound),
    /// Shows what has been spent, by shot and by generator
    Spend,
    /// Makes the take of one local recipe, as a cluster's node does. Needs no project
    Render {
        recipe: PathBuf,
        output: PathBuf,
        #[command(flatten)]
        overwrite: Overwrite,
    },
    /// Lists, finishes and manages jobs
    #[command(subcommand)]
    Queue(queue::Queue),
    /// Adds footage from elsewhere, and lists and trims takes
    #[command(subcommand)]
    Takes(review::Takes),
    /// Holds footage that has no shot yet, and proposes a shot for each
    #[command(subcommand)]
    Bin(bin::Bin),
    /// Picks a take for its shot
    Pick { take: TakeId },
    /// Rejects a take
    Reject { take: TakeId },
    /// Takes back a pick or a reject
    Unpick { take: TakeId },
    /// Asks for a shot to be run again
    Flag(review::Flag),
    /// Takes back a flag
    Unflag { shot: String },
    /// Pins notes to a take's frames
    #[command(subcommand)]
    Notes(review::Notes),
    /// Checks the picks and the cut
    Qc(qc::Qc),
    /// Accepts a finding
    Waive(qc::Waive),
    /// Applies a finding's remedy
    Remedy(advice::Remedy),
    /// Ranks a shot's takes, with the reasons
    Rank(advice::Rank),
    /// Finds the picks that fit together best
    Suggest(advice::Suggest),
    /// The models that run on this machine
    #[command(subcommand)]
    Models(models::Models),
    /// Checks any clips or stills, taken as a sequence. Needs no project
    Check(qc::Check),
    /// Edits the cuts: trims, transitions, titles, captions and sound
    Cut(cut::Cut),
    /// Speaks a line into a file, to try a voice. Needs no project
    Say(GuardedSay),
    /// Gives timed captions of the speech in a video, a recording or a take. A file needs no project
    Transcribe(transcribe::Transcribe),
    /// Delivers a cut as films, for another editor, or as a storyboard
    Export(export::ExportArgs),
    /// Goes from a shot list to a draft film, and keeps the project beside it
    Make(export::Make),
    /// Drafts an explainer from training runs, or brings one up to date
    Explain(explain::ExplainArgs),
    /// Adds figures, equations, tables, points, grids of clips and decks to an explainer
    #[command(subcommand)]
    Slides(slides::Slides),
    /// Has your own recording speak the lines, and times the shots to it
    Narrate(slides::NarrateArgs),
    /// Reads training runs, and marks how rollouts ended
    #[command(subcommand)]
    Runs(explain::Runs),
    /// Lists who changed what, and when
    History(history::History),
    /// Reverses your latest edit, and walks back when repeated
    Undo {
        /// Reverses the latest edit of an agent instead
        #[arg(long)]
        agent: bool,
    },
    /// Makes again the edit that was undone last
    Redo,
    /// Names a version of the project, to restore it by
    Name(history::Name),
    /// Brings back the project, one shot or the look as it was
    Restore(history::Restore),
    /// Writes the project as diffable TOML
    Dump {
        dir: PathBuf,
        #[command(flatten)]
        overwrite: Overwrite,
    },
    /// Makes a dump's edits in the project
    Apply {
        dir: PathBuf,
        /// Makes the project match the dump, though that takes back later decisions. The budget is never lifted
        #[arg(long)]
        force: bool,
    },
    /// Checks the project's database and media
    Verify,
    /// Lists, makes and restores copies of the database
    #[command(subcommand)]
    Backups(upkeep::Backups),
    /// Shows what deleting unused media and the cache would free, and then deletes them
    Clean(upkeep::Clean),
    /// Writes the project as one ZIP file
    Pack {
        #[arg(short, long, value_name = "FILE.zip")]
        output: PathBuf,
        #[command(flatten)]
        overwrite: Overwrite,
    },
    /// Makes a project from such a file
    Unpack {
        archive: PathBuf,
        dir: PathBuf,
        #[command(flatten)]
        overwrite: Overwrite,
    },
    /// Lets an agent work on the project, as an MCP server on standard input and output
    Mcp(mcp::Mcp),
    /// Checks this machine's set-up
    Doctor,
    /// Lists the platform, look and model presets, the templates and the samples
    Presets,
    /// Shows or changes this user's settings
    #[command(subcommand)]
    Settings(machine::Settings),
    /// Prints a script that completes these commands in a shell
    Completions { shell: clap_complete::Shell },
    /// Writes a man page for each command into a folder
    Man {
        dir: PathBuf,
        #[command(flatten)]
        overwrite: Overwrite,
    },
}

impl Command {
    pub async fn run(self, context: &Context) -> Result<Reply> {
        let (machine, studio) = (&context.machine, context.studio());
        match self {
            Self::New(new) => new.run(machine).await,
            Self::Status => project::status(studio.await?).await,
            Self::Project(command) => command.run(studio.await?).await,
            Self::Shots(command) => command.run(context).await,
            Self::Look(command) => command.run(studio.await?).await,
            Self::Cast(command) => command.run(studio.await?).await,
            Self::Story(command) => command.run(studio.await?).await,
            Self::Lines(command) => command.run(studio.await?).await,
            Self::Lock(lock) => lock.run(studio.await?).await,
            Self::Generators(command) => command.run(context).await,
            Self::Generate(generate) => generate.run(studio.await?).await,
            Self::Rerun(rerun) => rerun.run(studio.await?).await,
            Self::More(more) => more.run(studio.await?, Wanted::Like).await,
            Self::Send(send) => send.run(studio.await?, Wanted::From).await,
            Self::Idea(idea) => idea.run(studio.await?).await,
            Self::Direct(direct) => direct.run(studio.await?).await,
            Self::Sound(sound) => sound.run(studio.await?).await,
            Self::Bin(command) => command.run(studio.await?).await,
            Self::Spend => generators::spend(studio.await?).await,
            Self::Render { recipe, output, overwrite } => {
                let render = run_metered_on(machine, "Generating", RenderRecipe { recipe, output: output.clone() });
                overwrite.guard(machine, &output, async { render.await.map(Reply::written) }).await
            }
            Self::Queue(command) => command.run(studio.await?).await,
            Self::Takes(command) => command.run(studio.await?).await,
            Self::Pick { take } => review::judge(studio.await?, take, Some(Verdict::Picked)).await,
            Self::Reject { take } => review::judge(studio.await?, take, Some(Verdict::Rejected)).await,
            Self::Unpick { take } => review::judge(studio.await?, take, None).await,
            Self::Flag(flag) => flag.run(studio.await?).await,
            Self::Unflag { shot } => review::unflag(studio.await?, &shot).await,
            Self::Notes(command) => command.run(studio.await?).await,
            Self::Qc(qc) => qc.run(studio.await?).await,
            Self::Waive(waive) => waive.run(studio.await?).await,
            Self::Remedy(remedy) => remedy.run(studio.await?).await,
            Self::Rank(rank) => rank.run(studio.await?).await,
            Self::Suggest(suggest) => suggest.run(studio.await?).await,
            Self::Models(command) => command.run(machine).await,
            Self::Check(check) => check.run(machine).await,
            Self::Cut(cut) => cut.run(studio.await?).await,
            Self::Say(GuardedSay { say, overwrite }) => {
                overwrite.guard(machine, &say.output.clone(), say.run(machine)).await
            }
            Self::Transcribe(transcribe) => transcribe.run(context).await,
            Self::Export(export) => export.run(studio.await?).await,
            Self::Make(make) => make.run(machine).await,
            Self::Explain(explain) => explain.run(context).await,
            Self::Slides(slides) => slides.run(studio.await?).await,
            Self::Narrate(narrate) => narrate.run(studio.await?).await,
            Self::Runs(command) => command.run(context).await,
            Self::History(history) => history.run(studio.await?, context.as_json).await,
            Self::Undo { agent } => studio.await?.run(Undo { of_agent: agent }).await.map(history::entry_reply),
            Self::Redo => studio.await?.run(Redo).await.map(history::entry_reply),
            Self::Name(name) => name.run(studio.await?).await,
            Self::Restore(restore) => restore.run(studio.await?).await,
            Self::Dump { dir, overwrite } => {
                studio.await?.run(WriteDump { folder: dir, force: overwrite.force }).await.map(Reply::written)
            }
            Self::Apply { dir, force } => history::apply(studio.await?, &dir, force).await,
            Self::Verify => upkeep::verify(studio.await?).await,
            Self::Backups(command) => command.run(context).await,
            Self::Clean(clean) => clean.run(studio.await?).await,
            Self::Pack { output, overwrite } => upkeep::pack(studio.await?, output, overwrite.force).await,
            Self::Unpack { archive, dir, overwrite } => upkeep::unpack(machine, &archive, &dir, overwrite.force).await,
            Self::Completions { shell } => Ok(manuals::completions(shell)),
            Self::Man { dir, overwrite } => manuals::write_man_pages(machine, &dir, overwrite.force),
            Self::Doctor => Ok(machine::diagnoses(&machine.run(Doctor).await?)),
            Self::Presets => machine::presets(machine).await,
            Self::Mcp(mcp) => mcp.run(context).await,
            Self::Settings(command) => command.run(machine).await,
        }
    }
}

/// The project, opened only by the commands that need one.
pub struct Context {
    machine: Machine,
    folder: Option<PathBuf>,
    studio: OnceCell<Studio>,
    as_json: bool,
}

impl Context {
    pub fn new(machine: Machine, folder: Option<PathBuf>, as_json: bool) -> Self {
        Self { machine, folder, as_json, studio: OnceCell::new() }
    }

    async fn studio(&self) -> Result<&Studio> {
        let open = async || match &self.folder {
            Some(folder) => Studio::open(&self.machine, folder).await,
            None => Studio::find(&self.machine, &env::current_dir().at(Path::new("."))?).await,
        };
        self.studio.get_or_try_init(open).await
    }

    /// For the commands that must work where its database is damaged or lost.
    fn folder(&self) -> Result<PathBuf> {
        let here = env::current_dir().at(Path::new("."))?;
        let nearest = here.ancestors().find(|folder| Studio::is_project(folder)).unwrap_or(&here);
        Ok(self.folder.as_deref().unwrap_or(nearest).into())
    }

    pub async fn close(&self) {
        if let Some(studio) = self.studio.get() {
            studio.close().await;
        }
    }
}

/// Asks on a terminal. `None` where there is none.
fn confirm(question: &str) -> Option<bool> {
    (stdin().is_terminal() && stderr().is_terminal()).then(|| {
        eprint!("{question} [y/N] ");
        let mut answer = String::new();
        stdin().read_line(&mut answer).is_ok() && answer.trim().to_lowercase().starts_with('y')
    })
}

/// Reads `FIELD=VALUE`.
fn field(text: &str) -> Result<(String, String)> {
    let (name, value) = text.split_once('=').ok_or_else(|| Error::bad_input("Write it as FIELD=VALUE."))?;
    Ok((name.trim().to_lowercase(), value.into()))
}

//! The user's own program, which gets a recipe file and an output path. No shell reads its arguments.

use std::{
    collections::VecDeque,
    fs,
    io::{BufRead, BufReader, Read},
    path::{Path, PathBuf},
    process::{Command, Stdio},
    sync::mpsc,
    time::Duration,
};

use serde_json::json;
use shotlock_media::Clip;
use shotlock_model::{
    Error, ErrorCode, Result,
    error::AtPath,
    generator::{Kind, ModelPreset, Setup, template::PLACEHOLDERS},
    machine::Diagnosis,
    recipe::Recipe,
    take::Role,
};
use shotlock_remote::keys::{Key, hidden_in};
use shotlock_support::program::{self, Running};

use crate::{Generator, JobContext, JobError, Rig, collect_file};

pub(crate) const RECIPE_FILE: &str = "recipe.json";
const MEDIA_ENDINGS: [&str; 11] = ["mp4", "mov", "mkv", "webm", "avi", "gif", "png", "jpg", "jpeg", "webp", "tif"];
/// Nothing says whether a program speaks, so it is given a line only where a preset of its own asks for one.
const NOT_GIVEN: [&str; 5] = ["reference", "speaks", "voice", "voices", "instructions"];
const MOST_REFERENCES: usize = 64;
const LAST_LINES: usize = 4;
const LONGEST_LINE_BYTES: u64 = 4096;
const LISTEN: Duration = Duration::from_millis(20);

pub(crate) struct UsersProgram;

/// The last `NN%` in a program's output.
pub(crate) fn last_fraction(printed: &str) -> Option<f64> {
    let before = printed.rsplit_once('%')?.0;
    let digits = before.rsplit(|c: char| !c.is_ascii_digit() && c != '.').next()?;
    digits.parse::<f64>().ok().filter(|percent| (0.0..=100.0).contains(percent)).map(|percent| percent / 100.0)
}

pub(crate) fn words_of(setup: &Setup) -> Result<Vec<String>> {
    let line = setup.run.clone().unwrap_or_default();
    let line = if cfg!(windows) { line.replace('\\', "\\\\") } else { line };
    let unreadable = || Error::bad_input("The command is empty, or has a quote that is not closed.");
    shlex::split(&line).filter(|words| !words.is_empty()).ok_or_else(unreadable)
}

pub(crate) fn output_in(folder: &Path, recipe: &Recipe) -> PathBuf {
    folder.join(if recipe.role == Role::Keyframe { "take.png" } else { "take.mp4" })
}

/// `{recipe}` and `{output}` are put where they stand, and otherwise at the end.
pub(crate) fn arguments(setup: &Setup, folder: &Path, recipe: &Recipe) -> Result<Vec<String>> {
    let mut words = words_of(setup)?;
    for (mark, path) in [("{recipe}", folder.join(RECIPE_FILE)), ("{output}", output_in(folder, recipe))] {
        if !words.iter().any(|word| word.contains(mark)) {
            words.push(mark.into());
        }
        words.iter_mut().for_each(|word| *word = word.replace(mark, &path.to_string_lossy()));
    }
    Ok(words)
}

/// The recipe, with its pictures as files in the scratch folder and its size and length as plain numbers.
pub(crate) fn write_recipe(recipe: &Recipe, context: &JobContext) -> Result<()> {
    let mut written = json!(recipe);
    for (name, value) in
        recipe.values().into_iter().filter(|(name, _)| ["width", "height", "seconds", "fps"].contains(&&**name))
    {
        written[name] = value;
    }
    if recipe.kind() == Kind::Command {
        written["files"] = json!(context.files(recipe)?);
        written["track"] = json!(context.track(recipe)?);
    }
    let path = context.scratch.join(RECIPE_FILE);
    fs::write(&path, format!("{written:#}\n")).at(&path)
}

impl Generator for UsersProgram {
    fn preset(&self, rig: &Rig) -> Result<ModelPreset> {
        let program = words_of(&rig.setup)?.remove(0);
        let name = Path::new(&program).file_name().unwrap_or_default().to_string_lossy().into_owned();
        let model = rig.setup.model.clone().unwrap_or(name);
        let takes_all =
            PLACEHOLDERS.iter().filter(|name| !NOT_GIVEN.contains(name)).map(|name| (*name, format!("{{{name}}}")));
        let usual = ModelPreset {
            title: model.clone(),
            kind: Kind::Command,
            about: "Your own program.".into(),
            model,
            references: MOST_REFERENCES,
            input: takes_all.collect(),
            ..ModelPreset::default()
        };
        Ok(rig.named.clone().unwrap_or(usual))
    }

    fn generate(&self, recipe: &Recipe, context: &JobContext) -> Result<Clip, JobError> {
        // A program that has a price may have paid it before Shotlock stopped.
        let is_paid = recipe.dollars() != Some(0.0);
        match context.ticket {
            Some(ticket) if is_paid && !ticket.replaceable => {
                return Err(JobError::Uncertain(
                    "The program was stopped while it ran, and may have paid. Retry runs it again.".into(),
                ));
            }
            Some(_) => return Err(JobError::Again),
            None => write_recipe(recipe, context)?,
        }
        let ticket = context.new_ticket(recipe)?;
        let ran = start(&context.rig.setup, recipe, context).and_then(|child| watch(child, context));
        let has_paid = is_paid && ran.is_ok();
        match ran.and_then(|()| collect_output(context.ffmpeg, context.scratch, context.scratch, recipe)) {
            Ok(clip) => Ok(clip),
            // These errors stop the queue. The ticket stays, so the program is not run again unasked.
            Err(error) if has_paid && matches!(error.code, ErrorCode::DiskFull | ErrorCode::NoFfmpeg) => {
                Err(error.into())
            }
            Err(error) if has_paid => {
                Err(JobError::Ended { why: format!("{error} A retry pays again."), is_billed: true })
            }
            Err(error) => {
                if !(is_paid && context.progress.is_cancelled()) {
                    context.ledger.withdraw(&ticket)?;
                }
                Err(error.into())
            }
        }
    }

    /// A cluster's nodes may have a program that is not installed locally.
    fn check(&self, rig: &Rig, _: &Recipe) -> Result<Vec<String>> {
        Ok(find_program(&rig.setup).err().map(|error| error.message).into_iter().collect())
    }

    fn test(&self, rig: &Rig, _: &ModelPreset, _: Option<Key>) -> Vec<Diagnosis> {
        vec![Diagnosis::of("Program", find_program(&rig.setup).map(|path| format!("{} is there.", path.display())))]
    }
}

/// Finds the program's output, under the name that was asked for or with another extension.
pub(crate) fn collect_output(
    ffmpeg: &shotlock_media::Ffmpeg,
    folder: &Path,
    scratch: &Path,
    recipe: &Recipe,
) -> Result<Clip> {
    let expected = output_in(folder, recipe);
    let is_media =
        |path: &Path| path.extension().is_some_and(|ending| MEDIA_ENDINGS.iter().any(|known| ending == *known));
    let mut others = fs::read_dir(folder).at(folder)?.flatten().map(|entry| entry.path());
    let found = Some(expected.clone())
        .filter(|path| path.exists())
        .or_else(|| others.find(|path| path.file_stem() == expected.file_stem() && is_media(path)));
    let found = found.ok_or_else(|| Error::failed("The program ended well, but wrote nothing to its output path."))?;
    if fs::metadata(&found).at(&found)?.len() > crate::result::MOST_BYTES {
        return Err(Error::failed("The program's output is over 2 GB."));
    }
    // A link, or a file on the cluster's disk, must not be what is stored.
    let own = scratch.join("output");
    fs::copy(&found, &own).at(&found)?;
    collect_file(ffmpeg, &own, scratch)
}

pub(crate) fn find_program(setup: &Setup) -> Result<PathBuf> {
    let name = words_of(setup)?.remove(0);
    let folder = setup.folder.clone().unwrap_or_default();
    let on_path = if name.contains(std::path::is_separator) { None } else { program::find(&name) };
    on_path.or_else(|| program::find_in(&folder, &name)).ok_or_else(|| match folder.join(&name) {
        file if file.is_file() => {
            Error::failed(format!("{} is not executable. Name its interpreter first.", file.display()))
        }
        _ => Error::failed(format!("There is no program \"{name}\". Give its whole path.")),
    })
}

fn start(setup: &Setup, recipe: &Recipe, context: &JobContext) -> Result<Running> {
    let program = find_program(setup)?;
    let mut command = Command::new(&program);
    command
        .args(&arguments(setup, context.scratch, recipe)?[1..])
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    command.current_dir(setup.folder.as_deref().filter(|folder| folder.is_dir()).unwrap_or(context.scratch));
    program::start(&mut command).map_err(|cause| {
        Error::failed(format!("{} could not be started: {cause}.", program.display())).caused_by(cause)
    })
}

fn watch(mut running: Running, context: &JobContext) -> Result<()> {
    let (sender, lines) = mpsc::channel::<String>();
    let out = running.stdout().take().map(|pipe| Box::new(pipe) as Box<dyn Read + Send>);
    for pipe in out.into_iter().chain(running.stderr().take().map(|pipe| Box::new(pipe) as Box<dyn Read + Send>)) {
        let sender = sender.clone();
        // The reading thread is not joined: something that the program left running may hold the pipe open.
        std::thread::spawn(move || read_lines(pipe, &sender));
    }
    drop(sender);
    let (mut last, mut status, mut read_since_end) = (VecDeque::new(), None, 0);
    let status = loop {
        context.check_cancel()?;
        match (lines.recv_timeout(LISTEN), status) {
            (Ok(line), _) if read_since_end < 10_000 => {
                read_since_end += u32::from(status.is_some());
                last_fraction(&line).map_or(Ok(()), |done| context.progress.step((done * 95.0) as u32, 100))?;
                last.push_back(line);
                last.drain(..last.len().saturating_sub(LAST_LINES));
            }
            (_, Some(status)) => break status,
            (Err(mpsc::RecvTimeoutError::Disconnected), None) => std::thread::sleep(LISTEN / 20),
            _ => {}
        }
        status = running
            .try_wait()
            .map_err(|cause| Error::failed(format!("The program was lost: {cause}.")).caused_by(cause))?;
    };
    let ending = status.code().map_or("was killed".into(), |code| format!("ended with status {code}"));
    if status.success() { Ok(()) } else { Err(failed_with(&ending, last.make_contiguous())) }
}

pub(crate) fn failed_with(ending: &str, last_lines: &[String]) -> Error {
    let said = last_lines[last_lines.len().saturating_sub(LAST_LINES)..].join("\n");
    let said = if said.is_empty() { ", and printed nothing.".into() } else { format!(":\n{}", hidden_in(&said)) };
    Error::failed(format!("The program {ending}{said}"))
}

/// A progress bar ends its lines with a carriage return.
pub(crate) fn read_lines(pipe: impl Read, sender: &mpsc::Sender<String>) {
    let (mut reader, mut line) = (BufReader::new(pipe), Vec::new());
    while let Ok(bytes @ [_, ..]) = reader.fill_buf() {
        let end = bytes.iter().position(|byte| b"\r\n".contains(byte));
        line.extend(
            bytes[..end.unwrap_or(bytes.len())].iter().take((LONGEST_LINE_BYTES as usize).saturating_sub(line.len())),
        );
        let used = end.map_or(bytes.len(), |end| end + 1);
        reader.consume(used);
        if end.is_some() && !line.is_empty() {
            let _ = sender.send(String::from_utf8_lossy(&std::mem::take(&mut line)).into());
        }
    }
    if !line.is_empty() {
        let _ = sender.send(String::from_utf8_lossy(&line).into());
    }
}

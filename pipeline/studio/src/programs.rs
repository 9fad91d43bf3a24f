//! Gets FFmpeg and eSpeak NG for a person who has no wish to open a terminal.
//!
//! Shotlock fetches neither itself. The system's package manager checks what it downloads, and keeps it up to date.

use std::{env, process::Command};

use shotlock_api::{InstallProgram, ListMissingPrograms, MissingProgram, Program, ShowProgramPage};
use shotlock_macros::handler;
use shotlock_media::Ffmpeg;
use shotlock_model::{Error, Result};
use shotlock_support::program;

use crate::MachineContext;

struct Installer {
    name: &'static str,
    system: &'static str,
    program: &'static str,
    /// The package's name follows these.
    arguments: &'static str,
    ffmpeg: &'static str,
    espeak: &'static str,
}

const INSTALLERS: [Installer; 4] = [
    Installer {
        name: "WinGet",
        system: "windows",
        program: "winget",
        arguments: "install --source winget --accept-source-agreements --accept-package-agreements --exact --id",
        ffmpeg: "Gyan.FFmpeg",
        espeak: "eSpeak-NG.eSpeak-NG",
    },
    Installer {
        name: "Homebrew",
        system: "macos",
        program: "brew",
        arguments: "install",
        ffmpeg: "ffmpeg-full",
        espeak: "espeak-ng",
    },
    Installer {
        name: "APT",
        system: "linux",
        program: "apt-get",
        arguments: "install --yes",
        ffmpeg: "ffmpeg",
        espeak: "espeak-ng",
    },
    Installer {
        name: "Pacman",
        system: "linux",
        program: "pacman",
        arguments: "--sync --needed --noconfirm",
        ffmpeg: "ffmpeg",
        espeak: "espeak-ng",
    },
];

impl Installer {
    /// Returns `None` where this machine lacks the package manager, or the way to ask for a password in a window.
    fn command(&self, wanted: Program) -> Option<Command> {
        let manager = program::find(self.program).filter(|_| self.system == env::consts::OS)?;
        let mut command = if self.system == "linux" {
            let mut as_root = Command::new(program::find("pkexec")?);
            as_root.arg("--disable-internal-agent").arg(manager);
            as_root
        } else {
            Command::new(manager)
        };
        command.args(self.arguments.split(' ')).arg(match wanted {
            Program::Ffmpeg => self.ffmpeg,
            Program::Espeak => self.espeak,
        });
        Some(command)
    }
}

fn installer_of(wanted: Program) -> Option<(&'static str, Command)> {
    INSTALLERS.iter().find_map(|installer| Some((installer.name, installer.command(wanted)?)))
}

/// Gives the page that has the download, and what to do with it.
fn by_hand(wanted: Program) -> (&'static str, &'static str) {
    match (env::consts::OS, wanted) {
        ("macos", _) => (
            "https://github.com/Homebrew/brew/releases/latest",
            "It comes through Homebrew. Download Homebrew's .pkg file and open it, and then look again.",
        ),
        ("windows", Program::Ffmpeg) => (
            "https://www.gyan.dev/ffmpeg/builds/",
            "Download the full release build, unpack it, and choose its ffmpeg.exe in Settings.",
        ),
        ("windows", Program::Espeak) => (
            "https://github.com/espeak-ng/espeak-ng/releases/latest",
            "Download the .msi file and open it, and then look again.",
        ),
        (_, Program::Ffmpeg) => (
            "https://ffmpeg.org/download.html",
            "Install the package ffmpeg in your system's software manager, and then look again.",
        ),
        (_, Program::Espeak) => (
            "https://github.com/espeak-ng/espeak-ng",
            "Install the package espeak-ng in your system's software manager, and then look again.",
        ),
    }
}

pub(crate) fn try_out(wanted: Program) -> Result<()> {
    match wanted {
        Program::Ffmpeg => Ffmpeg::locate(None).map(drop),
        Program::Espeak => shotlock_infer::piper::phonemes("en", "a").map(drop),
    }
}

#[handler]
fn list_missing_programs(cx: &MachineContext, _: ListMissingPrograms) -> Result<Vec<MissingProgram>> {
    // Where the settings name an FFmpeg, installing another would change nothing.
    let has_chosen_ffmpeg = cx.machine.settings().is_ok_and(|settings| settings.ffmpeg.is_some());
    let is_missing = |&wanted: &Program| match wanted {
        Program::Ffmpeg => !has_chosen_ffmpeg && cx.machine.ffmpeg().is_err(),
        Program::Espeak => try_out(wanted).is_err(),
    };
    let describe = |program| {
        let (page, by_hand) = by_hand(program);
        let installer = installer_of(program).map(|(name, _)| name.into());
        MissingProgram { program, installer, page: page.into(), by_hand: by_hand.into() }
    };
    Ok(Program::ALL.into_iter().filter(is_missing).map(describe).collect())
}

#[handler]
fn install_program(_: &MachineContext, InstallProgram { program: wanted }: InstallProgram) -> Result<()> {
    let (name, (_, by_hand)) = (wanted.name(), by_hand(wanted));
    let (installer, mut command) = installer_of(wanted)
        .ok_or_else(|| Error::failed(format!("This machine has nothing to install {name} with. {by_hand}")))?;
    let ended = program::output(&mut command, b"")
        .map_err(|cause| Error::failed(format!("{installer} could not be started: {cause}.")))?;
    // The program itself is the judge, since WinGet reports a failure for one that is installed already.
    let Err(error) = try_out(wanted) else { return Ok(()) };
    if ended.status.success() {
        return Err(Error::failed(format!("{installer} has finished, but {name} still does not work. {error}")));
    }
    let said = last_line(&ended.stderr).or_else(|| last_line(&ended.stdout)).unwrap_or(ended.status.to_string());
    Err(Error::failed(format!("{installer} did not install {name}: {said}")))
}

fn last_line(printed: &[u8]) -> Option<String> {
    String::from_utf8_lossy(printed).split(['\r', '\n']).map(str::trim).rfind(|line| !line.is_empty()).map(Into::into)
}

#[handler]
fn show_program_page(_: &MachineContext, ShowProgramPage { program: wanted }: ShowProgramPage) -> Result<()> {
    let (page, _) = by_hand(wanted);
    program::show(page)
        .map_err(|cause| Error::failed(format!("The browser could not be started: {cause}. Open {page}.")))
}

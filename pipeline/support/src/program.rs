//! Finding, starting and stopping other programs. No other module starts one.
//!
//! A program shows no console window, and runs in a process group or job object of its own. So Ctrl+C reaches Shotlock
//! alone, which then stops the program together with all that it started.

use std::{
    cell::Cell,
    env,
    ffi::OsStr,
    fs, io, mem,
    path::{Path, PathBuf},
    process::{ChildStderr, ChildStdin, ChildStdout, Command, ExitStatus, Output, Stdio},
    thread,
};

use process_wrap::std::{ChildWrapper, CommandWrap};
use thread_priority::ThreadPriority;

use crate::LogError;

/// A window started from a launcher has a bare `PATH`, so the folders that installers use are searched too.
const USUAL_FOLDERS: &[&str] = if cfg!(windows) {
    &[r"C:\ffmpeg\bin", r"C:\Program Files\ffmpeg\bin", r"C:\ProgramData\chocolatey\bin", r"C:\Program Files\eSpeak NG"]
} else {
    &[
        "/usr/local/bin",
        "/usr/bin",
        "/opt/homebrew/bin",
        "/opt/local/bin",
        "/snap/bin",
        "/home/linuxbrew/.linuxbrew/bin",
    ]
};
const USUAL_HOME_FOLDERS: &[&str] =
    &[".local/bin", "bin", ".nix-profile/bin", "scoop/shims", "AppData/Local/Microsoft/WinGet/Links"];
/// WinGet unpacks FFmpeg into a folder in here that is named after its version. It adds that to `PATH`, but a program
/// that is already running keeps the `PATH` that it started with.
const WINGET_FFMPEG: &str = "AppData/Local/Microsoft/WinGet/Packages/Gyan.FFmpeg_Microsoft.Winget.Source_8wekyb3d8bbwe";

thread_local! {
    /// Whether [`lower_priority`] has been called. Only on Linux does a program take its thread's priority by itself.
    static IS_IN_BACKGROUND: Cell<bool> = const { Cell::new(false) };
}

/// The folders on `PATH`, and then the usual folders. A relative folder is left out, since it would depend on the
/// working directory.
pub fn search_folders() -> Vec<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    let on_path = env::split_paths(&path).filter(|folder| folder.is_absolute());
    let in_home = USUAL_HOME_FOLDERS.iter().filter_map(|folder| Some(env::home_dir()?.join(folder)));
    let of_winget = env::home_dir().into_iter().flat_map(|home| fs::read_dir(home.join(WINGET_FFMPEG))).flatten();
    let of_winget = of_winget.flatten().map(|version| version.path().join("bin"));
    on_path.chain(USUAL_FOLDERS.iter().map(PathBuf::from)).chain(in_home).chain(of_winget).collect()
}

/// The program of this name or relative path in one folder, if it is there and may be run.
pub fn find_in(folder: &Path, name: &str) -> Option<PathBuf> {
    which::which(std::path::absolute(folder.join(name)).ok()?).ok()
}

/// The first program of this name in [`search_folders`].
pub fn find(name: &str) -> Option<PathBuf> {
    search_folders().iter().find_map(|folder| find_in(folder, name))
}

/// A command for the program of this name. Where there is none, starting it fails with the system's own error.
pub fn command(name: &str) -> Command {
    Command::new(find(name).unwrap_or_else(|| name.into()))
}

/// A program that has been started. If it still runs when this is dropped, it is killed with all that it started.
#[derive(Debug)]
pub struct Running(Box<dyn ChildWrapper>);

pub fn start(command: &mut Command) -> io::Result<Running> {
    let mut wrapped = CommandWrap::from(mem::replace(command, Command::new("")));
    #[cfg(unix)]
    wrapped.wrap(process_wrap::std::ProcessGroup::leader());
    #[cfg(windows)]
    {
        const CREATE_NO_WINDOW: u32 = 0x0800_0000;
        const IDLE_PRIORITY_CLASS: u32 = 0x40;
        let flags = CREATE_NO_WINDOW | if IS_IN_BACKGROUND.get() { IDLE_PRIORITY_CLASS } else { 0 };
        wrapped.wrap(process_wrap::std::CreationFlags(flags)).wrap(process_wrap::std::JobObject);
    }
    let started = wrapped.spawn();
    #[cfg(unix)]
    if let (Ok(program), true) = (&started, IS_IN_BACKGROUND.get()) {
        const LOWEST: i32 = 19;
        // With no id, the call would lower Shotlock itself.
        if let Some(id) = i32::try_from(program.id()).ok().and_then(rustix::process::Pid::from_raw) {
            rustix::process::setpriority_process(Some(id), LOWEST).or_log("lower a program's priority");
        }
    }
    *command = wrapped.into_command();
    tracing::debug!(program = %command.get_program().display(), started = started.is_ok());
    started.map(Running)
}

/// Runs a program to its end, with `input` on its standard input.
pub fn output(command: &mut Command, input: &[u8]) -> io::Result<Output> {
    let mut running = start(command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()))?;
    let (stdin, stdout, stderr) = (running.stdin().take(), running.stdout().take(), running.stderr().take());
    // Each pipe has a thread, or a program that fills one while another is being served would wait for ever.
    let (stdout, stderr) = thread::scope(|scope| {
        scope.spawn(|| stdin.map(|mut pipe| io::Write::write_all(&mut pipe, input).or_log("write to a program")));
        let stderr = scope.spawn(|| read_all(stderr));
        (read_all(stdout), stderr.join().unwrap_or_else(|_| Err(io::ErrorKind::BrokenPipe.into())))
    });
    Ok(Output { status: running.wait()?, stdout: stdout?, stderr: stderr? })
}

fn read_all(pipe: Option<impl io::Read>) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if let Some(mut pipe) = pipe {
        pipe.read_to_end(&mut bytes)?;
    }
    Ok(bytes)
}

/// Shows a folder in the system's file manager, or a web page in its browser. These go on after Shotlock has ended.
pub fn show(place: impl AsRef<OsStr>) -> io::Result<()> {
    let opener = match env::consts::OS {
        "macos" => "open",
        "windows" => "explorer",
        _ => "xdg-open",
    };
    let mut running = start(command(opener).arg(place))?;
    thread::spawn(move || running.wait().or_log("wait for the file manager or the browser"));
    Ok(())
}

/// As [`lower_priority`], but only so far that the window comes first. Such a thread still gets on when the machine is
/// busy.
pub fn give_way_to_the_window() {
    const OF_A_HUNDRED: u8 = 25;
    let priority = OF_A_HUNDRED.try_into().map_or(ThreadPriority::Min, ThreadPriority::Crossplatform);
    priority.set_for_current().or_log("lower a thread's priority");
}

/// Lowers the priority of this thread and of the programs that it starts. This cannot be undone.
pub fn lower_priority() {
    IS_IN_BACKGROUND.set(true);
    ThreadPriority::Min.set_for_current().or_log("lower a thread's priority");
}

impl Running {
    pub fn stdin(&mut self) -> &mut Option<ChildStdin> {
        self.0.stdin()
    }

    pub fn stdout(&mut self) -> &mut Option<ChildStdout> {
        self.0.stdout()
    }

    pub fn stderr(&mut self) -> &mut Option<ChildStderr> {
        self.0.stderr()
    }

    pub fn try_wait(&mut self) -> io::Result<Option<ExitStatus>> {
        self.0.try_wait()
    }

    /// Kills all that the program has started, also where the program itself has just ended.
    pub fn stop(&mut self) {
        // This fails where nothing is left to kill.
        let _ = self.0.start_kill();
    }

    /// Closes the program's input before waiting, so that a program which reads to the end can finish.
    pub fn wait(&mut self) -> io::Result<ExitStatus> {
        self.stdin().take();
        self.0.wait()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if matches!(self.try_wait(), Ok(None)) {
            self.0.kill().or_log("stop a program");
        }
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::io::Read;

    use super::*;

    #[test]
    fn a_program_that_prints_much_before_it_reads_is_not_waited_for_in_vain() {
        let input = vec![b'x'; 1 << 20];
        let ended = output(command("sh").args(["-c", "head -c 300000 /dev/zero >&2; cat; exit 4"]), &input).unwrap();
        assert_eq!((ended.status.code(), ended.stdout, ended.stderr.len()), (Some(4), input, 300_000));
    }

    #[test]
    fn dropping_a_program_also_ends_what_it_started() {
        let script = "sleep 600 & echo started; wait";
        let mut running = start(command("sh").args(["-c", script]).stdout(Stdio::piped())).unwrap();
        let mut pipe = running.stdout().take().unwrap();
        pipe.read_exact(&mut [0; 8]).unwrap();
        drop(running);
        // The pipe ends only once `sleep`, which shares it, has ended too.
        assert_eq!(pipe.read(&mut [0]).unwrap(), 0);
    }

    #[test]
    fn only_a_thread_in_the_background_starts_programs_in_the_background() {
        // The shell reads first, since its priority is lowered just after it starts.
        let niceness = || {
            let ended = output(command("sh").args(["-c", "read -r _; ps -o nice= -p $$"]), b"\n").unwrap();
            String::from_utf8_lossy(&ended.stdout).trim().to_owned()
        };
        let usual = niceness();
        let in_background = thread::spawn(move || {
            // Linux would hand on a lowered thread's priority by itself, so only the mark is set.
            IS_IN_BACKGROUND.set(true);
            niceness()
        });
        assert_eq!((in_background.join().unwrap(), niceness()), ("19".into(), usual));
    }

    #[test]
    fn a_file_that_may_not_be_run_is_not_found() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("plain"), "").unwrap();
        assert_eq!(find_in(folder.path(), "plain"), None);
        assert!(find("sh").is_some());
    }
}

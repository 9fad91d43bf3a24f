//! Programs that the harness starts, none of which can outlive it.

use std::{
    env,
    fs::File,
    net::{Ipv4Addr, TcpListener},
    os::unix::process::CommandExt,
    path::PathBuf,
    process::{Child, Command, Stdio},
};

/// A program and all that it starts. They end when this is dropped, and also when the harness is killed.
pub struct Tethered(pub Child);

impl Tethered {
    /// Add the program and its arguments to this. The shell ends its own process group once its input closes.
    pub fn command() -> Command {
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", r#""$@" </dev/null & exec >&-; read -r _; trap '' TERM; kill 0; wait"#, "tether"]);
        shell.stdin(Stdio::piped()).process_group(0);
        shell
    }

    /// Starts a web driver, made with [`Self::command`], and keeps all that it prints in the file `log`.
    pub fn driver(command: &mut Command, log: &str) -> Self {
        let output = File::create(log).expect("a log file");
        command.stdout(output.try_clone().expect("a log file")).stderr(output);
        Self(command.spawn().expect("the driver starts"))
    }
}

impl Drop for Tethered {
    fn drop(&mut self) {
        // Waiting closes the shell's input first.
        self.0.wait().ok();
    }
}

pub fn free_ports() -> [u16; 2] {
    let listeners = [(); 2].map(|()| TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).expect("a loopback port is free"));
    listeners.map(|listener| listener.local_addr().expect("a bound port has an address").port())
}

/// One of this workspace's programs, from the build that the harness belongs to.
pub fn built(name: &str) -> PathBuf {
    let harness = env::current_exe().expect("the harness knows its own path");
    let program = harness.ancestors().skip(1).take(2).map(|folder| folder.join(name)).find(|program| program.is_file());
    program.unwrap_or_else(|| panic!("{name} is not built. Run ./dev test, which builds it first."))
}

pub fn installed(name: &str) -> PathBuf {
    let path = env::var_os("PATH").unwrap_or_default();
    let program = env::split_paths(&path).map(|folder| folder.join(name)).find(|program| program.is_file());
    program.unwrap_or_else(|| panic!("{name} is not on the PATH. Run ./dev test, which installs it."))
}

/// Runs a command to its end and returns what it printed.
#[track_caller]
pub fn output_of(command: &mut Command) -> String {
    let output = command.stdin(Stdio::null()).output().unwrap_or_else(|cause| panic!("{command:?}: {cause}"));
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success(), "{command:?} ended with {}:\n{stdout}\n{stderr}", output.status);
    stdout.into_owned()
}

//! A folder with a project, its own settings, and ways to make small media.

use std::{
    fs,
    path::{Path, PathBuf},
    process::{Child, Command, Output, Stdio},
    thread::sleep,
    time::{Duration, Instant},
};

use image::RgbImage;
use serde_json::Value;
pub use shotlock_stand_ins::skipped;
use tempfile::TempDir;

/// Only a hang runs into this.
const PATIENCE: Duration = Duration::from_secs(300);

const KEY_VARIABLES: [&str; 5] =
    ["FAL_KEY", "REPLICATE_API_TOKEN", "RUNWAYML_API_SECRET", "GOOGLE_API_KEY", "OPENAI_API_KEY"];

pub struct Fixture {
    folder: TempDir,
    pub project: PathBuf,
}

pub struct Run {
    pub status: Option<i32>,
    pub json: Value,
    pub stderr: String,
}

impl Run {
    pub fn of(output: &Output) -> Self {
        let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
        let json = serde_json::from_slice(&output.stdout)
            .unwrap_or_else(|cause| panic!("not one JSON value: {cause}\n{stderr}"));
        Self { status: output.status.code(), json, stderr }
    }

    #[track_caller]
    pub fn succeeded(self) -> Value {
        assert_eq!(self.status, Some(0), "{}", self.stderr);
        self.json
    }

    #[track_caller]
    pub fn refused(&self, status: i32, code: &str, mentioning: &str) {
        let error = &self.json["error"];
        assert_eq!((self.status, error["code"].as_str()), (Some(status), Some(code)), "{}", self.json);
        let message = with_slashes(text(&error["message"]));
        assert!(message.contains(&with_slashes(mentioning)), "{error} does not mention {mentioning:?}");
    }
}

impl Fixture {
    /// No project yet.
    pub fn bare() -> Self {
        let folder = tempfile::tempdir().expect("a temporary folder");
        Self { project: folder.path().join("project"), folder }
    }

    /// A 160x90 project at 24 fps.
    pub fn with_shots(sentences: &[&str]) -> Self {
        Self::bare().creating(&["--size", "160x90"], sentences)
    }

    pub fn creating(self, flags: &[&str], sentences: &[&str]) -> Self {
        self.ok(&[&["new", self.project.to_str().expect("a plain path")], flags].concat());
        if !sentences.is_empty() {
            self.ok(&[&["shots", "add"], sentences].concat());
        }
        self
    }

    /// With a style and three references, ready to generate.
    pub fn locked(sentences: &[&str]) -> Self {
        let fixture = Self::with_shots(sentences);
        let [a, b, c] = [1, 2, 3].map(|seed| fixture.still(&format!("ref{seed}.png"), seed));
        fixture.ok(&[
            "look",
            "set",
            "--style",
            "ink wash, muted teal",
            "--avoid",
            "text",
            "--ref",
            &a,
            "--ref",
            &b,
            "--ref",
            &c,
        ]);
        fixture.ok(&["lock"]);
        fixture
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// It runs in the fixture's folder, so files there go by their bare names.
    pub fn command(&self, arguments: &[&str]) -> Command {
        self.command_of(Path::new(env!("CARGO_BIN_EXE_shotlock")), arguments)
    }

    /// Any program, in the fixture's folder and with its settings.
    pub fn program(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.folder.path()).env("SHOTLOCK_CONFIG_DIR", self.path("settings"));
        command
            .env("HOME", self.folder.path())
            .env("USERPROFILE", self.folder.path())
            .env("XDG_CACHE_HOME", self.path("cache"))
            .env("SHOTLOCK_CACHE_DIR", self.path("cache").join("shotlock"))
            .env_remove("SHOTLOCK_MODELS_DIR");
        // Neither the keys nor the keychain of whoever runs the tests are used.
        command.envs(KEY_VARIABLES.map(|name| (name, shotlock_stand_ins::KEY))).env("SHOTLOCK_KEYCHAIN", "off");
        // A stand-in's jobs end at once, so one that is not listed soon was never sent.
        command.env("SHOTLOCK_LOOK_UP_SECONDS", "0");
        command
    }

    pub fn command_of(&self, program: &Path, arguments: &[&str]) -> Command {
        let mut command = self.program(program);
        command.arg("-C").arg(&self.project).arg("--json").args(arguments).stdin(Stdio::null());
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Run {
        Run::of(&self.command(arguments).output().expect("shotlock starts"))
    }

    #[track_caller]
    pub fn ok(&self, arguments: &[&str]) -> Value {
        self.run(arguments).succeeded()
    }

    pub fn start(&self, arguments: &[&str]) -> Running {
        Running(Some(
            self.command(arguments).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().expect("shotlock starts"),
        ))
    }

    pub fn shots(&self) -> Vec<Value> {
        items(&self.ok(&["shots", "list"])["shots"])
    }

    pub fn takes(&self) -> Vec<Value> {
        items(&self.ok(&["takes", "list"])["takes"])
    }

    pub fn jobs(&self) -> Vec<Value> {
        items(&self.ok(&["queue", "list"])["jobs"])
    }

    /// Adds the generator `g`, which makes clips with this workflow on a ComfyUI server.
    pub fn add_workflow(&self, url: &str, file: &str) {
        self.ok(&["generators", "add", "g", "--kind", "comfyui", "--url", url, "--workflow", file, "makes=clip"]);
    }

    /// Adds a file as a take, picks it, and gives the take.
    pub fn pick_file(&self, shot: &str, file: &str) -> Value {
        let take = self.ok(&["takes", "add", shot, file])["takes"][0].clone();
        self.ok(&["pick", text(&take["id"])]);
        take
    }

    /// All that a refused command must leave as it was.
    pub fn fingerprint(&self) -> (Value, Vec<String>) {
        (self.ok(&["history"]), names_in(&self.project.join("media")))
    }

    /// Changes the database behind Shotlock's back. `false` where another process holds it.
    pub fn sql(&self, statement: &'static str) -> bool {
        use sqlx::{ConnectOptions, Connection, sqlite::SqliteConnectOptions};
        let options =
            SqliteConnectOptions::new().filename(self.project.join("project.db")).busy_timeout(Duration::ZERO);
        let change = async {
            let mut db = options.connect().await?;
            let changed = sqlx::query(statement).execute(&mut db).await;
            db.close().await.and(changed)
        };
        tokio::runtime::Runtime::new().expect("a runtime").block_on(change).is_ok()
    }

    /// Kills a worker at a moment when every request that it has recorded has its answer. A kill between a ticket and
    /// its request leaves a job that only a person can settle, so the database is held from the look to the kill.
    pub fn kill_between_requests(&self, worker: Running) {
        use sqlx::{ConnectOptions, Connection, sqlite::SqliteConnectOptions};
        let unanswered = "SELECT count(*) FROM jobs JOIN tickets ON nonce = ticket WHERE body ->> 'id' IS NULL";
        let options = SqliteConnectOptions::new().filename(self.project.join("project.db")).busy_timeout(PATIENCE);
        let runtime = tokio::runtime::Runtime::new().expect("a runtime");
        let mut db = runtime.block_on(options.connect()).expect("the project opens");
        let mut worker = Some(worker);
        eventually("every request has been answered", || {
            let try_to_kill = async {
                let mut held = db.begin_with("BEGIN IMMEDIATE").await?;
                let count: i64 = sqlx::query_scalar(unanswered).fetch_one(&mut *held).await?;
                let is_killed = worker.take_if(|_| count == 0).is_some();
                held.rollback().await.map(|()| is_killed)
            };
            runtime.block_on(try_to_kill).expect("the project is read")
        });
        runtime.block_on(db.close()).expect("the project closes");
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> String {
        let path = self.path(name);
        fs::create_dir_all(path.parent().expect("a folder"))
            .and_then(|()| fs::write(path, content))
            .expect("the file is written");
        name.into()
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).expect("the file is there")
    }

    /// A 320x180 picture of coloured blocks, which has enough detail for a camera move to show.
    pub fn still(&self, name: &str, seed: u64) -> String {
        let block = |x: u32, y: u32| fastrand::Rng::with_seed(seed << 32 | u64::from(y / 10 * 100 + x / 10));
        let picture = RgbImage::from_fn(320, 180, |x, y| {
            let mut random = block(x, y);
            [random.u8(60..200), random.u8(60..200), random.u8(60..200)].into()
        });
        picture.save(self.path(name)).expect("the picture is written");
        name.into()
    }

    /// Runs FFmpeg in the fixture's folder to make `name`. No argument may hold a space.
    pub fn ffmpeg(&self, arguments: &str, name: &str) -> String {
        let mut command = Command::new("ffmpeg");
        command.current_dir(self.folder.path()).args(["-v", "error", "-y"]).args(arguments.split_whitespace());
        let output = command.arg(format!("file:{name}")).output().expect("FFmpeg is installed");
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        name.into()
    }

    /// Runs a script with the Python that has other programs' libraries. `None`, and said so, where there is none.
    pub fn python(&self, test: &str, script: &str) -> Option<Vec<u8>> {
        let Some(python) = std::env::var_os("SHOTLOCK_TEST_CLIENTS") else {
            skipped(test, "SHOTLOCK_TEST_CLIENTS is not set");
            return None;
        };
        let output = self.program(python).args(["-c", script]).output().expect("Python starts");
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        Some(output.stdout)
    }

    /// A moving 160x90 clip at 24 fps.
    pub fn clip(&self, name: &str, seconds: f64) -> String {
        self.ffmpeg(
            &format!("-f lavfi -i testsrc2=s=160x90:r=24:d={seconds} -pix_fmt yuv420p -movflags +faststart"),
            name,
        )
    }
}

/// Killed when it is dropped, so that a failing test leaves nothing behind.
pub struct Running(Option<Child>);

impl Running {
    pub fn finish(mut self) -> Run {
        Run::of(&self.0.take().expect("it is running").wait_with_output().expect("it ends"))
    }

    /// `None` where the kill came before its end.
    pub fn kill_after(mut self, delay: Duration) -> Option<Run> {
        sleep(delay);
        let mut child = self.0.take().expect("it is running");
        let was_running = matches!(child.try_wait(), Ok(None));
        let _ = child.kill();
        let status = child.wait().expect("it ends");
        // Windows gives a killed program a status, as if it had failed by itself.
        let was_killed = if cfg!(windows) { was_running && !status.success() } else { status.code().is_none() };
        // On Windows, what a killed program had just started holds its output open, so that is left unread.
        (!was_killed).then(|| Run::of(&child.wait_with_output().expect("it has ended")))
    }

    #[cfg(unix)]
    pub fn signal(&self, name: &str) {
        let id = self.0.as_ref().expect("it is running").id().to_string();
        assert!(
            Command::new("sh").args(["-c", r#"kill -s "$0" "$1""#, name, &id]).status().expect("a shell").success()
        );
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(child) = &mut self.0 {
            let _ = child.kill();
            let _ = child.wait();
        }
    }
}

#[track_caller]
pub fn eventually(what: &str, mut has_happened: impl FnMut() -> bool) {
    let start = Instant::now();
    while !has_happened() {
        assert!(start.elapsed() < PATIENCE, "gave up waiting until {what}");
        sleep(Duration::from_millis(50));
    }
}

/// Whether there is a shell for a generator's script. Where there is none, the test is said to be skipped.
pub fn has_a_shell(test: &str) -> bool {
    Command::new("sh").args(["-c", ":"]).status().inspect_err(|_| skipped(test, "sh is not installed")).is_ok()
}

/// Text whose paths read the same on every system.
pub fn with_slashes(text: &str) -> String {
    text.replace(std::path::MAIN_SEPARATOR, "/")
}

/// Whether FFmpeg has this filter or encoder. Where it lacks it, the test is said to be skipped.
pub fn ffmpeg_has(test: &str, name: &str) -> bool {
    let lists = |list| Command::new("ffmpeg").arg(list).output().expect("FFmpeg is installed").stdout;
    let listed = ["-filters", "-encoders"].map(lists).concat();
    let has = String::from_utf8_lossy(&listed).contains(&format!(" {name} "));
    if !has {
        skipped(test, &format!("this FFmpeg has no {name}"));
    }
    has
}

#[track_caller]
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is not text"))
}

#[track_caller]
pub fn items(value: &Value) -> Vec<Value> {
    value.as_array().unwrap_or_else(|| panic!("{value} is not a list")).clone()
}

/// One field of each row, as a JSON list.
pub fn column(rows: &[Value], field: &str) -> Value {
    rows.iter().map(|row| row[field].clone()).collect()
}

pub fn names_in(folder: &Path) -> Vec<String> {
    let mut names: Vec<_> = fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.file_name().to_string_lossy().into())
        .collect();
    names.sort();
    names
}

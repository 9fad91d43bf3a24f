//! A world model in a program of its own, which is spoken to over its standard input and output.
//!
//! Each message is a line of JSON. One that says `"frame": true` is followed by a picture's bytes, as red, green and blue,
//! row by row. Whatever else the program prints is passed over, since libraries print too.

use std::{
    collections::VecDeque,
    io::{BufRead, BufReader, Read, Write},
    process::{Command, Stdio},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
        mpsc::{self, Receiver, RecvTimeoutError, Sender, SyncSender},
    },
    thread,
    time::{Duration, Instant},
};

use image::RgbImage;
use serde::Deserialize;
use serde_json::{Value, json};
use shotlock_model::{
    Error, Result,
    drive::CameraAction,
    generator::Setup,
    media::Size,
    time::Rate,
    world::{Control, ControlValues, WorldSpec},
};
use shotlock_support::{
    Progress,
    program::{self, Running},
};

use crate::command::{failed_with, find_program, read_lines, words_of};

/// A large model takes minutes to load, and to compile on its first step.
const PATIENCE: Duration = Duration::from_secs(600);
/// A frame's bytes follow its line at once, so one that takes longer than this is too short.
const FRAME_PATIENCE: Duration = Duration::from_secs(10);
/// What a program has written before it ended may take this long to arrive.
const LAST_WORDS: Duration = Duration::from_millis(200);
const LISTEN: Duration = Duration::from_millis(20);
const LONGEST_LINE_BYTES: u64 = 64 << 10;
const LAST_LINES: usize = 4;

#[derive(Deserialize)]
struct Hello {
    width: u32,
    height: u32,
    fps: Option<f64>,
    #[serde(default)]
    controls: Vec<Control>,
}

enum Message {
    Hello(WorldSpec),
    FrameBegins(Size),
    Frame(RgbImage),
}

pub struct Program {
    running: Running,
    to_write: Sender<Vec<u8>>,
    messages: Receiver<Result<Message>>,
    /// Whether an action is waiting for its frame.
    is_asked: Arc<AtomicBool>,
    has_ended: bool,
    printed: Receiver<String>,
    last_printed: VecDeque<String>,
}

fn spec_of(hello: Value, rate: Rate) -> Result<WorldSpec> {
    let Hello { width, height, fps, controls } =
        serde_json::from_value(hello).map_err(|cause| Error::bad_input(format!("{cause}.")))?;
    WorldSpec::new(Size::new(width, height), fps, rate, controls)
}

fn wrong_length(size: Size, fault: &str) -> Error {
    let bytes = 3 * size.width * size.height;
    Error::failed(format!("The program sent {fault}. A frame of {size} is {bytes} bytes: red, green and blue."))
}

/// Whether a line is a piece of a picture. A short line may be text in some other encoding.
fn is_binary(line: &[u8]) -> bool {
    line.contains(&0) || line.len() > 200 && str::from_utf8(line).is_err_and(|it| it.error_len().is_some())
}

/// Ends where the program's output does, or where no one listens any more.
fn read_messages(output: impl Read, rate: Rate, is_asked: &AtomicBool, to: &SyncSender<Result<Message>>) -> Option<()> {
    let (mut output, mut size) = (BufReader::new(output), None::<Size>);
    loop {
        let mut line = Vec::new();
        output.by_ref().take(LONGEST_LINE_BYTES).read_until(b'\n', &mut line).ok().filter(|&bytes| bytes > 0)?;
        let said: Value = serde_json::from_slice(&line).unwrap_or_default();
        let message = match size {
            None if said.get("width").and(said.get("height")).is_some() => {
                let spec = spec_of(said, rate).map_err(|error| error.about("The program's first message"));
                size = spec.as_ref().ok().map(|spec| spec.size);
                spec.map(Message::Hello)
            }
            Some(_) if said["frame"] == true && !is_asked.swap(false, Ordering::SeqCst) => {
                Err(Error::failed("The program sent a frame that no action asked for. A reset has no answer."))
            }
            Some(size) if said["frame"] == true => {
                to.send(Ok(Message::FrameBegins(size))).ok()?;
                let mut picture = RgbImage::new(size.width, size.height);
                output.read_exact(&mut picture).ok()?;
                Ok(Message::Frame(picture))
            }
            Some(size) if is_binary(&line) => Err(wrong_length(size, "more bytes than a frame has")),
            _ => continue,
        };
        to.send(message).ok()?;
    }
}

/// How many whole frames a recorded stream holds, where its first frame was asked for. The fuzzer comes in here.
pub fn frames_in(stream: &[u8], rate: Rate) -> usize {
    // A line gives two messages at most, so the channel never fills.
    let (to_tell, messages) = mpsc::sync_channel(2 * stream.split(|&byte| byte == b'\n').count());
    read_messages(stream, rate, &AtomicBool::new(true), &to_tell);
    messages.try_iter().filter(|message| matches!(message, Ok(Message::Frame(_)))).count()
}

impl Program {
    /// `rate` is for a model that names none.
    pub fn start(setup: &Setup, rate: Rate, progress: &Progress) -> Result<(Self, WorldSpec)> {
        let path = find_program(setup)?;
        let mut command = Command::new(&path);
        command.args(&words_of(setup)?[1..]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        setup.folder.iter().filter(|folder| folder.is_dir()).for_each(|folder| _ = command.current_dir(folder));
        let mut running = program::start(&mut command).map_err(|cause| {
            Error::failed(format!("{} could not be started: {cause}.", path.display())).caused_by(cause)
        })?;
        let (input, output, errors) = (running.stdin().take(), running.stdout().take(), running.stderr().take());
        let ((to_write, written), (to_tell, messages), (to_print, printed)) =
            (mpsc::channel::<Vec<u8>>(), mpsc::sync_channel(1), mpsc::channel());
        // Each pipe has a thread, so that a program which stops reading or writing can still be cancelled.
        thread::spawn(move || input.map(|mut pipe| written.iter().try_for_each(|bytes| pipe.write_all(&bytes))));
        let is_asked = Arc::<AtomicBool>::default();
        let shared = Arc::clone(&is_asked);
        thread::spawn(move || read_messages(output?, rate, &shared, &to_tell));
        thread::spawn(move || errors.map(|pipe| read_lines(pipe, &to_print)));
        let last_printed = VecDeque::new();
        let mut program = Self { running, to_write, messages, is_asked, has_ended: false, printed, last_printed };
        match program.receive("its first message", progress)? {
            Message::Hello(spec) => Ok((program, spec)),
            _ => Err(Error::failed("The program sent a frame before its first message.")),
        }
    }

    pub fn reset(&mut self, picture: &RgbImage, seed: u64) {
        self.send(&json!({ "reset": true, "seed": seed, "frame": true }), picture);
    }

    pub fn step(&mut self, action: &CameraAction, controls: &ControlValues, progress: &Progress) -> Result<RgbImage> {
        self.is_asked.store(true, Ordering::SeqCst);
        self.send(&json!({ "keys": action.keys, "look": action.look, "controls": controls }), &[]);
        match self.receive("a whole frame", progress)? {
            Message::Frame(picture) => Ok(picture),
            _ => Err(Error::failed("The program sent its first message twice.")),
        }
    }

    /// A program that has gone is noticed when its answer is waited for.
    fn send(&self, message: &Value, bytes: &[u8]) {
        let _ = self.to_write.send([format!("{message}\n").as_bytes(), bytes].concat());
    }

    fn receive(&mut self, awaited: &str, progress: &Progress) -> Result<Message> {
        let (mut since, mut begun) = (Instant::now(), None);
        let ending = loop {
            self.keep_printed();
            let unanswered = match self.messages.recv_timeout(if self.has_ended { LAST_WORDS } else { LISTEN }) {
                Ok(Ok(Message::FrameBegins(size))) => {
                    (since, begun) = (Instant::now(), Some(size));
                    continue;
                }
                Ok(message) => return message,
                Err(unanswered) => unanswered,
            };
            match begun {
                _ if progress.is_cancelled() => return Err(Error::cancelled()),
                _ if self.has_ended || unanswered == RecvTimeoutError::Disconnected => break "ended",
                Some(size) if since.elapsed() > FRAME_PATIENCE => return Err(wrong_length(size, "too few bytes")),
                _ if since.elapsed() > PATIENCE => break "was silent for ten minutes",
                // A worker that it has started may hold its output open.
                _ => _ = self.status(),
            }
        };
        thread::sleep(LAST_WORDS);
        let status = self.status().map(|code| format!(" with status {code}")).unwrap_or_default();
        self.keep_printed();
        Err(failed_with(&format!("{ending}{status} before it sent {awaited}"), self.last_printed.make_contiguous()))
    }

    /// The status with which the program has ended, if it has. Its workers are then stopped.
    fn status(&mut self) -> Option<i32> {
        let status = self.running.try_wait().ok()??;
        if !std::mem::replace(&mut self.has_ended, true) {
            self.running.stop();
        }
        status.code()
    }

    fn keep_printed(&mut self) {
        const MOST_AT_ONCE: usize = 10_000;
        self.last_printed.extend(self.printed.try_iter().take(MOST_AT_ONCE));
        self.last_printed.drain(..self.last_printed.len().saturating_sub(LAST_LINES));
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        self.status();
    }
}

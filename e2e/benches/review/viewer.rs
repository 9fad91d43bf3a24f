//! One who presses keys and watches the display, with no help from the page.

use std::{
    collections::BTreeSet,
    io::Write,
    process::{Child, Command, Stdio},
    thread::sleep,
    time::{Duration, Instant},
};

use shotlock_e2e::{Code, Window};

const LOOK_EVERY: Duration = Duration::from_millis(1);
const GIVE_UP_AFTER: Duration = Duration::from_secs(60);
const STALLED_AFTER: Duration = Duration::from_secs(10);
/// A picture counts once it has been seen so many times running, since a look can fall in the middle of a copy.
const STEADY_LOOKS: usize = 3;

pub struct Viewer<'a> {
    /// It stays running, so that no key pays for starting it.
    xdotool: Child,
    read: Box<dyn Fn() -> Vec<Code> + 'a>,
}

pub struct Playback {
    pub due: u32,
    /// Of the take that missed the most.
    pub dropped: u32,
    pub most_apart: u32,
}

impl<'a> Viewer<'a> {
    pub fn of(window: &'a Window, tiles: &str) -> Self {
        let mut xdotool = Command::new("xdotool");
        xdotool.arg("-").env("DISPLAY", window.display()).stdin(Stdio::piped());
        Self { xdotool: xdotool.spawn().expect("xdotool is installed"), read: Box::new(window.code_reader(tiles)) }
    }

    pub fn press(&self, key: &str) {
        let line = format!("key --delay 0 {key}\n");
        self.xdotool.stdin.as_ref().expect("a pipe").write_all(line.as_bytes()).expect("xdotool takes keys");
    }

    pub fn wait_for(&self, expected: &[Code]) {
        let start = Instant::now();
        while (self.read)() != expected {
            assert!(start.elapsed() < GIVE_UP_AFTER, "{:?} shows, and not {expected:?}", (self.read)());
            sleep(LOOK_EVERY);
        }
    }

    /// Milliseconds from a key until every tile shows what it should.
    pub fn time(&self, key: &str, expected: &[Code]) -> f64 {
        let start = Instant::now();
        self.press(key);
        self.wait_for(expected);
        start.elapsed().as_secs_f64() * 1000.0
    }

    /// Watches the takes play their first `due` frames. Those of a take that stalls count as dropped.
    pub fn watch(&self, due: u32) -> Playback {
        let start = Instant::now();
        let (mut last, mut looks, mut most_apart) = ((self.read)(), 0, 0);
        let mut seen = vec![BTreeSet::from([0]); last.len()];
        let furthest = |seen: &BTreeSet<u32>| seen.last().copied().unwrap_or_default();
        while seen.iter().any(|seen| furthest(seen) < due) && start.elapsed() < STALLED_AFTER {
            sleep(LOOK_EVERY);
            let now = (self.read)();
            looks = if now == last { looks + 1 } else { 1 };
            if looks == STEADY_LOOKS {
                for (seen, code) in seen.iter_mut().zip(&now) {
                    seen.insert(code.frame);
                }
                let reached = || seen.iter().map(furthest);
                most_apart = most_apart.max(reached().max().unwrap_or_default() - reached().min().unwrap_or_default());
            }
            last = now;
        }
        let fewest = seen.iter().map(|seen| seen.range(..due).count()).min().unwrap_or_default();
        Playback { due, dropped: due - fewest as u32, most_apart }
    }
}

impl Drop for Viewer<'_> {
    fn drop(&mut self) {
        // Waiting closes its input first.
        self.xdotool.wait().ok();
    }
}

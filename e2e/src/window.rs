//! The running window, and ways to read what it shows.

use std::{
    env,
    fs::{self, File},
    panic::{self, AssertUnwindSafe},
    path::Path,
    thread,
    time::{Duration, Instant},
};

use base64::{Engine, engine::general_purpose::STANDARD};
use image::RgbImage;
use serde_json::{Value, json};

use crate::{
    Fixture,
    chromium::Host,
    process::{Tethered, built, free_ports, installed},
    screen::Screen,
    webdriver::{self, Session},
};

/// Generous, since tests share slow machines. A test that passes never waits this long.
const PATIENCE: Duration = Duration::from_secs(480);
const LOOK_EVERY: Duration = Duration::from_millis(100);

/// Asks until there is an answer, and panics if none comes. `SHOTLOCK_PATIENCE` sets the seconds that it waits.
#[track_caller]
pub fn eventually<T>(what: &str, mut ask: impl FnMut() -> Option<T>) -> T {
    let patience = env::var("SHOTLOCK_PATIENCE")
        .ok()
        .and_then(|seconds| seconds.parse().ok())
        .map_or(PATIENCE, Duration::from_secs);
    let start = Instant::now();
    loop {
        if let Some(answer) = ask() {
            return answer;
        }
        assert!(start.elapsed() < patience, "gave up waiting for {what}");
        thread::sleep(LOOK_EVERY);
    }
}

/// Its fields are dropped in this order: the window, then its display, then its turn.
pub struct Window {
    pub(crate) session: Session,
    pub(crate) log: String,
    pub(crate) _driver: Tethered,
    pub(crate) screen: Screen,
    /// Where the page is in Chromium, this holds the real window and its turn.
    pub(crate) host: Option<Box<Host>>,
    pub(crate) _turn: Option<File>,
}

impl Window {
    /// Starts `shotlock-studio`, with `variables` added to its environment. One window runs at a time on a machine.
    pub fn launch(fixture: &Fixture, project: Option<&Path>, variables: &[(&str, &str)]) -> Self {
        let turn = File::create(env::temp_dir().join("shotlock-window.lock")).expect("a lock file");
        turn.lock().expect("a turn at the window");
        let screen = Screen::start();
        let (ports, log) = (free_ports(), fixture.path("window.log"));
        let mut driver = Tethered::command();
        driver.arg(installed("tauri-driver")).arg("--native-driver").arg(installed("WebKitWebDriver"));
        driver.args(["--port", &ports[0].to_string(), "--native-port", &ports[1].to_string()]);
        driver.envs(fixture.environment()).env("DISPLAY", &screen.display).envs(variables.iter().copied());
        let driver = Tethered::driver(&mut driver, &log);
        let options = json!({ "application": built("shotlock-studio"), "args": project.as_slice() });
        let session = Session::start(&ports, json!({ "tauri:options": options }));
        let window = Self { session, log, _driver: driver, screen, host: None, _turn: Some(turn) };
        window.wait_for_the_page();
        window.focus_main_window();
        if env::var_os("SHOTLOCK_TEST_IN_CHROMIUM").is_some() { window.in_chromium(fixture) } else { window }
    }

    /// Runs the body of a JavaScript function, which sees `values` as `arguments`. A promise is awaited.
    #[track_caller]
    pub fn script(&self, body: &str, values: &[Value]) -> Value {
        self.session.post("/execute/sync", json!({ "script": body, "args": values }))
    }

    /// Waits until a JavaScript expression is truthy, and returns it.
    #[track_caller]
    pub fn wait_until(&self, expression: &str) -> Value {
        self.wait_on_script(expression, &format!("return ({expression}) || null"), &[])
    }

    #[track_caller]
    pub(crate) fn wait_on_script(&self, what: &str, body: &str, values: &[Value]) -> Value {
        let body = format!(
            "const crash = document.querySelector('.crash pre'); if (crash) return {{ crash: crash.textContent }}; {body}"
        );
        let answer = eventually(what, || Some(self.script(&body, values)).filter(|answer| !answer.is_null()));
        assert!(answer["crash"].is_null(), "the page crashed: {}", answer["crash"]);
        answer
    }

    #[track_caller]
    pub fn wait_for(&self, selector: &str) {
        self.wait_on_script(selector, "return document.querySelector(arguments[0]) && true", &[json!(selector)]);
    }

    #[track_caller]
    pub fn wait_for_count(&self, selector: &str, count: usize) {
        let body = "return document.querySelectorAll(arguments[0]).length === arguments[1] || null";
        self.wait_on_script(&format!("{count} of {selector}"), body, &[json!(selector), json!(count)]);
    }

    #[track_caller]
    pub fn wait_for_none(&self, selector: &str) {
        self.wait_for_count(selector, 0);
    }

    /// Waits until some element that matches holds `text`.
    #[track_caller]
    pub fn wait_for_text(&self, selector: &str, text: &str) {
        let body = "return [...document.querySelectorAll(arguments[0])].some((e) => e.textContent.includes(arguments[1])) || null";
        self.wait_on_script(&format!("{text:?} in {selector}"), body, &[json!(selector), json!(text)]);
    }

    /// Waits until the page is up, and from then on notes the toasts that have come since the last key or click.
    pub(crate) fn wait_for_the_page(&self) {
        self.wait_for("main[data-room], .start");
        let note = "window.toasted = [];
            for (const input of ['keydown', 'pointerdown']) addEventListener(input, () => (toasted = []), true);
            const isToast = (node) => node.classList?.contains('toast');
            const added = (changes) => changes.flatMap((change) => [...change.addedNodes]).filter(isToast);
            new MutationObserver((changes) => toasted.push(...added(changes)))
                .observe(document.body, { childList: true, subtree: true });";
        self.script(note, &[]);
    }

    /// Waits for a toast that holds `text`. On a slow machine it may have come and gone between two looks.
    #[track_caller]
    pub fn wait_for_toast(&self, text: &str) {
        let body = "const toasts = [...document.querySelectorAll('.toast'), ...(window.toasted ?? [])];
            return toasts.some((toast) => toast.textContent.includes(arguments[0])) || null";
        self.wait_on_script(&format!("a toast that says {text:?}"), body, &[json!(text)]);
    }

    /// From now on no toast goes by itself, so that a test can use one however slow the machine is.
    pub fn keep_toasts(&self) {
        let body = "const usual = setTimeout;
            window.setTimeout = (run, delay, ...rest) => usual(run, delay >= 5000 ? 3600_000 : delay, ...rest);";
        self.script(body, &[]);
    }

    /// The text of every element that matches, now.
    pub fn texts(&self, selector: &str) -> Vec<String> {
        let texts = self.script(
            "return [...document.querySelectorAll(arguments[0])].map((e) => e.textContent)",
            &[json!(selector)],
        );
        serde_json::from_value(texts).expect("a list of texts")
    }

    pub fn reload(&self) {
        self.session.post("/refresh", json!({}));
        self.wait_for_the_page();
    }

    /// What a `<canvas>`, `<video>` or `<img>` shows now, at its own resolution.
    #[track_caller]
    pub fn pixels(&self, selector: &str) -> RgbImage {
        let body = "const source = document.querySelector(arguments[0]);
            const width = source?.videoWidth ?? source?.naturalWidth ?? source?.width;
            const height = source?.videoHeight ?? source?.naturalHeight ?? source?.height;
            if (!width || !height) return null;
            const copy = Object.assign(document.createElement('canvas'), { width, height });
            copy.getContext('2d').drawImage(source, 0, 0);
            return copy.toDataURL().split(',')[1];";
        decode_png(&self.wait_on_script(&format!("a picture in {selector}"), body, &[json!(selector)]))
    }

    /// The whole page, once the pictures in view have loaded.
    pub fn screenshot(&self) -> RgbImage {
        let settle = "const inView = (e) => e.getClientRects().length && e.getBoundingClientRect().top < innerHeight;
            return [...document.images].filter(inView).every((image) => image.complete) && document.fonts.status === 'loaded'";
        eventually("the pictures to load", || self.script(settle, &[]).as_bool().filter(|&loaded| loaded));
        self.script("return new Promise((painted) => requestAnimationFrame(() => setTimeout(painted, 300)))", &[]);
        let [x, y, width, height] = self.page_on_screen();
        image::imageops::crop_imm(&self.screen.picture(), x, y, width, height).to_image()
    }

    /// Keeps the replies to `request` from the page while `meanwhile` runs, as a slow machine may. Returns once the
    /// page has had them, and the replies to whatever it asks next.
    pub fn holding_replies(&self, request: &str, meanwhile: impl FnOnce()) {
        let hold = "const [tauri, request] = [__TAURI__, arguments[0]];
            const held = (window.held = { tauri, unanswered: 0 });
            const released = new Promise((release) => (held.release = release));
            const invoke = (command, message) => {
                held.unanswered += 1;
                const wait = () => message.name === request && released;
                return tauri.core.invoke(command, message).finally(wait).finally(() => (held.unanswered -= 1));
            };
            window.__TAURI__ = { ...tauri, core: { ...tauri.core, invoke } };";
        self.script(hold, &[json!(request)]);
        meanwhile();
        self.script("held.release()", &[]);
        self.wait_until("held.unanswered === 0 && (window.__TAURI__ = held.tauri) && true");
    }

    /// From now on an uncaught exception counts as a crash, which fails the next wait.
    pub fn crash_on_exceptions(&self) {
        // A resize observer's complaint is no exception, and comes with no error.
        self.script("addEventListener('error', (event) => event.error && showCrash(event.message))", &[]);
    }

    /// The address of the open project's media, token included.
    pub fn media_url(&self) -> String {
        let ask = "return __TAURI__.core.invoke('ask', { name: 'get_session', arguments: 'null' }).then((json) => JSON.parse(json).media_url)";
        self.script(ask, &[]).as_str().expect("a project is open").into()
    }

    /// Asks the window's own media server for `url`, from outside the page.
    pub fn fetch(&self, url: &str, headers: &[(&str, &str)]) -> ureq::http::Response<ureq::Body> {
        let request =
            headers.iter().fold(webdriver::agent().get(url), |request, &(name, value)| request.header(name, value));
        request.call().unwrap_or_else(|cause| panic!("{url}: {cause}"))
    }
}

impl Drop for Window {
    /// A failed test leaves a picture of the page, and prints what the page and the window said.
    fn drop(&mut self) {
        if thread::panicking() {
            let name = thread::current().name().unwrap_or("window").replace("::", "-");
            let engine = if self.host.is_some() { "-chromium" } else { "" };
            let picture = env::temp_dir().join(format!("shotlock-failed-{name}{engine}.png"));
            let report = AssertUnwindSafe(|| {
                self.screen.picture().save(&picture).ok();
                eprintln!(
                    "The page is pictured in {}. It said: {:?}",
                    picture.display(),
                    self.texts(".toast, .banner, .crash")
                );
            });
            panic::catch_unwind(report).ok();
            eprintln!("{}", fs::read_to_string(&self.log).unwrap_or_default());
        }
    }
}

fn decode_png(base64: &Value) -> RgbImage {
    let bytes = STANDARD.decode(base64.as_str().expect("a picture as text")).expect("base64");
    image::load_from_memory(&bytes).expect("a PNG").into_rgb8()
}

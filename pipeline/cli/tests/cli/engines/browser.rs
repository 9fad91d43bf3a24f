//! Headless Chromium, through the little of WebDriver that the tests need.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::TcpStream,
    process::{Child, Stdio},
};

use super::*;
use crate::fixture::eventually;

const FLAGS: &str = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
                     --disable-component-update --disable-sync --disable-dev-shm-usage --mute-audio";

pub struct Browser {
    driver: Child,
    port: u16,
    session: String,
}

impl Browser {
    pub fn start(fixture: &Fixture, test: &str) -> Option<Self> {
        let Ok(mut driver) = fixture.program("chromedriver").arg("--port=0").stdout(Stdio::piped()).spawn() else {
            skipped(test, "chromedriver is not installed");
            return None;
        };
        let port = BufReader::new(driver.stdout.as_mut().unwrap())
            .lines()
            .map_while(Result::ok)
            .find_map(|line| line.split_once("successfully on port ")?.1.trim_end_matches('.').parse().ok());
        let mut browser = Self { driver, port: port.unwrap_or_default(), session: "/session".into() };
        let profile = format!("--user-data-dir={}", fixture.path("browser").display());
        let flags: Vec<_> =
            FLAGS.split(' ').chain([&*profile]).chain(is_root(fixture).then_some("--no-sandbox")).collect();
        let options = json!({ "args": flags, "prefs": { "download.default_directory": fixture.path("downloads") } });
        let wanted = json!({ "goog:chromeOptions": options, "goog:loggingPrefs": { "browser": "SEVERE" } });
        let started = browser.post("", json!({ "capabilities": { "alwaysMatch": wanted } }));
        browser.session = format!("/session/{}", text(&started["sessionId"]));
        Some(browser)
    }

    fn ask(&self, method: &str, path: &str, body: &str) -> Option<Value> {
        let mut stream = TcpStream::connect(("127.0.0.1", self.port)).ok()?;
        let head = format!("Host: 127.0.0.1:{}\r\nContent-Length: {}", self.port, body.len());
        stream
            .write_all(format!("{method} {}{path} HTTP/1.1\r\n{head}\r\n\r\n{body}", self.session).as_bytes())
            .ok()?;
        let mut reader = BufReader::new(stream);
        let head: Vec<_> = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
        let length =
            head.iter().find_map(|line| line.to_lowercase().strip_prefix("content-length:")?.trim().parse().ok());
        serde_json::from_reader(reader.take(length?)).ok()
    }

    #[track_caller]
    fn post(&self, path: &str, body: Value) -> Value {
        let value = self.ask("POST", path, &body.to_string()).expect("chromedriver answers")["value"].take();
        assert!(value.get("error").is_none(), "{body}: {value}");
        value
    }

    pub fn open(&self, file: &Path) {
        self.post("/url", json!({ "url": format!("file://{}", file.display()) }));
    }

    #[track_caller]
    pub fn run(&self, script: &str) -> Value {
        self.post("/execute/sync", json!({ "script": script, "args": [] }))
    }

    #[track_caller]
    pub fn value(&self, expression: &str) -> Value {
        self.run(&format!("return {expression}"))
    }

    #[track_caller]
    pub fn until(&self, expression: &str) {
        eventually(expression, || self.value(&format!("Boolean({expression})")) == true);
    }

    pub fn press(&self, keys: &str) {
        let strokes = keys.chars().flat_map(|key| ["keyDown", "keyUp"].map(|way| json!({ "type": way, "value": key })));
        self.post(
            "/actions",
            json!({ "actions": [{ "type": "key", "id": "keys", "actions": Vec::from_iter(strokes) }] }),
        );
    }

    /// Drags between two points, which are fractions of the element.
    pub fn drag(&self, selector: &str, points: [[f64; 2]; 2]) {
        let bounds = self.value(&format!("document.querySelector('{selector}').getBoundingClientRect()"));
        let [from, to] = points.map(|[x, y]| {
            let along = |start: &str, length: &str, share: f64| {
                (number(&bounds[start]) + share * number(&bounds[length])) as u32
            };
            json!({ "type": "pointerMove", "x": along("x", "width", x), "y": along("y", "height", y) })
        });
        let actions = json!([from, { "type": "pointerDown", "button": 0 }, to, { "type": "pointerUp", "button": 0 }]);
        self.post("/actions", json!({ "actions": [{ "type": "pointer", "id": "mouse", "actions": actions }] }));
    }

    /// What the page has thrown or failed to load since this was last asked.
    pub fn errors(&self) -> Vec<Value> {
        items(&self.post("/se/log", json!({ "type": "browser" })))
    }
}

/// Chromium's sandbox does not start for root.
fn is_root(fixture: &Fixture) -> bool {
    fixture.program("id").arg("-u").output().is_ok_and(|output| output.stdout == b"0\n")
}

impl Drop for Browser {
    fn drop(&mut self) {
        self.ask("DELETE", "", "");
        let _ = self.driver.kill();
        let _ = self.driver.wait();
    }
}

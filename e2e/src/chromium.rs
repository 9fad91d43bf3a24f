//! The window's page in Chromium, which is the engine of the window on Windows.
//!
//! The real window goes on running as the page's host, with its own page put to sleep. Chromium gets the page from the
//! address that it has on Windows, under the same content policy, and its calls are relayed to the host.

use std::{net::Ipv4Addr, path::Path};

use axum::{
    Router, http::header::CONTENT_SECURITY_POLICY, middleware::map_response, response::Response, routing::post,
};
use serde_json::{Value, json};
use tokio::{net::TcpListener, runtime::Runtime, task::spawn_blocking};
use tower_http::services::ServeDir;

use crate::{
    Fixture, Window,
    process::{Tethered, free_ports, installed},
    screen::Screen,
    webdriver::Session,
};

const HOST_NAME: &str = "tauri.localhost";
const FLAGS: &str = "--app=data:text/html, --window-position=0,0 --disable-gpu --no-sandbox --test-type \
                     --disable-dev-shm-usage --disable-background-networking --disable-component-update --no-proxy-server";
/// Tauri's web view gives WebView2 this flag.
const AUTOPLAY: &str = "--autoplay-policy=no-user-gesture-required";

/// The real window behind a page in Chromium.
pub(crate) struct Host {
    _server: Runtime,
    pub window: Window,
}

impl Window {
    /// Moves the page into Chromium, unless it is there already.
    pub fn in_chromium(self, fixture: &Fixture) -> Self {
        if self.host.is_some() {
            return self;
        }
        let [.., width, height] = self.page_on_screen();
        let (server, server_port) = serve_the_page(&self);
        let (screen, [port, _], log) = (Screen::start(), free_ports(), fixture.path("chromium.log"));
        let mut driver = Tethered::command();
        driver.arg(installed("chromedriver")).arg(format!("--port={port}"));
        driver.envs(fixture.environment()).env("DISPLAY", &screen.display);
        let driver = Tethered::driver(&mut driver, &log);

        let profile = format!("--user-data-dir={}", fixture.path(&format!("chromium-{port}")));
        let names = format!(
            "--host-resolver-rules=MAP {HOST_NAME} 127.0.0.1:{server_port}, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        );
        let flags: Vec<_> = FLAGS.split(' ').chain([AUTOPLAY, &profile, &names]).collect();
        let options = json!({ "args": flags, "excludeSwitches": ["enable-automation"] });
        let session = Session::start(&[port], json!({ "goog:chromeOptions": options }));
        let first = json!({ "source": include_str!("chromium/guest.js") });
        session.post("/goog/cdp/execute", json!({ "cmd": "Page.addScriptToEvaluateOnNewDocument", "params": first }));
        session.post("/url", json!({ "url": format!("http://{HOST_NAME}/") }));

        let host = Some(Box::new(Host { _server: server, window: self }));
        let window = Self { session, log, _driver: driver, screen, host, _turn: None };
        window.wait_for_the_page();
        window.focus_main_window();
        window.resize(width, height);
        window
    }

    /// The window that has the menus and the dialogs, and that files are dropped on.
    pub fn native(&self) -> &Self {
        self.host.as_ref().map_or(self, |host| &host.window)
    }
}

/// Serves the page's files and the relay on a loopback port, until the runtime is dropped.
fn serve_the_page(host: &Window) -> (Runtime, u16) {
    let policy = host.script(include_str!("chromium/host.js"), &[]);
    let policy: axum::http::HeaderValue = policy.as_str().and_then(|it| it.parse().ok()).expect("a content policy");
    let add_policy = move |mut response: Response| {
        response.headers_mut().insert(CONTENT_SECURITY_POLICY, policy.clone());
        async { response }
    };
    let session = host.session.clone();
    let relay = move |calls: String| {
        let session = session.clone();
        let script = json!({ "script": "return relay(arguments[0])", "args": [calls] });
        async move {
            match spawn_blocking(move || session.try_post("/execute/sync", script)).await {
                Ok(Ok(Value::String(answers))) => answers,
                // A host that has closed answers nothing, and the test's next wait fails.
                _ => "null".into(),
            }
        }
    };
    let files = ServeDir::new(Path::new(env!("CARGO_MANIFEST_DIR")).join("../ui/dist"));
    let routes = Router::new().route("/relay", post(relay)).fallback_service(files).layer(map_response(add_policy));
    let server = Runtime::new().expect("a runtime");
    let listener = server.block_on(TcpListener::bind((Ipv4Addr::LOCALHOST, 0))).expect("a loopback port is free");
    let port = listener.local_addr().expect("a bound port has an address").port();
    server.spawn(axum::serve(listener, routes).into_future());
    (server, port)
}

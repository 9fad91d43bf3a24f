//! The little of WebDriver that the tests need.

use std::{net::TcpStream, time::Duration};

use serde_json::{Value, json};
use ureq::Agent;

use crate::eventually;

const REPLY_TIME: Duration = Duration::from_secs(120);

#[derive(Clone)]
pub struct Session {
    agent: Agent,
    url: String,
}

/// For loopback alone, so it takes no proxy from the environment.
pub fn agent() -> Agent {
    let config = Agent::config_builder().proxy(None).http_status_as_error(false).timeout_global(Some(REPLY_TIME));
    config.max_idle_connections(0).build().into()
}

impl Session {
    /// Waits for all the ports to listen, and asks the first for a session.
    pub fn start(ports: &[u16], wanted: Value) -> Self {
        for &port in ports {
            eventually("the driver to listen", || TcpStream::connect(("127.0.0.1", port)).ok());
        }
        let mut session = Self { agent: agent(), url: format!("http://127.0.0.1:{}/session", ports[0]) };
        let started = session.post("", json!({ "capabilities": { "alwaysMatch": wanted } }));
        session.url = format!("{}/{}", session.url, started["sessionId"].as_str().expect("a session has an id"));
        session
    }

    #[track_caller]
    pub fn post(&self, path: &str, body: Value) -> Value {
        must(&format!("{path} {body}"), self.try_post(path, body))
    }

    pub fn try_post(&self, path: &str, body: Value) -> Result<Value, String> {
        value_of(self.agent.post(format!("{}{path}", self.url)).send_json(body))
    }
}

#[track_caller]
fn must(request: &str, reply: Result<Value, String>) -> Value {
    reply.unwrap_or_else(|cause| panic!("WebDriver refused {request}: {cause}"))
}

fn value_of(reply: Result<ureq::http::Response<ureq::Body>, ureq::Error>) -> Result<Value, String> {
    let mut reply = reply.map_err(|cause| cause.to_string())?;
    let mut body: Value = reply.body_mut().with_config().read_json().map_err(|cause| cause.to_string())?;
    if reply.status().is_success() { Ok(body["value"].take()) } else { Err(body["value"].to_string()) }
}

//! Why a request came to nothing, and whether the service may have acted on it.

use std::time::{Duration, SystemTime};

use reqwest::header::{HeaderMap, RETRY_AFTER};
use serde_json::Value;
use shotlock_model::Error;

use crate::keys::hidden_in;

const QUOTED_CHARS: usize = 400;
/// A 429 with these words is an empty account, which waiting does not fill.
const NO_CREDIT: [&str; 4] =
    ["insufficient_quota", "insufficient credit", "billing_hard_limit", "credits are depleted"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// No connection was made.
    Unreached,
    /// It was sent, and no whole answer came.
    Lost,
    Answered(u16),
    /// The trouble is on this side.
    Here,
}

#[derive(Debug, Clone)]
pub struct Fault {
    pub reach: Reach,
    /// It starts with the host, and holds no key.
    pub message: String,
    pub body: Box<Value>,
    pub retry_after: Option<Duration>,
    local: Option<shotlock_model::ErrorCode>,
}

impl Fault {
    pub fn new(reach: Reach, message: &str) -> Self {
        Self { reach, message: hidden_in(message), body: Box::default(), retry_after: None, local: None }
    }

    pub(crate) fn answered(
        host: &str,
        status: reqwest::StatusCode,
        headers: &HeaderMap,
        text: &str,
        hint: &str,
    ) -> Self {
        let body = serde_json::from_str(text).unwrap_or_default();
        // A gateway's page says no more than its status.
        let said = Self::words_of(&body).unwrap_or_else(|| if text.starts_with('<') { "" } else { text }.into());
        let said: String = hidden_in(said.trim()).chars().take(QUOTED_CHARS).collect();
        let wait = headers.get(RETRY_AFTER).and_then(|value| value.to_str().ok()).and_then(|value| {
            let until =
                || Some(httpdate::parse_http_date(value).ok()?.duration_since(SystemTime::now()).unwrap_or_default());
            value.trim().parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()).or_else(until)
        });
        let message = match said.trim_end_matches('.') {
            "" => format!("{host} answered {status}.{hint}"),
            said => format!("{host} answered {status}: {said}.{hint}"),
        };
        Self { body: Box::new(body), retry_after: wait, ..Self::new(Reach::Answered(status.as_u16()), &message) }
    }

    /// The reason in any of the services' shapes of error.
    pub fn words_of(body: &Value) -> Option<String> {
        match body {
            Value::String(words) => Some(words.clone()).filter(|words| !words.is_empty()),
            Value::Array(all) => all.iter().filter_map(Self::words_of).reduce(|all, next| format!("{all}; {next}")),
            Value::Object(fields) => {
                let named = ["detail", "error", "errors", "message", "msg", "title"];
                let words = named.iter().find_map(|name| Self::words_of(fields.get(*name)?))?;
                let field = body["loc"].as_array().and_then(|path| path.last()?.as_str());
                Some(field.map_or_else(|| words.clone(), |field| format!("{field}: {words}")))
            }
            _ => None,
        }
    }

    pub fn status(&self) -> Option<u16> {
        if let Reach::Answered(status) = self.reach { Some(status) } else { None }
    }

    pub fn is_throttle(&self) -> bool {
        let said = self.body.to_string().to_lowercase();
        self.status() == Some(429) && !NO_CREDIT.iter().any(|words| said.contains(words))
    }

    /// The service may have done what was asked.
    pub fn leaves_doubt(&self) -> bool {
        matches!(self.reach, Reach::Lost | Reach::Answered(302 | 303 | 408 | 500..))
    }

    /// A request that is safe to repeat may do better later.
    pub fn is_passing(&self) -> bool {
        self.reach == Reach::Unreached || self.leaves_doubt() || self.is_throttle()
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self { local: Some(error.code), ..Self::new(Reach::Here, &error.message) }
    }
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        Self::new(fault.local.unwrap_or(shotlock_model::ErrorCode::Failed), fault.message)
    }
}

//! All that goes over the network. The only crate that holds keys. Everything here blocks.

mod api;
mod chat;
mod download;
mod fault;
pub mod keys;
mod socket;

use std::{error::Error as _, time::Duration};

use backon::{BlockingRetryable, ExponentialBuilder};
use reqwest::blocking::{Client, ClientBuilder};
use shotlock_model::{Error, Result};

pub use api::{Api, Auth, Body, FilePart, address};
pub use chat::ChatEndpoint;
pub use download::download;
pub use fault::{Fault, Reach};
pub use socket::Socket;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
const RETRIES: usize = 2;

/// `patience` is how long one answer, or one read of a long one, may take.
fn builder(patience: Duration) -> ClientBuilder {
    let builder = Client::builder().user_agent(concat!("shotlock/", env!("CARGO_PKG_VERSION")));
    builder.connect_timeout(CONNECT_TIMEOUT).timeout(patience)
}

fn build(builder: ClientBuilder) -> Result<Client> {
    builder.build().map_err(|error| Error::failed(cause(&error)).caused_by(error))
}

/// The innermost cause, which is the one that a person can act on.
fn cause(error: &reqwest::Error) -> String {
    std::iter::successors(error.source(), |&inner| inner.source()).last().unwrap_or(error).to_string()
}

enum Failure {
    /// Another try may do better.
    Passing(Error),
    Lasting(Error),
}

impl Failure {
    fn of_status(status: reqwest::StatusCode, error: Error) -> Self {
        if status.is_server_error() || status.as_u16() == 429 { Self::Passing(error) } else { Self::Lasting(error) }
    }
}

fn with_retries<T>(attempt: impl FnMut() -> Result<T, Failure>) -> Result<T> {
    let waits = ExponentialBuilder::new().with_min_delay(Duration::from_millis(500)).with_max_times(RETRIES);
    let ended = attempt.retry(waits).when(|failure| matches!(failure, Failure::Passing(_))).call();
    ended.map_err(|(Failure::Passing(error) | Failure::Lasting(error))| error)
}

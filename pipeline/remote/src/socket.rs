//! A WebSocket that is only listened to. Its news is a convenience, so losing it is no error.

use std::{io::ErrorKind, net::TcpStream, time::Duration};

use reqwest::Url;
use serde_json::Value;
use tungstenite::{Message, WebSocket, client::IntoClientRequest, stream::MaybeTlsStream};

use crate::Api;

const HANDSHAKE_PATIENCE: Duration = Duration::from_secs(3);

pub struct Socket(WebSocket<MaybeTlsStream<TcpStream>>);

impl Socket {
    /// `patience` is how long [`Self::hear`] waits.
    pub fn open(api: &Api, place: &str, patience: Duration) -> Option<Self> {
        let url = Url::parse(&api.url(place, &[])).ok()?;
        let mut request = url.as_str().replacen("http", "ws", 1).into_client_request().ok()?;
        request.headers_mut().extend(api.headers_for(&url).ok()?);
        let connect = |address| TcpStream::connect_timeout(&address, HANDSHAKE_PATIENCE).ok();
        let stream = url.socket_addrs(|| None).ok()?.into_iter().find_map(connect)?;
        let handle = stream.try_clone().ok()?;
        handle.set_read_timeout(Some(HANDSHAKE_PATIENCE)).ok()?;
        let (socket, _) = tungstenite::client_tls(request, stream).ok()?;
        handle.set_read_timeout(Some(patience)).ok()?;
        Some(Self(socket))
    }

    /// The next message, `Null` where none came or it was no JSON, and `None` once the socket has closed.
    pub fn hear(&mut self) -> Option<Value> {
        match self.0.read() {
            Ok(Message::Text(text)) => Some(serde_json::from_str(&text).unwrap_or_default()),
            Ok(_) => Some(Value::Null),
            Err(tungstenite::Error::Io(cause))
                if matches!(cause.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) =>
            {
                Some(Value::Null)
            }
            Err(_) => None,
        }
    }
}

//! HTTP with the socket in reach, since a stand-in must be able to drop it halfway.

use std::{
    collections::HashMap,
    io::{BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    thread,
};

use reqwest::Url;
use serde_json::Value;
use tungstenite::{WebSocket, handshake::derive_accept_key, protocol::Role};

#[derive(Debug, Clone)]
pub struct Request {
    pub method: String,
    pub url: Url,
    /// By their names in lower case.
    pub headers: HashMap<String, String>,
    pub body: Vec<u8>,
}

pub(crate) struct Part {
    pub name: String,
    pub file_name: Option<String>,
    pub bytes: Vec<u8>,
}

pub(crate) enum Answer {
    Whole {
        status: u16,
        headers: Vec<(&'static str, String)>,
        body: Vec<u8>,
    },
    /// Half of the body. Unless its length was announced, that looks like all of it.
    Truncated {
        body: Vec<u8>,
        is_announced: bool,
    },
    Dropped,
    Socket(Box<dyn FnOnce(WebSocket<TcpStream>)>),
}

impl Answer {
    pub fn json(status: u16, value: Value) -> Self {
        Self::bytes(status, value.to_string().into()).with("Content-Type", "application/json")
    }

    pub fn bytes(status: u16, body: Vec<u8>) -> Self {
        Self::Whole { status, headers: Vec::new(), body }
    }

    pub fn with(mut self, name: &'static str, value: impl ToString) -> Self {
        if let Self::Whole { headers, .. } = &mut self {
            headers.push((name, value.to_string()));
        }
        self
    }
}

fn position(bytes: &[u8], wanted: &[u8]) -> Option<usize> {
    bytes.windows(wanted.len()).position(|window| window == wanted)
}

impl Request {
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", String::as_str)
    }

    pub fn query(&self, name: &str) -> Option<String> {
        self.url.query_pairs().find(|(key, _)| key == name).map(|(_, value)| value.into())
    }

    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap_or_default()
    }

    /// The method, then the path's segments.
    pub(crate) fn route(&self) -> Vec<&str> {
        [self.method.as_str()].into_iter().chain(self.url.path_segments().into_iter().flatten()).collect()
    }

    pub(crate) fn origin(&self) -> String {
        self.url.origin().ascii_serialization()
    }

    pub(crate) fn parts(&self) -> Vec<Part> {
        let Some((_, boundary)) = self.header("content-type").split_once("boundary=") else { return Vec::new() };
        let (end, mut rest, mut parts) = (format!("\r\n--{boundary}"), &self.body[..], Vec::new());
        while let Some((head, length)) = position(rest, b"\r\n\r\n").zip(position(rest, end.as_bytes())) {
            let text = String::from_utf8_lossy(&rest[..head]);
            let quoted = |name: &str| Some(text.split_once(&format!(" {name}=\""))?.1.split_once('"')?.0.to_owned());
            let bytes = rest[head + 4..length].into();
            parts.push(Part { name: quoted("name").unwrap_or_default(), file_name: quoted("filename"), bytes });
            rest = &rest[length + end.len()..];
        }
        parts
    }

    /// `None` where the client went away before it had sent all of it.
    fn read(stream: &TcpStream) -> Option<Self> {
        let (mut reader, mut head) = (BufReader::new(stream), Vec::new());
        while !head.ends_with(b"\r\n\r\n") {
            reader.read_until(b'\n', &mut head).ok().filter(|&read| read > 0)?;
        }
        let mut room = [httparse::EMPTY_HEADER; 64];
        let mut parsed = httparse::Request::new(&mut room);
        parsed.parse(&head).ok()?;
        let pair =
            |header: &httparse::Header| (header.name.to_lowercase(), String::from_utf8_lossy(header.value).into());
        let headers: HashMap<_, String> = parsed.headers.iter().map(pair).collect();
        let mut body = vec![0; headers.get("content-length").map_or(Ok(0), |length| length.parse()).ok()?];
        reader.read_exact(&mut body).ok()?;
        let url = Url::parse(&format!("http://{}{}", stream.local_addr().ok()?, parsed.path?)).ok()?;
        Some(Self { method: parsed.method?.into(), url, headers, body })
    }
}

fn send(mut stream: TcpStream, request: &Request, answer: Answer) -> std::io::Result<()> {
    let mut write = |status: u16, headers: Vec<(&str, String)>, body: &[u8]| {
        let lines: String = headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        stream.write_all(&[format!("HTTP/1.1 {status} -\r\n{lines}\r\n").as_bytes(), body].concat())
    };
    let (close, length) =
        (("Connection", "close".to_owned()), |body: &[u8]| ("Content-Length", body.len().to_string()));
    match answer {
        Answer::Whole { status, headers, body } => write(status, [headers, vec![close, length(&body)]].concat(), &body),
        Answer::Truncated { body, is_announced } => write(
            200,
            [close].into_iter().chain(is_announced.then(|| length(&body))).collect(),
            &body[..body.len() / 2],
        ),
        Answer::Dropped => Ok(()),
        Answer::Socket(talk) => {
            let accept = ("Sec-WebSocket-Accept", derive_accept_key(request.header("sec-websocket-key").as_bytes()));
            write(101, vec![("Connection", "Upgrade".into()), ("Upgrade", "websocket".into()), accept], &[])?;
            talk(WebSocket::from_raw_socket(stream, Role::Server, None));
            Ok(())
        }
    }
}

/// Once it is dropped, its port refuses connections.
pub(crate) struct Server {
    pub url: String,
    is_stopped: Arc<AtomicBool>,
}

impl Server {
    pub fn start(answer: impl Fn(&Request) -> Answer + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").expect("a free port");
        let url = format!("http://{}", listener.local_addr().expect("an address"));
        let (server, answer) = (Self { url, is_stopped: Arc::default() }, Arc::new(answer));
        let is_stopped = server.is_stopped.clone();
        thread::spawn(move || {
            for stream in listener.incoming().flatten().take_while(|_| !is_stopped.load(Ordering::SeqCst)) {
                let answer = answer.clone();
                thread::spawn(move || Request::read(&stream).map(|request| send(stream, &request, answer(&request))));
            }
        });
        server
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.is_stopped.store(true, Ordering::SeqCst);
        // Wakes the listener, so that it sees this.
        let _ = TcpStream::connect(self.url.trim_start_matches("http://"));
    }
}

//! A paid service. Each maker's module has its routes; the till and the mishaps are here.

mod fal;
mod gemini;
mod openai;
mod replicate;
mod runway;

use std::{
    collections::{HashMap, VecDeque},
    sync::{Arc, Mutex, MutexGuard},
    time::Duration,
};

use base64::prelude::*;
use jiff::Timestamp;
use serde_json::{Value, json};

use crate::{
    http::{Answer, Request, Server},
    locked, media,
};

/// The only one that is accepted. It has the shape of a key from fal.
pub const KEY: &str = "00000000-0000-4000-8000-000000000000:0123456789abcdef0123456789abcdef";
/// What the writer answers to any idea.
const OUTLINE: &str = r#"```json
{"title": "The Last Lamp", "logline": "A keeper carries the last lamp across a flooded town.",
 "style": "gouache, muted teal and amber, soft dusk light", "avoid": "text, watermarks",
 "cast": [{"name": "Mara", "kind": "character", "description": "a tall keeper of sixty in a yellow oilskin coat"}],
 "shots": [
  {"sentence": "Water fills an empty square, wide shot, slow push in, in a flooded town at dusk, still", "seconds": 3},
  {"sentence": "Mara lifts a lamp, medium shot, slow push in, on a stone stair, resolute", "seconds": 3},
  {"sentence": "Mara rows away, wide shot, slow push in, on open water at night, hopeful", "seconds": 4}]}
```"#;
/// Lists are paged in so few, to make clients turn the page.
const PAGE: usize = 25;
const MOST_UNLUCKY_DOWNLOADS: usize = 4;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Maker {
    Fal,
    Replicate,
    Runway,
    Gemini,
    OpenAi,
}

impl Maker {
    pub const ALL: [Self; 5] = [Self::Fal, Self::Replicate, Self::Runway, Self::Gemini, Self::OpenAi];

    /// As Shotlock names it.
    pub fn kind(self) -> &'static str {
        ["fal", "replicate", "runway", "gemini", "openai-images"][self as usize]
    }

    fn has_key(self, request: &Request) -> bool {
        match self {
            Self::Fal => request.header("authorization") == format!("Key {KEY}"),
            Self::Gemini => request.header("x-goog-api-key") == KEY,
            _ => request.header("authorization") == format!("Bearer {KEY}"),
        }
    }

    fn error(self, status: u16, code: &str, words: &str) -> Answer {
        let body = match self {
            Self::Fal => json!({ "detail": words }),
            Self::Replicate => json!({ "title": code, "detail": words, "status": status }),
            Self::Runway => json!({ "error": words }),
            Self::Gemini => json!({ "error": { "code": code, "message": words } }),
            Self::OpenAi => json!({ "error": { "message": words, "type": code, "code": code } }),
        };
        Answer::json(status, body)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Step {
    Submit,
    Poll,
    List,
    Download,
    Other,
}

impl Step {
    fn of(request: &Request) -> Self {
        match request.route()[..] {
            ["GET", "files", ..] => Self::Download,
            ["GET", .., "predictions" | "by-endpoint"] => Self::List,
            ["GET", ..] => Self::Poll,
            [
                "POST",
                ..,
                "cancel" | "initiate" | "initiate-multipart" | "complete" | "files" | "uploads" | "storage",
            ] => Self::Other,
            ["POST", ..] => Self::Submit,
            _ => Self::Other,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mishap {
    /// A 429, with this `Retry-After`.
    Throttle(u32),
    NoCredit,
    /// Gemini's 429 for a key whose quota for the day is spent.
    DaySpent,
    /// A 500 or a dropped connection, before or after the request has had its effect.
    ErrorBefore,
    ErrorAfter,
    DropBefore,
    DropAfter,
    Truncate,
    /// With no length given, so that it looks whole.
    TruncateQuietly,
}

/// What becomes of the jobs, as seen from now on.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Fate {
    #[default]
    Succeed,
    KeepRunning,
    RefuseContent,
    /// A state that no contract has.
    Melt,
}

#[derive(Debug, Clone)]
pub struct Purchase {
    pub id: String,
    pub path: String,
    pub model: String,
    /// The request's body. A form's files stand in it as data URIs.
    pub body: Value,
    pub at: Timestamp,
    pub is_cancelled: bool,
    pub product: Product,
    polls: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Product {
    Still,
    Clip,
    Sound,
    Words,
}

impl Product {
    /// Goes by a model's id or a route, as the makers name theirs.
    fn named(name: &str) -> Self {
        let has = |words: &[&str]| words.iter().any(|word| name.contains(word));
        if has(&["audio", "lyria", "sound"]) {
            Self::Sound
        } else if has(&["video", "seedance", "omni"]) {
            Self::Clip
        } else if has(&["openrouter", "gemini-3"]) {
            Self::Words
        } else {
            Self::Still
        }
    }
}

/// Makes the picture of a purchase, the same each time that it is asked.
pub type Painter = Box<dyn FnMut(&Purchase) -> Vec<u8> + Send>;

enum Stage {
    Queued,
    Running,
    Done,
    Refused,
    Cancelled,
    Melted,
}

#[derive(Default)]
pub struct Shop {
    pub purchases: Vec<Purchase>,
    /// On the API's host and on that of its files.
    pub requests: Vec<(Step, Request)>,
    /// Each befalls the next request of its step.
    pub script: VecDeque<(Step, Mishap)>,
    /// The share of all other requests that meet a mishap.
    pub chaos: Option<(f64, fastrand::Rng)>,
    pub mishaps: Vec<(Step, Mishap)>,
    pub fate: Fate,
    /// The length of every clip, whatever was asked for.
    pub delivers_seconds: Option<f64>,
    pub clip_size: Option<(u32, u32)>,
    /// fal lists a job only once it has run for so long.
    pub job_time: Duration,
    /// So many times, Gemini says that a clip's file is not ready.
    pub file_delay_polls: u32,
    /// The most jobs that were unfinished at once, of the last page.
    pub most_open: usize,
    /// The files' host, which is another than the API's and needs no key.
    pub files_url: String,
    /// What the writer answers, in place of an outline of three shots.
    pub writes: Option<String>,
    /// Whether results lack the id of their purchase, so that the same picture is the same file.
    pub is_unsigned: bool,
    /// Without one, a still is the first picture that it was given, or a pattern.
    pub painter: Option<Painter>,
    uploads: HashMap<String, Vec<u8>>,
}

fn texts_in(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(texts_in).collect(),
        Value::Object(fields) => fields.values().flat_map(texts_in).collect(),
        _ => Vec::new(),
    }
}

impl Purchase {
    fn seconds(&self) -> f64 {
        let places = ["/duration", "/input/duration", "/response_format/duration"];
        let asked = places.iter().find_map(|place| self.body.pointer(place));
        asked.and_then(|it| it.as_f64().or_else(|| it.as_str()?.trim_end_matches('s').parse().ok())).unwrap_or(1.0)
    }

    fn file_name(&self) -> String {
        format!("{}.{}", self.id, ["png", "mp4", "mp3", "txt"][self.product as usize])
    }
}

impl Shop {
    /// The files that came with a purchase, in its body or by upload.
    pub fn files_of(&self, purchase: &Purchase) -> Vec<Vec<u8>> {
        let inline =
            |text: &str| BASE64_STANDARD.decode(text.rsplit(";base64,").next()?).ok().filter(|it| it.len() > 200);
        let uploaded = |text: &str| self.uploads.get(text.rsplit('/').next()?).cloned();
        texts_in(&purchase.body).into_iter().filter_map(|text| uploaded(text).or_else(|| inline(text))).collect()
    }

    pub fn count(&self, step: Step) -> usize {
        self.requests.iter().filter(|(seen, _)| *seen == step).count()
    }

    fn sell(&mut self, request: &Request, model: &str, body: Value, product: Product) -> Purchase {
        let id = format!("00000000-0000-4000-8000-{:012}", self.purchases.len() + 1);
        let (path, model, at) = (request.url.path().into(), model.into(), Timestamp::now());
        self.purchases.push(Purchase { id, path, model, body, at, is_cancelled: false, product, polls: 0 });
        let open = self
            .purchases
            .iter()
            .rev()
            .take(PAGE)
            .filter(|it| matches!(self.stage_of(it), Stage::Queued | Stage::Running));
        self.most_open = self.most_open.max(open.count());
        self.purchases[self.purchases.len() - 1].clone()
    }

    fn find(&mut self, id: &str) -> Option<&mut Purchase> {
        self.purchases.iter_mut().find(|purchase| purchase.id == id)
    }

    /// Each poll takes a job a stage further.
    fn poll(&mut self, id: &str) -> Option<Purchase> {
        self.find(id).map(|purchase| {
            purchase.polls += 1;
            purchase.clone()
        })
    }

    fn cancel(&mut self, id: &str) -> Option<Purchase> {
        self.find(id)?.is_cancelled = true;
        self.find(id).cloned()
    }

    fn stage_of(&self, purchase: &Purchase) -> Stage {
        match (purchase.polls, self.fate) {
            _ if purchase.is_cancelled => Stage::Cancelled,
            (0 | 1, _) => Stage::Queued,
            (2, _) | (_, Fate::KeepRunning) => Stage::Running,
            (_, Fate::Succeed) => Stage::Done,
            (_, Fate::RefuseContent) => Stage::Refused,
            (_, Fate::Melt) => Stage::Melted,
        }
    }

    /// Newest first, from `cursor` on, with the next cursor.
    fn page(&self, since: Option<String>, cursor: Option<String>) -> (Vec<&Purchase>, Option<&str>) {
        let since: Timestamp = since.and_then(|since| since.parse().ok()).unwrap_or_default();
        let is_wanted =
            |purchase: &&Purchase| purchase.at >= since && cursor.as_ref().is_none_or(|id| purchase.id <= *id);
        let mut all = self.purchases.iter().rev().filter(is_wanted);
        (all.by_ref().take(PAGE).collect(), all.next().map(|next| next.id.as_str()))
    }

    fn new_upload(&mut self, bytes: Vec<u8>) -> String {
        let name = format!("upload-{}", self.uploads.len());
        self.uploads.insert(name.clone(), bytes);
        name
    }

    fn result_url(&self, purchase: &Purchase) -> String {
        format!("{}/files/{}", self.files_url, purchase.file_name())
    }

    fn words(&self) -> &str {
        self.writes.as_deref().unwrap_or(OUTLINE)
    }

    fn result(&mut self, purchase: &Purchase) -> Vec<u8> {
        let is_a_picture = |file: &Vec<u8>| image::guess_format(file).is_ok();
        let given = self.files_of(purchase).into_iter().find(is_a_picture);
        let seconds = self.delivers_seconds.unwrap_or(purchase.seconds());
        let file = match (purchase.product, &mut self.painter) {
            (Product::Sound, _) => return media::sound(seconds, &purchase.id),
            (Product::Clip, _) => {
                let clip = media::clip(given.as_deref(), seconds, self.clip_size.unwrap_or(media::SIZE));
                if purchase.body["audio"] == true { media::with_sound(&clip) } else { clip }
            }
            (_, Some(painter)) => painter(purchase),
            (_, None) => media::painted(given.as_deref(), &purchase.id),
        };
        if self.is_unsigned { file } else { media::signed(file, &purchase.id) }
    }

    fn files(&mut self, request: &Request) -> Option<Answer> {
        let (name, bytes) = match request.route()[..] {
            ["GET", "files", name] => {
                let purchase = self.purchases.iter().find(|purchase| purchase.file_name() == name)?.clone();
                return Some(Answer::bytes(200, self.result(&purchase)));
            }
            ["PUT", "storage", name] => (name.into(), request.body.clone()),
            ["PUT", "storage", name, number] if request.query("signature").is_some() => {
                self.uploads.insert(format!("{name}-part{number}"), request.body.clone());
                return Some(Answer::json(
                    200,
                    json!({ "partNumber": number.parse::<u32>().ok()?, "etag": format!("part{number}") }),
                ));
            }
            ["POST", "storage", name, "complete"] => {
                let part = |part: &Value| self.uploads.remove(&format!("{name}-{}", part["etag"].as_str()?));
                (
                    name.into(),
                    request.json()["parts"].as_array()?.iter().map(part).collect::<Option<Vec<_>>>()?.concat(),
                )
            }
            ["POST", "storage"] => {
                let part = |name| request.parts().into_iter().find(|part| part.name == name).map(|part| part.bytes);
                (String::from_utf8(part("key")?).ok()?, part("file")?)
            }
            _ => return None,
        };
        *self.uploads.get_mut(&name)? = bytes;
        Some(Answer::bytes(204, Vec::new()))
    }

    fn mishap(&mut self, step: Step, request: &Request) -> Option<Mishap> {
        use Mishap::*;
        // A client rightly gives up on a file in the end, so chance alone never withholds one for good.
        let tries = || self.requests.iter().filter(|(_, earlier)| earlier.url == request.url).count();
        let is_spared = step == Step::Download && tries() > MOST_UNLUCKY_DOWNLOADS;
        let scripted = self.script.iter().position(|(planned, _)| *planned == step);
        let mishap = scripted.and_then(|place| Some(self.script.remove(place)?.1)).or_else(|| {
            let (share, random) = self.chaos.as_mut().filter(|_| !is_spared)?;
            let all =
                [Throttle(0), Throttle(1), ErrorBefore, ErrorAfter, DropBefore, DropAfter, Truncate, TruncateQuietly];
            (random.f64() < *share).then(|| all[random.usize(..all.len())])
        })?;
        self.mishaps.push((step, mishap));
        Some(mishap)
    }

    fn answer(&mut self, maker: Maker, request: &Request) -> Answer {
        let step = Step::of(request);
        self.requests.push((step, request.clone()));
        let (mishap, broken) = (self.mishap(step, request), || maker.error(500, "internal", "Something went wrong"));
        match mishap {
            Some(Mishap::Throttle(seconds)) if maker == Maker::Gemini => {
                gemini::over_quota("10 requests per minute").with("Retry-After", seconds)
            }
            Some(Mishap::Throttle(seconds)) => {
                maker.error(429, "rate_limit", "Too many requests").with("Retry-After", seconds)
            }
            Some(Mishap::NoCredit) if maker == Maker::Gemini => gemini::over_quota("0 requests per day"),
            Some(Mishap::DaySpent) => gemini::over_quota("500 requests per day"),
            Some(Mishap::NoCredit) => maker.error(
                [403, 402, 400, 403, 429][maker as usize],
                "insufficient_quota",
                "You do not have enough credit",
            ),
            Some(Mishap::ErrorBefore) => broken(),
            Some(Mishap::DropBefore) => Answer::Dropped,
            _ => match (mishap, self.route(maker, request)) {
                (Some(Mishap::ErrorAfter), _) => broken(),
                (Some(Mishap::DropAfter), _) => Answer::Dropped,
                (Some(cut), Answer::Whole { status: 200..300, body, .. }) => {
                    Answer::Truncated { body, is_announced: cut == Mishap::Truncate }
                }
                (_, answer) => answer,
            },
        }
    }

    fn route(&mut self, maker: Maker, request: &Request) -> Answer {
        let found = match maker {
            _ if request.origin() == self.files_url => self.files(request),
            _ if request.method == "POST" && request.header("content-length").is_empty() && maker == Maker::Gemini => {
                Some(Answer::bytes(411, b"<title>Error 411 (Length Required)!!1</title>".into()))
            }
            // Some services do repeat the key that they refuse.
            _ if !maker.has_key(request) => {
                let sent = [request.header("authorization"), request.header("x-goog-api-key")].concat();
                Some(maker.error(401, "invalid_api_key", &format!("Incorrect key provided: {sent}")))
            }
            Maker::Fal => fal::route(self, request),
            Maker::Replicate => replicate::route(self, request),
            Maker::Runway => runway::route(self, request),
            Maker::Gemini => gemini::route(self, request),
            Maker::OpenAi => openai::route(self, request),
        };
        found.unwrap_or_else(|| maker.error(404, "not_found", "Not found"))
    }
}

pub struct Service {
    pub maker: Maker,
    pub url: String,
    shop: Arc<Mutex<Shop>>,
    _hosts: [Server; 2],
}

impl Service {
    pub fn start(maker: Maker) -> Self {
        let shop = Arc::<Mutex<Shop>>::default();
        let hosts =
            [shop.clone(), shop.clone()].map(|shop| Server::start(move |request| locked(&shop).answer(maker, request)));
        locked(&shop).files_url.clone_from(&hosts[1].url);
        Self { maker, url: hosts[0].url.clone(), shop, _hosts: hosts }
    }

    /// Nothing is answered while this is held.
    pub fn shop(&self) -> MutexGuard<'_, Shop> {
        locked(&self.shop)
    }
}

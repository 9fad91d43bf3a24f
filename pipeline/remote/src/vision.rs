//! A vision model behind OpenAI's chat completions, as Ollama, llama.cpp and hosted services offer them.

use std::time::Duration;

use base64::prelude::*;
use reqwest::blocking::Client;
use serde_json::{Value, json};
use shotlock_model::{Error, Result};

use crate::{Failure, cause, client, with_retries};

const KEY_VARIABLE: &str = "SHOTLOCK_VIEWER_KEY";
/// A local server may have to load its model first.
const PATIENCE: Duration = Duration::from_secs(180);
const QUOTED_CHARS: usize = 300;

#[derive(Clone)]
pub struct VisionEndpoint {
    client: Client,
    url: String,
    model: String,
    key: Option<String>,
}

impl VisionEndpoint {
    /// `base` is the address before `/chat/completions`.
    pub fn new(base: &str, model: &str) -> Result<Self> {
        let url = format!("{}/chat/completions", base.trim_end_matches('/').trim_end_matches("/chat/completions"));
        let key = std::env::var(KEY_VARIABLE).ok().map(|key| key.trim().to_owned()).filter(|key| !key.is_empty());
        Ok(Self { client: client(PATIENCE)?, url, model: model.into(), key })
    }

    pub fn answer(&self, jpegs: &[Vec<u8>], question: &str) -> Result<String> {
        let picture = |jpeg: &Vec<u8>| json!({ "type": "image_url", "image_url": { "url": format!("data:image/jpeg;base64,{}", BASE64_STANDARD.encode(jpeg)) } });
        let content: Vec<_> = jpegs.iter().map(picture).chain([json!({ "type": "text", "text": question })]).collect();
        let messages = [json!({ "role": "user", "content": content })];
        let body = json!({ "model": self.model, "messages": messages, "temperature": 0, "seed": 0 });
        with_retries(|| self.post(&body))
    }

    fn post(&self, body: &Value) -> Result<String, Failure> {
        let request = self.client.post(&self.url).json(body);
        let request = self.key.iter().fold(request, |request, key| request.bearer_auth(key));
        let unreached = |error| Failure::Passing(self.trouble(&format!("cannot be reached: {}", cause(&error))));
        let response = request.send().map_err(unreached)?;
        let (status, text) = (response.status(), response.text().map_err(unreached)?);
        let reply: Value = serde_json::from_str(&text).unwrap_or_default();
        if !status.is_success() {
            let said = reply["error"]["message"].as_str().or(reply["error"].as_str()).unwrap_or(&text);
            let hint = if status.as_u16() == 401 { format!(" Check {KEY_VARIABLE}.") } else { String::new() };
            return Err(Failure::of_status(status, self.trouble(&format!("answered {status}.{hint} {said}"))));
        }
        let said = reply["choices"][0]["message"]["content"].as_str().map(str::trim).filter(|said| !said.is_empty());
        said.map(String::from).ok_or_else(|| Failure::Lasting(self.trouble("gave no words")))
    }

    /// Some services repeat the key in their errors.
    fn trouble(&self, what: &str) -> Error {
        let what = self.key.iter().fold(what.to_owned(), |what, key| what.replace(key, "[the key]"));
        Error::failed(format!(
            "the viewer at {} {}",
            self.url,
            what.chars().take(QUOTED_CHARS).collect::<String>().trim()
        ))
    }
}

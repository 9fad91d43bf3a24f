//! Runway's tasks.

use std::{path::Path, time::Duration};

use serde_json::{Value, json};
use shotlock_model::{
    Result,
    generator::{ModelPreset, Offer},
    job::Ticket,
    media::Size,
    recipe::Recipe,
};
use shotlock_remote::{Api, Auth, Body, Fault, FilePart};

use super::{
    Accepted, Facts, Service, State, address_in, bytes_of, data_uri, done_with, file_name, text_in, ticket_in, unknown,
};
use crate::pictures::{mime_of, order_of};

/// A data URI may have 5 MB, and base64 adds a third.
const MOST_INLINE_BYTES: u64 = 3_500_000;

static FACTS: Facts = Facts {
    home: "https://api.dev.runwayml.com/v1",
    home_variable: "RUNWAYML_BASE_URL",
    version: "/v1",
    auth: Auth::Bearer,
    headers: &[("x-runway-version", "2024-11-06")],
    siblings: &[],
    poll_gap: Duration::from_secs(5),
};

pub(crate) struct Runway;

impl Service for Runway {
    fn facts(&self) -> &'static Facts {
        &FACTS
    }

    fn usual(&self, _: &str) -> ModelPreset {
        let input = json!({
            "promptText": "{prompt}", "promptImage": "{start}", "ratio": "{width}:{height}", "duration": "{seconds}",
        });
        let offer = |size| Offer { size, resolution: None, aspect: None, dollars_a_second: None, dollars_a_take: None };
        ModelPreset {
            input,
            needs_start: true,
            prompt_chars: Some(1000),
            seconds: (2..=10).map(f64::from).collect(),
            sizes: [Size::new(1280, 720), Size::new(720, 1280)].map(offer).into(),
            ..ModelPreset::default()
        }
    }

    fn offer(&self, api: &Api, path: &Path) -> Result<String, Fault> {
        if bytes_of(path)? <= MOST_INLINE_BYTES {
            return Ok(data_uri(path)?);
        }
        let places = api.post("uploads", &Body::Json(json!({ "filename": file_name(path), "type": "ephemeral" })))?;
        let fields = places["fields"].as_object().into_iter().flatten();
        let fields = fields.filter_map(|(name, value)| Some((name.clone(), value.as_str()?.into()))).collect();
        let file = FilePart { field: "file".into(), path: path.into(), mime: mime_of(path) };
        api.post(&text_in(&places, "/uploadUrl")?, &Body::Form(fields, vec![file]))?;
        text_in(&places, "/runwayUri")
    }

    fn request(&self, recipe: &Recipe, input: &Value) -> Result<(String, Body)> {
        let mut body = input.clone();
        body["model"] = recipe.model.clone().into();
        let route = order_of(recipe)?.route.as_deref().unwrap_or("image_to_video");
        Ok((format!("./{route}"), Body::Json(body)))
    }

    fn accepted(&self, answer: &Value) -> Option<Accepted> {
        ticket_in(answer, "id")
    }

    fn poll(&self, api: &Api, _: &Ticket, id: &str) -> Result<State, Fault> {
        let task = api.get(&format!("tasks/{id}"))?;
        Ok(match task["status"].as_str() {
            Some("PENDING") => State::Waiting("In Runway's queue".into()),
            Some("THROTTLED") => State::Waiting("Held back by Runway".into()),
            Some("RUNNING") => State::Running(task["progress"].as_f64()),
            Some("SUCCEEDED") => done_with(address_in(&task["output"])),
            Some("FAILED") => {
                let [why, code] = ["failure", "failureCode"].map(|name| task[name].as_str().unwrap_or("unknown"));
                let is_billed =
                    task["cost"]["credits"].as_f64().map_or(code.starts_with("SAFETY.INPUT"), |it| it > 0.0);
                State::Failed { why: format!("{} ({code})", why.trim_end_matches('.')), is_billed }
            }
            Some("CANCELLED") => State::Cancelled,
            _ => unknown(&task["status"]),
        })
    }

    /// The same request erases a task that has finished, and that has been paid for.
    fn cancel(&self, api: &Api, ticket: &Ticket, id: &str) -> Result<(), Fault> {
        match self.poll(api, ticket, id)? {
            State::Waiting(_) | State::Running(_) => api.delete(&format!("tasks/{id}")).map(drop),
            _ => Ok(()),
        }
    }

    fn knock(&self, api: &Api, _: &str) -> Result<Value, Fault> {
        api.get("organization")
    }
}

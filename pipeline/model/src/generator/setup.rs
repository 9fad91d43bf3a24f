//! A generator as a person set it up. It lives in their settings, never in a project.

use std::{collections::BTreeMap, path::PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use shotlock_macros::named;

use crate::{
    Error, Result,
    media::Size,
    project::SIDES,
    shot::{check_length, parse_yes_or_no},
    take::{IMPORTED, Role},
    words::{non_empty, read_dollars},
};

const MAX_NAME_CHARS: usize = 64;
const MAX_CONCURRENCY: u32 = 64;
const SECRET_ENDINGS: [&str; 6] = ["apikey", "accesskey", "apitoken", "accesstoken", "secret", "password"];

#[named("a kind of generator")]
#[derive(Default)]
pub enum Kind {
    #[default]
    Animatic,
    Onnx,
    Comfyui,
    Sdcpp,
    Fal,
    Replicate,
    Runway,
    Gemini,
    OpenaiImages,
    Command,
    World,
}

impl Kind {
    pub fn title(self) -> &'static str {
        match self {
            Self::Animatic => "Animatic",
            Self::Onnx => "Local ONNX",
            Self::Comfyui => "ComfyUI",
            Self::Sdcpp => "stable-diffusion.cpp",
            Self::Fal => "fal",
            Self::Replicate => "Replicate",
            Self::Runway => "Runway",
            Self::Gemini => "Gemini",
            Self::OpenaiImages => "OpenAI images",
            Self::Command => "Command",
            Self::World => "World model",
        }
    }

    /// Whether this kind of generator runs locally, where it uses every core.
    pub fn is_local(self) -> bool {
        matches!(self, Self::Animatic | Self::Onnx)
    }

    /// Whether this kind of generator is a service that charges for each take.
    pub fn is_hosted(self) -> bool {
        !self.is_local() && !matches!(self, Self::Comfyui | Self::Sdcpp | Self::Command | Self::World)
    }

    /// The environment variables that usually hold the maker's key, in the order in which they are tried.
    pub fn key_variables(self) -> &'static [&'static str] {
        match self {
            Self::Fal => &["FAL_KEY"],
            Self::Replicate => &["REPLICATE_API_TOKEN"],
            Self::Runway => &["RUNWAYML_API_SECRET"],
            Self::Gemini => &["GOOGLE_API_KEY", "GEMINI_API_KEY"],
            Self::OpenaiImages => &["OPENAI_API_KEY"],
            Self::Animatic | Self::Onnx | Self::Comfyui | Self::Sdcpp | Self::Command | Self::World => &[],
        }
    }

    /// The service whose keys look like this one. A key of any other shape is never tried at a service by guesswork.
    pub fn of_key(key: &str) -> Option<Self> {
        let key = key.trim().trim_matches(['"', '\'']);
        let is_hex =
            |text: &str, length| text.len() == length && text.chars().all(|c| c.is_ascii_hexdigit() || c == '-');
        let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| key.starts_with(prefix));
        if key.split_once(':').is_some_and(|(id, secret)| is_hex(id, 36) && is_hex(secret, 32)) {
            Some(Self::Fal)
        } else if starts(&["r8_"]) {
            Some(Self::Replicate)
        } else if key.strip_prefix("key_").is_some_and(|secret| is_hex(secret, 128)) {
            Some(Self::Runway)
        } else if starts(&["AIza", "AQ."]) {
            Some(Self::Gemini)
        } else if starts(&["sk-proj-", "sk-svcacct-"]) {
            Some(Self::OpenaiImages)
        } else {
            None
        }
    }
}

/// What Shotlock can put into an input of a workflow. The names are those of the placeholders.
#[named("something to bind")]
pub enum Slot {
    Prompt,
    Avoid,
    Seed,
    Width,
    Height,
    Frames,
    Fps,
    Start,
    End,
    Reference,
    Source,
    Actions,
    Poses,
}

/// Any other inputs of a model or a workflow, by their paths.
pub type Settings = BTreeMap<String, Value>;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Setup {
    /// The file's name, without `.toml`.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub name: String,
    pub kind: Kind,
    /// The server's address. Several addresses make a pool of ComfyUI servers.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub urls: Vec<String>,
    /// A preset's name, a service's id, a folder or a hub name.
    pub model: Option<String>,
    pub workflow: Option<PathBuf>,
    pub run: Option<String>,
    /// The folder in which the program is started.
    pub folder: Option<PathBuf>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub slurm: bool,
    /// The variable that holds the key, where it is not the maker's usual one.
    pub key_variable: Option<String>,
    /// The size to ask for, in place of the project's.
    pub size: Option<Size>,
    pub makes: Option<Role>,
    pub concurrency: Option<u32>,
    pub per_minute: Option<f64>,
    pub dollars_a_second: Option<f64>,
    pub dollars_a_take: Option<f64>,
    pub licence: Option<String>,
    pub commercial: Option<bool>,
    /// The workflow's inputs for each slot, in place of the inputs that were detected. An empty list leaves the slot
    /// unbound.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub bind: BTreeMap<Slot, Vec<String>>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub settings: Settings,
}

impl Setup {
    pub const FIELDS: &str = "url, model, workflow, run, slurm, key_variable, size, makes, concurrency, per_minute, \
        dollars_a_second, dollars_a_take, licence, commercial, bind.SLOT or set.INPUT";

    /// Sets a field from text. Empty text clears it.
    pub fn set(&mut self, field: &str, text: &str) -> Result<()> {
        fn number<T: std::str::FromStr>(text: String) -> Result<T> {
            text.parse().map_err(|_| Error::bad_input(format!("\"{text}\" is not a number that fits here.")))
        }
        check_length(field, text)?;
        let (given, list) = (non_empty(text), || text.split([',', ' ', '\n']).filter_map(non_empty).collect());
        let mut set = || -> Result<()> {
            let given = given.clone();
            match field.split_once('.').unwrap_or((field, "")) {
                ("url" | "urls", "") => self.urls = list(),
                ("model", "") => self.model = given,
                ("workflow", "") => self.workflow = given.map(Into::into),
                ("run", "") => self.run = given,
                ("slurm", "") => self.slurm = parse_yes_or_no(text)?,
                ("key_variable", "") => self.key_variable = given,
                ("size", "") => self.size = given.map(|size| size.parse()).transpose()?,
                ("makes", "") => self.makes = given.map(|role| role.parse()).transpose()?,
                ("concurrency", "") => self.concurrency = given.map(number).transpose()?,
                ("per_minute", "") => self.per_minute = given.map(number).transpose()?,
                ("dollars_a_second", "") => self.dollars_a_second = given.as_deref().map(read_dollars).transpose()?,
                ("dollars_a_take", "") => self.dollars_a_take = given.as_deref().map(read_dollars).transpose()?,
                ("licence", "") => self.licence = given,
                ("commercial", "") => self.commercial = given.as_deref().map(parse_yes_or_no).transpose()?,
                ("bind", slot) => drop(self.bind.insert(slot.replace("negative", "avoid").parse()?, list())),
                ("set", path) if given.is_none() => drop(self.settings.remove(path)),
                ("set", path) => self.settings.extend([read_setting(path, text)?]),
                _ => return Err(Error::bad_input(format!("a generator has no such field. Use {}.", Self::FIELDS))),
            }
            Ok(())
        };
        set().map_err(|error| error.about(field))
    }

    /// Whether the generator names no model, and so uses its kind's preset for each role.
    pub fn serves_every_role(&self) -> bool {
        let has_presets = self.kind.is_hosted() || matches!(self.kind, Kind::Comfyui | Kind::Sdcpp);
        has_presets && self.model.is_none() && self.workflow.is_none() && self.makes.is_none()
    }

    pub fn check_name(name: &str) -> Result<()> {
        let is_plain = |c: char| c.is_alphanumeric() || "-_.".contains(c);
        if name.chars().count() > MAX_NAME_CHARS
            || !name.starts_with(char::is_alphanumeric)
            || !name.chars().all(is_plain)
        {
            return Err(Error::bad_input(format!(
                "A generator's name has up to {MAX_NAME_CHARS} letters, digits, dots, dashes and underscores, and starts with a letter or digit."
            )));
        }
        Ok(())
    }

    pub fn validate(&self) -> Result<()> {
        Self::check_name(&self.name)?;
        let (kind, prices) = (self.kind, [self.dollars_a_second, self.dollars_a_take]);
        let is_variable =
            |name: &String| name.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_');
        let has_odd_side = |size: Size| !SIDES.contains(&size.width) || !SIDES.contains(&size.height);
        let runs_programs = matches!(kind, Kind::Command | Kind::World);
        let rules = [
            (self.name == IMPORTED, "that name stands for footage from elsewhere. Choose another."),
            (kind == Kind::Command && self.run.is_none(), "a command needs the program to run."),
            (!runs_programs && self.run.is_some(), "only a command or a world model has a program to run."),
            (
                kind == Kind::World && self.run.is_some() && self.model.is_some(),
                "a world model is an ONNX file or a program, and not both.",
            ),
            (kind != Kind::Comfyui && self.workflow.is_some(), "only ComfyUI takes a workflow."),
            (kind != Kind::Comfyui && !self.bind.is_empty(), "only a ComfyUI workflow has inputs to bind."),
            (kind != Kind::Comfyui && self.urls.len() > 1, "only ComfyUI can have several addresses."),
            ((kind.is_local() || runs_programs) && !self.urls.is_empty(), "this kind has no address."),
            (self.slurm && !kind.is_local() && kind != Kind::Command, "only commands and local jobs run on Slurm."),
            (self.concurrency.is_some_and(|most| !(1..=MAX_CONCURRENCY).contains(&most)), "concurrency is 1 to 64."),
            (self.per_minute.is_some_and(|most| !(0.01..=1e6).contains(&most)), "per_minute must be above 0."),
            (prices.iter().flatten().any(|price| !(0.0..=1e6).contains(price)), "a price is 0 or more dollars."),
            (self.size.is_some_and(has_odd_side), "the size's sides are 16 to 8192."),
            (
                self.key_variable.as_ref().is_some_and(|name| !is_variable(name)),
                "key_variable is the name of a variable, in capitals, and not the key itself.",
            ),
        ];
        let broken = rules.into_iter().find_map(|(is_broken, rule)| is_broken.then(|| Error::bad_input(rule)));
        let checked = broken.map_or_else(|| self.settings.keys().try_for_each(|path| check_setting(path)), Err);
        checked.map_err(|error| error.about(format_args!("Generator {}", self.name)))
    }
}

/// A number, `true`, `false`, a list or a table is read as JSON, and anything else as text.
pub fn read_setting(path: &str, text: &str) -> Result<(String, Value)> {
    check_setting(path)?;
    check_length(path, text)?;
    let value = serde_json::from_str(text).ok().filter(|value: &Value| !value.is_null());
    Ok((path.trim().into(), value.unwrap_or_else(|| text.into())))
}

fn check_setting(path: &str) -> Result<()> {
    if path.split('.').any(|step| step.trim().is_empty()) || path.split('.').count() > 8 {
        return Err(Error::bad_input(format!("\"{path}\" is not the name of an input.")));
    }
    let name = path.to_lowercase();
    let is_token =
        name.ends_with("_token") || name.rsplit('.').next().is_some_and(|last| ["token", "key"].contains(&last));
    if is_token || SECRET_ENDINGS.iter().any(|ending| name.replace(['_', '-'], "").ends_with(ending)) {
        return Err(Error::bad_input(format!(
            "\"{path}\" looks like a key, and settings are stored in every recipe, so it cannot be set here."
        )));
    }
    Ok(())
}

//! The roles that generators fill in a film, and which generator fills each.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use shotlock_macros::named;

use super::{Kind, ModelPreset};
use crate::take::Role;

#[named("a generator's role")]
pub enum GeneratorRole {
    Writer,
    TextToImage,
    ImageFromReferences,
    ImageToVideo,
    TextToVideo,
    Upscaler,
    Music,
    Effects,
}

/// The name of the generator for each role.
pub type Roster = BTreeMap<GeneratorRole, String>;

impl GeneratorRole {
    /// The role that makes a take, with or without pictures to go by.
    pub fn making(role: Role, has_pictures: bool) -> Self {
        match (role, has_pictures) {
            (Role::Keyframe, false) => Self::TextToImage,
            (Role::Keyframe, true) => Self::ImageFromReferences,
            (Role::Clip, false) => Self::TextToVideo,
            (Role::Clip, true) => Self::ImageToVideo,
        }
    }

    /// What the role does, in words that follow "No generator of yours".
    pub fn deed(self) -> &'static str {
        match self {
            Self::Writer => "writes",
            Self::TextToImage => "paints from words",
            Self::ImageFromReferences => "paints from references",
            Self::ImageToVideo => "animates a picture",
            Self::TextToVideo => "makes clips from words",
            Self::Upscaler => "upscales",
            Self::Music => "makes music",
            Self::Effects => "makes sound effects",
        }
    }

    pub fn is_of_pictures(self) -> bool {
        !matches!(self, Self::Writer | Self::Music | Self::Effects)
    }
}

impl ModelPreset {
    /// Whether the model makes stills or clips, and not words or sound.
    pub fn makes_pictures(&self) -> bool {
        self.serves.iter().all(|role| role.is_of_pictures())
    }

    pub fn can_serve(&self, role: GeneratorRole) -> bool {
        if !self.makes_pictures() || !role.is_of_pictures() {
            return self.serves.contains(&role);
        }
        let makes = |role: Role| !self.needs_source() && (self.makes == role || self.makes_both());
        let works_from_words = !self.needs_start && !self.needs_references && self.takes("prompt");
        match role {
            // The animatic stands in wherever a role is empty, so it fills none.
            _ if self.kind == Kind::Animatic => false,
            // A world model makes only driven shots.
            _ if self.kind == Kind::World => false,
            GeneratorRole::TextToImage => makes(Role::Keyframe) && works_from_words,
            GeneratorRole::ImageFromReferences => makes(Role::Keyframe) && self.references > 0,
            GeneratorRole::ImageToVideo => makes(Role::Clip) && (self.takes("start") || self.references > 0),
            GeneratorRole::TextToVideo => makes(Role::Clip) && works_from_words,
            _ => self.needs_source() && self.makes.is_clip(),
        }
    }
}

/// What stands for a generator's name where the endpoint in the settings writes. No generator can have this name.
pub const ENDPOINT: &str = "your endpoint";

/// The generator that would fill a role now.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FilledRole {
    pub role: GeneratorRole,
    pub generator: String,
    /// The title of the model that the generator uses in this role.
    pub model: String,
    pub price: String,
    /// Whether the service has no key to be called with, as after a restart on a machine with no keychain.
    pub lacks_key: bool,
}

/// A server that answered on this machine.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct LocalServer {
    pub program: LocalProgram,
    pub url: String,
    /// The model that it has loaded, or the chat models that it offers.
    pub models: Vec<String>,
}

#[named("a local server")]
pub enum LocalProgram {
    Comfyui,
    Sdcpp,
    Ollama,
    LmStudio,
}

impl LocalProgram {
    pub fn title(self) -> &'static str {
        match self {
            Self::Comfyui => Kind::Comfyui.title(),
            Self::Sdcpp => Kind::Sdcpp.title(),
            Self::Ollama => "Ollama",
            Self::LmStudio => "LM Studio",
        }
    }
}

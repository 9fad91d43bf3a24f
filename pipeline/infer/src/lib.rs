//! The model store, and one module for each model. The only crate that touches ONNX Runtime. Everything here blocks.

mod depth;
pub mod diffusion;
mod dinov2;
mod faces;
mod feature;
mod graph;
pub mod manifest;
mod minilm;
pub mod piper;
pub mod runtime;
mod safetensors;
mod siglip;
mod smolvlm;
mod store;
mod whisper;
pub mod world;

pub use depth::DepthAnything;
pub use dinov2::{Dinov2, PATCH_PIXELS, Patches};
pub use faces::{Face, Faces};
pub use feature::Feature;
pub use minilm::MiniLm;
pub use runtime::Runtime;
pub use siglip::{PHRASES, Siglip};
pub use smolvlm::{Impression, SmolVlm};
pub use store::{ModelStore, sha256};
pub use whisper::Whisper;

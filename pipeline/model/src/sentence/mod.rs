//! Reads a sentence into its six parts.

use std::ops::Range;

use crate::{camera::Camera, shot::{Part, Parts}, time::Rate};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Reading {
    pub parts: Parts,
    /// Where each part stands in the sentence, in bytes, in order and without overlap.
    pub spans: Vec<(Part, Range<usize>)>,
}

pub fn read(sentence: &str, _rate: Rate) -> Reading {
    Reading { parts: Parts { subject: Some(sentence.into()), ..Parts::default() }, spans: Vec::new() }
}

/// Reads the words of a shot's camera part.
pub fn read_camera(_words: &str) -> Camera {
    Camera::default()
}

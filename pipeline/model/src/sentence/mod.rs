//! Reads a sentence into its six parts.
//!
//! The duration is taken out first, so that it cannot sway the rest. Each remaining word then gets one part.

mod assign;
mod camera;
mod grammar;
mod length;
mod lexicon;
mod phrases;
mod speech;
mod tokens;
mod vocabulary;

use std::ops::Range;

pub use camera::read_camera;
pub use speech::{Speech, speeches, spoken_line};
use tokens::{Gap, Word};

use crate::{
    shot::{Part, Parts},
    time::Rate,
};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Reading {
    pub parts: Parts,
    /// Where each part stands in the sentence, in bytes, in order and without overlap.
    pub spans: Vec<(Part, Range<usize>)>,
    /// The bytes of the duration, with its label where it has one.
    pub duration: Option<Range<usize>>,
}

pub fn read(sentence: &str, rate: Rate) -> Reading {
    let mut words = tokens::split(sentence);
    let length = length::take(sentence, &mut words, rate);
    let mut reading = Reading::default();
    let mut previous = None;
    for (word, part) in words.iter().zip(assign::parts(&words)) {
        if let Some(part) = part {
            reading.add(sentence, word, part, previous == Some(part));
        }
        previous = part;
    }
    if let Some(length::Length { seconds, span, label_start }) = length {
        reading.duration = Some(label_start..span.end);
        reading.parts.seconds = Some(seconds);
        let index = reading.spans.partition_point(|(_, other)| other.start < span.start);
        reading.spans.insert(index, (Part::Seconds, span));
    }
    reading
}

impl Reading {
    fn add(&mut self, sentence: &str, word: &Word, part: Part, continues: bool) {
        let text = match part {
            Part::Subject => &mut self.parts.subject,
            Part::Action => &mut self.parts.action,
            Part::Camera => &mut self.parts.camera,
            Part::Environment => &mut self.parts.environment,
            Part::Mood => &mut self.parts.mood,
            Part::Seconds => return,
        }
        .get_or_insert_default();
        match self.spans.last_mut() {
            Some((_, span)) if continues && !word.follows_duration && word.gap != Gap::Bracket => {
                text.push_str(&sentence[span.end..word.span.end]);
                span.end = word.span.end;
            }
            _ => {
                if !text.is_empty() {
                    text.push_str(if continues && !word.opens_clause() { " " } else { ", " });
                }
                text.push_str(&sentence[word.span.clone()]);
                self.spans.push((part, word.span.clone()));
            }
        }
    }
}

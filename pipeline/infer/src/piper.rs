//! Piper's voices. They take phonemes, which come from the program eSpeak NG.

use std::{collections::HashMap, fs, path::Path};

use serde_json::Value;
use shotlock_model::{Error, Result, error::AtPath};
use shotlock_support::program;
use unicode_normalization::UnicodeNormalization;

use crate::{
    ModelStore, Runtime,
    graph::{Array, Graph},
};

const CLAUSE_ENDS: &str = ",;:.!?";
const SENTENCE_GAP_SECONDS: f32 = 0.2;
/// Speech is brought to this level, measured while it sounds. The level is about -18 LUFS.
const LEVEL: f32 = 0.125;
const AUDIBLE_SHARE: f32 = 0.02;

pub struct Piper {
    graph: Graph,
    config: Value,
    ids: HashMap<String, Vec<f32>>,
    pub sample_rate: u32,
}

pub fn phonemes(language: &str, words: &str) -> Result<String> {
    let mut command = program::command("espeak-ng");
    command.args(["-q", "--ipa", "-b", "1", "--stdin", "-v", language]);
    // Double brackets would be read as phonemes.
    let ended = program::output(&mut command, words.replace(['[', ']'], " ").as_bytes()).map_err(|cause| {
        Error::failed(format!("A voice needs eSpeak NG, and espeak-ng could not be run: {cause}. Install it."))
    })?;
    if !ended.status.success() {
        return Err(Error::failed(format!("eSpeak NG failed: {}", String::from_utf8_lossy(&ended.stderr).trim())));
    }
    Ok(String::from_utf8_lossy(&ended.stdout).split_whitespace().collect::<Vec<_>>().join(" "))
}

/// Each clause comes with the mark that ends it, which eSpeak would drop and the voice needs for its tune.
fn clauses(text: &str) -> Vec<(String, Option<char>)> {
    let mut clauses = vec![(String::new(), None)];
    for word in text.split_whitespace() {
        let is_title = ["Mr.", "Mrs.", "Ms.", "Dr.", "St."].contains(&word);
        let mark = word
            .trim_end_matches(['"', '\'', '”', '’', ')'])
            .chars()
            .last()
            .filter(|&c| CLAUSE_ENDS.contains(c) && !is_title);
        clauses.last_mut().into_iter().for_each(|last| *last = (format!("{} {word}", last.0), mark));
        clauses.extend(mark.map(|_| (String::new(), None)));
    }
    clauses.retain(|(words, _)| !words.is_empty());
    clauses
}

impl Piper {
    /// The voice's `.onnx.json` lies beside `model`.
    pub fn load(store: &ModelStore, model: &Path) -> Result<Self> {
        let path = model.with_extension("onnx.json");
        let config: Value = serde_json::from_slice(&fs::read(&path).at(&path)?).unwrap_or_default();
        let ids = serde_json::from_value(config["phoneme_id_map"].clone()).ok();
        let sample_rate = config["audio"]["sample_rate"].as_u64().filter(|rate| (8000..=96_000).contains(rate));
        let (ids, sample_rate) = ids
            .zip(sample_rate)
            .ok_or_else(|| Error::bad_input("it does not describe a Piper voice.").about(path.display()))?;
        Ok(Self { graph: Graph::open(&Runtime::load(store)?, model)?, config, ids, sample_rate: sample_rate as u32 })
    }

    /// Returns mono samples, with no silence at either end.
    pub fn say(&mut self, text: &str) -> Result<Vec<f32>> {
        let language = self.config["espeak"]["voice"].as_str().unwrap_or("en").to_owned();
        let (mut sound, mut sentence, clauses) = (Vec::new(), String::new(), clauses(text));
        for (nth, (words, mark)) in clauses.iter().enumerate() {
            sentence += &format!(" {}{}", phonemes(&language, words)?, mark.map(String::from).unwrap_or_default());
            if nth + 1 == clauses.len() || matches!(mark, Some('.' | '!' | '?')) {
                sound.extend(self.sentence(std::mem::take(&mut sentence).trim())?);
                sound.resize(sound.len() + (SENTENCE_GAP_SECONDS * self.sample_rate as f32) as usize, 0.0);
            }
        }
        let peak = sound.iter().fold(1e-6, |peak: f32, sample| peak.max(sample.abs()));
        let is_audible = |sample: &f32| sample.abs() > AUDIBLE_SHARE * peak;
        let (count, squares) = sound
            .iter()
            .filter(|it| is_audible(it))
            .fold((1.0, 1e-9_f32), |(count, sum), it| (count + 1.0, sum + it * it));
        let (gain, margin) = ((LEVEL * (count / squares).sqrt()).min(0.95 / peak), self.sample_rate as usize / 25);
        let start = sound.iter().position(is_audible).unwrap_or(0).saturating_sub(margin);
        let end = sound.iter().rposition(is_audible).map_or(0, |last| last + margin).min(sound.len());
        Ok(sound[start..end].iter().map(|sample| sample * gain).collect())
    }

    fn sentence(&mut self, phonemes: &str) -> Result<Vec<f32>> {
        let of = |symbol: char| self.ids.get(&symbol.to_string());
        let padded = ['^']
            .into_iter()
            .chain(phonemes.nfd())
            .filter_map(of)
            .flat_map(|ids| ids.iter().chain(of('_').into_iter().flatten()));
        let ids: Vec<_> = padded.chain(of('$').into_iter().flatten()).copied().collect();
        let scale = |name: &str, usual| self.config["inference"][name].as_f64().unwrap_or(usual) as f32;
        // With no noise in the durations, a line is as long each time that it is spoken, and so is the cut.
        let scales = Array::new(&[3], vec![scale("noise_scale", 0.667), scale("length_scale", 1.0), 0.0]);
        let (length, speaker) = (Array::new(&[1], vec![ids.len() as f32]), Array::new(&[1], vec![0.0]));
        let inputs = [
            ("input", &Array::new(&[1, ids.len()], ids)),
            ("input_lengths", &length),
            ("scales", &scales),
            ("sid", &speaker),
        ];
        let [sound] = self.graph.run(&inputs, ["output"], &|| false)?;
        Ok(sound.values)
    }
}

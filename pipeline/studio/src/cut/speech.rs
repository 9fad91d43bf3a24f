//! Spoken lines. Each is kept in the user's cache, under a name that comes from its voice and words.

use std::{
    collections::{BTreeSet, HashMap},
    env, fs,
    path::{Path, PathBuf},
    sync::{Mutex, PoisonError},
};

use shotlock_export::key_of;
use shotlock_infer::{
    Store,
    manifest::{self, MANIFEST, Model},
    piper::Piper,
    runtime,
};
use shotlock_media::{PartialFile, Progress, mark_used};
use shotlock_model::{
    Error, Result,
    cut::{Asset, Line, Spoken},
    id::MediaId,
    shot::check_length,
    words,
};

use super::Bench;
use crate::{Studio, blocking, models, presets, settings};

/// Grows when the same line would be spoken differently.
const VERSION: u32 = 1;
const MODEL_PREFIX: &str = "voice-";
/// In the models' folder, for a person's own Piper voices.
const OWN_VOICES: &str = "voices";

/// The window asks for a cut again with each edit, and must not speak a line twice at once.
static SPEAKING: Mutex<()> = Mutex::new(());

pub(super) fn folder() -> PathBuf {
    settings::cache_folder().unwrap_or_else(env::temp_dir).join("speech")
}

fn shipped(voice: &str) -> Option<&'static Model> {
    manifest::model(&format!("{MODEL_PREFIX}{voice}"))
}

pub(crate) fn licence_of_voice(voice: &str) -> Option<&'static str> {
    shipped(voice).map(|model| model.licence.as_str())
}

pub fn voices() -> Result<Vec<String>> {
    let own = fs::read_dir(models::store()?.folder.join(OWN_VOICES)).into_iter().flatten().flatten();
    let own: BTreeSet<_> =
        own.filter_map(|entry| Some(entry.file_name().to_str()?.strip_suffix(".onnx")?.to_owned())).collect();
    Ok(MANIFEST
        .models
        .iter()
        .filter_map(|model| model.name.strip_prefix(MODEL_PREFIX))
        .map(Into::into)
        .chain(own)
        .collect())
}

/// An empty name stands for none.
pub(crate) fn check_voice(voice: &str) -> Result<()> {
    let (known, voice) = (voices()?, voice.trim());
    if voice.is_empty() || known.iter().any(|name| name == voice) {
        return Ok(());
    }
    Err(Error::not_found(format!("There is no voice \"{voice}\". Use one of: {}.", words::list(known))))
}

fn is_ready(voice: &str, store: &Store) -> bool {
    !runtime::find(store).is_empty() && shipped(voice).is_none_or(|model| store.has(model))
}

fn fetch(voice: &str, progress: &Progress) -> Result<()> {
    if is_ready(voice, &models::store()?) {
        return Ok(());
    }
    models::pull(Some(shipped(voice).map_or(runtime::NAME, |model| &model.name)), progress)
}

fn load(voice: &str) -> Result<Piper> {
    check_voice(voice)?;
    let store = models::store()?;
    match shipped(voice) {
        Some(model) if model.files.iter().all(|file| store.is_sound(model, file)) => {
            Piper::load(&store, &store.path(model, &model.files[0]))
        }
        Some(model) => Err(Error::not_found(format!(
            "the voice {voice} has not been fetched. An export fetches it, and so does `shotlock models pull {}`.",
            model.name
        ))),
        None => Piper::load(&store, &store.folder.join(OWN_VOICES).join(format!("{voice}.onnx"))),
    }
}

fn write_line(piper: &mut Piper, words: &str, path: &Path) -> Result<()> {
    let (samples, file) = (piper.say(words)?, PartialFile::beside(path)?);
    let format = hound::WavSpec {
        channels: 1,
        sample_rate: piper.sample_rate,
        bits_per_sample: 16,
        sample_format: hound::SampleFormat::Int,
    };
    let written = hound::WavWriter::create(file.path(), format).and_then(|mut writer| {
        samples.into_iter().try_for_each(|sample| writer.write_sample((sample * f32::from(i16::MAX)) as i16))?;
        writer.finalize()
    });
    written.map_err(|cause| Error::failed(format!("{} could not be written: {cause}.", path.display())))?;
    file.finish()
}

fn media_of(line: &Line) -> Result<MediaId> {
    format!("{}.wav", key_of(&(VERSION, &line.voice, &line.words)).to_hex()).parse()
}

/// `None` where it has not been spoken yet.
fn recorded(line: &Line) -> Option<Asset> {
    let media = media_of(line).ok()?;
    let path = folder().join(media.file_name());
    mark_used(&path);
    let file = hound::WavReader::open(path).ok()?;
    Some(Asset {
        media,
        name: line.voice.clone(),
        seconds: f64::from(file.duration()) / f64::from(file.spec().sample_rate),
    })
}

pub(super) fn spoken(lines: Vec<Line>) -> Spoken {
    let mut loaded = HashMap::new();
    let mut speak = |line: &Line| {
        let _turn = SPEAKING.lock().unwrap_or_else(PoisonError::into_inner);
        if recorded(line).is_none() {
            let piper = loaded
                .entry(line.voice.clone())
                .or_insert_with(|| load(&line.voice))
                .as_mut()
                .map_err(|error| error.clone())?;
            write_line(piper, &line.words, &folder().join(media_of(line)?.file_name()))?;
        }
        recorded(line).ok_or_else(|| Error::failed("the spoken line could not be read back."))
    };
    lines.into_iter().map(|line| (line.clone(), recorded(&line).map_or_else(|| speak(&line), Ok))).collect()
}

/// The file and the seconds of each line. It fetches the voices that are missing.
pub(crate) fn speak(lines: &[Line], progress: &Progress) -> Result<Vec<(PathBuf, f64)>> {
    const AT_ONCE: usize = 16;
    let unspoken = lines.iter().filter(|line| recorded(line).is_none());
    for voice in BTreeSet::from_iter(unspoken.map(|line| &line.voice)) {
        fetch(voice, progress).map_err(|error| error.about(format!("The voice {voice}")))?;
    }
    let mut sounds = Vec::new();
    for some in lines.chunks(AT_ONCE) {
        progress.step(sounds.len() as u32, lines.len() as u32)?;
        let heard = spoken(some.to_vec());
        for line in some {
            let sound = heard[line].clone().map_err(|error| error.about(format!("“{}”", line.words)))?;
            sounds.push((folder().join(sound.media.file_name()), sound.seconds));
        }
    }
    Ok(sounds)
}

/// Writes a WAV. It blocks, and fetches the voice where that is missing.
pub fn say(voice: &str, words: &str, output: &Path, progress: &Progress) -> Result<()> {
    check_length("line", words)?;
    check_voice(voice)?;
    if output.extension().is_none_or(|ending| !ending.eq_ignore_ascii_case("wav")) {
        return Err(Error::bad_input("end its name with .wav.").about(output.display()));
    }
    fetch(voice, progress)?;
    write_line(&mut load(voice)?, words, output)
}

impl Bench {
    pub fn voices(&self) -> BTreeSet<String> {
        self.edit.lines(&self.material()).into_iter().map(|line| line.voice).collect()
    }

    /// Those that have a line to speak, and cannot yet.
    pub(super) fn lacking_voices(&self) -> BTreeSet<String> {
        let unspoken = self.edit.lines(&self.material()).into_iter().filter(|line| recorded(line).is_none());
        unspoken
            .map(|line| line.voice)
            .filter(|voice| models::store().is_ok_and(|store| !is_ready(voice, &store)))
            .collect()
    }

    pub fn fetch_voices(&self, progress: &Progress) -> Result<()> {
        self.lacking_voices()
            .iter()
            .try_for_each(|voice| fetch(voice, progress).map_err(|error| error.about(format!("The voice {voice}"))))
    }
}

impl Studio {
    pub async fn fetch_voices(&self, cut: &str, progress: &Progress) -> Result<()> {
        let (bench, progress) = (self.bench(Some(cut), presets::platform(None)?).await?, progress.clone());
        blocking(move || bench.fetch_voices(&progress)).await
    }
}

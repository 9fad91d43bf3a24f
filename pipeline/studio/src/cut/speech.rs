//! Spoken lines. Each is kept in the user's cache, under a name that comes from its voice and words.

use std::{
    collections::{BTreeSet, HashMap},
    env, fs,
    path::{Path, PathBuf},
};

use shotlock_api::{FetchVoices, ListVoices, Say, Written};
use shotlock_infer::{
    ModelStore,
    manifest::{self, MANIFEST, Model},
    piper::Piper,
    runtime,
};
use shotlock_macros::handler;
use shotlock_model::{Error, Result, id::MediaId, shot::check_length, words};
use shotlock_support::{PartialFile, Progress, key_of, mark_used};
use shotlock_timeline::cut::{Asset, Line, Spoken};

use super::CutContext;
use crate::{Context, Machine, MachineContext, blocking, models};

/// Raise this number when the same line would be spoken differently, so that cached speech is made again.
const VERSION: u32 = 1;
const MODEL_PREFIX: &str = "voice-";
/// The subfolder of the models' folder that holds a person's own Piper voices.
const OWN_VOICES: &str = "voices";

pub(super) fn folder(machine: &Machine) -> PathBuf {
    machine.cache_folder().unwrap_or_else(env::temp_dir).join("speech")
}

fn shipped(voice: &str) -> Option<&'static Model> {
    manifest::model(&format!("{MODEL_PREFIX}{voice}"))
}

pub(crate) fn licence_of_voice(voice: &str) -> Option<&'static str> {
    shipped(voice).map(|model| model.licence.as_str())
}

pub fn voices(machine: &Machine) -> Result<Vec<String>> {
    let own = fs::read_dir(machine.model_store()?.folder.join(OWN_VOICES)).into_iter().flatten().flatten();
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

#[handler]
fn list_voices(cx: &MachineContext, _: ListVoices) -> Result<Vec<String>> {
    voices(&cx.machine)
}

/// An empty name stands for no voice.
pub(crate) fn check_voice(machine: &Machine, voice: &str) -> Result<()> {
    let (known, voice) = (voices(machine)?, voice.trim());
    if voice.is_empty() || known.iter().any(|name| name == voice) {
        return Ok(());
    }
    Err(Error::not_found(format!("There is no voice \"{voice}\". Use one of: {}.", words::list(known))))
}

fn is_ready(voice: &str, store: &ModelStore) -> bool {
    !runtime::find(store).is_empty() && shipped(voice).is_none_or(|model| store.has(model))
}

fn fetch(machine: &Machine, voice: &str, progress: &Progress) -> Result<()> {
    if is_ready(voice, &machine.model_store()?) {
        return Ok(());
    }
    models::pull(machine, Some(shipped(voice).map_or(runtime::NAME, |model| &model.name)), progress)
}

fn load(machine: &Machine, voice: &str) -> Result<Piper> {
    check_voice(machine, voice)?;
    let store = machine.model_store()?;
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
    write_wav(&piper.say(words)?, piper.sample_rate, path)
}

/// `samples` are mono.
pub(crate) fn write_wav(samples: &[f32], sample_rate: u32, path: &Path) -> Result<()> {
    let file = PartialFile::beside(path)?;
    let format =
        hound::WavSpec { channels: 1, sample_rate, bits_per_sample: 16, sample_format: hound::SampleFormat::Int };
    let written = hound::WavWriter::create(file.path(), format).and_then(|mut writer| {
        samples.iter().try_for_each(|sample| writer.write_sample((sample * f32::from(i16::MAX)) as i16))?;
        writer.finalize()
    });
    written.map_err(|cause| {
        Error::failed(format!("{} could not be written: {cause}.", path.display())).caused_by(cause)
    })?;
    file.finish()
}

fn media_of(line: &Line) -> Result<MediaId> {
    format!("{}.wav", key_of(&(VERSION, &line.voice, &line.words)).to_hex()).parse()
}

/// The cached speech of a line, or `None` where the line has not been spoken yet.
fn recorded(machine: &Machine, line: &Line) -> Option<Asset> {
    let media = media_of(line).ok()?;
    let path = folder(machine).join(media.file_name());
    mark_used(&path);
    let file = hound::WavReader::open(path).ok()?;
    Some(Asset {
        media,
        name: line.voice.clone(),
        seconds: f64::from(file.duration()) / f64::from(file.spec().sample_rate),
    })
}

pub(super) fn spoken(machine: &Machine, lines: Vec<Line>) -> Spoken {
    let mut loaded = HashMap::new();
    let mut speak = |line: &Line| {
        let _turn = machine.turn_to_speak();
        if recorded(machine, line).is_none() {
            let piper = loaded
                .entry(line.voice.clone())
                .or_insert_with(|| load(machine, &line.voice))
                .as_mut()
                .map_err(|error| error.clone())?;
            write_line(piper, &line.words, &folder(machine).join(media_of(line)?.file_name()))?;
        }
        recorded(machine, line).ok_or_else(|| Error::failed("the spoken line could not be read back."))
    };
    lines.into_iter().map(|line| (line.clone(), recorded(machine, &line).map_or_else(|| speak(&line), Ok))).collect()
}

/// Gives the sound file and the length in seconds of each line. Missing voices are fetched first.
pub(crate) fn speak(machine: &Machine, lines: &[Line], progress: &Progress) -> Result<Vec<(PathBuf, f64)>> {
    const AT_ONCE: usize = 16;
    let unspoken = lines.iter().filter(|line| recorded(machine, line).is_none());
    for voice in BTreeSet::from_iter(unspoken.map(|line| &line.voice)) {
        fetch(machine, voice, progress).map_err(|error| error.about(format!("The voice {voice}")))?;
    }
    let mut sounds = Vec::new();
    for some in lines.chunks(AT_ONCE) {
        progress.step(sounds.len() as u32, lines.len() as u32)?;
        let heard = spoken(machine, some.to_vec());
        for line in some {
            let sound = heard[line].clone().map_err(|error| error.about(format!("“{}”", line.words)))?;
            sounds.push((folder(machine).join(sound.media.file_name()), sound.seconds));
        }
    }
    Ok(sounds)
}

#[handler]
fn say(cx: &MachineContext, Say { voice, words, output }: Say) -> Result<Written> {
    let progress = &cx.progress;
    check_length("line", &words)?;
    check_voice(&cx.machine, &voice)?;
    if output.extension().is_none_or(|ending| !ending.eq_ignore_ascii_case("wav")) {
        return Err(Error::bad_input("end its name with .wav.").about(output.display()));
    }
    fetch(&cx.machine, &voice, progress)?;
    write_line(&mut load(&cx.machine, &voice)?, &words, &output)?;
    Ok(Written::at(&output))
}

impl CutContext {
    pub fn voices(&self) -> BTreeSet<String> {
        self.edit.lines(&self.material()).into_iter().map(|line| line.voice).collect()
    }

    /// The voices that have a line to speak, and cannot speak it yet.
    pub(super) fn lacking_voices(&self) -> BTreeSet<String> {
        let unspoken =
            self.edit.lines(&self.material()).into_iter().filter(|line| recorded(&self.store.machine, line).is_none());
        unspoken
            .map(|line| line.voice)
            .filter(|voice| self.store.machine.model_store().is_ok_and(|store| !is_ready(voice, &store)))
            .collect()
    }

    pub fn fetch_voices(&self, progress: &Progress) -> Result<()> {
        self.lacking_voices().iter().try_for_each(|voice| {
            fetch(&self.store.machine, voice, progress).map_err(|error| error.about(format!("The voice {voice}")))
        })
    }
}

#[handler]
async fn fetch_voices(cx: &Context, FetchVoices { cut }: FetchVoices) -> Result<Vec<String>> {
    let progress = &cx.progress;
    let (cut_context, progress) =
        (CutContext::of(&cx.store, cx.snapshot().await?, Some(&cut), None).await?, progress.clone());
    blocking(move || cut_context.fetch_voices(&progress).map(|()| Vec::from_iter(cut_context.voices()))).await
}

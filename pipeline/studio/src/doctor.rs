//! What this machine has, and what it lacks.

use shotlock_api::{Doctor, Program};
use shotlock_macros::handler;
use shotlock_media::{Ffmpeg, transcode};
use shotlock_model::{Error, Result, machine::Diagnosis, words::count};

use crate::{
    Machine, MachineContext, models,
    presets::{self, look_presets},
    programs,
};

#[handler]
fn doctor(cx: &MachineContext, _: Doctor) -> Result<Vec<Diagnosis>> {
    Ok(diagnoses(&cx.machine))
}

pub(crate) fn diagnoses(machine: &Machine) -> Vec<Diagnosis> {
    let ffmpeg = machine.ffmpeg();
    let mut diagnoses = vec![Diagnosis::of(
        "FFmpeg",
        ffmpeg.clone().map(|found| format!("{} at {}", found.version(), found.path().display())),
    )];
    if let Ok(ffmpeg) = &ffmpeg {
        diagnoses.push(Diagnosis::of("H.264", encoder(ffmpeg, "libx264")));
        diagnoses.push(Diagnosis::of("AAC", encoder(ffmpeg, "aac")));
        let hdr = if ffmpeg.has_filter("zscale") {
            "tone-mapped with zscale"
        } else {
            "read as SDR: this FFmpeg has no zscale filter"
        };
        diagnoses.push(Diagnosis::of("HDR footage", Ok(hdr.into())));
        // Only the export for Godot needs Theora, so lacking it is no failure.
        let theora =
            transcode::check_theora(ffmpeg).map_or_else(|error| error.message, |()| "encoded by libtheora".into());
        diagnoses.push(Diagnosis::of("Video for Godot", Ok(theora)));
    }
    diagnoses.push(Diagnosis::of(
        "Settings",
        machine.settings().and(machine.settings_path()).map(|path| path.display().to_string()),
    ));
    diagnoses.push(Diagnosis::of("Models", count_models(machine)));
    // Without speech synthesis only the voices are missing, and a cut that needs them says so.
    let speech = programs::try_out(Program::Espeak)
        .map_or_else(|error| error.message, |()| "spoken with eSpeak NG and Piper".into());
    diagnoses.push(Diagnosis::of("Voices", Ok(speech)));
    diagnoses.push(Diagnosis::of("Presets", count_presets(machine)));
    diagnoses
}

fn encoder(ffmpeg: &Ffmpeg, name: &str) -> Result<String> {
    let missing = || Error::failed(format!("This FFmpeg has no {name} encoder. Install a full build of FFmpeg."));
    ffmpeg.has_encoder(name).then(|| format!("encoded by {name}")).ok_or_else(missing)
}

/// Having no models is not an error: the checks that need them are skipped.
fn count_models(machine: &Machine) -> Result<String> {
    let (listed, store) = (models::list(machine)?, machine.model_store()?);
    if listed.missing_bytes() > 0 {
        return Ok(format!(
            "not all in {}, so their checks are skipped. `shotlock models pull` fetches them",
            listed.folder.display()
        ));
    }
    let device = shotlock_infer::Runtime::load(&store)?.device()?;
    Ok(format!("in {}, run on {device}", listed.folder.display()))
}

fn count_presets(machine: &Machine) -> Result<String> {
    let counts = [
        count(presets::presets(machine)?.len(), "platform"),
        count(look_presets(machine)?.len(), "look"),
        count(crate::generators::model_presets(machine)?.len(), "model"),
        count(crate::starters::templates(machine)?.len(), "template"),
    ];
    Ok(counts.join(", "))
}

//! What this machine has, and what it lacks.

use shotlock_media::Ffmpeg;
use shotlock_model::{Error, Result, machine::Diagnosis, words::count};

use crate::{look_presets, models, presets, settings, templates};

/// Blocks while it runs FFmpeg.
pub fn doctor() -> Vec<Diagnosis> {
    let ffmpeg = settings::ffmpeg();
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
    }
    diagnoses
        .push(Diagnosis::of("Settings", settings::load().and(settings::path()).map(|path| path.display().to_string())));
    diagnoses.push(Diagnosis::of("Models", count_models()));
    // Without it only the voices are missed, which a cut then says.
    let speech = shotlock_infer::piper::phonemes("en", "a")
        .map_or_else(|error| error.message, |_| "spoken with eSpeak NG and Piper".into());
    diagnoses.push(Diagnosis::of("Voices", Ok(speech)));
    diagnoses.push(Diagnosis::of("Presets", count_presets()));
    diagnoses
}

fn encoder(ffmpeg: &Ffmpeg, name: &str) -> Result<String> {
    let missing = || Error::failed(format!("This FFmpeg has no {name} encoder. Install a full build of FFmpeg."));
    ffmpeg.has_encoder(name).then(|| format!("encoded by {name}")).ok_or_else(missing)
}

/// Having none is no fault: their checks are then skipped.
fn count_models() -> Result<String> {
    let (listed, store) = (models::list()?, models::store()?);
    if listed.missing_bytes() > 0 {
        return Ok(format!(
            "not all in {}, so their checks are skipped. `shotlock models pull` fetches them",
            listed.folder.display()
        ));
    }
    let device = shotlock_infer::Runtime::load(&store)?.device()?;
    Ok(format!("in {}, run on {device}", listed.folder.display()))
}

fn count_presets() -> Result<String> {
    let counts = [
        count(presets()?.len(), "platform"),
        count(look_presets()?.len(), "look"),
        count(crate::generators::model_presets()?.len(), "model"),
        count(templates()?.len(), "template"),
    ];
    Ok(counts.join(", "))
}

//! Renders a cut: the picture in cached segments, the sound in one pass, and documents of it. Everything here blocks.

pub mod boards;
pub mod dataset;
mod document;
mod draft_mark;
pub mod editors;
mod figure;
mod folder;
mod outputs;
mod picture;
pub mod play;
pub mod review;
mod segment;
mod sound;
mod text;

use std::{
    fs,
    ops::Range,
    path::{Path, PathBuf},
    thread,
};

use image::RgbImage;
use shotlock_media::{Clip, Ffmpeg, Join, SoundFormat};
use shotlock_model::{
    Error, ErrorCode, Result,
    id::MediaId,
    media::{Region, Size},
    preset::{Encoder, Preset},
};
use shotlock_support::{PartialFile, Progress};
use shotlock_timeline::cut::{Cut, Footage, Stillness, SubjectMap};

pub use self::{
    document::VectorFile,
    folder::{Filled, Folder},
    outputs::{Outputs, versions},
    picture::{Colourist, Cube, Framer, looks_through},
    segment::RENDER_VERSION,
    sound::{Loudness, SoundPart, sound_key, sound_parts, wave_of},
    text::formula::check_latex,
    text::{check_family, check_font},
};

/// The share of the progress, in hundredths, that the picture takes. Joining takes the rest.
const PICTURE_SHARE: u32 = 97;
const SOUND_KBPS: u32 = 256;
const LEAST_SOUND_KBPS: u32 = 48;
/// Under a cap on the file's size, the sound gets at most this share of it.
const SOUND_SHARE: f64 = 0.12;
const FITTING_TRIES: u32 = 5;
/// With fewer bits than this for each pixel, a smaller picture looks better. Conferences ask for 480 rows.
const LEAST_BITS_A_PIXEL: f64 = 0.035;
const LEAST_SIDE: f64 = 480.0;

#[derive(Clone, Copy)]
pub struct Render<'a> {
    pub ffmpeg: &'a Ffmpeg,
    pub cut: &'a Cut,
    pub draft: bool,
    /// The folders in which media ids are file names: the project's, that of spoken lines, and that of slides which
    /// were drawn for this cut.
    pub media: [&'a Path; 3],
    /// Where what was rendered or measured is kept between exports.
    pub cache: &'a Path,
    pub find_subject: fn(&RgbImage) -> Region,
    /// Has the footage's finder look through one block of its take.
    pub map_subjects: &'a (dyn Fn(&Footage, u32) -> Result<Vec<SubjectMap>> + Sync),
    /// The first item that is rendered and the one after the last, where that is not the whole cut.
    pub excerpt: Option<[usize; 2]>,
}

#[derive(Debug, Clone)]
pub struct Rendered {
    pub film: Clip,
    pub segments_rendered: usize,
    /// The cached mix that the film holds.
    pub mix: Option<PathBuf>,
}

/// The kbit/s that the preset's cap on the file's size leaves for this cut.
fn allowance(cut: &Cut, preset: &Preset) -> Option<f64> {
    Some(preset.limits.max_megabytes? * 8000.0 / cut.rate.seconds(cut.frames()) * 0.96)
}

/// The cut's own size, or a smaller one where a cap on the file's size would leave too few bits for it.
pub fn size_within_cap(cut: &Cut, preset: &Preset) -> Size {
    let Some(kbps) = allowance(cut, preset).filter(|_| preset.size.is_none()) else { return cut.size };
    let affordable = (kbps * 1000.0 / cut.rate.fps() / LEAST_BITS_A_PIXEL / cut.size.pixels() as f64).sqrt();
    let scale = affordable.max(LEAST_SIDE / f64::from(cut.size.width.min(cut.size.height))).min(1.0);
    let side = |side: u32| (f64::from(side) * scale / 2.0).round() as u32 * 2;
    Size::new(side(cut.size.width), side(cut.size.height))
}

impl Render<'_> {
    /// Writes the film straight into `path`, which is a [`PartialFile`]'s, so that it can be checked before it is named.
    pub fn write(
        &self,
        preset: &Preset,
        encoder: &Encoder,
        disclosure: Option<&str>,
        path: &Path,
        progress: &Progress,
    ) -> Result<Rendered> {
        let mut encoder = encoder.clone();
        PartialFile::sweep(&self.cache.join("segments"));
        let allowance = allowance(self.cut, preset);
        let most_kbps = preset.sound_kbps.unwrap_or(SOUND_KBPS).clamp(LEAST_SOUND_KBPS, SOUND_KBPS);
        let sound_kbps = allowance
            .map_or(most_kbps, |all| ((all * SOUND_SHARE) as u32 / 16 * 16).clamp(LEAST_SOUND_KBPS, most_kbps));
        let format = if encoder == Encoder::Prores { SoundFormat::Wav(24) } else { SoundFormat::Aac(sound_kbps) };
        let format = Some(format).filter(|_| self.cut.has_sound() && encoder != Encoder::Gif);
        let mut kbps = allowance.map(|all| all - format.map_or(0.0, |_| sound_kbps.into()));
        let mut tries = 0;
        loop {
            // A bit rate above what any film of this size uses needs no cap. The cap is rounded to steps, so that it
            // survives a small trim.
            let cap = kbps.filter(|kbps| kbps * 1000.0 < self.cut.size.pixels() as f64 * self.cut.rate.fps() * 4.0);
            if let (Encoder::H264 { max_rate, .. }, Some(cap)) = (&mut encoder, cap) {
                let stepped = 1.04_f64.powf(cap.max(8.0).log(1.04).floor()) as u32;
                *max_rate = Some(max_rate.map_or(stepped, |own| own.min(stepped)));
            }
            let rendered = self.write_into(
                &encoder,
                format.zip(Some(Loudness::of(preset))),
                preset.no_edit_list,
                disclosure,
                path,
                progress,
            )?;
            let bytes = rendered.film.info.file.as_ref().map_or(0.0, |file| file.bytes as f64);
            let excess = preset.limits.max_megabytes.map_or(0.0, |most| bytes / 1e6 / most);
            tries += 1;
            if excess <= 1.0 || tries == FITTING_TRIES || !matches!(encoder, Encoder::H264 { .. }) {
                return Ok(rendered);
            }
            kbps = kbps.map(|kbps| kbps / excess * 0.9);
        }
    }

    fn write_into(
        &self,
        encoder: &Encoder,
        sound: Option<(SoundFormat, Loudness)>,
        no_edit_list: bool,
        disclosure: Option<&str>,
        path: &Path,
        progress: &Progress,
    ) -> Result<Rendered> {
        self.check_tone_mapping()?;
        let (folder, scenes) =
            (self.cache.join("segments"), Vec::from_iter(self.items().map(|index| self.cut.scene(index))));
        let segments: Vec<_> = scenes.iter().map(|scene| self.segment(scene, encoder)).collect();
        let paths: Vec<_> = segments.iter().map(|segment| folder.join(&segment.file_name)).collect();
        let kept: Vec<_> =
            paths.iter().cloned().chain(sound.map(|(format, loudness)| self.mix_path(format, loudness))).collect();
        let had_some = kept.iter().any(|path| path.exists());
        let attempt = || {
            // The mix keeps one core busy at most, so it is made while the picture is.
            let (segments_rendered, sound) = thread::scope(|scope| {
                let of_sound = progress.unseen();
                let mixing = scope
                    .spawn(move || sound.map(|(format, loudness)| self.mixed(format, loudness, &of_sound)).transpose());
                let rendered = self.render_segments(&scenes, &paths, encoder, &progress.part(0, PICTURE_SHARE, 100));
                Result::<_>::Ok((rendered?, mixing.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?))
            })?;
            let join = Join {
                no_edit_list,
                folder: &folder,
                segments: &segments,
                rate: self.cut.rate,
                encoder,
                sound: sound.as_deref(),
                comment: Stillness::of(self.cut).note().filter(|_| self.excerpt.is_none()),
                description: disclosure,
            };
            let film = join.write(self.ffmpeg, path)?;
            progress.step(1, 1).map(|()| Rendered { film, segments_rendered, mix: sound })
        };
        match attempt() {
            // The cache is open to anyone, so a film that does not add up gets one more try from fresh segments.
            Err(error) if had_some && error.code == ErrorCode::Failed => {
                kept.iter().for_each(|path| drop(fs::remove_file(path)));
                attempt()
            }
            outcome => outcome,
        }
    }

    /// HDR that is not tone-mapped comes out grey and flat, which is allowed only in a draft.
    fn check_tone_mapping(&self) -> Result<()> {
        let hdr = self.cut.clips().find(|item| item.source.iter().any(|source| source.info.colour.hdr));
        match hdr.filter(|_| !self.draft && !self.ffmpeg.has_filter("zscale")) {
            Some(item) => {
                let cause = "it is HDR, and this FFmpeg has no zscale filter to convert that. Install a full build.";
                Err(Error::new(ErrorCode::NoFfmpeg, cause).about(item.naming()))
            }
            None => Ok(()),
        }
    }

    fn items(&self) -> Range<usize> {
        self.excerpt.map_or(0..self.cut.items.len(), |[first, end]| first..end)
    }

    /// The frames of the cut that are rendered.
    fn frames(&self) -> Range<u32> {
        let start_of = |index: usize| self.cut.items.get(index).map_or(self.cut.frames(), |item| item.start);
        start_of(self.items().start)..start_of(self.items().end)
    }

    pub fn clip_of(&self, footage: &Footage) -> Clip {
        Clip { path: self.path_of(&footage.media), info: footage.info.clone() }
    }

    fn path_of(&self, media: &MediaId) -> PathBuf {
        let [stored, made @ ..] = self.media.map(|folder| folder.join(media.file_name()));
        made.into_iter().find(|path| !stored.exists() && path.exists()).unwrap_or(stored)
    }
}

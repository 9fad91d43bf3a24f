//! Finding FFmpeg and starting it safely.

use std::{
    ffi::OsString,
    path::{Path, PathBuf},
    process::Command,
    sync::{Arc, OnceLock},
};

use shotlock_model::{Error, ErrorCode, Result};
use shotlock_support::program;

use crate::child::{Child, Exit};

const OLDEST_VERSION: (u32, u32) = (5, 1);

/// Homebrew's `ffmpeg` lacks Theora and zscale. Its `ffmpeg-full` has them, but is never linked onto `PATH`.
const FULL_BUILD_FOLDERS: &[&str] = if cfg!(target_os = "macos") {
    &["/opt/homebrew/opt/ffmpeg-full/bin", "/usr/local/opt/ffmpeg-full/bin"]
} else {
    &[]
};

/// Formats that are lists of other files or addresses, or that read any text as a video.
const REFUSED_FORMATS: &[&str] = &[
    "concat",
    "hls",
    "dash",
    "imf",
    "sdp",
    "rtp",
    "rtsp",
    "sap",
    "lavfi",
    "avisynth",
    "vapoursynth",
    "tty",
    "bin",
    "idf",
    "adf",
];

/// The `ffmpeg` and `ffprobe` programs.
#[derive(Debug, Clone)]
pub struct Ffmpeg(Arc<Programs>);

#[derive(Debug)]
struct Programs {
    ffmpeg: PathBuf,
    ffprobe: PathBuf,
    version: String,
    /// The names of the formats are separated by commas.
    readable_formats: String,
    filters: OnceLock<String>,
}

impl Ffmpeg {
    /// `chosen` is the program or its folder. With none, Homebrew's full build, `PATH` and then the usual folders are tried.
    pub fn locate(chosen: Option<&Path>) -> Result<Self> {
        let (ffmpeg, ffprobe) = match chosen {
            Some(chosen) => programs_at(chosen).ok_or_else(|| {
                missing(format!(
                    "The ffmpeg setting is {}, but ffmpeg and ffprobe are not both there.",
                    chosen.display()
                ))
            })?,
            None => (FULL_BUILD_FOLDERS.iter().map(PathBuf::from).chain(program::search_folders()))
                .find_map(|folder| programs_at(&folder))
                .ok_or_else(|| missing("FFmpeg was not found.".into()))?,
        };
        // One run gives both the version, in its banner, and the formats.
        let (formats, exit) = Child::output(Command::new(&ffmpeg).arg("-demuxers"))?;
        let version = exit.complaints.iter().find_map(|line| line.strip_prefix("ffmpeg version ")?.split(' ').next());
        let version =
            version.ok_or_else(|| missing(format!("{} does not run as FFmpeg.", ffmpeg.display())))?.to_owned();
        if release_number(&version).is_some_and(|number| number < OLDEST_VERSION) {
            return Err(missing(format!("{} is FFmpeg {version}, which is too old.", ffmpeg.display())));
        }
        let readable_formats = readable_formats(&String::from_utf8_lossy(&formats));
        Ok(Self(Arc::new(Programs { ffmpeg, ffprobe, version, readable_formats, filters: OnceLock::new() })))
    }

    pub fn path(&self) -> &Path {
        &self.0.ffmpeg
    }

    pub fn version(&self) -> &str {
        &self.0.version
    }

    pub fn has_encoder(&self, name: &str) -> bool {
        self.listing("-encoders").split_whitespace().any(|word| word == name)
    }

    pub fn has_filter(&self, name: &str) -> bool {
        self.0.filters.get_or_init(|| self.listing("-filters")).split_whitespace().any(|word| word == name)
    }

    /// The error for a file that FFmpeg cannot read but that may well be whole. It quotes what FFmpeg said.
    pub(crate) fn cannot_read(&self, what: &str, exit: &Exit) -> Error {
        let said = exit.complaints.first().map(|said| format!(" ({})", said.trim_end_matches('.'))).unwrap_or_default();
        Error::bad_media(format!(
            "FFmpeg {} cannot read {what}{said}. Save it as PNG or JPEG, or install another FFmpeg.",
            self.version()
        ))
    }

    fn listing(&self, flag: &str) -> String {
        Child::output(self.command().arg(flag))
            .map(|(printed, _)| String::from_utf8_lossy(&printed).into())
            .unwrap_or_default()
    }

    pub(crate) fn command(&self) -> Command {
        let mut command = Command::new(&self.0.ffmpeg);
        command.args(["-hide_banner", "-nostdin", "-nostats", "-v", "error", "-y"]);
        command
    }

    pub(crate) fn probe_command(&self) -> Command {
        let mut command = Command::new(&self.0.ffprobe);
        command.args(["-hide_banner", "-v", "warning"]);
        command
    }

    /// The arguments that open a user's file, and nothing that the file points to.
    pub(crate) fn input(&self, path: &Path) -> Vec<OsString> {
        let guards = ["-protocol_whitelist", "file", "-format_whitelist", &self.0.readable_formats, "-i"];
        guards.into_iter().map(Into::into).chain([file_argument(path)]).collect()
    }

    /// As [`Self::input`], with the decoder that keeps the clip's transparency.
    pub(crate) fn picture_input(&self, clip: &crate::Clip) -> Vec<OsString> {
        let decoder = self.alpha_decoder(&clip.info.codec).filter(|_| clip.info.alpha);
        decoder.into_iter().flat_map(|decoder| ["-c:v".into(), decoder.into()]).chain(self.input(&clip.path)).collect()
    }

    /// FFmpeg's own decoders for these codecs drop the alpha channel, so another decoder is needed.
    pub(crate) fn alpha_decoder(&self, codec: &str) -> Option<&'static str> {
        let known = [("vp8", "libvpx"), ("vp9", "libvpx-vp9")];
        known
            .into_iter()
            .find(|&(name, library)| name == codec && self.has_encoder(library))
            .map(|(_, library)| library)
    }
}

/// With `file:` in front, a colon or a leading dash in a name is only part of the name.
pub(crate) fn file_argument(path: &Path) -> OsString {
    let mut argument = OsString::from("file:");
    argument.push(path);
    argument
}

fn missing(cause: String) -> Error {
    let (major, minor) = OLDEST_VERSION;
    Error::new(
        ErrorCode::NoFfmpeg,
        format!(
            "{cause} Install FFmpeg {major}.{minor} or later, or say where it is: in the window's settings, or with \
             `shotlock settings set ffmpeg=PATH`."
        ),
    )
}

fn programs_at(place: &Path) -> Option<(PathBuf, PathBuf)> {
    let ffmpeg =
        if place.is_dir() { program::find_in(place, "ffmpeg")? } else { place.is_file().then(|| place.into())? };
    let ffprobe = program::find_in(ffmpeg.parent()?, "ffprobe")?;
    Some((ffmpeg, ffprobe))
}

/// `None` for a build from FFmpeg's main branch, which has no release number.
fn release_number(version: &str) -> Option<(u32, u32)> {
    let (major, rest) = version.trim_start_matches('n').split_once('.')?;
    Some((major.parse().ok()?, rest.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()?))
}

/// Reads rows such as ` D  mov,mp4   QuickTime`. Later versions mark devices with a `d` after the `D`.
fn readable_formats(listing: &str) -> String {
    let rows = listing.lines().skip_while(|line| !line.trim_start().starts_with("--")).skip(1);
    let names = rows.filter_map(|row| row.split_whitespace().nth(1)).filter(|&name| name != "d");
    names.filter(|names| !names.split(',').any(|name| REFUSED_FORMATS.contains(&name))).collect::<Vec<_>>().join(",")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn release_numbers_read_from_every_style_of_build() {
        let numbers = ["5.1.9-0+deb12u1", "n7.1-static", "4.4", "N-110000-gabcdef"].map(release_number);
        assert_eq!(numbers, [Some((5, 1)), Some((7, 1)), Some((4, 4)), None]);
    }

    #[test]
    fn playlists_and_devices_are_not_readable() {
        let listing = "Formats:\n D.. = Demuxing\n ---\n D   avi  AVI\n D   hls  Apple\n D d x11grab  X11\n D   mov,mp4  QuickTime\n";
        assert_eq!(readable_formats(listing), "avi,mov,mp4");
    }
}

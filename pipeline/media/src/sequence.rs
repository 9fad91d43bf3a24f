//! Numbered image sequences, as renderers write them.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use shotlock_model::{
    Error, Result,
    time::{Rate, greatest_common_divisor},
};

use crate::{Clip, Ffmpeg, Frame, Progress, VideoWriter, clip::scratch_file, still};

const PICTURE_EXTENSIONS: &[&str] =
    &["png", "jpg", "jpeg", "tif", "tiff", "exr", "dpx", "tga", "bmp", "webp", "ppm", "qoi"];
/// Numbers sparser than one in this many are names, such as seeds or dates, and not frames.
const SPARSEST: u64 = 2;

/// Pictures in one folder whose names differ only in their last number.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Sequence {
    /// The shared name, with `#` for the number.
    pub name: String,
    frames: BTreeMap<u64, PathBuf>,
}

/// Splits `files` into sequences of at least `fewest` pictures, and the files that belong to none, in their order.
pub fn group(files: &[PathBuf], fewest: usize) -> (Vec<Sequence>, Vec<PathBuf>) {
    let mut by_name = BTreeMap::<_, BTreeMap<_, _>>::new();
    for file in files {
        if let Some((name, number)) = split_number(file) {
            by_name.entry((file.parent(), name)).or_default().insert(number, file.clone());
        }
    }
    let sequences: Vec<_> = (by_name.into_iter().map(|((_, name), frames)| Sequence { name, frames }))
        .filter(|sequence| {
            sequence.frames.len() >= fewest && sequence.length() <= sequence.frames.len() as u64 * SPARSEST
        })
        .collect();
    let grouped: std::collections::HashSet<_> = sequences.iter().flat_map(Sequence::files).collect();
    let loose = files.iter().filter(|file| !grouped.contains(file.as_path())).cloned().collect();
    (sequences, loose)
}

/// `shot_0012.png` is (`shot_#.png`, 12).
fn split_number(file: &Path) -> Option<(String, u64)> {
    let (stem, extension) = (file.file_stem()?.to_str()?, file.extension()?.to_str()?);
    let (numbered, tail) = stem.split_at(stem.rfind(|c: char| c.is_ascii_digit())? + 1);
    let head = numbered.trim_end_matches(|c: char| c.is_ascii_digit());
    let number = numbered[head.len()..].parse().ok()?;
    PICTURE_EXTENSIONS
        .contains(&extension.to_lowercase().as_str())
        .then(|| (format!("{head}#{tail}.{extension}"), number))
}

impl Sequence {
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.frames.values().map(PathBuf::as_path)
    }

    /// How many numbers are skipped. The picture before each gap is held over it.
    pub fn missing(&self) -> u64 {
        self.length().saturating_sub(self.frames.len() as u64)
    }

    /// Each picture's place. Numbers that go up in twos or tens count as one frame each.
    fn places(&self) -> impl Iterator<Item = u64> {
        let first = self.frames.keys().next().copied().unwrap_or_default();
        let step = self.frames.keys().fold(0, |step, number| greatest_common_divisor(step, number - first)).max(1);
        self.frames.keys().map(move |number| (number - first) / step)
    }

    fn length(&self) -> u64 {
        self.places().last().map_or(0, |last| last.saturating_add(1))
    }

    /// Encodes the pictures as a clip in `scratch`.
    pub fn to_clip(&self, ffmpeg: &Ffmpeg, rate: Rate, scratch: &Path, progress: &Progress) -> Result<Clip> {
        let output = scratch_file(scratch, ".mp4")?;
        let read = |file: &Path| read_frame(ffmpeg, file, scratch).map_err(|error| error.about(file.display()));
        let size = read(self.files().next().ok_or_else(|| Error::bad_media("it has no frames."))?)?.size();
        let mut writer = VideoWriter::intermediate(ffmpeg, size, rate, &output)?;
        for (file, end) in self.files().zip(self.places().skip(1).chain([self.length()])) {
            progress.step(writer.frames(), self.length() as u32)?;
            let frame = read(file)?;
            if frame.size() != size {
                let cause = format!("it is {}, but the sequence starts at {size}. Add them as stills.", frame.size());
                return Err(Error::bad_media(cause).about(file.display()));
            }
            while u64::from(writer.frames()) < end {
                writer.write(&frame)?;
            }
        }
        writer.finish()
    }
}

fn read_frame(ffmpeg: &Ffmpeg, file: &Path, scratch: &Path) -> Result<Frame> {
    let picture = still::load(file).or_else(|refusal| {
        let converted = Clip::open(ffmpeg, file, scratch).ok().filter(|clip| clip.path != file).ok_or(refusal)?;
        let picture = still::load(&converted.path);
        let _ = std::fs::remove_file(converted.path);
        picture
    })?;
    Ok(Frame::from_rgb(&picture))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn grouped(names: &[&str], fewest: usize) -> (Vec<Sequence>, Vec<PathBuf>) {
        group(&names.iter().map(PathBuf::from).collect::<Vec<_>>(), fewest)
    }

    #[test]
    fn frames_are_ordered_by_number_and_other_files_stay_loose() {
        let (sequences, loose) = grouped(&["f10.png", "f9.png", "take1.mp4", "take2.mp4", "f8.png", "poster.png"], 2);
        assert_eq!(sequences[0].files().collect::<Vec<_>>(), ["f8.png", "f9.png", "f10.png"].map(Path::new));
        assert_eq!(loose, ["take1.mp4", "take2.mp4", "poster.png"].map(PathBuf::from));
    }

    #[test]
    fn gaps_are_counted_but_a_steady_step_is_no_gap() {
        assert_eq!(grouped(&["a1.png", "a2.png", "a5.png"], 2).0[0].missing(), 2);
        assert_eq!(grouped(&["a10.png", "a20.png", "a30.png"], 2).0[0].missing(), 0);
    }

    #[test]
    fn seeds_in_names_make_no_sequence() {
        assert_eq!(grouped(&["fox_7.png", "fox_90210.png", "fox_18446744073709551615.png"], 2).0, []);
    }
}

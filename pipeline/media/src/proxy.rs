//! Small copies for the window, in formats that every web view shows.

use std::{fs::File, io::Read, path::Path};

use image::RgbImage;
use shotlock_model::{
    Error, Result,
    media::{PACK_FRAMES, Size},
    time::Rate,
};

use crate::{
    Clip, Decode, Ffmpeg, FrameReader, PartialFile, SAMPLE_RATE, child::Child, decode::filters, ffmpeg::file_argument,
    sound::sound_command, still,
};

const JPEG_QUALITY: u8 = 90;
/// FFmpeg's JPEGs carry no metadata here, so these bytes stand only at the end of each.
const END_OF_JPEG: [u8; 2] = [0xFF, 0xD9];
/// A seek aims this far before the first frame wanted, which may lean on frames before its keyframe.
const SEEK_MARGIN_S: f64 = 2.0;

/// Writes one frame, counted at `rate`, as a JPEG no larger than `bounds`. Past the end it is the last frame.
pub fn picture(ffmpeg: &Ffmpeg, clip: &Clip, rate: Rate, frame: u32, bounds: Size, output: &Path) -> Result<()> {
    PartialFile::write(output, &jpegs(ffmpeg, clip, rate, frame, 1, bounds)?)
}

/// Writes a still as a JPEG no larger than `bounds`.
pub fn thumbnail(path: &Path, bounds: Size, output: &Path) -> Result<()> {
    PartialFile::write(output, &jpeg_of_still(path, bounds)?)
}

/// Writes a pack, as [`PACK_FRAMES`] describes it, that starts at frame `first`, counted at `rate`.
pub fn frames(ffmpeg: &Ffmpeg, clip: &Clip, rate: Rate, first: u32, bounds: Size, output: &Path) -> Result<()> {
    let mut pack = jpegs(ffmpeg, clip, rate, first, PACK_FRAMES, bounds)?;
    let ends: Vec<u32> =
        pack.windows(2).zip(2..).filter(|(pair, _)| *pair == END_OF_JPEG).map(|(_, end)| end).collect();
    let index = ends.into_iter().chain(std::iter::repeat(0)).take(PACK_FRAMES as usize);
    pack.extend(index.flat_map(u32::to_le_bytes));
    PartialFile::write(output, &pack)
}

/// Writes the sound as a stereo WAV that starts with the first picture and ends with the last.
pub fn sound(ffmpeg: &Ffmpeg, clip: &Clip, output: &Path) -> Result<()> {
    if clip.info.sound.is_none() {
        return Err(Error::not_found("it has no sound."));
    }
    let (file, mut command) = (PartialFile::beside(output)?, sound_command(ffmpeg, clip, 2, SAMPLE_RATE));
    command.args(["-t", &format!("{:.3}", clip.info.seconds), "-f", "wav"]).arg(file_argument(file.path()));
    Child::output(&mut command)?.1.into_result()?;
    file.finish()
}

/// At least one JPEG and at most `count`, one after another.
fn jpegs(ffmpeg: &Ffmpeg, clip: &Clip, rate: Rate, first: u32, count: u32, bounds: Size) -> Result<Vec<u8>> {
    if clip.info.still {
        return jpeg_of_still(&clip.path, bounds);
    }
    let mut command = ffmpeg.command();
    let seek_s = rate.seconds(first) - SEEK_MARGIN_S;
    let from_zero = if seek_s > 0.0 && is_indexed(&clip.path) {
        // The file's own times are kept, so that the frames are those that decoding from the start gives.
        let start_s = clip.info.start_seconds;
        command.args([
            "-copyts",
            "-noaccurate_seek",
            "-seek_timestamp",
            "1",
            "-ss",
            &format!("{:.6}", start_s + seek_s),
        ]);
        format!("setpts=PTS-round({start_s:.6}/TB)")
    } else {
        "setpts=PTS-STARTPTS".into()
    };
    let decode = Decode::within(&clip.info, bounds);
    let (to_yuv, matrix) = filters(ffmpeg, &clip.info, decode);
    // JPEG is full-range BT.601.
    let graph = format!(
        "{from_zero},fps={rate}:eof_action=pass,trim=start_pts={first},{to_yuv},\
         scale=in_color_matrix={matrix}:out_color_matrix=bt601:in_range=tv:out_range=pc:flags=accurate_rnd,format=yuvj420p"
    );
    command.args(["-reinit_filter", "0"]).args(ffmpeg.picture_input(clip));
    command.args(["-map", "0:V:0", "-vf", &graph, "-fps_mode", "passthrough", "-frames:v", &count.to_string()]);
    // Fitted Huffman tables take a third longer, to save a twentieth of the bytes.
    command.args(["-c:v", "mjpeg", "-q:v", "3", "-huffman", "default", "-bitexact", "-f", "mjpeg", "pipe:1"]);
    let (jpegs, exit) = Child::output(&mut command)?;
    exit.into_result()
        .map_err(|_| Error::bad_media("The file is damaged, or is no longer the clip that was added."))?;
    if !jpegs.is_empty() {
        return Ok(jpegs);
    }
    // A file can hold fewer frames than it claims.
    jpeg_of(&FrameReader::frame_at(ffmpeg, clip, Decode { rate: Some(rate), ..decode }, first)?.to_rgb())
}

/// MP4, QuickTime and Matroska list their keyframes. In the rest, a seek can land after its aim.
fn is_indexed(path: &Path) -> bool {
    let mut head = [0; 8];
    File::open(path).and_then(|mut file| file.read_exact(&mut head)).is_ok()
        && (head.ends_with(b"ftyp") || head.starts_with(&[0x1A, 0x45, 0xDF, 0xA3]))
}

fn jpeg_of_still(path: &Path, bounds: Size) -> Result<Vec<u8>> {
    let picture = still::load(path)?;
    jpeg_of(&still::resize(&picture, still::size_of(&picture).shrunk_to(bounds))?)
}

fn jpeg_of(picture: &RgbImage) -> Result<Vec<u8>> {
    still::jpeg(picture, JPEG_QUALITY)
}

#[cfg(test)]
mod tests {
    use std::{fs, process::Command};

    use super::*;

    const SIZE: Size = Size::new(32, 32);

    /// Each JPEG's brightness, in the order of the index.
    fn levels_in(pack: &[u8]) -> Vec<u8> {
        let index = &pack[pack.len() - PACK_FRAMES as usize * size_of::<u32>()..];
        let ends = index.as_chunks().0.iter().map(|&end| u32::from_le_bytes(end) as usize).take_while(|&end| end > 0);
        let jpegs = ends.scan(0, |start, end| Some(&pack[std::mem::replace(start, end)..end]));
        jpegs.map(|jpeg| image::load_from_memory(jpeg).unwrap().to_luma8().get_pixel(16, 16)[0]).collect()
    }

    #[test]
    fn packs_hold_the_frames_that_an_export_would_use() {
        let (ffmpeg, folder) = (Ffmpeg::locate(None).unwrap(), tempfile::tempdir().unwrap());
        let (rate, pack): (Rate, _) = ("23.976".parse().unwrap(), folder.path().join("pack"));
        for (name, own_rate) in [("seeks.mp4", "60"), ("seeks.mkv", "29.97"), ("reads-through.ts", "12")] {
            let (path, graph) =
                (folder.path().join(name), format!("color=s={SIZE}:r={own_rate}:d=9,geq=20+mod(N*37\\,200):128:128"));
            let mut make = Command::new("ffmpeg");
            make.args(["-v", "error", "-f", "lavfi", "-i", &graph, "-g", "25", "-output_ts_offset", "3.21"]);
            assert!(make.args(["-c:v", "libx264", "-crf", "5"]).arg(&path).status().unwrap().success());
            let clip = Clip { info: crate::probe::probe(&ffmpeg, &path).unwrap(), path };

            let mut reader =
                FrameReader::open(&ffmpeg, &clip, Decode { size: SIZE, rate: Some(rate), limit: None }).unwrap();
            let exported: Vec<_> =
                std::iter::from_fn(|| Some(reader.next_frame().unwrap()?.to_rgb().get_pixel(16, 16)[1])).collect();
            let levels_from = |first| {
                frames(&ffmpeg, &clip, rate, first, SIZE, &pack).unwrap();
                levels_in(&fs::read(&pack).unwrap())
            };
            let packed = [0, PACK_FRAMES, 2 * PACK_FRAMES].map(levels_from).concat();
            // The third pack lies past the end, and holds the last frame.
            assert_eq!(packed.len(), exported.len() + 1, "{name}");
            let expected = exported.iter().chain(exported.last());
            assert!(
                packed.iter().zip(expected).all(|(a, b)| a.abs_diff(*b) < 5),
                "{name}: {packed:?} for {exported:?}"
            );
        }
    }
}

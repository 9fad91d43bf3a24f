//! Reading a clip's frames.

use std::{env, fs::File, io::Read, process::Command};

use shotlock_model::{
    Error, Result,
    error::AtPath,
    media::{Matrix, MediaInfo, Size},
    time::Rate,
};
use tempfile::TempPath;

use crate::{Clip, Ffmpeg, Frame, child::Child, colour, ffmpeg::file_argument, seek::skipping, still};

/// A picture that shrinks by this much is averaged, which looks the same and takes half the time.
const AVERAGED_SHRINK: u32 = 4;
/// This many rows are sampled at the clip's own sharpness, in at most `MOST_STRIPS` strips as wide as the frame.
const SAMPLED_ROWS: u32 = 24;
const MOST_STRIPS: u32 = 6;
/// Rows of a clip that is several times this long skip pixels, as a screen of this size would.
const SCREEN_PIXELS: u32 = 1920;

#[derive(Debug, Clone, Copy)]
pub struct Decode {
    /// Frames are stretched to this size. [`Size::fitted_in`] keeps the clip's shape.
    pub size: Size,
    /// Frames are dropped or repeated to run at this rate. With `None`, each of the clip's own frames comes once.
    pub rate: Option<Rate>,
    /// Decoding stops after this many frames.
    pub limit: Option<u32>,
}

impl Decode {
    /// Each of the clip's own frames, no larger than `bounds`.
    pub fn within(info: &MediaInfo, bounds: Size) -> Self {
        Self { size: info.size.shrunk_to(bounds), rate: None, limit: None }
    }
}

/// Some of a clip's own frames, at a size of their own.
#[derive(Debug, Clone)]
pub struct Selection {
    /// The frame numbers are in order, and none is repeated.
    pub numbers: Vec<u32>,
    pub size: Size,
}

/// Gives upright BT.709 frames of any clip. A still gives one.
pub struct FrameReader {
    source: Source,
    frame: Frame,
    rows: Option<Frame>,
    complaint: Option<String>,
    selected: Option<Selected>,
}

/// Where the same decode writes the frames of a [`Selection`].
struct Selected {
    path: TempPath,
    size: Size,
    matrix: Matrix,
}

enum Source {
    Still,
    Stream(Child, Matrix),
    Ended,
}

impl FrameReader {
    pub fn open(ffmpeg: &Ffmpeg, clip: &Clip, decode: Decode) -> Result<Self> {
        Self::start(ffmpeg, clip, decode, false, None, 0)
    }

    /// Opens the clip as if `first` frames had already been read. `decode` must have a rate.
    pub fn open_at(ffmpeg: &Ffmpeg, clip: &Clip, decode: Decode, first: u32) -> Result<Self> {
        let mut reader = Self::start(ffmpeg, clip, decode, false, None, first.saturating_sub(1))?;
        // A file can hold fewer frames than it claims, and then its last one is wanted.
        if first > 0 && reader.next_frame()?.is_none() {
            reader = Self::open(ffmpeg, clip, decode)?;
            (0..first).try_for_each(|_| reader.next_frame().map(drop))?;
        }
        Ok(reader)
    }

    /// Also keeps some rows of each frame unscaled, since a small frame cannot tell how sharp the clip is.
    /// [`Self::selected`] gives the frames of `selection`, once the last frame has been read.
    pub fn with_rows(ffmpeg: &Ffmpeg, clip: &Clip, decode: Decode, selection: Option<&Selection>) -> Result<Self> {
        Self::start(ffmpeg, clip, decode, true, selection, 0)
    }

    fn start(
        ffmpeg: &Ffmpeg,
        clip: &Clip,
        decode: Decode,
        with_rows: bool,
        selection: Option<&Selection>,
        first: u32,
    ) -> Result<Self> {
        let frame = Frame::black(decode.size);
        if clip.info.still {
            let frame = Frame::from_rgb(&still::resize(&still::load(&clip.path)?, frame.size())?);
            return Ok(Self { source: Source::Still, frame, rows: None, complaint: None, selected: None });
        }
        let decode = Decode { size: frame.size(), ..decode };
        let strips = with_rows.then(|| (row_width(&clip.info) / decode.size.width).clamp(1, MOST_STRIPS));
        let rows = strips.map(|strips| Frame::black(Size::new(decode.size.width, strips * SAMPLED_ROWS)));
        let mut command = ffmpeg.command();
        let timing = match decode.rate {
            Some(rate) => skipping(&mut command, clip, rate, first),
            None => whole_frames(&clip.info).into(),
        };
        let (filters, matrix) = graph(ffmpeg, &clip.info, decode.size, strips, "yuv420p");
        let limit = decode.limit.map(|limit| limit.saturating_sub(first).max(1));
        let mut command = decode_command(command, ffmpeg, clip, &format!("{timing},{filters}"), limit);
        command.args(["-f", "rawvideo", "pipe:1"]);
        let mut selected = None;
        if let Some(selection) = selection {
            let path = tempfile::NamedTempFile::new().at(&env::temp_dir())?.into_temp_path();
            let (filters, size) = selection.filters(ffmpeg, &clip.info);
            command.args(["-map", "0:V:0", "-vf", &filters, "-fps_mode", "passthrough", "-f", "rawvideo"]);
            command.arg(file_argument(&path));
            selected = Some(Selected { path, size, matrix });
        }
        Ok(Self { source: Source::Stream(Child::spawn(&mut command)?, matrix), frame, rows, complaint: None, selected })
    }

    /// The selected frames, as far as the clip has them. A still has none.
    pub fn selected(&self) -> Result<Vec<Frame>> {
        let Some(Selected { path, size, matrix }) = &self.selected else { return Ok(Vec::new()) };
        Ok(frames_in(File::open(path).at(path)?, *size, *matrix))
    }

    /// One frame, counted as `decode` gives them. Past the end it is the last.
    pub fn frame_at(ffmpeg: &Ffmpeg, clip: &Clip, decode: Decode, frame: u32) -> Result<Frame> {
        let mut reader = Self::open(ffmpeg, clip, Decode { limit: Some(frame.saturating_add(1)), ..decode })?;
        while reader.next_frame()?.is_some() {}
        Ok(reader.frame)
    }

    /// Returns `None` at the end of the clip.
    pub fn next_frame(&mut self) -> Result<Option<&Frame>> {
        match &mut self.source {
            Source::Ended => return Ok(None),
            Source::Still => self.source = Source::Ended,
            Source::Stream(child, matrix) => {
                if !read_frame(child, &mut self.frame, self.rows.as_mut())? {
                    let exit = child.wait()?;
                    self.source = Source::Ended;
                    self.complaint = exit.complaints.first().cloned();
                    return exit
                        .into_result()
                        .map(|()| None)
                        .map_err(|error| Error::bad_media(&error.message).caused_by(error));
                }
                self.frame.convert_from(*matrix);
            }
        }
        Ok(Some(&self.frame))
    }

    /// The next frame, and the luma of its sampled rows in pieces as wide as it is. A still has none.
    pub fn next_with_rows(&mut self) -> Result<Option<(&Frame, &[u8])>> {
        let has_frame = self.next_frame()?.is_some();
        Ok(has_frame.then(|| (&self.frame, self.rows.as_ref().map_or(&[][..], |rows| rows.planes()[0]))))
    }

    /// The next frame or, past the end, the last one again.
    pub fn next_or_last(&mut self) -> Result<&Frame> {
        self.next_frame()?;
        Ok(&self.frame)
    }

    /// What the decoder said of damage that it worked round. Known once the last frame has been read.
    pub fn complaint(&self) -> Option<&str> {
        self.complaint.as_deref()
    }
}

impl Selection {
    /// Reads the selected frames, as far as the clip has them, in a separate decode.
    pub fn read(&self, ffmpeg: &Ffmpeg, clip: &Clip) -> Result<Vec<Frame>> {
        if clip.info.still {
            let decode = Decode { size: self.size, rate: None, limit: None };
            return Ok(vec![FrameReader::open(ffmpeg, clip, decode)?.frame]);
        }
        let ((filters, size), (_, matrix)) = (self.filters(ffmpeg, &clip.info), filters(ffmpeg, &clip.info, self.size));
        let mut command = decode_command(ffmpeg.command(), ffmpeg, clip, &filters, Some(self.numbers.len() as u32));
        let mut child = Child::spawn(command.args(["-f", "rawvideo", "pipe:1"]))?;
        let frames = frames_in(child.stdout()?, size, matrix);
        child.wait()?.into_result().map(|()| frames).map_err(|error| Error::bad_media(&error.message).caused_by(error))
    }

    /// Returns the filters that select the frames, and the size of the frames that come out.
    fn filters(&self, ffmpeg: &Ffmpeg, info: &MediaInfo) -> (String, Size) {
        let size = Frame::black(self.size).size();
        let chosen: Vec<_> = self.numbers.iter().map(|number| format!("eq(n,{number})")).collect();
        (format!("{},select='{}',{}", whole_frames(info), chosen.join("+"), filters(ffmpeg, info, size).0), size)
    }
}

fn frames_in(mut bytes: impl Read, size: Size, matrix: Matrix) -> Vec<Frame> {
    let next = || {
        let mut frame = Frame::black(size);
        frame.planes_mut().into_iter().try_for_each(|plane| bytes.read_exact(plane)).ok()?;
        frame.convert_from(matrix);
        Some(frame)
    };
    std::iter::from_fn(next).collect()
}

fn row_width(info: &MediaInfo) -> u32 {
    let step = (info.size.width.max(info.size.height) / SCREEN_PIXELS).max(1);
    (info.size.width / step).next_multiple_of(2)
}

/// Returns false at the end of the clip. The sampled rows come below the frame in each plane.
fn read_frame(child: &mut Child, frame: &mut Frame, rows: Option<&mut Frame>) -> Result<bool> {
    let below = rows.map(Frame::planes_mut).unwrap_or_default();
    for part in frame.planes_mut().into_iter().zip(below).flat_map(<[_; 2]>::from) {
        if child.read_up_to(part)? < part.len() {
            return Ok(false);
        }
    }
    Ok(true)
}

/// The filter that comes first. It makes one frame of each pair of fields.
pub(crate) fn whole_frames(info: &MediaInfo) -> &'static str {
    if info.interlaced { "bwdif=mode=send_frame:deint=all" } else { "null" }
}

/// The filters that follow [`skipping`] and give limited-range 4:2:0 frames, and the matrix that those frames are in.
pub(crate) fn filters(ffmpeg: &Ffmpeg, info: &MediaInfo, size: Size) -> (String, Matrix) {
    filters_to(ffmpeg, info, size, "yuv420p")
}

/// As [`filters`], for frames in any of FFmpeg's YUV formats.
pub(crate) fn filters_to(ffmpeg: &Ffmpeg, info: &MediaInfo, size: Size, format: &str) -> (String, Matrix) {
    graph(ffmpeg, info, size, None, format)
}

fn graph(ffmpeg: &Ffmpeg, info: &MediaInfo, size: Size, strips: Option<u32>, format: &str) -> (String, Matrix) {
    let (mut filters, colour) = colour::conforming(ffmpeg, info);
    // Without new times, the muxer complains of close frames in a clip whose rate varies.
    filters.insert(0, "settb=1,setpts=N".into());
    let scaler = if info.size.width >= AVERAGED_SHRINK * size.width { "area" } else { "bicubic" };
    // With the same matrix on both sides, YUV is scaled as it is and RGB becomes BT.709.
    let from = colour::input_options(colour, Matrix::Bt709);
    let scale = |Size { width, height }, scaler: &str| {
        format!(
            "scale={width}:{height}:flags={scaler}+accurate_rnd{from}:out_color_matrix=bt709:out_range=tv,format={format}"
        )
    };
    let frame = scale(size, scaler);
    filters.push(match strips {
        None => frame,
        Some(strips) => {
            let (strip_width, width) = (size.width, row_width(info).max(size.width));
            let rows = scale(Size::new(width, SAMPLED_ROWS), "neighbor");
            let each = |part: &dyn Fn(u32) -> String| (0..strips).map(part).collect::<String>();
            let left = |n: u32| (width - strips * strip_width) * (n + 1) / (strips + 1) + n * strip_width;
            format!(
                "split[a][b];[a]{frame}[frame];[b]{rows},split={strips}{};{}[frame]{}vstack={}",
                each(&|n| format!("[r{n}]")),
                each(&|n| format!("[r{n}]crop={strip_width}:ih:{}:0[s{n}];", left(n))),
                each(&|n| format!("[s{n}]")),
                strips + 1,
            )
        }
    });
    (filters.join(","), if colour.matrix == Matrix::Rgb { Matrix::Bt709 } else { colour.matrix })
}

/// Builds the FFmpeg command for a decode. The caller adds the output.
pub(crate) fn decode_command(
    mut command: Command,
    ffmpeg: &Ffmpeg,
    clip: &Clip,
    filters: &str,
    limit: Option<u32>,
) -> Command {
    // A change of size in mid-stream would otherwise restart the filters, and with them the clock.
    command.args(["-reinit_filter", "0"]).args(ffmpeg.picture_input(clip));
    command.args(["-map", "0:V:0", "-vf", filters, "-fps_mode", "passthrough"]);
    if let Some(limit) = limit {
        command.args(["-frames:v", &limit.to_string()]);
    }
    command
}

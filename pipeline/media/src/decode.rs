//! Reading a clip's frames.

use std::process::Command;

use shotlock_model::{
    Error, Result,
    media::{Colour, Matrix, MediaInfo, Size},
    time::Rate,
};

use crate::{Clip, Ffmpeg, Frame, child::Child, seek::skipping, still};

/// HDR to SDR, with 203 cd/m² as white, after ITU-R BT.2408.
const TONE_MAP: &str = "zscale=t=linear:npl=203,format=gbrpf32le,zscale=p=bt709,tonemap=mobius:desat=0,zscale=t=bt709:m=bt709:r=tv,format=yuv420p10le";

/// A picture that shrinks by this much is averaged, which looks the same and takes half the time.
const AVERAGED_SHRINK: u32 = 4;
/// So many rows are sampled at the clip's own sharpness, in at most so many strips as wide as the frame.
const SAMPLED_ROWS: u32 = 24;
const MOST_STRIPS: u32 = 6;
/// Rows of a clip that is several times this long skip pixels, as a screen of this size would.
const SCREEN_PIXELS: u32 = 1920;

#[derive(Debug, Clone, Copy)]
pub struct Decode {
    /// Frames are stretched to this. [`Size::fitted_in`] keeps the clip's shape.
    pub size: Size,
    /// Frames are dropped or repeated to run at this. With `None`, each of the clip's own comes once.
    pub rate: Option<Rate>,
    /// Stops after so many.
    pub limit: Option<u32>,
}

impl Decode {
    /// Each of the clip's own frames, no larger than `bounds`.
    pub fn within(info: &MediaInfo, bounds: Size) -> Self {
        Self { size: info.size.shrunk_to(bounds), rate: None, limit: None }
    }
}

/// Gives upright BT.709 frames of any clip. A still gives one.
pub struct FrameReader {
    source: Source,
    frame: Frame,
    rows: Option<Frame>,
    complaint: Option<String>,
}

enum Source {
    Still,
    Stream(Child, Matrix),
    Ended,
}

impl FrameReader {
    pub fn open(ffmpeg: &Ffmpeg, clip: &Clip, decode: Decode) -> Result<Self> {
        Self::start(ffmpeg, clip, decode, false, 0)
    }

    /// As if `first` frames had been read. It needs a `decode` with a rate.
    pub fn open_at(ffmpeg: &Ffmpeg, clip: &Clip, decode: Decode, first: u32) -> Result<Self> {
        let mut reader = Self::start(ffmpeg, clip, decode, false, first.saturating_sub(1))?;
        // A file can hold fewer frames than it claims, and then its last one is wanted.
        if first > 0 && reader.next_frame()?.is_none() {
            reader = Self::open(ffmpeg, clip, decode)?;
            (0..first).try_for_each(|_| reader.next_frame().map(drop))?;
        }
        Ok(reader)
    }

    /// Also keeps some rows of each frame unscaled, since a small frame cannot tell how sharp the clip is.
    pub fn with_rows(ffmpeg: &Ffmpeg, clip: &Clip, decode: Decode) -> Result<Self> {
        Self::start(ffmpeg, clip, decode, true, 0)
    }

    fn start(ffmpeg: &Ffmpeg, clip: &Clip, decode: Decode, with_rows: bool, first: u32) -> Result<Self> {
        let frame = Frame::black(decode.size);
        if clip.info.still {
            let frame = Frame::from_rgb(&still::resize(&still::load(&clip.path)?, frame.size())?);
            return Ok(Self { source: Source::Still, frame, rows: None, complaint: None });
        }
        let decode = Decode { size: frame.size(), ..decode };
        let strips = with_rows.then(|| (row_width(&clip.info) / decode.size.width).clamp(1, MOST_STRIPS));
        let rows = strips.map(|strips| Frame::black(Size::new(decode.size.width, strips * SAMPLED_ROWS)));
        let mut command = ffmpeg.command();
        let skipped = decode.rate.filter(|_| first > 0).map(|rate| skipping(&mut command, clip, rate, first) + ",");
        let (filters, matrix) =
            graph(ffmpeg, &clip.info, Decode { rate: decode.rate.filter(|_| first == 0), ..decode }, strips);
        let limit = decode.limit.map(|limit| limit.saturating_sub(first).max(1));
        let mut command = decode_command(command, ffmpeg, clip, &(skipped.unwrap_or_default() + &filters), limit);
        let child = Child::spawn(command.args(["-f", "rawvideo", "pipe:1"]))?;
        Ok(Self { source: Source::Stream(child, matrix), frame, rows, complaint: None })
    }

    /// One frame, counted as `decode` gives them. Past the end it is the last.
    pub fn frame_at(ffmpeg: &Ffmpeg, clip: &Clip, decode: Decode, frame: u32) -> Result<Frame> {
        let mut reader = Self::open(ffmpeg, clip, Decode { limit: Some(frame.saturating_add(1)), ..decode })?;
        while reader.next_frame()?.is_some() {}
        Ok(reader.frame)
    }

    /// `None` at the end.
    pub fn next_frame(&mut self) -> Result<Option<&Frame>> {
        match &mut self.source {
            Source::Ended => return Ok(None),
            Source::Still => self.source = Source::Ended,
            Source::Stream(child, matrix) => {
                if !read_frame(child, &mut self.frame, self.rows.as_mut())? {
                    let exit = child.wait()?;
                    self.source = Source::Ended;
                    self.complaint = exit.complaints.first().cloned();
                    return exit.into_result().map(|()| None).map_err(|error| Error::bad_media(error.message));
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

fn row_width(info: &MediaInfo) -> u32 {
    let step = (info.size.width.max(info.size.height) / SCREEN_PIXELS).max(1);
    (info.size.width / step).next_multiple_of(2)
}

/// False at the end. The rows come below the frame in each plane.
fn read_frame(child: &mut Child, frame: &mut Frame, rows: Option<&mut Frame>) -> Result<bool> {
    let below = rows.map(Frame::planes_mut).unwrap_or_default();
    for part in frame.planes_mut().into_iter().zip(below).flat_map(<[_; 2]>::from) {
        if child.read_up_to(part)? < part.len() {
            return Ok(false);
        }
    }
    Ok(true)
}

/// The filters that give limited-range 4:2:0 frames, and the matrix that those frames are in.
pub(crate) fn filters(ffmpeg: &Ffmpeg, info: &MediaInfo, decode: Decode) -> (String, Matrix) {
    graph(ffmpeg, info, decode, None)
}

fn graph(ffmpeg: &Ffmpeg, info: &MediaInfo, decode: Decode, strips: Option<u32>) -> (String, Matrix) {
    let mut colour = info.colour;
    let mut filters = vec!["setpts=PTS-STARTPTS".to_owned()];
    filters.extend(decode.rate.map(|rate| format!("fps={rate}:eof_action=pass")));
    // Without new times, the muxer complains of close frames in a clip whose rate varies.
    filters.push("settb=1,setpts=N".into());
    if info.alpha {
        let (matrix, range) = (yuv_matrix(colour), range_name(colour));
        filters.push(format!(
            "scale=in_color_matrix={matrix}:in_range={range},format=gbrap,premultiply=inplace=1,format=gbrp"
        ));
        (colour.matrix, colour.full_range) = (Matrix::Rgb, true);
    } else if colour.hdr && ffmpeg.has_filter("zscale") {
        filters.push(TONE_MAP.into());
        (colour.matrix, colour.full_range) = (Matrix::Bt709, false);
    }
    let scaler = if info.size.width >= AVERAGED_SHRINK * decode.size.width { "area" } else { "bicubic" };
    // With the same matrix on both sides, YUV is scaled as it is and RGB becomes BT.709.
    let scale = |Size { width, height }, scaler: &str| {
        format!(
            "scale={width}:{height}:flags={scaler}+accurate_rnd:in_color_matrix=bt709:out_color_matrix=bt709:in_range={}:out_range=tv,format=yuv420p",
            range_name(colour),
        )
    };
    let frame = scale(decode.size, scaler);
    filters.push(match strips {
        None => frame,
        Some(strips) => {
            let (strip_width, width) = (decode.size.width, row_width(info).max(decode.size.width));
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
    (filters.join(","), yuv_matrix(colour))
}

/// All but the output.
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

fn range_name(colour: Colour) -> &'static str {
    if colour.full_range { "pc" } else { "tv" }
}

fn yuv_matrix(colour: Colour) -> Matrix {
    if colour.matrix == Matrix::Rgb { Matrix::Bt709 } else { colour.matrix }
}

//! What ffprobe knows of a clip. Frames are counted from its packets, since headers are often wrong.

use std::{
    io::{self, BufReader},
    path::Path,
};

use serde::Deserialize;
use shotlock_model::{
    Error, Result,
    media::{Colour, FileInfo, Matrix, MediaInfo, Primaries, Size},
    sound::{Side, SoundInfo},
    time::Rate,
};

use crate::{
    Ffmpeg,
    child::{Child, Exit},
    still, tracks,
};

/// The tallest picture that is taken for BT.601 when it has no tag.
const STANDARD_DEFINITION_LINES: u32 = 576;
/// A file up to this size is read in about the time that ffprobe takes to start.
const SHORT_BYTES: u64 = 32 << 20;
/// FFmpeg knows how to fold down at most this many channels.
pub(crate) const MOST_FOLDED_CHANNELS: u32 = 8;
/// Codecs that may state their colour, or that they are interlaced, only in their frames.
const TAGGED_IN_FRAMES: [&str; 5] = ["dvvideo", "dnxhd", "prores", "mpeg4", "mpeg2video"];
const FRAME_TAGS: &str = "frame=interlaced_frame,height,pix_fmt,color_range,color_space,color_transfer,color_primaries";
/// FFmpeg deinterlaces nothing smaller.
const LEAST_LINES_OF_FIELDS: u32 = 4;
const PACKETS: &str = "packet=stream_index,pts_time,duration_time,flags";

#[derive(Deserialize)]
struct Report {
    #[serde(default)]
    streams: Vec<Stream>,
    #[serde(default)]
    format: Format,
    #[serde(default)]
    packets: Vec<Packet>,
    /// A frame states its size and colour as a stream does.
    #[serde(default)]
    frames: Vec<Stream>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Format {
    tags: std::collections::HashMap<String, String>,
    format_name: String,
    size: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Stream {
    index: u32,
    codec_type: String,
    codec_name: String,
    width: u32,
    height: u32,
    pix_fmt: String,
    sample_aspect_ratio: String,
    color_range: String,
    color_space: String,
    color_transfer: String,
    color_primaries: String,
    field_order: String,
    interlaced_frame: u8,
    codec_tag_string: String,
    channel_layout: String,
    r_frame_rate: String,
    avg_frame_rate: String,
    duration: String,
    start_time: String,
    tags: std::collections::HashMap<String, String>,
    nb_frames: String,
    channels: u32,
    sample_rate: String,
    disposition: Disposition,
    side_data_list: Vec<SideData>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Disposition {
    attached_pic: u8,
    default: u8,
    comment: u8,
    visual_impaired: u8,
    hearing_impaired: u8,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct SideData {
    rotation: f64,
}

#[derive(Deserialize)]
#[serde(from = "PrintedPacket")]
struct Packet {
    stream: u32,
    seconds: Option<f64>,
    length_seconds: Option<f64>,
    /// The container's edit list leaves this packet out.
    is_discarded: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct PrintedPacket {
    stream_index: u32,
    pts_time: String,
    duration_time: String,
    flags: String,
}

impl From<PrintedPacket> for Packet {
    fn from(printed: PrintedPacket) -> Self {
        Self {
            stream: printed.stream_index,
            seconds: printed.pts_time.parse().ok(),
            length_seconds: printed.duration_time.parse().ok(),
            is_discarded: printed.flags.contains('D'),
        }
    }
}

#[derive(Debug, PartialEq)]
struct Timing {
    rate: Rate,
    variable: bool,
    start_seconds: f64,
    seconds: f64,
}

/// Errors give the cause alone; the caller knows the file's name as its user does.
pub(crate) fn probe(ffmpeg: &Ffmpeg, path: &Path) -> Result<MediaInfo> {
    let is_short = path.metadata().is_ok_and(|file| file.len() <= SHORT_BYTES);
    // A fault may lie in the sound's packets alone, which is no reason to refuse the picture.
    let at_once = is_short.then(|| probe_at_once(ffmpeg, path).ok()).flatten();
    let mut info = at_once.map_or_else(|| probe_header_first(ffmpeg, path), Ok)?;
    if !info.still && TAGGED_IN_FRAMES.contains(&info.codec.as_str()) {
        let first = ["-select_streams", "V:0", "-read_intervals", "%+#2", "-show_entries", FRAME_TAGS];
        if let Some(frame) = read(ffmpeg, path, &first)?.0.frames.first() {
            info.interlaced |= frame.interlaced_frame > 0;
            info.colour = if info.colour.assumed { frame.colour() } else { info.colour };
        }
    }
    info.interlaced &= info.size.height > LEAST_LINES_OF_FIELDS;
    Ok(info)
}

/// The index of the stream that has the most pictures. An animated AVIF has its cover in another.
pub(crate) fn longest_picture(ffmpeg: &Ffmpeg, path: &Path) -> Result<usize> {
    let (report, exit) = read(ffmpeg, path, &[])?;
    let pictures = report.streams.iter().enumerate().filter(|(_, stream)| stream.codec_type == "video");
    let longest = pictures.rev().max_by_key(|(_, stream)| stream.nb_frames.parse::<u64>().unwrap_or(0));
    longest.map(|(index, _)| index).ok_or_else(|| unreadable(ffmpeg, &exit))
}

/// The tags of the file and of its streams, with their names in lower case.
pub(crate) fn tags(ffmpeg: &Ffmpeg, path: &Path) -> Result<Vec<(String, String)>> {
    let (report, _) = read(ffmpeg, path, &[])?;
    let tags = report.streams.into_iter().flat_map(|stream| stream.tags).chain(report.format.tags);
    Ok(tags.map(|(name, value)| (name.to_lowercase(), value)).collect())
}

/// Starting ffprobe costs more than reading a short file, so one run reads both the header and the packets.
fn probe_at_once(ffmpeg: &Ffmpeg, path: &Path) -> Result<MediaInfo> {
    let (mut report, exit) = read(ffmpeg, path, &["-show_entries", PACKETS])?;
    let packets = std::mem::take(&mut report.packets);
    describe(ffmpeg, &report, packets, &exit)
}

/// Reads the header first, so that a bad file can be refused before all of it is read.
fn probe_header_first(ffmpeg: &Ffmpeg, path: &Path) -> Result<MediaInfo> {
    let (header, exit) = read(ffmpeg, path, &[])?;
    header.picture(ffmpeg, &exit)?;
    let (picture, exit) = read(ffmpeg, path, &["-select_streams", "V:0", "-show_entries", PACKETS])?;
    describe(ffmpeg, &header, picture.packets, &exit)
}

fn describe(ffmpeg: &Ffmpeg, report: &Report, mut packets: Vec<Packet>, exit: &Exit) -> Result<MediaInfo> {
    let video = report.picture(ffmpeg, exit)?;
    packets.retain(|packet| packet.stream == video.index && !packet.is_discarded);
    if video.has_a_packet_for_each_field(packets.len()) {
        packets = packets.into_iter().step_by(2).map(|field| Packet { length_seconds: None, ..field }).collect();
    }
    let declared = [&video.r_frame_rate, &video.avg_frame_rate].into_iter().filter_map(|rate| rate.parse().ok());
    let timing = timing(&packets, &declared.collect::<Vec<_>>(), video.start_time.parse().unwrap_or_default());
    if packets.is_empty() || video.is_cut_short(packets.len(), &timing) || ends_early(exit, &report.format) {
        return Err(cut_short());
    }
    let sound = report.sound();
    Ok(MediaInfo {
        size: video.displayed_size(),
        still: packets.len() == 1 && sound.is_none() && report.format.is_picture(),
        frames: packets.len().try_into().unwrap_or(u32::MAX),
        rate: timing.rate,
        variable_rate: timing.variable,
        seconds: timing.seconds,
        start_seconds: timing.start_seconds,
        codec: video.codec_name.clone(),
        colour: video.colour(),
        alpha: ["yuva", "rgba", "bgra", "argb", "abgr", "gbrap", "ya", "pal8"]
            .iter()
            .any(|kind| video.pix_fmt.starts_with(kind))
            || (video.has_alpha_beside() && ffmpeg.alpha_decoder(&video.codec_name).is_some()),
        on_white: false,
        interlaced: video.is_interlaced(),
        sound,
        file: report.format.size.parse().ok().map(|bytes| FileInfo {
            bytes,
            container: report.format.format_name.clone(),
            pixel_format: video.pix_fmt.clone(),
        }),
    })
}

fn read(ffmpeg: &Ffmpeg, path: &Path, more: &[&str]) -> Result<(Report, Exit)> {
    let arguments = ["-show_streams", "-show_format", "-of", "json=compact=1"];
    let mut child = Child::spawn(ffmpeg.probe_command().args(arguments).args(more).args(ffmpeg.input(path)))?;
    let report = serde_json::from_reader(BufReader::new(child.stdout()?)).ok();
    // ffprobe cannot exit while it has more to print.
    io::copy(child.stdout()?, &mut io::sink()).ok();
    let exit = child.wait()?;
    Ok((report.filter(|_| exit.succeeded).ok_or_else(|| unreadable(ffmpeg, &exit))?, exit))
}

fn timing(packets: &[Packet], declared: &[Rate], declared_start: f64) -> Timing {
    let count = packets.len() as f64;
    let constant =
        |rate: Rate, start_seconds| Timing { rate, variable: false, start_seconds, seconds: count / rate.fps() };
    let mut times: Vec<f64> = packets.iter().filter_map(|packet| packet.seconds).collect();
    times.sort_by(f64::total_cmp);
    let first = times.first().copied().unwrap_or_default();
    let span = times.last().map_or(0.0, |last| last - first);
    // Raw streams, AVI and MPEG program streams have frames without times, and can only run at their declared rate.
    if times.len() < packets.len() || span <= 0.0 {
        return constant(declared.last().copied().unwrap_or(Rate::FILM), declared_start);
    }
    // Times are rounded to the container's clock, which in Matroska is a millisecond.
    let fits =
        |rate: &Rate| times.iter().enumerate().all(|(n, time)| ((time - first) * rate.fps() - n as f64).abs() < 0.26);
    if let Some(rate) = declared.iter().copied().chain(Rate::from_fps((count - 1.0) / span)).find(fits) {
        return constant(rate, first);
    }
    // Encoders often give the last frame the length of the stream's shortest, so its neighbours count too.
    let last = packets.iter().find(|packet| packet.seconds == times.last().copied());
    let before_last = times.windows(2).rev().take(2).map(|pair| pair[1] - pair[0]).fold(f64::MAX, f64::min);
    let seconds = span + last.and_then(|packet| packet.length_seconds).unwrap_or_default().max(before_last);
    Timing {
        rate: Rate::from_fps(count / seconds).unwrap_or(Rate::FILM),
        variable: true,
        start_seconds: first,
        seconds,
    }
}

impl Report {
    fn picture(&self, ffmpeg: &Ffmpeg, exit: &Exit) -> Result<&Stream> {
        let video =
            self.streams.iter().find(|stream| stream.codec_type == "video" && stream.disposition.attached_pic == 0);
        let video = video.ok_or_else(|| Error::bad_media("it has no picture. A take is a clip or a still."))?;
        if video.pix_fmt.is_empty() && exit.mentions("Unsupported codec") {
            let codec = if video.codec_name.is_empty() { &video.codec_tag_string } else { &video.codec_name };
            return Err(Error::bad_media(format!(
                "FFmpeg {} has no decoder for its codec, {codec}. Save it as H.264, ProRes or PNG, or install another FFmpeg.",
                ffmpeg.version()
            )));
        }
        if video.width == 0 || video.height == 0 || video.pix_fmt.is_empty() {
            return Err(unreadable(ffmpeg, exit));
        }
        still::check_size(video.displayed_size())?;
        Ok(video)
    }

    fn sound(&self) -> Option<SoundInfo> {
        let streams: Vec<_> = self.streams.iter().filter(|stream| stream.codec_type == "audio").collect();
        let mut tracks = tracks::by_headers(&streams.iter().map(|stream| stream.track()).collect::<Vec<_>>());
        // A broadcast stream may name a track that it never sends, and a phone's spatial sound has no decoder.
        let is_playable = |index: &usize| streams[*index].channels > 0 && !streams[*index].codec_name.is_empty();
        for index in (0..tracks.len()).filter(|index| !is_playable(index)) {
            tracks[index].heard = None;
        }
        let first = (0..tracks.len()).filter(is_playable).min_by_key(|&index| tracks[index].heard.is_none())?;
        tracks[first].heard.get_or_insert(Side::Both);
        let is_mixed = tracks.iter().filter(|track| track.heard.is_some()).count() > 1;
        let stream = streams[first];
        if tracks.len() == 1 && stream.channels <= MOST_FOLDED_CHANNELS {
            tracks.clear();
        }
        Some(SoundInfo {
            codec: stream.codec_name.clone(),
            channels: if is_mixed || stream.channels > MOST_FOLDED_CHANNELS { 2 } else { stream.channels },
            sample_rate: stream.sample_rate.parse().unwrap_or(crate::SAMPLE_RATE),
            tracks,
        })
    }
}

impl Format {
    fn is_picture(&self) -> bool {
        self.format_name.ends_with("_pipe") || ["image2", "gif", "apng", "ico"].contains(&self.format_name.as_str())
    }
}

impl Stream {
    fn tag(&self, name: &str) -> Option<&str> {
        self.tags.iter().find(|(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
    }

    fn track(&self) -> tracks::Header<'_> {
        // In MP4 a track's title may stand where its maker usually writes "SoundHandler" or "Core Media Audio".
        let is_title = |name: &&str| !["handler", "media"].iter().any(|word| name.to_lowercase().contains(word));
        let title = self.tag("title").or(self.tag("name")).or(self.tag("handler_name").filter(is_title));
        let Disposition { default, comment, visual_impaired, hearing_impaired, .. } = self.disposition;
        tracks::Header {
            codec: &self.codec_name,
            channels: self.channels,
            layout: &self.channel_layout,
            title: title.unwrap_or_default().trim(),
            language: self.tag("language").filter(|&language| language != "und").unwrap_or_default(),
            is_default: default > 0,
            is_extra: [comment, visual_impaired, hearing_impaired] != [0; 3],
        }
    }

    fn is_interlaced(&self) -> bool {
        ["tt", "bb", "tb", "bt"].contains(&self.field_order.as_str())
    }

    /// Camcorders code the two fields of a frame apart, and a transport stream then has a packet for each.
    fn has_a_packet_for_each_field(&self, packets: usize) -> bool {
        let frames = self.duration.parse::<f64>().ok().zip(self.avg_frame_rate.parse::<Rate>().ok());
        let is_double = |(seconds, rate): (f64, Rate)| (1.8..2.2).contains(&(packets as f64 / (seconds * rate.fps())));
        self.is_interlaced() && frames.is_some_and(is_double)
    }

    /// WebM keeps the alpha channel outside the picture's own format.
    fn has_alpha_beside(&self) -> bool {
        self.tag("alpha_mode") == Some("1")
    }

    fn displayed_size(&self) -> Size {
        let pixel_aspect = self.sample_aspect_ratio.replace(':', "/").parse().map_or(1.0, Rate::fps);
        let width = ((f64::from(self.width) * pixel_aspect).round() as u32).max(1);
        let is_on_its_side = self.side_data_list.iter().any(|data| (data.rotation.abs() % 180.0 - 90.0).abs() < 1.0);
        if is_on_its_side { Size::new(self.height, width) } else { Size::new(width, self.height) }
    }

    /// The primaries of standard definition are taken for BT.709's, which they nearly are. Encoders also tag them by habit.
    fn colour(&self) -> Colour {
        let primaries = match self.color_primaries.as_str() {
            "bt2020" => Some(Primaries::Bt2020),
            "smpte432" => Some(Primaries::DisplayP3),
            "smpte431" => Some(Primaries::DciP3),
            _ => None,
        };
        if ["rgb", "bgr", "gbr", "pal8", "mono", "bayer"].iter().any(|kind| self.pix_fmt.contains(kind)) {
            return Colour { primaries, ..Colour::RGB };
        }
        let tagged = match self.color_space.as_str() {
            "bt709" | "smpte240m" => Some(Matrix::Bt709),
            "bt470bg" | "smpte170m" | "fcc" => Some(Matrix::Bt601),
            "bt2020nc" | "bt2020c" => Some(Matrix::Bt2020),
            _ => None,
        };
        let by_height = if self.height <= STANDARD_DEFINITION_LINES { Matrix::Bt601 } else { Matrix::Bt709 };
        Colour {
            matrix: tagged.unwrap_or(by_height),
            full_range: self.color_range == "pc" || self.pix_fmt.starts_with("yuvj"),
            hdr: ["smpte2084", "arib-std-b67"].contains(&self.color_transfer.as_str()),
            assumed: tagged.is_none(),
            primaries,
        }
    }

    /// Fewer frames alone is no proof: AVI counts dropped ones. Both count and length must fall short.
    fn is_cut_short(&self, packets: usize, timing: &Timing) -> bool {
        let lacks_frames = self.nb_frames.parse().is_ok_and(|declared: usize| declared > packets);
        lacks_frames
            && self.duration.parse().is_ok_and(|declared: f64| declared > timing.seconds + 3.0 / timing.rate.fps())
    }
}

fn ends_early(exit: &Exit, format: &Format) -> bool {
    // A broadcast stream can lose packets anywhere and still be whole.
    let lost_a_packet = exit.mentions("Packet corrupt") && format.format_name != "mpegts";
    lost_a_packet || exit.mentions("partial file") || exit.mentions("ended prematurely")
}

pub(crate) fn cut_short() -> Error {
    Error::bad_media("the file is truncated: it ends before its last frame. Copy or download it again.")
}

fn unreadable(ffmpeg: &Ffmpeg, exit: &Exit) -> Error {
    if exit.mentions("moov atom not found") || exit.mentions("partial file") || exit.mentions("ended prematurely") {
        cut_short()
    } else {
        Error::bad_media(format!(
            "it is not a clip or a still that FFmpeg {} can read. If it opens elsewhere, save it as MP4, PNG or JPEG.",
            ffmpeg.version()
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn packets(times: impl Iterator<Item = f64>) -> Vec<Packet> {
        times
            .map(|time| Packet {
                stream: 0,
                seconds: Some(time),
                length_seconds: Some(1.0 / 60.0),
                is_discarded: false,
            })
            .collect()
    }

    #[test]
    fn times_rounded_to_milliseconds_are_still_a_constant_rate() {
        let ntsc: Rate = "23.976".parse().unwrap();
        let found = timing(&packets((0..240).map(|n| (ntsc.seconds(n) * 1000.0).round() / 1000.0)), &[ntsc], 0.0);
        assert_eq!((found.rate, found.variable), (ntsc, false));
    }

    #[test]
    fn a_short_file_is_described_as_a_long_one_is() {
        let (ffmpeg, folder) = (Ffmpeg::locate(None).unwrap(), tempfile::tempdir().unwrap());
        for (name, sound) in [("silent.mp4", ""), ("silent.gif", ""), ("heard.mov", "-f lavfi -i sine=d=1")] {
            let (path, mut command) = (folder.path().join(name), ffmpeg.command());
            command.args(sound.split_whitespace()).args(["-f", "lavfi", "-i", "testsrc2=s=64x36:r=25:d=1"]).arg(&path);
            Child::output(&mut command).unwrap().1.into_result().unwrap();
            let info = probe_at_once(&ffmpeg, &path).unwrap();
            assert_eq!((info.frames, info.sound.is_some()), (25, !sound.is_empty()), "{name}");
            assert_eq!(info, probe_header_first(&ffmpeg, &path).unwrap(), "{name}");
        }
    }

    #[test]
    fn a_rate_that_drops_keeps_its_last_frame_long() {
        let times = (0..300).map(|n| f64::from(n) / 60.0).chain((0..50).map(|n| 5.0 + f64::from(n) / 10.0));
        let found = timing(&packets(times), &["60".parse().unwrap()], 0.0);
        assert!(found.variable && (found.seconds - 10.0).abs() < 1e-6, "{found:?}");
    }
}

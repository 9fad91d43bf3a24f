//! Final Cut Pro 7's XML, which Premiere imports.

use std::{collections::HashMap, path::Path};

use shotlock_model::{media::Size, time::Rate};
use shotlock_timeline::cut::timecode::{is_drop_frame, timebase, timecode};

use super::{Event, Media, Timeline, xml};

const DISSOLVE: &str = "<effect><name>Cross Dissolve</name><effectid>Cross Dissolve</effectid><effectcategory>Dissolve</effectcategory>\
    <effecttype>transition</effecttype><mediatype>video</mediatype></effect>";
const SAMPLES: &str = "<samplecharacteristics><depth>24</depth><samplerate>48000</samplerate></samplecharacteristics>";

fn rate_of(rate: Rate) -> String {
    format!(
        "<rate><timebase>{}</timebase><ntsc>{}</ntsc></rate>",
        timebase(rate),
        if rate.den() == 1001 { "TRUE" } else { "FALSE" }
    )
}

fn clock(rate: Rate, start: &str, frame: u32, drops: bool, reel: Option<&str>) -> String {
    let reel = reel.map(|name| format!("<reel><name>{}</name></reel>", xml(name))).unwrap_or_default();
    let mode = if drops { "DF" } else { "NDF" };
    format!(
        "<timecode>{}<string>{start}</string><frame>{frame}</frame><displayformat>{mode}</displayformat>{reel}</timecode>",
        rate_of(rate)
    )
}

fn picture(Size { width, height }: Size, rate: Rate) -> String {
    format!(
        "<samplecharacteristics>{}<width>{width}</width><height>{height}</height><pixelaspectratio>square</pixelaspectratio>\
         <fielddominance>none</fielddominance></samplecharacteristics>",
        rate_of(rate)
    )
}

fn marker(at: i64, text: &str) -> String {
    format!("<marker><name>{}</name><comment/><in>{at}</in><out>-1</out></marker>", xml(text))
}

fn parameter(id: &str, value: impl std::fmt::Display) -> String {
    format!("<parameter><parameterid>{id}</parameterid><name>{id}</name><value>{value}</value></parameter>")
}

fn filter(name: &str, id: &str, parameters: &[String]) -> String {
    format!(
        "<filter><effect><name>{name}</name><effectid>{id}</effectid><effectcategory>motion</effectcategory>\
         <effecttype>motion</effecttype><mediatype>video</mediatype>{}</effect></filter>",
        parameters.concat()
    )
}

/// A retimed clip counts its frames in the whole file as that would play at the clip's speed. This gives the event's
/// first frame and the file's length in those frames, and the filter that maps them to the file's own.
fn retimed(event: &Event, frames: u32, rate: Rate) -> (i64, i64, String) {
    let [_, available] = event.media.range_at(rate);
    let (first, length, ends) = match event.speed {
        1.0 => return (event.first.round() as i64, available.round() as i64, String::new()),
        0.0 => (0.0, frames.into(), [event.first; 2]),
        speed if speed > 0.0 => (event.first / speed, available / speed, [0.0, available]),
        speed => ((available - 1.0 - event.first) / -speed, available / -speed, [available, 0.0]),
    };
    let (first, length) = (first.round() as i64, length.round() as i64);
    let key = |when: i64, flag: &str| {
        let value = ends[0] + (ends[1] - ends[0]) * when as f64 / length.max(1) as f64;
        format!(
            "<keyframe><when>{when}</when><value>{value:.3}</value><speedvirtualkf>TRUE</speedvirtualkf><{flag}>TRUE</{flag}></keyframe>"
        )
    };
    let keys = [
        key(0, "speedkfstart"),
        key(first, "speedkfin"),
        key(first + i64::from(frames), "speedkfout"),
        key(length, "speedkfend"),
    ];
    let parameters = [
        parameter("variablespeed", 0),
        parameter("speed", format!("{:.4}", event.speed.abs() * 100.0)),
        parameter("reverse", if event.speed < 0.0 { "TRUE" } else { "FALSE" }),
        parameter("frameblending", "FALSE"),
        format!("<parameter><parameterid>graphdict</parameterid><name>graphdict</name>{}</parameter>", keys.concat()),
    ];
    (first, length, filter("Time Remap", "timeremap", &parameters))
}

/// Premiere shows a file pixel for pixel unless it is scaled, and counts its place in the file's own width and height.
fn motion(event: &Event, film: Size) -> String {
    let Some(own) = event.media.size.filter(|&own| own != film || event.placement.is_some()) else {
        return String::new();
    };
    let [left, top, width, height] = event.placement.unwrap_or([0.0, 0.0, 1.0, 1.0]);
    let [across, down] = [f64::from(film.width) / f64::from(own.width), f64::from(film.height) / f64::from(own.height)];
    let centre = format!(
        "<horiz>{:.6}</horiz><vert>{:.6}</vert>",
        (left + width / 2.0 - 0.5) * across,
        (top + height / 2.0 - 0.5) * down
    );
    filter(
        "Basic Motion",
        "basic",
        &[parameter("scale", format!("{:.3}", 100.0 * width * across)), parameter("center", centre)],
    )
}

struct Writer<'a> {
    timeline: &'a Timeline,
    /// A file is described once, and named by its id from then on.
    files: HashMap<&'a Path, usize>,
}

impl<'a> Writer<'a> {
    fn file(&mut self, media: &'a Media) -> String {
        if let Some(id) = self.files.get(&*media.path) {
            return format!("<file id=\"file-{id}\"/>");
        }
        let id = self.files.len() + 1;
        self.files.insert(&media.path, id);
        let content = match media.size {
            Some(size) => format!("<video>{}</video>", picture(size, media.rate)),
            None => format!("<audio>{SAMPLES}<channelcount>2</channelcount></audio>"),
        };
        format!(
            "<file id=\"file-{id}\"><name>{}</name><pathurl>{}</pathurl>{}<duration>{}</duration>{}<media>{content}</media></file>",
            xml(&media.name),
            xml(&media.url()),
            rate_of(media.rate),
            media.frames,
            clock(media.rate, &media.timecode(), media.first_frame, media.drops, media.reel.as_deref()),
        )
    }

    /// `more` gives the attributes and the last elements of the clip at an index.
    fn clips(&mut self, events: &'a [Event], more: impl Fn(usize) -> [String; 2]) -> String {
        let (mut items, rate) = (String::new(), rate_of(self.timeline.rate));
        for (index, event) in events.iter().enumerate() {
            let overlap = events.get(index + 1).map_or(0, |next| next.dissolve);
            if event.dissolve > 0 {
                let (start, end) = (event.start, event.start + event.dissolve);
                items += &format!(
                    "<transitionitem>{rate}<start>{start}</start><end>{end}</end><alignment>start</alignment>{DISSOLVE}</transitionitem>\n"
                );
            }
            // An end that lies in a transition is written as -1.
            let [start, end] = [(event.dissolve, event.start), (overlap, event.end())]
                .map(|(mixed, at)| if mixed > 0 { -1 } else { i64::from(at) });
            let (first, length, retime) = retimed(event, event.frames + overlap, self.timeline.rate);
            let markers: String = event.markers.iter().map(|(at, text)| marker(first + i64::from(*at), text)).collect();
            let comment = event
                .comment()
                .map(|text| format!("<comments><mastercomment1>{}</mastercomment1></comments>", xml(&text)));
            let [attributes, last] = more(index);
            items += &format!(
                "<clipitem {attributes}><name>{}</name><enabled>TRUE</enabled><duration>{length}</duration>{rate}\
                 <start>{start}</start><end>{end}</end><in>{first}</in><out>{}</out>\n  {}{retime}{}{markers}{}{last}</clipitem>\n",
                xml(&event.media.name),
                first + i64::from(event.frames + overlap),
                self.file(&event.media),
                motion(event, self.timeline.size),
                comment.unwrap_or_default(),
            );
        }
        items
    }

    /// Premiere writes a stereo track as two whose clips are linked, and reads one alone as mono.
    fn stereo_track(&mut self, nth: usize, events: &'a [Event]) -> String {
        let channel = |side: usize| {
            let clips = self.clips(events, |index| {
                let id = |side: usize| format!("audio-{}-{}", 2 * nth + side + 1, index + 1);
                let link = |side: usize| {
                    format!(
                        "<link><linkclipref>{}</linkclipref><mediatype>audio</mediatype><trackindex>{}</trackindex><clipindex>{}</clipindex>\
                         <groupindex>1</groupindex></link>",
                        id(side),
                        2 * nth + side + 1,
                        index + 1
                    )
                };
                let source = format!("<sourcetrack><mediatype>audio</mediatype><trackindex>{}</trackindex></sourcetrack>", side + 1);
                [format!("id=\"{}\" premiereChannelType=\"stereo\"", id(side)), [source, link(0), link(1)].concat()]
            });
            format!(
                "<track currentExplodedTrackIndex=\"{side}\" totalExplodedTrackCount=\"2\" premiereTrackType=\"Stereo\">\n{clips}\
                 <outputchannelindex>{}</outputchannelindex></track>\n",
                side + 1
            )
        };
        [0, 1].map(channel).concat()
    }
}

pub(super) fn write(timeline: &Timeline) -> String {
    let (mut writer, rate) = (Writer { timeline, files: HashMap::new() }, timeline.rate);
    let (mut video, mut audio) = (String::new(), String::new());
    for (nth, track) in timeline.video.iter().enumerate() {
        let clips =
            writer.clips(&track.events, |index| [format!("id=\"video-{}-{}\"", nth + 1, index + 1), String::new()]);
        video += &format!("<track>\n{clips}</track>\n");
    }
    for (nth, track) in timeline.audio.iter().enumerate() {
        audio += &writer.stereo_track(nth, &track.events);
    }
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<!DOCTYPE xmeml>\n<xmeml version=\"4\">\n<sequence id=\"sequence-1\" explodedTracks=\"true\">\
         <name>{}</name><duration>{}</duration>{}{}\n<media>\n<video><format>{}</format>\n{video}</video>\n\
         <audio><numOutputChannels>2</numOutputChannels><format>{SAMPLES}</format>\n{audio}</audio>\n</media>\n{}</sequence>\n</xmeml>\n",
        xml(&timeline.name),
        timeline.frames,
        rate_of(rate),
        clock(rate, &timecode(0, rate), 0, is_drop_frame(rate), None),
        picture(timeline.size, rate),
        timeline.markers.iter().map(|(at, text)| marker((*at).into(), text)).collect::<String>(),
    )
}

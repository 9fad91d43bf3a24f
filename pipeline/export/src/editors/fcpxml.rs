//! FCPXML 1.8, which Final Cut Pro and Resolve import. Every other track hangs on the picture's clips.

use std::{collections::HashMap, path::Path};

use shotlock_model::{media::Size, time::Rate};
use shotlock_timeline::cut::timecode::is_drop_frame;

use super::{Event, Media, Timeline, xml};

const DISSOLVE_UID: &str = "FxPlug:4731E73A-8DAC-4113-9A30-AE85B1761265";

/// A time that falls between frames is written in thousandths of one.
fn time(frames: impl Into<f64>, rate: Rate) -> String {
    let thousandths = (frames.into() * 1000.0).round() as i64;
    let (count, parts) = if thousandths % 1000 == 0 { (thousandths / 1000, 1) } else { (thousandths, 1000) };
    format!("{}/{}s", count * i64::from(rate.den()), parts * u64::from(rate.num()))
}

fn clock(drops: bool) -> &'static str {
    if drops { "DF" } else { "NDF" }
}

struct Writer<'a> {
    timeline: &'a Timeline,
    resources: String,
    count: usize,
    assets: HashMap<&'a Path, usize>,
}

impl<'a> Writer<'a> {
    /// Adds a resource whose element opens with `kind`, and gives the number in its id.
    fn resource(&mut self, kind: &str, attributes: &str) -> usize {
        self.count += 1;
        self.resources += &format!("<{kind} id=\"r{}\" {attributes}/>\n", self.count);
        self.count
    }

    fn format(&mut self, Size { width, height }: Size, rate: Rate) -> usize {
        self.resource(
            "format",
            &format!(
                "frameDuration=\"{}\" width=\"{width}\" height=\"{height}\" colorSpace=\"1-1-1 (Rec. 709)\"",
                time(1, rate)
            ),
        )
    }

    fn asset(&mut self, media: &'a Media) -> usize {
        if let Some(&id) = self.assets.get(&*media.path) {
            return id;
        }
        let has = match media.size {
            Some(size) if (size, media.rate) == (self.timeline.size, self.timeline.rate) => {
                r#"hasVideo="1" format="r1""#.into()
            }
            Some(size) => format!(r#"hasVideo="1" format="r{}""#, self.format(size, media.rate)),
            None => r#"hasAudio="1" audioSources="1" audioChannels="2" audioRate="48000""#.into(),
        };
        let [start, length] = [media.first_frame, media.frames].map(|frames| time(frames, media.rate));
        let id = self.resource(
            "asset",
            &format!(
                r#"name="{}" src="{}" start="{start}" duration="{length}" {has}"#,
                xml(&media.name),
                xml(&media.url())
            ),
        );
        self.assets.insert(&media.path, id);
        id
    }

    /// Where the event starts in its clip's own time, and the elements that retime and place it.
    fn inside(&self, event: &Event) -> (f64, String) {
        let Timeline { size, rate, .. } = *self.timeline;
        let [zero, available] = event.media.range_at(rate);
        let mut inside = event.comment().map(|text| format!("<note>{}</note>", xml(&text))).unwrap_or_default();
        // The clip's own time starts on a whole frame, and the map passes through the event's first frame there.
        let start = if event.speed == 1.0 {
            (zero + event.first).round()
        } else {
            (zero + available / event.speed.abs().max(0.1)).ceil()
        };
        if event.speed != 1.0 {
            let reach = |to: f64| if event.speed == 0.0 { 0.0 } else { (to - event.first) / event.speed };
            let [one, other] = [reach(0.0), reach(available)];
            let point = |offset: f64| {
                let [at, value] =
                    [start + offset, zero + event.first + offset * event.speed].map(|frames| time(frames, rate));
                format!(r#"<timept time="{at}" value="{value}" interp="linear"/>"#)
            };
            let end = if event.speed == 0.0 { f64::from(event.frames + self.timeline.frames) } else { one.max(other) };
            inside += &format!("<timeMap>{}{}</timeMap>", point(one.min(other)), point(end));
        }
        if let Some(([left, top, width, height], own)) = event.placement.zip(event.media.size) {
            // A file is fitted to the picture first. Its place is in hundredths of the picture's height, upward.
            let scale = width / (own.aspect() / size.aspect()).min(1.0);
            let [x, y] =
                [(left + width / 2.0 - 0.5) * size.aspect(), 0.5 - top - height / 2.0].map(|share| 100.0 * share);
            inside += &format!(r#"<adjust-transform position="{x:.3} {y:.3}" scale="{scale:.4} {scale:.4}"/>"#);
        }
        (start, inside)
    }

    /// All that starts during these frames of the film, as children of a clip whose own time is `start` there.
    fn connected(&mut self, frames: std::ops::Range<u32>, start: f64) -> String {
        let (timeline, mut children) = (self.timeline, String::new());
        let offset = |frame: u32| time(start + f64::from(frame - frames.start), timeline.rate);
        let lanes = timeline.video[1..].iter().zip(1..).chain(timeline.audio.iter().zip((1..).map(|lane: i32| -lane)));
        for (track, lane) in lanes {
            for event in track.events.iter().filter(|event| frames.contains(&event.start)) {
                let (id, (own_start, inside), media) = (self.asset(&event.media), self.inside(event), &event.media);
                let [zero, available] = [media.first_frame, media.frames].map(|frames| time(frames, media.rate));
                children += &format!(
                    "  <clip lane=\"{lane}\" name=\"{}\" offset=\"{}\" start=\"{}\" duration=\"{}\">{inside}\
                     <{} ref=\"r{id}\" offset=\"{zero}\" start=\"{zero}\" duration=\"{available}\"/>{}</clip>\n",
                    xml(&media.name),
                    offset(event.start),
                    time(own_start, timeline.rate),
                    time(event.frames, timeline.rate),
                    if lane > 0 { "video" } else { "audio" },
                    self.markers(&event.markers, own_start),
                );
            }
        }
        let markers = timeline
            .markers
            .iter()
            .filter(|(at, _)| frames.contains(at))
            .map(|(at, text)| (at - frames.start, text.clone()));
        children + &self.markers(&Vec::from_iter(markers), start)
    }

    fn markers(&self, markers: &[(u32, String)], start: f64) -> String {
        let rate = self.timeline.rate;
        let marker = |(at, text): &(u32, String)| {
            format!(
                "  <marker start=\"{}\" duration=\"{}\" value=\"{}\"/>\n",
                time(start + f64::from(*at), rate),
                time(1, rate),
                xml(text)
            )
        };
        markers.iter().map(marker).collect()
    }

    fn gap(&mut self, frames: std::ops::Range<u32>) -> String {
        if frames.is_empty() {
            return String::new();
        }
        let [offset, length] = [frames.start, frames.len() as u32].map(|frames| time(frames, self.timeline.rate));
        format!(
            "<gap name=\"Gap\" offset=\"{offset}\" start=\"0s\" duration=\"{length}\">\n{}</gap>\n",
            self.connected(frames, 0.0)
        )
    }
}

pub(super) fn write(timeline: &Timeline) -> String {
    let (mut writer, rate) =
        (Writer { timeline, resources: String::new(), count: 0, assets: HashMap::new() }, timeline.rate);
    writer.format(timeline.size, rate);
    let dissolve = writer.resource("effect", &format!("name=\"Cross Dissolve\" uid=\"{DISSOLVE_UID}\""));
    let (mut spine, mut end) = (String::new(), 0);
    for event in &timeline.video[0].events {
        spine += &writer.gap(end..event.start);
        let offset = time(event.start, rate);
        if event.dissolve > 0 {
            spine += &format!(
                "<transition name=\"Cross Dissolve\" offset=\"{offset}\" duration=\"{}\"><filter-video ref=\"r{dissolve}\" name=\"Cross Dissolve\"/></transition>\n",
                time(event.dissolve, rate)
            );
        }
        let (start, inside) = writer.inside(event);
        let reel = event.media.reel.as_ref().map(|reel| {
            format!("<metadata><md key=\"com.apple.proapps.studio.reel\" value=\"{}\"/></metadata>", xml(reel))
        });
        spine += &format!(
            "<asset-clip ref=\"r{}\" name=\"{}\" offset=\"{offset}\" start=\"{}\" duration=\"{}\" tcFormat=\"{}\">{inside}\n{}{}{}</asset-clip>\n",
            writer.asset(&event.media),
            xml(&event.media.name),
            time(start, rate),
            time(event.frames, rate),
            clock(event.media.drops),
            writer.connected(event.start..event.end(), start),
            writer.markers(&event.markers, start),
            reel.unwrap_or_default(),
        );
        end = event.end();
    }
    spine += &writer.gap(end..timeline.frames);
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<!DOCTYPE fcpxml>\n<fcpxml version=\"1.8\">\n<resources>\n{}</resources>\n\
         <project name=\"{}\">\n<sequence format=\"r1\" duration=\"{}\" tcStart=\"0s\" tcFormat=\"{}\">\n<spine>\n{spine}</spine>\n\
         </sequence>\n</project>\n</fcpxml>\n",
        writer.resources,
        xml(&timeline.name),
        time(timeline.frames, rate),
        clock(is_drop_frame(rate)),
    )
}

//! OpenTimelineIO.

use serde_json::{Value, json};

use super::{Event, Timeline};

pub(super) fn write(timeline: &Timeline) -> String {
    let time = |frames: u32| json!({ "OTIO_SCHEMA": "RationalTime.1", "rate": timeline.rate.fps(), "value": f64::from(frames) });
    let range =
        |start, frames| json!({ "OTIO_SCHEMA": "TimeRange.1", "start_time": time(start), "duration": time(frames) });
    let marker = |(at, text): &(u32, String)| json!({ "OTIO_SCHEMA": "Marker.2", "name": text, "color": "RED", "marked_range": range(*at, 0) });
    let track = |name: String, kind: &str, events: &[Event]| {
        let (mut children, mut end) = (Vec::new(), 0);
        for event in events {
            children.extend(
                (event.start > end).then(
                    || json!({ "OTIO_SCHEMA": "Gap.1", "name": "", "source_range": range(0, event.start - end) }),
                ),
            );
            children.extend((event.dissolve > 0).then(|| {
                json!({
                    "OTIO_SCHEMA": "Transition.1", "name": "Dissolve", "transition_type": "SMPTE_Dissolve",
                    "in_offset": time(0), "out_offset": time(event.dissolve),
                })
            }));
            let media = json!({ "OTIO_SCHEMA": "ExternalReference.1", "target_url": event.url(), "available_range": range(0, event.available) });
            children.push(json!({
                "OTIO_SCHEMA": "Clip.1", "name": event.name, "source_range": range(event.first, event.frames),
                "media_reference": media, "markers": event.markers.iter().map(marker).collect::<Value>(),
            }));
            end = event.start + event.frames;
        }
        json!({ "OTIO_SCHEMA": "Track.1", "name": name, "kind": kind, "children": children })
    };
    let mut tracks = vec![track("Picture".into(), "Video", &timeline.picture)];
    tracks.extend(timeline.titles.iter().zip(1..).map(|(titles, nth)| track(format!("Titles {nth}"), "Video", titles)));
    tracks.extend(timeline.stems.iter().map(|stem| track(stem.name.clone(), "Audio", std::slice::from_ref(stem))));
    let stack = json!({ "OTIO_SCHEMA": "Stack.1", "name": "tracks", "children": tracks });
    format!(
        "{:#}\n",
        json!({ "OTIO_SCHEMA": "Timeline.1", "name": timeline.name, "global_start_time": time(0), "tracks": stack })
    )
}

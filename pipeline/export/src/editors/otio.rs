//! OpenTimelineIO.

use serde_json::{Value, json};

use super::{Event, Timeline, Track};

fn time(frames: impl Into<f64>, fps: f64) -> Value {
    json!({ "OTIO_SCHEMA": "RationalTime.1", "rate": fps, "value": (frames.into() * 1e6).round() / 1e6 })
}

fn range(start: impl Into<f64>, frames: u32, fps: f64) -> Value {
    json!({ "OTIO_SCHEMA": "TimeRange.1", "start_time": time(start, fps), "duration": time(frames, fps) })
}

fn marker(at: f64, text: &str, colour: &str, fps: f64) -> Value {
    json!({ "OTIO_SCHEMA": "Marker.2", "name": text, "color": colour, "marked_range": range(at, 0, fps) })
}

/// A clip's source range starts on the frame that it shows first, and lasts as long as the clip does in the film.
fn clip(event: &Event, timeline: &Timeline) -> Value {
    let (media, fps) = (&event.media, timeline.rate.fps());
    let first = media.range_at(timeline.rate)[0] + event.first;
    let retime = match event.speed {
        1.0 => None,
        0.0 => Some(
            json!({ "OTIO_SCHEMA": "FreezeFrame.1", "name": "", "effect_name": "FreezeFrame", "time_scalar": 0.0 }),
        ),
        speed => Some(
            json!({ "OTIO_SCHEMA": "LinearTimeWarp.1", "name": "", "effect_name": "LinearTimeWarp", "time_scalar": speed }),
        ),
    };
    let mut metadata = json!({ "shotlock": { "luts": event.luts, "placement": event.placement } });
    if let Some(reel) = &media.reel {
        metadata["cmx_3600"] = json!({ "reel": reel });
    }
    json!({
        "OTIO_SCHEMA": "Clip.1",
        "name": media.name,
        "source_range": range(first, event.frames, fps),
        "media_reference": {
            "OTIO_SCHEMA": "ExternalReference.1",
            "name": media.name,
            "target_url": media.url(),
            "available_range": range(media.first_frame, media.frames, media.rate.fps()),
        },
        "effects": Vec::from_iter(retime),
        "markers": Value::from_iter(event.markers.iter().map(|(at, text)| marker(first + f64::from(*at), text, "RED", fps))),
        "metadata": metadata,
    })
}

pub(super) fn write(timeline: &Timeline) -> String {
    let fps = timeline.rate.fps();
    let gap = |frames: u32| json!({ "OTIO_SCHEMA": "Gap.1", "name": "", "source_range": range(0, frames, fps) });
    let track = |Track { name, events }: &Track, kind: &str, least_frames: u32| {
        let (mut children, mut end) = (Vec::new(), 0);
        for event in events {
            if event.start > end {
                children.push(gap(event.start - end));
            }
            if event.dissolve > 0 {
                children.push(json!({
                    "OTIO_SCHEMA": "Transition.1", "name": "Dissolve", "transition_type": "SMPTE_Dissolve",
                    "in_offset": time(0, fps), "out_offset": time(event.dissolve, fps),
                }));
            }
            children.push(clip(event, timeline));
            end = event.end();
        }
        if least_frames > end {
            children.push(gap(least_frames - end));
        }
        json!({ "OTIO_SCHEMA": "Track.1", "name": name, "kind": kind, "children": children })
    };
    let video = timeline
        .video
        .iter()
        .enumerate()
        .map(|(nth, it)| track(it, "Video", if nth == 0 { timeline.frames } else { 0 }));
    let tracks: Value = video.chain(timeline.audio.iter().map(|it| track(it, "Audio", 0))).collect();
    let markers: Value = timeline.markers.iter().map(|(at, text)| marker((*at).into(), text, "BLUE", fps)).collect();
    let stack = json!({ "OTIO_SCHEMA": "Stack.1", "name": "tracks", "children": tracks, "markers": markers });
    format!(
        "{:#}\n",
        json!({ "OTIO_SCHEMA": "Timeline.1", "name": timeline.name, "global_start_time": time(0, fps), "tracks": stack })
    )
}

"""Lays an OpenTimelineIO file out for MLT, the engine of Kdenlive and Shotcut, and prints MLT's XML.

Usage: melt.py FILE WIDTH HEIGHT

It knows nothing of Shotlock: every time is one that OpenTimelineIO's own package reads. Each clip gets a track of its
own, which is laid over the ones before it.
"""

import sys
from urllib.parse import unquote, urlparse
from xml.etree.ElementTree import Element, SubElement, tostring

import opentimelineio as otio

timeline = otio.adapters.read_from_file(sys.argv[1])
rate = timeline.duration().rate
mlt = Element("mlt")
tractor = Element("tractor")


def add(parent, tag, properties=(), **attributes):
    child = SubElement(
        parent,
        tag,
        {name.rstrip("_"): str(value) for name, value in attributes.items()},
    )
    for name, value in dict(properties).items():
        SubElement(child, "property", name=name).text = str(value)
    return child


def frames(time):
    return round(time.to_seconds() * rate)


def dissolve(neighbour):
    return (
        frames(neighbour.out_offset)
        if isinstance(neighbour, otio.schema.Transition)
        else 0
    )


def add_source(name, clip, length):
    """Returns the frame of the source at which the clip starts."""
    media = clip.media_reference
    resource = {"resource": unquote(urlparse(media.target_url).path)}
    first = (
        clip.source_range.start_time - media.available_range.start_time
    ).to_seconds()
    if not clip.effects:
        add(mlt, "producer", resource, id=name)
        return round(first * rate)
    # The time of a frame's start could be rounded down into the frame before.
    first += 0.001
    last = first + length * clip.effects[0].time_scalar / rate
    chain = add(mlt, "chain", resource, id=name, out=length)
    add(chain, "link", {"map": f"0={first};{length}={last}"}, mlt_service="timeremap")
    return 0


def add_clip(number, track, clip):
    before, after = track.neighbors_of(clip)
    start, length = (
        frames(clip.range_in_parent().start_time),
        frames(clip.duration()) + dissolve(after),
    )
    first = add_source(f"source{number}", clip, length)
    playlist = add(mlt, "playlist", id=f"track{number}")
    if start:
        add(playlist, "blank", length=start)
    add(
        playlist, "entry", producer=f"source{number}", in_=first, out=first + length - 1
    )
    is_sound = track.kind == otio.schema.TrackKind.Audio
    add(
        tractor,
        "track",
        producer=f"track{number}",
        hide="video" if is_sound else "audio",
    )
    spans = [
        ("luma", start, dissolve(before)),
        ("composite", start + dissolve(before), length - dissolve(before)),
    ]
    for service, at, count in [("mix", start, length)] if is_sound else spans:
        if count:
            settings = {
                "a_track": 0,
                "b_track": number,
                "sum": 1,
                "fill": 1,
                "progressive": 1,
            }
            add(
                tractor,
                "transition",
                settings,
                mlt_service=service,
                in_=at,
                out=at + count - 1,
            )


width, height = sys.argv[2:4]
add(
    mlt,
    "profile",
    width=width,
    height=height,
    frame_rate_num=round(rate),
    frame_rate_den=1,
    progressive=1,
    sample_aspect_num=1,
    sample_aspect_den=1,
    display_aspect_num=width,
    display_aspect_den=height,
    colorspace=709,
)
black = {"mlt_service": "color", "resource": "black", "set.test_audio": 0}
add(mlt, "producer", black, id="black", out=frames(timeline.duration()) - 1)
add(tractor, "track", producer="black")
clips = [(track, clip) for track in timeline.tracks for clip in track.find_clips()]
for number, (track, clip) in enumerate(clips, 1):
    add_clip(number, track, clip)
mlt.append(tractor)
print(tostring(mlt, encoding="unicode"))

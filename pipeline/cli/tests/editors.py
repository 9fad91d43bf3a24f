"""Prints what OpenTimelineIO reads in an editor's file, in frames.

Usage: editors.py FILE ADAPTER NUMERATOR DENOMINATOR
"""

import json
import sys
from fractions import Fraction

import opentimelineio as otio

path, adapter = sys.argv[1:3]
rate = int(sys.argv[3]) / int(sys.argv[4])
if adapter == "fcpx_xml" and not rate.is_integer():
    # This adapter cuts 29.97 down to 29 in any file, so it is given exact arithmetic. Its parsing stays its own.
    module = otio.adapters.from_name(adapter).module()

    def count(text):
        return round(Fraction((text or "0s").rstrip("s")) * rate)

    module.to_rational_time = lambda text, fps: otio.opentime.RationalTime(
        count(text), fps
    )
    module.FcpxXml._number_of_frames = lambda _self, text, _format: count(text)
    module.FcpxXml._format_frame_rate = lambda self, format_id: float(
        1 / Fraction("/".join(self._format_frame_duration(format_id)))
    )
read = otio.adapters.read_from_file(
    path, adapter, **({"rate": rate} if adapter == "cmx_3600" else {})
)
timeline = (
    read
    if isinstance(read, otio.schema.Timeline)
    else next(iter(read.find_children(descended_from_type=otio.schema.Timeline)))
)


def frames(time):
    return round(time.to_seconds() * rate, 2)


def described(part):
    if isinstance(part, otio.schema.Transition):
        return {"dissolve": [frames(part.in_offset), frames(part.out_offset)]}
    return {
        "name": part.name,
        "url": getattr(part.media_reference, "target_url", None),
        "start": frames(part.range_in_parent().start_time),
        "frames": frames(part.duration()),
        "first": frames(part.source_range.start_time),
        "markers": [
            [frames(marker.marked_range.start_time), marker.name]
            for marker in part.markers
        ],
    }


def tracks(some):
    return [
        [described(part) for part in track if not isinstance(part, otio.schema.Gap)]
        for track in some
    ]


print(
    json.dumps(
        {
            "video": tracks(timeline.video_tracks()),
            "audio": tracks(timeline.audio_tracks()),
        }
    )
)

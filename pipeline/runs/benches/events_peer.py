"""Writes an event file into a folder, and prints the seconds, points and sum of TensorBoard's reading of it."""

import sys
import time
from pathlib import Path

from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.record_writer import RecordWriter

with (Path(sys.argv[1]) / "events.out.tfevents.1.bench").open("wb") as file:
    writer = RecordWriter(file)
    for nth in range(1_000_000):
        summary = Summary(
            value=[
                Summary.Value(tag=f"train/metric_{nth % 10}", simple_value=nth % 977)
            ]
        )
        writer.write(
            Event(wall_time=nth, step=nth // 10, summary=summary).SerializeToString()
        )

started = time.perf_counter()
events = EventAccumulator(sys.argv[1], size_guidance={"scalars": 0}).Reload()
seconds = time.perf_counter() - started
values = [
    point.value for tag in events.Tags()["scalars"] for point in events.Scalars(tag)
]
print(seconds, len(values), sum(values))

"""Writes logs with their makers' libraries, and prints what those read back: each series' count, first and last."""

import json
import struct
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.record_writer import RecordWriter
from tensorboard.util.tensor_util import make_ndarray, make_tensor_proto

random = np.random.default_rng(1)
read = {}


def keep(name, points):
    read[name] = [len(points), list(points[0]), list(points[-1])]


Path("run").mkdir()
with open("run/events.out.tfevents.1.host", "wb") as file:
    writer = RecordWriter(file)
    writer.write(Event(file_version="brain.Event:2").SerializeToString())
    for step in range(0, 5000, 100):
        values = [
            Summary.Value(tag="train/loss", simple_value=random.normal()),
            Summary.Value(
                tag="as/tensor", tensor=make_tensor_proto(np.float32(random.normal()))
            ),
            Summary.Value(
                tag="a/picture",
                image=Summary.Image(encoded_image_string=struct.pack("f", 1)),
            ),
        ]
        writer.write(
            Event(step=step, summary=Summary(value=values)).SerializeToString()
        )
events = EventAccumulator("run", size_guidance={"scalars": 0, "tensors": 0}).Reload()
keep("train/loss", [(it.step, it.value) for it in events.Scalars("train/loss")])
keep(
    "as/tensor",
    [
        (it.step, make_ndarray(it.tensor_proto).item())
        for it in events.Tensors("as/tensor")
    ],
)

results = np.asfortranarray(random.normal(size=(3, 4)))
np.savez_compressed(
    "run/evaluations.npz",
    timesteps=[10, 20, 30],
    results=results,
    successes=results > 0,
)
saved = np.load("run/evaluations.npz")
for own, name in [("results", "eval/mean_reward"), ("successes", "eval/success_rate")]:
    keep(name, list(zip(saved["timesteps"].tolist(), saved[own].mean(axis=1).tolist())))

# LeRobot's version 3, with two episodes in one video.
camera = "observation.images.top"
for folder in [
    "meta/episodes/chunk-000",
    "data/chunk-000",
    f"videos/{camera}/chunk-000",
]:
    Path("robot", folder).mkdir(parents=True)
info = {
    "video_path": "videos/{video_key}/chunk-{chunk_index:03d}/file-{file_index:03d}.mp4",
    "features": {camera: {"dtype": "video"}, "next.success": {"dtype": "bool"}},
}
Path("robot/meta/info.json").write_text(json.dumps(info))
spans = {
    "chunk_index": [0, 0],
    "file_index": [0, 0],
    "from_timestamp": [0.0, 1.0],
    "to_timestamp": [1.0, 3.0],
}
episodes = {
    "episode_index": [0, 1],
    "length": [24, 48],
    "tasks": [["Stack the cups"]] * 2,
}
episodes |= {f"videos/{camera}/{name}": values for name, values in spans.items()}
pq.write_table(pa.table(episodes), "robot/meta/episodes/chunk-000/file-000.parquet")
frames = {
    "episode_index": [0] * 24 + [1] * 48,
    "next.success": [nth == 23 for nth in range(72)],
}
pq.write_table(pa.table(frames), "robot/data/chunk-000/file-000.parquet")
print(json.dumps(read))

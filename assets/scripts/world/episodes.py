"""Reads the driven episodes of a `dataset` export."""

import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from pyarrow import parquet

# The order is that of a world model's `action` input.
ACTION = ["forward", "left", "back", "right", "down", "up", "yaw", "pitch"]
POSE = ["x", "y", "z", "yaw", "pitch"]


@dataclass
class Episode:
    """Each array has a row for each frame. A frame's action leads to the next frame."""

    frames: NDArray[np.uint8]  # Red, green and blue are the second axis.
    actions: NDArray[np.float32]
    poses: NDArray[np.float32]


def decode(video: Path, width: int, height: int) -> NDArray[np.uint8]:
    scale = f"scale={width}:{height}:flags=area"
    output = ["-vf", scale, "-f", "rawvideo", "-pix_fmt", "rgb24", "-"]
    raw = subprocess.check_output(
        ["ffmpeg", "-nostdin", "-v", "error", "-i", str(video), *output]
    )
    return (
        np.frombuffer(raw, np.uint8).reshape(-1, height, width, 3).transpose(0, 3, 1, 2)
    )


def read(dataset: Path, split: str, width: int, height: int) -> list[Episode]:
    table = parquet.ParquetFile(dataset / "data" / f"{split}.parquet")
    episodes = []
    for group in range(table.num_row_groups):
        rows = table.read_row_group(group).to_pydict()
        if rows["action_forward"][0] is not None:
            actions = np.array(
                [rows[f"action_{name}"] for name in ACTION], np.float32
            ).T
            poses = np.array([rows[name] for name in POSE], np.float32).T
            frames = decode(dataset / rows["video"][0], width, height)
            episodes.append(Episode(frames, actions, poses))
    if not episodes:
        sys.exit(f"The {split} split has no driven shot. See `shotlock shots drive`.")
    return episodes

"""Plays a world model through the held-out drives of a `dataset` export, beside two baselines.

Usage: evaluate.py DATASET MODEL.onnx [SPLIT...]

It needs ONNX Runtime, PyArrow and FFmpeg. The model is given a drive's first frame and its actions,
and then only its own frames. Each figure is the PSNR of the mean squared error over all drives.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from episodes import read

HORIZONS = [1, 24, 96]


def play(
    session: onnxruntime.InferenceSession,
    first: NDArray[np.float32],
    actions: NDArray[np.float32],
) -> Iterator[NDArray[np.float32]]:
    controls = json.loads(
        session.get_modelmeta().custom_metadata_map.get("controls", "[]")
    )
    fed = {it.name: np.zeros(it.shape, np.float32) for it in session.get_inputs()}
    fed |= {it["name"]: fed[it["name"]] + np.float32(it["default"]) for it in controls}
    fed |= {name: first[None] for name in ("frame", "start") if name in fed}
    outputs = [it.name for it in session.get_outputs()]
    for action in actions:
        made = session.run(outputs, fed | {"action": action[None]})
        fed |= {
            name.removeprefix("next_"): it
            for name, it in zip(outputs, made, strict=True)
        }
        yield fed["frame"][0]


def main(dataset: str, model: str, *splits: str) -> None:
    session = onnxruntime.InferenceSession(model)
    height, width = next(
        it.shape[2:] for it in session.get_inputs() if it.name == "frame"
    )
    episodes = [
        it
        for split in splits or ["test"]
        for it in read(Path(dataset), split, width, height)
    ]
    episodes = [it for it in episodes if len(it.frames) > max(HORIZONS)]
    chance = np.random.default_rng(1)
    errors: dict[str, list[list[float]]] = {}
    for episode in episodes:
        first, actions = episode.frames[0].astype(np.float32) / 255, episode.actions
        played = {
            "the model": list(play(session, first, actions[: max(HORIZONS)])),
            "repeating the last frame": [first] * max(HORIZONS),
            "shuffled actions": list(
                play(session, first, chance.permutation(actions)[: max(HORIZONS)])
            ),
        }
        for name, frames in played.items():
            wrong = [frames[at - 1] - episode.frames[at] / 255 for at in HORIZONS]
            errors.setdefault(name, []).append([float(np.mean(it**2)) for it in wrong])
    print(f"{len(episodes)} drives, PSNR in dB after {HORIZONS} frames")
    own = np.array(errors["the model"])
    for name, rows in errors.items():
        decibels = (-10 * np.log10(np.mean(rows, 0))).round(1)
        beaten = (
            "" if name == "the model" else f", beaten in {(own < rows).sum(0)} drives"
        )
        print(f"{name}: {decibels}{beaten}")


if __name__ == "__main__":
    main(*sys.argv[1:])

"""An action-conditioned world model as a `command` generator. It needs Pillow and FFmpeg.

    shotlock generators add world --kind command --run "python docs/examples/world_model.py"
    shotlock shots drive 010 "w 2s, wd 1s"
    shotlock lock
    shotlock generate --shots 010 --with world

The model here is a toy, which only shifts and enlarges the frame before.
"""

import json
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import TypedDict

from PIL import Image

DEGREES_ACROSS = 40
GAMECRAFT_FRAMES = 33


class Action(TypedDict):
    """What is done during one frame. The recipe has each frame's pose too, which is not used here."""

    keys: str  # w a s d move, and q e sink and rise.
    look: list[float]  # In degrees, to the right and down.


def predict(frame: Image.Image, action: Action, seconds: float) -> Image.Image:
    """The frame that follows, `seconds` later.

    PUT YOUR MODEL HERE. Nothing else in this file needs to change.
    """
    right, down, forward = (
        ((on in action["keys"]) - (back in action["keys"])) * seconds
        for on, back in ("da", "qe", "ws")
    )
    width, height = frame.size
    scale = 1 - 0.13 * forward
    yaw, pitch = (degrees / DEGREES_ACROSS for degrees in action["look"])
    left = width * (0.11 * right + yaw) + width * (1 - scale) / 2
    top = width * (0.07 * down + pitch) + height * (1 - scale) / 2
    view = (scale, 0, left, 0, scale, top)
    seen = frame.convert("RGBA").transform(
        frame.size, Image.Transform.AFFINE, view, Image.Resampling.BICUBIC
    )
    # A real model imagines what comes into view. This one keeps what was at the edge.
    return Image.alpha_composite(frame.convert("RGBA"), seen).convert("RGB")


def gamecraft_actions(actions: list[Action]) -> tuple[list[str], list[float]]:
    """Hunyuan-GameCraft's `--action-list` and `--action-speed-list`: one key for 33 frames.

    Each is the key that is held longest. Where none is, the speed is 0.
    """
    keys, speeds = [], []
    for first in range(0, len(actions), GAMECRAFT_FRAMES):
        stretch = actions[first : first + GAMECRAFT_FRAMES]
        held = Counter(key for it in stretch for key in it["keys"] if key in "wasd")
        key, frames = (held.most_common(1) or [("w", 0)])[0]
        keys.append(key)
        speeds.append(round(0.2 * frames / len(stretch), 3))
    return keys, speeds


def main(recipe_file: str, output: str) -> None:
    recipe = json.loads(Path(recipe_file).read_text(encoding="utf-8"))
    if not recipe["track"] or not recipe["files"]["start"]:
        sys.exit("This model needs a plate and a drive. See `shotlock shots drive`.")
    actions: list[Action] = recipe["track"]["frames"]
    width, height, fps = recipe["width"], recipe["height"], recipe["fps"]
    frame = Image.open(recipe["files"]["start"]).convert("RGB").resize((width, height))
    command = (
        f"ffmpeg -v error -y -f rawvideo -pix_fmt rgb24 -s {width}x{height} -r {fps} -i - "
        "-vf scale=out_color_matrix=bt709 -colorspace bt709 -pix_fmt yuv420p -crf 16"
    )
    with subprocess.Popen([*command.split(), output], stdin=subprocess.PIPE) as ffmpeg:
        assert ffmpeg.stdin
        # A frame is seen first, and its action then leads to the next.
        for done, action in enumerate(actions, 1):
            ffmpeg.stdin.write(frame.tobytes())
            frame = predict(frame, action, 1 / fps)
            print(f"{100 * done // len(actions)}%", flush=True)
    sys.exit(ffmpeg.returncode)


if __name__ == "__main__":
    main(*sys.argv[1:])

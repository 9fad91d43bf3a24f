"""Render the pictures of the samples "The Last Light" and "The Broken Lantern".

Needs Blender 3.4 with NumPy, and ImageMagick. From the repository's root:

    blender -b --python-exit-code 1 -P assets/scripts/trailer/render.py

After `--`, names choose pictures (`010 050.noon ridges pip-1`), `--draft` renders at
a quarter of the size and `--out` names another folder. Each shot prints the `focus`
line that belongs in sample.toml.
"""

import argparse
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

# Blender does not put a script's own folder on the path.
sys.path.insert(0, str(Path(__file__).parent))
sys.dont_write_bytecode = True

from cast import broken_lantern
from develop import OVERSAMPLE, disparity, picture
from look import DUSK, NOON, Look
from maths import Array
from passes import trace
from shots import SHOTS, beacon
from stage import Stage
from stills import CAST, REFERENCES

SAMPLES = Path(__file__).resolve().parents[2] / "samples"
JPEG = ["-quality", "91", "-sampling-factor", "2x2", "-interlace", "JPEG"]
PNG = ["-quality", "95"]


@dataclass(frozen=True)
class Job:
    folder: str
    name: str
    build: Callable[[], Stage]
    size: tuple[int, int]
    look: Look = DUSK
    has_depth: bool = False


def broken(build: Callable[[], Stage]) -> Stage:
    with broken_lantern():
        return build()


def jobs() -> Iterator[Job]:
    for name, build in SHOTS.items():
        yield Job("trailer/plates", name, build, (2560, 1440), has_depth=True)
    yield Job("trailer/plates", "050.noon", SHOTS["050"], (2560, 1440), NOON)
    for name, build in REFERENCES.items():
        yield Job("trailer/references", name, build, (1280, 720))
    for name, build in CAST.items():
        yield Job("trailer/cast", name, build, (768, 768))
    after_the_fall: dict[str, Callable[[], Stage]] = {
        "overlook": SHOTS["010"],
        "flame": SHOTS["030"],
        "climb": SHOTS["060"],
        "watch": partial(beacon, lit=False),
    }
    for name, build in after_the_fall.items():
        build = partial(broken, build)
        yield Job("branching/plates", name, build, (2560, 1440), has_depth=True)
    for name in ("1", "2"):
        build = partial(broken, CAST[f"lantern-{name}"])
        yield Job("branching/cast", f"broken-{name}", build, (768, 768))


def save(path: Path, image: Array) -> None:
    """Write a colour picture as JPEG, or a grey one as PNG."""
    path.parent.mkdir(parents=True, exist_ok=True)
    height, width = image.shape[:2]
    source, options = ("rgb:-", JPEG) if image.ndim == 3 else ("gray:-", PNG)
    pixels = np.rint(image.clip(0, 1) * 255).astype(np.uint8).tobytes()
    command = ["convert", "-size", f"{width}x{height}", "-depth", "8", source]
    subprocess.run([*command, "-strip", *options, path], input=pixels, check=True)


def render(job: Job, out: Path, reduction: int) -> None:
    stage = job.build()
    width, height = (side // reduction * OVERSAMPLE for side in job.size)
    passes = trace(stage, job.look, width, height)
    save(out / job.folder / f"{job.name}.jpg", picture(stage, job.look, passes))
    if job.has_depth:
        save(
            out / job.folder / f"{job.name}.depth.png",
            disparity(passes, 2 * OVERSAMPLE),
        )
        box = ", ".join(f"{value:.3f}" for value in stage.focus())
        print(f"{job.name}: focus = [{box}]", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="render.py", description=__doc__)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--draft", action="store_true")
    parser.add_argument("--out", type=Path, default=SAMPLES)
    args = parser.parse_args(
        sys.argv[sys.argv.index("--") + 1 :] if "--" in sys.argv else []
    )
    if unknown := set(args.names) - {job.name for job in jobs()}:
        parser.error(f"no such picture: {', '.join(sorted(unknown))}")
    for job in jobs():
        if not args.names or job.name in args.names:
            render(job, args.out, 4 if args.draft else 1)


if __name__ == "__main__":
    main()

"""Drives the camera at random over plates, and exports the takes as a dataset.

Usage: drives.py SHOTLOCK FOLDER [PLATE...]

Without plates it uses those of the trailer and the branching sample. The project goes into
FOLDER/project and the dataset into FOLDER/dataset.
"""

import json
import random
import subprocess
import sys
from pathlib import Path
from typing import Any

SAMPLES = Path(__file__).resolve().parents[2] / "samples"
SIZE = "320x180"
DRIVES_A_PLATE = 12
FRAMES = 144
# Walking is the commonest thing that a person does, and standing still must be learnt too.
KEYS = [
    *"wasdwasdqeijkljl",
    "wa",
    "wd",
    "sa",
    "sd",
    "wl",
    "wj",
    "al",
    "dj",
    "we",
    "sq",
    "-",
    "-",
]


def random_drive(chance: random.Random) -> str:
    """A script for `shots drive`. Some keys are held long enough to reach the plate's edge."""
    stretches, left = [], FRAMES
    while left:
        frames = min(left, round(3 * 30 ** chance.random()))
        stretches.append(f"{chance.choice(KEYS)} {frames}f")
        left -= frames
    return ", ".join(stretches)


def sample_plates() -> list[Path]:
    maps = sorted(SAMPLES.glob("*/plates/*.depth.png"))
    return [it.with_name(it.name.replace(".depth.png", ".jpg")) for it in maps]


def main(program: str, folder: str, *given: str) -> None:
    project = Path(folder) / "project"

    def shotlock(*words: str) -> Any:
        command = [program, "--json", "-C", str(project), *words]
        return json.loads(
            subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
        )

    shotlock("new", str(project), "--size", SIZE, "--fps", "24")
    chance = random.Random(1)
    plates = [Path(it) for it in given] or sample_plates()
    for number, plate in enumerate(plates * DRIVES_A_PLATE, 1):
        shot = f"{10 * number:03}"
        shotlock("shots", "add", f"A drive over {plate.stem}")
        shotlock("shots", "set", shot, f"plate={plate}")
        shotlock("shots", "drive", shot, random_drive(chance))
    shotlock("lock")
    shotlock("generate", "--takes", "1")
    for take in shotlock("takes", "list")["takes"]:
        shotlock("pick", take["id"])
    shotlock("export", "--preset", "dataset", "-o", str(Path(folder) / "dataset"))


if __name__ == "__main__":
    main(*sys.argv[1:])

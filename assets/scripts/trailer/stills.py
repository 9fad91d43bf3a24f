"""Sets for the look references and the cast sheets."""

from collections.abc import Callable
from functools import partial

from buildings import lighthouse
from cast import OFFER, STAND, WALK, Pose, lantern, pip
from distance import far_ranges, sea_stack
from land import SHADE, boulder, clouds, fern, hills, ledge, lupins, meadow, pine, ridge
from maths import transform, vec
from stage import Stage


def ridges() -> Stage:
    stage = Stage(horizon=0.52, sun=(0.64, 0.42), seed=31)
    far_ranges(stage)
    ridge(stage, hills(stage, 0.68, 0.05, 4, 0.1), 260, trees=0.025)
    ridge(stage, hills(stage, 0.79, 0.04, 3, -0.16), 100, trees=0.06)
    ridge(stage, hills(stage, 0.94, 0.03, 2, 0.22), 30, 0.3, 0.15)
    pine(stage, stage.at(0.08, 1.1, 12), 5, SHADE)
    return stage


def pines() -> Stage:
    stage = Stage(horizon=0.6, sun=(0.42, 0.42), seed=33, shafts=0.7)
    far_ranges(stage)
    ridge(stage, hills(stage, 0.72, 0.03, 3), 180, trees=0.09)
    ridge(stage, hills(stage, 0.83, 0.03, 3, -0.1), 60, trees=0.22)
    ground = stage.at(0.5, 0.9, 13)
    ledge(stage, ground, 9, 3, 2)
    meadow(stage, ground, 7, 2.6, 400)
    for x, height in ((-5, 6), (-3.7, 3.8), (2.6, 4.2), (4.3, 7)):
        pine(stage, ground + vec(x, 0.5, 0), height)
    fern(stage, stage.at(0.2, 1.06, 6), 0.8)
    return stage


def canyon() -> Stage:
    stage = Stage(horizon=0.55, sun=(0.5, 0.42), seed=35, shafts=0.5)
    far_ranges(stage)
    for depth, gap, rim, floor in (
        (380, 0.1, 0.48, 0.74),
        (130, 0.2, 0.4, 0.86),
        (36, 0.33, 0.33, 1.04),
    ):
        wall = [
            (0.6, rim - 0.05),
            (gap + 0.06, rim),
            (gap + 0.045, rim + 0.16),
            (gap, rim + 0.2),
            (gap - 0.02, floor - 0.06),
            (0.02, floor),
        ]
        skyline = [(0.5 - x, v) for x, v in wall] + [
            (0.53 + x, v + 0.05) for x, v in reversed(wall)
        ]
        ridge(stage, skyline, depth, 0.45, 0.6 / depth**0.5, stretch=3)
    return stage


def headland() -> Stage:
    stage = Stage(horizon=0.6, sun=(0.58, 0.5), seed=38)
    far_ranges(stage)
    clouds(stage, 0.73, 480, 0.025)
    sea_stack(stage, 0.34, 0.55, 110, 0.13)
    lighthouse(stage, stage.at(0.335, 0.55, 110), 15)
    ridge(stage, hills(stage, 0.93, 0.03, 3, -0.2), 40, 0.3, 0.13)
    pine(stage, stage.at(0.93, 1.15, 13), 5, SHADE)
    return stage


def _backdrop(seed: int) -> Stage:
    stage = Stage(
        horizon=0.56, sun=(0.92, 0.46), aspect=1, span=0.4, seed=seed, blur_beyond=12
    )
    far_ranges(stage)
    ridge(stage, hills(stage, 0.73, 0.04, 3), 160, trees=0.07)
    return stage


def pip_sheet(pose: Pose, yaw: float, u: float) -> Stage:
    stage = _backdrop(41)
    ground = stage.at(u, 0.83, 5.1)
    ledge(stage, ground, 2.4, 1.6, 1)
    meadow(stage, ground + vec(0, 0.8, 0), 1.5, 0.35, 50)
    for x in (-0.85, 0.9):
        lupins(stage, ground + vec(x, 0.5, 0), 0.15, 5)
    pip(stage, ground, pose, yaw)
    return stage


def lantern_sheet(yaw: float, horizon: float) -> Stage:
    stage = _backdrop(43)
    stage.horizon = horizon
    foot = stage.at(0.5, 0.8, 1.45)
    with stage.placed(transform(foot - vec(0, 0, 0.075), (1.6, 1.1, 0.26))):
        boulder(stage, vec(0, 0, 0), 0.36)
    with stage.placed(transform(foot + vec(0, 0, 0.35), yaw=yaw)):
        lantern(stage)
    return stage


REFERENCES: dict[str, Callable[[], Stage]] = {
    "ridges": ridges,
    "pines": pines,
    "canyon": canyon,
    "headland": headland,
}
CAST: dict[str, Callable[[], Stage]] = {
    "pip-1": partial(pip_sheet, STAND, -55, 0.53),
    "pip-2": partial(pip_sheet, WALK, -12, 0.56),
    "pip-3": partial(pip_sheet, OFFER, -35, 0.54),
    "lantern-1": partial(lantern_sheet, 0, 0.56),
    "lantern-2": partial(lantern_sheet, 40, 0.36),
}

"""The eight sets, each built from the far distance towards the camera."""

from collections.abc import Callable

import numpy as np

from buildings import (
    IRON,
    STONE,
    WOOD,
    bridge,
    bunting,
    cairn,
    great_lens,
    hamlet,
    lighthouse,
    railing,
    stairs,
)
from cast import BALANCE, CLIMB, OFFER, STAND, WALK, WONDER, pip
from distance import far_ranges, flock, sea_stack
from land import (
    SHADE,
    TURF,
    bank,
    boulder,
    cliff,
    clouds,
    fern,
    hills,
    lake,
    ledge,
    lupins,
    meadow,
    pine,
    ridge,
    tuft,
    woods,
)
from maths import transform, vec
from shapes import circle, curve, lathe, tube
from stage import Paint, Stage


def overlook() -> Stage:
    stage = Stage(horizon=0.55, sun=(0.585, 0.45), sun_radius=0.06, seed=3)
    far_ranges(stage)
    ridge(stage, hills(stage, 0.67, 0.05, 4, -0.06), 380, 0.09, 0.018)
    sea_stack(stage, 0.7, 0.48, 190, 0.085)
    lighthouse(stage, stage.at(0.692, 0.48, 190), 16)
    ridge(stage, hills(stage, 0.75, 0.04, 4, -0.06), 160, 0.1, 0.03)
    flock(stage, 0.52, 0.3)
    ridge(
        stage,
        [(-0.1, 0.68), (0.2, 0.72), (0.45, 0.83), (0.62, 0.87), (0.8, 0.8), (1.1, 0.7)],
        80,
        0.22,
        0.06,
    )
    ridge(
        stage,
        [(0.3, 1.05), (0.55, 0.98), (0.75, 0.93), (0.9, 0.85), (1.1, 0.8)],
        32,
        0.3,
        0.12,
    )
    top = stage.at(0.17, 0.655, 14)
    ledge(stage, top, 2.9, 1.7, 4.5, 0.72)
    meadow(stage, top, 2.8, 1.65, 220)
    with stage.subject():
        pip(stage, stage.at(0.33, 0.655, 14), STAND, -18)
    lupins(stage, top + vec(-0.6, -0.8, 0), 0.6, 22)
    cairn(stage, stage.at(0.215, 0.652, 14.4), 0.65)
    pine(stage, stage.at(0.06, 0.655, 14.5), 4.3)
    pine(stage, stage.at(0.135, 0.65, 15.2), 2.7)
    bank(stage, [(-0.1, 0.84), (0.1, 0.89), (0.3, 0.96), (0.5, 1.06)], 7, 0.22)
    fern(stage, stage.at(0.07, 0.99, 6), 0.7)
    pine(stage, stage.at(0.96, 1.4, 8), 3.3, SHADE)
    return stage


def forest() -> Stage:
    stage = Stage(
        horizon=0.62, sun=(0.68, 0.36), seed=5, shafts=0.9, gamma=(0.82, 0.89, 0.88)
    )
    far_ranges(stage)
    ridge(stage, hills(stage, 0.67, 0.02, 3), 200, 0.1, 0.11)
    for depth, foot, columns in (
        (90, 0.74, (0.02, 0.1, 0.17, 0.25, 0.31, 0.52, 0.78, 0.86, 0.97)),
        (42, 0.78, (-0.02, 0.13, 0.24, 0.6, 0.82, 1.0)),
    ):
        with stage.misty(0.4, foot, depth):
            cliff(
                stage,
                [
                    (-0.1, foot - 0.04),
                    (0.5, foot - 0.02),
                    (1.1, foot - 0.05),
                    (1.1, 1.1),
                    (-0.1, 1.1),
                ],
                depth,
                paint=TURF,
            )
            for u in columns:
                tall = stage.random.uniform(0.85, 1.15) * 4.6 / depth**0.5
                pine(
                    stage, stage.at(u, foot, depth), tall * depth * stage.span, bare=0.3
                )
    ground = stage.at(0.45, 0.79, 9.5)
    ledge(stage, ground - vec(0, 1, 0), 9, 4.2, 2, 1.2)
    meadow(stage, ground + vec(0, 1.7, 0), 6, 1, 260)
    meadow(stage, ground + vec(0, -2.8, 0), 4, 1.6, 330)
    for u in np.arange(0.0, 1.05, 0.062):
        with stage.placed(
            transform(
                stage.at(u, 0.79, 9.5) + vec(0, stage.random.uniform(-0.3, 0.2), 0),
                (1, 1.4, 0.1),
            )
        ):
            boulder(stage, vec(0, 0, -0.1), 0.24, STONE)
    with stage.subject():
        pip(stage, stage.at(0.39, 0.788, 9.5), WALK, -22)
    for u, away, tall in ((0.16, 11.5, 9), (0.9, 11.8, 8), (0.045, 7.4, 11)):
        pine(stage, vec(stage.at(u, 0, away)[0], away, ground[2]), tall, bare=0.33)
    for x, y in ((-2.2, -1.8), (1.3, -2.3), (2.7, -1.2), (1.9, 1.2), (-2.8, 1)):
        lupins(stage, ground + vec(x, y, 0), 0.35, 13)
    boulder(stage, stage.at(0.8, 0.765, 11), 0.55)
    bank(
        stage,
        [(-0.1, 0.88), (0.2, 0.94), (0.5, 0.97), (0.75, 0.94), (1.1, 0.87)],
        4,
        0.13,
    )
    for u, v, size in (
        (0.1, 1.03, 0.7),
        (0.25, 1.08, 0.5),
        (0.8, 1.07, 0.55),
        (0.94, 1.02, 0.8),
    ):
        fern(stage, stage.at(u, v, 3.5), size * 0.72)
    return stage


def flame() -> Stage:
    stage = Stage(horizon=0.6, sun=(0.84, 0.47), span=0.4, seed=8, blur_beyond=8)
    far_ranges(stage)
    ridge(stage, hills(stage, 0.76, 0.05, 3, 0.1), 220, trees=0.07)
    ridge(stage, [(-0.1, 0.72), (0.2, 0.82), (0.6, 0.98), (1.1, 0.86)], 70, 0.25, 0.2)
    pine(stage, stage.at(0.04, 1.1, 22), 8.5)
    pine(stage, stage.at(0.15, 1.35, 30), 9)
    with stage.subject(left=0.28, bottom=0.85):
        pip(stage, stage.at(0.44, 0.46, 2.85) - vec(0, 0, 0.82), WONDER, -52)
    fern(stage, stage.at(0.96, 1.16, 1.8), 0.3)
    return stage


def arch() -> Stage:
    stage = Stage(
        horizon=0.58, sun=(0.6, 0.45), seed=11, shafts=0.55, gamma=(0.92, 0.96, 0.98)
    )
    far_ranges(stage)
    ridge(
        stage,
        [
            (0.62, 0.75),
            (0.675, 0.58),
            (0.685, 0.44),
            (0.7, 0.415),
            (0.73, 0.42),
            (0.74, 0.51),
            (0.77, 0.53),
            (0.81, 0.75),
        ],
        330,
        0.25,
        0.02,
        stretch=3,
    )
    ridge(
        stage,
        [
            (-0.1, 0.4),
            (0.3, 0.39),
            (0.315, 0.49),
            (0.345, 0.51),
            (0.36, 0.61),
            (0.5, 0.7),
            (0.7, 0.69),
            (1.1, 0.58),
        ],
        210,
        0.25,
        0.035,
        stretch=3,
    )
    outer = [
        (-0.1, 0.56),
        (0.05, 0.5),
        (0.1, 0.46),
        (0.125, 0.3),
        (0.2, 0.22),
        (0.3, 0.19),
        (0.41, 0.125),
        (0.58, 0.115),
        (0.72, 0.15),
        (0.82, 0.16),
        (0.88, 0.25),
        (0.905, 0.42),
        (1.1, 0.5),
        (1.1, 1.1),
    ]
    inner = [
        (0.72, 1.1),
        (0.77, 0.68),
        (0.8, 0.55),
        (0.79, 0.42),
        (0.75, 0.3),
        (0.66, 0.225),
        (0.54, 0.195),
        (0.42, 0.22),
        (0.31, 0.29),
        (0.24, 0.41),
        (0.22, 0.55),
        (0.26, 0.7),
        (0.3, 1.1),
        (-0.1, 1.1),
    ]
    with stage.misty(0.3, 0.8, 40):
        woods(stage, cliff(stage, outer + inner, 40, 0.04, 1.5), 40, 0.075, 0.8)
    ground = stage.at(0.5, 0.7, 16)
    ledge(stage, ground, 12, 0.9, 1)
    meadow(stage, ground, 9, 0.85, 300)
    lake(stage, ground + vec(0, -0.9, -0.07))
    with stage.subject():
        pip(stage, ground + vec(-0.45, -0.65, 0), CLIMB, -14, 1.1)
    cairn(stage, stage.at(0.66, 0.7, 16), 1)
    cairn(stage, stage.at(0.695, 0.7, 16), 0.55)
    for u, size in ((0.22, 0.6), (0.27, 0.35), (0.79, 0.55), (0.86, 0.8)):
        boulder(stage, stage.at(u, 0.7, 16), size)
    for u, tall in ((0.05, 3.8), (0.13, 2.6), (0.94, 3.1)):
        pine(stage, stage.at(u, 0.7, 16), tall)
    bank(stage, [(-0.1, 0.86), (0.1, 0.92), (0.3, 1.06)], 4.2, 0.15)
    bank(stage, [(0.68, 1.06), (0.88, 0.93), (1.1, 0.86)], 4.2, 0.15)
    fern(stage, stage.at(0.93, 1.02, 3.7), 0.42)
    return stage


def crossing() -> Stage:
    stage = Stage(horizon=0.56, sun=(0.6, 0.4), sun_radius=0.1, seed=14)
    ridge(stage, hills(stage, 0.6, 0.05, 6), 3600, 0.1)
    ridge(stage, hills(stage, 0.66, 0.05, 5), 1300, 0.1)
    ridge(
        stage,
        [
            (-0.1, 0.46),
            (0.27, 0.48),
            (0.29, 0.62),
            (0.34, 0.65),
            (0.37, 0.76),
            (0.55, 0.8),
            (0.66, 0.72),
            (0.68, 0.56),
            (0.72, 0.54),
            (0.735, 0.42),
            (1.1, 0.38),
        ],
        420,
        0.4,
        0.022,
        stretch=3,
    )
    ridge(
        stage,
        [
            (-0.1, 0.3),
            (0.12, 0.33),
            (0.19, 0.37),
            (0.205, 0.58),
            (0.25, 0.63),
            (0.27, 0.8),
            (0.42, 0.92),
            (0.6, 0.93),
            (0.74, 0.82),
            (0.77, 0.62),
            (0.81, 0.58),
            (0.825, 0.33),
            (0.9, 0.28),
            (1.1, 0.26),
        ],
        130,
        0.55,
        0.055,
        stretch=3,
    )
    flock(stage, 0.66, 0.3)
    ridge(
        stage,
        [(0.1, 0.8), (0.3, 0.95), (0.5, 1.03), (0.7, 0.98), (0.9, 0.82)],
        48,
        0.4,
        0.1,
    )
    start, end = stage.at(0.17, 0.62, 15), stage.at(0.84, 0.56, 19)
    deck = bridge(stage, start, end, 0.55)
    with stage.misty(0.65, 1.2, 17):
        for top in (start + vec(-2.2, 0, 0), end + vec(2.2, 0.3, 0)):
            ledge(stage, top, 2.5, 2, 8, 1.15)
            meadow(stage, top, 2.2, 1.8, 60)
    with stage.subject():
        pip(stage, deck[int(len(deck) * 0.33)], BALANCE, -8, 1.25)
    pine(stage, start + vec(-1.7, 0.8, 0), 4.2)
    pine(stage, end + vec(1.6, 1, 0), 3.4)
    pine(stage, end + vec(2.6, 0, 0), 4.8)
    bank(stage, [(-0.1, 0.84), (0.1, 0.92), (0.3, 1.06)], 7, 0.22)
    fern(stage, stage.at(0.05, 1, 6.2), 0.7)
    fern(stage, stage.at(0.95, 1.08, 6.2), 0.8)
    return stage


def climb() -> Stage:
    stage = Stage(horizon=0.74, sun=(0.27, 0.57), span=0.6, seed=17)
    far_ranges(stage)
    ridge(stage, hills(stage, 0.88, 0.04, 4), 220, trees=0.03)
    with stage.misty(0.6, 1.1, 48):
        edge = cliff(
            stage,
            [
                (0.42, 1.1),
                (0.52, 0.8),
                (0.56, 0.7),
                (0.6, 0.67),
                (0.62, 0.57),
                (0.8, 0.56),
                (0.85, 0.62),
                (0.93, 0.64),
                (1.1, 0.76),
                (1.1, 1.1),
            ],
            48,
            0.04,
            2,
        )
        woods(stage, edge[edge[:, 0] > 0.83], 48, 0.16, 1.2)
    lighthouse(stage, stage.at(0.69, 0.56, 48), 13.2)
    controls = [(0.08, 0.97, 9), (0.34, 0.82, 11), (0.52, 0.71, 15), (0.64, 0.6, 26)]
    path = curve([stage.at(*control) for control in controls], 34)
    stairs(stage, path, 1.3)
    for at in path[::2]:
        with stage.placed(transform(at + vec(0.75, -0.1, -1.75), (1, 1, 1.3))):
            boulder(stage, vec(0, 0, 0), 1.3)
        with stage.placed(transform(at + vec(1.4, -0.1, -3.9), (1, 1, 1.5))):
            boulder(stage, vec(0, 0, 0), 2)
        tuft(stage, at + vec(0.6, -0.5, -0.3), 0.45)
    with stage.subject():
        pip(stage, path[13], CLIMB, 0, 1.1)
    posts = path[[21, 28, 33]] + vec(-0.4, 0.5, 0)
    for foot in posts:
        tube(stage, [foot - vec(0, 0, 0.5), foot + vec(0, 0, 1.5)], 0.05, WOOD, 6)
    for index in range(2):
        a, b = posts[index : index + 2] + vec(0, 0, 1.42)
        line = curve([a, (a + b) / 2 - vec(0, 0, 0.7), b], 9)
        tube(stage, line, 0.018, WOOD)
        bunting(stage, line, 0.32)
    pine(stage, stage.at(0.03, 1.15, 7), 3.2, SHADE)
    pine(stage, stage.at(0.8, 1.05, 17), 3.6)
    pine(stage, stage.at(0.89, 1.05, 15), 4.6)
    bank(stage, [(0.3, 1.06), (0.6, 0.97), (0.85, 0.92), (1.1, 0.84)], 5.6, 0.2)
    fern(stage, stage.at(0.9, 1.06, 5), 0.85)
    return stage


def kindling() -> Stage:
    stage = Stage(horizon=0.56, sun=(0.84, 0.49), span=0.5, seed=21)
    far_ranges(stage)
    ridge(stage, hills(stage, 0.7, 0.04, 4), 280, trees=0.02)
    floor = stage.at(0.52, 0.84, 5.3)
    with stage.placed(transform(floor)):
        for radius in np.arange(0, 2.3, 0.33):
            lathe(
                stage,
                [(radius, 0), (radius + 0.315, 0), (radius + 0.33, -0.03)],
                Paint("#54485c", mottle=0.03),
                28,
            )
        # Without it the gaps between the boards are pinholes in the depth map.
        lathe(stage, [(0, -0.02), (2.3, -0.02)], IRON, 28)
        railing(stage, 2.25, 0.6, 0.022, (-15, 195), 15)
        tube(stage, circle(2.3), 0.06, IRON)
    with stage.subject():
        great_lens(stage, floor + vec(0.45, 0.1, 0))
        pip(stage, floor + vec(-0.8, -0.3, 0), OFFER, -22)
    for u in (0.015, 0.985):
        tube(stage, stage.at(u, [1.1, -0.1], 3), 0.07, IRON, 8)
        brace = curve(
            [
                stage.at(u, 0.34, 3),
                stage.at(u, 0.02, 3),
                stage.at(0.5 + (u - 0.5) * 0.5, -0.03, 3),
            ]
        )
        tube(stage, brace, 0.04, IRON, 8)
    return stage


def beacon(lit: bool = True) -> Stage:
    stage = Stage(
        horizon=0.6, sun=(0.36, 0.565), seed=26, shafts=0.2, gamma=(1.1, 1.14, 1.12)
    )
    far_ranges(stage)
    clouds(stage, 0.72, 520, 0.022)
    ridge(stage, hills(stage, 0.75, 0.05, 4, 0.08), 260, trees=0.025)
    clouds(stage, 0.83, 220, 0.035)
    ridge(
        stage,
        [(-0.1, 0.72), (0.12, 0.76), (0.24, 0.79), (0.36, 0.815), (0.5, 0.92)],
        110,
        0.2,
        0.035,
    )
    hamlet(stage, stage.at(0.25, 0.787, 107.5), 1.4, 6)
    sea_stack(stage, 0.657, 0.585, 62, 0.26)
    with stage.subject():
        lighthouse(stage, stage.at(0.66, 0.58, 62), 11.5, lit)
        pip(stage, stage.at(0.612, 0.588, 61), STAND, -40, 1.6)
    ridge(stage, [(-0.1, 0.8), (0.15, 0.92), (0.4, 1.02), (0.6, 1.08)], 28, 0.4, 0.13)
    pine(stage, stage.at(0.03, 1.25, 14), 5.6, SHADE)
    pine(stage, stage.at(0.96, 1.35, 14), 4.6, SHADE)
    return stage


SHOTS: dict[str, Callable[[], Stage]] = {
    "010": overlook,
    "020": forest,
    "030": flame,
    "040": arch,
    "050": crossing,
    "060": climb,
    "070": kindling,
    "080": beacon,
}

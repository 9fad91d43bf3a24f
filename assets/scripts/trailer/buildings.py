"""The bridge, the stairs and the lighthouse."""

import numpy as np

from land import ROCK
from maths import Array, transform, vec
from shapes import ball, box, circle, curve, lathe, skin, tube
from stage import Lamp, Paint, Stage

WOOD = Paint("#7a5246", mottle=0.12)
ROPE = Paint("#664a48")
STONE = Paint("#a39098", mottle=0.05)
PLASTER = Paint("#eadcd2", mottle=0.015)
RED = Paint("#cc4a40", mottle=0.02)
IRON = Paint("#39384f", gloss=0.3)
BRASS = Paint("#6e4630", gloss=0.7, smooth=True)
DARK_GLASS = Paint("#39506e", gloss=1)
LIT_GLASS = Paint("#ffd27a", glow=1, smooth=True)
FLAGS = [Paint(colour, glow=0.2) for colour in ("#d9483c", "#eab061", "#3f9c9c")]


def bunting(stage: Stage, line: Array, size: float) -> None:
    for index in range(1, len(line) - 2):
        start, end = line[index], line[index] * 0.2 + line[index + 1] * 0.8
        tip = (start + end) / 2 + vec(stage.random.uniform(-0.5, -0.1), 0.2, -1) * size
        stage.add([start, end, tip], [(0, 1, 2)], FLAGS[index % 3])


def bridge(stage: Stage, start: Array, end: Array, sag: float) -> Array:
    """A rope bridge; returns the middle of each plank."""
    count = int(np.linalg.norm(end - start) / 0.3)
    deck = curve([start, (start + end) / 2 - vec(0, 0, 2 * sag), end], count)
    run = np.gradient(deck, axis=0)
    yaw = float(np.degrees(np.arctan2(run[0, 1], run[0, 0])))
    for at, slope in zip(deck, run, strict=True):
        pitch = -np.degrees(np.arctan2(slope[2], np.hypot(*slope[:2])))
        with stage.placed(transform(at, 1, yaw + stage.random.uniform(-4, 4), pitch)):
            box(
                stage, (0, 0, -0.04), (0.24, stage.random.uniform(1.1, 1.3), 0.08), WOOD
            )
    for side in (-0.52, 0.52):
        edge = deck + transform(yaw=yaw)[:3, 1] * side
        # The near rail dips below Pip's face.
        rail = edge + np.outer(0.3 + 1.07 * np.linspace(-1, 1, count) ** 2, (0, 0, 1))
        tube(stage, edge - vec(0, 0, 0.1), 0.035, ROPE)
        tube(stage, rail, 0.034, ROPE)
        for index in range(3, count - 1, 5):
            tube(stage, [edge[index], rail[index]], 0.024, ROPE)
        for foot in edge[[0, -1]]:
            tube(
                stage,
                [foot - vec(0, 0, 0.6), foot + vec(0, 0, 1.75)],
                [0.12, 0.09],
                WOOD,
                6,
            )
            ball(stage, foot + vec(0, 0, 1.37), (0.14, 0.14, 0.09), ROPE, 10)
        if side < 0:
            bunting(stage, edge[::2] - vec(0, 0, 0.12), 0.36)
    return deck


def stairs(stage: Stage, path: Array, width: float) -> None:
    """One stone step at each point of the path."""
    for at, run in zip(path, np.gradient(path, axis=0), strict=True):
        yaw = np.degrees(np.arctan2(run[1], run[0])) + stage.random.uniform(-3, 3)
        with stage.placed(transform(at, yaw=yaw)):
            tread = np.hypot(*run[:2]) * 1.3
            box(
                stage,
                (0, 0, -0.11),
                (tread, width * stage.random.uniform(0.92, 1.08), 0.22),
                STONE,
            )
            box(stage, (0.05, 0, -0.7), (tread, width * 0.85, 1), ROCK)


def cairn(stage: Stage, at: Array, size: float) -> None:
    height = 0.0
    for radius in (0.36, 0.29, 0.22, 0.14):
        spot = vec(stage.random.uniform(-0.04, 0.04), 0, height + radius * 0.45)
        ball(stage, at + spot * size, vec(1, 1, 0.55) * radius * size, STONE, 8)
        height += radius * 0.95


def hamlet(stage: Stage, at: Array, size: float, houses: int) -> None:
    """Distant cottages whose windows answer the lighthouse."""
    for index in range(houses):
        spot = vec(index * 1.5, 0, stage.random.uniform(-0.3, 0.3) - index * 0.2)
        with stage.placed(
            transform(at + spot * size, size, stage.random.uniform(-25, 25))
        ):
            box(stage, (0, 0, -0.4), (1.1, 1, 2), WOOD)
            lathe(stage, [(1, 0.55), (0, 1.35)], IRON, 4)
            box(stage, (0, -0.5, 0.12), (0.36, 0.1, 0.42), LIT_GLASS)


def railing(
    stage: Stage,
    radius: float,
    height: float,
    bar: float,
    arc: tuple[int, int] = (0, 360),
    gap: int = 24,
) -> None:
    angles = np.radians(np.arange(arc[0], arc[1] + 1, gap))
    feet = np.stack([np.cos(angles), np.sin(angles), 0 * angles], -1) * radius
    for level in (0.55, 1):
        tube(stage, feet + vec(0, 0, height * level), bar * level, IRON)
    for foot in feet:
        tube(stage, [foot, foot + vec(0, 0, height)], bar, IRON)
        ball(stage, foot + vec(0, 0, height + bar), bar * 1.8, IRON, 12)


def lighthouse(stage: Stage, at: Array, height: float, lit: bool = False) -> None:
    glass = LIT_GLASS if lit else DARK_GLASS
    with stage.placed(transform(at, height / 10)):
        lathe(stage, [(1.6, -1), (1.5, 0.5), (1.25, 0.65)], STONE, 16)
        levels = np.linspace(0.6, 7, 6)
        for index in range(5):
            band = [(1.3 - 0.075 * z, z) for z in levels[index : index + 2]]
            lathe(stage, band, RED if index % 2 else PLASTER, 16)
        lathe(stage, [(0.78, 6.8), (1.22, 7.2), (1.25, 7.35), (0, 7.35)], IRON, 16)
        with stage.placed(transform((0, 0, 7.35))):
            railing(stage, 1.18, 0.45, 0.025)
        lathe(stage, [(0.7, 7.35), (0.7, 7.7)], RED, 8)
        if lit:
            lathe(stage, [(0.62, 7.7), (0.62, 8.7)], glass, 16)
        else:
            ball(stage, (0, 0, 8.15), (0.3, 0.3, 0.48), glass, 12)
        for foot in circle(0.66, 7.7)[3::6]:
            tube(stage, [foot, foot + vec(0, 0, 1)], 0.035, IRON)
        lathe(
            stage, [(0, 8.7), (0.92, 8.66), (0.55, 9.1), (0.1, 9.5), (0, 10.1)], RED, 16
        )
        ball(stage, (0, 0, 9.62), 0.13, IRON, 10)
        for z in (1.2, 3.75, 6.2):
            with stage.placed(transform(yaw=-20)):
                box(stage, (0, 0.075 * z - 1.24, z), (0.26, 0.16, 0.5), glass)
        with stage.placed(transform((1.9, -0.2, 0), yaw=12)):
            box(stage, (0, 0, 0.1), (2, 1.5, 1.9), PLASTER)
            box(stage, (0.25, -0.75, 0.55), (0.34, 0.06, 0.4), glass)
            box(stage, (0.6, 0, 1.7), (0.26, 0.26, 0.7), STONE)
            eaves = np.array([(0, -0.92, 1), (0, 0, 1.75), (0, 0.92, 1)])
            hips = [
                eaves * (1, 0, 0) + (0, 0, 1),
                eaves,
                eaves,
                eaves * (1, 0, 0) + (0, 0, 1),
            ]
            ends = np.outer((-1.1, -1.1, 1.15, 1.15), (1, 0, 0))[:, None]
            skin(stage, np.array(hips) + ends, RED)
        if lit:
            stage.lamps.append(
                Lamp(stage.world((0, 0, 8.2)), height * 0.3, height * 0.24, beam=True)
            )


def great_lens(stage: Stage, at: Array) -> None:
    """The lighthouse's ribbed lens on its pedestal, just catching."""
    with stage.placed(transform(at)):
        lathe(
            stage,
            [
                (0.52, 0),
                (0.52, 0.08),
                (0.36, 0.14),
                (0.26, 0.34),
                (0.46, 0.48),
                (0, 0.48),
            ],
            IRON,
            12,
        )
        barrel = curve([(0.38, 0.5), (0.68, 0.95), (0.6, 1.45), (0.2, 1.75)], 18)
        for index in range(17):
            (r0, z0), (r1, z1) = barrel[index : index + 2]
            heat = np.exp(-(((index - 6.5) / 5) ** 2))
            colour = vec(176, 74, 48) + vec(79, 96, 18) * heat
            prism = Paint(
                "#" + bytes(colour.astype(np.uint8)).hex(),
                glow=0.8 + 0.2 * heat,
                gloss=1,
                smooth=True,
            )
            lathe(
                stage,
                [(r0 - 0.006, z0), (r0 + 0.006, z0 + 0.006), (r1 - 0.006, z1)],
                prism,
                48,
            )
        for index in (0, 4, 10, 17):
            tube(stage, circle(barrel[index, 0] + 0.02, barrel[index, 1]), 0.018, BRASS)
        for yaw in range(0, 360, 45):
            with stage.placed(transform(yaw=yaw)):
                tube(stage, np.insert(barrel + (0.01, 0), 1, 0, 1), 0.018, BRASS)
        lathe(stage, [(0.23, 1.74), (0.16, 1.84), (0.04, 1.9), (0, 2.02)], BRASS)
        stage.lamps.append(Lamp(stage.world((0, 0, 1.02)), 0.95, 0.55))

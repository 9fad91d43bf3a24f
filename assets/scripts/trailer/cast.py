"""Pip and the lantern. Pip faces +X, stands on the origin and is 1.2 m tall."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from maths import Array, transform, vec
from shapes import ball, circle, curve, lathe, rings, skin, tube
from stage import Lamp, Paint, Stage

SHELL = Paint("#f8ead6", glow=0.06, gloss=0.3, smooth=True)
TRIM = Paint("#3f9c9c", gloss=0.3, smooth=True)
JOINT = Paint("#3b3a52", gloss=0.2, smooth=True)
VISOR = Paint("#171c33", gloss=0.8, smooth=True)
EYE = Paint("#84eef0", glow=1, smooth=True)
SCARF = Paint("#e2332e", glow=0.16, smooth=True)
LEATHER = Paint("#a2623c", smooth=True)
BRASS = Paint("#a8733c", gloss=0.7, smooth=True)
IRON = Paint("#3e2c34", gloss=0.4)
FLAME = Paint("#ff9c34", glow=1, smooth=True)
SHARD = Paint("#9db9d0", glow=0.12, gloss=1)

_BROKEN = ContextVar("broken", default=False)

HEAD = vec(0.27, 0.295, 0.24)


@dataclass(frozen=True)
class Pose:
    stride: float = 0
    lean: float = 0
    turn: float = 0  # of the head, in degrees; negative is to Pip's right
    look_up: float = 0
    hand: tuple[float, float, float] = (0.46, 0.12, 0.64)
    happy: bool = False
    wind: float = 0  # the phase of the scarf's wave


STAND = Pose(stride=-0.35, turn=-12, look_up=8)
WALK = Pose(stride=1, lean=7, turn=-24, look_up=8, hand=(0.48, 0.12, 0.68), wind=1.2)
CLIMB = Pose(stride=1, lean=8, turn=-18, look_up=28, hand=(0.48, 0.1, 0.7), wind=2)
BALANCE = Pose(stride=1, lean=5, turn=-22, look_up=10, hand=(0.5, 0.1, 0.86), wind=2)
WONDER = Pose(turn=-3, look_up=3, hand=(0.36, 0.3, 0.78), wind=1.6)
OFFER = Pose(-0.55, 3, -26, 16, hand=(0.48, 0.16, 0.82), happy=True, wind=2.6)


@contextmanager
def broken_lantern() -> Iterator[None]:
    """Sets that are built inside have a lantern with no flame and half a globe."""
    token = _BROKEN.set(True)
    yield
    _BROKEN.reset(token)


def _shatter(stage: Stage, globe: Array) -> None:
    """Put shards in the globe's place, and leave the rest of the set as it would be."""
    stage.parts.pop()
    state = stage.random.get_state()
    for index, rows in enumerate((9, 4, 7, 3, 11, 5, 3, 8, 4, 6)):
        outline = globe[:rows]
        half = np.linspace(0.33, 0.02, rows)[:, None] * vec(-1, 1)
        angle = index * np.pi / 5 + half
        radius, height = outline[:, :1], outline[:, 1:] + 0 * angle
        points = np.stack([radius * np.cos(angle), radius * np.sin(angle), height], -1)
        strip = [(corner, corner + 1, corner + 2) for corner in range(2 * rows - 2)]
        stage.add(points.reshape(-1, 3), strip, SHARD)
    tube(stage, [(0, 0, -0.31), (0, 0, -0.27), (0.012, 0, -0.25)], 0.008, IRON)
    stage.random.set_state(state)


def lantern(stage: Stage) -> None:
    """The lantern, hanging 0.36 m down from the origin."""
    with stage.placed(transform((0, 0, -0.04), roll=90)):
        tube(stage, circle(0.042), 0.007, BRASS)
    cap = [(0.07, -0.14), (0.098, -0.138), (0.09, -0.125), (0.036, -0.095)]
    lathe(stage, [*cap, (0.032, -0.078), (0, -0.07)], IRON, 12)
    globe = curve([(0.058, -0.31), (0.115, -0.24), (0.058, -0.135)])
    lathe(stage, globe, FLAME)
    if _BROKEN.get():
        _shatter(stage, globe)
    for yaw in range(45, 360, 90):
        with stage.placed(transform(yaw=yaw)):
            guard = curve([(0.068, 0, -0.31), (0.128, 0, -0.24), (0.068, 0, -0.135)])
            tube(stage, guard, 0.0055, IRON)
    tube(stage, circle(0.094, -0.138), 0.006, BRASS)
    tube(stage, circle(0.068, -0.31), 0.009, BRASS)
    foot = [(0, -0.355), (0.086, -0.355), (0.086, -0.34), (0.064, -0.315), (0, -0.31)]
    lathe(stage, foot, IRON, 12)
    if not _BROKEN.get():
        flame = stage.world((0, 0, -0.225))
        stage.lamps.append(Lamp(flame, stage.metres(0.8), stage.metres(0.3)))


def _on_face(across: Array, up: Array, lift: float) -> Array:
    """Wrap flat coordinates, in radians, onto the front of the head."""
    flat = np.cos(up)
    direction = np.stack([np.cos(across) * flat, np.sin(across) * flat, np.sin(up)], -1)
    return np.asarray(direction * HEAD * lift)


def _oval(width: float, height: float, squareness: float) -> tuple[Array, Array]:
    angle = np.linspace(0, 2 * np.pi, 65)
    cos, sin = np.cos(angle), np.sin(angle)
    edge = (np.abs(cos) ** squareness + np.abs(sin) ** squareness) ** (-1 / squareness)
    radius = np.linspace(0.001, 1, 14)[:, None] * edge
    return radius * cos * width, radius * sin * height


def _head(stage: Stage, happy: bool) -> None:
    ball(stage, (0, 0, 0), HEAD, SHELL, 72)
    across, up = _oval(0.9, 0.52, 2.8)
    visor = _on_face(across, up - 0.03, 1.012)
    skin(stage, visor, VISOR, closed=False)
    tube(stage, visor[-1], 0.009, BRASS)
    for side in (-1, 1):
        if happy:
            arc = np.linspace(0, np.pi, 16)
            eye = _on_face(
                side * 0.36 + 0.14 * np.cos(arc), 0.19 * np.sin(arc) - 0.08, 1.02
            )
            tube(stage, eye, 0.012, EYE)
        else:
            across, up = _oval(0.125, 0.22, 2.3)
            skin(stage, _on_face(across + side * 0.35, up, 1.025), EYE, closed=False)
        ball(stage, (-0.01, side * 0.283, 0), (0.085, 0.04, 0.085), TRIM)
        ball(stage, (-0.01, side * 0.315, 0), (0.036, 0.018, 0.036), BRASS)
    ball(stage, (-0.03, 0, 0.232), (0.045, 0.045, 0.022), TRIM)
    aerial = curve([(-0.03, 0, 0.23), (-0.03, 0, 0.32), (-0.08, 0, 0.37)])
    tube(stage, aerial, 0.011, JOINT)
    ball(stage, aerial[-1], 0.034, SCARF)


def _scarf(stage: Stage, wind: float, yaw: float) -> None:
    with stage.placed(transform((0, 0, 0.585), pitch=5)):
        tube(stage, circle(0.15, 0.012), 0.045, SCARF, 16)
    with stage.placed(transform((0, 0, 0.55), pitch=12, roll=6)):
        tube(stage, circle(0.172), 0.034, SCARF, 16)
    t, across = np.meshgrid(np.linspace(0, 1, 48), np.linspace(-1, 1, 7), indexing="ij")
    for length, rise, phase in ((0.85, 0.16, wind), (0.52, -0.1, wind + 1.4)):
        wave = t * 9 * length + phase
        width = (0.03 + 0.04 * t**0.5) * (1 - 0.3 * np.sin(wave + 1) ** 2)
        x = -0.14 - length * t * (0.91 + 0.09 * np.abs(across))  # a swallowtail
        y = -0.06 + 0.07 * t * np.cos(wave) + 0.03 * across * np.sin(wave)
        z = 0.58 + rise * t + 0.075 * t**0.7 * np.sin(wave) + across * width
        stripes = np.where((t > 0.76) & (t < 0.84), 0.72, 1)
        # The wind blows across the frame, whichever way Pip turns.
        with stage.placed(transform(yaw=-0.55 * yaw)):
            skin(stage, np.stack([x, y, z], -1), SCARF, closed=False, tint=stripes)


def _body(stage: Stage) -> None:
    ball(stage, (0, 0, 0.39), (0.21, 0.215, 0.215), SHELL, 56)
    with stage.placed(transform((0, 0, 0.39))):
        lathe(
            stage, curve([(0.12, -0.185), (0.175, -0.155), (0.203, -0.085)]), TRIM, 56
        )
        with stage.placed(transform(roll=42)):
            lathe(
                stage,
                [(0.21, -0.02), (0.223, -0.016), (0.223, 0.016), (0.21, 0.02)],
                LEATHER,
                56,
            )
    ball(stage, (0.195, 0.055, 0.37), (0.018, 0.034, 0.034), BRASS)
    # The courier's satchel.
    with stage.placed(transform((-0.1, -0.195, 0.29), (1, 0.5, 1), yaw=-25)):
        lathe(
            stage,
            [(0, -0.08), (0.12, -0.08), (0.14, -0.05), (0.135, 0.07), (0, 0.08)],
            Paint("#a2623c"),
            4,
        )
        skin(
            stage,
            rings([(0.155, -0.005), (0.15, 0.075), (0, 0.095)], 4),
            Paint("#7d4630"),
        )
        ball(stage, (0, -0.115, 0), 0.018, BRASS)


def _limb(stage: Stage, start: Array, bend: Array, end: Array) -> None:
    tube(stage, curve([start, (start + end) / 2 + bend, end]), 0.026, JOINT, 14)
    for ring in pairwise(curve([start, (start + end) / 2 + bend, end], 20)):
        tube(stage, [ring[0], ring[0] * 0.45 + ring[1] * 0.55], 0.029, JOINT, 14)


def pip(
    stage: Stage, at: Array, pose: Pose, yaw: float = -15, scale: float = 1
) -> None:
    with stage.placed(transform(at, scale, yaw)):
        for side in (-1, 1):
            swing = -side * pose.stride
            ankle = vec(0.14 * swing, side * 0.095, 0.06 + 0.02 * abs(swing))
            _limb(stage, vec(0.02, side * 0.09, 0.24), vec(0.03, 0, 0), ankle)
            with stage.placed(transform(ankle, pitch=-22 * swing)):
                boot = [
                    (0, -0.06),
                    (0.09, -0.06),
                    (0.094, -0.045),
                    (0.085, -0.005),
                    (0.055, 0.03),
                    (0, 0.04),
                ]
                with stage.placed(transform((0.025, 0, 0), (1, 0.72, 1))):
                    lathe(stage, boot, TRIM)
        with stage.placed(transform(pitch=pose.lean)):
            _body(stage)
            _scarf(stage, pose.wind, yaw)
            with stage.placed(transform((0.01, 0, 0.82), 1, pose.turn, -pose.look_up)):
                _head(stage, pose.happy)
            free = vec(0.07 - 0.08 * pose.stride, -0.31, 0.31)
            for side, hand in ((-1, free), (1, vec(*pose.hand))):
                shoulder = vec(0.02, side * 0.195, 0.47)
                ball(stage, shoulder, 0.05, TRIM)
                sag = vec(-0.05, -0.05, 0.03) if side < 0 else vec(0.08, 0.02, -0.1)
                _limb(stage, shoulder, sag, hand)
                ball(stage, hand, 0.047, SHELL)
            with stage.placed(
                transform(vec(*pose.hand) - vec(-0.02, 0, 0.02), pitch=-pose.lean - 4)
            ):
                lantern(stage)
            for height, radius in ((0.38, 0.2), (0.82, 0.23)):
                stage.blockers.append(
                    (stage.world((0, 0, height)), stage.metres(radius))
                )

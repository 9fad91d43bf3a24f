"""Primitive solids."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from maths import Array, transform, unit
from stage import Paint, Stage


def skin(
    stage: Stage,
    rows: Array,
    paint: Paint,
    closed: bool = True,
    tint: Array | None = None,
) -> None:
    """Stretch triangles over a grid of points; `closed` joins each row into a ring."""
    index = np.arange(rows.shape[0] * rows.shape[1]).reshape(rows.shape[:2])
    if closed:
        index = np.hstack([index, index[:, :1]])
    a, b, c, d = index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]
    triangles = np.stack([a, b, c, a, c, d], -1).reshape(-1, 3)
    if tint is not None:
        tint = np.broadcast_to(tint, rows.shape[:2]).ravel()
    stage.add(rows.reshape(-1, 3), triangles, paint, tint)


def rings(profile: ArrayLike, sides: int) -> Array:
    """Rings about Z from (radius, height) pairs."""
    radius, height = np.asarray(profile, float).T[..., None]
    angle = (np.arange(sides) + 0.5) * 2 * np.pi / sides
    x, y = radius * np.cos(angle), radius * np.sin(angle)
    return np.stack(np.broadcast_arrays(x, y, height), -1)


def lathe(stage: Stage, profile: ArrayLike, paint: Paint, sides: int = 32) -> None:
    skin(stage, rings(profile, sides), paint)


def ball(
    stage: Stage, at: ArrayLike, radius: ArrayLike, paint: Paint, sides: int = 32
) -> None:
    angle = np.linspace(0.001, np.pi - 0.001, sides // 2 + 1)
    with stage.placed(transform(at, radius)):
        lathe(stage, np.stack([np.sin(angle), -np.cos(angle)], -1), paint, sides)


def box(stage: Stage, at: ArrayLike, size: ArrayLike, paint: Paint) -> None:
    corner = 0.5**0.5
    with stage.placed(transform(at, size)):
        lathe(stage, [(0, -0.5), (corner, -0.5), (corner, 0.5), (0, 0.5)], paint, 4)


def tube(
    stage: Stage, path: ArrayLike, radius: ArrayLike, paint: Paint, sides: int = 10
) -> None:
    points = np.asarray(path, float)
    along = unit(np.gradient(points, axis=0))
    # The axis that the path follows least keeps the rings from twisting.
    across = unit(np.cross(along, np.eye(3)[np.abs(along).max(0).argmin()]))
    up = np.cross(along, across)
    angle = np.arange(sides)[None, :, None] * 2 * np.pi / sides
    ring = across[:, None] * np.cos(angle) + up[:, None] * np.sin(angle)
    rows = points[:, None] + ring * np.reshape(radius, (-1, 1, 1))
    ends = np.repeat(points[[0, -1], None], sides, 1)
    skin(stage, np.concatenate([ends[:1], rows, ends[1:]]), paint)


def circle(radius: float, height: float = 0) -> Array:
    angle = np.linspace(-np.pi, np.pi, 49)
    return np.stack(
        [radius * np.cos(angle), radius * np.sin(angle), 0 * angle + height], -1
    )


def curve(controls: Sequence[ArrayLike], count: int = 16) -> Array:
    """Points along a Bezier curve."""
    t = np.linspace(0, 1, count)[:, None]
    level = [np.asarray(control, float) for control in controls]
    while len(level) > 1:
        level = [level[i] * (1 - t) + level[i + 1] * t for i in range(len(level) - 1)]
    return level[0]

"""A set under construction: its camera, triangles and lamps.

The camera stands at the origin and looks along +Y with Z up. Sets are composed in
the frame: `u` runs from its left edge to its right and `v` from top to bottom.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from maths import Array, rgb, vec


@dataclass(frozen=True)
class Paint:
    colour: str
    glow: float = 0
    gloss: float = 0
    smooth: bool = False
    mottle: float = 0  # how much the brightness differs from facet to facet


@dataclass(frozen=True)
class Part:
    points: Array
    triangles: Array
    colour: Array  # per corner
    finish: Array  # per corner: glow, gloss, mist
    smooth: bool


@dataclass(frozen=True)
class Lamp:
    at: Array
    reach: float  # metres of surface that it lights
    halo: float  # metres of air that glow around it
    beam: bool = False


@dataclass
class Stage:
    horizon: float
    sun: tuple[float, float]
    sun_radius: float = 0.05
    span: float = 0.5  # the frame's height at one metre
    aspect: float = 16 / 9
    seed: int = 1
    # Per-channel gamma that matches this set's brightness to its neighbours'.
    gamma: tuple[float, float, float] = (1, 1, 1)
    shafts: float = 0.3
    blur_beyond: float | None = None
    shore: Array | None = None  # a point on the far edge of still water
    parts: list[Part] = field(default_factory=list)
    lamps: list[Lamp] = field(default_factory=list)
    # Spheres that cast soft contact and lamp shadows.
    blockers: list[tuple[Array, float]] = field(default_factory=list)

    def __post_init__(self) -> None:
        # RandomState, because NumPy promises that its streams never change.
        self.random = np.random.RandomState(self.seed)
        self._matrix: Array = np.eye(4)
        self._mist = (-1e6, 1.0)
        self._subject = slice(0, 0)
        self._limits = (0.0, 0.0), (1.0, 1.0)

    def at(self, u: ArrayLike, v: ArrayLike, depth: ArrayLike) -> Array:
        """The point that appears at (u, v), `depth` metres away."""
        x = (np.asarray(u) - 0.5) * self.span * self.aspect
        z = (self.horizon - np.asarray(v)) * self.span
        ray = np.stack(np.broadcast_arrays(x, 1.0, z), -1)
        return np.asarray(ray * np.asarray(depth)[..., None], np.float32)

    def project(self, points: Array) -> Array:
        x, depth, z = points.T
        x, z = x / (depth * self.span), z / (depth * self.span)
        return np.stack([0.5 + x / self.aspect, self.horizon - z], -1)

    def grid(self, height: int, width: int) -> tuple[Array, Array]:
        """The u (a row) and v (a column) of every pixel's centre."""
        u = (np.arange(width, dtype=np.float32) + 0.5) / width
        v = (np.arange(height, dtype=np.float32) + 0.5) / height
        return u[None, :], v[:, None]

    def reach(self, u: Array, v: Array, centre: ArrayLike) -> Array:
        """Distance in the frame from `centre`, in frame heights."""
        cu, cv = (float(c) for c in np.asarray(centre))
        return np.asarray(np.hypot((u - cu) * self.aspect, v - cv))

    def sunward(self, direction: tuple[float, float, float]) -> Array:
        """`direction`, mirrored if the sun is on the left of the frame."""
        return vec(*direction) * vec(1 if self.sun[0] >= 0.5 else -1, 1, 1)

    def world(self, points: ArrayLike) -> Array:
        turned = np.asarray(points) @ self._matrix[:3, :3].T
        return np.asarray(turned + self._matrix[:3, 3], np.float32)

    def metres(self, length: float) -> float:
        return length * float(np.linalg.norm(self._matrix[:3, 0]))

    @contextmanager
    def placed(self, matrix: Array) -> Iterator[None]:
        outer, self._matrix = self._matrix, self._matrix @ matrix
        yield
        self._matrix = outer

    @contextmanager
    def misty(self, clear: float, lost: float, depth: float) -> Iterator[None]:
        """What is added inside sinks into mist between two heights of the frame."""
        top, bottom = self.at(0.5, [clear, lost], depth)[:, 2]
        outer, self._mist = self._mist, (top, top - bottom)
        yield
        self._mist = outer

    @contextmanager
    def subject(self, left: float = 0, bottom: float = 1) -> Iterator[None]:
        """What is added inside must stay in frame, but for what passes the limits."""
        self._limits = (left, 0), (1, bottom)
        first = len(self.parts)
        yield
        self._subject = slice(first, len(self.parts))

    def focus(self) -> Array:
        """The subject's box in the frame: x, y, width, height."""
        points = np.concatenate([part.points for part in self.parts[self._subject]])
        seen = np.clip(self.project(points), *self._limits)
        return np.concatenate([seen.min(0), seen.max(0) - seen.min(0)])

    def add(
        self,
        points: ArrayLike,
        triangles: ArrayLike,
        paint: Paint,
        tint: Array | None = None,
    ) -> None:
        """Add triangles; `tint` scales the brightness at each point."""
        placed, faces = self.world(points), np.asarray(triangles, np.int32)
        gain = 1 + paint.mottle * self.random.uniform(-1, 1, (len(faces), 1))
        gain = gain * (np.ones(faces.shape) if tint is None else tint[faces])
        finish = np.tile(vec(paint.glow, paint.gloss, 0), (*faces.shape, 1))
        # Offset by one so that mist interpolates across faces that rise out of it.
        sunk = (self._mist[0] - placed[faces, 2]) / self._mist[1]
        finish[..., 2] = np.maximum(sunk + 1, 0)
        colour = gain[..., None] * rgb(paint.colour)
        self.parts.append(Part(placed, faces, colour, finish, paint.smooth))

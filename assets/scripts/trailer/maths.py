"""Small array helpers: colours, ramps, noise, filters and transforms."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]
Stops = Sequence[tuple[float, str]]

_LATTICE = np.random.RandomState(7).rand(256, 256).astype(np.float32)


def vec(*values: float) -> Array:
    return np.array(values, np.float32)


def unit(v: Array) -> Array:
    return np.asarray(v / (np.linalg.norm(v, axis=-1, keepdims=True) + 1e-9))


def dot(a: Array, b: Array) -> Array:
    return np.asarray(np.einsum("...i,...i->...", a, b))


def rgb(code: str) -> Array:
    return vec(*bytes.fromhex(code[1:])) / 255


def ramp(stops: Stops, x: Array) -> Array:
    """Look `x` up in a gradient, rounded at the stops so that they leave no lines."""
    at = [position for position, _ in stops]
    colours = np.array([rgb(code) for _, code in stops])
    grid = np.linspace(at[0], at[-1], 2048 + 128)
    window = np.hanning(129) / np.hanning(129).sum()
    channels = [np.convolve(np.interp(grid, at, c), window, "valid") for c in colours.T]
    index = np.clip((x - at[0]) / (at[-1] - at[0]), 0, 1) * 2047
    return np.asarray(np.stack(channels, -1).astype(np.float32)[index.astype(np.int32)])


def step(low: float, high: float, x: Array) -> Array:
    t = np.clip((x - low) / (high - low), 0, 1)
    return np.asarray(t * t * (3 - 2 * t))


def mix(a: Array, b: Array, amount: Array) -> Array:
    return np.asarray(a + (b - a) * amount[..., None])


def screen(image: Array, colour: Array, amount: Array) -> Array:
    """Add light in a way that never clips."""
    return np.asarray(1 - (1 - image) * np.exp(-colour * amount[..., None]))


def noise(x: ArrayLike, y: ArrayLike, octaves: int = 3) -> Array:
    """Fractal value noise between -1 and 1."""
    px, py = np.asarray(x, np.float32), np.asarray(y, np.float32)
    total: Array = np.zeros(np.broadcast(px, py).shape, np.float32)
    for octave in range(octaves):
        fx, fy = np.floor(px), np.floor(py)
        tx, ty = step(0, 1, px - fx), step(0, 1, py - fy)
        i, j = fx.astype(np.int32) & 255, fy.astype(np.int32) & 255
        k, m = (i + 1) & 255, (j + 1) & 255
        low = _LATTICE[i, j] * (1 - tx) + _LATTICE[k, j] * tx
        high = _LATTICE[i, m] * (1 - tx) + _LATTICE[k, m] * tx
        total += (low + (high - low) * ty - 0.5) * 0.5**octave
        px, py = px * 2.03 + 17, py * 2.03 + 5
    return total


def shrink(image: Array, factor: int) -> Array:
    cells = [image[y::factor, x::factor] for y in range(factor) for x in range(factor)]
    return np.asarray(sum(cells) / factor**2)


def blur(image: Array, sigma: float) -> Array:
    """A near-Gaussian blur from three box passes along each axis."""
    radius = max(1, round(sigma))
    width = 2 * radius + 1
    for _ in range(6):
        pad = [(radius + 1, radius)] + [(0, 0)] * (image.ndim - 1)
        sums = np.cumsum(np.pad(image, pad, "edge"), 0, np.float64)
        image = ((sums[width:] - sums[:-width]) / width).swapaxes(0, 1)
    return np.asarray(image, np.float32)


def transform(
    at: ArrayLike = (0, 0, 0),
    scale: ArrayLike = 1,
    yaw: float = 0,
    pitch: float = 0,
    roll: float = 0,
) -> Array:
    """A 4x4 matrix; the angles are degrees about Z, Y and X."""
    turn = np.eye(3)
    for degrees, (i, j) in ((yaw, (0, 1)), (pitch, (2, 0)), (roll, (1, 2))):
        cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
        axis = np.eye(3)
        axis[[i, i, j, j], [i, j, i, j]] = cos, -sin, sin, cos
        turn = turn @ axis
    matrix = np.eye(4)
    matrix[:3, :3] = turn * np.asarray(scale)
    matrix[:3, 3] = at
    return matrix

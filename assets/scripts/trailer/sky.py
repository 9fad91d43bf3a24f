"""The sky: a gradient, the sun, long clouds and the first stars."""

import numpy as np

from look import Look
from maths import Array, mix, noise, ramp, rgb, screen, step
from stage import Stage


def warmth(stage: Stage, u: Array, v: Array, spread: float = 0.72) -> Array:
    """How far each pixel leans to the sun's side of the palette."""
    return np.asarray(np.exp(-((stage.reach(u, v, stage.sun) / spread) ** 2)))


def _clouds(
    stage: Stage, look: Look, image: Array, u: Array, v: Array, up: Array
) -> Array:
    x = u * stage.aspect
    y = v + x * 0.05
    ripple = noise(x * 9, y * 60, 2) * 0.05

    def cover(drop: float) -> Array:
        streaks = noise(x * 1.3 + stage.seed * 9, (y + drop) * 15 + ripple, 4)
        return np.asarray(streaks - 1.5 * (up - 0.46) ** 2)

    here = cover(0)
    # Cloud that thins out just below is an underside, which the low sun lights.
    underside = step(-0.1, 0.16, here - cover(0.012))
    lit = (0.2 + 0.8 * underside) * (0.3 + 0.7 * warmth(stage, u, v))
    colour = mix(
        mix(image, rgb(look.cloud[1]), 0.55 * up.clip(0, 1)), rgb(look.cloud[0]), lit
    )
    return mix(image, colour, step(0.15, 0.23, here) * 0.8)


def _stars(stage: Stage, image: Array, up: Array) -> Array:
    height, width = image.shape[:2]
    u, v = stage.grid(height, width)
    field = np.zeros((height, width), np.float32)
    for su, sv, size in np.random.RandomState(stage.seed).rand(260, 3):
        rows = slice(max(int(sv * height) - 8, 0), int(sv * height) + 8)
        cols = slice(max(int(su * width) - 8, 0), int(su * width) + 8)
        spread = stage.reach(u[:, cols], v[rows], (su, sv)) / (
            0.0007 + 0.0008 * size**3
        )
        field[rows, cols] += np.exp(-(spread**2)) * (0.4 + size)
    dark = step(0.55, 1, up) * (1 - warmth(stage, u, v)) ** 2
    return screen(image, rgb("#fff0e0"), field * dark)


def sky(stage: Stage, look: Look, height: int, width: int) -> Array:
    u, v = stage.grid(height, width)
    # Measured in the frame, so that every lens sees the whole palette.
    up = (stage.horizon - v) / max(stage.horizon, 0.55)
    image = mix(ramp(look.sky[0], up), ramp(look.sky[1], up), warmth(stage, u, v))
    if not look.dusk:
        return _clouds(stage, look, image, u, v, up)
    image = _clouds(stage, look, _stars(stage, image, up), u, v, up)
    out = stage.reach(u, v, stage.sun) - stage.sun_radius
    image = screen(image, rgb("#ffb060"), 0.8 * np.exp(-np.maximum(out, 0) / 0.09))
    return mix(image, rgb("#fff4d2"), step(0.002, -0.002, out))

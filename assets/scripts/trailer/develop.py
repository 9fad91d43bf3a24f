"""Turn traced passes into a finished picture and its depth map."""

import numpy as np

from look import Look
from maths import Array, blur, mix, noise, rgb, screen, shrink, step, vec
from passes import SKY_DEPTH, Passes
from shade import shade
from sky import sky
from stage import Lamp, Stage

OVERSAMPLE = 2


def _rim(stage: Stage, depth: Array, rows: Array, cols: Array) -> Array:
    """How much each pixel lies on a silhouette that faces the sun."""
    height, width = depth.shape
    down, right = stage.sun[1] * height - rows, stage.sun[0] * width - cols
    away = np.hypot(down, right) + 1
    here, rim = depth[rows, cols], np.zeros(len(rows), np.float32)
    for reach in (0.0012, 0.0024, 0.0036):
        pace = reach * height / away
        row = np.rint(rows + down * pace).astype(int).clip(0, height - 1)
        col = np.rint(cols + right * pace).astype(int).clip(0, width - 1)
        rim += depth[row, col] > here * 2
    return np.asarray(rim / 3 * np.exp(-away / height * 1.8) * step(120, 20, here))


def _surfaces(stage: Stage, look: Look, passes: Passes) -> Array:
    """Everything but the sky, shaded in strips that fit the processor's cache."""
    image = np.zeros_like(passes.colour)
    u, v = stage.grid(*passes.depth.shape)
    for top in range(0, len(image), 16):
        rows, cols = np.nonzero(passes.depth[top : top + 16] < SKY_DEPTH)
        rows += top
        if len(rows):
            seen = Passes(
                **{name: layer[rows, cols] for name, layer in vars(passes).items()}
            )
            colour = shade(stage, look, seen, u[0, cols], v[rows, 0])
            rim = _rim(stage, passes.depth, rows, cols) * look.dusk
            image[rows, cols] = screen(colour, rgb("#ff8840"), rim * 1.1)
    return image


def _shafts(stage: Stage, depth: Array) -> Array:
    """Smear the open sky away from the sun."""
    height, width = depth.shape
    u, v = stage.grid(height, width)
    away = stage.reach(u, v, stage.sun)
    light = step(2, 3.4, np.log10(depth)) * np.exp(-((away / 0.3) ** 2))
    su, sv = stage.sun
    for doubling in range(8):
        zoom = 0.5 ** (2.4 / 2 ** (doubling + 1))
        rows = ((sv + (v - sv) * zoom) * height).astype(int).clip(0, height - 1)
        cols = ((su + (u - su) * zoom) * width).astype(int).clip(0, width - 1)
        light = (light + light[rows, cols]) / 2
    round_u, round_v = (u - su) * stage.aspect / (away + 1e-6), (v - sv) / (away + 1e-6)
    fan = 1 + 0.8 * noise(round_u * 6 + 21.4, round_v * 6 + 63.3, 2) * step(
        0.05, 0.4, away
    )
    return np.asarray(blur(light, height / 500) * fan * np.exp(-away / 0.6))


def _lamp_air(stage: Stage, lamp: Lamp, image: Array, depth: Array) -> Array:
    u, v = stage.grid(*depth.shape)
    centre = stage.project(lamp.at)
    spread = stage.reach(u, v, centre) * float(lamp.at[1] * stage.span / lamp.halo)
    behind = 0.22 + 0.78 * step(0.1, 1, (depth - float(lamp.at[1])) / lamp.halo)
    image = screen(image, rgb("#ff9438"), behind * 1.1 / (1 + spread**2) ** 1.25)
    if not lamp.beam:
        return image
    x = (u - float(centre[0])) * stage.aspect
    off = np.abs(v - float(centre[1])) / (0.013 + np.abs(x) * 0.095)
    beam = 0.65 * step(1.05, 0.85, off) + 0.7 * step(0.8, 0, off)
    beam *= step(-1, 0, (depth - float(lamp.at[1])) / lamp.halo) / (1 + np.abs(x) * 2.2)
    # Light added to a blue sky turns grey, so the beam warms the sky first.
    image = mix(image, rgb("#ffa078"), 1 - np.exp(-1.2 * beam))
    image = screen(image, rgb("#ffdc98"), beam * 1.7)
    return screen(image, rgb("#ffd890"), 2.5 * np.exp(-((spread * 3.2) ** 2)))


def _reflect(stage: Stage, shore: Array, image: Array, passes: Passes) -> Array:
    """Mirror the picture about the shoreline, wherever the water is seen."""
    u, v = stage.grid(*passes.depth.shape)
    level = (stage.horizon - v) * stage.span * passes.depth
    wet = (np.abs(level - shore[2]) < 0.01) & (passes.normal[..., 2] > 0.999)
    height, width = image.shape[:2]
    u, v = stage.grid(height, width)
    line = float(stage.project(shore)[1])
    out = np.maximum(v - line, 0)
    ripple = noise(u * 9, np.sqrt(out) * 150, 2)
    rows = ((line - out) * height).astype(int).clip(0, height - 1)
    cols = ((u + ripple * (0.002 + out * 0.05)) * width).astype(int).clip(0, width - 1)
    mirrored = blur(image[rows, cols], height / 1000)
    deep = mirrored * vec(0.62, 0.4, 0.42) + vec(0.06, 0.12, 0.22)
    water = mix(mirrored, deep, 0.25 + out * 1.8 + ripple * 0.16)
    return mix(image, water, shrink(wet.astype(np.float32), OVERSAMPLE))


def picture(stage: Stage, look: Look, passes: Passes) -> Array:
    solid = shrink((passes.depth < SKY_DEPTH).astype(np.float32), OVERSAMPLE)
    height, width = solid.shape
    image = shrink(_surfaces(stage, look, passes), OVERSAMPLE)
    image += sky(stage, look, height, width) * (1 - solid[..., None])
    if stage.blur_beyond:
        back = shrink((passes.depth > stage.blur_beyond).astype(np.float32), OVERSAMPLE)
        # Weighted by the background alone, so that the subject does not bleed into it.
        pure = (back == 1).astype(np.float32)[..., None]
        sigma = height / 260
        image = mix(image, blur(image * pure, sigma) / (blur(pure, sigma) + 1e-6), back)
    if not look.dusk:
        return image
    depth = 1 / shrink(1 / passes.depth, OVERSAMPLE)
    air = 0.08 + 0.92 * step(1.15, 2.1, np.log10(depth))
    image = screen(image, rgb("#ff9c58"), _shafts(stage, depth) * air * stage.shafts)
    for lamp in stage.lamps:
        image = _lamp_air(stage, lamp, image, depth)
    if stage.shore is not None:
        image = _reflect(stage, stage.shore, image, passes)
    glowing = passes.colour * step(0.7, 1, passes.finish[..., :1])
    bloom = blur(shrink(glowing, OVERSAMPLE), height / 130)
    image = 1 - (1 - image) * np.exp(-0.6 * bloom)
    edge = step(0.45, 1.2, stage.reach(*stage.grid(height, width), (0.5, 0.47)))
    image = image.clip(0, 1) ** vec(*stage.gamma)
    return mix(image, image * vec(0.78, 0.82, 0.9), edge)


def disparity(passes: Passes, factor: int) -> Array:
    """Inverse depth, `factor` times smaller than the passes: near is 1 and sky is 0."""
    height = len(passes.depth)
    # The nearest sample wins, so soft edges in the plate travel with the nearer thing.
    depth = passes.depth.reshape(height // factor, factor, -1, factor).min((1, 3))
    # Plain 1/depth would leave all the ridges within one grey level of the sky.
    nearness = (np.percentile(depth, 0.2) / depth) ** 0.5
    return np.where(depth < SKY_DEPTH, nearness.clip(1 / 255, 1), 0)

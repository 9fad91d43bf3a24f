"""Light the traced surfaces and sink them into the haze."""

import numpy as np

from look import Look
from maths import Array, dot, mix, noise, ramp, step, unit, vec
from passes import Passes
from sky import warmth
from stage import Stage

LAMPLIGHT = vec(2.0, 0.95, 0.28)


def _shadow(stage: Stage, point: Array, towards: Array, far: Array) -> Array:
    """Soft shadows of the blockers, along rays from `point` to a lamp."""
    lit: Array = np.ones_like(far)
    for centre, radius in stage.blockers:
        offset = centre - point
        along, apart = dot(offset, towards), dot(offset, offset)
        miss = np.sqrt(np.maximum(apart - along**2, 0)) / radius
        behind = (along > 0) & (along < far) & (apart > (radius * 1.5) ** 2)
        lit *= 1 - 0.85 * behind * step(1.3, 0.7, miss)
    return lit


def _light(stage: Stage, look: Look, seen: Passes, point: Array) -> Array:
    normal, view = seen.normal, -unit(point)
    glow, gloss = seen.finish[:, 0], seen.finish[:, 1]
    facing = np.abs(dot(normal, view)).clip(0, 1)
    light = mix(vec(*look.ground_fill), vec(*look.sky_fill), normal[:, 2] * 0.5 + 0.5)
    # The bright half of the sky wraps round forms that the sun itself cannot reach.
    wrap = step(-0.5, 1, dot(normal, unit(stage.sunward((0.9, 0.1, 0.35)))))
    light += wrap[:, None] * vec(*look.key) * 0.1
    for centre, radius in stage.blockers:
        offset = centre - point
        cover = dot(normal, unit(offset)).clip(0, 1) * radius**2 / dot(offset, offset)
        light *= 1 - (cover * 1.5).clip(0, 0.7)[:, None]
    light += (step(0, 0.7, seen.sunlight) ** 0.8 * 0.75)[:, None] * vec(*look.key)
    sheen = (gloss * (1 - facing) ** 3 * (0.25 + wrap))[:, None] * vec(*look.key) * 0.22
    for lamp in stage.lamps if look.dusk else []:
        far = np.sqrt(dot(lamp.at - point, lamp.at - point))
        near = far < lamp.reach * 9
        far, surface = far[near], normal[near]
        towards = (lamp.at - point[near]) / far[:, None]
        power = step(9, 4, far / lamp.reach) / (0.45 + (far / lamp.reach) ** 2)
        power *= _shadow(stage, point[near], towards, far)
        diffuse = (dot(surface, towards) * 0.85 + 0.15).clip(0, 1)
        light[near] += (power * diffuse)[:, None] * LAMPLIGHT * 0.8
        glint = dot(surface, unit(towards + view[near])).clip(0, 1) ** 260
        sheen[near] += (power * glint * gloss[near])[:, None] * LAMPLIGHT * 0.4
    albedo = np.maximum(seen.colour, 0) ** 2.2
    shine = (
        albedo * 1.7
        + (facing**5 * step(0.7, 1, glow))[:, None] * vec(1, 0.9, 0.6) * albedo[:, :1]
    )
    linear = mix(albedo * light + sheen, shine, glow)
    return np.asarray((1 - np.exp(-1.25 * linear)) ** (1 / 2.2))


def shade(stage: Stage, look: Look, seen: Passes, u: Array, v: Array) -> Array:
    """The colours of a flat list of pixels at (u, v)."""
    colour = _light(stage, look, seen, stage.at(u, v, seen.depth))
    far = np.log10(seen.depth)
    sunk = np.maximum(seen.finish[:, 2] - 1, 0)
    wisps = 1 + 0.45 * noise(u * 4 + far * 2, v * 24, 3)
    # Mist counts as extra distance, which keeps every layer on the one gradient.
    far += 0.72 * np.tanh((sunk * wisps) ** 1.4 * 0.9)
    haze = mix(
        ramp(look.haze[0], far), ramp(look.haze[1], far), warmth(stage, u, v, 0.55)
    )
    amount = np.interp(
        far - look.clarity,
        (0.9, 1.3, 1.7, 2.2, 3, 4),
        (0.04, 0.3, 0.62, 0.82, 0.92, 0.97),
    )
    return mix(
        colour, haze, amount.astype(np.float32) * (1 - step(0.7, 1, seen.finish[:, 0]))
    )

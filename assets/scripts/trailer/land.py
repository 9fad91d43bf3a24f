"""Rock, ground and plants."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from mathutils.geometry import delaunay_2d_cdt

from maths import Array, noise, transform, vec
from shapes import ball, curve, lathe, rings, skin
from stage import Paint, Stage

Outline = Sequence[tuple[float, float]]

ROCK = Paint("#8c6670", mottle=0.05)
TURF = Paint("#46665f", mottle=0.04)
GRASS = Paint("#557a66", mottle=0.15)
NEEDLES = Paint("#2a6264", mottle=0.1)
BARK = Paint("#4c3c4c", mottle=0.06)
SHADE = Paint("#23434c", mottle=0.1)
PETALS = [Paint(colour, glow=0.2) for colour in ("#d98a8c", "#9478c0", "#c0709c")]
WATER = Paint("#3c5480")
CLOUD = Paint("#e9d6e4", smooth=True)


def _roughen(stage: Stage, outline: Outline, facet: float, rough: float) -> Array:
    """Break an outline's straight runs into short, uneven edges."""
    points = []
    for start, end in pairwise(np.array(outline) * (stage.aspect, 1)):
        count = max(1, round(float(np.linalg.norm(end - start)) / facet))
        run = np.linspace(start, end, count, endpoint=False)
        run[1:] += stage.random.uniform(-1, 1, run[1:].shape) * facet * rough
        points.append(run)
    return np.asarray(np.concatenate(points) / (stage.aspect, 1))


def cliff(
    stage: Stage,
    outline: Outline,
    depth: float,
    facet: float = 0.04,
    stretch: float = 1.0,
    paint: Paint = ROCK,
) -> Array:
    """Faceted rock that swells towards the camera from a silhouette drawn in the frame.

    `stretch` above 1 makes the facets tall. Returns the silhouette as built.
    """
    edge = _roughen(stage, [*outline, outline[0]], facet * 0.6, 0.2)
    plane = vec(stage.aspect, 1 / stretch)
    flat = edge * plane
    x, y = flat.T
    if (x * np.roll(y, -1) - y * np.roll(x, -1)).sum() < 0:
        flat = flat[::-1]
    low, high = flat.min(0), flat.max(0)
    inner = stage.random.uniform(low, high, (int(np.prod(high - low) / facet**2), 2))
    seeds = np.concatenate([flat, inner]).tolist()
    found, _, faces, *_ = delaunay_2d_cdt(seeds, [], [list(range(len(flat)))], 1, 1e-6)
    points = np.array(found)
    inset = np.linalg.norm(points[:, None] - flat, axis=-1).min(1)
    u, v = (points / plane).T
    folds = noise(points[:, 0] / facet * 0.5 + depth, points[:, 1] / facet * 0.25, 2)
    swell = 0.28 * np.tanh(inset * 4) + folds * np.minimum(inset * 1.5, facet * 2.2)
    strata = 1 + 0.16 * noise(u * 2, v * 26 + u * 3, 2)
    stage.add(stage.at(u, v, depth * (1 - swell * stage.span)), faces, paint, strata)
    return edge


def pine(
    stage: Stage, at: Array, height: float, paint: Paint = NEEDLES, bare: float = 0.1
) -> None:
    """A pine with as many tiers as its size in the frame deserves."""
    seen = height / (float(stage.world(at)[1]) * stage.span)
    tiers = int(np.clip(3 + seen * 45, 3, 15))
    sides = 6 if seen < 0.05 else 14 if seen < 0.25 else 26
    spread = stage.random.uniform(0.17, 0.22) * (1 - bare)
    rows = []
    for t in np.linspace(0, 1, tiers, endpoint=False):
        radius = spread * (1 - t) ** 0.9 * stage.random.uniform(0.85, 1.15)
        z, gap = bare + t * (1 - bare), (1 - bare) / tiers
        tier = rings(
            [
                (radius * 0.25, z + gap * 0.3),
                (radius, z),
                (radius * 0.3, z + gap * 1.1),
            ],
            sides,
        )
        tier[1, ::2, :2] *= 0.62
        tier[1, ::2, 2] += gap * 0.35
        tier[1, :, :2] *= stage.random.uniform(0.85, 1.15, (sides, 1))
        tier[1, :, 2] += stage.random.uniform(-0.25, 0.2, sides) * gap
        rows.append(tier)
    rows.append(rings([(0, 1.07)], sides))
    yaw, lean = stage.random.uniform(0, 360), stage.random.uniform(0, 2.5)
    with stage.placed(transform(at, height, yaw, lean)):
        skin(stage, np.concatenate(rows), paint)
        if seen > 0.03:
            lathe(stage, [(0.03, -0.08), (0.017, 0.03), (0.008, 0.7)], BARK, 7)


def woods(
    stage: Stage, edge: Array, depth: float, size: float, density: float = 1
) -> None:
    """Stands of pines, `size` frame heights tall, on the gentle parts of a skyline."""
    for start, end in pairwise(edge):
        run, rise = (end - start) * (stage.aspect, 1)
        if not abs(rise) * 0.9 < run < 0.07 or not -0.1 < start[0] < 1.1:
            continue
        vigour = float(noise(start[0] * 9 + depth, depth, 2)) + density - 0.5
        for _ in range(stage.random.poisson(max(vigour, 0) * run / size * 7)):
            u, v = start + (end - start) * stage.random.rand()
            tall = size * stage.random.uniform(0.55, 1.15)
            foot = stage.at(u, v + tall * 0.2, depth * stage.random.uniform(0.98, 1.02))
            pine(stage, foot, tall * depth * stage.span)


def ridge(
    stage: Stage,
    skyline: Outline,
    depth: float,
    fade: float = 0.14,
    trees: float = 0,
    facet: float = 0.03,
    stretch: float = 1.0,
) -> None:
    """A range drawn left to right, whose foot is lost in mist `fade` below its crest."""
    crest = float(np.percentile([v for _, v in skyline], 35))
    floor = max(1.1, crest + 0.2)
    outline = [*skyline, (skyline[-1][0], floor), (skyline[0][0], floor)]
    with stage.misty(crest, crest + fade, depth):
        edge = cliff(stage, outline, depth, facet, stretch)
        if trees:
            woods(stage, edge, depth, trees)


def hills(
    stage: Stage, level: float, swing: float, peaks: float, tilt: float = 0
) -> Outline:
    """A skyline of sharp peaks and soft valleys about the height `level`."""
    u = np.linspace(-0.1, 1.1, int(peaks * 9))
    shape = np.abs(noise(u * peaks, stage.random.uniform(0, 200), 3)) * 3 - 0.7
    return list(zip(u, level + swing * shape + tilt * (u - 0.5), strict=True))


def clouds(
    stage: Stage,
    level: float,
    depth: float,
    size: float,
    left: float = -0.1,
    right: float = 1.1,
) -> None:
    """A bank of cloud lying in the valleys."""
    with stage.misty(level - size * 6, level - size * 2, depth):
        for u in stage.random.uniform(left, right, int((right - left) / size * 7)):
            heap = float(noise(u * 0.22 / size, depth, 2))
            radius = size * stage.random.uniform(0.35, 1) * (1 + heap * 0.6)
            at = stage.at(
                u,
                level - heap * size * 1.6 + radius * 0.4,
                depth * stage.random.uniform(0.97, 1.03),
            )
            ball(
                stage, at, vec(2.3, 1.5, 0.85) * radius * depth * stage.span, CLOUD, 24
            )


def lake(stage: Stage, shore: Array) -> None:
    """Still water from the camera to just beyond `shore`."""
    stage.shore = shore
    far, level = shore[1] + 2, shore[2]
    corners = [(-30, 1, level), (30, 1, level), (30, far, level), (-30, far, level)]
    stage.add(corners, [(0, 1, 2), (0, 2, 3)], WATER)


def boulder(stage: Stage, at: Array, size: float, paint: Paint = ROCK) -> None:
    rows = rings([(0.9, -0.5), (1, 0.15), (0.68, 0.62), (0, 0.78)], 7)
    rows[:-1] += stage.random.uniform(-0.17, 0.17, rows[:-1].shape)
    with stage.placed(transform(at, size, stage.random.uniform(0, 360))):
        skin(stage, rows, paint)


def tuft(
    stage: Stage, at: Array, height: float, paint: Paint = GRASS, blades: int = 7
) -> None:
    """Broad blades, all bent by the wind that lifts Pip's scarf."""
    taper = vec(0.8, 1, 0.85, 0.5, 0.02)[:, None] * vec(0.045, 0, 0)
    for _ in range(blades):
        splay, away = stage.random.uniform(-0.6, 0.45, 2)
        spine = curve(
            [
                (splay * 0.3, away * 0.3, -0.1),
                (splay * 0.5, away * 0.4, 0.6),
                (splay * 1.2 - 0.12, away, 1),
            ],
            5,
        )
        rows = (
            np.stack([spine - taper, spine + taper], 1)
            * height
            * stage.random.uniform(0.5, 1)
        )
        skin(
            stage,
            rows + at,
            paint,
            closed=False,
            tint=np.linspace(0.85, 1.25, 5)[:, None],
        )


def lupins(stage: Stage, at: Array, spread: float, count: int) -> None:
    for _ in range(count):
        spot = at + np.append(stage.random.normal(0, spread, 2) * (1, 0.5), 0)
        tall, lean = stage.random.uniform(0.25, 0.5), stage.random.uniform(-16, 6)
        petals = PETALS[stage.random.randint(len(PETALS))]
        with stage.placed(transform(spot, tall, pitch=lean)):
            lathe(stage, [(0.018, 0), (0.014, 0.5)], GRASS, 4)
            whorls = [
                (0.085 * (1.1 - t) * bulge, 0.45 + 0.55 * t)
                for t, bulge in zip(
                    np.linspace(0, 1, 15), np.resize([0.3, 1], 15), strict=True
                )
            ]
            lathe(stage, whorls, petals, 6)
        tuft(stage, spot, tall * 0.5, blades=4)


def fern(stage: Stage, at: Array, height: float, paint: Paint = SHADE) -> None:
    for angle in np.linspace(-1.1, 1.1, 7) + stage.random.uniform(-0.15, 0.15, 7):
        out, away = np.sin(angle), stage.random.uniform(-0.25, 0.25)
        tip = (out * 1.05, away, np.cos(angle) * 0.95 - 0.1)
        spine = curve([(0, 0, 0), (out * 0.3, away / 2, 0.85), tip], 41)
        along = np.gradient(spine, axis=0) * 40
        t = np.linspace(0, 1, 41)[:, None]
        width = 0.12 * np.sin(np.pi * t**0.75) * np.resize([0.25, 0.9, 1], 41)[:, None]
        side = np.cross(along, (0, 1, 0)) * width
        forward = along * width * 0.5 - vec(0, 0.3, 0) * width
        rows = np.stack([spine - side + forward, spine, spine + side + forward], 1)
        skin(
            stage,
            rows * height * stage.random.uniform(0.75, 1) + at,
            paint,
            closed=False,
        )


def bank(stage: Stage, skyline: Outline, depth: float, grass: float) -> None:
    """A shaded, grassy rise that frames the bottom of the picture."""
    outline = [*skyline, (skyline[-1][0], 1.15), (skyline[0][0], 1.15)]
    cliff(stage, outline, depth, 0.08, paint=Paint("#27444e", mottle=0.04))
    us, vs = np.array(skyline).T
    for u in stage.random.uniform(us[0], us[-1], int((us[-1] - us[0]) * 70)):
        foot = stage.at(u, np.interp(u, us, vs) + 0.012, depth * 0.98)
        tuft(stage, foot, grass * (1 + float(noise(u * 14, depth))), SHADE, 5)


def meadow(stage: Stage, at: Array, width: float, depth: float, tufts: int) -> None:
    """Grass and stones scattered over a level oval."""
    for index in range(tufts):
        angle, radius = stage.random.uniform(0, 2 * np.pi), stage.random.rand() ** 0.4
        spot = at + vec(np.cos(angle) * width, np.sin(angle) * depth, 0) * radius
        if index % 16 == 0:
            boulder(stage, spot, stage.random.uniform(0.05, 0.17))
        else:
            tuft(
                stage, spot, 0.17 + 0.2 * float(noise(spot[0] * 1.3, spot[1] * 1.3, 2))
            )


def ledge(
    stage: Stage, at: Array, width: float, depth: float, drop: float, flare: float = 0.7
) -> None:
    """A turfed, level top to stand on, over rock that narrows or widens to `flare`."""
    sides, layers = 34, 14
    t = np.linspace(0, 1, layers)
    radius = 1 + (flare - 1) * t**0.6 + stage.random.uniform(-0.04, 0.04, layers)
    rows = rings(np.stack([radius, -0.1 - drop * t**1.4], -1), sides)
    rows[..., :2] *= stage.random.uniform(0.93, 1.07, (1, sides, 1))
    rows[..., :2] *= stage.random.uniform(0.97, 1.03, (layers, sides, 1))
    rows[1:, :, 2] += (
        stage.random.uniform(-0.02, 0.02, (layers - 1, sides))
        * drop
        * t[1:, None] ** 0.5
    )
    top = np.stack(
        [rows[0] * (size, size, 0) for size in (0, 0.35, 0.7, 0.98)]
        + [rows[0] * (1.05, 1.05, 0.6)]
    )
    # The turf rolls over the rim in ragged tongues.
    rows[..., :2] *= 1.06
    rows[..., 2] -= 0.06
    lip = rows[0] * (1.03, 1.03, 1)
    lip[:, 2] -= stage.random.uniform(0, 0.2, sides)
    top = np.concatenate([top, lip[None]])
    with stage.placed(transform(at, (width, depth, 1))):
        skin(stage, rows, ROCK, tint=stage.random.uniform(0.8, 1.05, (layers, 1)))
        skin(stage, top, TURF)

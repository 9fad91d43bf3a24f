"""Far scenery that several sets share."""

from land import SHADE, cliff, hills, ridge, woods
from maths import transform
from stage import Stage


def far_ranges(stage: Stage) -> None:
    """The three ranges on the horizon of every view."""
    level = stage.horizon
    ridge(stage, hills(stage, level - 0.045, 0.055, 6), 3600, 0.1)
    ridge(stage, hills(stage, level + 0.005, 0.05, 5), 1500, 0.1)
    ridge(stage, hills(stage, level + 0.065, 0.045, 4), 700, 0.11, trees=0.012)


def flock(stage: Stage, u: float, v: float) -> None:
    """Birds, far enough away to move with the sky."""
    for right, down in (
        (0, 0),
        (-0.028, 0.022),
        (-0.045, -0.012),
        (-0.075, 0.035),
        (0.03, -0.025),
    ):
        lift, size = stage.random.uniform(0.15, 0.7), stage.random.uniform(1.6, 2.5)
        wings = [
            (0, 0, -0.14),
            (0, 0, 0.1),
            (0.5, 0, lift * 0.8),
            (1.15, 0, lift),
            (-0.5, 0, lift * 0.8),
            (-1.15, 0, lift),
        ]
        with stage.placed(
            transform(stage.at(u + right, v + down, 380), size, pitch=-12)
        ):
            stage.add(wings, [(0, 1, 2), (1, 2, 3), (0, 1, 4), (1, 4, 5)], SHADE)


def sea_stack(stage: Stage, u: float, v: float, depth: float, size: float) -> None:
    """The lighthouse's rock, with its summit at (u, v), `size` frame heights wide."""
    shape = [
        (-2.6, 4),
        (-1.5, 2.1),
        (-1.15, 1.9),
        (-1, 1.25),
        (-0.72, 1.12),
        (-0.62, 0.3),
        (-0.48, 0),
        (0.6, 0),
        (0.7, 0.55),
        (0.92, 0.68),
        (1.02, 1.5),
        (1.4, 1.75),
        (2.4, 4),
    ]
    outline = [(u + x * size / stage.aspect, v + y * size) for x, y in shape]
    with stage.misty(v + size * 0.4, v + size * 2.4, depth):
        edge = cliff(stage, outline, depth, size * 0.2, 2.5)
        woods(stage, edge[edge[:, 1] > v + size * 0.2], depth, size * 0.3, 1.3)

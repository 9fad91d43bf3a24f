"""The light of the film, and the noon that clashes with it."""

from dataclasses import dataclass

from maths import Stops


@dataclass(frozen=True)
class Look:
    # Gradients come in pairs: away from the sun, and towards it.
    sky: tuple[Stops, Stops]  # from the horizon (0) to the top of the frame (1)
    haze: tuple[Stops, Stops]  # by log10 of the distance in metres
    cloud: tuple[str, str]  # lit, shaded
    key_from: tuple[float, float, float]
    key: tuple[float, float, float]
    sky_fill: tuple[float, float, float]
    ground_fill: tuple[float, float, float]
    clarity: float  # how far the haze is pushed back, in log10 metres
    dusk: bool  # whether the sun is in frame and lamps show


DUSK = Look(
    sky=(
        [
            (0, "#f0ac98"),
            (0.2, "#d8929c"),
            (0.5, "#8878a4"),
            (0.8, "#3f6690"),
            (1.1, "#224e72"),
        ],
        [
            (0, "#ffdca0"),
            (0.2, "#ffc088"),
            (0.5, "#f09480"),
            (0.8, "#a8749a"),
            (1.1, "#565c90"),
        ],
    ),
    haze=(
        [
            (0.8, "#18233c"),
            (1.5, "#1c3a56"),
            (2, "#2f5478"),
            (2.5, "#556a9a"),
            (3, "#9082ae"),
            (3.5, "#d29ea8"),
            (4, "#f0b4a2"),
        ],
        [
            (0.8, "#2a2240"),
            (1.5, "#422c54"),
            (2, "#6e406a"),
            (2.5, "#ac5c78"),
            (3, "#e2867e"),
            (3.5, "#fbb48a"),
            (4, "#ffd8a0"),
        ],
    ),
    cloud=("#ffc9a0", "#8c6c9c"),
    key_from=(0.8, 0.52, 0.3),
    key=(2.1, 0.92, 0.4),
    sky_fill=(0.24, 0.28, 0.48),
    ground_fill=(0.14, 0.09, 0.17),
    clarity=0,
    dusk=True,
)

_NOON_SKY = [(0, "#dff4fb"), (0.4, "#8fd0f7"), (1.1, "#3c98ee")]
_NOON_HAZE = [
    (0.8, "#3f7f4a"),
    (1.7, "#4c9c58"),
    (2.4, "#5cb08c"),
    (3, "#84c4dc"),
    (4, "#d8f0fa"),
]
NOON = Look(
    sky=(_NOON_SKY, _NOON_SKY),
    haze=(_NOON_HAZE, _NOON_HAZE),
    cloud=("#ffffff", "#e4f1fb"),
    key_from=(0.25, -0.4, 0.88),
    key=(1.3, 1.9, 1.35),
    sky_fill=(0.3, 0.62, 0.7),
    ground_fill=(0.14, 0.34, 0.2),
    clarity=0.1,
    dusk=False,
)

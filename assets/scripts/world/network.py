"""The sample world model: a frame and an action in, and the next frame out.

`Motion` learns where the keys take the camera. That pose and the depth that `Relief` guesses warp
two pictures: the first frame, which is the model's memory of the place, and its own last frame.
`Painter` mixes the two and adds a residual, which is how it imagines what comes into view.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

# The two networks that see pictures work at this height and width, whatever the frame's size.
COARSE = (27, 48)
HIDDEN = 64
# Half of the frame's width, at a distance of 1.
HALF_WIDTH = 0.36
# These bring poses, their changes in one frame, and actions to about 1.
POSE_SCALE = torch.tensor([0.14, 0.08, 0.35, 8.0, 4.5])
STEP_SCALE = torch.tensor([0.0033, 0.0021, 0.0054, 0.17, 0.17])
ACTION_SCALE = torch.tensor([1, 1, 1, 1, 1, 1, 0.17, 0.17])


def coarse(picture: Tensor) -> Tensor:
    finer = functional.interpolate(
        picture, [2 * side for side in COARSE], mode="bilinear"
    )
    return functional.avg_pool2d(finer, 2)


def enlarged(planes: Tensor, like: Tensor) -> Tensor:
    return functional.interpolate(planes, like.shape[2:], mode="bilinear")


def places(height: int, width: int) -> Tensor:
    """Where each pixel is, from -1 to 1 across and down."""
    across, down = (
        (torch.arange(side) + 0.5) / side * 2 - 1 for side in (width, height)
    )
    return torch.stack(torch.meshgrid(across, down, indexing="xy"))[None]


def sampled(picture: Tensor, at: Tensor) -> Tensor:
    grid = at.permute(0, 2, 3, 1)
    return functional.grid_sample(
        picture, grid, padding_mode="border", align_corners=False
    )


def convolutions(
    inputs: int, width: int, outputs: int, reaches: list[int]
) -> nn.Sequential:
    """A stack that starts out giving zeros, so that training begins from the plain warp."""
    layers: list[nn.Module] = []
    for reach in reaches:
        layers += [
            nn.Conv2d(inputs, width, 3, padding=reach, dilation=reach),
            nn.LeakyReLU(0.1),
        ]
        inputs = width
    last = nn.Conv2d(width, outputs, 1)
    for weights in last.parameters():
        nn.init.zeros_(weights)
    return nn.Sequential(*layers, last)


class Motion(nn.Module):  # type: ignore[misc]
    """Learns the camera's speeds, its inertia and the walls that stop it."""

    def __init__(self) -> None:
        super().__init__()
        self.sense = nn.Sequential(nn.Linear(8 + 5, 2 * HIDDEN), nn.SiLU())
        self.keep = nn.Linear(3 * HIDDEN, HIDDEN)
        self.renew = nn.Linear(3 * HIDDEN, HIDDEN)
        self.move = nn.Sequential(
            nn.Linear(3 * HIDDEN, HIDDEN), nn.SiLU(), nn.Linear(HIDDEN, 5)
        )
        # No pose goes past the furthest that was seen in training.
        self.register_buffer("furthest", POSE_SCALE.clone())

    def forward(
        self, action: Tensor, pose: Tensor, momentum: Tensor, speed: Tensor
    ) -> tuple[Tensor, Tensor]:
        sensed = self.sense(torch.cat([action / ACTION_SCALE, pose / POSE_SCALE], 1))
        both = torch.cat([sensed, momentum], 1)
        kept = self.keep(both).sigmoid()
        momentum = kept * momentum + (1 - kept) * self.renew(both).tanh()
        # A camera that is all but still stays still, and does not creep.
        step = functional.softshrink(self.move(torch.cat([sensed, momentum], 1)), 0.03)
        later = pose + speed * step * STEP_SCALE
        return torch.minimum(
            torch.maximum(later, -self.furthest), self.furthest
        ), momentum


class Painter(nn.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.relief = convolutions(3 + 2, 16, 1, [1, 2, 4, 1])
        self.mix = convolutions(3 + 3 + 2, 24, 3 + 2, [1, 2, 4, 1])

    @staticmethod
    def flat_view(pose: Tensor, aspect: float) -> tuple[Tensor, Tensor, Tensor]:
        """The scale and the shift at which a pinhole camera sees the first frame, and its offset."""
        pose = pose[:, :, None, None]
        halves = torch.tensor([HALF_WIDTH, HALF_WIDTH / aspect])[None, :, None, None]
        distance = 1 - pose[:, 2:3]
        aim = pose[:, :2] + distance * torch.tan(pose[:, 3:] * (torch.pi / 180))
        return distance, aim / halves, pose[:, :2] / halves

    def forward(
        self,
        start: Tensor,
        frame: Tensor,
        pose: Tensor,
        later: Tensor,
        parallax: Tensor,
    ) -> Tensor:
        height, width = (int(side) for side in frame.shape[2:])
        few, every = places(*COARSE), places(height, width)
        scale, shift, offset = self.flat_view(later, width / height)
        nearness = self.relief(
            torch.cat([coarse(start), few.expand(len(start), -1, -1, -1)], 1)
        )
        flat = few * scale + shift
        bend = parallax * sampled(nearness, flat) * (offset + few * (scale - 1)) / scale
        remembered = sampled(start, every * scale + shift + enlarged(bend, frame))

        scale_before, shift_before, _ = self.flat_view(pose, width / height)
        carried = sampled(frame, (every * scale + shift - shift_before) / scale_before)

        # How far past the first frame's edge each place is.
        beyond = (flat + bend).abs().amax(1, keepdim=True) - 1
        is_new = (20 * beyond).clamp(-1, 1)
        seen = torch.cat(
            [coarse(remembered), coarse(carried), is_new, beyond.clamp(0, 1)], 1
        )
        mixed = self.mix(seen)
        residual, doubt = mixed[:, :3], (mixed[:, 3:4] + 3 * is_new - 1).sigmoid()
        # The last frame fades a little towards the memory, so that small errors do not add up.
        share = enlarged(0.9 * doubt, frame)
        added = enlarged(0.2 * residual * (doubt + 0.1 * mixed[:, 4:].sigmoid()), frame)
        return (remembered + share * (carried - remembered) + added).clamp(0, 1)


class World(nn.Module):  # type: ignore[misc]
    """The names of `forward`'s arguments are those of the exported graph's inputs."""

    def __init__(self) -> None:
        super().__init__()
        self.motion, self.painter = Motion(), Painter()

    def forward(
        self,
        frame: Tensor,
        action: Tensor,
        start: Tensor,
        pose: Tensor,
        momentum: Tensor,
        speed: Tensor,
        parallax: Tensor,
    ) -> tuple[Tensor, Tensor, Tensor]:
        later, momentum = self.motion(action, pose, momentum, speed)
        return self.painter(start, frame, pose, later, parallax), later, momentum

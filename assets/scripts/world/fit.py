"""Trains the sample world model on a `dataset` export, and writes it as ONNX.

Usage: fit.py DATASET MODEL.onnx [SHARE]

It needs PyTorch, ONNX, PyArrow and FFmpeg. SHARE, such as 0.1, trains for that share of the usual
steps, which gives an early checkpoint to compare with.
"""

import json
import random
import sys
import time
from collections.abc import Callable
from pathlib import Path

import onnx
import torch
from torch import Tensor, nn

from episodes import Episode, read
from network import HIDDEN, POSE_SCALE, STEP_SCALE, Motion, World

TRAINED_SIZE, EXPORTED_SIZE = (128, 72), (320, 180)
MOTION_STEPS, PAINTER_STEPS = 2500, 9000
LANES = 12
ONE = torch.ones(1)
CONTROLS = [
    {"name": "speed", "min": 0.25, "max": 2, "default": 1},
    {"name": "parallax", "min": 0, "max": 3, "default": 1},
]


def mirrored(actions: Tensor, poses: Tensor) -> tuple[Tensor, Tensor]:
    """The same drive in a world that is flipped from left to right."""
    swapped = actions[..., [0, 3, 2, 1, 4, 5, 6, 7]] * torch.tensor(
        [1, 1, 1, 1, 1, 1, -1, 1]
    )
    return swapped, poses * torch.tensor([-1, 1, 1, -1, 1])


def upended(actions: Tensor, poses: Tensor) -> tuple[Tensor, Tensor]:
    swapped = actions[..., [0, 1, 2, 3, 5, 4, 6, 7]] * torch.tensor(
        [1, 1, 1, 1, 1, 1, 1, -1]
    )
    return swapped, poses * torch.tensor([1, -1, 1, 1, -1])


def fit(
    name: str, net: nn.Module, steps: int, rate: float, loss: Callable[[float], Tensor]
) -> None:
    """`loss` is told what share of the steps is done."""
    optimiser = torch.optim.AdamW(net.parameters(), rate, weight_decay=1e-3)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, rate, steps, pct_start=0.05
    )
    began, losses = time.monotonic(), []
    for step in range(1, steps + 1):
        optimiser.zero_grad()
        value = loss(step / steps)
        value.backward()
        nn.utils.clip_grad_norm_(net.parameters(), 1)
        optimiser.step()
        schedule.step()
        losses.append(value.item())
        if step % max(steps // 10, 1) == 0:
            mean, seconds = sum(losses) / len(losses), time.monotonic() - began
            print(
                f"{name}: step {step} of {steps}, loss {mean:.4f}, {seconds:.0f} s",
                flush=True,
            )
            losses.clear()


def train_motion(motion: Motion, episodes: list[Episode], steps: int) -> None:
    length = min(len(it.poses) for it in episodes)
    actions = torch.stack([torch.tensor(it.actions[:length]) for it in episodes])
    poses = torch.stack([torch.tensor(it.poses[:length]) for it in episodes])
    for turned in (mirrored, upended):
        more = turned(actions, poses)
        actions, poses = torch.cat([actions, more[0]]), torch.cat([poses, more[1]])
    motion.furthest.copy_(poses.abs().amax((0, 1)))

    def loss(done: float) -> Tensor:
        chosen = torch.randint(len(poses), (48,))
        asked, true = actions[chosen], poses[chosen]
        pose, momentum, errors = true[:, 0], torch.zeros(len(chosen), HIDDEN), []
        # It is put right after every frame at first, and by the end goes on from its own poses.
        unaided = round(length ** min(1.5 * done, 1))
        for at in range(length - 1):
            before = true[:, at] if at % unaided == 0 else pose
            pose, momentum = motion(asked[:, at], before, momentum, ONE)
            wrong_step = (pose - before - true[:, at + 1] + true[:, at]) / STEP_SCALE
            errors.append(
                wrong_step.abs() + 5 * ((pose - true[:, at + 1]) / POSE_SCALE).abs()
            )
        return torch.stack(errors).mean()

    fit("motion", motion, steps, 6e-3, loss)


class Lane:
    """One episode as it is being played, in other colours and perhaps mirrored."""

    def __init__(self, episodes: list[Episode]) -> None:
        self.episode = random.choice(episodes)
        self.is_mirrored = random.random() < 0.5
        self.channels, self.gains = torch.randperm(3), 0.6 + 0.6 * torch.rand(3, 1, 1)
        self.poses = torch.tensor(self.episode.poses)
        if self.is_mirrored:
            self.poses = mirrored(torch.tensor(self.episode.actions), self.poses)[1]
        # Lanes end at different times, so that a batch has frames of every age.
        self.at, self.end = 0, random.randint(len(self.poses) // 3, len(self.poses) - 1)
        self.start = self.frame = self.truth(0)

    def truth(self, at: int) -> Tensor:
        frame = (
            torch.tensor(self.episode.frames[at])[self.channels] / 255 * self.gains
        ).clamp(0, 1)
        return frame.flip(2) if self.is_mirrored else frame


def train_painter(world: World, episodes: list[Episode], steps: int) -> None:
    """Each step goes on from the model's own last frames, so it learns to live with its errors."""
    lanes = [Lane(episodes) for _ in range(LANES)]

    def loss(_: float) -> Tensor:
        lanes[:] = [it if it.at < it.end else Lane(episodes) for it in lanes]
        made = world.painter(
            torch.stack([it.start for it in lanes]),
            torch.stack([it.frame for it in lanes]),
            torch.stack([it.poses[it.at] for it in lanes]),
            torch.stack([it.poses[it.at + 1] for it in lanes]),
            ONE,
        )
        for lane, frame in zip(lanes, made.detach(), strict=True):
            lane.at, lane.frame = lane.at + 1, frame
        wrong = made - torch.stack([it.truth(it.at) for it in lanes])
        return 10 * (wrong**2 + 1e-4).sqrt().mean()

    fit("painter", world.painter, steps, 1.5e-3, loss)


def export(world: World, path: Path) -> None:
    frame = torch.zeros(1, 3, *reversed(EXPORTED_SIZE))
    inputs = {
        "frame": frame,
        "action": torch.zeros(1, 8),
        "start": frame.clone(),
        "pose": torch.zeros(1, 5),
        "momentum": torch.zeros(1, HIDDEN),
        "speed": ONE.clone(),
        "parallax": ONE.clone(),
    }
    torch.onnx.export(
        world.eval(),
        tuple(inputs.values()),
        path,
        input_names=list(inputs),
        output_names=["next_frame", "next_pose", "next_momentum"],
        opset_version=17,
        dynamo=False,
    )
    model = onnx.load(path)
    onnx.helper.set_model_props(model, {"fps": "24", "controls": json.dumps(CONTROLS)})
    onnx.save(model, path)


def main(dataset: str, output: str, share: str = "1") -> None:
    random.seed(1)
    torch.manual_seed(1)
    episodes, world = read(Path(dataset), "train", *TRAINED_SIZE), World()
    train_motion(world.motion, episodes, round(MOTION_STEPS * float(share)))
    train_painter(world, episodes, round(PAINTER_STEPS * float(share)))
    export(world, Path(output))
    print(
        f"Wrote {output}, with {sum(it.numel() for it in world.parameters())} weights."
    )


if __name__ == "__main__":
    main(*sys.argv[1:])

"""Trains the sample's six policies, tries them, and films some of the trials.

Usage: MUJOCO_GL=osmesa train.py FOLDER

It needs stable-baselines3, mujoco and FFmpeg, and takes about five minutes on two cores.
"""

import csv
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from multiprocessing import Pool
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import mujoco
import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.logger import configure

from tray import FIXED, HELD_OUT, RANDOMISED, STEPS_A_SECOND, Tray

METHODS = {"Varied": RANDOMISED, "Fixed": FIXED}
SEEDS = [1, 2, 3]
EARLY, LATE = 10_240, 122_880
TRIALS = 40
COLUMNS = [
    "method",
    "seed",
    "checkpoint",
    "trial",
    "condition",
    "held_out",
    "outcome",
    "failure_type",
    "domain",
]
FILM_COLUMNS = ["video", "depth", "mask", "signals", "focus"]


@dataclass
class Trial:
    row: dict[str, Any]
    poses: list[Any]


def attempt(policy: PPO, tray: Tray, method: str, seed: int, number: int) -> Trial:
    seen, _ = tray.reset(seed=1000 + number)
    poses, has_ended = [tray.data.qpos.copy()], False
    while not has_ended:
        seen, _, has_fallen, is_over, facts = tray.step(
            policy.predict(seen, deterministic=True)[0]
        )
        poses.append(tray.data.qpos.copy())
        has_ended = has_fallen or is_over
    for _ in range(8 if has_fallen else 0):
        mujoco.mj_step(tray.model, tray.data, 10)
        poses.append(tray.data.qpos.copy())
    failure = (
        ""
        if facts["is_success"]
        else "rolls off the tray"
        if has_fallen
        else "never settles"
    )
    condition, held_out = (
        tray.condition.name(),
        "yes" if tray.conditions is HELD_OUT else "no",
    )
    outcome = "failure" if failure else "success"
    values = [
        method,
        seed,
        policy.num_timesteps,
        number,
        condition,
        held_out,
        outcome,
        failure,
        "simulation",
    ]
    return Trial(dict(zip(COLUMNS, values, strict=True)), poses)


def train(method: str, seed: int, folder: Path) -> list[Trial]:
    torch.set_num_threads(1)
    trays = make_vec_env(lambda: Tray(METHODS[method]), n_envs=8, seed=seed)
    policy = PPO(
        "MlpPolicy",
        trays,
        n_steps=256,
        batch_size=256,
        learning_rate=1e-3,
        gamma=0.97,
        seed=seed,
    )
    own, held_out = Tray(METHODS[method]), Tray(HELD_OUT)
    with TemporaryDirectory() as logs:
        policy.set_logger(configure(logs, ["csv"]))
        policy.learn(EARLY)
        trials = (
            [attempt(policy, own, method, seed, 0)]
            if (method, seed) == ("Varied", 1)
            else []
        )
        policy.learn(LATE - EARLY, reset_num_timesteps=False)
        run = folder / f"{method.lower()}_{seed}"
        run.mkdir(parents=True, exist_ok=True)
        (run / "progress.csv").write_text((Path(logs) / "progress.csv").read_text())
    first = (seed - 1) * TRIALS
    return trials + [
        attempt(policy, tray, method, seed, first + nth)
        for tray in (own, held_out)
        for nth in range(TRIALS)
    ]


def film(trial: Trial, path: Path, height: int, sense: str = "video") -> None:
    tray, width = Tray(FIXED), height * 16 // 9
    ball, plate = tray.model.geom("ball").id, tray.model.geom("tray").id
    source = f"-f rawvideo -pix_fmt rgb24 -s {width}x{height} -r {STEPS_A_SECOND} -i -"
    coding = "-vf scale=out_color_matrix=bt709 -colorspace bt709 -pix_fmt yuv420p -crf 24 -preset slow -bitexact"
    frames = []
    with mujoco.Renderer(tray.model, height, width) as renderer:
        if sense != "video":
            (
                renderer.enable_depth_rendering
                if sense == "depth"
                else renderer.enable_segmentation_rendering
            )()
        for pose in trial.poses:
            tray.data.qpos[:] = pose
            mujoco.mj_forward(tray.model, tray.data)
            renderer.update_scene(tray.data, "view")
            picture = renderer.render()
            if sense == "depth":
                picture = np.repeat(
                    np.clip((2.1 - picture) / 1.4, 0, 1)[..., None] * 255, 3, axis=2
                )
            elif sense == "mask":
                geom = np.where(
                    picture[..., 1:] == int(mujoco.mjtObj.mjOBJ_GEOM),
                    picture[..., :1],
                    -1,
                )
                picture = np.select(
                    [geom == ball, geom == plate],
                    [[240, 228, 66], [0, 114, 178]],
                    [40, 40, 48],
                )
            frames.append(picture.astype(np.uint8).tobytes())
        renderer.enable_segmentation_rendering()
        tray.data.qpos[:] = trial.poses[0]
        mujoco.mj_forward(tray.model, tray.data)
        renderer.update_scene(tray.data, "view")
        rows, columns = np.nonzero(
            (renderer.render() == [ball, int(mujoco.mjtObj.mjOBJ_GEOM)]).all(axis=2)
        )
    focus = [
        columns.min() / width,
        rows.min() / height,
        np.ptp(columns) / width,
        np.ptp(rows) / height,
    ]
    subprocess.run(
        ["ffmpeg", "-v", "error", "-y", *source.split(), *coding.split(), path],
        input=b"".join(frames),
        check=True,
    )
    trial.row |= {
        sense: f"videos/{path.name}",
        "focus": " ".join(f"{part:.3f}" for part in focus),
    }


def write_signal(trial: Trial, path: Path) -> None:
    lines = [
        f"{nth / STEPS_A_SECOND:.2f},{100 * np.hypot(*pose[2:4]):.1f}\n"
        for nth, pose in enumerate(trial.poses)
    ]
    path.write_text("time,Distance from the middle (cm)\n" + "".join(lines))
    trial.row["signals"] = f"videos/{path.name}"


def film_some(trials: list[Trial], folder: Path) -> None:
    """Takes the first trial of each kind, so that none is chosen for its looks."""
    folder.mkdir(exist_ok=True)

    def first(test: Callable[[dict[str, Any]], bool] = bool, **wanted: object) -> Trial:
        wanted = {"method": "Varied", "checkpoint": LATE, **wanted}
        return next(
            trial
            for trial in trials
            if wanted.items() <= trial.row.items() and test(trial.row)
        )

    chosen = [
        first(checkpoint=EARLY),
        first(held_out="yes"),
        first(method="Fixed", held_out="yes"),
    ]
    chosen += [
        first(held_out="no", condition=condition.name()) for condition in RANDOMISED
    ]
    success, failure = (
        first(outcome="success"),
        first(failure_type="rolls off the tray"),
    )
    for nth, trial in enumerate([success, failure, *chosen]):
        if "video" not in trial.row:
            film(trial, folder / f"rollout-{nth}.mp4", 720 if nth < 2 else 360)
    for sense in ("depth", "mask"):
        film(success, folder / f"rollout-0.{sense}.mp4", 360, sense)
    write_signal(failure, folder / "rollout-1.csv")


def main(folder: Path) -> None:
    with Pool(2) as pool:
        tried = pool.starmap(
            train, [(method, seed, folder) for method in METHODS for seed in SEEDS]
        )
    trials = [trial for of_run in tried for trial in of_run]
    film_some(trials, folder / "videos")
    with (folder / "episodes.csv").open("w", newline="") as file:
        table = csv.DictWriter(file, COLUMNS + FILM_COLUMNS, lineterminator="\n")
        table.writeheader()
        table.writerows(trial.row for trial in trials)


if __name__ == "__main__":
    main(Path(sys.argv[1]))

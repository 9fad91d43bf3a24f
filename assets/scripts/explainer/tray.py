"""A tray on two motors, which has to bring a rolling ball to rest in its middle."""

from collections import deque
from dataclasses import dataclass
from typing import Any

import gymnasium
import mujoco
import numpy as np
from numpy.typing import NDArray

STEPS_A_SECOND = 25
STEPS = 4 * STEPS_A_SECOND
HALF_WIDTH = 0.25
TARGET = 0.04
MOST_TILT = 0.22

Vector = NDArray[np.float32]

SCENE = f"""
<mujoco>
  <option timestep="0.004" integrator="implicitfast"/>
  <visual>
    <global offwidth="1280" offheight="720"/>
    <quality shadowsize="2048" offsamples="4"/>
    <headlight ambient=".42 .42 .45" diffuse=".25 .25 .25" specular="0 0 0"/>
  </visual>
  <asset>
    <texture name="tiles" type="2d" builtin="checker" rgb1=".2 .25 .32" rgb2=".23 .28 .36" width="256" height="256"/>
    <material name="floor" texture="tiles" texrepeat="20 20"/>
  </asset>
  <worldbody>
    <light pos=".5 -.4 1.6" dir="-.5 .4 -1.6" diffuse=".5 .48 .45" cutoff="60"/>
    <camera name="view" pos="0 -.78 .86" xyaxes="1 0 0 0 .64 .77" fovy="36"/>
    <geom type="plane" size="4 4 .1" material="floor"/>
    <geom type="cylinder" size=".035 .13" pos="0 0 .13" rgba=".5 .53 .58 1"/>
    <body pos="0 0 .3">
      <joint name="roll" axis="1 0 0" armature=".02"/>
      <joint name="pitch" axis="0 1 0" armature=".02"/>
      <geom name="tray" type="box" size="{HALF_WIDTH} {HALF_WIDTH} .008" mass=".4" rgba=".86 .87 .89 1"/>
      <site type="cylinder" size="{TARGET} .0004" pos="0 0 .0085" rgba=".2 .7 .5 1"/>
    </body>
    <body>
      <freejoint/>
      <geom name="ball" type="sphere" size=".025" mass=".05" rgba=".98 .45 .15 1"/>
    </body>
  </worldbody>
  <actuator>
    <position joint="roll" kp="30" kv="1.8"/>
    <position joint="pitch" kp="30" kv="1.8"/>
  </actuator>
</mujoco>
"""


@dataclass(frozen=True)
class Condition:
    delay_steps: int
    push: float

    def name(self) -> str:
        return f"{self.delay_steps * 1000 // STEPS_A_SECOND} ms lag, {self.push:g} m/s"


FIXED = [Condition(0, 0.3)]
RANDOMISED = [Condition(delay, push) for delay in (0, 2, 4) for push in (0.15, 0.3)]
HELD_OUT = [Condition(delay, push) for delay in (5, 6) for push in (0.3, 0.4)]


class Tray(gymnasium.Env):  # type: ignore[misc]
    def __init__(self, conditions: list[Condition]) -> None:
        self.conditions = conditions
        self.model = mujoco.MjModel.from_xml_string(SCENE)
        self.data = mujoco.MjData(self.model)
        self.action_space = gymnasium.spaces.Box(-1, 1, (2,))
        self.observation_space = gymnasium.spaces.Box(-np.inf, np.inf, (12,))

    def distance(self) -> float:
        return float(np.hypot(*self.data.qpos[2:4]))

    def observe(self) -> Vector:
        position, speed = self.data.qpos, self.data.qvel
        seen = [
            position[2:4] / 0.1,
            speed[2:4] / 0.3,
            position[:2] / MOST_TILT,
            speed[:2] / 2,
            *list(self.sent)[-2:],
        ]
        return np.concatenate(seen).astype(np.float32)

    def reset(
        self, *, seed: int | None = None, options: Any = None
    ) -> tuple[Vector, dict[str, Any]]:
        super().reset(seed=seed, options=options)
        self.condition = self.conditions[self.np_random.integers(len(self.conditions))]
        mujoco.mj_resetData(self.model, self.data)
        place, heading = self.np_random.uniform(0, 2 * np.pi, 2)
        speed = self.condition.push * np.array([np.cos(heading), np.sin(heading)])
        self.data.qpos[2:5] = [0.12 * np.cos(place), 0.12 * np.sin(place), 0.333]
        self.data.qvel[2:4], self.data.qvel[5:7] = (
            speed,
            [-speed[1] / 0.025, speed[0] / 0.025],
        )
        mujoco.mj_forward(self.model, self.data)
        self.sent = deque([np.zeros(2, np.float32)] * 8, maxlen=8)
        self.steps = self.steps_on_target = 0
        return self.observe(), {}

    def step(self, action: Vector) -> tuple[Vector, float, bool, bool, dict[str, Any]]:
        self.sent.append(action)
        self.data.ctrl[:] = MOST_TILT * self.sent[-1 - self.condition.delay_steps]
        mujoco.mj_step(self.model, self.data, 10)
        self.steps += 1
        self.steps_on_target = (
            self.steps_on_target + 1 if self.distance() < TARGET else 0
        )
        has_fallen, is_over = (
            bool(np.abs(self.data.qpos[2:4]).max() > HALF_WIDTH + 0.02),
            self.steps == STEPS,
        )
        reward = 0.1 * float(np.exp(-self.distance() / 0.08))
        succeeded = is_over and self.steps_on_target >= STEPS_A_SECOND
        return (
            self.observe(),
            reward,
            has_fallen,
            is_over,
            {"is_success": succeeded, "has_fallen": has_fallen},
        )

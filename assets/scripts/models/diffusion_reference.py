"""Writes the tiny models, and what diffusers and transformers make with them in PyTorch.

Run it with the Python that `./dev bench diffusion` installs.
"""

import json
import math
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import diffusers
import numpy as np
import torch
from diffusers.models.autoencoders.vae import DiagonalGaussianDistribution
from PIL import Image
from transformers import (
    DepthAnythingConfig,
    DepthAnythingForDepthEstimation,
    Dinov2Config,
    DPTImageProcessor,
)

import miniatures
from reference import picture

FOLDER = Path(__file__).parents[3] / "pipeline/infer/tests/miniatures"
WIDTH, HEIGHT, SEED = 48, 32, 7
PROMPT = "The fox runs over  snow at dawn! Ink wash, 35mm"
SCHEDULERS = {
    "euler": diffusers.EulerDiscreteScheduler,
    "euler-a": diffusers.EulerAncestralDiscreteScheduler,
    "ddim": diffusers.DDIMScheduler,
    "dpm++": diffusers.DPMSolverMultistepScheduler,
}
GUIDED = {"model": "sd-1.5", "steps": 6, "guidance": 7.5, "avoid": "text"}
KARRAS = {"use_karras_sigmas": True}
VELOCITY = {"prediction_type": "v_prediction"}
BASES: list[dict[str, Any]] = [
    GUIDED,
    *({**GUIDED, "scheduler": name} for name in SCHEDULERS),
    {**GUIDED, "scheduler": "dpm++", "config": KARRAS},
    {**GUIDED, "scheduler": "euler", "config": KARRAS | VELOCITY},
    {"model": "sd-turbo", "steps": 4, "guidance": 1.0},
    {"model": "lcm", "steps": 4, "guidance": 8.0},
    {"model": "sdxl-turbo", "steps": 4, "guidance": 1.0},
    {"model": "sdxl-turbo", "steps": 3, "guidance": 5.0},
]
CASES = BASES + [{**case, "strength": 0.7} for case in BASES]


def normals(state: int) -> Iterator[float]:
    """Shotlock's noise: SplitMix64 through Box-Muller."""
    mask = 2**64 - 1

    def uniform() -> float:
        nonlocal state
        state = (state + 0x9E3779B97F4A7C15) & mask
        mixed = (state ^ state >> 30) * 0xBF58476D1CE4E5B9 & mask
        mixed = (mixed ^ mixed >> 27) * 0x94D049BB133111EB & mask
        return (((mixed ^ mixed >> 31) >> 12) + 0.5) / 2**52

    while True:
        yield math.sqrt(-2 * math.log(uniform())) * math.cos(math.tau * uniform())


def use_our_noise() -> None:
    stream = normals(SEED)

    def draw(shape: Any, **_: Any) -> Any:
        values = [next(stream) for _ in range(math.prod(shape))]
        return torch.tensor(values, dtype=torch.float32).reshape(tuple(shape))

    for name, module in list(sys.modules.items()):
        if name.startswith("diffusers.") and "randn_tensor" in vars(module):
            vars(module)["randn_tensor"] = draw
    DiagonalGaussianDistribution.sample = lambda self, *_, **__: self.mean


def paint(case: dict[str, Any]) -> Any:
    pipeline = miniatures.pipeline(case["model"])
    if "scheduler" in case:
        config = {**pipeline.scheduler.config, "clip_sample": False}
        config |= {"_use_default_values": [], **case.get("config", {})}
        pipeline.scheduler = SCHEDULERS[case["scheduler"]].from_config(config)
    asked = {"num_inference_steps": case["steps"], "guidance_scale": case["guidance"]}
    if "avoid" in case:
        asked["negative_prompt"] = case["avoid"]
    if "strength" in case:
        name = type(pipeline).__name__.replace("Pipeline", "Img2ImgPipeline")
        pipeline = getattr(diffusers, name)(**pipeline.components)
        asked["image"] = Image.fromarray(picture(WIDTH, HEIGHT))
        asked["strength"] = case["strength"]
    else:
        asked |= {"width": WIDTH, "height": HEIGHT}
    use_our_noise()
    return pipeline(PROMPT, output_type="np", **asked).images[0]


def save_levels(values: Any, name: str) -> None:
    Image.fromarray(np.round(values * 65535).astype(np.uint16)).save(FOLDER / name)


def depth() -> None:
    torch.manual_seed(2)
    backbone = Dinov2Config(
        hidden_size=8,
        num_hidden_layers=4,
        num_attention_heads=2,
        image_size=518,
        patch_size=14,
        out_indices=[1, 2, 3, 4],
        reshape_hidden_states=False,
    )
    config = DepthAnythingConfig(
        backbone_config=backbone,
        reassemble_hidden_size=8,
        neck_hidden_sizes=[4] * 4,
        fusion_hidden_size=4,
        head_hidden_size=4,
        initializer_range=0.3,
    )
    model = DepthAnythingForDepthEstimation(config).eval()
    model.head.conv3.weight.data.abs_()
    torch.onnx.export(
        model,
        # Tracing fixes the size of the output.
        (torch.zeros(1, 3, 518, 924),),
        FOLDER / "depth.onnx",
        input_names=["pixel_values"],
        output_names=["predicted_depth"],
        dynamic_axes={"pixel_values": {2: "height", 3: "width"}},
        dynamo=False,
    )
    miniatures.shorten_names(FOLDER / "depth.onnx")
    processor = DPTImageProcessor(
        size={"height": 518, "width": 518},
        keep_aspect_ratio=True,
        ensure_multiple_of=14,
        image_mean=[0.485, 0.456, 0.406],
        image_std=[0.229, 0.224, 0.225],
    )
    found = model(**processor(picture(924, 518), return_tensors="pt"))
    near = found.predicted_depth[0].detach().numpy()
    save_levels(((near - near.min()) / np.ptp(near))[::14, ::14], "depth.png")


def main() -> None:
    for family in {case["model"] for case in CASES}:
        miniatures.export(miniatures.pipeline(family), FOLDER / family, "text-to-image")
    # One row of grey for each case: its pixels' red, green and blue in turn.
    save_levels(np.stack([paint(case).ravel() for case in CASES]), "pixels.png")
    cases = {
        "prompt": PROMPT,
        "seed": SEED,
        "size": f"{WIDTH}x{HEIGHT}",
        "cases": CASES,
    }
    (FOLDER / "cases.json").write_text(json.dumps(cases) + "\n")
    depth()


if __name__ == "__main__":
    main()

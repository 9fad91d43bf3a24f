"""The diffusion benchmark's model and peer.

`FOLDER` exports SD-Turbo's architecture at a quarter of its width, with random weights.
`FOLDER STEPS GUIDANCE PROMPT...` prints the seconds that Optimum takes to load it, and then
for each picture.
"""

import sys
import time
from pathlib import Path

import diffusers
from optimum.onnxruntime import ORTDiffusionPipeline

import miniatures

WIDTH = 256


def build(folder: Path) -> None:
    model = miniatures.pipeline("sd-turbo", WIDTH)
    model.unet = diffusers.UNet2DConditionModel(
        sample_size=64,
        block_out_channels=[80, 160, 320, 320],
        attention_head_dim=[1, 2, 5, 5],
        cross_attention_dim=WIDTH,
        use_linear_projection=True,
        norm_num_groups=16,
    )
    sides = {"block_out_channels": [32, 64, 128, 128], "layers_per_block": 2}
    model.vae = diffusers.AutoencoderKL.from_config(model.vae.config, **sides)
    miniatures.export(model, folder, "text-to-image")


def measure(folder: str, steps: str, guidance: str, *prompts: str) -> None:
    times = [time.perf_counter()]
    pipeline = ORTDiffusionPipeline.from_pretrained(folder)
    times.append(time.perf_counter())
    asked = {"num_inference_steps": int(steps), "guidance_scale": float(guidance)}
    for prompt in prompts:
        pipeline(prompt, width=512, height=512, output_type="np", **asked)
        times.append(time.perf_counter())
    print(*(times[nth + 1] - times[nth] for nth in range(len(prompts) + 1)))


if len(sys.argv) == 2:
    build(Path(sys.argv[1]))
else:
    measure(*sys.argv[1:])

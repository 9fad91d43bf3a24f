"""Builds Stable Diffusion's architectures with random weights, and exports them with Optimum.

Tiny ones stand in for the real weights in the tests. The benchmark builds a larger one.
"""

import json
import shutil
import tempfile
from pathlib import Path
from typing import Any

import diffusers
import onnx
import torch
from optimum.exporters.onnx import main_export
from tokenizers.pre_tokenizers import ByteLevel
from transformers import (
    CLIPTextConfig,
    CLIPTextModel,
    CLIPTextModelWithProjection,
    CLIPTokenizer,
)

WORDS = "the fox runs over snow ink wash muted teal text and at dawn"
BETAS = {"beta_start": 0.00085, "beta_end": 0.012, "beta_schedule": "scaled_linear"}


def tokenizer(pad: str) -> Any:
    """CLIP's byte pairs, with merges for a few words."""
    letters = sorted(ByteLevel.alphabet())
    tokens = letters + [letter + "</w>" for letter in letters]
    merges: list[str] = []
    for word in WORDS.split():
        parts = [*word[:-1], word[-1] + "</w>"]
        for end in range(1, len(parts)):
            if (joined := "".join(parts[: end + 1])) not in tokens:
                merges.append(f"{''.join(parts[:end])} {parts[end]}")
                tokens.append(joined)
    tokens += ["<|startoftext|>", "<|endoftext|>"]
    with tempfile.TemporaryDirectory() as folder:
        vocabulary, pairs = Path(folder, "vocab.json"), Path(folder, "merges.txt")
        vocabulary.write_text(json.dumps({t: i for i, t in enumerate(tokens)}))
        pairs.write_text("\n".join(["#version: 0.2", *merges, ""]))
        return CLIPTokenizer(vocabulary, pairs, pad_token=pad, model_max_length=77)


def text_config(words: Any, width: int, activation: str) -> Any:
    return CLIPTextConfig(
        vocab_size=words.vocab_size,
        hidden_size=width,
        intermediate_size=2 * width,
        projection_dim=width,
        num_hidden_layers=2,
        num_attention_heads=2,
        hidden_act=activation,
        bos_token_id=words.bos_token_id,
        eos_token_id=words.eos_token_id,
    )


def vae(width: int) -> Any:
    torch.manual_seed(1)
    return diffusers.AutoencoderKL(
        block_out_channels=[width] * 4,
        down_block_types=["DownEncoderBlock2D"] * 4,
        up_block_types=["UpDecoderBlock2D"] * 4,
        norm_num_groups=2,
    )


def unet(width: int, **more: Any) -> Any:
    return diffusers.UNet2DConditionModel(
        sample_size=8,
        block_out_channels=[width, width],
        layers_per_block=1,
        down_block_types=["DownBlock2D", "DownBlock2D"],
        up_block_types=["UpBlock2D", "UpBlock2D"],
        attention_head_dim=2,
        norm_num_groups=2,
        **more,
    )


def pipeline(family: str, width: int = 8, vae_width: int = 4) -> Any:
    """`sd-1.5`, `sd-turbo`, `lcm` or `sdxl-turbo`, with the scheduler that the real one names."""
    words = tokenizer("!" if family == "sd-turbo" else "<|endoftext|>")
    activation = "gelu" if family == "sd-turbo" else "quick_gelu"
    parts = {"vae": vae(vae_width), "tokenizer": words}
    parts["text_encoder"] = CLIPTextModel(text_config(words, width, activation))
    trailing = {**BETAS, "timestep_spacing": "trailing", "steps_offset": 1}
    if family == "sdxl-turbo":
        second = CLIPTextModelWithProjection(text_config(words, width, "gelu"))
        return diffusers.StableDiffusionXLPipeline(
            **parts,
            text_encoder_2=second,
            tokenizer_2=tokenizer("!"),
            scheduler=diffusers.EulerAncestralDiscreteScheduler(**trailing),
            unet=unet(
                width,
                cross_attention_dim=2 * width,
                use_linear_projection=True,
                addition_embed_type="text_time",
                addition_time_embed_dim=4,
                projection_class_embeddings_input_dim=6 * 4 + width,
            ),
        )
    parts |= {"safety_checker": None, "feature_extractor": None}
    parts["requires_safety_checker"] = False
    parts["unet"] = unet(
        width,
        cross_attention_dim=width,
        use_linear_projection=family == "sd-turbo",
        time_cond_proj_dim=16 if family == "lcm" else None,
    )
    if family == "lcm":
        scheduler = diffusers.LCMScheduler(**BETAS)
        return diffusers.LatentConsistencyModelPipeline(**parts, scheduler=scheduler)
    if family == "sd-turbo":
        scheduler = diffusers.EulerDiscreteScheduler(**trailing)
    else:
        scheduler = diffusers.PNDMScheduler(
            **BETAS, skip_prk_steps=True, steps_offset=1
        )
    return diffusers.StableDiffusionPipeline(**parts, scheduler=scheduler)


def shorten_names(path: Path) -> None:
    """The names of inner values are most of a tiny graph's bytes."""
    model = onnx.load(path)
    names: dict[str, str] = {
        v.name: v.name for v in [*model.graph.input, *model.graph.output]
    }
    names[""] = ""

    def short(name: str) -> str:
        return names.setdefault(name, f"{len(names):x}")

    for weight in model.graph.initializer:
        weight.name = short(weight.name)
    for node in model.graph.node:
        node.name = ""
        node.input[:] = map(short, list(node.input))
        node.output[:] = map(short, list(node.output))
    del model.graph.value_info[:]
    onnx.save(model, path)


def export(model: Any, folder: Path, task: str) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    with tempfile.TemporaryDirectory() as saved:
        model.save_pretrained(saved)
        main_export(saved, folder, task=task, do_validation=False)
    for graph in folder.rglob("*.onnx"):
        shorten_names(graph)
    for config in folder.rglob("*.json"):
        values = json.loads(config.read_text())
        values.pop("_name_or_path", None)
        config.write_text(json.dumps(values, ensure_ascii=False) + "\n")

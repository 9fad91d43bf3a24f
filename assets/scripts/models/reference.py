"""Writes what PyTorch gives for fixed inputs, which the tests hold each model to.

Needs torch, torchvision and transformers, and fetches the models from the hub.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image
from transformers import (
    AutoModel,
    AutoModelForImageTextToText,
    AutoProcessor,
    AutoTokenizer,
)

QUESTION = "Describe this image in one sentence."
SENTENCE = "A courier robot crosses a rope bridge at dawn, café lights behind it."
ANSWER_TOKENS = 24


def picture(width: int, height: int) -> Any:
    """A red disc on a chequered sky. The tests draw the same."""
    y, x = np.mgrid[:height, :width]
    pixels = np.stack(
        [x * 120 // width, 90 + (x // 32 + y // 32) % 2 * 60, 255 - y * 120 // height],
        axis=-1,
    )
    pixels[(x - width // 3) ** 2 + (y - height // 2) ** 2 < (height // 4) ** 2] = (
        220,
        30,
        30,
    )
    return pixels.astype(np.uint8)


def numbers(values: Any) -> list[float]:
    return [
        round(float(value), 6) for value in torch.nn.functional.normalize(values, dim=0)
    ]


def dinov2() -> dict[str, Any]:
    scaled = (picture(280, 154) / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    pixels = torch.tensor(scaled, dtype=torch.float32).permute(2, 0, 1)[None]
    tokens = AutoModel.from_pretrained("facebook/dinov2-small")(
        pixels
    ).last_hidden_state[0]
    return {"whole": numbers(tokens[0]), "last_patch": numbers(tokens[-1])}


def minilm() -> dict[str, Any]:
    name = "sentence-transformers/all-MiniLM-L6-v2"
    ids = AutoTokenizer.from_pretrained(name)(SENTENCE, return_tensors="pt")
    tokens = AutoModel.from_pretrained(name)(**ids).last_hidden_state[0]
    return {"sentence": SENTENCE, "meaning": numbers(tokens.mean(0))}


def smolvlm() -> dict[str, Any]:
    name = "HuggingFaceTB/SmolVLM-256M-Instruct"
    processor = AutoProcessor.from_pretrained(
        name, do_image_splitting=False, size={"longest_edge": 512}
    )
    model = AutoModelForImageTextToText.from_pretrained(name, dtype=torch.float32)
    chat = [
        {
            "role": "user",
            "content": [{"type": "image"}, {"type": "text", "text": QUESTION}],
        }
    ]
    prompt = processor.apply_chat_template(chat, add_generation_prompt=True)
    inputs = processor(
        text=prompt, images=[Image.fromarray(picture(512, 512))], return_tensors="pt"
    )
    rows = model.model.connector(
        model.model.vision_model(inputs.pixel_values[0]).last_hidden_state
    )[0]
    said = model.generate(**inputs, do_sample=False, max_new_tokens=ANSWER_TOKENS)[
        0, inputs.input_ids.shape[1] :
    ]
    answer = processor.decode(said, skip_special_tokens=True).strip()
    return {
        "last_row": numbers(rows[-1]),
        "question": QUESTION,
        "tokens": ANSWER_TOKENS,
        "answer": answer,
    }


if __name__ == "__main__":
    with torch.no_grad():
        reference = {"dinov2": dinov2(), "minilm": minilm(), "smolvlm": smolvlm()}
    root = Path(__file__).resolve().parents[3]
    (root / "pipeline/infer/tests/pytorch.json").write_text(
        json.dumps(reference) + "\n"
    )

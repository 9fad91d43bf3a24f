"""Buys from a stand-in with the maker's own client: MAKER URL KEY MODEL.

It sends `body.json`, writes `result`, and then cancels a second job. It also uses the
routes for uploads and lists, where the client has them.
"""

import base64
import io
import json
import re
import sys
import time
import urllib.request
from pathlib import Path
from typing import Any

MAKER, URL, KEY, MODEL = sys.argv[1:]


def download(url: str) -> bytes:
    with urllib.request.urlopen(url) as response:
        return bytes(response.read())


def fal(body: dict[str, Any]) -> bytes:
    import fal_client

    fal_client.client.QUEUE_URL_FORMAT = f"{URL}/"
    fal_client.client.REST_URL = fal_client.client.CDN_URL = URL
    client = fal_client.SyncClient(key=KEY)
    result = client.submit(MODEL, body).get()
    client.submit(MODEL, body).cancel()
    return download(result["video"]["url"])


def replicate(body: dict[str, Any]) -> bytes:
    from replicate import Client

    client = Client(api_token=KEY, base_url=URL)
    prediction = client.models.predictions.create(model=MODEL, **body)
    prediction.wait()
    client.models.predictions.create(model=MODEL, **body).cancel()
    assert client.predictions.list().results[1].input == body["input"]
    assert client.files.create(io.BytesIO(b"clip")).urls["get"]
    return download(prediction.output)


def runway(body: dict[str, Any]) -> bytes:
    from runwayml import RunwayML

    client = RunwayML(api_key=KEY, base_url=URL, _strict_response_validation=True)
    asked = {re.sub("([A-Z])", r"_\1", name).lower(): body[name] for name in body}
    task = client.image_to_video.create(**asked)
    while (state := client.tasks.retrieve(task.id)).status != "SUCCEEDED":
        time.sleep(0.05)
    client.tasks.delete(client.image_to_video.create(**asked).id)
    assert client.uploads.create_ephemeral(file=("clip.mp4", b"clip" * 200)).uri
    return download(state.output[0])


def gemini(body: dict[str, Any]) -> bytes:
    from google import genai

    client = genai.Client(
        api_key=KEY, http_options={"base_url": URL, "api_version": "v1beta"}
    )
    interaction = client.interactions.create(**body)
    while (
        interaction := client.interactions.get(interaction.id)
    ).status != "completed":
        time.sleep(0.05)
    client.interactions.cancel(client.interactions.create(**body).id)
    name = interaction.steps[-1].content[0].uri.rsplit("/", 1)[1]
    return bytes(client.files.download(file=f"files/{name}"))


def openai(body: dict[str, Any]) -> bytes:
    from openai import OpenAI

    client = OpenAI(api_key=KEY, base_url=f"{URL}/v1", _strict_response_validation=True)
    pictures = [base64.b64decode(uri.split(",")[1]) for uri in body.pop("image")]
    files = [("reference.jpg", picture, "image/jpeg") for picture in pictures]
    return base64.b64decode(client.images.edit(image=files, **body).data[0].b64_json)


buy = {maker.__name__: maker for maker in (fal, replicate, runway, gemini, openai)}
sent = json.loads(Path("body.json").read_text(encoding="utf-8"))
Path("result").write_bytes(buy[MAKER.removesuffix("-images")](sent))

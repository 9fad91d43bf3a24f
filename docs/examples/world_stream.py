"""A world model as a program that Drive plays live. It needs nothing but Python.

    shotlock generators add toy --kind world --run "python docs/examples/world_stream.py"

The model here is a toy, which slides its first frame about and wraps it round at the edges.
"""

import json
import sys

WIDTH, HEIGHT, FPS = 320, 180, 24
ROW_BYTES = 3 * WIDTH
DEGREES_ACROSS = 40
HELLO = {
    "width": WIDTH,
    "height": HEIGHT,
    "fps": FPS,
    "controls": [
        {"name": "speed", "min": 0, "max": 120, "default": 36},
        {"name": "gravity", "min": 0, "max": 60, "default": 0},
    ],
}


class Model:
    """PUT YOUR MODEL HERE. A frame is red, green and blue bytes, row by row from the top."""

    def __init__(self, frame: bytes) -> None:
        self.rows = [
            frame[at : at + ROW_BYTES] for at in range(0, len(frame), ROW_BYTES)
        ]
        self.right = self.down = 0.0

    def step(self, keys: str, look: list[float], controls: dict[str, float]) -> bytes:
        right, down = ((on in keys) - (back in keys) for on, back in ("da", "qe"))
        yaw, pitch = (degrees / DEGREES_ACROSS * WIDTH for degrees in look)
        self.right += right * controls["speed"] / FPS + yaw
        self.down += (down * controls["speed"] + controls["gravity"]) / FPS + pitch
        left, top = 3 * (round(self.right) % WIDTH), round(self.down) % HEIGHT
        return b"".join(
            row[left:] + row[:left] for row in self.rows[top:] + self.rows[:top]
        )


def send(message: object, frame: bytes = b"") -> None:
    # The message starts on a line of its own, whatever a library has printed.
    sys.stdout.buffer.write(f"\n{json.dumps(message)}\n".encode() + frame)
    sys.stdout.buffer.flush()


def main() -> None:
    model = Model(b"")
    send(HELLO)
    while line := sys.stdin.buffer.readline():
        message = json.loads(line)
        if message.get("reset"):
            model = Model(sys.stdin.buffer.read(ROW_BYTES * HEIGHT))
        else:
            send(
                {"frame": True},
                model.step(message["keys"], message["look"], message["controls"]),
            )


if __name__ == "__main__":
    main()

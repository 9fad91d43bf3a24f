"""Writes the sample's score: 30 seconds at 120 beats a minute, from D minor to D major as the lamp is lit.

Usage: score.py FILE.wav
"""

import sys
import wave

import numpy as np
from numpy.typing import NDArray

Sound = NDArray[np.float64]

RATE = 48_000
SECONDS = 30
BEAT = 0.5
LAMP_IS_LIT = 25.0
# The second at which each chord starts, and its MIDI notes with the bass first.
CHORDS = [
    (0.0, [38, 57, 62, 65, 69]),
    (4.0, [34, 58, 62, 65, 70]),
    (8.0, [41, 57, 60, 65, 69]),
    (11.0, [36, 55, 60, 64, 67]),
    (15.0, [43, 58, 62, 67, 70]),
    (19.0, [34, 58, 62, 65, 70]),
    (22.0, [36, 60, 64, 67, 72]),
    (LAMP_IS_LIT, [38, 62, 66, 69, 74]),
]
ARPEGGIO = [1, 3, 2, 4, 3, 2, 4, 3]


def clock(seconds: float) -> Sound:
    return np.arange(int(seconds * RATE), dtype=np.float64) / RATE


def tone(note: float, seconds: float, partials: list[float], decay: float) -> Sound:
    """Higher partials die sooner, as a string's do."""
    time, hertz = clock(seconds), 440 * 2 ** ((note - 69) / 12)
    sound = np.zeros_like(time)
    for nth, level in enumerate(partials, 1):
        sound += (
            level * np.sin(2 * np.pi * nth * hertz * time) * np.exp(-decay * nth * time)
        )
    return sound


def shaped(sound: Sound, attack: float, release: float) -> Sound:
    time = np.arange(len(sound)) / RATE
    envelope: Sound = np.minimum(1, np.minimum(time / attack, time[::-1] / release))
    return sound * envelope


def drum() -> Sound:
    time = clock(0.45)
    phase = 2 * np.pi * (52 * time + 2.4 * (1 - np.exp(-35 * time)))
    return shaped(np.sin(phase) * np.exp(-9 * time), 0.002, 0.05)


def place(mix: Sound, sound: Sound, second: float, level: float, pan: float) -> None:
    start = int(second * RATE)
    sound = sound[: mix.shape[1] - start]
    for channel, share in enumerate([1 - pan, pan]):
        mix[channel, start : start + len(sound)] += sound * level * np.sqrt(share)


def in_a_hall(mix: Sound) -> Sound:
    time, length = clock(2.5), 1 << 21
    tail = np.random.default_rng(1).standard_normal((2, len(time))) * np.exp(
        -2.8 * time
    )
    dull = 1 / (1 + np.fft.rfftfreq(length, 1 / RATE) / 2500)
    wet: Sound = np.fft.irfft(
        np.fft.rfft(mix, length) * np.fft.rfft(tail, length) * dull
    )
    return mix + 0.006 * wet[:, : mix.shape[1]]


def score() -> Sound:
    mix = np.zeros((2, SECONDS * RATE))
    ends = [start for start, _ in CHORDS[1:]] + [float(SECONDS)]
    for (start, notes), end in zip(CHORDS, ends, strict=True):
        swell, length = 0.5 + 0.5 * start / LAMP_IS_LIT, end - start + 0.8
        place(
            mix,
            shaped(tone(notes[0], length, [1, 0.4, 0.15], 0.1), 0.05, 0.8),
            start,
            0.3 * swell,
            0.5,
        )
        for note in notes[1:]:
            for detune, pan in [(-0.06, 0.15), (0.06, 0.85)]:
                pad = tone(note + detune, length, [1, 0.45, 0.25, 0.12, 0.05], 0)
                place(mix, shaped(pad, 0.7, 0.9), start, 0.05 * swell, pan)
        for step in range(int((min(end, 28) - start) / BEAT * 2)):
            pluck = tone(notes[ARPEGGIO[step % 8]] + 12, 1.2, [1, 0.35, 0.12, 0.06], 4)
            level = 0.09 if step % 2 else 0.2
            place(
                mix,
                shaped(pluck, 0.003, 0.2),
                start + step * BEAT / 2,
                level * swell,
                0.35 + 0.3 * (step % 2),
            )
    for beat in range(int(8 / BEAT), int(LAMP_IS_LIT / BEAT) + 1):
        place(
            mix,
            drum(),
            beat * BEAT,
            (0.22 if beat % 2 else 0.4) * beat * BEAT / LAMP_IS_LIT,
            0.5,
        )
    for note in [74, 81, 86]:
        place(
            mix,
            shaped(tone(note, 5, [1, 0.2, 0.3], 0.8), 0.003, 1),
            LAMP_IS_LIT,
            0.16,
            0.5,
        )
    return in_a_hall(mix)


def main(path: str) -> None:
    mix = score()
    with wave.open(path, "wb") as file:
        file.setparams((2, 2, RATE, 0, "NONE", ""))
        file.writeframes(
            (mix.T / np.abs(mix).max() * 0.8 * 32767).astype("<i2").tobytes()
        )


if __name__ == "__main__":
    main(sys.argv[1])

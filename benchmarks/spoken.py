"""Conversations that are spoken by synthetic voices.

They are Piper's in English. In German, French and Spanish they are SVOX Pico's, from the package
py-nanotts, or if `robotic` eSpeak NG's, which Whisper hardly understands.
"""

import json
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
from conversations import join
from scipy.signal import resample_poly

from castlist.core.progress import silent
from castlist.media.audio import RATE, read_clip
from castlist.models import hub

sys.path.append(str(Path(__file__).parents[1] / "scripts"))
from sample import VOICES, piper_voice

SPECS = [
    *VOICES.values(),
    piper_voice(
        "en_GB-cori-high",
        "470b4dd634c98f8a4850d7626ffc3dfc90774628eeef6605a6dd8f88f30a5903",
        "9e7fb5b5671612c22f3c81cbe46c1ae87b031a4632bcb509e499dad6f1e2adec",
    ),
]


_ESPEAK_VARIANTS = ("f2", "m3", "m1")
_PICO_SLOWED = (1.0, 1.35, 1.17)
"""Pico has one voice a language. Spoken faster and played slower, it is a larger person's."""


@cache
def voice(number):
    import onnxruntime
    from piper import PiperConfig, PiperVoice

    spec, options = SPECS[number], onnxruntime.SessionOptions()
    graph, settings = (hub.download(spec, part, silent) for part in spec.files.values())
    options.intra_op_num_threads = 1
    config = PiperConfig.from_dict(json.loads(settings.read_bytes()))
    return PiperVoice(onnxruntime.InferenceSession(graph, options), config)


def espeak(number, words, language):
    with tempfile.NamedTemporaryFile(suffix=".wav") as file:
        speaker = f"{language}+{_ESPEAK_VARIANTS[number]}"
        subprocess.run(["espeak-ng", "-v", speaker, "-s150", "-w", file.name, words], check=True)
        return read_clip(Path(file.name))


def pico(number, words, language):
    from py_nanotts import NanoTTS

    slowed = _PICO_SLOWED[number]
    sound = NanoTTS().speak(words, f"{language}-{language.upper()}", speed=slowed)
    samples = np.trim_zeros(np.frombuffer(sound, "<i2")) / 32768
    return resample_poly(samples, round(100 * slowed), 100).astype(np.float32)


def piper(number, words, _language):
    from piper import SynthesisConfig

    steady = SynthesisConfig(noise_scale=0, noise_w_scale=0, volume=0.7)  # the same on each run
    rate = voice(number).config.sample_rate
    pause = np.zeros(rate // 5, np.float32)
    sentences = (each.audio_float_array for each in voice(number).synthesize(words, steady))
    samples = np.concatenate([part for sentence in sentences for part in (sentence, pause)])
    return resample_poly(samples, RATE, rate).astype(np.float32)


def talk(turns, language="en", robotic=False):
    """A `Conversation` from each turn's voice, by its number, and words."""
    say = piper if language == "en" else espeak if robotic else pico
    parts = [(number, say(number, words, language)) for number, words in turns]
    return join(parts, np.random.default_rng(0), gaps=(0.2, 0.6))

"""Light-ASD (Liao et al., CVPR 2023) on the trials of scripts/fit_speaking_scorer.py.

    pip install python_speech_features
    python benchmarks/light_asd.py ../shared/data/talking Light-ASD/weight/pretrain_AVA_CVPR.model

The weights lie in a checkout of its code. It runs on each whole clip, on castlist's face boxes
cropped as its own demo crops them. A clip is accepted when its mean score is above zero,
the demo's threshold.
"""

import argparse
import math
import sys
import time
from importlib import import_module
from pathlib import Path

import numpy as np
import torch
from python_speech_features import mfcc

from castlist.core.span import Span
from castlist.media.audio import RATE, read_clip
from castlist.media.container import open_media
from castlist.media.video import read_frames, view_of
from castlist.models.folder import Models
from castlist.scan.footage import watch

sys.path.insert(0, str(Path(__file__).parents[1] / "scripts"))
trials = import_module("fit_speaking_scorer")


def crops(models: Models, path: Path) -> np.ndarray:
    """The lower face, 112 pixels square and grey, 25 times a second."""
    with open_media(path) as media:
        trails = watch(models, media, Span(0, math.inf), speech=np.zeros((0, 2))).trails
        frames = list(read_frames(media, Span(0, math.inf)))
    sightings = max(trails, key=lambda trail: trail.span.duration).sightings
    times = [sighting.span.start for sighting in sightings]
    boxes = np.array([s.box.pixels(frames[0].width, frames[0].height) for s in sightings])
    patches = []
    for moment in np.arange(0, frames[-1].span.end, 0.04):
        x, y, w, h = (np.interp(moment, times, column) for column in boxes.T)
        side = 0.7 * max(w, h)
        view = view_of(x + (w - side) / 2, y + h / 2 + 0.2 * max(w, h) - side / 2, side, side)
        frame = min(frames, key=lambda frame: abs(frame.time - moment))
        patches.append(frame.colour(view, (112, 112)) @ [0.299, 0.587, 0.114])
    return np.array(patches, np.float32)


@torch.no_grad()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("talking", type=Path)
    parser.add_argument("weights", type=Path)
    arguments = parser.parse_args()
    sys.path.insert(0, str(arguments.weights.resolve().parents[1]))
    net = import_module("model.Model").ASD_Model().eval()
    saved = torch.load(arguments.weights, "cpu", weights_only=True)
    net.load_state_dict(
        {k.removeprefix("model."): v for k, v in saved.items() if k[:6] == "model."}
    )
    head, bias = saved["lossAV.FC.weight"][1], saved["lossAV.FC.bias"][1]

    models, people, seen, heard, spent = Models(), [], [], [], 0.0
    for path in sorted(arguments.talking.glob("*/*")):
        samples = read_clip(path)
        if len(samples) >= trials.TRIAL_SECONDS * RATE:
            faces, sound = crops(models, path), mfcc(samples * 32768, RATE).astype(np.float32)
            started = time.process_time()
            seen.append(net.forward_visual_frontend(torch.from_numpy(faces)[None]))
            heard.append(net.forward_audio_frontend(torch.from_numpy(sound)[None]))
            spent += time.process_time() - started
            people.append(trials.person_of(path))

    def score(face: torch.Tensor, sound: torch.Tensor) -> float:
        length = min(face.shape[1], sound.shape[1])
        joined = net.forward_audio_visual_backend(sound[:, :length], face[:, :length])
        return float((joined @ head + bias).mean())

    scores = np.array([[score(face, sound) for sound in heard] for face in seen])
    own, other = np.diag(scores), np.not_equal.outer(people, people)
    print(f"own sound accepted   {np.mean(own > 0):.1%}")
    print(f"another's rejected   {np.mean(scores[other] <= 0):.1%}")
    print(f"right one of two     {np.mean((own > scores)[other]):.1%}")
    print(f"AUC                  {np.mean(own[:, None] > scores[other]):.1%}")
    print(f"CPU for a face's second  {25 * spent / sum(face.shape[1] for face in seen):.3f} s")


if __name__ == "__main__":
    main()

"""Fit the speaking-face scorer on clips of one person speaking, and test it on unseen people.

    python scripts/fit_speaking_scorer.py ../shared/data/talking [--write]

It prints figures from six folds that share no person. With --write, it also fits on every clip
and replaces src/castlist/speaking/scorer.json.
"""

import argparse
import json
import math
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import cv2
import numpy as np

from castlist.core.arrays import Floats
from castlist.core.observations import Track
from castlist.core.span import Span
from castlist.media.audio import RATE, read_clip
from castlist.media.container import open_media
from castlist.models.folder import Models
from castlist.scan.footage import watch
from castlist.speaking.attribution import LIPS_LEAD, OFFSET_PRIOR, OFFSETS, attribute, speech_mask
from castlist.speaking.odds import speaking_log_odds
from castlist.speaking.scorer import COEFFICIENTS, FORMAT, Scorer
from castlist.speaking.signals import TICKS, Mouth, Signal, sound_signal
from castlist.voices.speech import find_speech

CREDIT = (
    "Fitted by scripts/fit_speaking_scorer.py on clips from GRID (Cooke, Barker, Cunningham and "
    "Shao, 2006), LRS3 (Afouras, Chung and Zisserman, 2018) and AVSpeech (Ephrat et al., 2018)."
)
FOLDS, MIXTURES, RIDGE = 6, 3, 0.2
TRIAL_SECONDS = 2.4
ACCEPT = 1.0
"""The log-odds that make up for the linker's prior against joining a face and a voice."""
EVERYTHING = Span(0, math.inf)
SAME_PERSON = {"id2_vcd_swwp2s": "pwij3p"}


@dataclass(frozen=True, eq=False)
class Clip:
    path: Path
    mouth: Mouth
    sound: Signal
    regions: Floats
    seconds: float

    @property
    def person(self) -> str:
        return person_of(self.path)

    @property
    def camera(self) -> str:
        """What shares one offset: a whole corpus, but for AVSpeech, which was never aligned."""
        return self.person if self.path.parent.name == "avspeech" else self.path.parent.name

    @property
    def spoken(self) -> np.ndarray:
        return speech_mask(self.mouth.signal.ticks / TICKS, self.regions, LIPS_LEAD)


def person_of(path: Path) -> str:
    """A GRID clip is one person. The others' names begin with the id of their video."""
    return SAME_PERSON.get(path.stem, path.stem[:11])


def load(models: Models, path: Path) -> Clip:
    samples = read_clip(path)
    with open_media(path) as media:
        mouths = [m for own in watch(models, media, EVERYTHING).mouths.values() for m in own]
    mouth = max(mouths, key=lambda mouth: len(mouth.movement))
    sound, speech = sound_signal(samples, 0, EVERYTHING), find_speech(models, samples)
    return Clip(path, mouth, sound, speech.regions, len(samples) / RATE)


def correlate(x: Floats, y: Floats) -> tuple[Floats, Floats, Floats]:
    """Ridge CCA: the mixtures of each side, at unit size, and their correlations."""

    def whitening(rows: Floats) -> Floats:
        scatter = rows.T @ rows / len(rows)
        sizes, axes = np.linalg.eigh(scatter + RIDGE * np.diag(np.diag(scatter)))
        return axes / np.sqrt(sizes)

    a, b = whitening(x), whitening(y)
    left, correlations, right = np.linalg.svd(a.T @ x.T @ y @ b / len(x))
    a, b = a @ left[:, :MIXTURES], b @ right[:MIXTURES].T
    return a / (x @ a).std(axis=0), b / (y @ b).std(axis=0), correlations[:MIXTURES]


def agreement(scorer: Scorer, seen: Clip, heard: Clip) -> tuple[Floats, Floats]:
    """The agreement at each offset, summed over the seen clip's speech, and the ticks summed."""
    plain = replace(scorer, mean=1.0, variance=1.0, still=1e-9)
    mouth = plain.see(seen.mouth._replace(clarity=np.ones_like(seen.mouth.clarity)))
    sound = plain.hear(heard.sound).at(2 * mouth.ticks[seen.spoken, None] + OFFSETS)
    sums = np.einsum("tk,tok->o", mouth.rows[seen.spoken, :-1], sound[..., :-1])
    return sums, sound[..., -1].sum(axis=0)


def fit_mixtures(clips: list[Clip], offsets: dict[str, int]) -> Scorer:
    x = np.vstack([clip.mouth.signal.rows for clip in clips])
    y = np.vstack([c.sound.at(2 * c.mouth.signal.ticks + offsets[c.camera]) for c in clips])
    mouth, sound, correlations = correlate(x, y.astype(float))
    weights = correlations**1.5
    return Scorer(mouth, sound, weights / np.linalg.norm(weights), 1.0, 1.0, 1.0)


def folds(clips: list[Clip]) -> list[tuple[list[Clip], list[Clip]]]:
    people = list(dict.fromkeys(clip.person for clip in clips))
    return [
        ([c for c in clips if c.person not in out], [c for c in clips if c.person in out])
        for out in (people[fold::FOLDS] for fold in range(FOLDS))
    ]


def fit(clips: list[Clip]) -> Scorer:
    """Find the mixtures and the clips' own offsets in turn, then calibrate on held-out people."""
    offsets = dict.fromkeys((clip.camera for clip in clips), 0)
    for _ in range(3):
        scorer = fit_mixtures(clips, offsets)
        for camera in offsets:
            sums = sum(agreement(scorer, c, c)[0] for c in clips if c.camera == camera)
            offsets[camera] = int(OFFSETS[np.argmax(0.4 * sums + OFFSET_PRIOR)])
    own, others = np.zeros(2), np.zeros(2)
    for train, test in folds(clips):
        scorer = fit_mixtures(train, offsets)
        for clip in test:
            sums, ticks = agreement(scorer, clip, clip)
            own += np.array([sums, ticks])[:, offsets[clip.camera] - OFFSETS[0]]
            for other in train[::4]:
                sums, ticks = agreement(scorer, clip, other)
                others += sums @ sums, ticks.sum()
    movement = np.concatenate([clip.mouth.movement[clip.spoken] for clip in clips])
    return replace(
        fit_mixtures(clips, offsets),
        mean=own[0] / own[1],
        variance=others[0] / others[1],
        still=float(np.quantile(movement, 0.05)),
    )


def judge(scorer: Scorer, seen: list[Clip], heard: Clip) -> list[tuple[float, float]]:
    """For faces side by side: each one's log-odds, and the share of the speech given to it."""
    mouths = [[scorer.see(clip.mouth)] for clip in seen]
    spans = [Span(*region) for region in heard.regions]
    results = []
    for scores in attribute(mouths, scorer.hear(heard.sound), heard.regions):
        track = Track(np.zeros(0), np.zeros((0, 4)), *scores)
        chances = scores.speaking[:, 2]
        share = (chances > 0.5).sum() / max(1, (chances > 0).sum())
        results.append((speaking_log_odds(track, spans), share))
    return results


def report(clips: list[Clip]) -> None:
    """Every clip of about 3 s, against its own sound and against every other person's."""
    long = [clip for clip in clips if clip.seconds >= TRIAL_SECONDS]
    own, others, pairs = [], [], []
    for train, test in folds(clips):
        scorer = fit(train)
        for clip in (clip for clip in test if clip in long):
            own += judge(scorer, [clip], clip)
            for other in (other for other in long if other.person != clip.person):
                others += judge(scorer, [clip], other)
                right, wrong = judge(scorer, [clip, other], clip)
                pairs.append(right[0] > wrong[0])
    (odds, shares), (false_odds, false_shares) = np.transpose(own), np.transpose(others)
    print(f"{len(own)} clips of {len({clip.person for clip in long})} people, {len(others)} pairs")
    print(f"own sound accepted   {np.mean(odds > ACCEPT):.1%}")
    print(f"another's rejected   {np.mean(false_odds <= ACCEPT):.1%}")
    print(f"right one of two     {np.mean(pairs):.1%}")
    print(f"AUC                  {np.mean(odds[:, None] > false_odds):.1%}")
    print(f"time attributed      own {shares.mean():.1%}, another's {false_shares.mean():.1%}")
    for low, high in ((-99, -2), (-2, 0), (0, 2), (2, 99)):
        true, false = (np.mean((x > low) & (x <= high)) for x in (odds, false_odds))
        print(f"log-odds {low:3} to {high:2}   own {true:.1%}, another's {false:.1%}")


def write(scorer: Scorer) -> None:
    coefficients = {name: np.round(value, 5).tolist() for name, value in asdict(scorer).items()}
    saved = {"format": FORMAT, "credit": CREDIT, "coefficients": coefficients}
    COEFFICIENTS.write_text(json.dumps(saved) + "\n", encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("talking", type=Path, help="a folder of avspeech/, grid/ and lrs3/")
    parser.add_argument("--write", action="store_true")
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    models = Models()
    clips = [load(models, path) for path in sorted(arguments.talking.glob("*/*"))]
    if arguments.write:
        write(fit(clips))
    report(clips)


if __name__ == "__main__":
    main()

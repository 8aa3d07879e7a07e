"""What the head learns from and is checked on, and the encoder's states for it."""

import random
import re
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from tokenizers import Encoding, Tokenizer

from castlist.models import encoder, integer_rows, runtime
from people_head.corpora import Sentence, read_columns, read_europeana, read_factrueval
from people_head.made_up import Writer

LABELS = ["O", "B-PER", "I-PER", "LOC", "ORG"]
UNSCORED = -100
# Europeana counts these as part of a name. Nobody else does.
_TITLE = re.compile(r"(?i)(mm?|mme|mlle|mgr|dr|mr|heer|herrn?|frau|prof|ds|jhr|mevr|mej)?\.?")


class Batch(NamedTuple):
    """Texts of one length. A word's first token has its label, and the others are `UNSCORED`."""

    states: torch.Tensor
    labels: torch.Tensor


def _some(sentences: list[Sentence], count: int) -> list[Sentence]:
    """Short ones, with a preference for those that name somebody or something."""
    chance = random.Random(0).random

    def rank(each: Sentence) -> float:
        kinds = {tag[2:] for tag in each.tags}
        return chance() * (1 if "PER" in kinds else 2.5 if len(kinds) > 1 else 7)

    return sorted((each for each in sentences if 1 < len(each.tags) < 45), key=rank)[:count]


def _newspaper(path: Path) -> list[Sentence]:
    """Its sentences that have a person marked, for many names are not, and few OCR errors."""
    kept = []
    for text, spans, tags in read_europeana(path):
        if any("PER" in tag for tag in tags) and not re.search(r"[\^*#<>|■•~_]", text):
            titles = [bool(_TITLE.fullmatch(text[start:end])) for start, end in spans]
            names = ["PER" in tag and not title for tag, title in zip(tags, titles, strict=True)]
            for index, tag in enumerate(tags):
                if "PER" in tag:
                    goes_on = tag[0] == "I" and index and tags[index - 1].endswith("PER")
                    tags[index] = "I-PER" if goes_on else "B-PER" if names[index] else "O"
            kept.append(Sentence(text, spans, tags))
    return kept


def _recased(sentences: list[Sentence]) -> Iterator[Sentence]:
    """Some again as people type in a hurry, as a headline, or as a catalogue shouts."""
    chance = random.Random(1).random
    for each in sentences:
        draw = chance() * max(1, len(each.tags) / 12)
        recase = str.lower if draw < 0.26 else str.title if draw < 0.29 else str.upper
        if draw < 0.31 and (text := recase(each.text)) != each.text and len(text) == len(each.text):
            yield each._replace(text=text)


def sentences(ner: Path, more: Path) -> tuple[list[Sentence], dict[str, list[Sentence]]]:
    """Those to learn from, and the development sets."""
    english = read_columns(more / "en_ewt-ud-dev.iob2")
    german = _some(_newspaper(ner / "europeana/enp_DE.lft.bio.gz"), 900)
    writer = Writer(seed=0)
    training = [
        *_some(read_columns(more / "en_ewt-ud-test.iob2") + english[600:], 2000),
        *_some(read_columns(ner / "uner/pt_bosque-ud-train.iob2.gz"), 2600),
        *_some(read_columns(ner / "uner/zh_gsdsimp-ud-train.iob2.gz"), 1800),
        *_some(read_columns(more / "sk_snk-ud-train.iob2"), 2000),
        *_some(read_factrueval(more / "factRuEval-2016/testset"), 1600),
        *german[150:],
        *_some(_newspaper(ner / "europeana/enp_FR.bnf.bio.gz"), 500),
        *_some(_newspaper(ner / "europeana/enp_NL.kb.bio.gz"), 300),
        *(writer.sentence() for _ in range(24_000)),
    ]
    development = {
        "en": english[:600],
        "pt": read_columns(ner / "uner/pt_bosque-ud-dev.iob2.gz")[:500],
        "zh": read_columns(ner / "uner/zh_gsdsimp-ud-dev.iob2.gz"),
        "ru": read_factrueval(more / "factRuEval-2016/devset")[:400],
        "de": german[:150],
    }
    development["en, lower case"] = [s._replace(text=s.text.lower()) for s in english[:600]]
    return [*training, *_recased(training)], development


def _labels(sentence: Sentence, encoding: Encoding) -> list[int]:
    tags = ["O"] * len(sentence.text)
    for (start, end), tag in zip(sentence.spans, sentence.tags, strict=True):
        if tag.endswith("PER"):
            end = start + len(sentence.text[start:end].rstrip(",;:"))
            tags[start:end] = [tag] + ["I-PER"] * (end - start - 1) if end > start else []
        elif tag[2:] in LABELS:
            tags[start:end] = [tag[2:]] * (end - start)
    words = encoding.word_ids
    return [
        UNSCORED if word in (None, before) else LABELS.index(tags[start])
        for word, before, (start, _) in zip(words, [None, *words], encoding.offsets, strict=False)
    ]


class Reader:
    """The encoder as castlist runs it on a CPU, in integers."""

    def __init__(self, weights: Path, tokenizer: Path, layers: list[int]) -> None:
        self._tokenizer = Tokenizer.from_file(str(tokenizer))
        self._tokenizer.enable_truncation(512)
        with tempfile.TemporaryDirectory() as folder:
            graph, path = encoder.Graph(), Path(folder, "encoder.onnx")
            graph.save(encoder.add_encoder(graph, weights, layers), path)
            integer_rows.quantise_rows(path, path)
            self._session = runtime.Session(path, path.name, runtime.CPU, threads=1)

    def batches(self, sentences: list[Sentence], tokens: int = 400) -> list[Batch]:
        by_length = defaultdict(list)
        for sentence in random.Random(2).sample(sentences, len(sentences)):
            encoding = self._tokenizer.encode(sentence.text)
            by_length[len(encoding)].append((encoding.ids, _labels(sentence, encoding)))
        batches = []
        for length, rows in by_length.items():
            count = max(1, tokens // length)
            for start in range(0, len(rows), count):
                ids, labels = zip(*rows[start : start + count], strict=True)
                states = self._session.run(None, {"input_ids": np.array(ids, np.int64)})[0]
                batches.append(Batch(torch.from_numpy(states).bfloat16(), torch.tensor(labels)))
        return batches

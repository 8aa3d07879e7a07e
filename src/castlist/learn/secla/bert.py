"""A name's features: the mean over its tokens of the sum of BERT's last four layers."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import torch

from castlist.core.arrays import Floats
from castlist.core.errors import CastlistError
from castlist.core.progress import Progress, silent
from castlist.learn.device import pick_device
from castlist.models import hub  # importing it turns off the hub client's telemetry

_LAYERS = 4
_TOKENS_A_BATCH = 1024
_LONGEST_NAME = 64
"""In tokens. The rest of a longer one is left out."""


def name_features(
    names: Sequence[str], model: str, device: str = "auto", progress: Progress = silent
) -> Floats:
    """One row for NONAME, which is the unknown token, then one for each name.

    Names that the tokenizer cannot tell apart are run once. Names of one length are run together,
    so no time goes on padding.
    """
    tokenizer, bert = _load(model)
    bert.to(pick_device(device))
    written = tokenizer([tokenizer.unk_token, *names], truncation=True, max_length=_LONGEST_NAME)
    tokens = [tuple(ids) for ids in written["input_ids"]]
    by_length = defaultdict(list)
    for ids in dict.fromkeys(tokens):
        by_length[len(ids)].append(ids)
    total = sum(map(len, by_length.values()))
    features: dict[tuple[int, ...], Floats] = {}
    for length, group in by_length.items():
        size = _TOKENS_A_BATCH // length
        for start in range(0, len(group), size):
            batch = group[start : start + size]
            with torch.inference_mode():
                output = bert(torch.tensor(batch, device=bert.device), output_hidden_states=True)
                means = torch.stack(output.hidden_states[-_LAYERS:]).sum(0).mean(1)
            features.update(zip(batch, means.float().cpu().numpy(), strict=True))
            progress("names", len(features), total)
    return np.stack([features[ids] for ids in tokens])


@lru_cache(maxsize=1)
def _load(model: str) -> tuple[Any, Any]:
    if not Path(model).is_dir():
        hub.announce_unpinned(model, "model.safetensors")
    from transformers import AutoModel, AutoTokenizer
    from transformers.utils import logging

    # Otherwise it lists the pretraining head's weights, which are rightly unused.
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        tokenizer = AutoTokenizer.from_pretrained(model, trust_remote_code=False)
        bert = AutoModel.from_pretrained(model, use_safetensors=True, trust_remote_code=False)
    except (OSError, ValueError) as error:
        cause = str(error).splitlines()[0]
        raise CastlistError(f"cannot load the name model {model}: {cause}") from error
    return tokenizer, bert.eval()

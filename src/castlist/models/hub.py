"""Pinned files from the Hugging Face hub. Nothing but the request for the file is sent."""

import io
import logging
import os
import textwrap
from contextlib import suppress
from pathlib import Path
from typing import Any

from castlist.core.progress import Progress
from castlist.models.cache import has_checksum
from castlist.models.spec import ModelError, Part, Spec, size_in_words

log = logging.getLogger(__name__)

# The hub's client reads this when it is imported.
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"


def offline_name(spec: Spec, part: Part) -> Path:
    """Where a model folder keeps its copy of a file from the hub."""
    return Path(spec.repository or "", part.file)


def cached(spec: Spec, part: Part) -> Path | None:
    """The file in the hub's cache, found without a request."""
    from huggingface_hub import try_to_load_from_cache

    found = try_to_load_from_cache(str(spec.repository), part.file, revision=spec.revision)
    return Path(found) if isinstance(found, str) else None


def _bar(what: str, progress: Progress) -> Any:
    """A bar for the hub's client that draws nothing, and tells `progress` instead."""
    from tqdm import tqdm

    class Bar(tqdm):  # type: ignore[misc]
        def __init__(self, **options: Any) -> None:
            super().__init__(**options | {"file": io.StringIO(), "disable": False})

        def display(self, msg: str | None = None, pos: int | None = None) -> None:
            if self.total:
                progress(what, self.n / 1e6, self.total / 1e6)

    return Bar


def _cause(error: BaseException) -> str:
    """One short line: the client's own messages run to several, with advice that is not ours."""
    for link in filter(None, (error, error.__cause__)):
        if (response := getattr(link, "response", None)) is not None:
            return f"the hub answered {response.status_code} {response.reason_phrase}"
    return textwrap.shorten(str(error.__cause__ or error), 200)


def _announce(repository: str, part: Part, terms: str = "") -> None:
    # As a warning, so that a program that has not set up logging shows it too.
    size = size_in_words([part])
    log.warning("Downloading %s (%s) from %s.%s", part.file, size, repository, terms)


def announce_unpinned(repository: str, file: str) -> None:
    """Say what another library is about to download, at the size that the hub gives for it."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_url, try_to_load_from_cache

    with suppress(Exception):  # if the file cannot be had, that library says why
        if not try_to_load_from_cache(repository, file):
            size = get_hf_file_metadata(hf_hub_url(repository, file)).size
            _announce(repository, Part(file, bytes=size))


def download(spec: Spec, part: Part, progress: Progress) -> Path:
    """The file from the cache or, where it is missing or damaged there, from the hub."""
    from huggingface_hub import hf_hub_download, hf_hub_url

    def sound(path: Path) -> bool:
        return part.sha256 is None or has_checksum(path, part.sha256)

    if (found := cached(spec, part)) and sound(found):
        return found
    repository, revision = str(spec.repository), spec.revision
    remedy = (
        "Try again, or run `castlist models --output DIR` on a machine that reaches the hub and "
        f"pass `--models DIR` here. By hand, save "
        f"{hf_hub_url(repository, part.file, revision=revision)} "
        f"as {Path('DIR', offline_name(spec, part))}"
    )
    _announce(repository, part, f" Licence: {spec.licence}. {spec.note}".rstrip())
    try:
        fetched = hf_hub_download(
            repository,
            part.file,
            revision=revision,
            force_download=found is not None,
            tqdm_class=_bar(f"MB of {part.file}", progress),
        )
    except Exception as error:  # the client's errors and its transport's share no base class
        failure = f"{part.file} could not be fetched from {repository} ({_cause(error)})"
        raise ModelError(f"{failure}. {remedy}") from error
    if not sound(Path(fetched)):
        raise ModelError(f"{part.file} came from {repository} with a wrong checksum. {remedy}")
    return Path(fetched)

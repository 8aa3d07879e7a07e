"""The default name tagger's own files, so that the test folder needs no hub once it is built."""

import shutil
from pathlib import Path

from castlist.core.progress import silent
from castlist.models import hub
from castlist.models.spec import DEFAULTS, read_specs

SPEC = read_specs(DEFAULTS)["name_tagger"]


def copy(part: str, target: Path) -> None:
    shutil.copyfile(hub.download(SPEC, SPEC.files[part], silent), target)


def copy_head(target: Path) -> None:
    shutil.copyfile(DEFAULTS.with_name(target.name), target)

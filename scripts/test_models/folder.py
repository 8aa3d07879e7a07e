"""Which test model comes from where, and the `models.toml` that lists them."""

import argparse
import hashlib
import shutil
import sys
from pathlib import Path

from castlist.core.progress import silent
from castlist.models import hub
from castlist.models.spec import DEFAULTS, read_specs
from test_models import campplus, defaults, dlib_resnet, sface, sources

# A file that exists is never built again, so a changed recipe needs a new file name.
RECIPES = {
    "yunet.onnx": lambda target: target.write_bytes(sources.unpack(sources.YUNET)[0]),
    "sface.onnx": sface.convert,
    "dlib-resnet.onnx": dlib_resnet.convert,
    "silero-6.2.onnx": lambda target: target.write_bytes(sources.unpack(sources.SILERO)[0]),
    "segmentation-3.0.onnx": lambda target: defaults.copy("speaker_segmenter", "graph", target),
    "campplus-192.onnx": campplus.export,
    "distilbert.safetensors": lambda target: defaults.copy("name_tagger", "graph", target),
    "distilbert-tokenizer.json": lambda target: defaults.copy("name_tagger", "tokenizer", target),
    "people-head-1.safetensors": defaults.copy_shipped,
    "minilm.safetensors": lambda target: defaults.copy("role_reader", "graph", target),
    "minilm-tokenizer.json": lambda target: defaults.copy("role_reader", "tokenizer", target),
    "role-head-2.safetensors": defaults.copy_shipped,
    "campplus-telephone-1.safetensors": defaults.copy_shipped,
}


def build(folder: Path, name: str) -> str:
    """Make one file unless it is there, and return its checksum."""
    target, stamp = folder / name, folder / f"{name}.sha256"
    if not (target.exists() and stamp.exists()):
        print(f"Building {target}", file=sys.stderr)
        stamp.unlink(missing_ok=True)
        RECIPES[name](target)
        with target.open("rb") as file:
            stamp.write_text(hashlib.file_digest(file, "sha256").hexdigest())
    return stamp.read_text()


def write_listing(folder: Path, face_embedder: str, checksums: dict[str, str]) -> list[str]:
    """Write the `models.toml` that has this face embedder, and return the files that it names."""
    tables = [Path(__file__).with_name(name) for name in ("models.toml", face_embedder)]
    listing = "\n".join(table.read_text(encoding="utf-8") for table in tables)
    for name, checksum in checksums.items():
        listing = listing.replace(f"<sha256 of {name}>", checksum)
    folder.mkdir(exist_ok=True)
    draft = folder / "models.toml.part"
    draft.write_text(listing, encoding="utf-8")
    draft.replace(folder / "models.toml")
    return [name for name in checksums if f'"{name}"' in listing]


def copy_recogniser(folder: Path) -> None:
    """Where `castlist models --output` puts it, so that the listing need not name it."""
    spec = read_specs(DEFAULTS)["speech_recogniser"]
    for part in spec.files.values():
        if not (target := folder / hub.offline_name(spec, part)).exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            draft = shutil.copyfile(hub.download(spec, part, silent), target.with_suffix(".part"))
            draft.replace(target)


def main() -> None:
    parser = argparse.ArgumentParser(description="Build the folder of test models.")
    parser.add_argument("folder", type=Path, metavar="DIR")
    folder = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)
    checksums = {name: build(folder, name) for name in RECIPES}
    copy_recogniser(folder)
    write_listing(folder, "sface.toml", checksums)
    for name in write_listing(folder / "dlib", "dlib.toml", checksums):
        if not (link := folder / "dlib" / name).exists():
            link.symlink_to(Path("..", name))

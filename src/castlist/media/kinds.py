"""Which files are media, going by their names."""

from pathlib import Path

from castlist.core.shape import MediaKind


def _suffixes(names: str) -> frozenset[str]:
    return frozenset(f".{name}" for name in names.split())


RAW = _suffixes(
    "3fr arw cr2 cr3 crw dcr dng erf fff iiq kdc mef mos mrw nef nrw orf pef raf rw2 rwl sr2 "
    "srf srw"
)
PHOTO = RAW | _suffixes(
    "apng avif bmp gif heic heif hif j2k jfif jp2 jpe jpeg jpf jpg jpx mpo pgm png pnm ppm psd "
    "tif tiff webp"
)
VIDEO = _suffixes(
    "3g2 3gp asf avi divx dv f4v flv m2t m2ts m2v m4v mkv mov mp4 mpe mpeg mpg mxf ogv qt rm "
    "rmvb vob webm wmv wtv"
)
AUDIO = _suffixes(
    "3ga aac ac3 aif aifc aiff amr ape au bwf caf dsf dss flac m4a m4b mka mp2 mp3 oga ogg oma "
    "opus qcp ra rf64 sph spx tta voc w64 wav weba wma wv"
)
# Camcorders share these with TypeScript and others, so the first bytes decide.
SHARED = _suffixes("mod mts tod ts")


def _is_mpeg_stream(path: Path) -> bool:
    """Transport packets begin with one sync byte, bare or after a four-byte timestamp."""
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            head = file.read(4 * 192)
    except OSError:
        return True  # so that the scan reports it
    syncs = head[::188][:4], head[4::192]
    return b"GGGG" in syncs or head.startswith(b"\0\0\1\xba")


def kind_of(path: Path) -> MediaKind | None:
    """None for a file that is not media. A damaged or empty `a.jpg` is still a photo."""
    suffix = path.suffix.lower()
    if path.name.startswith("._"):
        return None
    if suffix in PHOTO:
        return "photo"
    if suffix in VIDEO or (suffix in SHARED and _is_mpeg_stream(path)):
        return "video"
    return "audio" if suffix in AUDIO else None

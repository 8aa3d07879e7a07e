"""An ELAN document, with a tier for each person seen, heard and seen speaking."""

import mimetypes
import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from urllib.parse import quote

from castlist.core.span import Span, union
from castlist.export.labels import person_labels, row_label
from castlist.people.show import Listing


def eaf(listing: Listing, speaking: Mapping[str, Sequence[Span]], folder: Path) -> str:
    """`speaking` is by row id. `folder` is where the document will lie, for the relative link."""
    from pympi import Elan

    document = Elan.Eaf(author="castlist")
    document.remove_tier("default")
    document.add_linked_file(
        listing.path.as_uri(),
        "./" + quote(os.fsencode(Path(os.path.relpath(listing.path, folder)).as_posix())),
        mimetypes.guess_type(listing.path.name)[0] or f"{listing.shape.kind}/*",
    )
    labels = person_labels(listing.rows)
    tiers: defaultdict[tuple[str, str], dict[Span, str]] = defaultdict(dict)
    for row in listing.rows:
        presence = "heard" if row.kind == "voice" else "seen"
        tiers[row.person, presence][row.span or Span(0, 0)] = row_label(row)
        for span in speaking.get(row.id, ()):
            tiers[row.person, "seen speaking"][span] = row_label(row)
    for (person, presence), annotations in sorted(tiers.items()):
        tier = f"{labels[person]} ({presence})"
        document.add_tier(tier, part=labels[person])
        # A tier allows no overlap, which a mirror or a split screen can bring about.
        for span in union(annotations, gap=-1e-9):
            start, end = (round(time * 1000) for time in span)
            value = annotations.get(span, labels[person])
            document.add_annotation(tier, start, max(end, start + 1), value)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{Elan.to_string(document)}'

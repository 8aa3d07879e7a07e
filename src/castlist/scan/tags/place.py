"""Which face each of a file's tags means.

A tag that castlist has seen before means the face that it meant then, wherever an edit has moved
that face. Only a new tag is judged by its box.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

from castlist.core.box import Box
from castlist.media.marks import look_alike
from castlist.media.regions import Region
from castlist.names.aliases import likeness
from castlist.scan.tags.fit import NO_FACE, fit, on_faces
from castlist.scan.tags.found import Earlier, Holder
from castlist.scan.tags.picture import Picture
from castlist.store.tags import NOWHERE, Known, Wrote

_SAME_BOX = 0.85
"""IoU. digiKam rounds a box to whole pixels when it writes it again."""
_EARLIER = "the picture has changed since it was tagged"


@dataclass
class Tag:
    """`face` is None where the tag fits none. `cause` says why, unless that was said before."""

    holder: Holder
    region: Region
    before: Known | None = None
    """Itself as last seen or, if it is new in this list, its twin in another."""
    renamed: bool = False
    face: int | None = None
    cause: str = ""
    stale: bool = False
    """Made for an earlier picture. Its person is elsewhere in this one, or may be gone."""
    loose: bool = False
    """Whether its name may be that of any face."""
    wrote: Wrote = ""

    @property
    def name(self) -> str:
        return self.region.name

    @property
    def box(self) -> Box:
        return self.region.box or NOWHERE

    @property
    def is_ours(self) -> bool:
        return self.wrote in ("region", "keywords")


def place(
    holders: Sequence[Holder],
    known: Sequence[Known],
    picture: Picture,
    look: str = "",
    earlier: Earlier | None = None,
) -> list[Tag]:
    """`look` is the picture's, and is needed where a tag was written for another identity."""
    tags = [Tag(holder, region) for holder in holders for region in holder.regions]
    _recognise(tags, known, picture)
    for _, group in groupby(tags, lambda tag: tag.holder.name):
        _place_in_holder(list(group), known, picture, look, earlier)
    same = {(each.name, picture.face_of(each)): each.wrote for each in known if each.wrote}
    for tag in tags:
        if tag.before and not tag.renamed:
            tag.wrote = tag.wrote or tag.before.wrote
        else:
            tag.wrote = same.get((picture.hash(tag.name), tag.face)) or _signed(tag, picture)
    ours = {(tag.name, tag.face): tag.wrote for tag in tags if tag.is_ours}
    for tag in tags:
        if not tag.before:
            tag.wrote = tag.wrote or ours.get((tag.name, tag.face), "")
    return tags


def lies_on(box: Box, orientation: int, picture: Picture) -> int | None:
    """The face under a box, for a program that takes it to be on the picture as stored."""
    return on_faces([box.upright(orientation)], picture.faces).get(0)


def _recognise(tags: Sequence[Tag], known: Sequence[Known], picture: Picture) -> None:
    by_name, by_list = defaultdict(list), defaultdict(list)
    for each in known:
        by_name[each.name].append(each)
        by_list[each.holder, each.schema].append(each)

    def nearest(tag: Tag, some: Iterable[Known]) -> Known | None:
        best = max(some, key=lambda each: each.box.iou(tag.box), default=None)
        return best if best and best.box.iou(tag.box) > _SAME_BOX else None

    for tag in tags:
        where, namesakes = (tag.holder.name, tag.region.schema), by_name[picture.hash(tag.name)]
        tag.before = nearest(tag, (each for each in namesakes if each[:2] == where))
        if tag.before in by_list[where]:
            by_list[where].remove(tag.before)
    for tag in (tag for tag in tags if not tag.before):
        tag.before = nearest(tag, by_list[tag.holder.name, tag.region.schema])
        tag.renamed = tag.before is not None
        tag.before = tag.before or nearest(tag, by_name[picture.hash(tag.name)])


def _place_in_holder(
    tags: list[Tag], known: Sequence[Known], picture: Picture, look: str, earlier: Earlier | None
) -> None:
    """MWG's list comes first. A box that a later list repeats is the same tag."""
    applied = next((tag.region.applied for tag in tags if tag.region.applied), None)
    done: list[Tag] = []
    for _, group in groupby(tags, lambda tag: tag.region.schema):
        own, unknown = list(group), list[Tag]()
        for tag in own:
            if _as_before(tag, picture) or _by_mark(tag, picture, look) or _is_stale(tag, picture):
                continue
            if twin := next((each for each in done if each.box.iou(tag.box) > _SAME_BOX), None):
                tag.face, tag.stale, tag.loose = twin.face, twin.stale, twin.loose
            else:
                unknown.append(tag)
        if unknown:
            # Those that still lie on their faces show how the list's writer measures.
            helpers = [t for t in own if t.before and t.face and not t.wrote and t not in unknown]
            helpers = [t for t in helpers if t.before and t.before.identity == picture.identity]
            regions = [tag.region._replace(applied=applied) for tag in unknown + helpers]
            found = fit(regions, own[0].holder.orientation, picture.size, picture.faces)
            for number, tag in enumerate(unknown):
                if (face := found.faces.get(number)) is None:
                    tag.stale, tag.loose = found.cropped, not (found.cropped or found.faces)
                    tag.cause = found.cause
                tag.face = face
            if earlier:
                _check_earlier(unknown, regions[: len(unknown)], known, picture, earlier)
            for tag in unknown:
                _check_mark(tag, known, picture)
        done += own


def _check_earlier(
    tags: Sequence[Tag],
    regions: Sequence[Region],
    known: Sequence[Known],
    picture: Picture,
    earlier: Earlier,
) -> None:
    """Tags that arrive together with an edit may have been made before it, or after."""
    sides = sorted(regions[0].applied or ())
    if sides == sorted(picture.size) != sorted(earlier.size):
        return
    if not earlier.heirs and tags[0].holder.name == "embedded":
        return  # Another picture altogether, which has brought its own tags.
    borne_out = {(each.name, picture.face_of(each)) for each in known if picture.face_of(each)}
    then = fit(regions, earlier.orientation, earlier.size, earlier.faces).faces
    for tag, heir in ((tags[n], earlier.heirs.get(face)) for n, face in then.items()):
        if tag.face == heir is not None or (picture.hash(tag.name), tag.face) in borne_out:
            continue
        if tag.face is None:
            tag.face, tag.stale, tag.loose = heir, True, False
            tag.cause = "" if heir else _EARLIER
        elif heir or not earlier.heirs or tag.face in earlier.heirs.values():
            tag.face, tag.stale = None, True
            tag.cause = "it may have been made before the picture was edited, for another face"


def _as_before(tag: Tag, picture: Picture) -> bool:
    if (before := tag.before) is None or before.decision not in picture.tagged:
        return False
    tag.face, old = picture.tagged[before.decision]
    tag.stale = (before.stale or before.identity != picture.identity) and tag.face != lies_on(
        tag.box, tag.holder.orientation, picture
    )
    if tag.renamed and is_astray(before, tag.holder, picture) and not likeness(old, tag.name):
        tag.face, tag.stale = None, True
        tag.cause = "it was renamed while its box lay on another face"
    return True


def _is_stale(tag: Tag, picture: Picture) -> bool:
    """Whether it was there before an edit, which its face did not outlast."""
    if tag.before and (tag.before.stale or tag.before.identity != picture.identity):
        tag.stale, tag.cause = True, _EARLIER
    return tag.stale


def is_astray(tag: Known, holder: Holder, picture: Picture) -> bool:
    """Whether the box lies on a face that is not the tag's, so that an edit may mean either."""
    under = lies_on(tag.box, holder.orientation, picture)
    return under not in (None, picture.face_of(tag))


def _by_mark(tag: Tag, picture: Picture, look: str) -> bool:
    """castlist's own box is right, on the picture that it was written for."""
    mark = tag.region.mark
    if not mark or not (mark.is_for(picture.identity) or look_alike(mark.look, look)):
        return False
    tag.face = lies_on(tag.box, tag.holder.orientation, picture)
    tag.cause = NO_FACE if tag.face is None else ""
    if tag.before and tag.before.wrote and tag.face and not picture.verdicts[tag.face].time:
        tag.wrote = "name"  # Its decision did not follow the edit, so the tag has to stand for it.
    return True


def _check_mark(tag: Tag, known: Sequence[Known], picture: Picture) -> None:
    """castlist's own box for another picture counts only where the catalog bears it out."""
    if not (mark := tag.region.mark):
        return
    faces = {row for row, verdict in picture.verdicts.items() if mark.name in verdict.ever}
    faces |= {picture.face_of(each) or 0 for each in known if each.name == picture.hash(mark.name)}
    faces.discard(0)
    if tag.face in faces:
        return
    if len(faces) == 1 and mark.name == tag.name:
        tag.face, tag.cause, tag.stale, tag.loose = faces.pop(), "", False, False
    elif mark.identity:
        tag.face, tag.cause, tag.stale, tag.loose = None, _EARLIER, True, False


def _signed(tag: Tag, picture: Picture) -> Wrote:
    """A copy of the catalog signs alike, so a tag is this one's only if it has the decision."""
    mark = tag.region.mark
    if not mark or (mark.signature, mark.name) != (picture.signature, tag.name):
        return ""
    verdict = picture.verdicts[tag.face or 0]
    given = tag.name in verdict.ever and mark.time <= verdict.time
    if given or (tag.face or 0) < 0 or picture.is_forgotten(tag.name):
        return "keywords" if mark.keywords else "region"
    return ""

"""What an XMP packet says about a file, less what castlist itself once suggested."""

from castlist.core.errors import UnreadableError
from castlist.media.description import Description, capture_time, meaningful, valid_orientation
from castlist.media.marks import SUGGESTED
from castlist.media.regions import Size, people_with_details, read_regions
from castlist.media.xmp import Element, field, items, parse_xmp

# The top keyword under which photo managers file people, in their usual languages.
_PEOPLE = {"people", "persons", "person", "who", "faces", "personen", "personnes", "personas"}
NOT_PEOPLE = {"pets", "animals", "places", "locations", "where", "events", "dates"}
_DATES = ("exif:DateTimeOriginal", "photoshop:DateCreated", "xmp:CreateDate")


def describe_xmp(packet: bytes, size: Size | None, problems: list[str]) -> Description:
    """Read a packet. Of a broken one, keep what can be read, and add the cause to `problems`."""
    try:
        return _describe(parse_xmp(packet), size)
    except UnreadableError as error:
        problems.append(str(error))
    try:
        root = parse_xmp(packet, recover=True)
    except UnreadableError:
        return Description()
    # A packet cut short may end in half a name, or just before the mark of a suggestion.
    *_, last = root.iter()
    if not packet.rstrip(b"\0 \r\n").endswith(b">"):
        last.text = None
    return _describe(root, size, whole=False)


def _describe(root: Element, size: Size | None, whole: bool = True) -> Description:
    paths = [path.split("|") for path in items(root, "lr:hierarchicalSubject")]
    paths += [path.split("/") for path in items(root, "digiKam:TagsList")]
    # Some programs list `People|Colleagues` too, beside `People|Colleagues|Ada Okafor`.
    parents = {tuple(path[:-1]) for path in paths}
    leaves = [path for path in paths if len(path) > 1 and tuple(path) not in parents]
    filed = [(path[0].strip(), path[-1].strip()) for path in leaves]
    # `Ada?` is no name to begin with. Early versions wrote a bare `Ada`, and a region for her.
    suggested = {leaf for top, leaf in filed if top == SUGGESTED}
    regions = [r for r in read_regions(root, size) if not r.suggested and r.name not in suggested]
    people = [
        *items(root, "Iptc4xmpExt:PersonInImage"),
        *people_with_details(root),
        *items(root, "GettyImagesGIFT:Personality"),
        *(leaf for top, leaf in filed if top.casefold() in _PEOPLE),
        *(region.name for region in regions if region.face and not (whole and region.box)),
    ]
    keywords = items(root, "dc:subject") + [leaf for _, leaf in filed]
    return Description(
        caption=meaningful(*items(root, "dc:description"), *items(root, "tiff:ImageDescription")),
        title=meaningful(*items(root, "dc:title"), *items(root, "photoshop:Headline")),
        people=tuple(name for name in people if name not in suggested),
        keywords=tuple(word for word in keywords if word not in {*suggested, SUGGESTED}),
        others=(
            *(leaf for top, leaf in filed if top.casefold() in NOT_PEOPLE),
            *(region.name for region in regions if not region.face),
        ),
        regions=tuple(region for region in regions if whole and region.face and region.box),
        taken=capture_time(*(field(root, name) for name in _DATES)),
        orientation=valid_orientation(field(root, "tiff:Orientation")),
        made_for=field(root, "photoshop:SidecarForExtension").lower(),
        holds_tags=whole,
    )

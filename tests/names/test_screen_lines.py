"""When a line of on-screen text is held to begin, on frames drawn here."""

import av
import pytest
from PIL import Image, ImageDraw, ImageFont

from castlist.core.span import Span
from castlist.media.video import Frame
from castlist.models.folder import Models
from castlist.names.screen_lines import ScreenReader


def read(*shown):
    """The lines and their starts, where each of these texts shows for a second."""
    reader, font = ScreenReader(Models()), ImageFont.load_default(24)
    for second, text in enumerate(shown):
        image = Image.new("RGB", (320, 180), "navy")
        ImageDraw.Draw(image).text((20, 140), text, "white", font)
        stored = av.VideoFrame.from_image(image)
        reader.see(Frame(Span(second, second + 1), stored, image.size, 1))
    return [(line.text, line.span.start) for line in reader.lines()]


def test_a_line_that_is_typed_on_is_one_line_from_its_start():
    assert read("", "Ada Oka", "Ada Okafor, historian") == [("Ada Okafor, historian", 1)]


@pytest.mark.parametrize("number", ["1988", "88888"])
def test_a_name_does_not_begin_with_a_number_that_stood_in_its_place(number):
    caption = f"Ada Okafor, born {number}"
    assert read(number, "", "", caption) == [(caption, 3)]

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageOps

from castlist.core.anchor import Anchor
from castlist.core.box import Box
from castlist.core.span import Span, clock, union

seeded = settings(derandomize=True, max_examples=60, deadline=None, database=None)
spans = st.tuples(st.integers(0, 40), st.integers(1, 9)).map(lambda s: Span(s[0], s[0] + s[1]))


@seeded
@given(st.integers(1, 8), *[st.integers(0, 9)] * 2, *[st.integers(1, 10)] * 2)
def test_a_box_follows_its_pixels_under_every_orientation(orientation, x, y, w, h):
    pixels = np.zeros((20, 30), np.uint8)
    pixels[y : y + h, x : x + w] = 255
    image = Image.fromarray(pixels)
    image.getexif()[0x0112] = orientation
    upright = ImageOps.exif_transpose(image)
    left, top, right, bottom = upright.getbbox()
    stored = Box(x / 30, y / 20, w / 30, h / 20)
    shown = stored.upright(orientation)
    assert shown.pixels(*upright.size) == (left, top, right - left, bottom - top)
    assert shown.stored(orientation) == pytest.approx(stored)


@seeded
@given(st.lists(spans))
def test_a_union_covers_the_same_seconds_once(some):
    seconds = sorted({second for span in some for second in range(*span)})
    assert [second for span in union(some) for second in range(*span)] == seconds


@seeded
@given(spans, spans)
def test_overlap_counts_shared_seconds(one, two):
    assert one.overlap(two) == len({*range(*one)} & {*range(*two)})


def test_clock():
    assert [clock(5.9), clock(65), clock(3725)] == ["0:05", "1:05", "1:02:05"]


def turn(start, end):
    return Anchor("voice", Span(start, end), None)


def test_an_anchor_on_a_long_turn_leaves_an_interjection_alone():
    assert turn(0, 20).matches({"long": turn(0, 20), "brief": turn(5, 6)}) == ["long"]


def test_an_anchor_outlives_a_different_cut():
    assert turn(0, 20).matches({1: turn(0, 9), 2: turn(10, 19), 3: turn(19, 40)}) == [1, 2]
    assert turn(5, 8).matches({1: turn(0, 30)}) == [1]
    assert turn(5, 8).matches({1: turn(7.5, 30)}) == []


def test_a_loosely_drawn_box_finds_its_own_face_only():
    faces = {
        "left": Anchor("face", None, Box(0.2, 0.2, 0.1, 0.1)),
        "right": Anchor("face", None, Box(0.36, 0.2, 0.1, 0.1)),
    }
    assert Anchor("face", None, Box(0.14, 0.12, 0.24, 0.26)).matches(faces) == ["left"]
    assert Anchor("face", None, Box(0.6, 0.6, 0.1, 0.1)).matches(faces) == []

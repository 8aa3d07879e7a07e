import pytest

from castlist.core.box import Box
from castlist.core.span import Span
from castlist.core.text import Text
from castlist.names.mentions import find_mentions
from castlist.names.screen import join_lines


def line(text, start=0.0, end=3.0, y=0.8, x=0.1):
    return Text("screen", text, Span(start, end), Box(x, y, 0.3, 0.05))


def captions(models, text):
    return [m.name for m in find_mentions(models, [line(text)])[0] if m.strength > 0.5]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Ada Okafor", "Ada Okafor"),
        ("ADA OKAFOR\nMarine biologist", "Ada Okafor"),
        ("Ada Okafor | Head of Research", "Ada Okafor"),
        ("Ada Okafor - Lagos", "Ada Okafor"),
        ("Dr. Ada Okafor, historian", "Ada Okafor"),
        ("SEN. JOHN MCCAIN (R) ARIZONA", "John McCain"),
        ("ADA OKAFOR Marine Biologist", "Ada Okafor"),
        ("Jason Pollock Filmmaker", "Jason Pollock"),
        ("GUEST: Ada Okafor", "Ada Okafor"),
        ("Anna van der Berg", "Anna van der Berg"),
        ("Fatima al-Sayed", "Fatima al-Sayed"),
        ("Hope Winters", "Hope Winters"),
        ("MARTIN LUTHER KING JR.", "Martin Luther King Jr."),
        ("Ada Okafor\nMorgan Stanley", "Ada Okafor"),
        ("Ada Okafor\nAuthor of Stand by Me", "Ada Okafor"),
        ("BROWN FAMILY SPEAKS OUT\nAda Okafor", "Ada Okafor"),
        ("NEW MICHAEL BROWN VIDEO RAISES QUESTIONS", None),
        ("MICHAEL BROWN SHOT DEAD", None),
        ("MICHAEL BROWN VIDEO", None),
        ("Michael Brown's Mother", None),
        ("MICHAEL BROWN: WHAT WE KNOW", None),
        ("Thank you, Ada Okafor.", None),
        ("Ada Okafor, come here!", None),
        ("Ada Okafor?", None),
        ("BREAKING NEWS", None),
        ("NEW DAY", None),
        ("Emma", "Emma"),
        ("CHARLOTTE | 43°", None),
        ("CW", None),
        ("CHARLOTTE 43°", None),
        ("WASHINGTON", None),
        ("San Francisco", None),
        ("Anderson Cooper 360", None),
        ("Directed by\nAda Okafor", None),
        ("Executive Producer\nAda Okafor", None),
        ("Photo: Ada Okafor", None),
        ("© Ada Okafor", None),
        ("Ada Okafor\nJohn Smith\nMei Tan", None),
    ],
)
def test_only_a_name_that_stands_alone_is_a_caption(models, text, name):
    assert captions(models, text) == ([name] if name else [])


def test_lines_are_mended_across_chunks_and_stacked_when_they_show_together():
    lines = [
        line("Biologist", 0.4, 4, y=0.86),
        line("Ada Okafor", 0, 2),
        line("Ada Okafor", 2.2, 4),
        line("NEWS AT TEN", 0, 60, y=0.74),
        line("Ada Okafor", 30, 33),
    ]
    assert [(text.text, text.span) for text in join_lines(lines)] == [
        ("Ada Okafor\nBiologist", (0, 4)),
        ("NEWS AT TEN", (0, 60)),
        ("Ada Okafor", (30, 33)),
    ]


def test_names_that_come_and_go_under_a_heading_are_credits(models):
    lines = [line("Producers", 0, 9), line("Ada Okafor", 1, 4, 0.86), line("Mei Tan", 5, 8, 0.86)]
    assert not any(find_mentions(models, join_lines(lines)))


def test_names_side_by_side_each_have_their_own_place(models):
    left, right = find_mentions(models, [line("Ada Okafor | John Smith")])[0]
    assert left.box.x + left.box.w < 0.25 < right.box.x


def test_bare_names_that_follow_a_credit_in_its_place_are_credits(models):
    lines = [line("Guest Starring", 0, 3, 0.74), line("Mei Tan", 0, 3), line("John Smith", 4, 7)]
    lines += [line("Luis Ortega", 9, 12), line("Ada Okafor", 40, 44)]
    found = find_mentions(models, join_lines(lines))
    assert [mention.name for mentions in found for mention in mentions] == ["Ada Okafor"]

import pytest

from castlist.core.text import Text
from castlist.names.mentions import find_mentions
from castlist.names.teams import team_mentions


def test_each_line_is_a_row_in_either_order(models):
    caption = "Smith   ?   Jones (Capt.)\nL. Hall\tCaptain Moss\tKing\nDe Witt\nTHE TEAM OF 1901"
    (found,) = find_mentions(models, [Text("caption", caption)])
    assert [(m.name, m.place.tier, m.place.rank, m.place.among) for m in found] == [
        ("Smith", 0, 0, 3),
        ("Jones", 0, 2, 3),
        ("L. Hall", 1, 0, 3),
        ("Moss", 1, 1, 3),
        ("King", 1, 2, 3),
        ("De Witt", 2, 0, 1),
    ]
    assert all(m.place.either_way and m.place.tiers == 3 for m in found)


@pytest.mark.parametrize(
    "caption",
    [
        "Smith   Jones   Hall",
        "Absent   Smith   Jones\nHall   Moss   Kay",
        "From right to left:\nSmith   Jones   Hall\nMoss   Kay   Orr",
        "Smith   Jones   Hall\nFront row\nMoss   Kay   Orr",
        "Smith won.  Jones lost.  Hall came late.\nMoss left.  Kay stayed.",
    ],
)
def test_other_text_with_wide_spaces_is_no_team(caption):
    assert team_mentions(Text("caption", caption)) == []


def test_a_trade_in_a_row_is_a_surname():
    found = team_mentions(Text("caption", "Corbin   Farmer   Hale\nDriver   Marsh   Frey"))
    assert [m.name for m in found] == ["Corbin", "Farmer", "Hale", "Driver", "Marsh", "Frey"]

"""Names for faces in photos: from captions, places, tags, folders and other photos."""

import numpy as np
import pytest
from scenes import Scene, direction, listed, partition, reasons, sources

from castlist.core.text import Mention, Place
from castlist.link.linker import assign, fit, link


def test_nothing_at_all():
    assert list(Scene().link().groups) == []
    assert list(Scene().file(listed("Ada Okafor")).link().names) == []


def test_three_photos_name_each_other():
    scene = Scene()
    scene.photo(["ada"], listed("Ada Okafor"))
    scene.photo(["ben", "ada"], listed("Ada Okafor", "Ben Lund"))
    scene.photo(["cy", "ben"])
    links = scene.link()
    assert links.names == ["Ada Okafor", "Ben Lund", "Ada Okafor", None, "Ben Lund"]
    assert partition(links.groups) == [0, 1, 0, 2, 1]
    assert list(links.mentions) == [0, 1, 0, -1, -1]
    assert [each.detail for each in reasons(links, 4)] == [
        "this face looks like the one in file1",
        "file1: the caption names Ben Lund; this is face 1 of 2 from the left",
    ]


def test_two_strangers_and_two_names_are_a_toss_up():
    scene = Scene()
    scene.photo(["ada", "ben"], [Mention(name, "people") for name in ("Ada Okafor", "Ben Lund")])
    assert scene.link().confidence.max() < 0.51


def test_unordered_names_are_sorted_out_by_who_recurs():
    scene, people = Scene(), ["Ada", "Ben", "Cy", "Dot"]
    shown = [[people[i] for i in scene.random.permutation(4)[:2]] for _ in range(12)]
    for pair in shown:
        scene.photo(pair, [Mention(name, "people") for name in sorted(pair)])
    assert scene.link().names == [name for pair in shown for name in pair]


def test_a_whole_collection_of_one_person():
    scene = Scene()
    scene.photo(["emma"], listed("Emma"))
    for _ in range(150):
        scene.photo(["emma"])
    links = scene.link()
    assert set(links.names) == {"Emma"} and len(set(links.groups)) == 1


def test_a_cousin_is_not_taken_for_the_one_person_in_all_the_other_photos():
    scene = Scene()
    scene.photo(["emma"], listed("Emma"))
    for _ in range(300):
        scene.photo(["emma"])
    (cousin,) = scene.photo([0.35 * direction("emma") + direction("cousin")])
    assert scene.link().names[cousin] is None


def test_a_family_who_look_alike_stay_apart():
    scene = Scene()
    family = [direction(child) + 0.7 * direction("parents") for child in "abc"]
    shown = [scene.random.permutation(3)[: 1 + number % 3] for number in range(60)]
    for children in shown:
        scene.photo([family[child] for child in children])
    assert partition(scene.link().groups) == partition(np.concatenate(shown))


def test_bursts_of_copies_are_still_one_person():
    scene = Scene()
    for _ in range(3):
        scene.photo(["emma"])
        for _ in range(30):
            scene.faces.append((len(scene.file().mentions) - 1, *scene.faces[-1][1:]))
    assert len(set(scene.link().groups)) == 1


def test_a_surname_joins_the_full_name_that_has_the_face():
    scene = Scene()
    for who, name in [("george", "George W. Bush"), ("laura", "Laura Bush")] * 2:
        scene.photo([who], listed(name))
    for _ in range(4):
        scene.photo(["george"], listed("President Bush"))
    links = scene.link()
    assert links.names == ["George W. Bush", "Laura Bush"] * 2 + ["George W. Bush"] * 4
    assert len(set(links.groups)) == 2


def test_two_john_smiths():
    scene = Scene()
    for who in "ababab":
        scene.photo([who], listed("John Smith"))
    links = scene.link()
    assert links.names == ["John Smith"] * 6 and partition(links.groups) == [0, 1] * 3


def test_a_husband_and_wife_keep_their_own_titles():
    scene = Scene()
    for who in ["Mr Smith", "Mrs Smith"] * 2:
        scene.photo([who], listed(who))
    assert scene.link().names == ["Mr Smith", "Mrs Smith"] * 2


def test_one_person_over_the_years():
    scene = Scene()
    for step, angle in enumerate(np.linspace(0, np.pi / 2, 4)):
        face = np.cos(angle) * direction("baby") + np.sin(angle) * direction("adult")
        for number in range(6):
            scene.photo([face], listed("Emma") if number < 2 else (), year=1990 + 7 * step)
    links = scene.link()
    assert set(links.names) == {"Emma"} and len(set(links.groups)) == 1


def test_a_known_face_does_not_take_an_absent_name():
    scene = Scene()
    for _ in range(4):
        scene.photo(["ada"], listed("Ada Okafor"))
    (face,) = scene.photo(["ada"], listed("Ben Lund"))
    (other,) = scene.photo(["cy"], listed("Jane Doe", role="absent"))
    links = scene.link()
    assert links.names[face] == "Ada Okafor" and links.names[other] is None


@pytest.mark.parametrize("times", [2, 3])
def test_one_man_several_times_in_a_picture_has_its_caption_and_passes_it_on(times):
    scene = Scene()
    scene.photo(["ken"] * times, listed("Ken Sato"))
    scene.photo(["ken"])
    assert scene.link().names == ["Ken Sato"] * (times + 1)


def test_twins_who_are_named_together_are_two_people():
    scene, places = Scene(), [Place("left"), Place("right")]
    said = [*listed("Ada Lund", place=places[0]), *listed("Eve Lund", place=places[1])]
    scene.photo([direction("parents") + 0.4 * direction(twin) for twin in "ab"], said)
    assert scene.link().names == ["Ada Lund", "Eve Lund"]


def test_a_keyword_that_repeats_the_caption_is_no_second_person():
    scene = Scene()
    scene.file([*listed("George W. Bush"), Mention("Bush", "keyword", strength=0.9)])
    scene.face("george", (0.4, 0.25, 0.2, 0.2))
    scene.face("aide", (0.7, 0.25, 0.15, 0.15))
    assert scene.link().names == ["George W. Bush", None]


@pytest.mark.parametrize(
    ("places", "expected"),
    [
        ([Place("right"), Place("left"), Place("centre")], [1, 2, 0]),
        ([Place("right", 1), Place("right")], [None, 0, 1]),
        ([Place("left", 0, among=3), Place("left", 2, among=3)], [0, None, 1]),
    ],
)
def test_places_outweigh_order(places, expected):
    scene, names = Scene(), ["Ada Okafor", "Ben Lund", "Cy Park"]
    scene.photo(
        "xyz", [Mention(names[n], "caption", order=n, place=p) for n, p in enumerate(places)]
    )
    assert scene.link().names == [None if n is None else names[n] for n in expected]


def test_a_place_says_nothing_of_faces_without_boxes():
    scene = Scene().file(listed("Ada Okafor", place=Place("left")))
    for who in "ab":
        scene.face(who, (np.nan,) * 4)
    fitted, links = link(scene.collection())
    assert np.isfinite(list(fitted.shifts.values())).all()
    assert (
        links.confidence[0] == pytest.approx(links.confidence[1]) and 0 < links.confidence[0] < 0.5
    )


def test_a_place_skips_a_face_in_the_background():
    scene = Scene()
    left, right = (Place("left"), Place("right"))
    scene.photo("xy", [*listed("Ada Okafor", place=left), *listed("Ben Lund", place=right)])
    scene.face("passer-by", (0.02, 0.2, 0.05, 0.05))
    assert scene.link().names == ["Ada Okafor", "Ben Lund", None]


def test_rows_in_a_tilted_class_photo():
    scene, names = Scene(), []
    scene.file()
    for row, y, count in ("front", 0.6, 9), ("back", 0.42, 11):
        for rank in range(count):
            names.append(f"{row} {'abcdefghijk'[rank] * 3}")
            x = 0.05 + 0.85 * rank / count
            scene.face(names[-1], (x, y - 0.2 * x, 0.05, 0.05))
            place = Place("left", rank, row, count)
            scene.mentions[0].append(Mention(names[-1], "caption", order=len(names), place=place))
    assert scene.link().names == names


def test_it_learns_that_these_captions_run_from_left_to_right():
    scene, people = Scene(), [f"{letter * 3} {letter * 4}" for letter in "abcdefghijklmnopqrst"]
    for _ in range(120):
        shown = [people[i] for i in scene.random.permutation(20)[:3]]
        scene.photo(shown, listed(*shown))
    learnt = fit(scene.collection())
    assert learnt.shifts["left to right"] > 0.8

    strangers = Scene()
    strangers.photo("xyz", listed("Ada Okafor", "Ben Lund", "Cy Park"))
    links = assign(strangers.collection(), learnt)
    assert list(links.mentions) == [0, 1, 2] and links.confidence.min() > 0.8
    assert strangers.link().confidence.max() < 0.7


def folder(name):
    return [Mention(name, "folder", strength=0.7)]


def test_a_folder_names_the_face_that_recurs_in_it():
    scene = Scene()
    shown = [["emma"], ["mum", "emma"], ["emma", "friend"], ["emma"], ["mum"], ["emma"]]
    for people in shown:
        scene.photo(people, folder("Emma"))
    scene.photo(["emma", "mum"])
    links = scene.link()
    everyone = [who for people in [*shown, ["emma", "mum"]] for who in people]
    assert links.names == ["Emma" if who == "emma" else None for who in everyone]
    assert sources(links, len(everyone) - 2) == ["face", "folder"]


@pytest.mark.parametrize("shown", [["ab", "bc", "ca", "abc"] * 3, ["a", "b", "c", "d"]])
def test_a_folder_names_nobody_where_nobody_stands_out(shown):
    scene = Scene()
    for people in shown:
        scene.photo(people, folder("Florence"))
    assert set(scene.link().names) == {None}


def test_a_crowd_of_300():
    scene = Scene()
    scene.photo(["ada"], listed("Ada Okafor"))
    faces = scene.photo([*map(str, range(299)), "ada"], listed("Ada Okafor", "Ben Lund"))
    links = scene.link()
    assert [face for face in faces if links.names[face]] == [faces[-1]]
    assert len(set(links.groups[faces])) == 300


@pytest.mark.parametrize("broken", [0, np.nan, np.inf])
def test_one_broken_vector_spoils_nobody_else(broken):
    scene = Scene()
    for who in "aababb":
        scene.photo(who)
    collection = scene.collection()
    collection.faces.vectors[0] = broken
    assert partition(link(collection)[1].groups) == [0, 1, 2, 1, 2, 2]


def test_a_folder_does_not_rename_someone_whom_a_caption_names_elsewhere():
    scene, folder = Scene(), [Mention("Ada Okafor", "folder", strength=0.95)]
    mother = [scene.photo(["mother"], folder)[0] for _ in range(6)]
    scene.photo(["mother"], listed("Ngozi Eze"))
    (stranger,) = scene.photo(["stranger"], [Mention("Ben Li", "folder", strength=0.95)])
    links = scene.link()
    assert {links.names[face] for face in mother} == {"Ngozi Eze"}
    assert links.confidence[stranger] < 0.9


@pytest.mark.parametrize(
    "place", [Place("left"), Place("left", 1), Place("centre"), Place(row="back")]
)
def test_a_place_is_not_taken_for_granted_by_the_only_face_found(place):
    scene = Scene()
    scene.photo(["ben"], listed("Ada Okafor", place=place))
    assert scene.link().names == [None]


@pytest.mark.parametrize(("x", "name"), [(0.1, "Ada Okafor"), (0.7, "Ben Lund")])
@pytest.mark.parametrize("second", [Place("right"), None])
def test_where_one_of_two_faces_is_missed_the_side_of_the_picture_tells_which(x, name, second):
    scene = Scene()
    scene.file(
        [
            *listed("Ada Okafor", place=Place("left")),
            Mention("Ben Lund", "caption", order=1, place=second),
        ]
    )
    scene.face("one", (x, 0.25, 0.2, 0.2))
    scene.face("passer-by", (0.45, 0.2, 0.03, 0.03))
    links = scene.link()
    assert links.names == [name, None] and links.confidence[0] < 0.85


def test_third_from_left_may_be_the_last_of_three():
    scene = Scene()
    scene.photo("xyz", listed("Ada Okafor", place=Place("left", 2)))
    links = scene.link()
    assert links.names == [None, None, "Ada Okafor"] and links.confidence[2] < 0.9


def test_a_known_face_keeps_its_name_and_place_though_the_other_is_missed():
    scene = Scene()
    for _ in range(3):
        scene.photo(["ada"], listed("Ada Okafor"))
    (face,) = scene.photo(["ada"], listed("Ada Okafor", place=Place("left")))
    assert scene.link().confidence[face] > 0.9


@pytest.mark.parametrize(
    ("people", "said"),
    [
        (["ben", "ada"], listed("Ada Okafor", "Ben Lund")),
        (["ben", "ada"], listed("Ada Okafor", detail="Ada Okafor meets her lawyer")),
        (["ben"], listed("Ada Okafor", "Ben Lund")),
        (["ben"], listed("Ada Okafor", detail="The trial of Ada Okafor opens")),
    ],
)
def test_a_caption_is_no_surer_for_being_under_a_whole_burst(people, said):
    def surest(photos):
        scene = Scene()
        for _ in range(photos):
            scene.file(said)
            for who, box in zip(
                people, [(0.3, 0.25, 0.2, 0.2), (0.6, 0.25, 0.17, 0.17)], strict=False
            ):
                scene.face(who, box)
        return scene.link().confidence.max()

    assert surest(12) == pytest.approx(surest(1), abs=0.02)


def test_a_tag_is_no_surer_for_being_on_one_day_s_burst():
    scene = Scene()
    for _ in range(12):
        scene.photo(["ben", "ada"], [Mention("Ada Okafor", "people")], year=2020)
    assert scene.link().confidence.max() < 0.55


def test_one_caption_over_changing_company_names_whoever_is_always_there():
    scene, said = Scene(), listed("Ada Okafor", detail="Ada Okafor greets her guests")
    for guest in "abcdefgh":
        scene.photo([guest, "ada"], said)
    assert scene.link().names == [None, "Ada Okafor"] * 8


def test_one_photo_of_her_alone_sorts_out_a_swapped_burst():
    scene = Scene()
    for _ in range(12):
        scene.file(listed("Ada Okafor", "Ben Lund"))
        scene.face("ben", (0.3, 0.25, 0.2, 0.2))
        scene.face("ada", (0.6, 0.25, 0.17, 0.17))
    scene.photo(["ada"], listed("Ada Okafor"))
    assert scene.link().names == ["Ben Lund", "Ada Okafor"] * 12 + ["Ada Okafor"]


@pytest.mark.parametrize("rival", ["Laura Bush", "Bush Laura Bush"])
def test_a_surname_is_filled_out_only_by_a_name_that_clearly_leads(rival):
    def shown(*fuller):
        scene = Scene()
        for name in ["Bush"] * 10 + [*fuller]:
            scene.photo(["george"], listed(name))
        return set(scene.link().names[:10])

    assert shown("George W. Bush", rival) == {"Bush"}
    assert shown(*["George W. Bush"] * 5, rival) == {"George W. Bush"}

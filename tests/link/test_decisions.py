"""What people have settled always holds, and settles more."""

from itertools import combinations

import pytest
from scenes import Scene, direction, listed, partition, sources


def test_a_confirmed_name_spreads_surely_and_beats_the_captions():
    scene = Scene()
    for number in range(8):
        scene.photo(["ada"], listed("Ben Lund") if number % 2 else ())
    links = scene.link(named={0: "Ada Okafor"})
    assert set(links.names) == {"Ada Okafor"}
    assert links.confidence[0] == 1 and links.confidence[2::2].min() > 0.95


def test_one_answer_settles_both_of_a_pair_in_every_photo():
    scene = Scene()
    for _ in range(6):
        scene.photo(["ada", "ben"], listed("Ada Okafor", "Ben Lund"))
    links = scene.link(named={0: "Ben Lund"})
    assert links.names == ["Ben Lund", "Ada Okafor"] * 6 and links.confidence.min() > 0.9


def test_a_rejected_name_goes_to_the_other_face():
    scene = Scene().file(listed("Ada Okafor"))
    scene.face("ben", (0.4, 0.25, 0.2, 0.2))
    scene.face("ada", (0.7, 0.25, 0.15, 0.15))
    assert scene.link().names == ["Ada Okafor", None]
    assert scene.link(not_named=[(0, "Ada Okafor")]).names == [None, "Ada Okafor"]


def test_one_confirmed_name_is_one_person_unless_they_cannot_be():
    scene = Scene()
    for people in "a", "b", "a", "b", "cd":
        scene.photo(people)
    named = dict.fromkeys([0, 1], "John Smith")
    assert partition(scene.link(named=named).groups)[:4] == [0, 0, 0, 0]
    named = dict.fromkeys(range(4), "John Smith")
    assert partition(scene.link(named=named, apart=[([0], [1])]).groups)[:4] == [0, 1, 0, 1]
    assert partition(scene.link(named={4: "Al", 5: "Al"}).groups)[4:] == [2, 3]
    titled = scene.link(named={0: "Mr Smith", 1: "Mrs Smith"})
    assert titled.names[:4] == ["Mr Smith", "Mrs Smith"] * 2


def test_a_merge_carries_the_name_to_everyone_alike():
    scene = Scene()
    scene.photo(["young"], listed("Ada Okafor"))
    for _ in range(2):
        scene.photo(["old"])
    links = scene.link(together=[[0, 1]])
    assert links.names == ["Ada Okafor"] * 3
    assert sources(links, 2) == ["decision", "caption"]


def test_a_poster_beside_its_subject_does_not_split_them_in_two():
    scene = Scene()
    for number in range(60):
        scene.photo(["ada", "ada"] if number == 0 else ["ada"])
    groups = scene.link().groups
    assert len(set(groups)) == 1


def test_a_split_takes_nobody_along_not_even_a_near_copy():
    scene = Scene()
    for _ in range(40):
        scene.photo(["george"], listed("George Bush"))
    for _ in range(5):
        scene.faces.append((len(scene.file().mentions) - 1, *scene.faces[0][1:]))
    links = scene.link(named={0: "Laura Bush"}, apart=[([0], list(range(1, 17)))])
    assert links.names == ["Laura Bush"] + ["George Bush"] * 44


def test_new_photos_of_a_sister_who_was_split_off_go_to_her():
    scene = Scene()
    for sister in "a" * 20 + "b" * 6:
        scene.photo([direction("parents") + 0.8 * direction(sister)])
    assert len(set(scene.link().groups)) == 1
    links = scene.link(apart=[(list(range(20, 25)), list(range(16)))])
    assert partition(links.groups) == [0] * 20 + [1] * 6


@pytest.mark.parametrize("seed", range(40))
def test_any_consistent_decisions_hold(seed):
    """The decisions follow a truth that has nothing to do with looks, captions or mouths."""
    scene, names = Scene(seed), ["Ada Okafor", "Ben Lund", "Cy Park", "Okafor"]
    random = scene.random
    for _ in range(14):
        people = list(random.choice(list("abcd"), random.integers(1, 4)))
        said = listed(*map(str, random.choice(names, random.integers(3), replace=False)))
        if random.random() < 0.7:
            scene.photo(people, said)
        else:
            scene.talk(people[0], people[-1], mentions=said)
    count = len(scene.faces) + len(scene.voices)
    truth = random.integers(4, size=count)
    pairs = random.integers(count, size=(12, 2)).tolist()
    named = {unit: names[truth[unit]] for unit in random.integers(count, size=5).tolist()}
    refused = [(a, names[truth[b]]) for a, b in pairs[:4] if truth[a] != truth[b]]
    together = [pair for pair in pairs if truth[pair[0]] == truth[pair[1]]]
    apart = [([a], [b]) for a, b in pairs[4:] if truth[a] != truth[b]]
    links = scene.link(named=named, not_named=refused, together=together, apart=apart)

    groups = links.groups
    assert all(links.names[unit] == name for unit, name in named.items())
    assert all(links.names[unit] != name for unit, name in refused)
    assert all(groups[a] == groups[b] for a, b in together)
    assert all(groups[a] != groups[b] for [a], [b] in apart)
    for a, b in combinations(range(count), 2):
        if groups[a] == groups[b]:
            assert len({links.names[a], links.names[b]} - {None}) < 2
    assert all(links.evidence[unit] for unit in range(count) if links.names[unit])
    assert ((links.confidence >= 0) & (links.confidence <= 1)).all()


@pytest.mark.parametrize("confirmed", [[0], [0, 2, 4]])
def test_a_renamed_person_does_not_hand_their_caption_to_a_bystander(confirmed):
    scene = Scene()
    for bystander in "xyz":
        scene.photo(["john", bystander], listed("John Smith"))
    assert scene.link(named=dict.fromkeys(confirmed, "Dad")).names == ["Dad", None] * 3


@pytest.mark.parametrize("photos", [1, 6])
def test_a_tagged_face_leaves_the_caption_to_its_companion(photos):
    scene = Scene()
    for _ in range(photos):
        scene.photo(["ada", "ben"], listed("Ben Lund"))
    tagged = dict.fromkeys(range(0, 2 * photos, 2), "Ada")
    assert scene.link(named=tagged).names == ["Ada", "Ben Lund"] * photos

"""Names for voices and tracks, and the joins between the two."""

import pytest
from scenes import Scene, direction, listed, partition, reasons, sources

from castlist.core.box import Box
from castlist.core.proposals import Evidence
from castlist.core.span import Span
from castlist.core.text import Hearing, Mention
from castlist.link.resolve.mouths import find_shots
from castlist.link.timeline import timelines


def cue(name, start, end, role="speaker", strength=1.0):
    return Mention(name, "subtitle", role, span=Span(start, end), strength=strength)


def on_screen(name, x):
    return Mention(name, "screen", span=Span(1, 3), box=Box(x, 0.8, 0.2, 0.05))


def test_a_label_names_its_voice_in_every_file():
    scene = Scene().file([cue("Ada", 0, 3), cue("Ada", 12, 15), cue("Ada", 5.5, 7)])
    scene.voice("ada", (0, 6), (12, 18))
    scene.voice("ben", (6, 12))
    scene.file().voice("ada")
    links = scene.link()
    assert links.names == ["Ada", None, "Ada"]
    assert sources(links, 2) == ["voice", "subtitle"]


def test_spoken_cues_name_the_speakers_before_and_after():
    before, after = cue("Ada", 6, 8, "previous speaker", 0.7), cue("Cy", 9, 12, "next speaker", 0.7)
    scene = Scene().file([before, after])
    for number, who in enumerate(["ada", "host", "cy"]):
        scene.voice(who, (6 * number, 6 * number + 6))
    assert scene.link().names == ["Ada", None, "Cy"]


def test_interviews_name_the_guest_even_when_the_host_talks_more():
    scene, guests = Scene(), ["Ada Okafor", "Ben Lund", "Cy Park", "Dot Rossi", "Eve Raman"]
    for guest in guests:
        scene.file([Mention(guest, "file name", strength=0.9)])
        scene.voice("host", (0, 30))
        scene.voice(guest, (30, 50))
    assert scene.link().names == [name for guest in guests for name in (None, guest)]


def test_a_title_names_the_face_of_many_shots():
    scene = Scene().file([Mention("Ada Okafor", "title", strength=0.9)])
    for shot in range(12):
        scene.track("host" if shot % 4 == 0 else "ada", 4 * shot, 4 * shot + 4, False)
    assert scene.link().names == [None, *["Ada Okafor"] * 3] * 3


def test_a_title_does_not_name_a_dubbing_voice():
    scene = Scene()
    scene.talk("ada", "dubber", False, [Mention("Ada Okafor", "file name", strength=0.9)])
    assert scene.link().names == ["Ada Okafor", None]


def test_a_name_caption_goes_to_who_speaks_and_not_to_who_is_above_it():
    scene = Scene().file([on_screen("Jason Pollock", 0.1)])
    scene.track("silent", 0, 6, False, x=0.1)
    scene.track("jason", 0, 6, True, x=0.7)
    scene.voice("jason")
    links = scene.link()
    assert links.names == [None, "Jason Pollock", "Jason Pollock"]
    assert links.speaking == {1: [Span(0, 6)]}


def test_name_captions_in_a_split_screen_go_by_place():
    scene = Scene().file([on_screen("Ada Okafor", 0.1), on_screen("Ben Lund", 0.7)])
    scene.track("ada", 0, 6, False, x=0.1)
    scene.track("ben", 0, 6, True, x=0.7)
    scene.voice("ben")
    assert scene.link().names == ["Ada Okafor", "Ben Lund", "Ben Lund"]


def test_twins_who_are_often_on_screen_together_are_two_people():
    scene, twins = Scene(), [direction("parents") + 0.4 * direction(twin) for twin in "ab"]
    for _ in range(4):
        scene.file()
        for twin, x in zip(twins, (0.1, 0.7), strict=True):
            scene.track(twin, 0, 4, False, x)
    assert partition(scene.link().groups) == [0, 1] * 4


def test_a_man_beside_his_picture_on_a_screen_is_named_there_and_elsewhere():
    scene = Scene()
    (portrait,) = scene.photo(["ken"])
    scene.file()
    for x in 0.1, 0.7:
        scene.track("ken", 0, 4, False, x)
    scene.file().track("ken", 0, 4, False)
    assert scene.link(named={portrait: "Ken Sato"}).names == ["Ken Sato"] * 4


def test_a_name_passes_from_a_photo_to_a_recording_and_grows_less_sure():
    scene = Scene()
    (still,) = scene.photo(["ada"], listed("Ada Okafor"))
    track, _ = scene.talk("ada")
    sound = scene.heard(scene.file().voice("ada"))
    links = scene.link()
    assert set(links.names) == {"Ada Okafor"} and len(set(links.groups)) == 1
    assert links.confidence[still] >= links.confidence[track] > links.confidence[sound]
    assert sources(links, sound) == ["voice", "speaking", "face", "caption"]


def test_a_name_passes_from_a_recording_to_a_photo():
    scene = Scene()
    scene.file([cue("Ada", 0, 3)]).voice("ada")
    scene.talk("ada")
    (still,) = scene.photo(["ada"])
    links = scene.link()
    assert links.names[still] == "Ada"
    assert sources(links, still) == ["face", "speaking", "voice", "subtitle"]


def test_one_reaction_shot_welds_nobody():
    scene = Scene()
    for who in ["ada", "ben"] * 3:
        scene.talk(who)
    reaction, _ = scene.talk("ben", "ada", speaks=True)
    links = scene.link()
    assert partition(links.groups) == [0, 1] * 3 + [1] + [0, 1] * 3 + [0]
    assert reaction not in links.speaking


def test_a_voice_over_joins_nobody_though_one_mouth_seems_to_fit():
    scene = Scene()
    for who in "abcde":
        scene.talk(who, "narrator", speaks=who == "c")
    assert partition(scene.link().groups) == [0, 1, 2, 3, 4] + [5] * 5


def test_a_dubbed_voice_stays_apart_even_under_the_same_name():
    scene = Scene()
    scene.photo(["ada"], listed("Ada Okafor"))
    scene.talk("ada", "dubber", False, [cue("Ada Okafor", 0, 3)])
    links = scene.link()
    assert partition(links.groups) == [0, 0, 1] and not links.speaking


def test_one_name_on_a_face_and_on_a_voice_is_one_person():
    scene = Scene()
    scene.photo(["ada"], listed("Ada Okafor"))
    scene.file([cue("Ada Okafor", 0, 3)]).voice("ada")
    assert partition(scene.link().groups) == [0, 0]


def test_a_conflict_is_shown_and_not_settled():
    scene = Scene()
    scene.photo(["ada"], listed("Ada Okafor"))
    track, voice = scene.talk("ada", mentions=[cue("Ben Lund", 0, 3)])
    links = scene.link()
    scene.tracks.clear()
    undisputed = scene.link()
    assert links.groups[track] != links.groups[scene.heard(voice)]
    for unit in track, scene.heard(voice):
        assert reasons(links, unit)[-1].source == "conflict"
        assert (
            "Ada Okafor speaks with a voice taken for Ben Lund" in reasons(links, unit)[-1].detail
        )
        assert links.confidence[unit] < undisputed.confidence[unit] - 0.02


def test_a_portrait_names_a_face_that_only_the_voice_connects():
    scene = Scene()
    (portrait,) = scene.photo(["house"])
    for _ in range(3):
        scene.talk("house")
    scene.file()
    dark = scene.track(0.4 * direction("house") + direction("shadow"), 0, 6, True)
    scene.voice("house")
    guest, _ = scene.talk("guest")
    links = scene.link(named={portrait: "House"}, named_by={portrait: Evidence("cast", "given")})
    assert links.names[dark] == "House" and links.names[guest] is None
    assert reasons(links, dark)[-1] == Evidence("cast", "file0: given")


def test_many_press_photos_do_not_hide_a_cast_or_lend_it_their_names():
    scene = Scene()
    (portrait,) = scene.photo(["house"])
    tracks = [
        scene.talk(direction("house") + 0.9 * direction("aged"), "house")[0] for _ in range(30)
    ]
    (double,) = scene.photo([direction("house") + 1.9 * direction("x")], listed("Mark Lund"))
    for number in range(1000):
        scene.photo([str(number)])
    links = scene.link(named={portrait: "House"})
    assert [face for face in range(len(scene.faces)) if links.names[face] == "House"] == [
        portrait,
        *tracks,
    ]
    assert links.names[double] == "Mark Lund"


def test_a_cast_name_joins_a_longer_one_only_when_the_faces_agree():
    scene = Scene()
    scene.photo(["robert"])
    scene.photo(["robert"], listed("Robert Chase"))
    scene.photo(["chevy"], listed("Chevy Chase"))
    links = scene.link(named={0: "Chase"})
    assert links.names == ["Chase", "Chase", "Chevy Chase"]
    assert partition(links.groups) == [0, 0, 1]


def test_a_long_shot_is_weighed_against_each_rival_for_as_long_as_it_shows():
    scene = Scene().file()
    scene.track("ada", 0, 60, True)
    scene.track("ben", 20, 24, True, x=0.7)
    scene.voice("ada", *[(start, start + 3) for start in range(0, 60, 6)], (21, 23))
    collection = scene.collection()
    long, short = find_shots(collection, timelines(collection))
    # Each scores 1.5 a second, for 32 s of speech and for the 3 s of it that they share.
    assert (long.mouth, short.mouth) == pytest.approx((1.5 * 29, 0), abs=1e-6)


def test_a_host_is_the_voice_that_opens_and_the_guest_the_one_heard_most():
    scene = Scene().file([Mention("Ada Okafor", "title", "host"), Mention("Ben Li", "title")])
    voices = scene.voice("host", (0, 6), (30, 36)), scene.voice("guest", (7, 29), (37, 60))
    assert [scene.link().names[voice] for voice in voices] == ["Ada Okafor", "Ben Li"]


def test_a_given_name_is_completed_by_the_presentation_of_its_bearer():
    presented = Mention("Ben Li", "subtitle", "participant", span=Span(0, 3), strength=0.9)
    thanked = Mention("Ben", "subtitle", "previous speaker", span=Span(21, 23), strength=0.9)
    scene = Scene().file([presented, thanked])
    voices = scene.voice("chair", (0, 8), (21, 30)), scene.voice("guest", (9, 20))
    assert [scene.link().names[voice] for voice in voices] == [None, "Ben Li"]


def test_a_silent_face_does_not_take_the_name_that_the_title_and_the_voice_share():
    said = Mention("Ada Okafor", "subtitle", "speaker", span=Span(0, 4))
    scene = Scene()
    face, voice = scene.talk("model", "ada", False, [Mention("Ada Okafor", "title"), said])
    names = scene.link().names
    assert (names[face], names[scene.heard(voice)]) == (None, "Ada Okafor")


def test_a_name_does_not_pass_through_a_doubtful_face_that_says_little():
    scene = Scene()
    (portrait,) = scene.photo(["ada"])
    for _ in range(4):
        scene.talk("ada")
    scene.file()
    dark = scene.track(0.8 * direction("ada") + direction("shadow"), 0, 0.4, True)
    hoarse = scene.voice(0.53 * direction("ada", "voice") + direction("cold", "voice"), (0, 6))
    links = scene.link(named={portrait: "Ada"})
    assert links.names[scene.heard(hoarse)] == links.names[dark] == "Ada"
    assert sources(links, scene.heard(hoarse))[0] == "voice"


def test_one_stray_voice_lends_its_face_to_its_cluster_no_more_surely_than_it_belongs():
    scene = Scene()
    (portrait,) = scene.photo(["ada"])
    others = [scene.file().voice("bea") for _ in range(4)]
    scene.file().track("ada", 0, 6, True)
    scene.voice(0.6 * direction("bea", "voice") + direction("ada", "voice"))
    links = scene.link(named={portrait: "Ada"})
    assert len(set(links.groups)) == 1
    assert all(links.confidence[scene.heard(voice)] < 0.9 for voice in others)


@pytest.mark.parametrize("cast", [True, False])
def test_one_misheard_name_does_not_keep_a_voice_from_its_face(cast):
    scene, heard = Scene(), Hearing("Ada Oakover", 0.3, False, "en")
    portraits = [scene.photo(["ada"], [] if cast else listed("Okafor"))[0] for _ in range(3)]
    misheard = Mention("Ada Oakover", "heard", "speaker", span=Span(0, 3), heard=heard)
    talks = [scene.talk("ada", mentions=[misheard] * (n == 0)) for n in range(5)]
    links = scene.link(named={portraits[0]: "Okafor"} if cast else {})
    assert {links.names[scene.heard(voice)] for _, voice in talks[1:]} == {"Okafor"}
    assert {links.names[face] for face, _ in talks} == {"Okafor"}
    assert "Ada Oakover" not in links.names

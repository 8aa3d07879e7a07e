import numpy as np
import pytest
from footage import observe, pictures, write_video

from castlist.core.span import Span
from castlist.faces.shots import steps
from castlist.media.container import open_media
from castlist.media.video import read_frames


@pytest.fixture(scope="module")
def man(data):
    return pictures(data / "talking/grid/bbaf2n.mpg")


@pytest.fixture(scope="module")
def woman(data):
    return pictures(data / "talking/grid/lwbsza.mpg")


@pytest.fixture
def spans_of(models, tmp_path):
    def spans(frames, chunks=None):
        faces = observe(models, write_video(tmp_path / "a.mp4", frames), chunks).faces
        return np.array([face.span for face in faces])

    return spans


def test_a_cut_is_found_at_its_frame_and_a_flash_or_a_pan_is_none(tmp_path, man, woman):
    pan = [np.roll(frame, 6 * index, axis=1) for index, frame in enumerate(woman[:20])]
    frames = [*man[:10], man[10] // 4 + 190, *man[11:23], *pan]
    with open_media(write_video(tmp_path / "a.mp4", frames)) as media:
        found = list(steps(read_frames(media, Span(0, 9))))
    assert [step.frames[0].time for step in found if step.opens_shot] == pytest.approx([0, 0.92])
    assert sum(len(step.frames) for step in found) == len(frames)


def test_a_track_ends_at_a_cut_even_to_the_same_person(spans_of, man):
    spans = spans_of(man[:25] + [np.roll(frame, 70, axis=1) // 2 for frame in man[25:50]])
    assert spans == pytest.approx(np.array([[0, 1], [1, 2]]))


def test_a_track_outlives_an_occlusion(spans_of, man):
    frames = [np.hstack([frame, frame[::-1] // 3, frame[::-1]]) for frame in man[:60]]
    for frame in frames[20:38]:
        frame[60:270, 90:240] = 120
    assert spans_of(frames)[0] == pytest.approx([0, 2.4])


@pytest.mark.parametrize("dissolve", [1, 25])
def test_a_track_does_not_pass_to_whoever_takes_its_place(spans_of, man, woman, dissolve):
    """Only one pane of the picture changes, so there is no cut."""
    pane = (
        np.random.default_rng(0).integers(0, 255, (9, 16, 3), np.uint8).repeat(32, 0).repeat(32, 1)
    )
    shares = np.clip((np.arange(75) - 25) / dissolve, 0, 1)
    mixed = [
        np.uint8(a + share * (1.0 * b - a)) for a, b, share in zip(man, woman, shares, strict=True)
    ]
    first, *_, last = spans_of([np.hstack([frame, pane]) for frame in mixed])
    assert first[0] == 0 and last[1] == pytest.approx(3)
    assert 0.9 <= first[1] <= 1.01 + dissolve / 25
    assert last[0] >= 1 + dissolve / 50


def test_faces_that_cross_keep_their_own_tracks(models, tmp_path, man, woman):
    frames = np.full((60, 230, 520, 3), 128, np.uint8)
    for index, frame in enumerate(frames):
        frame[:, 6 * index :][:, :150] = man[index][50:280, 85:235]
        frame[:, 360 - 6 * index :][:, :150] = woman[index][50:280, 90:240]
    faces = observe(models, write_video(tmp_path / "a.mp4", frames)).faces
    assert len(faces) >= 2
    for face in faces:
        moves = np.diff(face.track.boxes[:, 0])
        assert (moves > -0.02).all() or (moves < 0.02).all()


def test_a_track_is_stitched_across_chunks_but_not_across_a_cut_between_them(spans_of, man, woman):
    spans = spans_of(man[:50] + woman[:25], [Span(0, 0.9), Span(0.9, 2), Span(2, 3)])
    assert spans == pytest.approx(np.array([[0, 2], [2, 3]]))

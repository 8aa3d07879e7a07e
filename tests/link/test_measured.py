"""The linker's figures on real faces and voices."""

import json
from collections import Counter
from dataclasses import replace

import link_people
import link_photos
import numpy as np
import pytest
from link import part, read_news

from castlist import Catalog
from castlist.link.cluster.normalisation import centroids_of
from castlist.link.collection import Constraints
from castlist.link.linker import assign, link


@pytest.fixture(scope="module")
def news(data):
    return part(read_news(data / "news"), np.arange(1500))[0]


def test_news_captions(data, tmp_path):
    unseen = link_photos.align(data.parent, tmp_path)["2003"]
    assert unseen["paper_f1"] >= 87
    assert unseen["coverage_at_95"] >= 85
    assert unseen["calibration_error"] <= 3


def test_what_label_shows_is_calibrated(data, model_folder, score, tmp_path):
    """From the pixels of a fifth of the captioned photos, whose labels no weight was fitted to."""
    folder = data / "news/photos"
    header, *lines = (folder / "captions.csv").read_text().splitlines()
    (tmp_path / "scored.csv").write_text("\n".join([header, *lines[::5]]))
    photos = [folder / line.split(",")[0] for line in lines[::5]]
    rows = link_people.label(tmp_path / "photos", photos, manifest=folder / "captions.csv")
    (tmp_path / "rows.jsonl").write_text("\n".join(json.dumps(row.record()) for row in rows))
    figures = score("photos", tmp_path / "rows.jsonl", tmp_path / "scored.csv")
    assert figures["calibration_error"] <= 4.5 and figures["precision"] >= 85
    assert figures["coverage"] >= 72
    tiny = Counter(row.person for row in rows if row.box[2] < 30)
    assert tiny.total() > 10 and max(tiny.values()) <= 3


def test_infants_are_not_one_person(data, model_folder, tmp_path):
    truth = link_photos.ages_truth(data.parent)
    rows = link_people.label(tmp_path / "ages", data / "ages/photos")
    people = Counter(person for person, _ in {(row.person, truth[row.file.name]) for row in rows})
    assert max(people.values()) <= 2

    # Nor are they offered as each other's duplicates, which `find` scores in the same way.
    catalog = Catalog(tmp_path / "ages.db")
    who = {row.person: truth[row.file.name] for row in rows if people[row.person] == 1}
    offered = [
        who[person] == who[other.person.id]
        for person in who
        for other in catalog.lookalikes(person)
        if other.score >= 0.9 and other.person.id in who
    ]
    assert len(offered) >= 5 and np.mean(offered) >= 0.9


def test_two_other_embedders_need_no_other_constants(data, tmp_path):
    figures = link_photos.embedders(data.parent, tmp_path)
    assert figures["face"]["f1"] >= 93 and figures["voice"]["f1"] >= 90


def test_turning_and_scaling_the_vectors_changes_next_to_nothing(news):
    everyone = np.arange(len(news.faces.file))
    changes = link_photos.differing(link(news)[1], link(link_photos.turned(news))[1], everyone)
    assert max(changes.values()) < 2  # the impostor scores are estimated from another sample


def test_the_order_of_files_changes_nothing(news):
    # Where one face was found twice, either may take the name.
    _, first = np.unique(news.faces.vectors, axis=0, return_index=True)
    twice = np.delete(news.faces.file, first)
    distinct, _ = part(news, np.setdiff1d(np.arange(1500), twice))
    other, rows = part(distinct, np.random.default_rng(0).permutation(len(distinct.files.labels)))
    (fit, links), (other_fit, other_links) = link(distinct), link(other)
    assert fit == other_fit
    assert link_photos.differing(links, other_links, rows) == {"names": 0, "groups": 0}


def test_a_neighbourhood_gets_the_same_names_as_the_whole(news):
    fit, links = link(news)
    wanted = {"George W. Bush", "Tony Blair", "Serena Williams", "Colin Powell"}
    faces = np.flatnonzero([name in wanted for name in links.names])
    said = [n for n, names in enumerate(news.files.mentions) if wanted & {m.name for m in names}]
    near, rows = part(news, np.union1d(news.faces.file[faces], said))
    cohort = centroids_of(news.faces.vectors, links.cohort)
    local = assign(replace(near, cohorts={"face": cohort}), fit)
    inside = np.flatnonzero(np.isin(rows, faces))
    shown = links.confidence[rows[inside]] >= 0.5
    assert shown.sum() > 80
    assert np.mean((local.confidence[inside] >= 0.5) == shown) >= 0.98
    assert all(local.names[face] == links.names[rows[face]] for face in inside[shown])


def test_renaming_a_typical_face_renames_its_group(news):
    fit, links = link(news)
    faces = np.flatnonzero((np.array(links.names) == "Colin Powell") & (links.confidence > 0.9))
    vectors = news.faces.vectors[faces]
    typical = int(faces[np.argmin(((vectors - vectors.mean(axis=0)) ** 2).sum(axis=1))])
    renamed = assign(replace(news, constraints=Constraints({typical: "Ada Okafor"})), fit)
    assert len(faces) > 10 and {renamed.names[face] for face in faces} == {"Ada Okafor"}
    assert np.median(renamed.confidence[faces]) > 0.95


def test_a_caption_reaches_a_recording_through_a_video(data, model_folder, program, tmp_path):
    program("ffmpeg")
    (tmp_path / "media").mkdir()
    link_people.lay_out_chain(link_people.talkers(data.parent)[2], tmp_path / "media", 2)
    (sound,) = {
        (row.name, *(each.source for each in row.evidence))
        for row in link_people.label(tmp_path / "media")
        if row.file.suffix == ".wav"
    }
    assert sound == (link_people.NAMES[2], "voice", "speaking", "face", "caption", "score")

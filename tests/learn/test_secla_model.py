from dataclasses import replace

import numpy as np
import pytest
import torch

from castlist.core.errors import CastlistError
from castlist.core.settings import override
from castlist.learn.secla.corpus import Captioned, Corpus
from castlist.learn.secla.known import Known, split_known
from castlist.learn.secla.model import SeclaModel
from castlist.learn.secla.settings import Secla, SeclaB

SMALL = {"least_steps": 0, "training": {"epochs": 3, "rate": 0.005}}


@pytest.fixture(scope="module")
def made():
    """Ten people in 100 photos whose captions list them in any order, and each face's answer."""
    random = np.random.default_rng(0)
    looks, items, faces, truth = random.normal(size=(11, 16)), [], [], []
    for _ in range(100):
        shown = (1 + random.choice(10, random.integers(1, 4), replace=False)).tolist()
        said = random.permutation(shown).tolist()
        items.append(Captioned(range(len(faces), len(faces) + len(shown)), said))
        faces += [looks[person] + 0.2 * random.normal(size=16) for person in shown]
        truth += [said.index(person) for person in shown]
    items += [Captioned([], [1]), Captioned([len(faces)], [])]
    faces, truth = [*faces, random.normal(size=16)], [*truth, -1]
    names = random.normal(size=(11, 12)).astype("f")
    return Corpus(np.array(faces, "f"), names, items), np.array(truth)


def small(defaults, **changes):
    return override(override(defaults, SMALL), changes)


@pytest.mark.parametrize("settings", [Secla(), SeclaB()], ids=["secla", "secla-b"])
def test_the_defaults_learn_a_small_collection_from_its_captions(made, settings):
    corpus, truth = made
    chosen, confidence = SeclaModel.fit(corpus, settings).choose(corpus)
    assert (chosen == truth).mean() > 0.97 and chosen[-1] == -1
    assert ((confidence > 0) & (confidence <= 1)).all()


def test_each_choice_of_parts_trains_to_weights_of_its_own(made):
    changes = [
        {},
        {"seed": 1},
        *({"network": change} for change in ({"shared": True}, {"standardise": False})),
        *({"loss": {key: False}} for key in ("noname", "noface")),
        *({"loss": {"kind": kind}} for kind in ("hinge", "hinge-top-k")),
        *({"stages": {"second": second}} for second in ("none", "pipeline")),
        *({"stages": {"prototype": kind}} for kind in ("random", "medoid", "best")),
        *({"stages": {key: 0}} for key in ("face_name", "face_prototype", "easy_epochs")),
        *({"stages": change} for change in ({"noface": False}, {"match": "best"}, {"easy": 2})),
    ]
    corpus, truth = made
    quick = small(SeclaB(), stages={"easy_epochs": 2}, training={"epochs": 1})
    models = [SeclaModel.fit(corpus, override(quick, change)) for change in changes]
    assert len({model.to_bytes() for model in models}) == len(changes)
    assert all(len(model.choose(corpus)[0]) == len(truth) for model in models)


def test_a_name_goes_to_one_face_unless_asked_otherwise(made):
    corpus, _ = made
    model = SeclaModel.fit(corpus, small(Secla(), loss={"noname": False}))
    face, name = next((f[0], n[0]) for f, n in corpus.items if len(f) == 1)
    twins = replace(corpus, items=[Captioned([face, face], [name])])
    assert sorted(model.choose(twins)[0]) == [-1, 0]
    assert list(
        replace(model, settings=replace(model.settings, one_to_one=False)).choose(twins)[0]
    ) == [0, 0]


def test_the_embedders_offset_and_scale_do_not_matter(made):
    corpus, _ = made
    moved = replace(corpus, faces=corpus.faces * 1000 + 300)
    first, second = (SeclaModel.untrained(one, Secla()).inputs(one)[0] for one in (corpus, moved))
    assert torch.allclose(first, second, atol=1e-4)


@pytest.mark.parametrize("stop_in", ["epochs on easy items", "epochs"])
def test_secla_b_resumes_in_either_stage(made, tmp_path, stop_in):
    corpus, _ = made
    settings = small(SeclaB(), stages={"prototype": "random"}, training={"epochs": 3})

    def stop(what, done, total):
        if what == stop_in and done > 1:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        SeclaModel.fit(corpus, settings, checkpoints=tmp_path, progress=stop)
    reports = []
    resumed = SeclaModel.fit(corpus, settings, "cpu", tmp_path, lambda *r: reports.append(r))
    assert reports[0][0] == stop_in and reports[0][1] > 1
    assert resumed.to_bytes() == SeclaModel.fit(corpus, settings).to_bytes()
    with pytest.raises(CastlistError, match="differs in items or vectors"):
        SeclaModel.fit(replace(corpus, faces=-corpus.faces), settings, checkpoints=tmp_path)


def test_another_name_model_is_refused(made):
    corpus, _ = made
    with pytest.raises(CastlistError, match="not the name model"):
        SeclaModel.untrained(corpus, Secla()).choose(
            replace(corpus, names=corpus.names[::-1].copy())
        )


def test_too_little_to_learn_from(made):
    corpus, _ = made
    with pytest.raises(CastlistError, match="at least two items"):
        SeclaModel.fit(replace(corpus, items=corpus.items[-3:]), Secla())
    with pytest.raises(CastlistError, match=r"set stages\.easy"):
        SeclaModel.fit(corpus, small(SeclaB(), stages={"easy": 4}))


def test_known_names_take_their_best_faces():
    item, scores = Captioned([10, 11], [5, 6, 7]), [[0, 1, 3, 0], [0, 0.5, 0, 2]]
    assert split_known(item, scores, {5, 7}, mutual=False) == (([10, 11], [5, 7]), ([], [6]))
    assert split_known(item, scores, {5, 7}, mutual=True) == (([11], [7]), ([10], [5, 6]))


def test_the_four_prototypes():
    faces, names = torch.tensor([[0.0], [1.0], [8.0], [5.0]]), torch.ones(3, 1)
    known = Known([Captioned([0, 3], [1, 2]), Captioned([1], [1]), Captioned([2], [1])])
    random = np.random.default_rng(0)

    def prototypes(kind):
        return known.prototypes(kind, lambda *both: both, faces, names, random)[:, 0].tolist()

    assert [prototypes(kind) for kind in ("mean", "medoid", "best")] == [[3, 5], [1, 5], [8, 5]]
    assert {prototypes("random")[0] for _ in range(30)} == {0, 1, 8}

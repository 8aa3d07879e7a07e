import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper
from PIL import ImageOps
from portraits import collins, hopper

from castlist.faces.align import align
from castlist.faces.detect import detect
from castlist.faces.embed import embed
from castlist.models import folder, runtime, winograd
from castlist.models.runtime import CPU, CUDA, Session


@pytest.mark.parametrize("tile", winograd.TILES)
def test_winograds_transforms_match_a_plain_loop(tile):
    random = np.random.default_rng(0)
    signal, taps = random.normal(size=tile + 2), random.normal(size=3)
    inward, filter_, outward = winograd.transforms(tile)
    expected = [signal[n : n + 3] @ taps for n in range(tile)]
    assert outward @ (filter_ @ taps * (inward @ signal)) == pytest.approx(expected)


@pytest.mark.parametrize("tile", winograd.TILES)
@pytest.mark.parametrize("side", [1, 3, 4, 7, 17])
def test_tiles_cover_a_padded_map_of_any_size(side, tile):
    values = 1 + np.arange(side * side).reshape(side, side)
    inputs, outputs = winograd._tiling(side, tile)
    tiles, padded = np.append(values, 0)[inputs], np.pad(values, (1, tile + 1))
    for row, column in np.ndindex(tiles.shape[2:]):
        expected = padded[row * tile :, column * tile :][: tile + 2, : tile + 2]
        assert np.array_equal(tiles[:, :, row, column], expected)
    assert np.array_equal(tiles[1:-1, 1:-1].ravel()[outputs], values)


@pytest.mark.parametrize(
    ("size", "attributes", "rewritten"),
    [
        ((7, 7), {"pads": [1] * 4}, True),
        ((4, 4), {"pads": [1] * 4}, True),
        ((17, 17), {"pads": [1] * 4}, True),
        ((7, 7), {}, False),
        ((7, 9), {"pads": [1] * 4}, False),
        ((7, 7), {"pads": [1] * 4, "strides": [2, 2]}, False),
        ((7, 7), {"pads": [1] * 4, "dilations": [2, 2]}, False),
    ],
)
@pytest.mark.parametrize("opset", [9, 17])
def test_only_plain_convolutions_are_rewritten(tmp_path, size, attributes, rewritten, opset):
    random = np.random.default_rng(0)
    weight = numpy_helper.from_array(random.normal(size=(48, 64, 3, 3)).astype("f") / 24, "w")
    graph = helper.make_graph(
        [helper.make_node("Conv", ["x", "w"], ["y"], **attributes)],
        "one",
        [helper.make_tensor_value_info("x", 1, ["batch", 64, *size])],
        [helper.make_tensor_value_info("y", 1, None)],
        [weight],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)], ir_version=8)
    onnx.save(model, before := tmp_path / "a.onnx")
    winograd.rewrite(before, after := tmp_path / "b.onnx")
    assert all(node.op_type != "Conv" for node in onnx.load(after).graph.node) == rewritten
    feed = {"x": random.normal(size=(3, 64, *size)).astype("f")}
    expected, result = (Session(path, "", CPU, 1).run(None, feed)[0] for path in (before, after))
    np.testing.assert_allclose(result, expected, atol=1e-4)


def test_each_form_of_the_face_embedder_gives_the_same_people(models, monkeypatch):
    portraits = [who for image in (hopper(), collins()) for who in (image, ImageOps.mirror(image))]
    pictures = [np.asarray(image) for image in portraits]
    crops = [align(models, pixels, detect(models, pixels).landmarks[0]) for pixels in pictures]

    def vectors(*steps):
        monkeypatch.setattr(folder, "_sessions", {})
        monkeypatch.setattr(runtime, "rewrites", lambda spec, provider: steps)
        return embed(models, crops)

    exact = vectors()
    np.testing.assert_allclose(vectors("winograd"), exact, atol=1e-5)
    errors = np.linalg.norm(vectors("quantise_pictures") - exact, axis=1)
    assert 0 < errors.max() < 0.12


def test_the_form_follows_the_processor(models, monkeypatch):
    spec = models.spec("face_embedder")
    assert runtime.rewrites(spec, CUDA) == []
    for integers, steps in ((True, ["quantise_pictures"]), (False, ["winograd"])):
        monkeypatch.setattr(runtime, "has_integer_dot_products", lambda answer=integers: answer)
        assert runtime.rewrites(spec, CPU) == steps

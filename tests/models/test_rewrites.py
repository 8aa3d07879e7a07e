import numpy as np
import onnx
import pytest
from portraits import collins, hopper

from castlist.core.arrays import unit
from castlist.faces.align import align
from castlist.faces.detect import detect
from castlist.faces.embed import embed
from castlist.models import folder, graphs, integer_layers, runtime
from castlist.models.runtime import CPU, CUDA, Session

needs_vnni = pytest.mark.skipif(not runtime.multiplies_bytes(), reason="needs VNNI")


@pytest.fixture(scope="module")
def crops(models):
    pictures = [np.asarray(image) for image in (hopper(), collins())]
    return [align(models, pixels, detect(models, pixels).landmarks[0]) for pixels in pictures]


@pytest.fixture
def without_vnni(monkeypatch):
    monkeypatch.setattr(runtime, "multiplies_bytes", lambda: False)
    monkeypatch.setattr(folder, "_sessions", {})


@pytest.mark.usefixtures("without_vnni")
def test_fixed_weights_give_the_vectors_of_the_graph_as_saved(models, crops):
    saved = Session(models.fetch("face_embedder"), "", CPU, 1)
    feeds = [{"data": crop.transpose(2, 0, 1)[None].astype("f")} for crop in crops]  # RGB, to 255
    expected = np.concatenate([saved.run(None, feed)[0] for feed in feeds])
    np.testing.assert_allclose(embed(models, crops).vectors, expected, atol=1e-4)


def test_fixed_weights_let_the_layers_be_fused(models, tmp_path):
    import onnxruntime

    def batch_norms(graph):
        options = onnxruntime.SessionOptions()
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        options.optimized_model_filepath = str(fused := tmp_path / "fused.onnx")
        options.log_severity_level = 3
        onnxruntime.InferenceSession(graph, options, providers=[CPU])
        return sum(node.op_type == "BatchNormalization" for node in onnx.load(fused).graph.node)

    graphs.fix_weights(saved := models.fetch("face_embedder"), fixed := tmp_path / "fixed.onnx")
    assert batch_norms(fixed) <= 2 and batch_norms(saved) == 29


def test_a_split_prelu_gives_the_same_values_for_any_slope(tmp_path):
    random = np.random.default_rng(0)
    x, slope = random.normal(size=(2, 4, 5, 5)), np.reshape([-1.5, 0, 0.25, 3], (4, 1, 1))
    model = onnx.parser.parse_model("""
        <ir_version: 8, opset_import: ["": 11]>
        g (float[2, 4, 5, 5] x) => (float[2, 4, 5, 5] y) { y = PRelu(x, slope) }
    """)
    model.graph.initializer.append(onnx.numpy_helper.from_array(slope.astype("f"), "slope"))
    onnx.save(model, saved := tmp_path / "saved.onnx")
    graphs.split_prelu(saved, split := tmp_path / "split.onnx")
    assert "PRelu" not in {node.op_type for node in onnx.load(split).graph.node}
    (y,) = Session(split, "", CPU, 1).run(None, {"x": x.astype("f")})
    np.testing.assert_allclose(y, np.where(x > 0, x, slope * x), atol=1e-5)


@needs_vnni
def test_a_face_in_integers_is_close_to_itself_in_floating_point(models, crops, request):
    faces = [*crops, *(crop // 3 for crop in crops)]
    rounded = embed(models, faces)
    request.getfixturevalue("without_vnni")
    for ours, exact in zip(rounded, embed(models, faces), strict=True):
        cosines = (unit(ours) * unit(exact)).sum(axis=1)
        assert cosines.min() > 0.985 and not np.allclose(ours, exact, atol=1e-4)


@needs_vnni
@pytest.mark.parametrize("opset", [11, 21])
def test_integer_layers_follow_any_slope_bias_and_grouping(tmp_path, opset):
    random, weights, lines = np.random.default_rng(0), {}, []
    for n, groups in enumerate([1, 8, 1, 8, 2, 1]):
        kernel, bias = random.normal(size=(8, 8 // groups, 3, 3)), random.normal(size=8)
        weights |= {f"w{n}": kernel, f"b{n}": bias, f"m{n}": bias, f"c{n}": bias / 4}
        weights[f"v{n}"] = (kernel**2).sum(axis=(1, 2, 3))
        lines += [
            f"k{n} = Conv<group = {groups}, pads = [1, 1, 1, 1]>(x{n}, w{n}, b{n})",
            f"z{n} = BatchNormalization(k{n}, scale, c{n}, m{n}, v{n})",
            f"x{n + 1} = PRelu(z{n}, slope)",
        ]
    weights["slope"] = np.reshape([-1.5, -0.3, 0, 0.25, 0.5, 1, 1.1, 2], (8, 1, 1))
    weights |= {"scale": np.array([1, -1, 0, 0.5, 1, 1, 1, 1]), "all": random.normal(size=(200, 9))}
    weights["last"] = random.normal(size=9)
    model = onnx.parser.parse_model(f"""
        <ir_version: 10, opset_import: ["": {opset}]>
        g (float[2, 8, 5, 5] x0) => (float[2, 9] y, float[2, 8, 5, 5] x5) {{
            {" ".join(lines)}
            normed = BatchNormalization(x6, scale, c0, m0, v1)
            kept = Dropout(normed) flat = Flatten(kept) y = Gemm<beta = 2.0>(flat, all, last)
        }}
    """)
    for name, values in weights.items():
        model.graph.initializer.append(onnx.numpy_helper.from_array(values.astype("f"), name))
    onnx.save(model, saved := tmp_path / "saved.onnx")
    integer_layers.quantise_layers(saved, rounded := tmp_path / "rounded.onnx")
    assert "Gemm" not in {node.op_type for node in onnx.load(rounded).graph.node}
    feed = {"x0": random.normal(size=(2, 8, 5, 5)).astype("f")}
    results = (Session(graph, "", CPU, 1).run(None, feed) for graph in (rounded, saved))
    for ours, exact in zip(*results, strict=True):
        assert np.linalg.norm(ours - exact) < 0.06 * np.linalg.norm(exact)


def test_a_graph_of_another_build_stays_in_floating_point(models, tmp_path):
    integer_layers.quantise_layers(saved := models.fetch("face_detector"), same := tmp_path / "a")
    assert onnx.load(same) == onnx.load(saved)


def test_integers_and_split_prelus_are_for_the_cpu_alone(models, monkeypatch):
    monkeypatch.setattr(runtime, "multiplies_bytes", lambda: True)
    tagger, embedder = models.spec("name_tagger"), models.spec("face_embedder")
    assert runtime.rewrites(tagger, CPU) == ["head", "quantise_weights"]
    assert runtime.rewrites(tagger, CUDA) == ["head"]
    assert runtime.rewrites(embedder, CPU) == [
        "fix_weights",
        "inner_layers",
        "quantise_layers",
        "split_prelu",
    ]
    assert runtime.rewrites(embedder, CUDA) == ["fix_weights", "inner_layers"]

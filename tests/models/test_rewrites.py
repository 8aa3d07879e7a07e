import numpy as np
import onnx
from portraits import collins, hopper

from castlist.faces.align import align
from castlist.faces.detect import detect
from castlist.faces.embed import embed
from castlist.models import graphs, runtime
from castlist.models.runtime import CPU, CUDA, Session


def test_fixed_weights_give_the_vectors_of_the_graph_as_saved(models):
    pictures = [np.asarray(image) for image in (hopper(), collins())]
    crops = [align(models, pixels, detect(models, pixels).landmarks[0]) for pixels in pictures]
    saved = Session(models.fetch("face_embedder"), "", CPU, 1)
    feeds = [{"data": crop.transpose(2, 0, 1)[None].astype("f")} for crop in crops]  # RGB, to 255
    expected = np.concatenate([saved.run(None, feed)[0] for feed in feeds])
    np.testing.assert_allclose(embed(models, crops), expected, atol=1e-4)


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


def test_integers_are_for_the_cpu_alone(models):
    tagger, embedder = models.spec("name_tagger"), models.spec("face_embedder")
    assert runtime.rewrites(tagger, CPU) == ["quantise_weights"]
    assert runtime.rewrites(tagger, CUDA) == []
    assert runtime.rewrites(embedder, CPU) == runtime.rewrites(embedder, CUDA) == ["fix_weights"]

"""The default tagger by itself, and a token classifier that a model folder brings."""

import hashlib

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper
from tokenizers import Tokenizer
from tokenizers.models import WordLevel
from tokenizers.pre_tokenizers import Whitespace

from castlist.models.folder import Models
from castlist.names.tagger import find_people


def people(models, text):
    return [text[found.start : found.end] for found in find_people(models, [text])[0]]


@pytest.mark.parametrize(
    "marked",
    [
        "The novelist [Chinua Achebe] reads to students in Enugu.",
        "Nach dem Spiel in Rostock tröstet [Henrike Sauer] ihre Torhüterin.",
        "Le sculpteur [Jean-Luc Morvan] travaille à Quimper.",
        "La cantante [Inés del Valle] llega a Oviedo.",
        "Il ciclista [Ettore Bassani] vince a Trento.",
        "O pescador [Joaquim da Rocha] volta a Setúbal.",
        "Schipper [Teun van der Meer] vaart naar Urk.",
        "Spotkanie z [Haliną Wrońską] w Toruniu.",
        "Встреча с [Ольгой Зиминой] в Казани.",
        "画家[陈立群]在杭州写生。",
        "[Okafor_Ada]",
        "so i asked [ada okafor] about the war",
        "Second row: [Hale], [Whitcomb], [Pryor], [Stillman].",
        "Long after the boats had come in and the nets were hung up to dry, [Ada van der Berg] and "
        "her brother [Tom King] were still sorting the catch on the quay. ([H. Moss]/AP)",
        "and then after we had all had our tea and cleared the table i asked [ada okafor] about it",
        "Taj Mahal",
        "Sommerurlaub Rügen",
        "",
    ],
)
def test_people_in_ten_languages_and_in_terse_text(models, marked):
    text = marked.replace("[", "").replace("]", "")
    assert people(models, text) == [part.split("]")[0] for part in marked.split("[")[1:]]


def test_a_released_listing_of_a_bert_like_classifier_still_works(tmp_path):
    vocabulary = {"?": 0, "Ada": 1, "Okafor": 2, ".": 3}
    tokenizer = Tokenizer(WordLevel(vocabulary, unk_token="?"))
    tokenizer.pre_tokenizer = Whitespace()
    tokenizer.save(str(tmp_path / "tokenizer.json"))
    table = numpy_helper.from_array(9 * np.eye(3, dtype=np.float32)[[0, 1, 2, 2]], "table")
    inputs = [
        helper.make_tensor_value_info(name, TensorProto.INT64, ["texts", "tokens"])
        for name in ("input_ids", "attention_mask", "token_type_ids")
    ]
    logits = helper.make_tensor_value_info("logits", TensorProto.FLOAT, None)
    node = helper.make_node("Gather", ["table", "input_ids"], ["logits"])
    graph = helper.make_graph([node], "tagger", inputs, [logits], [table])
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    onnx.save(model, tmp_path / "tagger.onnx")

    def pinned(name):
        checksum = hashlib.sha256((tmp_path / name).read_bytes()).hexdigest()
        return f'file = "{name}"\nsha256 = "{checksum}"\n'

    (tmp_path / "models.toml").write_text(
        f"[name_tagger]\n{pinned('tagger.onnx')}"
        f"[name_tagger.parts.tokenizer]\n{pinned('tokenizer.json')}"
        '[name_tagger.preprocessing]\nlabels = ["O", "B-PER", "I-PER"]\nskim = 0.98\n'
    )
    assert people(Models(tmp_path), "Ada met Ada Okafor. Then .") == ["Ada", "Ada Okafor"]

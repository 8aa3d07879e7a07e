"""The default name tagger, exported from its makers' PyTorch weights."""

from pathlib import Path

from test_models import sources
from test_models.tracing import trace

REPOSITORY, REVISION = "dslim/bert-base-NER", "d1a3e8f13f8c3566299d95fcfc9a8d2382a9affc"
CHECKSUMS = {
    "config.json": "a5dc77a0d60dadf5645103017f3c7b8ece4ef1b450bc1ea68e17da1d3ae7e515",
    "vocab.txt": "eeaa9875b23b04b4c54ef759d03db9d1ba1554838f8fb26c5d96fa551df93d02",
    "model.safetensors": "b04492186cfb45a64908487a17a9f8d6ddec3a403ef39db5bca688f0fa702a34",
}


def download(name: str) -> Path:
    return sources.from_hub(REPOSITORY, REVISION, name, CHECKSUMS[name])


def write_tokenizer(target: Path) -> None:
    from tokenizers import BertWordPieceTokenizer

    BertWordPieceTokenizer(str(download("vocab.txt")), lowercase=False).save(str(target))


def export(target: Path) -> None:
    import torch
    from transformers import BertForTokenClassification, logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    download("config.json")
    weights = download("model.safetensors").parent
    tagger = BertForTokenClassification.from_pretrained(weights, attn_implementation="eager")

    class Logits(torch.nn.Module):
        """Builds the mask itself: the library's own way of doing so does not survive tracing."""

        def __init__(self) -> None:
            super().__init__()
            self.tagger = tagger

        def forward(self, input_ids, attention_mask, token_type_ids):
            bias = (attention_mask[:, None, None, :].float() - 1) * 1e4
            hidden = self.tagger.bert.embeddings(input_ids=input_ids, token_type_ids=token_type_ids)
            hidden = self.tagger.bert.encoder(hidden, attention_mask=bias)[0]
            return self.tagger.classifier(hidden)

    ones = torch.ones(2, 8, dtype=torch.long)
    inputs = {"input_ids": ones * 101, "attention_mask": ones, "token_type_ids": ones * 0}
    axes = {name: ["batch_size", "sequence_length"] for name in [*inputs, "logits"]}
    trace(Logits(), target, inputs, "logits", axes)

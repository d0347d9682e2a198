"""Our transformer and tokenizer beside those of the libraries that made the checkpoints."""

import json
import re

import numpy as np
import pytest
import torch
from safetensors import safe_open
from safetensors.numpy import save_file
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from rasa_openslot.errors import OpenSlotError
from rasa_openslot.runtime.export import export_graph
from rasa_openslot.runtime.training import gpu_works
from rasa_openslot.text import checkpoint
from rasa_openslot.text.checkpoint import Checkpoint
from rasa_openslot.text.pieces import PieceTokenizer
from rasa_openslot.text.transformer import Packing, load_transformer
from rasa_openslot.text.words import split_words
from tests.encoder.references import FAMILIES, FILE, IDS
from tests.support import ROOT


def reference(family, folder, **changes):
    """The family's checkpoint, and the vectors that `transformers` gave for `IDS`."""
    stored, prefix = safe_open(FILE, "np"), f"{family}/"
    names = [name for name in stored.keys() if name.startswith(prefix)]  # noqa: SIM118
    weights = {name.removeprefix(prefix): stored.get_tensor(name) for name in names}
    vectors = weights.pop("vectors")
    save_file(weights, folder / "model.safetensors")
    (folder / "config.json").write_text(json.dumps(json.loads(stored.metadata()[family]) | changes))
    (folder / "tokenizer.json").touch()
    return Checkpoint.find(str(folder)), vectors


@pytest.mark.parametrize("family", FAMILIES)
def test_a_family_gives_the_reference_vectors_alone_in_a_batch_and_exported(family, tmp_path):
    files, expected = reference(family, tmp_path)
    transformer, ids = load_transformer(files).eval(), torch.tensor(IDS)
    with torch.no_grad():
        alone = transformer(ids)
        packing = Packing.of(torch.tensor([4, len(ids)]))
        batched = transformer(torch.cat([ids[-4:], ids]), packing)[4 : 4 + len(ids)]
    graph = export_graph(transformer, {"ids": ids[:3]}, ["vectors"], {"ids": [0]})
    for vectors in (alone, batched, graph.run(ids=IDS)[0]):
        np.testing.assert_allclose(vectors, expected, atol=1e-4)


def test_the_docs_name_the_families_that_are_tested():
    named = re.search(r"Any (.*) model that has", (ROOT / "docs/extractor.md").read_text())[1]
    assert set(re.split(", | or ", named.lower())) == set(FAMILIES)


@pytest.mark.parametrize(
    "change",
    [{"hidden_act": "relu"}, {"position_embedding_type": "relative_key"}, {"model_type": "t5"}],
)
def test_a_variant_that_we_would_compute_wrongly_is_refused(change, tmp_path):
    with pytest.raises(OpenSlotError, match="Choose"):
        load_transformer(reference("bert", tmp_path, **change)[0])


def tiny_tokenizer(kind):
    pieces = ["<s>", "</s>", "<unk>", "▁", "Ġ", "a", "b", "ab", "▁ab", "Ġab"]
    if kind == "unigram":
        tokenizer = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], 2, False))
        steps = [pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace()]
        tokenizer.pre_tokenizer = pre_tokenizers.Sequence(steps)
    else:
        vocabulary = {piece: index for index, piece in enumerate(pieces)}
        tokenizer = Tokenizer(models.BPE(vocabulary, [("a", "b"), ("Ġ", "ab")]))
        tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.post_processor = processors.RobertaProcessing(("</s>", 1), ("<s>", 0))
    return tokenizer


@pytest.mark.parametrize("kind", ["unigram", "bytes"])
def test_a_stored_tokenizer_finds_each_words_pieces(kind, tmp_path):
    original, text = tiny_tokenizer(kind), "ab ab abba"
    PieceTokenizer(json.loads(original.to_str())).save(tmp_path)
    pieces = PieceTokenizer.load(tmp_path).encode(text, split_words(text))
    assert pieces == (original.encode(text).ids, [1, 2, 3], [1, 2, 5])


def test_default_downloads_ask_for_a_fixed_revision(monkeypatch, tmp_path):
    import huggingface_hub

    asked = []
    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", lambda *_, **__: None)
    monkeypatch.setattr(
        huggingface_hub, "hf_hub_download", lambda *_, revision: asked.append(revision) or tmp_path
    )
    Checkpoint.find(checkpoint.extractor_encoder("auto", "de"))
    assert len(asked) == 3
    assert all(re.fullmatch("[0-9a-f]{40}", revision) for revision in asked)


def test_a_gpu_that_torch_cannot_run_is_passed_over(monkeypatch):
    def no_kernel(*_, **__):
        raise RuntimeError("CUDA error: no kernel image is available for execution on the device")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", no_kernel)
    assert not gpu_works()

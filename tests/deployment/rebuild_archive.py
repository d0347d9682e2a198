"""Writes the tiny archive of today's format: `python -m tests.deployment.rebuild_archive`.

Each format version keeps one such archive, so that later releases prove that they still open it.
Never rebuild the archive of a version that has been released.

It has every file and network of a real archive. To be small it has a toy encoder, an empty WordNet
and zeros for the shipped weights, so its one carry rests on a labelled story.
"""

import gzip
import json
import os
import re
import tempfile
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from rasa_openslot.knowledge.wordnet import INDEX_FILE
from rasa_openslot.resolution.model import PROBE_TEXT
from rasa_openslot.storage import FORMAT_VERSION, read_arrays, write_arrays
from rasa_openslot.text.frozen import FrozenEncoder
from tests.deployment.archives import pack, unpack
from tests.deployment.small_bot import FILES, write_small_bot
from tests.support import train_bot, write_files

WIDTH = 384  # what the shipped weights read
INNER_WIDTH = 8
STORY = """\
    version: "3.1"
    stories:
      - story: a hotel where the weather was asked for
        steps:
          - {user: "will it rain in [Vienna](city)", intent: ask_weather}
          - action: utter_weather
          - {user: I need a hotel there, intent: find_hotel}
          - slot_was_set: [{hotel_city: Vienna}]
          - action: hotel_form
          - active_loop: hotel_form
          - active_loop: null
          - slot_was_set: [{requested_slot: null}]
          - action: utter_booked
    """


def write_tiny_encoder(folder):
    """A one-layer BERT that knows the small bot's words. It is mostly zeros, which pack well."""
    words = sorted(set(re.findall("[a-z]+", FILES["data/nlu.yml"].lower())))
    vocabulary = {word: index for index, word in enumerate(["[UNK]", "[CLS]", "[SEP]", *words])}
    tokenizer = Tokenizer(models.WordPiece(vocabulary, unk_token="[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 1))

    # The shipped networks are stored only beside an encoder that reads their probe as theirs does.
    vectors = np.random.default_rng(0).normal(size=(len(vocabulary), WIDTH))
    vectors[tokenizer.encode(PROBE_TEXT).ids] += 100 * FrozenEncoder.fetch().embed([PROBE_TEXT])
    weights = {
        "embeddings.word_embeddings.weight": vectors,
        "embeddings.position_embeddings.weight": np.zeros((1, WIDTH)),
    }
    layer = "encoder.layer.0"
    squares = ("self.query", "self.key", "self.value", "output.dense")
    shapes = {f"{layer}.attention.{name}": (WIDTH, WIDTH) for name in squares}
    shapes[f"{layer}.intermediate.dense"] = (INNER_WIDTH, WIDTH)
    shapes[f"{layer}.output.dense"] = (WIDTH, INNER_WIDTH)
    for name, shape in shapes.items():
        weights |= {f"{name}.weight": np.eye(*shape) / 10, f"{name}.bias": np.zeros(shape[0])}
    for name in ("embeddings", f"{layer}.attention.output", f"{layer}.output"):
        weights[f"{name}.LayerNorm.weight"] = np.ones(WIDTH)
        weights[f"{name}.LayerNorm.bias"] = np.zeros(WIDTH)

    config = {
        "model_type": "bert",
        "vocab_size": len(vocabulary),
        "hidden_size": WIDTH,
        "intermediate_size": INNER_WIDTH,
        "num_attention_heads": 1,
        "num_hidden_layers": 1,
    }
    folder.mkdir()
    (folder / "config.json").write_text(json.dumps(config))
    tokenizer.save(str(folder / "tokenizer.json"))
    save_file(weights, folder / "model.safetensors")


def write_tiny_bot(folder):
    bot = write_files(write_small_bot(folder, "encoder"), {"data/stories.yml": STORY})
    write_tiny_encoder(bot / "encoder")
    return bot


def hollow_out(folder):
    """Empty the large files that an archive copies from the package."""
    for path in folder.glob("components/*/*_model/**/*.safetensors"):
        arrays = read_arrays(path).items()
        write_arrays(path, {name: np.zeros_like(a) if a.size > 1000 else a for name, a in arrays})
    for path in folder.rglob(INDEX_FILE):
        index = json.loads(gzip.decompress(path.read_bytes()))
        emptied = {name: type(part)() for name, part in index.items()}
        path.write_bytes(gzip.compress(json.dumps(emptied).encode()))


def main():
    os.environ["RASA_TELEMETRY_ENABLED"] = "false"
    target = Path(__file__).with_name(f"format_{FORMAT_VERSION}.tar.gz")
    with tempfile.TemporaryDirectory() as scratch:
        bot = write_tiny_bot(scratch)
        model = unpack(train_bot(bot), bot / "unpacked")
        hollow_out(model)
        pack(model, target)
    print(f"Wrote {target.name}: {target.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()

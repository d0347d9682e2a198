"""The shipped encoder, and the sentences that it is trained on."""

import random
import shutil

import pytest

from pretraining.encoder.batches import Batcher
from pretraining.encoder.chat import as_chat
from pretraining.encoder.values import number_in_words
from pretraining.encoder.written import Written
from rasa_openslot.text.checkpoint import ORIGINAL_ENCODER, Checkpoint
from rasa_openslot.text.cues import NO_VALUES, WORD_CUES
from rasa_openslot.text.dialogue import LICENCE, SHIPPED, DialogueEncoder
from rasa_openslot.text.frozen import FrozenEncoder


class Names:
    """Stands in for the values that come from public lists."""

    def draw(self, name, rng):
        return f"some {name}"


@pytest.fixture(scope="module")
def written():
    return Written(Names(), {"fruit": ["quince"], "tool": ["awl"]})


def test_it_is_under_35_megabytes():
    assert sum(file.stat().st_size for file in SHIPPED.iterdir()) < 35e6


def test_a_stored_copy_has_its_licence(tmp_path):
    FrozenEncoder.fetch().save(tmp_path)
    assert "CC BY-SA" in (tmp_path / "encoder" / LICENCE).read_text()


def test_it_stands_in_for_a_copy_of_its_original(tmp_path):
    original = Checkpoint.find(ORIGINAL_ENCODER)
    for file in (original.config_file, original.tokenizer_file, original.weights_file):
        shutil.copy(file, tmp_path)
    assert FrozenEncoder.fetch(str(tmp_path)) is FrozenEncoder.fetch()


def test_it_still_knows_what_words_mean():
    words = ["chemist", "pharmacy", "violin", "cello", "turnip", "carrot"]
    vectors = FrozenEncoder.fetch().embed(words)
    assert [row.argsort()[-2] for row in vectors @ vectors.T] == [1, 0, 3, 2, 5, 4]


def test_every_pattern_gives_a_sentence_without_marks(written):
    rng = random.Random(0)
    for pattern in written.patterns:
        sentence = as_chat(written.sentence(pattern, rng), rng)
        assert sentence.text.strip()
        assert not any(mark in sentence.text for mark in ("{", "|", "$slot")), pattern.text
        assert {part.slot for part in sentence.parts} - {None} <= set(sentence.slots)


def test_a_words_tag_and_cues_agree(written):
    rng = random.Random(0)
    sentences = (
        as_chat(written.sentence(rng.choice(written.patterns), rng), rng) for _ in range(2000)
    )
    batcher = Batcher(DialogueEncoder().tokenizer(), sorted(written.slots), [])
    batch = next(batcher.batches(sentences, rng))
    types = len(WORD_CUES["type"])
    is_value = batch.cues[:, len(NO_VALUES) : types].any(1)
    assert is_value.tolist() == (batch.tags > 0).tolist()
    begins = batch.cues[is_value, types : types + 2].any(1)
    assert begins.tolist() == (batch.tags[is_value] % 2 == 1).tolist()


@pytest.mark.parametrize(
    ("number", "words"),
    [(40, "forty"), (412, "four hundred and twelve"), (2300, "two thousand three hundred")],
)
def test_numbers_in_words(number, words):
    assert number_in_words(number) == words

"""Properties of the parts that need no Rasa."""

import itertools
import tracemalloc

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from rasa_openslot.errors import OpenSlotError
from rasa_openslot.runtime.export import export_graph
from rasa_openslot.runtime.training import AdamW
from rasa_openslot.tagging.corpus import Corpus
from rasa_openslot.tagging.decoding import (
    Value,
    apply_commas,
    best_tags,
    find_values,
    with_numbers_joined,
)
from rasa_openslot.tagging.examples import Example, Span
from rasa_openslot.tagging.gru import BiGRU
from rasa_openslot.tagging.hints import Hints
from rasa_openslot.tagging.labels import Kind, TagSet
from rasa_openslot.tagging.layers import LabelFeed
from rasa_openslot.tagging.values import cuts_a_number
from rasa_openslot.tagging.windows import WINDOW_WORDS, windows
from rasa_openslot.text.words import split_words

seeded = settings(derandomize=True, max_examples=60, deadline=None, database=None)
TAGS = TagSet([Kind("a"), Kind("b", role="r")])


@seeded
@given(st.text(st.characters(exclude_categories=["Cc", "Cf"])))
def test_words_keep_their_offsets_and_lose_nothing(text):
    words = split_words(text)
    assert all(text[word.start : word.end] == word.text for word in words)
    assert "".join("".join(word.text for word in words).split()) == "".join(text.split())


def test_words_in_other_scripts():
    assert [word.text for word in split_words("पुणे का मौसम")] == ["पुणे", "का", "मौसम"]
    assert [word.text for word in split_words("周三ok")] == ["周", "三", "ok"]


@seeded
@given(st.integers(1, 900), st.sampled_from(["{} ", "{},", "{}\n\n"]))
def test_windows_decide_each_word_once(count, pattern):
    text = "".join(map(pattern.format, range(count)))
    words = split_words(text)
    covering = windows(text, words)
    assert [word for w in covering for word in w.original[w.decides]] == words
    for window in covering:
        assert len(window.words) <= WINDOW_WORDS
        assert all(window.text[word.start : word.end] == word.text for word in window.words)


@pytest.mark.parametrize("seed", range(10))
def test_decoding_and_loss_agree_with_trying_every_sequence(seed):
    torch.manual_seed(seed)
    feed, scores = LabelFeed(TAGS), 2 * torch.randn(4, len(TAGS))
    torch.nn.init.normal_(feed.output, std=0.3)
    moves = feed().detach()
    paths = list(itertools.product(range(len(TAGS)), repeat=4))
    chances = torch.stack(
        [scores[range(4), path].sum() + moves[(0, *path[:-1]), path].sum() for path in paths]
    ).softmax(0)

    best, marginals = best_tags(scores.numpy(), moves.numpy())
    assert tuple(best) == paths[chances.argmax()]
    for position, tag in enumerate(best if any(best) else []):
        expected = sum(c for path, c in zip(paths, chances, strict=True) if path[position] == tag)
        assert marginals[position] == pytest.approx(expected, abs=1e-3)
    padded = torch.cat([scores, torch.randn(2, len(TAGS))])[None]
    loss = feed.loss(padded, torch.tensor([[*best, 0, 0]]), torch.arange(6)[None] < 4)
    assert loss.item() == pytest.approx(-chances.max().log(), abs=1e-3)


def test_decoding_a_long_message_keeps_no_matrix_for_each_word():
    tags = TagSet([Kind(f"entity_{number}") for number in range(200)])
    scores = np.random.default_rng(0).normal(size=(500, len(tags))).astype(np.float32)
    moves = tags.constraints()

    tracemalloc.start()
    best_tags(scores, moves)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()

    assert peak < 30 * scores.nbytes


def test_long_training_without_entities_stays_finite():
    torch.manual_seed(0)
    feed = LabelFeed(TagSet([]))
    optimiser = AdamW(feed.parameters(), 3e-3)
    for _ in range(600):
        filled = torch.arange(11) < torch.randint(3, 12, (31, 1))
        loss = feed.loss(torch.zeros(31, 11, 1), torch.zeros(31, 11).long(), filled).mean()
        loss.backward()
        optimiser.step(1)
    assert loss.item() == 0


def test_the_gru_has_the_right_gradient_and_matches_its_export():
    torch.manual_seed(0)
    gru, lengths = BiGRU(3, 2), torch.tensor([4, 1, 2])
    torch.nn.init.normal_(gru.bias)
    x, initial = torch.randn(3, 4, 3), torch.randn(2, 3, 2)
    inputs = {"x": x, "lengths": lengths, "initial": initial}
    graph = export_graph(gru, inputs, ["states", "final"], {})
    states, final = graph.run(**{name: tensor.numpy() for name, tensor in inputs.items()})
    filled = torch.arange(4) < lengths[:, None]
    own_states, own_final = (output.detach() for output in gru(x, lengths, initial))
    np.testing.assert_allclose(states[filled], own_states[filled], atol=1e-5)
    np.testing.assert_allclose(final, own_final, atol=1e-5)

    def call(x, initial, *weights):
        named = dict(zip(gru.state_dict(), weights, strict=True))
        return torch.func.functional_call(gru, named, (x, lengths, initial))

    arguments = [t.detach().double().requires_grad_() for t in (x, initial, *gru.parameters())]
    assert torch.autograd.gradcheck(call, arguments)


@pytest.mark.parametrize(
    ("text", "spans", "split", "expected"),
    [
        ("a, b,c", [(0, 6)], True, ["a", "b", "c"]),
        ("1,000", [(0, 5)], True, ["1,000"]),
        ("Elm Rd., Leeds", [(0, 6), (9, 14)], False, ["Elm Rd., Leeds"]),
        ("a and b", [(0, 1), (6, 7)], False, ["a", "b"]),
    ],
)
def test_commas(text, spans, split, expected):
    found = apply_commas(text, [Value(*span, Kind("x"), 1.0) for span in spans], {"x": split})
    assert [text[value.start : value.end] for value in found] == expected


@seeded
@given(
    st.lists(
        st.sampled_from(["2.5", "10:30", "1,200.50", ".NET", "(020) 7", "7", "a", ","]), min_size=1
    ),
    st.integers(0),
)
def test_no_value_cuts_a_number(parts, seed):
    text = " ".join(parts)
    words = split_words(text)
    scores = np.random.default_rng(seed).normal(size=(len(words), len(TAGS))).astype(np.float32)
    words, scores = with_numbers_joined(text, words, scores)
    assert [word.text for word in words] == text.split()
    for value in find_values(words, scores, TAGS.constraints(), TAGS):
        assert set(text[value.start : value.end].split()) <= set(text.split())


@pytest.mark.parametrize(
    ("text", "end", "cuts"), [("10:30", 2, True), ("10:30", 5, False), ("1,2,3", 1, False)]
)
def test_a_bot_may_annotate_part_of_a_number(text, end, cuts):
    assert cuts_a_number(Example(text, None, (Span(0, end, "a"),))) == cuts


@pytest.mark.parametrize("seed", range(10))
def test_two_values_of_an_unbroken_entity_never_touch(seed):
    scores = np.random.default_rng(seed).normal(size=(40, len(TAGS))).astype(np.float32)
    values = TAGS.decode(best_tags(scores, TAGS.constraints(["a"]))[0])
    own = [(first, last) for first, last, kind in values if kind.entity == "a"]
    assert len(own) > 1
    assert all(after[0] > before[1] + 1 for before, after in itertools.pairwise(own))


def test_overlapping_annotations_are_quoted_and_the_longer_stays():
    corpus, complaints = Corpus(), []
    spans = (Span(7, 11, "town"), Span(3, 11, "city"), Span(40, 44, "day"))
    corpus.add(Example("in New York", "go", spans), None, complaints.append)
    assert corpus.examples[0].spans == (Span(3, 11, "city"),)
    assert len(complaints) == 2
    assert all("'in New York'" in complaint for complaint in complaints)


def test_lists_are_filed_under_their_entities():
    corpus = Corpus([Example("red Oslo", "x", (Span(0, 3, "colour"), Span(4, 8, "city")))])
    lookups = {"Cities": ["Lima"], "colour": ["teal"], "pets": ["cat"]}
    corpus.add_lists(lookups, {"crimson": "red", "petrol": "teal", "tiny": "small"})
    assert corpus.lists == {
        "city": ["Lima"],
        "colour": ["teal", "crimson", "petrol"],
        "pets": ["cat"],
    }


def test_a_large_lookup_table_marks_whole_phrases_in_any_case():
    hints = Hints.learn({"part": [f"Bolt {number}" for number in range(150_000)]}, {})
    text = "one BOLT 149999, one bolt"
    marks = hints.mark(text, split_words(text))
    assert marks.T.tolist() == [[0, 1, 0, 0, 0, 0], [0, 0, 1, 0, 0, 0]]


def test_a_broken_regex_is_named():
    with pytest.raises(OpenSlotError, match="regex 'zip'"):
        Hints({}, {"zip": ["[0-9"]})

import random
import re

import numpy as np
import pytest
from sklearn.metrics import f1_score

from rasa_openslot.cli.scoring import score, score_gain
from rasa_openslot.tagging.examples import Example, Span


def example(markup, intent="ask"):
    """`to [Oslo](city.to)` as an Example."""
    text, spans = "", []
    for plain, value, label in re.findall(r"([^[]*)(?:\[(.*?)\]\((.*?)\))?", markup):
        text += plain
        if value:
            spans.append(Span(len(text), len(text + value), *label.split(".")))
            text += value
    return Example(text, intent, tuple(spans), None)


def test_figures_worked_out_by_hand():
    train = [example("in [OSLO](city)")]
    gold = [example("[Oslo](city) or [Lima](city)"), example("pay [Ann](name)", "pay")]
    predicted = [example("[Oslo](city) [or Lima](city)"), example("pay [Ann](name)")]
    scores = score(gold, predicted, train)
    assert scores.intent_accuracy.value == 50
    assert scores.slot_f1.value == pytest.approx(200 / 3)
    assert (scores.seen_f1.value, scores.unseen_f1.value) == (100, 50)
    assert {label: f1.value for label, f1 in scores.entities.items()} == {"city": 50, "name": 100}


@pytest.mark.parametrize(
    ("predicted", "f1"),
    [
        ('to ["Oslo"!](city.to)', 100),
        ('to "[Oslo](city.to)"[!](mood)', 100),
        ('to "[Oslo](city.from)"!', 0),
        ('to "[Osl](city.to)o"!', 0),
    ],
)
def test_spans_are_trimmed_and_then_match_exactly(predicted, f1):
    gold = [example('to "[Oslo](city.to)"!')]
    assert score(gold, [example(predicted)], []).slot_f1.value == f1


def test_nothing_to_score_is_none_and_not_zero():
    scores = score([example("hi")], [example("hi")], [])
    assert (scores.slot_f1, scores.seen_f1, scores.entities) == (None, None, {})
    assert score([], [], []).intent_accuracy is None


@pytest.mark.parametrize("seed", range(5))
def test_f1_agrees_with_scikit_learn(seed):
    choose = random.Random(seed).choices
    gold, predicted = ([choose("abO", k=4) for _ in range(30)] for _ in range(2))

    def examples(rows):
        return [example(" ".join("w" if x == "O" else f"[w]({x})" for x in row)) for row in rows]

    expected = f1_score(np.ravel(gold), np.ravel(predicted), labels=["a", "b"], average="micro")
    f1 = score(examples(gold), examples(predicted), []).slot_f1
    assert f1.value == pytest.approx(100 * expected)
    assert f1.low < f1.value < f1.high


def test_interval_matches_the_binomial_and_a_gain_is_paired():
    gold = [example("hi")] * 400
    old, new = (gold[:right] + [example("hi", "bye")] * (400 - right) for right in (200, 208))
    accuracy = score(gold, old, []).intent_accuracy
    assert (accuracy.low, accuracy.high) == pytest.approx((45.1, 54.9), abs=0.6)
    gain = score_gain(gold, old, new, []).intent_accuracy
    assert gain.value == pytest.approx(2)
    assert 0 < gain.low < gain.high < 4

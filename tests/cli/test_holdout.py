import random
from collections import Counter

import pytest

from rasa_openslot.cli.holdout import hold_out, wording
from rasa_openslot.cli.scoring import values_of
from rasa_openslot.tagging.examples import Example, Span


def bot(seed):
    """Each city is in ten examples, so a plain random split would hardly ever hold one out."""
    rng = random.Random(seed)
    examples = [
        Example(f"c{city:02} {rng.random()}", rng.choice("ab"), (Span(0, 3, "city"),))
        for city in range(20)
        for _ in range(10)
    ]
    examples += [Example(f"{word} {at}", "greet") for word in ("hi", "Hi ") for at in range(8)]
    return [*examples, Example("bye", "bye"), Example("see you", "bye")]


@pytest.mark.parametrize("seed", range(20))
def test_the_split_holds_values_out_and_leaks_no_message(seed):
    examples = bot(seed)
    chosen = hold_out(examples, 0.25, seed)
    test = [examples[at] for at in chosen]
    train = [example for at, example in enumerate(examples) if at not in chosen]

    assert len(values_of(test) - values_of(train)) >= 2
    assert values_of(test) & values_of(train)
    assert not {wording(each.text) for each in test} & {wording(each.text) for each in train}
    sizes, tested = (Counter(each.intent for each in part) for part in (examples, test))
    assert tested == {intent: round(sizes[intent] / 4) for intent in ("a", "b", "greet")}
    assert chosen == hold_out(examples, 0.25, seed) != hold_out(examples, 0.25, seed + 1)


def test_an_entity_keeps_examples_to_learn_from():
    examples = [Example(f"red {at}", "buy", (Span(0, 3, "colour"),)) for at in range(2)]
    examples += [Example(f"hat {at}", "buy") for at in range(20)]
    assert not any({0, 1} <= hold_out(examples, 0.5, seed) for seed in range(20))

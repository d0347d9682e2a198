"""The scripts that rebuild the weights and score them."""

import random

import pytest

from benchmarks.carryover_scores import Answer, answers, figures, model_tracker
from pretraining import multiwoz, sgd
from pretraining.carryover import multiwoz_scripts, sgd_scripts
from pretraining.carryover.catalogue import Catalogue
from pretraining.carryover.scripts import labels
from pretraining.carryover.simulation import simulated_examples
from rasa_openslot.carryover.model.decider import NETWORK, CarryoverModel
from rasa_openslot.runtime.graph import Graph
from tests.support import SHARED

needs_data = pytest.mark.skipif(not (SHARED / "data").is_dir(), reason="needs the public data")


def test_a_network_learns_a_few_examples_and_is_served_as_it_was_trained(model, encoder, tmp_path):
    from pretraining.carryover.batches import encode
    from pretraining.carryover.training import train

    examples = list(simulated_examples(Catalogue.read(), 40, random.Random(0)))
    train(encode(examples, model.vectors, model.keys), epochs=150).save(tmp_path, NETWORK)
    trained = CarryoverModel(encoder, model.keys.model, Graph.load(tmp_path, NETWORK))
    for example in examples:
        example.step.scored = tuple(example.step.right)
    scored = answers((example.script for example in examples), model_tracker(trained))
    assert figures(scored)["F1"] > 80


def test_a_wrong_value_counts_against_both_precision_and_recall():
    pairs = [("Oslo", "OSLO"), ("Oslo", "Lima"), ("Oslo", None), ("Oslo", None), (None, None)]
    result = figures([Answer("city", labels(right), labels(given)) for right, given in pairs])
    assert result == pytest.approx({"precision": 50, "recall": 25, "F1": 100 / 3, "accuracy": 40})


@needs_data
def test_the_carry_suite_has_its_defined_size():
    folder = SHARED / "data" / "sgd"
    bot = sgd_scripts.Bot(folder, "dev", sgd_scripts.Naming())
    scripts = (sgd_scripts.script_of(d, bot) for d in sgd.read_dialogues(folder / "dev"))
    right = [step.right[slot] for s in scripts for step in s.steps for slot in step.scored]
    assert (len(right), sum(map(bool, right))) == (4977, 1159)


@needs_data
def test_the_keep_or_drop_suite_has_its_defined_size():
    training, test = multiwoz.read_halves(SHARED / "data" / "multiwoz")
    scripts = map(multiwoz_scripts.script_of, training + test)
    kept = [bool(step.right[slot]) for s in scripts for step in s.steps for slot in step.scored]
    assert (kept.count(True), kept.count(False)) == (187, 88)

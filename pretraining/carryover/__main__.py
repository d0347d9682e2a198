"""Trains the shipped carryover model. It takes about ten minutes on one core."""

import argparse
import random
from collections.abc import Iterator
from pathlib import Path

from pretraining.carryover.batches import encode
from pretraining.carryover.catalogue import Catalogue
from pretraining.carryover.derived import multiwoz_examples, sgd_examples
from pretraining.carryover.scripts import Example
from pretraining.carryover.simulation import simulated_examples
from pretraining.carryover.training import train
from rasa_openslot.carryover.model.decider import NETWORK, SHIPPED
from rasa_openslot.carryover.model.keys import ValueKeys
from rasa_openslot.carryover.model.profiles import TextVectors
from rasa_openslot.resolution.model import KeyModel
from rasa_openslot.text.frozen import FrozenEncoder

_SIMULATED = 42_000
_EPOCHS = 7


def examples(data: Path) -> Iterator[Example]:
    """All training examples."""
    catalogue = Catalogue.read()
    yield from sgd_examples(data / "sgd", catalogue, random.Random(0))
    yield from multiwoz_examples(data / "multiwoz", catalogue, random.Random(0))
    yield from simulated_examples(catalogue, _SIMULATED, random.Random(0))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds sgd/ and multiwoz/")
    parser.add_argument("--output", type=Path, default=SHIPPED)
    parser.add_argument("--leave-out", nargs="*", default=[], help="domains, such as Buses")
    arguments = parser.parse_args()
    arguments.output.mkdir(parents=True, exist_ok=True)
    encoder = FrozenEncoder.fetch()
    vectors = TextVectors(encoder, capacity=None)
    keys = ValueKeys(KeyModel.shipped(encoder), capacity=None)
    kept = (e for e in examples(arguments.data) if e.script.domains.isdisjoint(arguments.leave_out))
    corpus = encode(kept, vectors, keys)
    print(f"{len(corpus.rows)} examples")
    train(corpus, _EPOCHS).save(arguments.output, NETWORK)


if __name__ == "__main__":
    main()

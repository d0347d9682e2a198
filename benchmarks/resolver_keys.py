"""The `keys` suite: for each value in a user turn of SGD's `dev`, choose its slot."""

from argparse import Namespace
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pretraining.key_data import Task, sgd_tasks
from pretraining.sgd import read_schema
from rasa_openslot.resolution.model import Key, KeyModel
from rasa_openslot.text.frozen import FrozenEncoder


class Choice(NamedTuple):
    service: str
    is_right: bool
    kept: int  # keys left by the threshold
    right_one_kept: bool


def dev_tasks(data: Path) -> tuple[list[Task], list[Task]]:
    """The services that `sgd/train` lacks, and those that it has."""
    trained = {service["service_name"] for service in read_schema(data / "sgd/train/schema.json")}
    tasks = sgd_tasks(data / "sgd", "dev")
    return [t for t in tasks if t.name not in trained], [t for t in tasks if t.name in trained]


def choose(
    model: KeyModel, tasks: list[Task], knowledge: bool = True, descriptions: bool = True
) -> Iterator[Choice]:
    for task in tasks:
        keys = [key if descriptions else Key(key.name) for key, *_ in task.keys.values()]
        for labelled in task.mentions:
            mention = replace(labelled.mention, kinds=labelled.kinds if knowledge else ())
            logits = model.logits([mention], keys)[0]
            odds = np.exp(logits - logits.max())
            kept = (odds / odds.sum() >= model.threshold) | (logits == logits.max())
            right = list(task.keys).index(labelled.key)
            yield Choice(task.name, logits.argmax() == right, kept.sum(), kept[right])


def accuracy(choices: list[Choice]) -> str:
    return f"{100 * np.mean([choice.is_right for choice in choices]):.1f}"


def cache_contexts(model: KeyModel) -> None:
    """Encodes each message once, however many settings and models read it."""
    read, contexts = model.streams.context, {}

    def context(mention):  # type: ignore[no-untyped-def]
        plain = replace(mention, kinds=(), attributes=())
        if plain not in contexts:
            contexts[plain] = read(plain)
        return contexts[plain]

    model.streams.context = context  # type: ignore[method-assign]


def run(arguments: Namespace) -> None:
    model = KeyModel.shipped(FrozenEncoder.fetch())
    cache_contexts(model)
    unseen, seen = dev_tasks(arguments.data)
    full = list(choose(model, unseen))
    rows = {
        "unseen services": full,
        "  no knowledge base, WordNet only": list(choose(model, unseen, knowledge=False)),
        "  key names only": list(choose(model, unseen, descriptions=False)),
        **{f"  {task.name}": [c for c in full if c.service == task.name] for task in unseen},
        "services of the training split": list(choose(model, seen)),
    }
    print(f"{'':36}{'spans':>7}{'accuracy':>10}")
    for name, choices in rows.items():
        print(f"{name:36}{len(choices):7}{accuracy(choices):>10}")

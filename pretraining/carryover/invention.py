"""Invents a small domain around two subjects, so that no network can learn the domains by heart."""

import random

from pretraining.carryover.catalogue import Catalogue, Concept, Field, Task

_DETAILS = ("date", "time", "quantity", "amount", "note", "reason", "priority", "email", "duration")
_RESULTS = ("status", "price", "date", "reference", "phone", "person", "rating")


def invented_tasks(catalogue: Catalogue, rng: random.Random) -> list[Task]:
    """Look-ups and transactions on one subject, on another, and on both."""
    people = [concept for concept in catalogue.subjects if concept.kind == "person"]
    main = rng.choice(catalogue.subjects)
    others = people if main.kind != "person" and rng.random() < 0.5 else catalogue.subjects
    second = rng.choice([concept for concept in others if concept is not main])
    plans = [
        (False, [main]),
        (rng.random() < 0.7, [main]),
        (False, [second]),
        (True, rng.sample([main, second], rng.choice([1, 2, 2]))),
    ]
    return [_task(main.name, *plan, catalogue, rng) for plan in plans]


def _task(
    domain: str,
    transaction: bool,
    subjects: list[Concept],
    catalogue: Catalogue,
    rng: random.Random,
) -> Task:
    bank = "person" if subjects[0].kind == "person" else "thing"
    wordings = rng.sample(catalogue.phrases["deeds" if transaction else "questions"][bank], 3)
    topic = next(word for word in wordings[0].split() if word[0] == "*")[1:]
    noun = rng.choice(subjects[0].nouns).replace(" ", "_")
    intents = (topic, f"{topic}_{noun}", f"{noun}_{topic}")
    # Users rarely say the intent's own word, so the other wordings count as its paraphrases.
    requests = tuple(text.replace("*", "") for text in (wordings[0], *wordings))

    def some(names: tuple[str, ...], counts: list[int]) -> list[Field]:
        return [Field(catalogue.concepts[name]) for name in rng.sample(names, rng.choice(counts))]

    fields = (*map(Field, subjects), *some(_DETAILS, [0, 1, 1, 2] if transaction else [0, 0, 0, 1]))
    results = tuple(field for field in some(_RESULTS, [0, 0, 1]) if field not in fields)
    return Task(domain, False, transaction, topic, intents, requests, fields, results)

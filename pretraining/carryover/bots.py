"""Turns a few tasks into a bot's slots, named as one of many kinds of author would."""

import random
from collections import defaultdict
from collections.abc import Sequence

from pretraining.carryover.catalogue import Catalogue, Field, Task
from rasa_openslot.carryover.situation import Slot

_VAGUE_NAMES = ("subject", "query", "thing", "value", "selection", "entity", "term", "choice")
_NUMERIC_KINDS = ("party", "quantity")


class SimulatedBot:
    """The slots of `tasks`. In some bots, tasks that need the same thing share its slot."""

    def __init__(self, tasks: Sequence[Task], catalogue: Catalogue, rng: random.Random) -> None:
        self.intents = {task: rng.choice(task.intents) for task in tasks}
        self.names: dict[tuple[Task, Field], str] = {}
        self.fields: dict[str, Field] = {}
        self.nouns: dict[str, str] = {}
        self.vague: set[str] = set()  # slots whose names say nothing
        self._phrases, self._rng = catalogue.phrases, rng
        self._sharing = rng.choice([0.0, 0.0, 0.6, 1.0])
        self._prefixing = rng.choice([0.0, 0.5, 1.0, 1.0])
        self._clipping = rng.choice([0.0, 0.0, 0.0, 0.25])
        users: dict[str, list[Task]] = defaultdict(list)
        owners: dict[str, Task] = {}
        for task in tasks:
            for field in (*task.fields, *task.results):
                name = self.names[task, field] = self._name(task, field)
                owners.setdefault(name, task)
                users[name] += [task] if field in task.fields else []
        described, entities = rng.random() < 0.3, rng.choice(["none", "own", "common", "common"])
        self.slots = {
            name: self._slot(name, owners[name], users[name], described, entities) for name in users
        }

    @property
    def classes(self) -> dict[str, tuple[str, str]]:
        """Each slot's kind and role."""
        return {name: (field.concept.kind, field.role) for name, field in self.fields.items()}

    def _name(self, task: Task, field: Field) -> str:
        rng = self._rng
        taken = {name for (other, _), name in self.names.items() if other is task}
        twins = [
            name for name, other in self.fields.items() if other == field and name not in taken
        ]
        if twins and rng.random() < self._sharing:
            return twins[0]
        nouns = field.concept.nouns
        noun = field.noun or rng.choice([nouns[0], rng.choice(nouns)])
        text = noun
        if field.role != "plain" and not field.noun:
            text = rng.choice(self._phrases["role_names"][field.role]).replace("N", noun)
        elif field.noun and field.concept.kind in ("person", "venue") and rng.random() < 0.4:
            text += " name"
        vague = field is task.fields[0] and field.role == "plain" and rng.random() < 0.04
        words = [rng.choice(_VAGUE_NAMES)] if vague else text.split()
        words = [w[: rng.choice([3, 4])] if rng.random() < self._clipping else w for w in words]
        prefix = rng.choice([task.topic, task.topic, self.intents[task].split("_")[-1]])
        if prefix not in words and rng.random() < self._prefixing:
            words.insert(0, prefix)
        while "_".join(words) in self.fields:
            words.insert(0, rng.choice([task.topic, task.domain]))
        name = "_".join(words)
        self.fields[name], self.nouns[name] = field, noun
        self.vague |= {name} if vague else set()
        return name

    def _slot(
        self, name: str, owner: Task, users: list[Task], described: bool, entities: str
    ) -> Slot:
        field, rng = self.fields[name], self._rng
        description, entity = "", field.concept.nouns[0].replace(" ", "_")
        if described and name not in self.vague:
            noun = self.nouns[name]
            if field.role != "plain":
                noun = rng.choice(self._phrases["role_names"][field.role][:6]).replace("N", noun)
            words = {"N": noun, "T": owner.topic, "I": self.intents[owner].replace("_", " ")}
            pattern = rng.choice(self._phrases["descriptions"])
            description = " ".join(words.get(word, word) for word in pattern.split())
        if entities == "own" or name in self.vague:
            entity = name
        numeric = field.concept.kind in _NUMERIC_KINDS and rng.random() < 0.3
        return Slot(
            name,
            description,
            type="bool" if field.concept.kind == "flag" else "float" if numeric else "text",
            intents=tuple(self.intents[task] for task in users),
            entities=(entity,) if users and entities != "none" else (),
        )

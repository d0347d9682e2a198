"""Turns a few tasks into a bot's slots, named as one of many kinds of author would."""

import random
import re
from collections import defaultdict
from collections.abc import Sequence

from pretraining.carryover.catalogue import Catalogue, Field, Task
from pretraining.carryover.memory import SUBJECTS
from rasa_openslot.carryover.situation import Slot

_VAGUE_NAMES = ("subject", "query", "thing", "value", "selection", "entity", "term", "choice")
_SUFFIXES = {"identifier": ("id", "no", "number", "ref", "code"), "account": ("id", "type")}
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
        self._clipping = rng.choice([0.0, 0.0, 0.15, 0.4])
        self._described = rng.random() < 0.3
        users: dict[str, list[Task]] = defaultdict(list)
        owners: dict[str, Task] = {}
        for task in tasks:
            for field in (*task.fields, *task.results):
                name = self.names[task, field] = self._name(task, field)
                owners.setdefault(name, task)
                users[name] += [task] if field in task.fields else []
        entities = rng.choice(["none", "none", "own", "own", "common", "common"])
        self.slots = {name: self._slot(name, owners[name], users[name], entities) for name in users}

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
        elif field.concept.kind in SUBJECTS:
            text = self._subject_name(field, noun)
        if self._described and rng.random() < 0.1:  # Only its description says what it is.
            text = rng.choice(_VAGUE_NAMES)
        vague = field is task.fields[0] and field.role == "plain" and rng.random() < 0.04
        words = [rng.choice(_VAGUE_NAMES)] if vague else list(map(self._clipped, text.split()))
        last_word = self.intents[task].split("_")[-1]
        prefix = rng.choices([task.topic, last_word, task.domain], [4, 2, 1.5])[0]
        if prefix not in words and rng.random() < self._prefixing:
            initial = self._clipping and rng.random() < 0.2
            place = len(words) if rng.random() < 0.05 else 0
            words.insert(place, prefix[0] if initial else self._clipped(prefix))
        while "_".join(words) in self.fields:
            words.insert(0, rng.choice([task.topic, task.domain]))
        name = "_".join(words)
        self.fields[name], self.nouns[name] = field, noun
        self.vague |= {name} if vague else set()
        return name

    def _subject_name(self, field: Field, noun: str) -> str:
        kind, draw = field.concept.kind, self._rng.random()
        if draw < 0.12 and kind not in ("venue", "country"):
            bank = "person" if kind == "person" else "thing"
            return self._rng.choice(self._phrases["generic_names"][bank])
        suffix = self._rng.choice(_SUFFIXES.get(kind, ("name", "name", "id")))
        return f"{noun} {suffix}" if draw > 0.75 and " " not in noun else noun

    def _clipped(self, word: str) -> str:
        """Sometimes `cust` or `cstmr` for `customer`."""
        if len(word) < 5 or self._rng.random() >= self._clipping:
            return word
        consonants = word[0] + re.sub("[aeiou]", "", word[1:])
        return self._rng.choice([word[:3], word[:4], word[:4], consonants[:4]])

    def _slot(self, name: str, owner: Task, users: list[Task], entities: str) -> Slot:
        field, rng = self.fields[name], self._rng
        description, entity = "", field.concept.nouns[0].replace(" ", "_")
        if self._described and name not in self.vague:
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

"""Reads the concepts, domains and phrases from which bots and conversations are simulated."""

import random
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

_FOLDER = Path(__file__).parent
_ONSETS = "b br ch d f g gr h j k kl l m n p r s sk st t tr v w z zh"
_VOWELS = "a e i o u a e i o ai ou ie y"
_CODAS = "n r l s m k rg nd sk tz ll ck"


@dataclass(frozen=True, eq=False)
class Concept:
    """A sort of value, such as a colour or an order number."""

    name: str
    kind: str
    prepositions: tuple[str, ...]
    nouns: tuple[str, ...]
    patterns: tuple[str, ...]

    def draw(self, rng: random.Random, variety: int = 80) -> str:
        """One of `variety` values. Few distinct values make for few passes of the encoder."""
        rng = random.Random(f"{self.name}{rng.randrange(variety * len(self.patterns) // 10)}")
        value = re.sub("#", lambda _: rng.choice("123456789"), rng.choice(self.patterns))
        return re.sub(r"\?", lambda _: made_up_name(rng), value)


@dataclass(frozen=True)
class Field:
    """A slot of a task, before an author has named it."""

    concept: Concept
    role: str = "plain"
    noun: str = ""  # in place of the concept's nouns


@dataclass(frozen=True, eq=False)
class Task:
    """Something that a user can ask a bot for."""

    domain: str
    local: bool
    transaction: bool
    topic: str
    intents: tuple[str, ...]
    requests: tuple[str, ...]
    fields: tuple[Field, ...]  # the first is the task's subject
    results: tuple[Field, ...]

    @property
    def is_outing(self) -> bool:
        """Whether it is about being somewhere, or getting there."""
        return self.local or self.domain == "rides"

    @property
    def ends(self) -> tuple[Field, ...]:
        """Its origin and its goal, if it has both."""
        ends = tuple(f for role in ("from", "to") for f in self.fields if f.role == role)
        return ends if len(ends) == 2 and ends[0].concept is ends[1].concept else ()


@dataclass
class Catalogue:
    """All concepts and tasks, and the banks of phrases."""

    concepts: dict[str, Concept]
    tasks: list[Task]
    searches: list[Task]  # with filters, which users refine
    subjects: list[Concept]  # for invented domains
    phrases: dict[str, Any]
    reserved: list[str]

    @classmethod
    def read(cls) -> "Catalogue":
        """The catalogue in the files beside this one."""
        lines = _lines("domains.txt") + _lines("shops.txt")
        own = [line[2:] for line in lines if line[0] == "+"]
        concepts = {c.name: c for c in map(_concept, _lines("concepts.txt") + own)}
        return cls(
            concepts,
            tasks=_tasks("domains.txt", concepts),
            searches=_tasks("shops.txt", concepts),
            subjects=list(map(_concept, _lines("subjects.txt"))),
            phrases=_options(YAML(typ="safe").load(_FOLDER / "phrases.yml")),
            reserved=list(map(_spaced, _lines("reserved.txt"))),
        )

    def is_reserved(self, message: str) -> bool:
        """Whether `message` holds a reserved sentence, or is a reserved single word."""
        words = _spaced(message)
        return any(
            text in words if " " in text.strip() else text == words for text in self.reserved
        )


def _spaced(text: str) -> str:
    return " ".join(["", *re.findall(r"\w+", text.lower()), ""])


def _tasks(name: str, concepts: dict[str, Concept]) -> list[Task]:
    tasks, heading = [], []
    for line in _lines(name):
        if line[0] == "=":
            heading = line.split()
        elif line[0] != "+":
            tasks.append(_task(line, heading[1], "local" in heading, concepts))
    return tasks


def _lines(name: str) -> list[str]:
    lines = (_FOLDER / name).read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def _split(text: str, separator: str) -> tuple[str, ...]:
    return tuple(part.strip() for part in text.split(separator) if part.strip())


def _options(entry: Any) -> Any:
    if isinstance(entry, dict):
        return {name: _options(value) for name, value in entry.items()}
    return _split(entry, ";")


def _concept(line: str) -> Concept:
    name, kind, *lists = _split(line, "|")
    return Concept(name, kind, *(_split(text, ",") for text in lists))


def _task(line: str, domain: str, local: bool, concepts: dict[str, Concept]) -> Task:
    def fields(text: str) -> tuple[Field, ...]:
        parts = (re.findall(r"(\w+):?(\w*)=?(.*)", part)[0] for part in _split(text, ","))
        return tuple(Field(concepts[name], role or "plain", noun) for name, role, noun in parts)

    heading, intents, requests, slots = _split(line, "|")
    mode, topic = heading.split()
    used, _, results = slots.partition(">")
    wording = _split(intents, ","), _split(requests, ";")
    return Task(domain, local, mode == "do", topic, *wording, fields(used), fields(results))


def made_up_name(rng: random.Random) -> str:
    """A word that the encoder cannot know."""
    syllables = (
        rng.choice(_ONSETS.split()) + rng.choice(_VOWELS.split())
        for _ in range(rng.choice([2, 2, 3]))
    )
    return ("".join(syllables) + rng.choice(["", rng.choice(_CODAS.split())])).title()

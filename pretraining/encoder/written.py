"""The written bots (`written/README.md`): reading their patterns, and filling them in."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from pretraining.encoder.sentences import Part, Sentence
from pretraining.encoder.values import TYPES, Values
from rasa_openslot.text.cues import ACTS, NO_VALUES, VALUE_TYPES

FOLDER = Path(__file__).with_name("written")
ANY_BOT = "any bot"
ANSWER_INTENT = "inform"
_ACTS = re.compile(r"(?:(?:{0}), *)*(?:{0}): ".format("|".join(ACTS)))
_CHOICE = re.compile(r"\(([^()]*\|[^()]*)\)")
_BAR = re.compile(r"\|(?![^()]*\))")  # between values, not within a choice
_WEIGHT_OF_CHOICES = 22
_MARK = re.compile(r"\{(!?)(\w+)(?::(from|to))?\}|<(refer|pick|any|slot)\|([^<>]*)>")
_WILDCARDS = ("value", "second")
_WRITTEN_SHARE = {"city": 0.08, "person": 0.6, "place": 0.65, "company": 0.8}


class Entity(NamedTuple):
    """It has `values` of its own, or takes those of the built-in entity `like`."""

    type: str
    values: Sequence[str] = ()
    like: str | None = None


@dataclass
class Bot:
    name: str
    entities: dict[str, Entity] = field(default_factory=dict)


class Pattern(NamedTuple):
    bot: Bot
    intent: str
    acts: frozenset[str]
    text: str


class Written:
    """Every pattern, and the values that fill them."""

    def __init__(self, values: Values, nouns: Mapping[str, Sequence[str]]) -> None:
        """`nouns` are further entities for the wildcards: a kind of thing, and its members."""
        self.patterns: list[Pattern] = []
        self._values, self._added = values, defaultdict[str, list[str]](list)
        for path in sorted(FOLDER.glob("*.txt")):
            self._read(path)
        self.bots = list(
            {id(p.bot): p.bot for p in self.patterns if p.bot.name != ANY_BOT}.values()
        )
        for pattern in self.patterns:
            self._register_built_ins(pattern)
        things = {name: Entity("thing", members) for name, members in nouns.items()}
        self._nouns = Bot("nouns", things)

    @property
    def intents(self) -> set[str]:
        return {pattern.intent for pattern in self.patterns}

    @property
    def slots(self) -> set[str]:
        return {*TYPES, *(name for bot in (*self.bots, self._nouns) for name in bot.entities)}

    def sentence(self, pattern: Pattern, rng: random.Random) -> Sentence:
        """The pattern with one of each choice, and new values."""
        bot, text = pattern.bot, pattern.text
        if bot.name == ANY_BOT:
            bot = self._nouns if rng.random() < 0.2 else rng.choice(self.bots)
            text = _with_wildcards_named(text, bot, rng)
        parts = tuple(self._parts(_chosen(text, rng), bot, rng))
        slots = {*bot.entities, *(part.slot for part in parts if part.slot)}
        # A follow-up has the intent of whatever came before it.
        intent = None if "follow" in pattern.acts else pattern.intent
        acts = {act: act in pattern.acts for act in ACTS}
        acts["deny"] |= pattern.bot.name == ANY_BOT and pattern.intent in ("deny", "cancel")
        return Sentence(parts, "written", intent, tuple(sorted(slots)), acts)

    def bare_answer(self, rng: random.Random) -> Sentence:
        """A value on its own."""
        bot = rng.choice(self.bots)
        name = rng.choice([n for n, entity in bot.entities.items() if entity.type != "text"])
        return self.sentence(Pattern(bot, ANSWER_INTENT, frozenset(), f"{{{name}}}"), rng)

    def value(self, name: str, rng: random.Random, bot: Bot | None = None) -> str:
        """A value of the bot's entity `name`, or of the built-in one."""
        entity = bot.entities.get(name) if bot else None
        name = entity.like or name if entity else name
        own = entity.values if entity and entity.values else self._added.get(name, ())
        share = 1 if entity and entity.values else _WRITTEN_SHARE.get(name, 1)
        if own and rng.random() < share:
            return self._filled(_chosen(rng.choice(own), rng), rng)
        return self._values.draw(name, rng)

    def _filled(self, text: str, rng: random.Random, bot: Bot | None = None) -> str:
        return _MARK.sub(lambda mark: self.value(mark[2], rng, bot), text)

    def _parts(self, text: str, bot: Bot, rng: random.Random) -> Iterator[Part]:
        done = 0
        for mark in _MARK.finditer(text):
            yield Part(text[done : mark.start()], type=("outside",))
            done = mark.end()
            ruled_out, name, direction, kind, words = mark.groups()
            if kind:
                yield Part(self._filled(words, rng, bot), type=(kind,))
                continue
            kind = bot.entities[name].type if name in bot.entities else TYPES[name]
            stance = "ruled_out" if ruled_out else "stated"
            yield Part(self.value(name, rng, bot), name, (kind,), (direction or "none",), (stance,))
        yield Part(text[done:], type=("outside",))

    def _read(self, path: Path) -> None:
        bot, intent = Bot(ANY_BOT), ANSWER_INTENT
        for line in filter(None, map(str.strip, path.read_text(encoding="utf-8").splitlines())):
            head, _, rest = (part.strip() for part in line[1:].partition(":"))
            listed = [value.strip() for value in _BAR.split(rest) if value.strip()]
            if line.startswith("= "):
                bot = Bot(line[2:])
            elif line.startswith("# "):
                intent = line[2:]
            elif re.match(r"\+\w+:", line):
                # A value with choices stands for many.
                self._added[head] += listed * (_WEIGHT_OF_CHOICES if _CHOICE.search(rest) else 1)
            elif re.match(r"@\w+:", line):
                bot.entities[head] = Entity(TYPES[rest], like=rest)
            elif re.match(r"@\w+ \w+:", line):
                name, kind = head.split()
                if kind not in VALUE_TYPES:
                    raise ValueError(f"{path.name}: '{kind}' is no kind of entity, in: {line}")
                bot.entities[name] = Entity(kind, listed)
            else:
                acts = found[0] if (found := _ACTS.match(line)) else ""
                names = frozenset(re.findall(r"\w+", acts))
                self.patterns.append(Pattern(bot, intent, names, line[len(acts) :]))

    def _register_built_ins(self, pattern: Pattern) -> None:
        """The built-in entities that a bot uses are among its slots."""
        if re.search(rf"[{{}}]|<({'|'.join(NO_VALUES)})", _MARK.sub("", pattern.text)):
            raise ValueError(f"A mark cannot be read in: {pattern.text}")
        for name in filter(None, (mark[2] for mark in _MARK.finditer(pattern.text))):
            if name not in pattern.bot.entities and name not in _WILDCARDS:
                if name not in TYPES:
                    raise ValueError(f"The bot '{pattern.bot.name}' has no entity '{name}'.")
                pattern.bot.entities[name] = Entity(TYPES[name], like=name)


def _chosen(text: str, rng: random.Random) -> str:
    while choice := _CHOICE.search(text):
        text = text[: choice.start()] + rng.choice(choice[1].split("|")) + text[choice.end() :]
    return " ".join(text.split())


def _with_wildcards_named(text: str, bot: Bot, rng: random.Random) -> str:
    names = [name for name, entity in bot.entities.items() if entity.type != "text"]
    value, second = rng.sample(names, 2) if len(names) > 1 else (names[0], "date")
    text = re.sub(r"(\{!?)value\b", rf"\g<1>{value}", text)
    text = re.sub(r"(\{!?)second\b", rf"\g<1>{second}", text)
    return text.replace("$slot", value.replace("_", " "))

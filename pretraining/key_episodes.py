"""Training episodes for the key model: a few mentions that choose among the same few keys.

Episodes vary what real bots vary. Keys lose their descriptions, the right key is sometimes absent,
knowledge is missing or misleads, and ordinary words are offered as values.
"""

import random
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from rapidfuzz import fuzz

from pretraining.key_data import (
    Labelled,
    Task,
    balanced,
    hwu_task,
    in_a_frame,
    namesake_task,
    sgd_tasks,
    wordnet_members,
)
from pretraining.key_frames import NEUTRAL
from rasa_openslot.knowledge.wordnet import WordNet
from rasa_openslot.resolution.streams import Key, Mention, Streams
from rasa_openslot.text.names import spell_out, tokens

MENTIONS, KEYS = 16, 12
NO_KEY = ""
_VAGUE_TYPES = ["catalogue", "products", "items", "places", "list", "data"]


class Episode(NamedTuple):
    context: np.ndarray  # [MENTIONS, CONTEXT_ROWS, row]
    features: np.ndarray  # [MENTIONS, FEATURE_ROWS, row]
    keys: np.ndarray  # [KEYS, KEY_ROWS, row]
    links: np.ndarray  # [MENTIONS, KEYS, LINKS]
    labels: np.ndarray  # [MENTIONS, KEYS]
    offered: np.ndarray  # [MENTIONS, KEYS]: False where a key is hidden from a mention


class Corpus(NamedTuple):
    services: list[Task]
    commands: Task
    namesakes: Task
    nouns: dict[str, list[Mention]]  # for a kind, mentions of its members
    names: list[Mention]  # names that could be anything, in sentences that do not tell


def build_corpus(data: Path, wordnet: WordNet) -> Corpus:
    rng = random.Random(0)
    services = sgd_tasks(data / "sgd", "train", ("USER", "SYSTEM"))
    commands = hwu_task(data / "hwu64" / "train.md")
    for task in services:
        task.mentions = balanced(task.mentions, 210, rng)
        alone = rng.sample(task.mentions, len(task.mentions) // 10)
        task.mentions += [replace(one, mention=Mention.of(one.mention.value)) for one in alone]
        task.mentions += _ordinary_words(task, len(task.mentions) // 8, rng)
    commands.mentions = balanced(commands.mentions, 750, rng)
    commands.mentions += _ordinary_words(commands, len(commands.mentions) // 2, rng)
    nouns = {
        kind: [in_a_frame(noun, rng.choice(NEUTRAL)) for noun in rng.sample(members, 5)]
        for kind, members in wordnet_members(wordnet).items()
    }
    named = {one.mention.value for task in services for one in task.mentions if one.kinds}
    names = [in_a_frame(name, rng.choice(NEUTRAL)) for name in rng.sample(sorted(named), 2000)]
    return Corpus(services, commands, namesake_task(sorted(named), rng), nouns, names)


def _ordinary_words(task: Task, count: int, rng: random.Random) -> list[Labelled]:
    found = []
    for text in rng.choices(sorted(task.messages), k=count):
        words = tokens(text)
        run = words[rng.randrange(len(words) or 1) :][: rng.choice([1, 1, 1, 2, 2, 3])]
        if run and all(e <= run[0].start or run[-1].end <= s for s, e in task.messages[text]):
            found.append(Labelled(Mention(text, run[0].start, run[-1].end), NO_KEY))
    return found


class Episodes:
    """Draws episodes at random. `contexts` caches the encoder's work."""

    def __init__(
        self, corpus: Corpus, streams: Streams, contexts: dict[Mention, np.ndarray], seed: int
    ) -> None:
        self._corpus, self._streams, self._contexts = corpus, streams, contexts
        self._rng = random.Random(seed)
        self._kinds = sorted(corpus.nouns)
        self._key_rows = cache(streams.key)
        self._weights = [len(task.mentions) ** 0.5 for task in corpus.services]

    def draw(self, sgd_only: bool = False) -> Episode:
        source = 0 if sgd_only else self._rng.random()
        if source < 0.62:
            return self._from_task(self._rng.choices(self._corpus.services, self._weights)[0])
        if source < 0.8:
            return self._from_task(self._corpus.commands)
        if source < 0.88:
            return self._from_task(self._corpus.namesakes, collisions=0.6)
        return self._from_nouns()

    def _from_task(self, task: Task, collisions: float = 0.08) -> Episode:
        rng = self._rng
        chosen = rng.sample(task.mentions, MENTIONS)
        needed = [one.key for one in chosen if one.key != NO_KEY]
        names = list(dict.fromkeys([*needed, *rng.sample(list(task.keys), len(task.keys))]))[:KEYS]
        wording, bare = rng.choice([0, 0, *range(6)]), rng.random() < 0.35
        keys = [task.keys[name][wording % len(task.keys[name])] for name in names]
        keys = [Key(key.name) if bare or rng.random() < 0.1 else key for key in keys]
        strangers = [Key(kind) for kind in rng.sample(self._kinds, KEYS - len(keys))]
        has_knowledge = rng.random() < 0.65
        mentions, labels = [], []
        for one in chosen:
            kinds = list(one.kinds) if has_knowledge and rng.random() < 0.85 else []
            # Short names collide far more often than long ones.
            chance = 0.6 if one.key == NO_KEY else 0 if " " in one.mention.value else 0.3
            if has_knowledge and rng.random() < max(chance, collisions):
                others = [key for name, key in zip(names, keys, strict=True) if name != one.key]
                kinds.append(rng.choice([*others, *strangers[:2]]).name)
            rng.shuffle(kinds)
            mentions.append((one.mention, replace(one.mention, kinds=tuple(kinds))))
            # The paper's fuzzy labels: a stranger that is the expected key by name counts too.
            labels.append(
                [name == one.key for name in names]
                + [fuzz.ratio(key.name, spell_out(one.key)) >= 90 for key in strangers]
            )
        return self._assemble(mentions, keys + strangers, labels)

    def _from_nouns(self) -> Episode:
        """Values whose key only WordNet, a record's type or a record's category can tell."""
        rng = self._rng
        kinds = rng.sample(self._kinds, KEYS)
        keys = [Key(kind) for kind in kinds]
        keys[0] = Key(rng.choice(["item", "thing", "x", "value"]), f"a kind of {kinds[0]}")
        mentions, labels = [], []
        for kind in rng.choices(kinds, k=MENTIONS):
            source = rng.random()
            plain = rng.choice(self._corpus.nouns[kind] if source < 0.6 else self._corpus.names)
            if source < 0.5:
                mention = plain
            elif source < 0.9:
                kind = kind if source < 0.6 else rng.choice(kinds[1:])
                mention = replace(plain, kinds=(kind + rng.choice(["", "s"]),))
            else:
                mention = replace(plain, kinds=(rng.choice(_VAGUE_TYPES),), attributes=(kind,))
            mentions.append((plain, mention))
            is_member = [source < 0.5 and self._streams.is_a(plain.value, Key(k)) for k in kinds]
            labels.append([k == kind or member for k, member in zip(kinds, is_member, strict=True)])
        return self._assemble(mentions, keys, labels)

    def _assemble(
        self, mentions: list[tuple[Mention, Mention]], keys: list[Key], matches: list[list[bool]]
    ) -> Episode:
        """Each mention comes without its knowledge, as the cache knows it, and with it."""
        streams = self._streams
        for plain, _ in mentions:
            if plain not in self._contexts:
                self._contexts[plain] = streams.context(plain).astype(np.float16)
        context = np.array([self._contexts[plain] for plain, _ in mentions])
        labels = np.array(matches)
        hidden = np.array([[self._rng.random() < 0.1] for _ in mentions]) & labels
        return Episode(
            context,
            np.array([streams.features(m, c) for (_, m), c in zip(mentions, context, strict=True)]),
            np.array([self._key_rows(key) for key in keys]),
            np.array([streams.links(mention, keys) for _, mention in mentions]),
            (labels & ~hidden).astype(np.float32),
            ~hidden,
        )

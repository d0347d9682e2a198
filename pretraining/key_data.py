"""Labelled mentions for the key model, from SGD, HWU64 and WordNet."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pretraining.key_frames import TELLING
from pretraining.sgd import read_dialogues, read_schema
from rasa_openslot.knowledge.wordnet import WordNet
from rasa_openslot.resolution.streams import Key, Mention
from rasa_openslot.text.names import fold

# The plain kind under which a knowledge base files the values of each field of SGD's results.
# A kind never tells a role: directors and actors are people, origins and destinations cities.
_PLAIN_KINDS = {
    "city": "area city city_of_event destination destination_city from_location location origin "
    "origin_city pickup_city to_location where_to",
    "address": "address address_of_location street_address venue_address",
    "person": "actors artist dentist_name directed_by director doctor_name recipient_account_name "
    "recipient_name starring therapist_name",
    "place": "attraction_name event_location pickup_location property_name stylist_name "
    "theater_name venue",
    "station": "destination_station_name from_station origin_station_name to_station",
    "airport": "destination_airport destination_airport_name origin_airport origin_airport_name",
    "restaurant": "restaurant_name",
    "hotel": "hotel_name place_name",
    "film": "movie_name title",
    "song": "song_name",
    "album": "album",
    "event": "event_name",
    "style": "category cuisine genre subcategory",
    "car": "car_name",
}
_KIND_OF_FIELD = {name: kind for kind, names in _PLAIN_KINDS.items() for name in names.split()}
_ANNOTATION = re.compile(r"\[([^\]]+)\]\((\w+)\)")


@dataclass(frozen=True)
class Labelled:
    """A mention, the name of its key, and what a knowledge base says of its value."""

    mention: Mention
    key: str
    kinds: tuple[str, ...] = ()


@dataclass
class Task:
    """Mentions that choose among the same keys. Each key has one or more wordings."""

    name: str
    keys: dict[str, list[Key]]
    mentions: list[Labelled] = field(default_factory=list)
    # Messages with the offsets of all their values: the rest of their words name nothing.
    messages: dict[str, list[tuple[int, int]]] = field(default_factory=dict)


def sgd_tasks(sgd: Path, split: str, speakers: Iterable[str] = ("USER",)) -> list[Task]:
    """One task a service, with every span of `speakers`. A key's first wording is the original."""
    schemas = [read_schema(sgd / split / "schema.json")]
    schemas += [read_schema(path) for path in sorted(sgd.glob(f"sgd_x/v*-{split}-schema.json"))]
    tasks = {
        wordings[0]["service_name"]: _sgd_task(wordings) for wordings in zip(*schemas, strict=True)
    }
    kinds: dict[str, set[str]] = defaultdict(set)
    spans = []
    for dialogue in read_dialogues(sgd / split):
        prompt = ""
        for turn in dialogue["turns"]:
            text, from_user = turn["utterance"], turn["speaker"] == "USER"
            for frame in turn["frames"]:
                for result in frame.get("service_results", ()):
                    for name in _KIND_OF_FIELD.keys() & result.keys():
                        kinds[result[name]].add(_KIND_OF_FIELD[name])
                if turn["speaker"] not in speakers:
                    continue
                task = tasks[frame["service"]]
                offsets = [(span["start"], span["exclusive_end"]) for span in frame["slots"]]
                for span, (start, end) in zip(frame["slots"], offsets, strict=True):
                    mention = Mention(text, start, end, prompt if from_user else "")
                    spans.append((task, mention, span["slot"]))
                if from_user and len(turn["frames"]) == 1:
                    task.messages[text] = offsets
            prompt = text
    by_name: dict[str, set[str]] = defaultdict(set)
    for name, found in kinds.items():
        by_name[fold(name)] |= found
    for task, mention, slot in spans:
        if slot in task.keys:
            known = tuple(sorted(by_name.get(fold(mention.value), ())))
            task.mentions.append(Labelled(mention, slot, known))
    return [task for task in tasks.values() if task.mentions]


def _sgd_task(wordings: tuple[dict[str, Any], ...]) -> Task:
    slots = zip(*(service["slots"] for service in wordings), strict=True)
    keys = {
        versions[0]["name"]: [Key(slot["name"], slot["description"]) for slot in versions]
        for versions in slots
        if not versions[0]["is_categorical"]
    }
    return Task(wordings[0]["service_name"], keys)


def hwu_task(path: Path) -> Task:
    """The short commands of HWU64, whose keys have names only."""
    task = Task("hwu64", {})
    for line in path.read_text(encoding="utf-8").splitlines():
        if not line.startswith("- "):
            continue
        text = _ANNOTATION.sub(r"\1", line[2:])
        task.messages[text] = []
        for found in _ANNOTATION.finditer(line[2:]):
            start = len(_ANNOTATION.sub(r"\1", line[2 : 2 + found.start()]))
            mention, key = Mention(text, start, start + len(found[1])), found[2]
            plain = key.removesuffix("_name")
            task.keys[key] = [Key(key), Key(plain)]
            task.mentions.append(Labelled(mention, key, (plain,) if plain != key else ()))
            task.messages[text].append((mention.start, mention.end))
    return task


def wordnet_members(wordnet: WordNet) -> dict[str, list[str]]:
    """Nouns that could name a key, each with the nouns that are kinds or instances of it."""
    members: dict[int, list[str]] = defaultdict(list)
    for noun in wordnet.nouns():
        if len(noun) > 3 and noun.isascii() and " " not in noun:
            sense = wordnet.senses(noun)[0]
            for kind in wordnet.lineage(sense) - {sense}:
                members[kind].append(noun)
    return {
        name: nouns
        for kind, nouns in sorted(members.items())
        if 12 <= len(nouns) <= 1500
        and " " not in (name := wordnet.name(kind))
        and kind in wordnet.senses(name)
    }


def namesake_task(names: list[str], rng: random.Random) -> Task:
    """Random names in frames that tell their key. Knowledge lists each under that key too."""
    task = Task("namesakes", {words[0]: [Key(word) for word in words] for words in TELLING})
    for words, frames in TELLING.items():
        for name in rng.sample(names, 80):
            mention = in_a_frame(name, rng.choice(frames))
            task.mentions.append(Labelled(mention, words[0], (rng.choice(words),)))
    return task


def in_a_frame(value: str, frame: str) -> Mention:
    return Mention(frame.format(value), frame.index("{}"), frame.index("{}") + len(value))


def balanced(mentions: list[Labelled], limit: int, rng: random.Random) -> list[Labelled]:
    """For each key, up to `limit` mentions that follow a prompt and a third as many others."""
    taken: Counter[tuple[str, bool]] = Counter()
    chosen = []
    distinct = list(dict.fromkeys(mentions))
    for labelled in rng.sample(distinct, len(distinct)):
        answers = bool(labelled.mention.prompt)
        taken[labelled.key, answers] += 1
        if taken[labelled.key, answers] <= (limit if answers else limit // 3):
            chosen.append(labelled)
    return chosen

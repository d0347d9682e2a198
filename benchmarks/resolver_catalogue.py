"""The `catalogue` suite: what knowledge bases that arrive after training do to `snips-700`.

The extractor is trained and run through Rasa once. Each set of knowledge bases then revises those
same parses, so the differences are the resolver's alone.
"""

import csv
import logging
import tempfile
from argparse import Namespace
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from benchmarks.suites import Suite, load_suite
from rasa_openslot.cli.scoring import score, score_gain
from rasa_openslot.knowledge.library import Library
from rasa_openslot.knowledge.sources import Source
from rasa_openslot.resolution.model import KeyModel
from rasa_openslot.resolution.profile import Annotated, Value
from rasa_openslot.resolution.resolver import Resolver
from rasa_openslot.tagging.examples import Example, Span
from rasa_openslot.text.frozen import FrozenEncoder

NAME_LIKE = [
    *["artist", "album", "track", "playlist", "movie_name", "object_name", "entity_name"],
    *["restaurant_name", "city", "poi", "geographic_poi", "location_name"],
]
PIPELINE = [{"name": "WhitespaceTokenizer"}, {"name": "rasa_openslot.OpenSlotExtractor"}]

Parse = dict[str, Any]


def write_catalogue(
    examples: Sequence[Example], folder: Path, slots: Sequence[str] = NAME_LIKE
) -> list[Source]:
    """One file a slot, with every value that it has in `examples`."""
    folder.mkdir()
    for slot in slots:
        names = {e.text[s.start : s.end] for e in examples for s in e.spans if s.entity == slot}
        with (folder / f"{slot}.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([name] for name in ["name", *sorted(names)])
    return [Source(str(folder))]


def unrelated(data: Path) -> list[Source]:
    folder = data / "knowledge"
    return [
        Source(str(folder / "cities"), type="city"),
        Source(str(folder / "companies"), type="company", name_field="Security"),
        Source(str(folder / "films"), type="film", name_field="title"),
        Source(str(folder / "music")),
        Source(str(folder / "music"), type="Album", name_field="Title"),
    ]


def train_resolver(examples: Sequence[Example]) -> Resolver:
    annotated = [
        Annotated(e.text, e.intent, tuple(Value(s.start, s.end, s.entity) for s in e.spans))
        for e in examples
    ]
    return Resolver.train(KeyModel.shipped(FrozenEncoder.fetch()), annotated, {}, Library([], {}))


def extract(suite: Suite, gold: list[Example], archive: Path | None, folder: Path) -> list[Parse]:
    from rasa.core.agent import Agent
    from rasa.utils.log_utils import configure_structlog

    from rasa_openslot.cli.trial import parse_examples, train_nlu

    configure_structlog(logging.WARNING)
    archive = archive or train_nlu({"pipeline": PIPELINE}, suite.train, folder).archive
    return [prediction.parse for prediction in parse_examples(Agent.load(archive), gold)]


def predicted(parses: Sequence[Parse], resolver: Resolver | None = None) -> list[Example]:
    examples = []
    for parse in parses:
        text, intent, entities = parse["text"], parse["intent"]["name"], parse["entities"]
        entities = resolver.resolve(text, intent, entities) if resolver else entities
        spans = tuple(Span(entity["start"], entity["end"], entity["entity"]) for entity in entities)
        examples.append(Example(text, intent, spans))
    return examples


def only(slots: Collection[str] | None, examples: Sequence[Example]) -> list[Example]:
    return [
        replace(e, spans=tuple(s for s in e.spans if slots is None or s.entity in slots))
        for e in examples
    ]


def run(arguments: Namespace) -> None:
    suite = load_suite("snips-700", arguments.data)
    gold = getattr(suite, arguments.split)
    with tempfile.TemporaryDirectory() as scratch:
        parses = extract(suite, gold, arguments.archive, Path(scratch))
        snips = load_suite("snips", arguments.data)
        catalogue = write_catalogue([*snips.train, *snips.dev, *snips.test], Path(scratch) / "all")
        # It lists every training value, so it looks complete, and lacks most new ones.
        stale = write_catalogue(snips.train, Path(scratch) / "stale")
        settings = [
            ("complete catalogue, name-like slots", Library.read(catalogue), NAME_LIKE),
            ("catalogue of the training split, name-like slots", Library.read(stale), NAME_LIKE),
            ("unrelated knowledge bases, all slots", Library.read(unrelated(arguments.data)), None),
            ("no knowledge base, all slots", Library([], {}), None),
        ]
    resolver, alone = train_resolver(suite.train), predicted(parses)
    for name, library, slots in settings:
        revised = predicted(parses, resolver.with_library(library))
        right, old, new = (only(slots, examples) for examples in (gold, alone, revised))
        print(name)
        for label, scores in {
            "extractor alone": score(right, old, suite.train),
            "with the resolver": score(right, new, suite.train),
            "gain": score_gain(right, old, new, suite.train),
        }.items():
            print(f"  {label:20}slot F1 {scores.slot_f1!s:24}unseen-value F1 {scores.unseen_f1}")

"""The `values` suite: NLU++'s dates, times, numbers and amounts, read from their gold spans."""

import argparse
import json
import statistics
import time
from collections import Counter
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

from rasa_openslot.resolution.values.options import ValueOptions
from rasa_openslot.resolution.values.reader import ValueReader

FOLDS = {"dev": range(12), "test": range(12, 20)}
KINDS = {
    **dict.fromkeys(("date", "date_from", "date_to"), "date"),
    **dict.fromkeys(("time", "time_from", "time_to"), "time"),
    "number": "number",
    "amount_of_money": "money",
}
# The set's authors are British.
OPTIONS = ValueOptions.parse(KINDS, "UTC", "en_GB", "2022-03-15T09:00")
AMBIGUOUS = "ambiguous"


class Case(NamedTuple):
    text: str
    entities: list[dict[str, Any]]
    labels: list[Any]


def messages(data: Path, split: str) -> Iterator[Case]:
    for fold in FOLDS[split]:
        for row in json.loads((data / f"nlupp/banking/fold{fold}.json").read_bytes()):
            slots = row.get("slots", {})
            names = [
                name for name in slots if name in KINDS and slots[name].get("value") is not None
            ]
            entities = [_entity(name, row["text"], *slots[name]["span"]) for name in names]
            if entities:
                yield Case(row["text"], entities, [slots[name]["value"] for name in names])


def spans_alone(cases: list[Case]) -> Iterator[Case]:
    for case in cases:
        for entity, label in zip(case.entities, case.labels, strict=True):
            words = entity["value"]
            yield Case(words, [_entity(entity["entity"], words, 0, len(words))], [label])


def _entity(name: str, text: str, start: int, end: int) -> dict[str, Any]:
    return {"entity": name, "start": start, "end": end, "value": text[start:end]}


def outcome(entity: dict[str, Any], label: Any) -> str:
    """An amount is right only with its currency, and `ambiguous` only if it is marked."""
    if entity.get("unknown"):
        return "right" if label == AMBIGUOUS else "unknown"
    kind, found = KINDS[entity["entity"]], entity["value"]
    if not isinstance(label, dict):
        is_right = found == label
    elif kind == "money":
        unit = entity["additional_info"]["unit"] or AMBIGUOUS
        is_right = (found, unit) == (label["amount"], label["currency"])
    elif kind == "time":
        is_right = found == f"{label['hour']:02}:{label['minute']:02}"
    else:
        day = date.fromisoformat(found)
        is_right = label == {"day": day.day, "month": day.month, "year": day.year}
    return "right" if is_right else "wrong"


def run(arguments: argparse.Namespace) -> None:
    reader = ValueReader(OPTIONS, "en")
    cases = list(messages(arguments.data, arguments.split))
    print(
        "| Read from | Kind | Values | Right | Unknown | Wrong, unmarked | Median / p99, CPU ms |"
    )
    print("| --- | --- | --- | --- | --- | --- | --- |")
    for title, suite in (("Span alone", list(spans_alone(cases))), ("Whole message", cases)):
        results = []
        for text, entities, labels in suite:
            started = time.process_time()
            read = reader.read(text, entities)
            cost = (time.process_time() - started) * 1000 / len(entities)
            for entity, label in zip(read, labels, strict=True):
                results.append((KINDS[entity["entity"]], outcome(entity, label), cost))
        for kind in ("all", *dict.fromkeys(KINDS.values())):
            rows = [row for row in results if kind in ("all", row[0])]
            counts, costs = Counter(row[1] for row in rows), sorted(row[2] for row in rows)
            shares = (f"{100 * counts[n] / len(rows):.1f}" for n in ("right", "unknown", "wrong"))
            speed = f"{statistics.median(costs):.2f} / {costs[len(costs) * 99 // 100]:.2f}"
            print(f"| {title} | {kind} | {len(rows)} | {' | '.join(shares)} | {speed} |")

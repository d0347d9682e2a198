"""Reads a file of short, model-labelled conversations as scripts.

    = intent: slot slot; form_intent!: slot; sources: slot     a bot, and a new conversation
    > intent | message | slot=value, ... | slot=value, ...     a turn, and what its action sets
    ? intent | message | slot=value, ... | slot=value, slot=   a turn to judge, and what is right

A `?` turn follows the `>` turns above it, and is no part of the conversation after it.
"""

from collections.abc import Iterator
from pathlib import Path

from pretraining.carryover.scripts import Script, Step, labels
from rasa_openslot.carryover.situation import Slot


def read_conversations(path: Path) -> Iterator[Script]:
    """A script for each turn to judge."""
    slots: dict[str, Slot] = {}
    forms: set[str] = set()
    steps: list[Step] = []
    for line in path.read_text(encoding="utf-8").splitlines():
        mark, text = line[:1], line[2:]
        if mark == "=":
            (slots, forms), steps = _bot(text), []
        elif mark in (">", "?"):
            intent, message, stated, after = (part.strip() for part in f"{text}|".split("|")[:4])
            form = intent in forms
            rerun = form and any(step.intent == intent for step in steps)
            step = Step(message, intent, _values(stated), form=form, rerun=rerun)
            if mark == ">":
                step.offered = list(_values(after).items())
                steps.append(step)
            else:
                step.right = {name: labels(value or None) for name, value in _values(after).items()}
                step.scored = tuple(step.right)
                yield Script(slots, [*steps, step])


def _bot(text: str) -> tuple[dict[str, Slot], set[str]]:
    users: dict[str, tuple[str, ...]] = {}
    forms = set()
    for entry in text.split("; "):
        heading, names = entry.split(": ")
        intent = heading.rstrip("!")
        forms |= {intent} if heading.endswith("!") else set()
        for name in names.split():
            users[name] = users.get(name, ()) + (() if intent == "sources" else (intent,))
    return {name: Slot(name, intents=intents) for name, intents in users.items()}, forms


def _values(text: str) -> dict[str, str]:
    return dict(pair.split("=") for pair in text.split(", ") if pair)

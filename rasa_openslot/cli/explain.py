"""`openslot explain`: show, turn by turn, what the bot found and what it did with its slots."""

import argparse
import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from rasa.model import get_latest_model
from rasa.utils.endpoints import EndpointConfig, read_endpoint_config
from rich.table import Column, Table
from rich.text import Text

from rasa_openslot.cli.pages import pieces, write_page
from rasa_openslot.cli.sources import Model, NoActionServer, read_tracker
from rasa_openslot.cli.terminal import console, literal, say
from rasa_openslot.cli.timeline import Conversation, Turn, build_turns
from rasa_openslot.errors import OpenSlotError

_FILE_OPTIONS = {".json": "--tracker", ".yml": "--story", ".yaml": "--story"}
_OUTCOME_STYLES = {"keep": "bold blue", "carry": "bold green", "drop": "bold yellow"}


def run(arguments: argparse.Namespace) -> None:
    _check(arguments)
    tracker = read_tracker(arguments.tracker) if arguments.tracker else None
    archive = _find_archive(arguments.model, required=tracker is None)
    server = _action_server(arguments.endpoints)
    notes = []
    model = None
    if archive:
        say(f"Loading {archive}...", "dim")
        model = Model(archive, server)
        if model.policy is None:
            notes.append("This model has no CarryoverPolicy, so it judges no slot.")
    else:
        notes.append("A tracker records carries and drops. To see the keeps too, give --model.")

    conversations = []
    if tracker:
        title, events = tracker
        turns = model.turns(events) if model else build_turns(events, None)
        conversations.append(_show(title, turns))
    elif model and arguments.story:
        for story in model.stories(arguments.story, arguments.name):
            conversations.append(_show(story.title, story.turns))
    elif model:
        conversations.append(_show("Typed messages", model.talk(_batches(arguments.messages))))

    if isinstance(server, NoActionServer) and server.skipped:
        skipped = ", ".join(sorted(server.skipped))
        notes.append(f"These custom actions were not run: {skipped}. --endpoints runs them.")
    say()
    for note in notes:
        say(note)
    if any(conversation.turns for conversation in conversations):
        context = {"conversations": conversations, "notes": notes, "archive": archive}
        write_page(arguments.html, "explain.html", **context)
        say(f"Timeline: {arguments.html}")


def _check(arguments: argparse.Namespace) -> None:
    if arguments.messages and (arguments.story or arguments.tracker):
        raise OpenSlotError("Give messages, --story or --tracker, but only one of them.")
    if arguments.name and not arguments.story:
        raise OpenSlotError("--name chooses among stories, so it needs --story.")
    for path in (arguments.story, arguments.tracker, arguments.model, arguments.endpoints):
        if path and not path.exists():
            raise OpenSlotError(f"{path} does not exist.")
    for message in arguments.messages:
        option = _FILE_OPTIONS.get(Path(message).suffix)
        if option and os.path.isfile(message):
            raise OpenSlotError(f"{message} is a file, not a message. Put {option} before it.")


def _find_archive(given: Path | None, required: bool) -> Path | None:
    if given and given.is_file():
        return given
    folder = given or Path("models")
    if folder.is_dir() and (latest := get_latest_model(str(folder))):
        return Path(latest)
    if required or given:
        raise OpenSlotError(f"There is no model in {folder}/. Run `rasa train`, or give --model.")
    return None


def _action_server(endpoints: Path | None) -> EndpointConfig:
    if endpoints is None:
        return NoActionServer()
    server = read_endpoint_config(str(endpoints), "action_endpoint")
    if server is None:
        raise OpenSlotError(f"{endpoints} has no `action_endpoint`. Add one, or drop --endpoints.")
    return server


def _batches(messages: list[str]) -> Iterable[list[str]]:
    """All the messages at once, unless someone is waiting for each answer."""
    if messages:
        return [messages]
    if not sys.stdin.isatty():
        return [list(_typed(""))]
    say("Type messages. /stop or Ctrl-D ends and writes the timeline.", "dim")
    return ([line] for line in _typed("\nyou> "))


def _typed(prompt: str) -> Iterator[str]:
    try:
        while (line := input(prompt).strip()) != "/stop":
            if line:
                yield line
    except (EOFError, KeyboardInterrupt):
        return


def _show(title: str, turns: Iterable[Turn]) -> Conversation:
    say()
    say(title, "bold underline")
    conversation = Conversation(title, [])
    for number, turn in enumerate(turns, start=1):
        conversation.turns.append(turn)
        table = Table.grid(
            Column(justify="right", width=9), Column(overflow="fold"), padding=(0, 2)
        )
        said = Text(style="bold")
        for text, mark in pieces(turn.text, turn.marks):
            said += literal(text, "cyan underline" if mark else "")
        table.add_row(literal(number, "bold"), said)
        for label, style, text in _rows(turn):
            table.add_row(literal(label, style), literal(text))
        say()
        console.print(table)
    return conversation


def _rows(turn: Turn) -> Iterator[tuple[str, str, str]]:
    """A label, its style and a text for each line of a turn."""
    yield "intent", "dim", f"{turn.intent}{_confidence(turn.confidence)} {turn.best_guess}"
    for entity in turn.entities:
        yield "entity", "cyan", entity.statement + _confidence(entity.confidence)
        if keys := [f"{each['key']} {each['score']:.2f}" for each in entity.keys]:
            yield "keys", "dim", ", ".join(keys)
        if entity.match:
            yield "knowledge", "dim", f"{entity.match}\n{entity.attributes}".strip()
    if turn.filled:
        yield "fills", "dim", ", ".join(turn.filled)
    for slot, ruling in turn.rulings.items():
        outcome, confidence = ruling.decision.outcome, _confidence(ruling.decision.confidence)
        yield outcome, _OUTCOME_STYLES[outcome], f"{slot} {ruling.effect}{confidence}"
        yield "because", "dim", ruling.reason
    yield from (("mismatch", "bold red", problem) for problem in turn.problems)
    if turn.actions:
        yield "actions", "dim", ", ".join(turn.actions)
    yield from (("bot", "dim", reply) for reply in turn.replies)
    yield from (("then", "dim", milestone) for milestone in turn.milestones)


def _confidence(confidence: float | None) -> str:
    return "" if confidence is None else f" ({confidence:.2f})"

"""Parsing JSON and YAML.

The libraries' YAML loaders either turn `007` into 7 or leave `<<` and `true` as text, none bounds
what aliases expand to, and Rasa makes ruamel.yaml's replace `${NAME}` from the environment.
"""

import io
import json
from pathlib import Path
from typing import Any

import yaml

from rasa_openslot.knowledge.unreadable import MAX_DEPTH, Unreadable, too_deep


class Row(dict[str, Any]):
    """A record's fields, and the line on which they start."""

    line: int | None = None


def parse_json(path: Path, text: str, first_line: int = 1) -> Any:
    try:
        return _JSON.decode(text)
    except json.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        raise Unreadable(path, line, f"{error.msg}. Mend the JSON there.") from error
    except (RecursionError, ValueError) as error:
        raise too_deep(path, first_line) from error


_JSON = json.JSONDecoder(parse_constant=lambda _: None)


def parse_yaml(path: Path, text: str) -> Any:
    """The document, with every mapping a `Row`. `007`, `no` and `1.10` stay text."""
    try:
        return _build(path, text)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or "this is not text"
        raise Unreadable(
            path, mark.line + 1 if mark else 1, f"{problem}. Mend the YAML."
        ) from error


def _build(path: Path, text: str) -> Any:
    """Builds values from the parser's events, which lets depth and expansion be bounded."""
    documents: list[Any] = []
    open_nodes: list[tuple[Any, list[Any], int]] = []  # start event, children, size at the start
    anchors: dict[str, tuple[Any, int]] = {}
    size = 0
    value: Any
    for event in yaml.parse(io.StringIO(text), getattr(yaml, "CBaseLoader", yaml.BaseLoader)):
        line, start, size_before = event.start_mark.line + 1, event, size
        if isinstance(event, yaml.CollectionStartEvent):
            open_nodes.append((event, [], size))
            size += 1
            if len(open_nodes) > MAX_DEPTH:
                raise too_deep(path, line)
            continue
        if isinstance(event, yaml.CollectionEndEvent):
            start, value, size_before = open_nodes.pop()
            if isinstance(event, yaml.MappingEndEvent):
                value = _row(value, start.start_mark.line + 1)
        elif isinstance(event, yaml.ScalarEvent):
            value = event.value if event.style else _plain_scalar(event.value)
            size += 1 + len(event.value)
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in anchors:
                raise Unreadable(path, line, f"*{event.anchor} is not defined above. Define it.")
            value, alias_size = anchors[event.anchor]
            size += alias_size
            if size > 100 * len(text):
                raise too_deep(path, line)
        else:
            continue
        if start.anchor:
            anchors[start.anchor] = value, size - size_before
        (open_nodes[-1][1] if open_nodes else documents).append(value)
    documents = [document for document in documents if document is not None]
    return documents[0] if len(documents) == 1 else documents or None


def _row(children: list[Any], line: int) -> Row:
    row = Row(zip(map(str, children[::2]), children[1::2], strict=True))
    merged = row.pop("<<", [])
    for defaults in merged if isinstance(merged, list) else [merged]:
        if isinstance(defaults, dict):
            row = Row({**defaults, **row})
    row.line = line
    return row


def _plain_scalar(text: str) -> Any:
    """A number or truth value only if it would be written back just as it is."""
    if text in ("", "~"):
        return None
    try:
        value = _JSON.decode(text)
    except ValueError:
        return text
    return value if json.dumps(value) == text else text

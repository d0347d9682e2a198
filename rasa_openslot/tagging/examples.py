"""Labelled messages."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Span:
    """The value `text[start:end]` and what it is."""

    start: int
    end: int
    entity: str
    role: str | None = None
    group: str | None = None


@dataclass(frozen=True)
class Example:
    """A message with its labels. `asked` is the slot that a form had just asked for."""

    text: str
    intent: str | None
    spans: tuple[Span, ...] = ()
    asked: str | None = None

"""The errors of a knowledge base: each gives the file, the line and the cure."""

from collections.abc import Sequence
from pathlib import Path

from rasa_openslot.errors import OpenSlotError

MAX_DEPTH = 20


class Unreadable(OpenSlotError):
    """A knowledge base that cannot be understood."""

    def __init__(self, origin: Path | str, line: int | None, problem: str) -> None:
        where = f", line {line}" if line else ""
        super().__init__(f"Knowledge base '{origin}'{where}: {problem}")


def no_name_field(
    origin: Path | str, line: int | None, wanted: str, found: Sequence[str]
) -> Unreadable:
    fields = ", ".join(repr(field[:30]) for field in found[:12]) or "none"
    return Unreadable(
        origin,
        line,
        f"there is no field '{wanted}' (found: {fields}). Add it, or say which field holds the "
        "names with `name_field` in this entry of `knowledge_bases`.",
    )


def too_deep(origin: Path | str, line: int | None) -> Unreadable:
    problem = f"a value is huge, or nested more than {MAX_DEPTH} deep. Flatten the records."
    return Unreadable(origin, line, problem)


def not_utf8(origin: Path | str, line: int | None) -> Unreadable:
    problem = 'the text is not UTF-8. Save the file as UTF-8; Excel\'s "Unicode Text" is UTF-16.'
    return Unreadable(origin, line, problem)

"""Reading a component's options into a dataclass."""

import dataclasses
import difflib
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

from rasa_openslot.errors import OpenSlotError

Options = TypeVar("Options")


def closest(name: object, known: Iterable[str]) -> str | None:
    """The known name that is most like `name`, or None if none is known."""
    matches = difflib.get_close_matches(str(name).lower(), list(known), n=1, cutoff=0)
    return matches[0] if matches else None


def parse_options(options_type: type[Options], given: Mapping[str, Any], owner: str) -> Options:
    """Build the dataclass `options_type`, refusing any option that it lacks."""
    known = [field.name for field in dataclasses.fields(options_type) if field.init]  # type: ignore[arg-type]
    for name in given:
        if name not in known:
            raise OpenSlotError(
                f"{owner} has no option '{name}'. Did you mean '{closest(name, known)}'? "
                f"Its options are: {', '.join(known)}."
            )
    return options_type(**given)

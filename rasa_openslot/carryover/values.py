"""Comparing slot values, and fitting them to a slot's type."""

import math
from collections.abc import Hashable
from decimal import Decimal
from typing import Any

from rasa_openslot.carryover.bot import SlotSpec

ANY_VALUE = "filled"  # how Rasa reads a slot that a story gives by name only
BLANK = (None, "", ())  # the identities of a slot that holds nothing; `0` and `False` are values


def identity(value: Any) -> Hashable:
    """Equal for values that differ only in letter case, or as 4, 4.0, "4" and ["4"] do."""
    if isinstance(value, str):
        return value.strip().casefold()
    if isinstance(value, list):
        return identity(value[0]) if len(value) == 1 else tuple(map(identity, value))
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return None if value is None else str(value).casefold()


def same(one: Any, other: Any) -> bool:
    return one == other or identity(one) == identity(other)


def agrees(claimed: Any, actual: Any) -> bool:
    """Whether a value is the one that a story claims."""
    if claimed is None or actual is None:
        return claimed is actual
    return same(claimed, actual) or same(claimed, ANY_VALUE) or same(actual, ANY_VALUE)


def fitted(value: Any, slot: SlotSpec, source_type: str) -> Any:
    """The value as `slot` would hold it, or None if it does not fit."""
    if slot.type == "any":
        return value
    if slot.type == "list":
        return value if isinstance(value, list) else [value]
    if slot.type not in ("text", "categorical", "float", "bool"):
        return value if source_type == slot.type else None  # the author's own slot class
    if isinstance(value, list) and len(value) == 1:
        value = value[0]
    if not isinstance(value, str | int | float):
        return None
    if slot.type == "categorical":
        return next((allowed for allowed in slot.allowed if same(allowed, value)), None)
    if slot.type == "bool":
        return {"true": True, "false": False}.get(str(value).lower())
    if isinstance(value, bool):
        return None
    return str(value) if slot.type == "text" else _number(value, slot.bounds)


def _number(value: str | float, bounds: tuple[float, float] | None) -> float | None:
    try:
        number = float(value)
    except (ValueError, OverflowError):
        return None
    low, high = bounds or (-math.inf, math.inf)
    if not (math.isfinite(number) and low <= number <= high):
        return None
    # A float cannot hold all the digits of a long reference number.
    return int(Decimal(value)) if number.is_integer() else number

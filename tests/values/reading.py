"""Reading marked-up messages at 09:00 on Tuesday, 5 January 2027."""

import re
from functools import cache

from rasa_openslot.resolution.message import Turn
from rasa_openslot.resolution.values.options import KINDS, ValueOptions
from rasa_openslot.resolution.values.reader import ValueReader

NOW = "2027-01-05T09:00"
UNKNOWN = "?"
VALUES = {kind: kind for kind in KINDS} | {"check_in": "date", "check_out": "date"}
_MARKUP = re.compile(r"\[([^\]]*)\]\((\w+)(?::(\w+))?\)")


@cache
def reader(language="en", locale=None, timezone="UTC", now=NOW):
    return ValueReader(ValueOptions.parse(VALUES, timezone, locale, now), language)


def parse(marked):
    """`[Friday](date:arrival)` is the entity `date` with the role `arrival`."""
    entities = []
    for found in _MARKUP.finditer(marked):
        start = len(_MARKUP.sub(r"\1", marked[: found.start()]))
        entity = {"entity": found[2], "start": start, "end": start + len(found[1])}
        entities.append(entity | {"value": found[1]} | ({"role": found[3]} if found[3] else {}))
    return _MARKUP.sub(r"\1", marked), entities


def shown(entity):
    """The value, followed by any currency or alternative."""
    if entity.get("unknown"):
        return UNKNOWN
    info = entity.get("additional_info")
    return (entity["value"], *info.values()) if info else entity["value"]


def read(marked, turn=None, **options):
    return [shown(entity) for entity in reader(**options).read(*parse(marked), turn or Turn())]


def entity_of(kind, text, **options):
    entity = {"entity": kind, "start": 0, "end": len(text), "value": text}
    return reader(**options).read(text, [entity])[0]


def value_of(kind, text, **options):
    return shown(entity_of(kind, text, **options))

"""A sentence to pretrain on. Labels are sets, since a source often settles only part of one."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from rasa_openslot.text.cues import NO_VALUES


class Part(NamedTuple):
    """A stretch of a sentence. For each word cue, it lists the choices that may be right.

    An empty list leaves the cue open. `slot` is the name that the source itself gives a value.
    """

    text: str
    slot: str | None = None
    type: tuple[str, ...] = ()
    direction: tuple[str, ...] = ()
    stance: tuple[str, ...] = ()

    @property
    def is_value(self) -> bool:
        return bool(self.type) and self.type[0] not in NO_VALUES


@dataclass(frozen=True)
class Sentence:
    """`slots` are all that its source could have labelled; without any, it teaches no slots.

    Its intent competes with the others of its `source`. `acts` holds those that are known.
    """

    parts: tuple[Part, ...]
    source: str = ""
    intent: str | None = None
    slots: tuple[str, ...] = ()
    acts: Mapping[str, bool] = field(default_factory=dict)

    @property
    def text(self) -> str:
        return "".join(part.text for part in self.parts)

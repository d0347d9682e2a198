"""Made-up messages in which only the words before a value tell its role.

A dozen examples put their roles in one order, behind two or three prepositions. Left at that, a
network learns the order.
"""

import random
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from rasa_openslot.tagging.examples import Example, Span
from rasa_openslot.tagging.labels import Kind
from rasa_openslot.tagging.values import EntityProfile
from rasa_openslot.text.names import spell_out

NAMED = 0.6  # the role's own name leads a value in, and not the words of an example
_SHORTEST_STEM, _LONGEST_ENDING = 5, 3
_LEAD_WORDS = 2


class RoleWriter:
    """Sets values in any order before or after a request that has no values of its own."""

    def __init__(
        self,
        examples: Sequence[Example],
        profiles: Mapping[str, EntityProfile],
        vocabulary: Sequence[str],
        english: bool,
    ) -> None:
        self._profiles = profiles
        self._requests: dict[str | None, list[Example]] = defaultdict(list)
        self._kinds: dict[str | None, list[Kind]] = defaultdict(list)
        self._leads: dict[Kind, list[str]] = defaultdict(list)
        for example in examples:
            with_roles = [span for span in example.spans if span.role and not span.group]
            if not example.spans:
                self._requests[example.intent].append(example)
            for span in with_roles:
                self._kinds[example.intent].append(Kind.of(span))
                # In other languages, the word that tells a role may as well follow the value.
                if english and (lead := _lead(example, span)):
                    self._leads[Kind.of(span)].append(lead)
        roles = {kind.role or "" for kinds in self._kinds.values() for kind in kinds}
        self._forms = {role: _forms(spell_out(role) or role, vocabulary) for role in roles}

    def can_write(self, intent: str | None) -> bool:
        return bool(self._kinds.get(intent) and self._requests.get(intent))

    def write(self, intent: str | None, rng: random.Random) -> Example:
        """A message of this intent, with one or two of its roles."""
        request = rng.choice(self._requests[intent])
        kinds = dict.fromkeys(rng.choices(self._kinds[intent], k=3))
        opening = request.text.rstrip(".?! ")
        comes_first = rng.random() < 0.7
        text, spans = opening * comes_first, []
        for kind in list(kinds)[:2]:
            text += rng.choice((" ", ", ")) * bool(text) + self._lead_in(kind, rng) + " "
            value = rng.choice(self._profiles[kind.entity].distinct)
            spans.append(Span(len(text), len(text) + len(value), *kind))
            text += value
        text += "" if comes_first else f", {opening}"
        return replace(request, text=text, spans=tuple(spans))

    def _lead_in(self, kind: Kind, rng: random.Random) -> str:
        if self._leads[kind] and rng.random() > NAMED:
            return rng.choice(self._leads[kind])
        name, *relatives = self._forms[kind.role or ""]
        if relatives and rng.random() < 0.5:
            return rng.choice(relatives)
        return name + rng.choice(("", "", ":", f" {spell_out(kind.entity)}".rstrip()))


def _lead(example: Example, span: Span) -> str:
    """The last words between a value and whatever value or comma precedes it."""
    start = max((other.end for other in example.spans if other.end <= span.start), default=0)
    words = example.text[start : span.start].rpartition(",")[2].split()
    return " ".join(words[-_LEAD_WORDS:])


def _forms(name: str, vocabulary: Sequence[str]) -> list[str]:
    """A role's name, then the words that share its stem: `arrival`, `arrive`, `arriving`."""
    stem = name[: max(_SHORTEST_STEM, len(name) - _LONGEST_ENDING)]
    related = (word for word in vocabulary if len(stem) >= _SHORTEST_STEM and word.startswith(stem))
    return [name, *(w for w in related if w != name and len(w) <= len(stem) + _LONGEST_ENDING)]

"""Composes a user's message from a task's requests and the banks of phrases."""

import random
import re
from collections.abc import Sequence
from dataclasses import dataclass

from pretraining.carryover.catalogue import Catalogue, Field, Task

PLACES = ("city", "country", "area", "address", "venue")
_BANKS = {
    **dict.fromkeys(PLACES, "place"),
    **dict.fromkeys(("item", "identifier", "account"), "thing"),
    **dict.fromkeys(("phone", "email"), "person"),
    **{kind: kind for kind in ("date", "time", "party", "money", "person")},
}
_PLACE_PREPOSITIONS = {
    "from": (*["from"] * 8, "leaving", "out of", "departing", "starting at", "pick me up at"),
    "to": (*["to"] * 8, "for", "for", "into", "towards", "arriving at", "drop me at"),
}
_WISH = re.compile(r"^(?:I (?:want|need)|I'd like|can (?:I|you))(?: to)? ")
_PREPOSITIONS = {
    "from": ("from", "from", "out of"),
    "to": ("to", "to", "into"),
    "end": ("until", "back on", "to"),
}


@dataclass(frozen=True)
class Mention:
    """Words about one field. `P` in them stands for a preposition."""

    field: Field
    words: str
    bank: str = ""  # of phrases, for a reference or a rejection

    @property
    def clause(self) -> bool:
        """Whether it stands apart from the request: "..., same colour"."""
        return self.bank == "clause"


class Writer:
    """Writes messages."""

    def __init__(self, catalogue: Catalogue, rng: random.Random) -> None:
        self._phrases, self._rng = catalogue.phrases, rng

    def pick(self, bank: str) -> str:
        """A phrase of a top-level bank."""
        return self._rng.choice(self._phrases[bank])

    def value(self, field: Field, value: str, noun: str) -> Mention:
        """The value itself."""
        bare = field.concept.kind in ("party", "quantity", "identifier", "flag")
        if self._rng.random() < (0.45 if bare else 0.04):
            value = f"{value} {noun}" if field.concept.kind == "party" else f"{noun} {value}"
        return Mention(field, f"P {value}")

    def reference(
        self, stance: str, field: Field, noun: str, old: str, topic: str = "", bank: str = ""
    ) -> Mention:
        """Words that refer back (`same`) or reject (`other`), naming a task's `topic` if given."""
        rng, banks = self._rng, self._phrases[stance]
        if stance == "other" and not bank and rng.random() < 0.1:
            denied = self.reference("same", field, noun, old)
            if not denied.clause:
                return Mention(field, self.pick("denials").replace("R", denied.words), "clause")
        own = _BANKS.get(field.concept.kind, "any")
        if field.concept.name == "period" or (field.role == "end" and not bank):
            own = "any"
        if field.role in ("from", "to") and (own == "place" or rng.random() < 0.15):
            own = field.role
        if topic:
            bank = "named_place" if field.concept.kind in ("address", "venue") else "named"
            if field.concept.kind in ("city", "area") and rng.random() < 0.5:
                bank = "named_town" if field.role == "plain" else "named_place"
        chosen = bank or rng.choices([own, "any", "clause"], [6, 2, 1.5])[0]
        if field.role in ("from", "end") and chosen == "clause":
            noun = rng.choice(self._phrases["role_names"][field.role][:6]).replace("N", noun)
        elif not field.noun and rng.random() < 0.5:
            noun = rng.choice(field.concept.nouns[:5])
        words = {"N": noun, "Ns": f"{noun}s", "V": old, "T": topic}
        text = " ".join(words.get(word, word) for word in rng.choice(banks[chosen]).split())
        return Mention(field, text, chosen)

    def request(
        self, task: Task, mentions: Sequence[Mention], again: bool = False, opening: str = ""
    ) -> str:
        """A whole request. With `again`, it asks for another of the same: "another ticket"."""
        rng = self._rng
        head = next((m for m in mentions if m.field is task.fields[0] and not m.clause), None)
        fitting = [r for r in task.requests if head or "@" not in re.sub(r"\[.*\]", "", r)]
        terse = [task.topic, rng.choice(task.intents).replace("_", " ")]
        text = rng.choice(fitting if fitting and rng.random() < 0.88 else terse)
        if again:
            another = self.pick("another")
            text, found = re.subn(r"\b(an?|some)\b", another, text, count=1)
            if not found or rng.random() < 0.25:
                text = f"{rng.choice(['', 'do ', 'I need ', 'make '])}{another} "
                text += rng.choice([task.topic, "one"])
        if head and "@" in text:
            if head.words.startswith("P ") or head.field.concept.kind not in PLACES:
                text = re.sub(r"[][]", "", text).replace("@", head.words.replace("P ", ""))
            else:
                text = re.sub(r"\[.*\]|@", head.words, text)
            mentions = [mention for mention in mentions if mention is not head]
        text = self._attach(re.sub(r"\[.*\]", "", text), mentions)
        if opening:
            text = f"{opening} {_WISH.sub('', text)}"
        if rng.random() < 0.12:
            text += rng.choice([" ", ", "]) + self.pick("asides")
        if rng.random() < 0.3:
            text = self.pick("before") + rng.choice([" ", " ", ", ", ". "]) + text
        if rng.random() < 0.15:
            text += rng.choice([" ", ", "]) + self.pick("after")
        return self.typed(text)

    def fragment(self, mentions: Sequence[Mention]) -> str:
        """A follow-up that says only what changes: "what about in blue?"."""
        if self._rng.random() < 0.55 and len(mentions) == 1 and mentions[0].field.role == "plain":
            mentions = [Mention(mentions[0].field, mentions[0].words.removeprefix("P "))]
        text = self._attach("", mentions).strip(" ,.-")
        return self.typed(self.pick("fragment").replace("X", text))

    def with_clause(self, text: str, clause: str) -> str:
        """`text` with a remark before or after it."""
        parts = [text.rstrip("?.!"), clause]
        self._rng.shuffle(parts)
        return self.typed(self._rng.choice([", ", ", ", ". ", " ", " - "]).join(parts))

    def typed(self, text: str) -> str:
        """`text` with the letter case, end mark and slips of someone typing."""
        words = text.split()
        slip = self._rng.randrange(12 * len(words))
        if slip < len(words) and len(word := words[slip]) > 5 and word.islower():
            cut = self._rng.randrange(2, len(word) - 1)
            words[slip] = word[:cut] + word[cut + 1 :]
        text = " ".join(words)
        text = self._rng.choice([text, text.lower(), text[:1].upper() + text[1:]])
        return text.rstrip("?.!") + self._rng.choice(["", "", "", "?", "?", ".", "!"])

    def _attach(self, text: str, mentions: Sequence[Mention]) -> str:
        rng = self._rng
        for mention in sorted(mentions, key=lambda mention: (mention.clause, rng.random())):
            field = mention.field
            options = _PREPOSITIONS.get(field.role, field.concept.prepositions)
            if field.concept.kind in PLACES:
                options = _PLACE_PREPOSITIONS.get(field.role, options)
            terse = field.role == "plain" and rng.random() < 0.08
            preposition = "" if terse else rng.choice(options).strip("_")
            words = re.sub(r"\bP ", f"{preposition} ", mention.words)
            if mention.clause:
                parts = [words, text] if rng.random() < 0.25 else [text, words]
                text = rng.choice([", ", ", ", ". ", " ", ", but ", " - "]).join(parts)
            else:
                text = f"{words} {text}" if rng.random() < 0.06 else f"{text} {words}"
        return text

"""The phrases of a message that knowledge has a name for, and the odds of each."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rasa_openslot.resolution.catalogue import Hit, is_for
from rasa_openslot.resolution.message import Entity, Message
from rasa_openslot.text.names import Phrase

MAX_CANDIDATES = 32
# Evidence is in nats (see `Message.evidence`). This much speaks neither for nor against a name.
NEUTRAL_EVIDENCE = 7.0
_EVIDENCE_WEIGHT = 0.4
_RARE_WORD = 4.0
# The weight of being in a nearly complete list, and of being absent from one.
_LIST_WEIGHT = 2.0


@dataclass(frozen=True)
class Candidate:
    """A phrase, and the evidence for each key that it may be a value of."""

    message: Message
    phrase: Phrase
    evidence: dict[str, float]
    from_wordnet: bool = False

    def logit(self, key: str) -> float:
        return self.message.logits(self.phrase)[key]

    def best(self, keys: Sequence[str]) -> str | None:
        """The likeliest of `keys`. Popularity only breaks a near tie."""

        def odds(key: str) -> float:
            hits = self.message.hits(self.phrase)
            popularity = max([0, *(hit.match.popularity for hit in hits if is_for(hit.kind, key))])
            tie_break = min(0.5, 0.03 * math.log1p(popularity))
            return self.logit(key) + 2 * (key in self.message.expected) + tie_break

        return max(keys, key=odds, default=None)

    def is_unmistakable(self, key: str) -> bool:
        """A rare name in a complete list counts even in an intent that lacks the key."""
        return self.message.catalogue.is_complete(key) and self.evidence[key] >= NEUTRAL_EVIDENCE

    def presence(self, key: str) -> float:
        """What being in a complete list adds. A common word gets part, if its key is expected."""
        share = float(self.is_unmistakable(key))
        if key in self.message.expected and self.message.catalogue.is_complete(key):
            share = min(max(self.evidence[key] / NEUTRAL_EVIDENCE, 0.0), 1.0)
        return share * list_weight(self.message, key)

    def odds(self, key: str) -> float:
        """The log-odds of `key`, from the context and from the phrase's being listed."""
        return self.logit(key) + weighted(self.evidence[key]) + self.presence(key)


def weighted(evidence: float) -> float:
    return _EVIDENCE_WEIGHT * (evidence - NEUTRAL_EVIDENCE)


def list_weight(message: Message, key: str) -> float:
    """From 0 for a list that says nothing of a key's values, to 6 for a complete one."""
    return -_LIST_WEIGHT * math.log(1 - min(message.catalogue.completeness(key), 0.95))


def find_candidates(message: Message, entities: Sequence[Entity]) -> list[Candidate]:
    """Records before WordNet's nouns, and longer names first."""
    spans = {(entity["start"], entity["end"]) for entity in entities}
    message.misspelt = _misspelt(message)
    records = {**message.records, **message.misspelt}
    candidates = [
        _of_records(message, phrase, hits)
        for phrase, hits in records.items()
        if phrase[:2] in spans or not _is_an_owner(message, phrase)
    ]
    candidates += _of_nouns(message, [p for p in message.phrases if p not in records], spans)
    kept = [c for c in candidates if c.phrase[:2] in spans or max(c.evidence.values()) > 0]
    kept.sort(key=lambda c: (c.from_wordnet, c.phrase.start - c.phrase.end))
    return kept[:MAX_CANDIDATES]


def _of_records(message: Message, phrase: Phrase, hits: list[Hit]) -> Candidate:
    kinds = sorted((hit.kind for hit in hits), key=lambda kind: -kind.size)
    evidence = {
        key: message.evidence(phrase, kind.size)
        for kind in kinds
        for key in kind.supplies or [kind.key]
    }
    return Candidate(message, phrase, evidence)


def _is_an_owner(message: Message, phrase: Phrase) -> bool:
    """`Sam's mum` is no way to say Sam."""
    is_inside = any(w.covers(phrase) and phrase.end < w.end for w in message.others_relatives)
    return is_inside or message.bot.relatives.owns_a_person(message.text, phrase)


def _misspelt(message: Message) -> dict[Phrase, list[Hit]]:
    """Typos of a closed type's names, which an extractor often misses or cuts short."""
    bot = message.bot
    if not message.catalogue.tables_for_typos:
        return {}
    odd = [
        phrase
        for phrase in message.phrases
        if not all(map(bot.rarity.is_word, phrase.folded.split()))
        and not any(record.covers(phrase) for record in message.records)
    ]
    near = message.catalogue.misspelt(odd[:MAX_CANDIDATES])
    meant = {phrase: message.meant(phrase, hits) for phrase, hits in near.items()}
    return {
        phrase: hits
        for phrase, hits in meant.items()
        if any(bot.likeness.is_typo(phrase.folded, match, kind.sort) for match, kind in hits)
    }


def _of_nouns(
    message: Message, phrases: list[Phrase], spans: set[tuple[int, int]]
) -> Iterator[Candidate]:
    bot, catalogue = message.bot, message.catalogue
    keys = [key for key in bot.common_nouns if not catalogue.is_closed(key.name)]
    for phrase in phrases if keys else ():
        is_rare_word = " " not in phrase.folded and message.evidence(phrase) > _RARE_WORD
        if is_rare_word or phrase[:2] in spans:
            fitting = [key.name for key in keys if bot.model.streams.is_a(phrase.folded, key)]
            if fitting:
                evidence = dict.fromkeys(fitting, message.evidence(phrase))
                yield Candidate(message, phrase, evidence, from_wordnet=True)

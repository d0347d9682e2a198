"""Correcting the extractor where the evidence is strong: names, boundaries and missed values.

Each change weighs, as log-odds, the key model's reading of the context, the chance that a name
turned up by accident, and the extractor's confidence. Some changes are never made, whatever the
odds, because one wrong change costs more than many missed ones.
"""

import math
from dataclasses import dataclass

from rasa_openslot.knowledge.names import Phrase, tokens
from rasa_openslot.resolution.catalogue import is_for
from rasa_openslot.resolution.linking import is_plausible_typo
from rasa_openslot.resolution.message import Entity, Message, has_synonym, mark_as_changed
from rasa_openslot.resolution.streams import Key

# What evidence and context must add up to, for a key that the intent has, and for any other.
ADD_EXPECTED, ADD_UNEXPECTED = 5.0, 10.5
# Below this evidence, a phrase is ordinary words whatever the context.
MIN_EVIDENCE = 0.0
# The evidence that speaks neither for nor against a change, and the weight of the rest.
NEUTRAL_EVIDENCE, EVIDENCE_WEIGHT = 7.0, 0.4
RENAME, RESHAPE = 0.0, 0.0
# The weight of a value's absence from a nearly complete list.
ABSENCE_WEIGHT = 3.0
COMPLETE = 0.7
MAX_CANDIDATES = 32


@dataclass(frozen=True)
class Candidate:
    """A phrase that knowledge has a name for, and the evidence for each key that it may have."""

    phrase: Phrase
    evidence: dict[str, float]
    from_wordnet: bool = False


def revise(message: Message, entities: list[Entity]) -> list[Entity]:
    """`entities` all have offsets. Longer names are settled first."""
    if message.turn.asked_for_text:
        return entities
    settled: list[Phrase] = []
    for candidate in _candidates(message, entities):
        phrase = candidate.phrase
        if any(_overlap(phrase, other.start, other.end) for other in settled):
            continue
        touched = [e for e in entities if _overlap(phrase, e["start"], e["end"])]
        revised = _Revision(message, candidate).of(touched)
        if revised is not None:
            settled.append(phrase)
            place = entities.index(touched[0]) if touched else _place(phrase, entities)
            kept = [entity for entity in entities if entity not in touched]
            entities = [*kept[:place], *revised, *kept[place:]]
    return entities


def _candidates(message: Message, entities: list[Entity]) -> list[Candidate]:
    bot, catalogue = message.bot, message.catalogue
    others = [phrase for phrase in message.phrases if phrase not in message.records]
    records = dict(message.records)
    if any(kind.closed for kind in catalogue.kinds.values()):
        odd = [p for p in others if not all(map(bot.rarity.is_word, p.folded.split()))]
        for phrase, hits in catalogue.misspelt(odd[:MAX_CANDIDATES]).items():
            is_free = not any(
                _overlap(phrase, p.start, p.end) and _covers(p, phrase) for p in records
            )
            if is_free and any(is_plausible_typo(bot, phrase.folded, hit) for hit in hits):
                records[phrase] = hits
    candidates = []
    for phrase, hits in records.items():
        kinds = sorted({hit.kind.key: hit.kind for hit in hits}.values(), key=lambda k: -k.size)
        evidence = {
            key: message.evidence(phrase, kind.size)
            for kind in kinds
            for key in kind.supplies or [kind.key]
        }
        candidates.append(Candidate(phrase, evidence))
    keys = [key for key in catalogue.keys if key.name in bot.common_nouns]
    keys = [key for key in keys if not catalogue.is_closed(key.name)]
    spans = {(entity["start"], entity["end"]) for entity in entities}
    for phrase in others if keys else ():
        is_rare_word = " " not in phrase.folded and message.evidence(phrase) > 4
        if (is_rare_word or phrase[:2] in spans) and phrase not in records:
            fitting = [key.name for key in keys if bot.model.streams.is_a(phrase.folded, key)]
            if fitting:
                evidence = dict.fromkeys(fitting, message.evidence(phrase))
                candidates.append(Candidate(phrase, evidence, from_wordnet=True))
    candidates = [
        candidate
        for candidate in candidates
        if candidate.phrase[:2] in spans or max(candidate.evidence.values()) > MIN_EVIDENCE
    ]
    candidates.sort(key=lambda c: (c.from_wordnet, c.phrase.start - c.phrase.end))
    return candidates[:MAX_CANDIDATES]


class _Revision:
    """What one candidate makes of the entities that it touches."""

    def __init__(self, message: Message, candidate: Candidate) -> None:
        self.message, self.candidate, self.phrase = message, candidate, candidate.phrase
        self.profile, self.relations = message.bot.profile, message.bot.relations

    def of(self, touched: list[Entity]) -> list[Entity] | None:
        """The entities to put in their place, or None if the candidate is no value here."""
        if not touched:
            return self._add()
        if any(self.message.phrase_of(e).folded == self.phrase.folded for e in touched):
            return [self._rename(touched[0])] if len(touched) == 1 else touched
        if self.candidate.from_wordnet or any(map(self._is_fixed, touched)):
            return None
        return self._reshape(touched)

    def _add(self) -> list[Entity] | None:
        message = self.message
        keys = list(self.candidate.evidence)
        if any(map(message.is_prose, message.expected)):  # The words may be a body that was missed.
            keys = [key for key in keys if key in message.expected]
        if self.candidate.from_wordnet:
            keys = [
                key for key in keys if key in message.expected or key not in self.profile.values
            ]
        key = self._best(keys)
        if key is None or self._logit(key) < 0:
            return None
        needed = ADD_EXPECTED if key in message.expected else ADD_UNEXPECTED
        odds = self.candidate.evidence[key] + self._logit(key) - needed
        if odds < 0:
            return None
        confidence = round(1 / (1 + math.exp(-odds)), 4)
        entity = {"entity": key, "confidence_entity": confidence, "extractor": "KeyResolver"}
        return [{**entity, **self._span()}]

    def _rename(self, entity: Entity) -> Entity:
        name = entity["entity"]
        if self._is_fixed(entity) or name in self.message.turn.asked_entities:
            return entity
        key = self._best([key for key in self.candidate.evidence if self._may_rename(name, key)])
        if key is None:
            return entity
        odds = self._logit(key) - self._logit(name) - _hold(entity)
        if name not in self.candidate.evidence:
            odds += self._weighted_evidence(key) + self._absence(name)
        if odds < RENAME:
            return entity
        plain = {field: value for field, value in entity.items() if not _is_role_or_group(field)}
        return mark_as_changed(plain, entity=key)

    def _may_rename(self, name: str, key: str) -> bool:
        message, relations = self.message, self.relations
        is_out_of_place = name not in message.expected
        if key == name or name not in self.profile.values or relations.are_synonyms(name, key):
            return False
        if not is_out_of_place and (
            name in self.candidate.evidence
            or self.profile.has_value(name, self.phrase.folded)
            or message.bot.model.streams.is_a(self.phrase.folded, Key(name))
        ):
            return False
        if name not in message.catalogue.kinds and relations.includes(name, key):
            return False
        if self.candidate.from_wordnet:
            is_wanted = key in message.expected or key not in self.profile.values
            return is_wanted and name in message.bot.common_nouns
        if key in self.profile.values:
            return key in message.expected
        return is_out_of_place or relations.exclude_each_other(name, key)

    def _reshape(self, touched: list[Entity]) -> list[Entity] | None:
        """The extractor found a value here, but with other boundaries than the record's."""
        message = self.message
        main = max(
            touched, key=lambda entity: _overlap(self.phrase, entity["start"], entity["end"])
        )
        if not all(self._may_cut(entity) for entity in touched):
            return None
        expected = [key for key in self.candidate.evidence if key in message.expected]
        key = self._best(expected or list(self.candidate.evidence))
        if key is None or any(
            self.profile.has_value(e["entity"], message.phrase_of(e).folded)
            and not _covers(self.phrase, message.phrase_of(e))
            for e in touched
        ):
            return None
        grows = all(_covers(self.phrase, message.phrase_of(entity)) for entity in touched)
        if not expected and not (grows and self.candidate.evidence[key] > ADD_UNEXPECTED):
            return None
        odds = self._logit(key) + self._weighted_evidence(key) - max(map(self._standing, touched))
        if odds < RESHAPE:
            return None
        name = main["entity"]
        reshaped = mark_as_changed(main, **self._span())
        if expected and name != key and name not in self.candidate.evidence and len(touched) > 1:
            plain = {f: value for f, value in reshaped.items() if not _is_role_or_group(f)}
            return [{**plain, "entity": key}]
        return [self._rename(reshaped)]

    def _may_cut(self, entity: Entity) -> bool:
        """`moon cheese` is not cut down to the record `cheese`: nothing else explains `moon`."""
        message, whole = self.message, self.message.phrase_of(entity)
        if _covers(self.phrase, whole):
            return True
        if any(is_for(hit.kind, entity["entity"]) for hit in message.hits(whole)):
            return False
        if message.catalogue.completeness(entity["entity"]) < COMPLETE:
            return False
        others = [p for p in message.records if not _overlap(self.phrase, p.start, p.end)]
        return all(
            word.folded in self.profile.ordinary
            or any(word.folded in values for values in self.profile.values.values())
            or any(_covers(other, word) for other in others)
            for word in _words_of(message, whole)
            if not _covers(self.phrase, word)
        )

    def _standing(self, entity: Entity) -> float:
        """The log-odds that the extractor's entity is right as it is."""
        name, whole = entity["entity"], self.message.phrase_of(entity)
        standing = self.message.logits(whole).get(name, 0.0) + _hold(entity)
        if any(is_for(hit.kind, name) for hit in self.message.hits(whole)):
            return standing + EVIDENCE_WEIGHT * (self.message.evidence(whole) - NEUTRAL_EVIDENCE)
        return standing - self._absence(name)

    def _is_fixed(self, entity: Entity) -> bool:
        """Prose, a synonym's value and what a rule found are not the resolver's to change."""
        return (
            "confidence_entity" not in entity
            or has_synonym(self.message.text, entity)
            or self.message.is_prose(entity["entity"])
        )

    def _best(self, keys: list[str]) -> str | None:
        def odds(key: str) -> float:
            hits = self.message.hits(self.phrase)
            popularity = max([0, *(h.match.popularity for h in hits if is_for(h.kind, key))])
            tie_break = min(0.5, 0.03 * math.log1p(popularity))
            return self._logit(key) + 2 * (key in self.message.expected) + tie_break

        return max(keys, key=odds, default=None)

    def _logit(self, key: str) -> float:
        return self.message.logits(self.phrase)[key]

    def _weighted_evidence(self, key: str) -> float:
        return EVIDENCE_WEIGHT * (self.candidate.evidence[key] - NEUTRAL_EVIDENCE)

    def _absence(self, key: str) -> float:
        return -ABSENCE_WEIGHT * math.log(1 - min(self.message.catalogue.completeness(key), 0.95))

    def _span(self) -> Entity:
        """The phrase, with the punctuation that ends its record's name if the user typed it."""
        text, (start, end, _) = self.message.text, self.phrase
        for match, _ in self.message.hits(self.phrase):
            name = match.record()["name"].lower()
            if len(name) > end - start and text[start : start + len(name)].lower() == name:
                end = start + len(name)
        return {"start": start, "end": end, "value": text[start:end]}


def _hold(entity: Entity) -> float:
    """Half the log-odds of the extractor's confidence: the key model has read the same words."""
    confidence = min(max(entity["confidence_entity"] or 0.5, 0.05), 0.99)
    return math.log(confidence / (1 - confidence)) / 2


def _is_role_or_group(field: str) -> bool:
    return field.removeprefix("confidence_") in ("role", "group")


def _words_of(message: Message, phrase: Phrase) -> list[Phrase]:
    words = tokens(message.text[phrase.start : phrase.end])
    return [Phrase(phrase.start + start, phrase.start + end, word) for start, end, word in words]


def _overlap(phrase: Phrase, start: int, end: int) -> int:
    return max(0, min(phrase.end, end) - max(phrase.start, start))


def _covers(outer: Phrase, inner: Phrase) -> bool:
    return outer.start <= inner.start and inner.end <= outer.end


def _place(phrase: Phrase, entities: list[Entity]) -> int:
    return sum(entity["start"] < phrase.start for entity in entities)

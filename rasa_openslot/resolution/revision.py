"""Correcting the extractor where the evidence is strong: names, boundaries and missed values.

Each change weighs, as log-odds, the key model's reading of the context, the chance that a name
turned up by accident, and the extractor's confidence. Some changes are never made, whatever the
odds, because one wrong change costs more than many missed ones.
"""

import math

from rasa_openslot.resolution.candidates import Candidate, find_candidates, list_weight, weighted
from rasa_openslot.resolution.catalogue import is_for
from rasa_openslot.resolution.message import Entity, Message, mark_as_changed
from rasa_openslot.resolution.profile import FUNCTION_WORD
from rasa_openslot.resolution.streams import Key
from rasa_openslot.text.names import Phrase, fold, tokens

# What evidence and context must add up to for a new entity, of a key that the intent has or not.
_ADD_EXPECTED, _ADD_UNEXPECTED = 5.0, 10.0
# By how much a change must beat what the extractor said.
_MARGIN = 0.5
# The extractor's confidence from which its boundaries are respected.
_SURE = 0.8
# The most that a name gains from being the one that the intent still lacks.
_VACANCY = 6.0
# A common word inside a longer value is no reason to cut it.
_CUTTING_EVIDENCE = 4.0
# Function words may be cut off any value, and words below this rarity off a doubtful one.
_COMMON_WORD = 9.0


def revise(message: Message, entities: list[Entity]) -> list[Entity]:
    """Returns the corrected entities. All of `entities` have offsets."""
    if message.turn.asked_for_text:
        return entities
    entities = [_with_owner(message, entity, entities) for entity in entities]
    settled: list[Phrase] = []
    for candidate in find_candidates(message, entities):
        phrase = candidate.phrase
        if any(phrase.overlap(other.start, other.end) for other in settled):
            continue
        touched = [e for e in entities if phrase.overlap(e["start"], e["end"])]
        revised = _Revision(candidate, {e["entity"] for e in entities}).of(touched)
        if revised is not None:
            settled.append(phrase)
        if revised is not None and revised != touched:
            kept = [entity for entity in entities if entity not in touched]
            place = sum(entity["start"] < phrase.start for entity in kept)
            entities = [*kept[:place], *revised, *kept[place:]]
    return entities


def _with_owner(message: Message, entity: Entity, entities: list[Entity]) -> Entity:
    """Widens `mum` to `his mum`, so that no action takes the value for the user's own record."""
    phrase = message.phrase_of(entity)
    whole = message.bot.relatives.with_owner(message.text, phrase)
    if whole is None:
        return entity
    hits = message.named(phrase.folded) + message.named(fold(str(entity.get("value"))))
    hits = hits or message.part_of(entity)[1]
    hits = [hit for hit in hits if message.lists_values_of(entity["entity"], hit.kind)]
    if message.meant(phrase, hits) == hits:
        return entity
    is_free = sum(bool(whole.overlap(each["start"], each["end"])) for each in entities) == 1
    start, end, _ = whole if is_free else phrase
    return mark_as_changed(entity, start=start, end=end, value=message.text[start:end])


class _Revision:
    """What one candidate makes of the entities that it touches."""

    def __init__(self, candidate: Candidate, found: set[str]) -> None:
        self.found = found  # the names of the message's entities
        self.candidate, self.phrase = candidate, candidate.phrase
        self.message = message = candidate.message
        self.catalogue, self.expected = message.catalogue, message.expected
        self.profile, self.relations = message.bot.profile, message.bot.relations

    def of(self, touched: list[Entity]) -> list[Entity] | None:
        """The entities to put in their place, or None if the candidate is no value here."""
        if not touched:
            return self._add()
        if any(self.message.phrase_of(e).folded == self.phrase.folded for e in touched):
            return [self._rename(touched[0])] if len(touched) == 1 else touched
        return None if self.candidate.from_wordnet else self._reshape(touched)

    def _add(self) -> list[Entity] | None:
        candidate = self.candidate
        keys = list(candidate.evidence)
        if any(map(self.message.is_prose, self.expected)):  # This may be a body that was missed.
            keys = [key for key in keys if key in self.expected]
        key = candidate.best(
            list(filter(self._is_wanted, keys)) if candidate.from_wordnet else keys
        )
        if key is None:
            return None
        context = candidate.logit(key) + candidate.presence(key)
        if key in self.expected:
            odds = context + candidate.evidence[key] - _ADD_EXPECTED
        else:
            # Small talk is full of titles. A whole message has no context to speak for it.
            is_alone = self.phrase.covers(self.message.phrases[0]) and self.phrase.covers(
                self.message.phrases[-1]
            )
            evidence = candidate.evidence[key] - self.message.chatter(self.phrase)
            odds = context * (not is_alone) + evidence - _ADD_UNEXPECTED
        if min(context, odds) < 0:
            return None
        confidence = round(1 / (1 + math.exp(-odds)), 4)
        entity = {"entity": key, "confidence_entity": confidence, "extractor": "KeyResolver"}
        return [{**entity, **self.message.turn.asked_entities.get(key, {}), **self._span()}]

    def _rename(self, entity: Entity) -> Entity:
        candidate, name = self.candidate, entity["entity"]
        if self._is_fixed(entity) or name in self.message.turn.asked_entities:
            return entity
        if self.message.is_prose(name) and _confidence(entity) >= _SURE:
            return entity
        keys = [key for key in candidate.evidence if self._may_rename(entity, key)]
        key = candidate.best(keys)
        if key is None:
            return entity
        if name in candidate.evidence:
            odds = candidate.logit(key) - candidate.logit(name) - _hold(entity)
        else:
            odds = candidate.odds(key) - self._standing(entity) + self._vacancy(name, key)
        return entity if odds < _MARGIN else _renamed(entity, key)

    def _vacancy(self, name: str, key: str) -> float:
        """The gain where the intent lacks a `key`, and either has no `name` or lists those."""
        if key not in self.expected or key in self.found or self.candidate.from_wordnet:
            return 0.0
        if name not in self.expected:
            return _VACANCY * self.found.isdisjoint(self.expected)
        return min(_VACANCY, self.candidate.evidence[key]) * (name in self.catalogue.kinds)

    def _may_rename(self, entity: Entity, key: str) -> bool:
        """Only the context or a list can contradict a name, and a synonym contradicts nothing."""
        message, candidate, relations = self.message, self.candidate, self.relations
        name = entity["entity"]
        is_out_of_place = name not in self.expected
        if key == name or name not in self.profile.values or relations.are_synonyms(name, key):
            return False
        if not is_out_of_place and (
            name in candidate.evidence
            or self.profile.has_value(name, self.phrase.folded)
            or message.bot.model.streams.is_a(self.phrase.folded, Key(name))
        ):
            return False
        if name not in self.catalogue.kinds and relations.includes(name, key):
            return False
        if message.is_prose(name):
            return key in self.expected
        if candidate.from_wordnet:
            return self._is_wanted(key) and any(k.name == name for k in message.bot.common_nouns)
        if key in self.profile.values:
            is_surely_not = self.catalogue.is_complete(name) and name not in candidate.evidence
            is_surely_not = is_surely_not and not message.part_of(entity)[1]
            return key in self.expected or (is_surely_not and candidate.is_unmistakable(key))
        return is_out_of_place or relations.exclude_each_other(name, key)

    def _reshape(self, touched: list[Entity]) -> list[Entity] | None:
        """The extractor found a value here, but with other boundaries than the record's."""
        message, candidate = self.message, self.candidate
        if any(map(self._is_fixed, touched)):
            return None
        cut = [entity for entity in touched if not self.phrase.covers(message.phrase_of(entity))]
        if not all(map(self._may_cut, cut)):
            return None
        key = candidate.best(list(candidate.evidence))
        assert key is not None, "A candidate has at least one key."
        if cut and candidate.evidence[key] < _CUTTING_EVIDENCE:
            return None
        is_trusted = key in self.expected or candidate.is_unmistakable(key)
        if not is_trusted and (
            cut or len(touched) > 1 or candidate.evidence[key] < _ADD_UNEXPECTED
        ):
            return None
        if key not in self.expected and any(message.is_prose(e["entity"]) for e in touched):
            return None
        remains = [self._remains(entity, key) for entity in cut]
        # Part of a listed name, which names nothing by itself, has no standing against the whole.
        is_piece = not cut and all(e["entity"] == key and not self._is_listed(e) for e in touched)
        standing = 0.0 if is_piece else max(map(self._standing, touched))
        if None in remains or candidate.odds(key) - standing < _MARGIN:
            return None
        main = max(touched, key=lambda entity: self.phrase.overlap(entity["start"], entity["end"]))
        reshaped = mark_as_changed(main, **self._span())
        is_misnamed = main["entity"] not in candidate.evidence and (cut or len(touched) > 1)
        named = _renamed(reshaped, key) if is_misnamed else self._rename(reshaped)
        others = [entity for rest in remains for entity in rest or ()]
        return sorted([named, *others], key=lambda entity: entity["start"])

    def _may_cut(self, entity: Entity) -> bool:
        name, whole = entity["entity"], self.message.phrase_of(entity)
        if self._is_listed(entity) or self.profile.has_value(name, whole.folded):
            return False
        part, wholes = self.message.part_of(entity)
        if part == whole.folded and len(wholes) == 1:  # It is how a record is called for short.
            return False
        return self.catalogue.is_complete(name) or _confidence(entity) < _SURE

    def _remains(self, entity: Entity, key: str) -> list[Entity] | None:
        """What is left of `entity` once the phrase is cut out, or None if it must stay whole.

        A value is not cut down to a record unless something explains its other words: `fig jam`
        is not the listed `jam`.
        """
        message, name, whole = self.message, entity["entity"], self.message.phrase_of(entity)
        words = tokens(message.text[whole.start : whole.end])
        words = [Phrase(whole.start + start, whole.start + end, text) for start, end, text in words]
        rest = [word for word in words if not self.phrase.covers(word)]
        if self.catalogue.is_complete(name):
            is_loose = _confidence(entity) < _SURE and not self.catalogue.is_closed(name)
            others = [p for p in message.records if not self.phrase.overlap(p.start, p.end)]
            others = [other for other in others if is_loose and message.evidence(other) > 0]
            is_explained = all(
                message.bot.rarity(word.folded) < (_COMMON_WORD if is_loose else FUNCTION_WORD)
                or (is_loose and any(word.folded in seen for seen in self.profile.values.values()))
                or any(other.covers(word) for other in others)
                for word in rest
            )
            return [] if is_explained else None
        if not rest or name == key or not self.catalogue.is_complete(key):
            return None
        if all(message.bot.rarity(word.folded) < FUNCTION_WORD for word in rest):
            return []
        start, end = rest[0].start, rest[-1].end
        if self.phrase.overlap(start, end):  # The name is in the middle of the value.
            return None
        return [mark_as_changed(entity, start=start, end=end, value=message.text[start:end])]

    def _standing(self, entity: Entity) -> float:
        """The log-odds that the extractor's entity is right as it is."""
        message, name, whole = self.message, entity["entity"], self.message.phrase_of(entity)
        standing = message.logits(whole).get(name, 0.0) + _hold(entity)
        if self._is_listed(entity):
            return standing + weighted(message.evidence(whole)) + list_weight(message, name)
        return standing - list_weight(message, name)

    def _is_listed(self, entity: Entity) -> bool:
        hits = self.message.hits(self.message.phrase_of(entity))
        return any(is_for(hit.kind, entity["entity"]) for hit in hits)

    def _is_fixed(self, entity: Entity) -> bool:
        """A synonym's value and what a rule found are not the resolver's to change."""
        return "confidence_entity" not in entity or self.message.has_synonym(entity)

    def _is_wanted(self, key: str) -> bool:
        return key in self.expected or key not in self.profile.values

    def _span(self) -> Entity:
        """The phrase, with the punctuation that ends its record's name if the user typed it."""
        text, (start, end, _) = self.message.text, self.phrase
        for match, _ in self.message.hits(self.phrase):
            name = match.record()["name"].lower()
            tail = name[self.phrase.end - start :]
            if tail and not tokens(tail) and text[start : start + len(name)].lower() == name:
                end = start + len(name)
        return {"start": start, "end": end, "value": text[start:end]}


def _confidence(entity: Entity) -> float:
    return min(max(entity.get("confidence_entity") or 0.5, 0.05), 0.99)


def _hold(entity: Entity) -> float:
    """Half the log-odds of the extractor's confidence: the key model has read the same words."""
    return math.log(_confidence(entity) / (1 - _confidence(entity))) / 2


def _renamed(entity: Entity, key: str) -> Entity:
    """A role or a group belonged to the old name."""
    kept = (field for field in entity if field.removeprefix("confidence_") not in ("role", "group"))
    return mark_as_changed({field: entity[field] for field in kept}, entity=key)

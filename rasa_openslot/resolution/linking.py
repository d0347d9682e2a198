"""Giving an entity its record and its keys."""

import json
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from rasa_openslot.knowledge import typos
from rasa_openslot.resolution.catalogue import Hit, Kind, is_for
from rasa_openslot.resolution.message import Entity, Message, mark_as_changed
from rasa_openslot.resolution.streams import Key
from rasa_openslot.text.names import Phrase, fold

MAX_OFFERED = 5
# The evidence, in nats, that outweighs one reason to doubt a record of another type.
_DOUBT = 4.0
# What the extractor's full confidence adds to the log-odds of the name that it gave.
_EXTRACTOR_WEIGHT = 3.0
_CONFIRMED_LEAD = 0.3
_AGREED = 0.7


class _Found(NamedTuple):
    """The records that an entity may mean. If it `is_enough`, a single one is taken."""

    hits: list[Hit]
    typed: str
    is_exact: bool = False
    is_enough: bool = True


def link(message: Message, entity: Entity) -> Entity:
    """Returns `entity` with `keys`, and with any of `knowledge`, `candidates` and `unknown`."""
    is_synonym = message.has_synonym(entity)
    hits, typed, is_exact, is_enough = _find(message, entity, is_synonym)
    records = distinct_records(typed, hits)
    is_clear = len(records) == 1 and is_enough
    is_closed = message.catalogue.is_closed(entity["entity"])

    linked = dict(entity)
    if is_clear:
        linked["knowledge"] = records[0]
    elif records:
        linked["candidates"] = records[:MAX_OFFERED]
    if is_closed and not is_exact and not is_clear:
        linked["unknown"] = True
    names = {record["name"] for record in records}
    takes_name = is_exact or (is_clear and hits[0].kind.closed)
    if takes_name and not is_synonym and len(names) == 1 and entity["value"] not in names:
        linked = mark_as_changed(linked, value=records[0]["name"])
    linked["keys"] = _keys(message, entity, hits[0].kind.key if is_exact or is_clear else None)
    return linked


def distinct_records(typed: str, hits: Sequence[Hit]) -> list[dict[str, Any]]:
    """The records of `hits`, in their order. A row that is listed twice is one record."""
    records: dict[str, dict[str, Any]] = {}
    for match, kind in hits:
        score = 1 - match.edits / max(len(match.spelling), len(typed))
        record = {"type": kind.key, **match.record(), "score": round(score, 4)}
        records.setdefault(json.dumps({**record, "score": None}), record)
    # Someone who types the accent of José does not mean Jose. The reverse does not hold.
    literal = [r for r in records.values() if r["name"].casefold() == typed.casefold()]
    is_telling = fold(typed) != typed.casefold() and len({r["name"] for r in records.values()}) > 1
    only_spelling_differs = all(fold(r["name"]) == fold(typed) for r in records.values())
    return literal if literal and is_telling and only_spelling_differs else list(records.values())


def _find(message: Message, entity: Entity, is_synonym: bool) -> _Found:
    """The first that has records: a synonym's value, a whole name, part of one, a typo."""
    phrase, value, likeness = message.phrase_of(entity), entity.get("value"), message.bot.likeness
    typed = message.text[phrase.start : phrase.end]
    if is_synonym and isinstance(value, str):
        named = message.meant(phrase, message.named(fold(value)))
        if hits := _fitting(message, entity, named):
            return _Found(hits, value, is_exact=True)
    hits = _fitting(message, entity, message.hits(phrase))
    if hits or is_synonym:
        return _Found(hits, typed, is_exact=bool(hits))
    part, hits = message.part_of(entity)
    if hits := message.meant(phrase, hits):
        is_short = any(likeness.is_short_for(part, match, kind.sort) for match, kind in hits)
        return _Found(hits, typed, is_enough=is_short)
    hits = message.meant(phrase, _near(message, phrase, entity["entity"]))
    is_typo = bool(hits) and likeness.is_typo(phrase.folded, hits[0].match, hits[0].kind.sort)
    return _Found(hits, typed, is_enough=is_typo)


def _near(message: Message, phrase: Phrase, name: str) -> list[Hit]:
    """The closest records and their rivals, which are one slip further away.

    A closed list has all its values, so there a rival must itself be near enough to be a typo.
    People are rivals at any rate.
    """
    hits = sorted(message.catalogue.near(phrase.folded, name), key=lambda hit: hit.match.edits)
    allowed, likeness = typos.allowed_edits(phrase.folded), message.bot.likeness
    if not hits or hits[0].match.edits > allowed:
        return []
    hits = [hit for hit in hits if hit.match.edits <= hits[0].match.edits + 1]
    if all(kind.closed and not likeness.may_be_a_person(match, kind.sort) for match, kind in hits):
        return [hit for hit in hits if hit.match.edits <= allowed]
    return hits


def _fitting(message: Message, entity: Entity, hits: list[Hit]) -> list[Hit]:
    """The hits of the one type that this entity can be."""
    name, phrase = entity["entity"], message.phrase_of(entity)
    if own := [hit for hit in hits if hit.kind.key == name]:
        return own
    if supplied := [hit for hit in hits if is_for(hit.kind, name)]:
        return supplied
    if not hits or name in message.catalogue.kinds or not isinstance(entity.get("value"), str):
        return []
    relations = message.bot.relations
    kinds = [hit.kind for hit in hits if not relations.exclude_each_other(name, hit.kind.key)]
    kind = max(kinds, key=lambda kind: message.logits(phrase)[kind.key], default=None)
    if kind is None or not _is_no_coincidence(message, phrase, name, kind):
        return []
    return [hit for hit in hits if hit.kind is kind]


def _is_no_coincidence(message: Message, phrase: Phrase, name: str, kind: Kind) -> bool:
    """Tells whether an entity called `name` is the record of another type that it spells."""
    bot, logits = message.bot, message.logits(phrase)
    if bot.relations.includes(name, kind.key) or bot.relations.are_synonyms(name, kind.key):
        return True
    if message.is_prose(name) and logits[kind.key] < logits.get(name, 0.0):
        return False
    doubts = 3 if bot.relations.are_worlds_apart(name, kind.key) else 1
    behind = min(logits.get(name, 0.0), _DOUBT) - logits[kind.key]
    return bot.rarity(phrase.folded) - math.log(max(kind.size, 30)) - behind >= doubts * _DOUBT


def _keys(message: Message, entity: Entity, record_key: str | None) -> list[dict[str, Any]]:
    """Eq. 5 and 6. The best key and the entity's own name are never pruned."""
    bot, name, phrase = message.bot, entity["entity"], message.phrase_of(entity)
    confidence = float(entity.get("confidence_entity") or 1.0)
    is_undisputed = all(hit.kind.key == name for hit in message.hits(phrase))
    if name == record_key and is_undisputed and confidence >= _AGREED:
        # No other key could pass the threshold, so the encoder is spared the message.
        return [{"key": name, "score": round(confidence, 4)}]
    logits = dict(message.logits(phrase))
    logits[name] = max(logits.get(name, 0.0), 0.0) + _EXTRACTOR_WEIGHT * confidence
    if name == record_key:
        logits[name] = max(logits.values()) + _CONFIRMED_LEAD
    # A key without examples gets no help from the adaptation, but it is the more exact one.
    confirmed = record_key or _key_from_wordnet(message, phrase, name, logits)
    is_new = confirmed is not None and confirmed not in bot.profile.values
    if confirmed and is_new and not bot.relations.are_synonyms(name, confirmed):
        logits[confirmed] = max(logits.values()) + _CONFIRMED_LEAD
    best = max(logits.values())
    total = sum(math.exp(logit - best) for logit in logits.values())
    scores = {key: math.exp(logit - best) / total for key, logit in logits.items()}
    ranked = sorted(scores, key=lambda key: -scores[key])
    return [
        {"key": key, "score": round(scores[key], 4)}
        for key in ranked
        if scores[key] >= bot.model.threshold or key in (ranked[0], name)
    ]


def _key_from_wordnet(
    message: Message, phrase: Phrase, name: str, logits: dict[str, float]
) -> str | None:
    """The likeliest key that WordNet files the value under, unless that is the entity's own."""
    is_a = message.bot.model.streams.is_a
    if message.is_prose(name):
        return None
    keys = [key for key in message.catalogue.keys if logits[key.name] > 0 and key.name != name]
    fitting = [key.name for key in keys if is_a(phrase.folded, key)]
    fitting = [key for key in fitting if not message.bot.relations.are_worlds_apart(name, key)]
    if is_a(phrase.folded, Key(name)):
        fitting = [key for key in fitting if message.bot.relations.includes(name, key)]
    return max(fitting, key=logits.__getitem__, default=None)

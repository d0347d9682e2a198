"""Intents and entities in DIET's format."""

from collections.abc import Iterable, Mapping
from typing import Any

from rasa_openslot.tagging.decoding import Value
from rasa_openslot.tagging.labels import Kind
from rasa_openslot.tagging.options import ExtractorOptions

Entity = dict[str, Any]


def intent_ranking(confidences: Mapping[str, float], options: ExtractorOptions) -> list[Entity]:
    """The best intents, best first."""
    names = sorted(confidences, key=confidences.__getitem__, reverse=True)
    names = names[: max(options.ranking_length, 0) or None]
    total = sum(confidences[name] for name in names) if options.renormalize_confidences else 1
    return [
        {"name": name, "confidence": min(confidences[name] / (total or 1), 1.0)} for name in names
    ]


def as_entity(text: str, value: Value, extractor: str) -> Entity:
    """One value as an entity."""
    entity: Entity = {"start": value.start, "end": value.end}
    for field, label in value.kind._asdict().items():
        if label is not None:
            entity |= {field: label, f"confidence_{field}": value.confidence}
    return {**entity, "value": text[value.start : value.end], "extractor": extractor}


def kind_of(entity: Entity) -> Kind:
    """What an entity of any extractor is."""
    return Kind(entity["entity"], entity.get("role"), entity.get("group"))


def merged(earlier: Iterable[Entity], own: Iterable[Entity]) -> list[Entity]:
    """Add our entities to those of earlier extractors, so that no value is reported twice.

    Of two that overlap and have one name, the longer stays. If they are equal, the earlier stays,
    because its value may be normalised, and it gains our role and group.
    """
    kept, added = list(earlier), []
    for entity in own:
        rivals = [other for other in kept if _same_mention(entity, other)]
        longest = max(rivals, key=_length, default=None)
        if longest and _length(longest) >= _length(entity):
            for field in ("role", "group"):
                if field in entity:
                    longest.setdefault(field, entity[field])
        else:
            kept = [other for other in kept if other not in rivals]
            added.append(entity)
    return kept + added


def _same_mention(entity: Entity, other: Entity) -> bool:
    overlap = other.get("start", 0) < entity["end"] and other.get("end", 0) > entity["start"]
    return overlap and other["entity"] == entity["entity"]


def _length(entity: Entity) -> int:
    return entity["end"] - entity["start"]

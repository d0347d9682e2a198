"""Keeping `EntitySynonymMapper`, which knows no entities, to those that a synonym is for."""

from rasa_openslot.resolution.message import Entity, Message, mark_as_changed
from rasa_openslot.resolution.nouns import Sort
from rasa_openslot.text.names import fold


def without_foreign_synonym(message: Message, entity: Entity) -> Entity:
    """`max` may stand for the size `large`, but the person `Max` keeps his name."""
    value, phrase = entity.get("value"), message.phrase_of(entity)
    is_mapped = "EntitySynonymMapper" in entity.get("processors", ())
    if not is_mapped or not isinstance(value, str) or fold(value) == phrase.folded:
        return entity
    if not _is_foreign(message, entity["entity"], phrase.folded, value):
        return entity
    return mark_as_changed(entity, value=message.text[phrase.start : phrase.end])


def _is_foreign(message: Message, name: str, typed: str, value: str) -> bool:
    if not any(map(str.isalpha, value)):  # `two` is 2 for every entity.
        return False
    found = message.catalogue.exact([typed, fold(value)])
    typed_kinds, value_kinds = ([hit.kind for hit in found.get(index, ())] for index in (0, 1))
    owners = {kind.key for kind in value_kinds if kind.closed}
    owners.update(message.bot.profile.synonym_owners.get(fold(value), ()))
    if (
        not owners
        or name in owners
        or any(message.lists_values_of(name, kind) for kind in value_kinds)
    ):
        return False
    names_a_record = any(message.lists_values_of(name, kind) for kind in typed_kinds)
    return names_a_record or not any(_are_alike(message, name, owner, typed) for owner in owners)


def _are_alike(message: Message, name: str, owner: str, typed: str) -> bool:
    """`origin` and `destination` share their synonyms, whichever had them in training."""
    bot = message.bot
    values, sort_of = bot.profile.values, bot.likeness.nouns.sort_of
    shared = values.get(name, {}).keys() & values.get(owner, {}).keys()
    return (
        bool(shared - {typed})
        or sort_of(name) is sort_of(owner) is Sort.PLACES
        or bot.relations.are_synonyms(name, owner)
        or bot.relations.includes(name, owner)
        or bot.relations.includes(owner, name)
    )

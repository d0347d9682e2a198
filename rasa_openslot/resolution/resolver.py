"""The resolver, without Rasa: training it, storing it and running it on a message."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from rasa_openslot.knowledge.library import Library
from rasa_openslot.knowledge.table import Table
from rasa_openslot.knowledge.wordnet import WordNet
from rasa_openslot.resolution.adaptation import Adaptation
from rasa_openslot.resolution.catalogue import Auditor, Catalogue, is_for
from rasa_openslot.resolution.likeness import Likeness
from rasa_openslot.resolution.linking import distinct_records, link
from rasa_openslot.resolution.message import Bot, Entity, Message, Turn
from rasa_openslot.resolution.model import Key, KeyModel
from rasa_openslot.resolution.profile import Annotated, Profile, Rarity
from rasa_openslot.resolution.relations import Relations
from rasa_openslot.resolution.relatives import Relatives
from rasa_openslot.resolution.revision import revise
from rasa_openslot.resolution.synonyms import without_foreign_synonym
from rasa_openslot.storage import read_json, write_json
from rasa_openslot.text.frozen import FrozenEncoder
from rasa_openslot.text.names import fold, same_name

_FILE = "resolver.json"
_VOCABULARY = 30_000
# WordNet vouches for a trained key if it files this share of the key's values under it.
_EXPLAINED = 0.6
MAX_ENTITIES = 200
_NO_TURN = Turn()


class Resolver:
    def __init__(
        self,
        model: KeyModel,
        adaptation: Adaptation,
        profile: Profile,
        declared: Mapping[str, str],
        library: Library,
    ) -> None:
        self._declared = dict(declared)
        self._keys = _keys_of(profile, declared)
        vocabulary = model.streams.encoder.common_words(_VOCABULARY)
        rarity = Rarity(profile, vocabulary, is_complete=model.has_network)
        language = profile.language or ("en" if model.wordnet else "")
        likeness = Likeness(language, model.wordnet or WordNet.load(), rarity)
        self.bot = Bot(
            model,
            adaptation,
            profile,
            rarity,
            Relations(model.streams),
            [key for key in self._keys if _is_common_noun(model, profile, key)],
            likeness,
            Relatives(likeness, rarity),
        )
        self.library = library
        self._catalogues = _Catalogues(self.bot, self._keys)
        library.before_change = self._catalogues.renew

    @classmethod
    def train(
        cls,
        model: KeyModel,
        examples: Sequence[Annotated],
        declared: Mapping[str, str],
        library: Library,
        synonyms: Mapping[str, str] | None = None,
        language: str | None = "en",
    ) -> "Resolver":
        """`declared` gives keys their descriptions, and may name keys that have no example."""
        profile = Profile.of(examples, synonyms or {}, language)
        trained = _keys_of(profile, declared)[: len(profile.values)]
        return cls(model, Adaptation.fit(model, trained, examples), profile, declared, library)

    def with_library(self, library: Library) -> "Resolver":
        bot = self.bot
        return Resolver(bot.model, bot.adaptation, bot.profile, self._declared, library)

    def save(self, folder: Path) -> None:
        bot = self.bot
        for part in (bot.model.streams.encoder, bot.model, bot.adaptation, bot.profile):
            part.save(folder)
        self.library.save(folder)
        write_json(folder / _FILE, {"keys": self._declared})

    @classmethod
    def load(cls, folder: Path) -> "Resolver":
        """Reads what `save` wrote, and is ready to answer at full speed."""
        declared = read_json(folder / _FILE)["keys"]
        model = KeyModel.load(folder, FrozenEncoder.load(folder))
        profile = Profile.load(folder)
        library = Library.load(folder, [*profile.values, *declared])
        resolver = cls(model, Adaptation.load(folder), profile, declared, library)
        resolver._catalogues.renew(library.tables)
        return resolver

    def resolve(
        self, text: str, intent: str | None, entities: Sequence[Entity], turn: Turn = _NO_TURN
    ) -> list[Entity]:
        """Returns the revised entities. Any past the limit, or not in `text`, only gain `keys`."""
        tables = self.library.tables + self.library.tables_of_slots(turn.slots)
        names = {key.name for key in self._keys}
        spellings = tuple(name for name in turn.mapped_entities if name not in names)
        catalogue = self._catalogues.of(tables, spellings)
        if not catalogue.keys:
            return [_with_own_key(entity) for entity in entities]
        message = Message(text, intent, turn, self.bot, catalogue)
        placed = [entity for entity in entities if _is_placed(entity, text)][:MAX_ENTITIES]
        taken = set(map(id, placed))
        placed = [without_foreign_synonym(message, entity) for entity in placed]
        return [
            *(link(message, entity) for entity in revise(message, placed)),
            *(_with_own_key(entity) for entity in entities if id(entity) not in taken),
        ]

    def knowledge_of(self, value: str, entity: str | None = None) -> dict[str, Any] | None:
        """The one record in the files that has `value` as its name or alias, if there is one."""
        catalogue = self._catalogues.of(self.library.tables, ())
        hits = catalogue.named([fold(value)]).get(0, [])
        if entity and any(is_for(kind, entity) for kind in catalogue.kinds.values()):
            hits = [hit for hit in hits if is_for(hit.kind, entity)]
        records = distinct_records(value, hits)
        return records[0] if len(records) == 1 else None


class _Catalogues:
    """The catalogues of recent sets of tables, with their keys encoded."""

    def __init__(self, bot: Bot, keys: Sequence[Key]) -> None:
        self._bot, self._keys, self._auditor = bot, keys, Auditor(bot.profile)
        self.of = lru_cache(maxsize=64)(self._build)

    def renew(self, tables: tuple[Table, ...]) -> None:
        """Lets go of replaced tables, which may be large."""
        self.of.cache_clear()
        self.of(tables, ())

    def _build(self, tables: tuple[Table, ...], spellings: tuple[str, ...]) -> Catalogue:
        bot = self._bot
        catalogue = Catalogue(
            tables, self._keys, spellings, self._auditor, bot.relations, bot.likeness
        )
        bot.model.prepare(catalogue.keys)
        return catalogue


def _keys_of(profile: Profile, declared: Mapping[str, str]) -> list[Key]:
    """The trained keys, then the other declared ones."""
    keys = {name: Key(name) for name in profile.values}
    for given, description in declared.items():
        name = given if given in keys else next((n for n in keys if same_name(n, given)), given)
        keys[name] = Key(name, description)
    return list(keys.values())


def _is_common_noun(model: KeyModel, profile: Profile, key: Key) -> bool:
    values = list(profile.values.get(key.name, ()))[:50]
    explained = sum(model.streams.is_a(value, key) for value in values)
    return model.wordnet is not None and explained >= _EXPLAINED * len(values)


def _is_placed(entity: Entity, text: str) -> bool:
    start, end = entity.get("start"), entity.get("end")
    return start is not None and end is not None and 0 <= start < end <= len(text)


def _with_own_key(entity: Entity) -> Entity:
    return {**entity, "keys": [{"key": entity["entity"], "score": 1.0}]}

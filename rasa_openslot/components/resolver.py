"""`KeyResolver`: the Rasa component that gives entities their keys and their records."""

from __future__ import annotations

import dataclasses
import logging
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar
from weakref import WeakValueDictionary

from rasa.engine.graph import ExecutionContext, GraphComponent
from rasa.engine.recipes.default_recipe import DefaultV1Recipe
from rasa.engine.storage.resource import Resource
from rasa.engine.storage.storage import ModelStorage
from rasa.shared.core.constants import SESSION_START_METADATA_SLOT
from rasa.shared.core.trackers import DialogueStateTracker
from rasa.shared.nlu.constants import ENTITIES, INTENT, TEXT
from rasa.shared.nlu.training_data.message import Message
from rasa.shared.nlu.training_data.training_data import TrainingData

from rasa_openslot.components.extraction.forms import Forms, open_question
from rasa_openslot.components.host import (
    conversation_of,
    frozen_encoder_name,
    stored_forms,
    training_fingerprint,
    training_language,
    user_errors,
)
from rasa_openslot.errors import OpenSlotError
from rasa_openslot.knowledge.library import Library
from rasa_openslot.knowledge.sources import digest_of, files_of, parse_sources
from rasa_openslot.options import closest, parse_options
from rasa_openslot.resolution.message import Turn
from rasa_openslot.resolution.model import KeyModel
from rasa_openslot.resolution.profile import Annotated, Value
from rasa_openslot.resolution.resolver import Resolver
from rasa_openslot.resolution.values.options import ValueOptions
from rasa_openslot.text.frozen import FrozenEncoder

if TYPE_CHECKING:
    from rasa_openslot.resolution.values.reader import ValueReader

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class ResolverOptions:
    # Files, folders, or mappings with `path` or `slot`, `type`, `columns` and so on.
    knowledge_bases: Any = None
    # Key names with their descriptions, or a list of names.
    keys: Any = None
    # `auto`, a model hub name or a folder.
    pretrained: str = "auto"
    # Entity names with `number`, `money`, `date`, `time` or `duration`, and how to read those.
    values: Any = None
    timezone: Any = None
    locale: Any = None
    now: Any = None

    def __post_init__(self) -> None:
        parse_sources(self.knowledge_bases)
        self.descriptions()
        self.for_values()
        if not isinstance(self.pretrained, str):
            raise OpenSlotError(
                f"KeyResolver needs an encoder, and `pretrained` is {self.pretrained!r}. Give "
                "`auto`, which needs no download, or a model's name on the hub, or a folder."
            )

    def for_values(self) -> ValueOptions:
        return ValueOptions.parse(self.values, self.timezone, self.locale, self.now)

    def descriptions(self) -> dict[str, str]:
        described: dict[str, str] = {}
        for entry in self.keys if isinstance(self.keys, list) else [self.keys or {}]:
            pairs = entry.items() if isinstance(entry, dict) else [(entry, None)]
            for name, description in pairs:
                if not (name and isinstance(name, str) and isinstance(description, str | None)):
                    raise OpenSlotError(
                        f"KeyResolver's `keys` has {name!r}: {description!r}. Give each key a "
                        "name and a description, as in `pharmacy: a chemist's or drugstore`."
                    )
                described[name] = description or ""
        return described


@DefaultV1Recipe.register(DefaultV1Recipe.ComponentType.ENTITY_EXTRACTOR, is_trainable=True)
class KeyResolver(GraphComponent):
    """Adds `keys` and `knowledge` to the entities of the extractors before it."""

    _serving: ClassVar[WeakValueDictionary[str, KeyResolver]] = WeakValueDictionary()

    def __init__(
        self,
        options: ResolverOptions,
        storage: ModelStorage,
        resource: Resource,
    ) -> None:
        self._options = options
        self._storage, self._resource = storage, resource
        self._resolver: Resolver | None = None
        self._values: ValueReader | None = None
        self._forms: Forms = {}

    @staticmethod
    def get_default_config() -> dict[str, Any]:
        return dataclasses.asdict(ResolverOptions())

    @classmethod
    @user_errors()
    def fingerprint_addon(cls, config: dict[str, Any]) -> dict[str, Any] | None:
        """Covers the knowledge bases, or Rasa's cache would bring back an old snapshot."""
        files = files_of(parse_sources(config.get("knowledge_bases")), Path())
        digests = [f"{file.path}:{digest_of(Path(file.path or ''))}" for file in files]
        common = training_fingerprint(config, frozen_encoder_name, "knowledge", "resolution")
        return common and common | {"knowledge": digests}

    @classmethod
    @user_errors()
    def create(
        cls,
        config: dict[str, Any],
        model_storage: ModelStorage,
        resource: Resource,
        execution_context: ExecutionContext,
    ) -> KeyResolver:
        options = parse_options(ResolverOptions, config, "KeyResolver")
        return cls(options, model_storage, resource)

    @classmethod
    def load(
        cls,
        config: dict[str, Any],
        model_storage: ModelStorage,
        resource: Resource,
        execution_context: ExecutionContext,
        **kwargs: Any,
    ) -> KeyResolver:
        component = cls.create(config, model_storage, resource, execution_context)
        if execution_context.is_finetuning:
            return component  # The adaptation takes seconds, so it is fitted anew.
        with user_errors(), model_storage.read_from(resource) as folder:
            component._resolver = Resolver.load(folder)
            if component._options.values:
                component._values = _value_reader().load(component._options.for_values(), folder)
        component._forms = stored_forms(model_storage, execution_context)
        component._resolver.library.watch()
        cls._serving[execution_context.model_id or ""] = component
        return component

    def train(self, training_data: TrainingData) -> Resource:
        options = self._options
        with user_errors():
            known = [*training_data.entities, *options.descriptions()]
            library = Library.read(parse_sources(options.knowledge_bases), known)
            name = frozen_encoder_name(dataclasses.asdict(options))
            model = KeyModel.shipped(FrozenEncoder.fetch(name), training_language())
        examples = [_annotated(example) for example in training_data.nlu_examples]
        keys, synonyms = options.descriptions(), training_data.entity_synonyms
        self._resolver = Resolver.train(
            model, examples, keys, library, synonyms, training_language()
        )
        with self._storage.write_to(self._resource) as folder:
            self._resolver.save(folder)
            if options.values:
                self._values = _value_reader()(options.for_values(), training_language())
                self._values.warn_of_strangers({*training_data.entities, *keys})
                self._values.save(folder)
        return self._resource

    def process(
        self, messages: list[Message], tracker: DialogueStateTracker | None = None
    ) -> list[Message]:
        assert self._resolver is not None, "Rasa trains or loads a component before it runs it."
        tracker = conversation_of(tracker)
        slots = tracker.slots if tracker else {}
        if SESSION_START_METADATA_SLOT in slots:  # The tracker has the domain's slots.
            for source in self._resolver.library.sources:
                if source.slot and source.slot not in slots:
                    _warn_of_missing_slot(source.slot, tuple(slots))
        for message in messages:
            text = message.get(TEXT) or ""
            if not text.startswith("/"):  # Rasa replaces the parse of a payload.
                intent = (message.get(INTENT) or {}).get("name")
                turn = _turn(tracker, intent, self._forms) if tracker else Turn()
                entities = self._resolver.resolve(text, intent, message.get(ENTITIES, []), turn)
                if self._values:
                    entities = self._values.read(text, entities, turn)
                message.set(ENTITIES, entities, add_to_output=True)
        return messages

    @classmethod
    def serving(cls, model_id: str | None) -> KeyResolver | None:
        """The resolver of a loaded model, through which the policy looks up slots' values."""
        return cls._serving.get(model_id or "")

    def knowledge_of(self, value: str, entity: str | None = None) -> dict[str, Any] | None:
        """An entity's `knowledge` for a value that came from a button, a story or an action."""
        return self._resolver.knowledge_of(value, entity) if self._resolver else None


def _value_reader() -> type[ValueReader]:
    """Imported here, so that only a bot with `values` loads its libraries."""
    from rasa_openslot.resolution.values.reader import ValueReader

    return ValueReader


@cache
def _warn_of_missing_slot(name: str, slots: tuple[str, ...]) -> None:
    """Rasa shows an NLU component no domain in training, so this cannot be an error there."""
    logger.warning(
        f"KeyResolver's `knowledge_bases` names the slot '{name}', which the domain lacks. "
        f"Did you mean '{closest(name, slots)}'?"
    )


def _annotated(example: Message) -> Annotated:
    entities = example.get(ENTITIES) or []
    values = tuple(Value(each["start"], each["end"], each["entity"]) for each in entities)
    meanings = tuple((each["entity"], str(each.get("value"))) for each in entities)
    return Annotated(example.get(TEXT) or "", example.get(INTENT), values, meanings)


def _turn(tracker: DialogueStateTracker, intent: str | None, forms: Forms) -> Turn:
    question, said = open_question(tracker, forms), tracker.latest_bot_utterance
    mapped = (mapping.get("entity") for slot in tracker.slots.values() for mapping in slot.mappings)
    return Turn(
        prompt=said.text if said and isinstance(said.text, str) else "",
        slots=tracker.current_slot_values(),
        mapped_entities=tuple(dict.fromkeys(filter(None, mapped))),
        asked_entities={
            entity: {name: value for name, value in [("role", role), ("group", group)] if value}
            for entity, role, group in question.kinds
        },
        asked_for_text=question.takes_text(intent),
    )

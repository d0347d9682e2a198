"""`OpenSlotExtractor`: intents and entities, in place of `DIETClassifier`."""

import logging
import warnings
from dataclasses import asdict
from typing import Any

from rasa.engine.graph import ExecutionContext, GraphComponent
from rasa.engine.recipes.default_recipe import DefaultV1Recipe
from rasa.engine.storage.resource import Resource
from rasa.engine.storage.storage import ModelStorage
from rasa.nlu.classifiers.classifier import IntentClassifier
from rasa.nlu.classifiers.diet_classifier import DIETClassifier
from rasa.nlu.extractors.extractor import EntityExtractorMixin
from rasa.nlu.tokenizers.tokenizer import Token
from rasa.shared.core.trackers import DialogueStateTracker
from rasa.shared.nlu.training_data.message import Message
from rasa.shared.nlu.training_data.training_data import TrainingData
from rasa.shared.utils.io import is_logging_disabled
from tqdm import tqdm

from rasa_openslot.components.extraction import forms, inputs, outputs
from rasa_openslot.components.host import (
    conversation_of,
    stored_forms,
    training_fingerprint,
    training_language,
    user_errors,
)
from rasa_openslot.options import parse_options
from rasa_openslot.storage import read_json, write_json
from rasa_openslot.tagging.answers import interpret, is_dictated
from rasa_openslot.tagging.options import ExtractorOptions
from rasa_openslot.tagging.tagger import Tagger
from rasa_openslot.text.checkpoint import Checkpoint, extractor_encoder
from rasa_openslot.text.dialogue import DialogueEncoder
from rasa_openslot.text.words import split_words

logger = logging.getLogger(__name__)

_MANIFEST = "extractor.json"
_DIET_ONLY = {*DIETClassifier.get_default_config(), "weight_sparsity"} - {
    *asdict(ExtractorOptions())
}

# Rasa looks for its own classes by name, and so reports that nothing will use this data.
for _unused in (
    "consisting of entity examples, but",
    "with entities that have roles/groups, but",
    "with regexes, but",
    "consisting of lookup tables, but your NLU configuration does not include",
):
    warnings.filterwarnings("ignore", f"You have defined training data {_unused}")


@DefaultV1Recipe.register(
    [
        DefaultV1Recipe.ComponentType.INTENT_CLASSIFIER,
        DefaultV1Recipe.ComponentType.ENTITY_EXTRACTOR,
    ],
    is_trainable=True,
)
class OpenSlotExtractor(GraphComponent, IntentClassifier, EntityExtractorMixin):
    """Finds a message's intent and its values, including values that it never saw."""

    def __init__(self, config: dict[str, Any], storage: ModelStorage, resource: Resource) -> None:
        self._ignored = sorted(_DIET_ONLY.intersection(config))
        self._options = _parse(config)
        self._storage, self._resource = storage, resource
        self._tagger: Tagger | None = None
        self._forms: forms.Forms = {}

    @staticmethod
    def get_default_config() -> dict[str, Any]:
        """The options and their defaults."""
        return asdict(ExtractorOptions())

    @classmethod
    def fingerprint_addon(cls, config: dict[str, Any]) -> dict[str, Any] | None:
        """What the trained model depends on, besides its options and its data."""
        packages = "tagging", "components/extraction"
        return training_fingerprint(config, lambda given: _encoder_name(_parse(given)), *packages)

    @classmethod
    def create(
        cls,
        config: dict[str, Any],
        model_storage: ModelStorage,
        resource: Resource,
        execution_context: ExecutionContext,
    ) -> "OpenSlotExtractor":
        """An untrained extractor."""
        with user_errors():
            return cls(config, model_storage, resource)

    @classmethod
    def load(
        cls,
        config: dict[str, Any],
        model_storage: ModelStorage,
        resource: Resource,
        execution_context: ExecutionContext,
        **kwargs: Any,
    ) -> "OpenSlotExtractor":
        """A trained extractor, to serve or to fine-tune."""
        extractor = cls.create(config, model_storage, resource, execution_context)
        with user_errors(), model_storage.read_from(resource) as folder:
            if read_json(folder / _MANIFEST)["trained"]:
                extractor._tagger = Tagger.load(folder)
                extractor._tagger.read("ready")  # The first message should not wait for set-up.
        if not execution_context.is_finetuning:
            extractor._forms = stored_forms(model_storage, execution_context)
        return extractor

    def train(self, training_data: TrainingData) -> Resource:
        """Train, or continue from the loaded model."""
        if self._ignored:
            logger.info(f"OpenSlotExtractor has no use for: {', '.join(self._ignored)}.")
        with user_errors():
            corpus = inputs.read_corpus(training_data, self._options.featurizers)
            if corpus.examples:
                from rasa_openslot.tagging.building import train_tagger

                start = self._tagger or _find_encoder(_encoder_name(self._options))
                self._tagger = train_tagger(
                    corpus, self._options, start, _progress_bar, logger.warning
                )
        with self._storage.write_to(self._resource) as folder:
            write_json(folder / _MANIFEST, {"trained": self._tagger is not None})
            if self._tagger:
                self._tagger.save(folder)
        return self._resource

    def process(
        self, messages: list[Message], tracker: DialogueStateTracker | None = None
    ) -> list[Message]:
        """Add the intent, its ranking and the entities to each message."""
        if self._tagger:
            for message in messages:
                self._annotate(message, self._tagger, conversation_of(tracker))
        return messages

    def _annotate(
        self, message: Message, tagger: Tagger, tracker: DialogueStateTracker | None
    ) -> None:
        options, text = self._options, message.get("text") or ""
        if message.get("text_tokens") is None:
            # With no tokenizer in the pipeline, `rasa test nlu` would score every entity as wrong.
            message.set("text_tokens", [Token(*word) for word in split_words(text)])
        question = forms.open_question(tracker, self._forms)
        upstream = None
        if tagger.schema.upstream:
            upstream = inputs.upstream_features(message, options.featurizers)
        reading = tagger.read(text, question.kinds, upstream, options.split_entities_by_comma)
        confidences, values = interpret(text, reading, question, tagger.schema)

        if options.intent_classification and inputs.NO_INTENT not in confidences:
            # A message without words, such as an attachment, has no intent.
            ranking = outputs.intent_ranking(confidences, options) if reading.intents.any() else []
            best = ranking[0] if ranking else {"name": None, "confidence": 0.0}
            message.set("intent", dict(best), add_to_output=True)
            message.set("intent_ranking", ranking, add_to_output=True)
        if options.entity_recognition:
            own = [outputs.as_entity(text, value, self.name) for value in values]
            entities = outputs.merged(message.get("entities", []), own)
            intent = message.get("intent", {}).get("name")
            if question.takes_text(intent) or is_dictated(text, reading, question, tagger.schema):
                # A value that is mentioned inside a free-text answer must not fill another slot.
                entities = [e for e in entities if outputs.kind_of(e) not in question.others]
            message.set("entities", entities, add_to_output=True)


def _parse(config: dict[str, Any]) -> ExtractorOptions:
    unused = {*_DIET_ONLY, "finetuning_epoch_fraction"}
    given = {name: value for name, value in config.items() if name not in unused}
    options = parse_options(ExtractorOptions, given, "OpenSlotExtractor")
    options.effort *= config.get("finetuning_epoch_fraction", 1)
    return options


def _encoder_name(options: ExtractorOptions) -> str | None:
    return extractor_encoder(options.pretrained, training_language())


def _find_encoder(name: str | None) -> DialogueEncoder | Checkpoint | None:
    if name == "auto":
        return DialogueEncoder()
    return Checkpoint.find(name) if name else None


def _progress_bar(steps: range) -> "tqdm[int]":
    return tqdm(steps, desc="OpenSlotExtractor", unit="step", disable=is_logging_disabled())

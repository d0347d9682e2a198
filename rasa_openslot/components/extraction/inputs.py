"""Rasa's training data and features, as the tagger's plain types."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from rasa.nlu.utils.pattern_utils import read_lookup_table_file
from rasa.shared.nlu.training_data.message import Message
from rasa.shared.nlu.training_data.training_data import TrainingData
from rasa.shared.utils.io import raise_warning

from rasa_openslot.tagging.corpus import Corpus
from rasa_openslot.tagging.examples import Example, Span
from rasa_openslot.tagging.upstream import Upstream

# Stands in where the data has entities only. It is never reported.
NO_INTENT = "(any message)"


def read_corpus(data: TrainingData, featurizers: Sequence[str]) -> Corpus:
    """The examples, lookup tables, synonyms and regexes of a bot."""
    corpus = Corpus()
    for message in data.nlu_examples:
        spans = tuple(
            Span(entity["start"], entity["end"], entity["entity"], *_role_and_group(entity))
            for entity in message.get("entities") or []
            if "start" in entity and "end" in entity
        )
        example = Example(message.get("text") or "", message.get("intent") or None, spans)
        corpus.add(example, upstream_features(message, featurizers), raise_warning)
    if not any(example.intent for example in corpus.examples):
        corpus.examples = [replace(example, intent=NO_INTENT) for example in corpus.examples]

    lookups: dict[str, list[str]] = defaultdict(list)
    patterns: dict[str, list[str]] = defaultdict(list)
    for table in data.lookup_tables:
        elements = table["elements"]
        listed = elements if isinstance(elements, list) else read_lookup_table_file(elements)
        lookups[table["name"]].extend(map(str, listed))
    for regex in data.regex_features:
        patterns[regex["name"]].append(regex["pattern"])
    corpus.add_lists(lookups, data.entity_synonyms)
    corpus.patterns = dict(sorted(patterns.items()))
    return corpus


def upstream_features(message: Message, featurizers: Sequence[str]) -> Upstream | None:
    """What the named featurizers, or else all of them, computed for the message's text."""
    blocks = [
        (block.origin, block.type == "sequence", block.features)
        for block in message.features
        if block.attribute == "text" and (not featurizers or block.origin in featurizers)
    ]
    if not blocks:
        return None
    return Upstream.of(
        [token.end for token in message.get("text_tokens", [])],
        [(str(name), by_token, matrix) for name, by_token, matrix in blocks],
    )


def _role_and_group(entity: dict[str, object]) -> list[str | None]:
    labels = (entity.get("role"), entity.get("group"))
    return [None if label is None else str(label) for label in labels]

"""The pipelines that are compared."""

from typing import Any

Pipeline = list[dict[str, Any]]

_COUNTS: Pipeline = [
    {"name": "CountVectorsFeaturizer"},
    {"name": "CountVectorsFeaturizer", "analyzer": "char_wb", "min_ngram": 1, "max_ngram": 4},
]
_STOCK_FEATURES: Pipeline = [
    {"name": "RegexFeaturizer"},
    {"name": "LexicalSyntacticFeaturizer"},
    *_COUNTS,
]
NAMES = ("openslot", "openslot+features", "diet", "crf", "empty")


def pipeline(name: str, language: str = "en", intents: bool = True, **options: Any) -> Pipeline:
    """A pipeline by name. `options` go to its main component.

    The peers refuse to train on one intent, so without `intents` they find only entities.
    """
    ours = {"name": "rasa_openslot.OpenSlotExtractor", **options}
    diet = {"name": "DIETClassifier", "epochs": 100, "constrain_similarities": True, **options}
    classifier = [{"name": "LogisticRegressionClassifier"}] * intents
    components: dict[str, Pipeline] = {
        "openslot": [ours],
        "openslot+features": [*_STOCK_FEATURES, ours],
        "diet": [*_STOCK_FEATURES, {**diet, "intent_classification": intents}],
        "crf": [*_COUNTS, *classifier, {"name": "CRFEntityExtractor"}],
        "empty": [],
    }
    tokenizer = "JiebaTokenizer" if language == "zh" else "WhitespaceTokenizer"
    return [{"name": tokenizer}, *components[name]]

import pytest

from rasa_openslot.cli.config_text import Entry
from rasa_openslot.cli.conversion import convert_pipeline
from rasa_openslot.errors import OpenSlotError

DIET, EXTRACTOR, RESOLVER = "DIETClassifier", "OpenSlotExtractor", "KeyResolver"
REGEX, COUNTS, DENSE = "RegexFeaturizer", "CountVectorsFeaturizer", "LanguageModelFeaturizer"
CRF, LOGISTIC = "CRFEntityExtractor", "LogisticRegressionClassifier"


def convert(*components, **options):
    listed = [each if isinstance(each, dict) else {"name": each} for each in components]
    return convert_pipeline([Entry(each, at) for at, each in enumerate(listed)], **options)


def names(conversion):
    return [entry.name for entry in conversion.entries]


@pytest.mark.parametrize(
    ("reader", "kept"),
    [
        ("FallbackClassifier", []),
        ("RegexEntityExtractor", []),
        ("ResponseSelector", [REGEX, COUNTS, DENSE]),
        ({"name": "ResponseSelector", "featurizers": ["words"]}, [COUNTS]),
        (CRF, [REGEX]),
        ({"name": CRF, "features": [["low"], ["text_dense_features"], ["low"]]}, [DENSE]),
        (LOGISTIC, [REGEX, COUNTS, DENSE]),
        ("SklearnIntentClassifier", [DENSE]),
        ("addons.Sentiment", [REGEX, COUNTS, DENSE]),
    ],
)
def test_a_featurizer_stays_only_for_a_component_that_reads_it(reader, kept):
    conversion = convert(REGEX, {"name": COUNTS, "alias": "words"}, DENSE, DIET, reader)
    assert names(conversion)[: len(kept) + 1] == [*kept, EXTRACTOR]


def test_end_to_end_stories_keep_the_featurizers():
    assert names(convert(COUNTS, DIET, end_to_end=True)) == [COUNTS, EXTRACTOR, RESOLVER]


def test_spacy_goes_with_its_last_user():
    assert names(convert("SpacyNLP", "SpacyFeaturizer", DIET)) == [EXTRACTOR, RESOLVER]
    assert names(convert("SpacyNLP", "SpacyTokenizer", "SpacyFeaturizer", DIET))[:3] == [
        "SpacyNLP",
        "SpacyTokenizer",
        EXTRACTOR,
    ]


def test_the_resolver_follows_every_source_of_entities():
    later = ["FallbackClassifier", "DucklingEntityExtractor", "EntitySynonymMapper"]
    conversion = convert(DIET, *later, "ResponseSelector")
    assert names(conversion) == [EXTRACTOR, *later, RESOLVER, "ResponseSelector"]


def test_options_with_a_meaning_are_kept():
    diet = {
        "name": "rasa.nlu.classifiers.diet_classifier.DIETClassifier",
        "random_seed": 4,
        "entity_recognition": False,
        "constrain_similarities": True,
        "featurizers": ["gone", "mine"],
    }
    conversion = convert({"name": "my.Featurizer", "alias": "mine"}, {"name": COUNTS}, diet)
    assert conversion.entries[1].settings == {
        "name": "rasa_openslot.OpenSlotExtractor",
        "random_seed": 4,
        "entity_recognition": False,
        "featurizers": ["mine"],
    }


def test_two_halves_become_one_extractor():
    intents = {"name": DIET, "entity_recognition": False}
    for conversion in (
        convert(intents, {"name": DIET, "intent_classification": False}),
        convert(REGEX, CRF, intents, also_replace=[CRF]),
    ):
        assert names(conversion) == [EXTRACTOR, RESOLVER]
        assert list(conversion.entries[0].settings) == ["name"]


def test_other_models_are_replaced_only_on_request():
    conversion = convert(COUNTS, LOGISTIC, CRF)
    assert names(conversion) == [COUNTS, LOGISTIC, CRF, RESOLVER]
    assert f"--replace {CRF} --replace {LOGISTIC}" in conversion.notes[-1]
    conversion = convert(COUNTS, LOGISTIC, CRF, also_replace=[CRF, LOGISTIC])
    assert names(conversion) == [EXTRACTOR, RESOLVER]
    with pytest.raises(OpenSlotError, match=f"no {CRF} to replace"):
        convert(DIET, also_replace=[CRF])

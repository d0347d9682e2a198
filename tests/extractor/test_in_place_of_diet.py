"""What users of DIET rely on. These bots train for moments, so they test plumbing, not accuracy."""

import json
import logging
import warnings

import pytest
from rasa.shared.exceptions import InvalidConfigException

from tests.extractor.bot import nlu_file, values
from tests.support import inside, load_agent, parse, run, train_bot, write_files

TWO_INTENTS = {
    "greet": ["hello", "good morning"],
    "order": ["one [pizza](dish) please", "bring me [soup](dish)"],
}


def nlu_bot(folder, examples, options=None, before=(), after=(), more="", language="en"):
    extractor = {"name": "rasa_openslot.OpenSlotExtractor", "effort": 0.2, **(options or {})}
    pipeline = [{"name": "WhitespaceTokenizer"}, *before, extractor, *after]
    config = {"recipe": "default.v1", "assistant_id": "t", "language": language}
    files = {
        "config.yml": json.dumps({**config, "pipeline": pipeline}),
        "data/nlu.yml": nlu_file(examples, more),
    }
    return write_files(folder, files)


def trained(*arguments, **options):
    return load_agent(train_bot(nlu_bot(*arguments, **options)))


def test_diets_config_trains_with_groups_multi_intents_and_retrieval(tmp_path, caplog):
    first, second = '{"entity": "dish", "group": "1"}', '{"entity": "dish", "group": "2"}'
    examples = {
        "greet+order": ["hello, a [tea](drink) please", "hi, bring me a [coffee](drink)"],
        "order": [f"first [soup]{first} then [cake]{second}", f"[rice]{first} then [pie]{second}"],
        "faq/hours": ["when do you open", "what are your opening hours"],
        "faq/parking": ["where can I park", "is there a car park"],
    }
    more = (
        "  - lookup: drink\n    examples: |\n      - lassi\n"
        "  - regex: table\n    examples: |\n      - T\\d+\n"
        "responses:\n  utter_faq/hours: [text: At nine.]\n  utter_faq/parking: [text: Outside.]\n"
    )
    with caplog.at_level(logging.INFO):
        agent = trained(
            tmp_path,
            examples,
            {"epochs": 60, "effort": 1, "constrain_similarities": True, "BILOU_flag": False},
            before=[{"name": "CountVectorsFeaturizer"}],
            after=[{"name": "ResponseSelector", "epochs": 30, "random_seed": 1}],
            more=more,
        )
    assert "has no use for: BILOU_flag, constrain_similarities." in caplog.text
    assert parse(agent, "hello, a lassi please")["intent"]["name"] == "greet+order"
    dishes = parse(agent, "first cake then soup")["entities"]
    assert [(e["value"], e["group"]) for e in dishes] == [("cake", "1"), ("soup", "2")]
    parsed = parse(agent, "where can I park")
    assert parsed["intent"]["name"] == "faq"
    assert parsed["response_selector"]["default"]["response"]["utter_action"] == "utter_faq/parking"


def test_upstream_features_are_used(tmp_path):
    # The extractor ignores a message's being in capitals, so only the featurizer can tell.
    texts = ["help me", "come here", "look at this", "where is it", "open the door"]
    examples = {"shout": [text.upper() for text in texts], "speak": texts}
    featurizer = {"name": "LexicalSyntacticFeaturizer", "features": [["upper"]]}
    agent = trained(tmp_path, examples, {"pretrained": None, "effort": 0.3}, before=[featurizer])
    assert parse(agent, "LOOK HERE")["intent"]["name"] == "shout"
    assert parse(agent, "look here")["intent"]["name"] == "speak"


@pytest.mark.parametrize(
    ("switch", "has_intent", "has_entities"),
    [("entity_recognition", True, False), ("intent_classification", False, True)],
)
def test_either_task_can_be_left_to_another_component(tmp_path, switch, has_intent, has_entities):
    agent = trained(tmp_path, TWO_INTENTS, {switch: False, "pretrained": None})
    parsed = parse(agent, "bring me soup")
    assert (bool(parsed["intent"]["name"]), bool(parsed["entities"])) == (has_intent, has_entities)


def test_a_bot_with_one_intent_and_no_entities_trains(tmp_path):
    agent = trained(tmp_path, {"greet": ["hello", "hi"]}, {"ranking_length": -1})
    assert parse(agent, " ")["intent"] == {"name": None, "confidence": 0.0}
    parsed = parse(agent, "hello")
    assert (parsed["intent"]["name"], parsed["entities"]) == ("greet", [])
    assert parsed["intent"]["confidence"] > 0.7


def test_two_trainings_give_the_same_parses(tmp_path):
    archives = [
        train_bot(nlu_bot(tmp_path / name, TWO_INTENTS, {"epochs": epochs, "effort": 0.1}))
        for name, epochs in [("first", 300), ("not_from_the_cache", 301)]
    ]
    first, second = (parse(load_agent(archive), "some noodles please") for archive in archives)
    assert first == second


def test_fine_tuning_keeps_what_was_learned_and_adds_to_it(tmp_path):
    archive = train_bot(nlu_bot(tmp_path, TWO_INTENTS))
    assert parse(load_agent(archive), "ahoy sailor")["intent"]["confidence"] < 0.7
    nlu_bot(tmp_path, {**TWO_INTENTS, "greet": ["hello", "good morning", "ahoy sailor"]})
    agent = load_agent(train_bot(tmp_path, model_to_finetune=str(archive)))
    assert parse(agent, "ahoy sailor")["intent"]["confidence"] > 0.7
    assert values(parse(agent, "bring me soup")) == [("soup", "dish")]


def test_cross_validation_scores_the_extractor(tmp_path):
    from rasa.nlu.test import cross_validate
    from rasa.shared.nlu.training_data.loading import load_data

    examples = {
        "greet": ["hello", "hello there", "hello you", "well hello"],
        "order": [f"bring me [{dish}](dish)" for dish in ("soup", "rice", "cake", "pie")],
    }
    with inside(nlu_bot(tmp_path, examples, {"effort": 0.15})):
        intents, entities, _ = run(cross_validate(load_data("data/nlu.yml"), 2, "config.yml"))
    assert min(intents.test["Accuracy"]) == 1
    assert min(entities.test["OpenSlotExtractor"]["F1-score"]) == 1


def test_a_processor_without_bfloat16_trains_in_full_precision(tmp_path, monkeypatch):
    import torch

    from rasa_openslot.runtime.training import has_bfloat16

    monkeypatch.setenv("ONEDNN_MAX_CPU_ISA", "AVX2")
    assert not has_bfloat16(torch.device("cpu"))
    agent = trained(tmp_path, TWO_INTENTS, {"effort": 0.15})
    assert values(parse(agent, "bring me rice")) == [("rice", "dish")]


def test_changing_the_language_changes_the_encoder(tmp_path, monkeypatch):
    from rasa_openslot.text import checkpoint

    monkeypatch.setattr(checkpoint, "MULTILINGUAL_ENCODER", str(tmp_path))
    train_bot(nlu_bot(tmp_path, TWO_INTENTS, {"epochs": 1}))
    with pytest.raises(InvalidConfigException, match="encoder folder"):
        train_bot(nlu_bot(tmp_path, TWO_INTENTS, {"epochs": 1}, language="de"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"pretrianed": None}, "Did you mean 'pretrained'"),
        ({"epochs": 0}, "'epochs' is 0"),
        ({"pretrained": "./no/such/folder"}, "network access.*folder.*pretrained: null"),
    ],
)
def test_bad_options_stop_training(tmp_path, options, message):
    with pytest.raises(InvalidConfigException, match=message):
        train_bot(nlu_bot(tmp_path, TWO_INTENTS, options))


def test_training_names_the_examples_that_it_cannot_fit(tmp_path, caplog):
    examples = {**TWO_INTENTS, "greet": ["hello", "good morning", "Bring me [soup](dish)"]}
    examples["order"] = [*examples["order"], "bring me [soup](dish)!", "BRING ME [SOUP](dish)"]
    train_bot(nlu_bot(tmp_path, examples))
    (report,) = [record.message for record in caplog.records if "still gets" in record.message]
    assert "soup](dish)': read as the intent" in report.lower()
    assert "pizza" not in report


def test_a_misaligned_annotation_is_quoted(tmp_path):
    examples = {**TWO_INTENTS, "order": ["two [pizza](dish)s please", "bring me [soup](dish)"]}
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        train_bot(nlu_bot(tmp_path, examples, {"pretrained": None, "epochs": 1}))
    assert any("'two pizzas please'" in str(warning.message) for warning in caught)

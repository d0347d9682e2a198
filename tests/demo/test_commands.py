"""Rasa's own commands on the demo, in a copy of the checkout."""

import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.demo.processes import run_rasa, unexpected_warnings
from tests.support import inside, load_agent, parse, say

COMMANDS = {
    "test": "test --fail-on-prediction-errors",  # runs `test core`, then `test nlu`
    "wrong story": "test core --stories tests --fail-on-prediction-errors --no-plot",
    "train nlu": "train nlu --fixed-model-name nlu",
    "train core": "train core --fixed-model-name core",
}


@pytest.fixture(scope="module")
def ran(demo, tmp_path_factory):
    """Each command's folder and result. Starting Rasa is slow, so two run at a time."""
    base = tmp_path_factory.mktemp("commands")

    def run_in_a_copy(name):
        folder = demo.copy(base / name)
        if name == "wrong story":
            stories = folder / "tests" / "test_stories.yml"
            text = stories.read_text(encoding="utf-8")
            stories.write_text(text.replace("hotel_city: Groningen", "hotel_city: Breda"))
        return folder, run_rasa(folder, *COMMANDS[name].split())

    with ThreadPoolExecutor(2) as pool:
        return dict(zip(COMMANDS, pool.map(run_in_a_copy, COMMANDS), strict=True))


def report(folder, name):
    return json.loads((folder / "results" / f"{name}_report.json").read_text())


def test_rasa_train_prints_no_false_warning(demo):
    assert unexpected_warnings(demo.training_output) == []


@pytest.mark.parametrize("name", ["test", "train nlu"])
def test_the_command_succeeds_with_no_false_warning(ran, name):
    _, result = ran[name]
    assert result.returncode == 0, result.stdout
    assert unexpected_warnings(result.stdout) == []


def test_rasa_test_passes_every_story(ran):
    folder, _ = ran["test"]
    stories = (folder / "tests" / "test_stories.yml").read_text(encoding="utf-8")
    outcome = report(folder, "story")["conversation_accuracy"]
    assert outcome["correct"] == outcome["total"] == stories.count("- story:")


def test_a_story_that_expects_a_wrong_carry_fails_and_says_why(ran):
    _, result = ran["wrong story"]
    assert result.returncode == 1
    assert re.search("hotel_city.*Breda.*Groningen", result.stdout), result.stdout


def test_rasa_test_scores_intents_and_entities(ran):
    folder, _ = ran["test"]
    assert report(folder, "intent")["accuracy"] > 0.95
    assert report(folder, "OpenSlotExtractor")["micro avg"]["f1-score"] > 0.9


def test_rasa_train_nlu_makes_a_model_that_parses(ran):
    folder, _ = ran["train nlu"]
    (city,) = parse(load_agent(folder / "models" / "nlu.tar.gz"), "rain in Bombay?")["entities"]
    assert city["knowledge"]["name"] == "Mumbai"


def test_rasa_train_core_makes_a_model_that_carries(ran):
    folder, result = ran["train core"]
    # This command ignores the pipeline, so Rasa misses an extractor whichever the bot has.
    assert all("your NLU configuration" in line for line in unexpected_warnings(result.stdout))
    agent = load_agent(folder / "models" / "core.tar.gz")
    say(agent, '/ask_weather{"city": "Breda"}')
    assert say(agent, "/find_hotel") == ["When do you arrive in Breda?"]


def test_a_knowledge_base_edit_does_not_retrain_the_extractor(demo, tmp_path):
    folder = demo.copy(tmp_path / "bot")
    with (folder / "data" / "knowledge" / "cities.csv").open("a") as cities:
        cities.write("Chennai,Madras,India\n")

    result = run_rasa(folder, "train", "--fixed-model-name", "again")

    assert result.returncode == 0, result.stdout
    assert "Restored component 'OpenSlotExtractor' from cache" in result.stdout
    with inside(tmp_path):  # Away from any knowledge base files, the snapshot answers.
        agent = load_agent(folder / "models" / "again.tar.gz")
        assert "Chennai" in say(agent, "weather in Madras")[0]

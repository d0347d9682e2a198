import re
from pathlib import Path

import pytest

from rasa_openslot.cli import compare
from rasa_openslot.cli.scoring import values_of
from rasa_openslot.cli.trial import Prediction, Training, Trial
from rasa_openslot.errors import OpenSlotError
from rasa_openslot.tagging.examples import Example, Span
from tests.support import write_files

CITIES = ["Oslo", "Lima", "Graz", "Porto", "Turku", "Leeds", "Quito", "Perth", "Kyoto", "Accra"]
MARKUP = "<img src=x onerror=alert(1)>"
FLIGHTS = [f"{verb} to [{city}](city)" for city in CITIES for verb in ("fly", "go", "off", "me")]
INTENTS = {
    "fly": FLIGHTS,
    "greet": [f"hello {MARKUP} {word}" for word in "abcdefghijkl"],
    "faq/bags": ["how many bags", "what about bags", "bags allowed", "may I take bags"],
    "faq/pets": ["can my pet come", "is a pet ok", "pet rules"],
}


def block(kind, name, lines):
    return f"- {kind}: {name}\n  examples: |\n" + "".join(f"    - {line}\n" for line in lines)


BOT = {
    "data/nlu.yml": "nlu:\n"
    + "".join(block("intent", name, lines) for name, lines in INTENTS.items())
    + block("lookup", "city", [*CITIES, "Tartu"])
    + block("synonym", "somewhere", CITIES),
    "domain.yml": """
        intents: [fly, greet, faq]
        responses:
          utter_faq/bags: [{text: Two.}]
          utter_faq/pets: [{text: Sure.}]
        """,
    "config.yml": """
        language: en
        pipeline:
          - name: WhitespaceTokenizer
          - name: CountVectorsFeaturizer
          - name: DIETClassifier
          - name: DucklingEntityExtractor
        """,
}


@pytest.fixture
def bot(tmp_path, monkeypatch):
    monkeypatch.chdir(write_files(tmp_path, BOT))
    return tmp_path


@pytest.fixture
def trials(monkeypatch):
    """Stands in for training, where a test is about what goes into it or what is made of it.

    The new pipeline gets everything right. The old one finds no city, and calls greetings `fly`.
    """
    calls = {}

    def run_trial(config, train, test, folder):
        calls[folder.name] = [each["name"] for each in config["pipeline"]], train, test
        if folder.name == "old":
            date = (Span(0, 2, "date"),)
            test = [Example(e.text, e.intent.replace("greet", "fly"), date) for e in test]
        predictions = [Prediction(each, 0.9, False, 2.0, {}) for each in test]
        return Trial(Training(folder, 5.0, 5.0, 900.0, 1.0), predictions)

    monkeypatch.setattr(compare, "run_trial", run_trial)
    return calls


def test_real_pipelines_are_trained_scored_and_reported(bot, openslot):
    start = "language: en\npipeline:\n- name: WhitespaceTokenizer\n"
    old = start + "- name: KeywordIntentClassifier\n- name: RegexEntityExtractor\n"
    new = start + "- {name: rasa_openslot.OpenSlotExtractor, pretrained: null, epochs: 30}\n"
    write_files(bot, {"config.before-openslot.yml": old, "config.yml": new})
    before = set(bot.rglob("*"))

    result = openslot("compare")

    assert result.status == 0, result.err
    # The old pipeline knows the lookup table and nothing else, so it shows any leak.
    assert re.search(r" seen-value F1 +100\.0 ", result.out)
    assert re.search(r"unseen-value F1 +0\.0 +(100|[5-9]\d)\.\d ", result.out)
    assert re.search(r"training time +[\d.]+ s +[\d.]+ s", result.out)
    assert "better in intent accuracy" in result.out
    assert set(bot.rglob("*")) - before == {bot / "openslot-compare.html"}


def test_both_configs_get_one_split_with_values_held_out_everywhere(bot, openslot, trials):
    assert "DucklingEntityExtractor was left out" in openslot("compare").out
    assert trials["old"][0] == ["WhitespaceTokenizer", "CountVectorsFeaturizer", "DIETClassifier"]
    assert trials["new"][0][1:] == ["rasa_openslot.OpenSlotExtractor", "rasa_openslot.KeyResolver"]
    assert trials["old"][1:] == trials["new"][1:]

    _, train, test = trials["new"]
    trained = {entity["value"] for each in train.entity_examples for entity in each.get("entities")}
    assert values_of(test) - {city.lower() for city in trained}
    assert set(train.entity_synonyms) == trained
    assert set(train.lookup_tables[0]["elements"]) == {*trained, "Tartu"}
    assert train.number_of_examples_per_response == {"faq/bags": 3, "faq/pets": 2}
    assert len(train.training_examples) + len(test) == sum(map(len, INTENTS.values()))


def test_after_init_the_old_config_is_the_backup_or_else_rasas_default(bot, openslot, trials):
    openslot("init", "--yes")
    assert "Old: config.before-openslot.yml\nNew: config.yml" in openslot("compare").out
    (bot / "config.before-openslot.yml").unlink()
    openslot("compare")
    assert "LexicalSyntacticFeaturizer" in trials["old"][0]


def test_a_bot_without_diet_is_compared_with_the_extractor_too(bot, openslot, trials):
    write_files(bot, {"config.yml": BOT["config.yml"].replace("DIET", "LogisticRegression")})
    assert "`openslot init --replace LogisticRegressionClassifier`" in openslot("compare").out
    assert trials["new"][0][1] == "rasa_openslot.OpenSlotExtractor"


def test_own_test_data_is_never_trained_on(bot, openslot, trials):
    write_files(bot, {"real.yml": "nlu:\n" + block("intent", "fly", FLIGHTS[:6])})
    openslot("compare", "--test", "real.yml")
    _, train, test = trials["new"]
    assert len(test) == 6
    assert not {each.text for each in test} & {each.get("text") for each in train.nlu_examples}


def test_the_report_in_a_browser(bot, openslot, trials, in_browser):
    openslot("compare", "--html", "report.html")
    page = in_browser(
        Path("report.html"),
        """
        const width = (bar) => bar.getBoundingClientRect().width / bar.parentNode.clientWidth;
        const page = {
          verdict: texts(".verdict")[0],
          bars: all("#accuracy tbody tr:nth-child(2) rect").map((bar) => Math.round(width(bar))),
          entities: texts("#entities tbody th"),
          missed: texts("mark.missed span"),
          right: texts(".difference mark.right span"),
          wrong: texts(".difference mark.wrong"),
          messages: texts(".difference tr:first-child td:last-child"),
        };
        for (const kind of ["broken", "fixed"]) {
          document.querySelector(`label[for=${kind}]`).click();
          page[kind] = shown(".difference").length;
        }
        return page;
        """,
    )
    assert "better in" in page["verdict"] and "worse" not in page["verdict"]
    assert page["bars"] == [0, 1]
    assert page["entities"] == ["city\nn = 10"]
    assert page["missed"] == page["right"] and len(page["missed"]) == 10
    assert page["wrong"] == ["fly"] * 3
    assert sum(MARKUP in message for message in page["messages"]) == 3
    assert (page["broken"], page["fixed"]) == (0, 13)


def test_a_handful_of_values_gives_no_verdict(bot, openslot, trials):
    out = openslot("compare", "--test-fraction", "0.1").out
    assert re.search(r"\n +slot F1 +0\.0 +100\.0 ", out)
    assert "too few cases to judge intent accuracy, slot F1" in out and "better" not in out


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--old", "config.yml"], "have the same pipeline"),
        (["--old", "gone.yml"], "gone.yml"),
        (["--data", "domain.yml"], "No NLU examples"),
        (["--test", "gone.yml"], "gone.yml does not exist"),
        (["--test", "data"], "none is left to train on"),
        (["--test-fraction", "0.01"], "4 examples to test on"),
    ],
)
def test_bad_input_is_refused_before_any_training(bot, openslot, trials, options, message):
    result = openslot("compare", *options)
    assert result.status == 1 and message in result.err and not trials


@pytest.mark.parametrize("page", ["config.yml", "gone/report.html"])
def test_the_report_goes_only_to_an_html_file_that_can_be_written(bot, openslot, trials, page):
    with pytest.raises(SystemExit):
        openslot("compare", "--html", page)
    assert not trials


def test_a_failed_training_names_its_config(bot, openslot, monkeypatch):
    def fail(*_):
        raise OpenSlotError("it broke.")

    monkeypatch.setattr(compare, "run_trial", fail)
    assert "With the new config (config.yml as" in openslot("compare").err

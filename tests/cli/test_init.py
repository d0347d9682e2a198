import io
import shutil
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

import pytest
import yaml

from tests.support import SHARED, write_files

BOT = {
    "config.yml": """\
        language: en  # ours
        pipeline:
          - name: WhitespaceTokenizer
          - name: CountVectorsFeaturizer
          - name: DIETClassifier
            constrain_similarities: true
          - name: DucklingEntityExtractor
            url: ${DUCKLING_URL}
        policies:
          # rules only
          - name: RulePolicy
        """,
    "domain/travel.yml": """
        intents: [book]
        entities: [city]
        slots:
          hotel_city: {type: text, mappings: [{type: from_entity, entity: city}]}
        """,
    "domain/bank/slots.yml": """
        entities: [amount, password]
        slots:
          amount: {type: float, mappings: [{type: from_entity, entity: amount}]}
          password: {type: text, mappings: [{type: from_entity, entity: password}]}
          balance: {type: float, mappings: [{type: custom}]}
        """,
}
CONVERTED = """\
language: en  # ours
pipeline:
  - name: WhitespaceTokenizer
  - name: rasa_openslot.OpenSlotExtractor
  - name: DucklingEntityExtractor
    url: ${DUCKLING_URL}
  - name: rasa_openslot.KeyResolver
policies:
  - name: rasa_openslot.CarryoverPolicy
    slots:
      amount:
        carry: false
      hotel_city:
  # rules only
  - name: RulePolicy
"""


@pytest.fixture
def bot(tmp_path, monkeypatch):
    monkeypatch.chdir(write_files(tmp_path, BOT))
    return tmp_path


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def names(section):
    settings = yaml.safe_load(Path("config.yml").read_text())
    return [each["name"].removeprefix("rasa_openslot.") for each in settings[section]]


def test_converts_once_and_keeps_a_backup(bot, openslot):
    original = (bot / "config.yml").read_bytes()
    result = openslot("init", "--yes")
    assert (bot / "config.yml").read_text() == CONVERTED
    assert (bot / "config.before-openslot.yml").read_bytes() == original
    assert "-  - name: DIETClassifier" in result.out
    assert "credential): password" in result.out and "actions): balance" in result.out

    before = snapshot(bot)
    assert "already converted" in openslot("init", "--yes").out
    assert snapshot(bot) == before


@pytest.mark.parametrize(
    ("options", "typed", "status", "written"),
    [
        ([], "Y\n", 0, True),
        ([], "\n", 0, False),
        ([], "", 1, False),
        (["--dry-run", "--yes"], "", 0, False),
    ],
)
def test_writes_only_when_told_to(bot, openslot, monkeypatch, options, typed, status, written):
    monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
    before = snapshot(bot)
    assert openslot("init", *options).status == status
    assert (snapshot(bot) != before) == written


def test_a_windows_file_keeps_its_line_ends_and_an_older_backup_stays(bot, openslot):
    config = bot / "config.yml"
    config.write_text(config.read_text(), encoding="utf-8-sig", newline="\r\n")
    original = config.read_bytes()
    (bot / "config.before-openslot.yml").write_text("older")
    openslot("init", "-y")
    assert config.read_bytes() == CONVERTED.replace("\n", "\r\n").encode()
    assert (bot / "config.before-openslot.yml").read_text() == "older"
    assert (bot / "config.before-openslot.2.yml").read_bytes() == original


def test_rasas_starter_project_gets_the_defaults_and_no_policy(tmp_path, monkeypatch, openslot):
    monkeypatch.chdir(shutil.copytree(files("rasa") / "cli/initial_project", tmp_path / "bot"))
    assert "no slot to propose" in openslot("init", "-y").out
    assert names("pipeline")[-5:] == [
        "OpenSlotExtractor",
        "EntitySynonymMapper",
        "KeyResolver",
        "ResponseSelector",
        "FallbackClassifier",
    ]
    assert "RulePolicy" in names("policies") and "CarryoverPolicy" not in names("policies")
    assert "already converted" in openslot("init", "-y").out


@pytest.mark.skipif(not SHARED.exists(), reason="needs the public bots")
@pytest.mark.parametrize("name", ["financial-demo", "helpdesk-assistant"])
def test_public_bots(name, tmp_path, monkeypatch, openslot):
    source = SHARED / "data/bots" / name
    monkeypatch.chdir(shutil.copytree(source, tmp_path / name, copy_function=shutil.copyfile))
    Path().chmod(0o755)
    assert openslot("init", "-y").status == 0
    assert names("pipeline")[:2] == ["WhitespaceTokenizer", "OpenSlotExtractor"]
    assert names("policies")[0] == "CarryoverPolicy"


def test_end_to_end_stories_keep_their_featurizers(bot, openslot):
    story = "stories: [{story: s, steps: [{user: hello}, {action: action_listen}]}]"
    write_files(bot, {"data/stories.yml": story})
    openslot("init", "-y")
    assert "CountVectorsFeaturizer" in names("pipeline")


@pytest.mark.parametrize(
    ("files", "options", "message"),
    [
        ({}, ["--config", "other.yml"], "other.yml does not exist"),
        ({}, ["--config", "domain"], "domain: Is a directory"),
        ({}, ["--config", "domain/travel.yml"], "is no Rasa config"),
        ({}, ["--replace", "FallbackClassifier"], "cannot replace FallbackClassifier"),
        ({"config.yml": ""}, [], "is no Rasa config"),
        ({"config.yml": "language: en\npipeline:\n\t- name: A"}, [], "line 3"),
        ({"config.yml": "pipeline: supervised_embeddings"}, [], "must be a list"),
        ({"config.yml": "pipeline: [WhitespaceTokenizer]"}, [], "must be a list"),
        ({"config.yml": "recipe: graph.v1"}, [], "only default.v1"),
        ({"domain/travel.yml": "slots: [a"}, [], "travel.yml"),
        ({"domain.yml": "slots: {a: {type: text}}"}, [], "mappings"),
    ],
)
def test_bad_input_is_one_message_and_changes_nothing(bot, openslot, files, options, message):
    before = snapshot(write_files(bot, files))
    result = openslot("init", "-y", *options)
    assert result.status == 1 and message in result.err and "--debug" not in result.err
    assert snapshot(bot) == before


def test_help_loads_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "rasa_openslot.cli", "compare", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "--test-fraction" in result.stdout
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "argparse" in imported and not imported & {"rasa", "numpy", "rich"}

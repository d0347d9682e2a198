"""The configs, stories and commands that README.md and docs/ show."""

import importlib.util
import json
import os
import re
import shlex
import sys
import textwrap
from pathlib import Path

import pytest
import yaml

from rasa_openslot.cli.main import _parser as openslot_parser
from tests.demo.processes import run_command
from tests.deployment.rebuild_archive import write_tiny_encoder
from tests.deployment.small_bot import write_small_bot
from tests.support import ROOT, load_agent, run, say, train_bot, write_files

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
RUN_IN_ONE_PROCESS = """\
import json, sys
import rasa.__main__, rasa_openslot.cli.main

for sys.argv in json.loads(sys.argv[1]):
    print("$", *sys.argv)
    if (rasa.__main__ if sys.argv[0] == "rasa" else rasa_openslot.cli.main).main():
        sys.exit(1)
"""


def blocks(*languages):
    """The fenced blocks in these languages, by page and line."""
    found = {}
    for page in PAGES:
        text = page.read_text(encoding="utf-8")
        for block in re.finditer(r"(?ms)^ *```(\w*)\n(.*?)^ *```", text):
            if block[1] in languages:
                line = text.count("\n", 0, block.start()) + 1
                found[f"{page.relative_to(ROOT)}:{line}"] = textwrap.dedent(block[2])
    return found


def cases(found):
    return [pytest.param(content, id=place) for place, content in found.items()]


YAML = {place: yaml.safe_load(text) for place, text in blocks("yaml").items()}
CONFIGS = {place: content for place, content in YAML.items() if "rasa_openslot." in str(content)}
STORIES = {place: content for place, content in YAML.items() if "stories" in content}
COMMANDS = {
    shlex.join(words): words
    for text in blocks("sh", "bash").values()
    for line in text.replace("\\\n", " ").splitlines()
    for part in line.split("&&")
    if (words := shlex.split(re.sub(r"^\s*(\w+=\S+ )*(scripts/run )?", "", part), comments=True))
}


def as_config(content):
    """A whole config, from one or from some of its entries."""
    if isinstance(content, list):
        policies = [entry for entry in content if entry["name"].endswith("Policy")]
        content = {"policies": policies, "pipeline": [e for e in content if e not in policies]}
    pipeline, policies = content.get("pipeline") or [], content.get("policies") or []
    if not any("Tokenizer" in entry["name"] for entry in pipeline):
        pipeline = [{"name": "WhitespaceTokenizer"}, *pipeline]
    if not any(entry["name"].endswith("OpenSlotExtractor") for entry in pipeline):
        pipeline.insert(1, {"name": "rasa_openslot.OpenSlotExtractor"})
    if not any(entry["name"] == "RulePolicy" for entry in policies):
        policies = [*policies, {"name": "RulePolicy"}]
    basics = {"recipe": "default.v1", "assistant_id": "docs", "language": "en"}
    return basics | content | {"pipeline": pipeline, "policies": policies}


def provide_what_it_names(folder, entry):
    """Add the slots, intents and knowledge bases that one entry of a config refers to."""
    domain = yaml.safe_load((folder / "domain.yml").read_text())
    slots = entry.get("slots", ())
    for name in slots:
        domain["slots"].setdefault(name, {"type": "any", "mappings": [{"type": "custom"}]})
        intents = ((isinstance(slots, dict) and slots[name]) or {}).get("intents", [])
        domain["intents"] = sorted({*domain["intents"], *intents})
    write_files(folder, {"domain.yml": yaml.safe_dump(domain)})

    for base in entry.get("knowledge_bases", ()):
        base = base if isinstance(base, dict) else {"path": base}
        if path := base.get("path"):
            field = base.get("name_field", "name")
            path = path if Path(path).suffix else f"{path}/things.csv"
            is_table = path.endswith("sv")
            row = {field: "Lantern", **dict.fromkeys(base.get("columns", ()), "Brass")}
            table = f"{','.join(row)}\n{','.join(row.values())}\n"
            content = table if is_table else json.dumps([row])
            write_files(folder, {path: content})


@pytest.fixture(scope="module")
def tiny_encoder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("docs") / "encoder"
    write_tiny_encoder(folder)
    return str(folder)


@pytest.mark.parametrize("content", cases(CONFIGS))
def test_the_config_trains_and_answers(content, tmp_path, tiny_encoder):
    """With one epoch and a toy encoder, to save time and downloads."""
    config, folder = as_config(content), write_small_bot(tmp_path)
    for entry in config["pipeline"] + config["policies"]:
        provide_what_it_names(folder, entry)
        if entry["name"].startswith("rasa_openslot.") and entry.get("pretrained", "auto"):
            entry["pretrained"] = tiny_encoder
        if "epochs" in entry or entry["name"].endswith("OpenSlotExtractor"):
            entry["epochs"] = 1
    write_files(folder, {"config.yml": yaml.safe_dump(config)})

    agent = load_agent(train_bot(folder))

    assert say(agent, '/ask_weather{"city": "Bari"}') == ["Sunny in Bari."]


@pytest.mark.parametrize("content", cases(STORIES))
def test_the_story_passes_on_the_demo(content, demo, tmp_path):
    from rasa.core.test import test as evaluate

    stories = tmp_path / "test_stories.yml"
    stories.write_text(yaml.safe_dump({"version": "3.1", **content}))
    agent = load_agent(demo.archive)

    # Rasa would otherwise draw the entities' confusion matrix into the working folder.
    result = evaluate(str(stories), agent, fail_on_prediction_errors=True, disable_plotting=True)

    assert run(result)["accuracy"] == 1


@pytest.mark.parametrize("words", cases(COMMANDS))
def test_the_command_is_valid(words):
    from rasa.__main__ import create_argument_parser as rasa_parser

    program, *arguments = words
    if parser := {"rasa": rasa_parser, "openslot": openslot_parser}.get(program):
        parser().parse_args(arguments)
    elif program == "python" and arguments[0] == "-m":
        assert importlib.util.find_spec(arguments[1])
    elif "/" in program:
        assert os.access(ROOT / program, os.X_OK)
    else:
        assert program in ("apt-get", "cd", "curl", "git", "pip", "uv")


def test_the_quick_commands_run_on_the_demo(demo, tmp_path):
    """Those that neither train nor serve: other tests run these kinds."""
    folder = demo.copy(tmp_path / "bot")
    agent = load_agent(demo.archive)
    say(agent, "weather in Lucca")
    tracker = run(agent.tracker_store.retrieve("user"))
    events = [event.as_dict() for event in tracker.events]
    write_files(folder, {"tracker.json": json.dumps({"sender_id": "user", "events": events})})
    quick = ("rasa test core", "openslot explain ", "openslot init")
    commands = [words for text, words in COMMANDS.items() if text.startswith(quick)]

    result = run_command(folder, sys.executable, "-c", RUN_IN_ONE_PROCESS, json.dumps(commands))

    assert result.returncode == 0, result.stdout
    assert len(re.findall(r"\$ (rasa|openslot) ", result.stdout)) == len(commands) > 0


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_to_files_that_exist(page):
    prose = re.sub(r"(?s)```.*?```|`[^`]*`", "", page.read_text(encoding="utf-8"))
    links = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [link for link in links if not (page.parent / link).exists()] == []

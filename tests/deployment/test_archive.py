"""What an archive holds, and what happens when it or its training is cut short."""

import json
import signal
from pathlib import Path

import pytest
import yaml
from rasa.exceptions import ModelNotFound
from rasa.shared.exceptions import RasaException

from rasa_openslot.storage import FORMAT_VERSION
from tests.demo.processes import PATIENCE, RASA, run_rasa, service
from tests.deployment.archives import pack, unpack
from tests.deployment.rebuild_archive import write_tiny_bot
from tests.deployment.small_bot import assert_all_components_work
from tests.support import load_agent, say, train_bot

COMPONENTS = ["OpenSlotExtractor", "KeyResolver", "CarryoverPolicy"]
FORMAT_1 = Path(__file__).with_name("format_1.tar.gz")


def files_of(component, folder):
    (resource,) = (folder / "components").glob(f"*{component}*")
    return [path for path in resource.rglob("*") if path.is_file()]


def assert_refused(folder, message):
    with pytest.raises(RasaException, match=message):
        load_agent(pack(folder, folder.with_suffix(".tar.gz")))


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_an_archive_of_each_format_serves(version):
    agent = load_agent(FORMAT_1.with_name(f"format_{version}.tar.gz"))
    assert_all_components_work(lambda text: say(agent, text))


def test_an_archive_of_format_1_can_be_fine_tuned(tmp_path):
    write_tiny_bot(tmp_path)
    tuned = train_bot(tmp_path, model_to_finetune=str(FORMAT_1), finetuning_epoch_fraction=0.05)

    agent = load_agent(tuned)
    assert_all_components_work(lambda text: say(agent, text))


def test_the_components_store_only_versioned_json_and_safetensors(demo, tmp_path):
    unpack(demo.archive, tmp_path)
    files = [path for component in COMPONENTS for path in files_of(component, tmp_path)]
    assert {path.suffix for path in files} == {".json", ".gz", ".safetensors", ".LICENSE"}
    assert all(path.name.endswith(".json.gz") for path in files if path.suffix == ".gz")
    for path in files:
        if path.suffix == ".json":
            assert json.loads(path.read_bytes())["format_version"] == FORMAT_VERSION, path


def test_the_frozen_encoder_is_stored_once(demo, tmp_path):
    (copy,) = unpack(demo.archive, tmp_path).rglob("transformer.safetensors")
    assert "KeyResolver" in str(copy)


def test_a_policy_that_was_cached_beside_a_resolver_serves_without_it(demo, tmp_path):
    folder = demo.copy(tmp_path / "bot")
    config = yaml.safe_load((folder / "config.yml").read_text())
    config["pipeline"] = [step for step in config["pipeline"] if "KeyResolver" not in step["name"]]
    (folder / "config.yml").write_text(yaml.safe_dump(config))
    assert run_rasa(folder, "train", "--fixed-model-name", "alone").returncode == 0

    agent = load_agent(folder / "models" / "alone.tar.gz")
    say(agent, '/ask_weather{"city": "Bari"}')
    assert say(agent, "I'd like to stay there") == ["When do you arrive in Bari?"]


@pytest.mark.parametrize("component", COMPONENTS)
def test_a_newer_format_is_refused(component, tmp_path):
    folder = unpack(FORMAT_1, tmp_path / "model")
    for path in files_of(component, folder):
        if path.suffix == ".json":
            content = json.loads(path.read_bytes()) | {"format_version": FORMAT_VERSION + 1}
            path.write_text(json.dumps(content))

    assert_refused(folder, "Upgrade rasa_openslot")


@pytest.mark.parametrize("component", COMPONENTS)
def test_weights_that_are_cut_short_are_refused(component, tmp_path):
    folder = unpack(FORMAT_1, tmp_path / "model")
    for path in files_of(component, folder):
        if path.suffix == ".safetensors":
            path.write_bytes(path.read_bytes()[:-10])

    assert_refused(folder, "is missing or damaged")


@pytest.mark.parametrize("share", [0, 0.5, 0.99])
def test_a_truncated_archive_is_refused(share, tmp_path):
    content = FORMAT_1.read_bytes()
    archive = tmp_path / "model.tar.gz"
    archive.write_bytes(content[: int(share * len(content))])

    with pytest.raises((EOFError, ModelNotFound), match=r"file ended before|can not be loaded"):
        load_agent(archive)


def test_an_interrupted_training_leaves_the_earlier_model_usable(demo, tmp_path):
    folder = demo.copy(tmp_path / "bot")
    with (folder / "data" / "nlu.yml").open("a") as examples:
        examples.write("      - make that [Tuesday](date)\n")

    with service(folder, *RASA, "train", "--fixed-model-name", "demo") as training:
        training.wait_until(lambda: "train component 'OpenSlotExtractor'" in training.output())
        training.process.send_signal(signal.SIGTERM)
        assert training.process.wait(PATIENCE) != 0

    assert "Lucca" in say(load_agent(folder / "models"), "how's the weather in Lucca?")[0]

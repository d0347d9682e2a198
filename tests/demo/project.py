"""A copy of the checkout in which the demo bot is trained once for the whole test session."""

import functools
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.demo.processes import run_rasa
from tests.support import ROOT

_NOT_IN_A_CLONE = shutil.ignore_patterns(".*", "__pycache__", "models", "results")


@dataclass(frozen=True)
class Demo:
    folder: Path
    training_output: str

    @property
    def archive(self):
        return self.folder / "models" / "demo.tar.gz"

    def copy(self, target):
        """A copy to change, with the model and Rasa's cache."""
        return Path(shutil.copytree(self.folder, target))


def _without_a_model_hub(base):
    """An English bot trains with no download and no filled cache."""
    caches = ("HF_HOME", "HF_HUB_CACHE", "HF_ASSETS_CACHE")
    return {"HF_HUB_OFFLINE": "1", **dict.fromkeys(caches, base / "empty_model_cache")}


# A fixture that two conftest files import would otherwise run twice.
@functools.cache
def _train(base):
    folder = Path(shutil.copytree(ROOT, base / "demo", ignore=_NOT_IN_A_CLONE))
    training = run_rasa(folder, "train", "--fixed-model-name", "demo", **_without_a_model_hub(base))
    assert training.returncode == 0, training.stdout
    return Demo(folder, training.stdout)


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    return _train(tmp_path_factory.getbasetemp())

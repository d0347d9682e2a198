import os

import pytest

os.environ["RASA_TELEMETRY_ENABLED"] = "false"
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")


@pytest.fixture(scope="session", autouse=True)
def rasa_cache_outside_the_checkout(tmp_path_factory):
    os.environ["RASA_CACHE_DIRECTORY"] = str(tmp_path_factory.mktemp("rasa_cache"))

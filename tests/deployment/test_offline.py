"""The archive alone serves, with no network, no model cache, no torch and no pickle."""

import shutil

import pytest

from tests.demo.processes import rasa_server, unexpected_warnings
from tests.support import write_files

# Python reports these events from its own core, whichever library causes them.
GUARD = """\
    import sys

    def guard(event, arguments):
        leaves = event == "socket.connect" or (
            event == "socket.getaddrinfo" and arguments[0] != "127.0.0.1"
        )
        unpickles = event == "pickle.find_class"
        if leaves or unpickles or (event == "import" and arguments[0] == "torch"):
            print("REFUSED", event, arguments[:2], file=sys.stderr)
            raise RuntimeError(f"{event} is switched off")

    sys.addaudithook(guard)
    print("GUARDED", file=sys.stderr)
    """


@pytest.fixture(scope="module")
def server(demo, tmp_path_factory):
    folder, home = tmp_path_factory.mktemp("elsewhere"), tmp_path_factory.mktemp("home")
    shutil.copy(demo.archive, folder)
    guard = write_files(tmp_path_factory.mktemp("guard"), {"sitecustomize.py": GUARD})
    caches = ("HOME", "XDG_CACHE_HOME", "HF_HOME", "HF_HUB_CACHE", "HF_ASSETS_CACHE", "NLTK_DATA")
    empty = dict.fromkeys(caches, home)
    with rasa_server(folder, demo.archive.name, PYTHONPATH=guard, **empty) as started:
        yield started.ready()


def test_the_archive_serves_over_rest_from_another_folder(server):
    assert server.say("what's the weather in Den Haag?") == [
        "It's sunny and 21°C in The Hague right now."
    ]
    assert server.say("I want a hotel there") == ["When do you arrive in The Hague?"]
    assert "GUARDED" in server.output()
    assert "REFUSED" not in server.output()


def test_serving_logs_no_false_warning_and_no_slot_value(server):
    assert server.say("tell Wilhelmina the safe is open")[0].startswith("Sent to Wilhelmina")
    assert unexpected_warnings(server.output()) == []
    assert "Wilhelmina" not in server.output()

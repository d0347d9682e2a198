"""Timing the demo bot's whole life: train, retrain, test, start and serve."""

import os
import shutil
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

import requests
import yaml

ROOT = Path(__file__).parent.parent
CONVERSATION = [
    "hello",
    "how is the weather in Ghent on Friday",
    "I need a hotel there",
    "Friday",
    "Sunday",
    "play something by Nina Simone",
    "tell Ravi that I have landed",
    "thank you",
]
CONFIGS = {
    "stock": {"pipeline": None, "policies": None},  # Rasa fills in its defaults.
    "empty": {"pipeline": [{"name": "WhitespaceTokenizer"}], "policies": [{"name": "RulePolicy"}]},
}
START_LIMIT_SECONDS = 300


def time_demo_bot(name: str, folder: Path) -> dict[str, float]:
    """The figures for our config, or for one of `CONFIGS`."""
    shutil.copytree(ROOT / "data", folder / "data")
    shutil.copy(ROOT / "domain.yml", folder)
    shutil.copy(ROOT / "tests/test_stories.yml", folder)
    config = yaml.safe_load((ROOT / "config.yml").read_bytes()) | CONFIGS.get(name, {})
    (folder / "config.yml").write_text(yaml.safe_dump(config))

    found = {"rasa train s": _seconds(folder, "train")}
    (folder / "data/more.yml").write_text(
        "stories:\n- story: one more\n  steps: [intent: nlu_fallback, action: utter_default]\n"
    )
    found["after a new story s"] = _seconds(folder, "train")
    found["rasa test core s"] = _seconds(folder, "test", "core", "-s", "test_stories.yml")
    found["rasa test nlu s"] = _seconds(folder, "test", "nlu")
    return found | _serve(folder)


def _rasa(folder: Path, *arguments: str) -> subprocess.Popen:
    environment = {**os.environ, "RASA_TELEMETRY_ENABLED": "false"}
    quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    command = [sys.executable, "-m", "rasa", *arguments]
    return subprocess.Popen(command, cwd=folder, env=environment, **quiet)


def _seconds(folder: Path, *arguments: str) -> float:
    started = time.perf_counter()
    if _rasa(folder, *arguments).wait():
        raise RuntimeError(f"`rasa {' '.join(arguments)}` failed for {folder.name}")
    return time.perf_counter() - started


def _serve(folder: Path) -> dict[str, float]:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]

    def turn(sender: str, text: str) -> float:
        started = time.perf_counter()
        url = f"http://127.0.0.1:{port}/webhooks/rest/webhook"
        requests.post(url, json={"sender": sender, "message": text}, timeout=120).raise_for_status()
        return 1000 * (time.perf_counter() - started)

    def converse(sender: object) -> list[float]:
        return [turn(str(sender), text) for text in CONVERSATION]

    (folder / "credentials.yml").write_text("rest:\n")
    started = time.perf_counter()
    server = _rasa(folder, "run", "-i", "127.0.0.1", "-p", str(port))
    try:
        while True:
            try:
                turn("first", "hello")
                break
            except requests.ConnectionError:
                if server.poll() is not None or time.perf_counter() - started > START_LIMIT_SECONDS:
                    raise
                time.sleep(0.1)
        found = {"start to first answer s": time.perf_counter() - started}
        found["REST turn ms"] = median(ms for sender in range(20) for ms in converse(sender))
        started = time.perf_counter()
        with ThreadPoolExecutor(32) as pool:
            turns = sum(map(len, pool.map(converse, range(100, 132))))
        found["32 at once, ms a turn"] = 1000 * (time.perf_counter() - started) / turns
        kilobytes = subprocess.check_output(["ps", "-o", "rss=", "-p", str(server.pid)])
        found["serving MB"] = int(kilobytes) * 1024 / 1e6
        return found
    finally:
        server.kill()
        server.wait()

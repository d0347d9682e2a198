"""Rasa's commands and servers as real processes. Servers listen on loopback only."""

import contextlib
import os
import re
import socket
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import requests

RASA = [sys.executable, "-m", "rasa"]
PATIENCE = 600  # seconds: a guard against hangs, not a measure of speed

# What Rasa 3.6.21 prints for any bot with a form, for a test with no errors to plot, and about
# its own dependencies.
_STOCK_WARNINGS = re.compile(
    r"The utterance 'utter_ask_\w+' is not used"
    r"|/(pkg_resources|apscheduler|matplotlib|sanic\w*|tensorflow\w*|rasa)/\S+"
    r" \w*(Deprecation|In20)Warning"
    r"|rasa/utils/plotting.py"
    r"|warnings.yml|warnings\.warn\("
)


def environment(**changes):
    """This process's environment, with Rasa's cache back in the bot's own folder."""
    inherited = {k: v for k, v in os.environ.items() if k != "RASA_CACHE_DIRECTORY"}
    return inherited | {"PYTHONUNBUFFERED": "1"} | {k: str(v) for k, v in changes.items()}


def run_command(folder, *command, **variables):
    """Run a command to its end. `stdout` holds both of its streams."""
    return subprocess.run(
        [str(part) for part in command],
        cwd=folder,
        env=environment(**variables),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=PATIENCE,
    )


def run_rasa(folder, *arguments, **variables):
    return run_command(folder, *RASA, *arguments, **variables)


def unexpected_warnings(output):
    """The lines that warn of something, less those that stock Rasa prints too."""
    lines = [line for line in output.splitlines() if re.search("(?i)warning|traceback", line)]
    return [line for line in lines if not _STOCK_WARNINGS.search(line)]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@dataclass
class Service:
    process: subprocess.Popen
    log: Path
    port: int | None

    def output(self):
        return self.log.read_text(errors="replace")

    def wait_until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert self.process.poll() is None and time.monotonic() < deadline, self.output()
            time.sleep(0.1)

    def ready(self):
        self.wait_until(self._listens)
        return self

    def _listens(self):
        with socket.socket() as client:
            return client.connect_ex(("127.0.0.1", self.port)) == 0

    def request(self, method, path, **options):
        with requests.Session() as session:
            session.trust_env = False
            url = f"http://127.0.0.1:{self.port}{path}"
            return session.request(method, url, timeout=PATIENCE, **options)

    def say(self, text, sender="user"):
        message = {"sender": sender, "message": text}
        response = self.request("POST", "/webhooks/rest/webhook", json=message)
        response.raise_for_status()
        return [answer["text"] for answer in response.json()]

    def tracker(self, sender="user"):
        response = self.request("GET", f"/conversations/{sender}/tracker")
        response.raise_for_status()
        return response.json()

    def kill(self):
        self.process.kill()
        self.process.wait()


@contextlib.contextmanager
def service(folder, *command, port=None, **variables):
    """Start a process in the background, and kill it at the end."""
    log = Path(folder) / f"process-{port}.log"
    with log.open("w") as stream:
        process = subprocess.Popen(
            [str(part) for part in command],
            cwd=folder,
            env=environment(**variables),
            stdin=subprocess.DEVNULL,
            stdout=stream,
            stderr=subprocess.STDOUT,
        )
    started = Service(process, log, port)
    try:
        yield started
    finally:
        started.kill()


def rasa_server(folder, archive, *arguments, rasa=RASA, **variables):
    """Start `rasa run` with the REST channel and the API. Call `ready()` before using it."""
    port = free_port()
    options = ["--model", archive, "--interface", "127.0.0.1", "--port", port]
    command = [*rasa, "run", "--enable-api", "--connector", "rest", *options, *arguments]
    return service(folder, *command, port=port, **variables)

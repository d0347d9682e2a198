"""Building, training and talking to real Rasa bots in tests."""

import asyncio
import contextlib
import os
import textwrap
from pathlib import Path

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"


def write_files(folder, files):
    """Write `{relative name: text}` below `folder`, removing common indentation."""
    for name, text in files.items():
        path = Path(folder) / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text), encoding="utf-8")
    return Path(folder)


@contextlib.contextmanager
def inside(folder):
    before = os.getcwd()
    os.chdir(folder)
    try:
        yield
    finally:
        os.chdir(before)


def train_bot(folder, **options):
    """Train as `rasa train` does, or as `rasa train nlu` if there is no domain.yml."""
    from rasa.model_training import train, train_nlu

    with inside(folder):
        if Path("domain.yml").exists():
            archive = train("domain.yml", "config.yml", "data", "models", **options).model
        else:
            archive = train_nlu("config.yml", "data", "models", **options)
        assert archive, "training made no model"
        return Path(archive).resolve()


def load_agent(archive, **options):
    from rasa.core.agent import Agent

    return Agent.load(str(archive), **options)


def run(coroutine):
    """Run a coroutine, leaving the thread's event loop as Rasa expects to find it."""
    loop = asyncio.new_event_loop()
    try:
        return loop.run_until_complete(coroutine)
    finally:
        loop.close()


def parse(agent, text):
    return run(agent.parse_message(text))


def say(agent, text, sender="user"):
    """Send a message, and return the texts of the bot's answers."""
    return [answer.get("text") for answer in run(agent.handle_text(text, sender_id=sender))]

"""Memory over a long run of the demo bot: `python -m benchmarks.soak models/demo.tar.gz`.

Every conversation uses new names, so a cache that has no bound shows as growth. Conversations
go to a SQLite file, since Rasa's default store keeps them all in memory by design.
"""

import argparse
import asyncio
import gc
import itertools
import logging
import random
import resource
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

SCRIPT = (
    "what's the weather in {} tomorrow?",
    "I need a hotel there",
    "from Monday to Friday",
    "play {}",
    "get me a cab to {} Street at 7pm",
    "from {} Square",
    "tell {} I'm staying near {}, come over",
    "book one more hotel",
    "{}",
    "never mind",
)


class Sample(NamedTuple):
    """The process's memory after so many turns."""

    turns: int
    resident_megabytes: float
    python_blocks: int


def made_up_name(chance: random.Random) -> str:
    """A name of three syllables, one of about a million."""
    syllables = (chance.choice("bcdfghjklmnprstvwz") + chance.choice("aeiouy") for _ in range(3))
    return "".join(syllables).title()


def messages(distinct: int) -> Iterator[tuple[str, str]]:
    """Senders and texts without end. The texts repeat after `distinct` conversations."""
    for conversation in itertools.count():
        chance = random.Random(conversation % distinct)
        for line in SCRIPT:
            yield str(conversation), line.format(made_up_name(chance), made_up_name(chance))


def sample(turns: int) -> Sample:
    """Measure this process. Needs Linux."""
    gc.collect()
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    return Sample(turns, pages * resource.getpagesize() / 1e6, sys.getallocatedblocks())


def soak(archive: Path, turns: int, samples: int, distinct: int = sys.maxsize) -> Iterator[Sample]:
    """Talk to the demo bot, and measure memory at equal intervals."""
    from rasa.core.agent import Agent
    from rasa.core.tracker_store import SQLTrackerStore
    from rasa.utils.log_utils import configure_structlog

    configure_structlog(logging.WARNING)  # Unconfigured, Rasa prints every step.
    with tempfile.TemporaryDirectory() as folder, closing(asyncio.new_event_loop()) as loop:
        store = SQLTrackerStore(dialect="sqlite", db=f"{folder}/trackers.db")
        agent = Agent.load(archive, tracker_store=store)
        for turn, (sender, text) in zip(range(1, turns + 1), messages(distinct), strict=False):
            if not loop.run_until_complete(agent.handle_text(text, sender_id=sender)):
                raise RuntimeError(f"The bot did not answer {text!r}. Is this the demo's archive?")
            if turn % (turns // samples) == 0:
                yield sample(turn)


def main() -> None:
    """Print a row for each tenth of the run."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive", type=Path, help="the demo bot's model")
    parser.add_argument("--turns", type=int, default=10_000)
    arguments = parser.parse_args()
    rows = soak(arguments.archive, arguments.turns, min(10, arguments.turns))
    print("| Turns | Resident MB | Python blocks |\n| --- | --- | --- |")
    for row in rows:
        print(f"| {row.turns:,} | {row.resident_megabytes:.0f} | {row.python_blocks:,} |")


if __name__ == "__main__":
    main()

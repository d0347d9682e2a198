"""What CarryoverPolicy adds to a turn and to training.

    python -m benchmarks.policy_speed [--stories 2000] [--cpu-time]

The bot is made up here: 40 tasks with a form and five listed slots each. No data is needed.
"""

import argparse
import asyncio
import functools
import json
import logging
import os
import random
import statistics
import string
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from rasa.core.agent import Agent
from rasa.core.channels import UserMessage
from rasa.model_training import train_core
from rasa.shared.core import events
from rasa.shared.core.trackers import DialogueStateTracker
from rasa.utils.log_utils import configure_structlog

from rasa_openslot.components.policy import CarryoverPolicy

THINGS = ["hotel", "bus", "concert", "museum", "dinner", "flight", "car", "gym", "tour", "cinema"]
TASKS = [f"{verb}_{thing}" for verb in ("find", "book", "change", "price") for thing in THINGS]
VALUES = {
    "city": ["Porto", "Graz", "Tartu", "Ghent", "Leeds", "Turku", "Lima", "Oslo"],
    "date": ["Monday", "Friday", "tomorrow", "next week", "3 May", "tonight"],
    "time": ["noon", "7 pm", "half past nine", "6:30"],
    "people": ["2", "3", "4", "6"],
    "contact": ["Tendai", "Mia", "Omar", "Ines"],
}
REPEATS = 11
CASES = ("on a server new to the conversation", "on one that follows it", "after an unseen value")


class Stopwatch:
    """Adds up the time spent in some methods of the policy."""

    def __init__(self, clock: Callable[[], float], *methods: str) -> None:
        self.seconds, self._clock = 0.0, clock
        for method in methods:
            setattr(CarryoverPolicy, method, self._timed(getattr(CarryoverPolicy, method)))

    def _timed(self, original: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(original)  # Rasa reads the signature.
        def timed(*args: Any, **kwargs: Any) -> Any:
            start = self._clock()
            result = original(*args, **kwargs)
            self.seconds += self._clock() - start
            return result

        return timed


def domain() -> dict[str, Any]:
    return {
        "intents": TASKS,
        "entities": list(VALUES),
        "slots": {
            f"{task}_{kind}": {
                "type": "text",
                "influence_conversation": False,
                "mappings": [{"type": "from_entity", "entity": kind, "intent": task}],
            }
            for task in TASKS
            for kind in VALUES
        },
        "forms": {f"{t}_form": {"required_slots": [f"{t}_{k}" for k in VALUES]} for t in TASKS},
        "responses": {f"utter_{task}": [{"text": f"Done: {{{task}_city}}."}] for task in TASKS},
    }


def rules() -> list[dict[str, Any]]:
    found: list[dict[str, Any]] = []
    for task in TASKS:
        form = f"{task}_form"
        start = [{"intent": task}, {"action": form}, {"active_loop": form}]
        end = [{"action": form}, {"active_loop": None}, {"action": f"utter_{task}"}]
        found.append({"rule": f"start {task}", "steps": start})
        found.append({"rule": f"end {task}", "condition": [{"active_loop": form}], "steps": end})
    return found


def stories(count: int) -> list[dict[str, Any]]:
    """Stories of two tasks. In every fourth, a label carries the city."""
    rng, found = random.Random(0), []
    for number in range(count):
        first, second = rng.sample(TASKS, 2)
        city = rng.choice(VALUES["city"])
        label = [{"slot_was_set": [{f"{second}_city": city}]}] * (number % 4 == 0)
        steps = [{"intent": first, "entities": [{"city": city}]}, {"action": f"utter_{first}"}]
        steps += [{"intent": second}, *label, {"action": f"utter_{second}"}]
        found.append({"story": f"story {number}", "steps": steps})
    return found


def train(folder: Path, bot: dict[str, Any], data: dict[str, Any], other: dict[str, Any]) -> str:
    policy = {"name": "rasa_openslot.CarryoverPolicy", "slots": list(bot["slots"])}
    config = {"recipe": "default.v1", "assistant_id": "speed", "language": "en"}
    config |= {"pipeline": [{"name": "KeywordIntentClassifier"}], "policies": [policy, other]}
    files = {"domain": bot, "config": config, "data": data}
    paths = [str(folder / f"{name}.yml") for name in files]
    for path, content in zip(paths, files.values(), strict=True):
        # One key a line, since Rasa looks for `stories:` and `rules:` at the start of one.
        lines = (f"{key}: {json.dumps(value)}\n" for key, value in content.items())
        Path(path).write_text('version: "3.1"\n' + "".join(lines), encoding="utf-8")
    options = {"augmentation_factor": 0}
    return str(train_core(*paths, str(folder), additional_arguments=options))


def conversation(agent: Agent, sender: str, turns: int, rng: random.Random) -> DialogueStateTracker:
    """A tracker in which each earlier turn filled and finished one task's form."""
    log: list[events.Event] = [events.SessionStarted(), events.ActionExecuted("action_listen")]
    for turn in range(turns):
        task = TASKS[turn % len(TASKS)]
        said = {kind: rng.choice(values) for kind, values in VALUES.items()}
        entities = [{"entity": kind, "value": value} for kind, value in said.items()]
        text = f"{task.replace('_', ' a ')} {' '.join(said.values())}"
        log.append(events.UserUttered(text, {"name": task}, entities))
        log += [events.SlotSet(f"{task}_{kind}", value) for kind, value in said.items()]
        log += [events.ActionExecuted(f"{task}_form"), events.ActiveLoop(f"{task}_form")]
        log += [events.ActiveLoop(None), events.ActionExecuted(f"utter_{task}")]
        log += [events.BotUttered(f"Done: {said['city']}."), events.ActionExecuted("action_listen")]
    return DialogueStateTracker.from_events(sender, log, agent.domain.slots)


async def time_turns(agent: Agent, turn: int, watch: Stopwatch) -> tuple[list[float], ...]:
    """Milliseconds in the policy for each of `CASES`, on three messages around `turn`.

    Each message is a new sentence that leaves five slots to judge.
    """
    rng = random.Random(turn)
    times: tuple[list[float], ...] = tuple([] for _ in CASES)
    for repeat in range(REPEATS + 1):
        sender = f"{turn}-{repeat}"
        await agent.tracker_store.save(conversation(agent, sender, turn - 2, rng))
        for measured, task in zip(times, rng.sample(TASKS[10:], len(CASES)), strict=True):
            text = f"now {task.replace('_', ' a ')} there on the same day, number {turn + repeat}"
            parse = {"text": text, "intent": {"name": task, "confidence": 1.0}, "entities": []}
            watch.seconds = 0.0
            await agent.handle_message(UserMessage(text, sender_id=sender, parse_data=parse))
            measured.append(1000 * watch.seconds)
            tracker = await agent.tracker_store.retrieve(sender)
            tracker.update(events.ActiveLoop(None))
            if measured is times[1]:
                name = "".join(rng.choices(string.ascii_lowercase, k=6)).title()
                tracker.update(events.SlotSet(f"{task}_contact", name))
            await agent.tracker_store.save(tracker)
    return tuple(measured[1:] for measured in times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stories", type=int, default=0, help="time training instead of turns")
    parser.add_argument("--cpu-time", action="store_true", help="for a machine that is busy")
    arguments = parser.parse_args()
    configure_structlog(logging.WARNING)
    clock = time.thread_time if arguments.cpu_time else time.perf_counter
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["RASA_CACHE_DIRECTORY"] = f"{scratch}/cache"
        if arguments.stories:
            watch, start = Stopwatch(clock, "train"), clock()
            data = {"stories": stories(arguments.stories)}
            train(Path(scratch), domain() | {"forms": {}}, data, {"name": "MemoizationPolicy"})
            print(
                f"{arguments.stories} stories: {watch.seconds:.1f} s in the policy, of "
                f"{clock() - start:.1f} s in all; torch imported: {'torch' in sys.modules}"
            )
            return
        watch = Stopwatch(clock, "predict_action_probabilities", "before_action")
        other = {"name": "RulePolicy", "check_for_contradictions": False}
        agent = Agent.load(train(Path(scratch), domain(), {"rules": rules()}, other))
    for turn in (5, 200):
        times = asyncio.run(time_turns(agent, turn, watch))
        for case, measured in zip(CASES, times, strict=True):
            print(f"turn {turn}, {case}: median {statistics.median(measured):.2f} ms")


if __name__ == "__main__":
    main()

"""A real Rasa agent as the tracker of the carryover suites: a domain, and no labelled story."""

import logging
import tempfile
from collections.abc import Iterator, Mapping
from typing import Any

from rasa.core.agent import Agent
from rasa.model_training import train_core
from rasa.shared.core.events import ActionExecuted, BotUttered, Event, SlotSet, UserUttered
from rasa.shared.core.trackers import DialogueStateTracker
from rasa.shared.utils.io import write_yaml
from rasa.utils.log_utils import configure_structlog

from benchmarks.carryover_scores import Tracker
from pretraining.carryover.scripts import Script, Step
from rasa_openslot.carryover.situation import Slot
from tests.support import inside

_REPLY = "utter_reply"


def agent_tracker(slots: Mapping[str, Slot], other_intent: str) -> Tracker:
    """Trains a bot with these slots. Each scored turn starts from the gold events before it."""
    configure_structlog(logging.WARNING)
    agent = _trained(slots, other_intent)

    def track(script: Script) -> Iterator[tuple[Step, Mapping[str, Any]]]:
        events: list[Event] = []
        for step in script.steps:
            events += _heard(step)
            if step.scored:
                tracker = DialogueStateTracker.from_events("user", events, agent.domain.slots)
                agent.processor.predict_next_with_tracker_if_should(tracker)
                yield step, tracker.current_slot_values()
            events += _answered(step)

    return track


def _heard(step: Step) -> list[Event]:
    entities = [{"entity": slot, "value": value} for slot, value in step.stated.items()]
    message = UserUttered(step.message, {"name": step.intent, "confidence": 1.0}, entities)
    stated = (SlotSet(slot, value) for slot, value in step.stated.items())
    return [ActionExecuted("action_listen"), message, *stated]


def _answered(step: Step) -> list[Event]:
    values = [*step.settled.items(), *step.offered]
    return [ActionExecuted(_REPLY), BotUttered(step.reply), *(SlotSet(*pair) for pair in values)]


def _trained(slots: Mapping[str, Slot], other_intent: str) -> Agent:
    intents = sorted({other_intent, *(name for slot in slots.values() for name in slot.intents)})
    domain = {
        "version": "3.1",
        "intents": [{name: {"use_entities": []}} for name in intents],
        "entities": list(slots),
        "slots": {
            name: {
                "type": "text",
                "influence_conversation": False,
                "mappings": [{"type": "from_entity", "entity": name}],
            }
            for name in slots
        },
        "responses": {_REPLY: [{"text": "All right."}]},
    }
    listed = {
        name: {"intents": list(slot.intents)}
        | ({"description": slot.description} if slot.description else {})
        for name, slot in slots.items()
    }
    policies = [{"name": "rasa_openslot.CarryoverPolicy", "slots": listed}, {"name": "RulePolicy"}]
    config = {"recipe": "default.v1", "assistant_id": "carryover", "language": "en"}
    rules = [{"rule": name, "steps": [{"intent": name}, {"action": _REPLY}]} for name in intents]
    with tempfile.TemporaryDirectory() as folder, inside(folder):
        write_yaml(domain, "domain.yml")
        write_yaml({**config, "policies": policies}, "config.yml")
        write_yaml({"version": "3.1", "rules": rules}, "rules.yml")
        return Agent.load(train_core("domain.yml", "config.yml", "rules.yml", "models"))

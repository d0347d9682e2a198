"""Training small bots and talking to them with hand-built parses, so that no NLU is trained."""

import itertools
import json
import textwrap

from rasa.core.channels import CollectingOutputChannel, UserMessage
from rasa.shared.core.events import SlotSet
from rasa.shared.nlu.training_data import entities_parser
from rasa.utils.endpoints import EndpointConfig

from rasa_openslot.carryover.situation import Decision, Outcome
from rasa_openslot.components.policy import CarryoverPolicy
from tests.support import load_agent, run, train_bot, write_files

_senders = itertools.count()


def config(*others, pipeline=None, **options):
    """A config in which the policy comes last, where it is hardest for it to run first."""
    policies = [other if isinstance(other, dict) else {"name": other} for other in others]
    policies.append({"name": "rasa_openslot.CarryoverPolicy", **options})
    settings = {"recipe": "default.v1", "assistant_id": "test", "language": "en"}
    pipeline = pipeline or [{"name": "KeywordIntentClassifier"}]
    return json.dumps({**settings, "pipeline": pipeline, "policies": policies})


def build(folder, files, actions=None):
    archive = train_bot(
        write_files(folder, files), core_additional_arguments={"augmentation_factor": 0}
    )
    return load_agent(archive, action_endpoint=ActionServer(actions or {}))


def form_rules(intent, form, *ending):
    """The two rules that start and finish a form."""
    return textwrap.dedent(f"""
    - rule: start {form}
      steps: [{{intent: {intent}}}, {{action: {form}}}, {{active_loop: {form}}}]
    - rule: finish {form}
      condition: [{{active_loop: {form}}}]
      steps:
        - action: {form}
        - active_loop: null
        - slot_was_set: [{{requested_slot: null}}]
    """) + "".join(f"    - action: {action}\n" for action in ending)


def rule(intent, *actions):
    steps = ", ".join(f"{{action: {action}}}" for action in actions)
    return f"\n- rule: {intent}\n  steps: [{{intent: {intent}}}, {steps}]\n"


class ActionServer(EndpointConfig):
    """Answers Rasa's calls with functions from a tracker's JSON to events and texts."""

    def __init__(self, actions):
        super().__init__(url="in-process")
        self.actions = actions

    async def request(self, json, **_):
        results = self.actions[json["next_action"]](json["tracker"])
        return {
            "events": [result.as_dict() for result in results if not isinstance(result, str)],
            "responses": [{"text": result} for result in results if isinstance(result, str)],
        }


class Chat:
    """One conversation with an agent."""

    def __init__(self, agent, sender=None):
        self.agent, self.sender = agent, sender or f"user{next(_senders)}"

    def say(self, intent, annotated=None, **entity_fields):
        """Send a text annotated as in training data or, with none, the payload `/intent`."""
        channel = CollectingOutputChannel()
        if annotated is None:
            message = UserMessage(f"/{intent}", channel, self.sender)
        else:
            text = entities_parser.replace_entities(annotated)
            entities = entities_parser.find_entities_in_training_example(annotated)
            parse = {
                "text": text,
                "intent": {"name": intent, "confidence": 1.0},
                "intent_ranking": [{"name": intent, "confidence": 1.0}],
                "entities": [entity | entity_fields for entity in entities],
            }
            message = UserMessage(text, channel, self.sender, parse_data=parse)
        return " ".join(
            answer.get("text", "") for answer in run(self.agent.handle_message(message))
        )

    @property
    def tracker(self):
        return run(self.agent.tracker_store.retrieve_full_tracker(self.sender))

    def __getitem__(self, slot):
        return self.tracker.get_slot(slot)

    def changes(self):
        """The policy's events."""
        return [
            e for e in self.tracker.events if isinstance(e, SlotSet) and "openslot" in e.metadata
        ]

    def explain(self):
        return CarryoverPolicy.of(self.agent).explain(self.tracker.events, self.agent.domain)


class Reckless:
    """Stands in for the model and ignores every limit, so that the policy's own guards show.

    It reads two words: `else` turns all values down, and `there` refers back.
    """

    def __init__(self, choose):
        self.choose = choose  # (situation, target) -> a source, or None to drop

    def decide(self, situation):
        decisions = []
        opposed, referred = "else" in situation.message, "there" in situation.message
        for target in situation.targets:
            name, source = target.slot.name, None if opposed else self.choose(situation, target)
            if source is None:
                decisions.append(Decision(name, Outcome.DROP, None, 1.0, "test", opposed=opposed))
            else:
                carry = name, Outcome.CARRY, source.value, 1.0, "test", source.slot.name
                decisions.append(Decision(*carry, referred=referred))
        return decisions


def drop_all(situation, target):
    return None


def keep_all(situation, target):
    return target.current


def carry_cities(situation, target):
    """The latest city for a city, whether or not its slot still holds it."""
    cities = [source for source in situation.sources if source.slot.name.endswith("_city")]
    return cities[0] if cities and target.slot.name.endswith("_city") else target.current

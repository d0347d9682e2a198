"""`CarryoverPolicy`: keeps, carries or drops slot values before any other policy predicts."""

import logging
from collections.abc import Iterable
from dataclasses import asdict
from functools import partial
from typing import TYPE_CHECKING, Any

from rasa.core.policies.policy import Policy, PolicyPrediction, confidence_scores_for
from rasa.engine.graph import ExecutionContext
from rasa.engine.recipes.default_recipe import DefaultV1Recipe
from rasa.engine.storage.resource import Resource
from rasa.engine.storage.storage import ModelStorage
from rasa.graph_components.providers.forms_provider import Forms
from rasa.graph_components.providers.responses_provider import Responses
from rasa.shared.core.constants import ACTION_EXTRACT_SLOTS, ACTION_SESSION_START_NAME
from rasa.shared.core.domain import Domain
from rasa.shared.core.events import Event
from rasa.shared.core.trackers import DialogueStateTracker
from rasa.shared.core.training_data.structures import StoryGraph

from rasa_openslot.carryover.advice import advice
from rasa_openslot.carryover.bot import Bot, restore
from rasa_openslot.carryover.flows import Flows
from rasa_openslot.carryover.judge import Judge
from rasa_openslot.carryover.labels import Label, Labels
from rasa_openslot.carryover.lessons import Lessons
from rasa_openslot.carryover.model.decider import CarryoverModel
from rasa_openslot.carryover.options import PolicyOptions
from rasa_openslot.carryover.outcomes import Decision, Report
from rasa_openslot.carryover.staging import Knowledge
from rasa_openslot.components.carryover import graph, hooks
from rasa_openslot.components.carryover.description import describe
from rasa_openslot.components.carryover.events import slot_events
from rasa_openslot.components.carryover.live import (
    Histories,
    Moment,
    judge_conversation,
    resets_to_repeat,
)
from rasa_openslot.components.carryover.paths import walk
from rasa_openslot.components.carryover.reader import Reader
from rasa_openslot.components.carryover.stories import judge_story, split_turns
from rasa_openslot.components.carryover.training import study, with_steps
from rasa_openslot.components.host import (
    frozen_encoder_name,
    trained_beside,
    training_fingerprint,
    training_language,
    user_errors,
)
from rasa_openslot.storage import read_json, write_json
from rasa_openslot.text.frozen import FrozenEncoder

if TYPE_CHECKING:
    from rasa.core.agent import Agent

logger = logging.getLogger(__name__)

_FILE = "policy.json"
_RESOLVER = "KeyResolver"

graph.fingerprint_labelled_texts()


@DefaultV1Recipe.register(
    DefaultV1Recipe.ComponentType.POLICY_WITHOUT_END_TO_END_SUPPORT, is_trainable=True
)
class CarryoverPolicy(Policy):
    """Judges the listed slots that a turn is about to use. It leaves actions to other policies."""

    _judge: Judge  # set by `load`

    @staticmethod
    def get_default_config() -> dict[str, Any]:
        return asdict(PolicyOptions(slots={})) | {"slots": None}

    @classmethod
    def fingerprint_addon(cls, config: dict[str, Any]) -> dict[str, Any] | None:
        packages = "components", "carryover", "resolution", "knowledge"
        common = training_fingerprint(config, frozen_encoder_name, *packages)
        return common and common | {"encoder_in_resolver": _shares_encoder(config)}

    def __init__(
        self,
        config: dict[str, Any],
        model_storage: ModelStorage,
        resource: Resource,
        execution_context: ExecutionContext,
    ) -> None:
        with user_errors():
            self.options = PolicyOptions.parse(config)
            graph.refuse_second_instance(CarryoverPolicy, execution_context)
        super().__init__(config, model_storage, resource, execution_context)
        self._reader: Reader | None = None

    @user_errors()
    def train(  # type: ignore[override]
        self, story_graph: StoryGraph, domain: Domain, forms: Forms, responses: Responses
    ) -> Resource:
        """Note what the bot's files say of the listed slots, and adapt to the stories' labels."""
        options = self.options
        options.check_against(domain.as_dict() | {"forms": forms.data}, domain.intents)
        reader = Reader(domain, describe(domain, forms.data, responses.data, options.slots))
        paths = list(walk(story_graph, reader))
        bot = with_steps(paths, reader)
        flows = Flows(bot, options.slots, reader.feature)

        encoder = FrozenEncoder.fetch(frozen_encoder_name(self.config))
        model = CarryoverModel.shipped(encoder, options.language or training_language() or "en")
        lessons = Lessons(flows, options.slots, model)
        study(paths, reader, responses.data, lessons)
        if examples := lessons.examples():
            model = model.adapt(examples)
        for note in [*advice(flows, options.slots), *lessons.conflicts]:
            logger.warning(note)

        with self._model_storage.write_to(self._resource) as folder:
            labels = [asdict(label) for label in Labels(lessons.labels).all]
            shared = _shares_encoder(self.config)
            stored = {"bot": bot.as_json(), "labels": labels, "encoder_in_resolver": shared}
            write_json(folder / _FILE, stored)
            if not shared:
                encoder.save(folder)
            model.save(folder)
        return self._resource

    @classmethod
    def load(  # type: ignore[override]
        cls,
        config: dict[str, Any],
        model_storage: ModelStorage,
        resource: Resource,
        execution_context: ExecutionContext,
    ) -> "CarryoverPolicy":
        policy = cls(config, model_storage, resource, execution_context)
        if execution_context.is_finetuning:
            return policy  # Training starts from the shipped model either way.
        with user_errors(), model_storage.read_from(resource) as folder:
            graph.run_before_other_policies(execution_context)
            stored = read_json(folder / _FILE)
            shared = stored.get("encoder_in_resolver")
            owner = _resolver_resource(execution_context) if shared else resource
            with model_storage.read_from(owner) as encoder_folder:
                model = CarryoverModel.load(folder, FrozenEncoder.load(encoder_folder))
        slots = policy.options.slots
        flows = Flows(Bot.from_json(stored["bot"]), slots, policy._feature)
        labels = Labels(restore(Label, label) for label in stored["labels"])
        policy._judge = Judge(flows, slots, model, labels, _knowledge(execution_context))
        model.prepare(policy._judge.stage.slots.values())
        return policy

    def predict_action_probabilities(  # type: ignore[override]
        self, tracker: DialogueStateTracker, domain: Domain, **kwargs: Any
    ) -> PolicyPrediction:
        """Change the tracker's slots in place, and predict no action."""
        reader, moment = self._read(domain), Moment(tracker.events)
        if moment.action is None:
            if not tracker.sender_source:  # only a story has one
                taken = bool(tracker.active_loop_name) and not tracker.is_active_loop_rejected
                read = partial(self._histories.of, tracker)
                self._apply(moment.decide(self._judge, reader, taken, read), tracker, domain)
            elif action := self._check_story(tracker, reader):
                scores = confidence_scores_for(action, 1.0, domain)
                return self._prediction(scores, is_no_user_prediction=True)
        return self._prediction(self._default_predictions(domain))

    def before_action(self, action: str, tracker: DialogueStateTracker, domain: Domain) -> None:
        """Get ready for a form that a custom action or TED starts, or for a new session."""
        bot = self._judge.flows.bot
        if action == ACTION_SESSION_START_NAME and domain.session_config.carry_over_slots:
            self._apply(resets_to_repeat(tracker, bot), tracker, domain)
        elif action in bot.forms:
            moment = Moment(tracker.events)
            if tracker.active_loop_name != action or moment.started:
                reader = self._reader or self._read(domain)
                read = partial(self._histories.of, tracker)
                decisions = moment.decide_before(action, self._judge, reader, read)
                self._apply(decisions, tracker, domain)

    def _apply(
        self, decisions: list[Decision], tracker: DialogueStateTracker, domain: Domain
    ) -> None:
        if self.options.mode == "log":
            for decision in decisions:
                logger.info("In conversation '%s', would %s", tracker.sender_id, decision)
            return
        for decision in decisions:
            logger.debug("%s", decision)
        tracker.update_with_events(slot_events(decisions), domain)

    def _check_story(self, tracker: DialogueStateTracker, reader: Reader) -> str | None:
        """Fail a test story whose claims are wrong. Its tracker stays as the story has it."""
        turns = split_turns(tracker.events, reader)
        if len(turns) == 1 or turns[-1].rest:
            return None
        named = {event.key for event in turns[-1].written} & reader.slots.keys()
        influencing = {name for name, slot in reader.bot.slots.items() if slot.influences}
        if not named and not influencing:
            return None
        report = judge_story(turns, self._judge, reader)[-1]
        where = f"Story '{tracker.sender_id}' ({tracker.sender_source}), user step {len(turns) - 1}"
        applies = self.options.mode != "log"
        for mismatch in report.mismatches:
            logger.log(logging.ERROR if applies else logging.WARNING, "%s: %s.", where, mismatch)
        for change in report.decisions if applies else ():
            if change.slot in influencing - named and (
                reader.feature(change.slot, change.value)
                != reader.feature(change.slot, tracker.get_slot(change.slot))
            ):
                logger.warning(
                    "%s: live, the policy would %s '%s', which influences the conversation. The "
                    "story goes on without that change. Add `slot_was_set` to test it.",
                    *(where, change.outcome, change.slot),
                )
        # No story expects this action, so `rasa test` counts a failure.
        return ACTION_EXTRACT_SLOTS if report.mismatches and applies else None

    def explain(self, events: Iterable[Event], domain: Domain, story: bool = False) -> list[Report]:
        """Work out the decisions, keeps included, for each user message among `events`."""
        reader = self._read(domain)
        if story:
            return judge_story(split_turns(events, reader), self._judge, reader)
        return judge_conversation(list(events), self._judge, reader)

    @classmethod
    def of(cls, agent: "Agent") -> "CarryoverPolicy | None":
        """The policy of a loaded agent, if it has one."""
        return agent.processor and graph.component_of(agent.processor, cls)

    def _read(self, domain: Domain) -> Reader:
        if self._reader is None or self._reader.domain is not domain:
            self._reader = Reader(domain, self._judge.flows.bot)
            self._histories = Histories(self._reader)
        return self._reader

    def _feature(self, slot: str, value: Any) -> tuple[float, ...]:
        assert self._reader, "Rasa gives the domain with each prediction, not at loading"
        return self._reader.feature(slot, value)


hooks.tell_of_next_action(CarryoverPolicy)
hooks.validate_what_was_carried()
hooks.print_no_none()


def _shares_encoder(config: dict[str, Any]) -> bool:
    """Whether a resolver stores the dialogue encoder, so that the archive needs no second copy."""
    names = {frozen_encoder_name(options) for options in trained_beside(_RESOLVER)}
    return frozen_encoder_name(config) == "auto" and names == {"auto"}


def _resolver_resource(context: ExecutionContext) -> Resource:
    nodes = context.graph_schema.nodes.values()
    return next(n.resource for n in nodes if n.uses.__name__ == _RESOLVER and n.resource)


def _knowledge(context: ExecutionContext) -> Knowledge | None:
    """A look-up in the knowledge bases of the same model's `KeyResolver`, if it has one."""
    classes = (node.uses for node in context.graph_schema.nodes.values())
    resolver_class: Any = next((uses for uses in classes if hasattr(uses, "knowledge_of")), None)

    def look_up(value: str, entity: str | None) -> Any:
        resolver = resolver_class.serving(context.model_id)
        return resolver and resolver.knowledge_of(value, entity)

    return look_up if resolver_class else None

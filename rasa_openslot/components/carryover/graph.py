"""Where the policy relies on undocumented parts of Rasa's graph. Each has a test of its own."""

import hashlib
import inspect
from itertools import pairwise
from typing import Any, TypeVar

from rasa.engine.graph import ExecutionContext, SchemaNode
from rasa.shared.core.events import SlotSet, UserUttered
from rasa.shared.core.training_data.structures import StoryGraph

from rasa_openslot.errors import OpenSlotError

_PREDICT = "predict_action_probabilities"
_EXTRA_INPUT = "openslot_carryover"
_rasa_fingerprint = StoryGraph.fingerprint

Component = TypeVar("Component")


def component_of(processor: Any, kind: type[Component]) -> Component | None:
    """The component of this class in the model that a `MessageProcessor` serves."""
    for node in processor.graph_runner._instantiated_nodes.values():
        if kind in type(node._component).__mro__:  # `isinstance` is slow on abstract classes.
            return node._component
    return None


def refuse_second_instance(policy: type, context: ExecutionContext) -> None:
    if sum(issubclass(node.uses, policy) for node in context.graph_schema.nodes.values()) > 1:
        raise OpenSlotError(
            f"{policy.__name__} appears more than once under `policies`. "
            "Keep one, and list all the slots in it."
        )


def run_before_other_policies(context: ExecutionContext) -> None:
    """Make every other policy wait for this node, so that it sees the slots as we leave them.

    Rasa's runner orders nodes by the schema's `needs`, which it reads on every call. A node that
    is already loaded keeps the old mapping. One that loads later passes our output to `**kwargs`.
    """
    schema, own = context.graph_schema, context.node_name or ""
    policies = [name for name, node in schema.nodes.items() if node.fn == _PREDICT]
    if own not in policies:
        raise _cannot_run_first(f"the graph has no node '{own}' that predicts actions")
    for name in policies[policies.index(own) + 1 :]:
        if not _takes_any_keyword(schema.nodes[name]):
            raise _cannot_run_first(
                f"{schema.nodes[name].uses.__name__}.{_PREDICT} takes no **kwargs. "
                "Add them, or list that policy above CarryoverPolicy"
            )
    for name in set(policies) - {own}:
        node = schema.nodes[name]
        node.needs = {**node.needs, _EXTRA_INPUT: own}
        if own not in schema.minimal_graph_schema([name]).nodes:
            raise _cannot_run_first("this Rasa orders its graph otherwise. Install rasa==3.6.21")


def _takes_any_keyword(node: SchemaNode) -> bool:
    parameters = inspect.signature(getattr(node.uses, node.fn)).parameters.values()
    return any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters)


def _cannot_run_first(cause: str) -> OpenSlotError:
    return OpenSlotError(f"CarryoverPolicy must run before the other policies, but {cause}.")


def fingerprint_labelled_texts() -> None:
    """Make Rasa's cache notice an edit to the `user:` text of a step with `slot_was_set`.

    Rasa leaves that text out of the stories' fingerprint, since its own policies ignore it, and
    gives a component no way to add to it. Stories without such a step keep their fingerprint.
    """

    def fingerprint(self: StoryGraph) -> str:
        texts = [
            event.text
            for step in self.story_steps
            for event, following in pairwise([*step.events, None])
            if isinstance(event, UserUttered) and event.text
            if isinstance(following, SlotSet) or (following is None and step.end_checkpoints)
        ]
        plain = _rasa_fingerprint(self)
        return hashlib.sha256("\0".join([plain, *texts]).encode()).hexdigest() if texts else plain

    StoryGraph.fingerprint = fingerprint  # type: ignore[method-assign]

"""Walking the stories and rules through their checkpoints."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass

from rasa.shared.core.events import Event, SlotSet, UserUttered
from rasa.shared.core.training_data.structures import (
    STORY_START,
    Checkpoint,
    RuleStep,
    StoryGraph,
    StoryStep,
)

from rasa_openslot.carryover.bot import CONTEXT_TURNS
from rasa_openslot.components.carryover.reader import Reader
from rasa_openslot.components.carryover.stories import StoryTurn, split_turns

# Checkpoints multiply paths. Those that reach one alike are followed once, and only so many.
MAX_ARRIVALS = 200


@dataclass
class StoryPath:
    title: str
    is_rule: bool
    turns: list[StoryTurn]


def walk(graph: StoryGraph, reader: Reader) -> Iterator[StoryPath]:
    entrances: dict[str, list[tuple[Checkpoint, StoryStep]]] = defaultdict(list)
    for step in graph.story_steps:
        for checkpoint in step.start_checkpoints:
            entrances[checkpoint.name].append((checkpoint, step))
    arrivals: dict[str, set[Hashable]] = defaultdict(set)
    pending: list[tuple[list[Event], StoryStep]] = [([], s) for _, s in entrances[STORY_START]]
    for earlier, step in pending:  # grows as it is read
        events = earlier + step.explicit_events(reader.domain, should_append_final_listen=False)
        values = {event.key: event.value for event in events if isinstance(event, SlotSet)}
        onward = [
            following
            for end in step.end_checkpoints
            for start, following in entrances[end.name]
            if all(values.get(slot) == value for slot, value in start.conditions.items())
        ]
        turns = None if onward else split_turns(events, reader)
        for following in onward:
            met = arrivals[following.id]
            likeness = _likeness(events, values, reader)
            if likeness not in met and len(met) < MAX_ARRIVALS:
                met.add(likeness)
                pending.append((events, following))
            elif turns is None:
                turns = split_turns(events, reader)[:-1]  # the last one is unfinished
        if turns:
            yield StoryPath(step.block_name, isinstance(step, RuleStep), turns)


def _likeness(events: list[Event], values: dict[str, object], reader: Reader) -> Hashable:
    messages = [n for n, event in enumerate(events) if isinstance(event, UserUttered)]
    start = messages[-CONTEXT_TURNS - 1] if len(messages) > CONTEXT_TURNS else 0
    recent = tuple(
        (event.intent_name, event.text, reader.entities(event))
        if isinstance(event, UserUttered)
        else event.as_story_string()
        for event in events[start:]
    )
    return recent, frozenset((slot, str(value)) for slot, value in values.items())

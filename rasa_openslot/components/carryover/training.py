"""Learning steps and labels from the stories and rules."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from rasa.shared.core.constants import RULE_SNIPPET_ACTION_NAME
from rasa.shared.core.events import ActionExecuted, ActiveLoop, SlotSet

from rasa_openslot.carryover.bot import ANY_LOOP, CONTEXT_TURNS, Bot, State, Step
from rasa_openslot.carryover.entries import LISTEN
from rasa_openslot.carryover.lessons import Lessons
from rasa_openslot.carryover.values import agrees
from rasa_openslot.components.carryover.events import loop_name
from rasa_openslot.components.carryover.paths import StoryPath
from rasa_openslot.components.carryover.reader import Reader
from rasa_openslot.components.carryover.stories import Replay, StoryTurn

_SILENT = (LISTEN, RULE_SNIPPET_ACTION_NAME, "action_unlikely_intent")


def with_steps(paths: list[StoryPath], reader: Reader) -> Bot:
    steps: dict[Step, None] = {}
    sequels: dict[str, dict[str, None]] = defaultdict(dict)
    for path in paths:
        steps.update(dict.fromkeys((_rule_steps if path.is_rule else _story_steps)(path, reader)))
        for action, sequel in _sequels(path, reader.bot):
            sequels[action][sequel] = None
    return replace(
        reader.bot,
        steps=tuple(step for step in steps if step.intent),
        sequels={action: tuple(following) for action, following in sequels.items()},
    )


def study(
    paths: list[StoryPath], reader: Reader, responses: Mapping[str, Any], lessons: Lessons
) -> None:
    """Show `lessons` every story step that claims something of a listed slot."""
    for path in paths:
        if path.is_rule or not any(e.key in reader.slots for t in path.turns for e in t.written):
            continue
        replay = Replay(reader, responses)
        for _, cue, claims in replay.play(path.turns):
            replay.settle(lessons.study(path.title, replay.history, cue, claims), claims)


def _story_steps(path: StoryPath, reader: Reader) -> Iterator[Step]:
    replay = Replay(reader, {})
    # The slots as Rasa's policies are trained on them, which is not always as they are live.
    values = {name: slot.initial for name, slot in reader.bot.slots.items() if slot.influences}

    def state_after(events: list[Any]) -> State:
        values.update((e.key, e.value) for e in events if type(e) is SlotSet and e.key in values)
        held = ((s, reader.feature(s, value)) for s, value in values.items() if value is not None)
        return tuple(sorted((slot, feature) for slot, feature in held if feature))

    state_after(path.turns[0].rest)
    for turn, cue, claims in replay.play(path.turns):
        history = replay.history
        intents = [e.message.intent for e in history.turns[1:-1] if not e.answered_form]
        step = Step(
            history.now.message.intent,
            _actions(turn),
            loop=history.now.loop,
            after=history.now.after,
            context=tuple(intent for intent in intents if intent)[-CONTEXT_TURNS:],
            entities=cue.entities,
            before=state_after(turn.automatic),
            state=state_after(turn.written),
            fills=() if history.loop else _entity_slots(history.touched, reader),
            names=tuple(sorted(claims)),
            keeps=tuple(
                s for s in claims if s in history.current and agrees(claims[s], history.values[s])
            ),
            title=path.title,
        )
        yield step
        replay.settle((), claims)
        state_after(turn.rest)


def _rule_steps(path: StoryPath, reader: Reader) -> Iterator[Step]:
    opening = path.turns[0]
    if len(path.turns) < 2 or (message := path.turns[1].message) is None:
        return
    turn = path.turns[1]
    filled = {event.key for event in turn.automatic}
    conditions = {
        event.key: event.value
        for event in [*opening.rest, *turn.written]
        if isinstance(event, SlotSet) and event.key not in filled
    }
    loops = [loop_name(event) for event in opening.rest if isinstance(event, ActiveLoop)]
    influencing = {slot.name for slot in reader.domain.slots if slot.has_features()}
    tested = sorted(influencing & conditions.keys() & reader.slots.keys())
    yield Step(
        message.intent_name or "",
        _actions(turn),
        rule=True,
        certain=RULE_SNIPPET_ACTION_NAME in opening.actions
        and len(tested) == len(influencing & conditions.keys()),
        loop=loops[-1] if loops else ANY_LOOP,
        after=("", *_actions(opening))[-1],
        entities=reader.entities(message),
        state=tuple((slot, reader.feature(slot, conditions[slot])) for slot in tested),
        fills=_entity_slots(set(reader.extract(message, reader.slots, "")), reader),
        names=tuple(sorted(conditions.keys() & reader.slots.keys())),
        title=path.title,
    )


def _entity_slots(slots: set[str], reader: Reader) -> tuple[str, ...]:
    return tuple(sorted(slot for slot in slots if reader.bot.slots[slot].entities))


def _actions(turn: StoryTurn) -> tuple[str, ...]:
    return tuple(action for action in turn.actions if action not in _SILENT)


def _sequels(path: StoryPath, bot: Bot) -> Iterator[tuple[str, str]]:
    """What follows a form's end, or the first action of a rule that has no user step."""
    if path.is_rule and len(path.turns) == 1 and (actions := _actions(path.turns[0])):
        yield from ((actions[0], action) for action in actions[1:])
        return
    for turn in path.turns:
        latest, finished = None, None
        for event in turn.rest:
            if isinstance(event, ActiveLoop) and not loop_name(event) and latest in bot.forms:
                finished = latest
            elif isinstance(event, ActionExecuted) and event.action_name not in (None, *_SILENT):
                latest = str(event.action_name)
                if finished:
                    yield finished, latest
                if latest in bot.forms:
                    finished = None

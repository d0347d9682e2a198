"""Setting out a turn for the model."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from operator import attrgetter
from typing import Any

from rasa_openslot.carryover.flows import Flows
from rasa_openslot.carryover.history import Held, Progress
from rasa_openslot.carryover.options import SlotOptions
from rasa_openslot.carryover.scope import Scope
from rasa_openslot.carryover.situation import HISTORY_TURNS, Situation, Slot, Source, Target, Turn

# The record that a value names, given the entity that it is taken for.
Knowledge = Callable[[str, str | None], Mapping[str, Any] | None]

MAX_SOURCES = 64
# Among more sources than this, only the latest few of each kind of slot are worth the model's time.
MANY_SOURCES, MAX_OF_A_KIND = 32, 4
MAX_EARLIER_VALUES = 32
MAX_LOOK_UPS = 20
# Where there are too many sources, a value of the target's own kind counts as this much younger.
KINSHIP = 8
_TURN = attrgetter("turn")


class Stage:
    """Builds the `Situation` of a turn from the values that may still be used."""

    def __init__(
        self, flows: Flows, options: Mapping[str, SlotOptions], knowledge: Knowledge | None
    ) -> None:
        self._options, self._knowledge = options, knowledge
        self._session_starts_afresh = "action_session_start" in flows.bot.custom_actions
        intents = defaultdict(list)
        for intent, used in sorted(flows.usage.items()):
            for slot in used:
                intents[slot].append(intent)
        self.slots = {
            name: Slot(
                name,
                options[name].description,
                slot.type,
                slot.allowed,
                # A source-only slot is best described by the intents that fill it.
                tuple(intents[name]) or slot.intents,
                slot.entities,
            )
            for name, slot in flows.bot.slots.items()
        }
        self._kinds = {
            name: frozenset([*slot.entities, name.lower().rpartition("_")[2]])
            for name, slot in self.slots.items()
        }
        self._slots_of_kind = defaultdict(set)
        for name, kinds in self._kinds.items():
            for kind in kinds:
                self._slots_of_kind[kind].add(name)

    def situation(self, scope: Scope, may_drop: Callable[[str], bool]) -> Situation:
        history = scope.history
        message = history.now.message
        targets = []
        for slot in scope.targets:
            held = None if slot in scope.drops else history.current.get(slot)
            targets.append(
                Target(
                    self.slots[slot],
                    self._source(held, scope) if held else None,
                    required=slot in scope.required,
                    rerun=held is not None and scope.is_rerun(held),
                    may_carry=scope.may_carry(slot),
                    may_drop=held is None or may_drop(slot),
                )
            )
        usable = self._likeliest(scope)
        filled = {s: history.current[s] for s in history.touched & history.current.keys()}
        stated = {slot: self._source(held, scope) for slot, held in filled.items()}
        for slot, value in scope.pending.items():
            stated.setdefault(slot, Source(self.slots[slot], value, 0, intent=message.intent))
        return Situation(
            message.text,
            message.intent,
            tuple(targets),
            tuple(self._source(held, scope, n < MAX_LOOK_UPS) for n, held in enumerate(usable)),
            tuple(stated[slot] for slot in sorted(stated)),
            tuple(
                Turn(earlier.message.text, earlier.message.intent, earlier.reply)
                for earlier in history.turns[max(1, history.turn - HISTORY_TURNS) : -1]
            ),
            tuple(_raw_text(entity, message.text) for entity in message.entities if message.text),
        )

    def _likeliest(self, scope: Scope) -> list[Held]:
        """The sources to offer, the latest first."""
        usable = sorted(self._usable(scope), key=_TURN, reverse=True)
        if len(usable) > MANY_SOURCES:
            usable = list(self._latest_of_each_kind(usable, scope.targets))
        if len(usable) > MAX_SOURCES:
            kinds = {kind for slot in scope.targets for kind in self._kinds[slot]}
            akin = set().union(*(self._slots_of_kind[kind] for kind in kinds))
            turn = scope.history.turn
            usable.sort(key=lambda h: (turn - h.turn) * (1 if h.slot in akin else KINSHIP))
            usable = sorted(usable[:MAX_SOURCES], key=_TURN, reverse=True)
        return usable

    def _latest_of_each_kind(self, usable: list[Held], targets: list[str]) -> Iterator[Held]:
        counts: dict[frozenset[str], int] = defaultdict(int)
        for held in usable:
            kind = self._kinds[held.slot]
            counts[kind] += 1
            if counts[kind] <= MAX_OF_A_KIND or held.slot in targets:
                yield held

    def _usable(self, scope: Scope) -> Iterator[Held]:
        history, turn = scope.history, scope.history.turn

        def may_move(held: Held) -> bool:
            options = self._options[held.slot]
            return (
                options.carry
                and held.turn < turn
                # Rasa replays old values into a new session, even those from before a logout.
                and (self._session_starts_afresh or not held.inherited)
                and not (options.lifetime and scope.has_expired(held))
                and not (held.run and held.run.form in scope.starts and scope.is_abandoned(held))
            )

        yield from filter(may_move, history.current.values())
        met = set()
        for held in reversed(history.earlier):
            key = held.slot, held.key
            current = history.current.get(held.slot)
            if (
                key not in met
                and may_move(held)
                and not (held.run and held.run.progress is Progress.CANCELLED)
                and history.refused.get(key, -1) < held.turn
                and not (current and current.turn < turn and current.value == held.value)
            ):
                met.add(key)
                yield held
                if len(met) == MAX_EARLIER_VALUES:
                    return

    def _source(self, held: Held, scope: Scope, look_up: bool = False) -> Source:
        history, slot, entity = scope.history, self.slots[held.slot], held.entity or {}
        record = entity.get("knowledge")
        # Buttons, stories and actions bypass the resolver. If it saw the value, its word stands.
        if look_up and self._knowledge and not record and "keys" not in entity:
            kind = entity.get("entity") or next(iter(slot.entities), None)
            record = self._knowledge(held.value, kind) if isinstance(held.value, str) else None
        source = Source(
            slot,
            held.value,
            history.turn - held.turn,
            held.set_by,
            history.turns[held.turn].message.intent,
            history.current.get(held.slot) is not held,
        )
        if "keys" in entity:
            source.keys = tuple((key["key"], key["score"]) for key in entity["keys"])
        if record:
            source.knowledge_type = record.get("type", "")
            source.attributes = record.get("attributes", {})
        return source


def _raw_text(entity: Mapping[str, Any], text: str) -> str:
    if entity.get("start") is None:
        return str(entity.get("value"))
    return text[entity["start"] : entity.get("end")]

"""Simulated conversations in many domains: a few finished tasks, and then one labelled turn.

A language model wrote their words and the logic of their labels.
"""

import random
from collections.abc import Iterator
from dataclasses import replace

from pretraining.carryover.bots import SimulatedBot
from pretraining.carryover.catalogue import Catalogue, Field, Task
from pretraining.carryover.invention import invented_tasks
from pretraining.carryover.memory import Memory
from pretraining.carryover.scripts import Example, Script, Step, replay
from pretraining.carryover.turns import TurnWriter
from pretraining.carryover.wording import Writer

_CONVERSATIONS_A_BOT = 10
_VENUE_ATTRIBUTES = ("address", "city", "phone", "cuisine", "rating", "level")


def simulated_examples(catalogue: Catalogue, count: int, rng: random.Random) -> Iterator[Example]:
    """About `count` examples."""
    for _ in range(count // _CONVERSATIONS_A_BOT):
        draw_tasks, _, follow_ups = rng.choices(_BOTS, [share for _, share, _ in _BOTS])[0]
        tasks = draw_tasks(catalogue, rng)
        bot = SimulatedBot(tasks, catalogue, rng)
        for _ in range(_CONVERSATIONS_A_BOT):
            script = _Conversation(bot, catalogue, rng).script(tasks, follow_ups)
            if rng.random() < 0.12:
                script = _unlisted(script, rng.choice([*script.steps[-1].stated, *bot.slots][:3]))
            if not any(catalogue.is_reserved(step.message) for step in script.steps):
                yield from replay(script)


def _related_tasks(catalogue: Catalogue, rng: random.Random) -> list[Task]:
    tasks, draw = catalogue.tasks, rng.random()
    if draw < 0.14:  # finding a place, and then going to it or ringing it
        found = [t for t in tasks if any(f.concept.kind == "venue" for f in t.fields + t.results)]
        rides = [task for task in tasks if task.domain == "rides"]
        return rng.sample([t for t in found if t.local], 2) + rng.sample(rides, 2)
    local = [task for task in tasks if task.is_outing]
    first = rng.choice(local if draw < 0.32 else tasks)
    near = local if first in local else [task for task in tasks if task.domain == first.domain]
    chosen = [first, *rng.sample(near, min(len(near), 3)), rng.choice(tasks)]
    return list(dict.fromkeys(chosen))


def _routes(catalogue: Catalogue, rng: random.Random) -> list[Task]:
    """A task with an origin and a goal, and others that use values of that sort."""
    first = rng.choice([task for task in catalogue.tasks if task.ends])
    concept = first.ends[0].concept
    near = [t for t in catalogue.tasks if any(f.concept is concept for f in t.fields + t.results)]
    routed = rng.choice([task for task in near if task.ends])
    return list(dict.fromkeys([first, routed, *rng.sample(near, min(len(near), 2))]))


def _one_search(catalogue: Catalogue, rng: random.Random) -> list[Task]:
    return [rng.choice(catalogue.searches)]


# How a bot's tasks are drawn, the share of such bots, and how often their last turn is a follow-up.
_BOTS = (
    (_related_tasks, 0.5, 0.23),
    (invented_tasks, 0.28, 0.12),
    (_routes, 0.1, 0.1),
    (_one_search, 0.12, 0.4),
)


def _unlisted(script: Script, slot: str) -> Script:
    """The script for a bot whose author has not listed `slot`."""
    for step in script.steps:
        step.stated.pop(slot, None)
        step.settled.pop(slot, None)
        step.offered = [pair for pair in step.offered if pair[0] != slot]
    return replace(script, slots={name: s for name, s in script.slots.items() if name != slot})


class _Conversation:
    def __init__(self, bot: SimulatedBot, catalogue: Catalogue, rng: random.Random) -> None:
        self._bot, self._catalogue, self._rng = bot, catalogue, rng
        self._steps: list[Step] = []
        self._memory, self._writer = Memory(), Writer(catalogue, rng)
        self._resolver = rng.random() < 0.35
        self._spills = rng.random() < 0.08  # An entity fills every slot that is mapped from it.

    def script(self, tasks: list[Task], follow_ups: float) -> Script:
        rng, bot, memory = self._rng, self._bot, self._memory
        for _ in range(rng.choice([1, 1, 1, 2, 2, 3, 4])):
            self._episode(rng.choice(tasks))
        last, slots, draw = memory.done[-1], bot.slots, rng.random()
        used = [bot.names[last, field] for field in last.fields]
        turns = TurnWriter(bot, memory, self._writer, rng)
        if last.transaction and rng.random() < 0.1:  # Its action empties the slots.
            self._steps[-1].offered += [(name, None) for name in used]
            step = turns.request(last if draw < 0.7 else rng.choice(tasks))
        elif draw < follow_ups:
            step = turns.continuation(last) if draw < 0.04 else turns.follow_up(last)
            slots = slots | {
                name: replace(slots[name], intents=(*slots[name].intents, step.intent))
                for name in used
                if step.intent not in slots[name].intents
            }
        elif draw < follow_ups + 0.2:
            step = turns.request(last)
        else:
            linked = [t for t in tasks if t is not last and any(map(memory.antecedent, t.fields))]
            step = turns.request(rng.choice(linked if linked and draw < 0.93 else tasks))
        domains = frozenset(task.domain for task in tasks)
        return Script(slots, [*self._steps, step], bot.classes, domains)

    def _episode(self, task: Task) -> None:
        """A task carried out. Its messages have words only where they refer back."""
        rng, bot, memory = self._rng, self._bot, self._memory
        memory.done.append(task)
        step = Step("", bot.intents[task])
        self._steps.append(step)
        for field in task.fields:
            name = bot.names[task, field]
            if field is not task.fields[0] and rng.random() < (0.15 if task.transaction else 0.4):
                step.settled[name] = None
                memory.held.pop(name, None)
                continue
            earlier = memory.antecedent(field) if field.role not in ("from", "end") else None
            if earlier and earlier.task is not task and earlier is memory.held.get(name):
                if rng.random() < 0.5:  # A kept value leaves no event.
                    self._note(step, field, earlier.value)
                    if field.concept.kind != "city" or rng.random() < 0.6:
                        mention = self._writer.reference("same", field, bot.nouns[name], "")
                        step.message += f" {self._writer.request(task, [mention])}"
                    continue
            elif earlier and earlier.task is not task and rng.random() < 0.25:
                step.settled[name] = self._note(step, field, earlier.value)
                continue
            if step.stated and task.transaction and rng.random() < 0.5:
                step = Step("", rng.choice(["inform", bot.intents[task]]))
                self._steps.append(step)
            step.stated[name] = self._note(step, field, field.concept.draw(rng))
            if self._spills and field.role == "plain":
                twins = [twin for twin, other in bot.fields.items() if other == field]
                step.stated |= dict.fromkeys(twins, step.stated[name])
            if field.concept.name == "venue" and task.local and rng.random() < 0.3:
                self._look_up(step, name)
        for field in task.results if rng.random() < 0.7 else ():
            value = self._note(step, field, field.concept.draw(rng))
            step.offered.append((bot.names[task, field], value))
        while rng.random() < 0.25:
            self._steps.append(Step("", rng.choice(self._catalogue.phrases["small_talk"])))

    def _look_up(self, step: Step, name: str) -> None:
        """Give a venue the attributes of a record in a knowledge base."""
        attributes = {}
        for concept in map(self._catalogue.concepts.__getitem__, _VENUE_ATTRIBUTES):
            if self._rng.random() < 0.75:
                fact = self._memory.note(Field(concept), concept.draw(self._rng))
                attributes[self._rng.choice(concept.nouns[:3])] = fact.value
        step.facts[name] = {"knowledge_type": self._bot.nouns[name], "attributes": attributes}

    def _note(self, step: Step, field: Field, value: str) -> str:
        name = self._bot.names[self._memory.done[-1], field]
        self._memory.held[name] = self._memory.note(field, value)
        if self._resolver or name in self._bot.vague:
            key = self._rng.choice([field.concept.nouns[0], field.noun or field.concept.nouns[1]])
            step.facts[name] = {"keys": ((key.replace(" ", "_"), self._rng.uniform(0.6, 1.0)),)}
        return value

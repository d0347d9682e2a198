"""Simulated conversations in many domains. A language model wrote their words and their labels.

A conversation has a few finished tasks and then one labelled turn. What that turn says about a
slot decides its label. Where it says nothing, the label is what a person would assume, and there
is no label where people would differ.
"""

import random
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from pretraining.carryover.bots import SimulatedBot
from pretraining.carryover.catalogue import Catalogue, Field, Task
from pretraining.carryover.scripts import Example, Script, Step, labels, replay
from pretraining.carryover.wording import PLACES, Mention, Writer
from rasa_openslot.carryover.model.labels import Cue

_INTERCHANGEABLE = ("date", "time", "party", "person", "email", "phone")
_SUBJECTS = ("item", "identifier", "account", "person", "venue", "country")
_FILTERS = ("choice", "level", "money", "quantity", "flag", "duration", "text")
_CONVERSATIONS_A_BOT = 6
_AMENDMENT = re.compile("same|instead|make it|change|meant|actually|sorry", re.IGNORECASE)
_UNSURE = object()


@dataclass(frozen=True)
class _Fact:
    """A value that came up in the task numbered `episode`."""

    episode: int
    task: Task
    field: Field
    value: str


def simulated_examples(catalogue: Catalogue, count: int, rng: random.Random) -> Iterator[Example]:
    """About `count` examples."""
    for _ in range(count // _CONVERSATIONS_A_BOT):
        tasks = _related_tasks(catalogue.tasks, rng)
        bot = SimulatedBot(tasks, catalogue, rng)
        for _ in range(_CONVERSATIONS_A_BOT):
            yield from replay(_Conversation(bot, Writer(catalogue, rng), rng).script(tasks))


def _related_tasks(tasks: list[Task], rng: random.Random) -> list[Task]:
    local = [task for task in tasks if task.local or task.domain == "rides"]
    first = rng.choice(local if rng.random() < 0.25 else tasks)
    near = local if first in local else [task for task in tasks if task.domain == first.domain]
    chosen = [first, *rng.sample(near, min(len(near), 3)), rng.choice(tasks)]
    return list(dict.fromkeys(chosen))


def _fit(wanted: Field, offered: Field) -> int:
    """How well a value of `offered` serves `wanted` when the user refers to it; 0 is not at all."""
    want, offer = wanted.concept, offered.concept
    if want.kind == "address" and wanted.role != "own" and offer.kind in ("venue", "city"):
        return 0 if offered.role in ("from", "own") else 2 if offer.kind == "venue" else 1
    alike = want.kind == offer.kind and want.kind in _INTERCHANGEABLE
    if want is not offer and (not alike or "period" in (want.name, offer.name)):
        return 0
    if offered.role in ("from", "end", "own") and wanted.role != offered.role:
        return int(want.kind in ("account", "email", "phone"))
    if wanted.role == "end" and offered.role != "end":
        return 0
    return 3 + (want is offer) + (wanted.noun == offered.noun)


class _Conversation:
    def __init__(self, bot: SimulatedBot, writer: Writer, rng: random.Random) -> None:
        self._bot, self._writer, self._rng = bot, writer, rng
        self._steps: list[Step] = []
        self._facts: list[_Fact] = []
        self._held: dict[str, _Fact] = {}
        self._done: list[Task] = []
        self._resolver = rng.random() < 0.35
        self._forms = rng.random() < 0.75
        self._spills = rng.random() < 0.08  # An entity fills every slot that is mapped from it.

    def script(self, tasks: list[Task]) -> Script:
        rng = self._rng
        for _ in range(rng.choice([1, 1, 1, 2, 2, 3, 4])):
            self._episode(rng.choice(tasks))
        last, slots, draw = self._done[-1], self._bot.slots, rng.random()
        if last.transaction and rng.random() < 0.12:  # Its action empties the slots.
            self._steps[-1].offered += [(self._bot.names[last, f], None) for f in last.fields]
            step = self._request(last if draw < 0.7 else rng.choice(tasks))
        elif draw < 0.2:
            step = self._continuation(last) if draw < 0.04 else self._follow_up(last)
            used = [self._bot.names[last, field] for field in last.fields]
            slots = slots | {
                name: replace(slots[name], intents=(*slots[name].intents, step.intent))
                for name in used
                if step.intent not in slots[name].intents
            }
        elif draw < 0.42:
            step = self._request(last)
        else:
            linked = [t for t in tasks if t is not last and any(map(self._antecedent, t.fields))]
            step = self._request(rng.choice(linked if linked and draw < 0.93 else tasks))
        domains = frozenset(task.domain for task in tasks)
        return Script(slots, [*self._steps, step], self._bot.classes, domains)

    def _episode(self, task: Task) -> None:
        """A task carried out. Only the values matter, as the model reads no earlier message."""
        rng, bot = self._rng, self._bot
        self._done.append(task)
        step = Step("", bot.intents[task])
        self._steps.append(step)
        for field in task.fields:
            name = bot.names[task, field]
            if field is not task.fields[0] and rng.random() < (0.15 if task.transaction else 0.4):
                step.settled[name] = None
                self._held.pop(name, None)
                continue
            earlier = self._antecedent(field) if field.role not in ("from", "end") else None
            if earlier and earlier.task is not task and rng.random() < 0.25:
                step.settled[name] = self._note(step, task, field, earlier.value)
                continue
            if step.stated and task.transaction and rng.random() < 0.5:
                step = Step("", rng.choice(["inform", bot.intents[task]]))
                self._steps.append(step)
            step.stated[name] = self._note(step, task, field, field.concept.draw(rng))
            if self._spills and field.role == "plain":
                twins = [twin for twin, other in bot.fields.items() if other == field]
                step.stated |= dict.fromkeys(twins, step.stated[name])
        self._results(step, task)
        while rng.random() < 0.25:
            self._steps.append(Step("", self._writer.pick("small_talk")))

    def _results(self, step: Step, task: Task) -> None:
        """What the bot finds: in slots, or as the attributes of a record in a knowledge base."""
        rng, names = self._rng, self._bot.names
        for field in task.results if rng.random() < 0.6 else ():
            value = self._note(step, task, field, field.concept.draw(rng))
            step.offered.append((names[task, field], value))
        subject = task.fields[0]
        name = names[task, subject]
        if name in step.stated and subject.concept.kind == "venue" and rng.random() < 0.7:
            attributes = {}
            for field in self._writer.venue_attributes:
                if rng.random() < 0.75:
                    value = field.concept.draw(rng)
                    attributes[rng.choice(field.concept.nouns[:3])] = value
                    self._facts.append(_Fact(len(self._done), task, field, value))
            kind = self._bot.nouns[name]
            step.facts[name] = {"knowledge_type": kind, "attributes": attributes}

    def _note(self, step: Step, task: Task, field: Field, value: str) -> str:
        name = self._bot.names[task, field]
        self._held[name] = _Fact(len(self._done), task, field, value)
        self._facts.append(self._held[name])
        if self._resolver or name in self._bot.vague:
            key = field.concept.nouns[0].replace(" ", "_")
            step.facts[name] = {"keys": ((key, self._rng.uniform(0.6, 1.0)),)}
        return value

    def _antecedent(self, field: Field, onward: bool = False) -> _Fact | None:
        """The value that a reference means: the best fit of the latest task that has one."""
        wanted = replace(field, role="plain") if onward else field
        fitting = [fact for fact in self._facts if _fit(wanted, fact.field)]
        if field.concept.kind == "address" and any(f.field.concept.kind != "city" for f in fitting):
            fitting = [fact for fact in fitting if fact.field.concept.kind != "city"]
        return max(
            fitting,
            key=lambda f: (f.episode, _fit(wanted, f.field), f.field.role == wanted.role),
            default=None,
        )

    def _continuation(self, task: Task) -> Step:
        """A turn such as "tell me more", which keeps everything."""
        intent = self._rng.choice([self._writer.pick("continue_intents"), self._bot.intents[task]])
        step = Step(self._writer.typed(self._writer.pick("continue")), intent)
        if self._rng.random() < 0.15 and intent != self._bot.intents[task]:
            step.message = ""
        for field in task.fields:
            name = self._bot.names[task, field]
            self._label(step, name, self._held.get(name), Cue.NONE)
        return step

    def _follow_up(self, task: Task) -> Step:
        """A fragment that changes one thing and keeps the rest, unless it pays or books anew."""
        form = self._forms and self._rng.random() < 0.4
        intent = self._rng.choice([*[self._bot.intents[task]] * 6, "inform", "follow_up", "refine"])
        step = Step("", intent, form=form, rerun=form)
        changed = self._rng.choice(task.fields)
        plan = self._rng.choices(["state", "miss", "other"], [6, 2, 1.5])[0]
        step.message = self._writer.fragment(self._mentions(step, task, {changed: plan}))
        new_topic = changed is task.fields[0] and changed.concept.kind == "item"
        anew = form and task.transaction and not _AMENDMENT.search(step.message)
        for field in task.fields:
            name, kind = self._bot.names[task, field], field.concept.kind
            if field is changed or (kind in PLACES and plan == "other" and _rival(field, changed)):
                continue
            if anew:
                self._label(step, name, None if kind in ("money", "text") else _UNSURE, Cue.NONE)
            elif not (new_topic and kind in _FILTERS) or "same" in step.message.lower():
                self._label(step, name, self._held.get(name), Cue.NONE)
            elif step.message.lower().startswith(("now", "also")) or " " not in step.message:
                self._label(step, name, None, Cue.NONE)
        return step

    def _request(self, task: Task) -> Step:
        """A request in full, for a new task or for one that was done before."""
        rng, writer = self._rng, self._writer
        again = task.transaction and task in self._done
        form = self._forms and (task.transaction or rng.random() < 0.15)
        step = Step("", self._bot.intents[task], form=form, rerun=form and task in self._done)
        draw = rng.random()
        if draw < 0.02:
            return self._foreign(step, task)
        if draw < 0.1 and task is self._done[-1]:
            return self._whole_turn(step, task)
        plans = self._plans(task) if draw < 0.96 else {}
        mentions = self._mentions(step, task, plans)
        if draw < 0.96:
            step.message = writer.request(task, mentions, again and rng.random() < 0.45)
        subject_changed = plans.get(task.fields[0]) in ("state", "miss", "other")
        for field in task.fields:
            name = self._bot.names[task, field]
            if name not in step.stated and name not in step.cues:
                assumed = self._assumed(task, field, again or step.rerun, subject_changed)
                if isinstance(assumed, _Fact) and self._clashes(step, assumed.value):
                    assumed = _UNSURE
                self._label(step, name, assumed, Cue.NONE)
        return step

    def _foreign(self, step: Step, task: Task) -> Step:
        step.message = self._writer.typed(self._writer.pick("foreign"))
        for field in task.fields:
            self._label(step, self._bot.names[task, field], _UNSURE, Cue.FOREIGN)
        return step

    def _whole_turn(self, step: Step, task: Task) -> Step:
        """One remark about all slots: "the same again", "start over", "and back"."""
        rng, writer = self._rng, self._writer
        names = {field: self._bot.names[task, field] for field in task.fields}
        ends = [name for field, name in names.items() if field.role in ("from", "to")]
        routed = len(ends) == 2 and all(name in self._held for name in ends)
        bank = rng.choice(["repeat", "afresh", *(["back"] * 2 if routed else [])])
        plans = {rng.choice(task.fields): "state"} if bank != "back" and rng.random() < 0.3 else {}
        request = writer.request(task, self._mentions(step, task, plans))
        bare = not plans and rng.random() < 0.4
        phrase = writer.pick(bank)
        step.message = writer.typed(phrase) if bare else writer.with_clause(request, phrase)
        if bank == "back":
            for name, opposite in zip(ends, reversed(ends), strict=True):
                self._label(step, name, self._held[opposite], Cue.SAME)
            names = {f: name for f, name in names.items() if f.concept.kind in ("date", "time")}
        for name in names.values():
            if name not in step.stated and name in self._held:
                kept = self._held[name] if bank == "repeat" else None
                cue = {"repeat": Cue.SAME, "afresh": Cue.OTHER, "back": Cue.NONE}[bank]
                self._label(step, name, kept, cue)
        return step

    def _plans(self, task: Task) -> dict[Field, str]:
        """What the message does about some fields."""
        plans: dict[Field, str] = {}
        for field in task.fields:
            known = self._antecedent(field, field.role == "from") is not None
            weights = [24, 22, 26, 13, 13, 2] if known else [50, 36, 6, 2, 6, 0]
            if field is not task.fields[0]:
                weights[0] += 130
            plan = self._rng.choices(["", "state", "same", "other", "miss", "spell"], weights)[0]
            rivals = [f for f, p in plans.items() if p == "same" and _rival(f, field)]
            if plan and len(plans) < 3 and not (plan == "same" and rivals):
                plans[field] = plan
        return plans

    def _mentions(self, step: Step, task: Task, plans: dict[Field, str]) -> list[Mention]:
        """Words for each plan, and the labels that follow from them."""
        mentions = []
        for field, plan in plans.items():
            name = self._bot.names[task, field]
            noun, earlier = self._bot.nouns[name], self._antecedent(field)
            if plan in ("state", "miss") or (plan == "spell" and not earlier):
                value = field.concept.draw(self._rng, variety=100_000)
                mentions.append(self._writer.value(field, value, noun))
                if plan == "state":
                    step.stated[name] = value
                elif not any(value == fact.value for fact in self._facts):
                    self._label(step, name, None, Cue.NEW)
                else:
                    self._label(step, name, _UNSURE, Cue.SAME)
            elif plan == "spell" and earlier:
                mentions.append(self._writer.value(field, earlier.value, noun))
                self._label(step, name, earlier, Cue.SAME)
            elif plan == "same":
                mentions.append(self._reference(step, task, field))
            else:
                old = earlier.value if earlier else field.concept.draw(self._rng)
                mentions.append(self._either("other", step, task, field, old))
                self._label(step, name, None, Cue.OTHER)
        return mentions

    def _reference(self, step: Step, task: Task, field: Field) -> Mention:
        name = self._bot.names[task, field]
        named = [f for f in self._facts if f.task is not task and _fit(field, f.field) > 1]
        if named and field.role not in ("from", "end") and self._rng.random() < 0.2:
            chosen = self._rng.choice(named).task
            fact = max(
                (fact for fact in named if fact.task is chosen),
                key=lambda fact: (fact.episode, _fit(field, fact.field)),
            )
            topic = chosen.topic
            if field.concept.kind in ("address", "venue"):
                venues = [f for f in (*chosen.fields, *chosen.results) if f.concept.kind == "venue"]
                topic = next((self._bot.nouns[self._bot.names[chosen, f]] for f in venues), topic)
            self._label(step, name, fact, Cue.SAME)
            return self._writer.reference("same", field, self._bot.nouns[name], "", topic)
        mention = self._either("same", step, task, field, "")
        onward = field.role == "from" and "there" in mention.words
        meant = self._antecedent(field, onward)
        doubtful = meant is None and any(
            fact.field.concept.kind == field.concept.kind and fact.field.concept.kind != "item"
            for fact in self._facts
        )
        self._label(step, name, _UNSURE if doubtful else meant, Cue.SAME)
        return mention

    def _either(self, stance: str, step: Step, task: Task, field: Field, old: str) -> Mention:
        """A reference or a rejection. One about a first day may cover the last day too."""
        noun = self._bot.nouns[self._bot.names[task, field]]
        end = next((other for other in task.fields if other.role == "end"), None)
        if end and field.role == "start" and field.concept.kind == "date":
            if self._rng.random() < 0.6:
                meant = self._antecedent(end) if stance == "same" else None
                cue = Cue.SAME if stance == "same" else Cue.OTHER
                self._label(step, self._bot.names[task, end], meant, cue)
                return self._writer.reference(stance, field, noun, old, bank="range")
        return self._writer.reference(stance, field, noun, old)

    def _assumed(self, task: Task, field: Field, again: bool, subject_changed: bool) -> object:
        """The fact that a silent request takes for granted: a `_Fact`, None or `_UNSURE`."""
        kind, latest = field.concept.kind, self._antecedent(field)
        own = self._held.get(self._bot.names[task, field])
        if again:
            since = latest and latest.task is not task and latest.episode == len(self._done)
            return _UNSURE if field.role == "own" or (since and kind in PLACES) else None
        if field.role == "own":
            return own or (_UNSURE if latest and latest.field.role == "own" else None)
        if latest is None:
            return _UNSURE if own else None
        recent, related = latest.episode == len(self._done), latest.task.domain == task.domain
        if kind == "city" and field.role != "from":
            if task.local and (latest.task.local or own is latest):
                trip = field.role == "to" and latest.field.role == "to"
                return (
                    _UNSURE if trip or (subject_changed and field is not task.fields[0]) else latest
                )
            return _UNSURE
        if kind == "address" and field.role != "from":
            arrived = latest.field.role == "to" or latest.field.concept.kind == "city"
            return None if arrived and not own else latest if recent and not own else _UNSURE
        if own is latest and related:  # the slot was last used by this task or by a sister
            if subject_changed and task.fields[0].concept.kind in _SUBJECTS:
                return None if kind in _FILTERS or own.task is not task else _UNSURE
            stays = kind in _SUBJECTS or (recent and (own.task is not task or kind in _FILTERS))
            return latest if stays and not (kind == "person" and task.transaction) else _UNSURE
        if related and recent and not subject_changed:
            if kind == "person" and task.transaction:
                return None
            return latest if kind in _SUBJECTS else _UNSURE
        if kind in ("date", "party") and task.local and latest.task.local:
            return _UNSURE
        return _UNSURE if related and kind in _SUBJECTS else None

    def _clashes(self, step: Step, value: str) -> bool:
        return value in step.stated.values() or labels(value) in step.right.values()

    def _label(self, step: Step, name: str, fact: object, cue: Cue) -> None:
        step.cues[name] = cue
        if fact is not _UNSURE:
            step.right[name] = labels(fact.value if isinstance(fact, _Fact) else None)


def _rival(one: Field, other: Field) -> bool:
    """Whether references to both fields would be worded alike."""
    kinds = one.concept.kind, other.concept.kind
    return kinds[0] == kinds[1] or all(kind in PLACES for kind in kinds)

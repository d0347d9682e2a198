"""The labelled turn of a simulated conversation. What it says about a slot decides the label."""

import random
import re

from pretraining.carryover.bots import SimulatedBot
from pretraining.carryover.catalogue import Field, Task, made_up_name
from pretraining.carryover.memory import FILTERS, UNSURE, Fact, Memory, fit
from pretraining.carryover.scripts import Step, labels
from pretraining.carryover.wording import PLACES, Mention, Writer
from rasa_openslot.carryover.model.labels import Cue

# What a message can do about a slot: nothing, state a value, refer back, reject the earlier
# value, give a value that the extractor misses, or spell the earlier value, also missed.
_PLANS = ("", "state", "same", "other", "miss", "spell")
_AMENDMENT = re.compile("same|instead|make it|change|meant|actually|sorry", re.IGNORECASE)


class TurnWriter:
    """Each public method writes one sort of turn."""

    def __init__(
        self, bot: SimulatedBot, memory: Memory, writer: Writer, rng: random.Random
    ) -> None:
        self._bot, self._memory, self._writer, self._rng = bot, memory, writer, rng
        self._held = memory.held

    def continuation(self, task: Task) -> Step:
        """A turn such as "tell me more", which keeps everything."""
        intent = self._rng.choice([self._writer.pick("continue_intents"), self._bot.intents[task]])
        step = Step(self._writer.typed(self._writer.pick("continue")), intent)
        if self._rng.random() < 0.15 and intent != self._bot.intents[task]:
            step.message = ""
        for field in task.fields:
            name = self._bot.names[task, field]
            _label(step, name, self._held.get(name), Cue.NONE)
        return step

    def follow_up(self, task: Task) -> Step:
        """A fragment that changes one thing and keeps the rest, unless it pays or books anew."""
        rng = self._rng
        form = rng.random() < 0.35
        intent = rng.choice([*[self._bot.intents[task]] * 6, "inform", "follow_up", "refine"])
        step = Step("", intent, form=form, rerun=form)
        changed = rng.choice([task.fields[0], rng.choice(task.fields), rng.choice(task.fields)])
        plan = rng.choices(["state", "miss", "other"], [5, 4.5, 1.5])[0]
        step.message = self._writer.fragment(self._mentions(step, task, {changed: plan}))
        words = step.message.lower()
        new_topic = changed is task.fields[0] and changed.concept.kind == "item"
        anew = form and task.transaction and not _AMENDMENT.search(words)
        for field in task.fields:
            name, kind = self._bot.names[task, field], field.concept.kind
            if field is changed or (plan != "state" and _rival(field, changed)):
                continue
            if anew:
                _label(step, name, None if kind in ("money", "text") else UNSURE, Cue.NONE)
            elif not (new_topic and kind in FILTERS) or "same" in words:
                _label(step, name, self._held.get(name), Cue.NONE)
            else:
                _label(step, name, UNSURE if "instead" in words else None, Cue.NONE)
        return step

    def request(self, task: Task) -> Step:
        """A request in full, for a new task or for one that was done before."""
        rng, memory, subject = self._rng, self._memory, task.fields[0]
        repeated, form = task in memory.done, rng.random() < (0.75 if task.transaction else 0.2)
        step = Step("", self._bot.intents[task], form=form, rerun=form and repeated)
        draw = rng.random()
        if draw < 0.02:
            return self._foreign(step, task)
        if draw < 0.12 and task is memory.done[-1]:
            return self._whole_turn(step, task)
        plans = self._plans(task) if draw < 0.96 else {}
        mentions = self._mentions(step, task, plans)
        if draw < 0.96:  # The rest are buttons, which have no words.
            alike = task.transaction or subject.concept.kind == "city"
            step.message = self._writer.request(task, mentions, repeated and alike and draw > 0.6)
        old = memory.antecedent(subject)
        restated = old and old.value == step.stated.get(self._bot.names[task, subject])
        new_subject = plans.get(subject) in ("state", "miss", "other") and not restated
        # A look-up that only adds a detail, such as a day, is still about the same thing.
        again = repeated if task.transaction else step.rerun and not plans
        for field in task.fields:
            name = self._bot.names[task, field]
            if name in step.stated or name in step.cues:
                continue
            own = self._held.get(name)
            if again:
                fact = memory.assumed_again(task, field, own)
            else:
                fact = memory.assumed(task, field, own, new_subject)
            if isinstance(fact, Fact) and _is_used(step, fact.value):
                fact = None if field.concept.kind in PLACES else UNSURE
            _label(step, name, fact, Cue.NONE)
        return step

    def _foreign(self, step: Step, task: Task) -> Step:
        step.message = self._writer.typed(self._writer.pick("foreign"))
        for field in task.fields:
            _label(step, self._bot.names[task, field], UNSURE, Cue.FOREIGN)
        return step

    def _whole_turn(self, step: Step, task: Task) -> Step:
        """One remark about all slots: "the same again", "start over", "and back"."""
        rng, writer = self._rng, self._writer
        names = {field: self._bot.names[task, field] for field in task.fields}
        ends = [name for field, name in names.items() if field.role in ("from", "to")]
        routed = len(ends) == 2 and all(name in self._held for name in ends)
        bank = rng.choice(["repeat", "afresh", *(["back"] * 5 if routed else [])])
        plans = {rng.choice(task.fields): "state"} if bank != "back" and rng.random() < 0.3 else {}
        request = writer.request(task, self._mentions(step, task, plans))
        phrase = re.sub(r"\bT\b", task.topic, writer.pick(bank))
        bare = not plans and rng.random() < 0.5
        step.message = writer.typed(phrase) if bare else writer.with_clause(request, phrase)
        if bank == "back":
            for name, opposite in zip(ends, reversed(ends), strict=True):
                _label(step, name, self._held[opposite], Cue.SAME)
            names = {f: name for f, name in names.items() if f.concept.kind in ("date", "time")}
        cue = {"repeat": Cue.SAME, "afresh": Cue.OTHER, "back": Cue.NONE}[bank]
        for name in names.values():
            if name not in step.stated and name in self._held:
                _label(step, name, self._held[name] if bank == "repeat" else None, cue)
        return step

    def _plans(self, task: Task) -> dict[Field, str]:
        plans: dict[Field, str] = {}
        for field in task.fields:
            known = self._memory.antecedent(field, field.role == "from") is not None
            weights = [24, 22, 28, 14, 13, 2] if known else [50, 36, 6, 2, 6, 0]
            if field is not task.fields[0]:
                weights[0] += 50 if field.role == "from" else 130
            elif field.role == "to":
                weights[0] += 20
            plan = self._rng.choices(_PLANS, weights)[0]
            rivals = [f for f, p in plans.items() if p in ("same", "other") and _rival(f, field)]
            if plan and len(plans) < 3 and not (plan in ("same", "other") and rivals):
                plans[field] = plan
        return plans

    def _mentions(self, step: Step, task: Task, plans: dict[Field, str]) -> list[Mention]:
        """Words for each plan. The labels that follow from them go into `step`."""
        mentions = []
        for field, plan in plans.items():
            name, earlier = self._bot.names[task, field], self._memory.antecedent(field)
            value = self._new_value(field)
            if plan == "same":
                mentions.append(self._reference(step, task, field))
                continue
            if plan == "other":
                old = earlier.value if earlier else value
                mentions.append(self._either("other", step, task, field, old))
                _label(step, name, None, Cue.OTHER)
                continue
            if earlier and (plan == "spell" or (plan == "state" and self._rng.random() < 0.1)):
                value = earlier.value
            mentions.append(self._writer.value(field, value, self._bot.nouns[name]))
            if plan == "state":
                step.stated[name] = value
            elif known := [fact for fact in self._memory.facts if fact.value == value]:
                _label(step, name, known[0] if fit(field, known[0].field) else UNSURE, Cue.SAME)
            else:
                _label(step, name, None, Cue.NEW)
        return mentions

    def _new_value(self, field: Field) -> str:
        """Extractors miss the words that they never saw, so some values are no known word."""
        if (
            field.concept.kind in ("item", "choice", "area", "country")
            and self._rng.random() < 0.15
        ):
            return made_up_name(self._rng).lower()
        return field.concept.draw(self._rng, variety=100_000)

    def _reference(self, step: Step, task: Task, field: Field) -> Mention:
        rng, facts = self._rng, self._memory.facts
        name = self._bot.names[task, field]
        noun = self._bot.nouns[name]
        fitting = [
            f for f in facts if fit(field, f.field) > 1 and field.role not in ("from", "end")
        ]
        others = [fact for fact in fitting if fact.task is not task]
        alike = [fact for fact in fitting if fact.field.concept is field.concept]
        if len({fact.value for fact in alike}) == 2 and rng.random() < 0.15:
            _label(step, name, alike[0], Cue.SAME)
            return self._writer.reference("same", field, noun, "", bank="first")
        if others and rng.random() < 0.22:
            chosen = rng.choice(others).task
            named = (fact for fact in others if fact.task is chosen)
            _label(step, name, max(named, key=lambda f: (f.episode, fit(field, f.field))), Cue.SAME)
            venues = [f for f in chosen.fields + chosen.results if f.concept.kind == "venue"]
            topics = [self._bot.nouns[self._bot.names[chosen, venue]] for venue in venues]
            topic = topics[0] if topics and field.concept.kind in PLACES else chosen.topic
            return self._writer.reference("same", field, noun, "", topic)
        mention = self._either("same", step, task, field, "")
        meant = self._memory.antecedent(field, field.role == "from" and "there" in mention.words)
        akin = any(fact.field.concept.kind == field.concept.kind != "item" for fact in facts)
        _label(step, name, UNSURE if akin and not meant else meant, Cue.SAME)
        return mention

    def _either(self, stance: str, step: Step, task: Task, field: Field, old: str) -> Mention:
        """A reference or a rejection. One about a first day may cover the last day too."""
        noun = self._bot.nouns[self._bot.names[task, field]]
        end = next((other for other in task.fields if other.role == "end"), None)
        if (
            end
            and (field.role, field.concept.kind) == ("start", "date")
            and self._rng.random() < 0.5
        ):
            name = self._bot.names[task, end]
            if stance == "same":
                _label(step, name, self._memory.antecedent(end), Cue.SAME)
            else:
                _label(step, name, None, Cue.OTHER)
            return self._writer.reference(stance, field, noun, old, bank="range")
        return self._writer.reference(stance, field, noun, old)


def _label(step: Step, name: str, fact: object, cue: Cue) -> None:
    step.cues[name] = cue
    if fact is not UNSURE:
        step.right[name] = labels(fact.value if isinstance(fact, Fact) else None)


def _is_used(step: Step, value: str) -> bool:
    return value in step.stated.values() or labels(value) in step.right.values()


def _rival(one: Field, other: Field) -> bool:
    """Whether words about one field could be taken for words about the other."""
    kinds = one.concept.kind, other.concept.kind
    if "from" in (one.role, other.role):
        return False
    return kinds[0] == kinds[1] or all(kind in PLACES for kind in kinds)

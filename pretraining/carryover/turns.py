"""The labelled turn of a simulated conversation. What it says about a slot decides the label."""

import random
import re

from pretraining.carryover.bots import SimulatedBot
from pretraining.carryover.catalogue import Field, Task
from pretraining.carryover.memory import FILTERS, SUBJECTS, UNSURE, Fact, Memory
from pretraining.carryover.mentions import MentionWriter, label
from pretraining.carryover.scripts import Step, labels
from pretraining.carryover.wording import PLACES, Writer
from rasa_openslot.carryover.model.labels import Cue

# What a message can do about a slot: nothing, state a value, refer back, reject the earlier
# value, give a value that the extractor misses, or spell the earlier value, also missed.
_PLANS = ("", "state", "same", "other", "miss", "spell")
_ROUTE_PLANS = (  # for an origin and a goal
    *[("same", "")] * 4,
    *[("", "same")] * 2,
    *(pair for plan in ("state", "miss", "other") for pair in (("same", plan), (plan, "same"))),
    ("", "miss"),
    ("", "other"),
)
_AMENDMENT = re.compile("same|instead|make it|change|meant|actually|sorry", re.IGNORECASE)


class TurnWriter:
    """Each public method writes one sort of turn."""

    def __init__(
        self, bot: SimulatedBot, memory: Memory, writer: Writer, rng: random.Random
    ) -> None:
        self._bot, self._memory, self._writer, self._rng = bot, memory, writer, rng
        self._held = memory.held
        self._mentions = MentionWriter(bot, memory, writer, rng)

    def continuation(self, task: Task) -> Step:
        """A turn such as "tell me more", which keeps everything."""
        intent = self._rng.choice([self._writer.pick("continue_intents"), self._bot.intents[task]])
        step = Step(self._writer.typed(self._writer.pick("continue")), intent)
        if self._rng.random() < 0.15 and intent != self._bot.intents[task]:
            step.message = ""
        for field in task.fields:
            name = self._bot.names[task, field]
            label(step, name, self._held.get(name), Cue.NONE)
        return step

    def follow_up(self, task: Task) -> Step:
        """A fragment that changes one thing and keeps the rest, unless it pays or books anew."""
        rng = self._rng
        form = rng.random() < 0.35
        intent = rng.choice([*[self._bot.intents[task]] * 6, "inform", "follow_up", "refine"])
        step = Step("", intent, form=form, rerun=form)
        changed = rng.choice([task.fields[0], rng.choice(task.fields), rng.choice(task.fields)])
        plan = rng.choices(["state", "miss", "other"], [5, 4.5, 1.5])[0]
        step.message = self._writer.fragment(self._mentions.write(step, task, {changed: plan}))
        words = step.message.lower()
        new_topic = changed is task.fields[0] and changed.concept.kind == "item"
        anew = form and task.transaction and not _AMENDMENT.search(words)
        for field in task.fields:
            name, kind = self._bot.names[task, field], field.concept.kind
            if field is changed or (plan != "state" and _rival(field, changed)):
                continue
            if anew:
                label(step, name, None if kind in ("money", "text") else UNSURE, Cue.NONE)
            elif not (new_topic and kind in FILTERS) or "same" in words:
                label(step, name, self._held.get(name), Cue.NONE)
            else:
                label(step, name, UNSURE if "instead" in words else None, Cue.NONE)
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
        if draw < 0.035:
            return self._set_apart(step, task)
        if 0.12 < draw < 0.16 and not task.ends and memory.antecedent(subject):
            return self._negated(step, task)
        if task.ends and memory.in_role(task.ends[0], "from") and rng.random() < 0.25:
            return self._same_ends(step, task)
        plans = self._plans(task) if draw < 0.96 else {}
        mentions = self._mentions.write(step, task, plans)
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
                fact = None if field.concept.kind in PLACES or field in task.ends else UNSURE
            label(step, name, fact, Cue.NONE)
        if task.local and not repeated:
            self._same_outing(step, task)
        return step

    def _same_outing(self, step: Step, task: Task) -> None:
        """What is done in the same town as the last task is also done on its day."""
        memory = self._memory
        last = [f for f in memory.facts if f.episode == len(memory.done) and f.task.local]
        towns = [fact for fact in last if fact.field.concept.kind == "city"]
        if not any(labels(town.value) in step.right.values() for town in towns):
            return
        for fact in last:
            name = self._bot.names.get((task, fact.field), "")
            unsaid = step.cues.get(name) is Cue.NONE and name not in self._held
            if unsaid and (fact.field.concept.name, fact.field.role) == ("date", "plain"):
                label(step, name, fact, Cue.NONE)

    def _foreign(self, step: Step, task: Task) -> Step:
        step.message = self._writer.typed(self._writer.pick("foreign"))
        for field in task.fields:
            label(step, self._bot.names[task, field], UNSURE, Cue.FOREIGN)
        return step

    def _whole_turn(self, step: Step, task: Task) -> Step:
        """One remark about all slots: "the same again", "start over"."""
        bank, cue = self._rng.choice([("repeat", Cue.SAME), ("afresh", Cue.OTHER)])
        plans = {self._rng.choice(task.fields): "state"} if self._rng.random() < 0.3 else {}
        self._remark(step, task, bank, plans)
        for name in (self._bot.names[task, field] for field in task.fields):
            if name not in step.stated and name in self._held:
                label(step, name, self._held[name] if cue is Cue.SAME else None, cue)
        return step

    def _set_apart(self, step: Step, task: Task) -> Step:
        """Another task, with a remark that cuts it off from the earlier ones."""
        request = self._writer.request(task, [])
        step.message = self._writer.with_clause(request, self._writer.pick("apart"))
        for field in task.fields:
            label(step, self._bot.names[task, field], None, Cue.OTHER)
        return step

    def _negated(self, step: Step, task: Task) -> Step:
        """A reference after "I don't want to", which rejects, or "why not", which does not."""
        subject = task.fields[0]
        (mention,) = self._mentions.write(step, task, {subject: "same"})
        refused = not mention.clause and self._rng.random() < 0.65
        opening = self._writer.pick("refusals" if refused else "urgings")
        step.message = self._writer.request(task, [mention], opening=opening)
        if refused:
            step.right.clear()
            step.cues.clear()
            label(step, self._bot.names[task, subject], None, Cue.OTHER)
        return step

    def _same_ends(self, step: Step, task: Task) -> Step:
        """An earlier route once more, or the other way round: "and back"."""
        bank = self._rng.choice(["back", "back", "route"])
        self._remark(step, task, bank, {})
        ends = [self._memory.in_role(field, field.role) for field in task.ends]
        whole = ends[0] and ends[1] and ends[0].episode == ends[1].episode
        for field, fact in zip(task.ends, ends[::-1] if bank == "back" else ends, strict=True):
            label(step, self._bot.names[task, field], fact if whole else UNSURE, Cue.SAME)
        for field in task.fields:
            if field.concept.kind in ("date", "time") and bank == "back":
                label(step, self._bot.names[task, field], None, Cue.NONE)
        return step

    def _remark(self, step: Step, task: Task, bank: str, plans: dict[Field, str]) -> None:
        writer = self._writer
        request = writer.request(task, self._mentions.write(step, task, plans))
        phrase = re.sub(r"\bT\b", task.topic, writer.pick(bank))
        bare = not plans and self._rng.random() < 0.5
        step.message = writer.typed(phrase) if bare else writer.with_clause(request, phrase)

    def _plans(self, task: Task) -> dict[Field, str]:
        if task.ends and self._memory.antecedent(task.ends[1]) and self._rng.random() < 0.5:
            chosen = zip(task.ends, self._rng.choice(_ROUTE_PLANS), strict=True)
            return {field: plan for field, plan in chosen if plan}
        plans: dict[Field, str] = {}
        for field in task.fields:
            known = self._memory.antecedent(field, field.role == "from") is not None
            weights = [24, 22, 28, 14, 13, 2] if known else [50, 36, 6, 2, 6, 0]
            if field is not task.fields[0]:
                weights[0] += 30 if field.role == "from" or field.concept.kind in SUBJECTS else 130
            elif field.role == "to":
                weights[0] += 20
            plan = self._rng.choices(_PLANS, weights)[0]
            rivals = [f for f, p in plans.items() if p in ("same", "other") and _rival(f, field)]
            if plan and len(plans) < 3 and not (plan in ("same", "other") and rivals):
                plans[field] = plan
        return plans


def _is_used(step: Step, value: str) -> bool:
    return value in step.stated.values() or labels(value) in step.right.values()


def _rival(one: Field, other: Field) -> bool:
    """Whether words about one field could be taken for words about the other."""
    kinds = one.concept.kind, other.concept.kind
    if "from" in (one.role, other.role):
        return False
    groups = PLACES, ("item", "identifier")
    return kinds[0] == kinds[1] or any(set(kinds) <= set(group) for group in groups)

"""What a simulated message says about one slot, and the label that follows from it."""

import random
from dataclasses import replace

from pretraining.carryover.bots import SimulatedBot
from pretraining.carryover.catalogue import Field, Task, made_up_name
from pretraining.carryover.memory import UNSURE, Fact, Memory, fit
from pretraining.carryover.scripts import Step, labels
from pretraining.carryover.wording import PLACES, Mention, Writer
from rasa_openslot.carryover.model.labels import Cue

_THINGS = ("item", "identifier", "account")


class MentionWriter:
    """Writes values, references and rejections."""

    def __init__(
        self, bot: SimulatedBot, memory: Memory, writer: Writer, rng: random.Random
    ) -> None:
        self._bot, self._memory, self._writer, self._rng = bot, memory, writer, rng

    def write(self, step: Step, task: Task, plans: dict[Field, str]) -> list[Mention]:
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
                label(step, name, None, Cue.OTHER)
                continue
            if earlier and (plan == "spell" or (plan == "state" and self._rng.random() < 0.1)):
                value = earlier.value
            mentions.append(self._writer.value(field, value, self._bot.nouns[name]))
            if plan == "state":
                step.stated[name] = value
            elif known := [fact for fact in self._memory.facts if fact.value == value]:
                label(step, name, known[0] if fit(field, known[0].field) else UNSURE, Cue.SAME)
            else:
                label(step, name, None, Cue.NEW)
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
        if field.concept.kind == "city" and field.role == "plain":
            for role, bank, rate in (("own", "home", 0.02), ("from", "origin", 0.0)):
                fact = self._memory.in_role(field, role)
                if rng.random() < (0.3 if fact else rate):
                    label(step, name, fact, Cue.SAME)
                    return self._writer.reference("same", field, noun, "", bank=bank)
        wanted = replace(field, role="plain") if field.role == "from" else field
        fitting = [f for f in facts if fit(wanted, f.field) > 1 and field.role != "end"]
        others = [fact for fact in fitting if fact.task is not task]
        alike = [fact for fact in fitting if fact.field.concept is field.concept]
        if len({fact.value for fact in alike}) == 2 and rng.random() < 0.15:
            label(step, name, alike[0], Cue.SAME)
            return self._writer.reference("same", field, noun, "", bank="first")
        if others and rng.random() < 0.22:
            chosen = rng.choice(others).task
            named = (fact for fact in others if fact.task is chosen)
            label(step, name, max(named, key=lambda f: (f.episode, fit(wanted, f.field))), Cue.SAME)
            venues = [f for f in chosen.fields + chosen.results if f.concept.kind == "venue"]
            topics = [self._bot.nouns[self._bot.names[chosen, venue]] for venue in venues]
            topic = topics[0] if topics and field.concept.kind in PLACES else chosen.topic
            return self._writer.reference("same", field, noun, "", topic)
        mention = self._either("same", step, task, field, "")
        onward = field.role == "from" and mention.bank != "clause" and "same" not in mention.words
        meant = self._memory.antecedent(field, onward)
        # Names rarely tell one sort of thing from another, so "it" may well mean the other sort.
        kinds = _THINGS if mention.bank == "thing" else {field.concept.kind} - {"item"}
        akin = any(fact.field.concept.kind in kinds for fact in facts)
        label(step, name, UNSURE if akin and not meant else meant, Cue.SAME)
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
                label(step, name, self._memory.antecedent(end), Cue.SAME)
            else:
                label(step, name, None, Cue.OTHER)
            return self._writer.reference(stance, field, noun, old, bank="range")
        return self._writer.reference(stance, field, noun, old)


def label(step: Step, name: str, fact: object, cue: Cue) -> None:
    """Record what the message says of a slot, and its right value unless that is `UNSURE`."""
    step.cues[name] = cue
    if fact is not UNSURE:
        step.right[name] = labels(fact.value if isinstance(fact, Fact) else None)

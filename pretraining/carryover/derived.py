"""Training examples from the public dialogues: as they are, and bent to show when not to carry."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from pretraining import multiwoz, sgd
from pretraining.carryover import multiwoz_scripts, sgd_scripts
from pretraining.carryover.catalogue import Catalogue
from pretraining.carryover.scripts import Example, Script, Step, labels, replay
from pretraining.carryover.sgd_scripts import Bot, Naming
from rasa_openslot.carryover.model.labels import Cue
from rasa_openslot.carryover.model.naming import name_words

_NAMINGS = 40
_PLACE = re.compile(
    r"\b(?<!is )(?<!are )(?:(?:to go|to get|to|over|near|around) )?there\b(?! (?:is|are|'s|will))"
    r"|\bin (?:that|the same) (?:city|area|place|location)\b",
    re.IGNORECASE,
)
_DAY = re.compile(r"\b(?:on |for )?(?:that|the) same (?:day|date)\b|\b(?:on|for) that day\b")
_SAME = re.compile(r"\b(?:the|that) same\b")
_REFERENCES = {"city": (_PLACE, "place"), "address": (_PLACE, "place"), "date": (_DAY, "date")}


def sgd_examples(folder: Path, catalogue: Catalogue, rng: random.Random) -> Iterator[Example]:
    """Examples from the training split, each dialogue under a naming drawn at random."""
    bots = [Bot(folder, "train", _naming(rng)) for _ in range(_NAMINGS)]
    openings = defaultdict(list)  # (service, intent) -> dialogues cut after their first turn
    for dialogue in sgd.read_dialogues(folder / "train"):
        if sgd_scripts.is_held_out(dialogue):
            continue
        bot = rng.choice(bots)
        script = sgd_scripts.script_of(dialogue, bot)
        for example in replay(script):
            step = example.step
            carries = any(step.right[name] for name in step.scored)
            if rng.random() < (1 if carries else 0.6 if step.scored else 0.03):
                yield example
            if carries:
                yield from _bent(example, catalogue, rng)
            if step.stated and rng.random() < (0.2 if step.scored else 0.05):
                yield from _with_missed_value(example, rng)
        first, last = dialogue["turns"][0]["frames"][0], dialogue["turns"][-2]["frames"][0]
        opening = {**dialogue, "turns": dialogue["turns"][:1]}
        openings[first["service"], first["state"]["active_intent"]].append(opening)
        earlier = [key for key in bot.uses if key[0] == last["service"] and openings[key]]
        if earlier and rng.random() < 0.4:
            request = sgd_scripts.script_of(rng.choice(openings[rng.choice(earlier)]), bot)
            yield from _asked_afresh(script, request.steps[0], bot, rng)


def multiwoz_examples(folder: Path, catalogue: Catalogue, rng: random.Random) -> Iterator[Example]:
    """Examples from the training half, with shared slots and with slots of each domain's own."""
    for dialogue in multiwoz.read_halves(folder)[0]:
        for shared, live in ((True, True), (True, False), (False, False)) * 2:
            intent = rng.choice(["{}", "{}", "find_{}", "book_{}", "inform_{}", "{}_search"])
            for example in replay(multiwoz_scripts.script_of(dialogue, shared, intent, live)):
                if example.step.scored or rng.random() < 0.4:
                    yield example
                if example.step.scored:
                    yield from _bent(example, catalogue, rng, wordless=False)
                if rng.random() < 0.08:
                    yield from _with_missed_value(example, rng)


def _naming(rng: random.Random) -> Naming:
    return Naming(
        wording=rng.choice([0, *range(sgd_scripts.WORDINGS)]),
        described=rng.random() < 0.55,
        prefix=rng.choices(["service", "domain", "shared"], [6, 2, 1])[0],
        entities=rng.random() < 0.6,
        glued_intents=rng.random() < 0.25,
    )


def _bent(
    example: Example, catalogue: Catalogue, rng: random.Random, wordless: bool = True
) -> Iterator[Example]:
    """The example with its reference turned against a carry, or with hardly any words."""
    step = example.step
    carried = [name for name in step.scored if step.right[name]]
    versions = [*_rejections(example, carried, catalogue, rng)]
    versions += _departures(example, carried, catalogue, rng)
    if wordless and rng.random() < 0.2:
        sure = {
            name: values
            for name, values in step.right.items()
            if name not in carried or example.script.classes[name][0] in ("city", "address")
        }
        blunt = " ".join([*name_words(step.intent)[1:], *map(str, step.stated.values())])
        versions.append(replace(step, message=rng.choice(["", blunt]), right=sure))
    for version in versions:
        if not catalogue.is_reserved(version.message):
            situation = replace(example.situation, message=version.message)
            yield Example(situation, version, example.script)


def _rejections(
    example: Example, carried: list[str], catalogue: Catalogue, rng: random.Random
) -> Iterator[Step]:
    """Turns "there" into "somewhere else", and "the same" into "a different"."""
    step = example.step
    right = {name: values for name, values in step.right.items() if name not in carried}
    for name in carried:
        pattern, bank = _REFERENCES.get(example.script.classes[name][0], (None, ""))
        if pattern and len(pattern.findall(step.message)) == 1 and rng.random() < 0.4:
            phrase = rng.choice(catalogue.phrases["other"][bank])
            words = {"P": "in", "V": min(step.right[name])}
            message = pattern.sub(" ".join(words.get(w, w) for w in phrase.split()), step.message)
        elif carried == [name] and len(_SAME.findall(step.message)) == 1 and rng.random() < 0.5:
            message = _SAME.sub(rng.choice(["a different", "another"]), step.message)
        else:
            continue
        yield replace(
            step, message=message, right={**right, name: labels()}, cues={name: Cue.OTHER}
        )


def _departures(
    example: Example, carried: list[str], catalogue: Catalogue, rng: random.Random
) -> Iterator[Step]:
    """Turns "to get there" into "from there", so the goal's value goes to the origin."""
    step = example.step
    ends = {example.script.classes[name]: name for name in step.scored}
    origin, goal = ends.get(("city", "from")), ends.get(("city", "to"))
    if origin and goal in carried and len(_PLACE.findall(step.message)) == 1:
        yield replace(
            step,
            message=_PLACE.sub(rng.choice(catalogue.phrases["same"]["from"]), step.message),
            right={origin: step.right[goal], goal: labels()},
            cues={origin: Cue.SAME},
        )


def _with_missed_value(example: Example, rng: random.Random) -> Iterator[Example]:
    """The example as it would be if the extractor had missed one stated value."""
    situation, step = example.situation, example.step
    known = labels(*(source.value for source in situation.sources))
    spelled = [
        name
        for name, value in step.stated.items()
        if value.lower() in step.message.lower() and value.lower() not in known
    ]
    if not spelled:
        return
    name = rng.choice(spelled)
    missed = replace(
        step,
        stated={other: value for other, value in step.stated.items() if other != name},
        right={**step.right, name: labels()},
        cues={name: Cue.NEW},
    )
    steps = example.script.steps
    number = next(number for number, other in enumerate(steps) if other is step)
    yield from _last(example.script, steps[:number], missed)


def _asked_afresh(script: Script, request: Step, bot: Bot, rng: random.Random) -> Iterator[Example]:
    """Another user's opening request, put to the bot at the end of this dialogue.

    A transaction done twice starts empty. A search for something else loses its filters.
    """
    if not any(step.intent == request.intent for step in script.steps):
        return
    if request.intent in bot.transactions:
        form = rng.random() < 0.8
        yield from _last(script, script.steps, replace(request, form=form, rerun=form))
        return
    optional = bot.optional[request.intent]
    if any(bot.classes[name][0] == "choice" for name in request.stated.keys() - optional):
        right = {name: labels() for name in request.right if name in optional}
        if right:
            yield from _last(script, script.steps, replace(request, right=right))


def _last(script: Script, earlier: list[Step], step: Step) -> Iterator[Example]:
    steps = [*(replace(other, right={}) for other in earlier), step]
    return replay(replace(script, steps=steps))

"""The training splits of the public sets, as sentences.

ATIS, NLU++, MultiDoGO's fast food, TOPv2's reminders and SGD's development split are never read,
so that they can measure.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import yaml

from pretraining import corpora, sgd
from pretraining.encoder.sentences import Part, Sentence
from pretraining.encoder.values import number_in_words
from rasa_openslot.tagging.examples import Example, Span
from rasa_openslot.text.cues import NO_VALUES

_TABLES = yaml.safe_load(Path(__file__).with_name("slot_types.yml").read_bytes())
_TYPES, _DIRECTIONS = (
    {slot: tuple(choices.split()) for choices, slots in table.items() for slot in slots.split()}
    for table in (_TABLES["types"], _TABLES["directions"])
)
# Some sets count these as part of a value, and most do not.
_PREPOSITION = re.compile(r"(?i)(?:(?:for|at|on|in|by|to|from|until|around|before|after) )+(?=.)")
_BARE_ANSWER_WORDS = 3
_RARE_INTENT = 15


def public_sentences(data: Path) -> dict[str, list[Sentence]]:
    """Each source's distinct sentences."""
    sources = {
        "snips": _sentences("snips", corpora.read_snips(data, "train")),
        "restaurants": _sentences("restaurants", corpora.read_restaurants(data, "train_0")),
        "hwu64": _sentences("hwu64", corpora.read_hwu64(data, "train"), thorough=False),
        "clinc": _sentences("clinc", corpora.read_clinc(data, "train"), thorough=False),
        "banking77": _sentences("banking77", corpora.read_banking77(data), thorough=False),
    }
    for domain in ("alarm", "messaging", "navigation", "timer", "weather"):
        sources[domain] = _sentences("top", corpora.read_top(data, domain, "train"))
    for domain in ("airline", "finance", "insurance", "media", "software"):
        examples = corpora.read_multidogo(data, domain, "train")
        sources[domain] = _sentences("multidogo", examples, thorough=False)
    turns = _distinct(_sgd_sentences(data / "sgd/train"))
    for turn in _without_rare_intents(turns):
        name = "sgd requests" if (turn.intent or "")[1:2].islower() else "sgd replies"
        has_values = any(part.slot for part in turn.parts)
        sources.setdefault(name + " with values" * has_values, []).append(turn)
    return sources


def _sentences(source: str, examples: Sequence[Example], thorough: bool = True) -> list[Sentence]:
    """In a set that is not `thorough`, an unlabelled word may still be a value."""
    slots = tuple(sorted({span.entity for example in examples for span in example.spans}))
    sentences = (
        Sentence(_parts(example, source, thorough), source, example.intent, slots, _acts(example))
        for example in examples
        if example.text.strip()
    )
    return _without_rare_intents(_distinct(sentences))


def _acts(example: Example) -> dict[str, bool]:
    """A message without a negation is surely no negated request."""
    values = [range(span.start, span.end) for span in example.spans]
    negations = re.finditer(r"(?i)\b(no|not|never|dont)\b|n't", example.text)
    inside = (any(found.start() in value for value in values) for found in negations)
    return {"negate": False} if all(inside) else {}


def _parts(example: Example, source: str, thorough: bool) -> tuple[Part, ...]:
    text, parts, done = example.text, [], 0
    context = len(text.split()) - sum(len(text[s.start : s.end].split()) for s in example.spans)
    for span in sorted(example.spans, key=lambda span: span.start):
        if span.start < done:
            continue
        parts.append(Part(text[done : span.start], type=NO_VALUES if thorough else ()))
        value, done = text[span.start : span.end], span.end
        # TOPv2's `amount` is "all" or "both".
        kinds = () if (source, span.entity) == ("top", "amount") else _TYPES.get(span.entity, ())
        direction = _DIRECTIONS.get(span.entity, ())
        if direction and context <= _BARE_ANSWER_WORDS:
            direction = (*direction, "none")
        if not {"text", "work"} & set(kinds) and (lead := _PREPOSITION.match(value)):
            parts.append(Part(lead[0], span.entity))
            value = value[lead.end() :]
        stance = ("ruled_out",) if span.entity.endswith("_avoid") else ("stated",)
        parts.append(Part(value, span.entity, kinds, direction, stance))
    return (*parts, Part(text[done:], type=NO_VALUES if thorough else ()))


def _sgd_sentences(folder: Path) -> Iterator[Sentence]:
    turns = [t for d in sgd.read_dialogues(folder) for t in d["turns"] if t["speaker"] == "USER"]
    labelled = [
        (turn, [_sgd_spans(turn["utterance"], f) for f in turn["frames"]]) for turn in turns
    ]
    slots_of: dict[str, set[str]] = {}
    for turn, spans in labelled:
        for frame, own in zip(turn["frames"], spans, strict=True):
            slots_of.setdefault(frame["service"], set()).update(span.entity for span in own)
    for turn, spans in labelled:
        actions = [action for frame in turn["frames"] for action in frame["actions"]]
        example = Example(turn["utterance"], None, tuple(span for own in spans for span in own))
        slots = tuple(sorted(set().union(*(slots_of[f["service"]] for f in turn["frames"]))))
        acts = _acts(example) | _sgd_acts({action["act"] for action in actions})
        yield Sentence(_parts(example, "sgd", True), "sgd", _sgd_intent(actions), slots, acts)


def _sgd_acts(names: set[str]) -> dict[str, bool]:
    """The acts that a turn's own labels settle, either way."""
    names = {name if name == "INFORM_INTENT" else name.removesuffix("_INTENT") for name in names}
    acts = dict.fromkeys(("again", "add", "remove", "replace"), False)
    acts["other"] = "REQUEST_ALTS" in names
    if "SELECT" not in names:
        acts["affirm"] = "AFFIRM" in names
    if "NEGATE" not in names or len(names) == 1:
        acts["deny"] = "NEGATE" in names
    if "REQUEST_ALTS" not in names:
        acts["correct"] = {"NEGATE", "INFORM"} <= names
    return acts


def _sgd_spans(text: str, frame: Mapping[str, Any]) -> list[Span]:
    """The frame's spans, and the categorical values that the text spells out once."""
    spans = [Span(span["start"], span["exclusive_end"], span["slot"]) for span in frame["slots"]]
    spanned = {span.entity for span in spans}
    for action in frame["actions"]:
        if action["act"] == "INFORM" and action["slot"] not in spanned:
            value = action["values"][0]
            spelled = number_in_words(int(value)) if value.isdigit() else value
            pattern = rf"(?i)\b({re.escape(value)}|{re.escape(spelled)})\b"
            free = [
                Span(*found.span(), action["slot"])
                for found in re.finditer(pattern, text)
                if not any(span.start < found.end() and found.start() < span.end for span in spans)
            ]
            spans += free if len(free) == 1 else []
    return spans


def _sgd_intent(actions: Sequence[Mapping[str, Any]]) -> str:
    """The task that a turn asks for, as in `FindBus`, or else its acts, as in `REQUEST price`."""
    for action in actions:
        if action["act"] == "INFORM_INTENT":
            return action["canonical_values"][0]
    acts = {a["act"] + f" {a['slot']}" * (a["act"] == "REQUEST") for a in actions}
    return ", ".join(sorted(act.removesuffix("_INTENT") for act in acts))


def _distinct(sentences: Iterable[Sentence]) -> list[Sentence]:
    return list({sentence.text.lower(): sentence for sentence in sentences}.values())


def _without_rare_intents(sentences: Sequence[Sentence]) -> list[Sentence]:
    counts = Counter(sentence.intent for sentence in sentences)
    return [s if counts[s.intent] >= _RARE_INTENT else replace(s, intent=None) for s in sentences]

"""Makes a sentence look more like chat: terse, mistyped, padded, or turned into a refusal."""

import random
import re
import string
from dataclasses import replace
from itertools import pairwise

from pretraining.encoder.sentences import Part, Sentence

_OPENERS = (
    "hi |hey, |hello, |ok |okay so |um |so |right, |hi there, |good morning, |also |and |now |"
    "quick one: |sorry to bother you, |thanks. |great, now |oh and "
).split("|")
_CLOSERS = " please| pls| thanks|, thank you| thx| if possible|, cheers|?|!|.|...| ok?".split("|")
_DROPPED = re.compile(r"(?i)\b(a|an|the|i|me|is|some|please|can you|could you|would like) ")
_LEAD_IN = re.compile(r"^( that| saying| and say|:| ?,) $")
_COMMAND = re.compile(
    r"(?i)(?:please )?(?=(play|send|set|book|add|tell|text|message|call|show|find|create|delete|"
    r"remove|cancel|make|give|put|get|turn|start|order|reserve|transfer|pay|remind|change|open|"
    r"buy|ask|let|email|write|move|wake|schedule|update|rate|check|search|post|share|save) )"
)
_REFUSALS = (
    "don't |dont |do not |please don't |please do not |no need to |I don't want to |never |"
    "I don't want you to |you don't have to |no, don't |wait, don't |I didn't ask you to |"
    "better not |I'd rather you didn't |let's not |I no longer want to |actually don't |"
    "you shouldn't |I don't need to |whatever you do, don't |you mustn't "
).split("|")
# These hold a negation too, and yet they ask for the thing.
_REQUESTS = (
    "don't forget to |why don't you |can't you |won't you |no, |why not |if you don't mind, |"
    "I don't know how to |not sure if you can but |no rush but |never mind, just |I can't wait, "
).split("|")


def as_chat(sentence: Sentence, rng: random.Random) -> Sentence:
    """The sentence, with each kind of change made by chance."""
    sentence = _perhaps_negated(sentence, rng)
    parts = list(sentence.parts)
    if rng.random() < 0.08:
        parts = [p if _is_marked(p) else p._replace(text=_DROPPED.sub("", p.text)) for p in parts]
    if rng.random() < 0.25:
        for at, (part, following) in enumerate(pairwise(parts)):
            if following.type == ("text",) and not _is_marked(part):
                parts[at] = part._replace(text=_LEAD_IN.sub(" ", part.text))
    if rng.random() < 0.15:
        parts = [part._replace(text=re.sub(r"(?<=\w)'(?=\w)", "", part.text)) for part in parts]
    if rng.random() < 0.15:
        parts = [p if _is_marked(p) else p._replace(text=_unpunctuated(p.text)) for p in parts]
    if rng.random() < 0.12:
        at = rng.choices(range(len(parts)), [len(part.text) + 0.01 for part in parts])[0]
        parts[at] = parts[at]._replace(text=_mistyped(parts[at].text, rng))
    if rng.random() < 0.06:
        parts.insert(0, Part(rng.choice(_OPENERS), type=("outside",)))
    ends_freely = any(part.type == ("text",) for part in parts[-2:])
    if sentence.text[-1].isalnum() and not ends_freely and rng.random() < 0.15:
        parts.append(Part(rng.choice(_CLOSERS), type=("outside",)))
    changed = replace(sentence, parts=tuple(parts))
    return changed if changed.text.strip() else sentence


def _perhaps_negated(sentence: Sentence, rng: random.Random) -> Sentence:
    first, *rest = sentence.parts
    command = _COMMAND.match(first.text)
    if not command or any(sentence.acts.values()) or rng.random() > 0.12:
        return sentence
    negated = rng.random() < 0.6
    opening = Part(rng.choice(_REFUSALS if negated else _REQUESTS), type=("outside",))
    parts = (opening, first._replace(text=first.text[command.end() :]), *rest)
    return replace(sentence, parts=parts, acts={"negate": negated})


def _is_marked(part: Part) -> bool:
    return bool(part.slot) or part.type[:1] not in ((), ("outside",))


def _unpunctuated(text: str) -> str:
    return re.sub(r"[,.?!]+(?= |$)", " ", text)


def _mistyped(text: str, rng: random.Random) -> str:
    words = list(re.finditer(r"[A-Za-z]{4,}", text))
    if not words:
        return text
    word = rng.choice(words)
    at = rng.randrange(word.start() + 1, word.end() - 1)
    one, other = text[at : at + 2]
    slip = rng.choice([one, other + one, one + other * 2, one + rng.choice(string.ascii_lowercase)])
    return text[:at] + slip + text[at + 2 :]

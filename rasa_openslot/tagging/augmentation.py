"""Variations on the training examples, drawn afresh for every step."""

import random
import string
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from typing import NamedTuple

from rasa_openslot.tagging.examples import Example, Span
from rasa_openslot.tagging.labels import Kind
from rasa_openslot.tagging.roles import RoleWriter
from rasa_openslot.tagging.values import EntityProfile, names_intent
from rasa_openslot.text.names import spell_out
from rasa_openslot.text.words import Word, split_words

SWAP = 0.3  # a value becomes another of its entity
ROLE_SWAP = 0.7
REWRITE_ROLES = 0.25  # see `RoleWriter`
LISTED = 0.25  # ... or one from its lookup table or synonyms
INVENT = 0.2  # ... or, scaled by the entity's novelty, gets words that it never had
LENGTHEN = 0.3  # a one-word name takes the last word of another, if that has several
COMPOUND = 0.08  # a value's last word becomes two, joined by a space, hyphen or apostrophe
EXTEND = 0.04  # a value is followed by a comma and another
BACKGROUND = 0.55  # an out-of-scope message is a sentence on some other subject
RANDOM_WORDS = 0.25  # ... or random words; the rest are random letters
FUNCTION_WORDS = 120
MISTYPE = 0.1  # a word outside the values gets a typing slip
FILL = 0.15  # a common word is put in, as in a wording that the examples lack
CLIP = 0.1  # the message starts at its first value
LOWER = 0.3
CAPITALISE = 0.12
PUNCTUATE = 0.1
MENTION = 0.2  # prose mentions a value of another entity
QUOTE = 0.06  # ... or is one of the bot's own short examples, such as a greeting
REFER = 0.03  # a value gives way to words that only speak of it
REFERRING_ANSWER = 0.08
ASK_ANSWERED = 0.15  # a form asked for one of the message's values
ASK_IGNORED = 0.15  # a form asked for something else


# Clipped and filled messages make up for missing wordings. With more examples they only blur.
FEW_EXAMPLES = 1000
# A few wordings are enough, as the dialogue encoder's cues stand for all that are like them.
REFERENCES = (
    *("the same {}", "that {}", "this {}", "any {}", "whatever {}", "my usual {}", "the other {}"),
    *("the {} from before", "the same one", "the first one", "that one", "the same as before"),
)


class Purpose(Enum):
    """What a made-up message stands for, in place of an intent."""

    OUT_OF_SCOPE = -2
    ANSWER = -1


@dataclass(frozen=True)
class Lesson:
    """A message to learn from. `origin` indexes the example whose offsets it still has."""

    example: Example
    asked: Kind | None = None
    purpose: Purpose | None = None
    origin: int | None = None
    tagged: bool = True  # False where made-up words could as well be a value


class Language(NamedTuple):
    """Material from beyond the bot's examples. Only the alphabet exists without an encoder."""

    alphabet: str
    vocabulary: Sequence[str]  # most frequent first
    unrelated_sentences: Sequence[str]
    english: bool
    references: Sequence[str]  # with `{}` for an entity's name


class Augmenter:
    """Teaches the network to trust context over memory, to follow a form, and to doubt."""

    def __init__(
        self,
        examples: Sequence[Example],
        profiles: Mapping[str, EntityProfile],
        kinds: Sequence[Kind],
        language: Language,
        rng: random.Random,
    ) -> None:
        self._examples, self._profiles, self._kinds, self._rng = examples, profiles, kinds, rng
        alphabet, self._vocabulary, self._unrelated, self._english, self._references = language
        self._scarcity = min(1, FEW_EXAMPLES / len(examples))
        self._roles = RoleWriter(examples, profiles, self._vocabulary, self._english)
        self._remarks = [e.text for e in examples if not e.spans and len(e.text.split()) <= 2]
        self._short = [own for own in profiles.values() if not own.free_text]
        self._function_words = {*self._vocabulary[:FUNCTION_WORDS], *"aiy"}
        self._with_roles = {kind.entity for kind in kinds if kind.role or kind.group}
        # The bot's own ideographs are its words, so in any order they are no nonsense.
        letters = [c for c in alphabet if c.isalpha() and unicodedata.east_asian_width(c) != "W"]
        self._letters = letters or list(string.ascii_lowercase)
        self._open_words = [
            word
            for profile in profiles.values()
            if profile.open
            for value in profile.distinct
            for word in value.split()
            if word.isalpha()
        ]

    def vary(self, index: int) -> Lesson:
        """The example `index`, perhaps with other values, in lower case or inside a form."""
        original, chance = self._examples[index], self._rng.random
        example = self._with_other_values(original)
        if self._roles.can_write(original.intent) and chance() < REWRITE_ROLES * self._scarcity:
            example = self._roles.write(original.intent, self._rng)
        if self._references and example.spans and chance() < REFER * self._scarcity:
            example = self._referring(example, self._rng.choice(example.spans))
        if mistyped := chance() < MISTYPE * (1 if example.spans else 2):
            example = self._mistyped(example)
        if example.spans and chance() < CLIP * self._scarcity:
            example = self._clipped(example)
        if self._vocabulary and chance() < FILL * self._scarcity:
            example = self._filled(example)
        origin = index if example.text == original.text else None
        text = example.text
        if chance() < LOWER and len(text.lower()) == len(text):
            text = text.lower()
        if chance() < CAPITALISE and not mistyped and len(text[0].upper()) == 1:
            text = text[0].upper() + text[1:]
        if chance() < PUNCTUATE and text[-1].isalnum() and not self._ends_freely(example):
            text += self._rng.choice(".?!")
        return Lesson(replace(example, text=text), self._question(example), origin=origin)

    def bare_answer(self) -> Lesson:
        """A value on its own, as a form receives it. Now and then it answers another question."""
        kind = self._rng.choice(self._kinds)
        profile = self._profiles[kind.entity]
        value, asked = self._rng.choice(profile.distinct), self._rng.choice(self._kinds)
        if asked.entity == kind.entity or self._rng.random() > 2 * ASK_IGNORED:
            value, asked = self._other_value(value, profile, boldness=3), kind
        value = value.lower() if self._rng.random() < LOWER else value
        example = Example(value, None, (Span(0, len(value), *kind),))
        if self._references and asked == kind and self._rng.random() < REFERRING_ANSWER:
            example = self._referring(example, example.spans[0])
        return Lesson(example, asked, Purpose.ANSWER)

    def out_of_scope(self) -> Lesson:
        """An unrelated sentence, random words or random letters.

        The sentences are English. In another language, random words would be the only ones of
        its own, and would teach that any new wording is out of scope.
        """
        rng = self._rng
        chance = rng.random() if self._vocabulary else 1
        if natural := chance < BACKGROUND and bool(self._unrelated):
            words = rng.choice(self._unrelated).split()
        elif chance < BACKGROUND + RANDOM_WORDS and self._english:
            words = [self._common_word() for _ in range(rng.randint(2, 5))]
            words += rng.choices(self._vocabulary, k=rng.randint(1, 3))
            rng.shuffle(words)
        else:
            lengths = [rng.randint(3, 8) for _ in range(rng.randint(1, 3))]
            words = ["".join(rng.choices(self._letters, k=length)) for length in lengths]
        asked = rng.choice(self._kinds) if self._kinds and rng.random() < 0.5 else None
        if asked and self._profiles[asked.entity].could_be(len(words)):
            asked = None
        return Lesson(
            Example(" ".join(words), None),
            asked,
            Purpose.OUT_OF_SCOPE,
            tagged=natural or bool(asked),
        )

    def _ends_freely(self, example: Example) -> bool:
        """Whether it ends in free text, to which a full stop may or may not belong."""
        last = example.spans[-1] if example.spans else None
        return bool(
            last and last.end == len(example.text) and self._profiles[last.entity].free_text
        )

    def _question(self, example: Example) -> Kind | None:
        """What a form may have asked. The more of a message a value is, the likelier."""
        rng = self._rng
        if example.spans:
            span = rng.choice(example.spans)
            if (
                rng.random()
                < ASK_ANSWERED + 0.5 * ((span.end - span.start) / len(example.text)) ** 2
            ):
                return Kind.of(span)
        # Short messages without values (yes, stop) are the ones that could pass for an answer.
        short = not example.spans and len(example.text.split()) <= 3
        if self._kinds and rng.random() < (0.5 if short else ASK_IGNORED):
            bare = any(span.end - span.start == len(example.text) for span in example.spans)
            return None if bare else rng.choice(self._kinds)
        return None

    def _with_other_values(self, example: Example) -> Example:
        text, spans, done = "", [], 0
        for span in example.spans:
            profile = self._profiles[span.entity]
            text += example.text[done : span.start]
            done = span.end
            values = [example.text[span.start : span.end]]
            # A value inside a word, as in 500mg, would merge with its neighbour if it changed.
            around = example.text[span.start - 1 : span.start] + example.text[done : done + 1]
            is_glued = any(char.isascii() and char.isalnum() for char in around)
            if not is_glued and not names_intent(values[0], example.intent):
                # A role or a group depends on the context alone, so any value may have it.
                if span.entity in self._with_roles and self._rng.random() < ROLE_SWAP:
                    values = [self._rng.choice(profile.distinct)]
                # Outside a form, a lone unknown word is no more a name than it is a greeting.
                boldness = int(span.end - span.start < len(example.text))
                values = self._extended(self._other_value(values[0], profile, boldness), profile)
            for index, value in enumerate(values):
                text += self._rng.choice((", ", ",")) if index else ""
                spans.append(replace(span, start=len(text), end=len(text) + len(value)))
                text += value
        return replace(example, text=text + example.text[done:], spans=tuple(spans))

    def _referring(self, example: Example, span: Span) -> Example:
        """The example with a reference in place of one value. Any words may be prose."""
        if self._profiles[span.entity].prose:
            return example
        words = self._rng.choice(self._references).format(spell_out(span.entity))
        others = [other for other in example.spans if other != span]
        spans = _shifted(others, span.end, len(words) - (span.end - span.start))
        text = example.text[: span.start] + words + example.text[span.end :]
        return replace(example, text=text, spans=spans)

    def _clipped(self, example: Example) -> Example:
        """The example from its first value on, if a word that can carry the intent remains."""
        cut = example.spans[0].start
        remaining = {word.text.lower() for word in _context_words(example) if word.start > cut}
        if remaining <= self._function_words:
            return example
        return replace(example, text=example.text[cut:], spans=_shifted(example.spans, 0, -cut))

    def _common_word(self) -> str:
        """A word, drawn at roughly its natural frequency (Zipf's law, less its very top)."""
        rank = 10 * (1 + len(self._vocabulary) / 10) ** self._rng.random() - 10
        return self._vocabulary[min(int(rank), len(self._vocabulary) - 1)]

    def _filled(self, example: Example) -> Example:
        """The example with one more word. After a value, or first, it could be a value itself."""
        edges = {0, *(span.end for span in example.spans)}
        places = [w.start for w in _context_words(example) if not edges & {w.start, w.start - 1}]
        if not places:
            return example
        at, word = self._rng.choice(places), self._common_word() + " "
        spans = _shifted(example.spans, at, len(word))
        return replace(example, text=example.text[:at] + word + example.text[at:], spans=spans)

    def _mistyped(self, example: Example) -> Example:
        rng, text = self._rng, example.text
        # An unknown word with a capital, or just before a value, could be a name.
        starts = {span.start - 1 for span in example.spans}
        words = _context_words(example)
        outside = [word for word in words if word.text.islower() and word.end not in starts]
        if not outside:
            return example
        word = rng.choice(outside)
        at = rng.randrange(word.start, word.end - 1)
        one, other = text[at], text[at + 1]
        slips = [one + other * 2, one + other + rng.choice(self._letters)]
        slip = rng.choice(slips + ([one, other + one] if len(word.text) > 3 else []))
        spans = _shifted(example.spans, at, len(slip) - 2)
        return replace(example, text=text[:at] + slip + text[at + 2 :], spans=spans)

    def _extended(self, value: str, profile: EntityProfile) -> list[str]:
        """Perhaps a longer free text with a comma in it, or a list of values."""
        if self._rng.random() >= EXTEND * (2 if profile.free_text else 1) or value[-1].isdigit():
            return [value]
        more = self._rng.choices(profile.distinct, k=self._rng.randint(1, 2))
        return [f"{value}, {more[0]}"] if profile.free_text else [value, *more]

    def _other_value(self, value: str, profile: EntityProfile, boldness: int) -> str:
        rng = self._rng
        if profile.prose and self._short and boldness and rng.random() < MENTION:
            words = rng.choice(profile.values).split(" ")
            if len(words) > 2:
                # At either end, it could as well be a value of its own.
                at = rng.randrange(1, len(words) - 1)
                words[at] = rng.choice(rng.choice(self._short).distinct)
            return " ".join(words)
        # Alone, as an answer to a form, such a remark has its own intent.
        if profile.prose and self._remarks and boldness == 1 and rng.random() < QUOTE:
            return rng.choice(self._remarks)
        if profile.listed and rng.random() < LISTED:
            return rng.choice(profile.listed)
        if rng.random() < SWAP:
            value = rng.choice(profile.neutral or profile.values)
        if profile.open and value.isalpha() and rng.random() < LENGTHEN:
            value = " ".join([value, *rng.choice(profile.values).split()[1:][-1:]])
        if rng.random() < INVENT * boldness * profile.novelty:
            words = value.split(" ")
            changed = 1 if len(words) == 1 else 0.5
            value = " ".join(self._invent(w) if rng.random() < changed else w for w in words)
        if (
            value.replace(" ", "").isalpha()
            and rng.random() < COMPOUND * boldness * profile.novelty
        ):
            *first, last = value.split(" ")
            joint = rng.choice(["{0} {1}", "{0}-{1}", "{1} {1[0]}'{0}"])
            value = " ".join([*first, joint.format(last, self._invent(last))]) if last else value
        return value

    def _invent(self, word: str) -> str:
        """A new word of the same shape: other digits, a splice of two values, or any word."""
        rng = self._rng
        if not word.isalpha() or not self._open_words:
            return "".join(rng.choice("0123456789") if c.isdigit() else c for c in word)
        if self._vocabulary and rng.random() < 0.5:
            new = rng.choice(self._vocabulary)
        else:
            head, tail = rng.choices(self._open_words, k=2)
            new = head[: rng.randint(2, 4)] + tail[-rng.randint(2, 4) :]
        return new.capitalize() if word[0].isupper() else new.lower()


def _context_words(example: Example) -> list[Word]:
    """The words of two letters or more that are outside the values."""
    return [
        word
        for word in split_words(example.text)
        if len(word.text) > 1 and word.text.isalpha()
        if not any(span.start <= word.start < span.end for span in example.spans)
    ]


def _shifted(spans: Sequence[Span], since: int, by: int) -> tuple[Span, ...]:
    return tuple(
        replace(span, start=span.start + by, end=span.end + by) if span.start >= since else span
        for span in spans
    )

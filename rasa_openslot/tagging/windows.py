"""Reading a long message as overlapping windows."""

from collections.abc import Sequence
from typing import NamedTuple

from rasa_openslot.text.words import Word

WINDOW_WORDS = 112
OPENING_WORDS = 8
OVERLAP_WORDS = 12


class Window(NamedTuple):
    """A text to read: its `words`, where they stand in the message, and those that it decides."""

    text: str
    words: Sequence[Word]
    original: Sequence[Word]
    decides: slice


def windows(text: str, words: Sequence[Word]) -> list[Window]:
    """Cover `words`, each decided by one window that has some context on both sides of it.

    Every window repeats the message's opening, which tells whether the rest is a message body.
    """
    if len(words) <= WINDOW_WORDS:
        return [Window(text, words, words, slice(None))]
    opening, covering, done = words[:OPENING_WORDS], [], 0
    while done < len(words):
        start = max(done - OVERLAP_WORDS, OPENING_WORDS)
        end = min(start + WINDOW_WORDS - OPENING_WORDS, len(words))
        decided = end if end == len(words) else end - OVERLAP_WORDS
        head = text[: opening[-1].end] + (
            " " if done else text[opening[-1].end : words[start].start]
        )
        shift = len(head) - words[start].start
        moved = [Word(word.text, word.start + shift, word.end + shift) for word in words[start:end]]
        offset = OPENING_WORDS - start
        covering.append(
            Window(
                head + text[words[start].start : words[end - 1].end],
                [*opening, *moved],
                [*opening, *words[start:end]],
                slice(done + offset, decided + offset),
            )
        )
        done = decided
    return covering

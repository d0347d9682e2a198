"""From the network's scores to values."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from rasa_openslot.tagging.labels import OUTSIDE, Kind, TagSet
from rasa_openslot.tagging.values import is_list_comma
from rasa_openslot.text.words import Word, inside_numbers

_PLAUSIBLE_MARGIN = 12.0
# After a mark, a word that looks like the inside of a value may be its start, but is rather not.
_MARK_BEGINS_COST = 1.0


@dataclass(frozen=True)
class Value:
    """`text[start:end]`, what it is, and the probability of its least certain word's tag."""

    start: int
    end: int
    kind: Kind
    confidence: float


def best_tags(scores: np.ndarray, transitions: np.ndarray) -> tuple[list[int], list[float]]:
    """The best valid sequence for `scores` `[words, tags]`, and the probability of each tag.

    Kinds that score far below the best on every word are left out, so that the work does not
    grow with the square of the number of entities.
    """
    scores = scores - scores.max(axis=1, keepdims=True)
    plausible = scores.max(axis=0) > -_PLAUSIBLE_MARGIN
    plausible[1:] = (plausible[1::2] | plausible[2::2]).repeat(2)
    plausible[OUTSIDE] = True
    active = plausible.nonzero()[0]
    scores, moves = scores[:, active], transitions[np.ix_(active, active)]
    path = _viterbi(scores, moves)
    if not any(path):
        return path, [1.0] * len(path)
    return active[path].tolist(), _marginals(scores, moves)[range(len(path)), path].tolist()


def _viterbi(scores: np.ndarray, moves: np.ndarray) -> list[int]:
    reached = [moves[OUTSIDE] + scores[0]]  # for each word, the best score that ends in each tag
    for step in scores[1:]:
        best = (reached[-1][:, None] + moves).max(axis=0) + step
        reached.append(best - best.max())
    path = [int(reached.pop().argmax())]
    for earlier in reversed(reached):
        path.append(int((earlier + moves[:, path[-1]]).argmax()))
    return path[::-1]


def _marginals(scores: np.ndarray, moves: np.ndarray) -> np.ndarray:
    likelihoods = np.exp(scores.clip(min=-200), dtype=np.float64)
    weights = np.exp(moves, dtype=np.float64)
    marginals = np.empty_like(likelihoods)
    ahead = weights[OUTSIDE]
    for position, step in enumerate(likelihoods):
        marginals[position] = reached = ahead * step
        ahead = (reached / reached.sum()) @ weights
    behind = np.ones(len(weights))
    for position in range(len(likelihoods) - 1, 0, -1):
        behind = weights @ (behind * likelihoods[position])
        behind /= behind.sum()
        marginals[position - 1] *= behind
    return marginals / marginals.sum(axis=1, keepdims=True)


def with_numbers_joined(
    text: str, words: Sequence[Word], scores: np.ndarray
) -> tuple[list[Word], np.ndarray]:
    """The words and their scores, with each number as one word, so that no value cuts it."""
    inside = inside_numbers(text)
    joined: list[Word] = []
    rows: list[np.ndarray] = []
    for word, row in zip(words, scores, strict=True):
        if not joined or word.start not in inside:
            joined.append(word)
            rows.append(row)
            continue
        # Examples seldom show a number's tail or its leading mark, so the rest speaks for them.
        if joined[-1].text in (".", "("):
            rows[-1] = row.copy()
            rows[-1][1::2] = np.maximum(row[1::2], row[2::2] - _MARK_BEGINS_COST)
        joined[-1] = Word(text[joined[-1].start : word.end], joined[-1].start, word.end)
    return joined, np.array(rows)


def find_values(
    words: Sequence[Word], scores: np.ndarray, transitions: np.ndarray, tags: TagSet
) -> list[Value]:
    """The values in a message, in order."""
    path, chances = best_tags(scores, transitions)
    return [
        Value(words[first].start, words[last].end, kind, min(chances[first : last + 1]))
        for first, last, kind in tags.decode(path)
    ]


def apply_commas(text: str, values: Sequence[Value], split: Mapping[str, bool]) -> list[Value]:
    """Split at commas the entities for which `split` is true, and join those where it is false."""
    result: list[Value] = []
    for value in values:
        rule = split.get(value.kind.entity)
        if rule:
            result += _split(text, value)
        elif rule is False and result and _continues(text, result[-1], value):
            confidence = min(result[-1].confidence, value.confidence)
            result[-1] = replace(result[-1], end=value.end, confidence=confidence)
        else:
            result.append(value)
    return result


def _continues(text: str, left: Value, right: Value) -> bool:
    return left.kind == right.kind and text[left.end : right.start].strip(". ") in (",", "，")


def _split(text: str, value: Value) -> list[Value]:
    commas = [index for index in range(value.start, value.end) if is_list_comma(text, index)]
    parts = []
    for before, end in zip([value.start - 1, *commas], [*commas, value.end], strict=True):
        part = text[before + 1 : end]
        if part.strip():
            start = end - len(part.lstrip())
            parts.append(replace(value, start=start, end=start + len(part.strip())))
    return parts

"""Finding the names that a misspelt one may stand for."""

import re
import string

import numpy as np
from rapidfuzz.distance import OSA

MAX_LENGTH = 100
_GRAM = 4
_BUCKET_BITS = 22
# A search reads about this many postings, the rarest first, and keeps this many names.
_POSTINGS_READ = 24_000
_SHORTLIST = 200
_NUMBERS = re.compile(r"\d+|[+#]+")


def allowed_edits(typed: str) -> int:
    """How many slips a name of this length may have: none under 4 letters, and at most 3."""
    length = len(typed)
    return 0 if not 4 <= length <= MAX_LENGTH else 1 if length < 8 else 2 if length < 16 else 3


def same_numbers(typed: str, name: str) -> bool:
    """A wrong digit names another thing, such as another account."""
    return _NUMBERS.findall(typed) == _NUMBERS.findall(name)


def changed_words(typed: str, name: str) -> list[tuple[str, str]]:
    """The words of `typed` that differ from those of `name`, each with the name's word."""
    ours, theirs = typed.split(), name.split()
    if len(ours) != len(theirs):
        return []
    return [(word, other) for word, other in zip(ours, theirs, strict=True) if word != other]


def is_another_name(typed: str, name: str) -> bool:
    """These are no slips: `Jan` for `Jon`, `Tunde` for `Funke`, and a whole word more or less."""
    ours, theirs = typed.split(), name.split()
    if len(ours) != len(theirs):
        return set(ours) <= set(theirs) or set(theirs) <= set(ours)
    return any(
        (len(word) == len(other) <= 3 and sorted(word) != sorted(other))
        or OSA.distance(word, other) > max(1, allowed_edits(max(word, other, key=len)))
        for word, other in changed_words(typed, name)
    )


def one_edit_away(typed: str) -> list[str]:
    """Every such spelling in Latin letters. A short name can lose all its grams to one slip."""
    cuts = [(typed[:index], typed[index:]) for index in range(len(typed) + 1)]
    letters = ["", *string.ascii_lowercase]
    edits = {a + new + b[skip:] for a, b in cuts for new in letters for skip in (0, 1)}
    return sorted(edits | {a + b[1::-1] + b[2:] for a, b in cuts})


class GramIndex:
    """For each run of four bytes, the names that hold it: a shortlist for RapidFuzz to judge."""

    def __init__(self, text: np.ndarray, starts: np.ndarray) -> None:
        """`text` is the names in UTF-8 between line feeds; `starts` locates the line feeds."""
        from scipy import sparse

        buckets = _buckets(text)
        by_name = sparse.csr_matrix(
            (np.ones(len(buckets), dtype=bool), buckets, np.minimum(starts, len(buckets))),
            shape=(len(starts) - 1, 1 << _BUCKET_BITS),
        )
        by_gram = by_name.tocsc()
        self._bounds, self._postings = by_gram.indptr, by_gram.indices

    def shortlist(self, typed: str) -> np.ndarray:
        """The names that share the most of the rarer grams of `typed`."""
        buckets = np.unique(_buckets(np.frombuffer(f"\n{typed}\n".encode(), dtype=np.uint8)))
        firsts, sizes = self._bounds[buckets], self._bounds[buckets + 1] - self._bounds[buckets]
        order = np.argsort(sizes)
        order = order[np.cumsum(sizes[order]) <= _POSTINGS_READ]
        if not sizes[order].any():
            return np.zeros(0, dtype=np.int32)
        postings = [self._postings[firsts[gram] : firsts[gram] + sizes[gram]] for gram in order]
        names, shared = np.unique(np.concatenate(postings), return_counts=True)
        return names[np.argsort(-shared.astype(np.int16), kind="stable")[:_SHORTLIST]]


def _buckets(text: np.ndarray) -> np.ndarray:
    grams = np.ndarray((len(text) - _GRAM + 1,), "<u4", text, strides=(1,))  # type: ignore[var-annotated]
    buckets = grams * np.uint32(2654435761)
    buckets >>= np.uint32(32 - _BUCKET_BITS)
    return buckets.view(np.int32)

"""The spelling under which names are compared, and the phrases of a text that may be names."""

import unicodedata
from itertools import pairwise
from typing import NamedTuple

import regex

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
# A trailing + or # is kept, and a minus after a grade: C, C++, C# and C- are four names.
_TOKEN = regex.compile(
    r"(?<![\w-])(?:\p{Latin}\p{M}*){1,2}-(?![\w-])|"
    rf"[{_UNSPACED}]\p{{M}}*|[[\p{{L}}\p{{N}}\p{{M}}]--[{_UNSPACED}]]+(?:[+#]+(?!\w))?|&",
    regex.V1,
)
_SYMBOL = regex.compile(r"\p{S}")
_APOSTROPHES = "'’`´ʼ"
_PLAIN = {
    **dict.fromkeys(range(0x300, 0x370)),  # combining accents; other scripts' marks are letters
    **str.maketrans("øłđðıħ", "olddih", _APOSTROPHES),
    **str.maketrans({"æ": "ae", "œ": "oe", "þ": "th", "&": " and "}),
}
_CAMEL_HUMP = regex.compile(r"(?<=\p{Ll})(?=\p{Lu})")
_PLURAL_ENDINGS = [("ies", "y"), ("ves", "f"), ("ves", "fe"), ("es", ""), ("s", ""), ("men", "man")]
_IRREGULAR_PLURALS = {"people": "person", "children": "child"}


class Phrase(NamedTuple):
    """A stretch of a text, with its folded spelling."""

    start: int
    end: int
    folded: str

    def overlap(self, start: int, end: int) -> int:
        """The number of characters shared with `text[start:end]`."""
        return max(0, min(self.end, end) - max(self.start, start))

    def covers(self, other: "Phrase") -> bool:
        return self.start <= other.start and other.end <= self.end


def fold(name: str) -> str:
    """Returns `name` without letter case, accents and punctuation: `Café-Noir` is `cafe noir`."""
    if name.isascii():
        words = name.lower().split()
        if "".join(words).isalnum():
            return " ".join(words)
    bare = unicodedata.normalize("NFKD", name.replace("´", "")).casefold().translate(_PLAIN)
    # A name of symbols alone, such as €, keeps them.
    return " ".join(_TOKEN.findall(bare) or _SYMBOL.findall(bare))


def tokens(text: str) -> list[Phrase]:
    """Returns the smallest stretches of `text` at which a name can start and end."""
    parts = (Phrase(found.start(), found.end(), fold(found[0])) for found in _TOKEN.finditer(text))
    return [token for token in parts if token.folded]


def phrases(text: str, longest: int) -> list[Phrase]:
    """Returns every run of up to `longest` tokens, each folded as `fold` would fold it."""
    parts = tokens(text)
    glued = [
        text[before.end : after.start] in tuple(_APOSTROPHES)
        and (text[before.end - 1] + text[after.start]).isalnum()
        for before, after in pairwise(parts)
    ]
    runs = []
    for first, (start, _, folded) in enumerate(parts):
        if first and glued[first - 1] and len(folded) <= 2:
            continue  # the s of "Mia's" starts nothing
        runs.append(parts[first])
        words = 1
        for index in range(first + 1, min(len(parts), first + 2 * longest)):
            words += not glued[index - 1]
            if words > longest:
                break
            folded += ("" if glued[index - 1] else " ") + parts[index].folded
            runs.append(Phrase(start, parts[index].end, folded))
    return runs


def spell_out(identifier: str) -> str:
    """Returns an entity, slot or type name as words: `hotelCity` and `hotel_city` alike."""
    return fold(_CAMEL_HUMP.sub(" ", identifier))


def singular_forms(words: str) -> list[str]:
    """Returns `words`, then whatever it may be the English plural of."""
    head = words.rpartition(" ")[2]
    forms = [words[: -len(end)] + stem for end, stem in _PLURAL_ENDINGS if words.endswith(end)]
    if head in _IRREGULAR_PLURALS:
        forms.append(words.removesuffix(head) + _IRREGULAR_PLURALS[head])
    return [words, *filter(None, forms)]


def same_name(first: str, second: str) -> bool:
    """Tells whether two identifiers are equal up to letter case, separators and plural."""
    one, other = spell_out(first), spell_out(second)
    return one in singular_forms(other) or other in singular_forms(one)

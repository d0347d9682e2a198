"""The training data, checked and cut to size."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from rasa_openslot.tagging.examples import Example, Span
from rasa_openslot.tagging.upstream import Upstream
from rasa_openslot.tagging.windows import WINDOW_WORDS
from rasa_openslot.text.names import same_name
from rasa_openslot.text.words import Word, split_words


@dataclass
class Corpus:
    """Examples that the network can learn from, and the author's other knowledge of values."""

    examples: list[Example] = field(default_factory=list)
    upstream: list[Upstream | None] = field(default_factory=list)  # one for each example
    lists: dict[str, list[str]] = field(default_factory=dict)
    patterns: dict[str, list[str]] = field(default_factory=dict)

    def add(
        self, example: Example, upstream: Upstream | None, complain: Callable[[str], None]
    ) -> None:
        """Add an example, calling `complain` about each annotation that had to be mended."""
        words = split_words(example.text)
        example = replace(example, spans=_aligned_spans(example, words, complain))
        for index, part in enumerate(_parts(example, words)):
            self.examples.append(part)
            self.upstream.append(None if index or len(words) > WINDOW_WORDS else upstream)

    def add_lists(self, lookups: Mapping[str, Sequence[str]], synonyms: Mapping[str, str]) -> None:
        """File each lookup table and synonym under the entity that it lists, where one is clear."""
        entities_of: dict[str, Counter[str]] = defaultdict(Counter)
        for example in self.examples:
            for span in example.spans:
                entities_of[example.text[span.start : span.end].lower()][span.entity] += 1
        entities = sorted({entity for own in entities_of.values() for entity in own})
        lists: dict[str, list[str]] = defaultdict(list)
        for name, phrases in lookups.items():
            phrases = [phrase.strip() for phrase in phrases if split_words(phrase[:20])]
            owner = _named_entity(name, entities) or _common_entity(phrases, entities_of) or name
            lists[owner] += phrases
        groups = defaultdict(list)
        for phrase, meaning in synonyms.items():
            groups[str(meaning)].append(str(phrase).strip())
        meanings = {meaning.lower() for meaning in groups}
        for name, phrases in lists.items():
            for phrase in meanings.intersection(map(str.lower, phrases)):
                entities_of[phrase][name] += 1
        for meaning, phrases in groups.items():
            owners = Counter[str]()
            for phrase in (meaning, *phrases):
                owners.update(entities_of.get(phrase.lower(), {}))
            for owner in owners:
                lists[owner] += filter(split_words, phrases)
        self.lists = {name: phrases for name, phrases in sorted(lists.items()) if phrases}


def _named_entity(table: str, entities: Sequence[str]) -> str | None:
    """The entity that a table is named after, up to letter case, separators and plural."""
    exact_first = sorted(entities, key=lambda entity: entity != table)
    return next((entity for entity in exact_first if same_name(table, entity)), None)


def _common_entity(phrases: Iterable[str], entities_of: Mapping[str, Counter[str]]) -> str | None:
    """The entity as which the listed phrases are nearly always annotated."""
    votes = Counter[str]()
    for phrase in phrases:
        votes.update(set(entities_of.get(phrase.lower(), ())))
    entity, count = min(votes.items(), key=lambda vote: (-vote[1], vote[0]), default=(None, 0))
    return entity if count >= max(2, 0.8 * votes.total()) else None


def _aligned_spans(
    example: Example, words: Sequence[Word], complain: Callable[[str], None]
) -> tuple[Span, ...]:
    kept: list[Span] = []
    for span in sorted(example.spans, key=lambda span: span.start - span.end):
        value = example.text[span.start : span.end]
        where = f"In the example {example.text[:300]!r}, the {span.entity} annotation {value!r}"
        covered = [word for word in words if word.start < span.end and word.end > span.start]
        if not covered or not 0 <= span.start < span.end <= len(example.text):
            complain(f"{where} is empty or outside the text, so it is ignored. Mend its offsets.")
            continue
        aligned = replace(span, start=covered[0].start, end=covered[-1].end)
        if aligned in kept:
            continue
        if any(other.start < aligned.end and other.end > aligned.start for other in kept):
            complain(f"{where} overlaps another, so it is ignored. Give each word one entity.")
            continue
        if aligned.start < span.start or aligned.end > span.end:
            complain(
                f"{where} is misaligned: it cuts a word in two, so it is learned as "
                f"{example.text[aligned.start : aligned.end]!r}. Annotate whole words."
            )
        kept.append(aligned)
    return tuple(sorted(kept, key=lambda span: span.start))


def _parts(example: Example, words: Sequence[Word]) -> Iterator[Example]:
    """The example in parts that fit one window. Text without words has none."""
    if 0 < len(words) <= WINDOW_WORDS:
        yield example
        return
    for first in range(0, len(words), WINDOW_WORDS):
        part = words[first : first + WINDOW_WORDS]
        start, end = part[0].start, part[-1].end
        spans = tuple(
            replace(span, start=max(span.start, start) - start, end=min(span.end, end) - start)
            for span in example.spans
            if span.start < end and span.end > start
        )
        yield replace(example, text=example.text[start:end], spans=spans)

"""Naming the examples that a trained model gets wrong. They are usually mislabelled."""

from collections.abc import Sequence

from rasa_openslot.tagging.answers import Question, interpret
from rasa_openslot.tagging.corpus import Corpus
from rasa_openslot.tagging.examples import Example, Span
from rasa_openslot.tagging.options import ExtractorOptions
from rasa_openslot.tagging.tagger import Tagger

MOST_NAMED = 20
_QUOTED_CHARACTERS = 300


def misfit_report(
    tagger: Tagger, corpus: Corpus, doubtful: Sequence[int], options: ExtractorOptions
) -> str | None:
    """Read the `doubtful` examples as a bot would, and describe those that come out wrong."""
    lines = []
    for index in doubtful:
        example = corpus.examples[index]
        reading = tagger.read(example.text, upstream=corpus.upstream[index])
        confidences, values = interpret(example.text, reading, Question(), tagger.schema)
        intent = max(confidences, key=confidences.__getitem__)
        read = Example(example.text, intent, tuple(Span(v.start, v.end, *v.kind) for v in values))
        if options.intent_classification and example.intent not in (None, intent):
            lines.append(f"{_written(example)}: read as the intent {intent}, not {example.intent}")
        elif options.entity_recognition and read.spans != example.spans:
            lines.append(f"{_written(example)}: read as {_written(read)}")
    if not lines:
        return None
    more = [f"and {len(lines) - MOST_NAMED} more"] * (len(lines) > MOST_NAMED)
    return (
        f"OpenSlotExtractor still gets {len(lines)} of its {len(corpus.examples)} examples wrong. "
        "Check that they are labelled as similar ones are, or else add more like them:"
        + "".join(f"\n  {line}" for line in (*lines[:MOST_NAMED], *more))
    )


def _written(example: Example) -> str:
    """The example with its entities marked, much as in a training file."""
    text = example.text
    for span in reversed(example.spans):
        kind = "/".join(filter(None, (span.entity, span.role, span.group)))
        text = f"{text[: span.start]}[{text[span.start : span.end]}]({kind}){text[span.end :]}"
    return repr(text[:_QUOTED_CHARACTERS])

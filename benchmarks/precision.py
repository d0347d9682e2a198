"""How far the eight-bit model that serves is from the full-precision one that was trained.

python -m benchmarks.precision DATA [SUITE]
"""

import argparse
from pathlib import Path

from benchmarks.suites import load_suite
from rasa_openslot.cli.scoring import score
from rasa_openslot.tagging.building import export_tagger, train_network
from rasa_openslot.tagging.corpus import Corpus
from rasa_openslot.tagging.examples import Example, Span
from rasa_openslot.tagging.options import ExtractorOptions
from rasa_openslot.tagging.tagger import Tagger
from rasa_openslot.text.dialogue import DialogueEncoder


def predict(tagger: Tagger, text: str) -> Example:
    """The tagger's reading of `text`."""
    reading = tagger.read(text)
    spans = tuple(Span(value.start, value.end, *value.kind) for value in reading.values)
    return Example(text, tagger.schema.intents[reading.intents.argmax()], spans)


def main() -> None:
    """Train once, and score both forms of the network."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("suite", nargs="?", default="reminder-200")
    arguments = parser.parse_args()
    suite, corpus = load_suite(arguments.suite, arguments.data), Corpus()
    for example in suite.train:
        corpus.add(example, None, print)
    network, schema, _ = train_network(corpus, ExtractorOptions(), DialogueEncoder())
    for name, eight_bits in [("float32", False), ("int8", True)]:
        tagger = export_tagger(network, schema, eight_bits)
        predicted = [predict(tagger, example.text) for example in suite.test]
        scores = score(suite.test, predicted, suite.train)
        print(name, "| slot F1", scores.slot_f1, "| intent", scores.intent_accuracy)


if __name__ == "__main__":
    main()

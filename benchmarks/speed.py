"""Speed and memory beside stock Rasa, through Rasa's own commands. Run it on a quiet machine.

python -m benchmarks.speed DATA [nlu] [bot] [wide] [--suite snips-700]
"""

import argparse
import logging
import random
import tempfile
from collections.abc import Mapping
from pathlib import Path
from statistics import median

from rasa.core.agent import Agent
from rasa.utils.log_utils import configure_structlog

from benchmarks.extractor import figures
from benchmarks.pipelines import pipeline
from benchmarks.speed_bot import time_demo_bot
from benchmarks.suites import load_suite
from rasa_openslot.cli.trial import parse_examples, run_trial, train_nlu
from rasa_openslot.tagging.examples import Example, Span

Figures = Mapping[str, float]


def time_suite(name: str, data: Path, suite_name: str, folder: Path) -> Figures:
    """Training and parsing on a public suite."""
    suite = load_suite(suite_name, data)
    trial = run_trial({"pipeline": pipeline(name)}, suite.train, suite.test, folder)
    if name == "empty":
        milliseconds = median(prediction.milliseconds for prediction in trial.predictions)
        cost = trial.training
        return {"train s": cost.seconds, "peak MB": cost.peak_megabytes, "parse ms": milliseconds}
    return figures(trial, suite.test, suite.train)


def time_wide_bot(name: str, data: Path, folder: Path) -> Figures:
    """One epoch on 500 intents and 200 entity types, then short and 500-word messages."""
    texts = [example.text for example in load_suite("clinc", data).train]
    rng = random.Random(0)
    train = [
        Example(text, f"intent_{i % 500}", (Span(text.rfind(" ") + 1, len(text), f"e{i % 200}"),))
        for i, text in enumerate(rng.sample(texts, 2000))
    ]
    training = train_nlu({"pipeline": pipeline(name, epochs=1)}, train, folder)
    agent = Agent.load(training.archive)
    long = [" ".join(" ".join(rng.sample(texts, 200)).split()[:500]) for _ in range(20)]
    found = {"one epoch s": training.seconds, "peak MB": training.peak_megabytes}
    for label, messages in [("parse ms", rng.sample(texts, 200)), ("500 words ms", long)]:
        predictions = parse_examples(agent, [Example(text, None) for text in messages])
        found[label] = median(prediction.milliseconds for prediction in predictions)
    return found


def report(title: str, results: Mapping[str, Figures]) -> None:
    """Print each figure for each contender, and the stock figure divided by ours."""
    ours, stock, *_ = results.values()
    print(f"\n{title:28}", *(f"{name:>10}" for name in results), f"{'ratio':>10}")
    for figure in ours:
        cells = (f"{own.get(figure, float('nan')):10.2f}" for own in results.values())
        print(f"{figure:28}", *cells, f"{stock[figure] / ours[figure]:10.2f}", flush=True)


def main() -> None:
    """Print a table for each part."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", default=["nlu", "bot", "wide"])
    parser.add_argument("--suite", default="snips-700")
    arguments = parser.parse_args()
    configure_structlog(logging.WARNING)
    data, suite = arguments.data, arguments.suite
    parts = {
        "nlu": (("openslot", "diet", "crf", "empty"), lambda n, f: time_suite(n, data, suite, f)),
        "bot": (("openslot", "stock", "empty"), time_demo_bot),
        "wide": (("openslot", "diet"), lambda name, folder: time_wide_bot(name, data, folder)),
    }
    for part in arguments.parts:
        names, measure = parts[part]
        with tempfile.TemporaryDirectory() as folder:
            report(part, {name: measure(name, Path(folder) / name) for name in names})


if __name__ == "__main__":
    main()

"""`openslot compare`: train the old and the new config on one split, and score both."""

import argparse
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rasa.shared.importers.rasa import RasaFileImporter
from rasa.shared.nlu.training_data.message import Message
from rasa.shared.nlu.training_data.training_data import TrainingData
from rasa.shared.utils.io import read_config_file
from rich import box
from rich.table import Column, Table

from rasa_openslot.cli.comparison import Accuracy, Comparison, compare_trials
from rasa_openslot.cli.config_text import Entry
from rasa_openslot.cli.conversion import EXTRACTOR, REPLACEABLE, convert_pipeline
from rasa_openslot.cli.holdout import hold_out, wording
from rasa_openslot.cli.pages import write_page
from rasa_openslot.cli.project import Config, Project, default_entries
from rasa_openslot.cli.scoring import Estimate, trim, values_of
from rasa_openslot.cli.terminal import console, literal, say
from rasa_openslot.cli.trial import Trial, run_trial, spans_of
from rasa_openslot.errors import OpenSlotError
from rasa_openslot.tagging.examples import Example

_FEWEST_TEST_MESSAGES = 5
_FEW_TEST_MESSAGES = 100
_TREND_STYLES = {"better": "bold green", "worse": "bold red"}
_DUCKLING = "DucklingEntityExtractor"


@dataclass(frozen=True)
class Contender:
    label: str
    language: str
    pipeline: Sequence[Entry]

    @classmethod
    def of(cls, config: Config) -> "Contender":
        # Read again by Rasa, which fills in `${NAME}` and takes `language: no` for Norwegian.
        settings = read_config_file(config.path)
        pipeline = [Entry(each) for each in settings.get("pipeline") or []]
        language = settings.get("language") or "en"
        return cls(str(config.path), language, pipeline or default_entries("pipeline"))

    def converted(self) -> "Contender":
        """Where there is no DIET, the extractor takes the place of the other stock models."""
        names = {entry.name for entry in self.pipeline}
        others = [] if "DIETClassifier" in names else sorted(names & REPLACEABLE.keys())
        command = " --replace ".join(["openslot init", *others])
        pipeline = convert_pipeline(self.pipeline, others).entries
        return Contender(f"{self.label} as `{command}` converts it", self.language, pipeline)

    def settings(self) -> dict[str, Any]:
        pipeline = [entry.settings for entry in self.pipeline if entry.name != _DUCKLING]
        return {"language": self.language, "pipeline": pipeline}


def run(arguments: argparse.Namespace) -> None:
    project = Project.find(arguments, spare_config=arguments.new)
    old, new = _contenders(project, arguments)
    data, tested = _split(project, new.language, arguments)
    train, test = _examples(data.training_examples), _examples(tested)
    say(f"Old: {old.label}\nNew: {new.label}")
    say(f"Training on {len(train)} examples and testing on {len(test)}.\n")

    with tempfile.TemporaryDirectory() as folder:
        # The new config goes first: it is the likelier to fail, and the quicker.
        new_trial = _try("new", new, data, test, Path(folder))
        old_trial = _try("old", old, data, test, Path(folder))
    comparison = compare_trials(old_trial, new_trial, train, test)

    notes = []
    if any(comparison.fallbacks):
        notes.append(
            "Intents are scored before FallbackClassifier, which turns away {} of the test "
            "messages with the old config and {} with the new.".format(*comparison.fallbacks)
        )
    if any(entry.name == _DUCKLING for entry in (*old.pipeline, *new.pipeline)):
        notes.append(f"{_DUCKLING} was left out: it learns nothing and needs a server.")
    if len(test) < _FEW_TEST_MESSAGES:
        notes.append(f"With {len(test)} test messages the figures are rough. Try another --seed.")
    _print(comparison, notes)
    context = {"old": old, "new": new, "train": len(train), "test": len(test), "notes": notes}
    write_page(arguments.html, "compare.html", comparison=comparison, **context)
    say(f"\nReport: {arguments.html}")


def _contenders(project: Project, arguments: argparse.Namespace) -> tuple[Contender, Contender]:
    """Before `init`: the config and its conversion. After it: the backup and the config."""
    config = project.config
    current = new = Contender.of(config)
    converted = config.uses(EXTRACTOR)
    if arguments.new:
        new = Contender.of(Config.read(arguments.new))
    elif not converted and not arguments.old:
        new = current.converted()

    backups = [Config.read(path) for path in project.backups()] if converted else []
    stock = [backup for backup in backups if not backup.uses(EXTRACTOR)]
    if arguments.old:
        old = Contender.of(Config.read(arguments.old))
    elif stock:
        old = Contender.of(stock[-1])
    elif converted:
        old = Contender("Rasa's default pipeline", new.language, default_entries("pipeline"))
    else:
        old = current
    if old.settings() == new.settings():
        raise OpenSlotError(
            f"{old.label} and {new.label} have the same pipeline. Name two with --old and --new."
        )
    return old, new


def _split(
    project: Project, language: str, arguments: argparse.Namespace
) -> tuple[TrainingData, list[Message]]:
    data = project.importer.get_nlu_data(language)
    messages = _annotated(data)
    if not messages:
        raise OpenSlotError("No NLU examples were found. Name their folder with --data.")
    if arguments.test:
        if not arguments.test.exists():
            raise OpenSlotError(f"{arguments.test} does not exist.")
        own = RasaFileImporter(training_data_paths=str(arguments.test))
        test = _annotated(own.get_nlu_data(language))
    else:
        # Each response of a retrieval intent must keep examples of its own.
        strata = [_example(message, message.get_full_intent()) for message in messages]
        chosen = hold_out(strata, arguments.test_fraction, arguments.seed)
        test = [messages[at] for at in sorted(chosen)]
    if len(test) < _FEWEST_TEST_MESSAGES:
        raise OpenSlotError(
            f"There are {len(test)} examples to test on, and {_FEWEST_TEST_MESSAGES} are needed. "
            "Add NLU examples, or name a file of test examples with --test."
        )
    tested = {wording(message.get("text")) for message in test}
    train = [message for message in messages if wording(message.get("text")) not in tested]
    if not train:
        raise OpenSlotError(f"{arguments.test} holds every example, so none is left to train on.")
    held_out = set() if arguments.test else values_of(_examples(test)) - values_of(_examples(train))
    return _without(held_out, data, train), test


def _without(values: set[str], data: TrainingData, train: list[Message]) -> TrainingData:
    """The bot's data with `train` as its examples, and `values` in no synonym or lookup table."""

    def is_kept(value: object) -> bool:
        return trim(str(value)).lower() not in values

    synonyms = {text: value for text, value in data.entity_synonyms.items() if is_kept(text)}
    lookups = [
        {**table, "elements": list(filter(is_kept, table["elements"]))}
        if isinstance(table["elements"], list)
        else table
        for table in data.lookup_tables
    ]
    lookups = [table for table in lookups if table["elements"]]
    return TrainingData(train, synonyms, data.regex_features, lookups, data.responses)


def _annotated(data: TrainingData) -> list[Message]:
    """The NLU examples, without the names of intents and actions that the importer adds."""
    return [message for message in data.intent_examples if message.get("text")]


def _example(message: Message, intent: str) -> Example:
    return Example(message.get("text"), intent, spans_of(message.get("entities") or []), None)


def _examples(messages: Sequence[Message]) -> list[Example]:
    return [_example(message, message.get("intent")) for message in messages]


def _try(
    side: str, contender: Contender, train: TrainingData, test: Sequence[Example], folder: Path
) -> Trial:
    say(f"Training the {side} config...")
    with console.status(", ".join(entry.name for entry in contender.pipeline), spinner="line"):
        try:
            return run_trial(contender.settings(), train, test, folder / side)
        except OpenSlotError as error:
            raise OpenSlotError(f"With the {side} config ({contender.label}), {error}") from error


def _print(comparison: Comparison, notes: Sequence[str]) -> None:
    table = Table(
        "", *(Column(name, justify="right") for name in ("old", "new", "change")), box=box.SIMPLE
    )
    for row in comparison.accuracies:
        name = f"{row.name}\n" + _basis(row)
        gain = literal(_cell(row.gain, "+.1f"), _TREND_STYLES.get(row.trend, ""))
        table.add_row(name, _cell(row.old), _cell(row.new), gain)
    table.add_section()
    for cost in comparison.costs:
        cells = [f"{value:,.1f} {cost.unit}" for value in (cost.old, cost.new)]
        for at, interval in enumerate(cost.intervals or ()):
            cells[at] += f"\n({interval.low:.1f} to {interval.high:.1f})"
        table.add_row(cost.name, *cells, f"x{cost.new / cost.old:.2f}")
    console.print(table)
    say(comparison.verdict, "bold")
    for note in ("The ranges are 95% confidence intervals.", *notes):
        say(note)


def _basis(row: Accuracy) -> str:
    return f"  n = {row.count}" if row.count else "  none in the test part"


def _cell(figure: Estimate | None, form: str = ".1f") -> str:
    if figure is None:
        return "-"
    return f"{figure.value:{form}}\n({figure.low:{form}} to {figure.high:{form}})"

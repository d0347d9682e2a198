"""The extractor's suites: which public examples to train on, to tune on and to report on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pretraining import corpora
from rasa_openslot.tagging.examples import Example, Span

OUT_OF_SCOPE = "oos"


@dataclass(frozen=True)
class Suite:
    """Examples to train on, to tune on and to report on."""

    train: list[Example]
    dev: list[Example]
    test: list[Example]


def spaced(rows: Sequence[Example], count: int) -> list[Example]:
    """`count` evenly spaced rows."""
    return [rows[index * len(rows) // count] for index in range(count)]


def _reminder_200(data: Path) -> Suite:
    train, dev, test = (corpora.read_top(data, "reminder", s) for s in ("train", "eval", "test"))
    return Suite(spaced(train, 200), spaced(dev, 1000), spaced(test, 1000))


def _food_200(data: Path) -> Suite:
    splits = ("train", "dev", "test")
    train, dev, test = (corpora.read_multidogo(data, "fastfood", split) for split in splits)
    return Suite(spaced(train, 200), dev, spaced(test, 1000))


def _bank_200(data: Path) -> Suite:
    return Suite(*(corpora.read_nlupp(data, f) for f in (range(2), range(12, 20), range(2, 12))))


def _atis_roles_200(data: Path) -> Suite:
    def with_role(span: Span) -> Span:
        role, _, entity = span.entity.rpartition(".")
        return replace(span, entity=entity, role=role or None)

    train, test = (
        [replace(row, spans=tuple(map(with_role, row.spans))) for row in rows]
        for rows in (corpora.read_atis(data, "train"), corpora.read_atis(data, "test"))
    )
    return _reduced(Suite(train, [], test), 200)


def _demo(_: Path) -> Suite:
    """The demo bot's examples, and new sentences with roles and message bodies."""
    from rasa.shared.nlu.training_data.loading import load_data

    from rasa_openslot.cli.trial import spans_of

    def read(path: Path) -> list[Example]:
        messages = load_data(str(path)).nlu_examples
        return [
            Example(m.get("text"), m.get("intent"), spans_of(m.get("entities", [])))
            for m in messages
        ]

    here = Path(__file__).parent
    files = ("../data/nlu.yml", "demo_development.yml", "demo_sentences.yml")
    return Suite(*(read(here / name) for name in files))


def _atis(data: Path) -> Suite:
    return Suite(corpora.read_atis(data, "train"), [], corpora.read_atis(data, "test"))


def _snips(data: Path) -> Suite:
    return Suite(*(corpora.read_snips(data, split) for split in ("train", "dev", "test")))


def _top(data: Path) -> Suite:
    def read(split: str) -> list[Example]:
        domains = ("messaging", "reminder")
        return [row for domain in domains for row in corpora.read_top(data, domain, split)]

    return Suite(read("train"), spaced(read("eval"), 2000), spaced(read("test"), 2000))


def _hwu64(data: Path) -> Suite:
    return Suite(corpora.read_hwu64(data, "train"), [], corpora.read_hwu64(data, "test"))


def _restaurants(data: Path) -> Suite:
    train, test = (corpora.read_restaurants(data, split) for split in ("train_0", "test"))
    return Suite(train, [], test)


def _clinc(data: Path) -> Suite:
    splits = (["train"], ["val", "oos_val"], ["test", "oos_test"])
    return Suite(*(corpora.read_clinc(data, *names) for names in splits))


def _reduced(full: Suite, count: int) -> Suite:
    """A suite with less to train on. Without a development split, unused examples serve as one."""
    train = spaced(full.train, count)
    used = set(train)
    dev = full.dev or spaced([example for example in full.train if example not in used], 1000)
    return Suite(train, dev, full.test)


SUITES: dict[str, Callable[[Path], Suite]] = {
    "reminder-200": _reminder_200,
    "food-200": _food_200,
    "bank-200": _bank_200,
    "atis-roles-200": _atis_roles_200,
    "demo": _demo,
    "atis": _atis,
    "snips": _snips,
    "hwu64": _hwu64,
    "top": _top,
    "restaurants": _restaurants,
    "clinc": _clinc,
}
# The dialogue encoder trained on these sets, so they show speed but not learning from few examples.
_SEEN_SUITES: dict[str, Callable[[Path], Suite]] = {
    "snips-700": lambda data: _reduced(_snips(data), 700),
}


def load_suite(name: str, data: Path | str) -> Suite:
    """The suite `name`, from the folder that holds the public data sets."""
    return {**SUITES, **_SEEN_SUITES}[name](Path(data))

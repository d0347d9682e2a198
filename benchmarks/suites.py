"""The public intent and slot data sets, as `Example`s."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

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


def _from_iob(words: Sequence[str], tags: Sequence[str], intent: str) -> Example:
    spans: list[Span] = []
    start, previous = 0, "O"
    for word, tag in zip(words, tags, strict=True):
        if tag.startswith("I-") and previous[2:] == tag[2:]:
            spans[-1] = Span(spans[-1].start, start + len(word), tag[2:])
        elif tag != "O":
            spans.append(Span(start, start + len(word), tag[2:]))
        start, previous = start + len(word) + 1, tag
    return Example(" ".join(words), intent.replace("#", "+"), tuple(spans))


def _lines(path: Path) -> list[str]:
    return path.read_text(encoding="utf-8").splitlines()


def _atis(data: Path) -> Suite:
    def read(split: str) -> list[Example]:
        rows = (line.split("\t") for line in _lines(data / f"atis/atis.{split}.w-intent.iob"))
        columns = ((words.split(), tags.split()) for words, tags in rows)
        return [_from_iob(words[1:-1], tags[1:-1], tags[-1]) for words, tags in columns]

    return Suite(read("train"), [], read("test"))


def _snips(data: Path) -> Suite:
    def read(split: str) -> list[Example]:
        files = (_lines(data / "snips" / split / name) for name in ("seq.in", "seq.out", "label"))
        rows = zip(*files, strict=True)
        return [_from_iob(words.split(), tags.split(), intent) for words, tags, intent in rows]

    return Suite(read("train"), read("dev"), read("test"))


def _from_tree(parse: str) -> Example:
    """The root intent and its direct slots."""
    root, *tokens = parse.split()
    words, tags, depth, tag = [], [], 0, "O"
    for token in tokens:
        if token.startswith(("[IN:", "[SL:")):
            depth += 1
            tag = f"B-{token[4:].lower()}" if depth == 1 else tag
        elif token == "]":
            depth -= 1
            tag = tag if depth > 0 else "O"
        else:
            words.append(token)
            tags.append(tag)
            tag = tag.replace("B-", "I-", 1)
    return _from_iob(words, tags, root[4:].lower())


def _top(data: Path) -> Suite:
    def read(split: str) -> list[Example]:
        files = (data / f"topv2/{domain}_{split}.tsv" for domain in ("messaging", "reminder"))
        return [_from_tree(line.split("\t")[-1]) for file in files for line in _lines(file)[1:]]

    return Suite(read("train"), spaced(read("eval"), 2000), spaced(read("test"), 2000))


def _from_markdown(line: str, intent: str) -> Example:
    text, *parts = re.split(r"\[([^\]]+)\]\(([^):]+)[^)]*\)", line)
    spans = []
    for value, entity, following in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        spans.append(Span(len(text), len(text) + len(value), entity))
        text += value + following
    return Example(text, intent, tuple(spans))


def _hwu64(data: Path) -> Suite:
    def read(split: str) -> list[Example]:
        examples, section = [], ""
        for line in _lines(data / f"hwu64/{split}.md"):
            if line.startswith("## "):
                section = line[3:].strip()
            elif line.startswith("- ") and section.startswith("intent:"):
                examples.append(_from_markdown(line[2:].strip(), section.removeprefix("intent:")))
        return examples

    return Suite(read("train"), [], read("test"))


def _restaurants(data: Path, train: str = "train_0") -> Suite:
    def read(split: str) -> list[Example]:
        examples = []
        for row in json.loads((data / f"restaurants8k/{split}.json").read_bytes()):
            spans = (
                Span(label["valueSpan"].get("startIndex", 0), label["valueSpan"]["endIndex"], slot)
                for label in row.get("labels", [])
                for slot in [label["slot"]]
            )
            asked = next(iter(row.get("context", {}).get("requestedSlots", [])), None)
            ordered = tuple(sorted(spans, key=lambda span: span.start))
            examples.append(Example(row["userInput"]["text"], "inform", ordered, asked))
        return examples

    return Suite(read(train), [], read("test"))


def _clinc(data: Path) -> Suite:
    splits = json.loads((data / "clinc150/data_full.json").read_bytes())

    def read(*names: str) -> list[Example]:
        return [Example(text, intent) for name in names for text, intent in splits[name]]

    return Suite(read("train"), read("val", "oos_val"), read("test", "oos_test"))


def _reduced(full: Suite, train: list[Example]) -> Suite:
    """A suite with less to train on. Without a development split, unused examples serve as one."""
    used = set(train)
    dev = full.dev or spaced([example for example in full.train if example not in used], 1500)
    return Suite(train, dev, full.test)


def _small(read: Callable[[Path], Suite], count: int) -> Callable[[Path], Suite]:
    return lambda data: _reduced(full := read(data), spaced(full.train, count))


SUITES: dict[str, Callable[[Path], Suite]] = {
    "snips-700": _small(_snips, 700),
    "top-700": _small(_top, 700),
    "hwu-640": _small(_hwu64, 640),
    "restaurants-512": lambda d: _reduced(_restaurants(d), _restaurants(d, "train_4").train),
    "atis": _atis,
    "snips": _snips,
    "hwu64": _hwu64,
    "top": _top,
    "restaurants": _restaurants,
    "clinc": _clinc,
}


def load_suite(name: str, data: Path | str) -> Suite:
    """The suite `name`, from the folder that holds the public data sets."""
    return SUITES[name](Path(data))

"""Reads the public intent and slot data sets, one split at a time, as `Example`s."""

import csv
import json
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from rasa_openslot.tagging.examples import Example, Span


def read_atis(data: Path, split: str) -> list[Example]:
    rows = (line.split("\t") for line in _lines(data / f"atis/atis.{split}.w-intent.iob"))
    columns = ((words.split(), tags.split()) for words, tags in rows)
    return [_from_iob(words[1:-1], tags[1:-1], tags[-1]) for words, tags in columns]


def read_snips(data: Path, split: str) -> list[Example]:
    files = (_lines(data / "snips" / split / name) for name in ("seq.in", "seq.out", "label"))
    rows = zip(*files, strict=True)
    return [_from_iob(words.split(), tags.split(), intent) for words, tags, intent in rows]


def read_top(data: Path, domain: str, split: str) -> list[Example]:
    """The root intent and its direct slots."""
    lines = _lines(data / f"topv2/{domain}_{split}.tsv")[1:]
    return [_from_tree(line.split("\t")[-1]) for line in lines]


def read_hwu64(data: Path, split: str) -> list[Example]:
    examples, section = [], ""
    for line in _lines(data / f"hwu64/{split}.md"):
        if line.startswith("## "):
            section = line[3:].strip()
        elif line.startswith("- ") and section.startswith("intent:"):
            examples.append(_from_markdown(line[2:].strip(), section.removeprefix("intent:")))
    return examples


def read_restaurants(data: Path, split: str) -> list[Example]:
    examples = []
    for row in json.loads((data / f"restaurants8k/{split}.json").read_bytes()):
        spans = (
            Span(label["valueSpan"].get("startIndex", 0), label["valueSpan"]["endIndex"], slot)
            for label in row.get("labels", [])
            for slot in [label["slot"]]
        )
        asked = next(iter(row.get("context", {}).get("requestedSlots", [])), None)
        examples.append(Example(row["userInput"]["text"], "inform", _in_order(spans), asked))
    return examples


def read_clinc(data: Path, *splits: str) -> list[Example]:
    stored = json.loads((data / "clinc150/data_full.json").read_bytes())
    return [Example(text, intent) for split in splits for text, intent in stored[split]]


def read_banking77(data: Path) -> list[Example]:
    with (data / "banking77/train.csv").open(encoding="utf-8", newline="") as file:
        return [Example(row["text"].strip(), row["category"]) for row in csv.DictReader(file)]


def read_multidogo(data: Path, domain: str, split: str) -> list[Example]:
    """Each text once, in any letter case. Neighbouring words with one label are one span."""
    examples: dict[str, Example] = {}
    with (data / f"multidogo/{domain}_{split}.tsv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            words, labels = row["utterance"].split(), row["slot-labels"].split()
            if words and len(words) == len(labels):
                tags = [label if label == "O" else f"I-{label}" for label in labels]
                example = _from_iob(words, tags, row["intent"].replace("<div>", "+"))
                examples.setdefault(example.text.lower(), example)
    return list(examples.values())


def read_nlupp(data: Path, folds: Iterable[int]) -> list[Example]:
    """The banking folds' slots. A message there has any number of intents, so all get one."""
    examples = []
    for fold in folds:
        for row in json.loads((data / f"nlupp/banking/fold{fold}.json").read_bytes()):
            spans = (Span(*slot["span"], name) for name, slot in row.get("slots", {}).items())
            examples.append(Example(row["text"], "inform", _in_order(spans)))
    return examples


def _lines(path: Path) -> list[str]:
    return path.read_text(encoding="utf-8").splitlines()


def _in_order(spans: Iterable[Span]) -> tuple[Span, ...]:
    return tuple(sorted(spans, key=lambda span: span.start))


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


def _from_tree(parse: str) -> Example:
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


def _from_markdown(line: str, intent: str) -> Example:
    text, *parts = re.split(r"\[([^\]]+)\]\(([^):]+)[^)]*\)", line)
    spans = []
    for value, entity, following in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        spans.append(Span(len(text), len(text) + len(value), entity))
        text += value + following
    return Example(text, intent, tuple(spans))

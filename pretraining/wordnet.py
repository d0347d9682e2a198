"""Rebuilds the shipped index of WordNet's nouns, reading the database with NLTK.

    python -m pretraining.wordnet /usr/share/wordnet

The folder holds the database files of WordNet 3.0, as Debian's `wordnet-base` installs them.
"""

import argparse
import gzip
import io
import json
import warnings
from pathlib import Path
from typing import Any

import nltk
from nltk.corpus.reader.wordnet import WordNetCorpusReader

from rasa_openslot.knowledge.wordnet import INDEX_FILE, LICENCE_FILE, SHIPPED
from rasa_openslot.text.names import fold

LEXICOGRAPHER_FILES = 45


class DatabaseReader(WordNetCorpusReader):
    """Reads a bare database: one without `lexnames`, and with no NLTK data beside it."""

    def open(self, file: str) -> Any:
        if file == "lexnames":
            return io.StringIO("".join(f"{n} file{n} 0\n" for n in range(LEXICOGRAPHER_FILES)))
        return super().open(file)

    def map_wn(self, version: str = "wordnet") -> None:
        """Skips the mapping to other languages' wordnets, which needs a download."""


def build_index(database: Path) -> dict[str, Any]:
    nltk.data.path.append(str(database))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The multilingual functions")
        reader = DatabaseReader(str(database), None)
    synsets = list(reader.all_synsets("n"))
    number = {synset: str(index) for index, synset in enumerate(synsets)}
    senses: dict[str, list[str]] = {}
    for lemma in sorted(reader.all_lemma_names("n"), key=lambda name: (len(name), name)):
        listed = (s for s in reader.synsets(lemma, "n") if lemma in map(str.lower, s.lemma_names()))
        senses.setdefault(fold(lemma), []).extend(number[synset] for synset in listed)
    exceptions = [line.split() for line in (database / "noun.exc").read_text().splitlines()]
    return {
        "names": [fold(synset.lemma_names()[0]) for synset in synsets],
        "parents": [
            " ".join(sorted(number[up] for up in synset.hypernyms() + synset.instance_hypernyms()))
            for synset in synsets
        ],
        "senses": {noun: " ".join(dict.fromkeys(senses[noun])) for noun in sorted(senses)},
        "singulars": {fold(plural): fold(singular) for plural, singular, *_ in exceptions},
    }


def read_licence(database: Path) -> str:
    """Returns the notice that heads every data file, less its line numbers."""
    lines = (database / "data.noun").read_text().splitlines()
    notice = [line.strip().partition(" ")[2] for line in lines if line.startswith("  ")]
    return "\n".join([f"{INDEX_FILE} is derived from WordNet 3.0.", "", *notice, ""])


def main() -> None:
    parser = argparse.ArgumentParser(description="Rebuild the shipped index of WordNet's nouns.")
    parser.add_argument("database", type=Path, help="folder with data.noun and index.noun")
    database = parser.parse_args().database.resolve()
    index = json.dumps(build_index(database), separators=(",", ":"))
    (SHIPPED / INDEX_FILE).write_bytes(gzip.compress(index.encode(), mtime=0))
    (SHIPPED / LICENCE_FILE).write_text(read_licence(database))


if __name__ == "__main__":
    main()

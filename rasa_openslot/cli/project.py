"""Find and read a bot's files, as Rasa does."""

import argparse
import copy
import importlib.resources
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import yaml
from rasa.shared.core.domain import Domain
from rasa.shared.data import get_data_files, is_likely_yaml_file
from rasa.shared.importers.importer import TrainingDataImporter
from rasa.shared.utils.io import read_yaml_file

from rasa_openslot.cli.config_text import SECTIONS, Entry
from rasa_openslot.errors import OpenSlotError

_CONFIGS = ("config.yml", "config.yaml")
_DOMAINS = ("domain.yml", "domain.yaml", "domain", "domains", "data/domain")
_BACKUP = "before-openslot"


@dataclass(frozen=True)
class Config:
    """A config's text, with `\\n` line ends, and its settings, with `${NAME}` left as it is."""

    path: Path
    text: str
    settings: dict[str, Any]

    @classmethod
    def read(cls, path: Path) -> "Config":
        try:
            text = path.read_text(encoding="utf-8-sig")
            settings = yaml.safe_load(text)
        except UnicodeDecodeError:
            raise OpenSlotError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            raise OpenSlotError(f"{path}, line {line}, is not YAML: {error.problem}.") from None
        if not isinstance(settings, dict) or not settings.keys() & {
            "language",
            "recipe",
            *SECTIONS,
        }:
            raise OpenSlotError(f"{path} is no Rasa config: it has no `language` or `pipeline`.")
        if settings.get("recipe") not in (None, "default.v1"):
            raise OpenSlotError(
                f"{path} uses the recipe {settings['recipe']}. This command reads only default.v1."
            )
        for section in SECTIONS:
            listed = settings.get(section) or []
            if not isinstance(listed, list) or not all(map(_has_name, listed)):
                raise OpenSlotError(
                    f"In {path}, `{section}` must be a list of `- name: ...` items."
                )
        return cls(path, text, settings)

    def entries(self, section: str) -> list[Entry]:
        """A section's components, or Rasa's defaults where it is empty."""
        if listed := self.settings.get(section):
            return [Entry(settings, at) for at, settings in enumerate(listed)]
        return default_entries(section)

    def uses(self, name: str) -> bool:
        return any(entry.name == name for section in SECTIONS for entry in self.entries(section))


def default_entries(section: str) -> list[Entry]:
    file = importlib.resources.files("rasa") / "engine/recipes/config_files/default_config.yml"
    return [Entry(settings) for settings in yaml.safe_load(file.read_text("utf-8"))[section]]


def _has_name(item: Any) -> bool:
    return isinstance(item, dict) and isinstance(item.get("name"), str)


@dataclass(frozen=True)
class Project:
    config: Config
    domain: Path | None
    data: Sequence[Path]

    @classmethod
    def find(cls, arguments: argparse.Namespace, spare_config: Path | None = None) -> "Project":
        for path in filter(None, (arguments.config, arguments.domain, *(arguments.data or ()))):
            if not path.exists():
                raise OpenSlotError(f"{path} does not exist.")
        config = arguments.config or _first_existing(_CONFIGS) or spare_config
        if config is None:
            raise OpenSlotError(
                "There is no config.yml here. Run this in the bot's folder, or give --config."
            )
        data = arguments.data or list(filter(Path.exists, [Path("data")]))
        return cls(Config.read(config), arguments.domain or _first_existing(_DOMAINS), data)

    @cached_property
    def importer(self) -> TrainingDataImporter:
        if self.domain:
            # The importer would pass over a broken domain, or a broken file in its folder.
            for file in get_data_files(str(self.domain), is_likely_yaml_file):
                read_yaml_file(file)
            Domain.load(self.domain)
        return TrainingDataImporter.load_from_dict(
            {"importers": copy.deepcopy(self.config.settings.get("importers") or [])},
            str(self.config.path),
            str(self.domain) if self.domain else None,
            [str(path) for path in self.data],
        )

    def backups(self) -> list[Path]:
        """The backups that `init` made of the config, oldest first."""
        found = self.config.path.parent.iterdir()
        prefix = f"{self.config.path.stem}.{_BACKUP}."
        backups = [path for path in found if path.name.startswith(prefix)]
        return sorted(backups, key=lambda path: (len(path.name), path.name))

    def next_backup(self) -> Path:
        path, number = self.config.path, 1
        backup = path.with_stem(f"{path.stem}.{_BACKUP}")
        while backup.exists():
            number += 1
            backup = path.with_stem(f"{path.stem}.{_BACKUP}.{number}")
        return backup


def _first_existing(names: Sequence[str]) -> Path | None:
    return next(filter(Path.exists, map(Path, names)), None)

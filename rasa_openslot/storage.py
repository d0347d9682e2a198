"""The stored format: JSON objects with a format version, and safetensors. Nothing is pickled."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError  # type: ignore[attr-defined]
from safetensors.numpy import load_file, save_file

from rasa_openslot.errors import OpenSlotError

FORMAT_VERSION = 2


def write_json(path: Path, content: Mapping[str, Any]) -> None:
    """Write a JSON object, stamped with the format version."""
    stamped = {"format_version": FORMAT_VERSION, **content}
    path.write_text(json.dumps(stamped, separators=(",", ":")), encoding="utf-8")


def read_json(path: Path) -> dict[str, Any]:
    """Read what `write_json` wrote, refusing a damaged file or a newer format."""
    try:
        content = json.loads(path.read_bytes())
        version = int(content["format_version"])
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise damaged(path, error) from error
    if version > FORMAT_VERSION:
        raise OpenSlotError(
            f"The model has format version {version}, and this rasa_openslot reads versions up "
            f"to {FORMAT_VERSION}. Upgrade rasa_openslot, or train the model again."
        )
    del content["format_version"]
    return content


def write_arrays(path: Path, arrays: Mapping[str, np.ndarray]) -> None:
    """Write named arrays as safetensors."""
    save_file({name: np.require(array, requirements="C") for name, array in arrays.items()}, path)


def read_arrays(path: Path) -> dict[str, np.ndarray]:
    """Read what `write_arrays` wrote into memory, so that the file may then be deleted."""
    try:
        return load_file(path)
    except (OSError, SafetensorError) as error:
        raise damaged(path, error) from error


def damaged(path: Path, cause: Exception) -> OpenSlotError:
    """The error for a model file that cannot be read."""
    return OpenSlotError(
        f"The model's file '{path.name}' is missing or damaged ({cause}). "
        "Copy the model archive again, or train it again."
    )

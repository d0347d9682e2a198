"""Open-vocabulary slots for Rasa: an extractor, a key resolver and a carryover policy."""

from importlib import import_module
from typing import Any

__version__ = "0.2.0"

# Model archives store these module paths, so they are part of the stored format.
_COMPONENT_MODULES = {
    "OpenSlotExtractor": "rasa_openslot.components.extractor",
    "KeyResolver": "rasa_openslot.components.resolver",
    "CarryoverPolicy": "rasa_openslot.components.policy",
}

__all__ = list(_COMPONENT_MODULES)


def __getattr__(name: str) -> Any:
    """Import a component on first use, because each one loads Rasa and TensorFlow."""
    if name not in _COMPONENT_MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_COMPONENT_MODULES[name]), name)

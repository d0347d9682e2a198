"""The console that the commands print to."""

import logging
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import structlog
from rich.console import Console
from rich.text import Text

# Without markup, a user's `[brackets]` print as they are.
console = Console(markup=False, emoji=False, highlight=False)

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def literal(text: object, style: str = "") -> Text:
    """Users' text, with no control character left for the terminal to obey."""
    return Text(_CONTROL.sub("\N{REPLACEMENT CHARACTER}", str(text)), style)


def say(text: str = "", style: str = "") -> None:
    """Print a line and leave wrapping to the terminal, so that paths and diffs can be copied."""
    console.print(literal(text, style), soft_wrap=True)


def listing(names: Sequence[str]) -> str:
    *most, last = names
    return f"{', '.join(most)} and {last}" if most else last


class _NoTraceback(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return f"{record.getMessage()} {record.exc_info[1] if record.exc_info else ''}".strip()


@contextmanager
def quiet_rasa(debug: bool) -> Iterator[None]:
    """Let only errors through from Rasa and its libraries, unless debugging."""
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter() if debug else _NoTraceback())
    logging.basicConfig(level=logging.INFO if debug else logging.ERROR, handlers=[handler])
    structlog.configure(
        processors=[structlog.processors.KeyValueRenderer()],
        logger_factory=structlog.stdlib.LoggerFactory(),
    )
    with warnings.catch_warnings(record=not debug):
        yield

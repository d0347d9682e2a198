"""Write the HTML pages. Each is one file, with no script and nothing to fetch."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import jinja2


def pieces(text: str, marks: Iterable[Any]) -> Iterator[tuple[str, Any]]:
    """`text` cut at the `start` and `end` of each mark, with the mark or None for each piece.

    Where marks overlap, each still gets all of its text.
    """
    done = 0
    for mark in sorted(marks, key=lambda mark: (mark.start, mark.end)):
        yield text[done : mark.start], None
        yield text[mark.start : mark.end], mark
        done = max(done, mark.end)
    yield text[done:], None


def write_page(path: Path, template: str, **context: Any) -> None:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("rasa_openslot.cli"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = environment.get_template(template).render(pieces=pieces, **context)
    path.write_text(page, encoding="utf-8", errors="replace")

"""The arguments of `openslot`. Each command is imported only to run it, as Rasa loads slowly."""

import argparse
import importlib
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from rasa_openslot.errors import OpenSlotError

_INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    parser = _parser()
    arguments = parser.parse_args(argv)
    if arguments.command is None:
        parser.print_help()
        return 0
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    sys.path.insert(1, os.getcwd())  # as `rasa` does, for the bot's own components
    try:
        from rasa_openslot.cli.terminal import quiet_rasa

        with quiet_rasa(arguments.debug):
            importlib.import_module(f"rasa_openslot.cli.{arguments.command}").run(arguments)
    except KeyboardInterrupt:
        print("\nInterrupted.", file=sys.stderr)
        return _INTERRUPTED
    except Exception as error:
        if arguments.debug:
            raise
        print(f"openslot {arguments.command}: {_describe(error)}", file=sys.stderr)
        return 1
    return 0


def _describe(error: BaseException) -> str:
    """The message meant for users, which Rasa's graph may have wrapped in one of its own."""
    from rasa.shared.exceptions import RasaException

    if type(error).__name__ == "GraphComponentException" and error.__cause__:
        return _describe(error.__cause__)
    if isinstance(error, OpenSlotError | RasaException):
        return str(error).strip()
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}."
    return f"{type(error).__name__}: {error} (--debug shows the traceback)"


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="openslot",
        description="Convert a Rasa bot to rasa_openslot, measure the change, and see its reasons.",
        epilog="Run these in the bot's folder. `openslot COMMAND --help` lists the options.",
    )
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    for name, summary, add_options in (
        ("init", "convert the bot's config, after showing the diff", _init_options),
        ("compare", "train the old and the new config and score both", _compare_options),
        ("explain", "show entities, keys and slot decisions, turn by turn", _explain_options),
    ):
        command = commands.add_parser(name, help=summary, description=f"{summary.capitalize()}.")
        add_options(command)
        command.add_argument("--debug", action="store_true", help="show Rasa's logs and tracebacks")
    return parser


def _bot_options(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("-c", "--config", type=Path, metavar="FILE", help="default: config.yml")
    add("-d", "--domain", type=Path, metavar="PATH", help="default: domain.yml, else domain/")
    add("--data", type=Path, nargs="+", metavar="PATH", help="training data; default: data/")


def _init_options(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("-y", "--yes", action="store_true", help="write the change without asking")
    add("--dry-run", action="store_true", help="show the change and write nothing")
    add(
        "--replace",
        action="append",
        default=[],
        metavar="NAME",
        help="replace this component as well as DIET, such as CRFEntityExtractor",
    )
    _bot_options(command)


def _compare_options(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("--old", type=Path, metavar="FILE", help="old config; default: the backup that init made")
    add("--new", type=Path, metavar="FILE", help="new config; default: the bot's, converted")
    test = command.add_mutually_exclusive_group().add_argument
    test("--test", type=Path, metavar="PATH", help="test on this NLU data instead of a split")
    test(
        "--test-fraction",
        type=_fraction,
        default=0.25,
        metavar="SHARE",
        help="share of the examples to test on; default: %(default)s",
    )
    add("--seed", type=int, default=0, metavar="N", help="seed of the split; default: %(default)s")
    _page_option(command, "openslot-compare.html")
    _bot_options(command)


def _explain_options(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("messages", nargs="*", metavar="MESSAGE", help="one a turn; with none, type them")
    source = command.add_mutually_exclusive_group().add_argument
    source("--story", type=Path, metavar="PATH", help="a file or folder of test stories")
    source("--tracker", type=Path, metavar="FILE", help="a conversation's tracker, as JSON")
    add("--name", metavar="TEXT", help="only the stories whose name contains this")
    add("-m", "--model", type=Path, metavar="PATH", help="default: the latest in models/")
    add("--endpoints", type=Path, metavar="FILE", help="call this file's action server")
    _page_option(command, "openslot-explain.html")


def _page_option(command: argparse.ArgumentParser, default: str) -> None:
    summary = "the page to write; default: %(default)s"
    command.add_argument("--html", type=_page, default=default, metavar="FILE", help=summary)


def _page(text: str) -> Path:
    """Checked before the work starts, so that none is lost and no other file is overwritten."""
    path = Path(text)
    if path.suffix.lower() not in (".html", ".htm") or path.is_dir():
        raise argparse.ArgumentTypeError(f"{text} is not the name of an .html file")
    if not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
        raise argparse.ArgumentTypeError(f"there is no writable folder {path.parent}")
    return path


def _fraction(text: str) -> float:
    try:
        if 0 < float(text) <= 0.5:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text} is not a number above 0 and up to 0.5")

"""`openslot init`: convert the bot's config."""

import argparse
import difflib
import shutil
from collections.abc import Sequence

from rasa_openslot.carryover.proposal import propose_slots
from rasa_openslot.cli.config_text import SECTIONS, Entry, rewrite
from rasa_openslot.cli.conversion import POLICY, convert_pipeline, new_entry
from rasa_openslot.cli.project import Project
from rasa_openslot.cli.terminal import say
from rasa_openslot.errors import OpenSlotError

_DIFF_STYLES = {"+": "green", "-": "red", "@": "cyan"}


def run(arguments: argparse.Namespace) -> None:
    project = Project.find(arguments)
    config = project.config
    text, notes = _convert(project, arguments.replace)
    if text == config.text:
        say(f"{config.path} is already converted. Nothing was changed.")
        return

    before, after = config.text.splitlines(), text.splitlines()
    names = str(config.path), f"{config.path} (converted)"
    for line in difflib.unified_diff(before, after, *names, lineterm=""):
        say(line, _DIFF_STYLES.get(line[0], ""))
    say()
    for note in notes:
        say(f"* {note}")
    say()
    if arguments.dry_run or not (arguments.yes or _confirmed(f"Write this to {config.path}?")):
        say("Nothing was changed.")
        return

    backup = project.next_backup()
    shutil.copy2(config.path, backup)
    newline = "\r\n" if b"\r\n" in backup.read_bytes() else "\n"
    config.path.write_text(text, encoding="utf-8", newline=newline)
    say(f"Wrote {config.path}. The old one is {backup}.", "bold")
    say("Next: `openslot compare` to measure the change, then `rasa train`.")


def _convert(project: Project, also_replace: Sequence[str]) -> tuple[str, list[str]]:
    config = project.config
    notes = [
        f"`{section}` was empty, so it starts from Rasa's defaults."
        for section in SECTIONS
        if not config.settings.get(section)
    ]
    data = project.importer.get_nlu_data()
    pipeline = convert_pipeline(config.entries("pipeline"), also_replace, data.has_e2e_examples())
    notes += pipeline.notes
    if config.uses("ResponseSelector") and project.data and not data.retrieval_intents:
        notes.append(
            "The bot has no retrieval intents, so ResponseSelector is idle. Delete it, and the "
            "featurizers that stay for it, for a quicker bot."
        )
    policies = config.entries("policies")
    if not config.uses(POLICY):
        policies = _policy(project, notes) + policies
    return rewrite(config.text, {"pipeline": pipeline.entries, "policies": policies}), notes


def _policy(project: Project, notes: list[str]) -> list[Entry]:
    """The policy with its proposed slots, or nothing if there are none."""
    domain = project.importer.get_domain().as_dict()
    proposal = propose_slots(domain)
    if proposal.slots:
        notes.append(
            f"{POLICY} reads and writes only the slots listed, so check the list. No value moves "
            "into or out of a slot with `carry: false`."
        )
    elif project.domain or domain.get("slots"):
        notes.append(f"{POLICY} is left out: there is no slot to propose.")
    else:
        notes.append(f"{POLICY} is left out: no domain was found. Name it with --domain.")
    for reason in dict.fromkeys(proposal.left_out.values()):
        slots = [slot for slot, why in proposal.left_out.items() if why == reason]
        notes.append(f"Not listed ({reason}): {', '.join(slots)}")
    return [new_entry(POLICY, slots=dict(proposal.slots))] if proposal.slots else []


def _confirmed(question: str) -> bool:
    try:
        return input(f"{question} [y/N] ").strip().lower() in ("y", "yes")
    except EOFError:
        say()
        raise OpenSlotError("No answer came, so nothing was changed. --yes skips asking.") from None

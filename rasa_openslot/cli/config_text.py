"""Edit the lists of a config file line by line, so that its comments and layout survive.

This uses PyYAML, because Rasa's reader replaces `${NAME}` with the environment's secrets.
"""

import re
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import yaml

from rasa_openslot.errors import OpenSlotError

SECTIONS = ("pipeline", "policies")


@dataclass(frozen=True)
class Entry:
    """A component of an edited list. `origin` is its place in the old list, if it had one."""

    settings: dict[str, Any]
    origin: int | None = None

    @property
    def name(self) -> str:
        """The class's name, without its module."""
        return str(self.settings["name"]).rpartition(".")[2]


def rewrite(text: str, sections: Mapping[str, Sequence[Entry]]) -> str:
    """`text` with these lists in place of its own. The result is checked by reading it back."""
    original = yaml.safe_load(text)
    wanted = {key: [entry.settings for entry in entries] for key, entries in sections.items()}
    changed = [key for key in sections if wanted[key] != original.get(key)]
    if not changed:
        return text
    text = text.removesuffix("\n") + "\n"
    for prepare in (str, _in_plain_style):
        try:
            edited = prepare(text)
            for key in changed:
                edited = _Document(edited).with_list(key, sections[key])
            if yaml.safe_load(edited) == {**original, **wanted}:
                return edited
        except (yaml.YAMLError, _UnusualLayout):
            continue
    raise OpenSlotError(
        "The config's layout cannot be edited safely. Write `pipeline` and `policies` "
        "as plain lists, with no YAML anchors, and try again."
    )


class _UnusualLayout(Exception):
    """A list is not written as one dash for each component."""


class _Dumper(yaml.SafeDumper):
    """Writes None as nothing, so that a slot without options is a bare name."""


_Dumper.add_representer(
    type(None), lambda dumper, _: dumper.represent_scalar("tag:yaml.org,2002:null", "")
)


def _render(data: Any, indent: int) -> str:
    text = yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=1000)
    return textwrap.indent(text, " " * indent)


def _indent_of(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


class _Document:
    """A config's lines, each also as `code`: without its comment. An edit may grow a line."""

    def __init__(self, text: str) -> None:
        self.root = yaml.compose(text, yaml.SafeLoader)
        self.lines = text.splitlines(keepends=True)
        masked = list(text)
        for token in yaml.scan(text):
            if isinstance(token, yaml.ScalarToken):
                for at in range(token.start_mark.index, token.end_mark.index):
                    masked[at] = masked[at].replace("#", "_")
        self.code = [line.partition("#")[0].rstrip() for line in "".join(masked).splitlines()]
        ends = (at for at, code in enumerate(self.code) if code == "...")
        self.end = next(ends, len(self.lines))

    def blocks(self, starts: Sequence[int], end: int) -> list[range]:
        """The lines from each start to the last line of code before the next."""
        return [
            range(start, 1 + max(filter(self.code.__getitem__, range(start, stop)), default=start))
            for start, stop in zip(starts, [*starts[1:], end], strict=False)
        ]

    def fields(self, mapping: yaml.Node, end: int) -> dict[str, tuple[range, yaml.Node]]:
        """The lines and the value of each key of a mapping."""
        if not isinstance(mapping, yaml.MappingNode) or mapping.flow_style:
            raise _UnusualLayout
        blocks = self.blocks([key.start_mark.line for key, _ in mapping.value], end)
        pairs = zip(mapping.value, blocks, strict=True)
        return {key.value: (block, value) for (key, value), block in pairs}

    def remove(self, block: range) -> None:
        """Delete lines. One with a comment is commented out, to show what the comment is about."""
        for at in block:
            if self.code[at]:
                line, indent = self.lines[at], _indent_of(self.lines[at])
                commented = "#" in line[len(self.code[at]) :]
                self.lines[at] = f"{line[:indent]}# {line[indent:]}" if commented else ""

    def with_list(self, key: str, entries: Sequence[Entry]) -> str:
        fields = self.fields(self.root, self.end)
        margin = self.root.start_mark.column
        if key not in fields:
            items = _render([entry.settings for entry in entries], margin + 2)
            self.lines.insert(self.end, f"\n{' ' * margin}{key}:\n{items}")
            return "".join(self.lines)

        section, node = fields[key]
        if not isinstance(node, yaml.SequenceNode) or not node.value:
            empty = re.compile(r"(:)\s*(null|~|\[\s*\])", re.IGNORECASE)
            self.lines[section[0]] = empty.sub(r"\1", self.lines[section[0]], count=1)
            self.lines[section[0]] += _render([entry.settings for entry in entries], margin + 2)
            return "".join(self.lines)

        dashes = [at for at in section if self.code[at].lstrip().startswith("-")]
        indent = _indent_of(self.code[dashes[0]]) if dashes else 0
        blocks = self.blocks([at for at in dashes if self.code[at][indent] == "-"], section.stop)
        if node.flow_style or len(blocks) != len(node.value):
            raise _UnusualLayout
        for origin in set(range(len(blocks))) - {entry.origin for entry in entries}:
            self.remove(blocks[origin])
        last_line = section[0]
        for entry in entries:
            if entry.origin is None:
                self.lines[last_line] += _render([entry.settings], indent)
            else:
                self._update(node.value[entry.origin], blocks[entry.origin], entry.settings)
                last_line = blocks[entry.origin][-1]
        return "".join(self.lines)

    def _update(self, node: yaml.Node, block: range, settings: dict[str, Any]) -> None:
        old = yaml.safe_load(yaml.serialize(node))
        if old == settings:
            return
        if node.start_mark.line not in block:  # an alias
            raise _UnusualLayout
        kept = {key for key in old if key in settings and old[key] == settings[key]} | {"name"}
        fields = self.fields(node, block.stop)
        for key, (lines, _) in fields.items():
            if key == "name":
                self.lines[lines[0]] = self.lines[lines[0]].replace(old[key], settings[key], 1)
            elif key not in kept:
                self.remove(lines)
        if added := {key: value for key, value in settings.items() if key not in kept}:
            self.lines[block[-1]] += _render(added, node.value[0][0].start_mark.column)


def _in_plain_style(text: str) -> str:
    """Write both lists without brackets or anchors, each under the comments that it held."""
    document = _Document(text)
    root = document.root
    if root.flow_style:
        parts = [(range(len(document.lines)), root.value)]
    else:
        fields = document.fields(root, document.end)
        parts = [(fields[k.value][0], [(k, v)]) for k, v in root.value if k.value in SECTIONS]
    for block, pairs in parts:
        comments = [document.lines[at][len(document.code[at]) :].lstrip() for at in block]
        plain = yaml.serialize(_plain(yaml.MappingNode(root.tag, pairs)), allow_unicode=True)
        document.lines[block.start : block.stop] = [*comments[:-1], comments[-1] + plain]
    return "".join(document.lines)


def _plain(node: yaml.Node) -> yaml.Node:
    """A copy in block style, with aliases written out and each `name` first."""
    if isinstance(node, yaml.ScalarNode):
        return yaml.ScalarNode(node.tag, node.value, style=node.style)
    if isinstance(node, yaml.SequenceNode):
        return yaml.SequenceNode(node.tag, [_plain(item) for item in node.value], flow_style=False)
    yaml.constructor.SafeConstructor().flatten_mapping(node)
    pairs = {key.value: (_plain(key), _plain(value)) for key, value in node.value}
    ordered = sorted(pairs.values(), key=lambda pair: pair[0].value != "name")
    return yaml.MappingNode(node.tag, ordered, flow_style=False)

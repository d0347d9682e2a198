import re
import shlex

import pytest

from rasa_openslot.cli.main import main
from tests.support import ROOT

MANUAL = (ROOT / "docs/cli.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("line", re.findall(r"^openslot (.*)", MANUAL, re.MULTILINE))
def test_each_command_shown_is_understood(line, tmp_path, monkeypatch, openslot):
    monkeypatch.chdir(tmp_path)
    result = openslot(*shlex.split(line, comments=True))
    # It gets as far as missing the bot's files.
    assert re.search("no config.yml here|no model in|does not exist|No such file", result.err)


@pytest.mark.parametrize("command", ["init", "compare", "explain"])
def test_each_option_is_in_the_manual(command, capsys):
    with pytest.raises(SystemExit):
        main([command, "--help"])
    options = set(re.findall(r"--[a-z-]+", capsys.readouterr().out)) - {"--help"}
    assert options and options <= set(re.findall(r"--[a-z-]+", MANUAL))

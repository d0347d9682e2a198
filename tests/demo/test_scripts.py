"""The scripts that set up a fresh clone. CI itself runs through their install step."""

import contextlib
import os
import pty
import select
import subprocess
import sys
from pathlib import Path

from tests.demo.processes import PATIENCE, environment, free_port, run_command, unexpected_warnings
from tests.support import ROOT, write_files


class Terminal:
    def __init__(self, descriptor):
        self.descriptor = descriptor
        self.screen = b""
        self._seen = 0

    def wait_for(self, text):
        while (found := self.screen.find(text.encode(), self._seen)) < 0:
            assert select.select([self.descriptor], [], [], PATIENCE)[0], self.screen.decode()
            more = b""
            with contextlib.suppress(OSError):  # Linux raises once the program has ended.
                more = os.read(self.descriptor, 4096)
            assert more, f"{text!r} never came:\n{self.screen.decode()}"
            self.screen += more
        self._seen = found + len(text.encode())

    def answer(self, text):
        self.wait_for("Your input ->")
        os.write(self.descriptor, f"{text}\r".encode())


@contextlib.contextmanager
def in_a_terminal(folder, *command):
    ours, theirs = pty.openpty()
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    variables = environment(PATH=path, TERM="xterm", PROMPT_TOOLKIT_NO_CPR=1)
    process = subprocess.Popen(
        command, cwd=folder, env=variables, stdin=theirs, stdout=theirs, stderr=theirs
    )
    os.close(theirs)
    try:
        yield Terminal(ours), process
    finally:
        process.kill()
        process.wait()
        os.close(ours)


def test_the_demo_script_opens_rasa_shell_on_the_trained_model(demo, tmp_path):
    folder = demo.copy(tmp_path / "clone")
    write_files(folder, {"scripts/run": '#!/bin/sh\nexec "$@"\n'})  # Already installed.

    with in_a_terminal(folder, "scripts/demo", "--port", str(free_port())) as (terminal, process):
        terminal.answer("how's the weather in Lucca?")
        terminal.wait_for("21°C in Lucca")
        terminal.answer("book me a room there")
        terminal.wait_for("When do you arrive in Lucca?")
        terminal.answer("/stop")
        assert process.wait(PATIENCE) == 0

    assert "Starting to train" not in terminal.screen.decode()
    assert unexpected_warnings(terminal.screen.decode()) == []


def test_the_demo_script_trains_only_when_the_model_is_missing_or_stale(demo, tmp_path):
    folder = demo.copy(tmp_path / "clone")
    write_files(folder, {"scripts/run": '#!/bin/sh\necho "$2"\ntouch .rasa/demo.tar.gz\n'})

    def steps():
        return run_command(folder, "scripts/demo").stdout.split()

    assert steps() == ["shell"]
    (folder / "data" / "nlu.yml").touch()
    assert steps() == ["train", "shell"]
    (folder / "models" / "demo.tar.gz").unlink()
    assert steps() == ["train", "shell"]


def test_without_python_310_the_scripts_say_how_to_get_it(tmp_path):
    for name in ("python3.10", "python3", "uv"):
        (write_files(tmp_path, {name: "#!/bin/sh\nexit 1\n"}) / name).chmod(0o755)

    result = run_command(
        ROOT,
        "scripts/test",
        PATH=f"{tmp_path}{os.pathsep}{os.defpath}",
        PYENV_ROOT=tmp_path,
        OPENSLOT_PYTHON="",
        OPENSLOT_VENV=tmp_path / "venv",
    )

    assert result.returncode == 1
    assert "needs Python 3.10" in result.stdout
    assert "pyenv install 3.10" in result.stdout
    assert not (tmp_path / "venv").exists()

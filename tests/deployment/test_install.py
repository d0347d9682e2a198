"""Installing outside the checkout. pip needs its index for the build backend and the extra."""

import json
import subprocess
import sys
import sysconfig
import venv
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from rasa_openslot.text.pieces import PieceTokenizer
from tests.demo.processes import rasa_server, run_command
from tests.deployment.small_bot import assert_all_components_work, write_small_bot
from tests.encoder.test_families import tiny_tokenizer
from tests.support import ROOT


def checked(folder, *command):
    result = run_command(folder, *command)
    assert result.returncode == 0, result.stdout
    return result.stdout


def new_environment(folder):
    """An environment that sees this one's libraries, but not the checkout. Returns its Python."""
    venv.create(folder, symlinks=True)
    libraries = Path(sysconfig.get_path("purelib", vars={"base": folder}))
    (libraries / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    return folder / "bin" / "python"


def install_and_train(folder, source, *beside):
    python = new_environment(folder / "venv")
    pip = [python, "-m", "pip", "install", "--no-compile"]
    checked(folder, *pip, "--no-deps", "--ignore-installed", source)
    checked(folder, *pip, source, *beside)
    bot = write_small_bot(folder / "bot")
    checked(bot, python, "-m", "rasa", "train")
    return python, bot


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    checked(folder, sys.executable, "-m", "pip", "wheel", "--no-deps", ROOT)
    (built,) = folder.glob("*.whl")
    return built


@pytest.fixture(scope="module")
def installs(wheel, tmp_path_factory):
    """Both ways to install, side by side to save time."""
    ways = {"wheel": [wheel], "git": [f"git+{ROOT.resolve().as_uri()}", "rasa[transformers]"]}
    with ThreadPoolExecutor() as pool:
        return {
            way: pool.submit(install_and_train, tmp_path_factory.mktemp(way), *requirements)
            for way, requirements in ways.items()
        }


@pytest.fixture(params=["wheel", "git"])
def installed(request, installs):
    if request.param == "git" and not (ROOT / ".git").exists():
        pytest.skip("this copy of the project is not a git clone")
    return installs[request.param].result()


def test_the_wheel_holds_the_whole_package_and_its_notices(wheel):
    names = zipfile.ZipFile(wheel).namelist()
    files = [path for path in (ROOT / "rasa_openslot").rglob("*") if path.is_file()]
    wanted = {path.relative_to(ROOT).as_posix() for path in files if path.suffix != ".pyc"}
    assert {name for name in names if ".dist-info/" not in name} == wanted
    assert {"LICENSE", "NOTICE", "py.typed"} <= {Path(name).name for name in names}


def test_the_installed_package_trains_and_serves(installed):
    python, bot = installed
    location = checked(bot, python, "-c", "import rasa_openslot; print(rasa_openslot.__file__)")
    assert Path(location).is_relative_to(python.parent.parent)
    assert "explain" in checked(bot, python.with_name("openslot"), "--help")
    with rasa_server(bot, "models", rasa=[python, "-m", "rasa"]) as server:
        assert_all_components_work(server.ready().say)


@pytest.mark.parametrize("kind", ["unigram", "bytes"])
def test_a_tokenizer_stored_here_loads_there(installed, kind, tmp_path):
    """Beside `rasa[transformers]`, `tokenizers` is years older."""
    python, _ = installed
    tokenizer = PieceTokenizer(json.loads(tiny_tokenizer(kind).to_str()))
    tokenizer.save(tmp_path)
    program = (
        "from pathlib import Path; from rasa_openslot.text.pieces import PieceTokenizer;"
        "print(PieceTokenizer.load(Path()).encode('ab abba').ids)"
    )
    assert checked(tmp_path, python, "-c", program).strip() == str(tokenizer.encode("ab abba").ids)


def test_no_requirement_of_any_package_is_broken(installed):
    python, _ = installed
    subprocess.run([python, "-m", "pip", "check"], check=True, cwd=python.parent)

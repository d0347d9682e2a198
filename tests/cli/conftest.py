import html
import json
import re
import shutil
import subprocess
import sys
from types import SimpleNamespace

import pytest

from rasa_openslot.cli.main import main
from rasa_openslot.cli.terminal import console

# Runs in the page: what every page must satisfy, and the test's own question.
PROBE = """<script>
const all = (selector) => [...document.querySelectorAll(selector)];
const shown = (selector) => all(selector).filter((each) => each.checkVisibility());
const texts = (selector) => shown(selector).map((each) => each.innerText.trim());
document.title = JSON.stringify({
  active: all("script, img, iframe, link, [src], [href]").length - 1,
  overflow: document.documentElement.scrollWidth > innerWidth,
  answer: (() => { %s })(),
});
</script>"""


@pytest.fixture
def openslot(capsys, monkeypatch):
    """Run the command in this process, as if from the shell."""
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(console, "width", 200)

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        assert "Traceback" not in out + err
        return SimpleNamespace(status=status, out=out, err=err)

    return run


@pytest.fixture
def in_browser(tmp_path_factory):
    """Open a page in a narrow Chromium window, and return what a script there returns."""
    names = ("chromium", "chromium-browser", "google-chrome")
    browser = next(filter(None, map(shutil.which, names)), None)
    if browser is None:
        pytest.skip("Chromium is not on PATH")
    folder = tmp_path_factory.mktemp("browser")

    def ask(page, script):
        copy = folder / "page.html"
        copy.write_text(page.read_text(encoding="utf-8") + PROBE % script, encoding="utf-8")
        options = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking"]
        options += [f"--user-data-dir={folder}", "--window-size=500,900", "--dump-dom"]
        dom = subprocess.check_output([browser, *options, copy.as_uri()], timeout=120).decode()
        result = json.loads(html.unescape(re.search("<title>(.*?)</title>", dom)[1]))
        assert (result["active"], result["overflow"]) == (0, False)
        return result["answer"]

    return ask

"""Two public bots' test stories, with DIET and with it replaced.

python -m benchmarks.real_bots DATA [CLASSIFIER ...]
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import yaml

CLASSIFIERS = ("rasa_openslot.OpenSlotExtractor", "DIETClassifier")
NEED_DOWNLOADS = ("Spacy", "Duckling")


def passed_stories(bot: Path, classifier: str, cache: str) -> str:
    """Train a copy of `bot` with `classifier` under DIET's options, and run `rasa test core`."""
    environment = {**os.environ, "RASA_CACHE_DIRECTORY": cache}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(shutil.copytree(bot, Path(name) / "bot", copy_function=shutil.copyfile))
        folder.chmod(0o755)
        config = yaml.safe_load((folder / "config.yml").read_bytes())
        config["pipeline"] = [
            step | {"name": classifier} if step["name"] == "DIETClassifier" else step
            for step in config["pipeline"]
            if not step["name"].startswith(NEED_DOWNLOADS)
        ]
        (folder / "config.yml").write_text(yaml.safe_dump(config))
        for command in (["train"], ["test", "core", "--e2e", "--no-plot", "-s", "tests"]):
            rasa = [sys.executable, "-m", "rasa", *command]
            subprocess.run(rasa, cwd=folder, env=environment, check=True, capture_output=True)
        report = json.loads((folder / "results/story_report.json").read_bytes())
    return "{correct} of {total}".format(**report["conversation_accuracy"])


def main() -> None:
    """Print how many test stories pass."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("classifiers", nargs="*", default=CLASSIFIERS)
    arguments = parser.parse_args()
    for bot in sorted((arguments.data / "bots").iterdir()):
        with tempfile.TemporaryDirectory() as cache:  # So both get the very same policies.
            for classifier in arguments.classifiers:
                print(bot.name, classifier, passed_stories(bot, classifier, cache), flush=True)


if __name__ == "__main__":
    main()

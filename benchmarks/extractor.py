"""The extractor's accuracy, through `rasa train nlu` and a loaded agent.

python -m benchmarks.extractor DATA [SUITE ...] [--seeds 3] [--pipeline diet] [--set a=b]
"""

import argparse
import logging
import tempfile
from pathlib import Path
from statistics import mean, median

import numpy as np
import yaml
from rasa.utils.log_utils import configure_structlog
from sklearn.metrics import roc_auc_score

from benchmarks.languages import LANGUAGES, language_suite
from benchmarks.pipelines import NAMES, pipeline
from benchmarks.suites import OUT_OF_SCOPE, SUITES, load_suite
from rasa_openslot.cli.scoring import mentions, score
from rasa_openslot.cli.trial import Trial, run_trial
from rasa_openslot.tagging.examples import Example

FALLBACK_THRESHOLD = 0.3


def figures(trial: Trial, test: list[Example], train: list[Example]) -> dict[str, float]:
    """One trial's figures, in percent where they are shares."""
    in_scope = np.array([example.intent != OUT_OF_SCOPE for example in test])
    confidence = np.array([prediction.confidence for prediction in trial.predictions])
    pairs = [
        pair for pair in zip(test, trial.predicted, strict=True) if pair[0].intent != OUT_OF_SCOPE
    ]
    scores = score([gold for gold, _ in pairs], [guess for _, guess in pairs], train)
    estimates = {
        "slot F1": scores.slot_f1,
        "seen F1": scores.seen_f1,
        "unseen F1": scores.unseen_f1,
        "intent": scores.intent_accuracy,
    }
    found = {name: estimate.value for name, estimate in estimates.items() if estimate}
    wholly = [mentions(a) == mentions(b) and a.intent == b.intent for a, b in pairs]
    found["wholly right"] = 100 * mean(wholly)
    right = np.array([gold.intent == guess.intent for gold, guess in pairs])
    found["calibration error"] = 100 * _calibration_error(confidence[in_scope], right)
    if any("+" in (gold.intent or "") for gold in test):
        parts = [[set(str(one.intent).split("+")) for one in pair] for pair in pairs]
        found["intent, any part"] = 100 * mean(bool(gold & guess) for gold, guess in parts)
    if not in_scope.all():
        found["AUROC"] = 100 * roc_auc_score(in_scope, confidence)
        found["out of scope falls back"] = 100 * np.mean(confidence[~in_scope] < FALLBACK_THRESHOLD)
        found["in scope falls back"] = 100 * np.mean(confidence[in_scope] < FALLBACK_THRESHOLD)
    found["train s"] = trial.training.seconds
    found["train CPU s"] = trial.training.cpu_seconds
    found["peak MB"] = trial.training.peak_megabytes or 0
    found["archive MB"] = trial.training.archive_megabytes
    found["parse ms"] = median(prediction.milliseconds for prediction in trial.predictions)
    return found


def _calibration_error(confidence: np.ndarray, right: np.ndarray) -> float:
    """The mean gap between confidence and accuracy, over ten bins."""
    bins = np.minimum(confidence * 10, 9).astype(int)
    return np.abs(np.bincount(bins, confidence - right)).sum() / len(right)


def main() -> None:
    """Print one line of figures for each suite."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("suites", nargs="*", help=f"of {[*SUITES, *LANGUAGES]}; default: all")
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--pipeline", choices=NAMES, default="openslot")
    parser.add_argument("--set", action="append", default=[], metavar="OPTION=VALUE")
    arguments = parser.parse_args()
    configure_structlog(logging.WARNING)
    options = {k: yaml.safe_load(v) for k, v in (pair.split("=") for pair in arguments.set)}

    for name in arguments.suites or [*SUITES, *LANGUAGES]:
        language = name[:2] if name in LANGUAGES else "en"
        suite = language_suite(name) if name in LANGUAGES else load_suite(name, arguments.data)
        runs, intents = [], len({example.intent for example in suite.train}) > 1
        for seed in range(arguments.seeds):
            steps = pipeline(arguments.pipeline, language, intents, random_seed=seed, **options)
            with tempfile.TemporaryDirectory() as folder:
                config = {"language": language, "pipeline": steps}
                trial = run_trial(config, suite.train, suite.test, Path(folder))
            runs.append(figures(trial, suite.test, suite.train))
        cells = []
        for figure in runs[0]:
            values = [run[figure] for run in runs]
            spread = f" ({min(values):.2f} to {max(values):.2f})" if len(runs) > 1 else ""
            cells.append(f"{figure} {mean(values):.2f}{spread}")
        print(name, arguments.pipeline, *arguments.set, "|", " | ".join(cells), flush=True)


if __name__ == "__main__":
    main()

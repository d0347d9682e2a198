"""Run a command and write what it cost: `python measure.py REPORT COMMAND...`.

A process inherits its parent's peak memory as a floor for its own. So a caller that has loaded
TensorFlow starts this small script, and the script starts the command.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path


def _peak_megabytes() -> float | None:
    if sys.platform == "win32":
        return None
    import resource

    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * unit / 1e6


def main(report: str, *command: str) -> int:
    started = time.perf_counter()
    status = subprocess.call(command)
    times = os.times()
    cost = {
        "seconds": time.perf_counter() - started,
        "cpu_seconds": times.children_user + times.children_system,
        "peak_megabytes": _peak_megabytes(),
    }
    Path(report).write_text(json.dumps(cost), encoding="utf-8")
    return status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))

"""Figures for `KeyResolver`.

    python -m benchmarks.resolver DATA_FOLDER [keys] [catalogue] [scale] [ablations] [values]

With no suite named, it runs `keys` and `catalogue`.
"""

import argparse
from importlib import import_module
from pathlib import Path

SUITES = ("keys", "catalogue", "scale", "ablations", "values")


def main() -> None:
    parser = argparse.ArgumentParser(description="Print the figures of KeyResolver.")
    parser.add_argument("data", type=Path, help="folder with the public data sets")
    parser.add_argument("suites", nargs="*", help=f"any of {', '.join(SUITES)}")
    parser.add_argument("--archive", type=Path, help="catalogue: an extractor trained on snips-700")
    parser.add_argument(
        "--split", default="test", choices=["dev", "test"], help="catalogue, values"
    )
    parser.add_argument("--records", type=int, nargs="+", default=[10_000, 100_000, 1_000_000])
    parser.add_argument("--steps", type=int, default=2000, help="ablations: steps of each training")
    arguments = parser.parse_args()
    if unknown := set(arguments.suites) - set(SUITES):
        parser.error(f"no suite is called {', '.join(unknown)}")
    for suite in arguments.suites or SUITES[:2]:
        print(f"\n## {suite}\n", flush=True)
        # Imported on demand: `catalogue` loads Rasa, and `ablations` torch.
        import_module(f"benchmarks.resolver_{suite}").run(arguments)


if __name__ == "__main__":
    main()

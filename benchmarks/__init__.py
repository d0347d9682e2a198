"""Benchmarks. Run each module as `python -m benchmarks.NAME DATA_FOLDER`."""

"""Rebuilds the shipped carryover model: `python -m pretraining.carryover DATA_FOLDER`."""

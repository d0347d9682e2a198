"""Scripts that rebuild the shipped weights: `python -m pretraining.NAME DATA_FOLDER`."""

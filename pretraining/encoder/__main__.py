"""Rebuilds the shipped dialogue encoder, in about 50 minutes of one core that has bfloat16.

The key model and the carryover model read its vectors, so rebuild them afterwards, in that order.
"""

import argparse
from dataclasses import asdict
from pathlib import Path

from pretraining.encoder.mixture import Mixture
from pretraining.encoder.training import Student, train
from rasa_openslot.storage import write_arrays, write_json
from rasa_openslot.text.checkpoint import ORIGINAL_ENCODER, Checkpoint
from rasa_openslot.text.dialogue import SHIPPED
from rasa_openslot.text.frozen import FrozenEncoder
from rasa_openslot.text.transformer import load_transformer

STEPS = 4750


def ship(student: Student, original: Checkpoint, folder: Path) -> None:
    """Write the folder that `DialogueEncoder` and `FrozenEncoder` read."""
    folder.mkdir(parents=True, exist_ok=True)
    frozen = FrozenEncoder.of(student.encoder, original)
    frozen.save_network(folder)
    shape = asdict(student.encoder.shape)
    write_json(folder / "encoder.json", {"digest": frozen.digest, "shape": shape})
    heads = student.cue_heads.state_dict()
    write_arrays(folder / "cues.safetensors", {name: heads[name].numpy() for name in heads})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds the public data sets")
    parser.add_argument("checkpoint", type=Path, help="a file to save progress in, and resume from")
    parser.add_argument("--steps", type=int, default=STEPS)
    parser.add_argument("--output", type=Path, default=SHIPPED)
    arguments = parser.parse_args()
    original = Checkpoint.find(ORIGINAL_ENCODER)
    encoder, tokenizer = load_transformer(original), original.tokenizer()
    mixture = Mixture(arguments.data, tokenizer)
    student = train(encoder, tokenizer, mixture, arguments.steps, arguments.checkpoint)
    ship(student, original, arguments.output)


if __name__ == "__main__":
    main()

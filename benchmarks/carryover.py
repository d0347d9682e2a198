"""Accuracy of `CarryoverPolicy`: `python -m benchmarks.carryover DATA_FOLDER [SUITE ...]`."""

import argparse
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from benchmarks.carryover_conversations import read_conversations
from benchmarks.carryover_scores import Answer, Tracker, answers, figures, interval, model_tracker
from pretraining import multiwoz, sgd
from pretraining.carryover import multiwoz_scripts, sgd_scripts
from pretraining.carryover.sgd_scripts import Bot, Naming
from rasa_openslot.carryover.model.decider import NETWORK, SHIPPED, CarryoverModel
from rasa_openslot.carryover.situation import Slot
from rasa_openslot.resolution.model import KeyModel
from rasa_openslot.runtime.graph import Graph
from rasa_openslot.text.frozen import FrozenEncoder

LEFT_OUT = frozenset(["Buses", "Homes", "Movies"])


class Suites:
    """Each public method prints one suite."""

    def __init__(self, data: Path, without_rasa: bool, weights: Path) -> None:
        self._sgd, self._multiwoz = data / "sgd", data / "multiwoz"
        self._without_rasa, self._weights = without_rasa or weights != SHIPPED, weights

    def carry(self) -> None:
        self._carry("carry", Naming())

    def names(self) -> None:
        self._carry("carry, slot names only", Naming(described=False))

    def reworded(self) -> None:
        for wording in range(1, sgd_scripts.WORDINGS):
            self._carry(f"carry, reworded schema {wording}", Naming(wording))

    def left_out(self) -> None:
        """A development figure, for weights from `--leave-out Buses Homes Movies`."""
        dialogues = [
            dialogue
            for dialogue in sgd.read_dialogues(self._sgd / "train")
            if not LEFT_OUT.isdisjoint(map(sgd_scripts.domain_of, dialogue["services"]))
        ]
        for title, naming in (("left out", Naming()), ("  names only", Naming(described=False))):
            bot = Bot(self._sgd, "train", naming)
            scripts = (sgd_scripts.script_of(dialogue, bot) for dialogue in dialogues[::7])
            _print_figures(title, answers(scripts, model_tracker(self._model())))

    def keep_or_drop(self) -> None:
        scripts = list(map(multiwoz_scripts.script_of, multiwoz.read_halves(self._multiwoz)[1]))
        scored = answers(scripts, self._tracker(scripts[0].slots, multiwoz_scripts.NO_INTENT))
        # The suite asks whether the slot keeps a value. The stricter line asks for the right one.
        kept = frozenset(["kept"])
        outcomes = [Answer(a.slot, a.right and kept, a.given and kept) for a in scored]
        _print_accuracy("keep-or-drop", outcomes)
        _print_accuracy("  with the right value", scored)
        _print_accuracy("  always keep", [Answer(a.slot, a.right, kept) for a in outcomes])

    def conversations(self) -> None:
        for name in ("development", "held_out"):
            scripts = read_conversations(Path(__file__).with_name(f"carryover_{name}.txt"))
            scored = answers(scripts, model_tracker(self._model()))
            _print_figures(f"conversations, {name.replace('_', ' ')}", scored)

    def table_2(self) -> None:
        from benchmarks.carryover_baselines import HardCodedMaps, Perceptron, learn_maps

        known, new = Bot(self._sgd, "train", Naming()), Bot(self._sgd, "dev", Naming())
        training, held_out = [], []
        for dialogue in sgd.read_dialogues(self._sgd / "train"):
            if len(dialogue["services"]) > 1:
                part = held_out if sgd_scripts.is_held_out(dialogue) else training
                part.append(sgd_scripts.script_of(dialogue, known))
        development = [sgd_scripts.script_of(dialogue, new) for dialogue in self._dialogues]
        model, maps = self._model(), learn_maps(training)
        proposers = {
            "hard-coded maps": HardCodedMaps(maps),
            "MLP": Perceptron(maps, model.vectors),
            "key model": model.proposer,
        }
        for name, proposer in proposers.items():
            model.proposer = proposer
            tracker = model_tracker(model)
            _print_figures(f"{name}, 0% unseen", answers(held_out, tracker))
            _print_figures(f"{name}, 100% unseen", self._unseen(answers(development, tracker)))

    @cached_property
    def _dialogues(self) -> list[dict[str, Any]]:
        return [d for d in sgd.read_dialogues(self._sgd / "dev") if len(d["services"]) > 1]

    def _model(self) -> CarryoverModel:
        encoder = FrozenEncoder.fetch()
        return CarryoverModel(
            encoder, KeyModel.shipped(encoder), Graph.load(self._weights, NETWORK)
        )

    def _carry(self, title: str, naming: Naming) -> None:
        bot = Bot(self._sgd, "dev", naming)
        scripts = (sgd_scripts.script_of(dialogue, bot) for dialogue in self._dialogues)
        scored = answers(scripts, self._tracker(bot.slots(), sgd_scripts.NO_INTENT))
        _print_figures(title, scored)
        _print_figures("  unseen services", self._unseen(scored))

    def _unseen(self, scored: list[Answer]) -> list[Answer]:
        schema = sgd.read_schema(self._sgd / "train" / "schema.json")
        seen = tuple(f"{service['service_name'].lower()}_" for service in schema)
        return [answer for answer in scored if not answer.slot.startswith(seen)]

    def _tracker(self, slots: Mapping[str, Slot], other_intent: str) -> Tracker:
        if self._without_rasa:
            return model_tracker(self._model())
        from benchmarks.carryover_agent import agent_tracker

        return agent_tracker(slots, other_intent)


def _print_figures(title: str, scored: list[Answer]) -> None:
    cells = "  ".join(f"{name} {value:5.1f}" for name, value in figures(scored).items())
    values = sum(bool(answer.right) for answer in scored)
    print(f"{title:32}{cells}  ({len(scored)} slots, {values} values)", flush=True)


def _print_accuracy(title: str, scored: list[Answer]) -> None:
    accuracy, (low, high) = figures(scored)["accuracy"], interval(scored)
    print(f"{title:32}accuracy {accuracy:5.1f}  ({low:.1f} to {high:.1f}, {len(scored)} cases)")


def main() -> None:
    suites: dict[str, Callable[[Suites], None]] = {
        name.replace("_", "-"): method for name, method in vars(Suites).items() if name[0] != "_"
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds sgd/ and multiwoz/")
    parser.add_argument("suites", nargs="*", help=f"any of {', '.join(suites)}")
    parser.add_argument("--without-rasa", action="store_true", help="call the model directly")
    parser.add_argument("--weights", type=Path, default=SHIPPED, help="others, without Rasa")
    arguments = parser.parse_args()
    if unknown := set(arguments.suites) - suites.keys():
        parser.error(f"unknown suite {min(unknown)}; choose from {', '.join(suites)}")
    runner = Suites(arguments.data.resolve(), arguments.without_rasa, arguments.weights)
    for name in arguments.suites or [name for name in suites if name != "left-out"]:
        suites[name](runner)


if __name__ == "__main__":
    main()

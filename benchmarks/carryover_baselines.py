"""The paper's two other ways to propose candidates (de Wynter and Mathias, section 3.1)."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cache

import numpy as np
from sklearn.neural_network import MLPClassifier

from pretraining.carryover.scripts import Script, labels, replay
from rasa_openslot.carryover.model.candidates import Candidate
from rasa_openslot.carryover.model.naming import spoken
from rasa_openslot.carryover.model.profiles import TextVectors
from rasa_openslot.carryover.situation import Target

Pair = tuple[str, str]  # the names of a target and of a source


def learn_maps(scripts: Iterable[Script]) -> dict[Pair, bool]:
    """For each pair of slots that met, whether it mostly carried: what an author would write."""
    met: Counter[Pair] = Counter()
    carried: Counter[Pair] = Counter()
    for script in scripts:
        for example in replay(script):
            held = [source for source in example.situation.sources if not source.cleared]
            for target in example.step.scored:
                for source in held:
                    met[target, source.slot.name] += 1
                    right = labels(source.value) & example.step.right[target]
                    carried[target, source.slot.name] += bool(right)
    return {pair: 2 * carried[pair] > count for pair, count in met.items()}


class PairProposer:
    """Proposes a value from the two slots' names alone."""

    def fits(self, target: str, source: str) -> bool:
        raise NotImplementedError

    def __call__(self, targets: Sequence[Target], candidates: Sequence[Candidate]) -> np.ndarray:
        return np.array(
            [[self.fits(t.slot.name, c.source.slot.name) for c in candidates] for t in targets]
        )


class HardCodedMaps(PairProposer):
    """A table of pairs. It ignores the service, so `city` of a new service is still `city`."""

    def __init__(self, maps: Mapping[Pair, bool]) -> None:
        self._pairs = {tuple(map(_without_service, pair)) for pair, fits in maps.items() if fits}

    def fits(self, target: str, source: str) -> bool:
        return (_without_service(target), _without_service(source)) in self._pairs


class Perceptron(PairProposer):
    """The paper's Figure 2: an MLP over two slots' vectors, trained on the table of pairs."""

    def __init__(self, maps: Mapping[Pair, bool], vectors: TextVectors) -> None:
        self._vectors = vectors
        copies = len(maps) // sum(maps.values()) // 2  # Few pairs carry.
        pairs = [*maps, *(pair for pair, fits in maps.items() if fits for _ in range(copies))]
        self._network = MLPClassifier((64,), learning_rate_init=3e-3, tol=1e-3, random_state=0)
        self._network.fit([self._input(*pair) for pair in pairs], [maps[pair] for pair in pairs])
        self.fits = cache(self.fits)

    def fits(self, target: str, source: str) -> bool:
        return bool(self._network.predict([self._input(target, source)])[0])

    def _input(self, *names: str) -> np.ndarray:
        return self._vectors(list(map(spoken, names))).ravel()


def _without_service(name: str) -> str:
    return name.split("_", 2)[2]

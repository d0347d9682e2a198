"""The carryover model as the policy calls it."""

import logging
import shutil
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from rasa_openslot.carryover.model.adaptation import Lesson, fit_offsets, pair_name
from rasa_openslot.carryover.model.candidates import (
    Candidate,
    KeyProposer,
    Proposer,
    gather,
    permitted,
)
from rasa_openslot.carryover.model.decoding import Judgement, decode
from rasa_openslot.carryover.model.features import featurize
from rasa_openslot.carryover.model.keys import ValueKeys
from rasa_openslot.carryover.model.labels import Cue
from rasa_openslot.carryover.model.naming import value_words
from rasa_openslot.carryover.model.profiles import TextVectors, profile_of
from rasa_openslot.carryover.situation import (
    Decision,
    LabelledSituation,
    Situation,
    Slot,
    Source,
    Target,
)
from rasa_openslot.resolution.model import KeyModel
from rasa_openslot.runtime.graph import Graph
from rasa_openslot.storage import read_json, write_json
from rasa_openslot.text.frozen import FrozenEncoder

logger = logging.getLogger(__name__)

SHIPPED = Path(__file__).parent / "data"
NETWORK = "carryover"
_FOLDER = "carryover_model"
_SETTINGS = "carryover.json"
_LICENCE = "carryover.LICENSE"
_BLIND_SCORE = 4.0
# Answering for the old city when the user named a new one is far worse than asking.
_MISSED_VALUE_WEIGHT = 6


class CarryoverModel:
    """Decides which values a turn keeps, carries or drops.

    Without a `network`, as for a language or an encoder that it was not trained on, the model
    reads no message. It then keeps what Rasa would, empties a form that starts anew, and carries
    only on a turn without words, between slots that labelled stories link.
    """

    def __init__(
        self,
        encoder: FrozenEncoder,
        key_model: KeyModel,
        network: Graph | None,
        offsets: Mapping[str, float] | None = None,
    ) -> None:
        self.vectors = TextVectors(encoder)
        self.keys = ValueKeys(key_model)
        self.proposer: Proposer = KeyProposer(self.vectors)
        self._network = network
        self._offsets = dict(offsets or {})

    @classmethod
    def shipped(cls, encoder: FrozenEncoder, language: str = "en") -> "CarryoverModel":
        """The package's model. Call this at training time, and keep the result with `save`."""
        key_model = KeyModel.shipped(encoder, language)
        if key_model.has_network:  # Both networks were trained on English, over the same encoder.
            return cls(encoder, key_model, Graph.load(SHIPPED, NETWORK))
        logger.warning(
            "The carryover model reads English, with `pretrained: auto`. For this bot "
            "it carries a value only where a labelled story says so, and drops one only when a "
            "form starts anew or its lifetime ends."
        )
        return cls(encoder, key_model, None)

    def save(self, folder: Path) -> None:
        """Write all but the encoder into subfolders of `folder`."""
        target = folder / _FOLDER
        target.mkdir(parents=True, exist_ok=True)
        self.keys.model.save(target)
        if self._network:
            self._network.save(target, NETWORK)
            shutil.copyfile(SHIPPED / _LICENCE, target / _LICENCE)
        write_json(target / _SETTINGS, {"network": bool(self._network), "offsets": self._offsets})

    @classmethod
    def load(cls, folder: Path, encoder: FrozenEncoder) -> "CarryoverModel":
        """Read what `save` wrote."""
        source = folder / _FOLDER
        settings = read_json(source / _SETTINGS)
        network = Graph.load(source, NETWORK) if settings["network"] else None
        return cls(encoder, KeyModel.load(source, encoder), network, settings["offsets"])

    def prepare(self, slots: Iterable[Slot]) -> None:
        """Embed the slots and start the runtime now, so that no turn pays for it."""
        if self._network:
            self.vectors([text for slot in slots for text in profile_of(slot).texts])
            self.keys.prepare()
            source = Source(Slot("day"), "today", age=1)
            self.decide(Situation("the same day", "", (Target(Slot("date")),), (source,)))

    def decide(self, situation: Situation) -> list[Decision]:
        """One decision for each target, in order."""
        if not situation.targets:
            return []
        judgement = self._judge(situation)
        if self._offsets:
            pairs = _pair_names(situation, judgement.candidates)
            offsets = [[self._offsets.get(pair, 0.0) for pair in row] for row in pairs]
            judgement = replace(judgement, scores=judgement.scores + offsets)
        return decode(situation, judgement)

    def adapt(self, labelled: Sequence[LabelledSituation]) -> "CarryoverModel":
        """A model whose priors follow the labels. What a message rejects stays rejected."""
        lessons = [lesson for example in labelled for lesson in self._lessons(example)]
        offsets = fit_offsets(lessons, self._offsets)
        return CarryoverModel(self.vectors.encoder, self.keys.model, self._network, offsets)

    def _lessons(self, example: LabelledSituation) -> Iterable[Lesson]:
        situation = example.situation
        if not situation.targets:
            return
        judgement = self._judge(situation)
        pairs = _pair_names(situation, judgement.candidates)
        for row, target in enumerate(situation.targets):
            if target.slot.name not in example.values:
                continue
            value = example.values[target.slot.name]
            words = None if value is None else value_words(value)
            columns = np.flatnonzero(np.isfinite(judgement.scores[row]))
            right = np.array([judgement.candidates[c].words == words for c in columns], dtype=bool)
            # A drop that the words explain says nothing about the prior.
            rejected = judgement.unopposed[row] < 0.5
            if right.any() or (value is None and not rejected):
                yield Lesson(
                    [pairs[row][c] for c in columns], judgement.scores[row, columns], right
                )

    def _judge(self, situation: Situation) -> Judgement:
        targets = situation.targets
        candidates = gather(situation, self.vectors, self.keys)
        cues = np.zeros((len(targets), len(Cue)))
        if not candidates:
            return Judgement(candidates, np.zeros((len(targets), 0)), cues)
        if self._network:
            features = featurize(situation, candidates, self.vectors)
            scores, logits = (out[0] for out in self._network.run(**features.inputs()))
            scores = scores[:, : len(candidates)].astype(float)
            logits[:, Cue.NEW] += np.log(_MISSED_VALUE_WEIGHT)
            cues = np.exp(logits - np.logaddexp.reduce(logits, axis=1, keepdims=True))
            unread = features.truncated
        else:
            stays = [[c.is_current(t) and not t.rerun for c in candidates] for t in targets]
            scores = np.where(stays, _BLIND_SCORE, -2 * _BLIND_SCORE)
            unread = bool(situation.message.strip())
        if unread:
            cues[:, Cue.FOREIGN] = 1.0
        proposed = self.proposer(targets, candidates)
        if self._offsets:
            pairs = _pair_names(situation, candidates)
            proposed |= np.array([[pair in self._offsets for pair in row] for row in pairs])
        allowed = permitted(targets, candidates, proposed)
        return Judgement(candidates, np.where(allowed, scores, -np.inf), cues)


def _pair_names(situation: Situation, candidates: Sequence[Candidate]) -> list[list[str]]:
    return [[pair_name(situation, t, c) for c in candidates] for t in situation.targets]

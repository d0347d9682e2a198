"""What the dialogue encoder's cues mean for one bot, found by counting in its examples."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from rasa_openslot.tagging.cue_reader import Cues
from rasa_openslot.tagging.labels import OUTSIDE, TagSet
from rasa_openslot.text.cues import NO_VALUES, WORD_CUE_SIZES, WORD_CUES

_TYPES, _DIRECTIONS = len(WORD_CUES["type"]), len(WORD_CUES["direction"])
NEGATION_PENALTY = 10.0
REFUSING_SHARE = 0.25  # of an intent's examples say no
LEAST_CHANCE = 1e-4
DROPOUT = 0.5
# Counts that are assumed before any example: of each role, each entity, and of no value.
_ROLE, _ENTITY, _OUTSIDE, _OUTSIDE_IF_NO_VALUE = 0.1, 0.02, 0.3, 100


class CuePrior(nn.Module):
    """A tagger that needs no training, whose scores the network then corrects.

    A word's cues put it in one of a few states, such as "begins a date that is an end", and the
    bot's examples say which tags each state has. So a wording that only the encoder has seen gets
    the tag of its kind, and `the same day` gets none.
    """

    tags_of_state: Tensor
    negation: Tensor

    def __init__(self, tags: TagSet, classes: int) -> None:
        super().__init__()
        self._tags = tags
        self.register_buffer("tags_of_state", torch.ones(_TYPES * _DIRECTIONS * 2, len(tags)))
        self.register_buffer("negation", torch.zeros(classes))
        self.gain = nn.Parameter(torch.tensor(1.0))

    def forward(self, cues: Cues) -> tuple[Tensor, Tensor]:
        """Scores for the classes `[B, classes]` and for the tags `[B, T, L]`."""
        scores = self.gain * (_states(cues.words) @ self.tags_of_state + LEAST_CHANCE).log()
        if self.training:  # The network must also manage without, or it learns only the exceptions.
            scores = scores * (torch.rand_like(scores[:, :1, :1]) > DROPOUT)
        return cues.act("negate")[:, None] * self.negation, scores

    def count_tags(self, cues: Tensor, tags: Tensor) -> None:
        """Learn from the examples' words, given as `[words, cues]` and `[words]`."""
        kinds = self._tags.kinds
        counts = torch.zeros(self.tags_of_state.shape)
        for some_cues, some_tags in zip(cues.split(4096), tags.split(4096), strict=True):
            counts.index_add_(1, some_tags, _states(some_cues[None])[0].T)
        counts = counts.view(_TYPES, _DIRECTIONS, 2, -1)
        # A state that the examples seldom show is judged by its type, direction and edge apart.
        of_kind = counts[..., 1::2] + counts[..., 2::2]
        entities = torch.tensor([[float(a.entity == b.entity) for a in kinds] for b in kinds])
        entities = entities.view(len(kinds), len(kinds))
        by_direction = of_kind[len(NO_VALUES) :].sum((0, 2)) + _ROLE
        role_share = by_direction / (by_direction @ entities)
        by_type = of_kind.sum((1, 2)) @ entities
        inside = (by_type[:, None] + _ENTITY) * role_share
        outside = counts[..., OUTSIDE].sum((1, 2)) + _OUTSIDE
        outside[: len(NO_VALUES)] += _OUTSIDE_IF_NO_VALUE
        guess = torch.zeros_like(counts)
        guess[..., OUTSIDE] = outside[:, None, None]
        guess[:, :, 0, 1::2] = guess[:, :, 1, 2::2] = inside
        smoothed = counts + functional.normalize(guess, p=1, dim=3)
        self.tags_of_state.copy_(functional.normalize(smoothed, p=1, dim=3).flatten(0, 2))

    def count_negations(self, negates: Tensor, denies: Tensor, intents: Tensor) -> None:
        """A negated request has none of the intents, but for those whose examples refuse."""
        for intent in intents[intents >= 0].unique():
            own = intents == intent
            refuses = negates[own].max() > 0.5 or denies[own].mean() > REFUSING_SHARE
            self.negation[intent] = 0 if refuses else -NEGATION_PENALTY


def _states(cues: Tensor) -> Tensor:
    """`[B, T, types * directions * 2]`. The last factor is whether a word continues a value."""
    types, edges, directions, _ = cues.split(WORD_CUE_SIZES, dim=2)
    continues = torch.stack([edges[..., :2].sum(2), edges[..., 2:].sum(2)], dim=2)
    pairs = (directions.unsqueeze(3) * continues.unsqueeze(2)).flatten(2)
    return (types.unsqueeze(3) * pairs.unsqueeze(2)).flatten(2)

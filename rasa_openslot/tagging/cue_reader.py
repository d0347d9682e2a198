"""The dialogue encoder's cues, from layers of their own that fine-tuning does not change."""

import copy
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from rasa_openslot.text.cue_heads import CUE_LAYER, CueHeads
from rasa_openslot.text.cues import ACTS, WORD_CUE_SIZES
from rasa_openslot.text.transformer import Packing, Transformer


class Cues(NamedTuple):
    """Probabilities."""

    words: Tensor  # [B, T, choices of all word cues]
    acts: Tensor  # [B, acts]

    def act(self, name: str) -> Tensor:
        """`[B]`."""
        return self.acts[:, ACTS.index(name)]


class CueReader(nn.Module):
    """Goes on from the encoder's `shared` lowest layers, which must be frozen."""

    def __init__(self, encoder: Transformer, shared: int) -> None:
        super().__init__()
        self.layers = nn.ModuleList(copy.deepcopy(list(encoder.layers)[shared:CUE_LAYER]))
        self.heads = CueHeads(encoder.shape.width)
        self.requires_grad_(False)

    def forward(self, pieces: Tensor, bias: Tensor | None, packing: Packing | None) -> Tensor:
        """The vectors that the heads read."""
        for layer in self.layers.eval():
            pieces = layer(pieces, bias, packing)
        return pieces

    def cues(self, words: Tensor, pieces: Tensor, packing: Packing | None) -> Cues:
        """From those vectors, by word `[B, T, width]` and by piece `[pieces, width]`."""
        scores = self.heads.words(words).split(WORD_CUE_SIZES, dim=2)
        by_message = pieces[None] if packing is None else functional.embedding(packing.grid, pieces)
        return Cues(
            torch.cat([choices.softmax(2) for choices in scores], dim=2),
            self.heads.act_scores(by_message).sigmoid(),
        )

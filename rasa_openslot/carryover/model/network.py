"""The decision network. Only pretraining imports this; a bot runs its exported graph.

`B` counts situations, `T` targets, `S` values, `L` words, `E` the encoder's width and `H` ours.
"""

from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.nn.functional import gelu, pad

from rasa_openslot.carryover.model.labels import KINDS, ROLES, Cue

_HIDDEN = 64
_FREE = 8
_CODE = len(KINDS) + len(ROLES) + _FREE
_POINTERS = 2
_MASKED = -1e4


def _masked_max(x: Tensor, mask: Tensor, dim: int) -> Tensor:
    return (x + (1 - mask) * _MASKED).amax(dim=dim, keepdim=True)


class SlotReader(nn.Module):
    """Reduces a slot to its kind, its role and a few free numbers.

    Decisions see slots only through this bottleneck and through cosines, which is what lets them
    hold for slots that pretraining never saw. Vectors `[B, N, 4 or 6, E]` give a code
    `[B, N, _CODE]` and the logits of kind and role.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.slot = nn.Linear(4 * width, _HIDDEN)
        self.value = nn.Linear(2 * width, _HIDDEN, bias=False)
        self.out = nn.Linear(_HIDDEN, _CODE)
        self.dropout = nn.Dropout(0.15)
        self.free_dropout = nn.Dropout1d(0.3)

    def forward(self, vectors: Tensor, with_value: bool) -> tuple[Tensor, Tensor]:
        hidden = self.slot(vectors[:, :, :4].flatten(2))
        if with_value:
            hidden = hidden + self.value(vectors[:, :, 4:].flatten(2))
        logits = self.out(self.dropout(gelu(4 * hidden)))
        kind, role, free = logits.split([len(KINDS), len(ROLES), _FREE], dim=-1)
        code = [2 * kind.softmax(-1), 2 * role.softmax(-1), self.free_dropout(free.tanh())]
        return torch.cat(code, dim=-1), logits[..., :-_FREE]


class MessageReader(nn.Module):
    """Reads the message once for each target, with two convolutions over its words.

    Gives a summary `[B, T, H]`, and pointers `[B, T, _POINTERS, L]` to the words that say where
    the value should come from.
    """

    def __init__(self, width: int, word_flags: int, word_matches: int) -> None:
        super().__init__()
        self.word = nn.Linear(width, _HIDDEN)
        self.flags = nn.Linear(word_flags, _HIDDEN)
        self.matches = nn.Linear(word_matches, _HIDDEN)
        self.modulation = nn.Linear(_CODE, 2 * _HIDDEN)
        self.windows = nn.ModuleList(nn.Linear(3 * _HIDDEN, _HIDDEN) for _ in range(2))
        self.pointers = nn.Linear(_HIDDEN, _POINTERS)
        self.dropout = nn.Dropout(0.15)

    def forward(
        self, vectors: Tensor, flags: Tensor, matches: Tensor, code: Tensor
    ) -> tuple[Tensor, Tensor]:
        mask = flags[:, None, :, :1]
        words = self.dropout(8 * self.word(vectors)) + self.flags(flags)
        scale, shift = self.modulation(code)[:, :, None].chunk(2, dim=-1)
        x = gelu((words[:, None] + self.matches(matches)) * (1 + scale) + shift) * mask
        for step, window in enumerate(self.windows, 1):
            before = pad(x, (0, 0, step, 0))[:, :, :-step]
            after = pad(x, (0, 0, 0, step))[:, :, step:]
            x = (x + gelu(window(torch.cat([before, x, after], dim=-1)))) * mask
        pointers = (self.pointers(x) + (1 - mask) * _MASKED).softmax(dim=2)
        return _masked_max(x, mask, dim=2).squeeze(2), pointers.transpose(2, 3)


class JointLayer(nn.Module):
    """Lets each pair `[B, T, S, H]` see its rivals: other values, and other targets.

    Naik et al. (2018) judge each candidate alone; Chen et al. (2019) judge them together.
    """

    def __init__(self) -> None:
        super().__init__()
        self.own = nn.Linear(_HIDDEN, _HIDDEN)
        self.other_values = nn.Linear(_HIDDEN, _HIDDEN, bias=False)
        self.other_targets = nn.Linear(_HIDDEN, _HIDDEN, bias=False)
        self.out = nn.Linear(_HIDDEN, _HIDDEN)

    def forward(self, pairs: Tensor, target_mask: Tensor, value_mask: Tensor) -> Tensor:
        values = self.other_values(_masked_max(pairs, value_mask, dim=2))
        targets = self.other_targets(_masked_max(pairs, target_mask, dim=1))
        return pairs + self.out(gelu(self.own(pairs) + values + targets))


class CarryoverNetwork(nn.Module):
    """Scores each value for each target, against a score of 0 for leaving the target empty.

    Gives scores `[B, T, S]`, cue logits `[B, T, len(Cue)]`, and the kind and role logits of
    targets and of values. `sizes` holds the last dimension of each input.
    """

    def __init__(self, sizes: Mapping[str, int]) -> None:
        super().__init__()
        width = sizes["word_vectors"]
        self.slots = SlotReader(width)
        self.message = MessageReader(width, sizes["words"], sizes["target_words"])
        self.target = nn.Linear(_HIDDEN + _CODE + sizes["targets"], _HIDDEN)
        self.cues = nn.Linear(_HIDDEN, len(Cue))
        self.from_target = nn.Linear(_HIDDEN + _CODE + sizes["targets"], _HIDDEN)
        self.from_value = nn.Linear(_CODE + sizes["values"], _HIDDEN)
        pointed = (_POINTERS + 1) * sizes["value_words"]
        self.from_pair = nn.Linear(sizes["pairs"] + pointed + _CODE + 1, _HIDDEN)
        self.layers = nn.ModuleList(JointLayer() for _ in range(2))
        self.score = nn.Linear(_HIDDEN, 1)
        self.dropout = nn.Dropout(0.1)

    def forward(
        self,
        word_vectors: Tensor,
        words: Tensor,
        target_vectors: Tensor,
        targets: Tensor,
        target_words: Tensor,
        value_vectors: Tensor,
        values: Tensor,
        value_words: Tensor,
        pairs: Tensor,
    ) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        target_code, target_classes = self.slots(target_vectors, with_value=False)
        value_code, value_classes = self.slots(value_vectors, with_value=True)
        summary, pointers = self.message(word_vectors, words, target_words, target_code)
        reading = gelu(self.target(torch.cat([self.dropout(summary), target_code, targets], -1)))

        pointed = torch.einsum("btpl,bslk->btspk", pointers, value_words).flatten(3)
        anywhere = _masked_max(value_words, words[:, None, :, :1], dim=2).transpose(1, 2)
        agreement = target_code[:, :, None] * value_code[:, None] / 2
        same_kind = agreement[..., : len(KINDS)].sum(dim=-1, keepdim=True)
        evidence = [pairs, pointed, anywhere + 0 * same_kind, agreement, same_kind]
        x = gelu(
            self.from_pair(torch.cat(evidence, dim=-1))
            + self.from_target(torch.cat([reading, target_code, targets], dim=-1))[:, :, None]
            + self.from_value(torch.cat([value_code, values], dim=-1))[:, None]
        )
        for layer in self.layers:
            x = layer(x, targets[:, :, None, :1], values[:, None, :, :1])
        return self.score(x).squeeze(-1), self.cues(reading), target_classes, value_classes

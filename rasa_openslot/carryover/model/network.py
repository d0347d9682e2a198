"""The decision network. Only pretraining imports this; a bot runs its exported graph.

`B` counts situations, `T` targets, `S` values, `L` words, `E` the encoder's width and `H` ours.
"""

from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.nn.functional import dropout, gelu, pad

from rasa_openslot.carryover.model.labels import KINDS, ROLES, Cue

_HIDDEN = 64
_FREE = 8
_CODE = len(KINDS) + len(ROLES) + _FREE
_POINTERS = 2
_MASKED = -1e4
_CHANNEL_DROPOUT = 0.15


def _masked_max(x: Tensor, mask: Tensor, dim: int) -> Tensor:
    return (x + (1 - mask) * _MASKED).amax(dim=dim, keepdim=True)


def _with_cosines(features: Tensor, nouns: Tensor, *others: Tensor) -> Tensor:
    """`[B, N, M, F]`, and the cosines of nouns `[B, N, E]` with each of `others`, `[B, M, E]`."""
    cosines = [2 * (nouns @ other.transpose(1, 2))[..., None] for other in others]
    return torch.cat([features, *cosines], dim=-1)


def _without_channels(vectors: Tensor, training: bool) -> Tensor:
    """Dropout of the encoder's channels, the same ones throughout a situation."""
    if not training:
        return vectors
    kept = vectors.new_ones(len(vectors), *[1] * (vectors.dim() - 2), vectors.shape[-1])
    return vectors * dropout(kept, _CHANNEL_DROPOUT)


class SlotReader(nn.Module):
    """Reduces a slot to its kind, its role and a few free numbers.

    Decisions see slots only through this bottleneck and through cosines, which is what lets them
    hold for slots that pretraining never saw. Nouns `[B, N, E]` and the other texts' vectors
    `[B, N, 4 or 6, E]` give a code `[B, N, _CODE]` and the logits of kind and role.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.noun = nn.Linear(width, _HIDDEN, bias=False)
        self.slot = nn.Linear(4 * width, _HIDDEN)
        self.value = nn.Linear(2 * width, _HIDDEN, bias=False)
        self.out = nn.Linear(_HIDDEN, _CODE)
        self.dropout = nn.Dropout(0.15)
        self.free_dropout = nn.Dropout1d(0.3)

    def forward(self, nouns: Tensor, vectors: Tensor, with_value: bool) -> tuple[Tensor, Tensor]:
        nouns, vectors = (_without_channels(x, self.training) for x in (nouns, vectors))
        hidden = self.noun(nouns) + self.slot(vectors[:, :, :4].flatten(2))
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
        vectors = _without_channels(vectors, self.training)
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
        target_matches, value_matches = sizes["target_words"] + 1, sizes["value_words"] + 1
        self.message = MessageReader(width, sizes["words"] + value_matches, target_matches)
        flags = sizes["targets"] + sizes["precedents"]
        self.target = nn.Linear(_HIDDEN + _CODE + flags, _HIDDEN)
        self.cues = nn.Linear(_HIDDEN, len(Cue))
        self.meant = nn.Linear(_HIDDEN, _CODE)
        self.from_target = nn.Linear(_HIDDEN + _CODE + flags, _HIDDEN)
        self.from_value = nn.Linear(_CODE + sizes["values"] + sizes["links"], _HIDDEN)
        pointed = (_POINTERS + 1) * value_matches
        self.from_pair = nn.Linear(sizes["pairs"] + 2 + pointed + _CODE + 2, _HIDDEN)
        self.layers = nn.ModuleList(JointLayer() for _ in range(2))
        self.score = nn.Linear(_HIDDEN, 1)
        self.dropout = nn.Dropout(0.1)

    def forward(
        self,
        word_vectors: Tensor,
        words: Tensor,
        target_nouns: Tensor,
        target_vectors: Tensor,
        targets: Tensor,
        precedents: Tensor,
        target_words: Tensor,
        value_nouns: Tensor,
        value_vectors: Tensor,
        values: Tensor,
        links: Tensor,
        value_words: Tensor,
        pairs: Tensor,
    ) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        targets = torch.cat([targets, precedents], dim=-1)
        target_words = _with_cosines(target_words, target_nouns, word_vectors)
        value_words = _with_cosines(value_words, value_nouns, word_vectors)
        pairs = _with_cosines(pairs, target_nouns, value_nouns, value_vectors[:, :, -1])  # the key
        target_code, target_classes = self.slots(target_nouns, target_vectors, with_value=False)
        value_code, value_classes = self.slots(value_nouns, value_vectors, with_value=True)
        # "By the hotel" refers back if a hotel came up, and is a new place if none did.
        is_earlier = values[:, :, None, :1] - values[:, :, None, 1:2]
        words = torch.cat([words, (value_words * is_earlier).amax(dim=1)], dim=-1)
        summary, pointers = self.message(word_vectors, words, target_words, target_code)
        reading = gelu(self.target(torch.cat([self.dropout(summary), target_code, targets], -1)))

        pointed = torch.einsum("btpl,bslk->btspk", pointers, value_words).flatten(3)
        anywhere = _masked_max(value_words, words[:, None, :, :1], dim=2).transpose(1, 2)
        agreement = target_code[:, :, None] * value_code[:, None] / 2
        same_kind = agreement[..., : len(KINDS)].sum(dim=-1, keepdim=True)
        meant = (self.meant(reading) @ value_code.transpose(1, 2))[..., None]  # "him": a person
        evidence = [pairs, pointed, anywhere + 0 * same_kind, agreement, same_kind, meant]
        x = gelu(
            self.from_pair(torch.cat(evidence, dim=-1))
            + self.from_target(torch.cat([reading, target_code, targets], dim=-1))[:, :, None]
            + self.from_value(torch.cat([value_code, values, links], dim=-1))[:, None]
        )
        for layer in self.layers:
            x = layer(x, targets[:, :, None, :1], values[:, None, :, :1])
        return self.score(x).squeeze(-1), self.cues(reading), target_classes, value_classes

"""The paper's ideas, one module each.

Shapes use B for messages, T for words, H for a GRU's size in one direction and L for tags.
`lengths` is None when the batch is one message without padding, as it is in serving.
"""

from collections.abc import Collection

import torch
from torch import Tensor, nn
from torch.nn import functional

from rasa_openslot.runtime.training import Dropout
from rasa_openslot.tagging.gru import BiGRU
from rasa_openslot.tagging.labels import FORBIDDEN, TagSet

ATTENTION_WIDTH = 16
CHARACTER_WIDTH = 32
LABEL_WIDTH = 50
LANGUAGE_MODEL_REACH = 5


def _ends(states: Tensor, lengths: Tensor | None) -> tuple[Tensor, Tensor]:
    """The states at the first and at the last step of each sequence."""
    if lengths is None:
        return states[:, 0], states[:, -1]
    last = (lengths - 1)[:, None, None].expand(-1, 1, states.shape[2])
    return states[:, 0], states.gather(1, last)[:, 0]


class CharacterWordEncoder(nn.Module):
    """Section 3.1: a word `[words, 2H]` is the sum of a bGRU's states at its two ends."""

    def __init__(self, alphabet: int, size: int) -> None:
        super().__init__()
        self.characters = nn.Embedding(alphabet, CHARACTER_WIDTH)
        self.gru = BiGRU(CHARACTER_WIDTH, size)

    def forward(self, characters: Tensor, lengths: Tensor) -> Tensor:
        first, last = _ends(self.gru(self.characters(characters), lengths)[0], lengths)
        return first + last


class LongTermEncoder(nn.Module):
    """Eq. 4-9: short-term states h1 and long-term states h2, both `[B, T, 2H]`."""

    def __init__(self, inputs: int, size: int, dropout: float) -> None:
        super().__init__()
        self.lower = BiGRU(inputs, size)
        self.upper = BiGRU(2 * size, size)
        self.dropout = Dropout(dropout)

    def forward(self, x: Tensor, lengths: Tensor | None) -> tuple[Tensor, Tensor]:
        short_term, final = self.lower(x, lengths)
        short_term = self.dropout(short_term)
        # Eq. 8: each upper direction starts where the opposite lower one ended.
        long_term, _ = self.upper(short_term, lengths, final.flip(0))
        return short_term, self.dropout(long_term)


class LightHouseEncoding(nn.Module):
    """Eq. 14: `p = beta * |b - i| * D`, for distances `[..., T]`, as `[..., T, A]`.

    Eq. 15 only ever uses `W_p * p`, so the parameter is the product `beta * W_p * D`.
    """

    def __init__(self) -> None:
        super().__init__()
        self.step = nn.Parameter(0.1 * torch.randn(ATTENTION_WIDTH))

    def forward(self, distances: Tensor) -> Tensor:
        return distances.unsqueeze(-1) * self.step


class LongTermAttention(nn.Module):
    """Eq. 10-15: for Q queries, `[B, Q, 2H]` sums of the first layer, weighted by every layer.

    The query's term in eq. 15 is the same for all words and cancels in the softmax, so only
    the query's position matters, and all queries are computed at once. With one layer, this is
    the positional attention of eq. 16-19.
    """

    def __init__(self, width: int, layers: int, light_house: bool) -> None:
        super().__init__()
        self.keys = nn.ModuleList(nn.Linear(width, ATTENTION_WIDTH) for _ in range(layers))
        self.positions = nn.ModuleList(LightHouseEncoding() for _ in range(layers * light_house))
        self.score = nn.Parameter(torch.randn(ATTENTION_WIDTH) / ATTENTION_WIDTH**0.5)

    def forward(self, layers: list[Tensor], distances: Tensor, filled: Tensor | None) -> Tensor:
        """`distances` is `[B or 1, Q, T]`, and `filled` `[B, T]` is False in the padding."""
        scores = torch.zeros_like(distances)
        for index, key in enumerate(self.keys):
            term = key(layers[index]).unsqueeze(1)
            if self.positions:
                term = term + self.positions[index](distances)
            # tanh is 2 sigmoid - 1 up to scales that are learned, and sigmoid is quicker.
            scores = scores + (torch.sigmoid(term) * (2 * self.score)).sum(3)
        if filled is not None:
            scores = scores + ~filled.unsqueeze(1) * FORBIDDEN
        return scores.softmax(-1) @ layers[0]


class SlotDecoder(nn.Module):
    """Section 3.4, figure 2b: a bGRU over each word and its attention gives scores `[B, T, L]`."""

    traits: Tensor

    def __init__(
        self, tags: TagSet, size: int, shortcut: int, dropout: float, attention: nn.Module | None
    ) -> None:
        super().__init__()
        self.attention = attention
        self.initial = nn.Linear(4 * size, 2 * size)
        self.gru = BiGRU((4 if attention else 2) * size, size)
        self.dropout = Dropout(dropout)
        self.register_buffer("traits", torch.from_numpy(tags.traits()))
        self.trait_weights = nn.Parameter(torch.zeros(self.traits.shape[1], 2 * size + shortcut))
        self.bias = nn.Parameter(3.0 * (torch.arange(len(tags)) == 0))

    def forward(
        self, layers: list[Tensor], shortcut: Tensor, lengths: Tensor | None, filled: Tensor | None
    ) -> Tensor:
        x = layers[1]
        if self.attention:
            steps = torch.arange(x.shape[1], device=x.device).float()
            distances = (steps[None, :, None] - steps[None, None, :]).abs()
            x = torch.cat([x, self.attention(layers, distances, filled)], dim=2)
        initial = torch.tanh(self.initial(torch.cat(_ends(layers[1], lengths), dim=1)))
        states, _ = self.gru(x, lengths, torch.stack(initial.chunk(2, dim=1)))
        x = torch.cat([self.dropout(states), shortcut], dim=2)
        return functional.linear(x, self.traits @ self.trait_weights, self.bias)


class LabelFeed(nn.Module):
    """Eq. 22: the embedding o of the previous tag adds to the next tag's score, `[L, L]`.

    The paper feeds o into the decoder's GRU and decodes greedily. Fed into the output layer
    instead, it lets training and decoding weigh all sequences of tags exactly.
    """

    constraints: Tensor

    def __init__(self, tags: TagSet, unbroken: Collection[str] = ()) -> None:
        super().__init__()
        self.embedding = nn.Parameter(0.3 * torch.randn(len(tags), LABEL_WIDTH))
        self.output = nn.Parameter(torch.zeros(LABEL_WIDTH, len(tags)))
        constraints = torch.from_numpy(tags.constraints(unbroken))
        self.register_buffer("constraints", constraints, persistent=False)

    def forward(self) -> Tensor:
        transitions = self.embedding @ self.output + self.constraints
        # Only differences matter. Left free, the common level drifts until `exp` overflows.
        return transitions - transitions.max()

    def loss(self, scores: Tensor, tags: Tensor, filled: Tensor) -> Tensor:
        """`-log p(Y|X)` of each message `[B]`. A message starts as if after an outside tag."""
        transitions = self()
        previous = functional.pad(tags[:, :-1], (1, 0))
        scores = scores.log_softmax(2)
        gold = scores.gather(2, tags.unsqueeze(2)).squeeze(2) + transitions[previous, tags]
        moves = transitions.exp()
        reach, totals = moves[:1], []
        for step in scores.clamp_min(-40).exp().unbind(1):
            paths = reach * step
            totals.append(paths.sum(1, keepdim=True))
            reach = (paths / totals[-1]) @ moves
        return ((torch.cat(totals, dim=1).log() - gold.clamp_min(-40)) * filled).sum(1)


class IntentDecoder(nn.Module):
    """Section 3.4, figure 2c: one attention vector, taken from the last word, to `[B, intents]`."""

    def __init__(self, intents: int, size: int, dropout: float, attention: nn.Module | None):
        super().__init__()
        self.attention = attention
        self.query = nn.Linear(4 * size, 2 * size)
        self.hidden = nn.Linear((4 if attention else 2) * size, 2 * size)
        self.dropout = Dropout(dropout)
        self.output = nn.Linear(2 * size, intents)

    def forward(
        self, layers: list[Tensor], lengths: Tensor | None, filled: Tensor | None
    ) -> Tensor:
        x = self.query(torch.cat(_ends(layers[1], lengths), dim=1)).relu()
        if self.attention:
            steps = torch.arange(layers[0].shape[1], device=x.device).float()[None, None]
            last = steps[:, :, -1:] if lengths is None else lengths[:, None, None] - 1
            attended = self.attention(layers, (last - steps).abs(), filled)
            x = torch.cat([x, attended[:, 0]], dim=1)
        return self.output(self.dropout(self.hidden(x).relu()))


class LanguageModel(nn.Module):
    """Eq. 16-20, figure 2a: guess a removed word from five on each side. Used only in training."""

    def __init__(self, size: int, light_house: bool) -> None:
        super().__init__()
        self.gru = BiGRU(2 * size, size)
        self.attention = LongTermAttention(2 * size, 1, light_house)
        self.output = nn.Linear(2 * size, 2 * size)

    def forward(self, spelled: Tensor, word_ids: Tensor, lengths: Tensor) -> Tensor:
        """The loss, normalised over the batch's words `spelled`, which `word_ids` index."""
        reach = torch.arange(1, LANGUAGE_MODEL_REACH + 1, device=lengths.device)
        offsets = torch.cat([-reach.flip(0), reach])
        removed = (torch.rand_like(lengths.float()) * lengths).long().unsqueeze(1)
        around = removed + offsets
        filled = (around >= 0) & (around < lengths.unsqueeze(1))
        context = functional.embedding(word_ids.gather(1, around * filled), spelled)
        context = context * filled.unsqueeze(2)
        states, _ = self.gru(context, None)
        attended = self.attention([states], offsets.abs().float()[None, None], filled)
        logits = torch.tanh(self.output(attended[:, 0])) @ spelled.T
        return functional.cross_entropy(logits, word_ids.gather(1, removed)[:, 0])

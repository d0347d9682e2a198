"""The network of de Wynter and Mathias (2019). Only pretraining imports this module.

Shapes: E episodes, each of M mentions and K keys. A row is R = width + TAGS wide.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from rasa_openslot.resolution import streams
from rasa_openslot.resolution.streams import LINKS, TAGS

HEADS, HEAD_WIDTH = 8, 16
CODE_WIDTH = HEADS * HEAD_WIDTH
POINT_WIDTH = 12


class StreamEncoder(nn.Module):
    """Eq. 1: one of the three independent BiLSTMs. `[N, rows, R]` to `[N, CODE_WIDTH]`."""

    def __init__(self, width: int, focus_row: int, hidden: int = 48) -> None:
        super().__init__()
        self.width, self.focus_row = width, focus_row
        self.narrow = nn.Linear(width + TAGS, 64)
        self.lstm = nn.LSTM(64, hidden, batch_first=True, bidirectional=True)
        self.output = nn.Linear(4 * hidden + 64, CODE_WIDTH)
        self.dropout = nn.Dropout(0.3)
        for weight in self.lstm.parameters():
            if weight.dim() == 2:
                nn.init.xavier_uniform_(weight)
        # Unit vectors have small coordinates; this brings them to the scale of the tags.
        self.scale = nn.Parameter(torch.tensor([8.0] * width + [1.0] * TAGS), requires_grad=False)

    def forward(self, rows: Tensor) -> Tensor:
        present = rows[..., self.width :].sum(-1, keepdim=True).clamp(max=1)
        narrow = self.dropout(functional.linear(rows, self.narrow.weight * self.scale))
        narrow = narrow + self.narrow.bias * present
        states, _ = self.lstm(narrow)
        mean = (states * present).sum(1) / present.sum(1).clamp(min=1)
        summary = torch.cat([states[:, self.focus_row], mean, narrow[:, 0]], -1)
        return self.output(self.dropout(summary))


class MentionEncoder(nn.Module):
    """Eq. 1 for a mention: its context C and features F, to `[N, 2 * CODE_WIDTH]`."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.context = StreamEncoder(width, streams.VALUE_ROW)
        self.features = StreamEncoder(width, 0)

    def forward(self, context: Tensor, features: Tensor) -> Tensor:
        return torch.cat([self.context(context), self.features(features)], -1)


class Projection(nn.Module):
    """Eq. 2: a stream projected onto each key, as a point `[E, M, K, POINT_WIDTH]`.

    Beside the products of the codes go `facts`: products of the untrained vectors, which hold
    for any key, however unlike those of training.
    """

    def __init__(self, facts: int) -> None:
        super().__init__()
        self.mix = nn.Sequential(
            nn.Linear(HEADS + facts, 32), nn.ReLU(), nn.Linear(32, POINT_WIDTH)
        )

    def forward(self, codes: Tensor, key_codes: Tensor, facts: Tensor) -> Tensor:
        pairs = codes[:, :, None] * key_codes[:, None]
        by_head = torch.stack([head.mean(-1) for head in pairs.split(HEAD_WIDTH, -1)], -1)
        return self.mix(torch.cat([by_head * HEAD_WIDTH**0.5, facts], -1))


class ConvexPotential(nn.Module):
    """P of eq. 3, `[..., POINT_WIDTH]` to `[...]`.

    It is convex, as a divergence requires: each layer adds a linear map of the input to
    non-negative multiples of the layer before, under a convex and rising activation.
    """

    def __init__(self, depth: int = 3, width: int = 24) -> None:
        super().__init__()
        layers = [nn.Linear(POINT_WIDTH, width) for _ in range(depth)]
        self.direct = nn.ModuleList(layers)
        self.onward = nn.ParameterList(torch.rand(width, width) / width for _ in range(depth - 1))
        self.last = nn.Parameter(torch.full((width,), 4 / width))
        for layer in layers:
            nn.init.orthogonal_(layer.weight)

    def forward(self, point: Tensor) -> Tensor:
        first, *others = self.direct
        hidden = functional.softplus(first(point))
        for direct, onward in zip(others, self.onward, strict=True):
            hidden = functional.softplus(direct(point) + hidden @ onward.abs())
        return (hidden * self.last.abs()).sum(-1)


class BregmanDivergence(nn.Module):
    """Eq. 3: B(x, y) = P(x) - P(y) - <x - y, slope of P at y>, `[..., POINT_WIDTH]` to `[...]`.

    The inner product is one symmetric difference quotient, at y and along x - y. That chord of a
    convex P is never steeper than the one from y to x, so B is non-negative for any step up to 1.
    """

    def __init__(self, step: float = 0.05) -> None:
        super().__init__()
        self.step = step
        self.potential = ConvexPotential()

    def forward(self, x: Tensor, y: Tensor) -> Tensor:
        nudge = self.step * (x - y)
        at = self.potential(torch.stack([x, y, y + nudge, y - nudge]))
        return at[0] - at[1] - (at[2] - at[3]) / (2 * self.step)


class SquaredEuclidean(nn.Module):
    """The fixed distance with which appendix C compares the learned one."""

    def forward(self, x: Tensor, y: Tensor) -> Tensor:
        return (x - y).square().mean(-1)


class Matcher(nn.Module):
    """Eq. 2 and 4, and the argument of eq. 5: each key's log-odds against none, `[E, M, K]`.

    Context and features agree on a key that neither resembles, so the divergence cannot stand
    alone. It is subtracted from how much they resemble the key.
    """

    def __init__(self, width: int, divergence: nn.Module) -> None:
        super().__init__()
        self.width = width
        self.context = Projection(facts=2 * (streams.CONTEXT_ROWS + 1))
        self.features = Projection(facts=2 * TAGS + LINKS)
        self.divergence = divergence
        self.resemblance = nn.Linear(2 * POINT_WIDTH, 1)
        self.is_value = nn.Linear(2 * CODE_WIDTH, 1)

    def forward(
        self,
        context: Tensor,  # [E, M, CONTEXT_ROWS, R]
        features: Tensor,  # [E, M, FEATURE_ROWS, R]
        codes: Tensor,  # [E, M, 2 * CODE_WIDTH]
        key_rows: Tensor,  # [E, K, 2, R]: name and description
        key_codes: Tensor,  # [E, K, CODE_WIDTH]
        links: Tensor,  # [E, M, K, LINKS]
    ) -> Tensor:
        near = self._cosines(context, key_rows)
        near = torch.cat([near, near[..., 2:].amax(-1, keepdim=True)], -1).flatten(3)
        tags = features[..., self.width :][:, :, None, None]
        related = (self._cosines(features, key_rows)[..., None] * tags).amax(-2).flatten(3)
        c = self.context(codes[..., :CODE_WIDTH], key_codes, 4 * near)
        f = self.features(codes[..., CODE_WIDTH:], key_codes, 4 * torch.cat([related, links], -1))
        resemblance = self.resemblance(torch.cat([c, f], -1))[..., 0]
        return resemblance + self.is_value(codes) - self.divergence(c, f)

    def _cosines(self, rows: Tensor, key_rows: Tensor) -> Tensor:
        """`[E, M, K, 2, rows]`."""
        probes = key_rows[..., : self.width].flatten(1, 2)
        products = rows[..., : self.width].flatten(1, 2) @ probes.transpose(1, 2)
        shape = (rows.shape[0], rows.shape[1], rows.shape[2], key_rows.shape[1], 2)
        return products.reshape(shape).permute(0, 1, 3, 4, 2)


class Threshold(nn.Module):
    """Eq. 6: the log-odds that a key of this probability is kept.

    A step has no gradient, so it is a steep logistic curve in training, and a step when served.
    """

    def __init__(self, initial: float = 0.75, softness: float = 0.1) -> None:
        super().__init__()
        self.softness = softness
        self.tau = nn.Parameter(torch.tensor(initial))

    def forward(self, probabilities: Tensor) -> Tensor:
        return (probabilities - self.tau) / self.softness


class KeyNetwork(nn.Module):
    """The whole of figure 1. Its three parts are exported apart, so that codes can be cached."""

    def __init__(self, width: int, bregman: bool = True) -> None:
        super().__init__()
        self.mentions = MentionEncoder(width)
        self.keys = StreamEncoder(width, 0)
        self.matcher = Matcher(width, BregmanDivergence() if bregman else SquaredEuclidean())
        self.threshold = Threshold()

    def forward(self, context: Tensor, features: Tensor, keys: Tensor, links: Tensor) -> Tensor:
        """`keys` is `[E, K, KEY_ROWS, R]`, and the rest is as in `Matcher`."""
        codes = self.mentions(context.flatten(0, 1), features.flatten(0, 1))
        codes = codes.unflatten(0, context.shape[:2])
        key_codes = self.keys(keys.flatten(0, 1)).unflatten(0, keys.shape[:2])
        return self.matcher(context, features, codes, keys[:, :, :2], key_codes, links)


def kl_loss(logits: Tensor, labels: Tensor) -> Tensor:
    """Eq. 5 and 7: KL(labels || softmax), over the keys and one more outcome, none of them.

    `labels` is `[..., K]`, and 1 for every key that matches the expected one.
    """
    labels = torch.cat([labels, 1 - labels.amax(-1, keepdim=True)], -1)
    expected = labels / labels.sum(-1, keepdim=True)
    predicted = functional.pad(logits, (0, 1)).log_softmax(-1)
    return functional.kl_div(predicted, expected, reduction="none").sum(-1).mean()

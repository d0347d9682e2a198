"""Trains the decision network and exports it."""

import inspect
import random

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, pad

from pretraining.carryover.batches import UNLABELLED, Batch, Corpus, batched
from rasa_openslot.carryover.model.labels import KINDS, Cue
from rasa_openslot.carryover.model.network import CarryoverNetwork
from rasa_openslot.runtime.export import export_graph
from rasa_openslot.runtime.graph import Graph

_BATCH_SIZE = 64
_PEAK_RATE = 4e-3
_WEIGHT_DECAY = 0.1
_CHANNEL_DROPOUT = 0.15
_TEXT_DROPOUT = torch.tensor([0.05, 0.05, 0.1, 0.15, 0.2, 0.1])  # for each text of a slot
_CUE_WEIGHT, _CLASS_WEIGHT = 1.5, 0.3
_INPUTS = list(inspect.signature(CarryoverNetwork.forward).parameters)[1:]


def train(corpus: Corpus, epochs: int, start: Graph | None = None) -> Graph:
    """The trained network, as a graph that gives scores and cue logits.

    With `start`, training goes on from that graph's weights, at a lower rate.
    """
    torch.manual_seed(0)
    rng = random.Random(0)
    table = torch.from_numpy(corpus.table).bfloat16()
    batches = batched(corpus.rows, _BATCH_SIZE, rng)
    sample = {name: x.float() for name, x in _inputs(batches[-1], table).items()}
    network = CarryoverNetwork({name: x.shape[-1] for name, x in sample.items()})
    if start:
        _Served(network).load_state_dict({k: torch.tensor(v) for k, v in start.weights.items()})
    rate = _PEAK_RATE / 5 if start else _PEAK_RATE
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=_WEIGHT_DECAY, fused=True)
    steps = epochs * len(batches)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rate, steps, pct_start=0.1)
    for epoch in range(1, epochs + 1):
        totals = torch.zeros(3)
        for batch in rng.sample(batches, len(batches)):
            with torch.autocast("cpu", torch.bfloat16):
                outputs = network(**_disturbed(_inputs(batch, table)))
            losses = _losses(batch, *(output.float() for output in outputs))
            optimiser.zero_grad()
            (losses @ torch.tensor([1.0, _CUE_WEIGHT, _CLASS_WEIGHT])).backward()
            nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimiser.step()
            schedule.step()
            totals += losses.detach() / len(batches)
        print("epoch {}: decisions {:.4f}, cues {:.4f}, kinds {:.4f}".format(epoch, *totals))
    dynamic = {name: list(range(1, x.dim() - 1)) for name, x in sample.items()}
    dynamic["target_vectors"] = dynamic["value_vectors"] = [1]
    first = {name: x[:1] for name, x in sample.items()}
    return export_graph(_Served(network), first, ["scores", "cues"], dynamic)


class _Served(nn.Module):
    def __init__(self, network: CarryoverNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, *inputs: Tensor) -> tuple[Tensor, Tensor]:
        return self.network(*inputs)[:2]


def _inputs(batch: Batch, table: Tensor) -> dict[str, Tensor]:
    looked_up = {
        f"{side}_vectors": nn.functional.embedding(batch[f"{side}_texts"], table)
        for side in ("target", "value")
    }
    return {
        name: looked_up[name] if name in looked_up else batch[name].bfloat16() for name in _INPUTS
    }


def _disturbed(inputs: dict[str, Tensor]) -> dict[str, Tensor]:
    """The inputs without some channels of the encoder's vectors, and without some texts."""
    for name in ("word_vectors", "target_vectors", "value_vectors"):
        x = inputs[name]
        channels = torch.rand(len(x), *[1] * (x.dim() - 2), x.shape[-1]) > _CHANNEL_DROPOUT
        x.mul_((channels / (1 - _CHANNEL_DROPOUT)).to(x.dtype))
        if x.dim() == 4:
            x.mul_((torch.rand(*x.shape[:3]) > _TEXT_DROPOUT[: x.shape[2]])[..., None].to(x.dtype))
    return inputs


def _losses(batch: Batch, scores: Tensor, cues: Tensor, *classes: Tensor) -> Tensor:
    """The cross-entropy of the decisions, of the cues, and of the slots' kinds and roles."""
    allowed, right, empty = batch["allowed"], batch["right"], batch["empty"]
    scores = scores[..., : allowed.shape[-1]].masked_fill(~allowed, -1e4)
    options = pad(scores, (1, 0)).log_softmax(dim=-1)
    log_cues = cues.log_softmax(dim=-1)
    unopposed = log_cues[..., [Cue.NONE, Cue.SAME, Cue.FOREIGN]].logsumexp(dim=-1)
    opposed = log_cues[..., [Cue.OTHER, Cue.NEW]].logsumexp(dim=-1)
    filled = unopposed + options[..., 1:].masked_fill(~right, -1e4).logsumexp(dim=-1)
    unfilled = torch.logaddexp(opposed, unopposed + options[..., 0])
    decisions = -(filled[right.any(dim=-1)].sum() + unfilled[empty].sum()) / len(scores)

    def mean_loss(logits: Tensor, labels: Tensor) -> Tensor:
        flat = logits.flatten(0, 1), labels.flatten() - 1
        total = cross_entropy(
            *flat, ignore_index=UNLABELLED, reduction="sum", label_smoothing=0.005
        )
        return total / (labels > 0).sum().clamp_min(1)

    kinds = sum(
        mean_loss(logits[..., : len(KINDS)], labels[..., 0])
        + mean_loss(logits[..., len(KINDS) :], labels[..., 1])
        for logits, labels in zip(
            classes, (batch["target_classes"], batch["value_classes"]), strict=True
        )
    )
    return torch.stack([decisions, mean_loss(cues, batch["cues"]), kinds])

"""Trains the decision network and exports it."""

import inspect
import random

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, pad
from torch.optim.lr_scheduler import LambdaLR

from pretraining.carryover.batches import UNLABELLED, Batch, Corpus, batched
from rasa_openslot.carryover.model.features import DESCRIPTION, VALUE, vector_inputs
from rasa_openslot.carryover.model.labels import KINDS, Cue
from rasa_openslot.carryover.model.network import CarryoverNetwork
from rasa_openslot.runtime.export import export_graph
from rasa_openslot.runtime.graph import Graph

_BATCH_SIZE = 64
_PEAK_RATE = 4e-3
_WARM_UP = 0.03
_WEIGHT_DECAY = 0.1
_TEXT_DROPOUT = torch.tensor([0.1, 0.05, 0.05, 0.1, 0.15, 0.2, 0.1])  # for each text of a slot
_NAME_DROPOUT, _SLOT_DROPOUT = 0.04, 0.1
_CUE_WEIGHT, _CLASS_WEIGHT = 1.5, 0.3
_INPUTS = list(inspect.signature(CarryoverNetwork.forward).parameters)[1:]


def train(corpus: Corpus, epochs: int) -> Graph:
    """The trained network, as a graph that gives scores and cue logits."""
    torch.manual_seed(0)
    rng = random.Random(0)
    table = torch.from_numpy(corpus.table).bfloat16()
    batches = batched(corpus.rows, _BATCH_SIZE, rng)
    sample = {name: x.float() for name, x in _inputs(batches[-1], table).items()}
    network = CarryoverNetwork({name: x.shape[-1] for name, x in sample.items()})
    optimisers, steps = _optimisers(network), epochs * len(batches)
    schedules = [
        LambdaLR(optimiser, lambda step: min((step + 1) / (_WARM_UP * steps), 1 - step / steps))
        for optimiser in optimisers
    ]
    for epoch in range(1, epochs + 1):
        totals = torch.zeros(3)
        for batch in rng.sample(batches, len(batches)):
            with torch.autocast("cpu", torch.bfloat16):
                outputs = network(**_inputs(batch, table))
            losses = _losses(batch, *(output.float() for output in outputs))
            network.zero_grad()
            (losses @ torch.tensor([1.0, _CUE_WEIGHT, _CLASS_WEIGHT])).backward()
            nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            for stepper in (*optimisers, *schedules):
                stepper.step()
            totals += losses.detach() / len(batches)
        print("epoch {}: decisions {:.4f}, cues {:.4f}, kinds {:.4f}".format(epoch, *totals))
    dynamic = {name: list(range(1, x.dim() - 1)) for name, x in sample.items()}
    dynamic["target_vectors"] = dynamic["value_vectors"] = [1]
    first = {name: x[:1] for name, x in sample.items()}
    return export_graph(_Served(network), first, ["scores", "cues"], dynamic)


def _optimisers(network: nn.Module) -> list[torch.optim.Optimizer]:
    """Muon for the wide matrices, and AdamW for the rest."""
    wide, rest = [], []
    for weight in network.parameters():
        (wide if weight.dim() == 2 and min(weight.shape) >= 32 else rest).append(weight)
    return [
        torch.optim.Muon(wide, _PEAK_RATE, _WEIGHT_DECAY, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(rest, _PEAK_RATE, weight_decay=_WEIGHT_DECAY, fused=True),
    ]


class _Served(nn.Module):
    def __init__(self, network: CarryoverNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, *inputs: Tensor) -> tuple[Tensor, Tensor]:
        return self.network(*inputs)[:2]


def _inputs(batch: Batch, table: Tensor) -> dict[str, Tensor]:
    """The network's inputs, with some of the slots' texts blanked."""

    def vectors(texts: Tensor, fallback: int, rate: float) -> Tensor:
        kept = torch.rand(texts.shape) > _TEXT_DROPOUT[: texts.shape[-1]]
        kept[..., :fallback] &= torch.rand(*texts.shape[:-1], 1) > rate
        return nn.functional.embedding(texts * kept, table)  # Text 0 is the empty one.

    # At times a target has to be known by its description, and a value by itself.
    looked_up = vector_inputs(
        vectors(batch["target_texts"], DESCRIPTION, _NAME_DROPOUT),
        vectors(batch["value_texts"], VALUE, _SLOT_DROPOUT),
    )
    return {
        name: looked_up[name] if name in looked_up else batch[name].bfloat16() for name in _INPUTS
    }


def _losses(batch: Batch, scores: Tensor, cues: Tensor, *classes: Tensor) -> Tensor:
    """The cross-entropy of the decisions, of the cues, and of the slots' kinds and roles."""
    allowed, right, empty = batch["allowed"], batch["right"], batch["empty"]
    scores = scores[..., : allowed.shape[-1]].masked_fill(~allowed, -1e4)
    options = pad(scores, (1, 0)).log_softmax(dim=-1)
    log_cues = cues.log_softmax(dim=-1)
    unopposed = log_cues[..., [Cue.NONE, Cue.SAME, Cue.FOREIGN]].logsumexp(dim=-1)
    # Public dialogues label no cues. Their empty slots are not rejections.
    opposed = log_cues[..., [Cue.OTHER, Cue.NEW]].logsumexp(dim=-1)
    opposed = opposed.masked_fill(batch["cues"] == 0, -1e4)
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

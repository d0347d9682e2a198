"""The objectives, and a training loop that can be stopped and resumed."""

import copy
import random
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from pretraining.encoder.batches import UNKNOWN, Batch, Batcher
from pretraining.encoder.mixture import Mixture
from rasa_openslot.runtime.training import has_bfloat16, reuse_freed_memory
from rasa_openslot.text.cue_heads import CUE_LAYER, CueHeads
from rasa_openslot.text.cues import WORD_CUE_SIZES
from rasa_openslot.text.pieces import PieceTokenizer
from rasa_openslot.text.transformer import Packing, Transformer

_HEAD_RATE, _ENCODER_RATE, _LAYER_DECAY = 3e-3, 4e-4, 0.95
_WARM_UP_STEPS, _DECAYING_SHARE = 150, 0.7
_INTENT_SCALE = 16.0
_TEACHER_SHARE = 5  # The original encoder reads one labelled sentence in five.
_WEIGHTS = {
    **{"slots": 1.0, "intents": 0.7, "meaning": 2.5},
    **{"words": 0.5, "acts": 1.0, "top words": 0.2, "top acts": 0.3},
}
_CHECKPOINT_STEPS = 250


class Student(nn.Module):
    """The encoder with its heads. Only `cue_heads` is shipped; the others just shape it."""

    def __init__(self, encoder: Transformer, slots: int, intents: Sequence[tuple[str, str]]):
        super().__init__()
        width = encoder.shape.width
        self.encoder = encoder
        self.slots = nn.Linear(width, 1 + slots)
        self.continues = nn.Linear(width, 1)
        self.intents = nn.Parameter(0.5 * torch.randn(len(intents), width))
        self.cue_heads = CueHeads(width)
        self.top_heads = CueHeads(width)  # so that the layers above keep what the cues say
        sources = [source for source, _ in intents]
        self._sources = torch.tensor([sources.index(source) for source in sources])

    def losses(self, batch: Batch, teacher: Transformer) -> dict[str, Tensor]:
        """Each is a mean over the batch's sentences."""
        packing, size = Packing.of(batch.piece_counts), len(batch.piece_counts)
        with _fast():
            states, _ = self.encoder.states(batch.pieces, packing)
        top = states[-1].float()
        sentences = _sentence_vectors(top, packing)
        losses = {
            "slots": self._slot_loss(_word_vectors(top, batch), batch) / size,
            "intents": self._intent_loss(sentences, batch.intents) / size,
            "meaning": _drift(sentences, batch, packing, teacher),
        }
        known = batch.acts != UNKNOWN
        lower = states[CUE_LAYER].float()
        for name, heads, state in (("", self.cue_heads, lower), ("top ", self.top_heads, top)):
            scores = heads.words(_word_vectors(state, batch))
            losses[f"{name}words"] = _loss_of_choices(scores, batch.cues) / size
            acts = heads.act_scores(functional.embedding(packing.grid, state))[known]
            loss = functional.binary_cross_entropy_with_logits
            losses[f"{name}acts"] = loss(acts, batch.acts[known], reduction="sum") / size
        return losses

    def _slot_loss(self, words: Tensor, batch: Batch) -> Tensor:
        offered = functional.pad(batch.slots, (1, 0), value=True)[batch.sentence_of_word]
        scores = self.slots(words).masked_fill(~offered, -1e4)
        loss = functional.cross_entropy(scores, (batch.tags + 1) // 2, reduction="sum")
        inside = batch.tags > 0
        return loss + functional.binary_cross_entropy_with_logits(
            self.continues(words[inside])[:, 0], 1.0 - batch.tags[inside] % 2, reduction="sum"
        )

    def _intent_loss(self, sentences: Tensor, intents: Tensor) -> Tensor:
        scores = _INTENT_SCALE * sentences @ functional.normalize(self.intents).T
        foreign = self._sources != self._sources[intents.clamp_min(0), None]
        return functional.cross_entropy(scores.masked_fill(foreign, -1e4), intents, reduction="sum")


def train(
    encoder: Transformer, tokenizer: PieceTokenizer, mixture: Mixture, steps: int, checkpoint: Path
) -> Student:
    """Train for `steps`, going on from `checkpoint` if it exists."""
    torch.manual_seed(0)
    reuse_freed_memory()
    teacher = copy.deepcopy(encoder).eval()
    student = Student(encoder, len(mixture.slots), mixture.intents).train()
    for layer in encoder.layers:
        layer.dropout.eval()  # Few sentences are seen twice, and it costs time.
    optimiser, done = _optimiser(student), 0
    rates = [group["lr"] for group in optimiser.param_groups]
    if checkpoint.exists():
        stored = torch.load(checkpoint)
        student.load_state_dict(stored["student"])
        optimiser.load_state_dict(stored["optimiser"])
        done = stored["step"]
    rng = random.Random(done)
    batcher = Batcher(tokenizer, mixture.slots, mixture.intents)
    totals = Counter[str]()
    batches = batcher.batches(mixture.sentences(rng), rng)
    for step, batch in zip(range(done + 1, steps + 1), batches, strict=False):
        share = min(step / _WARM_UP_STEPS, 1, (steps + 1 - step) / (_DECAYING_SHARE * steps))
        for group, rate in zip(optimiser.param_groups, rates, strict=True):
            group["lr"] = rate * share
        losses = student.losses(batch, teacher)
        sum(_WEIGHTS[name] * loss for name, loss in losses.items()).backward()
        nn.utils.clip_grad_norm_(student.parameters(), 5.0, foreach=True)
        optimiser.step()
        optimiser.zero_grad()
        totals.update({name: loss.item() for name, loss in losses.items()})
        totals["sentences"] += len(batch.intents)
        if step % _CHECKPOINT_STEPS == 0:
            means = (f"{name} {total / _CHECKPOINT_STEPS:.3f}" for name, total in totals.items())
            print(f"step {step}, {time.process_time():.0f} CPU s:", ", ".join(means), flush=True)
            totals.clear()
            state = {"student": student.state_dict(), "optimiser": optimiser.state_dict()}
            torch.save({**state, "step": step}, partial := checkpoint.with_suffix(".partial"))
            partial.replace(checkpoint)
    return student.eval()


def _optimiser(student: Student) -> torch.optim.Optimizer:
    heads = [p for name, p in student.named_parameters() if not name.startswith("encoder.")]
    groups = [{"params": heads, "lr": _HEAD_RATE}]
    for depth, layer in enumerate(reversed(student.encoder.layers)):
        groups.append({"params": layer.parameters(), "lr": _ENCODER_RATE * _LAYER_DECAY**depth})
    return torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.01, fused=True)


def _fast() -> torch.autocast:
    return torch.autocast("cpu", torch.bfloat16, has_bfloat16(torch.device("cpu")))


def _word_vectors(pieces: Tensor, batch: Batch) -> Tensor:
    ends = torch.stack([batch.first_piece, batch.last_piece], dim=1)
    return functional.embedding(ends, pieces).mean(1)


def _sentence_vectors(pieces: Tensor, packing: Packing) -> Tensor:
    grid = functional.embedding(packing.grid, pieces) * packing.filled.unsqueeze(2)
    return functional.normalize(grid.sum(1))


def _loss_of_choices(scores: Tensor, allowed: Tensor) -> Tensor:
    """For each word cue, `-log` of the probability of all the choices that may be right."""
    pairs = zip(scores.split(WORD_CUE_SIZES, 1), allowed.split(WORD_CUE_SIZES, 1), strict=True)
    return -sum(own.log_softmax(1).masked_fill(~ok, -1e4).logsumexp(1).sum() for own, ok in pairs)


def _drift(sentences: Tensor, batch: Batch, packing: Packing, teacher: Transformer) -> Tensor:
    """How far some sentences' vectors are from the original encoder's, which knew many subjects."""
    unlabelled = batch.intents == UNKNOWN
    chosen = unlabelled | (torch.arange(len(sentences)) % _TEACHER_SHARE == 0)
    pieces = batch.pieces[packing.grid[chosen][packing.filled[chosen]]]
    fewer = Packing.of(batch.piece_counts[chosen])
    with torch.no_grad(), _fast():
        original = _sentence_vectors(teacher(pieces, fewer).float(), fewer)
    return (1 - (sentences[chosen] * original).sum(1)).mean()

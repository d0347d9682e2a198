"""Training the network."""

import math
import random
from collections.abc import Callable, Iterable, Sequence

import torch
from torch import Tensor
from torch.nn import functional

from rasa_openslot.runtime.training import reuse_freed_memory
from rasa_openslot.tagging.augmentation import Augmenter, Lesson
from rasa_openslot.tagging.batches import NO_CLASS, Batch, Collator, batch_indices
from rasa_openslot.tagging.examples import Example
from rasa_openslot.tagging.network import SIMILARITY_SCALE, Network
from rasa_openslot.tagging.options import ExtractorOptions
from rasa_openslot.tagging.schema import Schema
from rasa_openslot.text.transformer import Packing

BATCH_SIZE = 28
STEPS_PER_ROOT = 11
MIN_STEPS = 150
HEAD_RATE = 3e-3
ENCODER_RATE = 3e-4
LAYER_DECAY = 0.8
FROZEN_LAYERS = 2
WARM_UP = 0.08
INTENT_WEIGHT = 1.0
LANGUAGE_MODEL_WEIGHT = 0.1
SMOOTHING = 0.0
UNSEEN_TAG_PRIOR = -2.0
OUT_OF_SCOPE_SIMILARITY = 0.35
OUT_OF_SCOPE_COUNT = 2
ANSWER_COUNT = 2
PROTOTYPE_EXAMPLES = 12
WEIGHT_DECAY = 0.01

Progress = Callable[[range], Iterable[int]]


def step_budget(examples: int, options: ExtractorOptions, from_scratch: bool) -> int:
    """The number of updates: it grows with the data's square root, and `epochs` bounds it."""
    wanted = max(MIN_STEPS, STEPS_PER_ROOT * math.sqrt(examples)) * (3 if from_scratch else 1)
    return min(
        math.ceil(wanted * options.effort), options.epochs * math.ceil(examples / BATCH_SIZE)
    )


@torch.no_grad()
def start_from_data(
    network: Network, schema: Schema, examples: Sequence[Example], collate: Collator
) -> None:
    """Begin with what needs no training: each intent's mean vector, and its entities."""
    by_intent: dict[str, list[Example]] = {intent: [] for intent in schema.intents}
    for example in examples:
        by_intent.get(example.intent or "", []).append(example)
    network.eval()
    for index, (intent, own) in enumerate(by_intent.items()):
        used = {span.entity for example in own for span in example.spans}
        unused = torch.tensor([kind.entity not in used for kind in schema.tags.kinds])
        network.tags_of_class[index, 1:] = UNSEEN_TAG_PRIOR * unused.repeat_interleave(2)
        if network.transformer:
            name = Example("".join(c if c.isalnum() else " " for c in intent) + ".", intent)
            sample = [name, *own[:: math.ceil(len(own) / PROTOTYPE_EXAMPLES)]]
            _, sentences = network.pretrained_vectors(collate(list(map(Lesson, sample))).inputs)
            network.prototypes[index] = functional.normalize(sentences.sum(0), dim=0)
    network.tags_of_class[-2, 1:] = UNSEEN_TAG_PRIOR
    if network.transformer:
        network.prototypes.mul_(math.sqrt(network.prototypes.shape[1]) / 2)
        network.prototypes[-2:].normal_(std=0.5)
        network.class_bias[-2:] = SIMILARITY_SCALE * OUT_OF_SCOPE_SIMILARITY
        network.intents.output.weight.zero_()


def fit(
    network: Network,
    examples: Sequence[Example],
    augmenter: Augmenter,
    collate: Collator,
    steps: int,
    rng: random.Random,
    progress: Progress,
) -> None:
    """Minimise eq. 21 with AdamW, whose weight decay is the equation's L2 penalty."""
    groups = _parameter_groups(network)
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=WEIGHT_DECAY, fused=True)
    rates = [group["lr"] for group in optimiser.param_groups]
    size = min(BATCH_SIZE, max(len(examples), 8))
    batches = batch_indices([len(example.text) for example in examples], size, rng)
    has_values = any(example.spans for example in examples)
    reuse_freed_memory()
    network.train()
    for step in progress(range(steps)):
        lessons = [augmenter.vary(index) for index in next(batches)]
        lessons += [augmenter.out_of_scope() for _ in range(OUT_OF_SCOPE_COUNT)]
        lessons += [augmenter.bare_answer() for _ in range(ANSWER_COUNT * has_values)]
        share = min((step + 1) / (WARM_UP * steps + 1), (steps - step) / ((1 - WARM_UP) * steps), 1)
        for group, rate in zip(optimiser.param_groups, rates, strict=True):
            group["lr"] = rate * share
        _loss(network, collate(lessons, rng)).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 5.0, foreach=True)
        optimiser.step()
        optimiser.zero_grad()


def _loss(network: Network, batch: Batch) -> Tensor:
    inputs = batch.inputs
    assert inputs.lengths is not None
    outputs = network(*inputs)
    filled = Packing.of(inputs.lengths).filled
    loss = network.label_feed.loss(outputs.tag_scores, batch.tags, filled).mean()
    intent_loss = functional.cross_entropy(
        outputs.class_scores, batch.classes, ignore_index=NO_CLASS
    )
    loss = loss + INTENT_WEIGHT * intent_loss
    if network.design.language_model:
        guess = network.language_model(outputs.spelled, inputs.word_ids, inputs.lengths)
        loss = loss + LANGUAGE_MODEL_WEIGHT * guess
    return loss


def _parameter_groups(network: Network) -> list[dict[str, object]]:
    """The new layers learn fastest, and the encoder's layers ever slower from the top down."""
    own = [p for name, p in network.named_parameters() if not name.startswith("transformer.")]
    groups: list[dict[str, object]] = [{"params": own, "lr": HEAD_RATE}]
    if network.transformer:
        shape = network.transformer.shape
        rate = ENCODER_RATE * min(1, 384 / shape.width) ** 1.5
        network.transformer.layers[:FROZEN_LAYERS].requires_grad_(False)
        for depth, layer in enumerate(reversed(network.transformer.layers[FROZEN_LAYERS:])):
            decay = LAYER_DECAY ** (6 * depth / shape.layers)
            groups.append({"params": list(layer.parameters()), "lr": rate * decay})
    return groups

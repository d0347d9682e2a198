"""Training the network."""

import math
import random
from collections.abc import Callable, Iterable, Sequence

import torch
from torch import Tensor
from torch.nn import functional

from rasa_openslot.errors import OpenSlotError
from rasa_openslot.runtime.training import AdamW, reuse_freed_memory
from rasa_openslot.tagging.augmentation import Augmenter
from rasa_openslot.tagging.batches import NO_CLASS, Batch, Collator, batch_indices
from rasa_openslot.tagging.examples import Example
from rasa_openslot.tagging.network import Network
from rasa_openslot.tagging.options import ExtractorOptions
from rasa_openslot.text.transformer import Packing, TransformerLayer

BATCH_SIZE = 28
STEPS_FOR_1000_EXAMPLES = 390
STEP_GROWTH = 0.6
FROM_SCRATCH_STEPS = 3
MIN_STEPS = 200
HEAD_RATE = 3e-3
ENCODER_RATE = 4e-4
LAYER_DECAY = 0.8
LAYERS_PER_FROZEN_ONE = 6
# A deep encoder loses no accuracy when each step leaves out some layers, and it trains sooner.
DEEP_LAYERS = 12
SKIP_RATE = 0.15
WARM_UP = 0.08
LANGUAGE_MODEL_WEIGHT = 0.1
OUT_OF_SCOPE_COUNT = 3
ANSWER_COUNT = 4

Progress = Callable[[range], Iterable[int]]


def step_budget(examples: int, options: ExtractorOptions, from_scratch: bool) -> int:
    """The number of updates: it grows more slowly than the data, and `epochs` bounds it."""
    wanted = max(MIN_STEPS, STEPS_FOR_1000_EXAMPLES * (examples / 1000) ** STEP_GROWTH)
    wanted *= FROM_SCRATCH_STEPS if from_scratch else 1
    return min(
        math.ceil(wanted * options.effort), options.epochs * math.ceil(examples / BATCH_SIZE)
    )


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
    optimisers = _optimisers(network)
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
        _loss(network, collate(lessons, rng)).backward()
        if not torch.nn.utils.clip_grad_norm_(network.parameters(), 5.0, foreach=True).isfinite():
            raise OpenSlotError(
                f"OpenSlotExtractor's training broke down at step {step}. Check that `pretrained` "
                "is a sound model and that no featurizer gives NaN, or try another `random_seed`."
            )
        for optimiser in optimisers:
            optimiser.step(share)


def _loss(network: Network, batch: Batch) -> Tensor:
    inputs = batch.inputs
    assert inputs.lengths is not None
    outputs = network(*inputs)
    filled = Packing.of(inputs.lengths).filled
    loss = network.label_feed.loss(
        outputs.tag_scores, batch.tags, filled * batch.tagged[:, None]
    ).mean()
    intent_loss = functional.cross_entropy(
        outputs.class_scores, batch.classes, ignore_index=NO_CLASS
    )
    loss = loss + intent_loss
    if network.design.language_model:
        guess = network.language_model(outputs.spelled, inputs.word_ids, inputs.lengths)
        loss = loss + LANGUAGE_MODEL_WEIGHT * guess
    return loss


def _optimisers(network: Network) -> list[AdamW]:
    """The new layers learn fastest, and the encoder's layers ever slower from the top down."""
    own = [p for name, p in network.named_parameters() if not name.startswith("transformer.")]
    optimisers = [AdamW(own, HEAD_RATE)]
    if network.transformer:
        shape, layers = network.transformer.shape, network.transformer.layers
        rate = ENCODER_RATE * min(1, 384 / shape.width) ** 1.5  # Wider encoders need less.
        frozen = math.ceil(shape.layers / LAYERS_PER_FROZEN_ONE)
        layers[:frozen].requires_grad_(False)
        for depth, layer in enumerate(reversed(layers[frozen:])):
            assert isinstance(layer, TransformerLayer)
            layer.skip_rate = SKIP_RATE * (shape.layers >= DEEP_LAYERS)
            decay = LAYER_DECAY ** (6 * depth / shape.layers)
            optimisers.append(AdamW(layer.parameters(), rate * decay))
    return optimisers

"""Training the network."""

import math
import random
from collections.abc import Callable, Iterable, Sequence

import torch
from torch import Tensor
from torch.nn import functional

from rasa_openslot.errors import OpenSlotError
from rasa_openslot.runtime.training import AdamW, reuse_freed_memory
from rasa_openslot.tagging.augmentation import Augmenter, Lesson
from rasa_openslot.tagging.batches import NO_CLASS, Batch, Collator, batch_indices
from rasa_openslot.tagging.examples import Example
from rasa_openslot.tagging.network import Network, Outputs
from rasa_openslot.tagging.options import ExtractorOptions
from rasa_openslot.text.transformer import Packing, TransformerLayer

BATCH_SIZE = 28
STEPS_FOR_1000_EXAMPLES = 390
STEP_GROWTH = 0.6
FROM_SCRATCH_STEPS = 3
MIN_STEPS = 200
HEAD_RATE = 3e-3
ENCODER_RATE = 4e-4
# The dialogue encoder has little to learn from a small bot, and much to forget.
GENTLEST, FULL_RATE_EXAMPLES = 0.5, 4000
LAYER_DECAY = 0.8
# A deep encoder loses no accuracy when each step leaves out some layers, and it trains sooner.
DEEP_LAYERS = 12
SKIP_RATE = 0.15
WARM_UP = 0.08
LANGUAGE_MODEL_WEIGHT = 0.1
OUT_OF_SCOPE_COUNT = 3
ANSWER_COUNT = 4
FITTED = 0.6  # the probability from which an example's labels count as learned
# The rounds that follow training. Among more examples, those that are left are mostly mislabelled.
MAX_ROUNDS, ROUND_SHARE, ROUND_RATE = 3, 0.1, 0.3
DOUBTFUL_COUNT = 6
MOST_REVISED_EXAMPLES = 2000

Progress = Callable[[range], Iterable[int]]


def step_budget(examples: int, options: ExtractorOptions, from_scratch: bool) -> int:
    """The number of updates: it grows more slowly than the data, and `epochs` bounds it."""
    wanted = max(MIN_STEPS, STEPS_FOR_1000_EXAMPLES * (examples / 1000) ** STEP_GROWTH)
    wanted *= FROM_SCRATCH_STEPS if from_scratch else 1
    return min(math.ceil(wanted * options.effort), step_limit(examples, options))


def step_limit(examples: int, options: ExtractorOptions) -> int:
    """The most updates that `epochs` allows."""
    return options.epochs * math.ceil(examples / BATCH_SIZE)


def fit(
    network: Network,
    examples: Sequence[Example],
    augmenter: Augmenter,
    collate: Collator,
    steps: int,
    limit: int,
    rng: random.Random,
    progress: Progress,
) -> list[int]:
    """Minimise eq. 21 with AdamW, whose weight decay is the equation's L2 penalty.

    After `steps`, short rounds dwell on the examples that the network does not fit yet, for as long
    as that helps and `limit` allows. Returns the examples that it still doubts.
    """
    optimisers = _optimisers(network, len(examples))
    size = min(BATCH_SIZE, max(len(examples), 8))
    batches = batch_indices([len(example.text) for example in examples], size, rng)
    has_values = any(example.spans for example in examples)

    def run(count: int, peak: float, doubtful: Sequence[int], progress: Progress) -> None:
        network.train()
        for step in progress(range(count)):
            lessons = [augmenter.vary(index) for index in next(batches)]
            lessons += [augmenter.out_of_scope() for _ in range(OUT_OF_SCOPE_COUNT)]
            lessons += [augmenter.bare_answer() for _ in range(ANSWER_COUNT * has_values)]
            for index in rng.sample(doubtful, min(len(doubtful), DOUBTFUL_COUNT)):
                as_written = Lesson(examples[index], origin=index)
                lessons.append(rng.choice([as_written, augmenter.vary(index)]))
            _backward(network, collate(lessons, rng))
            rising, falling = (step + 1) / (WARM_UP * count + 1), (1 - step / count) / (1 - WARM_UP)
            for optimiser in optimisers:
                optimiser.step(peak * min(rising, falling, 1))

    reuse_freed_memory()
    run(steps, 1, [], progress)
    doubtful, extra = _doubted(network, examples, collate), math.ceil(ROUND_SHARE * steps)
    rounds = min(MAX_ROUNDS, (limit - steps) // extra) * (len(examples) <= MOST_REVISED_EXAMPLES)
    for _ in range(rounds):
        if not (before := len(doubtful)):
            break
        run(extra, ROUND_RATE, doubtful, iter)
        if len(doubtful := _doubted(network, examples, collate)) >= before:
            break
    return doubtful


@torch.no_grad()
def _doubted(network: Network, examples: Sequence[Example], collate: Collator) -> list[int]:
    """The examples whose intent or whose tags the network does not find clearly likeliest."""
    network.eval()
    doubtful = []
    for indices, batch in collate.as_written(examples, BATCH_SIZE):
        worst = torch.maximum(*_surprise(network, batch, network(*batch.inputs))).tolist()
        doubtful += [i for i, loss in zip(indices, worst, strict=True) if loss > -math.log(FITTED)]
    return sorted(doubtful)


def _backward(network: Network, batch: Batch) -> None:
    inputs = batch.inputs
    outputs = network(*inputs)
    of_tags, of_class = _surprise(network, batch, outputs)
    loss = of_tags.mean() + of_class.sum() / (batch.classes != NO_CLASS).sum()
    if network.design.language_model:
        guess = network.language_model(outputs.spelled, inputs.word_ids, inputs.lengths)
        loss = loss + LANGUAGE_MODEL_WEIGHT * guess
    loss.backward()
    if not torch.nn.utils.clip_grad_norm_(network.parameters(), 5.0, foreach=True).isfinite():
        raise OpenSlotError(
            "OpenSlotExtractor's training broke down. Check that `pretrained` is a sound model "
            "and that no featurizer gives NaN, or try another `random_seed`."
        )


def _surprise(network: Network, batch: Batch, outputs: Outputs) -> tuple[Tensor, Tensor]:
    """`-log p` of each message's tags, and of its class, both `[B]`."""
    assert batch.inputs.lengths is not None
    counted = Packing.of(batch.inputs.lengths).filled * batch.tagged[:, None]
    return (
        network.label_feed.loss(outputs.tag_scores, batch.tags, counted),
        functional.cross_entropy(
            outputs.class_scores, batch.classes, ignore_index=NO_CLASS, reduction="none"
        ),
    )


def _optimisers(network: Network, examples: int) -> list[AdamW]:
    """The new layers learn fastest, and the encoder's layers ever slower from the top down."""
    weights = network.named_parameters()
    own = [p for name, p in weights if p.requires_grad and not name.startswith("transformer.")]
    optimisers = [AdamW(own, HEAD_RATE)]
    if network.transformer:
        shape, layers = network.transformer.shape, network.transformer.layers
        rate = ENCODER_RATE * min(1, 384 / shape.width) ** 1.5  # Wider encoders need less.
        if network.design.cues:
            rate *= min(1, max(GENTLEST, math.sqrt(examples / FULL_RATE_EXAMPLES)))
        for depth, layer in enumerate(reversed(layers[network.frozen_layers :])):
            assert isinstance(layer, TransformerLayer)
            layer.skip_rate = SKIP_RATE * (shape.layers >= DEEP_LAYERS)
            decay = LAYER_DECAY ** (6 * depth / shape.layers)
            optimisers.append(AdamW(layer.parameters(), rate * decay))
    return optimisers

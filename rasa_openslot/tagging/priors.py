"""What the network can know before its first update. Few examples leave few steps to learn it."""

import math
from collections.abc import Sequence
from importlib.resources import files

import torch
from torch import Tensor
from torch.nn import functional

from rasa_openslot.tagging.augmentation import Lesson
from rasa_openslot.tagging.batches import Collator
from rasa_openslot.tagging.examples import Example
from rasa_openslot.tagging.labels import Kind
from rasa_openslot.tagging.network import SIMILARITY_SCALE, Network
from rasa_openslot.tagging.schema import Schema
from rasa_openslot.tagging.training import BATCH_SIZE
from rasa_openslot.text.transformer import Packing

UNUSED_ENTITY_PRIOR = -4.0
OUT_OF_SCOPE_WHEN_ASKED = -2.5
OUT_OF_SCOPE_SIMILARITY = 0.35
RELATED_SIMILARITY = 0.4
PROTOTYPE_EXAMPLES = 12


@torch.no_grad()
def set_priors(
    network: Network, schema: Schema, examples: Sequence[Example], collate: Collator
) -> None:
    """Start each intent at its examples' mean vector, and expecting only its own entities."""
    by_intent: dict[str, list[Example]] = {intent: [] for intent in schema.intents}
    for example in examples:
        by_intent.get(example.intent or "", []).append(example)
    for index, own in enumerate(by_intent.values()):
        kinds = {Kind.of(span) for example in own for span in example.spans}
        entities = {kind.entity for kind in kinds}
        # Half for an entity that the intent has, but never with this role or group.
        unused = torch.tensor(
            [
                ((kind not in kinds) + (kind.entity not in entities)) / 2
                for kind in schema.tags.kinds
            ]
        )
        network.tags_of_class[index, 1:] = UNUSED_ENTITY_PRIOR * unused.repeat_interleave(2)
    network.tags_of_class[-2, 1:] = UNUSED_ENTITY_PRIOR
    network.from_asked.weight[-2, -1] = OUT_OF_SCOPE_WHEN_ASKED
    if not network.transformer:
        return

    # Some encoders put all texts close together, so directions are measured from their middle.
    network.centre.copy_(_vectors(network, _background(), collate).mean(0))
    # Adam's steps have a fixed size, so this length sets how quickly a prototype can turn.
    length = math.sqrt(network.prototypes.shape[1]) / 2
    for index, (intent, own) in enumerate(by_intent.items()):
        name = "".join(char if char.isalnum() else " " for char in intent)
        texts = [example.text for example in own[:: math.ceil(len(own) / PROTOTYPE_EXAMPLES)]]
        total = _vectors(network, [f"{name}.", *texts], collate).sum(0)
        network.prototypes[index] = length * functional.normalize(total, dim=0)
    network.prototypes[-2:].normal_(std=0.5)
    if values := [one.text[span.start : span.end] for one in examples for span in one.spans]:
        total = _vectors(network, values[:: math.ceil(len(values) / 64)], collate).sum(0)
        network.prototypes[-1] = length * functional.normalize(total, dim=0)
    network.class_bias[-2:] = SIMILARITY_SCALE * OUT_OF_SCOPE_SIMILARITY
    network.intents.output.weight.zero_()


@torch.no_grad()
def unrelated_sentences(network: Network, collate: Collator) -> list[str]:
    """The sentences on assorted subjects that resemble none of this bot's intents."""
    if not network.transformer:
        return []
    sentences = _background()
    intents = functional.normalize(network.prototypes[:-2])
    nearest = (_vectors(network, sentences, collate) @ intents.T).amax(1)
    return [
        text for text, near in zip(sentences, nearest, strict=True) if near < RELATED_SIMILARITY
    ]


@torch.no_grad()
def count_cues(network: Network, examples: Sequence[Example], collate: Collator) -> None:
    """Fill the tables of the network's `CuePrior`."""
    seen = []
    for _, batch in collate.as_written(examples, BATCH_SIZE):
        cues = network.eval().encode(batch.inputs).cues
        assert cues and batch.inputs.lengths is not None
        filled = Packing.of(batch.inputs.lengths).filled
        by_message = cues.act("negate"), cues.act("deny"), batch.classes
        seen.append((cues.words[filled], batch.tags[filled], *by_message))
    words, tags, *messages = (torch.cat(part).cpu() for part in zip(*seen, strict=True))
    network.cue_prior.count_tags(words, tags)
    network.cue_prior.count_negations(*messages)


def _background() -> list[str]:
    return (files(__package__) / "background.txt").read_text(encoding="utf-8").splitlines()


def _vectors(network: Network, texts: Sequence[str], collate: Collator) -> Tensor:
    lessons = [Lesson(Example(text, None)) for text in texts]
    batches = (collate(lessons[at : at + BATCH_SIZE]) for at in range(0, len(texts), BATCH_SIZE))
    return torch.cat([network.eval().encode(batch.inputs).sentences for batch in batches])

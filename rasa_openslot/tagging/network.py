"""The whole network: the paper's modules, with a pretrained encoder as one more source of words."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from rasa_openslot.runtime.training import Dropout, has_bfloat16
from rasa_openslot.tagging import upstream
from rasa_openslot.tagging.cue_prior import CuePrior
from rasa_openslot.tagging.cue_reader import CueReader, Cues
from rasa_openslot.tagging.features import SHAPE_WIDTH
from rasa_openslot.tagging.labels import FORBIDDEN, TagSet
from rasa_openslot.tagging.layers import (
    CharacterWordEncoder,
    IntentDecoder,
    LabelFeed,
    LanguageModel,
    LongTermAttention,
    LongTermEncoder,
    SlotDecoder,
)
from rasa_openslot.text.cues import WORD_CUE_SIZES
from rasa_openslot.text.transformer import Packing, Transformer

LAYERS_PER_FROZEN_ONE = 6
SIMILARITY_SCALE = 10.0
FLAG_GAIN = 3.0  # A few flags stand beside hundreds of the encoder's numbers.
PRETRAINED_DROPOUT = 0.1
# Beside a pretrained encoder, the intent decoder at full weight memorises small data.
INTENT_DECODER_SHARE = 0.2
# Dropout and the low scale leave the classifier too unsure among intents, yet too sure that a
# message is in scope. These two correct it when it serves.
SHARPENING = 1.4
OUT_OF_SCOPE_SHIFT = 1.0


@dataclass(frozen=True)
class Design:
    """A network's sizes, and which of the paper's ideas it uses."""

    alphabet: int
    flags: int
    classes: int
    size: int
    dropout: float
    upstream: bool
    cues: bool
    long_term_attention: bool
    light_house: bool
    language_model: bool
    joint: bool
    unbroken: tuple[str, ...]  # the entities of which two values never touch


class Inputs(NamedTuple):
    """A batch of B messages of up to T words. The last three fields are None for one message."""

    characters: Tensor  # [distinct words, longest word]
    word_lengths: Tensor  # [distinct words]
    flags: Tensor  # [B, T, flags]
    asked: Tensor  # [B, kinds + 1]
    pieces: Tensor  # [pieces of all messages]
    first_piece: Tensor  # [B, T]
    last_piece: Tensor  # [B, T]
    upstream: Tensor  # [B, 1 + T, upstream.WIDTH]
    word_ids: Tensor | None = None  # [B, T], rows of `characters`
    lengths: Tensor | None = None  # [B]
    piece_counts: Tensor | None = None  # [B]


class Outputs(NamedTuple):
    """The classes are the intents, then "out of scope", then "a bare answer to a form"."""

    class_scores: Tensor  # [B, classes]
    tag_scores: Tensor  # [B, T, L]
    spelled: Tensor  # [distinct words, 2H]
    word_cues: Tensor  # [B, T, choices of all word cues], or none of them with another encoder
    acts: Tensor  # [B, acts], likewise


class Encoded(NamedTuple):
    """What the pretrained encoder makes of a batch. Only the dialogue encoder has cues."""

    words: Tensor  # [B, T, width]
    sentences: Tensor  # [B, width], of unit length
    cues: Cues | None


class Network(nn.Module):
    """Figure 2 of the paper."""

    answer_class: Tensor
    centre: Tensor

    def __init__(self, design: Design, tags: TagSet, transformer: Transformer | None) -> None:
        super().__init__()
        self.design = design
        size, width = design.size, 2 * design.size
        pretrained = transformer.shape.width if transformer else 0

        def attention() -> nn.Module | None:
            wanted = design.long_term_attention
            return LongTermAttention(width, 2, design.light_house) if wanted else None

        self.transformer = transformer
        self.spelling = CharacterWordEncoder(design.alphabet, size)
        flags = design.flags + design.cues * sum(WORD_CUE_SIZES)
        self.from_flags = nn.Linear(flags, width)
        self.from_asked = _zeroed(nn.Linear(len(tags.kinds) + 1, width + design.classes, False))
        if transformer:
            self.from_pretrained = nn.Linear(pretrained, width)
            self.prototypes = nn.Parameter(torch.randn(design.classes, pretrained))
            self.register_buffer("centre", torch.zeros(pretrained))
            self.class_bias = nn.Parameter(torch.zeros(design.classes))
            self.frozen_layers = math.ceil(len(transformer.layers) / LAYERS_PER_FROZEN_ONE)
            transformer.layers[: self.frozen_layers].requires_grad_(False)
        self.cue_reader = None
        if transformer and design.cues:
            self.cue_reader = CueReader(transformer, self.frozen_layers)
            self.cue_prior = CuePrior(tags, design.classes)
        if design.upstream:
            self.from_upstream = _zeroed(nn.Linear(upstream.WIDTH, width, bias=False))
            self.upstream_classes = nn.Linear(width, design.classes, bias=False)
        self.dropout = Dropout(design.dropout)
        self.pretrained_dropout = Dropout(PRETRAINED_DROPOUT)
        self.encoder = LongTermEncoder(width, size, design.dropout)
        self.intents = IntentDecoder(design.classes, size, design.dropout, attention())
        self.slots = SlotDecoder(tags, size, pretrained + flags, design.dropout, attention())
        self.label_feed = LabelFeed(tags, design.unbroken)
        self.tags_of_class = nn.Parameter(torch.zeros(design.classes, len(tags)))
        self.asked_gain = nn.Parameter(torch.tensor([1.0, 6.0]))
        self.language_model = LanguageModel(size, design.light_house)
        self.register_buffer("answer_class", torch.eye(design.classes)[-1])

    def forward(self, *tensors: Tensor) -> Outputs:
        """Score a batch, given as the fields of `Inputs`."""
        batch = Inputs(*tensors)
        lengths, width = batch.lengths, 2 * self.design.size
        filled = None if lengths is None else Packing.of(lengths).filled
        spelled = self.spelling(batch.characters, batch.word_lengths)
        asked = self.from_asked(batch.asked)
        x = spelled.unsqueeze(0) if batch.word_ids is None else _rows(spelled, batch.word_ids)
        encoded = self.encode(batch) if self.transformer else None
        cues = encoded.cues if encoded else None
        flags = torch.cat([batch.flags, cues.words], dim=2) if cues else batch.flags
        x = x + self.from_flags(flags) + asked[:, None, :width]
        shortcut = FLAG_GAIN * flags
        class_scores = asked[:, width:] + FORBIDDEN * (1 - batch.asked[:, -1:]) * self.answer_class
        if encoded:
            words, sentences = self.pretrained_dropout(encoded.words), encoded.sentences
            x = x + self.from_pretrained(words)
            shortcut = torch.cat([words, shortcut], dim=2)
            sentences = self.dropout(sentences if self.design.joint else sentences.detach())
            similarity = sentences @ functional.normalize(self.prototypes).T
            class_scores = class_scores + SIMILARITY_SCALE * similarity + self.class_bias
        if self.design.upstream:
            extra = self.from_upstream(batch.upstream)
            x = x + extra[:, 1:]
            class_scores = class_scores + self.upstream_classes(extra[:, 0])

        layers = list(self.encoder(self.dropout(x), lengths))
        share = INTENT_DECODER_SHARE if self.transformer else 1
        shared = layers if self.design.joint else [layer.detach() for layer in layers]
        class_scores = class_scores + share * self.intents(shared, lengths, filled)
        tag_scores = self.slots(layers, shortcut, lengths, filled)
        if cues:
            for_classes, for_tags = self.cue_prior(cues)
            # Where the author's own lists and regexes mark a word, they know better.
            marked = functional.pad(batch.flags, (0, 1))[:, :, SHAPE_WIDTH:].amax(2, keepdim=True)
            class_scores, tag_scores = (
                class_scores + for_classes,
                tag_scores + (1 - marked) * for_tags,
            )
        asked_tags = functional.pad(batch.asked[:, :-1, None].expand(-1, -1, 2).flatten(1), (1, 0))
        classes = class_scores.detach().softmax(1)
        # What was asked for is likelier in any message, and far likelier in a bare answer.
        expected = (self.asked_gain[0] + self.asked_gain[1] * classes[:, -1:]) * asked_tags
        if self.design.joint:
            expected = expected + classes @ self.tags_of_class
        if self.transformer and not self.training:
            class_scores = _calibrated(class_scores)
        nothing = batch.flags[:, :, :0], batch.asked[:, :0]
        return Outputs(
            class_scores, tag_scores + expected.unsqueeze(1), spelled, *(cues or nothing)
        )

    def encode(self, batch: Inputs) -> Encoded:
        """Run the pretrained encoder."""
        assert self.transformer
        packing = None if batch.piece_counts is None else Packing.of(batch.piece_counts)

        def words(pieces: Tensor) -> Tensor:
            return (_rows(pieces, batch.first_piece) + _rows(pieces, batch.last_piece)) / 2

        device, reader = batch.pieces.device, self.cue_reader
        self.transformer.layers[: self.frozen_layers].eval()
        with torch.autocast(device.type, torch.bfloat16, bool(packing) and has_bfloat16(device)):
            states, bias = self.transformer.states(batch.pieces, packing)
            unchanged = states[self.frozen_layers]
            if reader:
                unchanged = reader(unchanged, bias, packing).float()
        pieces = states[-1].float()
        if packing is None:
            sentences = pieces.sum(0, keepdim=True)
        else:
            sentences = (_rows(pieces, packing.grid) * packing.filled.unsqueeze(2)).sum(1)
        return Encoded(
            words(pieces),
            functional.normalize(functional.normalize(sentences) - self.centre),
            reader.cues(words(unchanged), unchanged, packing) if reader else None,
        )


def _calibrated(class_scores: Tensor) -> Tensor:
    intents, out_of_scope, answer = (
        class_scores[:, :-2],
        class_scores[:, -2:-1],
        class_scores[:, -1:],
    )
    sharpened = (SHARPENING * intents).log_softmax(1) + intents.logsumexp(1, keepdim=True)
    return torch.cat([sharpened, out_of_scope + OUT_OF_SCOPE_SHIFT, answer], dim=1)


def _rows(table: Tensor, ids: Tensor) -> Tensor:
    """`table[ids]`, but with a gradient that does not depend on the order of threads."""
    return functional.embedding(ids, table)


def _zeroed(layer: nn.Linear) -> nn.Linear:
    nn.init.zeros_(layer.weight)
    return layer

"""From a corpus to a `Tagger`: build the network, train it and export it."""

import random
from collections.abc import Callable, Mapping
from dataclasses import asdict, replace

import numpy as np
import torch

from rasa_openslot.errors import OpenSlotError
from rasa_openslot.runtime.export import export_graph
from rasa_openslot.runtime.int8 import dequantised, quantise
from rasa_openslot.runtime.training import gpu_works, keep_few_kernels
from rasa_openslot.tagging import training
from rasa_openslot.tagging.augmentation import REFERENCES, Augmenter, Language
from rasa_openslot.tagging.batches import Collator
from rasa_openslot.tagging.corpus import Corpus
from rasa_openslot.tagging.features import Reader, learn_alphabet
from rasa_openslot.tagging.hints import Hints
from rasa_openslot.tagging.labels import TagSet
from rasa_openslot.tagging.misfits import misfit_report
from rasa_openslot.tagging.network import Design, Network, Outputs
from rasa_openslot.tagging.options import ExtractorOptions
from rasa_openslot.tagging.priors import count_cues, set_priors, unrelated_sentences
from rasa_openslot.tagging.schema import Schema
from rasa_openslot.tagging.tagger import Tagger, network_inputs
from rasa_openslot.tagging.values import (
    EntityProfile,
    answer_intents,
    cuts_a_number,
    profile_entities,
)
from rasa_openslot.tagging.vocabulary import bot_vocabulary, is_multilingual
from rasa_openslot.tagging.windows import windows
from rasa_openslot.text.checkpoint import Checkpoint
from rasa_openslot.text.dialogue import DialogueEncoder
from rasa_openslot.text.transformer import Transformer, TransformerShape, load_transformer
from rasa_openslot.text.words import split_words

Start = Checkpoint | DialogueEncoder | Tagger | None

SIZE, DROPOUT = 48, 0.2
PAPER_SIZE, PAPER_DROPOUT = 100, 0.3
_VARYING_AXES = {
    "characters": [0, 1],
    "word_lengths": [0],
    "pieces": [0],
    **{name: [1] for name in ("flags", "first_piece", "last_piece", "upstream")},
}


def train_tagger(
    corpus: Corpus,
    options: ExtractorOptions,
    start: Start,
    progress: training.Progress = iter,
    warn: Callable[[str], None] | None = None,
) -> Tagger:
    """Train from a pretrained encoder, from an earlier model, or from nothing.

    `warn` is told of the examples that the model still gets wrong.
    """
    with torch.random.fork_rng(devices=[]):
        network, schema, doubtful = train_network(corpus, options, start, progress)
    tagger = export_tagger(network, schema)
    if warn and (report := misfit_report(tagger, corpus, doubtful, options)):
        warn(report)
    return tagger


def train_network(
    corpus: Corpus,
    options: ExtractorOptions,
    start: Start,
    progress: training.Progress = iter,
) -> tuple[Network, Schema, list[int]]:
    """The trained network in full precision, its schema, and the examples that it doubts."""
    keep_few_kernels()
    seed = options.random_seed or 0
    torch.manual_seed(seed)
    rng = random.Random(seed)
    profiles = profile_entities(corpus.examples, corpus.lists)
    schema = _learn_schema(corpus, profiles, start)
    network = _build_network(schema, profiles, options, start).to(_device(options))
    collate = Collator(schema, corpus.upstream, _device(options))
    if not isinstance(start, Tagger):
        set_priors(network, schema, corpus.examples, collate)
    if network.design.cues:
        count_cues(network, corpus.examples, collate)

    tokenizer = schema.reader.tokenizer
    texts = (example.text for example in corpus.examples)
    vocabulary = bot_vocabulary(tokenizer, texts) if tokenizer else []
    kinds = [kind for kind in schema.tags.kinds if kind.entity in profiles]
    language = Language(
        schema.reader.alphabet,
        vocabulary,
        unrelated_sentences(network, collate),
        not (tokenizer and is_multilingual(tokenizer)),
        REFERENCES * network.design.cues,
    )
    augmenter = Augmenter(corpus.examples, profiles, kinds, language, rng)
    steps = training.step_budget(len(corpus.examples), options, from_scratch=not tokenizer)
    limit = training.step_limit(len(corpus.examples), options)
    doubtful = training.fit(
        network, corpus.examples, augmenter, collate, steps, limit, rng, progress
    )
    return network.cpu().eval(), schema, doubtful


def export_tagger(network: Network, schema: Schema, eight_bits: bool = True) -> Tagger:
    """The network in the form that serves. This changes `network`."""
    if network.transformer and eight_bits:
        quantise(network.transformer)
        if network.cue_reader:
            quantise(network.cue_reader.layers)
    (window,) = windows("any three words", split_words("any three words"))
    inputs = network_inputs(schema, window, schema.tags.asked_for([]), None)
    tensors = {name: torch.from_numpy(array) for name, array in inputs.items()}
    graph = export_graph(network, tensors, Outputs._fields, _VARYING_AXES)
    arrays = {
        name: weight.numpy()
        for name, weight in network.state_dict().items()
        if name not in graph.weights
    }
    arrays["transitions"] = network.label_feed().detach().numpy()
    shape = asdict(network.transformer.shape) if network.transformer else None
    return Tagger(replace(schema, encoder_shape=shape), graph, arrays)


def _device(options: ExtractorOptions) -> torch.device:
    available = options.device != "cpu" and gpu_works()
    if options.device == "cuda" and not available:
        raise OpenSlotError(
            "PyTorch finds no GPU that it can use. Set OpenSlotExtractor's 'device' to auto."
        )
    return torch.device("cuda" if available else "cpu")


def _learn_schema(corpus: Corpus, profiles: dict[str, EntityProfile], start: Start) -> Schema:
    examples = corpus.examples
    tokenizer = start.tokenizer() if isinstance(start, Checkpoint | DialogueEncoder) else None
    alphabet = learn_alphabet(example.text for example in examples)
    schema = Schema(
        intents=sorted({example.intent for example in examples if example.intent}),
        tags=TagSet.learn(examples),
        reader=Reader(alphabet, Hints.learn(corpus.lists, corpus.patterns), tokenizer),
        upstream=any(corpus.upstream),
        split_by_comma={
            entity: not profile.spans_commas
            for entity, profile in profiles.items()
            if not (profile.spans_commas and profile.in_lists)
        },
        answer_intents=answer_intents(examples),
        prose=sorted(entity for entity, profile in profiles.items() if profile.prose),
        whole_numbers=not any(map(cuts_a_number, examples)),
    )
    return _continuing(start.schema, schema) if isinstance(start, Tagger) else schema


def _continuing(old: Schema, new: Schema) -> Schema:
    """The new data's schema, in the shape that the old network has."""
    added = {*new.intents} - {*old.intents}
    added |= {"/".join(filter(None, kind)) for kind in {*new.tags.kinds} - {*old.tags.kinds}}
    if added:
        raise OpenSlotError(
            f"Fine-tuning cannot add intents, entities, roles or groups, and the data has new "
            f"ones: {', '.join(sorted(added))}. Train without --finetune."
        )
    before, now = old.reader.hints.to_json(), new.reader.hints.to_json()
    hints = Hints(*({name: now[part].get(name, []) for name in before[part]} for part in before))
    reader = Reader(old.reader.alphabet, hints, old.reader.tokenizer)
    return replace(new, intents=old.intents, tags=old.tags, reader=reader, upstream=old.upstream)


def _build_network(
    schema: Schema, profiles: dict[str, EntityProfile], options: ExtractorOptions, start: Start
) -> Network:
    transformer = load_transformer(start) if isinstance(start, Checkpoint) else None
    if isinstance(start, DialogueEncoder):
        transformer = Transformer(TransformerShape(**start.shape()))
        _restore(transformer, start.weights())
    if isinstance(start, Tagger) and start.schema.encoder_shape:
        transformer = Transformer(TransformerShape(**start.schema.encoder_shape))
    stored = {**start.graph.weights, **start.arrays} if isinstance(start, Tagger) else {}
    # Unless asked for, these two are off beside a pretrained encoder, where they do not pay.
    attention, language_model = (
        not transformer if wanted is None else wanted
        for wanted in (options.long_term_attention, options.language_model)
    )
    if stored:  # Fine-tuning keeps the shape that the network has.
        attention = any(name.startswith("slots.attention.") for name in stored)
    design = Design(
        alphabet=len(schema.reader.alphabet) + 2,
        flags=schema.flag_count,
        classes=schema.class_count,
        size=SIZE if transformer else PAPER_SIZE,
        dropout=DROPOUT if transformer else PAPER_DROPOUT,
        upstream=schema.upstream,
        cues=isinstance(start, DialogueEncoder) or "cue_prior.gain" in stored,
        long_term_attention=attention,
        light_house=options.light_house,
        language_model=language_model,
        joint=options.joint_training,
        unbroken=tuple(name for name in schema.prose if not profiles[name].touching),
    )
    network = Network(design, schema.tags, transformer)
    if stored:
        _restore(network, stored)
    elif isinstance(start, DialogueEncoder) and network.cue_reader:
        _restore(network.cue_reader.heads, start.cue_weights())
    return network


def _restore(module: torch.nn.Module, stored: Mapping[str, np.ndarray]) -> None:
    state = dequantised({name: torch.tensor(array) for name, array in stored.items()})
    module.load_state_dict({name: state[name] for name in module.state_dict()})

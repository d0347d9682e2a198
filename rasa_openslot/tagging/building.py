"""From a corpus to a `Tagger`: build the network, train it and export it."""

import random
from dataclasses import asdict, replace

import torch

from rasa_openslot.errors import OpenSlotError
from rasa_openslot.runtime.export import export_graph
from rasa_openslot.runtime.int8 import dequantised, quantise
from rasa_openslot.runtime.training import keep_few_kernels
from rasa_openslot.tagging import training
from rasa_openslot.tagging.augmentation import Augmenter, Language
from rasa_openslot.tagging.batches import Collator
from rasa_openslot.tagging.corpus import Corpus
from rasa_openslot.tagging.features import Reader, learn_alphabet
from rasa_openslot.tagging.hints import Hints
from rasa_openslot.tagging.labels import TagSet
from rasa_openslot.tagging.network import Design, Network
from rasa_openslot.tagging.options import ExtractorOptions
from rasa_openslot.tagging.priors import set_priors, unrelated_sentences
from rasa_openslot.tagging.schema import Schema
from rasa_openslot.tagging.tagger import Tagger, network_inputs
from rasa_openslot.tagging.values import EntityProfile, answer_intents, profile_entities
from rasa_openslot.tagging.vocabulary import bot_vocabulary
from rasa_openslot.tagging.windows import windows
from rasa_openslot.text.checkpoint import Checkpoint
from rasa_openslot.text.transformer import Transformer, TransformerShape, load_transformer
from rasa_openslot.text.words import split_words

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
    start: Checkpoint | Tagger | None,
    progress: training.Progress = iter,
) -> Tagger:
    """Train from a pretrained encoder, from an earlier model, or from nothing."""
    with torch.random.fork_rng(devices=[]):
        network, schema = train_network(corpus, options, start, progress)
    return export_tagger(network, schema)


def train_network(
    corpus: Corpus,
    options: ExtractorOptions,
    start: Checkpoint | Tagger | None,
    progress: training.Progress = iter,
) -> tuple[Network, Schema]:
    """The trained network in full precision, and its schema."""
    keep_few_kernels()
    seed = options.random_seed or 0
    torch.manual_seed(seed)
    rng = random.Random(seed)
    profiles = profile_entities(corpus.examples, corpus.lists)
    schema = _learn_schema(corpus, profiles, start)
    network = _build_network(schema, options, start).to(_device(options))
    collate = Collator(schema, corpus.upstream, _device(options))
    if not isinstance(start, Tagger):
        set_priors(network, schema, corpus.examples, collate)

    tokenizer = schema.reader.tokenizer
    texts = (example.text for example in corpus.examples)
    vocabulary = bot_vocabulary(tokenizer, texts) if tokenizer else []
    kinds = [kind for kind in schema.tags.kinds if kind.entity in profiles]
    language = Language(schema.reader.alphabet, vocabulary, unrelated_sentences(network, collate))
    augmenter = Augmenter(corpus.examples, profiles, kinds, language, rng)
    steps = training.step_budget(len(corpus.examples), options, from_scratch=not tokenizer)
    training.fit(network, corpus.examples, augmenter, collate, steps, rng, progress)
    return network.cpu().eval(), schema


def export_tagger(network: Network, schema: Schema, eight_bits: bool = True) -> Tagger:
    """The network in the form that serves. This changes `network`."""
    if network.transformer and eight_bits:
        quantise(network.transformer)
    (window,) = windows("any three words", split_words("any three words"))
    inputs = network_inputs(schema, window, schema.tags.asked_for([]), None)
    tensors = {name: torch.from_numpy(array) for name, array in inputs.items()}
    graph = export_graph(network, tensors, ["class_scores", "tag_scores", "spelled"], _VARYING_AXES)
    arrays = {
        name: weight.numpy()
        for name, weight in network.state_dict().items()
        if name not in graph.weights
    }
    arrays["transitions"] = network.label_feed().detach().numpy()
    shape = asdict(network.transformer.shape) if network.transformer else None
    return Tagger(replace(schema, encoder_shape=shape), graph, arrays)


def _device(options: ExtractorOptions) -> torch.device:
    available = options.device != "cpu" and torch.cuda.is_available()
    if options.device == "cuda" and not available:
        raise OpenSlotError("PyTorch finds no GPU. Set OpenSlotExtractor's 'device' to auto.")
    return torch.device("cuda" if available else "cpu")


def _learn_schema(
    corpus: Corpus, profiles: dict[str, EntityProfile], start: Checkpoint | Tagger | None
) -> Schema:
    examples = corpus.examples
    tokenizer = start.tokenizer() if isinstance(start, Checkpoint) else None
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
    schema: Schema, options: ExtractorOptions, start: Checkpoint | Tagger | None
) -> Network:
    transformer = load_transformer(start) if isinstance(start, Checkpoint) else None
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
        long_term_attention=attention,
        light_house=options.light_house,
        language_model=language_model,
        joint=options.joint_training,
    )
    network = Network(design, schema.tags, transformer)
    if stored:
        state = dequantised({name: torch.tensor(array) for name, array in stored.items()})
        network.load_state_dict({name: state[name] for name in network.state_dict()})
    return network

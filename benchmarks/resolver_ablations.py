"""The paper's ablations on the `keys` suite. Each row is a training of its own."""

from argparse import Namespace
from dataclasses import replace

import numpy as np

from benchmarks.resolver_keys import accuracy, cache_contexts, choose, dev_tasks
from pretraining.key_episodes import Episodes, build_corpus
from pretraining.key_model import Recipe, served, train
from rasa_openslot.knowledge.wordnet import WordNet
from rasa_openslot.resolution.model import KeyModel
from rasa_openslot.resolution.streams import Mention
from rasa_openslot.text.frozen import FrozenEncoder

VARIANTS = {
    "full model": Recipe(),
    "no threshold": Recipe(threshold=False),
    "squared Euclidean distance": Recipe(bregman=False),
    "trained on SGD alone": Recipe(sgd_only=True),
}


def run(arguments: Namespace) -> None:
    encoder, wordnet = FrozenEncoder.fetch(), WordNet.load()
    reader = KeyModel(encoder, wordnet, {}, 0.0)
    cache_contexts(reader)
    corpus, unseen = build_corpus(arguments.data, wordnet), dev_tasks(arguments.data)[0]
    contexts: dict[Mention, np.ndarray] = {}
    streams = KeyModel(encoder, wordnet, {}, 0.0).streams
    print(f"{'':28}{'accuracy':>10}{'threshold':>11}{'keys kept':>11}{'right one kept':>16}")
    for name, recipe in VARIANTS.items():
        episodes = Episodes(corpus, streams, contexts, recipe.seed)
        network = train(episodes.draw, encoder.width, replace(recipe, steps=arguments.steps))
        model = served(network, episodes, streams)
        model.streams = reader.streams
        model.threshold *= recipe.threshold
        choices = list(choose(model, unseen))
        kept = np.mean([choice.kept for choice in choices])
        recall = 100 * np.mean([choice.right_one_kept for choice in choices])
        figures = f"{accuracy(choices):>10}{model.threshold:11.2f}{kept:11.2f}{recall:16.1f}"
        print(f"{name:28}{figures}", flush=True)

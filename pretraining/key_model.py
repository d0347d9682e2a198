"""Rebuilds the shipped key model, in about six minutes of one core.

    python -m pretraining.key_model DATA_FOLDER

The folder holds `sgd/` and `hwu64/`. Only their training splits are read.
"""

import argparse
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

from pretraining.key_episodes import Episode, Episodes, build_corpus
from rasa_openslot.knowledge.wordnet import WordNet
from rasa_openslot.resolution.model import PROBE_TEXT, SHIPPED, KeyModel
from rasa_openslot.resolution.network import CODE_WIDTH, KeyNetwork, kl_loss
from rasa_openslot.resolution.streams import Streams
from rasa_openslot.runtime.export import export_graph
from rasa_openslot.runtime.graph import Graph
from rasa_openslot.storage import write_json
from rasa_openslot.text.frozen import FrozenEncoder

EPISODES_A_STEP = 4
# Pruning the right key costs this many times more than keeping a wrong one.
MISS_COST = 4.0


@dataclass(frozen=True)
class Recipe:
    """How to train. The switches are those of the ablations."""

    steps: int = 4500
    seed: int = 0
    bregman: bool = True
    threshold: bool = True
    sgd_only: bool = False


def train(draw: Callable[[bool], Episode], width: int, recipe: Recipe) -> KeyNetwork:
    torch.manual_seed(recipe.seed)
    network = KeyNetwork(width, recipe.bregman)
    weights = [weight for weight in network.parameters() if weight.requires_grad]
    groups = [
        {"params": [weight for weight in weights if weight.dim() > 1], "weight_decay": 0.1},
        {"params": [weight for weight in weights if weight.dim() <= 1], "weight_decay": 0.0},
    ]
    optimiser = torch.optim.AdamW(groups, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, 4e-3, total_steps=recipe.steps, pct_start=0.1
    )
    for _ in range(recipe.steps):
        episodes = [draw(recipe.sgd_only) for _ in range(EPISODES_A_STEP)]
        *inputs, labels, offered = (
            torch.from_numpy(np.array(part)).float() for part in zip(*episodes, strict=True)
        )
        logits = network(*inputs).masked_fill(offered == 0, -1e4)
        loss = kl_loss(logits, labels)
        if recipe.threshold:
            has_key = labels.amax(-1) > 0
            kept = network.threshold(logits.softmax(-1))[has_key]
            loss = loss + functional.binary_cross_entropy_with_logits(
                kept, labels[has_key], pos_weight=torch.tensor(MISS_COST)
            )
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(weights, 1.0)
        optimiser.step()
        schedule.step()
    return network.eval()


def export(network: KeyNetwork, episode: Episode) -> dict[str, Graph]:
    context, features, keys, links = (torch.from_numpy(part).float() for part in episode[:4])
    mention = {"context": context[:1], "features": features[:1]}
    pairs = {
        "context": context[None],
        "features": features[None],
        "codes": torch.zeros(1, len(context), 2 * CODE_WIDTH),
        "key_rows": keys[None, :, :2],
        "key_codes": torch.zeros(1, len(keys), CODE_WIDTH),
        "links": links[None],
    }
    varying = {**dict.fromkeys(pairs, (1,)), "links": (1, 2)}
    return {
        "mentions": export_graph(network.mentions, mention, ["code"], {}),
        "keys": export_graph(network.keys, {"rows": keys[:1]}, ["code"], {}),
        "matcher": export_graph(network.matcher, pairs, ["logits"], varying),
    }


def served(network: KeyNetwork, episodes: Episodes, streams: Streams) -> KeyModel:
    """`network` in the form in which a bot runs it."""
    graphs = export(network, episodes.draw())
    return KeyModel(streams.encoder, streams.wordnet, graphs, network.threshold.tau.item())


def ship(network: KeyNetwork, episodes: Episodes, encoder: FrozenEncoder) -> None:
    for name, graph in export(network, episodes.draw()).items():
        graph.save(SHIPPED, name)
    probe = [round(float(number), 4) for number in encoder.embed([PROBE_TEXT])[0]]
    settings = {"threshold": round(network.threshold.tau.item(), 4), "probe": probe}
    write_json(SHIPPED / "key_model.json", settings)


def main() -> None:
    parser = argparse.ArgumentParser(description="Rebuild the shipped key model.")
    parser.add_argument("data", type=Path, help="folder with sgd/ and hwu64/")
    data = parser.parse_args().data
    encoder, wordnet, recipe = FrozenEncoder.fetch(), WordNet.load(), Recipe()
    episodes = Episodes(build_corpus(data, wordnet), Streams(encoder, wordnet), {}, recipe.seed)
    ship(train(episodes.draw, encoder.width, recipe), episodes, encoder)


if __name__ == "__main__":
    main()

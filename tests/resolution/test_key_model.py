import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from pretraining.key_episodes import KEYS, MENTIONS, Episode
from pretraining.key_model import Recipe, export, train
from rasa_openslot.resolution.model import Key, KeyModel, Mention
from rasa_openslot.resolution.network import POINT_WIDTH, BregmanDivergence, kl_loss

THINGS = ["oak", "cat", "tea", "jazz"]


def divergence_and_points(seed):
    """Any weights at all, not only trained ones."""
    torch.manual_seed(seed)
    divergence = BregmanDivergence().double()
    for weight in divergence.parameters():
        torch.nn.init.normal_(weight)
    return divergence, *(3 * torch.randn(2, 50, POINT_WIDTH, dtype=torch.double))


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.integers(0, 2**31))
def test_the_divergence_is_non_negative_zero_on_equal_points_and_asymmetric(seed):
    divergence, x, y = divergence_and_points(seed)
    assert (divergence(x, y) >= -1e-9).all()
    assert divergence(x, x).abs().max() < 1e-9
    assert not torch.allclose(divergence(x, y), divergence(y, x), rtol=0.01)


def test_the_difference_quotient_is_the_slope_at_y():
    divergence, x, y = divergence_and_points(0)
    divergence.step = 1e-5
    potential = divergence.potential
    [slope] = torch.autograd.grad(potential(y.requires_grad_()).sum(), y)
    exact = potential(x) - potential(y) - ((x - y) * slope).sum(-1)
    assert torch.allclose(divergence(x, y), exact, rtol=1e-4)


def test_the_loss_is_least_on_the_labels_and_knows_none_of_them():
    logits = torch.tensor([[20.0, 20.0, -20.0]])
    assert kl_loss(logits, torch.tensor([[1.0, 1.0, 0.0]])) < 1e-3
    assert kl_loss(logits, torch.tensor([[0.0, 0.0, 1.0]])) > 10
    assert kl_loss(-logits.abs(), torch.zeros(1, 3)) < 1e-3


def test_training_fits_an_episode_and_the_export_agrees(model):
    streams, keys = model.streams, [Key(f"key {letter}") for letter in "abcdefghijkl"]
    values = [f"{size} {thing}" for size in ("big", "old", "new", "red") for thing in THINGS]
    mentions = [Mention.of(value, f"take {value} now") for value in values]
    context = np.array([streams.context(mention) for mention in mentions])
    labels = np.eye(KEYS, dtype=np.float32)[np.arange(MENTIONS) % 4]
    episode = Episode(
        context,
        np.array([streams.features(*pair) for pair in zip(mentions, context, strict=True)]),
        np.array([streams.key(key) for key in keys]),
        np.array([streams.links(mention, keys) for mention in mentions]),
        labels,
        np.ones_like(labels, dtype=bool),
    )
    network = train(lambda _: episode, streams.encoder.width, Recipe(steps=50))
    expected = network(*(torch.from_numpy(part)[None] for part in episode[:4]))[0].detach().numpy()
    assert (expected.argmax(axis=1) == labels.argmax(axis=1)).mean() > 0.8
    assert network.threshold.tau.item() < 0.745
    served = KeyModel(streams.encoder, streams.wordnet, export(network, episode), 0.5)
    assert np.allclose(served.logits(mentions[:3], keys[:5]), expected[:3, :5], atol=1e-3)


@pytest.mark.parametrize(
    ("value", "context", "prompt", "kinds", "keys"),
    [
        ("Tartu", "a ferry from Tartu to Riga", "", (), "origin destination date"),
        ("Riga", "a ferry from Tartu to Riga", "", (), "destination origin date"),
        ("Tartu", "", "Which city are you going to?", (), "destination origin"),
        ("parsnips", "I need parsnips", "", (), "vegetable fruit tool"),
        ("Zorblat", "I need Zorblat", "", ("pesticides",), "pesticide city song"),
        ("Ida Lupino", "blast Ida Lupino loud", "", ("song",), "song city date"),
        ("Ida Lupino", "thrillers with Ida Lupino", "", ("song", "actor"), "actor song"),
    ],
)
def test_the_shipped_model_reads_keys_it_was_given_no_example_of(
    model, value, context, prompt, kinds, keys
):
    mention = Mention.of(value, context, prompt, kinds)
    assert model.logits([mention], [Key(name) for name in keys.split()]).argmax() == 0


def test_a_description_stands_in_for_a_cryptic_name(model):
    keys = [Key("f1", "date of the delivery"), Key("f2", "city to deliver to")]
    mentions = [Mention.of(value, "ship it to Ghent on Friday") for value in ("Friday", "Ghent")]
    assert model.logits(mentions, keys).argmax(axis=1).tolist() == [0, 1]

import pytest

from rasa_openslot.carryover.model.decider import CarryoverModel
from rasa_openslot.text.frozen import FrozenEncoder


@pytest.fixture(scope="session")
def encoder():
    return FrozenEncoder.fetch()


@pytest.fixture(scope="session")
def model(encoder):
    return CarryoverModel.shipped(encoder)

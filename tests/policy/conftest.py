import logging

import pytest
from rasa.utils.log_utils import configure_structlog

from rasa_openslot.components.policy import CarryoverPolicy
from tests.policy import assistant
from tests.policy.bots import Chat, Reckless, build


@pytest.fixture(scope="package", autouse=True)
def no_debug_output():
    """Outside its command line, Rasa prints every state of every prediction."""
    configure_structlog(logging.WARNING)


@pytest.fixture(scope="session")
def agent(tmp_path_factory):
    return build(tmp_path_factory.mktemp("assistant"), assistant.FILES, assistant.ACTIONS)


@pytest.fixture
def chat(agent):
    return Chat(agent)


@pytest.fixture
def model(agent, monkeypatch):
    """Replaces an agent's model by a reckless one, for this test."""

    def replace(choose, of=agent):
        monkeypatch.setattr(CarryoverPolicy.of(of)._judge, "model", Reckless(choose))

    return replace

import pytest

from rasa_openslot.knowledge.library import Library
from rasa_openslot.knowledge.sources import parse_sources
from rasa_openslot.resolution.model import KeyModel
from rasa_openslot.resolution.resolver import Resolver
from rasa_openslot.text.frozen import FrozenEncoder
from tests.resolution import bot
from tests.support import inside, write_files


@pytest.fixture(scope="package")
def model():
    return KeyModel.shipped(FrozenEncoder.fetch())


@pytest.fixture(scope="package")
def resolver(model, tmp_path_factory):
    with inside(write_files(tmp_path_factory.mktemp("knowledge"), bot.FILES)):
        library = Library.read(parse_sources(bot.SOURCES))
    return Resolver.train(model, bot.examples(), bot.KEYS, library, {"the big city": "sampa"})

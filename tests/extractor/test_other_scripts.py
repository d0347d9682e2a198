"""A bot in Chinese and Hindi, with the multilingual default and no tokenizer."""

import pytest

from tests.extractor.bot import nlu_file, values
from tests.support import load_agent, parse, train_bot, write_files

CONFIG = """
recipe: default.v1
assistant_id: scripts
language: zh
pipeline:
  - name: rasa_openslot.OpenSlotExtractor
    effort: 0.5
"""

EXAMPLES = {
    "meeting": [
        "[明天](day)在[北京](city)开会",
        "[周五](day)去[上海](city)参加会议",
        "在[哈尔滨](city)安排一个会",
        "[周一](day)在[杭州](city)见面",
        "[后天](day)开会",
        "[周二](day)我们在[西安](city)开会",
    ],
    "weather": [
        "[दिल्ली](city) का मौसम",
        "[मुंबई](city) में बारिश होगी क्या",
        "[जयपुर](city) का मौसम बताओ",
        "आज [भोपाल](city) में कितनी गर्मी है",
        "[लखनऊ](city) का तापमान",
    ],
}


@pytest.fixture(scope="module")
def agent(tmp_path_factory):
    files = {"config.yml": CONFIG, "data/nlu.yml": nlu_file(EXAMPLES)}
    return load_agent(train_bot(write_files(tmp_path_factory.mktemp("scripts"), files)))


@pytest.mark.parametrize(
    ("text", "intent", "expected"),
    [
        ("周三在成都开会", "meeting", [("周三", "day"), ("成都", "city")]),
        ("पुणे का मौसम", "weather", [("पुणे", "city")]),
    ],
)
def test_new_values_are_found_whole(agent, text, intent, expected):
    parsed = parse(agent, text)
    assert (parsed["intent"]["name"], values(parsed)) == (intent, expected)

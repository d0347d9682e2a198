"""Two `rasa run` servers that share a real Redis as tracker and lock store."""

import contextlib
import random
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from benchmarks.soak import made_up_name
from tests.demo.processes import free_port, rasa_server, service
from tests.support import load_agent, run, say, write_files

CONVERSATIONS = 200
ENDPOINTS = """\
    tracker_store: {{type: redis, url: 127.0.0.1, port: {port}, db: 0}}
    lock_store: {{type: redis, url: 127.0.0.1, port: {port}, db: 1}}
    """
SCRIPTS = [
    ["weather in {name} tomorrow", "a hotel there, please", "until Sunday"],
    ["a hotel in {name} from Monday to Friday", "is it warm there?", "one more hotel"],
    ["will it rain in {name}?", "get me a taxi to go there", "from the station"],
    ["tell {name} I am on the train", "send her another message", "back at nine"],
]


def script(number):
    name = made_up_name(random.Random(number))
    return [line.format(name=name) for line in SCRIPTS[number % len(SCRIPTS)]]


@pytest.fixture(scope="module")
def starting_servers(demo, tmp_path_factory):
    if not shutil.which("redis-server"):
        pytest.skip("redis-server is not installed")
    folder, port = tmp_path_factory.mktemp("cluster"), free_port()
    write_files(folder, {"endpoints.yml": ENDPOINTS.format(port=port)})
    redis = ["redis-server", "--bind", "127.0.0.1", "--port", port, "--save", ""]
    with contextlib.ExitStack() as stack:
        stack.enter_context(service(folder, *redis, port=port)).ready()
        yield [stack.enter_context(rasa_server(folder, demo.archive)) for _ in range(2)]


@pytest.fixture(scope="module")
def on_one_server(demo, starting_servers):
    """Each conversation's answers and final slots, from one agent that keeps them in memory."""
    agent = load_agent(demo.archive)
    outcomes = []
    for number in range(CONVERSATIONS):
        answers = [say(agent, text, str(number)) for text in script(number)]
        tracker = run(agent.tracker_store.retrieve(str(number)))
        outcomes.append((answers, tracker.current_slot_values()))
    carried = [s for _, s in outcomes if s["hotel_city"] and s["hotel_city"] == s["weather_city"]]
    assert len(carried) > CONVERSATIONS / 5
    return outcomes


def hold_conversations(label, choose_server, before_turn=lambda turn: None):
    """Take all conversations through each turn in step, eight at a time."""
    numbers = range(CONVERSATIONS)

    def take(number, turn):
        return choose_server(number, turn).say(script(number)[turn], f"{label}-{number}")

    def slots(number):
        return choose_server(number, 3).tracker(f"{label}-{number}")["slots"]

    with ThreadPoolExecutor(8) as pool:
        turns = []
        for turn in range(3):
            before_turn(turn)
            turns.append(list(pool.map(take, numbers, [turn] * CONVERSATIONS)))
        answers = [list(conversation) for conversation in zip(*turns, strict=True)]
        return list(zip(answers, pool.map(slots, numbers), strict=True))


@pytest.mark.parametrize("failure", ["none", "one is killed half-way"])
def test_conversations_that_alternate_end_as_on_one_server(
    starting_servers, on_one_server, failure
):
    alive = [server.ready() for server in starting_servers]

    def before_turn(turn):
        if failure != "none" and turn == 1:
            alive.pop().kill()

    outcomes = hold_conversations(
        failure[:3], lambda number, turn: alive[(number // 4 + turn) % len(alive)], before_turn
    )

    assert outcomes == on_one_server

"""One server with the SQL tracker store, a `rasa_sdk` action server and a model swap."""

import contextlib
import json
import sqlite3
import sys

import pytest

from tests.demo.processes import free_port, rasa_server, service
from tests.deployment.small_bot import FILES, assert_all_components_work, write_small_bot
from tests.support import train_bot, write_files

ACTIONS = """\
    from rasa_sdk import Action, FormValidationAction

    class Book(Action):
        def name(self):
            return "action_book"

        def run(self, dispatcher, tracker, domain):
            dispatcher.utter_message(f"Booked in {tracker.get_slot('hotel_city')}.")
            return []

    class ValidateHotelForm(FormValidationAction):
        def name(self):
            return "validate_hotel_form"

        def validate_hotel_city(self, value, dispatcher, tracker, domain):
            if value == "Quito":
                dispatcher.utter_message("No rooms in Quito.")
                return {"hotel_city": None}
            return {"hotel_city": value}
    """
ENDPOINTS = """\
    tracker_store: {{type: SQL, dialect: sqlite, db: trackers.db}}
    action_endpoint: {{url: "http://127.0.0.1:{port}/webhook"}}
    """


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = write_small_bot(tmp_path_factory.mktemp("services"))
    changes = {
        "domain.yml": FILES["domain.yml"] + "actions: [action_book, validate_hotel_form]\n",
        "data/rules.yml": FILES["data/rules.yml"].replace("utter_booked", "action_book"),
        "actions.py": ACTIONS,
    }
    return write_files(folder, changes)


@pytest.fixture(scope="module")
def swap(demo, folder):
    """A server that began with the demo and got the small bot over HTTP, mid-conversation."""
    port = free_port()
    write_files(folder, {"endpoints.yml": ENDPOINTS.format(port=port)})
    command = [sys.executable, "-m", "rasa_sdk", "--actions", "actions", "--port", port]
    with (
        service(folder, *command, port=port, SANIC_HOST="127.0.0.1") as actions,
        rasa_server(folder, demo.archive) as server,
    ):
        archive = train_bot(folder)
        actions.ready()
        before = server.ready().say("how is the weather in Ghent?", "early")
        server.request("PUT", "/model", json={"model_file": str(archive)}).raise_for_status()
        yield server, before


@pytest.fixture
def server(swap):
    return swap[0]


def test_a_conversation_outlives_the_model_that_began_it(swap):
    server, before = swap
    assert before == ["It's sunny and 21°C in Ghent right now."]
    assert server.say("I need a hotel there", "early") == ["Booked in Ghent."]


def test_a_custom_action_sees_the_carried_value(server):
    assert_all_components_work(lambda text: server.say(text, "action"))


def test_form_validation_can_reject_a_carried_value(server):
    server.say("forecast for Quito please", "rejected")
    assert server.say("I need a hotel there", "rejected") == ["No rooms in Quito.", "Which city?"]


def test_the_sql_store_keeps_keys_knowledge_and_decisions(server, folder):
    assert_all_components_work(lambda text: server.say(text, "stored"))

    with contextlib.closing(sqlite3.connect(folder / "trackers.db")) as database:
        rows = database.execute("SELECT data FROM events WHERE sender_id = 'stored' ORDER BY id")
        events = [json.loads(data) for (data,) in rows]

    (city,) = next(event for event in events if event["event"] == "user")["parse_data"]["entities"]
    assert (city["keys"][0]["key"], city["knowledge"]["name"]) == ("city", "Vienna")
    carry = next(event for event in events if event.get("name") == "hotel_city")
    assert (carry["value"], carry["metadata"]["openslot"]["outcome"]) == ("Vienna", "carry")

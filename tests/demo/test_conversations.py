import re

import pytest

from tests.support import ROOT, load_agent, parse, say

# The last two use names that are neither in the examples nor in a knowledge base.
TOURS = {
    "readme": (
        ("what's the weather in Zwolle tomorrow?", "Zwolle", "tomorrow"),
        "find me a hotel there",
        ("play Clint Eastwood", "Clint Eastwood"),
        ("tell Thandeka running late, go ahead!", "Thandeka", "running late, go ahead"),
        "book another hotel",
    ),
    "lower case": (
        ("is it going to rain in kaunas on saturday", "kaunas", "saturday"),
        "i need somewhere to sleep there",
        ("put on tiny dancer", "tiny dancer"),
        (
            "text bartholomew left my charger, back soon",
            "bartholomew",
            "left my charger, back soon",
        ),
        "i want a new hotel booking",
    ),
    "polite": (
        ("Could you give me the forecast for Port Elizabeth today?", "Port Elizabeth", "today"),
        "Please reserve a room in that town.",
        ("I'd like to hear Harvest Moon", "Harvest Moon"),
        ("Let Eszter know that the parcel has arrived", "Eszter", "the parcel has arrived"),
        "Could I book one more hotel?",
    ),
}


@pytest.fixture(scope="module")
def agent(demo):
    return load_agent(demo.archive)


@pytest.fixture
def talk(agent, request):
    """Say something in this test's own conversation, and return the answers as one text."""
    return lambda text: " ".join(say(agent, text, request.node.name))


def past_the_city(talk, answer):
    """Whether a new booking keeps the city is the model's choice. Name one if the bot asks."""
    return talk("Bremen") if answer.startswith("Which city") else answer


@pytest.mark.parametrize("tour", TOURS)
def test_the_tour(talk, tour):
    (weather, city, date), hotel, (music, song), (message, name, body), again = TOURS[tour]

    assert f"{city}, {date}".lower() in talk(weather).lower()
    question = talk(hotel)
    assert question in (f"When do you arrive in {city}?", f"And when do you leave {city}?")
    if "arrive" in question:
        talk("next Tuesday")
    assert talk("the 27th").startswith(f"I've booked a room in {city} from")
    assert talk(music) == f'Playing the song "{song}".'
    assert re.fullmatch(f'Sent to {name}: "{body}!?"', talk(message))
    assert past_the_city(talk, talk(again)).startswith("When do you arrive")
    assert talk("on Sunday").startswith("And when do you leave")


def test_the_tour_with_the_forms_questions_ignored(talk):
    (weather, city, _), hotel, (music, song), (message, name, _), again = TOURS["readme"]

    talk(weather)
    question = talk(hotel)
    assert city in question
    assert talk(music) == f'Playing the song "{song}". {question}'
    assert talk(message).startswith(f"Sent to {name}:")
    assert past_the_city(talk, talk(again)).startswith("When do you arrive")


def test_the_tours_are_not_in_the_training_data():
    examples = (ROOT / "data" / "nlu.yml").read_text(encoding="utf-8").lower()
    sentences = re.sub(r"\[([^]]*)\](\(\w+\)|\{.*?\})", r"\1", examples)
    for (weather, city, _), hotel, (music, song), (message, name, body), again in TOURS.values():
        for text in (weather, city, hotel, music, song, message, name, body, again):
            assert text.lower() not in sentences


def test_a_hotel_elsewhere_is_asked_for(talk):
    talk("how cold is it in Tromsø?")
    assert talk("get me a hotel somewhere else") == "Which city do you want to stay in?"


def test_a_follow_up_changes_only_the_date(talk):
    talk("I need a hotel in Matera from Monday to Friday")
    assert "Matera" in talk("what's the weather like there?")
    assert "Matera, Saturday" in talk("and on Saturday?")


def test_a_cab_goes_to_the_city_and_asks_for_the_rest(talk):
    talk("weather in Utrecht")
    assert talk("call me a cab to go there") == "A cab to Utrecht. Where should it pick you up?"
    assert talk("17 Tulip Road") == "At what time?"
    assert talk("6:40 pm") == "Your cab from 17 Tulip Road to Utrecht is booked. Pick-up: 6:40 pm."


def test_a_cancelled_form_leaves_no_answers(talk):
    talk("I'd like a hotel")
    talk("Split")
    talk("Wednesday")
    assert talk("oh, forget about it") == "No problem, I've dropped that."
    assert past_the_city(talk, talk("I need a hotel")).startswith("When do you arrive")


def test_a_message_is_never_sent_twice(talk):
    talk("tell Radu the lift is broken")
    assert talk("text Imogen") == "What should I tell Imogen?"
    assert talk("take the stairs") == 'Sent to Imogen: "take the stairs"'


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "a hotel in Paris from Monday to Friday",
            {"city": "Paris", "arrival": "Monday", "departure": "Friday"},
        ),
        ("a room until Sunday", {"departure": "Sunday"}),
        (
            "a cab to the airport from the station",
            {"destination": "the airport", "pickup": "the station"},
        ),
        ("tell Ben that Lucy is pregnant", {"recipient": "Ben", "message": "Lucy is pregnant"}),
        ("send a message to Liam saying hi", {"recipient": "Liam", "message": "hi"}),
        (
            "text Sue let me know when you are home",
            {"recipient": "Sue", "message": "let me know when you are home"},
        ),
        (
            "rain in Oslo the day after tomorrow?",
            {"city": "Oslo", "date": "the day after tomorrow"},
        ),
        ("the same day", {}),
        ("that day", {}),
    ],
)
def test_roles_bodies_and_references(agent, text, expected):
    entities = parse(agent, text)["entities"]
    found = [(e.get("role") or e["entity"], text[e["start"] : e["end"]]) for e in entities]
    assert sorted(found) == sorted(expected.items())


@pytest.mark.parametrize("relative", ["Sam's mum", "his mum"])
def test_someone_elses_relative_is_not_the_users(talk, relative):
    assert talk(f"tell {relative} the match is off") == f'Sent to {relative}: "the match is off"'


def test_a_message_that_looks_like_a_request_is_sent_whole(talk):
    assert talk("text Ben") == "What should I tell Ben?"
    assert talk("ask your mum if you can come") == 'Sent to Ben: "ask your mum if you can come"'


@pytest.mark.parametrize(
    ("first", "second", "sent"),
    [
        ("text mum", "tell mum I got the job", 'Sent to Helen Marsh: "I got the job"'),
        ("text Ben", "no, tell Lucy I am late", 'Sent to Lucy Tran: "I am late"'),
    ],
)
def test_a_repeated_or_corrected_request_is_not_sent_as_text(talk, first, second, sent):
    talk(first)
    assert talk(second) == sent


def test_a_negated_request_sends_nothing(talk):
    assert not talk("don't tell Priya I quit").startswith("Sent")


def test_the_demo_fits_its_own_examples(demo):
    assert "still gets" not in demo.training_output


def test_aliases_resolve_to_their_records(talk):
    assert "New York" in talk("what's the weather in NYC?")
    assert talk("tell mum I got the job") == 'Sent to Helen Marsh: "I got the job"'


@pytest.mark.parametrize("name", ["Clint Eastwood", "Uma Thurman", "John Wayne"])
def test_the_context_chooses_between_song_and_actor(agent, name):
    for text, key in ((f"play {name}", "song"), (f"which movies is {name} in?", "actor")):
        (entity,) = parse(agent, text)["entities"]
        assert entity["entity"] == entity["keys"][0]["key"] == key
        assert entity["knowledge"]["name"] == name


@pytest.mark.parametrize("text", ["zzkw pfft", "knit a ladder out of soup"])
def test_nonsense_starts_no_task(talk, text):
    assert talk(text).endswith('Say "help" to hear what I can do.')

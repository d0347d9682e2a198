"""Properties of random conversations with a real agent."""

import logging
import random

import pytest
from rasa.core.tracker_store import SQLTrackerStore
from rasa.shared.core.events import (
    ActionExecuted,
    ActiveLoop,
    AllSlotsReset,
    BotUttered,
    Restarted,
    SessionStarted,
    SlotSet,
    UserUttered,
)
from rasa.shared.core.trackers import DialogueStateTracker

from rasa_openslot.carryover.history import History
from rasa_openslot.components.carryover import live
from rasa_openslot.components.carryover.events import session_entries
from rasa_openslot.components.policy import CarryoverPolicy
from tests.policy.assistant import ACTIONS, CRASH, NO_HOTELS, SECRETS, SLOTS
from tests.policy.bots import ActionServer, Chat
from tests.support import load_agent

TURNS = 16
PRINTS = {"You": "colour", "Rooms": "hotel_city", "Concerts": "concert_city"}  # by first word
MESSAGES = [
    ("ask_weather", "weather in [{city}](city)"),
    ("ask_weather", "weather there on [{date}](date)?"),
    ("ask_weather", "what's it like there?"),
    ("find_hotel", "a hotel in [{city}](city) for [{number}](number)"),
    ("find_hotel", f"a hotel in [{NO_HOTELS}](city)"),
    ("find_hotel", "a hotel there"),
    ("find_concerts", "concerts in [{city}](city)"),
    ("find_concerts", None),
    ("find_bus", "a bus there"),
    ("order_cab", "a cab there"),
    ("send_money", "send [{amount}](number) to [{person}](person)"),
    ("send_money", "send money"),
    ("quick_pay", "pay"),
    ("inform", "[{city}](city)"),
    ("inform", "[{date}](date)"),
    ("inform", "[{person}](person)"),
    ("search", "[{item}](item)"),
    ("note", "[{promo}](promo)"),
    *[(intent, intent) for intent in ("affirm", "cancel", "log_in", "log_out", "forget_weather")],
    *[(intent, "xkcq") for intent in ("gibberish", "nlu_fallback")],
    *[(intent, None) for intent in ("back", "restart", "session_start")],
]
# So few that a rejection, its cancelling and a second try meet in one conversation.
REJECTIONS = [
    ("ask_weather", "weather in [{city}](city)"),
    ("ask_weather", "weather somewhere else, {n}"),
    ("find_hotel", "a hotel in [{city}](city) on [{date}](date)"),
    ("find_hotel", "a hotel somewhere else, {n}"),
    ("find_hotel", "a hotel"),
    ("quick_stay", "a room there"),
    ("loop_stay", "a room somewhere else, {n}"),
    ("search", "[{colour}](colour) [{item}](item)"),
    ("search", "[{item}](item) in something else, {n}"),
    ("recap", "what did I ask?"),
    ("ask_price", "how much is it?"),
    *[("cancel", "cancel")] * 3,
]


def script(seed, choices=MESSAGES + REJECTIONS):
    """Random messages. Each value occurs once, so that its origin is never in doubt."""
    rng = random.Random(seed)
    messages = [("log_in", "log in")]
    for n in range(TURNS):
        intent, text = rng.choice(choices)
        kinds = "city", "date", "person", "item", "promo", "colour"
        values = {kind: f"{kind}{n}" for kind in kinds}
        values |= {"n": n, "number": rng.randint(1, 6), "amount": 1000 + n}
        messages.append((intent, text and text.format(**values)))
    return messages


def at_random(situation, target):
    rng = random.Random(f"{situation.message}{target.slot.name}{len(situation.sources)}")
    return rng.choice([None, target.current, *situation.sources, *situation.sources])


def prefixes(tracker):
    """Each of the policy's events, with the tracker just before it."""
    before = DialogueStateTracker("", tracker.slots.values())
    for event in tracker.events:
        if isinstance(event, SlotSet) and "openslot" in event.metadata:
            since = list(before.events)[::-1]
            boundary = next(e for e in since if isinstance(e, UserUttered | SessionStarted))
            # A new session merely replays events, and what precedes it belongs to no message.
            if isinstance(boundary, UserUttered) and event.metadata["openslot"]["by"] != "session":
                yield event, before, since[: next(n for n, e in enumerate(since) if e is boundary)]
        before.update(event)


def values_in_force(tracker):
    """Every value of a listed slot that was set since the last reset, and not undone."""
    events = tracker.applied_events()
    resets = [n for n, event in enumerate(events) if isinstance(event, AllSlotsReset | Restarted)]
    recent = events[resets[-1] if resets else 0 :]
    return {str(e.value) for e in recent if isinstance(e, SlotSet) and e.key in SLOTS}


def watch_rejections(agent, monkeypatch):
    """Collects each message and slot in which the model reads a rejection."""
    model, rejections = CarryoverPolicy.of(agent)._judge.model, set()
    decide = model.decide

    def watched(situation):
        verdicts = decide(situation)
        rejections.update((situation.message, v.slot) for v in verdicts if v.opposed)
        return verdicts

    monkeypatch.setattr(model, "decide", watched)
    return rejections


def turned_down(tracker, slot, rejections):
    """The values that the slots had met when a message last refused `slot` its value."""
    met, refused = set(), set()
    for event in tracker.applied_events():
        if isinstance(event, SlotSet):
            met.add(str(event.value))
        elif isinstance(event, UserUttered) and (event.text, slot) in rejections:
            refused = set(met)
    return refused


def replies(tracker):
    """Each of the bot's texts, with the slots that the policy was the last to set."""
    before = DialogueStateTracker("", tracker.slots.values())
    for event in tracker.events:
        if isinstance(event, BotUttered):
            latest = {}
            for earlier in before.applied_events():
                if isinstance(earlier, AllSlotsReset):
                    latest.clear()
                elif isinstance(earlier, SlotSet):
                    latest[earlier.key] = earlier
            yield event.text or "", {slot for slot, e in latest.items() if "openslot" in e.metadata}
        before.update(event)


@pytest.mark.parametrize("seed", range(30))
def test_random_conversations_are_safe(chat, model, caplog, monkeypatch, seed):
    monkeypatch.setattr(live, "MIN_REMEMBERED_EVENTS", 0)
    if seed % 3:
        model(at_random)
    rejections = watch_rejections(chat.agent, monkeypatch)
    with caplog.at_level(logging.DEBUG, "rasa_openslot"):
        for message in script(seed) if seed < 18 else script(seed, REJECTIONS):
            chat.say(*message)

    logged = [r.getMessage() for r in caplog.records if r.name.startswith("rasa_openslot")]
    for text in [*logged, *(str(change.as_dict()) for change in chat.changes())]:
        assert SECRETS["user_id"] not in text and SECRETS["secret_city"] not in text

    tracker = chat.tracker
    policy = CarryoverPolicy.of(chat.agent)
    history = History(policy._judge.flows.bot, session_entries(tracker.events, SLOTS))
    assert history.values == {slot: tracker.get_slot(slot) for slot in SLOTS}
    # Reading each turn afresh gives what the server did while it followed the conversation.
    explained = [(d.slot, d.value) for r in chat.explain() for d in r.decisions if d.changes]
    assert explained == [(change.key, change.value) for change, _, _ in prefixes(tracker)]

    for change, before, turn in prefixes(tracker):
        note = change.metadata["openslot"]
        assert change.key in SLOTS
        assert {"outcome", "source", "confidence", "reason"} <= note.keys()
        said = {e.key for e in turn if isinstance(e, SlotSet) and "openslot" not in e.metadata}
        if not any(isinstance(event, ActionExecuted) for event in turn):
            assert change.key not in said, "what the user just said was overwritten"
        if note["outcome"] == "carry":
            assert "amount" not in (change.key, note["source"])
            assert str(change.value) in values_in_force(before), "an undone value came back"
            assert change.value != NO_HOTELS, "a rejected value came back"
            refused = turned_down(before, change.key, rejections)
            assert str(change.value) not in refused, "a value that the user turned down came back"
            assert change.key != "hotel_guests" or 1 <= change.value <= 6
            assert change.key != "hotel_room" or change.value in ("Single", "Double")
        just_started = any(isinstance(event, ActiveLoop) for event in turn)
        if before.active_loop_name == "hotel_form" and not just_started:
            assert change.key not in ("hotel_city", "hotel_date"), "a running form was judged"
    for text, set_by_policy in replies(tracker):
        assert text != CRASH
        if "None" in text:
            assert not text.startswith(("Sunny", "Hotel", "Bus"))
            assert PRINTS.get(text.split()[0]) not in set_by_policy


def test_a_conversation_moves_between_servers_on_any_turn(agent, tmp_path):
    servers = [
        load_agent(
            agent.processor.model_path,
            action_endpoint=ActionServer(ACTIONS),
            tracker_store=SQLTrackerStore(agent.domain, db=str(tmp_path / "trackers.db")),
        )
        for _ in range(2)
    ]
    changes = 0
    for seed in range(100, 104):
        one, rng = Chat(agent), random.Random(seed)
        for message in script(seed):
            moving = Chat(rng.choice(servers), one.sender)
            assert moving.say(*message) == one.say(*message)
        assert moving.tracker.current_slot_values() == one.tracker.current_slot_values()
        changes += len(one.changes())
    assert changes

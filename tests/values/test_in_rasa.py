"""Values in a real bot: from the archive, through a form and the policy, to `openslot explain`."""

import json

from tests.policy.bots import build, config, form_rules
from tests.support import run, say

VALUES = {"guests": "number", "date": "date", "budget": "money"}
PIPELINE = [
    {"name": "WhitespaceTokenizer"},
    {"name": "KeywordIntentClassifier"},
    {"name": "RegexEntityExtractor"},
    {"name": "rasa_openslot.KeyResolver", "values": VALUES, "now": "2027-01-05T09:00"},
]
SLOTS = {"guests": "guests", "check_in": "date", "check_out": "date", "budget": "budget"}


def slot(name):
    asked = [{"active_loop": "stay_form", "requested_slot": name}]
    mapping = {"type": "from_entity", "entity": SLOTS[name], "conditions": asked}
    return {"type": "any", "mappings": [mapping]}


DOMAIN = {
    "intents": ["book", "inform"],
    "entities": list(VALUES),
    "slots": {name: slot(name) for name in SLOTS},
    "forms": {"stay_form": {"required_slots": list(SLOTS)}},
    "responses": {
        **{f"utter_ask_{name}": [{"text": f"{name}?"}] for name in SLOTS},
        "utter_booked": [{"text": "{guests}, {check_in} to {check_out}, {budget}"}],
    },
}
FILES = {
    "config.yml": config("RulePolicy", pipeline=PIPELINE, slots=list(SLOTS)),
    "domain.yml": json.dumps(DOMAIN),
    "data/rules.yml": "rules:" + form_rules("book", "stay_form", "utter_booked"),
    "data/nlu.yml": """
        nlu:
          - {intent: book, examples: "- book\\n- a room"}
          - intent: inform
            examples: |
              - say
              - [two](guests) on [Monday](date) for [9 euros](budget)
          - {lookup: guests, examples: "- seven"}
          - {lookup: date, examples: "- Friday\\n- Wednesday\\n- someday"}
          - {lookup: budget, examples: "- 99.50 euros"}
        """,
}


def test_a_form_is_filled_with_values_that_the_policy_and_explain_can_use(
    tmp_path, monkeypatch, capsys
):
    from rasa_openslot.cli.main import main

    agent = build(tmp_path, FILES)
    messages = ["book", "say seven", "say Friday", "say Wednesday", "say 99.50 euros"]
    answers = [say(agent, message) for message in messages]

    assert answers[-1] == ["7, 2027-01-08 to 2027-01-13, 99.5"]
    tracker = run(agent.tracker_store.retrieve("user"))
    assert (tracker.get_slot("guests"), tracker.get_slot("budget")) == (7, 99.5)
    [*_, last] = (event for event in tracker.events if event.type_name == "user")
    assert last.entities[0]["additional_info"] == {"unit": "EUR"}
    assert say(agent, "book a room someday")

    events = [event.as_dict() for event in run(agent.tracker_store.retrieve("user")).events]
    (tmp_path / "tracker.json").write_text(json.dumps({"sender_id": "user", "events": events}))
    monkeypatch.chdir(tmp_path)
    assert main(["explain", "--tracker", "tracker.json"]) == 0
    shown = " ".join(capsys.readouterr().out.split())
    for line in ("guests = 7", 'check_out = "2027-01-13"', "cannot be read as a value"):
        assert line in shown

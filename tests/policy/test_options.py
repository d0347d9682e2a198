"""Configs that training refuses, and the list of slots that it offers."""

import pytest
from rasa.engine.graph import ExecutionContext, GraphSchema, SchemaNode
from rasa.shared.exceptions import InvalidConfigException
from rasa.shared.utils.io import read_yaml

from rasa_openslot.carryover.options import PolicyOptions
from rasa_openslot.carryover.proposal import propose_slots
from rasa_openslot.components.carryover.graph import run_before_other_policies
from rasa_openslot.errors import OpenSlotError
from tests.policy.bots import config, rule
from tests.support import train_bot, write_files

DOMAIN = """
version: "3.1"
intents: [greet]
entities: [thing]
slots:
  city: {type: text, mappings: [{type: from_entity, entity: thing}]}
  amount: {type: text, mappings: [{type: from_entity, entity: thing}]}
  password: {type: text, mappings: [{type: from_entity, entity: thing}]}
responses: {utter_greet: [text: Hello.]}
"""


def refusal(folder, settings):
    rules = 'version: "3.1"\nrules:' + rule("greet", "utter_greet")
    write_files(folder, {"config.yml": settings, "domain.yml": DOMAIN, "data/rules.yml": rules})
    with pytest.raises(InvalidConfigException) as error:
        train_bot(folder)
    return str(error.value)


@pytest.mark.parametrize(
    ("options", "cause"), [({}, "needs `slots`"), ({"slots": ["citty"]}, "Did you mean 'city'?")]
)
def test_bad_slots_stop_training_with_a_list_to_paste(tmp_path, options, cause):
    message = refusal(tmp_path, config("RulePolicy", **options))
    assert cause in message
    (pasted,) = read_yaml(message.partition("\n\n")[2])
    assert pasted["name"] == "rasa_openslot.CarryoverPolicy"
    assert pasted["slots"] == {"city": None, "amount": {"carry": False}}


def test_an_unknown_intent_stops_training(tmp_path):
    settings = config("RulePolicy", slots={"city": {"intents": ["gret"]}})
    assert "Did you mean 'greet'?" in refusal(tmp_path, settings)


def test_two_instances_are_refused(tmp_path):
    twin = {"name": "rasa_openslot.CarryoverPolicy", "slots": ["amount"], "priority": 8}
    assert "more than once" in refusal(tmp_path, config("RulePolicy", twin, slots=["city"]))


def test_loading_is_refused_where_the_policy_cannot_run_first():
    class Strict:
        def predict_action_probabilities(self, tracker, domain): ...

    node = SchemaNode({}, Strict, "load", "predict_action_probabilities", {})
    schema = GraphSchema({"ours": node, "strict": node})
    with pytest.raises(OpenSlotError, match="list that policy above"):
        run_before_other_policies(ExecutionContext(schema, node_name="ours"))
    with pytest.raises(OpenSlotError, match="no node 'other'"):
        run_before_other_policies(ExecutionContext(schema, node_name="other"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"slot": ["city"]}, "Did you mean 'slots'?"),
        ({"slots": {"city": {"lifetme": "session"}}}, "Did you mean 'lifetime'?"),
        ({"slots": {"city": {"lifetime": {"turn": 3}}}}, "Did you mean 'turns'?"),
        ({"slots": {"city": {"lifetime": 3}}}, "{turns: 3}"),
        ({"slots": {"city": {"lifetime": {"seconds": -1}}}}, "not negative"),
        ({"slots": {"city": {"carry": "no"}}}, "true or false"),
        ({"slots": {"city": "where it is"}}, "description"),
        ({"slots": [3]}, "no slot's name"),
        ({"slots": ["city"], "mode": "dry"}, "`apply` or `log`"),
    ],
)
def test_a_bad_option_gets_its_cure(options, message):
    with pytest.raises(OpenSlotError) as error:
        PolicyOptions.parse(options)
    assert message in str(error.value)


@pytest.mark.parametrize(
    ("name", "fate"),
    [
        *[(name, "left out") for name in ("pinCode", "api_key", "customer_id", "email", "name")],
        *[(name, "left out") for name in ("OTPCode", "CVV2", "userIDs", "routing_number")],
        *[(name, "stays") for name in ("amount-of-money", "payee", "zz_confirm_form", "PERSON")],
        *[(name, "moves") for name in ("city", "passengers", "spinach", "hotel_name", "null")],
    ],
)
def test_the_proposal_goes_by_names_and_forms(name, fate):
    slots = {
        name: {"mappings": [{"type": "from_entity"}]},
        "state": {"mappings": [{"type": "custom"}]},
    }
    proposal = propose_slots(
        {"slots": slots, "forms": {"transfer": {"required_slots": ["PERSON"]}}}
    )
    listed = {"left out": None, "stays": {name: {"carry": False}}, "moves": {name: None}}[fate]
    assert read_yaml(proposal.as_yaml())["slots"] == listed
    assert proposal.left_out["state"] == "set by actions"

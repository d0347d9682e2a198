"""Rasa's financial demo, with its own stories and forms and with stand-in actions."""

import shutil
from collections import defaultdict

import pytest
from rasa.core.test import test as run_stories
from rasa.shared.core.events import SlotSet

from tests.policy.bots import ActionServer, config
from tests.support import SHARED, load_agent, run, train_bot

SOURCE = SHARED / "data/bots/financial-demo"
SLOTS = ["PERSON", "credit_card", "time", "search_type", "vendor_name"]
SLOTS += [{name: {"carry": False}} for name in ("amount-of-money", "zz_confirm_form")]

pytestmark = pytest.mark.skipif(not SOURCE.is_dir(), reason="needs the shared data")


def _continue_without_asking(tracker):
    return [] if tracker["slots"]["AA_CONTINUE_FORM"] else [SlotSet("AA_CONTINUE_FORM", "yes")]


def _switch(tracker):
    previous = tracker["active_loop"]["name"]
    return [SlotSet("next_form_name", None), SlotSet("previous_form_name", previous)]


ACTIONS = defaultdict(
    lambda: lambda tracker: [],  # none of them resets a slot
    {
        "validate_transfer_money_form": _continue_without_asking,
        "validate_cc_payment_form": _continue_without_asking,
        "action_transfer_money": lambda t: ["{amount-of-money} to {PERSON}".format(**t["slots"])],
        "action_switch_forms_ask": lambda t: [SlotSet("next_form_name", "other"), "Switch?"],
        "action_switch_forms_affirm": _switch,
        "action_switch_back_ask": lambda t: [SlotSet("previous_form_name", None), "Go back?"],
    },
)


@pytest.fixture(scope="module")
def agent(tmp_path_factory):
    folder = tmp_path_factory.mktemp("financial")
    shutil.copytree(SOURCE / "data", folder / "data", ignore=shutil.ignore_patterns("nlu"))
    domain = (SOURCE / "domain.yml").read_text(encoding="utf-8")
    (folder / "domain.yml").write_text(domain.replace("- action_session_start\n", ""), "utf-8")
    (folder / "config.yml").write_text(
        config("AugmentedMemoizationPolicy", "RulePolicy", slots=SLOTS)
    )
    archive = train_bot(folder, core_additional_arguments={"augmentation_factor": 0})
    return load_agent(archive, action_endpoint=ActionServer(ACTIONS))


def test_its_test_stories_pass(agent):
    stories = str(SOURCE / "tests/test_stories.yml")
    run(run_stories(stories, agent, fail_on_prediction_errors=True, disable_plotting=True))


def test_a_second_transfer_asks_for_payee_amount_and_confirmation(chat):
    chat.say("transfer_money", "send [50](amount-of-money) to [Latisha](PERSON)")
    assert chat.say("affirm", "yes") == "50 to Latisha"
    assert chat.say("transfer_money", "i want to transfer money").startswith("Who do you want")
    assert chat.say("inform", "[Omar](PERSON)").startswith("How much")
    assert chat.say("inform", "[20](amount-of-money)") == "Would you like to transfer $20 to Omar?"
    assert chat.say("affirm", "yes") == "20 to Omar"


def test_switching_forms_shares_no_amount_and_switching_back_keeps_the_payee(chat):
    chat.say("transfer_money", "send [50](amount-of-money) to [Latisha](PERSON)")
    assert chat.say("pay_cc", "first pay my [emblem](credit_card) card") == "Switch?"
    assert chat.say("affirm", "yes") == "How much do you want to pay?"
    chat.say("inform", "[900](amount-of-money)")
    assert chat.say("inform", "[today](time)") == "Go back?"
    assert chat.say("affirm", "yes").startswith("How much money do you want to transfer")
    assert chat["PERSON"] == "Latisha"

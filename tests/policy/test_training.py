"""Reading stories, and the ways in which Rasa trains."""

import json

from rasa.shared.core.domain import Domain
from rasa.shared.core.training_data.story_reader.yaml_story_reader import YAMLStoryReader
from rasa.shared.core.training_data.structures import StoryGraph

from rasa_openslot.components.carryover.description import describe
from rasa_openslot.components.carryover.paths import walk
from rasa_openslot.components.carryover.reader import Reader
from tests.policy.bots import Chat, config, drop_all, form_rules, rule
from tests.support import load_agent, train_bot, write_files

DOMAIN = """
version: "3.1"
intents: [order, cancel, greet]
entities: [dish]
slots:
  dish:
    type: text
    influence_conversation: false
    mappings:
      - {type: from_entity, entity: dish, conditions: [{active_loop: order_form}]}
  size: {type: text, influence_conversation: false, initial_value: large, mappings: [type: custom]}
  street: {type: text, influence_conversation: false, mappings: [type: custom]}
forms: {order_form: {required_slots: [dish, street]}}
responses:
  utter_ask_dish: [text: "Which dish?"]
  utter_ask_street: [text: "Where to?"]
  utter_ok: [text: OK.]
  utter_size: [text: "A {size} one."]
"""

RESUMING = """
version: "3.1"
stories:
  - story: an order is taken up again
    steps:
      - {intent: order, entities: [dish: ramen]}
      - action: order_form
      - active_loop: order_form
      - intent: cancel
      - action: action_deactivate_loop
      - active_loop: null
      - intent: order
      - slot_was_set: [dish: ramen]
      - action: order_form
      - active_loop: order_form
"""

CANCEL = """
- rule: cancel
  steps: [intent: cancel, action: action_deactivate_loop, active_loop: null]
"""


def test_a_label_keeps_a_cancelled_answer_also_after_finetuning(tmp_path, model, caplog):
    slots = {"dish": None, "size": {"lifetime": {"turns": 1}}, "street": {"lifetime": {"turns": 1}}}
    rules = form_rules("order", "order_form", "utter_ok") + rule("greet", "utter_size") + CANCEL
    files = {"config.yml": config("RulePolicy", slots=slots), "domain.yml": DOMAIN}
    files |= {"data/rules.yml": 'version: "3.1"\nrules:' + rules, "data/stories.yml": RESUMING}
    archive = train_bot(write_files(tmp_path, files))
    agent = load_agent(train_bot(tmp_path, model_to_finetune=str(archive)))
    assert not [r for r in caplog.records if r.name.startswith("rasa_openslot")]
    model(drop_all, agent)
    chat = Chat(agent)
    assert chat.say("order", "some [dal](dish)") == "Where to?"
    chat.say("cancel")
    assert chat.say("order", "let me order after all") == "Where to?"


def test_the_walk_ends_on_checkpoints_that_cycle_and_multiply():
    either = {"or": [{"intent": name} for name in ("order", "cancel", "greet")]}
    loop = [
        {"checkpoint": "again"},
        *[either, {"action": "utter_ok"}] * 12,
        {"checkpoint": "again"},
    ]
    start = [{"intent": "greet"}, {"action": "utter_ok"}, {"checkpoint": "again"}]
    stories = [{"story": "start", "steps": start}, {"story": "loop", "steps": loop}]
    domain = Domain.from_yaml(DOMAIN)
    text = f'version: "3.1"\nstories: {json.dumps(stories)}'
    graph = StoryGraph(YAMLStoryReader(domain).read_from_string(text))
    paths = list(walk(graph, Reader(domain, describe(domain, {}, {}, ["dish"]))))
    intents = [[turn.message.intent_name for turn in path.turns[1:]] for path in paths]
    triples = {tuple(path[n : n + 3]) for path in intents for n in range(len(path) - 2)}
    assert len(triples) == 27
    assert len(paths) < 5000  # of 3 ** 12 on each round

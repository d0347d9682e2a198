"""A small assistant with one intent for each kind of value that is hard to extract."""

CONFIG = """
recipe: default.v1
assistant_id: extractor-tests
language: en
pipeline:
  - name: WhitespaceTokenizer
  - name: RegexEntityExtractor
    use_lookup_tables: false
  - name: rasa_openslot.OpenSlotExtractor
  - name: EntitySynonymMapper
  - name: FallbackClassifier
policies:
  - name: RulePolicy
    enable_fallback_prediction: false
"""

EXAMPLES = {
    "greet": ["hello", "hi", "hey there", "good morning", "hello bot", "hey", "good evening"],
    "stop": ["stop", "forget it", "never mind", "abort", "cancel that", "quit", "please cancel"],
    "affirm": ["yes", "ok", "sure", "sounds good", "great", "yes please", "thumbs up"],
    "inform": [
        "[Marta](person)",
        "it is [Kofi](person)",
        "[Ben Adler](person)",
        "[Madrid](city)",
        "[Cairo](city)",
        "it's [ana@mail.com](email)",
        "[li.wei@corp.io](email)",
    ],
    "pay": [
        "pay [Anna](person)",
        "send money to [Luis](person)",
        "pay [Priya](person) [15 dollars](amount)",
        "transfer [$30](amount) to [Omar](person)",
        "pay [50€](amount)",
        "I want to pay [Grace Kim](person)",
        "pay [£12](amount) please",
        "give [Tom](person) [8€](amount)",
        "please pay [Yuki](person)",
    ],
    "introduce": [
        "i'm [sam](person)",
        "my name is [Laura](person)",
        "I'm [Ahmed](person)",
        "call me [Nina](person)",
        "this is [Carlos Vega](person)",
        "i am [petra](person)",
    ],
    "add_task": [
        "new task called [buy milk](title)",
        "add a task named [call the dentist](title)",
        "create a task [finish the quarterly report](title)",
        "new task [water the plants](title)",
        "make a task called [book summer holiday](title)",
        "add task [fix bike](title)",
        "put [clean the garage](title) on my task list",
    ],
    "send_message": [
        "tell [Joe](person) [I will be home at six](body)",
        "text [Sara](person) [the meeting is cancelled](body)",
        "tell [mum](person) [dinner was lovely, thanks again](body)",
        "message [Ivan](person) that [we are out of coffee](body)",
        "tell [Eva](person) [see you at the station](body)",
        "let [Raj](person) know [the keys are under the mat](body)",
        "tell [Paul](person) [on my way](body)",
        "text [Lena](person) [good luck today](body)",
    ],
    "set_email": [
        "use [tom@site.com](email)",
        "my email is [kim_lee@web.de](email)",
        "write to [help@shop.co.uk](email) please",
        "change my address to [a.b@uni.edu](email)",
        "use [me@home.net](email) from now on",
    ],
    "show_fund": [
        "show [Global Equity](fund)",
        "show [Income - Europe](fund)",
        "how is [Tech Leaders](fund) doing",
        "open the fund [Bonds - Short Term](fund)",
        "show me [Value Plus](fund)",
        "performance of [Small Cap - Asia](fund)",
    ],
    "deliver": [
        "deliver to [3 Mill Lane, York](address)",
        "ship it to [221 Baker St., London](address)",
        "send the parcel to [9 High Street, Unit 4, Bath](address)",
        "deliver to [78 Ocean Drive](address)",
        "my address is [5 Park Ave, Apt 12, Boston](address)",
    ],
    "weather": [
        "weather in [Paris](city)",
        "forecast for [Rome](city), [Berlin](city) and [Vienna](city)",
        "is it raining in [Dublin](city)",
        "weather for [Lyon](city), [Nice](city)",
        "how warm is [New York](city)",
        "what's the weather like in [Tokyo](city)",
    ],
    "open_chart": [
        "open [John Smith](person)'s chart",
        "show me [Mary Jones](person)'s chart",
        "[Ali Khan](person)'s records",
        "chart of [Sean O'Neil](person)",
        "find [Rosa Diaz](person)'s file",
        "[Hana Novak](person)'s chart please",
    ],
    "dose": [
        "take [20](dose)[ml](unit)",
        "take [250](dose) [mg](unit)",
        "give [5](dose)[g](unit) daily",
        "the dose is [100](dose)[mg](unit)",
        "I took [2](dose) [tablets](unit)",
    ],
    "learn": [
        "learn [Python](skill)",
        "teach me [C#](skill)",
        "I want to learn [Java](skill)",
        "a course on [F#](skill)",
        "learn [Node.js](skill)",
        "study [Notepad++](skill)",
    ],
    "travel": [
        'from [Oslo]{"entity": "city", "role": "from"} to [Bern]{"entity": "city", "role": "to"}',
        'fly from [Oslo]{"entity": "city", "role": "from"}',
        'a flight to [Riga]{"entity": "city", "role": "to"}',
        'to [Doha]{"entity": "city", "role": "to"} from [Oslo]{"entity": "city", "role": "from"}',
        'from [Rome]{"entity": "city", "role": "from"} to [Kyiv]{"entity": "city", "role": "to"}',
        'a ticket from [Accra]{"entity": "city", "role": "from"}',
        'to [Seoul]{"entity": "city", "role": "to"} from [Perth]{"entity": "city", "role": "from"}',
        "book a trip",
        "I need a flight",
    ],
    "shop": [
        "a [small](size) [red](colour) collar",
        "I want a [large](size) [blue](colour) leash",
        "do you have a [green](colour) collar",
        "a [medium](size) harness in [black](colour)",
        "buy a [large](size) collar",
    ],
    "report_fault": [
        "my device [A120](device) is broken",
        "report a fault on [B455](device)",
        "[X901](device) does not start",
        "something is broken",
        "I want to report a fault",
    ],
    "sign_up": ["sign me up", "I want to register", "create an account", "register me"],
}

LISTS = """
  - lookup: colours
    examples: |
      - red
      - blue
      - green
      - teal
      - mauve
      - burnt orange
  - synonym: large
    examples: |
      - huge
      - big
  - regex: email
    examples: |
      - [\\w.+]{1,64}@\\w+\\.\\w+
"""

DOMAIN = f"""
version: "3.1"
intents: {list(EXAMPLES)}
entities:
  [person, email, amount, title, body, fund, address, dose, unit, skill, size, colour, device,
   {{city: {{roles: [from, to]}}}}]
slots:
  name: {{type: any, mappings: [{{type: from_entity, entity: person}}]}}
  email: {{type: any, mappings: [{{type: from_entity, entity: email}}]}}
  origin: {{type: any, mappings: [{{type: from_entity, entity: city, role: from}}]}}
  destination: {{type: any, mappings: [{{type: from_entity, entity: city, role: to}}]}}
  device: {{type: any, mappings: [{{type: from_entity, entity: device}}]}}
  description:
    type: any
    mappings:
      - type: from_text
        not_intent: stop
        conditions: [{{active_loop: fault_form, requested_slot: description}}]
  body:
    type: any
    mappings:
      - {{type: from_entity, entity: body}}
      - {{type: from_text, conditions: [{{active_loop: message_form, requested_slot: body}}]}}
forms:
  message_form: {{required_slots: [name, body], ignored_intents: [weather]}}
  sign_up_form: {{required_slots: [name, email]}}
  travel_form: {{required_slots: [origin, destination]}}
  fault_form: {{required_slots: [device, description]}}
responses:
  utter_ask_body: [{{text: Message}}]
  utter_ask_name: [{{text: Name}}]
  utter_ask_email: [{{text: Email}}]
  utter_ask_origin: [{{text: From}}]
  utter_ask_destination: [{{text: To}}]
  utter_ask_device: [{{text: Device}}]
  utter_ask_description: [{{text: Fault}}]
"""

RULES = 'version: "3.1"\nrules:\n' + "".join(
    f"  - rule: {form}\n    steps: [intent: {intent}, action: {form}, active_loop: {form}]\n"
    for intent, form in [
        ("sign_up", "sign_up_form"),
        ("travel", "travel_form"),
        ("report_fault", "fault_form"),
        ("send_message", "message_form"),
    ]
)


def nlu_file(examples, more=""):
    lines = ['version: "3.1"', "nlu:"]
    for intent, texts in examples.items():
        lines += [f"  - intent: {intent}", "    examples: |", *(f"      - {t}" for t in texts)]
    return "\n".join(lines) + "\n" + more


def values(parsed):
    """(raw text, entity[, role]) of each entity, in order."""
    return [
        (parsed["text"][e["start"] : e["end"]], e["entity"], *([e["role"]] if "role" in e else []))
        for e in sorted(parsed["entities"], key=lambda e: e["start"])
    ]

"""A small bot and its knowledge, shared by the tests of this folder."""

import re

from rasa_openslot.resolution.profile import Annotated, Value

VALUES = {
    "song": "Yellow Submarine|Jolene|Purple Rain|Hey Jude|Wonderwall|Dancing Queen|Halo|Africa",
    "actor": "Meryl Streep|Idris Elba|Tom Hanks|Viola Davis|Gong Li|Omar Sy|Emma Stone|Dev Patel",
    "city": "Leeds|Porto|Oslo|Nairobi|Lyon|San Diego|Osaka|Graz",
    "date": "today|tonight|on Monday|this weekend|next week|on Friday",
    "company": "Siemens|Toyota|Nokia|Unilever|Maersk|Shell",
    "restaurant": "Luigi's|The Golden Fork|Sakura House|Chez Marie|Taco Loco|Blue Lagoon",
    "account": "current account|credit card|holiday fund|pension",
    "payee": "Ana Silva|Tom Reed|Priya Nair|Lars Holm|Mei Chen|Omar Aziz",
    "topping": "olives|ham|goat cheese|pineapple|mushrooms|anchovies",
    "folder": "invoices|drafts|photos|taxes|receipts|archive",
    "recipient": "Mia|Ben|Sofia|Kofi|Elena|Raj",
    "body": "the train is late again|I will be home at six|we need more milk|see you at the gate|"
    "the meeting has moved to noon|do not wait for me",
}
FRAMES = {
    "greet": ["hello", "hi there", "good morning", "hey", "thank you", "thanks a lot"],
    "play": ["play {song}", "put on {song}", "I want to hear {song}", "play some music"],
    "films": ["films with {actor}", "show me movies starring {actor}"],
    "weather": ["weather in {city}", "will it rain in {city} {date}", "weather {date}"],
    "shares": ["share price of {company}", "how is {company} stock doing"],
    "directions": ["directions to {restaurant}", "how do I get to {restaurant}"],
    "balance": ["my {account}", "what is in my {account}", "balance of my {account}"],
    "pay": ["pay {payee}", "send money to {payee}"],
    "top_up": ["add {topping}", "extra {topping} please"],
    "open": ["open {folder}", "go to the {folder} folder"],
    "message": ["tell {recipient} {body}", "text {recipient} that {body}"],
}
KEYS = {"vegetable": "", "fruit": "", "pharmacy": "a chemist's or drugstore"}
FILES = {
    "kb/songs.csv": "name,artist\nClint Eastwood,Gorillaz\nTomorrow,Annie\nJolene,Dolly Parton\n"
    "Bohemian Rhapsody,Queen\nHelp!,The Beatles\n",
    "kb/actors.csv": "name\nClint Eastwood\nTom Hanks\n",
    "kb/companies.csv": "name,popularity\nRaymond,90000\nNokia,100\n",
    "kb/cities.csv": "id,name,aliases,popularity,country\n007,Raymond,,3,USA\n"
    "008,São Paulo,Sampa,900,Brazil\n009,Paris,,5,USA\n010,Paris,,800,France\n",
    "kb/accounts.csv": "name\nsavings account\n" + VALUES["account"].replace("|", "\n") + "\n",
    "kb/payees.csv": "name\nJon Berg\nJoan Berg\nThandeka Moyo\n",
    "kb/toppings.csv": "name\ncheese\n" + VALUES["topping"].replace("|", "\n") + "\n",
    "kb/folders.csv": "name\ninvoices\ndrafts\n",
    "kb/pharmacies.csv": "name,address\nLindqvist Apotek,4 Storgatan\n",
}
SOURCES = [
    "kb",
    *({"path": f"kb/{name}.csv", "closed": True} for name in ("accounts", "payees", "toppings")),
    {"slot": "my_folders", "type": "folder"},
]
MARKUP = re.compile(r"\[([^\]]+)\]\((\w+)\)")


def marked_up(intent):
    """Each frame with each value, in Rasa's markup."""
    lines = []
    for frame in FRAMES[intent]:
        for turn in range(8):
            options = {key: values.split("|") for key, values in VALUES.items()}
            chosen = {key: f"[{v[turn % len(v)]}]({key})" for key, v in options.items()}
            lines.append(frame.format(**chosen))
    return list(dict.fromkeys(lines))


def annotated(line, intent):
    values = []
    for found in MARKUP.finditer(line):
        start = len(MARKUP.sub(r"\1", line[: found.start()]))
        values.append(Value(start, start + len(found[1]), found[2]))
    return Annotated(MARKUP.sub(r"\1", line), intent, tuple(values))


def examples():
    return [annotated(line, intent) for intent in FRAMES for line in marked_up(intent)]

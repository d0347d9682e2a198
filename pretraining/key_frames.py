"""Sentence frames for the key model. A language model wrote and labelled them."""

# These fit a value of any kind, so that only knowledge can tell its key.
_NEUTRAL = (
    "{} | {} please | I want {} | I need some {} | get me {} | show me the {} | find {} | "
    "what about {}? | how much is {} | tell me about {} | do you have {} | it's {} | "
    "I'm looking for a {} | is {} available today? | where is {} | put {} on my list | "
    "I'd like to order {} | remove {} | make it {} instead | how do I get to {} | use {} | "
    "is {} open now | call {} for me | check {} | search for {} near me | switch to {}"
)
NEUTRAL = _NEUTRAL.split(" | ")

# These tell the key whatever the name is, so that context can choose between namesakes.
# A key's names come first, then its frames.
_TELLING = {
    "song track tune": "play {} | play {} again | put on {} | who sings {} | lyrics of {} | "
    "queue {} next | I want to hear {} | skip to {}",
    "artist singer band musician": "songs by {} | the new album from {} | some music by {} | "
    "when is {} on tour | anything sung by {} | greatest hits of {}",
    "album record": "the whole album {} | how many tracks are on {} | {} on vinyl",
    "film movie": "watch {} | showtimes for {} | the trailer of {} | who directed {} | "
    "is {} in cinemas | stream {} on the TV",
    "actor actress star": "movies starring {} | a film with {} in it | what has {} acted in | "
    "comedies featuring {} | shows with {} | I want to watch something with {}",
    "book novel": "read {} | who wrote {} | borrow {} from the library | {} in paperback",
    "author writer": "books by {} | a novel written by {} | what else did {} write",
    "city town": "is it raining in {} | forecast for {} | I live in {} | hotels in {} | "
    "fly to {} | what time is it in {} | things to do in {}",
    "country nation": "the capital of {} | do I need a visa for {} | the currency of {}",
    "company firm business": "share price of {} | who is the CEO of {} | buy shares in {} | "
    "jobs at {} | {} quarterly earnings | I work for {}",
    "restaurant diner": "a table at {} | the menu at {} | dinner at {} | order takeaway from {}",
    "hotel inn": "a room at {} | stay at {} for two nights | check in to {}",
    "shop store branch": "opening hours of {} | when does {} close | pick it up from {}",
    "contact person recipient friend": "phone {} | text {} | send an email to {} | "
    "let {} know | set up a meeting with {} | what is {}'s number",
    "payee beneficiary": "send 20 to {} | transfer money to {} | I owe {} ten euros",
    "doctor physician": "an appointment with {} | is {} taking new patients",
    "medicine drug medication": "refill my {} | side effects of {} | the dose of {}",
    "dish food meal": "a recipe for {} | how do I cook {} | I feel like eating {}",
    "drink beverage": "a glass of {} | pour me some {} | a cold bottle of {}",
    "product item article": "is {} in stock | put {} in my basket | I want to return {}",
    "team club": "did {} win | the score of the {} match | who does {} play next",
    "game videogame": "cheats for {} | the next level of {} | a multiplayer round of {}",
    "app application program": "launch {} | install {} | {} keeps crashing | uninstall {}",
    "folder directory": "save it in {} | move the file to {} | list the files in {}",
    "account wallet": "the balance of {} | withdraw from {} | statement for my {}",
    "device appliance": "turn off the {} | restart the {} | the {} won't switch on",
    "station stop": "the next train from {} | which platform at {} | get off at {}",
    "course class subject": "enrol in {} | the exam for {} | who teaches {}",
}
TELLING = {tuple(names.split()): frames.split(" | ") for names, frames in _TELLING.items()}

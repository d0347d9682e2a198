"""The stream of sentences that the encoder trains on."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from pretraining import sgd
from pretraining.encoder.chat import as_chat
from pretraining.encoder.nouns import nouns_by_kind
from pretraining.encoder.public import public_sentences
from pretraining.encoder.sentences import Part, Sentence
from pretraining.encoder.values import Values
from pretraining.encoder.written import Written
from rasa_openslot.knowledge.wordnet import WordNet
from rasa_openslot.text.pieces import PieceTokenizer

WRITTEN, BARE_ANSWERS, UNLABELLED = 0.33, 0.02, 0.06  # The public sets have the rest.
# A source is drawn by the root of its size, times this where it says the same things often.
_WEIGHTS = {
    **dict.fromkeys(("airline", "finance", "insurance", "media", "software", "timer"), 0.5),
    **dict.fromkeys(("alarm", "weather", "sgd replies with values"), 0.7),
    **dict.fromkeys(("hwu64", "snips", "clinc"), 1.4),
    "messaging": 2.6,
    "sgd replies": 0.3,
}
_SWAP = 0.35
_BUILT_IN_OF = {
    **dict.fromkeys(("recipient", "sender", "name", "person", "recipient_account_name"), "person"),
    **dict.fromkeys(("city", "origin_city", "destination_city", "city_of_event"), "city"),
    **dict.fromkeys(("from_location", "to_location", "pickup_city", "origin"), "city"),
    **dict.fromkeys(("check_in_date", "check_out_date", "departure_date", "return_date"), "date"),
    **dict.fromkeys(("pickup_date", "dropoff_date", "leaving_date", "date"), "date"),
    **dict.fromkeys(("source", "destination"), "place"),
    "content_exact": "message",
    "time": "time",
}


class Mixture:
    """Public sentences, written ones, and unlabelled words that keep the encoder's meanings."""

    def __init__(self, data: Path, tokenizer: PieceTokenizer) -> None:
        self.public = public_sentences(data)
        every = [sentence for source in self.public.values() for sentence in source]
        cities = {
            p.text for s in every for p in s.parts if _BUILT_IN_OF.get(p.slot or "") == "city"
        }
        wordnet = WordNet.load()
        known = sorted(city for city in cities if city.istitle() and len(city.split()) < 3)
        self.written = Written(Values(data, known), nouns_by_kind(wordnet, tokenizer))
        self.slots = sorted({*self.written.slots, *(slot for s in every for slot in s.slots)})
        intents = {(s.source, s.intent) for s in every if s.intent}
        self.intents = sorted(intents | {("written", name) for name in self.written.intents})
        names = [name.replace("_", " ") for name in (*self.slots, *self.written.intents)]
        schema = sgd.read_schema(data / "sgd/train/schema.json")
        descriptions = [x["description"] for s in schema for x in (*s["slots"], *s["intents"])]
        words = tokenizer.common_words(20_000)
        self._unlabelled = [wordnet.nouns(), words, words, sorted(names) + descriptions]

    def sentences(self, rng: random.Random) -> Iterator[Sentence]:
        """An endless stream. Each source is gone through in full before any of it repeats."""
        streams = [_shuffled(source, rng) for source in self.public.values()]
        weights = [_WEIGHTS.get(name, 1) * len(own) ** 0.5 for name, own in self.public.items()]
        with_messages = [one for one in self.written.patterns if "{message}" in one.text]
        patterns = _shuffled(self.written.patterns + with_messages, rng)
        while True:
            chance = rng.random()
            if chance < UNLABELLED:
                yield Sentence((Part(rng.choice(rng.choice(self._unlabelled))),))
            elif chance < UNLABELLED + BARE_ANSWERS:
                yield self.written.bare_answer(rng)
            elif chance < UNLABELLED + BARE_ANSWERS + WRITTEN:
                yield as_chat(self.written.sentence(next(patterns), rng), rng)
            else:
                yield as_chat(self._swapped(next(rng.choices(streams, weights)[0]), rng), rng)

    def _swapped(self, sentence: Sentence, rng: random.Random) -> Sentence:
        """The sentence with new values for some of its names, places and dates."""
        parts = (
            part._replace(text=self.written.value(_BUILT_IN_OF[part.slot], rng))
            if part.is_value and part.slot in _BUILT_IN_OF and rng.random() < _SWAP
            else part
            for part in sentence.parts
        )
        return replace(sentence, parts=tuple(parts))


def _shuffled(items: Sequence, rng: random.Random) -> Iterator:
    while True:
        yield from rng.sample(items, len(items))

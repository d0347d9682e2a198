"""One message while it is resolved: its records, and the key model's view of its phrases."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from rasa_openslot.resolution.adaptation import Adaptation
from rasa_openslot.resolution.catalogue import Catalogue, Hit, Kind, is_for
from rasa_openslot.resolution.likeness import Likeness
from rasa_openslot.resolution.model import Key, KeyModel, Mention
from rasa_openslot.resolution.nouns import Sort, lists_anybody
from rasa_openslot.resolution.profile import Profile, Rarity
from rasa_openslot.resolution.relations import Relations
from rasa_openslot.resolution.relatives import Relatives
from rasa_openslot.text.names import Phrase, fold, phrases

Entity = dict[str, Any]

# Names are searched for in this much of a message, and up to this length.
SEARCHED_CHARACTERS = 4000
SEARCHED_WORDS = 16
# However short a list is, authors put common words into it; it counts as at least this long.
_MIN_RECORDS = 300
# In nats: what a capital adds to a name's rarity, and the most that its commoner words may add.
_CAPITAL_LETTER, _COMMON_WORDS = 2.0, 4.0
_DETERMINERS = ("the ", "The ", "this ", "that ", "my ", "our ")


@dataclass(frozen=True)
class Turn:
    """What the conversation says about a message. All of it is optional."""

    prompt: str = ""  # the bot's last message
    slots: Mapping[str, Any] = field(default_factory=dict)
    mapped_entities: tuple[str, ...] = ()  # the entities that fill slots
    # Those that fill the slot being asked for, each with the role and group that it needs.
    asked_entities: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    asked_for_text: bool = False  # that slot takes the whole message


@dataclass(frozen=True)
class Bot:
    """What the resolver has learned, before any knowledge base."""

    model: KeyModel
    adaptation: Adaptation
    profile: Profile
    rarity: Rarity
    relations: Relations
    # Keys whose values WordNet can vouch for: declared ones, and those it explains in training.
    common_nouns: Sequence[Key]
    likeness: Likeness
    relatives: Relatives


class Message:
    def __init__(
        self, text: str, intent: str | None, turn: Turn, bot: Bot, catalogue: Catalogue
    ) -> None:
        self.text, self.intent, self.turn = text, intent, turn
        self.bot, self.catalogue = bot, catalogue
        self.expected = bot.profile.expected_keys(intent) | set(turn.asked_entities)
        longest = min(SEARCHED_WORDS, max(catalogue.longest, 1))
        self.phrases = phrases(text[:SEARCHED_CHARACTERS], longest)
        found = catalogue.named([phrase.folded for phrase in self.phrases])
        self._hits = {phrase.folded: found.get(at, []) for at, phrase in enumerate(self.phrases)}
        listed = (self.phrases[at] for at in found)
        self.records = {phrase: hits for phrase in listed if (hits := self.hits(phrase))}
        relative = (self.phrases[at] for at in found if self.hits(self.phrases[at]) != found[at])
        # Such as `his mum`, where `mum` is a record.
        self.others_relatives = [w for p in relative if (w := bot.relatives.with_owner(text, p))]
        self.misspelt: dict[Phrase, list[Hit]] = {}
        self._logits: dict[Phrase, dict[str, float]] = {}

    def phrase_of(self, entity: Entity) -> Phrase:
        start, end = entity["start"], entity["end"]
        return Phrase(start, end, fold(self.text[start:end]))

    def hits(self, phrase: Phrase) -> list[Hit]:
        """The records that `phrase` names here, by a name, an alias or an inflection of one."""
        return self.meant(phrase, self.named(phrase.folded))

    def named(self, folded: str) -> list[Hit]:
        if folded not in self._hits:
            self._hits[folded] = self.catalogue.named([folded]).get(0, [])
        return self._hits[folded]

    def meant(self, phrase: Phrase, hits: list[Hit]) -> list[Hit]:
        """`hits` without the user's own relatives, if `phrase` is somebody else's."""
        relatives = self.bot.relatives
        if not hits or relatives.with_owner(self.text, phrase) is None:
            return hits
        return [h for h in hits if not relatives.is_relative(phrase.folded, h.match, h.kind.sort)]

    def part_of(self, entity: Entity) -> tuple[str, list[Hit]]:
        """The entity's words without `the`, and the records of its key whose name holds them."""
        phrase, likeness = self.phrase_of(entity), self.bot.likeness
        is_wanted = partial(self.lists_values_of, entity["entity"])
        has_determiner = self.text.startswith(_DETERMINERS, phrase.start, phrase.end)
        for part in [phrase.folded, phrase.folded.partition(" ")[2]][: 1 + has_determiner]:
            if likeness.can_be_a_part(part) and (hits := self.catalogue.wholes(part, is_wanted)):
                return part, [hit for hit in hits if not hit.match.edits] or hits
        return phrase.folded, []

    def lists_values_of(self, name: str, kind: Kind) -> bool:
        """A list of `contacts` serves any role of a person that has no list of its own."""
        if is_for(kind, name):
            return True
        is_role = self.bot.likeness.nouns.sort_of(name) is Sort.PEOPLE
        return is_role and name not in self.catalogue.kinds and lists_anybody(kind.key)

    def logits(self, phrase: Phrase) -> dict[str, float]:
        """For every key, the adapted model's log-odds that `phrase` is a value of it."""
        if phrase not in self._logits:
            hits, model = self.hits(phrase) or self.misspelt.get(phrase, []), self.bot.model
            kinds = {name: None for _, kind in hits for name in (kind.key, *kind.supplies)}
            categories = hits[0].match.table.categories(hits[0].match.row) if hits else []
            mention = Mention(
                self.text, phrase.start, phrase.end, self.turn.prompt, (*kinds,), (*categories,)
            )
            row = model.row(mention, self.catalogue.keys)
            row = self.bot.adaptation.apply(model, mention, self.intent, row)
            names = (key.name for key in self.catalogue.keys)
            self._logits[phrase] = dict(zip(names, row.tolist(), strict=True))
        return self._logits[phrase]

    def evidence(self, phrase: Phrase, records: int = 0) -> float:
        """Log of how much likelier `phrase` is as one of `records` names than as ordinary words."""
        rarity = self.bot.rarity(phrase.folded) + _CAPITAL_LETTER * self._stands_out(phrase)
        return rarity - math.log(max(records, _MIN_RECORDS))

    def chatter(self, phrase: Phrase) -> float:
        """The part of `evidence` that comes only from piling up common words."""
        rarest = max(map(self.bot.rarity, phrase.folded.split()))
        surplus = self.bot.rarity(phrase.folded) - rarest - _COMMON_WORDS
        return 0.0 if self._stands_out(phrase) else max(surplus, 0.0)

    def _stands_out(self, phrase: Phrase) -> bool:
        """It has a capital letter, and follows a word that has none."""
        before = self.text[max(0, phrase.start - 40) : phrase.start].rstrip()
        is_pronoun = phrase.folded.partition(" ")[0] in ("i", "im", "ill", "ive", "id")
        return self.text[phrase.start].isupper() and before[-1:].islower() and not is_pronoun

    def has_synonym(self, entity: Entity) -> bool:
        """Tells whether the value is another component's word, or one that synonyms map to.

        `EntitySynonymMapper` signs every value that it met in training, so its mark says nothing.
        """
        value, typed = entity.get("value"), self.text[entity["start"] : entity["end"]]
        if not isinstance(value, str) or value.casefold() != typed.casefold():
            return True
        is_mapped = "EntitySynonymMapper" in entity.get("processors", ())
        return is_mapped and value in self.bot.profile.synonym_values

    def is_prose(self, key: str) -> bool:
        """Long values are titles, not prose, where a knowledge base is for them."""
        kinds = self.catalogue.kinds.values()
        return key in self.bot.profile.free_text and not any(key in k.supplies for k in kinds)


def mark_as_changed(entity: Entity, /, **changes: Any) -> Entity:
    """A copy of `entity` with `changes`, which names the resolver among its processors."""
    processors = list(dict.fromkeys([*entity.get("processors", ()), "KeyResolver"]))
    return {**entity, **changes, "processors": processors}

"""Kinds of things and their members, from WordNet, so that rare nouns are met as values."""

from rasa_openslot.knowledge.wordnet import WordNet
from rasa_openslot.text.pieces import PieceTokenizer

# A noun belongs to the first of these that is above its commonest sense.
_KINDS = (
    "beverage|vegetable|edible fruit|cheese|meat|seafood|flavorer|baked goods|dish|footwear|"
    "clothing|jewelry|fabric|furniture|musical instrument|home appliance|electronic equipment|"
    "kitchen utensil|tool|toy|vehicle|container|sports equipment|room|building|dog|bird|fish|"
    "mammal|insect|flower|tree|disease|symptom|medicine|body part|sport|game|music genre|"
    "natural language|discipline|chromatic color|metallic element|unit of measurement|worker|"
    "professional|document|publication"
).split("|")
_MOST_PIECES = 4


def nouns_by_kind(wordnet: WordNet, tokenizer: PieceTokenizer) -> dict[str, list[str]]:
    """Each kind's nouns, less those so rare that they break into many pieces."""
    roots = {kind: set(wordnet.senses(kind)) for kind in _KINDS}
    found: dict[str, list[str]] = {}
    for noun in wordnet.nouns():
        above = wordnet.lineage(wordnet.senses(noun)[0])
        kind = next((kind for kind, senses in roots.items() if senses & above), None)
        if kind and len(noun) > 2 and len(tokenizer.encode(noun).ids) - 2 <= _MOST_PIECES:
            found.setdefault(kind.replace(" ", "_"), []).append(noun)
    return found

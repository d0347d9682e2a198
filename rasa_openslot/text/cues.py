"""What the dialogue encoder can tell of a word and of a message, whatever the bot."""

# What a word is part of. The first five are no values: `refer` is "that day", `pick` "the last
# one", `any` "whatever size", and `slot` the "date" of "change the date".
NO_VALUES = ("outside", "refer", "pick", "any", "slot")
VALUE_TYPES = (
    *("person", "place", "organisation", "work", "thing", "attribute", "quantity", "money"),
    *("date", "time", "duration", "frequency", "code", "email", "text"),
)
# Each is a choice of one. The last three describe only the words of a value.
WORD_CUES = {
    "type": (*NO_VALUES, *VALUE_TYPES),
    "edge": ("whole", "first", "inner", "last"),
    "direction": ("none", "from", "to"),
    "stance": ("stated", "ruled_out"),
}
# A message may do any number of these. `negate` asks the bot not to do something.
ACTS = (
    *("negate", "correct", "add", "remove", "replace"),
    *("follow", "other", "again", "affirm", "deny"),
)
WORD_CUE_SIZES = [len(choices) for choices in WORD_CUES.values()]

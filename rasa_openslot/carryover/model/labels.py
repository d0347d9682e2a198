"""The classes that the network predicts on the way to its decision."""

from enum import IntEnum

# fmt: off
KINDS = (
    "city", "country", "area", "address", "venue", "date", "time", "duration", "party", "quantity",
    "money", "level", "person", "email", "phone", "identifier", "account", "item", "choice", "text",
    "flag",
)
# fmt: on
ROLES = ("plain", "from", "to", "start", "end", "own")  # `own` is the user's: a home town


class Cue(IntEnum):
    """What the message says about one target."""

    NONE = 0
    SAME = 1  # it refers back: "there", "the same day"
    OTHER = 2  # it rejects the earlier value: "somewhere else"
    NEW = 3  # it holds a value that the extractor missed
    FOREIGN = 4  # it is not English
